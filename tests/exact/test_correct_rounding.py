"""Correctly rounded least-squares outputs against Fraction arithmetic and NIST."""

import csv
import json
import math
import random
import tracemalloc
from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import DATA_DIRECTORY, strategies
from support.oracle import (
    ExactLeastSquares,
    get_statistics,
    round_sqrt,
    round_to_float,
    to_reprs,
)

from simplereg import UndefinedLineError, fit


def assert_fit_is_correctly_rounded(x, y, **options):
    reference = ExactLeastSquares(x, y, **options)
    if not reference.is_defined:
        with pytest.raises(UndefinedLineError):
            fit(x, y, **options)
        return
    expected = reference.compute_statistics() | reference.compute_row_statistics()
    assert get_statistics(fit(x, y, **options), expected) == to_reprs(expected)


@given(strategies.columns())
def test_unweighted_fit_is_correctly_rounded(data):
    assert_fit_is_correctly_rounded(*data)


@given(strategies.models(min_size=1))
def test_weighted_and_through_origin_fits_are_correctly_rounded(model):
    assert_fit_is_correctly_rounded(*model[:2], **model[2])


@given(strategies.long_columns(), st.booleans())
def test_long_column_fit_is_correctly_rounded(data, through_origin):
    assert_fit_is_correctly_rounded(*data, through_origin=through_origin)


def test_any_output_of_long_perfect_fit_can_be_read_first():
    x = [i / 4 for i in range(300)]
    y = [2 * v + 1 for v in x]
    assert fit(x, y).r_interval() == (1, 1)
    assert fit(x, y).slope_test(1) == (math.inf, 0)
    assert fit(x, y).slope_interval() == (2, 2)
    assert fit(x, y).intercept_interval() == (1, 1)
    assert to_reprs([fit(x, y).predict(-0.5), *fit(x, y).predict_x([1])]) == to_reprs([0.0, 0.0])
    assert str(fit(x, [(v - x[-1] / 2) ** 2 for v in x])).endswith(" + 0 x")


@pytest.mark.parametrize("exponent", range(-16, 2))
def test_last_bit_of_long_column_is_kept_at_any_exponent(exponent):
    x = [math.ldexp(1 + i * 2**-52, exponent) for i in range(210)]
    line = fit(x, range(210), weights=[2, 3] * 105)
    assert (line.slope, line.residual_ss) == (2.0 ** (52 - exponent), 0)


@pytest.mark.parametrize("weighted", [False, True])
def test_chunks_of_different_scales_sum_exactly(weighted):
    rng = random.Random(1)
    x = [rng.gauss(0, 1) * 10.0 ** (i // 4096 * 7) for i in range(8200)]
    y = [0.0 if i == 5 else rng.gauss(v, 1) for i, v in enumerate(x)]
    assert_fit_is_correctly_rounded(
        x, y, weights=[rng.randrange(3) for _ in x] if weighted else None
    )


@given(
    strategies.models(),
    st.lists(st.one_of(strategies.mixed_numbers, strategies.finite_floats), max_size=4),
)
def test_predictions_are_correctly_rounded(model, x_new):
    x, y, options = model
    expected = ExactLeastSquares(x, y, **options)
    if expected.is_defined:
        line = fit(x, y, **options)
        ys = [round_to_float(expected.predict(v)) for v in x_new]
        xs = [
            round_to_float((Fraction(v) - expected.intercept) / expected.slope)
            if expected.slope
            else math.nan
            for v in x_new
        ]
        assert (
            to_reprs(line.predict(x_new))
            == to_reprs(list(map(line.predict, x_new)))
            == to_reprs(ys)
        )
        assert (
            to_reprs(line.predict_x(x_new))
            == to_reprs(list(map(line.predict_x, x_new)))
            == to_reprs(xs)
        )


@given(strategies.columns(), st.randoms(use_true_random=False))
def test_results_are_independent_of_row_order(data, rng):
    if len(set(data[0])) > 1:
        rows = rng.sample(list(zip(*data, strict=True)), len(data[0]))
        assert get_statistics(fit(*zip(*rows, strict=True))) == get_statistics(fit(*data))


def compute_sqrt_via_fit(weight, residual=1):
    """Return √(weight·residual²), as residual_std of a fit with one nonzero residual."""
    return fit([1, 0], [0, residual], weights=[1, weight], through_origin=True).residual_std


@given(st.integers(1, 2**300), st.integers(1, 2**300), st.integers(-700, 700))
def test_sqrt_is_correctly_rounded(numerator, denominator, shift):
    weight, residual = (
        Fraction(numerator, denominator) * Fraction(2) ** shift,
        2.0 ** (shift * 10 // 7),
    )
    assert to_reprs(compute_sqrt_via_fit(weight, residual)) == to_reprs(
        round_sqrt(weight * Fraction(residual) ** 2)
    )


def test_sqrt_is_correctly_rounded_near_tie():
    tie = (2**53 + 1) << 100
    assert compute_sqrt_via_fit(tie**2) == 2.0**153
    assert (
        compute_sqrt_via_fit(tie**2 + 1)
        == compute_sqrt_via_fit(tie**2 + Fraction(1, 3))
        == math.nextafter(2.0**153, math.inf)
    )


def test_zero_is_positive_and_overflow_is_infinite():
    shallow, steep = fit([0, 1e300], [0, -1e-300]), fit([0, 1e-300], [0, -1e300])
    assert to_reprs([shallow.slope, shallow.predict_x(0), *steep.predict([0])]) == to_reprs(
        [0.0] * 3
    )
    assert [steep.slope, steep.predict(-1)] == [-math.inf, math.inf]
    assert shallow.predict_x([1, -1]) == (-math.inf, math.inf)


@pytest.mark.parametrize("name", ["norris", "noint1", "noint2"])
def test_fit_matches_every_nist_certified_digit(name):
    rows = list(csv.DictReader((DATA_DIRECTORY / f"{name}.csv").read_text().splitlines()))
    x, y = ([Decimal(row[column]) for row in rows] for column in "xy")
    line = fit(x, y, through_origin=name != "norris")
    certified = json.loads((DATA_DIRECTORY / "nist-certified.json").read_text())[name]
    names = ["n", "slope", "slope_stderr", "residual_std", "r_squared", "f_statistic"]
    names += ["intercept", "intercept_stderr"] * (name == "norris")
    keys = {key: key for key in names} | {
        "residual_df": "df_residual",
        "residual_ss": "ss_residual",
        "regression_ss": "ss_regression",
    }
    for attribute, nist_key in keys.items():
        # NIST rounds the true value to 15 digits, and we round it to a float.
        actual, expected = getattr(line, attribute), Decimal(certified[nist_key])
        tolerance = Decimal(5).scaleb(expected.adjusted() - 15) + Decimal(math.ulp(actual)) / 2
        assert abs(Decimal(actual) - expected) <= tolerance
    assert_fit_is_correctly_rounded(x, y, through_origin=name != "norris")


def test_fit_memory_is_one_snapshot_and_one_chunk():
    x = [i / 7 for i in range(100_000)]
    y = [math.sin(v) for v in x]
    tracemalloc.start()
    assert fit(x, y).slope < 0
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * 8 * len(x) + 600_000


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("offset", [0, 1.8e9, -1e3])
def test_prediction_near_rounding_tie_is_correctly_rounded(seed, offset):
    """The line passes within 2**-90 of a tie between two floats, at one x of a long column."""
    rng = random.Random(seed)
    x_new = [offset + rng.uniform(-9, 9) for _ in range(60)]
    tie = Fraction(rng.uniform(1, 2)) + Fraction(1, 2**53) + Fraction((-1) ** seed, 2**90)
    x = [Fraction(x_new[7]), Fraction(x_new[7]) + 3]
    y = [tie, tie + Fraction(rng.uniform(-9, 9))]
    expected = ExactLeastSquares(x, y)
    assert list(fit(x, y).predict(x_new)) == [round_to_float(expected.predict(v)) for v in x_new]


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
