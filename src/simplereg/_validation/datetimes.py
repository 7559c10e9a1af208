"""Validation of dates, times and durations, which become exact numbers of nanoseconds."""

from collections.abc import Iterable, Sequence
from datetime import date, datetime, timedelta
from itertools import repeat
from numbers import Number
from operator import countOf
from typing import Any, Literal, SupportsInt

from .._exact.ratio import Ratio
from .._time_scale import EPOCHS, MICROSECOND, SECOND, UNITS, TimeKind, TimeScale
from . import array_adapters, time_adapters
from .scalars import DATE_TEXT_HINT, Value, describe_value, format_location
from .time_adapters import TimeType

Per = (
    Literal["second", "minute", "hour", "day", "week", "month", "quarter", "year", "decade"]
    | timedelta
)
XValue = Value | date | timedelta | SupportsInt  # SupportsInt matches NumPy's times.
XValues = Iterable[XValue]

_BUILTIN_TIME_TYPES = datetime, date, timedelta


def validate_per(per: object) -> TimeScale | None:
    """Return the time scale whose unit is `per`, or None for numeric x."""
    if per is None:
        return None
    if isinstance(per, str) and per in UNITS:
        return TimeScale(UNITS[per])
    length = validate_duration(per, "per")
    if length is None:
        names = ", ".join(f'"{name}"' for name in reversed(UNITS))
        error_type = ValueError if isinstance(per, str) else TypeError
        raise error_type(f"{describe_value(per, 'per')}. Use a timedelta, or one of {names}.")
    return TimeScale(length)


def validate_duration(value: object, name: str) -> int | None:
    """Return the nanoseconds in a positive duration, or None if `value` is not a duration."""
    is_numpy_duration = (
        array_adapters.get_shape(value) == () and array_adapters.get_dtype_kind(value) == "m"
    )
    if not isinstance(value, timedelta) and not is_numpy_duration:
        return None
    length, _ = _convert_time(value, name)
    if not isinstance(length, int) or length <= 0:
        raise ValueError(f"{name} must be a positive integer number of nanoseconds, got {value}.")
    return length


def validate_time(
    value: Any,
    time_scale: TimeScale,
    name: str,
    index: int | None = None,
    time_type: TimeType | None = None,
) -> tuple[Any, TimeScale]:
    """Return the nanoseconds of `value`, or None if missing, and `time_scale` with its kind.

    With `time_type`, the value was exported from an array and is in nanoseconds already.
    """
    nanoseconds, kind = (value, time_type.kind) if time_type else _convert_time(value, name, index)
    if nanoseconds is not None and kind != time_scale.kind:
        time_scale = time_scale.with_kind(kind, format_location(name, index))
    return nanoseconds, time_scale


def validate_times(
    values: Sequence[Any],
    time_scale: TimeScale,
    name: str,
    start: int,
    time_type: TimeType | None,
) -> tuple[Sequence[Any], TimeScale]:
    """Apply `validate_time` to a sequence whose first value has the index `start`."""
    if time_type:
        has_times = any(value is not None for value in values)
        return values, time_scale.with_kind(time_type.kind, name) if has_times else time_scale
    first_type = type(values[0]) if values else object
    is_builtin = first_type in _BUILTIN_TIME_TYPES
    has_batch_conversion = is_builtin or time_adapters.is_pandas_time_type(first_type)
    if has_batch_conversion and countOf(map(type, values), first_type) == len(values):
        _, time_scale = validate_time(values[0], time_scale, name, start)
        assert time_scale.kind
        # One by one, a fit of datetimes is 3.6× slower, and one of pandas Timestamps 11×.
        try:
            if is_builtin:
                return _convert_builtin_times(values, first_type, time_scale.kind), time_scale
            return time_adapters.export_pandas_times(values), time_scale
        except (OverflowError, TypeError):  # The loop below converts it, or finds the index.
            pass
    results = []
    for index, value in enumerate(values, start):
        nanoseconds, time_scale = validate_time(value, time_scale, name, index)
        results.append(nanoseconds)
    return results, time_scale


def attach_zone(time_scale: TimeScale, value: Any, time_type: TimeType | None) -> TimeScale:
    """Return an aware `time_scale` with the zone of a validated `value`, or of its array."""
    zone = time_type.zone if time_type else array_adapters.unwrap_scalar(value, "x").tzinfo
    return time_scale._replace(zone=time_adapters.resolve_zone(zone))


def _convert_time(
    value: Any, name: str, index: int | None = None
) -> tuple[int | Ratio | None, TimeKind | None]:
    """Return the nanoseconds since the epoch, or None if missing, and the kind of time."""
    original = value
    if not isinstance(value, (date, timedelta)):
        value = array_adapters.unwrap_scalar(value, format_location(name, index))
    # NaN and NaT differ from themselves. pandas marks a missing time with either.
    if value is None or (isinstance(value, (float, date)) and value != value):
        return None, None
    if isinstance(value, (date, timedelta)):
        kind = _get_time_kind(value)
        numpy_time = time_adapters.to_numpy_time(value)
        if numpy_time is not None:
            return time_adapters.export_nanoseconds(numpy_time)[0], kind
        base = next(base for base in _BUILTIN_TIME_TYPES if isinstance(value, base))
        return _convert_builtin_times([value], base, kind)[0], kind

    # Only a NumPy scalar remains valid.
    time_type = time_adapters.get_time_type(value)
    if not time_type or array_adapters.get_shape(value) != ():
        raise _make_non_time_error(original if type(value) is Ratio else value, name, index)
    return time_adapters.export_nanoseconds(value)[0], time_type.kind


def _get_time_kind(value: date | timedelta) -> TimeKind:
    if isinstance(value, timedelta):
        return "duration"
    return "aware" if isinstance(value, datetime) and value.utcoffset() is not None else "naive"


def _convert_builtin_times(values: Iterable[Any], base: Any, kind: TimeKind) -> list[int]:
    """Return nanoseconds, using the subtraction of `base`, which a subclass may override."""
    epoch = EPOCHS[kind].date() if base is date else EPOCHS[kind]
    return [
        (delta.days * 86_400 + delta.seconds) * SECOND + delta.microseconds * MICROSECOND
        for delta in map(base.__sub__, values, repeat(epoch))
    ]


def _make_non_time_error(value: object, name: str, index: int | None) -> TypeError:
    hint = (
        "With per=, x takes dates, times or durations: a date, datetime or timedelta, or their "
        "equivalents in NumPy, pandas, polars or pyarrow."
    )
    if isinstance(value, Number):
        hint += (
            " For an x in the unit already, use line.as_time(x). To fit numbers, such as years, "
            'leave per= out, and pass standard_errors="batch-means" to fit or theil_sen, so that '
            "they still allow for autocorrelation."
        )
    elif isinstance(value, (str, bytes)):
        hint = DATE_TEXT_HINT
    elif not array_adapters.has_time_dtype(value):
        hint = time_adapters.get_time_conversion_hint(value) or hint
    return TypeError(f"{describe_value(value, name, index)}. {hint}")
