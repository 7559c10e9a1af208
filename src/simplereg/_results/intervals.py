"""The covariance of a line's coefficients, and the confidence intervals that follow from it."""

from collections.abc import Iterable
from itertools import repeat
from math import hypot, isfinite, nan
from operator import add, sub
from typing import Any, Generic, NamedTuple, TypeVar

from .._distributions import compute_t_critical_value
from .._exact.affine import AffineFunction
from .._exact.column import Column
from .._exact.lazy_ratio import Rational
from .._exact.ratio import NAN, ZERO, Ratio
from .._validation.dataset import EvaluationPoints
from .._validation.options import validate_level
from .._validation.scalars import Value
from .serialization import register_for_pickle

Endpoint = TypeVar("Endpoint", covariant=True)


@register_for_pickle
class Interval(NamedTuple, Generic[Endpoint]):
    """The named pair (low, high). For a column argument, each endpoint is a column.

    >>> from simplereg import fit
    >>> interval = fit([1, 2, 3, 4], [2, 5, 5, 8]).slope_interval()
    >>> round(interval.low, 2), f"{interval:.3f}"
    (-0.03, '(-0.025, 3.625)')
    """

    low: Endpoint
    high: Endpoint

    def __format__(self, spec: str) -> str:
        """Return "(low, high)", with `spec` applied to each number."""

        def format_numbers(value: Any) -> str:
            if isinstance(value, Iterable):
                return f"({', '.join(map(format_numbers, value))})"
            return format(nan if value is None else value, spec)  # polars yields None for nan.

        return format_numbers(self) if spec else str(self)


class CoefficientCovariance(NamedTuple):
    """The 2×2 covariance of a line's coefficients, in diagonal form, and the df of its tests.

    `center` is the x at which the variance of ŷ is least, so that ŷ is uncorrelated with the slope.
    For classical errors it is x̄.
    """

    center: Rational
    center_variance: Rational  # The variance of ŷ at `center`.
    slope_variance: Rational
    df: float
    description: str = ""  # The kind of standard error, for the summary.
    warning: str = ""  # Set if the data contradicts the error model.

    @staticmethod
    def from_matrix(
        x: Rational, y_variance: Rational, covariance: Rational, slope_variance: Rational, df: float
    ) -> "CoefficientCovariance":
        """Diagonalize the covariance matrix of the slope and ŷ at any `x`."""
        shift = covariance / slope_variance if slope_variance else ZERO
        return CoefficientCovariance(x - shift, y_variance - shift * covariance, slope_variance, df)

    def compute_variance_at(self, x: Rational) -> Rational:
        """Return the variance of ŷ at `x`."""
        distance = x - self.center
        return self.center_variance + self.slope_variance * distance * distance

    def compute_critical_value(self, level: Value) -> Ratio:
        """Return the half-width of a confidence interval, in standard errors."""
        validated = validate_level(level)
        return Ratio.from_number(compute_t_critical_value(validated, self.df)) if self.df else NAN


def compute_t_interval(estimate: Rational, variance: Rational, t: Ratio) -> Interval[float]:
    """Return estimate ± t·√variance. With ratios, no intermediate value can overflow."""
    half_width = t * variance.sqrt_to_53_bits()
    return Interval(float(estimate - half_width), float(estimate + half_width))


class ConfidenceBand:
    """The confidence or prediction intervals of a line at each x of a column.

    The standard error at x is the Euclidean norm of correctly rounded components. That involves no
    cancellation, so it is evaluated in floats, which are at least 10× faster than ratios.
    """

    def __init__(self, line: AffineFunction, covariance: CoefficientCovariance) -> None:
        self.line, self.covariance = line, covariance
        self._center_stderr = covariance.center_variance.sqrt_to_53_bits()
        self._slope_stderr = covariance.slope_variance.sqrt_to_53_bits()

    def compute_half_widths(
        self, x: EvaluationPoints, t: Ratio, noise_variance: Rational
    ) -> list[float]:
        """Return t·√(var(ŷ) + noise_variance/weight) at each x."""
        center_term = float(t * self._center_stderr)
        slope_function = AffineFunction(self.covariance.center, ZERO, t * self._slope_stderr)
        slope_terms = slope_function.evaluate_column(x.values)
        if x.weights is None:
            noise_term = (t * t * noise_variance).sqrt_to_float() if noise_variance else 0.0
            return list(map(hypot, repeat(hypot(center_term, noise_term)), slope_terms))
        stds = Column.from_floats([1 / root for root in x.weights.compute_square_roots()])
        noise_function = AffineFunction(ZERO, ZERO, t * noise_variance.sqrt_to_53_bits())
        noise_terms = noise_function.evaluate_column(stds)
        return list(map(hypot, repeat(center_term), noise_terms, slope_terms))

    def compute_intervals(
        self, x: EvaluationPoints, t: Ratio, noise_variance: Rational = ZERO
    ) -> Any:
        """Return an `Interval` whose endpoints have the shape of `x`."""
        midpoints = self.line.evaluate_column(x.values)
        half_widths = self.compute_half_widths(x, t, noise_variance)
        lows, highs = list(map(sub, midpoints, half_widths)), list(map(add, midpoints, half_widths))
        for index, high in enumerate(highs):
            if not isfinite(high):  # A term may have overflowed although an endpoint does not.
                value = x.values.get_exact_value(index)
                weight = x.weights.get_exact_value(index) if x.weights else 1
                variance = self.covariance.compute_variance_at(value) + noise_variance / weight
                lows[index], highs[index] = compute_t_interval(
                    self.line.evaluate(value), variance, t
                )
        return Interval(x.to_output(lows), x.to_output(highs))
