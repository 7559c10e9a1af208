"""The warnings of summary() about the residuals, and curvature_p."""

import math
import random
import statistics
from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from support import strategies
from support.oracle import ExactLeastSquares, assert_close, compute_t_tail, mp, to_mpf
from support.strategies import generate_ar1_noise

from simplereg import fit


def get_warnings(x, y, **options):
    """Return each warning about a pattern in the residuals."""
    return [text for text in fit(x, y, **options).warnings if text.startswith("Residuals ")]


@pytest.mark.parametrize("n", [5, 12, 30, 100, 400])
def test_iid_errors_rarely_get_any_warning(n):
    rng, false_positive_count = random.Random(n), 0
    for run in range(500):
        x = range(n) if run % 2 else [rng.lognormvariate(0, 1) for _ in range(n)]
        false_positive_count += bool(fit(x, [rng.gauss(2 * v, 1) for v in x]).warnings)
    assert false_positive_count <= 0.03 * 500


@pytest.mark.parametrize(
    ("generate_noise", "kind"),
    [
        (lambda rng: generate_ar1_noise(rng, 200, 0.6), "batch-means"),
        (lambda rng: generate_ar1_noise(rng, 200, -0.6), "batch-means"),
        (lambda rng: [rng.gauss(0, i) for i in range(200)], "hc3"),
        (lambda rng: [rng.gauss(0, 200 - i) for i in range(200)], "hc3"),
        (lambda rng: [rng.gauss(0, abs(i - 100)) for i in range(200)], "hc3"),
    ],
)
def test_summary_recommends_option_matching_residuals(generate_noise, kind):
    rng = random.Random(7)
    runs = [generate_noise(rng) for _ in range(40)]
    assert (
        sum(f'standard_errors="{kind}"' in "".join(get_warnings(range(200), y)) for y in runs) >= 36
    )
    assert get_warnings(range(200), runs[0], standard_errors=kind) == []
    [warning] = get_warnings(range(200), runs[0], y_error_std=2)
    assert f'weights=1/y_error_std**2, and pass standard_errors="{kind}"' in warning
    assert get_warnings(range(200), runs[0], weights=[1 / 4] * 200, standard_errors=kind) == []


def test_negligible_violation_gets_no_recommendation():
    rng = random.Random(8)
    assert get_warnings(range(5000), generate_ar1_noise(rng, 5000, 0.1)) == []
    assert get_warnings(range(5000), [rng.gauss(0, 1 + i / 25_000) for i in range(5000)]) == []


def test_heteroscedasticity_is_not_reported_as_autocorrelation():
    rng, x = random.Random(7), [1000 ** (i / 99) for i in range(100)]
    reports = [fit(x, [rng.gauss(0, v) for v in x]).summary() for _ in range(200)]
    assert sum('"hc3"' in report for report in reports) >= 196


def test_autocorrelation_is_found_in_x_order_of_unsorted_rows():
    noise = generate_ar1_noise(random.Random(0), 120, 0.6)
    indices = [12 * year + month for month in range(12) for year in range(10)]
    x, y = [2000 + i / 12 for i in indices], [noise[i] for i in indices]
    [warning] = get_warnings(x, y)
    assert "x order" in warning
    assert '"batch-means"' in warning
    assert get_warnings(x, y, standard_errors="batch-means") == []


@pytest.mark.parametrize(("rho", "kind"), [(0.6, "ar1"), (-0.6, "newey-west")])
def test_autocorrelation_is_found_in_row_order_of_numeric_x(rho, kind):
    rng = random.Random(0)
    x, y = rng.sample(range(200), 200), generate_ar1_noise(rng, 200, rho)
    [warning] = get_warnings(x, y)
    assert f'row order. Pass standard_errors="{kind}"' in warning
    assert get_warnings(x, y, standard_errors=kind) == []
    days = [date(2026, 1, 1) + timedelta(i) for i in x]
    assert get_warnings(days, y, per="day", standard_errors="classical") == []
    for monotonic_x in range(200), range(200, 0, -1):
        [warning] = get_warnings(monotonic_x, y)
        assert "x order" in warning


@pytest.mark.parametrize("x", [[0] * 50 + [1] * 50, [*range(50), *range(10**4, 10**4 + 50)]])
def test_autocorrelation_remedy_is_defined_for_two_groups(x):
    y = generate_ar1_noise(random.Random(0), 100, 0.8)
    [warning] = [text for text in get_warnings(x, y) if "autocorrelated" in text]
    kind = warning.split('standard_errors="')[1].split('"')[0]
    assert math.isfinite(fit(x, y, standard_errors=kind).slope_stderr)


@pytest.mark.parametrize(("x", "kind"), [([1] * 100, "ar1"), ([1] * 50 + [2] * 50, "batch-means")])
def test_autocorrelation_remedy_is_defined_through_origin(x, kind):
    y = generate_ar1_noise(random.Random(0), 100, 0.8)
    [warning] = [w for w in get_warnings(x, y, through_origin=True) if "autocorrelated" in w]
    assert f'standard_errors="{kind}"' in warning
    assert math.isfinite(fit(x, y, through_origin=True, standard_errors=kind).slope_stderr)


def test_summary_prints_every_applicable_warning():
    rng = random.Random(0)
    x = [i + rng.randrange(3) for i in range(200)]
    y = [u * u / 20 + u * e for u, e in zip(x, generate_ar1_noise(rng, 200, 0.3), strict=True)]
    y = [v * (1 + (u > 150) * rng.gauss(0, 0.1)) for u, v in zip(x, y, strict=True)]
    expected = "x order", "row order", "heteroscedastic", "curvature"
    for text, warning in zip(expected, get_warnings(x, y), strict=True):
        assert text in warning
    assert len(get_warnings(x, y, standard_errors="hc3")) == 3


def test_weights_remove_heteroscedasticity_warning_and_allow_calibration():
    rng, x = random.Random(0), range(1, 101)
    y = [rng.gauss(2 * u, u / 20) for u in x]
    [warning] = get_warnings(x, y)
    assert "weights proportional to 1/variance, such as 1/x**2" in warning
    weights = [1 / u**2 for u in x]
    assert get_warnings(x, y, weights=weights) == []
    low, high = fit(x, y, weights=weights).x_interval(100, weight=1 / 50**2)
    assert 45 < low < 50 < high < 55


@pytest.mark.parametrize(
    ("x", "stds", "options"),
    [
        (range(-30, 170), range(1, 201), {}),
        (range(1, 201), range(200, 0, -1), {}),
        (range(1, 201), range(1, 201), {"weights": range(1, 201)}),
        ([date(2026, 1, 1) + timedelta(i) for i in range(200)], range(1, 201), {"per": "day"}),
    ],
    ids=["both signs", "decreasing variance", "weighted", "dates"],
)
def test_inverse_square_weights_are_not_recommended_where_they_fail(x, stds, options):
    rng = random.Random(0)
    y = [rng.gauss(0, std) for std in stds]
    warnings = get_warnings(x, y, standard_errors="classical", **options)
    [warning] = [text for text in warnings if "heteroscedastic" in text]
    assert warning.endswith("1/variance, as estimated from the residuals at similar x.")


def test_curvature_is_reported_and_removed_by_transform():
    x, y = range(1, 9), [1.0, 2.1, 2.9, 3.6, 4.3, 4.7, 5.2, 5.4]
    assert f"{fit(x, y).curvature_p:.3e}" == "3.945e-05"
    assert "curvature" in "".join(get_warnings(x, y))
    rng = random.Random(0)
    x = rng.sample(range(1, 31), 30)
    y = [u * u + rng.gauss() for u in x]
    assert "curvature" in "".join(get_warnings(x, y))
    assert get_warnings([u * u for u in x], y) == []


def test_curvature_warning_matches_documented_threshold():
    rng = random.Random(0)
    lines = [fit(range(9), [rng.gauss(i * i / 4) for i in range(9)]) for _ in range(30)]
    is_curved = [line.curvature_p < 0.005 for line in lines]
    assert ["curvature" in line.summary() for line in lines] == is_curved
    assert 5 < sum(is_curved) < 25


@settings(max_examples=settings().max_examples // 2)
@given(strategies.models(4, strategies.moderate_element_strategies))
def test_curvature_p_matches_quadratic_regression(model):
    x, y, options = model
    expected = ExactLeastSquares(x, y, **options)
    if not expected.is_defined:
        return
    actual = fit(x, y, standard_errors="hc3", **options).curvature_p
    rows = [row for row in zip(expected.w, expected.x, expected.y, strict=True) if row[0]]
    if len(rows) < 4 or len({row[1] for row in rows}) < 3 or not expected.rss:
        assert math.isnan(actual)
        return
    # Gaussian elimination of the normal equations leaves the quadratic fit's RSS in the corner.
    vectors = [(w, [1, u, u * u, v][expected.through_origin :]) for w, u, v in rows]
    size = len(vectors[0][1])
    gram = [[sum(w * z[i] * z[j] for w, z in vectors) for j in range(size)] for i in range(size)]
    while len(gram) > 1:
        (pivot, *first), *rest = gram
        gram = [
            [b - row[0] * a / pivot for a, b in zip(first, row[1:], strict=True)] for row in rest
        ]
    [[rss]], df = gram, expected.df - 1
    p = compute_t_tail(mp.sqrt(to_mpf((expected.rss - rss) * df / rss)), df) if rss else 0
    assert_close(actual, p)


def test_curvature_p_is_zero_for_parabola_and_nan_for_too_few_points():
    assert fit(range(5), [0, 1, 4, 9, 16]).curvature_p == 0
    assert math.isnan(fit([1, 2, 3], [1, 4, 8]).curvature_p)
    assert math.isnan(fit([1, 1, 2, 2], [1, 4, 8, 9]).curvature_p)


def test_heteroscedasticity_check_matches_documented_threshold():
    rng, is_heteroscedastic = random.Random(3), []
    for _ in range(60):
        x = [rng.uniform(-1, 1) for _ in range(150)]
        linear_term, absolute_term = rng.choice([(0.6, 0), (0, 1.2)])
        line = fit(x, [rng.gauss(0, 1 + linear_term * v + absolute_term * abs(v)) for v in x])
        absolute_residuals, centered = list(map(abs, line.residuals)), [v - line.x_mean for v in x]
        r = [
            statistics.correlation(absolute_residuals, v)
            for v in (centered, list(map(abs, centered)))
        ]
        is_heteroscedastic.append(max(map(abs, r)) > 3 / math.sqrt(150))
        assert ('"hc3"' in line.summary()) == is_heteroscedastic[-1]
    assert 10 < sum(is_heteroscedastic) < 50
