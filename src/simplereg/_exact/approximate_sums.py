"""Columns to `Moments`: lazy ratios from approximate sums where that is faster, or else exact."""

from functools import partial
from math import frexp, hypot, inf, sqrt

from . import expansions
from .column import Column
from .exact_sums import compute_exact_sums
from .expansions import MAX_NORM, PRODUCT_ERROR, SUM_ERROR, sum_by_expansion
from .lazy_ratio import LazyRatio, Rational
from .ratio import Ratio
from .sums import Moments, Sums

# For fewer rows, arithmetic on error bounds costs more than approximate sums save.
_MIN_ROW_COUNT = 250 if expansions.HAS_EXTENDED_PRECISION else inf


class _OutOfRangeError(Exception):
    """The data violates an assumption of the error bounds."""


def compute_moments(x: Column, y: Column, weights: Column | None = None) -> Moments:
    common_weight = weights and weights.find_constant()
    if common_weight:  # Equal weights only scale the sums, and unweighted sums are faster.
        return compute_moments(x, y).with_weight(common_weight)
    # For two integer columns, exact sums are faster than conversion to floats.
    if len(x.chunks[0]) >= _MIN_ROW_COUNT and not weights and (x.is_float or y.is_float):
        try:
            return _compute_lazy_moments(x, y)
        except _OutOfRangeError:
            pass
    return compute_exact_sums(x, y, weights).to_moments()


def _compute_lazy_moments(x: Column, y: Column) -> Moments:
    n, x_offset, y_offset = x.length, _choose_offset(x), _choose_offset(y)
    p, q = _shift_to_floats(x, x_offset), _shift_to_floats(y, y_offset)
    x_norm, y_norm = hypot(*p.norms), hypot(*q.norms)
    if min(x_norm, y_norm) < 1 / MAX_NORM:
        raise _OutOfRangeError

    # Convert to fixed point, with so many bits that truncation adds nothing to the error.
    scale = 2.0 ** max(100 - frexp(min(x_norm, y_norm))[1], 0)
    chunk_totals = [
        sum_by_expansion(u, u_norm, v, v_norm, scale, is_exact=False)
        for u, u_norm, v, v_norm in zip(p.chunks, p.norms, q.chunks, q.norms, strict=True)
    ]
    totals = map(sum, zip(*chunk_totals, strict=True))
    denominators = int(scale) * x.denominator, int(scale) * y.denominator
    m = Sums(n, n, *totals, *denominators).to_moments()  # type: ignore[call-arg]
    x_mean = m.x_mean + Ratio.from_number(x_offset) / x.denominator if x_offset else m.x_mean
    y_mean = m.y_mean + Ratio.from_number(y_offset) / y.denominator if y_offset else m.y_mean

    exact_moments: list[Moments] = []  # The five lazy ratios share one exact pass.

    def compute_exact(name: str) -> Ratio:
        if not exact_moments:
            exact_moments.append(compute_exact_sums(x, y).to_moments())
        value: Ratio = getattr(exact_moments[0], name)
        return value

    def make_lazy(name: str, approximation: Rational, error_bound: float) -> LazyRatio:
        compute = partial(compute_exact, name)
        return LazyRatio.from_absolute_error(approximation.compute_exact(), error_bound, compute)

    # Centering subtracts ΣxΣy/n, and |Σx| ≤ √n·‖x‖. So each of the two sums adds its error once.
    x_norm, y_norm = x_norm / x.denominator, y_norm / y.denominator
    mean_error, product_error = SUM_ERROR / sqrt(n), PRODUCT_ERROR + 2 * SUM_ERROR
    return Moments(
        n,
        False,
        m.total_weight,
        make_lazy("x_mean", x_mean, mean_error * x_norm),
        make_lazy("y_mean", y_mean, mean_error * y_norm),
        make_lazy("sxx", m.sxx, product_error * x_norm * x_norm),
        make_lazy("sxy", m.sxy, product_error * x_norm * y_norm),
        make_lazy("syy", m.syy, product_error * y_norm * y_norm),
    )


def _choose_offset(column: Column) -> float:
    """Return the first value if the column varies little about it, as timestamps do, or else 0.

    Without the offset, centering such a column would cancel most bits of the approximation.
    """
    chunk = column.chunks[0]
    first: float = chunk[0]
    variation = abs(column.chunks[-1][-1] - first) + abs(chunk[len(chunk) // 2] - first)
    return first if variation * 256 < abs(first) else 0


def _shift_to_floats(column: Column, offset: float) -> Column:
    """Return the floats or numerators minus `offset`, as floats. Raise if that is inexact."""
    if max(*column.norms, column.denominator) >= MAX_NORM:
        raise _OutOfRangeError
    if column.is_float and not offset:
        return column
    values = [value - offset for value in column.to_tuple()] if offset else column.to_tuple()
    shifted = Column.from_floats(values if column.is_float else list(map(float, values)))
    if column.is_float:  # Floats within a factor of two have an exact difference (Sterbenz).
        is_exact = max(shifted.norms) <= abs(offset) / 4
    else:
        is_exact = max(shifted.norms) < 2.0**52 or max(map(abs, values)) < 2**53
    if not is_exact:
        raise _OutOfRangeError
    return shifted
