"""The same four x values as days, datetimes and durations, with y values."""

from datetime import UTC, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

DAYS = [20454, 20455, 20457, 20461]  # From 1970 to 2026 are 56 years, with 14 leap days.
TIMES = [datetime(2026, 1, day) for day in (1, 2, 4, 8)]
AWARE = [timestamp.replace(tzinfo=UTC) for timestamp in TIMES]
MIXED_ZONES = [t.astimezone(timezone(timedelta(hours=t.day - 5))) for t in AWARE]
DURATIONS = [timedelta(days) for days in DAYS]
Y = [3, 5, 9, 17]  # y = 3 + 2 per day.
NOISY_Y = [3, 6, 8, 18]
PARIS = ZoneInfo("Europe/Paris")
TOKYO_MIDNIGHTS = [datetime(2026, 3, day, tzinfo=ZoneInfo("Asia/Tokyo")) for day in (1, 2, 3, 4)]
