"""The warnings for residuals that contradict the assumptions of the error model."""

from array import array
from collections.abc import Sequence
from math import dist, fsum, hypot, isnan, sqrt
from operator import le, mul

from .._distributions import compute_t_p_value
from .._exact.column import dot
from .._formatting import format_p_value
from .._validation.error_model import ErrorModel
from .batches import has_interior_batch
from .diagnostics import RegressionDiagnostics

# A correlation gives a warning if it exceeds both its threshold and this many standard errors.
_MIN_Z_SCORE, _MIN_ROBUST_Z_SCORE = 3.0, 2.5
_AUTOCORRELATION_THRESHOLD, _HETEROSCEDASTICITY_THRESHOLD = 0.15, 0.1

_CURVATURE_SIGNIFICANCE, _OUTLIER_SIGNIFICANCE = 0.005, 0.001


def format_outlier_warnings(diagnostics: RegressionDiagnostics) -> list[str]:
    """Test the largest studentized residual, with the Bonferroni correction."""
    n, df = diagnostics.moments.n, diagnostics.df - 1

    def is_significant(t: float) -> bool:
        return n * compute_t_p_value(t, df) < _OUTLIER_SIGNIFICANCE

    # The bound settles the test for most data. Without it, a summary is up to 1.5× slower.
    if df < 1 or not is_significant(diagnostics.compute_studentized_bound()):
        return []
    # nan marks a row of leverage 1.
    magnitudes = [0 if isnan(t) else abs(t) for t in diagnostics.compute_studentized_residuals()]
    t = max(magnitudes)
    if not is_significant(t) or _is_float32_noise(diagnostics):
        return []
    index = diagnostics.points.find_usable_index(magnitudes.index(t))
    return [
        f"The point in row {index} (counting from 0) is an outlier, and may distort the line. "
        "Check whether it holds a missing-value code, such as -999, or use theil_sen."
    ]


def _is_float32_noise(diagnostics: RegressionDiagnostics) -> bool:
    """Return whether y fits in single precision, and the residuals are under 1e-7 of it."""
    y = diagnostics.y.to_tuple()
    is_float32 = diagnostics.y.is_float and tuple(array("f", y)) == y
    return is_float32 and diagnostics.rss * 10**14 < diagnostics.moments.to_uncentered().syy


def format_assumption_warnings(
    diagnostics: RegressionDiagnostics, model: ErrorModel, curvature_p: float
) -> list[str]:
    """Return every warning that applies to a `model` that assumes independence."""
    action = "Pass"
    if model.has_known_errors:  # y_error_std excludes every other option for the errors.
        action = "Replace y_error_std with weights=1/y_error_std**2, and pass"
    warnings = _format_autocorrelation_warnings(diagnostics, action)
    if model.assumes_constant_variance:
        warnings += _format_heteroscedasticity_warnings(diagnostics, action)
    if curvature_p < _CURVATURE_SIGNIFICANCE:
        warnings.append(
            f"Residuals show curvature (p-value of an x**2 term: {format_p_value(curvature_p)}). "
            "Transform x or y, for example with log, or fit a narrower range of x."
        )
    return warnings


def _format_autocorrelation_warnings(diagnostics: RegressionDiagnostics, action: str) -> list[str]:
    e, x = diagnostics.e, diagnostics.x.to_tuple()
    order = sorted(range(len(x)), key=x.__getitem__)
    warnings = []
    r_in_x_order = _find_significant_autocorrelation([e[index] for index in order])
    if r_in_x_order and _has_batch_means(diagnostics):
        warnings.append(
            "Residuals are autocorrelated in x order, as in a time series or with repeated "
            f'readings. {action} standard_errors="batch-means".'
        )
        if all(map(le, x, x[1:])) or all(map(le, x[1:], x)):
            return warnings  # x is monotonic, so the row order says nothing new.
    if diagnostics.points.time_scale:  # The row order is not the time order.
        return warnings
    r = _find_significant_autocorrelation(e)
    if r:
        kind = "ar1" if r > 0 else "newey-west"  # "ar1" does not model a negative correlation.
        warnings.append(
            f'Residuals are autocorrelated in row order. {action} standard_errors="{kind}".'
        )
    return warnings


def _has_batch_means(diagnostics: RegressionDiagnostics) -> bool:
    """Return whether x has enough separate periods for batch means to give standard errors."""
    if diagnostics.coefficient_count == 1:
        return diagnostics.x.find_constant() is None
    return has_interior_batch(diagnostics.x)


def _format_heteroscedasticity_warnings(
    diagnostics: RegressionDiagnostics, action: str
) -> list[str]:
    """Test whether |e| correlates with x or with |x - x̄|, after Glejser (1969)."""
    magnitudes, z = list(map(abs, diagnostics.e)), diagnostics.z
    r_with_x = _compute_correlation(magnitudes, z)
    r_with_distance = _compute_correlation(magnitudes, list(map(abs, z)))
    threshold = max(_HETEROSCEDASTICITY_THRESHOLD, _MIN_Z_SCORE / sqrt(len(z)))
    if max(abs(r_with_x), abs(r_with_distance)) <= threshold:
        return []
    # Weights of 1/x² suit only a variance that grows with a positive, numeric x.
    is_positive = not diagnostics.points.time_scale and min(diagnostics.x.to_tuple()) > 0
    example = "as estimated from the residuals at similar x"
    if is_positive and r_with_x > threshold and not diagnostics.weights:
        example = "such as 1/x**2"
    return [
        f"Residuals are heteroscedastic: their variance depends on x. {action} "
        'standard_errors="hc3". For prediction or calibration, fit with weights proportional to '
        f"1/variance, {example}."
    ]


def _find_significant_autocorrelation(e: Sequence[float]) -> float:
    """Return the lag-1 autocorrelation of the unit vector `e` if it is significant, or else 0."""
    # The squared distance is the Durbin-Watson statistic, which is about 2·(1 - r).
    r = 1 - dist(e[1:], e[:-1]) ** 2 / 2
    if abs(r) <= max(_AUTOCORRELATION_THRESHOLD, _MIN_Z_SCORE / sqrt(len(e))):
        return 0
    # Confirm with a heteroscedasticity-robust standard error, as a few outliers can inflate r.
    products = list(map(mul, e, e[1:]))
    return r if abs(fsum(products)) > _MIN_ROBUST_Z_SCORE * hypot(*products) else 0


def _compute_correlation(a: Sequence[float], b: Sequence[float]) -> float:
    """Return Pearson's r for two unit vectors, or about 0 if one is nearly constant."""
    n, sum_a, sum_b = len(a), fsum(a), fsum(b)
    # Σa² = Σb² = 1. The floor keeps rounding errors from dominating a constant vector.
    saa, sbb = max(1 - sum_a * sum_a / n, 1e-9), max(1 - sum_b * sum_b / n, 1e-9)
    sab: float = dot(a, b) - sum_a * sum_b / n
    return sab / sqrt(saa * sbb)
