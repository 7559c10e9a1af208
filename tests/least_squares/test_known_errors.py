"""Fits with known measurement errors (y_error_std)."""

import math
from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import strategies
from support.oracle import (
    ExactLeastSquares,
    assert_close,
    compute_normal_quantile,
    mp,
    to_mpf,
)
from support.strategies import moderate_element_strategies

from simplereg import Accumulator, fit

X, Y = [1, 2, 3, 4, 6, 7], [2.1, 4.4, 5.2, 8.3, 11.9, 14.6]


def test_known_errors_are_not_rescaled():
    line = fit(range(1, 6), [2.01, 3.99, 6.02, 7.98, 10.01], y_error_std=0.5)
    assert (line.slope_stderr, line.t_df) == (math.sqrt(0.025), math.inf)
    assert "Standard errors: known. Tests are by the normal" in line.summary()
    assert "Chi-square: 0.00428 on 3 DF, p-value: 1\n" in line.summary()
    assert line.r_interval() == fit(range(1, 6), [2.01, 3.99, 6.02, 7.98, 10.01]).r_interval()


@given(
    strategies.columns(element_strategies=moderate_element_strategies),
    st.sampled_from([1, 1e160, 1e-170, Decimal("0.001")]),
    st.booleans(),
    st.data(),
)
def test_known_errors_match_definition(columns, scale, through_origin, data):
    x, y = columns
    sizes = data.draw(st.lists(st.integers(1, 99), min_size=len(x), max_size=len(x)))
    stds = [size * scale for size in sizes]
    with mp.workprec(53):
        rounded = [mp.fdiv(*(Fraction(std) ** -2).as_integer_ratio()) for std in stds]
    expected = ExactLeastSquares(
        x, y, [Fraction(w.man) * Fraction(2) ** w.exp for w in rounded], through_origin
    )
    if not expected.is_defined:
        return
    line = fit(x, y, y_error_std=stds, through_origin=through_origin)
    assert_close(line.slope, expected.slope)
    assert_close(line.slope_stderr, mp.sqrt(to_mpf(1 / expected.sxx)))
    assert_close(line.chi_square, expected.rss)
    with mp.workprec(100):
        z = min(mp.sqrt(to_mpf(expected.slope**2 * expected.sxx / 2)), 99)
        assert_close(line.slope_p, mp.erfc(z))
        tail = math.nan
        if expected.df:
            tail = mp.gammainc(
                expected.df / 2, min(to_mpf(expected.rss / 2), 9999), regularized=True
            )
        assert_close(line.chi_square_p, tail)
    half_width = compute_normal_quantile(0.95) * mp.sqrt(
        to_mpf(expected.compute_variance_factor(x[0]) + 4)
    )
    center = to_mpf(expected.predict(x[0]))
    actual = line.prediction_interval(x[0], weight=0.25).low
    assert_close(actual, center - half_width, max(abs(center), half_width))


def test_scalar_error_std_applies_to_new_observations():
    scalar, column = fit(X, Y, y_error_std=0.5), fit(X, Y, y_error_std=[0.5] * 6)
    assert scalar.to_dict() == column.to_dict()
    assert scalar.prediction_interval(3) == column.prediction_interval(3, weight=4)
    assert scalar.x_stderr(3, weight=9) == column.x_stderr(3, weight=9)
    for line in column, fit(X, Y, y_error_std=[1] * 6):
        with pytest.raises(ValueError, match=r"Pass weight=.*1/y_error_std\*\*2"):
            line.x_stderr(3)


def test_missing_error_std_drops_row():
    line = fit(X, Y, y_error_std=[1, None, 2, 1, 2, 1], missing="drop")
    assert (line.n, math.isnan(line.residuals[1])) == (5, True)


def test_chi_square_is_nan_without_known_errors():
    accumulator = Accumulator()
    accumulator.add_columns(X, Y, weights=X)
    for line in fit(X, Y), fit(X, Y, standard_errors="hc3"), accumulator.fit():
        assert all(map(math.isnan, [line.chi_square, line.chi_square_p]))
        assert line.t_df == 4
