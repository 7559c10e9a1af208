"""Dates, times and durations as x. Expected values come from integer arithmetic."""

import math
import pickle
from datetime import UTC, date, datetime, time, timedelta
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.containers import to_optional_floats
from support.entry_points import (
    assert_raises,
    fit_with_add,
    fit_with_add_columns,
    fit_with_add_pairs,
    fit_with_rolling,
)
from support.oracle import ExactLeastSquares, get_statistics, to_reprs
from support.times import AWARE, DAYS, DURATIONS, MIXED_ZONES, NOISY_Y, PARIS, TIMES, Y

from simplereg import Accumulator, UndefinedLineError, fit, lad, theil_sen

LEAST_SQUARES_ENTRY_POINTS = (
    fit,
    fit_with_add_columns,
    fit_with_add_pairs,
    fit_with_add,
    fit_with_rolling,
)


@pytest.fixture(params=[*LEAST_SQUARES_ENTRY_POINTS, theil_sen, lad])
def method(request):
    return request.param


class DatetimeSubclass(datetime):
    def __sub__(self, other):  # Returns a non-timedelta, as pendulum does.
        return "an interval"


NAIVE_COLUMNS = {
    "datetime": TIMES,
    "date": [timestamp.date() for timestamp in TIMES],
    "subclass": [DatetimeSubclass(2026, 1, timestamp.day) for timestamp in TIMES],
    "mixed": (date(2026, 1, 1), TIMES[1], np.datetime64("2026-01-04"), pd.Timestamp(TIMES[3])),
    "objects": np.array(TIMES),
    "big-endian": np.array(TIMES, ">M8[s]"),
    "index": pd.DatetimeIndex(TIMES),
    "pandas array": pd.array(TIMES),
    "pandas dates": pd.Series(TIMES).dt.date,
    "category": pd.Series(TIMES, dtype="category"),
    "sparse": pd.Series(TIMES, dtype="Sparse[datetime64[ns]]"),
    "polars dates": pl.Series(TIMES).dt.date(),
}
AWARE_COLUMNS = {
    "utc": AWARE,
    "zones": MIXED_ZONES,
    "timestamps": list(pd.DatetimeIndex(AWARE).tz_convert(PARIS)),
    "category": pd.Series(AWARE).dt.tz_convert(PARIS).astype("category"),
}
DURATION_COLUMNS = {"timedelta": DURATIONS, "scalars": list(pd.to_timedelta(DURATIONS))}
for resolution in "D", "h", "m", "s", "ms", "us", "ns", "6h", "25ms":
    NAIVE_COLUMNS[f"numpy {resolution}"] = np.array(TIMES, f"M8[{resolution}]")
    NAIVE_COLUMNS[f"numpy {resolution} scalars"] = list(np.array(TIMES, f"M8[{resolution}]"))
    DURATION_COLUMNS[f"numpy {resolution}"] = np.array(DAYS, "m8[D]").astype(f"m8[{resolution}]")
for resolution in "s", "ms", "us", "ns":
    NAIVE_COLUMNS[f"pandas {resolution}"] = pd.Series(TIMES).dt.as_unit(resolution)
    AWARE_COLUMNS[f"pandas {resolution}"] = (
        pd.Series(AWARE).dt.as_unit(resolution).dt.tz_convert(PARIS)
    )
    DURATION_COLUMNS[f"pandas {resolution}"] = pd.Series(DURATIONS).dt.as_unit(resolution)
for resolution in "ms", "us", "ns":
    NAIVE_COLUMNS[f"polars {resolution}"] = pl.Series(TIMES).dt.cast_time_unit(resolution)
    AWARE_COLUMNS[f"polars {resolution}"] = pl.Series(AWARE).cast(
        pl.Datetime(resolution, "Europe/Paris")
    )
    DURATION_COLUMNS[f"polars {resolution}"] = pl.Series(DURATIONS).dt.cast_time_unit(resolution)


@pytest.mark.parametrize(
    ("x", "start"),
    [
        pytest.param(column, start, id=f"{kind} {name}")
        for kind, start, columns in [
            ("naive", TIMES[0], NAIVE_COLUMNS),
            ("aware", AWARE[0], AWARE_COLUMNS),
            ("duration", DURATIONS[0], DURATION_COLUMNS),
        ]
        for name, column in columns.items()
    ],
)
def test_every_time_container_and_resolution_is_accepted(x, start):
    for method in *LEAST_SQUARES_ENTRY_POINTS, theil_sen, lad:
        line = method(x, Y, per="day")
        assert (line.slope, line.intercept) == (2, 3 - 2 * 20454)
        assert tuple(line.predict(x)) == line.predict(iter(x)) == (3, 5, 9, 17)
        assert line.as_time(20454) == start
        assert line == method([start + (t - TIMES[0]) for t in TIMES], Y, per="day")


@pytest.mark.parametrize(
    ("per", "days"),
    [
        ("second", Fraction(1, 86400)),
        ("minute", Fraction(1, 1440)),
        ("hour", Fraction(1, 24)),
        ("week", 7),
        ("month", Fraction(1461, 48)),
        ("quarter", Fraction(1461, 16)),
        ("year", Fraction(1461, 4)),
        ("decade", Fraction(14610, 4)),
        (timedelta(minutes=15), Fraction(1, 96)),
        (np.timedelta64(2, "W"), 14),
        (pd.Timedelta(7, "ns"), Fraction(7, 86400 * 10**9)),
    ],
    ids=str,
)
def test_slope_scales_with_time_unit(method, per, days):
    line = method(TIMES, Y, per=per)
    assert (line.slope, line.intercept) == (float(2 * days), 3 - 2 * 20454)


@given(st.lists(st.tuples(st.datetimes(), st.integers(-99, 99)), min_size=3, max_size=6))
def test_datetimes_convert_exactly(rows):
    times, y = zip(*rows, (datetime.min, 0), (datetime.max, 1), strict=True)
    hours = [
        (t.toordinal() - 719163) * 24
        + t.hour
        + Fraction((t.minute * 60 + t.second) * 10**6 + t.microsecond, 3600 * 10**6)
        for t in times
    ]
    expected = to_reprs(ExactLeastSquares(hours, y).compute_statistics())
    for method in LEAST_SQUARES_ENTRY_POINTS:
        line = method(times, y, per="hour", standard_errors="classical")
        assert get_statistics(line) == expected
    assert line.as_time(hours) == times


NANOSECONDS = np.array([1_767_225_600 * 10**9 + ticks for ticks in (1, 2, 4, 8)])
NANOSECOND_COLUMNS = {
    "numpy": NANOSECONDS.astype("M8[ns]"),
    "numpy durations": NANOSECONDS.astype("m8[ns]"),
    "masked": np.ma.array(NANOSECONDS.astype("M8[ns]")),
    "pandas": pd.Series(NANOSECONDS.astype("M8[ns]")),
    "pandas aware": pd.to_datetime(NANOSECONDS, utc=True).tz_convert(PARIS),
    "pandas durations": pd.to_timedelta(NANOSECONDS),
    "category": pd.Categorical(NANOSECONDS.astype("M8[ns]")),
    "polars": pl.Series(NANOSECONDS).cast(pl.Datetime("ns")),
    "polars aware": pl.Series(NANOSECONDS).cast(pl.Datetime("ns", "Europe/Paris")),
    "polars durations": pl.Series(NANOSECONDS).cast(pl.Duration("ns")),
}


@pytest.mark.parametrize("x", NANOSECOND_COLUMNS.values(), ids=NANOSECOND_COLUMNS)
def test_nanoseconds_are_preserved(x):
    for method in fit, theil_sen, lad, fit_with_add_columns, fit_with_rolling:
        line = method(x, Y, per="second")
        assert (line.slope, tuple(line.predict(x))) == (2e9, (3, 5, 9, 17))
    if not isinstance(x, pl.Series):  # Iterating a polars Series truncates to microseconds.
        assert (
            fit_with_add_pairs(x, Y, per="second").slope
            == fit_with_add(x, Y, per="second").slope
            == 2e9
        )


def test_record_arrays_preserve_nanoseconds():
    accumulator = Accumulator(per="second")
    accumulator.add_pairs(np.rec.fromarrays([NANOSECONDS.astype("M8[ns]"), Y]))
    assert accumulator.fit().slope == 2e9


@pytest.mark.parametrize(("resolution", "slope"), [("ps", 2e12), ("fs", 2e15), ("as", 2e18)])
def test_subnanosecond_resolutions_are_preserved(method, resolution, slope):
    assert method(np.array([1, 2, 4, 8], f"m8[{resolution}]"), Y, per="second").slope == slope


def test_numpy_month_or_year_converts_to_its_start(method):
    assert method(np.array(["2026-02", "2026-03"], "M8[M]"), [0, 56], per="day").slope == 2
    assert method(np.array(["2024", "2025"], "M8[Y]"), [0, 732], per="day").slope == 2
    with assert_raises(ValueError, "timedelta64[M] has no fixed length"):
        method(np.array([1, 2], "m8[M]"), [0, 1], per="day")


@pytest.mark.parametrize("make_container", [list, iter, pd.Series, pl.Series, pd.DatetimeIndex])
def test_time_columns_longer_than_one_chunk_are_validated(make_container):
    n = 4100
    x, y = [TIMES[0] + timedelta(hours=i) for i in range(n)], [i * i for i in range(n)]
    for method in fit, fit_with_add_columns, fit_with_add_pairs:
        assert method(make_container(x), y, per="hour").slope == n - 1
        with assert_raises(TypeError, "x[4099] holds a time with a time zone"):
            method([*x[:-1], AWARE[0]], y, per="hour")


TIMES_WITH_MISSING = [TIMES[0], None, *TIMES[2:]]
COLUMNS_WITH_MISSING_VALUE = {
    "None": TIMES_WITH_MISSING,
    **{
        repr(missing_value): [TIMES[0], missing_value, *TIMES[2:]]
        for missing_value in (math.nan, pd.NaT, pd.NA, np.datetime64("NaT", "s"), np.ma.masked)
    },
    "numpy": np.array(TIMES_WITH_MISSING, "M8[ns]"),
    "numpy durations": np.array([DURATIONS[0], None, *DURATIONS[2:]], "m8[us]"),
    "NaT in months": [DURATIONS[0], np.timedelta64("NaT", "M"), *DURATIONS[2:]],
    "masked": np.ma.array(np.array(TIMES, "M8[ns]"), mask=[0, 1, 0, 0]),
    "pandas": pd.Series(TIMES_WITH_MISSING),
    "pandas aware": pd.Series(TIMES_WITH_MISSING).dt.tz_localize(UTC),
    "category": pd.Series(TIMES_WITH_MISSING, dtype="category"),
    "polars": pl.Series(TIMES_WITH_MISSING),
    "polars dates": pl.Series(TIMES_WITH_MISSING).dt.date(),
}


@pytest.mark.parametrize("x", COLUMNS_WITH_MISSING_VALUE.values(), ids=COLUMNS_WITH_MISSING_VALUE)
def test_nat_is_missing_value(method, x):
    with pytest.raises(ValueError, match=r"x(\[1\])? is missing"):
        method(x, Y, per="day")
    line = method(x, [3, 999, 9, 17], per="day", missing="drop")
    assert (line.n, line.slope, line.intercept) == (3, 2, 3 - 2 * 20454)
    assert to_optional_floats(line.predict(x)) == [3, None, 9, 17]
    assert math.isnan(line.predict(list(x)[1]))


def test_empty_time_column_raises_undefined_line_error():
    for x in [], [None, pd.NaT], np.array([], "M8[s]"):
        with pytest.raises(UndefinedLineError, match="got 0"):
            fit(x, Y[: len(x)], per="day", missing="drop")


@pytest.mark.parametrize("make_container", [list, iter, pd.Series, pl.Series])
def test_daylight_saving_transition_uses_elapsed_time(method, make_container):
    spring = [datetime(2026, 3, 29, hour, tzinfo=PARIS) for hour in (0, 1, 3, 4)]
    line = method(make_container(spring), [0, 1, 2, 3], per="hour")
    assert (line.slope, line.predict(datetime(2026, 3, 30, tzinfo=PARIS))) == (1, 23)
    ambiguous = [datetime(2026, 10, 25, 2, 30, tzinfo=PARIS, fold=fold) for fold in (0, 1)]
    assert method(ambiguous, [0, 1], per="hour").slope == 1
    assert method([t.replace(tzinfo=None) for t in spring], [0, 1, 3, 4], per="hour").slope == 1


@pytest.mark.parametrize(
    ("first", "last", "fragment"),
    [
        (TIMES, AWARE[3], "Give every time a zone"),
        (AWARE, TIMES[3], "Give every time a zone"),
        (AWARE, date(2026, 1, 8), "Give every time a zone"),
        (list(map(pd.Timestamp, AWARE)), pd.Timestamp(TIMES[3]), "Give every time a zone"),
        (AWARE, np.datetime64("2026-01-08"), "Give every time a zone"),
        (TIMES, DURATIONS[3], "Subtract a start"),
        (DURATIONS, pd.Timestamp(0), "Subtract a start"),
        (TIMES, 20461, "leave per= out"),
        (DURATIONS, np.float64(1), "leave per= out"),
        (TIMES, np.array(TIMES, "M8[s]"), "x takes dates"),
        (TIMES, "2026-01-08", "fromisoformat"),
        (TIMES, time(8), "datetime.combine"),
        (TIMES, pd.Period("2026-01"), "to_timestamp"),
    ],
)
def test_mixed_time_kinds_are_rejected(method, first, last, fragment):
    with assert_raises(TypeError, "x" if method is fit_with_add else "x[3]", fragment):
        method([*first[:3], last], Y, per="day")


def test_per_is_required_for_times_and_applies_only_to_x(method):
    for x in TIMES, DURATIONS, np.array(TIMES, "M8[ns]"), pd.Series(AWARE), pl.Series(TIMES):
        with assert_raises(TypeError, "x", 'per="day"'):
            method(x, Y)
        with assert_raises(TypeError, "y", "convert them to numbers"):
            method(TIMES, x, per="day")
    for x in DAYS, range(4), np.array(DAYS), pd.Series(DAYS, dtype=float), pl.Series(DAYS):
        with assert_raises(TypeError, "x", "leave per= out"):
            method(x, Y, per="day")


@pytest.mark.parametrize(
    ("per", "error_type", "fragment"),
    [
        ("Quarter", ValueError, '"month", "quarter", "year", "decade"'),
        (np.timedelta64(1, "M"), ValueError, "no fixed length"),
        ("days", ValueError, '"hour", "day", "week"'),
        (86400, TypeError, "Use a timedelta"),
        (TIMES[0], TypeError, "Use a timedelta"),
        (timedelta(0), ValueError, "per must be a positive"),
        (timedelta(-1), ValueError, "per must be a positive"),
        (np.timedelta64("NaT", "s"), ValueError, "per must be a positive"),
        (np.timedelta64(1, "ps"), ValueError, "integer number of nanoseconds"),
    ],
)
def test_invalid_time_unit_is_rejected(method, per, error_type, fragment):
    with assert_raises(error_type, fragment):
        method(TIMES, Y, per=per)


@pytest.mark.parametrize(
    "t",
    [
        np.array(TIMES_WITH_MISSING, "M8[ns]"),
        pd.Series(TIMES_WITH_MISSING),
        pd.Series(TIMES_WITH_MISSING).dt.tz_localize(UTC),
        pl.Series(TIMES_WITH_MISSING),
    ],
    ids=["numpy", "pandas", "aware", "polars"],
)
def test_suggested_conversion_for_times_in_y_works(t):
    with pytest.raises(TypeError) as error:
        fit(Y, t, missing="drop")
    suggestion = str(error.value).rpartition("as in ")[2].removesuffix(".")
    days = eval(suggestion, {"t": t, "t0": t[0], "np": np, "timedelta": timedelta})
    assert fit(Y, days, missing="drop").slope == pytest.approx(0.5, rel=1e-14)


@pytest.mark.parametrize(
    ("x", "fragment", "convert"),
    [
        (["2026-01-01", "2026-01-03"], "datetime.fromisoformat()", datetime.fromisoformat),
        (["Jan 1, 2026", "Jan 3, 2026"], "pandas.to_datetime()", pd.to_datetime),
        (["1.1.26", "3.1.26"], "datetime.strptime()", lambda t: datetime.strptime(t, "%d.%m.%y")),
        (pd.period_range("2026", periods=2, freq="2D"), ".to_timestamp()", pd.Period.to_timestamp),
    ],
)
@pytest.mark.parametrize("per", [None, "day"])
def test_suggested_conversion_for_strings_and_periods_works(x, fragment, convert, per):
    with assert_raises(TypeError, "x[0]", fragment, 'per="day"'):
        fit(x, [1, 5], per=per)
    assert fit(map(convert, x), [1, 5], per="day").slope == 2


def test_suggested_conversion_for_months_works():
    months = pd.Series(pd.period_range("2026-01", periods=2, freq="M"))
    with assert_raises(TypeError, ".dt.to_timestamp()"):
        fit(months, [0, 31], per="month")
    assert fit(months.dt.to_timestamp(), [0, 31], per="month").slope == 30.4375


def test_time_unit_and_kind_affect_equality(method):
    line = method(TIMES, Y, per="day")
    assert line == method(TIMES, Y, per=timedelta(hours=24))
    assert line not in (
        method(DAYS, Y),
        method(AWARE, Y, per="day"),
        method(DURATIONS, Y, per="day"),
    )
    assert pickle.loads(pickle.dumps(line)).predict(TIMES[1]) == 5


@pytest.mark.parametrize("kind", ["ar1", "newey-west"])
def test_time_series_errors_require_time_order(kind):
    options = {"standard_errors": kind, "missing": "drop"}
    line = fit(TIMES, NOISY_Y, per="day", **options)
    assert line.slope_stderr == fit(DAYS, NOISY_Y, **options).slope_stderr
    with assert_raises(ValueError, "x[4] repeats", kind, "batch-means"):
        fit([*TIMES, TIMES[3]], [*NOISY_Y, 15], per="day", **options)
    shuffled = [TIMES[0], None, TIMES[2], None, TIMES[1], TIMES[3]]
    with assert_raises(ValueError, "x[4] is earlier", kind, "sort"):
        fit(shuffled, range(6), per="day", **options)
    assert fit(TIMES[::-1], Y[::-1], per="day", standard_errors="hc3").slope == 2


@pytest.mark.parametrize("convert", [pd.to_datetime, pd.to_timedelta])
def test_sparse_times_with_time_as_fill_value_are_accepted(convert):
    times = convert([1, 2, None, 4], unit="D")
    x = pd.Series(pd.arrays.SparseArray(times.to_numpy(), fill_value=times[0]))
    line = fit(x, [2, 4, 0, 8], per="day", missing="drop")
    assert (line.n, line.slope) == (3, 2)


def test_list_of_pandas_times_keeps_nanoseconds_and_distant_years():
    start = pd.Timestamp("2026-01-01", tz="Asia/Tokyo")
    times = [start + pd.Timedelta(k, "ns") for k in (1, 2, 4)]
    assert fit(times, [2, 4, 8], per="second").slope == 2e9
    assert fit([time - start for time in times], [2, 4, 8], per="second").slope == 2e9
    distant = [pd.Timestamp(np.datetime64(f"3000-01-0{day}", "s")) for day in (1, 2, 4)]
    assert fit(distant, [2, 4, 8], per="day").slope == 2
    with pytest.raises(TypeError, match=r"x\[2\] holds a time without a time zone"):
        fit([*times[:2], pd.Timestamp("2026-01-02")], [2, 4, 8], per="day")
