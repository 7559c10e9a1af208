"""Axis labels from Series names, and literal text under each of matplotlib's text settings."""

from datetime import datetime
from zoneinfo import ZoneInfo

import matplotlib
import pandas as pd
import pytest
from matplotlib.figure import Figure
from matplotlib.texmanager import TexManager
from support.plots import BAND_LABEL, X, Y, get_legend_labels, parametrize_plot_methods

from simplereg import fit


def fit_named_series(x_name, y_name, x=X, **options):
    return fit(pd.Series(x, name=x_name), pd.Series(Y, name=y_name), **options)


def get_axis_labels(ax):
    return ax.get_xlabel(), ax.get_ylabel()


@pytest.fixture
def tex_ax(monkeypatch):
    """An Axes under text.usetex=True, with fixed text metrics so that LaTeX is not needed."""
    monkeypatch.setattr(TexManager, "get_text_width_height_descent", lambda *_, **__: (9, 9, 0))
    with matplotlib.rc_context({"text.usetex": True}):
        yield Figure().subplots()


def test_unlabeled_axes_take_series_names():
    line, (left, right) = fit_named_series("dose", "effect"), Figure().subplots(2)
    assert get_axis_labels(line.plot(left, label="")) == ("dose", "effect")
    assert get_axis_labels(line.plot_residuals(right)) == ("dose", "effect (residual)")


@parametrize_plot_methods
def test_existing_axis_labels_are_kept(plot, ax):
    ax.set(xlabel="$t$", ylabel="$y_1$")
    getattr(fit_named_series("dose", "effect"), plot)(ax, label="")
    assert get_axis_labels(ax) == ("$t$", "$y_1$")


def test_rejected_plot_sets_no_labels(ax):
    ax.plot(X, Y)
    with pytest.raises(ValueError, match="holds numbers"):
        fit_named_series("day", "effect", pd.to_datetime(X, unit="D"), per="day").plot(ax)
    assert get_axis_labels(ax) == ("", "")


def test_long_name_wraps_within_figure(ax):
    name = "a long name " * 12
    fit_named_series(name, None).plot(ax, label="")
    assert ax.get_xlabel() == name
    assert ax.xaxis.label.get_window_extent().width < ax.figure.bbox.width


@pytest.mark.parametrize(
    ("parse_math", "expected"), [(True, r"\$\bad{\$ 5%"), (False, r"$\bad{$ 5%")]
)
def test_dollars_are_escaped_only_if_math_is_parsed(parse_math, expected):
    name = r"$\bad{$ 5%"
    with matplotlib.rc_context({"text.parse_math": parse_math}):
        ax = Figure().subplots()
        ax.plot([], [], label="$x^2$")
        fit_named_series(name, name).plot(ax, label=name).figure.draw_without_rendering()
        assert get_axis_labels(ax) == (expected, expected)
        assert get_legend_labels(ax) == ["$x^2$", expected, BAND_LABEL]
        ax.legend()
        assert get_legend_labels(ax) == ["$x^2$", expected, BAND_LABEL]


def test_ascii_text_is_escaped_for_tex(tex_ax):
    tex_ax.plot([], [], label=r"\emph{data}")
    fit_named_series("a_b", "$5 <c>").plot(tex_ax, label=r"\x^2")
    assert get_axis_labels(tex_ax) == (r"a\_b", r"\$5 $<$c$>$")
    expected = [r"\emph{data}", r"\textbackslash{}x\^{}2", r"95\% confidence band"]
    for legend in tex_ax.get_legend(), tex_ax.legend():
        assert [text.get_text() for text in legend.get_texts()] == expected
        assert all(text.get_usetex() for text in [*legend.get_texts(), tex_ax.xaxis.label])


def test_zone_and_residual_symbols_are_escaped_for_tex(tex_ax):
    times = [datetime(2026, 3, day, tzinfo=ZoneInfo("America/New_York")) for day in X]
    tex_ax.set_xlabel("$t$")
    fit(times, Y, per="day", y_error_std=2).plot_residuals(tex_ax)
    assert get_axis_labels(tex_ax) == (r"$t$ (America/New\_York)", r"residual / $\sigma$")


def test_non_ascii_text_bypasses_tex(tex_ax):
    tex_ax.plot([], [], label="é")
    fit_named_series("Δ_t", None).plot(tex_ax, label="μ_1")
    fit(Y, X).plot(tex_ax, label="second")  # This replaces the legend.
    texts = tex_ax.xaxis.label, *tex_ax.get_legend().get_texts()[:3]
    assert [(text.get_text(), text.get_usetex()) for text in texts] == [
        ("Δ_t", False),
        ("é", True),
        ("μ_1", False),
        ("second", True),
    ]


def test_relabeled_artist_keeps_its_mathtext(ax):
    fit(X, Y).plot(ax).lines[0].set_label("$x^2$")
    assert get_legend_labels(fit(Y, X).plot(ax))[0] == "$x^2$"
