"""Wrappers of other libraries' columns. Run this file by name, with the `libraries` extra."""

from datetime import UTC, datetime
from io import BytesIO

import arrow
import narwhals as nw
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xarray as xr
from support.entry_points import assert_raises, fit_with_add_columns, fit_with_rolling

from simplereg import fit

Y = [2, 4, 8]
NANOSECONDS = [1_767_225_600 * 10**9 + n for n in (1, 2, 4)]
TIME_METHODS = fit, fit_with_add_columns, fit_with_rolling


def wrap_in_narwhals(column):
    return nw.from_native(column, series_only=True)


def write_periods_to_parquet():
    frame = pd.DataFrame({"x": pd.period_range("2026-01", periods=3, freq="M")})
    return frame.to_parquet()


@pytest.mark.parametrize(
    "x",
    [
        pl.Series(NANOSECONDS).cast(pl.Datetime("ns")),
        pd.Series(pd.to_datetime(NANOSECONDS)),
        pa.chunked_array([NANOSECONDS], pa.timestamp("ns")),
    ],
    ids=["polars", "pandas", "pyarrow"],
)
def test_narwhals_series_keeps_nanoseconds(x):
    for method in TIME_METHODS:
        assert method(wrap_in_narwhals(x), Y, per="second").slope == 2e9


def test_narwhals_series_gets_index_check(method):
    x = pd.Series([1, 2, 4])
    with assert_raises(ValueError, "indexes differ"):
        method(wrap_in_narwhals(x), wrap_in_narwhals(x[::-1]))


def test_narwhals_series_gives_native_container():
    y = pd.Series(Y, index=[7, 8, 9], name="mass")
    line = fit([1, 2, 4], wrap_in_narwhals(y))
    assert line.fitted.to_dict() == {7: 2, 8: 4, 9: 8}
    assert "y: mass" in line.summary()


def test_arrow_extension_type_keeps_nanoseconds():
    storage = pa.array(NANOSECONDS, pa.timestamp("ns"))
    x = pa.ExtensionArray.from_storage(pa.opaque(storage.type, "instant", "test"), storage)
    polars_storage = pl.Series(storage)
    for column in x, polars_storage.ext.to(pl.Extension("test.instant", polars_storage.dtype)):
        for method in TIME_METHODS:
            assert method(column, Y, per="second").slope == 2e9


@pytest.mark.parametrize(
    "read_column",
    [
        lambda file: pq.read_table(file)["x"],
        lambda file: list(pq.read_table(file)["x"]),
        lambda file: pl.read_parquet(file)["x"],
        lambda file: wrap_in_narwhals(pl.read_parquet(file)["x"]),
        lambda file: pd.read_parquet(file, dtype_backend="pyarrow")["x"],
    ],
    ids=["pyarrow", "pyarrow scalars", "polars", "narwhals", "pandas"],
)
def test_periods_from_parquet_are_rejected(method, read_column):
    column = read_column(BytesIO(write_periods_to_parquet()))
    with assert_raises(TypeError, "x", "pandas periods", "read_parquet()", ".dt.to_timestamp()"):
        method(column, Y)


def test_hint_for_periods_from_parquet_works():
    x = pd.read_parquet(BytesIO(write_periods_to_parquet()))["x"].dt.to_timestamp()
    assert fit(x, [0, 31, 59], per="day").slope == 1


@pytest.mark.parametrize("per", [None, "day"])
def test_hint_for_cftime_dates_works(per):
    x = xr.DataArray(xr.date_range("2026", periods=3, freq="YS", calendar="noleap"), dims="time")
    with assert_raises(TypeError, "x[0]", "without per=", ".dt.decimal_year"):
        fit(x, Y, per=per)
    assert fit(x.dt.decimal_year, Y).slope == 3


@pytest.mark.parametrize("per", [None, "day"])
def test_hint_for_arrow_times_works(per):
    x = [arrow.get(datetime(2026, 1, day, tzinfo=UTC)) for day in (1, 2, 4)]
    with assert_raises(TypeError, "x[0]", "its .datetime", 'per="day"'):
        fit(x, Y, per=per)
    assert fit([time.datetime for time in x], Y, per="day").slope == 2


@pytest.mark.parametrize("zone", ["utc", "Z", "UTC"])
def test_arrow_alias_of_utc_is_accepted(zone):
    line = fit(pa.array([1, 2, 4], pa.timestamp("s", zone)), Y, per="second")
    assert line.as_time(1).isoformat() == "1970-01-01T00:00:01+00:00"
