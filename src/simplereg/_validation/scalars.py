"""Validation of one number, which keeps its exact value.

Only known numeric types are accepted. Calling `float()` on any other would round it, and silently
discard a unit, an uncertainty or a currency.
"""

import math
import reprlib
import sys
from collections.abc import Iterable
from decimal import Context, Decimal, Inexact
from typing import Any, SupportsFloat

from .._exact.ratio import Ratio
from . import array_adapters, time_adapters

Value = SupportsFloat | None
Values = Iterable[Value]
Number = int | float | Decimal | Ratio

MAX_MAGNITUDE = int(sys.float_info.max)
_FLOAT_DENOMINATOR: int = 2**1074  # Every float is an integer over this.
_MAX_DENOMINATOR: int = 10**600  # Without a limit, exact arithmetic can take hours.
_BUILTIN_TYPES = (bool, int, float, Decimal, Ratio, type(None))
# A decimal within the limits on magnitude and denominator has fewer digits than this precision.
_DECIMAL_CONTEXT = Context(prec=4000, traps=[Inexact])

_UNWRAP_HINTS = {
    "nominal_value": "its .nominal_value",
    "amount": "its .amount",
    "value": "its .value",
    "item": "its .item()",
    "__float__": "float() of it",
}
DATE_TEXT_HINT = (
    "Convert text to times first, with datetime.fromisoformat(), datetime.strptime() or "
    'pandas.to_datetime(), and give the slope a unit, as in per="day".'
)


def format_location(name: str, index: int | None) -> str:
    return name if index is None else f"{name}[{index}]"


def describe_value(value: object, name: str, index: int | None = None) -> str:
    return f"{format_location(name, index)} is {reprlib.repr(value)} ({type(value).__name__})"


def validate_number(value: Any, name: str, index: int | None = None) -> Number | None:
    """Return the exact value of a finite number within the limits, or None if it is missing."""
    value_type = type(value)
    if value_type is float:
        if math.isinf(value):
            raise ValueError(
                f"{format_location(name, index)} is {value}. Use a finite number"
                + ("." if index is None else ", or None to mark a value as missing.")
            )
        return None if math.isnan(value) else float(value)
    if value_type is Decimal:
        return _validate_decimal(value, name, index)
    if value_type is int or value_type is bool:
        if abs(value) > MAX_MAGNITUDE:
            raise _make_range_error(math.log10(abs(value)), name, index)
        return int(value)
    if value_type is Ratio:
        magnitude, denominator = abs(value.numerator), value.denominator
        if (
            magnitude > MAX_MAGNITUDE * denominator
            or 0 < magnitude * _FLOAT_DENOMINATOR < denominator
        ):
            raise _make_range_error(math.log10(magnitude) - math.log10(denominator), name, index)
        check_denominator(denominator, name, index)
        return Ratio(value.numerator, denominator)
    if value is None:
        return None
    return validate_number(convert_to_builtin(value, name, index), name, index)


def convert_to_builtin(value: Any, name: str, index: int | None = None) -> Any:
    """Return a number of any accepted type as a bool, int, float, Decimal, Ratio or None."""
    builtin_type = array_adapters.get_builtin_type(type(value))
    if builtin_type:
        return builtin_type(value)
    if type(value) not in _BUILTIN_TYPES:
        value = array_adapters.unwrap_scalar(value, format_location(name, index))
    if type(value) in _BUILTIN_TYPES:
        return value
    for base in type(value).__mro__:
        # Importing `fractions` for an isinstance check would double the package's import time.
        is_fraction = (base.__module__, base.__name__) == ("fractions", "Fraction")
        if (is_fraction or base in _BUILTIN_TYPES) and _has_no_extra_attributes(value, base):
            return Ratio(*map(int, value.as_integer_ratio())) if is_fraction else base(value)
    raise _make_non_numeric_error(value, name, index)


def check_text_is_numeric(values: Iterable[Any], name: str, start: int = 0) -> None:
    """Raise for the first text that is not a number. This refines the TypeError of a column.

    One such cell makes a CSV reader keep the whole column as text, so it is the real cause.
    """
    for index, value in enumerate(values, start):
        if isinstance(value, str) and not _is_numeric_text(value):
            raise _make_non_numeric_error(value, name, index) from None


def exceeds_float_range(number: Any) -> bool:
    """Return whether a result of `convert_to_builtin` is infinite, or too large for a float."""
    if isinstance(number, Decimal):  # abs() could overflow, and a comparison with NaN raises.
        return not number.is_nan() and number.copy_abs() > MAX_MAGNITUDE
    return number is not None and abs(number) > MAX_MAGNITUDE


def check_denominator(
    denominator: int, name: str, index: int | None = None, factor_count: int = 1
) -> None:
    if exceeds_denominator_limit(denominator, factor_count):
        raise _make_denominator_error(name, index, factor_count)


def exceeds_denominator_limit(denominator: int, factor_count: int) -> bool:
    """Return whether the denominator of a product of `factor_count` values is too large.

    The power of two that floats need is exempt, so that a float is never the value rejected.
    """
    if denominator <= _MAX_DENOMINATOR:
        return False
    exempt_factor = math.gcd(denominator, _FLOAT_DENOMINATOR**factor_count)
    return bool(denominator // exempt_factor > _MAX_DENOMINATOR**factor_count)


def _has_no_extra_attributes(value: object, base: type) -> bool:
    """Return whether an instance of a subclass of `base` is only a number, or an enum member."""
    if type(value) is base or type(type(value)).__module__ == "enum":
        return True
    has_state = getattr(value, "__dict__", None) or vars(type(value)).get("__slots__")
    return not has_state and all(name.startswith("_") for name in set(dir(value)) - set(dir(base)))


def _validate_decimal(value: Decimal, name: str, index: int | None) -> Number | None:
    if not value.is_finite():
        return None if value.is_nan() else validate_number(float(value), name, index)
    if not value:
        return 0
    # Check the exponent and the digit count first: expanding 1e999999999 would take minutes.
    exponent = value.adjusted()
    if abs(exponent) > 324:
        raise _make_range_error(exponent, name, index)
    try:
        value = _DECIMAL_CONTEXT.plus(value)
    except Inexact:
        raise _make_denominator_error(name, index) from None
    return value if abs(exponent) < 308 else validate_number(Ratio.from_number(value), name, index)


def _make_range_error(log10_magnitude: float, name: str, index: int | None) -> ValueError:
    return ValueError(
        f"{format_location(name, index)} has a magnitude of about 1e{round(log10_magnitude)}, "
        "outside the range of floats, 5e-324 to 1.8e308. Rescale the data."
    )


def _make_denominator_error(name: str, index: int | None, factor_count: int = 1) -> ValueError:
    return ValueError(
        f"{format_location(name, index)} takes the common denominator past the limit of "
        f"{600 * factor_count} digits. Round the values, for example with float()."
    )


def _make_non_numeric_error(value: object, name: str, index: int | None) -> Exception:
    description = describe_value(value, name, index)
    if isinstance(value, (str, bytes, bytearray)):
        return TypeError(f"{description}. {_get_text_conversion_hint(value, name)}")
    hint = time_adapters.get_time_conversion_hint(value)
    if hint:
        return TypeError(f"{description}. {hint}")
    if isinstance(value, complex) or array_adapters.get_dtype_kind(value) == "c":
        return TypeError(f"{description}. Use real numbers, such as its .real or abs().")
    if isinstance(value, Iterable) and array_adapters.get_shape(value) != ():
        if index is None:
            return TypeError(f"{description}. Expected one number here, not a column.")
        return ValueError(
            f"{description}, so the input has a two-dimensional shape. Pass one flat column, "
            "as in [row[0] for row in rows]."
        )
    # Suggest only a conversion that this value supports.
    hints = (hint for attribute, hint in _UNWRAP_HINTS.items() if hasattr(value, attribute))
    hint = next(hints, None)
    return TypeError(
        f"{description}. Expected one number: an int, float, Decimal or Fraction."
        + (f" If its unit, uncertainty or currency does not matter, pass {hint}." if hint else "")
    )


def _get_text_conversion_hint(text: str | bytes | bytearray, name: str) -> str:
    hint = "Convert text to numbers first, with float() or Decimal()."
    if _is_numeric_text(text):
        return f"{hint} Use None for text that is not a number."
    hint = f"It is not a number: correct it, or use None for a missing value. {hint}"
    return f"{hint} Or is it a date? {DATE_TEXT_HINT}" if name == "x" else hint


def _is_numeric_text(text: str | bytes | bytearray) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True
