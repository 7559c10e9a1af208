"""The warning about an outlier, and the `warnings` property of every result with a summary."""

import math
import random
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from support.entry_points import fit_with_add_columns, fit_with_rolling
from support.oracle import ExactLeastSquares, compute_t_tail, mp, to_mpf

from simplereg import deming, fit

YEARS = range(2000, 2010)
WITH_SENTINEL = [20.1, 20.0, 20.3, 20.2, 20.5, 20.4, 20.7, 20.6, 20.9, -99.9]


def get_outlier_warning(x, y, **options):
    return "".join(text for text in fit(x, y, **options).warnings if "outlier" in text)


@pytest.mark.parametrize(
    "options",
    [
        *({"standard_errors": k} for k in ("classical", "hc3", "batch-means", "newey-west", "ar1")),
        {"y_error_std": 0.1},
        {"weights": range(1, 11)},
        {"through_origin": True},
    ],
)
def test_sentinel_is_reported_under_every_error_model(options):
    warning = get_outlier_warning(YEARS, WITH_SENTINEL, **options)
    assert all(text in warning for text in ("row 9 ", "missing-value code", "theil_sen"))
    assert not get_outlier_warning(YEARS[:9], WITH_SENTINEL[:9])


def test_row_is_position_in_input():
    y = pd.Series([None, 1e6, *WITH_SENTINEL[::-1], None], index=range(100, 113))
    weights = [1, 0, *[1] * 11]
    assert "row 2 " in get_outlier_warning(range(13), y, weights=weights, missing="drop")


@pytest.mark.parametrize("deviation", [100, 1e-9])
@pytest.mark.parametrize("n", [4, 30, 3000])
@pytest.mark.parametrize("slope", [0, 2, 0.1])
def test_outlier_among_collinear_points_is_reported(slope, n, deviation):
    y = [1 + slope * x + deviation * (x == 2) for x in range(n)]
    assert "row 2 " in get_outlier_warning(range(n), y)


@pytest.mark.parametrize("y", [np.float32([1, 2, 3, 4.001]), [1e300, 2e300, 3e300, 9e300]])
def test_outlier_is_reported_in_single_precision_and_beyond_its_range(y):
    assert "row 3 " in get_outlier_warning(range(4), y)


def test_outlier_is_reported_for_large_exact_x():
    nanoseconds = [18 * 10**17 + 10 * i for i in range(10)]
    assert "row 9 " in get_outlier_warning(nanoseconds, WITH_SENTINEL)


@pytest.mark.parametrize("options", [{}, {"y_error_std": 1}, {"standard_errors": "batch-means"}])
@pytest.mark.parametrize(
    ("x", "y"),
    [
        (range(9), [1.0] * 8 + [math.nextafter(1, 2)]),
        ([1000, 1000.5, 1001, 1001.1], [0, 0.5, 1, 1.1]),  # Only x is rounded.
        ([2000, 2005, 2010, 2011], [0.1 * year - 200 for year in (2000, 2005, 2010, 2011)]),
        (range(9), range(9)),
        (range(4), np.float32([0.1, 0.2, 0.3, 0.4])),
    ],
)
def test_rounding_noise_is_not_outlier(x, y, options):
    assert not get_outlier_warning(x, y, **options)


def test_warning_matches_bonferroni_test_of_refitted_lines():
    rng, p_values = random.Random(0), []
    for _ in range(40):
        x = [Fraction(rng.random()) for _ in range(8)]
        y = [Fraction(rng.gauss(12 * (i == 3))) for i in range(8)]
        rss = ExactLeastSquares(x, y).rss
        least_rss = min(
            ExactLeastSquares(x[:i] + x[i + 1 :], y[:i] + y[i + 1 :]).rss for i in range(8)
        )
        p_values.append(8 * compute_t_tail(mp.sqrt(to_mpf(5 * (rss / least_rss - 1))), 5))
        assert bool(get_outlier_warning(x, y)) == (p_values[-1] < 0.001)
    assert any(0.0005 < p < 0.001 for p in p_values)
    assert any(0.001 < p < 0.002 for p in p_values)


def test_row_of_leverage_one_does_not_hide_outlier():
    assert "row 4 " in get_outlier_warning([9, 1, 1, 1, 1, 1], [5, 2.0, 2.1, 1.9, -99, 2.0])


@pytest.mark.parametrize("method", [fit, deming, fit_with_add_columns, fit_with_rolling])
def test_summary_ends_with_warnings(method):
    assert method([1, 2, 3, 4], [2, 5, 5, 8]).warnings == ()
    line = method(range(9), [0.1 * x + 3 for x in range(9)])
    [warning] = line.warnings
    assert "rounding level" in warning
    assert line.summary().endswith(warning)
    assert "warnings" not in line.to_dict()


def test_summary_prints_each_warning_once():
    line = fit(range(60), [i**3 + 10**6 * (i == 7) for i in range(60)], y_error_std=1)
    notes = line.summary().replace("\n  ", " ").partition("Durbin-Watson")[2]
    assert tuple(notes.splitlines()[1:]) == line.warnings
    assert "outlier" in line.warnings[0]
