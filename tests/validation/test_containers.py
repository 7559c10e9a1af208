"""Column containers through every entry point, with NumPy, pandas and polars objects."""

import array
import enum
import math
from collections import deque
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest
from support.entry_points import (
    assert_raises,
    fit_with_add_columns,
)

from simplereg import fit

X, Y = [10, 20, 30, 40], [200, 140, 110, 50]


CONTAINERS = {
    "tuple": tuple,
    "generator": iter,
    "deque": deque,
    "keys": lambda v: dict.fromkeys(v).keys(),
    "values": lambda v: dict(enumerate(v)).values(),
    "array": lambda v: array.array("d", v),
    "decimal": lambda v: list(map(Decimal, v)),
    "mixed": lambda v: [float(v[0]), Fraction(v[1]), Decimal(v[2]), v[3]],
    "int and float": lambda v: [float(v[0]), *v[1:]],
    "masked": np.ma.array,
    "pandas": lambda v: pd.Series(v, index=[0.5, 9.5, 2.5, 1.5]),
    "nullable": lambda v: pd.Series(v, dtype="Int64"),
    "category": lambda v: pd.Series(v, dtype="category"),
    "nullable floats": lambda v: pd.array(v, dtype="Float32"),
    "categorical": lambda v: pd.Categorical(v, categories=sorted(v, reverse=True)),
    "sparse": lambda v: pd.Series(v, dtype="Sparse[int]"),
    "flat": lambda v: np.reshape(v, (2, 2)).flat,
    "subclass": lambda v: np.array(v).view(type("Array", (np.ndarray,), {})),
    "series subclass": type("Column", (pd.Series,), {}),
    "subclassed values": lambda v: [
        type("Plain", (base,), {})(n)
        for base, n in zip((int, float, Decimal, Fraction), v, strict=True)
    ],
    "enums": lambda v: list(enum.IntEnum("Level", {f"at{n}": n for n in v})),
    "index": pd.Index,
    "polars": pl.Series,
    "polars decimal": lambda v: pl.Series(v).cast(pl.Decimal(10, 2)),
}
for dtype in "uint8", "int64", "float16", "float32", "float64", "longdouble", "object":
    CONTAINERS[dtype] = lambda v, dtype=dtype: np.array(v, dtype=dtype)
    CONTAINERS[dtype + " scalars"] = lambda v, dtype=dtype: list(np.array(v, dtype=dtype))


@pytest.mark.parametrize("make_container", CONTAINERS.values(), ids=CONTAINERS)
def test_any_container_fits_like_list(method, make_container):
    line = method(make_container(X), make_container(Y))
    assert line == method(X, Y) == method(range(10, 50, 10), make_container(Y))
    assert type(line.slope) is float
    assert tuple(line.predict(make_container(X))) == line.predict(X)


@pytest.mark.parametrize("make_container", [iter, np.array, pd.Series, pl.Series])
@pytest.mark.parametrize("n", [4096, 4100])
def test_columns_longer_than_one_chunk_fit_exactly(make_container, n):
    x, y = list(range(n)), [i * i for i in range(n)]
    for method in fit, fit_with_add_columns:
        assert method(make_container(x), make_container(y)).slope == n - 1


def test_range_is_accepted_as_column(method):
    line = method(range(10**20, 10**20 - 8, -2), [1, None, 3, 4], missing="drop")
    assert line == method([10**20 - i for i in (0, 2, 4, 6)], [1, None, 3, 4], missing="drop")
    assert line.slope == -0.5
    with assert_raises(ValueError, "y ended after 2 values"):
        method(range(10**30), [1, 2])


@pytest.mark.parametrize("error", [AttributeError, NotImplementedError, RuntimeError])
def test_iteration_error_names_argument(method, error):
    class Remote:
        def __iter__(self):
            raise error("no local copy")

    with assert_raises(
        TypeError, "y (Remote) could not be iterated", "no local copy", "Convert it to a list"
    ):
        method(X, Remote())


def test_series_label_is_not_read_as_attribute(method):
    labels = ["unit", "units", "dims", "baseclass"]
    for series_type in pd.Series, type("Column", (pd.Series,), {}):
        assert method(series_type(X, labels), series_type(Y, labels)) == method(X, Y)


@pytest.mark.parametrize(
    ("column", "error_type", "fragment"),
    [
        ("123", TypeError, "list of numbers"),
        (b"123", TypeError, "list of numbers"),
        (bytearray(b"123"), TypeError, "list of numbers"),
        ({1, 2, 4}, TypeError, "no order"),
        ({1: 2, 2: 3, 4: 5}, TypeError, ".values()"),
        (7, TypeError, "iterable of numbers"),
        (np.array(7), TypeError, "iterable of numbers"),
        (np.ones((3, 1)), ValueError, "shape (3, 1)"),
        (pd.DataFrame({0: [1, 2, 4]}), ValueError, "shape (3, 1)"),
        (pl.DataFrame({"a": [1, 2, 4]}), ValueError, "shape (3, 1)"),
        ([[1.0], [2.0], [4.0]], ValueError, "shape"),
        (np.array([1, 2, 4], dtype="datetime64[ns]"), TypeError, 'per="day"'),
        (np.array([1, 2, 4], dtype="timedelta64[ns]"), TypeError, 'per="day"'),
        (pd.date_range("2020", periods=3, tz="UTC"), TypeError, 'per="day"'),
        (pd.period_range("2020", periods=3, freq="M"), TypeError, 'per="day"'),
        (pl.Series([1, 2, 4]).cast(pl.Datetime("ns")), TypeError, 'per="day"'),
    ],
    ids=lambda value: type(value).__name__,
)
def test_invalid_column_error_names_argument(method, column, error_type, fragment):
    with assert_raises(error_type, "x", fragment):
        method(column, [3, 5, 9])


@pytest.mark.parametrize("method", [fit, fit_with_add_columns])
def test_weights_are_validated_like_other_columns(method):
    for weights in [1, 1, -1, 1], [1, Decimal(1), -0.5, None]:
        with assert_raises(ValueError, "weights[2] is negative"):
            method(X, Y, weights=weights, missing="drop")
    with assert_raises(ValueError, "weights[1] is missing"):
        method(X, Y, weights=[1, None, 1, 1])
    with assert_raises(ValueError, "weights has 3"):
        method(X, Y, weights=[1, 1, 1])
    with assert_raises(ValueError, "y and weights have labels"):
        method(X, pd.Series(Y), weights=pd.Series(X)[::-1])
    assert method(X, Y, weights=[1, None, 0, 1], missing="drop").slope == -5


def test_predict_accepts_scalar_or_iterable():
    line = fit([0, 1], [1, 3])
    for two in 2, 2.0, Decimal(2), np.float32(2), np.array(2):
        assert line.predict(two) == 5
    for missing_value in None, math.nan, pd.NA, np.ma.masked:
        assert math.isnan(line.predict(missing_value))
    assert (line.predict([]), line.predict(iter([2]))) == ((), (5,))
    with assert_raises(TypeError, "x is '2'"):
        line.predict("2")
    with assert_raises(ValueError, "y[1] is inf"):
        line.predict_x([1, math.inf])
