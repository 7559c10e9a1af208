"""rolling and Accumulator with dates, times and durations as x."""

from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from support.entry_points import (
    assert_raises,
)
from support.times import AWARE, DAYS, DURATIONS, NOISY_Y, TIMES, Y

from simplereg import Accumulator, rolling


@pytest.mark.parametrize("span", [timedelta(3), pd.Timedelta(hours=72), np.timedelta64(3, "D"), 72])
def test_x_span_accepts_durations(span):
    lines = rolling(TIMES, NOISY_Y, x_span=span, per="hour")  # The span is open on the left.
    assert [line and line.slope for line in lines] == [None, 3 / 24, 1 / 24, None]


def test_duration_x_span_is_exact():
    x = [TIMES[0] + timedelta(milliseconds=100 * i) for i in range(60)]
    lines = list(rolling(x, range(60), x_span=timedelta(seconds=1), per="day"))
    assert {(line.n, line.slope) for line in lines[9:]} == {(10, 864_000)}


def test_rolling_rejects_invalid_time_options_and_order():
    with assert_raises(TypeError, "window counts rows", "x_span"):
        rolling(TIMES, Y, timedelta(3), per="day")
    with assert_raises(TypeError, "x_span is a duration", 'per="day"'):
        rolling(DAYS, Y, x_span=timedelta(3))
    with assert_raises(ValueError, "x_span must be a positive"):
        rolling(TIMES, Y, x_span=timedelta(0), per="day")
    with assert_raises(ValueError, "x[1] is 2026-01-04 00:00:00, less than"):
        list(rolling(TIMES[::-1], Y, x_span=3, per="day"))


@pytest.mark.parametrize("invalid", [AWARE[3], "soon"])
def test_rolling_rejects_invalid_time_when_row_is_read(invalid):
    lines = rolling([*TIMES[:2], invalid], Y[:3], 2, per="day")
    assert [next(lines), next(lines).slope] == [None, 2]
    with assert_raises(TypeError, "x[2]"):
        next(lines)


def make_daily_accumulator(x, per="day"):
    accumulator = Accumulator(per=per)
    accumulator.add_columns(x, Y[: len(x)])
    return accumulator


def test_merge_requires_same_time_unit_and_kind():
    early, late = make_daily_accumulator(TIMES[:2]), Accumulator(per=timedelta(hours=24))
    late.add_pairs(zip(TIMES[2:], Y[2:], strict=True))
    empty = Accumulator(per="day")
    assert (
        early + late
        == sum([late, empty, early])
        == sum([early, late], empty)
        == make_daily_accumulator(TIMES)
    )
    for other, error_type, fragment in [
        (make_daily_accumulator(TIMES, "week"), ValueError, "per day and per week"),
        (Accumulator(), ValueError, "numeric x and per day"),
        (make_daily_accumulator(AWARE), TypeError, "Give every time a zone"),
        (make_daily_accumulator(DURATIONS), TypeError, "Subtract a start"),
    ]:
        with assert_raises(error_type, fragment):
            other + early
        with assert_raises(error_type, fragment):
            early += other
    assert early == make_daily_accumulator(TIMES[:2])


def test_accumulator_time_kind_resets_when_empty():
    accumulator = Accumulator(per="day")
    accumulator.add(AWARE[0], 1, weight=0)
    accumulator.add(AWARE[0], None, missing="drop")
    with assert_raises(TypeError, "x[1]"):
        accumulator.add_columns([AWARE[0], 5], [1, 2])
    accumulator.add(TIMES[0], 1)
    with assert_raises(TypeError, "Give every time a zone"):
        accumulator.remove(AWARE[0], 1)
    accumulator.remove(np.datetime64("2026-01-01"), 1)
    assert accumulator == Accumulator(per="day") != Accumulator()
    accumulator.add(DURATIONS[0], 3)
    assert accumulator == make_daily_accumulator(DURATIONS[:1])
