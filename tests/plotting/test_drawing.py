"""The Axes, points, line, confidence band and residuals that the plot methods draw."""

import math
import sys
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from support.entry_points import parametrize_estimators
from support.oracle import ExactLeastSquares, assert_close, compute_t_quantile, mp, to_mpf
from support.plots import (
    BAND_LABEL,
    X,
    Y,
    assert_plot_matches_line,
    get_bands,
    get_curves,
    get_legend_labels,
    get_marker_lines,
    get_point_coordinates,
    get_x_ranges,
    parametrize_plot_methods,
    run_in_subprocess,
)

from simplereg import deming, fit, lad

pytestmark = pytest.mark.usefixtures("headless_pyplot")


@parametrize_plot_methods
def test_default_axes_is_pyplot_current_axes(plot):
    _, (left, right) = pyplot.subplots(1, 2)
    pyplot.sca(left)
    assert getattr(fit(X, Y), plot)() is left
    assert (len(get_marker_lines(left)), len(get_marker_lines(right))) == (1, 0)


@parametrize_plot_methods
def test_missing_matplotlib_error_names_extra(plot, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.pyplot", None)
    with pytest.raises(ModuleNotFoundError, match=r"need matplotlib.*simplereg-stats\[plot\]"):
        getattr(fit(X, Y), plot)()


@parametrize_plot_methods
@pytest.mark.parametrize("invalid", ["May", Figure(), Figure().subplots(2)])
def test_ax_must_be_single_axes(plot, invalid):
    with pytest.raises(TypeError, match=f"one matplotlib Axes, got {type(invalid).__name__}"):
        getattr(fit(X, Y), plot)(invalid)


def test_plotting_modules_are_imported_lazily():
    run_in_subprocess("""
        import sys, simplereg
        assert not [name for name in sys.modules if "plot" in name or "axis_units" in name]
        from datetime import date
        from matplotlib.figure import Figure
        simplereg.fit([date.min, date.max], [1, 2], per="day").plot_residuals(Figure().subplots())
        assert "matplotlib.pyplot" not in sys.modules
    """)


@parametrize_estimators
def test_plot_draws_points_line_and_band(method, ax):
    line = method([*X, None], [*map(Decimal, Y), 1], missing="drop")
    assert line.plot(ax) is ax
    assert get_point_coordinates(ax) == [X, Y]
    [curve] = get_curves(ax)
    x, y = curve.get_xydata().T
    assert (x[0], x[-1]) == (1, 6)
    assert y.tolist() == line.predict(x).tolist()
    has_band = method in (fit, deming)
    assert len(ax.collections) == has_band
    assert get_legend_labels(ax) == [str(line)] + [BAND_LABEL] * has_band
    ax.figure.draw_without_rendering()


@pytest.mark.parametrize(
    "line",
    [
        fit(X, Y, weights=X),
        fit(X, Y, standard_errors="hc3"),
        fit(X, Y, y_error_std=X),
        fit([1, 2], [3, 5], y_error_std=1),
        fit(X, Y, through_origin=True),
        deming(X, Y),
    ],
)
def test_band_equals_mean_interval(line, ax):
    assert_plot_matches_line(line, line.plot(ax))


def test_band_matches_95_percent_reference_on_fine_grid(ax):
    expected, t = ExactLeastSquares(X, Y), compute_t_quantile(0.95, 3)
    band = get_bands(fit(X, Y).plot(ax))[0].get_paths()[0].vertices.tolist()
    for x, y in band:
        half_width = t * mp.sqrt(
            to_mpf(expected.rss / expected.df * expected.compute_variance_factor(x))
        )
        assert_close(float(abs(Fraction(y) - expected.predict(x))), half_width)
    grid = sorted({x for x, _ in band})
    assert (grid[0], grid[-1]) == (1, 6)
    assert max(b - a for a, b in pairwise(grid)) < 0.06


@pytest.mark.parametrize(
    "line",
    [
        *(
            fit([0, 1], [0, 1], standard_errors=kind)
            for kind in ("classical", "hc3", "newey-west", "ar1")
        ),
        deming([0, 1], [0, 1]),
        deming([0, 0, 1], [1, 2, 9]),
    ],
)
def test_band_is_omitted_without_standard_errors(line, ax):
    assert math.isnan(line.slope_stderr)
    assert not get_bands(line.plot(ax))
    assert get_legend_labels(ax) == [str(line)]


@pytest.mark.parametrize("y", [[4] * 5, [0] * 5, [-v for v in Y]])
def test_constant_and_negative_lines_span_x_range(y, ax):
    line = fit([-v for v in X], y)
    x, drawn = get_curves(line.plot(ax))[0].get_xydata().T
    assert (x[0], x[-1]) == (-6, -1)
    assert drawn.tolist() == line.predict(x).tolist()


@pytest.mark.parametrize("x", [3, -3])
def test_through_origin_line_starts_at_origin(x, ax):
    line = fit([x] * 3, [4, 5, 6], through_origin=True)
    assert sorted(get_curves(line.plot(ax))[0].get_xydata()[[0, -1]].tolist()) == sorted(
        [[0, 0], [x, 5]]
    )


@pytest.mark.parametrize("scales", [("log", "linear"), ("linear", "log"), ("log", "log")])
@pytest.mark.parametrize("y", [[2, 3, 12, 95, 1010, 9999], [9999, 9990, 9980, 9900, 9000, 1]])
def test_line_is_within_one_pixel_on_log_scales(scales, y, ax):
    line = fit([1, 10, 100, 1000, 10**4, 10**5], y, weights=[1 / v**2 for v in y])
    line.plot(ax).set(xscale=scales[0], yscale=scales[1])
    ax.set_axis_off()  # Logarithmic tick labels are slow to lay out.
    ax.figure.draw_without_rendering()
    vertices = ax.transData.transform(get_curves(ax)[0].get_xydata())
    for start, end in pairwise(vertices):  # Segments are straight in display space.
        midpoint = (start + end) / 2
        x, _ = ax.transData.inverted().transform(midpoint)
        assert math.dist(ax.transData.transform((x, line.predict(x))), midpoint) < 1


@pytest.mark.parametrize("std", [0.5, 1, [0.5, 2, 1, 3, 0.1, 7]])
def test_known_errors_are_drawn_as_error_bars(std, ax):
    fit([*X, 9], [*Y, None], y_error_std=std, missing="drop").plot(ax, color="teal")
    [bars] = ax.containers[0].lines[2]
    stds = np.broadcast_to(std, 6)[:5]
    expected = [[[x, y - s], [x, y + s]] for x, y, s in zip(X, Y, stds, strict=True)]
    np.testing.assert_allclose(bars.get_segments(), expected)
    assert to_rgb(bars.get_color()[0]) == to_rgb("teal")


def test_weights_have_no_error_bars_and_zero_weights_are_hollow(ax):
    fit(X, Y, weights=[1, 0, 2, 3, 0]).plot(ax)
    assert not ax.containers
    assert [artist.get_fillstyle() for artist in get_marker_lines(ax)] == ["full", "none"]
    assert [get_point_coordinates(ax, 0), get_point_coordinates(ax, 1)] == [
        [[1, 3, 4], [2, 5, 8]],
        [[2, 6], [5, 9]],
    ]
    assert get_marker_lines(ax)[1].get_markeredgewidth() > 0


def render_brightness(ax, x, y_values):
    """Return the brightness, from 0 to 1, that is drawn at x and each y, in data coordinates."""
    ax.set(xticks=[], yticks=[])  # Ticks are slow to lay out.
    canvas = FigureCanvasAgg(ax.figure)
    canvas.draw()
    pixels = ax.transData.transform([(x, y) for y in y_values]).astype(int)
    return [np.asarray(canvas.buffer_rgba())[-1 - j, i, :3].mean() / 255 for i, j in pixels]


@pytest.mark.parametrize(
    ("facecolor", "color"), [("white", "black"), ("black", "white"), ("none", "black")]
)
def test_dense_points_line_band_and_error_bars_are_all_distinct(facecolor, color, ax):
    ax.set(facecolor=facecolor, ylim=(-2, 2))
    line = fit(range(1600), [-0.5, 0.5, 0.5, -0.5] * 400, y_error_std=20)  # The band is ±0.98.
    line.plot(ax, color=color, label="")
    layers = render_brightness(ax, 800, [0, 0.5, 0.25, 1.5])  # Line, points, band and bars.
    contrasts = [abs(brightness - (color == "black")) for brightness in layers]
    assert all(a > b + 0.1 for a, b in pairwise([*contrasts, 0]))
    near_edge = render_brightness(ax, 800, np.linspace(0.95, 1.01, 13))
    assert max(abs(brightness - layers[2]) for brightness in near_edge) > 0.2  # The band's outline.


def test_line_is_visible_above_dense_points(ax):
    ax.set(ylim=(-1, 1))
    lad(range(1200), [0, 0.02, 0, -0.02] * 300).plot(ax, color="black", label="")
    on_line, on_points, background = render_brightness(ax, 600, [0, 0.02, 0.5])
    assert on_line + 0.3 < on_points < background - 0.3


@pytest.mark.parametrize(
    ("limits", "scale"),
    [((-5, 20), "linear"), ((20, -5), "linear"), ((2, 3), "linear"), ((0.01, 1000), "log")],
)
@pytest.mark.parametrize("through_origin", [False, True])
def test_line_and_band_span_fixed_x_limits(limits, scale, through_origin, ax):
    ax.set(xscale=scale, xlim=limits)
    line = fit(X, Y, through_origin=through_origin)
    assert line.plot(ax, label="").get_xlim() == limits
    assert get_x_ranges(ax) == [sorted(limits)] * 2
    assert_plot_matches_line(line, ax)


def test_inverted_axis_without_fixed_limits_spans_points(ax):
    ax.invert_xaxis()
    assert get_x_ranges(fit(X, Y).plot(ax, label="")) == [[1, 6]] * 2


@parametrize_estimators
def test_plot_residuals_draws_residuals_and_zero_line(method, ax):
    line = method([math.nan, *X], [1, *Y], missing="drop")
    assert line.plot_residuals(ax) is ax
    assert get_point_coordinates(ax) == [X, list(line.residuals[1:])]
    assert ax.get_ylabel() == "residual"
    assert [list(zero_line.get_ydata()) for zero_line in get_curves(ax)] == [[0, 0]]
    assert ax.get_legend() is None


@pytest.mark.parametrize(
    ("options", "sqrt_weights", "name"),
    [
        ({"weights": [4, 1, 0, 9, 16]}, [2, 1, 0, 3, 4], "√weight × residual"),
        ({"weights": [0.25, 1, 1, 9, 1]}, [0.5, 1, 1, 3, 1], "√weight × residual"),
        ({"weights": [Decimal("0.01"), 1, 1, 9, 1]}, [0.1, 1, 1, 3, 1], "√weight × residual"),
        ({"weights": [1, 1, 0, 1, 1]}, [1, 1, 0, 1, 1], "residual"),
        ({"y_error_std": [2, 1, 4, 0.5, 1]}, [0.5, 1, 0.25, 2, 1], "residual / σ"),
        ({"y_error_std": 2}, [0.5] * 5, "residual / σ"),
    ],
)
def test_weighted_residuals_are_scaled_and_labeled(options, sqrt_weights, name, ax):
    line = fit(X, Y, **options)
    expected = [
        (x, sqrt_weight * e)
        for x, sqrt_weight, e in zip(X, sqrt_weights, line.residuals, strict=True)
        if sqrt_weight
    ]
    np.testing.assert_allclose(get_marker_lines(line.plot_residuals(ax))[0].get_xydata(), expected)
    assert ax.get_ylabel() == name
