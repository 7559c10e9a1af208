"""Immutability, equality, pickling and introspection of results."""

import copy
import pickle
import pydoc
from decimal import Decimal
from fractions import Fraction

import pytest
from support import strategies
from support.entry_points import parametrize_estimators

from simplereg import Accumulator, Fit, LeastSquaresLine, Line, deming, fit, lad, theil_sen

X, Y = [1, 2, 3, 4, 6], [2, 5, 5, 8, 9]


@parametrize_estimators
def test_results_are_immutable_and_hashable(method):
    x = list(X)
    line = method(x, Y)
    x[0] = 100
    assert isinstance(line, Fit)
    assert line.residuals == method(X, Y).residuals
    for name in "slope", "n", "anything":
        with pytest.raises(AttributeError):
            setattr(line, name, 1)
        with pytest.raises(AttributeError):
            delattr(line, name)
    copies = [pickle.loads(pickle.dumps(line, protocol)) for protocol in range(6)]
    assert len({line, copy.deepcopy(line), method(map(float, X), map(Decimal, Y)), *copies}) == 1
    assert line != method(X[::-1], Y[::-1])
    assert (line.alpha_hat, line.beta_hat) == (line.intercept, line.slope)


def test_equality_depends_on_type_and_options():
    x = [1, 2, 3]  # Every one of these is the line y = x.
    lines = [method(x, x) for method in (fit, theil_sen, lad, deming)]
    lines += fit(x, x, through_origin=True), fit(x, x, weights=x)
    lines += fit([*x, None], [*x, 4], missing="drop"), deming(x, x, x_error_std=1, y_error_std=2)
    assert len(set(lines)) == len(lines)


def test_long_fits_compare_by_data():
    x, y = strategies.make_dataset("smooth", 300)
    assert fit(x, y) == fit(x, y) == fit(map(Fraction, x), map(Fraction, y))
    assert fit(x, y) != fit(x, [*y[:-1], 0.5])


def test_accumulator_line_stores_no_points():
    accumulator = Accumulator()
    accumulator.add_columns(X, Y)
    line = accumulator.fit()
    assert type(line) is LeastSquaresLine
    assert isinstance(line, Line)
    assert not hasattr(line, "residuals")
    assert pickle.loads(pickle.dumps(line)) == line
    accumulator.add(0, 0)
    assert (line.n, accumulator.fit() == line) == (5, False)


def test_to_dict_has_expected_keys_and_values():
    assert lad([0, 1], [1, 3]).to_dict() == {"n": 2, "intercept": 1, "slope": 2}
    line = fit(X, Y)
    names = "n intercept slope r r_squared residual_std intercept_stderr slope_stderr slope_p"
    assert line.to_dict() == {name: getattr(line, name) for name in names.split()}


def test_help_describes_statistic():
    assert "Pearson" in pydoc.render_doc(LeastSquaresLine.r)


@parametrize_estimators
def test_copy_is_same_object(method):
    line = method(X, Y)
    assert copy.copy(line) is copy.deepcopy([line])[0] is line
