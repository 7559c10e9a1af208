"""Hypothesis tests and intervals against mpmath, R and simulation."""

import csv
import math
import random
from collections import Counter
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from support import strategies
from support.oracle import (
    ExactLeastSquares,
    assert_close,
    compute_normal_quantile,
    compute_t_quantile,
    compute_t_tail,
    mp,
    to_mpf,
    to_reprs,
)

from simplereg import fit

X, Y = [1, 2, 3, 4, 6, 7], [2.1, 4.4, 5.2, 8.3, 11.9, 14.6]
OPTIONS = [{}, {"through_origin": True}, {"weights": [1, 2, 3, 1, 2, 3]}]
OPTIONS.append(OPTIONS[1] | OPTIONS[2])


def assert_interval(actual, center, variance, t):
    half_width = t * mp.sqrt(to_mpf(variance))
    for end, sign in zip(actual, (-1, 1), strict=True):
        assert_close(end, to_mpf(center) + sign * half_width, max(abs(to_mpf(center)), half_width))


@given(strategies.models(min_size=3), strategies.mixed_numbers)
def test_intervals_and_p_values_match_definitions(model, x_new):
    x, y, options = model
    expected = ExactLeastSquares(x, y, **options)
    if not expected.is_defined or not expected.df:
        return
    line, t, s2 = (
        fit(x, y, **options),
        compute_t_quantile(0.9, expected.df),
        expected.rss / expected.df,
    )
    assert_interval(line.slope_interval(0.9), expected.slope, s2 / expected.sxx, t)
    center, factor = expected.predict(x_new), expected.compute_variance_factor(x_new)
    assert_interval(line.mean_interval(x_new, level=0.9), center, s2 * factor, t)
    prediction_interval = line.prediction_interval(x_new, level=0.9, weight=4)
    assert_interval(prediction_interval, center, s2 * (factor + Fraction(1, 4)), t)
    intercept_variance = s2 * expected.compute_variance_factor(0)
    if not expected.through_origin:
        assert_interval(line.intercept_interval(0.9), expected.intercept, intercept_variance, t)
    if s2:
        t_statistic = to_mpf(expected.slope - Fraction(x_new)) / mp.sqrt(to_mpf(s2 / expected.sxx))
        assert_close(line.slope_test(x_new).t, t_statistic)
        assert_close(line.slope_test(x_new).p, compute_t_tail(t_statistic, expected.df))
        assert line.slope_test() == (line.slope_t, line.slope_p)
    if s2 and not expected.through_origin:
        assert_close(
            line.intercept_p,
            compute_t_tail(
                mp.sqrt(to_mpf(expected.intercept**2 / intercept_variance)), expected.df
            ),
        )


def test_defaults_are_95_percent_level_and_unit_weight():
    line, expected, t = fit(X, Y), ExactLeastSquares(X, Y), compute_t_quantile(0.95, 4)
    s2, center, factor = expected.rss / 4, expected.predict(5), expected.compute_variance_factor(5)
    assert_interval(line.slope_interval(), expected.slope, s2 / expected.sxx, t)
    assert_interval(
        line.intercept_interval(), expected.intercept, s2 * expected.compute_variance_factor(0), t
    )
    assert_interval(line.mean_interval(5), center, s2 * factor, t)
    assert_interval(line.prediction_interval(5), center, s2 * (factor + 1), t)
    for end, sign in zip(line.x_interval(7), (1, -1), strict=True):
        half_width = t * mp.sqrt(to_mpf(s2 * (expected.compute_variance_factor(end) + 1)))
        assert_close(7, to_mpf(expected.predict(end)) + sign * half_width)


@pytest.mark.parametrize("value", [-50, 1.9, 2.2, 50])
def test_one_sided_p_values_match_t_tail(value):
    line = fit(X, Y)
    t = line.slope_test(value).t
    upper_tail = compute_t_tail(t, 4) / 2 if t > 0 else 1 - compute_t_tail(t, 4) / 2
    assert_close(line.slope_test(value, alternative="greater").p, upper_tail)
    assert_close(line.slope_test(value, alternative="less").p, 1 - upper_tail)


@given(strategies.columns(min_size=4))
def test_r_interval_matches_fisher_transformation(data):
    expected = ExactLeastSquares(*data)
    if expected.is_defined and expected.rss:
        odds = mp.sqrt(to_mpf(expected.slope**2 * expected.sxx / expected.rss))  # r/√(1 - r²)
        z = mp.asinh(-odds if expected.slope < 0 else odds)
        half_width = compute_normal_quantile(0.95) / mp.sqrt(expected.n - 3)
        for actual, sign in zip(fit(*data).r_interval(), (-1, 1), strict=True):
            assert_close(actual, mp.tanh(z + sign * half_width), mp.tanh(abs(z) + half_width))


def test_r_interval_requires_four_unweighted_points():
    for line in fit(X[:3], Y[:3]), fit(X, Y, weights=X), fit(X, [1] * 6):
        assert all(map(math.isnan, line.r_interval()))
    assert fit(X, X).r_interval() == (1, 1)


@pytest.mark.parametrize("options", OPTIONS)
@pytest.mark.parametrize("sign", [1, -1])
def test_x_interval_inverts_prediction_interval(options, sign):
    line = fit(X, [sign * v for v in Y], **options)
    for y in -3, 7, 40:
        low, high = line.x_interval(y, level=0.9, replicates=3, weight=2)
        band = line.prediction_interval([low, high], level=0.9, weight=6)
        ends = (band.high[0], band.low[1]) if sign > 0 else (band.low[0], band.high[1])
        assert ends == pytest.approx((y, y), rel=1e-13)
        assert low < line.predict_x(y) < high


def test_x_interval_is_unbounded_without_significant_slope():
    line = fit(X, [1, 3, 2, 1, 4, 3])
    assert line.x_interval(2, level=1 - line.slope_p * 0.999) == (-math.inf, math.inf)
    assert all(map(math.isfinite, line.x_interval(2, level=1 - line.slope_p * 1.001)))
    assert fit(X, [2] * 6).x_interval(2) == (-math.inf, math.inf)


def test_iterable_argument_gives_tuple_per_endpoint():
    line = fit(X, Y)
    for method in line.mean_interval, line.prediction_interval, line.x_interval:
        scalar_results = [method(v) for v in (0.5, None, 3)]
        assert to_reprs(method([0.5, None, 3])) == to_reprs(list(zip(*scalar_results, strict=True)))
        assert method([]) == ((), ())


@pytest.mark.parametrize(
    ("call", "error_type", "message"),
    [
        (lambda line: line.slope_interval(95), ValueError, "between 0 and 1, such as 0.95, got 95"),
        (lambda line: line.r_interval(0), ValueError, "between 0 and 1"),
        (lambda line: line.mean_interval([], level=1), ValueError, "between 0 and 1"),
        (lambda line: line.slope_interval(math.nan), ValueError, "level is missing"),
        (lambda line: line.slope_test(alternative="both"), ValueError, "alternative must be"),
        (lambda line: line.slope_test([1]), TypeError, "Expected one number"),
        (lambda line: line.prediction_interval(1), ValueError, "Pass weight="),
        (lambda line: line.x_interval(1), ValueError, "Pass weight="),
        (lambda line: line.x_interval(1, weight=0), ValueError, "greater than 0"),
        (lambda line: line.x_interval(1, weight=1, replicates=0), ValueError, "at least 1"),
        (
            lambda line: line.x_interval(1, weight=1, replicates=1.5),
            TypeError,
            "must be an integer",
        ),
        (
            lambda line: line.x_interval(1, weight=1, replicates=True),
            TypeError,
            "must be an integer",
        ),
    ],
)
def test_invalid_inference_arguments_are_rejected(call, error_type, message):
    with pytest.raises(error_type, match=message):
        call(fit(X, Y, weights=X))


@pytest.mark.parametrize("options", OPTIONS)
def test_intervals_have_nominal_coverage(options):
    rng, covered_count, trial_count = random.Random(3), Counter(), 1200
    alpha = 0 if "through_origin" in options else 1
    weights = options.get("weights", [1] * 6)
    for _ in range(trial_count):
        y = [rng.gauss(alpha + 2 * v, w**-0.5) for v, w in zip(X, weights, strict=True)]
        line, new_observation = fit(X, y, **options), rng.gauss(alpha + 10, 0.5)
        for name, true_value, (low, high) in [
            ("slope", 2, line.slope_interval(0.8)),
            ("intercept", 1, line.intercept_interval(0.8)),
            ("mean", alpha + 10, line.mean_interval(5, level=0.8)),
            ("new", new_observation, line.prediction_interval(5, level=0.8, weight=4)),
            ("x", 5, line.x_interval(new_observation, level=0.8, replicates=2, weight=2)),
        ]:
            if alpha or name != "intercept":
                covered_count[name] += low < true_value < high
    assert all(abs(count / trial_count - 0.8) < 0.035 for count in covered_count.values()), (
        covered_count
    )


def test_r_interval_has_nominal_coverage():
    rng, covered_count = random.Random(4), 0
    for _ in range(1200):
        x = [rng.gauss(0, 1) for _ in range(20)]
        low, high = fit(x, [rng.gauss(0.6 * v, 0.8) for v in x]).r_interval(0.8)
        covered_count += low < 0.6 < high
    assert abs(covered_count / 1200 - 0.8) < 0.035


def test_okun_inference_matches_r():
    """The expected values are from R 4.5.3's lm and cor.test."""
    path = Path(__file__).parents[2] / "docs" / "examples" / "okun.csv"
    rows = list(csv.DictReader(path.read_text().splitlines()))
    line = fit(*([float(row[column]) for row in rows] for column in "xy"))
    actual = [line.slope_p, *line.slope_interval(), *line.r_interval(), line.durbin_watson]
    expected = [
        2.6332109554318914e-29,
        -2.0242897572809313,
        -1.5012488645592508,
        -0.7518225492007402,
        -0.6038963704217498,
        2.080938272350381,
    ]
    assert actual == pytest.approx(expected, rel=1e-11, abs=0)


def test_calibration_matches_din_32645_example():
    x = [Fraction(k, 20) for k in range(1, 11)]
    line = fit(x, [3060, 3522, 3707, 4280, 5058, 5510, 5703, 6205, 7156, 7178])
    assert (round(line.predict_x(3500), 4), round(line.x_stderr(3500), 5)) == (0.1055, 0.02216)


@given(strategies.models(min_size=3), strategies.mixed_numbers)
def test_x_stderr_and_coefficient_covariance_match_definitions(model, y_new):
    x, y, options = model
    expected = ExactLeastSquares(x, y, **options)
    if not expected.is_defined or not expected.df:
        return
    line, s2 = fit(x, y, **options), expected.rss / expected.df
    covariance = math.nan if expected.through_origin else -expected.x_center * s2 / expected.sxx
    assert_close(line.intercept_slope_covariance, covariance)
    stderr = math.nan
    if expected.slope:
        factor = expected.compute_variance_factor(
            (Fraction(y_new) - expected.intercept) / expected.slope
        )
        stderr = mp.sqrt(to_mpf(s2 * (factor + Fraction(1, 6)) / expected.slope**2))
    assert_close(line.x_stderr(y_new, replicates=3, weight=2), stderr)
    assert_close(line.x_stderr([y_new], replicates=3, weight=[2.0])[0], stderr)


@pytest.mark.parametrize("weights", [[0.5, None, 3.0, 1e-310], [1, None, Fraction(1, 3), 10**300]])
@pytest.mark.parametrize("scale", [1, 1e307])
def test_weight_column_applies_per_row(weights, scale):
    line, x_new = fit(X, [v * scale for v in Y], weights=X), [1, 2, 3, 50]
    for method in line.prediction_interval, line.x_interval, line.x_stderr:
        expected = [np.ravel(method(v, weight=w or 1)) for v, w in zip(x_new, weights, strict=True)]
        expected[1] *= math.nan
        actual = np.reshape(method(x_new, weight=weights), (-1, 4)).T
        np.testing.assert_allclose(actual, expected, rtol=1e-13)
        with pytest.raises(ValueError, match=r"weight\[1\] must be greater than 0"):
            method([1, 2], weight=[1, 0])
        with pytest.raises(ValueError, match="weight has 4"):
            method([1, 2], weight=weights)
        with pytest.raises(TypeError, match="Expected one number"):
            method(1, weight=weights)


def test_endpoint_is_finite_when_half_width_overflows():
    x, y = [1, 2, 3, 4], [1.7e308, 0.9e308, 1.1e308, 1.6e308]
    expected, (low, high) = ExactLeastSquares(x, y), fit(x, y).prediction_interval(3)
    half_width = compute_t_quantile(0.95, 2) * mp.sqrt(
        to_mpf(expected.rss / 2 * (1 + expected.compute_variance_factor(3)))
    )
    assert half_width > 18 * 10**307
    assert high == math.inf
    assert_close(low, to_mpf(expected.predict(3)) - half_width)
