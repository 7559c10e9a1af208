"""Fits drawn on the same Axes as pandas plots."""

import warnings
from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from support.plots import assert_plot_matches_line, get_marker_lines, get_point_coordinates

from simplereg import fit

pytestmark = pytest.mark.usefixtures("headless_pyplot")


def make_series(freq, zone=None, dropped_indices=()):
    index = pd.date_range("2026-03-27", periods=7, freq=freq, tz=zone)  # Spans a DST transition.
    return pd.Series([2.0, 5, 5, 8, 9, 9, 14], index).drop(index[list(dropped_indices)])


# pandas plots a regular series as period ordinals. Only these are linear in elapsed time.
UNIFORM_PERIOD_SERIES = {
    "daily": make_series("D"),
    "hourly": make_series("h"),
    "15 minutes": make_series("15min"),
    "irregular": make_series("D", dropped_indices=[2, 5]),
    "irregular and aware": make_series("D", "Europe/Berlin", dropped_indices=[2, 5]),
}
NONUNIFORM_PERIOD_SERIES = {
    "business days": make_series("B"),
    "weekly": make_series("W"),
    "monthly": make_series("MS"),
    "aware": make_series("D", "Europe/Berlin"),
}
SERIES = UNIFORM_PERIOD_SERIES | NONUNIFORM_PERIOD_SERIES


def fit_series(data):
    return fit(data.index, data, per="week")


def assert_same_points(fit_ax, pandas_ax):
    fit_ax.figure.draw_without_rendering()
    [other] = [line for line in pandas_ax.lines if line.get_marker() == "x"]
    np.testing.assert_allclose(
        get_marker_lines(fit_ax)[0].get_xydata(), other.get_xydata(), rtol=1e-14
    )


@pytest.mark.parametrize("name", SERIES)
@pytest.mark.parametrize("twin", [False, True])
def test_fit_after_pandas_plot_aligns_or_suggests_x_compat(name, twin):
    data = SERIES[name]
    if name in NONUNIFORM_PERIOD_SERIES:
        pandas_ax = data.plot(ax=Figure().subplots())
        with pytest.raises(ValueError, match="x_compat=True"):
            fit_series(data).plot(pandas_ax.twinx() if twin else pandas_ax)
    pandas_ax = data.plot(
        ax=Figure().subplots(), marker="x", x_compat=name in NONUNIFORM_PERIOD_SERIES
    )
    assert_same_points(fit_series(data).plot(pandas_ax.twinx() if twin else pandas_ax), pandas_ax)


def test_line_and_band_are_correct_on_period_axis(ax):
    line = fit_series(SERIES["hourly"])
    line.plot(SERIES["hourly"].plot(ax=ax))
    assert_plot_matches_line(
        line, ax, lambda x: datetime(1970, 1, 1) + timedelta(hours=x), tolerance=1e-8
    )


@pytest.mark.parametrize("name", SERIES)
def test_pandas_plot_after_fit_aligns(name, ax):
    fit_series(SERIES[name]).plot(ax)
    assert_same_points(ax, SERIES[name].plot(ax=ax, marker="x"))


def test_pandas_scatter_after_fit_aligns(ax):
    data = SERIES["monthly"]
    data.rename("y").reset_index().plot.scatter("index", "y", ax=fit_series(data).plot(ax))
    assert ax.collections[-1].get_offsets().T.tolist() == get_point_coordinates(ax)


@pytest.mark.parametrize("name", ["hourly", "monthly", "aware"])
def test_pandas_periods_on_twin_axes_warn(name):
    data = SERIES[name]
    with pytest.warns(UserWarning, match="another unit.*x_compat=True"):  # noqa: PT031
        # pytest.warns resets the filter in pyproject.toml that pandas 2.2 needs.
        warnings.filterwarnings("ignore", "The locs attribute was deprecated", DeprecationWarning)
        data.plot(ax=fit_series(data).plot(Figure().subplots()), secondary_y=True)
    fit_ax = fit_series(data).plot(Figure().subplots())
    assert_same_points(fit_ax, data.plot(ax=fit_ax, secondary_y=True, marker="x", x_compat=True))
