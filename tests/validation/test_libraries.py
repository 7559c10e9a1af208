"""Validation with the optional libraries. Run by file name, with the `libraries` extra."""

import subprocess
import sys
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path

import astropy.units
import dask.array
import dask.dataframe
import numpy as np
import pandas as pd
import pint
import pyarrow as pa
import pytest
import unyt
import xarray as xr
from astropy.table import Column, MaskedColumn, QTable, Table
from astropy.time import Time
from astropy.utils.masked import Masked
from support.containers import to_optional_floats
from support.entry_points import (
    SCALAR_PARAMETERS,
    assert_raises,
    fit_with_add,
    fit_with_add_columns,
    fit_with_add_pairs,
    fit_with_rolling,
)
from support.times import TOKYO_MIDNIGHTS
from uncertainties import ufloat, unumpy

import simplereg
from simplereg import Accumulator, fit

X, Y = [1, 2, 3, 4], [2, 4, 6, 8]
PINT = pint.UnitRegistry()
UNIT_LIBRARIES = {"pint": PINT, "unyt": unyt, "astropy": astropy.units}


def fit_rows(rows, **options):
    accumulator = Accumulator()
    accumulator.add_pairs(rows, **options)
    return accumulator.fit()


CONTAINERS = {
    "arrow": pa.array,
    "arrow scalars": lambda v: list(pa.array(v)),
    "chunked": lambda v: pa.chunked_array([v[:1], v[1:]], pa.int64()),
    "dictionary": lambda v: pa.array(v).dictionary_encode(),
    "arrow decimal": lambda v: pa.array([n and Decimal(n) for n in v], pa.decimal128(9, 2)),
    "arrow-backed": lambda v: pd.Series(v, dtype="int64[pyarrow]"),
    "arrow-backed floats": lambda v: pd.array(v, dtype="float32[pyarrow]"),
    "xarray": lambda v: xr.DataArray(
        np.array(v, float), {"t": range(len(v))}, attrs={"units": "m"}
    ),
    "xarray without labels": lambda v: xr.DataArray(np.array(v, float)),
    "xarray scalars": lambda v: list(xr.DataArray(np.array(v, float))),
    "computed": lambda v: dask.array.from_array(np.array(v, float)).compute(),
    "column": lambda v: Column(np.array(v, float)),
    "masked": lambda v: Masked([n or 99 for n in v], [n is None for n in v]),
    "masked scalars": lambda v: list(Masked([n or 99 for n in v], [n is None for n in v])),
    "masked column": lambda v: MaskedColumn([n or 99 for n in v], mask=[n is None for n in v]),
}


@pytest.mark.parametrize("make_container", CONTAINERS.values(), ids=CONTAINERS)
def test_any_container_fits_like_list(method, make_container):
    line = method(make_container(X), make_container([2, 5, 5, 8]))
    assert line == method(X, [2, 5, 5, 8])
    with_missing = make_container([2, 4, None, 8])
    with assert_raises(ValueError, "y[2] is missing"):
        method(X, with_missing)
    line = method(X, with_missing, missing="drop")
    assert (line.n, line.slope) == (3, 2)
    assert to_optional_floats(line.predict(with_missing)) == [4, 8, None, 16]


@pytest.mark.parametrize("make_container", CONTAINERS.values(), ids=CONTAINERS)
def test_any_container_is_accepted_as_weights_and_rows(make_container):
    with_missing = make_container([2, 4, None, 8])
    expected = fit(X, [2, 5, 5, 8], weights=[2, 4, None, 8], missing="drop")
    assert fit(X, [2, 5, 5, 8], weights=with_missing, missing="drop") == expected
    for method in fit_with_add_pairs, fit_with_add:
        assert method(X, with_missing, missing="drop").to_dict()["n"] == 3


@pytest.mark.parametrize("name", ["arrow", "chunked", "arrow-backed", "xarray", "masked"])
def test_columns_longer_than_one_chunk_fit_exactly(name):
    x, y = list(range(1, 4101)), [*range(2, 8200, 2), None]
    line = fit_with_add_columns(CONTAINERS[name](x), CONTAINERS[name](y), missing="drop")
    assert (line.n, line.slope, line.r) == (4099, 2, 1)


@pytest.mark.parametrize(("name", "call"), SCALAR_PARAMETERS)
def test_scalar_parameter_accepts_library_scalars_but_not_quantities(name, call):
    for one_half in pa.scalar(0.5), xr.DataArray(0.5), Masked(0.5, False):
        assert call(one_half) == call(0.5)
    for library in UNIT_LIBRARIES.values():
        with assert_raises(TypeError, name, "has a unit"):
            call(0.5 * library.m)
    with assert_raises(TypeError, name, ".nominal_value"):
        call(ufloat(0.5, 0.1))


@pytest.mark.parametrize("library", UNIT_LIBRARIES.values(), ids=UNIT_LIBRARIES)
def test_quantities_are_rejected_with_working_suggestion(method, library):
    mixed = [500 * library.m, 1 * library.km, 1500 * library.m, 2 * library.km]
    array = np.array([0.5, 1, 1.5, 2]) * library.km
    suggestion = ".m_as(unit)" if library is PINT else ".to_value(unit)"
    for x in mixed, array:
        with assert_raises(TypeError, "x", "has a unit", suggestion):
            method(x, X)
        with assert_raises(TypeError, "y", "has a unit"):
            method(X, x)
        with assert_raises(TypeError, "x", "has a unit"):
            method(X, Y).predict(x)
        with assert_raises(TypeError, "weights", "has a unit"):
            fit(X, Y, weights=x)
    magnitudes = [eval("value" + suggestion, {"value": value, "unit": "m"}) for value in mixed]
    assert method(magnitudes, X).slope == 1 / 500
    with assert_raises(TypeError, "rows has a unit"):
        fit_rows(np.ones((3, 2)) * library.m)


def test_nested_quantities_are_rejected(method):
    meters = X * astropy.units.m
    for x in (
        Masked(meters),
        np.ma.array(meters),
        np.ma.array(X * unyt.m),
        Column(X, unit="m"),
        xr.DataArray(np.array(X) * PINT.m),
        pd.Series([n * PINT.m for n in X], dtype=object),
        X * astropy.units.dimensionless_unscaled,
    ):
        with assert_raises(TypeError, "x", "has a unit"):
            method(x, Y)
    assert method(Column(X, unit="m").quantity.to_value("cm"), Y).slope == 0.02


def test_values_with_uncertainties_are_rejected(method):
    with assert_raises(TypeError, "y[0]", ".nominal_value"):
        method(X, unumpy.uarray(Y, 0.1))


def test_add_pairs_validates_tables_and_arrays():
    rows, mask = np.array([(1, 2), (2, 4), (3, 99), (4, 8)]), [(0, 0), (0, 0), (0, 1), (0, 0)]
    table = Table(np.ma.array(rows, mask=mask))
    for source in Masked(rows, mask), table, xr.DataArray(np.where(mask, np.nan, rows)):
        assert fit_rows(source, missing="drop").slope == 2
    frame = pd.DataFrame(rows, columns=["x", "y"])
    for source, fragment in [
        (QTable(rows=rows, units=["m", "s"]), "x[0] has a unit"),
        (pa.table(frame), "add_columns"),
        (pa.table(frame).to_struct_array(), "named fields"),
        (xr.Dataset(frame), "add_columns"),
        (dask.dataframe.from_pandas(frame, 2), "add_columns"),
        (dask.array.from_array(rows), ".compute()"),
    ]:
        with assert_raises(TypeError, fragment):
            fit_rows(source)


def test_lazy_columns_are_rejected(method):
    x = dask.dataframe.from_pandas(pd.Series(X), 2)
    y = dask.dataframe.from_pandas(pd.Series(Y, index=[3, 2, 1, 0]), 2, sort=False)
    array = dask.array.from_array(np.array(X))
    for lazy in x, array, xr.DataArray(array):
        with assert_raises(TypeError, "x is lazy", ".compute()"):
            method(lazy, y)
        with assert_raises(TypeError, "x is lazy"):
            method(X, Y).predict(lazy.sum())
    with assert_raises(ValueError, "indexes differ"):
        method(x.compute(), y.compute())
    assert method(*x.compute().align(y.compute(), join="inner")).slope == -2


def test_mismatched_xarray_coordinates_are_rejected(method):
    x, y = xr.DataArray(X, {"t": X}), xr.DataArray(Y, {"t": X[::-1]})
    for other in y, y.to_series():
        with assert_raises(ValueError, "indexes differ", "xarray.align(x, y)", ".to_numpy()"):
            method(x, other)
    assert method(*xr.align(x, y)).slope == -2
    assert method(x, y.to_numpy()).slope == method(x, pd.Series(Y, X)).slope == 2
    assert method(y.t, y).slope == -2


@pytest.mark.parametrize(
    ("column", "error_type", "fragment"),
    [
        (xr.DataArray([X]), ValueError, "shape (1, 4)"),
        (xr.Dataset({"a": ("t", X)}), TypeError, "(Dataset)"),
        (pa.table({"a": X}), ValueError, "shape (4, 1)"),
        (pa.scalar(X), TypeError, "Pass an iterable"),
        (pa.array(list("1234")), TypeError, "Convert text"),
        (pa.array([time(n) for n in X]), TypeError, "datetime.combine"),
        (Time(X, format="mjd"), TypeError, "(Time)"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_invalid_column_error_names_argument(method, column, error_type, fragment):
    with assert_raises(error_type, "x", fragment):
        method(column, Y)


START_SECONDS = 1_767_225_600  # 2026-01-01, in seconds.
TICKS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
ARROW_CONTAINERS = {
    "array": lambda a: a,
    "chunked": lambda a: pa.chunked_array([a[:1], a[1:]]),
    "scalars": list,
    "dictionary": lambda a: a.dictionary_encode(),
    "pandas": lambda a: pd.Series(a, dtype=pd.ArrowDtype(a.type)),
}


@pytest.mark.parametrize("make_container", ARROW_CONTAINERS.values(), ids=ARROW_CONTAINERS)
@pytest.mark.parametrize("resolution", TICKS_PER_SECOND)
def test_arrow_times_keep_full_resolution(make_container, resolution):
    for arrow_type, start in [
        (pa.timestamp(resolution), datetime(2026, 1, 1)),
        (pa.timestamp(resolution, "Asia/Tokyo"), datetime(2026, 1, 1, tzinfo=UTC)),
        (pa.duration(resolution), timedelta(seconds=START_SECONDS)),
    ]:
        x = make_container(
            pa.array(
                [n and START_SECONDS * TICKS_PER_SECOND[resolution] + n for n in (1, 2, None, 4)],
                arrow_type,
            )
        )
        for method in fit, fit_with_add_columns, fit_with_add_pairs, fit_with_rolling:
            line = method(x, [2, 4, 99, 8], per="second", missing="drop")
            assert (line.slope, line.predict(start)) == (2 * TICKS_PER_SECOND[resolution], 0)
            with assert_raises(TypeError, "x", 'per="day"'):
                method(x, Y, missing="drop")


@pytest.mark.parametrize("make_container", ARROW_CONTAINERS.values(), ids=ARROW_CONTAINERS)
@pytest.mark.parametrize("arrow_type", [pa.date32(), pa.date64()])
def test_arrow_dates_are_accepted(make_container, arrow_type):
    x = make_container(pa.array([n and date(2026, 1, n) for n in (1, 2, None, 4)], arrow_type))
    assert str(fit(x, Y, per="day", missing="drop")) == "y = 2 + 2 per day since 2026-01-01"


def test_arrow_nanoseconds_do_not_require_pandas():
    code = (
        "import sys, struct; sys.modules['pandas'] = None; import pyarrow as pa, simplereg;"
        "ticks = pa.py_buffer(struct.pack('2q', 1, 2));"
        "x = pa.Array.from_buffers(pa.timestamp('ns'), 2, [None, ticks]);"
        "print(simplereg.fit(x, [1, 2], per='second').slope)"
    )
    source = Path(simplereg.__file__).parents[1]
    assert float(subprocess.check_output([sys.executable, "-c", code], cwd=source)) == 1e9


def test_xarray_and_astropy_times_are_validated():
    times = np.array([START_SECONDS * 10**9 + n for n in X], "M8[ns]")
    data = xr.DataArray(Y, {"time": times})
    for x in data.time, list(data.time), Column(times), Masked(times, [0, 0, 1, 0]):
        line = fit(x, data, per="second", missing="drop")
        assert (line.slope, line.predict(data.time[1])) == (2e9, 4)
        assert line.n == (3 if isinstance(x, Masked) else 4)
        with assert_raises(TypeError, "x", 'per="day"'):
            fit(x, Y)
    with assert_raises(TypeError, "x[0]", "(Time)", "datetime or timedelta"):
        fit(Time(X, format="mjd"), Y, per="day")
    with assert_raises(TypeError, "per is", "Use a timedelta"):
        fit(times, Y, per=1 * astropy.units.day)


@pytest.mark.parametrize(
    ("name", "output_type"),
    [
        *(("xarray", np.ndarray), ("masked column", np.ndarray), ("arrow-backed", pd.Series)),
        *(("arrow", tuple), ("chunked", tuple)),
    ],
)
def test_per_row_results_use_container_of_input(name, output_type):
    column = CONTAINERS[name]([2, 4, None, 8])
    line = fit(X, column, missing="drop")
    for rows, expected in [
        (line.fitted, [2, 4, None, 8]),
        (line.predict_x(column), [1, 2, None, 4]),
        (line.mean_interval(column).high, [4, 8, None, 16]),
    ]:
        assert (type(rows), to_optional_floats(rows)) == (output_type, expected)


@pytest.mark.parametrize("make_container", ARROW_CONTAINERS.values(), ids=ARROW_CONTAINERS)
@pytest.mark.parametrize(
    ("zone", "expected_time", "expected_equation"),
    [
        ("Asia/Tokyo", "03-05T00:00:00+09:00", "y = 2 + 2 per day since 2026-03-01 Asia/Tokyo"),
        ("-03:00", "03-04T12:00:00-03:00", "y = 3 + 2 per day since 2026-03-01 UTC-03:00"),
        ("UTC", "03-04T15:00:00+00:00", "y = 2.75 + 2 per day since 2026-03-01 UTC"),
    ],
)
def test_arrow_zone_is_used(make_container, zone, expected_time, expected_equation):
    x = make_container(pa.array([None, *TOKYO_MIDNIGHTS], pa.timestamp("us", zone)))
    for method in fit_with_rolling, fit:
        line = method(x, [0, *Y], per="day", missing="drop")
        assert line.as_time(line.predict_x(10)).isoformat() == f"2026-{expected_time}"
    assert str(line) == expected_equation
