"""The covariance of the least-squares coefficients: one function for each kind of standard error.

docs/inference.md gives the matrix form of each. Those that need the points use the unit vectors
u, z and e of `RegressionDiagnostics`, and sum them in fixed point, which avoids cancellation.
"""

from bisect import bisect
from collections.abc import Callable, Iterable
from itertools import accumulate, compress, count, pairwise, repeat
from math import ceil, dist, floor, hypot, isfinite, lcm
from operator import mul, ne, sub
from typing import NamedTuple

from .._exact.affine import AffineFunction
from .._exact.approximate_sums import compute_moments
from .._exact.column import Column, dot
from .._exact.lazy_ratio import Rational
from .._exact.ratio import NAN, ONE, ZERO, Ratio
from .._exact.sums import Moments
from .._results.intervals import CoefficientCovariance
from .._validation.dataset import Points
from .diagnostics import RegressionDiagnostics

_FRACTIONAL_BITS = 80
_FIXED_POINT_ONE = float(1 << _FRACTIONAL_BITS)
_MAX_BATCH_COUNT = 20
# Curvature resembles ρ near 1. Without this cap, even exponential growth would not be significant.
_MAX_BATCH_RHO = Ratio(2, 3)
_RHO_CAP_WARNING = (
    "The autocorrelation has reached its cap: the series curves or drifts, so forecasts from this "
    "line are unreliable. Transform y, for example with log, or fit a shorter period."
)


def compute_classical_covariance(
    m: Moments, coefficient_count: int, error_variance: Rational, df: float, description: str
) -> CoefficientCovariance:
    """Assume independent errors of variance σ²/w: var(ȳ) = σ²/Σw and var(β̂) = σ²/Sxx."""
    mean_variance = error_variance / m.total_weight if coefficient_count == 2 else ZERO
    return CoefficientCovariance(m.x_mean, mean_variance, error_variance / m.sxx, df, description)


def compute_hc3_covariance(diagnostics: RegressionDiagnostics) -> CoefficientCovariance:
    """Estimate each error by its deleted residual (MacKinnon and White, 1985)."""
    errors = diagnostics.compute_deleted_residuals()
    covariance = _compute_sandwich_covariance(diagnostics, errors, lambda terms: terms, ONE)
    return covariance._replace(description="HC3")


def compute_newey_west_covariance(
    diagnostics: RegressionDiagnostics, lags: int
) -> CoefficientCovariance:
    """Weight products of errors j rows apart by 1 - j/(lags + 1) (Newey and West, 1987).

    Two such rows share lags + 1 - j windows of lags + 1 rows. The weighted sum is therefore the
    sum of squared window totals divided by lags + 1, which takes one pass for any `lags`.
    """

    def sum_windows(terms: list[int]) -> list[int]:
        cumulative = list(accumulate(terms))
        return list(map(sub, cumulative + cumulative[-1:] * lags, [0] * (lags + 1) + cumulative))

    factor = Ratio(diagnostics.moments.n, diagnostics.df) / (lags + 1)
    covariance = _compute_sandwich_covariance(diagnostics, diagnostics.e, sum_windows, factor)
    return covariance._replace(description=f"Newey-West, {lags} {'lag' if lags == 1 else 'lags'}")


def compute_ar1_covariance(diagnostics: RegressionDiagnostics) -> CoefficientCovariance:
    """Assume that errors j rows apart have the correlation ρʲ, with ρ from the residuals."""
    return _compute_covariance_given_rho(diagnostics, _estimate_rho(diagnostics), "AR(1)")


def compute_batch_means_covariance(diagnostics: RegressionDiagnostics) -> CoefficientCovariance:
    """Apply the AR(1) model to the means of up to 20 batches of consecutive x.

    Averaging removes measurement noise, seasons, repeated times and the dependence on row order.
    Residuals are taken about the reported line: a line refitted to the means could hide them.
    """
    means, line = _compute_batch_means(diagnostics), diagnostics.line
    m, k = compute_moments(means.x, means.y, means.weights), diagnostics.coefficient_count
    m = m if k == 2 else m.to_uncentered()
    rss, name = m.compute_residual_ss(line.slope), f"batch means, {m.n} batches"
    if m.n <= k or (diagnostics.rss and not rss):  # The means say nothing about the errors.
        return CoefficientCovariance(m.x_mean, NAN, NAN, m.n - k, name)
    batch_diagnostics = RegressionDiagnostics(means, m, line, rss, k)
    rho = min(_estimate_rho(batch_diagnostics), _MAX_BATCH_RHO)
    covariance = _compute_covariance_given_rho(batch_diagnostics, rho, name)
    return covariance._replace(warning=_RHO_CAP_WARNING if rho == _MAX_BATCH_RHO else "")


def _compute_batch_means(diagnostics: RegressionDiagnostics) -> Points:
    """Return the weighted mean and total weight of each batch.

    With d distinct x and m batches, the j-th smallest distinct x belongs to batch ⌊j·m/d⌋.
    """
    x, x_denominator = diagnostics.x.to_integers()
    y, y_denominator = diagnostics.y.to_integers()
    sorted_x = sorted(x)  # Sorting the values alone is 2× faster than sorting the rows.
    run_starts = [0, *compress(count(1), map(ne, sorted_x, sorted_x[1:])), len(x)]
    d = len(run_starts) - 1
    m = min(d, _MAX_BATCH_COUNT)
    starts = [run_starts[ceil(batch * d / m)] for batch in range(m + 1)]
    batch_of_row = list(map(bisect, repeat([sorted_x[start] for start in starts[1:-1]]), x))

    def sum_by_batch(values: Iterable[int]) -> list[int]:
        sums = [0] * m
        for batch, value in zip(batch_of_row, values, strict=True):
            sums[batch] += value
        return sums

    if diagnostics.weights:
        w, _ = diagnostics.weights.to_integers()  # Their scale cancels in the covariance.
        totals, x_sums, y_sums = map(sum_by_batch, (w, map(mul, w, x), map(mul, w, y)))
    else:
        totals = [end - start for start, end in pairwise(starts)]
        x_sums, y_sums = [sum(sorted_x[a:b]) for a, b in pairwise(starts)], sum_by_batch(y)
    common = lcm(*totals)
    factors = [common // total for total in totals]
    return Points(
        Column.from_integers(list(map(mul, x_sums, factors)), common * x_denominator),
        Column.from_integers(list(map(mul, y_sums, factors)), common * y_denominator),
        Column.from_integers(totals),
    )


def _estimate_rho(diagnostics: RegressionDiagnostics) -> Ratio:
    """Return the lag-1 autocorrelation of the errors, clamped to the range 0 to 1 - 1/n."""
    e, n = diagnostics.e, diagnostics.moments.n
    # r = Σeᵢeᵢ₋₁, in a form that keeps the relative accuracy of 1 - r.
    r = 1 - Ratio.from_number((dist(e[1:], e[:-1]) ** 2 + e[0] ** 2 + e[-1] ** 2) / 2)
    corrected = r + (2 + 4 * r) / n  # Removes the first-order bias of r about a fitted trend.
    return min(max(corrected, ZERO), Ratio(n - 1, n)) if diagnostics.rss else ZERO


def _compute_covariance_given_rho(
    diagnostics: RegressionDiagnostics, rho: Ratio, name: str
) -> CoefficientCovariance:
    """Return the covariance and the effective df for errors with the correlation matrix ρ^|i-j|."""
    m, rss, k = diagnostics.moments, diagnostics.rss, diagnostics.coefficient_count
    n, description = m.n, f"{name}, rho = {float(rho):.4g}"
    if not rho:
        return compute_classical_covariance(m, k, rss / (n - k), n - k, description)

    # With the recursive filter fᵢ = vᵢ + ρ·fᵢ₋₁, the form vᵀΩv is (1 - ρ²)·Σf² + ρ²·fₙ².
    bits, one, fixed_rho = _FRACTIONAL_BITS, _FIXED_POINT_ONE, floor(rho * (1 << _FRACTIONAL_BITS))
    u, z = (
        list(accumulate([floor(v * one) for v in vector], lambda f, v: v + (fixed_rho * f >> bits)))
        for vector in (diagnostics.u, diagnostics.z)
    )
    uu, uz, zz = (
        ((1 - rho * rho) * dot(f, g) + rho * rho * (f[-1] * g[-1])) / (1 << 2 * bits)
        for f, g in ((u, u), (u, z), (z, z))
    )
    error_variance = rss / (n - uu - zz)
    a, b = ((error_variance / total).sqrt_to_53_bits() for total in (m.total_weight, m.sxx))
    effective_n = n / max(float(zz), 1)  # zz is the variance inflation factor of the slope.
    df = max(effective_n - k, 1.0)
    covariance = CoefficientCovariance.from_matrix(m.x_mean, a * a * uu, a * b * uz, b * b * zz, df)
    return covariance._replace(description=description)


class _InfluenceTerms(NamedTuple):
    """Each row's contribution to the error of an estimate, as integer multiples of `scale`."""

    terms: list[int]
    scale: Ratio


def _compute_sandwich_covariance(
    diagnostics: RegressionDiagnostics,
    errors: list[float],
    aggregate: Callable[[list[int]], list[int]],
    factor: Ratio,
) -> CoefficientCovariance:
    """Return `factor` times the sums of squares and products of the aggregated influence terms.

    A row's influence on an estimate is its error times its coefficient in that estimate.
    """
    m = diagnostics.moments

    def compute_influence(unit_vector: list[float], squared_norm: Rational) -> _InfluenceTerms:
        products = tuple(map(mul, unit_vector, errors))
        if not (norm := hypot(*products)) or not isfinite(norm):
            return _InfluenceTerms(aggregate([0] * len(products)), NAN if norm else ZERO)
        one = _FIXED_POINT_ONE
        terms = aggregate([floor(product / norm * one) for product in products])
        scale = (diagnostics.rss * squared_norm).sqrt_to_53_bits()
        return _InfluenceTerms(terms, scale * Ratio.from_number(norm) / int(one))

    def sum_products(p: _InfluenceTerms, q: _InfluenceTerms) -> Ratio:
        return factor * p.scale * q.scale * int(dot(p.terms, q.terms))

    def compute_covariance_at(
        x: Rational, on_y: _InfluenceTerms
    ) -> tuple[CoefficientCovariance, Ratio]:
        """Return the covariance, and the variance of ŷ at `x`."""
        matrix = sum_products(on_y, on_y), sum_products(on_y, on_slope), slope_variance
        return CoefficientCovariance.from_matrix(x, *matrix, diagnostics.df), matrix[0]

    on_slope = compute_influence(diagnostics.z, ONE / m.sxx)
    slope_variance = sum_products(on_slope, on_slope)
    on_mean = compute_influence(diagnostics.u, ONE / m.total_weight)
    covariance, mean_variance = compute_covariance_at(m.x_mean, on_mean)
    if not covariance.center_variance * 10**4 < mean_variance:
        return covariance
    # Over four digits canceled, so the dominant rows have nearly the same x. Take the row with
    # the largest influence on the slope, and the x at which its influence on ŷ is exactly 0. There
    # the two influence vectors are not parallel, and a true variance of 0 is computed as 0.
    pivot = max(range(m.n), key=lambda index: abs(diagnostics.z[index] * errors[index]))
    pivot_x = diagnostics.x.get_exact_value(pivot)
    distance = -m.sxx / m.total_weight / (pivot_x - m.x_mean)
    squared_norm = ONE / m.total_weight + distance * distance / m.sxx
    coefficients = AffineFunction(pivot_x, ZERO, distance / m.sxx)
    on_y = compute_influence(
        diagnostics.evaluate_normalized(coefficients, squared_norm), squared_norm
    )
    return compute_covariance_at(m.x_mean + distance, on_y)[0]
