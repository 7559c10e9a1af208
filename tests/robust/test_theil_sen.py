"""Theil-Sen and the Mann-Kendall test against brute force."""

import math
import random
from bisect import bisect, insort
from collections import Counter
from fractions import Fraction
from itertools import combinations, permutations
from statistics import NormalDist, median, pvariance

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import strategies
from support.oracle import (
    assert_close,
    compute_median_intercept,
    compute_pairwise_slopes,
    mp,
    round_to_float,
    to_mpf,
    to_reprs,
)

from simplereg import theil_sen


def compute_kendall_score(x, y):
    pairs = combinations(zip(x, y, strict=True), 2)
    return sum(((a < c) - (a > c)) * ((b < d) - (b > d)) for (a, b), (c, d) in pairs)


def compute_score_std(x):
    n, ties = len(x), sum(t * (t - 1) * (2 * t + 5) for t in Counter(x).values())
    return math.sqrt((n * (n - 1) * (2 * n + 5) - ties) / 18)


def compute_sen_interval(x, slopes, level):
    rank_width = NormalDist().inv_cdf(0.5 + level / 2) * compute_score_std(x)
    low, high = round((len(slopes) - rank_width) / 2) - 1, round((len(slopes) + rank_width) / 2)
    return (
        round_to_float(slopes[low]) if low >= 0 else -math.inf,
        round_to_float(slopes[high]) if high < len(slopes) else math.inf,
    )


def assert_matches_brute_force(x, y, level=0.95):
    slopes, line = compute_pairwise_slopes(x, y), theil_sen(x, y)
    slope = median(slopes)
    intercept = compute_median_intercept(x, y, slope)
    assert to_reprs([line.slope, line.intercept]) == to_reprs(
        [round_to_float(slope), round_to_float(intercept)]
    )
    assert line.residuals[0] == round_to_float(Fraction(y[0]) - intercept - slope * Fraction(x[0]))
    assert line.slope_interval(level) == compute_sen_interval(x, slopes, level)


@given(strategies.nonconstant_x_columns, st.sampled_from([0.5, 0.95]))
def test_small_datasets_match_brute_force(data, level):
    assert_matches_brute_force(*data, level)


@pytest.mark.parametrize("shape", strategies.POINT_GENERATORS)
@pytest.mark.parametrize("n", [60, 151])
def test_medium_datasets_match_brute_force(shape, n):
    assert_matches_brute_force(*strategies.make_dataset(shape, n))


def test_repeated_intervals_use_requested_level():
    x, y = strategies.make_dataset("smooth", 30)
    slopes, line = compute_pairwise_slopes(x, y), theil_sen(x, y)
    for level in 0.5, 0.99, 0.5, 0.95:
        assert line.slope_interval(level) == compute_sen_interval(x, slopes, level)
    assert line.slope_interval() == compute_sen_interval(x, slopes, 0.95)


@pytest.mark.parametrize("shape", strategies.POINT_GENERATORS)
@pytest.mark.parametrize(("n", "step"), [(30, 1), (90, 41)])
def test_interval_can_end_at_any_rank(shape, n, step):
    x, y = strategies.make_dataset(shape, n)
    slopes, line = compute_pairwise_slopes(x, y), theil_sen(x, y)
    for rank in range(0, len(slopes) // 2 - 1, step):
        z = (len(slopes) - 2 * rank - 2) / compute_score_std(x)
        level = 1 - Fraction(math.erfc(z / math.sqrt(2)))
        assert line.slope_interval(level) == (
            round_to_float(slopes[rank]),
            round_to_float(slopes[~rank]),
        )


@pytest.mark.parametrize("n", [1024, 1025, 3000, 34_000])
def test_kendall_tau_is_accurate_for_long_permutation(n):
    y, sorted_prefix, concordant_count = random.Random(n).sample(range(n), n), [], 0
    for value in y:
        concordant_count += bisect(sorted_prefix, value)
        insort(sorted_prefix, value)
    pair_count = math.comb(n, 2)
    assert_close(
        theil_sen(range(n), y).kendall_tau, Fraction(2 * concordant_count - pair_count, pair_count)
    )


@given(strategies.columns(max_size=6, element_strategies=st.just(st.integers(0, 3))))
def test_mann_kendall_matches_permutation_variance(data):
    x, y = data
    if len(set(x)) > 1 and len(set(y)) > 1:
        line, s = theil_sen(x, y), compute_kendall_score(x, y)
        assert_close(
            line.kendall_tau, s / mp.sqrt(compute_kendall_score(x, x) * compute_kendall_score(y, y))
        )
        if len(set(x)) < len(x) or len(set(y)) < len(y):
            variance = pvariance(
                [Fraction(compute_kendall_score(x, order)) for order in set(permutations(y))]
            )
            assert_close(line.slope_p, mp.erfc(max(abs(s) - 1, 0) / mp.sqrt(2 * to_mpf(variance))))


@pytest.mark.parametrize("n", range(2, 7))
def test_exact_p_value_matches_permutation_distribution(n):
    scores = {order: compute_kendall_score(range(n), order) for order in permutations(range(n))}
    for s, order in {s: order for order, s in scores.items()}.items():
        extreme_count = sum(abs(other) >= abs(s) for other in scores.values())
        assert theil_sen(range(n), order).slope_p == extreme_count / len(scores)


def test_p_value_is_exact_below_50_points():
    assert theil_sen(range(49), range(49)).slope_p == 2 / math.factorial(49)
    z = (math.comb(50, 2) - 1) / mp.sqrt(mp.mpf(50 * 49 * 105) / 18)
    assert_close(theil_sen(range(50), range(50)).slope_p, mp.erfc(z / mp.sqrt(2)))


def test_to_dict_includes_p_value():
    row = theil_sen(range(1, 6), [1, 2, 3, 4, 5]).to_dict()
    assert row == {"n": 5, "intercept": 0, "slope": 1, "slope_p": 2 / 120}


def test_constant_y_gives_nan_rank_statistics():
    line = theil_sen([1, 2, 3], [5, 5, 5])
    assert math.isnan(line.kendall_tau)
    assert math.isnan(line.slope_p)


def test_intercept_is_median_residual():
    line = theil_sen([0, 1, 2, 10, 11, 12, 13], [1, 3, 5, 21, 23, 25, -40])
    assert (line.slope, line.intercept) == (2, 1)


def test_interval_is_unbounded_with_too_few_pairs():
    line = theil_sen([1, 2, 3], [1, 3, 4])
    assert (line.slope, line.slope_interval()) == (1.5, (-math.inf, math.inf))


def test_billion_tied_slopes_give_exact_line():
    line = theil_sen(range(50_000), [0 if i % 10 == 0 else 2 * i + 1 for i in range(50_000)])
    assert (line.slope, line.intercept) == (2, 1)


def test_global_random_state_is_unchanged():
    data, state = strategies.make_dataset("smooth", 100), random.getstate()
    theil_sen(*data)
    assert random.getstate() == state


def test_bimodal_slopes_match_brute_force():
    rng = random.Random(1337)
    assert_matches_brute_force(
        list(range(60)), [1000 * (i % 2) + rng.randrange(9) for i in range(60)]
    )
