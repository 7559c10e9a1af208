"""Reduction of a series to one point for each of up to 21 bins of x, without sorting."""

from bisect import bisect
from collections.abc import Iterable
from itertools import repeat
from math import lcm
from operator import mul

from .._exact.column import Column, reduce_to_lowest_terms
from .._validation.dataset import Points

_BIN_COUNT = 21  # Odd, so that the middle of a symmetric design is not an edge.
# The edges are at the fractions (s + 3s² - 2s³)/2 of the range, for s = j/21. The widths differ,
# so that no period divides them all and hides its cycle from the means.
_EDGE_NUMERATORS = [
    j * _BIN_COUNT**2 + 3 * j**2 * _BIN_COUNT - 2 * j**3 for j in range(1, _BIN_COUNT)
]
_EDGE_DENOMINATOR = 2 * _BIN_COUNT**3


def compute_batch_means(x: Column, y: Column, weights: Column | None) -> Points:
    """Return the weighted means of x and y, and the mean weight, of each bin that holds a row.

    The total weight would be wrong: more readings of a shared error are no more precise.
    """
    x_terms, x_denominator = x.to_integers()
    y_terms, y_denominator = y.to_integers()
    edges = _compute_bin_edges(min(x_terms), max(x_terms))
    # A value on an edge goes to the bin above.
    bin_indices = list(map(bisect, repeat(edges), x_terms))
    w_terms: Iterable[int] = repeat(1, x.length)
    if weights:
        w_terms, _ = weights.to_integers()  # Their scale cancels in the covariance.
        x_terms, y_terms = list(map(mul, w_terms, x_terms)), list(map(mul, w_terms, y_terms))

    sizes, w_sums, x_sums, y_sums = ([0] * _BIN_COUNT for _ in range(4))
    for index, w, wx, wy in zip(bin_indices, w_terms, x_terms, y_terms, strict=True):
        sizes[index] += 1
        w_sums[index] += w
        x_sums[index] += wx
        y_sums[index] += wy
    return Points(
        _divide_exactly(x_sums, w_sums, x_denominator),
        _divide_exactly(y_sums, w_sums, y_denominator),
        _divide_exactly(w_sums, sizes, 1) if weights else None,
    )


def has_interior_batch(x: Column) -> bool:
    """Return whether any x lies between the first and the last bin, which makes a third batch."""
    numerators, _ = x.to_integers()
    edges = _compute_bin_edges(min(numerators), max(numerators))
    return any(edges[0] <= value < edges[-1] for value in numerators)


def _compute_bin_edges(low: int, high: int) -> list[int]:
    """Return the edges rounded up, which does not change which integers are below them."""
    # Floor division of the negated range rounds up.
    return [low - (low - high) * k // _EDGE_DENOMINATOR for k in _EDGE_NUMERATORS]


def _divide_exactly(sums: list[int], divisors: list[int], denominator: int) -> Column:
    """Return each sum/(divisor·denominator), except for the empty bins, whose divisor is 0."""
    common = lcm(*filter(None, divisors))
    numerators = [a * (common // b) for a, b in zip(sums, divisors, strict=True) if b]
    return Column.from_integers(*reduce_to_lowest_terms(numerators, common * denominator))
