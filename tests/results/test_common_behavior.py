"""Behavior that all four estimators share on degenerate and high-precision input."""

import math
from decimal import Decimal

import pytest
from support.entry_points import parametrize_estimators

from simplereg import UndefinedLineError

NANOSECONDS = [1_800_000_000_000_000_000 + k for k in (0, 100, 200, 300)]


@parametrize_estimators
@pytest.mark.parametrize(
    ("x", "y", "message"),
    [
        ([0.1] * 3, [1, 2, 4], "All 3 values of x are equal"),
        ([3], [7], "at least 2 usable points, got 1"),
        ([], [], "got 0"),
        ([None, 1], [1, None], "got 0"),
    ],
)
def test_degenerate_x_raises_undefined_line_error(method, x, y, message):
    with pytest.raises(UndefinedLineError, match=message):
        method(x, y, missing="drop")


@parametrize_estimators
def test_constant_y_gives_zero_slope(method):
    line = method([1, 2, 4], [0.1] * 3)
    assert (line.slope, line.intercept) == (0, 0.1)
    assert math.isnan(line.predict_x(0.1))


@parametrize_estimators
def test_nanosecond_timestamps_fit_exactly(method):
    line = method(NANOSECONDS, [1, 2, 3, 4])
    assert (line.slope, line.predict(NANOSECONDS[0]), line.residuals) == (0.01, 1, (0, 0, 0, 0))


@parametrize_estimators
def test_decimal_values_fit_exactly(method):
    line = method(map(Decimal, ["0.1", "0.2", "0.4"]), map(Decimal, ["1.3", "1.6", "2.2"]))
    assert (line.slope, line.intercept) == (3, 1)
