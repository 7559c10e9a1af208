"""Robust standard errors against their matrix definitions and against simulation."""

import math
import pickle
import random
from datetime import UTC, date, datetime
from fractions import Fraction

import okun
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import covariance_oracle, strategies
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
from support.strategies import generate_ar1_noise, moderate_element_strategies

from simplereg import fit

X, Y = [1, 2, 3, 4, 6, 7], [2.1, 4.4, 5.2, 8.3, 11.9, 14.6]
ROBUST_KINDS = ["hc3", "newey-west", "ar1", "batch-means"]
parametrize_robust_kinds = pytest.mark.parametrize("kind", ROBUST_KINDS)


def compute_sandwich_covariance(expected, kind, lags):
    """Return B·ZᵀΩZ·B for the intercept and slope, and df, with Ω written out in full."""
    if kind == "batch-means":
        return covariance_oracle.compute_batch_means_covariance(expected)[:2]
    rows = covariance_oracle.get_used_rows(expected)
    n, k = len(rows), 2 - expected.through_origin
    z = covariance_oracle.make_design_matrix(rows, k)
    e = [mp.sqrt(to_mpf(w)) * to_mpf(residual) for w, _, residual in rows]
    bread, omega, scale, df = mp.inverse(z.T * z), mp.zeros(n), 1, n - k
    index_pairs = [(i, j) for i in range(n) for j in range(n)]
    if kind == "hc3":
        for i, (w, x, _) in enumerate(rows):
            if (leverage_complement := 1 - w * expected.compute_variance_factor(x)) == 0:
                return None, df
            omega[i, i] = (e[i] / to_mpf(leverage_complement)) ** 2
    elif kind == "newey-west":
        scale = mp.mpf(n) / df
        for i, j in index_pairs:
            omega[i, j] = e[i] * e[j] * max(1 - mp.mpf(abs(i - j)) / (lags + 1), 0)
    else:
        r = mp.fdot(e[1:], e[:-1]) / mp.fdot(e, e)
        rho = min(max(r + (2 + 4 * r) / n, 0), 1 - mp.mpf(1) / n)
        for i, j in index_pairs:
            omega[i, j] = rho ** abs(i - j)
        hat = bread * z.T * omega * z
        scale = mp.fdot(e, e) / (n - covariance_oracle.compute_trace(hat))
        df = max(n / max((hat * bread)[k - 1, k - 1] / bread[k - 1, k - 1], 1) - k, 1)
    return bread * z.T * omega * z * bread * scale, df


def assert_matches_sandwich_covariance(x, y, kind, lags=None, **options):
    expected = ExactLeastSquares(x, y, **options)
    if not expected.is_defined or not expected.df or not expected.rss:
        return
    lags = min(lags or 0, expected.n - 1) if kind == "newey-west" else None
    line, classical = fit(x, y, standard_errors=kind, lags=lags, **options), fit(x, y, **options)
    assert (line.slope, line.intercept, line.r_squared) == (
        classical.slope,
        classical.intercept,
        classical.r_squared,
    )
    with mp.workprec(3000):
        v, df = compute_sandwich_covariance(expected, kind, lags)
        assert_close(line.t_df, df)
        if v is None:
            assert all(map(math.isnan, [line.slope_stderr, line.slope_p, *line.mean_interval(1)]))
            return
        last = v.rows - 1
        slope_stderr = mp.sqrt(abs(v[last, last]))
        assert_close(line.slope_stderr, slope_stderr)
        if not expected.through_origin:
            intercept_stderr = mp.sqrt(abs(v[0, 0]))
            assert_close(line.intercept_stderr, intercept_stderr)
            assert_close(line.intercept_slope_covariance, v[0, 1], intercept_stderr * slope_stderr)
        variances = (covariance_oracle.compute_mean_variance(v, to_mpf(u)) for u in x[:3])
        stderrs = [mp.sqrt(abs(variance)) for variance in variances]
    if slope_stderr > 1e-300:
        t = to_mpf(expected.slope) / slope_stderr
        assert_close(line.slope_t, t)
        assert_close(line.f_statistic, t * t)
        assert_close(line.slope_p, compute_t_tail(t, df))
    quantile = compute_t_quantile(0.9, df)
    for x_new, stderr in zip(x, stderrs, strict=False):
        center, half_width = to_mpf(expected.predict(x_new)), quantile * stderr
        assert_close(
            line.mean_interval(x_new, level=0.9).high,
            center + half_width,
            max(abs(center), half_width),
        )


@pytest.mark.parametrize("kind", ROBUST_KINDS[:3])  # test_batch_means.py covers the last.
@given(
    strategies.columns(min_size=3, element_strategies=moderate_element_strategies),
    st.booleans(),
    st.integers(0, 9),
    st.data(),
)
def test_robust_errors_match_matrix_definitions(kind, columns, through_origin, lags, data):
    n = len(columns[0])
    weight = st.integers(0, 3) | st.floats(1e-9, 1e9) | strategies.decimals.map(abs)
    weights = data.draw(st.none() | st.lists(weight, min_size=n, max_size=n))
    assert_matches_sandwich_covariance(
        *columns, kind, lags, weights=weights, through_origin=through_origin
    )


def iter_ill_conditioned_datasets():
    rng = random.Random(5)
    noise = [rng.gauss(0, 1) for _ in range(24)]
    yield [*range(23), 1e12], noise
    yield [i % 2 + i * 1e-13 for i in range(24)], [e * 1e-9 ** (i % 2) for i, e in enumerate(noise)]
    yield [0] * 12 + [1] * 12, [0] * 12 + noise[:12]
    yield [18 * 10**17 + 7 * i for i in range(24)], [1e160 * (i + e) for i, e in enumerate(noise)]
    yield list(range(24)), [(i - 11) ** 2 for i in range(24)]
    yield list(range(24)), [0.1 * i + 3 for i in range(24)]


@parametrize_robust_kinds
@pytest.mark.parametrize("data", list(iter_ill_conditioned_datasets()))
def test_robust_errors_are_accurate_under_cancellation(kind, data):
    assert_matches_sandwich_covariance(*data, kind, lags=3)


@parametrize_robust_kinds
def test_long_columns_are_bit_identical_to_exact_path(kind):
    x, y = strategies.make_dataset("smooth", 2500)
    y = [v + math.sin(i / 9) for i, v in enumerate(y)]
    lines = (fit(x, y, standard_errors=kind, weights=w) for w in (None, [1] * len(x)))
    first, second = ((line.to_dict(), line.mean_interval(x[:5]), line.t_df) for line in lines)
    assert to_reprs(first) == to_reprs(second)


def test_okun_robust_errors_match_r():
    """The expected values are from sandwich 3.1.3's vcovHC and NeweyWest, at the default lags."""
    for kind, expected in ("hc3", 0.14752190694745157), ("newey-west", 0.14006048487568695):
        assert_close(fit(*okun.load_data(), standard_errors=kind).slope_stderr, expected)


@pytest.mark.parametrize(("n", "lags"), [(1, 0), (2, 1), (27, 2), (28, 3), (100, 4), (51_200, 16)])
def test_default_lags_depend_on_point_count(n, lags):
    options = {"standard_errors": "newey-west", "through_origin": True}
    line = fit(range(1, n + 1), [i % 3 for i in range(n)], **options)
    assert f"Standard errors: Newey-West, {lags} lag" in line.summary()


@parametrize_robust_kinds
def test_robust_errors_are_nan_for_two_points_and_zero_for_perfect_fit(kind):
    two_point_line = fit([1, 2], [3, 5], standard_errors=kind)
    assert all(
        map(
            math.isnan,
            [two_point_line.slope_stderr, two_point_line.slope_p, *two_point_line.mean_interval(1)],
        )
    )
    line = fit([1, 2, 3, 9], [3, 5, 7, 19], standard_errors=kind)
    assert (line.slope_stderr, line.slope_p, line.mean_interval(0)) == (0, 0, (1, 1))


@parametrize_robust_kinds
def test_dropped_rows_do_not_affect_robust_errors(kind):
    line = fit([*X[:2], None, *X[2:]], [*Y[:2], 1, *Y[2:]], standard_errors=kind, missing="drop")
    assert line.to_dict() == fit(X, Y, standard_errors=kind).to_dict()


@parametrize_robust_kinds
def test_r_interval_rejects_robust_errors(kind):
    line = pickle.loads(pickle.dumps(fit(X, Y, standard_errors=kind)))
    assert line == fit(X, Y, standard_errors=kind) != fit(X, Y)
    with pytest.raises(ValueError, match=f'r_interval assumes independent.*"{kind}"'):
        line.r_interval()


@pytest.mark.parametrize("name", ["prediction_interval", "x_interval", "x_stderr"])
def test_hc3_rejects_new_observations_and_names_weights(name):
    with pytest.raises(ValueError, match=f'{name} needs.*"hc3".*weights.*1/variance'):
        getattr(fit(X, Y, standard_errors="hc3"), name)(0.5)


@pytest.mark.parametrize("through_origin", [False, True])
@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize("kind", ["classical", "known", *ROBUST_KINDS])
def test_forecasts_match_matrix_definitions(kind, is_weighted, through_origin):
    x = [i + i % 3 / 4 for i in range(1, 25)]
    y = [3 * u + e for u, e in zip(x, generate_ar1_noise(random.Random(3), 24, 0.8), strict=True)]
    weights = [[4, 1, 0.25, 0 if kind != "known" else 1][i % 4] for i in range(24)]
    options = {"weights": weights if is_weighted else None, "through_origin": through_origin}
    expected = ExactLeastSquares(x, y, **options)
    if kind in ROBUST_KINDS:
        lags = 2 if kind == "newey-west" else None
        line = fit(x, y, standard_errors=kind, lags=lags, **options)
        v, df = compute_sandwich_covariance(expected, kind, lags)
    else:
        rows = covariance_oracle.get_used_rows(expected)
        z = covariance_oracle.make_design_matrix(rows, 2 - through_origin)
        v, df = mp.inverse(z.T * z), None
        if kind == "known":
            stds = [w**-0.5 for w in weights] if is_weighted else 1
            line = fit(x, y, y_error_std=stds, through_origin=through_origin)
        else:
            line, v, df = fit(x, y, **options), v * to_mpf(expected.rss / expected.df), expected.df
    t = compute_t_quantile(0.95, df) if df else compute_normal_quantile(0.95)
    noise = covariance_oracle.compute_new_observation_variance(expected, v) if df else 1
    intercept, slope = to_mpf(expected.intercept), to_mpf(expected.slope)

    def compute_stderr(x_new, noise_variance):
        return mp.sqrt(covariance_oracle.compute_mean_variance(v, x_new) + noise_variance)

    cases = [({"replicates": math.inf}, 0)]
    if kind != "hc3":
        cases.append(({"replicates": 3, "weight": 2}, noise / 6))
        high = intercept + slope * 30 + t * compute_stderr(30, noise / 2)
        assert_close(line.prediction_interval(30, weight=2).high, high)
        assert_close(line.prediction_interval([30], weight=[2]).high[0], high)
    for arguments, variance in cases:
        stderr = compute_stderr((90 - intercept) / slope, variance) / slope
        assert_close(line.x_stderr(90, **arguments), stderr)
        # At each endpoint, one edge of the band passes through y.
        for endpoint, sign in zip(line.x_interval(90, **arguments), (1, -1), strict=True):
            edge = intercept + slope * endpoint + sign * t * compute_stderr(endpoint, variance)
            assert_close(90, edge)


@pytest.mark.parametrize("replicates", [-math.inf, math.nan, 2.5, 0])
def test_invalid_replicates_are_rejected(replicates):
    with pytest.raises((TypeError, ValueError), match="replicates"):
        fit(X, Y, standard_errors="ar1").x_interval(5, replicates=replicates)


@pytest.mark.parametrize("kind", ["hc3", "newey-west"])
def test_intercept_stderr_is_zero_if_group_at_zero_has_no_residuals(kind):
    line = fit([0, 0, 0, 1, 1, 1, 1], [0, 0, 0, 1, 0, 1, 1], standard_errors=kind)
    assert to_reprs([line.intercept_stderr, line.intercept_p]) == ["0.0", "nan"]
    line = fit([0, 0, 3, 3, 3], [5, 5, 1e30, 2e30, 4e30], standard_errors=kind)
    assert line.intercept_stderr == 0


@pytest.mark.parametrize("kind", ["newey-west", "ar1"])
def test_row_order_errors_require_distinct_sorted_times(kind):
    days = [None, date(2026, 1, 3), date(2026, 1, 2), None, date(2026, 1, 1), None]
    options = {"per": "day", "missing": "drop"}
    with pytest.raises(ValueError, match=r"x\[2\] is earlier.*sort"):
        fit(days, Y, standard_errors=kind, **options)
    assert fit(days[::-1], Y, standard_errors=kind, **options).n == 3
    assert fit(days, Y, standard_errors="hc3", **options).n == 3
    with pytest.raises(ValueError, match=r'x\[1\] repeats.*"batch-means"'):
        fit([date(2026, 1, 1 + i // 2) for i in range(6)], Y, standard_errors=kind, per="day")


@pytest.mark.parametrize(
    ("options", "error_type", "message"),
    [
        ({"standard_errors": "HC1"}, ValueError, 'standard_errors must be "auto" or "classical"'),
        ({"lags": 0}, ValueError, 'requires standard_errors="newey-west", got'),
        ({"lags": 1, "standard_errors": "ar1"}, ValueError, "requires standard_errors"),
        ({"lags": 6, "standard_errors": "newey-west"}, ValueError, "at most n - 1, which is 5"),
        ({"lags": -1, "standard_errors": "newey-west"}, ValueError, "at least 0"),
        ({"lags": 1.0, "standard_errors": "newey-west"}, TypeError, "must be an integer"),
        ({"y_error_std": 1, "weights": X}, ValueError, "y_error_std or weights, not both"),
        ({"y_error_std": 1, "standard_errors": "hc3"}, ValueError, "not both"),
        ({"y_error_std": 0}, ValueError, "y_error_std must be greater than 0"),
        ({"y_error_std": math.nan}, ValueError, "y_error_std is missing"),
        ({"y_error_std": [1, 1, 0, 1, 1, 1]}, ValueError, r"y_error_std\[2\] must be greater"),
        ({"y_error_std": [1, 1, -1, 1, 1, 1]}, ValueError, r"y_error_std\[2\] must be greater"),
        ({"y_error_std": [1, 1, math.inf, 1, 1, 1]}, ValueError, r"y_error_std\[2\] is inf"),
        ({"y_error_std": [1, 1, None, 1, 1, 1]}, ValueError, r"y_error_std\[2\] is missing"),
        ({"y_error_std": [1]}, ValueError, "y_error_std has 1"),
    ],
)
def test_invalid_error_options_are_rejected(options, error_type, message):
    with pytest.raises(error_type, match=message):
        fit(X, Y, **options)


@pytest.mark.parametrize(
    ("generate_noise", "options", "low", "high"),
    [
        (lambda rng: generate_ar1_noise(rng, 100, 0.9), {}, 0.6, 0.72),
        (lambda rng: generate_ar1_noise(rng, 100, 0.9), {"standard_errors": "ar1"}, 0.04, 0.12),
        (lambda rng: generate_ar1_noise(rng, 100, 0.5), {"standard_errors": "ar1"}, 0.025, 0.08),
        (lambda rng: generate_ar1_noise(rng, 100, 0), {"standard_errors": "ar1"}, 0.02, 0.07),
        (
            lambda rng: generate_ar1_noise(rng, 100, 0.5),
            {"standard_errors": "newey-west"},
            0.09,
            0.18,
        ),
        (lambda rng: [rng.gauss(0, (i - 50) ** 2) for i in range(100)], {}, 0.13, 0.25),
        (
            lambda rng: [rng.gauss(0, (i - 50) ** 2) for i in range(100)],
            {"standard_errors": "hc3"},
            0.025,
            0.08,
        ),
        (lambda rng: generate_ar1_noise(rng, 100, 0), {"y_error_std": 1}, 0.025, 0.08),
    ],
)
def test_type_i_error_rate_is_in_expected_range(generate_noise, options, low, high):
    rng = random.Random(6)
    rejected = sum(
        fit(range(100), generate_noise(rng), **options).slope_p < 0.05 for _ in range(600)
    )
    assert low < rejected / 600 < high


def test_summary_names_standard_error_kind():
    y = [0, 1, 3, 4, 3, 1, 0, 0, 1, 3, 5, 6]
    assert "Standard errors: HC3. Tests are on 10 degrees" in (
        fit(range(12), y, standard_errors="hc3").summary()
    )
    line, e = fit(range(12), y, standard_errors="ar1"), ExactLeastSquares(range(12), y).residuals
    r = sum(a * b for a, b in zip(e[1:], e, strict=False)) / sum(a * a for a in e)
    rho = float(min(r + (2 + 4 * r) / 12, Fraction(11, 12)))
    assert f"AR(1), rho = {rho:.4g}. Tests are on {line.t_df:.1f} degrees" in line.summary()
    assert "Standard errors: classical. Tests are on 10 degrees" in fit(range(12), y).summary()


def test_band_has_zero_width_at_isolated_x_with_zero_residual():
    x, y = [-6.581443605976778, *[6.253807264870188] * 3], [1, 0.26, 0.5, 0.45]
    assert_matches_sandwich_covariance(x, y, "newey-west", lags=1)
    assert fit(x, y, standard_errors="newey-west").mean_interval(x[0]) == (1, 1)


def test_through_origin_accepts_durations_but_not_dates():
    days = [datetime(2026, 1, day) for day in (2, 3, 4)]
    for times in days, [day.replace(tzinfo=UTC) for day in days]:
        with pytest.raises(ValueError, match=r"1970-01-01.*durations"):
            fit(times, [2, 4, 6], per="day", through_origin=True)
    durations = [day - datetime(2026, 1, 1) for day in days]
    assert fit(durations, [2, 4, 6], per="day", through_origin=True).slope == 2


def test_zero_weight_row_may_be_out_of_time_order():
    days = [date(2026, 1, day) for day in (1, 2, 9, 3, 4, 5)]
    options = {"per": "day", "standard_errors": "newey-west", "lags": 1}
    line = fit(days, Y, weights=[1, 1, 0, 1, 1, 1], **options)
    assert line.slope_stderr == fit(days[:2] + days[3:], Y[:2] + Y[3:], **options).slope_stderr
    with pytest.raises(ValueError, match=r"x\[4\] is earlier"):
        fit(days, Y, weights=[1, 1, 1, 0, 1, 1], **options)
