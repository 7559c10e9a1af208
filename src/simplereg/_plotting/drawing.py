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
from .labels import draw_legend, get_legend_label, label_axis, set_legend_label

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
    y = AffineFunction(ZERO, ZERO, ONE).evaluate_column(points.y)
    line = line.compose(to_axis.invert())
    x_range = [float(to_axis.evaluate(ZERO)), *x] if through_origin else x
    grid = _make_curve_grid(x_range if ax.get_autoscalex_on() else ax.get_xlim(), x, line)
    curve = grid.to_tuple(), line.evaluate_column(grid)
    [artist] = ax.plot(*curve, color=color, zorder=2.2)
    set_legend_label(artist, label)
    color = artist.get_color()

    is_used = points.weights.to_tuple() if points.weights else [True] * len(x)
    _draw_points(ax, [*compress(x, is_used)], [*compress(y, is_used)], color=color)
    if not all(is_used):
        is_unused = [not weight for weight in is_used]
        hollow = {"color": color, "fillstyle": "none", "markeredgewidth": 1}
        _draw_points(ax, [*compress(x, is_unused)], [*compress(y, is_unused)], **hollow)
    if has_known_errors and points.weights:
        stds = [1 / root for root in points.weights.compute_square_roots()]
        # Automatic legend placement avoids caps, but not bars.
        ax.errorbar(x, y, stds, fmt="none", color=color, elinewidth=1, capsize=2, alpha=0.6)
    band = compute_band(Column.from_integers(*to_axis.invert().combine_exactly(grid, ZERO, grid)))
    if len(x) > (_DENSE_BAR_COUNT if has_known_errors else _DENSE_POINT_COUNT):
        # A translucent backdrop separates the line and the band from points of their own color.
        *rgb, alpha = ax.get_facecolor()
        backdrop = {"color": (*rgb, 0.85 * alpha), "linewidth": 4, "zorder": 2.05}
        ax.fill_between(curve[0], *(band or [curve[1]] * 2), **backdrop)
    if band:
        artist = ax.fill_between(curve[0], *band, color=color, alpha=0.2, linewidth=0, zorder=2.1)
        if label:  # Label only the last band, so that all share one entry below the lines.
            for earlier_band in filter(get_legend_label, ax.collections):
                earlier_band.set_label(None)
            set_legend_label(artist, "95% confidence band")
    if label:
        draw_legend(ax)
    return ax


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
    set_legend_label(_draw_points(ax, x, residuals, color=color), label)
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
    if not (positive := [value for value in values if 0 < value < inf]):
        return []
    minimum = min(positive)
    low, high = log(minimum), log(max(positive))
    steps = range(1, _SEGMENT_COUNT)
    return [minimum, *(exp(low + (high - low) * i / _SEGMENT_COUNT) for i in steps)]
