"""Each hint in an error message, applied to the value that caused the error."""

import enum
import re
from collections import ChainMap, UserDict
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from io import StringIO
from types import SimpleNamespace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from support.entry_points import assert_raises

from simplereg import Accumulator, deming, fit, rolling, theil_sen


class Money(Decimal):
    currency = "EUR"


@pytest.mark.parametrize(
    "value",
    [
        Money(4),
        SimpleNamespace(nominal_value=4),
        SimpleNamespace(amount=4),
        SimpleNamespace(item=lambda: 4),
        enum.Enum("Size", {"LARGE": 4}).LARGE,
    ],
    ids=repr,
)
def test_hint_for_wrapped_number_works(value):
    with pytest.raises(TypeError) as error:
        fit([1, 2, value], [2, 4, 8])
    hint = re.search(r"pass (?:its (\S+)|(float)\(\) of it)\.$", str(error.value))
    number = float(value) if hint[2] else eval(f"value{hint[1]}")
    assert fit([1, 2, number], [2, 4, 8]).slope == 2


@pytest.mark.parametrize("per", [None, "day"])
def test_object_without_conversion_gets_no_hint(per):
    with pytest.raises(TypeError, match=r"(Fraction|pyarrow)\.$"):
        fit([object()] * 2, [1, 2], per=per)


@pytest.mark.parametrize(
    ("value", "hint", "convert"),
    [
        ("4", "float()", float),
        (b"4", "float()", float),
        (4 + 0j, ".real", lambda value: value.real),
        ([4], "row[0]", lambda row: row[0]),
        (4 + Fraction(1, 3**2000), "float()", float),
    ],
    ids=lambda value: type(value).__name__,
)
def test_hint_for_invalid_value_works(value, hint, convert):
    with pytest.raises((TypeError, ValueError), match=re.escape(hint)):
        fit([1, 2, value], [2, 4, 8])
    assert fit([1, 2, convert(value)], [2, 4, 8]).slope == 2


def test_hint_for_number_on_dated_line_works():
    line = fit([timedelta(1), timedelta(2)], [2, 4], per="day")
    with assert_raises(TypeError, "line.as_time(x)"):
        line.predict(4)
    assert line.predict(line.as_time(4)) == 8


@pytest.mark.parametrize("mapping_type", [UserDict, ChainMap])
def test_hint_for_misordered_mapping_views_works(method, mapping_type):
    a, b = mapping_type({"p": 1, "q": 2, "r": 4}), mapping_type({"r": 8, "p": 2, "q": 4})
    for y in b.values(), dict(b).values():
        with assert_raises(ValueError, "x and y come from mappings", "[b[key] for key in keys]"):
            method(a.values(), y)
    assert method([a[key] for key in a], [b[key] for key in a]).slope == 2
    assert method(b.values(), b.values()).slope == 1


def test_chunk_of_blank_times_has_no_kind_of_time():
    text = "t,y\n2026-01-01T00:00Z,0\n2026-01-02T00:00Z,2\n,5\n,6\n2026-01-05T00:00Z,8\n"
    sums = Accumulator(per="day")
    for chunk in pd.read_csv(StringIO(text), parse_dates=["t"], chunksize=2):
        sums.add_columns(chunk["t"], chunk["y"], missing="drop")
    assert (sums.n, sums.fit().slope) == (3, 2)


@pytest.mark.parametrize(
    "blank",
    [
        np.array([None, None], "M8[s]"),
        np.array([None, None], "m8[s]"),
        pd.Series([pd.NaT, pd.NaT]),
        pl.Series([None, None], dtype=pl.Datetime),
    ],
    ids=["numpy", "durations", "pandas", "polars"],
)
def test_prediction_at_blank_times_is_missing(blank):
    line = fit([datetime(2026, 1, day, tzinfo=UTC) for day in (1, 2)], [1, 2], per="day")
    assert np.isnan(np.asarray(line.predict(blank))).tolist() == [True, True]


def test_float16_scalars_raise_no_overflow_warning():
    x = [1.5, *np.arange(400, 800, dtype="float16")]
    assert fit(x, [2 * float(value) for value in x]).slope == 2


def test_messages_for_options_suggest_nothing_that_fails():
    with pytest.raises(ValueError, match=r"y_error_std is inf\. Use a finite number\.$"):
        fit([1, 2], [1, 2], y_error_std=float("inf"))
    with pytest.raises(TypeError, match=r"lags must be an integer, got '1'\.$"):
        fit([1, 2, 3], [1, 2, 4], standard_errors="newey-west", lags="1")


def test_messages_show_value_as_passed():
    with pytest.raises(ValueError, match=r"x\[1\] is 1700000000000000001, less than"):
        list(rolling([17 * 10**17 + 2, 17 * 10**17 + 1], [1, 2], x_span=5))
    with assert_raises(TypeError, "x[0]", "(longdouble)", "leave per= out"):
        fit([np.longdouble(1) / 3] * 2, [1, 2], per="day")


def test_weight_is_validated_with_infinite_replicates():
    with assert_raises(ValueError, "weight must be greater than 0"):
        fit([1, 2, 3], [1, 2, 4]).x_interval(2, replicates=float("inf"), weight=-1)


@pytest.mark.parametrize("make_column", [list, np.array, pd.Series, pl.Series])
def test_text_column_error_names_first_cell_that_is_not_number(method, make_column):
    cells = ["1.2", "0.8", "<0.5", "n/a", "0.4"]
    with assert_raises(TypeError, "y[2] is '<0.5'", "not a number", "None", "float()"):
        method(range(5), make_column(cells))
    with assert_raises(TypeError, "x[2] is '<0.5'"):
        method(make_column(cells), range(5))
    with pytest.raises(TypeError, match=r"y\[3002\] is '<0.5'(?!.*date)"):
        method(range(3005), make_column(["1"] * 3000 + cells))
    y = [float(cell) if cell[0].isdigit() else None for cell in cells]
    assert method(range(5), y, missing="drop").n == 3


def test_text_cell_is_found_in_csv_rows_and_method_arguments():
    frame = pd.read_csv(StringIO("x,y\n1,\n2,0.8\n3,<0.5\n"))
    with assert_raises(TypeError, "y[2] is '<0.5'"):
        Accumulator().add_pairs(frame.itertuples(index=False))
    with assert_raises(TypeError, "y[2] is '<0.5'"):
        fit([1, 2], [1, 2]).predict_x(frame.y)
    with assert_raises(TypeError, "y[2] is '<0.5'"):
        list(rolling(map(timedelta, frame.x), frame.y, 2, per="day", missing="drop"))


def test_rolling_does_not_read_ahead_to_report_text():
    cells = iter(["1.2", "<0.5"])
    with assert_raises(TypeError, "y[0] is '1.2'", "Use None for text that is not a number"):
        list(rolling(range(2), cells, 2))
    assert list(cells) == ["<0.5"]
    with assert_raises(TypeError, "y[0] is '1'"):
        list(rolling(range(10**18), iter("12"), 2))


def test_hints_for_zero_error_work():
    x, counts = [1, 2, 3, 4], [4, 1, 0, 9]
    with assert_raises(ValueError, "y_error_std[2]", "1 for a count of 0", 'missing="drop"'):
        fit(x, counts, y_error_std=np.sqrt(counts))
    assert fit(x, counts, y_error_std=[2, 1, 1, 3]).n == 4
    assert fit(x, counts, y_error_std=[2, 1, None, 3], missing="drop").n == 3
    with assert_raises(ValueError, "y_error_std must", "leave y_error_std out"):
        fit(x, counts, y_error_std=0)
    with assert_raises(ValueError, "x_error_std must", "use fit(x, y)"):
        deming(x, counts, x_error_std=0, y_error_std=1)
    with assert_raises(ValueError, "weight[1] must", "use None"):
        fit(x, counts).prediction_interval([1, 2], weight=[1, 0])
    assert np.isnan(fit(x, counts).prediction_interval([1, 2], weight=[1, None]).low[1])


@pytest.mark.parametrize("method", [fit, theil_sen])
def test_hint_for_integer_years_keeps_batch_means(method):
    years, y = range(2000, 2012), [1, 2, 4, 5, 5, 4, 3, 4, 6, 8, 9, 9]
    with assert_raises(TypeError, "x[0]", "leave per= out", 'standard_errors="batch-means"'):
        method(years, y, per="decade")
    expected = method(map(timedelta, years), y, per="day").slope_p
    assert method(years, y, standard_errors="batch-means").slope_p == expected
