"""The immutable state of an `Accumulator`: its invariants, and its public stored format.

Integers are converted to text through Decimal, which `sys.set_int_max_str_digits` does not limit.
"""

import reprlib
from collections.abc import Mapping
from decimal import Decimal
from typing import Any, NamedTuple

from .._exact.sums import Sums
from .._time_scale import KIND_DESCRIPTIONS, TimeScale
from .._validation.scalars import MAX_MAGNITUDE, check_denominator

MAX_POINT_COUNT = 10**18
_MAX_DIGIT_COUNT = 4000  # Sums within the limits have at most 3,720 digits.
# The stored key of each field of canonical `Sums`.
_FIELDS_BY_KEY = {
    "n": "n",
    "n_weighted": "non_unit_weight_count",
    "denominator": "weight_denominator",
    "sum_w": "w",
    "sum_wx": "x",
    "sum_wy": "y",
    "sum_wxx": "xx",
    "sum_wxy": "xy",
    "sum_wyy": "yy",
}
_KEYS_BY_VERSION = {1: (*_FIELDS_BY_KEY,), 2: (*_FIELDS_BY_KEY, "per_nanoseconds", "times")}


class AccumulatorState(NamedTuple):
    """Canonical sums, so that equal sets of points have equal states, and the unit of x."""

    sums: Sums
    time_scale: TimeScale | None = None

    def merge(self, other: "AccumulatorState", sign: int = 1) -> "AccumulatorState":
        """Add the points of `other` or, with `sign` = -1, subtract them."""
        left, right = self.time_scale, other.time_scale
        if (left and left.unit) != (right and right.unit):
            units = sorted(f"per {s.format_unit()}" if s else "numeric x" for s in (left, right))
            raise ValueError(
                f"Accumulators with different units cannot be merged: {' and '.join(units)}. "
                "Create each with the same per=, including the empty one that a sum starts from."
            )
        sums = self.sums.merge(other.sums, sign)
        check_denominator(sums.weight_denominator, "The added data", factor_count=3)
        if sums.n > MAX_POINT_COUNT:
            raise ValueError(f"An accumulator holds at most 10**18 points, got {sums.n}.")
        if not (left and right):
            return AccumulatorState(sums)
        kind = right.with_kind(left.kind, "One accumulator").kind
        return AccumulatorState(sums, TimeScale(left.unit, kind if sums.n else None))

    def serialize(self) -> dict[str, int | str]:
        stored = {k: str(Decimal(getattr(self.sums, field))) for k, field in _FIELDS_BY_KEY.items()}
        if not self.time_scale:
            return {"version": 1, **stored}
        unit, kind = str(self.time_scale.unit), self.time_scale.kind or "none"
        return {"version": 2, **stored, "per_nanoseconds": unit, "times": kind}

    @staticmethod
    def deserialize(stored: object) -> "AccumulatorState":
        if not isinstance(stored, Mapping):
            raise _make_invalid_state_error(f"it is {reprlib.repr(stored)}, not a dict")
        version: Any = stored.get("version")
        if type(version) in (int, float) and max(_KEYS_BY_VERSION) < version < 1000:
            raise ValueError(
                f"The stored accumulator has format version {version}, and this release reads "
                f"versions up to {max(_KEYS_BY_VERSION)}. Upgrade simplereg-stats."
            )
        if version not in tuple(_KEYS_BY_VERSION) or version is True:
            raise _make_invalid_state_error('"version" is not 1 or 2')
        sums = Sums(**{field: _parse_integer(stored, key) for key, field in _FIELDS_BY_KEY.items()})
        time_scale = _parse_time_scale(stored, sums.n) if version == 2 else None
        keys = _KEYS_BY_VERSION[version]
        if len(stored) > len(keys) + 1:
            raise _make_invalid_state_error(f"it has keys other than version, {', '.join(keys)}")
        if not are_sums_feasible(sums):
            raise _make_invalid_state_error("no points could have these sums")
        return AccumulatorState(Sums(), time_scale).merge(AccumulatorState(sums, time_scale))


def are_sums_feasible(sums: Sums) -> bool:
    """Return whether canonical `sums` satisfy the conditions that hold for any set of points."""
    n, non_unit_weight_count = sums.n, sums.non_unit_weight_count
    denominator = sums.weight_denominator
    if denominator <= 0 or not 0 <= non_unit_weight_count <= n:
        return False
    if not n:
        return sums.w == sums.x == sums.y == sums.xx == sums.xy == sums.yy == 0

    # What remains of Σw after the weights of 1 must suit the number of other weights.
    non_unit_weight = sums.w - (n - non_unit_weight_count) * denominator
    max_weight = non_unit_weight_count * denominator * MAX_MAGNITUDE
    if not (0 < non_unit_weight <= max_weight or non_unit_weight == non_unit_weight_count == 0):
        return False

    # The scatter matrix is positive semidefinite, and its rank is less than n.
    m = sums.to_moments()
    determinant = m.sxx * m.syy - m.sxy * m.sxy  # 0 for collinear points.
    return (
        max(sums.xx, sums.yy) <= sums.w * MAX_MAGNITUDE**2
        and min(m.sxx.sign(), m.syy.sign(), determinant.sign()) >= 0
        and (n > 1 or m.sxx == m.syy == 0)
        and (n > 2 or determinant == 0)
    )


def _parse_integer(stored: Mapping[str, object], key: str) -> int:
    text = stored.get(key)
    digits = text.removeprefix("-") if isinstance(text, str) else ""
    if not (len(digits) <= _MAX_DIGIT_COUNT and digits.isascii() and digits.isdigit()):
        raise _make_invalid_state_error(
            f'"{key}" is not a string that holds an integer of up to 4,000 digits'
        )
    return int(Decimal(str(text)))


def _parse_time_scale(stored: Mapping[str, object], n: int) -> TimeScale:
    unit, times = _parse_integer(stored, "per_nanoseconds"), stored.get("times")
    kind = next((kind for kind in KIND_DESCRIPTIONS if kind == times), None)
    if not 0 < unit < 10**40:
        raise _make_invalid_state_error('"per_nanoseconds" is not the length of a timedelta')
    if (kind is None) if n else times != "none":
        kinds = ", ".join(KIND_DESCRIPTIONS)
        raise _make_invalid_state_error(f'"times" is not one of {kinds}, or "none" with no points')
    return TimeScale(unit, kind)


def _make_invalid_state_error(reason: str) -> ValueError:
    return ValueError(f"The stored accumulator is invalid: {reason}. Pass what to_dict() returned.")
