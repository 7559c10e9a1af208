"""Colors, labels and legend placement."""

from random import Random

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from support.plots import (
    BAND_LABEL,
    X,
    Y,
    get_bands,
    get_curves,
    get_legend_labels,
    get_marker_lines,
    parametrize_plot_methods,
)

from simplereg import fit, lad


def test_fits_cycle_colors_and_share_band_legend_entry(ax):
    lines = fit(X, Y, y_error_std=1), fit(Y, X)
    for line in lines:
        line.plot(ax)
    expected = [to_rgb("C0"), to_rgb("C1")]
    assert [to_rgb(artist.get_color()) for artist in get_marker_lines(ax)] == expected
    assert [
        to_rgb(artist.get_color()) for artist in get_curves(ax) if "=" in artist.get_label()
    ] == expected
    assert [to_rgb(band.get_facecolor()[0]) for band in get_bands(ax)] == expected
    assert (
        get_bands(ax)[0].get_alpha() < get_marker_lines(ax)[0].get_alpha()
    )  # Points stay visible.
    assert get_legend_labels(ax) == [*map(str, lines), BAND_LABEL]


def test_residual_plots_cycle_colors(ax):
    fit(X, Y).plot_residuals(ax, label="squares")
    lad(X, Y).plot_residuals(ax, label="absolute")
    assert [to_rgb(artist.get_color()) for artist in get_marker_lines(ax)] == [
        to_rgb("C0"),
        to_rgb("C1"),
    ]
    assert get_legend_labels(ax) == ["squares", "absolute"]


@parametrize_plot_methods
@pytest.mark.parametrize("color", ["teal", (0.1, 0.2, 0.3)])
def test_color_option_sets_marker_color(plot, color, ax):
    getattr(fit(X, Y), plot)(ax, color=color)
    assert to_rgb(get_marker_lines(ax)[0].get_color()) == to_rgb(color)


@parametrize_plot_methods
@pytest.mark.parametrize("label", ["May", "$5 to $10", "_id", r"$\bad{$", r"a\$b", "x_1^2", 2026])
def test_label_is_rendered_literally(plot, label, ax):
    getattr(fit(X, Y), plot)(ax, label=label)
    ax.set_axis_off()  # Ticks are slow to lay out.
    for legend_artist in ax.get_legend(), ax.legend(fontsize="small"):  # Also after ax.legend().
        text = legend_artist.get_texts()[0]
        literal_text = ax.text(0, 0, str(label).replace("$", "S"), fontsize="small")
        ax.figure.draw_without_rendering()
        # In this font, $ is as wide as S.
        assert text.get_window_extent().width == pytest.approx(
            literal_text.get_window_extent().width, abs=2
        )
        assert text.get_text().replace(r"\$", "$").lstrip("\N{ZERO WIDTH SPACE}") == str(label)


def test_empty_label_omits_legend_entry(ax):
    assert fit(X, Y).plot(ax, label="").get_legend() is None
    assert get_legend_labels(lad(X, Y).plot(ax, label="robust")) == ["robust"]


@parametrize_plot_methods
@pytest.mark.parametrize("n", [300, 3000])
def test_legend_does_not_overlap_dense_points(plot, n, ax):
    random = Random(1).random
    line = fit([random() for _ in range(n)], [random() for _ in range(n)])
    getattr(line, plot)(ax, label="noise").figure.draw_without_rendering()
    box = ax.get_legend().get_window_extent()
    assert box.count_contains(ax.transData.transform(get_marker_lines(ax)[0].get_xydata())) == 0


def test_legend_does_not_overlap_error_bars(ax):
    fit(X, X, y_error_std=[1, 1, 1, 9, 9]).plot(ax).figure.draw_without_rendering()
    ends = np.concatenate(ax.containers[0].lines[2][0].get_segments())
    assert ax.get_legend().get_window_extent().count_contains(ax.transData.transform(ends)) == 0


def test_legend_keeps_y_limits_when_it_fits_or_limits_are_fixed(ax):
    assert lad(X, X).plot(ax).get_ylim() == pytest.approx((0.75, 6.25))
    random = Random(1).random
    line = fit([random() for _ in range(300)], [random() for _ in range(300)])
    assert line.plot(Figure().add_subplot(ylim=(0, 1))).get_ylim() == (0, 1)


@parametrize_plot_methods
@pytest.mark.parametrize("make_twin", ["twinx", "twiny"])
@pytest.mark.parametrize("order", [1, -1])
def test_twin_axes_have_different_colors_and_one_legend(plot, make_twin, order, ax):
    twin = getattr(ax, make_twin)()
    getattr(fit(X, Y), plot)([ax, twin][::order][0], label="first")
    getattr(fit(X, Y[::-1]), plot)([ax, twin][::order][1], label="second")
    colors = [to_rgb(get_marker_lines(axes)[0].get_color()) for axes in (ax, twin)]
    assert colors == [to_rgb("C0"), to_rgb("C1")][::order]
    assert ax.get_legend() is None
    labels = get_legend_labels(twin)
    assert sorted(labels) == [BAND_LABEL] * (plot == "plot") + ["first", "second"]
    ax.figure.draw_without_rendering()
    for axes in ax, twin:
        pixels = axes.transData.transform(get_marker_lines(axes)[0].get_xydata())
        assert twin.get_legend().get_window_extent().count_contains(pixels) == 0


def test_shared_and_inset_axes_keep_separate_colors_and_legends():
    upper, lower = Figure().subplots(2, sharex=True)
    for axes in upper, lower, lower.inset_axes((0.5, 0.1, 0.4, 0.4)):
        line = lad(X, Y)
        assert get_legend_labels(line.plot(axes)) == [str(line)]
        assert to_rgb(get_curves(axes)[0].get_color()) == to_rgb("C0")
    assert upper.get_legend()


def test_twin_is_recognized_after_layout_has_moved_first_axes():
    ax = fit(X, Y).plot(Figure(layout="constrained").subplots())
    ax.figure.draw_without_rendering()
    twin = lad(X, Y).plot(ax.twinx())
    assert (ax.get_legend(), len(get_legend_labels(twin))) == (None, 3)
    assert to_rgb(get_curves(twin)[0].get_color()) == to_rgb("C1")
