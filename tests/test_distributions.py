"""Student's t and chi-square against mpmath."""

import math
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.oracle import assert_close, compute_t_tail, mp, to_mpf
from support.t_reference import DEGREES_OF_FREEDOM, load_t_reference

from simplereg._distributions import (
    compute_chi_square_p_value,
    compute_t_critical_value,
    compute_t_p_value,
)
from simplereg._exact.ratio import Ratio


@pytest.mark.parametrize("df", DEGREES_OF_FREEDOM)
def test_t_tail_matches_reference(df):
    for t, p in load_t_reference("tail", df):
        assert_close(compute_t_p_value(-t, df), p)


@given(st.floats(0, 40), st.integers(1, 2000))
def test_t_tail_matches_reference_for_integer_df(t, df):
    assert_close(compute_t_p_value(t, df), compute_t_tail(t, df))


def test_t_tail_handles_extreme_arguments():
    assert [compute_t_p_value(t, 5) for t in (0, 5e-324, 1e-200, math.inf)] == [1, 1, 1, 0]
    assert math.isnan(compute_t_p_value(math.nan, 0))


@pytest.mark.parametrize("df", DEGREES_OF_FREEDOM)
def test_t_quantile_matches_reference(df):
    for p, t in load_t_reference("quantile", df):
        assert abs(t / compute_t_critical_value(1 - Fraction(p), df) - 1) < 1e-12


@pytest.mark.parametrize("level", [5e-324, 1e-320, 1e-300, 1e-9, 0.4, 0.95, 1 - 2**-53])
def test_t_quantile_matches_closed_forms(level):
    assert_close(compute_t_critical_value(level, 1), mp.tan(mp.pi * to_mpf(level) / 2))
    assert_close(compute_t_critical_value(level, math.inf), mp.sqrt(2) * mp.erfinv(to_mpf(level)))


def test_t_quantile_rejects_level_too_close_to_one():
    with pytest.raises(ValueError, match="within 1e-300 of 1"):
        compute_t_critical_value(1 - Fraction(1, 10**309), 1)


@given(st.floats(0, 40), st.floats(1, 300))
def test_t_tail_matches_reference_for_fractional_df(t, df):
    assert_close(compute_t_p_value(t, df), compute_t_tail(t, df))


@pytest.mark.parametrize("t", [0.3, 2.4, 2.6, 9, 37])
def test_t_tail_is_normal_for_infinite_df(t):
    assert_close(compute_t_p_value(t, math.inf), mp.erfc(t / mp.sqrt(2)))


@pytest.mark.parametrize("df", [1, 2, 3, 4, 9, 58, 59, 60, 61, 200, 1001, 20_001, 10**6])
def test_chi_square_tail_matches_reference(df):
    values = [df + z * math.sqrt(2 * df) for z in (-9, -3, -0.1, 0, 0.1, 1, 5, 20, 36)]
    for value in [*values, 1e-300, 1e-9, df / 20, df / 3.1, 2.9 * df, 3.1 * df, 1300]:
        if value > 0 and (df < 2000 or value in values):
            statistic = Fraction(value) * (
                1 + Fraction(1, 3 * 2**53)
            )  # Not representable as a float.
            with mp.workprec(100):
                expected = mp.gammainc(mp.mpf(df) / 2, to_mpf(statistic / 2), regularized=True)
            assert_close(
                compute_chi_square_p_value(Ratio(*statistic.as_integer_ratio()), df), expected
            )


def test_chi_square_tail_handles_extreme_arguments():
    for df in 3, 1000:
        values = Ratio(0), Ratio(1, 10**320), Ratio(10**300), Ratio(10**400)
        assert [compute_chi_square_p_value(value, df) for value in values] == [1, 1, 0, 0]
