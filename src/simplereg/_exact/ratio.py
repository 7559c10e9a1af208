"""`Ratio`, the exact rational number in which formulas are evaluated, and its rounding."""

from decimal import Decimal
from math import gcd, inf, isqrt, nan
from typing import Any, Self


class OrderedNumber:
    """Operators derived from a subclass's arithmetic, `sign` and `is_finite`.

    Infinities and NaN compare as a float's do.
    """

    __slots__ = ()

    def __lt__(self, other: "OrderedNumber | int") -> bool:
        return self._compare(other) < 0

    def __gt__(self, other: "OrderedNumber | int") -> bool:
        return self._compare(other) > 0

    def __eq__(self, other: object) -> bool:
        return isinstance(other, (OrderedNumber, int)) and self._compare(other) == 0

    def __abs__(self) -> Self:
        return -self if self < 0 else self  # type: ignore[operator]

    def __bool__(self: Any) -> bool:
        return self.sign() != 0 or not self.is_finite()

    def _compare(self: Any, other: Any) -> float:
        """Return a number with the sign of self - other, or nan if either operand is NaN."""
        difference = self - other
        sign: int = difference.sign()
        if sign or difference.is_finite():
            return sign
        are_both_infinite = self.sign() and other.sign()
        return float(self.sign() - other.sign()) if are_both_infinite else nan


class Ratio(OrderedNumber):
    """An exact quotient of integers. `float()` rounds it correctly.

    It differs from `Fraction` in two ways. It is not reduced to lowest terms, because the gcds
    would make a small fit 1.5× slower. And division by 0 follows IEEE 754: 1/0 is infinity and
    0/0 is NaN, so an undefined statistic needs no special case. (But inf + inf is NaN.)

    The other operand may be an int, which also has a numerator and a denominator. A `LazyRatio`
    has neither, so Python falls back to its reflected operator.
    """

    __slots__ = ("denominator", "numerator")

    def __init__(self, numerator: int, denominator: int = 1) -> None:
        self.numerator = numerator
        self.denominator = denominator  # Never negative.

    @staticmethod
    def from_number(number: "float | Decimal | Ratio") -> "Ratio":
        return Ratio(*number.as_integer_ratio())

    def as_integer_ratio(self) -> tuple[int, int]:
        divisor = gcd(self.numerator, self.denominator) or 1
        return self.numerator // divisor, self.denominator // divisor

    # Arithmetic

    def __add__(self, other: "Ratio | int") -> "Ratio":
        try:
            numerator = self.numerator * other.denominator + other.numerator * self.denominator
        except AttributeError:
            return NotImplemented
        return Ratio(numerator, self.denominator * other.denominator)

    def __sub__(self, other: "Ratio | int") -> "Ratio":
        try:
            numerator = self.numerator * other.denominator - other.numerator * self.denominator
        except AttributeError:
            return NotImplemented
        return Ratio(numerator, self.denominator * other.denominator)

    def __mul__(self, other: "Ratio | int") -> "Ratio":
        try:
            return Ratio(self.numerator * other.numerator, self.denominator * other.denominator)
        except AttributeError:
            return NotImplemented

    def __truediv__(self, other: "Ratio | int") -> "Ratio":
        try:
            dividend, divisor = self.numerator, other.numerator
        except AttributeError:
            return NotImplemented
        # Sxy and Sxx often have equal denominators, which cancel unless they are 0. Otherwise the
        # slope has twice the digits, and printing the equation is 1.2× slower on Python 3.11.
        if self.denominator != other.denominator or not self.denominator:
            dividend, divisor = dividend * other.denominator, divisor * self.denominator
        return Ratio(dividend, divisor) if divisor >= 0 else Ratio(-dividend, -divisor)

    def __neg__(self) -> "Ratio":
        return Ratio(-self.numerator, self.denominator)

    def __rsub__(self, other: "Ratio | int") -> "Ratio":
        return -self + other

    __radd__ = __add__
    __rmul__ = __mul__

    # The interface shared with `LazyRatio`

    def sign(self) -> int:
        return (self.numerator > 0) - (self.numerator < 0)

    def is_finite(self) -> bool:
        return self.denominator != 0

    def compute_bounds(self) -> tuple[Self, Self]:
        return self, self

    def compute_exact(self) -> Self:
        return self

    def __floor__(self) -> int:
        return self.numerator // self.denominator

    def __float__(self) -> float:
        return divide_to_float(self.numerator, self.denominator)

    def sqrt_to_float(self) -> float:
        """Return the correctly rounded square root. A negative number gives -√|number|."""
        if not self.denominator:
            return float(self)
        significand, exponent = self._sqrt_round_to_odd()
        if exponent < 0:
            return divide_to_float(significand, 1 << -exponent)
        return divide_to_float(significand << exponent, 1)

    def sqrt_to_53_bits(self) -> "Ratio":
        """Return the square root rounded to a float's precision, with an unbounded exponent."""
        if not self.denominator:
            return self
        significand, exponent = self._sqrt_round_to_odd()
        rounded = int(float(significand))
        return Ratio(rounded, 1 << -exponent) if exponent < 0 else Ratio(rounded << exponent)

    def sqrt_to_precision(self, bit_count: int) -> "Ratio":
        """Return the square root truncated to `bit_count` bits or more, and exact if rational."""
        radicand = self.numerator * self.denominator  # √(a/b) = √(ab)/b
        return Ratio(isqrt(radicand << 2 * bit_count), self.denominator << bit_count)

    def _sqrt_round_to_odd(self) -> tuple[int, int]:
        """Return the square root as significand·2**exponent, to 55 bits or more, odd if inexact.

        Rounding that to 53 bits gives the correctly rounded root (Boldo and Melquiond, 2008).
        """
        numerator, denominator = self.numerator, self.denominator
        exponent = (numerator.bit_length() - denominator.bit_length()) // 2 - 56
        if exponent < 0:
            square, remainder = divmod(abs(numerator) << -2 * exponent, denominator)
        else:
            square, remainder = divmod(abs(numerator), denominator << 2 * exponent)
        significand = isqrt(square)
        if remainder or significand * significand != square:
            significand |= 1
        return -significand if numerator < 0 else significand, exponent


ZERO, ONE, NAN = Ratio(0), Ratio(1), Ratio(0, 0)


def divide_to_float(numerator: int, denominator: int) -> float:
    """Return the correctly rounded quotient: ±inf on overflow, and nan for 0/0."""
    try:
        return numerator / denominator + 0.0  # Adding 0.0 normalizes -0.0.
    except (OverflowError, ZeroDivisionError):
        if not numerator:
            return nan
        return inf if (numerator < 0) == (denominator < 0) else -inf
