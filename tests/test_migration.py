"""The Python equivalences in docs/migrating.md. Run by file name, with the `peers` extra.

Each table cell is evaluated as written, so a cell that cannot be compared fails its test.
"""

import re
import statistics
import warnings
from pathlib import Path

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import optimize, stats
from sklearn import feature_selection, linear_model
from statsmodels.regression.rolling import RollingOLS

import simplereg

PAGE = (Path(__file__).parents[1] / "docs" / "migrating.md").read_text(encoding="utf-8")

_generator = np.random.default_rng(1)
X = np.sort(_generator.uniform(1, 10, 25))
Y = 3 + 0.5 * X + _generator.normal(size=25)
X_NEW = np.array([0.5, 4.0, 12.0])
WEIGHTS, Y_ERROR_STD = _generator.uniform(0.5, 2, (2, 25))

NAMESPACES = {
    "simplereg": {name: getattr(simplereg, name) for name in simplereg.__all__},
    "statistics": vars(statistics),
    "NumPy": vars(np),
    "SciPy": vars(stats) | {"curve_fit": optimize.curve_fit},
    "statsmodels": vars(sm)
    | {"RollingOLS": RollingOLS, "X": sm.add_constant(X), "X_new": sm.add_constant(X_NEW)},
    "scikit-learn": vars(linear_model)
    | vars(feature_selection)
    | {"X": X.reshape(-1, 1), "X_new": X_NEW.reshape(-1, 1)},
}
# These solvers stop at a convergence tolerance. All other cells must agree to 1e-9.
ITERATIVE_SOLVER = re.compile(r"curve_fit|odr\.|QuantReg")


def parse_equivalences(page):
    """Return (library, simplereg cell, library cell) for each nonempty cell outside column R."""
    equivalences = []
    for table in re.findall(r"(?:^\|.*\n)+", page, re.MULTILINE):
        header, _, *rows = (
            [cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:-1]]
            for line in table.splitlines()
        )
        equivalences += [
            (library.strip("`"), row[0], cell)
            for row in rows
            for library, cell in zip(header[1:], row[1:], strict=True)
            if cell and library != "R"
        ]
    return equivalences


EQUIVALENCES = parse_equivalences(PAGE)
OLS_CELLS = {"simplereg": "`fit(x, y)`"} | {
    library: cell for library, call, cell in EQUIVALENCES if call == "`fit(x, y)`"
}


def extract_code(cell):
    [code] = re.findall(r"`(.+?)`", cell)
    return code


def evaluate_cell(library, cell, y):
    """Evaluate `cell`. An attribute or a subscript applies to the library's plain OLS result."""
    code = extract_code(cell)
    if code.startswith((".", "[")):
        code = extract_code(OLS_CELLS[library]) + code
    variables = {"x": X, "y": y, "x_new": X_NEW, "w": WEIGHTS, "s": Y_ERROR_STD, "k": 4}
    if code.startswith("odr."):
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            variables["odr"] = pytest.importorskip("scipy.odr", reason="removed in SciPy 1.19")
            return eval(code, variables)
    return eval(code, NAMESPACES[library] | variables)


def extract_statistics(library, result):
    """Return the statistics in another library's fit, under simplereg's attribute names."""
    if library == "statsmodels":
        columns = {"": result.params}
        if not isinstance(result.model, sm.QuantReg):  # `lad` has no standard errors.
            columns |= {"_stderr": result.bse, "_p": result.pvalues}
        return {
            name + suffix: value
            for suffix, column in columns.items()
            for name, value in zip(("slope", "intercept"), column.T[::-1], strict=False)
        }
    if library == "scikit-learn":
        return {"slope": result.coef_[0], "intercept": result.intercept_}
    if hasattr(result, "slope"):
        names = {"slope": "slope", "intercept": "intercept", "stderr": "slope_stderr"}
        return {names[name]: getattr(result, name) for name in names if hasattr(result, name)}
    if isinstance(result, tuple):  # The coefficients and their covariance matrix.
        names = "slope", "intercept", "slope_stderr", "intercept_stderr"
        return dict(zip(names, [*result[0], *np.diag(result[1]) ** 0.5], strict=True))
    return dict(zip(("slope", "intercept"), getattr(result, "beta", result), strict=True))


@pytest.mark.parametrize(("library", "simplereg_cell", "library_cell"), EQUIVALENCES)
def test_table_cell_equals_simplereg(library, simplereg_cell, library_cell):
    y = np.where(np.arange(len(Y)) == 7, np.nan, Y) if "missing=" in simplereg_cell else Y
    actual = evaluate_cell("simplereg", simplereg_cell, y)
    expected = evaluate_cell(library, library_cell, y)
    tolerance = 1e-4 if ITERATIVE_SOLVER.search(library_cell) else 1e-9
    if simplereg_cell.startswith("`."):
        assert np.shape(actual) == np.shape(expected)
        assert_allclose(actual, expected, rtol=tolerance, equal_nan=False)
    elif simplereg_cell.startswith("`rolling"):
        coefficients = [(line.intercept, line.slope) if line else (np.nan,) * 2 for line in actual]
        assert_allclose(coefficients, expected.params, rtol=tolerance)
    else:
        for name, value in extract_statistics(library, expected).items():
            assert getattr(actual, name) == pytest.approx(value, rel=tolerance, abs=0), name


def test_tables_cover_every_python_library():
    assert {library for library, _, _ in EQUIVALENCES} | {"simplereg"} == set(NAMESPACES)


def test_parser_returns_every_python_cell():
    page = "| simplereg | `a` | b | R |\n|---|---|---|---|\n| `.r` | `.p` | | `\\|t\\|` |\n"
    assert parse_equivalences(page) == [("a", "`.r`", "`.p`")]


def test_residual_std_under_fixed_scale_equals_root_mse_resid():
    line = simplereg.fit(X, Y, y_error_std=Y_ERROR_STD)
    result = sm.WLS(Y, sm.add_constant(X), weights=Y_ERROR_STD**-2).fit(cov_type="fixed scale")
    assert result.scale == 1
    assert line.residual_std == pytest.approx(result.mse_resid**0.5)
    assert line.residual_std != pytest.approx(1)


def test_r_squared_through_origin_differs_from_scikit_learn_score():
    line, matrix = simplereg.fit(X, Y, through_origin=True), X.reshape(-1, 1)
    score = linear_model.LinearRegression(fit_intercept=False).fit(matrix, Y).score(matrix, Y)
    assert score == pytest.approx(1 - line.residual_ss / (len(Y) * Y.var()))
    assert line.r_squared == pytest.approx(sm.OLS(Y, X).fit().rsquared)
    assert line.r_squared != pytest.approx(score)


def test_theil_sen_differs_from_scikit_learn_regressor():
    regressor = linear_model.TheilSenRegressor().fit(X.reshape(-1, 1), Y)
    assert simplereg.theil_sen(X, Y).slope != pytest.approx(regressor.coef_[0], rel=1e-3)
