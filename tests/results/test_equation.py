"""The equation that str, repr and format produce."""

import re
from datetime import UTC, datetime, timedelta
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from support import strategies
from support.entry_points import parametrize_estimators
from support.oracle import ExactLeastSquares

from simplereg import Accumulator, fit, lad, theil_sen

X, Y = [1, 2, 3, 4, 6], [2, 5, 5, 8, 9]


def evaluate_equation(equation, x):
    parts = re.fullmatch(r"y = (?:(\S+) ([+-]) )?(\S+) (?:x|\(x ([+-]) (\S+)\))", equation)
    intercept, sign, slope, shift_sign, shift = parts.groups("")
    x = Fraction(x) + Fraction(shift_sign + shift or 0)
    return Fraction(intercept or 0) + Fraction(sign + slope) * x


def test_str_and_repr_have_expected_format():
    assert repr(lad([0, 3], [1, 0])) == "LadFit(intercept=1, slope=-0.333333, n=2)"
    assert str(fit([0, 3], [1, 0])) == "y = 1 - 0.333333 x"
    assert str(fit([0, 3], [2, 2])) == "y = 2 + 0 x"
    assert repr(fit([1, 4], [0, 1])) == "LeastSquaresFit(intercept=-0.333333, slope=0.333333, n=2)"
    assert str(fit([0, 3], [1 / 3, 1 / 3])) == "y = 0.333333 + 0 x"
    assert str(fit([3], [6], through_origin=True)) == "y = 2 x"
    start = 1_800_000_000_000_000_000
    assert str(fit([start, start + 200], [1, 3])) == "y = 2 + 0.01 (x - 1800000000000000100)"
    assert str(fit([-start, 200 - start], [1, 3])) == "y = 2 + 0.01 (x + 1799999999999999900)"


def test_huge_origin_uses_exponent_notation():
    line = fit([10**60, 10**60 + 2 * 10**40], [1, 3])
    assert str(line) == "y = 2 + 1e-40 (x - 1.00000000000000000001E+60)"


@parametrize_estimators
def test_equation_handles_x_range_that_underflows(method):
    assert str(method([0, 5e-324], [0, 5e-324])) == "y = 1 x"
    x = [1 + Fraction(v, 10**400) for v in X]
    assert evaluate_equation(str(method(x, x)), 1) == 1


@pytest.mark.parametrize("method", [theil_sen, lad])
def test_distant_x_does_not_reduce_equation_precision(method):
    x = [*range(1_800_000_000, 1_800_000_008), 10**12]
    y = [Fraction(v - x[0], 7) for v in x]
    text = str(method(x, y))
    assert [evaluate_equation(text, v) for v in x[:-1]] == pytest.approx(y[:-1], abs=2e-4)


@parametrize_estimators
@pytest.mark.parametrize("start", [0, 2000, 1.8e9, 1.8e12, 18 * 10**17, -(10**40)])
def test_equation_reproduces_fitted_values(method, start):
    x = [start + 7 * v for v in X]
    line = method(x, Y)
    assert [evaluate_equation(str(line), v) for v in x] == pytest.approx(line.fitted, abs=2e-4)


@parametrize_estimators
@pytest.mark.parametrize("start", [0, 1_800_000_000, 18 * 10**17])
@pytest.mark.parametrize("y_offset", [10**6, 1_800_000_005])
def test_equation_resolves_small_change_in_large_y(method, start, y_offset):
    x, y = [start + 100 * v for v in X], [y_offset + Fraction("100.0002") * v for v in X]
    text = str(method(x, y))
    assert [evaluate_equation(text, v) for v in x] == pytest.approx(y, abs=0.5, rel=0)


@given(strategies.columns())
def test_equation_is_accurate_at_any_scale(data):
    expected = ExactLeastSquares(*data)
    if expected.is_defined and all(
        1e-290 < abs(v) < 1e290 for v in (expected.slope, expected.intercept)
    ):
        scale = max(abs(expected.predict(v)) for v in expected.x)
        text = str(fit(*data))
        assert all(
            abs(evaluate_equation(text, v) - expected.predict(v)) <= scale / 10**4
            for v in expected.x
        )


def test_through_origin_equation_has_enough_digits():
    x, y = [1e9, 1e9 + 1, 1e9 + 2], [1234567891, 1234567892, 1234567893]
    line = fit(x, y, through_origin=True)
    assert [evaluate_equation(str(line), v) for v in x] == pytest.approx(
        line.fitted, abs=1e-3, rel=0
    )


@parametrize_estimators
def test_equation_omits_intercept_at_rounding_level(method):
    for x in [1, 2, 3], [1001, 1002, 1003, 1007]:
        line = method(x, [v / 10 for v in x])
        assert str(line) == "y = 0.1 x"
    assert fit([1, 2, 3], [0.1, 0.2, 0.3]).intercept == float(
        ExactLeastSquares([1, 2, 3], [0.1, 0.2, 0.3]).intercept
    )
    assert str(method([0, 1, 2], [Fraction(1, 10**12) + v for v in range(3)])) == "y = 1e-12 + 1 x"
    assert str(method([1e9, 1e9 + 1], [1e9 + 1, 1e9 + 2])) == "y = 1 + 1 x"


def test_format_spec_applies_to_coefficients():
    line = fit([0, 3], [1, 0])
    assert (f"{line:.3f}", f"{line}") == ("y = 1.000 - 0.333 x", str(line))
    assert f"{fit([0, 1], [1000, 3000]):+,.0f}" == "y = +1,000 + 2,000 x"
    assert f"{fit([3], [-1], through_origin=True):.1e}" == "y = -3.3e-01 x"
    start = 18 * 10**17
    assert f"{fit([start, start + 200], [1, 3]):.2f}" == f"y = 2.00 + 0.01 (x - {start + 100})"


START = datetime(2026, 1, 1)


@pytest.mark.parametrize(
    ("start", "step", "per", "text"),
    [
        (START.date(), timedelta(10), "day", "0.2 per day since 2026-01-01"),
        (START.date(), timedelta(14), "week", "1 per week since 2026-01-01"),
        (START + timedelta(hours=9), timedelta(10), "day", "0.2 per day since 2026-01-01"),
        (
            START + timedelta(hours=9),
            timedelta(hours=1),
            "hour",
            "2 per hour since 2026-01-01 09:00:00",
        ),
        (START.replace(tzinfo=UTC), timedelta(1), "day", "2 per day since 2026-01-01 UTC"),
        (START, timedelta(hours=1), timedelta(minutes=15), "0.5 per 15 minutes since 2026-01-01"),
        (
            START + timedelta(microseconds=7),
            timedelta(microseconds=4),
            "second",
            "500000 per second since 2026-01-01 00:00:00.000007",
        ),
        (timedelta(0), timedelta(hours=1), "hour", "2 per hour"),
        (timedelta(hours=5), timedelta(hours=1), "hour", "2 per hour since 5:00:00"),
    ],
)
def test_datetime_equation_names_unit_and_origin_near_data(start, step, per, text):
    line = fit([start + i * step for i in range(3)], [14.2, 16.2, 18.2], per=per)
    y_offset = (
        14.125 if step.days and getattr(start, "hour", 0) else 14.2
    )  # 14.125 is the value at midnight, 9 hours earlier.
    assert str(line) == f"y = {y_offset} + {text}"
    assert f"{line:.2f}".startswith(f"y = {y_offset:.2f} + ")
    zero = "a duration of 0" if isinstance(start, timedelta) else "1970-01-01"
    assert f"and the intercept is at {zero}." in line.summary()


def test_datetime_equation_uses_mean_without_nearby_start():
    days = [START + timedelta(i) for i in range(-100, 101)]
    accumulator = Accumulator(per="day")
    accumulator.add_columns(days, range(201))
    with_distant_point = fit(
        [datetime(1900, 1, 1), *days], [0, *range(201)], per="day", weights=[0] + [1] * 201
    )
    assert (
        str(accumulator.fit()) == str(with_distant_point) == "y = 100 + 1 per day since 2026-01-01"
    )


def test_datetime_equation_counts_days_from_epoch_outside_datetime_range():
    line = fit(np.array([10**7, 10**7 + 10], "M8[D]"), [5, 15], per="day")
    assert str(line) == "y = 5 + 1 per day since 1970-01-01 +10000000 days, 0:00:00"


@pytest.mark.parametrize("method", [fit, theil_sen, lad])
@pytest.mark.parametrize("start", ["12000-01-01T00", "12000-01-01T07", "-5000-06-01T07"])
@pytest.mark.parametrize("step_hours", [1, 240])
def test_datetime_equation_reproduces_line_outside_datetime_range(method, start, step_hours):
    x = np.datetime64(start) + np.array(X, "m8[h]") * step_hours
    line = method(x, [1.036, 1.21, 1.3, 1.52, 1.77], per="day")
    pattern = r"y = (\S+) \+ (\S+) per day since 1970-01-01 ([+-]\d+) days, (\d+):00:00"
    constant, slope, days, hours = map(Fraction, re.fullmatch(pattern, str(line)).groups())
    elapsed_days = [(hour - hours) / 24 - days for hour in x.astype("int64").tolist()]
    assert [constant + slope * t for t in elapsed_days] == pytest.approx(line.fitted, abs=1e-4)


def test_duration_equation_counts_days_outside_timedelta_range():
    line = fit(np.array([10**10, 10**10 + 10], "m8[D]"), [5, 15], per="day")
    assert str(line) == "y = 5 + 1 per day since +10000000000 days, 0:00:00"


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ("+8.2f", "y =    +4.00 -     1.00 x"),
        (" .1f", "y =  4.0 - 1.0 x"),
        ("+06.1f", "y = +004.0 - 0001.0 x"),
        (">+5.1f", "y =  +4.0 -   1.0 x"),
        ("+<+5.1f", "y = +4.0+ - 1.0++ x"),
        ("8.0e", "y =    4e+00 -    1e+00 x"),
    ],
)
def test_each_term_has_one_sign(spec, expected):
    assert format(fit([1, 2, 3], [3, 2, 1]), spec) == expected
