"""Drawing a fit or its residuals on a matplotlib Axes."""

from collections.abc import Callable, Sequence
from itertools import compress
from math import exp, inf, log
from typing import Any

from .._exact.affine import AffineFunction
from .._exact.column import Column
from .._exact.ratio import ONE, ZERO
from .._validation.dataset import Points
from .axis_units import configure_x_axis
from .labels import draw_legend, get_legend_label, get_twin_axes, label_axis, set_legend_label

_SEGMENT_COUNT = 100  # Line segments in a curve, for each axis scale on which it may be shown.
_DENSE_POINT_COUNT = 1000  # Above this many points, markers overlap.
_DENSE_BAR_COUNT = 100  # Above this many points, error bars overlap.


def draw_fit(
    ax: Any,
    points: Points,
    line: AffineFunction,
    *,
    compute_band: Callable[[Column], Any],
    through_origin: bool,
    has_known_errors: bool,
    label: str,
    color: object,
) -> Any:
    ax = _validate_axes(ax)
    to_axis = configure_x_axis(ax, points)
    label_axis(ax.yaxis, points.y_container.name)
    x = to_axis.evaluate_column(points.x)
    line = line.compose(to_axis.invert())

    x_range = x
    if not ax.get_autoscalex_on():
        x_range = ax.get_xlim()
    elif through_origin:
        x_range = [float(to_axis.evaluate(ZERO)), *x]
    grid = _make_curve_grid(x_range, x, line)
    [curve] = ax.plot(grid.to_tuple(), line.evaluate_column(grid), color=color, zorder=2.2)
    if color is None:
        _avoid_colors_of_twins(curve)
    set_legend_label(curve, label)
    _draw_data(ax, x, points, curve.get_color(), has_known_errors)

    band = compute_band(Column.from_integers(*to_axis.invert().combine_exactly(grid, ZERO, grid)))
    if band:
        style = {"color": curve.get_color(), "alpha": 0.2, "linewidth": 0, "zorder": 2.1}
        artist = ax.fill_between(grid.to_tuple(), *band, **style)
        if len(x) > _DENSE_POINT_COUNT:  # The fill alone is faint above a dense cloud.
            outline = {"facecolor": "none", "edgecolor": curve.get_color(), "linewidth": 0.6}
            ax.fill_between(grid.to_tuple(), *band, zorder=2.1, **outline)
        if label:  # Label only the last band, so that all share one entry below the lines.
            for twin in get_twin_axes(ax):
                for earlier_band in filter(get_legend_label, twin.collections):
                    earlier_band.set_label(None)
            set_legend_label(artist, "95% confidence band")
    if label:
        draw_legend(ax)
    return ax


def _draw_data(ax: Any, x: list[float], points: Points, color: Any, has_known_errors: bool) -> None:
    """Draw the points at the coordinates `x`, with any error bars."""
    y = AffineFunction(ZERO, ZERO, ONE).evaluate_column(points.y)
    # Overlapping marks add up to their full color. So fade that, or they would hide the line.
    style = {"color": color}
    if len(x) > _DENSE_POINT_COUNT:
        style = {"color": _fade_color(ax, color, 0.55), "alpha": 1}

    is_used = points.weights.to_tuple() if points.weights else [True] * len(x)
    _draw_points(ax, [*compress(x, is_used)], [*compress(y, is_used)], **style)
    if not all(is_used):
        is_unused = [not weight for weight in is_used]
        hollow = style | {"fillstyle": "none", "markeredgewidth": 1}
        _draw_points(ax, [*compress(x, is_unused)], [*compress(y, is_unused)], **hollow)
    if has_known_errors and points.weights:
        stds = [1 / root for root in points.weights.compute_square_roots()]
        bar_color = _fade_color(ax, color, 0.25) if len(x) > _DENSE_BAR_COUNT else color
        # Automatic legend placement avoids caps, but not bars.
        bars = {"color": bar_color, "elinewidth": 1, "capsize": 2, "alpha": 0.6, "zorder": 1.9}
        ax.errorbar(x, y, stds, fmt="none", **bars)


def _fade_color(ax: Any, color: Any, fraction: float) -> tuple[float, ...]:
    """Return an opaque mixture of `fraction` of `color` with the background."""
    from matplotlib.colors import to_rgb

    layers = ax.get_facecolor(), ax.figure.get_facecolor(), (1, 1, 1, 1)
    background = next(rgb for *rgb, alpha in layers if alpha)
    pairs = zip(to_rgb(color), background, strict=True)
    return tuple(fraction * a + (1 - fraction) * b for a, b in pairs)


def _avoid_colors_of_twins(artist: Any) -> None:
    """Skip the colors that twin Axes use, because each Axes starts its own color cycle."""
    from matplotlib.colors import to_rgb

    twins = set(get_twin_axes(artist.axes)) - {artist.axes}
    used_colors = {to_rgb(line.get_color()) for twin in twins for line in twin.lines}
    for _ in used_colors:
        if to_rgb(artist.get_color()) in used_colors:
            [empty_line] = artist.axes.plot([], [])  # No public method advances the cycle.
            artist.set_color(empty_line.get_color())
            empty_line.remove()


def draw_residuals(
    ax: Any,
    points: Points,
    line: AffineFunction,
    *,
    has_known_errors: bool,
    label: str,
    color: object,
) -> Any:
    ax = _validate_axes(ax)
    x = configure_x_axis(ax, points).evaluate_column(points.x)
    residuals, y_label = line.compute_residuals(points.x, points.y), "residual"
    if points.weights:
        # Omit rows of weight 0: at √w·e = 0, they would appear to fit perfectly.
        roots = points.weights.compute_square_roots()
        x = [*compress(x, roots)]
        residuals = [root * e for root, e in zip(roots, residuals, strict=True) if root]
        if has_known_errors:
            y_label = "residual / σ"
        elif set(points.weights.to_tuple()) - {0, points.weights.denominator}:
            y_label = "√weight × residual"
    markers = _draw_points(ax, x, residuals, color=color)
    if color is None:
        _avoid_colors_of_twins(markers)
    set_legend_label(markers, label)
    ax.axhline(0, color="gray", linewidth=1)
    if not ax.get_ylabel():
        label_axis(ax.yaxis, points.y_container.name, y_label)
    if label:
        draw_legend(ax)
    return ax


def _validate_axes(ax: Any) -> Any:
    """Return `ax`, or pyplot's current Axes if it is None."""
    if ax is None:
        try:
            import matplotlib.pyplot as plt
        except ModuleNotFoundError as error:
            hint = "Run pip install matplotlib, or install simplereg-stats[plot]."
            raise ModuleNotFoundError(f"Plots need matplotlib. {hint}") from error
        return plt.gca()
    if not hasattr(ax, "xaxis"):
        raise TypeError(f"ax must be one matplotlib Axes, got {type(ax).__name__}.")
    return ax


def _draw_points(ax: Any, x: list[float], y: list[float], **style: object) -> Any:
    # `scatter` is slower to draw, and makes automatic legend placement much slower.
    size = 2 if len(x) > _DENSE_POINT_COUNT else 4.5
    defaults = {"markersize": size, "markeredgewidth": 0, "alpha": 0.6}
    return ax.plot(x, y, marker="o", linestyle="none", **(defaults | style))[0]


def _make_curve_grid(x_range: Sequence[float], x: list[float], line: AffineFunction) -> Column:
    """Return values that span `x_range`, dense enough for a smooth line on linear and log axes."""
    low, high = float(min(x_range)), float(max(x_range))
    fractions = [i / _SEGMENT_COUNT for i in range(1, _SEGMENT_COUNT)]
    linear_x = [low * (1 - fraction) + high * fraction for fraction in fractions]
    # The points' own x values keep the grid dense near 0, where a log axis magnifies it.
    x = [low, high, *linear_x, *(value for value in x if low < value < high)]
    y = line.evaluate_column(Column.from_floats(x))
    x_of_geometric_y = line.invert().evaluate_column(Column.from_floats(_make_geometric_grid(y)))
    candidates = *linear_x, *_make_geometric_grid(x), *x_of_geometric_y
    return Column.from_floats(sorted({low, high, *(v for v in candidates if low < v < high)}))


def _make_geometric_grid(values: Sequence[float]) -> list[float]:
    """Return a geometric sequence that spans the positive, finite `values`."""
    positive = [value for value in values if 0 < value < inf]
    if not positive:
        return []
    minimum = min(positive)
    low, high = log(minimum), log(max(positive))
    steps = range(1, _SEGMENT_COUNT)
    return [minimum, *(exp(low + (high - low) * i / _SEGMENT_COUNT) for i in steps)]
