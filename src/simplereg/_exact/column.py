"""`Column`: an immutable sequence of validated numbers, stored in chunks."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, compress
from math import floor, frexp, gcd, hypot, inf, sqrt
from operator import mul
from typing import Any

from .ratio import ONE, Ratio

CHUNK_SIZE = 2048  # The error bounds in `expansions` hold up to this size.

if sys.version_info >= (3, 12):
    from itertools import batched
    from math import sumprod
else:

    def batched(values: Sequence[Any], size: int) -> Iterator[tuple[Any, ...]]:
        return (tuple(values[start : start + size]) for start in range(0, len(values), size))

    def sumprod(p: Iterable[Any], q: Iterable[Any]) -> Any:
        return sum(map(mul, p, q))


dot: Any = sumprod  # Σpq, which is an int for ints.


class Column:
    """Finite floats, or integer numerators over a common denominator."""

    def __init__(
        self,
        chunks: list[tuple[Any, ...]],
        norms: list[float],
        is_float: bool,
        denominator: int = 1,
    ) -> None:
        self.chunks = chunks
        self.norms = norms  # The Euclidean norm of each chunk, or inf on overflow.
        self.is_float = is_float
        self.denominator = denominator

    @staticmethod
    def from_values(values: Sequence[Any], is_float: bool, denominator: int = 1) -> "Column":
        chunks = split_into_chunks(values)
        return Column(chunks, list(map(norm, chunks)), is_float, denominator)

    @staticmethod
    def from_floats(values: Sequence[float]) -> "Column":
        return Column.from_values(values, is_float=True)

    @staticmethod
    def from_integers(numerators: Sequence[int], denominator: int = 1) -> "Column":
        return Column.from_values(numerators, is_float=False, denominator=denominator)

    @property
    def length(self) -> int:
        return sum(map(len, self.chunks))

    def to_tuple(self) -> tuple[Any, ...]:
        """Return the floats, or the numerators."""
        return self.chunks[0] if len(self.chunks) == 1 else tuple(chain.from_iterable(self.chunks))

    def with_values(self, values: Sequence[Any]) -> "Column":
        """Return a column of other values that has the same representation."""
        return Column.from_values(values, self.is_float, self.denominator)

    def make_zeros(self) -> "Column":
        return Column([(0.0,) * len(chunk) for chunk in self.chunks], [0.0] * len(self.norms), True)

    def iter_chunks(self) -> Iterator["Column"]:
        for chunk, chunk_norm in zip(self.chunks, self.norms, strict=True):
            yield Column([chunk], [chunk_norm], self.is_float, self.denominator)

    def select_rows(self, selectors: Iterable[object]) -> "Column":
        return self.with_values(tuple(compress(self.to_tuple(), selectors)))

    def get_exact_value(self, index: int) -> Ratio:
        value = self.chunks[index // CHUNK_SIZE][index % CHUNK_SIZE]
        numerator, denominator = value.as_integer_ratio()
        return Ratio(numerator, denominator * self.denominator)

    def find_constant(self) -> Ratio | None:
        """Return the value of every row if all are equal, or else None."""
        first = self.chunks[0][:1]
        is_constant = first and all(chunk == first * len(chunk) for chunk in self.chunks)
        return self.get_exact_value(0) if is_constant else None

    def to_integers(self) -> tuple[Sequence[int], int]:
        """Return numerators and their common denominator."""
        values = self.to_tuple()
        if not self.is_float:
            return values, self.denominator
        fractional_bits = count_fractional_bits(values)
        denominator = 1 << fractional_bits
        if fractional_bits + max(frexp(min(max(self.norms), 1e308))[1], 0) <= 1023:
            scale = float(denominator)
            return [floor(value * scale) for value in values], denominator
        # Scaling in floating point would overflow.
        return [a * denominator // b for a, b in map(float.as_integer_ratio, values)], denominator

    def to_lowest_terms(self) -> tuple[list[int], int]:
        """Return the canonical form, which is the same for equal values of any type."""
        return reduce_to_lowest_terms(*self.to_integers())

    def compute_square_roots(self, factor: Ratio = ONE) -> list[float]:
        """Return √(factor·value) for each value, to a few ulps."""
        factor /= self.denominator
        if self.is_float or max(self.norms) < 1e250:  # So the root of `factor` cannot underflow.
            scale = factor.sqrt_to_float()
            return [sqrt(value) * scale for value in self.to_tuple()]
        return [(factor * numerator).sqrt_to_float() for numerator in self.to_tuple()]


def split_into_chunks(values: Sequence[Any], size: int = CHUNK_SIZE) -> list[tuple[Any, ...]]:
    return [tuple(values)] if len(values) <= size else list(batched(values, size))


def norm(values: Sequence[float]) -> float:
    try:
        return hypot(*values)
    except OverflowError:  # An integer is too large for a float.
        return inf


def reduce_to_lowest_terms(numerators: Sequence[int], denominator: int) -> tuple[list[int], int]:
    divisor = gcd(denominator, *numerators)
    reduced = [numerator // divisor for numerator in numerators] if divisor > 1 else numerators
    return list(reduced), denominator // divisor


def count_fractional_bits(floats: Iterable[float]) -> int:
    """Return k such that every float is a multiple of 2**-k, the ulp of the smallest one."""
    smallest = 2.0**52
    for value in floats:  # Faster than min(map(abs, ...)), because few values pass the test.
        if value < smallest and value > -smallest and value:
            smallest = abs(value)
    return 53 - frexp(smallest)[1]
