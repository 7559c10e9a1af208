"""Text output: a line's equation, and the layout of `summary()`."""

from collections.abc import Iterable, Sequence
from datetime import datetime, time, timedelta
from decimal import Decimal
from math import floor, hypot, log10, ulp
from operator import call
from typing import Any, NamedTuple
from unicodedata import category, east_asian_width

from ._exact.affine import AffineFunction
from ._exact.lazy_ratio import Rational
from ._exact.ratio import ZERO, Ratio
from ._time_scale import DAY, MICROSECOND, SECOND, TimeScale

ROUNDING_WARNING = "The residuals are at the rounding level of y, so the tests may mislead."

_FLOAT_DIGITS = 15
_JOINERS = 0x200C, 0x200D
_SUMMARY_WIDTH = 80
_TABLE_HEADER: tuple[str, ...] = (
    "",
    "Estimate",
    "Std. Error",
    "t value",
    "Pr(>|t|)",
    "2.5%",
    "97.5%",
)


class LocationScale(NamedTuple):
    """A central value of x, and the typical deviation from it."""

    location: Rational
    scale: float


def format_equation(line: AffineFunction, x: LocationScale, spec: str) -> str:
    """Return "y = a + b x", with enough digits to reproduce the line, or in the format `spec`."""
    constant_digits, slope_digits = _choose_digit_counts(line, x, ZERO)
    if slope_digits > _FLOAT_DIGITS:  # A float has too few digits, so shift the origin of x.
        origin = choose_decimal_origin(x)
        constant = float(line.evaluate(Ratio.from_number(origin)))
        terms = _format_terms(constant, float(line.slope), constant_digits, 6, spec)
        return f"{terms} ({format_shifted_x(origin)})"
    intercept = None if _is_intercept_negligible(line, x) else float(line.compute_intercept())
    digits = max(constant_digits, slope_digits)
    return _format_terms(intercept, float(line.slope), digits, slope_digits, spec) + " x"


def format_dated_equation(
    line: AffineFunction, x: LocationScale, start: Rational, time_scale: TimeScale, spec: str
) -> str:
    """Return "y = a + b per unit since t", where t is `start` rounded to a day or a second."""
    if float(x.location - start) > 10 * x.scale:  # So distant an origin would cancel digits.
        start = x.location
    unit = time_scale.unit
    resolution = next(t for t in (DAY, SECOND, MICROSECOND) if t <= max(x.scale * unit, 1000))
    # Round in local time. The UTC offset may change between `start` and the result.
    local_start = start * unit + _get_utc_offset(start, time_scale)
    local_origin = floor(local_start / resolution + Ratio(1, 2)) * resolution
    estimate = Ratio(local_origin - _get_utc_offset(start, time_scale), unit)
    nanoseconds = local_origin - _get_utc_offset(estimate, time_scale)
    origin = Ratio(nanoseconds, unit)
    constant_digits, slope_digits = _choose_digit_counts(line, x, origin)
    constant, digits = float(line.evaluate(origin)), max(constant_digits, slope_digits)
    terms = _format_terms(constant, float(line.slope), digits, slope_digits, spec)
    text, since = f"{terms} per {time_scale.format_unit()}", time_scale.to_time(origin)
    if since is None:  # The origin is out of range for Python's types.
        days, remainder = divmod(nanoseconds, DAY)
        epoch = {"naive": "1970-01-01 ", "aware": "1970-01-01 UTC "}.get(time_scale.kind or "", "")
        return (
            f"{text} since {epoch}{days:+} days, {timedelta(microseconds=remainder // MICROSECOND)}"
        )
    if not isinstance(since, datetime):
        return f"{text} since {since}" if since else text
    date_or_time = since.date() if since.time() == time() else since.replace(tzinfo=None)
    zone = f" {time_scale.format_zone(since)}" if since.tzinfo else ""
    return f"{text} since {date_or_time}{_escape_control_characters(zone)}"


def _get_utc_offset(x: Rational, time_scale: TimeScale) -> int:
    """Return the UTC offset of the scale's zone at `x`, in nanoseconds, or 0 if there is none."""
    local_time = time_scale.zone and time_scale.to_time(x)
    return local_time.utcoffset() // timedelta(microseconds=1) * MICROSECOND if local_time else 0


def choose_decimal_origin(x: LocationScale) -> Decimal:
    """Return a decimal with few digits that is within `x.scale` of `x.location`."""
    exponent = floor(log10(max(x.scale, ulp(0))))
    magnitude = abs(x.location)
    if magnitude < 10**21:  # A timestamp is recognizable only without an exponent.
        exponent = min(exponent, 0)
    digits = floor(magnitude / 10**exponent if exponent >= 0 else magnitude * 10**-exponent)
    return Decimal(f"{x.location.sign() * digits}e{exponent}")


def format_shifted_x(origin: Decimal) -> str:
    return f"x {'+' if origin < 0 else '-'} {origin.copy_abs()}"


def format_summary(lines: Iterable[str]) -> str:
    """Join `lines`, wrapping long ones between words."""
    return "\n".join(_wrap_line(_escape_control_characters(line)) for line in lines)


def _wrap_line(line: str) -> str:
    from textwrap import fill  # Deferred, because it imports `re`.

    # `fill` counts characters. So reduce its width until any wide characters fit too.
    wrapped, width = line, _SUMMARY_WIDTH
    while max(map(_measure_width, wrapped.split("\n"))) > _SUMMARY_WIDTH:
        wrapped = fill(line, width, subsequent_indent="  ", break_on_hyphens=False)
        width -= 1
    return wrapped


def _measure_width(text: str) -> int:
    """Return the number of terminal columns: 2 for a wide character, and 0 for a combining mark."""
    if text.isascii():
        return len(text)
    spacing_characters = [c for c in text if category(c) not in ("Mn", "Me", "Cf")]
    return sum(1 + (east_asian_width(c) in ("W", "F")) for c in spacing_characters)


def _escape_control_characters(text: str) -> str:
    """Escape what a terminal would act on instead of showing, as a string literal does."""
    if text.isprintable():
        return text
    return "".join(c if _is_safe_to_print(c) else repr(c)[1:-1] for c in text)


def _is_safe_to_print(character: str) -> bool:
    # Spaces and the two joiners are not "printable", but are ordinary spelling, as in Persian.
    return character.isprintable() or category(character) == "Zs" or ord(character) in _JOINERS


def format_coefficient_table(
    intercept_row: Sequence[float] | None, slope_row: Sequence[float], x_name: str | None
) -> list[str]:
    """Return aligned lines. A row has the estimate, and optionally the rest of `_TABLE_HEADER`."""
    slope_label = _escape_control_characters(x_name or "x")
    if _measure_width(slope_label) > 14:  # The summary's header has a long name in full.
        slope_label = "x"
    values_by_label = [(slope_label, slope_row)]
    if intercept_row:
        values_by_label.insert(0, ("(Intercept)", intercept_row))

    # Drop digits until the table fits.
    for digits in range(6, 0, -1):  # pragma: no branch (one digit always fits)
        number, t = f"{{:.{digits}g}}".format, f"{{:.{min(digits, 4)}g}}".format
        formatters: Any = number, number, t, format_p_value, number, number
        rows = [_TABLE_HEADER[: len(slope_row) + 1]]
        rows += [(label, *map(call, formatters, values)) for label, values in values_by_label]
        label_width, *widths = [
            max(map(_measure_width, cells)) for cells in zip(*rows, strict=True)
        ]
        if label_width + sum(widths) + 2 * len(widths) <= _SUMMARY_WIDTH:
            break
    lines = []
    for label, *cells in rows:
        padding = " " * (label_width - _measure_width(label))
        lines.append("  ".join([label + padding, *map(str.rjust, cells, widths)]))
    return lines


def format_p_value(p: float) -> str:
    return "<1e-300" if p < 1e-300 else f"{p:.3g}"  # Smaller p-values lose digits, and underflow.


def format_unit_note(time_scale: TimeScale) -> str:
    epoch = "a duration of 0" if time_scale.kind == "duration" else "1970-01-01"
    return f"The slope is per {time_scale.format_unit()}, and the intercept is at {epoch}."


def _choose_digit_counts(
    line: AffineFunction, x: LocationScale, origin: Rational
) -> tuple[int, int]:
    """Return digit counts for the constant and the slope that keep 6 of y and 4 of its change."""
    if not line.slope:
        return 6, 6
    # Dividing by the slope puts y in units of x: its change is then `scale`.
    y = float(line.evaluate(x.location) / line.slope)
    location, scale = float(x.location - origin), x.scale
    constant_digits = min(max(6, 4 + _count_extra_digits(y, scale)), _FLOAT_DIGITS)
    return constant_digits, max(
        6 + _count_extra_digits(location, hypot(y, scale)), 4 + _count_extra_digits(location, scale)
    )


def _count_extra_digits(large: float, small: float) -> int:
    """Return log10(|large|/small), rounded and clamped to the range 0 to 20."""
    return round(log10(min(max(1, abs(large) / max(small, ulp(0))), 1e20)))


def _is_intercept_negligible(line: AffineFunction, x: LocationScale) -> bool:
    """Return whether the intercept is 0, or both invisible and within the data's rounding error."""
    intercept = line.compute_intercept()
    if not (intercept and line.slope and x.scale):
        return not intercept
    # The relative rounding error of a point is under 1e-15. Extrapolation to x = 0 magnifies it.
    magnification = 1 + abs(float(x.location)) / x.scale
    tolerance = min(1e-15 * magnification * magnification, 1e-6)
    return abs(float(intercept / line.slope)) / x.scale < tolerance


def _format_terms(
    constant: float | None, slope: float, constant_digits: int, slope_digits: int, spec: str
) -> str:
    slope_spec, constant_spec = spec or f".{slope_digits}g", spec or f".{constant_digits}g"
    if constant is None:
        return f"y = {slope:{slope_spec}}"
    magnitude = format(abs(slope), _remove_sign_option(spec) if spec else slope_spec)
    return f"y = {constant:{constant_spec}} {'-' if slope < 0 else '+'} {magnitude}"


def _remove_sign_option(spec: str) -> str:
    """Remove the sign from a format specification, where it follows any fill and alignment."""
    alignment_end = max(map(spec[:2].rfind, "<>=^")) + 1  # 2 for "*>+8f", and 0 for "+8f".
    return spec[:alignment_end] + spec[alignment_end:].lstrip("+- ")
