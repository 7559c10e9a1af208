"""Columns to exact `Sums`, one chunk at a time. This defines the result for every input."""

from functools import reduce
from math import floor, frexp, hypot
from operator import mul

from .column import Column, count_fractional_bits, dot, split_into_chunks
from .expansions import (
    HAS_EXTENDED_PRECISION,
    MAX_EXACT_NORM_IN_ULPS,
    MAX_EXACT_ROW_COUNT,
    sum_by_expansion,
)
from .sums import Sums

# For fewer rows, packed integers are faster. Without expansions, a fit of 100 is 1.3× slower.
_MIN_EXPANSION_ROW_COUNT = 24


def compute_exact_sums(x: Column, y: Column, weights: Column | None = None) -> Sums:
    if len(x.chunks) > 1:
        columns = (x, y, weights) if weights else (x, y)
        return reduce(Sums.merge, map(compute_exact_sums, *map(Column.iter_chunks, columns)))
    if weights:
        return _sum_weighted_integers(x, y, weights)
    if not (x.is_float and y.is_float):
        return _sum_integers(x, y)
    [p], [q] = x.chunks, y.chunks
    if len(p) <= MAX_EXACT_ROW_COUNT or not HAS_EXTENDED_PRECISION:
        return _sum_floats(p, x.norms[0], q, y.norms[0])
    blocks = zip(
        split_into_chunks(p, MAX_EXACT_ROW_COUNT),
        split_into_chunks(q, MAX_EXACT_ROW_COUNT),
        strict=True,
    )
    return reduce(Sums.merge, [_sum_floats(u, hypot(*u), v, hypot(*v)) for u, v in blocks])


def _sum_floats(p: tuple[float, ...], p_norm: float, q: tuple[float, ...], q_norm: float) -> Sums:
    """Use the fastest method that is exact for the range of these values."""
    n = len(p)
    if HAS_EXTENDED_PRECISION and n >= _MIN_EXPANSION_ROW_COUNT:
        p_bits, q_bits = count_fractional_bits(p), count_fractional_bits(q)
        bits = max(p_bits, q_bits)
        # The limit on `bits` keeps products from underflowing, and from overflowing when scaled.
        if bits < 400 and max(p_norm * 2.0**p_bits, q_norm * 2.0**q_bits) < MAX_EXACT_NORM_IN_ULPS:
            x, y, xx, xy, yy = sum_by_expansion(p, p_norm, q, q_norm, 2.0**bits, is_exact=True)
            return Sums(n, n, x, y, xx, xy, yy, 1 << bits, 1 << bits)
    return _sum_packed_floats(p, q, p_norm + q_norm) or _sum_integers(
        Column.from_floats(p), Column.from_floats(q)
    )


def _sum_integers(x: Column, y: Column) -> Sums:
    (p, x_denominator), (q, y_denominator) = x.to_integers(), y.to_integers()
    totals = len(p), sum(p), sum(q), dot(p, p), dot(p, q), dot(q, q)
    return Sums(len(p), *totals, x_denominator, y_denominator)


def _sum_weighted_integers(x: Column, y: Column, weights: Column) -> Sums:
    (p, x_denominator), (q, y_denominator) = x.to_integers(), y.to_integers()
    w, weight_denominator = weights.to_integers()
    wp, wq = list(map(mul, w, p)), list(map(mul, w, q))
    totals = sum(w), sum(wp), sum(wq), dot(wp, p), dot(wp, q), dot(wq, q)
    n = len(w) - w.count(0)
    non_unit_weight_count = n - w.count(weight_denominator)
    return Sums(n, *totals, x_denominator, y_denominator, weight_denominator, non_unit_weight_count)


def _sum_packed_floats(
    x: tuple[float, ...], y: tuple[float, ...], norm_bound: float
) -> Sums | None:
    """Sum floats with one multiplication per point, or return None if their range is too wide.

    Scale a point to integers p and q, and let z = p + q·2**k. Then z² = p² + 2pq·2**k + q²·4**k,
    so for a large enough k, Σz² holds Σp², 2Σpq and Σq² in separate bit fields. This is Kronecker
    substitution. Without it, a fit of 10 floats is 1.2× slower, and a long one on Python 3.11 1.3×.
    """
    fractional_bits = count_fractional_bits(x + y)
    # ‖p‖, ‖q‖ and √n are at most 2**norm_bits.
    norm_bits = fractional_bits + frexp(norm_bound + 32.0)[1]
    k = 2 * norm_bits + 3
    if norm_bound > 1e100 or k + norm_bits > 1023:
        return None
    x_scale, y_scale = 2.0**fractional_bits, 2.0 ** (fractional_bits + k)
    sum_z = sum_zz = 0
    for u, v in zip(x, y):  # noqa: B905  (`strict` costs 2% of a small fit.)
        z = floor(u * x_scale) + floor(v * y_scale)
        sum_z += z
        sum_zz += z * z
    half = 1 << (k - 1)  # Round each field to nearest, because the field below may be negative.
    q = (sum_z + half) >> k
    upper_fields = sum_zz >> k
    qq = (upper_fields + half) >> k
    p, pp, pq = sum_z - (q << k), sum_zz - (upper_fields << k), (upper_fields - (qq << k)) >> 1
    n, denominator = len(x), 1 << fractional_bits
    return Sums(n, n, p, q, pp, pq, qq, denominator, denominator)
