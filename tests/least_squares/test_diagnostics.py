"""Per-point diagnostics against refits in Fraction arithmetic."""

import math
from fractions import Fraction
from itertools import pairwise

import pytest
from hypothesis import example, given
from support import strategies
from support.oracle import ExactLeastSquares, assert_close, divide_to_float, mp, round_sqrt, to_mpf

from simplereg import fit


@given(strategies.models())
@example(([0, 1, 2], [0, 1, 3], {"weights": [1, 2.0**-1022, 1], "through_origin": False}))
def test_leave_one_out_diagnostics_match_refits(model):
    x, y, options = model
    expected = ExactLeastSquares(x, y, **options)
    if not expected.is_defined:
        return
    line = fit(x, y, **options)
    for i, w in enumerate(expected.w):
        perturbed = ExactLeastSquares(
            x, [v + (j == i) for j, v in enumerate(expected.y)], **options
        )
        assert_close(line.leverage[i], perturbed.predict(x[i]) - expected.predict(x[i]))
        leave_one_out = ExactLeastSquares(
            x, y, [v * (j != i) for j, v in enumerate(expected.w)], expected.through_origin
        )
        studentized = cooks_distance = math.nan
        if w and leave_one_out.is_defined:
            error = expected.y[i] - leave_one_out.predict(x[i])
            variance = leave_one_out.rss * (1 / w + leave_one_out.compute_variance_factor(x[i]))
            studentized = round_sqrt(error**2 * leave_one_out.df, variance, 1 if error >= 0 else -1)
            squared_shift = expected.sum_weighted(
                (leave_one_out.predict(v) - expected.predict(v)) ** 2 for v in x
            )
            cooks_distance = divide_to_float(
                squared_shift * expected.df, expected.rss * (expected.n - expected.df)
            )
        assert_close(line.studentized_residuals[i], studentized)
        assert_close(line.cooks_distance[i], cooks_distance)


@given(strategies.models())
def test_point_slopes_and_durbin_watson_match_definitions(model):
    x, y, options = model
    expected = ExactLeastSquares(x, y, **options)
    if not expected.is_defined:
        return
    line = fit(x, y, **options)
    for i, (u, v, w) in enumerate(zip(expected.x, expected.y, expected.w, strict=True)):
        x_deviation = u - expected.x_center
        assert_close(
            line.point_slopes[i],
            (v - expected.y_center) / x_deviation if x_deviation else expected.slope,
        )
        assert_close(line.point_slope_weights[i], w * x_deviation**2 / expected.sxx)
    if expected.rss:
        errors = [
            mp.sqrt(to_mpf(w)) * to_mpf(e)
            for w, e in zip(expected.w, expected.residuals, strict=True)
            if w
        ]
        squared_difference_sum = sum((a - b) ** 2 for a, b in pairwise(errors))
        assert_close(line.durbin_watson, squared_difference_sum / to_mpf(expected.rss))


def test_durbin_watson_is_accurate_with_small_integer_weights():
    x, y, weights = [1, 2, 3, 4, 6], [2, 5, 5, 8, 9], [1, 2, 3, 0, 5]
    expected = ExactLeastSquares(x, y, weights)
    errors = [mp.sqrt(w) * to_mpf(e) for w, e in zip(weights, expected.residuals, strict=True) if w]
    squared_difference_sum = sum((a - b) ** 2 for a, b in pairwise(errors))
    assert_close(
        fit(x, y, weights=weights).durbin_watson, squared_difference_sum / to_mpf(expected.rss)
    )


def test_influence_is_nan_at_leverage_one():
    line = fit([1, 1, 1, 5], [1, 2, 4, 9])
    assert (line.leverage[3], line.residuals[3]) == (1, 0)
    assert math.isnan(line.studentized_residuals[3])
    assert math.isnan(line.cooks_distance[3])


def test_only_outlier_has_infinite_studentized_residual():
    assert fit([0, 1, 2, 3], [0, -5, 2, 3]).studentized_residuals[1] == -math.inf


@pytest.mark.parametrize("k", [2, 3, 7])
def test_equal_weighted_residuals_give_zero_durbin_watson(k):
    assert fit([k, -1], [k, 1], weights=[2, 2 * k * k], through_origin=True).durbin_watson == 0


def test_leverage_is_accurate_with_extreme_weights():
    x, y, weights = [0, 1, 2, 4], [0, 2, 1, 5], [1e300, 1, Fraction(1, 3 * 10**300), 2]
    expected = ExactLeastSquares(x, y, weights)
    for actual, w, v in zip(fit(x, y, weights=weights).leverage, expected.w, x, strict=True):
        assert_close(actual, w * expected.compute_variance_factor(v))


def test_durbin_watson_is_accurate_near_zero():
    x = range(3001)
    y = [(v - 1500) ** 2 for v in x]
    e = [v - Fraction(sum(y), len(y)) for v in y]  # The slope is 0.
    expected = sum((a - b) ** 2 for a, b in pairwise(e)) / sum(v * v for v in e)
    assert expected < 1e-5
    assert_close(fit(x, y).durbin_watson, to_mpf(expected))


@pytest.mark.parametrize("n", [2049, 4097])
def test_long_columns_have_point_slope_for_every_row(n):
    x, y = range(n), [v * v for v in range(n)]
    x_mean, y_mean = Fraction(sum(x), n), Fraction(sum(y), n)
    slopes = fit(x, y).point_slopes
    assert (len(slopes), slopes[-1]) == (n, float((y[-1] - y_mean) / (x[-1] - x_mean)))
