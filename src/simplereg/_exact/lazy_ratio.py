"""`LazyRatio`: a rational number whose exact value is computed only if its bounds are ambiguous.

The design is CGAL's lazy exact number (Pion and Fabri, 2011). Arithmetic propagates an
approximation and an error bound, and records how to compute the exact value. If both ends of the
error interval round or compare alike, so does the exact value; otherwise it is computed. Results
therefore equal those of `Ratio`. Without lazy ratios, a fit of 100,000 floats is 2.3× slower.
"""

from collections.abc import Callable
from functools import partial
from math import frexp
from operator import add, mul, neg, sub, truediv
from typing import Any, TypeAlias, TypeVar

from .ratio import ZERO, OrderedNumber, Ratio

Rational: TypeAlias = "Ratio | LazyRatio"
Rounded = TypeVar("Rounded")

_MAX_RELATIVE_ERROR = 1e30  # A larger bound may have overflowed.
_MIN_RELATIVE_ERROR = 2.0**-200  # Added to a sum's bound, so that it cannot underflow to 0.


class LazyRatio(OrderedNumber):
    """The number approximation·(1 + δ), for some |δ| ≤ relative_error_bound."""

    def __init__(
        self, approximation: Ratio, relative_error_bound: float, compute: Callable[[], Ratio]
    ) -> None:
        self.approximation = approximation
        self.relative_error_bound = relative_error_bound
        self._compute = compute
        self._exact: Ratio | None = None

    @staticmethod
    def from_absolute_error(
        approximation: Ratio, error_bound: float, compute: Callable[[], Ratio]
    ) -> "LazyRatio":
        magnitude = abs(float(approximation))
        if magnitude < error_bound:  # A relative error needs an approximation other than 0.
            return LazyRatio(Ratio.from_number(error_bound), 3.0, compute)
        return LazyRatio(approximation, error_bound / magnitude, compute)

    def compute_exact(self) -> Ratio:
        """Return the exact value. The first call may take an O(n) pass over the points."""
        if self._exact is None:
            self._exact = self._compute()
        return self._exact

    # Arithmetic

    def __add__(self, other: "Rational | int") -> Rational:
        return _add_or_subtract(add, self, other)

    def __sub__(self, other: "Rational | int") -> Rational:
        # Bounds cannot prove that x̄ - x̄ is 0.
        return ZERO if other is self else _add_or_subtract(sub, self, other)

    def __rsub__(self, other: Ratio | int) -> Rational:
        return _add_or_subtract(sub, other, self)

    def __mul__(self, other: "Rational | int") -> Rational:
        if other is ZERO:  # An exact 0, as through the origin, keeps later bounds unambiguous.
            return ZERO
        a_error, (b, b_error) = self.relative_error_bound, _get_approximation(other)
        error = a_error + b_error + a_error * b_error
        return LazyRatio(self.approximation * b, error, partial(_apply_exactly, mul, self, other))

    def __truediv__(self, other: "Rational | int") -> Rational:
        return _divide(self, other)

    def __rtruediv__(self, other: Ratio) -> Rational:
        return _divide(other, self)

    def __neg__(self) -> "LazyRatio":
        compute = partial(_apply_exactly, neg, self)
        return LazyRatio(-self.approximation, self.relative_error_bound, compute)

    __radd__ = __add__
    __rmul__ = __mul__

    def sqrt_to_precision(self, bit_count: int) -> Rational:
        compute = partial(_apply_exactly, Ratio.sqrt_to_precision, self, bit_count)
        if not self.relative_error_bound < 0.5:
            return compute()
        # A square root reduces a relative error. Both this root and the exact one are truncated.
        error = self.relative_error_bound + 2.0 ** (2 - bit_count)
        return LazyRatio(self.approximation.sqrt_to_precision(bit_count), error, compute)

    # Predicates and rounding. Each calls `compute_exact` if the bounds are ambiguous.

    def compute_bounds(self) -> tuple[Ratio, Ratio]:
        """Return a lower and an upper bound of the exact value."""
        if not self.relative_error_bound < _MAX_RELATIVE_ERROR:
            return self.compute_exact().compute_bounds()
        numerator, denominator = self.approximation.numerator, self.approximation.denominator
        # The bound is itself rounded, so double it. A power of two makes the product a shift.
        exponent = frexp(self.relative_error_bound)[1] + 1
        radius = abs(numerator) << exponent if exponent > 0 else -(-abs(numerator) >> -exponent)
        return Ratio(numerator - radius, denominator), Ratio(numerator + radius, denominator)

    def is_finite(self) -> bool:
        return self.approximation.is_finite()

    def sign(self) -> int:
        is_unambiguous = self.relative_error_bound < 0.5
        return (self.approximation if is_unambiguous else self.compute_exact()).sign()

    def __floor__(self) -> int:
        return self._round_with_fallback(Ratio.__floor__)

    def __float__(self) -> float:
        return self._round_with_fallback(Ratio.__float__)

    def sqrt_to_float(self) -> float:
        return self._round_with_fallback(Ratio.sqrt_to_float)

    def sqrt_to_53_bits(self) -> Ratio:
        return self._round_with_fallback(Ratio.sqrt_to_53_bits)

    def _round_with_fallback(self, round_ratio: Callable[[Ratio], Rounded]) -> Rounded:
        """Apply a monotonic rounding to both bounds, and to the exact value if they disagree."""
        low, high = self.compute_bounds()
        rounded = round_ratio(low)
        return rounded if rounded == round_ratio(high) else round_ratio(self.compute_exact())


def divide_by_sqrt(dividend: Rational, radicand: Rational) -> float:
    """Return dividend/√radicand, evaluated as a single square root so that it is rounded once."""
    return dividend.sign() * (dividend * dividend / radicand).sqrt_to_float() + 0.0


def _add_or_subtract(
    operation: Callable[..., Any], first: "Rational | int", second: "Rational | int"
) -> Rational:
    (a, a_error), (b, b_error) = _get_approximation(first), _get_approximation(second)
    left, right = a.numerator * b.denominator, b.numerator * a.denominator
    total, compute = operation(left, right), partial(_apply_exactly, operation, first, second)
    if not total or left.bit_length() > total.bit_length() + 100:  # Complete cancellation.
        return compute()
    error = abs(left / total) * a_error + abs(right / total) * b_error + _MIN_RELATIVE_ERROR
    return LazyRatio(Ratio(total, a.denominator * b.denominator), error, compute)


def _divide(dividend: Rational, divisor: "Rational | int") -> Rational:
    (a, a_error), (b, b_error) = _get_approximation(dividend), _get_approximation(divisor)
    compute = partial(_apply_exactly, truediv, dividend, divisor)
    if not b_error < 0.5:  # The divisor may be 0.
        return compute()
    return LazyRatio(a / b, (a_error + b_error) / (1 - b_error), compute)


def _get_approximation(number: "Rational | int") -> tuple[Ratio, float]:
    """Return the approximation of `number`, and its relative error bound."""
    if isinstance(number, LazyRatio):
        return number.approximation, number.relative_error_bound
    return number if isinstance(number, Ratio) else Ratio(number), 0.0


def _apply_exactly(operation: Callable[..., Ratio], *operands: "Rational | int") -> Ratio:
    return operation(*(v.compute_exact() if isinstance(v, LazyRatio) else v for v in operands))
