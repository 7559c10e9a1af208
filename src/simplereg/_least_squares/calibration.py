"""Calibration: the uncertainty of the x that a line predicts from a new observation of y.

`noise_variance` is the error variance of that observation.
"""

from math import inf
from typing import Any

from .._exact.affine import AffineFunction
from .._exact.lazy_ratio import Rational
from .._exact.ratio import NAN, ONE, Ratio
from .._results.intervals import CoefficientCovariance, ConfidenceBand, Interval
from .._validation.dataset import EvaluationPoints


def compute_fieller_interval(
    band: ConfidenceBand, y: EvaluationPoints, noise_variance: Rational, t: Ratio
) -> Any:
    """Return the interval of x whose prediction interval contains y (Fieller, 1954).

    With u and v measured from the point at which var(ŷ) is least, its endpoints solve the quadratic
    (v - β̂u)² = t²·(var(ŷ) + noise_variance + var(β̂)·u²).
    """
    slope = band.line.slope
    a = slope * slope - t * t * band.covariance.slope_variance  # The coefficient of u².
    if a.is_finite() and a.sign() <= 0:
        return Interval(*(y.to_output([bound] * y.values.length) for bound in (-inf, inf)))
    return _invert_band(band, a).compute_intervals(y, t, noise_variance / a)


def compute_x_stderr(band: ConfidenceBand, y: EvaluationPoints, noise_variance: Rational) -> Any:
    """Return the half-width of Fieller's interval divided by t, in the limit t → 0."""
    a = band.line.slope * band.line.slope or NAN
    return y.to_output(_invert_band(band, a).compute_half_widths(y, ONE, noise_variance / a))


def _invert_band(band: ConfidenceBand, a: Rational) -> ConfidenceBand:
    """Return the roots of Fieller's quadratic, with leading coefficient `a`, as a band over y."""
    x_center, center_variance, slope_variance, df, *_ = band.covariance
    y_center = band.line.evaluate(x_center)
    covariance = CoefficientCovariance(y_center, center_variance / a, slope_variance / a / a, df)
    return ConfidenceBand(AffineFunction(y_center, x_center, band.line.slope / a), covariance)
