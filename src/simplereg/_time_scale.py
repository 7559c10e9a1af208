"""`TimeScale`: the unit and the kind of time in which a line measures x."""

from datetime import UTC, datetime, timedelta, tzinfo
from math import floor
from typing import Any, Literal, NamedTuple

from ._exact.lazy_ratio import Rational
from ._exact.ratio import Ratio

TimeKind = Literal["naive", "aware", "duration"]

MICROSECOND, SECOND, DAY = 10**3, 10**9, 86_400 * 10**9  # In nanoseconds.
_YEAR = DAY * 1461 // 4  # The Julian year.
UNITS = {
    "decade": 10 * _YEAR,
    "year": _YEAR,
    "quarter": _YEAR // 4,
    "month": _YEAR // 12,
    "week": 7 * DAY,
    "day": DAY,
    "hour": 3600 * SECOND,
    "minute": 60 * SECOND,
    "second": SECOND,
}
_SUBSECOND_UNITS = {"millisecond": 10**6, "microsecond": MICROSECOND, "nanosecond": 1}
KIND_DESCRIPTIONS: dict[TimeKind, str] = {
    "naive": "a time without a time zone",
    "aware": "a time with a time zone",
    "duration": "a duration",
}
EPOCHS: dict[TimeKind, Any] = {
    "naive": datetime(1970, 1, 1),
    "aware": datetime(1970, 1, 1, tzinfo=UTC),
    "duration": timedelta(0),
}


class TimeScale(NamedTuple):
    """x is the number of units since the epoch: 1970-01-01, or a duration of 0."""

    unit: int  # In nanoseconds.
    kind: TimeKind | None = None  # None until the first time is validated.
    zone: tzinfo | None = None  # The zone in which aware times are shown, if not UTC.

    def to_time(self, x: Rational) -> Any:
        """Return the datetime or timedelta nearest `x`, or None if it is out of range."""
        assert self.kind
        microseconds = floor(x * self.unit / MICROSECOND + Ratio(1, 2))
        try:
            time = EPOCHS[self.kind] + timedelta(microseconds=microseconds)
            return time.astimezone(self.zone) if self.zone else time
        except OverflowError:
            return None

    def format_zone(self, time: datetime) -> str:
        """Return the name of the zone of an aware `time`, such as "Asia/Tokyo" or "UTC"."""
        # Only the abbreviation identifies the second pass through a repeated hour.
        return str(
            (not time.fold and getattr(self.zone, "key", None))
            or time.tzname()
            or time.strftime("%z")
        )

    def format_unit(self) -> str:
        """Return the name of the unit, such as "day" or "15 minutes"."""
        units = (UNITS | _SUBSECOND_UNITS).items()
        name, length = next((name, length) for name, length in units if self.unit % length == 0)
        return name if self.unit == length else f"{self.unit // length} {name}s"

    def with_kind(self, kind: TimeKind | None, location: str) -> "TimeScale":
        """Return this scale with `kind` set. Raise if it already has a different kind."""
        if kind and self.kind and kind != self.kind:
            hint = "Give every time a zone, or none of them."
            if "duration" in (kind, self.kind):
                hint = "Subtract a start time from the times, or add it to the durations."
            raise TypeError(
                f"{location} holds {KIND_DESCRIPTIONS[kind]}, but the other x values hold "
                f"{KIND_DESCRIPTIONS[self.kind]}. {hint}"
            )
        return TimeScale(self.unit, kind or self.kind, self.zone)
