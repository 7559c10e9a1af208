"""Degenerate and ill-conditioned inputs to least squares."""

import math

import pytest
from pytest import approx  # noqa: PT013

from simplereg import UndefinedLineError, fit

NANOSECONDS = [1_800_000_000_000_000_000 + k for k in (0, 100, 200, 300)]


def test_constant_y_gives_nan_correlation():
    line = fit([1, 2, 4], [0.1] * 3)
    assert all(map(math.isnan, [line.r, line.r_squared, line.slope_p, *line.cooks_distance]))


def test_two_points_give_line_with_nan_inference():
    line = fit([1, 4], [2, 11])
    assert (line.slope, line.intercept, line.r, line.leverage) == (3, -1, 1, (1, 1))
    undefined = [
        *(line.slope_p, line.slope_stderr, line.intercept_p, line.f_statistic, line.residual_std),
        *(*line.slope_interval(), *line.intercept_interval(), *line.r_interval()),
        *(*line.mean_interval(1), *line.prediction_interval(1), *line.x_interval(1)),
        *(*line.slope_test(1, alternative="less"), *line.studentized_residuals),
    ]
    assert all(map(math.isnan, undefined))


def test_perfect_fit_has_zero_width_intervals():
    line = fit([1, 2, 4], [1, -1, -5])
    assert (line.slope_stderr, line.slope_t, line.slope_p) == (0, -math.inf, 0)
    assert (line.slope_interval(), line.x_interval(1)) == ((-2, -2), (1, 1))
    assert math.isnan(line.durbin_watson)


def test_r_never_exceeds_one():
    assert fit([0.2, 0.5, 0.9], [13 * 0.2, 13 * 0.5, 13 * 0.9]).r == 1
    assert fit([3, 5], [2.5, 2.5 + 3 * 2**-51]).r == 1
    assert fit(NANOSECONDS, [1, 2, 3, 4]).r == 1


@pytest.mark.parametrize("scale", [1e160, 1e-170, 4e307])
def test_slope_and_r_are_accurate_at_extreme_scales(scale):
    line = fit([v * scale for v in (1, 2, 4)], [v * scale for v in (1, 3, 4)])
    assert [line.slope, line.r] == approx([13 / 14] * 2, rel=1e-15)


def test_stderr_is_accurate_for_small_residuals_of_large_values():
    line = fit([0, 1, 2, 3], [0, 10**9 + 1, 2 * 10**9 - 1, 3 * 10**9])
    assert line.slope_stderr == approx(math.sqrt(0.18), rel=1e-15)


def test_tiny_p_value_keeps_relative_accuracy():
    line = fit(range(20), [10 * i + (-1) ** i for i in range(20)])
    assert line.slope_p == approx(3.57522557953e-33, rel=1e-11, abs=0)


def test_through_origin_fit_has_no_intercept_inference():
    line = fit([1, 2, 3, 4], [11, 10, 12, 11], through_origin=True)
    assert (line.slope, line.intercept, line.residual_df) == (3.7, 0, 3)
    assert line.r_squared == approx(0.84506, abs=5e-6)
    assert all(map(math.isnan, [line.intercept_p, *line.intercept_interval()]))
    assert fit([2, 2], [1, 3], through_origin=True).slope == 1
    with pytest.raises(UndefinedLineError, match="x is not 0"):
        fit([0, 0], [1, 2], through_origin=True)


def test_zero_weight_row_is_excluded_from_fit():
    line = fit([0, 1, 2, 3, 9], [0, 2, 1, 5, 99], weights=[1, 1, 1, 4, 0])
    assert [line.slope, line.slope_stderr] == approx([1.66129, 0.53042], abs=5e-6)
    assert (line.n, line.residual_df, line.leverage[4]) == (4, 2, 0)
    assert line.residuals[4] == approx(99 - line.predict(9))
    assert math.isnan(line.studentized_residuals[4])
    assert math.isnan(line.cooks_distance[4])
