"""The covariance of the least-squares coefficients: one function for each kind of standard error.

docs/inference.md gives the matrix form of each. Those that need the points use the unit vectors
u, z and e of `RegressionDiagnostics`, and sum them in fixed point, which avoids cancellation.
"""

from collections.abc import Callable
from itertools import accumulate
from math import dist, floor, hypot, isfinite
from operator import mul, sub
from typing import NamedTuple

from .._exact.affine import AffineFunction
from .._exact.approximate_sums import compute_moments
from .._exact.column import dot
from .._exact.lazy_ratio import Rational
from .._exact.ratio import NAN, ONE, ZERO, Ratio
from .._exact.sums import Moments
from .._results.intervals import CoefficientCovariance
from .batches import compute_batch_means
from .diagnostics import RegressionDiagnostics

_FRACTIONAL_BITS = 80
_FIXED_POINT_ONE = float(1 << _FRACTIONAL_BITS)
# Curvature resembles ρ near 1. Without this cap, even exponential growth would not be significant.
_MAX_BATCH_RHO = Ratio(2, 3)
_MAX_RHO_WITHOUT_WARNING = Ratio(7, 10)  # Independent errors can reach the cap in over 3% of runs.
_RHO_CAP_WARNING = (
    "The autocorrelation has exceeded its cap: the series curves, cycles or drifts, so forecasts "
    "from this line are unreliable. If it curves, transform y, for example with log. If it has a "
    "cycle, fit the means of whole cycles. If it is cumulative, fit its differences."
)
_BATCH_COUNT_WARNING = (
    "The standard errors are nan, because x has too few separate periods for batch means. Add "
    'readings at other x, or pass standard_errors="classical" if the errors are independent.'
)


def compute_classical_covariance(
    m: Moments, coefficient_count: int, error_variance: Rational, df: float, description: str = ""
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
        # A window's total is a difference of cumulative sums. Windows overhang both ends.
        cumulative = list(accumulate(terms))
        at_ends = cumulative + cumulative[-1:] * lags
        before_starts = [0] * (lags + 1) + cumulative
        return list(map(sub, at_ends, before_starts))

    factor = Ratio(diagnostics.moments.n, diagnostics.df) / (lags + 1)
    covariance = _compute_sandwich_covariance(diagnostics, diagnostics.e, sum_windows, factor)
    return covariance._replace(description=f"Newey-West, {lags} {'lag' if lags == 1 else 'lags'}")


def compute_ar1_covariance(diagnostics: RegressionDiagnostics) -> CoefficientCovariance:
    """Assume that errors j rows apart have the correlation ρʲ, with ρ from the residuals."""
    rho = _estimate_rho(diagnostics)
    matrix, df = _compute_ar1_matrix(diagnostics, rho)
    covariance = CoefficientCovariance.from_matrix(diagnostics.moments.x_mean, *matrix, df)
    return covariance._replace(description=f"AR(1), rho = {float(rho):.4g}")


def compute_batch_means_covariance(diagnostics: RegressionDiagnostics) -> CoefficientCovariance:
    """Fit a second line to the means of up to 21 batches of x, and apply the AR(1) model to it.

    Averaging removes measurement noise, cycles, repeated times and the dependence on row order.
    """
    k = diagnostics.coefficient_count
    means = compute_batch_means(diagnostics.x, diagnostics.y, diagnostics.weights)
    m = compute_moments(means.x, means.y, means.weights)
    if k == 1:
        m = m.to_uncentered()
    name = f"batch means, {m.n} {'batch' if m.n == 1 else 'batches'}"
    if m.n <= k:
        return CoefficientCovariance(m.x_mean, NAN, NAN, m.n - k, name, _BATCH_COUNT_WARNING)

    batch_slope = Ratio.from_number((m.sxy / m.sxx).compute_exact())  # Lowest terms are faster.
    batch_line = AffineFunction(m.x_mean, m.y_mean, batch_slope)
    batch_diagnostics = RegressionDiagnostics(means, m, batch_line, m.syy - batch_slope * m.sxy, k)
    estimated_rho = _estimate_rho(batch_diagnostics)
    rho = min(estimated_rho, _MAX_BATCH_RHO)
    (y_variance, covariance, slope_variance), df = _compute_ar1_matrix(batch_diagnostics, rho)

    # Add d·dᵀ, where d is the reported line minus the batch line. A cycle or a burst of readings
    # can tilt the reported line, and the batch means do not support that part of it.
    line = diagnostics.line
    # `line.evaluate` would force an exact pass if both fits have the same x̄, as with even spacing.
    d_y = line.compute_intercept() + line.slope * m.x_mean - m.y_mean
    d_slope = line.slope - batch_slope
    slope_variance += d_slope * d_slope

    # Means can be nearly collinear by chance, so the classical variance is a lower bound.
    residual_variance = diagnostics.rss / diagnostics.df
    result = compute_classical_covariance(diagnostics.moments, k, residual_variance, df)
    if slope_variance > result.slope_variance:
        matrix = y_variance + d_y * d_y, covariance + d_y * d_slope, slope_variance
        result = CoefficientCovariance.from_matrix(m.x_mean, *matrix, df)
    warning = _RHO_CAP_WARNING if estimated_rho > _MAX_RHO_WITHOUT_WARNING else ""
    return result._replace(description=f"{name}, rho = {float(rho):.4g}", warning=warning)


def _estimate_rho(diagnostics: RegressionDiagnostics) -> Ratio:
    """Return the lag-1 autocorrelation of the errors, clamped to the range 0 to 1 - 1/n."""
    if not diagnostics.rss:
        return ZERO
    e, n = diagnostics.e, diagnostics.moments.n
    # r = Σeᵢeᵢ₋₁, in a form that keeps the relative accuracy of 1 - r.
    r = 1 - Ratio.from_number((dist(e[1:], e[:-1]) ** 2 + e[0] ** 2 + e[-1] ** 2) / 2)
    corrected = r + (2 + 4 * r) / n  # Removes the first-order bias of r about a fitted trend.
    return min(max(corrected, ZERO), Ratio(n - 1, n))


def _compute_ar1_matrix(
    diagnostics: RegressionDiagnostics, rho: Ratio
) -> tuple[tuple[Rational, Rational, Rational], float]:
    """Return var(ȳ), cov(ȳ, β̂) and var(β̂), and the effective df, for Ωᵢⱼ = ρ^|i-j|."""
    m, rss, k = diagnostics.moments, diagnostics.rss, diagnostics.coefficient_count
    if not rho:  # Ω = I. Use the exact formula, so that the result equals the classical one.
        classical = compute_classical_covariance(m, k, rss / diagnostics.df, diagnostics.df)
        return (classical.center_variance, ZERO, classical.slope_variance), classical.df

    # With the recursive filter fᵢ = vᵢ + ρ·fᵢ₋₁, the form vᵀΩv is (1 - ρ²)·Σf² + ρ²·fₙ².
    fixed_rho = floor(rho * (1 << _FRACTIONAL_BITS))
    numerator, denominator = (rho * rho).as_integer_ratio()  # Of ρ².

    def apply_filter(vector: list[float]) -> list[int]:
        terms = [floor(value * _FIXED_POINT_ONE) for value in vector]
        return list(accumulate(terms, lambda f, v: v + (fixed_rho * f >> _FRACTIONAL_BITS)))

    def compute_bilinear_form(f: list[int], g: list[int]) -> Ratio:
        total = (denominator - numerator) * dot(f, g) + numerator * f[-1] * g[-1]
        return Ratio(total, denominator << 2 * _FRACTIONAL_BITS)

    filtered_u, filtered_z = apply_filter(diagnostics.u), apply_filter(diagnostics.z)
    uu = compute_bilinear_form(filtered_u, filtered_u)
    uz = compute_bilinear_form(filtered_u, filtered_z)
    zz = compute_bilinear_form(filtered_z, filtered_z)

    # The fit absorbs uᵀΩu + zᵀΩz of the n units of error variance.
    error_variance = rss / (m.n - uu - zz)
    y_scale = (error_variance / m.total_weight).sqrt_to_53_bits()
    slope_scale = (error_variance / m.sxx).sqrt_to_53_bits()
    matrix = y_scale * y_scale * uu, y_scale * slope_scale * uz, slope_scale * slope_scale * zz

    effective_n = m.n / max(float(zz), 1)  # zz is the variance inflation factor of the slope.
    return matrix, max(effective_n - k, 1.0)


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
        """Return the terms of an estimate whose coefficients are unit_vector·√squared_norm."""
        products = tuple(map(mul, unit_vector, errors))
        norm = hypot(*products)
        if norm == 0 or not isfinite(norm):  # A perfect fit, or a row of leverage 1.
            return _InfluenceTerms(aggregate([0] * len(products)), NAN if norm else ZERO)
        terms = aggregate([floor(product / norm * _FIXED_POINT_ONE) for product in products])
        scale = (diagnostics.rss * squared_norm).sqrt_to_53_bits() * Ratio.from_number(norm)
        return _InfluenceTerms(terms, scale / (1 << _FRACTIONAL_BITS))

    def sum_products(p: _InfluenceTerms, q: _InfluenceTerms) -> Ratio:
        return factor * p.scale * q.scale * int(dot(p.terms, q.terms))

    slope_influence = compute_influence(diagnostics.z, ONE / m.sxx)
    slope_variance = sum_products(slope_influence, slope_influence)

    # Start from ŷ at x̄, which suits almost all data.
    y_influence = compute_influence(diagnostics.u, ONE / m.total_weight)
    y_variance = sum_products(y_influence, y_influence)
    matrix = y_variance, sum_products(y_influence, slope_influence), slope_variance
    covariance = CoefficientCovariance.from_matrix(m.x_mean, *matrix, diagnostics.df)
    if not covariance.center_variance * 10**4 < y_variance:
        return covariance

    # Over four digits canceled, so the dominant rows have nearly the same x. Take the row with
    # the largest influence on the slope, and the x at which its influence on ŷ is exactly 0. There
    # the two influence vectors are not parallel, and a true variance of 0 is computed as 0.
    pivot = max(range(m.n), key=lambda index: abs(diagnostics.z[index] * errors[index]))
    pivot_x = diagnostics.x.get_exact_value(pivot)
    distance = -m.sxx / m.total_weight / (pivot_x - m.x_mean)

    # At x̄ + distance, a row's coefficient in ŷ is w·(x - pivot_x)·distance/Sxx.
    coefficients = AffineFunction(pivot_x, ZERO, distance / m.sxx)
    squared_norm = ONE / m.total_weight + distance * distance / m.sxx
    unit_vector = diagnostics.evaluate_normalized(coefficients, squared_norm)
    y_influence = compute_influence(unit_vector, squared_norm)
    y_variance = sum_products(y_influence, y_influence)
    matrix = y_variance, sum_products(y_influence, slope_influence), slope_variance
    return CoefficientCovariance.from_matrix(m.x_mean + distance, *matrix, diagnostics.df)
