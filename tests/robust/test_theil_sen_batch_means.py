"""Theil-Sen inference under batch means, against all pairs and the matrix definition."""

import math
import random
from datetime import date, timedelta
from fractions import Fraction
from statistics import median

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import strategies
from support.covariance_oracle import fit_midranks
from support.oracle import (
    assert_close,
    compute_normal_quantile,
    compute_pairwise_slopes,
    compute_t_quantile,
    compute_t_tail,
    mp,
    to_mpf,
    to_reprs,
)

from simplereg import theil_sen


def compute_sen_distances(x, slopes, level):
    """Return the signed distances from the median slope to the ends of Sen's interval."""
    terms = [t * (t - 1) * (2 * t + 5) for t in (len(x), *map(x.count, set(x)))]
    width = float(compute_normal_quantile(level)) * math.sqrt((terms[0] - sum(terms[1:])) / 18)
    low, high = round((len(slopes) - width) / 2) - 1, round((len(slopes) + width) / 2)
    return (
        to_mpf(slopes[low] - median(slopes)) if low >= 0 else -mp.inf,
        to_mpf(slopes[high] - median(slopes)) if high < len(slopes) else mp.inf,
    )


def get_inference(line):
    return to_reprs([line.slope, line.slope_p, line.slope_interval(0.9)])


def assert_matches_definition(x, y):
    """Return the name of the largest p-value of the definition."""
    line, classical = theil_sen(x, y, standard_errors="batch-means"), theil_sen(x, y)
    slopes = compute_pairwise_slopes(x, y)
    slope = median(slopes)
    residuals = [Fraction(v) - slope * Fraction(u) for u, v in zip(x, y, strict=True)]
    with mp.workprec(3000):
        rank_t, _, rank_df = fit_midranks(x, list(map(Fraction, y)))
        _, q, df = fit_midranks(x, residuals)
    if rank_t is None:
        assert math.isnan(line.slope_p)
        is_perfect = len(set(residuals)) == 1
        expected = classical.slope_interval() if is_perfect else (math.nan, math.nan)
        assert to_reprs(tuple(line.slope_interval())) == to_reprs(tuple(expected))
        return "undefined"
    p_values = {
        "Mann-Kendall": classical.slope_p,
        "ranks": 0 if mp.isinf(rank_t) else compute_t_tail(rank_t, rank_df),
    }
    if q - 1 < 1e-100:
        assert line.slope_interval(0.9) == classical.slope_interval(0.9)
    else:
        factor = mp.sqrt(q) * compute_t_quantile(0.9, df) / compute_normal_quantile(0.9)
        distances = compute_sen_distances(x, slopes, 0.9)
        for actual, distance in zip(line.slope_interval(0.9), distances, strict=True):
            expected = to_mpf(slope) + distance * factor
            expected = float(expected) if mp.isinf(expected) else expected
            assert_close(actual, expected, abs(to_mpf(slope)) + abs(distance * factor))
        distance = compute_sen_distances(x, slopes, 0.95)[slope <= 0]
        if 0 < abs(distance) < abs(to_mpf(slope)):
            stderr = mp.sqrt(q) * distance / compute_normal_quantile(0.95)
            p_values["interval"] = compute_t_tail(to_mpf(slope) / stderr, df)
    assert_close(line.slope_p, max(p_values.values()))
    return max(p_values, key=p_values.get)


@settings(max_examples=settings().max_examples // 2)
@given(
    strategies.columns(element_strategies=strategies.moderate_element_strategies).filter(
        lambda columns: len(set(columns[0])) > 1
    )
)
def test_short_columns_match_definition(columns):
    assert_matches_definition(*columns)


@settings(max_examples=settings().max_examples // 8)
@given(st.integers(0, 2**32), st.sampled_from([1, 2.0**500, -(2.0**-500)]))
def test_tied_series_match_definition_in_any_row_order(seed, scale):
    rng = random.Random(seed)
    x = sorted(rng.randrange(40) for _ in range(36))
    y = [scale * round(2 * e) for e in strategies.generate_ar1_noise(rng, 36, 0.9)]
    shuffled = list(zip(*rng.sample(list(zip(x, y, strict=True)), 36), strict=True))
    assert_matches_definition(*shuffled)
    lines = [theil_sen(*columns, standard_errors="batch-means") for columns in ((x, y), shuffled)]
    assert get_inference(lines[0]) == get_inference(lines[1])


@pytest.mark.parametrize(
    ("x", "y", "case"),
    [
        (range(9), range(9), "Mann-Kendall"),
        ([1, 1, 2, 2], [1, 1, 3, 3], "undefined"),
        ([1, 1, 2, 2], [1, 2, 3, 5], "undefined"),
        (range(5), [7] * 5, "undefined"),
        (range(42), [i + i % 2 * 9 + i % 3 for i in range(42)], "ranks"),
        (range(25), [i * i for i in range(25)], "interval"),
        (range(25), [-i * i * i for i in range(25)], "interval"),
        (range(25), [i + 50 * (i > 20) for i in range(25)], "Mann-Kendall"),  # A distance of 0.
        (range(25), [abs(i - 11) for i in range(25)], "ranks"),  # The interval contains 0.
        (range(30), [int(i > 14) for i in range(30)], "ranks"),  # An endpoint of 0.
    ],
)
def test_each_case_matches_definition(x, y, case):
    assert assert_matches_definition(x, y) == case


@pytest.mark.parametrize(
    ("y", "expected"),
    [
        ([5] * 45 + [4] * 15, "0.07"),
        ([0] * 60 + [1] * 30 + [0] * 10, "0.23"),
        ([0] * 40 + [1] * 20, "0.026"),
    ],
)
def test_tied_series_get_p_value_of_ranks(y, expected):
    days = [date(2026, 1, 1) + timedelta(i) for i in range(len(y))]
    assert f"{theil_sen(days, y, per='day').slope_p:.2g}" == expected


def test_three_repeated_dates_have_test_and_interval():
    x, y = [1, 1, 2, 2, 3, 3], [1.0, 1.4, 2.1, 2.9, 3.3, 3.8]
    assert assert_matches_definition(x, y) == "ranks"
    line = theil_sen([date(2026, 1, day) for day in x], y, per="day")
    assert line.slope_interval() == pytest.approx((0.4, 1.9))


def test_steady_rise_stays_significant():
    assert (
        theil_sen(range(60), [1.01**i for i in range(60)], standard_errors="batch-means").slope_p
        < 0.001
    )


@pytest.mark.parametrize("kind", ["hc3", "ar1", "newey-west"])
def test_other_kinds_are_rejected(kind):
    with pytest.raises(ValueError, match='"auto" or "classical" or "batch-means"'):
        theil_sen([1, 2, 3], [1, 2, 4], standard_errors=kind)
