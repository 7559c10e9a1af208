"""The sums of a chunk of floats as expansions: an estimate plus corrections, all computed in C.

On CPython 3.12+, `math.sumprod` accumulates in three floats and `sum` in two (see Ogita, Rump
and Oishi, 2005), and each rounds only at the end. Given minus the terms of the expansion so far,
each therefore returns the next correction. Below, u = 2**-53, and S bounds the sum of the terms'
magnitudes: S = ‖p‖·‖q‖ for Σpq, and S = √n·‖p‖ for Σp.

One correction gives an approximation, for n ≤ 2**11 rows and norms below 2**200. Underflow
is negligible if the whole column's norm is above 2**-200.

- Σpq. The estimate is within 2**-36·S, so rounding the correction loses at most 2**-89·S. The
  accumulation loses under 2n³u³·S = 2**-125·S. The error is below 2**-88·S.
- Σp. With m terms remaining, the running total is at most √m·‖p‖. The error of each addition is
  under u times that and is retained, and summing those errors loses under 0.41·(nu)²·S. The error
  is below 2**-85·S.

Two corrections give Σpq exactly, if n ≤ 2**9 and each norm is below 2**70 times the ulp of the
column's smallest nonzero value. Let g be the product of those two ulps, so that S < 2**140·g.

- Every product, estimate and partial sum is a multiple of g, so it is exact while below 2**53·g.
- Only the third accumulator can round. It receives two errors of under (i + 1)u²·S at step i, which
  over n + 2 steps total under 1.02·2**18·u²·S < 1.02·2**52·g. So the accumulation is exact.
- The first correction is at most 2**-36·S, and the two additions that round it leave under
  2**-89·S + 2g. That is about 2**51·g, so the second correction equals it exactly.
- For Σp, the second accumulator and the correction are below nu·S, far less than 2**53 ulps.
"""

from itertools import product
from math import floor

from .column import dot

PRODUCT_ERROR, SUM_ERROR = 2.0**-88, 2.0**-85
MAX_NORM = 2.0**200
MAX_EXACT_ROW_COUNT, MAX_EXACT_NORM_IN_ULPS = 512, 2.0**70


def _has_extended_precision() -> bool:
    """Probe each assumption about the platform in the proof above.

    The estimates need no probe: even plain summation of 2**11 terms is within 2**-36·S.
    """
    # `sumprod` gets each product's rounding error from the C library's `fma`, which may be inexact.
    # These factors have 53 bits, and their products need all 106.
    factors = 2**53 - 1, -(3**33), 7**18 * 5, -(2**52 + 2**27 - 1)
    has_exact_products = all(
        dot([float(a), -float(a * b)], [float(b), 1.0]) == a * b - int(float(a * b))
        for a, b in product(factors, repeat=2)
    )
    # Terms this far apart survive only in separate floats, and not in a wider type.
    huge, tiny = 2.0**200, 2.0**-200
    has_three_accumulators = dot([huge, 1.0, tiny, -huge, -1.0], [1.0] * 5) == tiny
    has_compensated_sum = sum([tiny, -1.0], 1.0) == sum([1.0, -1.0], tiny) == tiny
    # The error of an addition is exact only if it rounds once, to nearest. An x87 rounds twice.
    sums = [1.0 + term for term in (2.0**-54, 2.0**-53 + 2.0**-105)]
    rounds_to_nearest = sums == [1.0, 1 + 2.0**-52]
    return (
        has_exact_products and has_three_accumulators and has_compensated_sum and rounds_to_nearest
    )


HAS_EXTENDED_PRECISION = _has_extended_precision()


def sum_by_expansion(
    p: tuple[float, ...],
    p_norm: float,
    q: tuple[float, ...],
    q_norm: float,
    scale: float,
    is_exact: bool,
) -> list[int]:
    """Return Σp, Σq, Σp², Σpq and Σq² in fixed point, with p and q multiplied by `scale`."""
    sum_p, sum_q = sum(p), sum(q)
    pp, pq, qq = p_norm * p_norm, dot(p, q), q_norm * q_norm
    totals = [
        floor(sum_p * scale) + floor(sum(p, -sum_p) * scale),
        floor(sum_q * scale) + floor(sum(q, -sum_q) * scale),
    ]
    # Copy each operand once. Two extra terms subtract the estimate and the first correction.
    left_p, right_p = [*p, 0.0, 0.0], [*p, 1.0, 1.0]
    left_q, right_q = [*q, 0.0, 0.0], [*q, 1.0, 1.0]
    scale *= scale
    for left, right, estimate in (
        (left_p, right_p, pp),
        (left_p, right_q, pq),
        (left_q, right_q, qq),
    ):
        left[-2], left[-1] = -estimate, 0.0
        first = dot(left, right)
        left[-1] = -first
        second = dot(left, right) if is_exact else 0.0
        totals.append(floor(estimate * scale) + floor(first * scale) + floor(second * scale))
    return totals
