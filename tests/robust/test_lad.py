"""Least absolute deviations against brute force and bisection."""

import random
from fractions import Fraction
from functools import cache
from statistics import median_low

import pytest
from hypothesis import given
from support import strategies
from support.oracle import (
    compute_absolute_loss,
    compute_median_intercept,
    compute_pairwise_slopes,
    round_to_float,
    scale_to_integers,
    to_reprs,
)

from simplereg import lad


def assert_slope_is_midpoint(line, x, y, min_slope, max_slope):
    slope = (min_slope + max_slope) / 2
    expected = [slope, compute_median_intercept(x, y, slope), compute_absolute_loss(x, y, slope)]
    assert to_reprs([line.slope, line.intercept, line.absolute_loss]) == to_reprs(
        list(map(round_to_float, expected))
    )
    assert line.unique is (min_slope == max_slope)


def assert_matches_brute_force(x, y):
    """An optimal line passes through two points, so try the slope of every pair."""
    points = scale_to_integers(x, y)

    def compute_scaled_loss(slope):
        numerator, denominator = slope.as_integer_ratio()
        intercepts = [v * denominator - u * numerator for u, v in points]
        intercept = median_low(intercepts)
        return Fraction(sum(abs(value - intercept) for value in intercepts), denominator)

    losses = {slope: compute_scaled_loss(slope) for slope in set(compute_pairwise_slopes(x, y))}
    min_loss = min(losses.values())
    optimal_slopes = [slope for slope, loss in losses.items() if loss == min_loss]
    assert_slope_is_midpoint(lad(x, y), x, y, min(optimal_slopes), max(optimal_slopes))


def assert_matches_bisection(x, y):
    """Bisect the convex loss for both ends of its minimum. x and y must be integers."""
    x_range, half_count = max(x) - min(x), len(x) // 2
    denominator = 4 * x_range * x_range  # At most one pairwise slope per grid step.

    line = lad(x, y)

    @cache
    def compute_loss(k):
        scaled_intercepts = sorted([v * denominator - u * k for u, v in zip(x, y, strict=True)])
        return sum(scaled_intercepts[-half_count:]) - sum(scaled_intercepts[:half_count])

    def find_first_slope(min_increment):
        def is_above(k):
            return compute_loss(k + 1) - compute_loss(k) >= min_increment

        # line.slope is only a starting value: widen the bracket until it contains the result.
        low = high = round(line.slope * denominator)
        while is_above(low):
            low -= high - low + 1
        while not is_above(high):
            high += high - low + 1
        while high - low > 1:
            k = (low + high) // 2
            low, high = (low, k) if is_above(k) else (k, high)
        return Fraction(high, denominator).limit_denominator(x_range)

    assert_slope_is_midpoint(line, x, y, find_first_slope(0), find_first_slope(1))


@given(strategies.nonconstant_x_columns)
def test_small_datasets_match_brute_force(data):
    assert_matches_brute_force(*data)


@pytest.mark.parametrize("shape", strategies.POINT_GENERATORS)
@pytest.mark.parametrize("n", [28, 31])
def test_medium_datasets_match_brute_force(shape, n):
    assert_matches_brute_force(*strategies.make_dataset(shape, n))


@pytest.mark.parametrize("shape", strategies.POINT_GENERATORS)
@pytest.mark.parametrize("n", [420, 701])
def test_large_datasets_match_bisection(shape, n):
    columns = strategies.make_dataset(shape, n)
    scales = [1 if isinstance(column[0], int) else 2**12 for column in columns]
    assert_matches_bisection(
        *([int(v * k) for v in c] for c, k in zip(columns, scales, strict=True))
    )


@pytest.mark.parametrize("seed", range(12))
def test_large_heavily_tied_datasets_match_bisection(seed):
    rng = random.Random(seed)
    x = [i % (2 + seed % 3) for i in range(600 + seed // 9)]
    assert_matches_bisection(x, [rng.randrange([2, 9, 300][seed // 4]) for _ in x])


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(
    ("n", "start", "shift", "slope_shift"),
    [
        (1000, 0, 500, 0),
        (2600, 0, 500, 0),
        (1000, -1000, 500, 0),
        (500, 0, 0, 5),
        (1000, 0, 0, 3),
        (1500, 0, 0, 2),
        (1000, 0, 1500, 0),
        (1000, 0, 10**5, 0),
        (1000, 0, 0, 20),
        (1000, 500, 0, 8),
    ],
)
def test_fit_is_optimal_when_strided_sample_is_biased(n, start, shift, slope_shift, sign):
    """Every 13th point lies on a second line, which biases a sample of stride 13."""
    rng = random.Random(n)
    x = [rng.randrange(-500, 501) for _ in range(n)]
    y = [rng.gauss(0, 1000) + (0 if i % 13 else shift + slope_shift * v) for i, v in enumerate(x)]
    assert_matches_bisection([start + v for v in x], [sign * round(v) for v in y])


@pytest.mark.parametrize("n", [600, 601, 1500])
@pytest.mark.parametrize(("group_offset", "slope_shift"), [(10**4, 0), (0, 9), (10**4, 9)])
@pytest.mark.parametrize("seed", range(3))
def test_fit_is_optimal_when_median_lies_between_two_groups(n, group_offset, slope_shift, seed):
    rng = random.Random(seed)
    x = [rng.randrange(-200, 1000) for _ in range(n)]
    assert_matches_bisection(
        x, [i % 2 * (group_offset + slope_shift * v) + rng.randrange(99) for i, v in enumerate(x)]
    )


@pytest.mark.parametrize("period", [7, 13])
def test_fit_is_optimal_when_strided_sample_has_constant_x(period):
    rng = random.Random(period)
    x = [i % period for i in range(500)]
    assert_matches_bisection(x, [rng.randrange(100) + 3 * v for v in x])


@pytest.mark.parametrize("offset", [0, 10**12])
def test_outlier_does_not_affect_line(offset):
    line = lad([offset + v for v in range(5)], [1, 3, 5, 7, 30])
    assert (line.slope, line.predict(offset), line.absolute_loss, line.unique) == (2, 1, 21, True)


def test_non_unique_optimum_gives_midpoint_slope():
    line = lad([0, 0, 2, 2], [0, 2, 1, 5])
    assert (line.slope, line.intercept, line.absolute_loss, line.unique) == (1, 1, 6, False)


def test_fit_is_optimal_when_median_is_outside_screening_band():
    rng = random.Random(49)
    assert_matches_bisection(
        *([round(rng.gauss() / rng.gauss() * 100) for _ in range(450)] for _ in "xy")
    )
