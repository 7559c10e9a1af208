"""The x axis for large offsets, dates, times and durations."""

import pickle
from datetime import UTC, date, datetime, timedelta, timezone
from fractions import Fraction
from zoneinfo import ZoneInfo

import matplotlib
import numpy as np
import pytest
from matplotlib import dates
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from support.entry_points import parametrize_estimators
from support.plots import (
    X,
    Y,
    assert_plot_matches_line,
    get_curves,
    get_marker_lines,
    get_point_coordinates,
    get_tick_labels,
    get_x_ranges,
    parametrize_plot_methods,
    run_in_subprocess,
)

from simplereg import fit

DAYS = [date(2026, 3, day) for day in X]
HOURS = [timedelta(hours=hour) for hour in X]
TOKYO = ZoneInfo("Asia/Tokyo")
TOKYO_DAYS = [datetime(2026, 3, day, tzinfo=TOKYO) for day in X]


@parametrize_estimators
def test_nanosecond_timestamps_are_drawn_with_offset(method):
    line = method([18 * 10**17 + v for v in X], Y)
    left, right = Figure().subplots(1, 2)
    for ax in line.plot(left), line.plot_residuals(right):
        assert ax.get_xlabel() == "x - 1800000000000000001"
        assert get_point_coordinates(ax)[0] == [v - 1 for v in X]
    assert get_curves(left)[0].get_ydata()[0] == line.fitted[0]


def test_second_fit_reuses_axis_offset(ax):
    ax.set_xlabel("time")
    fit([v - 18 * 10**17 for v in X], Y).plot(ax)
    ax = pickle.loads(pickle.dumps(ax))
    line = fit([v + 100 - 18 * 10**17 for v in X], Y)
    assert line.plot(ax).get_xlabel() == "time (x + 1799999999999999999)"
    assert [get_point_coordinates(ax, 0)[0], get_point_coordinates(ax, 1)[0]] == [
        [v - 1 for v in X],
        [v + 99 for v in X],
    ]
    assert_plot_matches_line(line, ax, lambda x: Fraction(x) - 1799999999999999999)


@parametrize_plot_methods
@pytest.mark.parametrize("x", [X, [2000 + v for v in X], [1.8e9 + v for v in X], [7] * 5])
def test_ordinary_x_has_no_offset_and_keeps_label(plot, x):
    ax = getattr(fit(x, Y, through_origin=True), plot)(Figure().add_subplot(xlabel="time"))
    assert ax.get_xlabel() == "time"
    assert get_point_coordinates(ax)[0] == x


def to_naive_datetime(x):
    return dates.num2date(x).replace(tzinfo=None)


@pytest.mark.parametrize("per", ["second", "day", "year"])
def test_dates_use_date_axis(per):
    line, (upper_ax, lower_ax) = fit(DAYS, Y, per=per), Figure().subplots(2, sharex=True)
    upper_ax.axhline(3)
    for ax in line.plot(upper_ax), line.plot_residuals(lower_ax):
        assert get_point_coordinates(ax)[0] == dates.date2num(DAYS).tolist()
    assert get_tick_labels(lower_ax) == [f"2026-03-0{day}" for day in range(1, 7)]
    assert get_point_coordinates(lower_ax)[1] == list(line.residuals)
    assert_plot_matches_line(line, upper_ax, to_naive_datetime)


def test_dates_use_matplotlib_epoch():
    run_in_subprocess("""
        from datetime import date
        from matplotlib import dates, figure
        from simplereg import fit
        dates.set_epoch("2026-03-01")
        line = fit([date(2026, 3, 2), date(2026, 3, 5)], [1, 2], per="week")
        assert list(line.plot(figure.Figure().subplots()).dataLim.intervalx) == [1, 4]
    """)


def test_existing_date_formatter_is_kept(ax):
    ax.xaxis.set_major_formatter(dates.DateFormatter("%d.%m."))
    assert get_tick_labels(fit(DAYS, Y, per="day").plot(ax))[0] == "01.03."


def test_aware_times_use_zone_of_first_usable_time_or_of_axis():
    times = [datetime(2026, 3, 1, 12, tzinfo=TOKYO) + hours for hours in HOURS]
    line = fit(
        [None, times[0], *(t.astimezone(UTC) for t in times[1:])],
        [0, *Y],
        per="hour",
        missing="drop",
    )
    default_ax, zoned_ax = Figure().subplots(2)
    zoned_ax.xaxis_date(timezone(timedelta(hours=2)))
    for ax, tick, zone_name in (
        (default_ax, "03-01 13", "Asia/Tokyo"),
        (zoned_ax, "03-01 06", "UTC+02:00"),
    ):
        with matplotlib.rc_context({"timezone": "America/Lima"}):
            assert (get_tick_labels(line.plot(ax))[0], ax.get_xlabel()) == (tick, zone_name)
        assert get_point_coordinates(ax)[0] == pytest.approx(dates.date2num(times), abs=1e-10)
        assert_plot_matches_line(line, ax, dates.num2date, tolerance=1e-8)


def test_zone_is_named_once_on_each_shared_axes():
    line, (upper_ax, lower_ax) = fit(TOKYO_DAYS, Y, per="day"), Figure().subplots(2, sharex=True)
    for ax in upper_ax, lower_ax, lower_ax:
        assert line.plot_residuals(ax).get_xlabel() == "Asia/Tokyo"


@pytest.mark.parametrize(
    ("x", "limits", "label"),
    [
        (DAYS, [date(2026, 2, 1), date(2026, 4, 1)], ""),
        (DAYS, [np.datetime64("2026-04-01"), np.datetime64("2026-02-01")], ""),
        (TOKYO_DAYS, [date(2026, 2, 1), date(2026, 4, 1)], "Asia/Tokyo"),
        (TOKYO_DAYS, [datetime(2026, month, 1, tzinfo=TOKYO) for month in (2, 4)], "Asia/Tokyo"),
    ],
)
def test_line_and_band_span_date_limits_of_empty_axes(x, limits, label, ax):
    expected_limits = ax.set_xlim(limits)
    line = fit(x, Y, per="day")
    assert line.plot(ax, label="").get_xlim() == expected_limits
    assert get_x_ranges(ax) == [sorted(dates.date2num(limits))] * 2
    assert ax.get_xlabel() == label
    assert get_point_coordinates(ax)[0] == dates.date2num(x).tolist()
    to_time = dates.num2date if label else to_naive_datetime
    assert_plot_matches_line(line, ax, to_time, tolerance=1e-8)


def test_fixed_limits_of_durations_are_in_units_of_per(ax):
    ax.set_xlim(0, 10)
    assert get_x_ranges(fit(HOURS, Y, per="hour").plot(ax, label="")) == [[0, 10]] * 2
    assert ax.get_xlabel() == "hours"


def test_fixed_limits_disable_offset(ax):
    ax.set_xlim(10**13, 10**13 + 100)
    fit([10**13 + v for v in X], Y).plot(ax, label="")
    assert (ax.get_xlabel(), get_point_coordinates(ax)[0]) == ("", [10**13 + v for v in X])


def test_date_limits_reject_durations(ax):
    ax.set_xlim(DAYS[0], DAYS[-1])
    with pytest.raises(ValueError, match="is a duration"):
        fit(HOURS, Y, per="hour").plot(ax)


def test_times_need_matplotlib_3_10(ax, monkeypatch):
    monkeypatch.delattr(Axis, "set_converter")
    monkeypatch.delattr(Axis, "get_converter")
    for x in DAYS, HOURS:
        with pytest.raises(ImportError, match=r"need matplotlib 3\.10 or later"):
            fit(x, Y, per="day").plot(ax)


def test_times_below_date_axis_resolution_use_offset(ax):
    times = np.datetime64("2026-03-01T12:00", "ns") + np.array(X, "timedelta64[ns]")
    fit(times, Y, per="second").plot(ax).figure.draw_without_rendering()
    assert ax.get_xlabel() == "seconds since 2026-03-01 12:00:00"
    assert get_point_coordinates(ax) == [[v / 10**9 for v in X], Y]


@pytest.mark.parametrize(
    ("per", "name", "units_per_hour"),
    [("hour", "hours", 1), (timedelta(minutes=15), "units of 15 minutes", 4)],
)
def test_durations_use_unit_of_first_fit(per, name, units_per_hour, ax):
    fit(HOURS, X, per=per).plot(ax)
    line = fit(HOURS, Y, per="week")
    assert line.plot(ax).get_xlabel() == name
    assert (
        get_point_coordinates(ax, 0)[0]
        == get_point_coordinates(ax, 1)[0]
        == [v * units_per_hour for v in X]
    )
    assert_plot_matches_line(
        line, ax, lambda x: timedelta(hours=x / units_per_hour), tolerance=1e-8
    )
    ax.plot(X, Y)
    ax.figure.draw_without_rendering()


def test_later_durations_in_another_unit_warn(ax):
    fit(HOURS, Y, per="hour").plot(ax).plot(np.array(X, "timedelta64[m]"), Y)
    with pytest.warns(UserWarning, match="Divide the other plot's durations"):
        ax.figure.draw_without_rendering()


def test_cleared_axes_resets_units(ax):
    for x, per in (DAYS, "day"), (HOURS, "hour"), (X, None), (DAYS, "day"), (X, None):
        ax.clear()
        assert (get_tick_labels(fit(x, Y, per=per).plot(ax))[0] == "2026-03-01") == (x is DAYS)


AWARE = [datetime(2026, 3, day, tzinfo=UTC) for day in X]


@parametrize_plot_methods
@pytest.mark.parametrize(
    ("first", "second", "reason"),
    [
        (X, DAYS, "without a time zone, but the x axis holds numbers or categories"),
        (list("abcde"), DAYS, "holds numbers or categories"),
        (AWARE, DAYS, "has the time zone UTC"),
        (DAYS, AWARE, "with a time zone, but the x axis has no time zone"),
        (X, HOURS, "a duration, but the x axis is in use and has no unit. Draw the fit first"),
    ],
)
def test_times_are_rejected_on_incompatible_axis(plot, first, second, reason, ax):
    ax.plot(first, Y)
    for target in ax, ax.twinx():
        with pytest.raises(ValueError, match=reason):
            getattr(fit(second, Y, per="day"), plot)(target)
        assert not get_marker_lines(target)


@pytest.mark.parametrize("line", [fit(X, Y), fit(DAYS, Y, per="day")])
def test_duration_axis_rejects_numbers_and_dates(line, ax):
    fit(HOURS, Y, per="hour").plot(ax)
    with pytest.raises(ValueError, match=r"is for another fit's x \(hours\)"):
        line.plot(ax)
