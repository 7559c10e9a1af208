"""Batch-means standard errors against their definition, and the default "auto"."""

import math
import random
from datetime import date, timedelta
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import strategies
from support.call_counts import count_summation_calls
from support.covariance_oracle import (
    EDGE_FRACTIONS,
    compute_batch_means_covariance,
    compute_mean_variance,
    compute_new_observation_variance,
)
from support.entry_points import fit_with_add_columns, fit_with_rolling
from support.oracle import ExactLeastSquares, assert_close, compute_t_tail, mp, to_mpf, to_reprs
from support.strategies import generate_ar1_noise

from simplereg import fit, theil_sen

DAYS = [date(2026, 1, 1) + timedelta(i) for i in range(100)]
NOISE = generate_ar1_noise(random.Random(1), 100, 0.7)
EXAMPLE_COUNT = settings().max_examples // 3


def fit_batch_means(x, y, **options):
    return fit(x, y, standard_errors="batch-means", **options)


def assert_matches_definition(x, y, precision=600, **options):
    expected = ExactLeastSquares(x, y, **options)
    if not expected.is_defined:
        return
    line = fit_batch_means(x, y, **options)
    with mp.workprec(precision):
        v, df, _ = compute_batch_means_covariance(expected)
        if v is None:
            assert all(map(math.isnan, [line.slope_stderr, line.slope_p, *line.mean_interval(1)]))
            return
        slope_stderr = mp.sqrt(v[v.rows - 1, v.rows - 1])
        assert_close(line.t_df, df)
        assert_close(line.slope_stderr, slope_stderr)
        if not expected.through_origin:
            assert_close(line.intercept_stderr, mp.sqrt(v[0, 0]))
            assert_close(line.intercept_slope_covariance, v[0, 1], mp.sqrt(v[0, 0] * v[1, 1]))
        if expected.slope and slope_stderr:
            variance = compute_new_observation_variance(expected, v) / 2
            x_new = (expected.y[0] - expected.intercept) / expected.slope
            variance += compute_mean_variance(v, to_mpf(x_new))
            actual = line.x_stderr(y[0], weight=2)
            assert_close(actual, mp.sqrt(variance) / abs(to_mpf(expected.slope)))
    if slope_stderr > 1e-300:
        assert_close(line.slope_p, compute_t_tail(to_mpf(expected.slope) / slope_stderr, df))


@settings(max_examples=2 * EXAMPLE_COUNT)
@given(strategies.models(element_strategies=strategies.moderate_element_strategies))
def test_short_columns_match_definition(model):
    x, y, options = model
    assert_matches_definition(x, y, precision=6000, **options)


@settings(max_examples=EXAMPLE_COUNT)
@given(st.integers(0, 2**32), st.booleans(), st.sampled_from([1, 1e160, 1e-170]))
def test_tied_weighted_series_match_definition_in_any_row_order(seed, through_origin, scale):
    rng = random.Random(seed)
    n, offset = rng.randrange(15, 70), rng.choice([0, -20, 18 * 10**17])
    x = sorted(offset + rng.randrange(50) for _ in range(n))
    y = [scale * e for e in generate_ar1_noise(rng, n, rng.choice([0, 0.6, 0.95]))]
    rows = [(u, v, rng.choice([0, 1, 3, rng.random()])) for u, v in zip(x, y, strict=True)]
    results = []
    for x, y, w in (zip(*rng.sample(rows, n), strict=True) for _ in range(2)):
        options = {"weights": w if seed % 3 else None, "through_origin": through_origin}
        line = fit_batch_means(x, y, **options)
        results.append(to_reprs([line.to_dict(), line.prediction_interval(1, weight=1)]))
    assert results[0] == results[1]
    assert_matches_definition(x, y, **options)


@settings(max_examples=EXAMPLE_COUNT // 2)
@given(strategies.long_columns(), st.booleans())
def test_long_columns_match_definition(columns, through_origin):
    assert_matches_definition(*columns, precision=1500, through_origin=through_origin)


@pytest.mark.parametrize("shape", ["smooth", "nearly collinear", "timestamps"])
def test_approximate_sums_match_definition(shape):
    assert_matches_definition(*strategies.make_dataset(shape, 700))


@pytest.mark.parametrize("edge", EDGE_FRACTIONS[::3])
@pytest.mark.parametrize("offset", [0, -Fraction(1, 10**30)])
def test_value_on_edge_belongs_to_bin_above(edge, offset):
    x = [0, edge - Fraction(1, 10**4), edge + offset, edge + Fraction(1, 10**4), 1]
    assert_matches_definition(x, [1, 9, 4, 2, 7])


@pytest.mark.parametrize("high", [22, 100, 9261, 18522])
def test_integers_next_to_every_edge_match_definition(high):
    x = [0, high, *(math.floor(high * edge) + step for edge in EDGE_FRACTIONS for step in (0, 1))]
    assert_matches_definition(x, NOISE[: len(x)])


@pytest.mark.parametrize("through_origin", [False, True])
@pytest.mark.parametrize("weights", [None, [1, 2, 0.5, 3, 1, 0, 7]])
@pytest.mark.parametrize(
    "x", [[5] * 7, [1, 1.01, 1.02, 9, 9.01, 5, 9.02], [1, 1.01, 5, 5.01, 9, 99, 9.01]]
)
def test_one_to_three_bins_match_definition(x, weights, through_origin):
    assert_matches_definition(x, NOISE[:7], weights=weights, through_origin=through_origin)


def test_collinear_means_give_classical_errors_on_batch_df():
    x, y = [1, 1, 2, 2, 3, 3], [0, 2, 1, 3, 2, 4]
    line = fit_batch_means(x, y)
    assert (line.slope_stderr, line.t_df) == (math.sqrt(1.5 / 4), 1)
    assert line.intercept_stderr == fit(x, y).intercept_stderr


def test_weekly_cycle_is_not_trend():
    days = [date(2026, 1, 5) + timedelta(i) for i in range(147)]
    y = [120 if day.weekday() < 5 else 100 for day in days]
    assert round(fit(days, y, per="day").slope_p, 2) == 0.66


@pytest.mark.parametrize("method", [fit, theil_sen])
def test_bursts_at_both_ends_do_not_add_significance(method):
    x, y = [1, 2, 3, 4, 5, 6] + [1, 6] * 20, [3.1, 2.2, 4.0, 2.9, 4.4, 3.6] + [3.1, 3.6] * 20
    assert method(x, y).slope_p < 1e-6
    assert method(x, y, standard_errors="batch-means").slope_p > 0.4


def test_errors_are_zero_for_perfect_line():
    line = fit_batch_means(range(30), range(1, 61, 2))
    assert (line.slope_stderr, line.slope_p, line.prediction_interval(1)) == (0, 0, (3, 3))


@pytest.mark.parametrize(
    ("x", "y", "options"),
    [
        ([1, 2, 3, 100], [0, 2, 1, 5], {}),
        ([1, 1, 2, 2], [0, 2, 1, 5], {}),
        ([1, 1, 2, 2], [1, 1, 2, 2], {}),
        ([1, 1, 2, 2, 3], [0, 2, 1, 5, 9], {"weights": [1, 1, 1, 1, 0]}),
        ([2, 2, 2], [1, 2, 4], {"through_origin": True}),
    ],
)
def test_errors_are_nan_with_too_few_batches(x, y, options):
    line = fit_batch_means(x, y, **options)
    values = [line.slope_stderr, line.slope_p, *line.prediction_interval(1, weight=1)]
    assert all(map(math.isnan, [*values, *line.x_interval(1, weight=1)]))
    assert "x has too few separate periods" in line.warnings[-1]


def test_repeated_rows_do_not_add_significance():
    x, y = [1, 2, 3, 4, 5, 6], [3.1, 2.2, 4.0, 2.9, 4.4, 3.6]
    assert round(fit(x * 4, y * 4).slope_p, 3) == 0.007
    assert round(fit_batch_means(x * 4, y * 4).slope_p, 3) == round(fit(x, y).slope_p, 3) == 0.272


def test_exponential_growth_is_significant_with_drift_warning():
    rng, months = random.Random(0), [date(2024 + i // 12, i % 12 + 1, 1) for i in range(24)]
    y = [20 ** (i / 23) * rng.gauss(1, 0.03) for i in range(24)]
    line = fit(months, y, per="year")
    assert 0.002 < line.slope_p < 0.01
    assert "curves, cycles or drifts, so forecasts" in line.warnings[0]
    assert fit(months, map(math.log, y), per="year").warnings == ()


def test_drift_warning_has_remedy_for_cycles():
    t = [month / 12 for month in range(36)]
    y = [v + 10 * math.sin(math.tau * v) for v in t]
    [warning] = fit_batch_means(t, y).warnings
    assert "means of whole cycles" in warning
    assert "cumulative, fit its differences" in warning
    means = [sum(y[start : start + 12]) / 12 for start in (0, 12, 24)]
    assert fit_batch_means(range(3), means).slope == pytest.approx(1)


def test_drift_warning_matches_documented_threshold():
    rng, estimates = random.Random(0), []
    for _ in range(40):
        y = generate_ar1_noise(rng, 12, 0.9)
        estimates.append(compute_batch_means_covariance(ExactLeastSquares(range(12), y))[2])
        assert ("drifts" in "".join(fit_batch_means(range(12), y).warnings)) == (
            estimates[-1] > 0.7
        )
    assert any(2 / 3 < rho < 0.7 for rho in estimates)
    assert any(0.7 < rho < 0.8 for rho in estimates)


def test_covariance_takes_one_pass_on_first_use():
    x, y = range(3000), NOISE * 30
    classical_count = count_summation_calls(lambda: fit(x, y).slope)
    assert count_summation_calls(lambda: fit_batch_means(x, y).slope) == classical_count
    line = fit_batch_means(x, y)
    assert len(y) <= count_summation_calls(line.to_dict) < 1.1 * len(y)
    assert count_summation_calls(line.slope_interval) == 0


@pytest.mark.parametrize("method", [fit, theil_sen])
def test_auto_selects_batch_means_only_for_times(method):
    def get_p(x, kind="auto", **options):
        return method(x, NOISE, standard_errors=kind, **options).slope_p

    p = method(DAYS, NOISE, per="day").slope_p
    assert p == get_p(DAYS, "batch-means", per="day") != get_p(DAYS, "classical", per="day")
    assert p == pytest.approx(get_p(range(100), "batch-means"), rel=1e-12)
    assert method(range(100), NOISE).slope_p == get_p(range(100), "classical")


def test_auto_keeps_known_errors_for_times():
    line = fit(DAYS, NOISE, per="day", y_error_std=2)
    assert line.t_df == math.inf
    assert_close(line.slope_stderr, 2 / mp.sqrt(100 * 9999 // 12))


def test_summary_names_batch_count_and_rho():
    _, df, rho = compute_batch_means_covariance(ExactLeastSquares(range(100), NOISE))
    text = " ".join(fit(DAYS, NOISE, per="day").summary().split())
    assert f"batch means, 21 batches, rho = {float(rho):.4g}. Tests are on {float(df):.1f}" in text
    assert "drifts" not in text


def test_default_rarely_reports_trend_in_dated_noise():
    rng = random.Random(2)
    samples = [generate_ar1_noise(rng, 100, 0.9) for _ in range(200)]
    assert 6 <= sum(fit(DAYS, y, per="day").slope_p < 0.05 for y in samples) <= 26
    assert sum(theil_sen(DAYS, y, per="day").slope_p < 0.05 for y in samples[:40]) <= 7


@pytest.mark.parametrize("fit_stream", [fit_with_add_columns, fit_with_rolling])
class TestStreams:
    def test_auto_with_times_keeps_estimates(self, fit_stream):
        line, expected = fit_stream(DAYS, NOISE, per="day"), fit(DAYS, NOISE, per="day")
        keys = "n", "intercept", "slope", "r", "r_squared", "residual_std"
        assert line.to_dict() == {key: getattr(expected, key) for key in keys}
        assert line.predict(DAYS[3]) == expected.predict(DAYS[3])
        text = " ".join(line.summary().split())
        assert f"{line.slope:.6g}" in text
        assert "no standard errors, tests or intervals" in text
        assert "Std. Error" not in text

    def test_auto_with_times_rejects_inference(self, fit_stream):
        line = fit_stream(DAYS, NOISE, per="day")
        properties = [f"{a}_{b}" for a in ("slope", "intercept") for b in ("stderr", "t", "p")]
        properties += "t_df", "f_statistic", "intercept_slope_covariance"
        calls = dict.fromkeys([*properties, "slope_test", "r_interval"], ())
        calls |= dict.fromkeys(["slope_interval", "intercept_interval"], ())
        calls |= dict.fromkeys(["mean_interval", "prediction_interval"], DAYS[:1])
        calls |= dict.fromkeys(["x_interval", "x_stderr"], (1,))
        for name, arguments in calls.items():
            with pytest.raises(ValueError, match=r'autocorrelated.*standard_errors="classical"'):
                getattr(line, name)(*arguments)
        with pytest.raises(ValueError, match='standard_errors="classical"'):
            line.x_interval(1, replicates=math.inf)

    def test_classical_errors_match_fit(self, fit_stream):
        options = {"per": "day", "standard_errors": "classical"}
        assert fit_stream(DAYS, NOISE, **options).to_dict() == fit(DAYS, NOISE, **options).to_dict()
        assert fit_stream(range(100), NOISE).to_dict() == fit(range(100), NOISE).to_dict()

    def test_other_kinds_are_rejected(self, fit_stream):
        with pytest.raises(ValueError, match='must be "auto" or "classical"'):
            fit_stream(DAYS, NOISE, per="day", standard_errors="batch-means")
