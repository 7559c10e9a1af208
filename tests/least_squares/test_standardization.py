"""Z-scores and the standardized form of a least-squares line."""

import math

from hypothesis import given
from hypothesis import strategies as st
from support import strategies
from support.oracle import ExactLeastSquares, assert_close, mp, to_mpf

from simplereg import fit


@given(strategies.models(), st.floats(-5, 5))
def test_standardized_form_matches_definition(model, z):
    x, y, options = model
    expected = ExactLeastSquares(x, y, **options)
    if not expected.is_defined or expected.n < 2:
        return
    line, stds = fit(x, y, **options), []
    for values, mean, standardize, unstandardize in [
        (expected.x, expected.x_mean, line.standardize_x, line.unstandardize_x),
        (expected.y, expected.y_mean, line.standardize_y, line.unstandardize_y),
    ]:
        variance = (
            expected.sum_weighted((v - mean) ** 2 for v in values)
            / sum(expected.w)
            * expected.n
            / (expected.n - 1)
        )
        stds.append(std := mp.sqrt(to_mpf(variance)))
        for actual, value in zip(standardize(values), values, strict=True):
            assert_close(actual, to_mpf(value - mean) / std if std else math.nan)
        assert_close(unstandardize(z), to_mpf(mean) + z * std, max(abs(to_mpf(mean)), abs(z * std)))
    if stds[1]:
        shift = to_mpf(expected.predict(expected.x_mean) - expected.y_mean) / stds[1]
        step = to_mpf(expected.slope) * z * stds[0] / stds[1]
        assert_close(line.predict_standardized(z), shift + step, max(abs(shift), abs(step)))
    else:
        assert math.isnan(line.predict_standardized(z))
    assert_close(line.angle, mp.atan(to_mpf(expected.slope)))


def test_z_scores_are_nan_for_one_point_through_origin():
    line = fit([2], [6], through_origin=True)
    assert line.slope == 3
    for method in line.standardize_x, line.unstandardize_y, line.predict_standardized:
        assert math.isnan(method(1))
