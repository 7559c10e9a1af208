"""Each shortcut for exact sums, against Fraction at the edge of its condition."""

import math
import random
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from simplereg import Accumulator


def assert_sums_are_exact(x, y):
    sums = Accumulator()
    sums.add_columns(x, y)
    state = sums.to_dict()
    keys = "sum_wx", "sum_wy", "sum_wxx", "sum_wxy", "sum_wyy"
    actual = [Fraction(int(state[key]), int(state["denominator"])) for key in keys]
    scale = math.lcm(*(Fraction(value).denominator for value in x + y))
    p, q = ([int(Fraction(value) * scale) for value in column] for column in (x, y))
    products = [sum(map(int.__mul__, a, b)) for a, b in ((p, p), (p, q), (q, q))]
    expected = [Fraction(sum(p), scale), Fraction(sum(q), scale)]
    assert actual == expected + [Fraction(total, scale**2) for total in products]


def make_wide_column(rng, n, range_bits, exponent, sign_choices):
    """Return floats of 53 random bits, whose norm is about 2**range_bits ulps of the smallest."""
    large = [rng.uniform(0.9, 1) * 2.0**range_bits / math.sqrt(n) for _ in range(n)]
    small = [float(rng.randrange(2**52, 2**53) | 1) for _ in range(n)]
    values = [rng.choice([a, a, a, b]) for a, b in zip(large, small, strict=True)]
    values[rng.randrange(n)] = small[0]
    return [math.ldexp(value, exponent) * rng.choice(sign_choices) for value in values]


@given(
    st.integers(0, 2**32),
    st.sampled_from([23, 24, 100, 511, 512, 513, 1100]),
    st.sampled_from([60, 69, 70.2, 70.2, 70.3, 71, 76, 80, 84, 90]),
    st.sampled_from([-401, -399, -60, -60, -60, 0, 40]),
    st.sampled_from([0, 0, 11, 13, 100]),
    st.sampled_from([[1], [1, -1]]),
)
def test_sums_are_exact_at_range_limit_of_expansions(seed, n, range_bits, exponent, shift, signs):
    rng = random.Random(seed)
    x = make_wide_column(rng, n, range_bits, exponent, signs)
    assert_sums_are_exact(x, make_wide_column(rng, n, range_bits, exponent + shift, signs))


@pytest.mark.parametrize("n", [3, 30])
@pytest.mark.parametrize("value", [0.0, 5e-324, 2.0**-400, 2.0**52, 2.0**65, 2.0**333, 1.7e308])
def test_sums_are_exact_at_extreme_magnitudes(n, value):
    assert_sums_are_exact([value] * n, [value * (-0.5) ** (i % 3) for i in range(n)])
