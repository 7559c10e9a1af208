"""Validation and exact conversion of individual numbers and options."""

import decimal
import math
import sys
from datetime import date, timedelta
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from support.entry_points import (
    SCALAR_PARAMETERS,
    assert_raises,
    fit_with_add_columns,
    fit_with_rolling,
)
from support.oracle import ExactLeastSquares, get_statistics, to_reprs

from simplereg import deming, fit, lad, rolling, theil_sen

X, Y = [10, 20, 30, 40], [200, 140, 110, 50]


def test_unsigned_integers_do_not_overflow(method):
    assert method(np.uint8([10, 20, 30, 40]), np.uint8([200, 150, 100, 50])).slope == -5


def test_booleans_convert_to_zero_and_one(method):
    for x in [False, True], np.array([False, True]), [np.False_, np.True_]:
        assert method(x, [1, 4]).slope == 3


@pytest.mark.parametrize(
    "x",
    [
        [2**53 + 1, 0.5, 2**53 + 3],
        [np.uint64(2**64 - 1), np.uint64(2**64 - 2), np.uint64(2**64 - 4)],
        [np.float32(0.1), np.longdouble(1) / 3, np.array(0.7)],
        [Decimal("5e-324"), Decimal("1.7e308"), Decimal("0e999999999")],
        [Decimal("1." + "0" * 100_000), Decimal("0." + "1" * 800), 5e-324],
        [int(sys.float_info.max), sys.float_info.max / 2, 1],
    ],
)
def test_values_convert_exactly(x):
    exact = [v.tolist() if isinstance(v, (np.generic, np.ndarray)) else v for v in x]
    exact = [Fraction(*v.as_integer_ratio()) if v else 0 for v in exact]
    for method in fit, fit_with_add_columns, fit_with_rolling:
        assert get_statistics(method(x, [1, 2, 4])) == to_reprs(
            ExactLeastSquares(exact, [1, 2, 4]).compute_statistics()
        )


class Money(Decimal):
    currency = "EUR"


class FloatWithError(float):
    def __init__(self, value):
        self._error = 0.1


class SlottedFloatWithError(float):
    __slots__ = ("_error",)


class DuckTypedNumber:
    def __float__(self):
        return 0.5

    def as_integer_ratio(self):
        return 1, 2


@pytest.mark.parametrize(("name", "call"), SCALAR_PARAMETERS)
def test_scalar_parameter_accepts_only_plain_numbers(name, call):
    for one_half in (
        Decimal("0.5"),
        Fraction(1, 2),
        np.float16(0.5),
        np.longdouble(0.5),
        np.array(0.5),
    ):
        assert call(one_half) == call(0.5)
    same_named_type = type("float64", (DuckTypedNumber,), {})
    for wrapped in (
        Money("0.5"),
        FloatWithError(0.5),
        SlottedFloatWithError(0.5),
        DuckTypedNumber(),
        same_named_type(),
    ):
        with assert_raises(TypeError, name, "pass float() of it"):
            call(wrapped)
    with assert_raises(TypeError, name, "'0.5'"):
        call("0.5")


@pytest.mark.parametrize(("name", "call"), SCALAR_PARAMETERS)
def test_scalar_parameter_ignores_decimal_context(name, call):
    expected = call(Fraction(5123, 10**4))
    with decimal.localcontext(prec=1, Emax=1, Emin=-1, traps=list(decimal.getcontext().traps)):
        assert call(Decimal("0.5123")) == expected


def test_decimal_column_ignores_context_traps(method):
    x, y = [Decimal("1.25"), 2.5, Decimal("NaN"), Decimal("1e3")], [1, Decimal("2.001"), 3, 4.5]
    expected = method(x, y, missing="drop")
    text = str(expected)
    with decimal.localcontext(prec=1, traps=list(decimal.getcontext().traps)):
        line = method(x, y, missing="drop")
        assert (line, str(line)) == (expected, text)


def test_integer_and_boolean_options_are_validated():
    assert fit(X, Y, through_origin=np.True_) == fit(X, Y, through_origin=True) != fit(X, Y)
    assert fit(X, Y, through_origin=np.int8(0)) == fit(X, Y)
    for flag in 2, 1.0, None:
        with assert_raises(ValueError, "through_origin must be True or False"):
            fit(X, Y, through_origin=flag)
    assert [line and line.n for line in rolling(X, Y, np.uint8(3))] == [None, None, 3, 3]
    for level in 0, 1, 95:
        with assert_raises(ValueError, "level must be between 0 and 1"):
            fit(X, Y).slope_interval(level)


@pytest.mark.parametrize(
    ("value", "error_type", "fragment"),
    [
        (math.inf, ValueError, "is inf"),
        (Decimal("-inf"), ValueError, "is -inf"),
        (np.longdouble("inf"), ValueError, "is inf"),
        (10**400, ValueError, "outside the range"),
        (Decimal("4e-324"), ValueError, "outside the range"),
        (Fraction(10**400, 3), ValueError, "outside the range"),
        (Fraction(1, 10**400), ValueError, "outside the range"),
        (Decimal("1e999999999"), ValueError, "outside the range"),
        (Decimal("1e-999999999"), ValueError, "outside the range"),
        (Decimal("2e308"), ValueError, "outside the range"),
        (Decimal("0." + "1" * 1_000_000), ValueError, "limit of 600 digits"),
        (Fraction(3**2000 + 1, 3**2000), ValueError, "limit of 600 digits"),
        ("1.5", TypeError, "'1.5' (str). Convert text"),
        ("n/a", TypeError, "use None for a missing value"),
        (np.float64("inf"), ValueError, "is inf"),
        (np.str_("1"), TypeError, "Convert text"),
        (1j, TypeError, "(complex). Use real numbers"),
        (np.complex64(1), TypeError, "Use real numbers"),
        (date(2020, 1, 1), TypeError, "(t - t0) / timedelta(days=1)"),
        (timedelta(1), TypeError, "(t - t0) / timedelta(days=1)"),
        (np.timedelta64(1, "ns"), TypeError, '(t - t0) / np.timedelta64(1, "D")'),
        (np.datetime64(1, "ns"), TypeError, '(t - t0) / np.timedelta64(1, "D")'),
        (pd.Timestamp(0), TypeError, "(t - t0) / timedelta(days=1)"),
        ([1.0], ValueError, "two-dimensional shape"),
        (np.array([1.0]), ValueError, "two-dimensional shape"),
        (object(), TypeError, "Expected one number"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_invalid_value_is_reported_even_in_dropped_row(method, value, error_type, fragment):
    for y in [1, 2, value], [1.0, 2.0, value]:
        with assert_raises(error_type, "y[2]", fragment):
            method([1, 2, None], y, missing="drop")


@pytest.mark.parametrize("sign", [1, -1])
def test_first_integer_above_float_max_is_rejected(method, sign):
    with assert_raises(ValueError, "y[1]", "outside the range"):
        method([1, 2], [1, sign * (int(sys.float_info.max) + 1)])


def test_common_denominator_is_limited():
    x = [Fraction(1, k) for k in range(1, 5001)]
    for method in fit, theil_sen, lad, deming, fit_with_add_columns:
        with assert_raises(ValueError, "x[", "limit of 600 digits"):
            method(x, range(len(x)))


def test_denominator_limit_is_600_digits_beyond_float_range():
    at_limit = 10**600 * 2**1074
    assert fit([0, 1], [0, 1 + Fraction(1, at_limit)]).slope == 1
    with assert_raises(ValueError, "y[1]", "limit of 600 digits"):
        fit([0, 1], [0, 1 + Fraction(1, 2 * at_limit)])


def test_unknown_option_values_are_rejected(method):
    with assert_raises(ValueError, 'missing must be "raise" or "drop", got \'omit\''):
        method(X, Y, missing="omit")
    with assert_raises(ValueError, "through_origin must be True or False"):
        fit(X, Y, through_origin="False")


@pytest.mark.parametrize(
    "x",
    [
        [np.int64(2**62 + k) for k in (1, 2, 4)],
        [np.float32(1), np.int64(2**62 + 1), np.float32(4)],
        [np.int64(1), np.float64(2.5), np.int64(4)],
    ],
)
def test_list_of_numpy_scalars_keeps_exact_values(x):
    expected = ExactLeastSquares([value.item() for value in x], [1, 2, 5]).compute_statistics()
    assert get_statistics(fit(x, [1, 2, 5])) == to_reprs(expected)
