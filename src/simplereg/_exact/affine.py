"""`AffineFunction`: a line with exact coefficients, and its correctly rounded values on columns."""

from collections.abc import Sequence
from math import frexp, lcm, ldexp, nan
from typing import NamedTuple

from .column import Column
from .lazy_ratio import LazyRatio, Rational
from .ratio import NAN, ONE, ZERO, Ratio, divide_to_float

_MAX_SCALAR_ROW_COUNT = 2  # Up to this many rows, evaluating each as a ratio is 2× faster.
_MAX_INTEGER_ROW_COUNT = 50  # Up to this many, integers are faster than floats.
_MAX_MAGNITUDE = 2.0**300  # Between this and its reciprocal, no product overflows or underflows.


class AffineFunction:
    """y = y0 + slope·(x - x0). Predictions, residuals and z-scores are all affine functions."""

    def __init__(self, x0: Rational, y0: Rational, slope: Rational) -> None:
        self.x0 = x0
        self.y0 = y0
        self.slope = slope

    def evaluate(self, x: Rational) -> Rational:
        return self.y0 + self.slope * (x - self.x0)

    def compute_intercept(self) -> Rational:
        return self.y0 - self.slope * self.x0

    def invert(self) -> "AffineFunction":
        """Return the inverse function, which is NaN everywhere if the slope is 0."""
        return AffineFunction(self.y0, self.x0, ONE / self.slope if self.slope else NAN)

    def scale(self, factor: Rational) -> "AffineFunction":
        return AffineFunction(self.x0, factor * self.y0, factor * self.slope)

    def compose(self, inner: "AffineFunction") -> "AffineFunction":
        """Return the function x → self(inner(x))."""
        return AffineFunction(inner.x0, self.evaluate(inner.y0), inner.slope * self.slope)

    def evaluate_column(self, x: Column) -> list[float]:
        """Return the correctly rounded value at each x."""
        if x.length <= _MAX_SCALAR_ROW_COUNT:
            return [float(self.evaluate(x.get_exact_value(index))) for index in range(x.length)]
        return self._round_combination(x, ZERO, x.make_zeros())

    def compute_residuals(self, x: Column, y: Column, factor: Ratio = ONE) -> list[float]:
        """Return factor·(y - ŷ) for each point, correctly rounded."""
        return self.scale(-factor)._round_combination(x, factor, y)

    def compute_exact_residuals(self, x: Column, y: Column) -> tuple[list[int], int]:
        """Return y - ŷ for each point, as numerators and their common denominator."""
        return self.scale(-ONE).combine_exactly(x, ONE, y)

    def combine_exactly(self, x: Column, factor: Ratio, y: Column) -> tuple[list[int], int]:
        """Return self(x) + factor·y for each row, as numerators and their common denominator."""
        (p, x_denominator), (q, y_denominator) = x.to_integers(), y.to_integers()
        coefficients = self.compute_intercept(), self.slope / x_denominator, factor / y_denominator
        ratios = [coefficient.compute_exact().as_integer_ratio() for coefficient in coefficients]
        common = lcm(*[denominator for _, denominator in ratios])
        a, b, c = [numerator * common // denominator for numerator, denominator in ratios]
        return [a + b * u + c * v for u, v in zip(p, q, strict=True)], common

    def _round_combination(self, x: Column, factor: Ratio, y: Column) -> list[float]:
        """Return self(x) + factor·y for each row, correctly rounded."""
        if not (self.y0.is_finite() and self.slope.is_finite()):
            return [nan] * x.length
        # Integer evaluation would force the exact pass of a lazy coefficient.
        is_lazy = LazyRatio in (type(self.x0), type(self.y0), type(self.slope))
        results: list[float] = []
        for x_chunk, y_chunk in zip(x.iter_chunks(), y.iter_chunks(), strict=True):
            rounded = None
            if is_lazy or x_chunk.length > _MAX_INTEGER_ROW_COUNT:
                rounded = self._combine_in_floats(x_chunk, factor, y_chunk)
            if not rounded:
                numerators, denominator = self.combine_exactly(x_chunk, factor, y_chunk)
                rounded = [divide_to_float(numerator, denominator) for numerator in numerators]
            results += rounded
        return results

    def _combine_in_floats(self, x: Column, factor: Ratio, y: Column) -> list[float] | None:
        """Evaluate a chunk in floating point, and recompute ambiguously rounded rows exactly.

        Return None if integers would be faster, because more than 1/8 of a long chunk is ambiguous.
        """
        results: list[float] = [nan] * x.length
        ambiguous_indices: Sequence[int] = range(x.length)
        u, v = _shift_chunk(x), _shift_chunk(y)
        if u and v:
            constant = self.evaluate(u.offset) + factor * v.offset
            results, ambiguous_indices = _evaluate_in_extended_precision(
                constant, self.slope / x.denominator, u, factor / y.denominator, v
            )
        if x.length > _MAX_INTEGER_ROW_COUNT and len(ambiguous_indices) > x.length // 8:
            return None
        for index in ambiguous_indices:
            results[index] = float(
                self.evaluate(x.get_exact_value(index)) + factor * y.get_exact_value(index)
            )
        return results


class _ShiftedChunk(NamedTuple):
    """A chunk's floats or numerators minus an offset, as exact floats."""

    offset: Ratio
    values: Sequence[float]
    bound: float  # A power of two above every |value|.


def _shift_chunk(chunk: Column) -> _ShiftedChunk | None:
    """Subtract the minimum if that is exact, to reduce cancellation. Return None out of range."""
    [values], offset = chunk.chunks, 0
    low, high = (min(values), max(values)) if chunk.norms[0] else (0, 0)
    if not chunk.is_float and high - low >= 2**53:
        return None
    # Floats within a factor of two have an exact difference (Sterbenz).
    if low and (not chunk.is_float or high - low <= min(abs(low), abs(high))):
        values, offset = tuple([value - low for value in values]), low
    magnitude = max(high - offset, offset - low) or 1
    if not 1 / _MAX_MAGNITUDE < magnitude < _MAX_MAGNITUDE:
        return None
    return _ShiftedChunk(
        Ratio.from_number(offset) / chunk.denominator if offset else ZERO,
        values if chunk.is_float else list(map(float, values)),
        _round_up_to_power_of_two(magnitude),
    )


def _evaluate_in_extended_precision(
    a: Rational, b: Rational, u: _ShiftedChunk, c: Rational, v: _ShiftedChunk
) -> tuple[list[float], Sequence[int]]:
    """Return a + b·u + c·v for each row, and the indices at which the rounding is ambiguous.

    Let M be a power of two above every |a| + |b·u| + |c·v|. Each number is split into a high and a
    low part (Rump, Ogita and Oishi, 2008), such that each product of high parts is a multiple of
    2**-51·M and their sum is exact. The other terms total under 3·2**-26·M and are rounded at most
    seven times, which loses under 2**-74·M. If both ends of that error interval round to the same
    float, it is correctly rounded (Ziv's test). Without this, residuals are 2.2× slower.
    """
    terms = (
        (*a.compute_bounds(), 1.0),
        (*b.compute_bounds(), u.bound),
        (*c.compute_bounds(), v.bound),
    )
    magnitude = sum(abs(float(low)) * bound for low, _, bound in terms)
    if not 1 / _MAX_MAGNITUDE < magnitude < _MAX_MAGNITUDE:
        return [nan] * len(u.values), range(len(u.values))
    magnitude = _round_up_to_power_of_two(magnitude)
    error = magnitude * 2.0**-74 + 2 * sum(float(high - low) * bound for low, high, bound in terms)
    a_high, a_low = _split_high_low(terms[0][0], magnitude * 2.0**-51)
    b_high, b_low = _split_high_low(terms[1][0], magnitude / u.bound * 2.0**-25)
    c_high, c_low = _split_high_low(terms[2][0], magnitude / v.bound * 2.0**-25)
    # Adding and subtracting one of these rounds a value to a multiple of 2**-26·bound.
    u_splitter, v_splitter = 1.5 * 2**26 * u.bound, 1.5 * 2**26 * v.bound
    results: list[float] = []
    ambiguous_indices = []
    for p, q in zip(u.values, v.values, strict=True):
        p_high, q_high = p + u_splitter - u_splitter, q + v_splitter - v_splitter
        high = a_high + b_high * p_high + c_high * q_high
        low = a_low + b_high * (p - p_high) + b_low * p + c_high * (q - q_high) + c_low * q
        value = high + (low - error)
        if value != high + (low + error):
            ambiguous_indices.append(len(results))
        results.append(value)
    return results, ambiguous_indices


def _split_high_low(number: Ratio, spacing: float) -> tuple[float, float]:
    """Return the multiple of `spacing` nearest `number`, and the remainder."""
    high = round(float(number) / spacing) * spacing
    return high, float(number - Ratio.from_number(high))


def _round_up_to_power_of_two(magnitude: float) -> float:
    return ldexp(1, frexp(magnitude)[1])
