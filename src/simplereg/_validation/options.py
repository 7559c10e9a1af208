"""Validation of options: levels, counts, flags and choices."""

import reprlib
from typing import Literal

from .._exact.ratio import Ratio
from .scalars import Value, convert_to_builtin, validate_number

Missing = Literal["raise", "drop"]


def validate_required_number(value: Value, name: str) -> Ratio:
    number = validate_number(value, name)
    if number is None:
        raise ValueError(f"{name} is missing ({value!r}). Pass a number.")
    return Ratio.from_number(number)


def validate_positive(value: Value, name: str, hint: str = "") -> Ratio:
    number = validate_required_number(value, name)
    if number.sign() <= 0:
        raise ValueError(f"{name} must be greater than 0, got {value}. {hint}".rstrip())
    return number


def validate_level(level: Value) -> Ratio:
    number = validate_required_number(level, "level")
    if not 0 < number.numerator < number.denominator:
        raise ValueError(f"level must be between 0 and 1, such as 0.95, got {level}.")
    return number


def validate_count(value: object, name: str, minimum: int) -> int:
    count = value if isinstance(value, str) else convert_to_builtin(value, name)
    if type(count) is not int:
        raise TypeError(f"{name} must be an integer, got {reprlib.repr(value)}.")
    if count < minimum:
        raise ValueError(f"{name} must be at least {minimum}, got {count}.")
    return count


def validate_flag(value: object, name: str) -> bool:
    flag = value if isinstance(value, (bool, str)) else convert_to_builtin(value, name)
    if type(flag) not in (bool, int) or flag not in (0, 1):
        raise ValueError(f"{name} must be True or False, got {reprlib.repr(value)}.")
    return bool(flag)


def should_drop_missing(missing: str) -> bool:
    check_choice(missing, "missing", ("raise", "drop"))
    return missing == "drop"


def check_choice(value: object, name: str, choices: tuple[str, ...]) -> None:
    if not isinstance(value, str) or value not in choices:
        expected = " or ".join(f'"{choice}"' for choice in choices)
        raise ValueError(f"{name} must be {expected}, got {reprlib.repr(value)}.")
