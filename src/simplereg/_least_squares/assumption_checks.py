"""The warnings of `summary()`, for residuals that contradict the assumptions of the error model."""

from collections.abc import Sequence
from math import dist, fsum, hypot, sqrt
from operator import le, mul

from .._exact.column import dot
from .._formatting import format_p_value
from .diagnostics import RegressionDiagnostics

# A correlation gives a warning if it exceeds both its threshold and this many standard errors.
_MIN_Z_SCORE = 3.0
_AUTOCORRELATION_THRESHOLD, _HETEROSCEDASTICITY_THRESHOLD = 0.15, 0.1

_CURVATURE_SIGNIFICANCE = 0.005


def format_assumption_warnings(
    diagnostics: RegressionDiagnostics, kind: str, curvature_p: float
) -> list[str]:
    """Return every warning that applies to errors of a `kind` that assumes independence."""
    e, x, warnings = diagnostics.e, diagnostics.x.to_tuple(), []
    # y_error_std excludes every other option for the errors.
    action = "Replace y_error_std with weights=1/σ², and pass" if kind == "known" else "Pass"
    order = sorted(range(len(x)), key=x.__getitem__)
    has_batch_means = len(set(x)) > diagnostics.coefficient_count  # Otherwise they give nan.
    if has_batch_means and _measure_autocorrelation([e[index] for index in order]):
        warnings.append(
            "Residuals are autocorrelated in x order, as in a time series or with repeated "
            f'readings. {action} standard_errors="batch-means".'
        )
    # Row order says nothing new if x is monotonic, and is not the time order if x is a time.
    is_x_order = has_batch_means and (all(map(le, x, x[1:])) or all(map(le, x[1:], x)))
    if not (is_x_order or diagnostics.points.time_scale) and (r := _measure_autocorrelation(e)):
        warnings.append(
            "Residuals are autocorrelated in row order. "
            f'{action} standard_errors="{"ar1" if r > 0 else "newey-west"}".'
        )
    if kind != "hc3" and _has_heteroscedasticity(e, diagnostics.z):
        warnings.append(
            f"Residuals are heteroscedastic: their variance depends on x. {action} "
            'standard_errors="hc3". For prediction or calibration, fit with weights that match '
            "the variance, such as 1/x²."
        )
    if curvature_p < _CURVATURE_SIGNIFICANCE:
        warnings.append(
            f"Residuals show curvature (p-value of an x² term: {format_p_value(curvature_p)}). "
            "Transform x or y, for example with log, or fit a narrower range of x."
        )
    return warnings


def _measure_autocorrelation(e: Sequence[float]) -> float:
    """Return the lag-1 autocorrelation of the unit vector `e` if it is significant, or else 0."""
    r = 1 - dist(e[1:], e[:-1]) ** 2 / 2
    if abs(r) <= max(_AUTOCORRELATION_THRESHOLD, _MIN_Z_SCORE / sqrt(len(e))):
        return 0
    # Confirm with a heteroscedasticity-robust standard error, as a few outliers can inflate r.
    products = list(map(mul, e, e[1:]))
    return r if abs(fsum(products)) > 2.5 * hypot(*products) else 0


def _has_heteroscedasticity(e: Sequence[float], z: Sequence[float]) -> bool:
    """Test whether |e| correlates with x or with |x - x̄|, after Glejser (1969)."""
    magnitudes = list(map(abs, e))
    r = max(abs(_compute_correlation(magnitudes, v)) for v in (z, list(map(abs, z))))
    return r > max(_HETEROSCEDASTICITY_THRESHOLD, _MIN_Z_SCORE / sqrt(len(e)))


def _compute_correlation(a: Sequence[float], b: Sequence[float]) -> float:
    """Return Pearson's r for two unit vectors, or about 0 if one is nearly constant."""
    n, sum_a, sum_b = len(a), fsum(a), fsum(b)
    saa, sbb = max(1 - sum_a * sum_a / n, 1e-9), max(1 - sum_b * sum_b / n, 1e-9)
    sab: float = dot(a, b) - sum_a * sum_b / n
    return sab / sqrt(saa * sbb)
