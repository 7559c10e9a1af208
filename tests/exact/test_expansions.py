"""Each shortcut for exact sums, against Fraction at the edge of its condition."""

import math
import random
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.oracle import ExactLeastSquares, get_statistics, round_sqrt, to_reprs

from simplereg import Accumulator, fit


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


@pytest.mark.parametrize("n", [5, 400, 2100])
@pytest.mark.parametrize("weight", [1, 0.3, Fraction(7, 3), 1e300])
@pytest.mark.parametrize("last_factor", [1, 2])
def test_equal_weights_give_exact_statistics(n, weight, last_factor):
    x, y = [i / 8 for i in range(n)], [float(i * i % 11) for i in range(n)]
    weights = [weight] * (n - 1) + [weight * last_factor]
    expected = ExactLeastSquares(x, y, weights).compute_statistics()
    assert get_statistics(fit(x, y, weights=weights)) == to_reprs(expected)


@given(
    st.integers(1, 2**80), st.sampled_from([-1074, -1022, -946, -945, -944, 954, 955, 956, 1022])
)
def test_square_root_is_correctly_rounded_at_exponent_limits(numerator, exponent):
    weight, residual = Fraction(numerator, 2 ** numerator.bit_length()), 2.0**exponent
    line = fit([1, 0], [0, residual], weights=[1, weight], through_origin=True)
    assert line.residual_std == round_sqrt(weight * Fraction(residual) ** 2)


@pytest.mark.parametrize(
    "x",
    [
        [np.int64(2**62 + k) for k in (1, 2, 4)],
        [np.float32(1), np.int64(2**62 + 1), np.float32(4)],
        [np.int64(1), np.float64(2.5), np.int64(4)],
    ],
)
def test_list_of_numpy_scalars_keeps_exact_values(x):
    expected = ExactLeastSquares([value.item() for value in x], [1, 2, 5]).compute_statistics()
    assert get_statistics(fit(x, [1, 2, 5])) == to_reprs(expected)


def test_list_of_pandas_times_keeps_nanoseconds_and_distant_years():
    start = pd.Timestamp("2026-01-01", tz="Asia/Tokyo")
    times = [start + pd.Timedelta(k, "ns") for k in (1, 2, 4)]
    assert fit(times, [2, 4, 8], per="second").slope == 2e9
    assert fit([time - start for time in times], [2, 4, 8], per="second").slope == 2e9
    distant = [pd.Timestamp(np.datetime64(f"3000-01-0{day}", "s")) for day in (1, 2, 4)]
    assert fit(distant, [2, 4, 8], per="day").slope == 2
    with pytest.raises(TypeError, match=r"x\[2\] holds a time without a time zone"):
        fit([*times[:2], pd.Timestamp("2026-01-02")], [2, 4, 8], per="day")


def test_weights_of_one_do_not_make_fit_weighted():
    x, y = [1, 2, 4], [2, 5, 5]
    assert fit(x, y, weights=[1.0] * 3).summary() == fit(x, y).summary()
    assert fit(x, y, weights=[2.0] * 3).summary().startswith("Weighted")
