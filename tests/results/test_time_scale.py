"""Methods and text of lines fitted to dates, times and durations."""

import math
from datetime import datetime, timedelta
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from support.entry_points import (
    assert_raises,
    fit_with_add_columns,
)
from support.oracle import ExactLeastSquares, get_statistics, to_reprs
from support.times import AWARE, DAYS, DURATIONS, MIXED_ZONES, NOISY_Y, TIMES, Y

from simplereg import fit, lad, theil_sen


@pytest.mark.parametrize(
    "name", ["predict", "standardize_x", "mean_interval", "prediction_interval"]
)
def test_methods_accept_only_times_of_fitted_kind(name):
    datetime_method = getattr(fit(TIMES, NOISY_Y, per="day", standard_errors="classical"), name)
    numeric_method = getattr(fit(DAYS, NOISY_Y), name)
    noon = datetime(2026, 2, 1, 12)
    for scalar in noon, pd.Timestamp(noon), np.datetime64(noon), np.array(noon, "M8[ns]"):
        assert datetime_method(scalar) == numeric_method(20485.5)
    assert np.array_equal(datetime_method(pd.Series(TIMES)), numeric_method(DAYS))
    for invalid, fragment in [
        (20485, "line.as_time(x)"),
        ([20485.5], "line.as_time(x)"),
        (AWARE[0], "Give every time a zone"),
        (pd.Series(AWARE), "Give every time a zone"),
        (DURATIONS, "holds a duration"),
        ("2026-02-01", "fromisoformat"),
    ]:
        with assert_raises(TypeError, "x", fragment):
            datetime_method(invalid)
    with assert_raises(TypeError, 'per="day"'):
        numeric_method(noon)


def test_x_outputs_are_numbers_in_time_unit():
    line = fit(TIMES, Y, per="day")
    assert (line.predict_x(23), line.x_mean, line.unstandardize_x(0)) == (20464, 20456.75, 20456.75)
    assert line.as_time(line.x_interval(23)) == (datetime(2026, 1, 11),) * 2
    with assert_raises(TypeError, "y is datetime"):
        line.predict_x(TIMES[0])


def test_weights_and_known_errors_work_with_times():
    expected = to_reprs(ExactLeastSquares(DAYS, NOISY_Y, [1, 4, 16, 1]).compute_statistics())
    for method in fit, fit_with_add_columns:
        line = method(TIMES, NOISY_Y, weights=[1, 4, 16, 1], per="day", standard_errors="classical")
        assert get_statistics(line) == expected
    for std in 2, [2] * 4:  # Sxx is 28.75.
        line = fit(TIMES, NOISY_Y, y_error_std=std, per="day")
        assert line.slope_stderr == pytest.approx(2 / math.sqrt(28.75), rel=1e-15)


def test_as_time_converts_numbers_to_times():
    line = fit(TIMES, Y, per="day")
    assert line.as_time(np.float32(20454.25)) == datetime(2026, 1, 1, 6)
    assert line.as_time(np.array([-1, 0.5])) == (datetime(1969, 12, 31), datetime(1970, 1, 1, 12))
    assert line.as_time([None, math.nan, pd.NA, math.inf, -math.inf, 3e6, -1e300]) == (None,) * 7
    assert fit(MIXED_ZONES, Y, per="day").as_time(0).tzinfo == MIXED_ZONES[0].tzinfo
    rounded = fit(DURATIONS, Y, per="second").as_time([1.4e-6, 1.6e-6, -1.6e-6])
    assert rounded == tuple(timedelta(microseconds=n) for n in (1, 2, -2))
    with assert_raises(TypeError, "x[0] is datetime"):
        line.as_time(TIMES)
    with assert_raises(ValueError, "per="):
        fit(DAYS, Y).as_time(1)


@pytest.mark.parametrize(
    ("x", "per", "text"),
    [
        (TIMES, "day", "2 per day since 2026-01-01"),
        (TIMES, "year", "730.5 per year since 2026-01-01"),
        (TIMES, "month", "60.875 per month since 2026-01-01"),
        (TIMES, timedelta(days=365.25 / 12), "60.875 per month since 2026-01-01"),
        (TIMES, "quarter", "182.625 per quarter since 2026-01-01"),
        (TIMES, "decade", "7305 per decade since 2026-01-01"),
        (TIMES, timedelta(days=14), "28 per 2 weeks since 2026-01-01"),
        (TIMES, timedelta(minutes=90), "0.125 per 90 minutes since 2026-01-01"),
        (AWARE, "week", "14 per week since 2026-01-01 UTC"),
        ([timedelta(hours=h) for h in (0, 1, 3, 7)], "hour", "2 per hour"),
        ([timedelta(hours=h) for h in (1, 2, 4, 8)], "hour", "2 per hour since 1:00:00"),
        (
            [datetime(2026, 1, 1, 9, minute) for minute in (30, 31, 33, 37)],
            timedelta(milliseconds=6),
            "0.0002 per 6 milliseconds since 2026-01-01 09:30:00",
        ),
    ],
)
def test_equation_names_time_unit_and_origin(x, per, text):
    for method in fit, theil_sen, lad:
        assert str(method(x, Y, per=per)) == f"y = 3 + {text}"


def test_format_and_summary_name_time_unit():
    line = fit(TIMES, Y, per="day")
    assert f"{line:.2f}" == "y = 3.00 + 2.00 per day since 2026-01-01"
    assert str(fit_with_add_columns(TIMES, Y, per="day")) == "y = 9 + 2 per day since 2026-01-04"
    assert "\ny = 3 + 2 per day since 2026-01-01\n" in line.summary()
    assert "The slope is per day, and the intercept is at 1970-01-01." in line.summary()
    assert (
        "per week, and the intercept is at a duration of 0"
        in fit(DURATIONS, Y, per="week").summary()
    )


@pytest.mark.parametrize(
    "x",
    [*map(Decimal, ["inf", "-inf", "sNaN", "1e999999999"]), -(10**400), Fraction(10**400, 3)],
    ids=lambda x: type(x).__name__,
)
def test_as_time_gives_none_for_any_type_of_infinite_or_huge_number(x):
    line = fit([timedelta(1), timedelta(2)], [2, 4], per="day")
    assert (line.as_time(x), line.as_time([x, 1])) == (None, (None, timedelta(1)))
