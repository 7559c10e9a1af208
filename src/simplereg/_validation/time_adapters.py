"""Input from other libraries: export of their times and durations as exact nanoseconds."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta, tzinfo
from typing import Any, NamedTuple

from .._exact.ratio import Ratio
from .._time_scale import DAY, MICROSECOND, SECOND, TimeKind
from .array_adapters import get_declared_attribute, has_exact_export, has_time_dtype

# The nanoseconds in each time unit, by its name in NumPy, pandas, polars and pyarrow.
_TICK_LENGTHS: dict[str, int | Ratio] = {
    "W": 7 * DAY,
    "D": DAY,
    "h": 3600 * SECOND,
    "m": 60 * SECOND,
    "s": SECOND,
    "ms": 10**6,
    "us": MICROSECOND,
    "ns": 1,
    "ps": Ratio(1, 10**3),
    "fs": Ratio(1, 10**6),
    "as": Ratio(1, 10**9),
}
_NAT_TICKS = -(2**63)  # NumPy's representation of NaT.


class TimeType(NamedTuple):
    """The kind of time in an array that stores integer ticks."""

    kind: TimeKind
    zone: tzinfo | str | None


def get_time_type(array: object) -> TimeType | None:
    """Return the type of time in an array or a NumPy scalar that stores integer ticks."""
    if not has_exact_export(type(array)):
        return None
    dtype = get_declared_attribute(array, "dtype")
    arrow_type = _get_arrow_time_type(array)
    if arrow_type:  # pyarrow
        is_duration, zone = not hasattr(arrow_type, "tz"), getattr(arrow_type, "tz", None)
    elif hasattr(dtype, "time_unit"):  # polars
        is_duration, zone = not hasattr(dtype, "time_zone"), getattr(dtype, "time_zone", None)
    elif has_time_dtype(array):  # NumPy and pandas
        arrow_type = getattr(dtype, "pyarrow_dtype", None)
        is_arrow_date = arrow_type is not None and not hasattr(arrow_type, "unit")
        if is_arrow_date or hasattr(dtype, "fill_value"):  # These and sparse times export exactly.
            return None
        is_duration, zone = dtype.kind == "m", getattr(arrow_type or dtype, "tz", None)
    else:
        return None
    if is_duration:
        return TimeType("duration", None)
    return TimeType("naive" if zone is None else "aware", zone)


def resolve_zone(zone: tzinfo | str | None) -> tzinfo | None:
    """Convert the zone of another library, or its name, to a standard-library `tzinfo`."""
    # pytz keeps the name in `zone`, and zoneinfo in `key`.
    name = zone if isinstance(zone, str) else getattr(zone, "zone", getattr(zone, "key", None))
    if not name:
        return zone  # type: ignore[return-value]
    from zoneinfo import ZoneInfo  # Deferred, to keep `import simplereg` fast.

    try:
        return datetime.strptime(name, "%z").tzinfo if name[0] in "+-" else ZoneInfo(name)
    except (KeyError, ValueError):  # Arrow accepts any name, such as "utc". Only display uses it.
        return UTC if isinstance(zone, str) else zone


def export_nanoseconds(array: Any) -> list[Any]:
    """Return an array's times as nanoseconds, which conversion to `datetime` would truncate."""
    arrow_type = _get_arrow_time_type(array)
    if arrow_type:
        ticks, length = array.cast("int64").to_pylist(), _TICK_LENGTHS[arrow_type.unit]
    elif hasattr(array.dtype, "time_unit"):  # polars
        ticks, length = array.to_physical().to_list(), _TICK_LENGTHS[array.dtype.time_unit]
    else:
        if hasattr(type(array), "to_numpy"):  # Given a NumPy dtype, pandas converts to UTC.
            array = array.__array__(getattr(array.dtype, "numpy_dtype", None) or array.dtype.base)
        ticks, length = _export_numpy_ticks(array)
    return [None if count is None or count == _NAT_TICKS else count * length for count in ticks]


def is_pandas_time_type(value_type: type) -> bool:
    return has_exact_export(value_type) and value_type.__name__ in ("Timestamp", "Timedelta")


def export_pandas_times(times: Sequence[Any]) -> list[int]:
    """Return nanoseconds. Raise TypeError if only some have a zone, or OverflowError if distant."""
    zones = [time.tzinfo for time in times] if isinstance(times[0], datetime) else []
    if 0 < zones.count(None) < len(zones):
        raise TypeError("Aware and naive times are mixed.")
    return [time.value for time in times]


def to_numpy_time(time: date | timedelta) -> Any:
    """Return a pandas time or duration, which has nanoseconds, as NumPy's. Otherwise None."""
    return time.to_numpy() if hasattr(time, "to_numpy") else None


def get_time_conversion_hint(value: object) -> str | None:
    """Return how to convert a time-like value that is not accepted where it was passed."""
    class_names = {base.__name__ for base in type(value).__mro__}
    if "Period" in class_names:
        return (
            "Convert periods with .to_timestamp(), or a Series of them with .dt.to_timestamp(), "
            'and give the slope a unit, as in per="day".'
        )
    if "Arrow" in class_names:  # From the `arrow` package.
        return 'Pass its .datetime, and give the slope a unit, as in per="day".'
    if type(value).__module__.startswith("cftime"):
        return (
            "cftime calendars have no common unit. Pass decimal years without per=, as from "
            ".dt.decimal_year on an xarray DataArray of these dates."
        )
    if "time" in class_names:
        return 'Add a date with datetime.combine(), and give the slope a unit, as in per="hour".'
    if has_time_dtype(value) or isinstance(value, (date, timedelta)):
        day = 'np.timedelta64(1, "D")' if has_time_dtype(value) else "timedelta(days=1)"
        return (
            'Times can be x where per= gives the slope a unit, as in fit(x, y, per="day"). '
            f"Anywhere else, convert them to numbers, as in (t - t0) / {day}."
        )
    return None


def _export_numpy_ticks(array: Any) -> tuple[list[Any], int | Ratio]:
    """Return the integers of a NumPy time array, and the nanoseconds in one tick."""
    unit = array.dtype.str.partition("[")[2].rstrip("]")  # As in <M8[10ms].
    name = unit.lstrip("0123456789")
    if name not in _TICK_LENGTHS and array.dtype.kind == "M":  # A month or year means its start.
        return _export_numpy_ticks(array.astype("datetime64[D]"))
    ticks = array.astype("int64").reshape(-1).tolist()
    if name not in _TICK_LENGTHS and set(ticks) - {_NAT_TICKS}:  # timedelta64("NaT") has no unit.
        raise ValueError(f"{array.dtype} has no fixed length. Convert it to days or a finer unit.")
    return ticks, _TICK_LENGTHS.get(name, 1) * int(unit.removesuffix(name) or 1)


def _get_arrow_time_type(array: Any) -> Any:
    """Return the type of a pyarrow array of timestamps or durations, or None."""
    arrow_type = array.type if hasattr(type(array), "to_pylist") else None
    return arrow_type if str(arrow_type).startswith(("timestamp", "duration")) else None
