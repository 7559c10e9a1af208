"""`as_time` and the equation use the zone of the first usable time."""

from datetime import UTC, date, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pandas as pd
import polars as pl
import pytest
from support.entry_points import fit_with_add, fit_with_add_columns, fit_with_rolling
from support.times import PARIS, TOKYO_MIDNIGHTS

from simplereg import fit, lad, rolling, theil_sen

Y = [100, 102, 104, 106]
TOKYO_EQUATION = "y = 100 + 2 per day since 2026-03-01 Asia/Tokyo"
CONTAINERS = {
    "list": list,
    "generator": iter,
    "pandas": pd.Series,
    "index": pd.DatetimeIndex,
    "category": lambda times: pd.Series(times, dtype="category"),
    "timestamps": lambda times: list(pd.DatetimeIndex(times)),
    "polars": pl.Series,
}
parametrize_containers = pytest.mark.parametrize(
    "make_container", CONTAINERS.values(), ids=CONTAINERS
)


@parametrize_containers
def test_as_time_and_equation_use_local_date(make_container):
    for method in fit, theil_sen, lad, fit_with_rolling:
        line = method(make_container(TOKYO_MIDNIGHTS), Y, per="day")
        time = line.as_time(line.predict_x(110))
        assert (time.date(), time.isoformat()) == (date(2026, 3, 6), "2026-03-06T00:00:00+09:00")
        if method is fit_with_rolling:  # Without points, the origin is the midnight nearest x̄.
            assert str(line) == "y = 104 + 2 per day since 2026-03-03 Asia/Tokyo"
        else:
            assert str(line) == TOKYO_EQUATION


def test_equation_names_zone_that_pandas_resolved():
    """Before pandas 3, a zone name gives a pytz zone."""
    line = fit(pd.date_range("2026-03-01", periods=4, tz="Asia/Tokyo"), Y, per="day")
    assert str(line) == TOKYO_EQUATION


@parametrize_containers
def test_as_time_follows_daylight_saving(make_container):
    x = [datetime(2026, 3, day, tzinfo=PARIS) for day in (27, 28, 29, 30)]
    for method in fit, fit_with_rolling:
        line = method(make_container(x), [0, 24, 48, 71], per="hour")
        assert [time.isoformat() for time in line.as_time(line.predict_x([49, 50, 71]))] == [
            "2026-03-29T01:00:00+01:00",
            "2026-03-29T03:00:00+02:00",
            "2026-03-30T00:00:00+02:00",
        ]


@pytest.mark.parametrize(
    ("start", "step_hours", "expected"),
    [
        # The origin is rounded to a midnight that has another UTC offset than the first time.
        ("2026-03-29T09:00+02:00", 48, "y = -8 + 1 per hour since 2026-03-29 Europe/Paris"),
        ("2026-10-25T09:00+01:00", 48, "y = -10 + 1 per hour since 2026-10-25 Europe/Paris"),
        ("2026-03-28T20:00+01:00", 48, "y = 4 + 1 per hour since 2026-03-29 Europe/Paris"),
        ("2026-03-29T03:00+02:00", 1, "y = 0 + 1 per hour since 2026-03-29 03:00:00 Europe/Paris"),
        # 02:30 occurs twice.
        ("2026-10-25T02:30+02:00", 1, "y = 0 + 1 per hour since 2026-10-25 02:30:00 Europe/Paris"),
        ("2026-10-25T02:30+01:00", 1, "y = 0 + 1 per hour since 2026-10-25 02:30:00 CET"),
    ],
)
def test_equation_origin_near_daylight_saving_change(start, step_hours, expected):
    hours = range(0, 4 * step_hours, step_hours)
    x = [(datetime.fromisoformat(start) + timedelta(hours=h)).astimezone(PARIS) for h in hours]
    assert str(fit(x, hours, per="hour")) == expected


def test_equation_origin_is_valid_where_midnight_is_skipped():
    """In Santiago, 2026-09-06 starts at 01:00."""
    zone, hours = ZoneInfo("America/Santiago"), range(0, 192, 48)
    for start in datetime(2026, 9, 5, 22, tzinfo=zone), datetime(2026, 9, 6, 9, tzinfo=zone):
        x = [(start.astimezone(UTC) + timedelta(hours=h)).astimezone(zone) for h in hours]
        line = fit(x, hours, per="hour")
        terms, _, origin = str(line).removesuffix(" America/Santiago").partition(" since ")
        origin = datetime.fromisoformat(origin).replace(tzinfo=zone)
        assert float(terms.split()[2]) == line.predict(origin)


@pytest.mark.parametrize("method", [fit, theil_sen, lad, fit_with_rolling])
def test_dropped_rows_do_not_select_zone(method):
    paris = datetime(2026, 2, 1, tzinfo=PARIS)
    x = [None, paris, *TOKYO_MIDNIGHTS[:3], TOKYO_MIDNIGHTS[3].astimezone(PARIS)]
    line = method(x, [0, None, *Y], per="day", missing="drop")
    assert line.as_time(0).tzinfo == ZoneInfo("Asia/Tokyo")


@pytest.mark.parametrize("make_container", [pd.Series, pl.Series])
def test_column_zone_applies_if_first_time_is_missing(make_container):
    line = fit(make_container([None, *TOKYO_MIDNIGHTS]), [0, *Y], per="day", missing="drop")
    assert str(line) == TOKYO_EQUATION


def test_rows_of_zero_weight_do_not_select_zone():
    paris = TOKYO_MIDNIGHTS[1].astimezone(PARIS)
    x, y = [paris, paris, paris, *TOKYO_MIDNIGHTS], [0, None, 0, *Y]
    line = fit(x, y, weights=[0, 1, 0, 1, 1, 1, 1], per="day", missing="drop")
    assert str(line) == TOKYO_EQUATION


def test_rolling_keeps_zone_of_first_usable_time():
    x = [TOKYO_MIDNIGHTS[0], *(time.astimezone(PARIS) for time in TOKYO_MIDNIGHTS[1:])]
    for options in {"window": 2}, {"x_span": timedelta(2)}:
        lines = filter(None, rolling(x, Y, per="day", **options))
        assert [line.as_time(0).tzinfo for line in lines] == [ZoneInfo("Asia/Tokyo")] * 3


@pytest.mark.parametrize("make_container", [list, pd.Series, pl.Series])
def test_accumulator_stays_in_utc(make_container):
    for method in fit_with_add_columns, fit_with_add:
        line = method(make_container(TOKYO_MIDNIGHTS), Y, per="day")
        assert line.as_time(line.predict_x(110)).isoformat() == "2026-03-05T15:00:00+00:00"
        assert str(line) == "y = 102.75 + 2 per day since 2026-03-02 UTC"


def test_equation_names_fixed_offset():
    x = [time.replace(tzinfo=timezone(timedelta(hours=5.5))) for time in TOKYO_MIDNIGHTS]
    assert str(fit(x, Y, per="day")) == "y = 100 + 2 per day since 2026-03-01 UTC+05:30"


def test_equality_ignores_zone():
    x = [time.astimezone(UTC) for time in TOKYO_MIDNIGHTS]
    for method in fit, theil_sen, lad, fit_with_rolling:
        assert len({method(x, Y, per="day"), method(TOKYO_MIDNIGHTS, Y, per="day")}) == 1


def test_as_time_gives_none_if_local_time_is_out_of_range():
    line = fit(TOKYO_MIDNIGHTS, Y, per="day")
    last_day = (date.max - date(1970, 1, 1)).days
    assert line.as_time(last_day).isoformat() == "9999-12-31T09:00:00+09:00"
    assert line.as_time(last_day + 0.75) is None
