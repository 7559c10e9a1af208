"""Missing values: rejection, dropping, and alignment of per-row outputs."""

import math
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from support.entry_points import assert_raises
from support.oracle import to_reprs

from simplereg import Accumulator, fit

COLUMNS_WITH_MISSING_VALUE = {
    "None": [1, None, 3, 4, 5],
    "nan": [1.0, math.nan, 3.0, 4.0, 5.0],
    "decimal nan": [1, Decimal("sNaN"), 3, 4, 5],
    "long double": np.array([1, np.nan, 3, 4, 5], dtype=np.longdouble),
    "NA": pd.Series([1, pd.NA, 3, 4, 5], dtype="Int64"),
    "masked": np.ma.masked_equal([1, -999, 3, 4, 5], -999),
    "masked elements": list(np.ma.masked_equal([1, -999, 3, 4, 5], -999)),
    "NA in a list": [1, pd.NA, 3, 4, 5],
    "category": pd.Series([1, None, 3, 4, 5], dtype="category"),
    "numpy nan": list(np.float32([1, np.nan, 3, 4, 5])),
    "null": pl.Series([1, None, 3, 4, 5]),
}


@pytest.mark.parametrize("x", COLUMNS_WITH_MISSING_VALUE.values(), ids=COLUMNS_WITH_MISSING_VALUE)
def test_missing_values_raise_unless_dropped(method, x):
    with assert_raises(ValueError, "x[1] is missing", 'missing="drop"'):
        method(x, [2, 4, 6, 8, 11])
    with assert_raises(ValueError, "y[1] is missing"):
        method([2, 4, 6, 8, 11], x)
    line = method(x, [2, 4, math.nan, 8, 11], missing="drop")
    assert line.to_dict() == method([1, 4, 5], [2, 8, 11]).to_dict()


def test_per_row_outputs_align_with_input():
    line = fit([1, None, 3, 4, 5], [2, 4, math.nan, 8, 11], missing="drop")
    clean = fit([1, 4, 5], [2, 8, 11])
    assert (line.n, line.slope) == (3, 57 / 26)
    for name in "fitted", "residuals", "leverage", "point_slopes", "cooks_distance":
        first, *rest = getattr(clean, name)
        assert to_reprs(getattr(line, name)) == to_reprs([first, math.nan, math.nan, *rest])
    assert to_reprs(clean.predict([None, 1, None])) == to_reprs(
        [math.nan, clean.fitted[0], math.nan]
    )


def test_distant_missing_values_keep_their_indices():
    x = [None if i in (3, 40, 64) else i for i in range(70)]
    line = fit(x, [None if i == 1 else 2 * i for i in range(70)], missing="drop")
    assert to_reprs(line.fitted) == to_reprs([math.nan if v in (None, 1) else 2.0 * v for v in x])


def test_large_integers_stay_exact_in_nullable_column(method):
    x = [2**60 + 1, None, 2**60 + 2]
    for column in pd.Series(x, dtype="Int64"), pd.Categorical(pd.array(x)), pl.Series(x):
        assert method(column, [1, 2, 3], missing="drop").slope == 2


@pytest.mark.parametrize("invalid", [0, -1, Decimal("-0.5")])
def test_precision_of_dropped_row_need_not_be_positive(invalid):
    x, y, values = [1, 2, 3, 4], [2, None, 5, 9], [1, invalid, 2, 1]
    for name in "weights", "y_error_std":
        line = fit(x, y, missing="drop", **{name: values})
        assert line.to_dict() == fit([1, 3, 4], [2, 5, 9], **{name: [1, 2, 1]}).to_dict()
        with assert_raises(ValueError, f"{name}[3]", "-2"):
            fit(x, y, missing="drop", **{name: [*values[:3], -2]})
    assert math.isnan(line.x_stderr(y, weight=values)[1])
    sums = Accumulator()
    sums.add(1, None, invalid, missing="drop")
    sums.add_columns(x, y, weights=values, missing="drop")
    assert sums.n == 3


def test_invalid_weight_in_later_block_has_its_input_index():
    y, weights = [1] * 3000, [1] * 3000
    y[5] = y[2500] = None
    weights[2600] = -1
    with assert_raises(ValueError, "weights[2600] is negative"):
        Accumulator().add_columns(range(3000), y, weights=weights, missing="drop")
