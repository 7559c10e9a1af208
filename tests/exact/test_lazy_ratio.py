"""Lazy ratios, used for long columns on CPython 3.12+, give bit-identical results."""

import copy
import math
import operator
import pickle
import random
import sys
from decimal import Decimal
from fractions import Fraction
from functools import cache, partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import strategies
from support.call_counts import count_summation_calls
from support.oracle import (
    STATISTIC_NAMES,
    ExactLeastSquares,
    get_statistics,
    round_sqrt,
    round_to_float,
    to_reprs,
)

from simplereg import Accumulator, UndefinedLineError, deming, fit
from simplereg._exact import approximate_sums
from simplereg._exact.column import Column
from simplereg._exact.lazy_ratio import LazyRatio
from simplereg._exact.ratio import Ratio

requires_sumprod = pytest.mark.skipif(sys.version_info < (3, 12), reason="needs math.sumprod")
OUTPUT_GETTERS = [
    *(
        lambda line, name=name: getattr(line, name)
        for name in [*STATISTIC_NAMES, "fitted", "residuals"]
    ),
    lambda line: (line.predict(0.3), line.predict_x([0.3, 7]), line.slope_test(2)),
    lambda line: (line.predict([1e300] * 3), line.predict([1e-300, 1e20, 1]), line.predict([0.0])),
    lambda line: (line.standardize_x([1.5, 2, 7]), line.unstandardize_y(1.5)),
    lambda line: (line.slope_interval(), line.intercept_interval(), line.r_interval()),
    lambda line: (line.mean_interval(1), line.x_interval(1), line.predict_standardized(0)),
    lambda line: (line.cooks_distance, line.summary()),
]


def make_noisy_line(n, offset=0):
    rng = random.Random(n)
    x = [offset + rng.uniform(0, 100) for _ in range(n)]
    return x, [rng.gauss(2 * (v - offset) + 1, 1) for v in x]


def to_fraction(ratio):
    return Fraction(ratio.numerator, ratio.denominator)


def is_within_bounds(number, value):
    low, high = map(to_fraction, number.compute_bounds())
    return low <= value <= high


@st.composite
def ratios_with_true_values(draw):
    """Draw a true value with its Ratio, or with a lazy ratio whose error is up to its bound."""
    value = draw(st.fractions(-9, 9, max_denominator=7))
    exact = Ratio(value.numerator, value.denominator)
    distance = draw(st.sampled_from([None, 2.0**-60, 0.99 * 2.0**-52, 0.06, 0.24, 3.0]))
    if distance is None:
        return value, exact
    center = value + Fraction(distance) * draw(st.sampled_from([-1, 0, 1]))
    return value, LazyRatio.from_absolute_error(
        Ratio(*center.as_integer_ratio()), distance, lambda: exact
    )


operators = st.sampled_from([operator.add, operator.sub, operator.mul, operator.truediv])


@given(
    ratios_with_true_values(),
    st.lists(st.tuples(operators, ratios_with_true_values(), st.booleans()), max_size=6),
)
def test_lazy_ratio_arithmetic_matches_exact_arithmetic(start, steps):
    value, number = start
    for apply, (other_value, other), swap in steps:
        order = -1 if swap else 1
        if apply is not operator.truediv or (value, other_value)[::order][1]:
            value = apply(*(value, other_value)[::order])
            number = apply(*(number, other)[::order])
        assert is_within_bounds(number, value)
    magnitude = abs(number)
    assert is_within_bounds(
        magnitude.sqrt_to_precision(8), to_fraction(magnitude.compute_exact().sqrt_to_precision(8))
    )
    assert (float(number), number.sign()) == (round_to_float(value), (value > 0) - (value < 0))
    assert magnitude.sqrt_to_float() == float(magnitude.sqrt_to_53_bits()) == round_sqrt(abs(value))
    assert to_fraction(number.compute_exact()) == value


@requires_sumprod
@given(strategies.long_columns())
def test_every_output_is_bit_identical_to_exact_path(data):
    if len(set(data[0])) > 1:
        exact = fit(*(map(Fraction, column) for column in data))  # Fractions take the exact path.
        for get_output in OUTPUT_GETTERS:
            assert to_reprs(get_output(fit(*data))) == to_reprs(get_output(exact))


def assert_bounds_hold(x, y):
    """The proof's bounds have slack that no public result shows, so this checks them directly."""
    m = approximate_sums.compute_moments(Column.from_floats(x), Column.from_floats(y))
    expected = ExactLeastSquares(x, y)
    syy = sum((v - expected.y_mean) ** 2 for v in expected.y)
    values = expected.x_mean, expected.y_mean, expected.sxx, expected.sxx * expected.slope, syy
    for number, value in zip((m.x_mean, m.y_mean, m.sxx, m.sxy, m.syy), values, strict=True):
        assert isinstance(number, LazyRatio)
        assert is_within_bounds(number, value)


@requires_sumprod
@pytest.mark.parametrize("seed", range(6))
def test_error_bounds_hold_under_cancellation_in_full_chunks(seed):
    rng = random.Random(seed)
    first_half = [rng.gauss(0, 1) * 2.0 ** rng.uniform(0, 12 * seed) for _ in range(2500)]
    x = first_half + [-v * (1 + 2.0**-40) for v in first_half]
    assert_bounds_hold(x, [abs(v) * rng.choice([1, 1 + 2.0**-52]) for v in x])


@requires_sumprod
def test_error_bounds_hold_when_compensated_sum_drifts():
    """Each small value is absorbed by the running total, then rounded in the compensation term."""
    x = [2.0**-54 * (1 + 1 / 3)] * 1900 + [1.0] * 147
    assert_bounds_hold([-1.0, *x], make_noisy_line(2048)[1])


@requires_sumprod
@pytest.mark.parametrize("ratio", [4000, 1e12, 1e-12])
def test_error_bounds_hold_for_columns_of_different_norms(ratio):
    x, y = make_noisy_line(2048)
    assert_bounds_hold(x, [v * ratio / 2 for v in y])


@pytest.mark.parametrize("compare", [operator.lt, operator.gt, operator.eq, operator.ne])
def test_ratios_compare_as_floats_do(compare):
    ratios = Ratio(-1, 0), Ratio(0), Ratio(1), Ratio(2, 0), Ratio(0, 0)
    pairs = list(zip(ratios, (-math.inf, 0.0, 1.0, math.inf, math.nan), strict=True))
    for ratio, value in pairs:
        assert bool(ratio) == bool(value)
        assert repr(float(ratio / Ratio(1, 0))) == repr(value / math.inf + 0.0)
        assert [compare(ratio, r) for r, _ in pairs] == [compare(value, v) for _, v in pairs]


@requires_sumprod
@pytest.mark.parametrize("offset", [0, 1.8e9, 1.8e12])
def test_well_conditioned_data_is_summed_once(offset):
    x, y = make_noisy_line(2500, offset)
    line, deming_line = fit(x, y), deming(x, y)

    def read_outputs():
        get_statistics(line, [*STATISTIC_NAMES, "fitted", "residuals", "cooks_distance"])
        return line.prediction_interval(x), line.x_interval(y), deming_line.residuals

    assert count_summation_calls(read_outputs) == 0
    fit_call_count = count_summation_calls(lambda: fit(x, y))
    assert fit_call_count == count_summation_calls(lambda: deming(x, y))
    assert fit_call_count < count_summation_calls(lambda: Accumulator().add_columns(x, y))


@requires_sumprod
def test_perfect_fit_takes_one_exact_pass():
    line = fit([i / 4 for i in range(300)], [i / 2 for i in range(300)])
    names = "slope", "intercept", "residual_ss", "slope_stderr"
    has_pass = [count_summation_calls(partial(getattr, line, name)) > 0 for name in names]
    assert has_pass == [False, True, False, False]
    assert [getattr(line, name) for name in names] == [2, 0, 0, 0]


@pytest.mark.parametrize("outlier", [0.1, -1.8e9, 1e17 + 16])
def test_outlier_among_timestamps_keeps_full_precision(outlier):
    x, y = make_noisy_line(300, 1.8e9)
    x[7] = outlier
    assert get_statistics(fit(x, y)) == to_reprs(ExactLeastSquares(x, y).compute_statistics())


def test_rounding_tie_falls_back_to_exact_sums():
    assert fit([1.0, 1 + 2**-52] * 150, range(300)).x_mean == 1
    assert fit([0.0, 2.0] * 150, [1.0, 1 + 2**-52] * 150).predict([1.0] * 3) == (1, 1, 1)


def test_long_constant_x_raises_undefined_line_error():
    with pytest.raises(UndefinedLineError):
        fit([0.1] * 300, range(300))


@pytest.mark.parametrize("through_origin", [False, True])
@pytest.mark.parametrize("index", [0, 1, 150, 299])
@pytest.mark.parametrize("constant", [1e-50, 0.1, -1.8e18, 1e50, 2**53 + 1])
def test_one_ulp_variation_in_long_x_defines_line(constant, index, through_origin):
    x, y = [constant] * 300, make_noisy_line(300)[1]
    x[index] = constant + 1 if isinstance(constant, int) else math.nextafter(constant, 0)
    expected = ExactLeastSquares(x, y, through_origin=through_origin).slope
    assert fit(x, y, through_origin=through_origin).slope == float(expected)


@cache
def accumulate_noisy_line(n):
    """Return the exact sums of make_noisy_line(n). Copy the result before modifying it."""
    x, y = make_noisy_line(n)
    accumulator = Accumulator()
    accumulator.add_columns(map(Fraction, x), y)
    return accumulator


class FloatSubclass(float):
    pass


NON_FLOAT_VALUES = [
    3,
    True,
    2**60 + 1,
    FloatSubclass(0.1),
    np.float64(0.1),
    Fraction(1, 3),
    Decimal("0.1"),
]


@given(
    st.dictionaries(
        st.sampled_from([1, 150, 2047, 2048, 2049, 2099]), st.sampled_from(NON_FLOAT_VALUES)
    )
)
def test_non_float_values_among_floats_are_exact(replacements):
    x, y = make_noisy_line(2100)
    expected = copy.copy(accumulate_noisy_line(2100))
    for index, value in replacements.items():
        expected.remove(x[index], y[index])
        expected.add(Fraction(value), y[index])
        x[index] = value
    assert get_statistics(fit(x, y)) == get_statistics(expected.fit())


@pytest.mark.parametrize("index", [1, 2048, 2099])
@pytest.mark.parametrize("missing_value", [None, math.nan, np.ma.masked])
def test_missing_value_in_long_float_column_is_reported(index, missing_value):
    x, y = make_noisy_line(2100)
    x[index] = missing_value
    with pytest.raises(ValueError, match=rf"x\[{index}\] is missing"):
        fit(x, y)


def test_approximate_fit_round_trips_through_pickle():
    x, y = make_noisy_line(300)
    assert get_statistics(pickle.loads(pickle.dumps(fit(x, y)))) == to_reprs(
        ExactLeastSquares(x, y).compute_statistics()
    )


def test_large_column_with_equal_sampled_values_is_exact():
    x, y = [-(2.0**195.5)] * 400, make_noisy_line(400)[1]
    x[0] = x[200] = x[-1] = 2.0**195.5
    assert get_statistics(fit(x, y)) == to_reprs(ExactLeastSquares(x, y).compute_statistics())


def test_overflowed_error_bound_falls_back_to_exact_value():
    value = LazyRatio.from_absolute_error(Ratio(0), 1.0, lambda: Ratio(1, 2))
    for _ in range(10):
        value = value * value
    assert float(value) == 2.0**-1024
