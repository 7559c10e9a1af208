"""`deming`: regression with measurement error in both x and y."""

from collections.abc import Sequence

from ._exact.affine import AffineFunction
from ._exact.approximate_sums import compute_moments
from ._exact.column import Column, dot
from ._exact.lazy_ratio import Rational
from ._exact.ratio import NAN, ONE, ZERO, Ratio
from ._formatting import ROUNDING_WARNING
from ._results.base import Fit, UndefinedLineError, make_degenerate_x_error
from ._results.caching import cached_property
from ._results.inference import LineWithErrors
from ._results.intervals import CoefficientCovariance
from ._results.serialization import register_for_pickle
from ._validation.dataset import Points, validate_points
from ._validation.options import Missing, validate_positive
from ._validation.scalars import Value, Values


def deming(
    x: Values,
    y: Values,
    *,
    x_error_std: Value = None,
    y_error_std: Value = None,
    missing: Missing = "raise",
) -> "DemingFit":
    """Fit a Deming regression, for points with measurement error in both x and y.

    Parameters
    ----------
    x, y : iterable of numbers
        Two columns of the same length.
    x_error_std, y_error_std : number, optional
        The standard deviation of each column's measurement error. Only their ratio matters. Pass
        both, or neither for equal errors, which is orthogonal regression.
    missing : {"raise", "drop"}, default "raise"
        Whether a missing value, such as None or NaN, raises an error or excludes its row.

    Returns
    -------
    DemingFit
        An immutable result, with jackknife standard errors.

    Raises
    ------
    UndefinedLineError
        If there are fewer than two points, x is constant, or the best line is vertical or has no
        direction.
    TypeError
        If a column or a value has an unsupported type.
    ValueError
        If a value is missing or infinite, the columns are misaligned, or an option is invalid.

    Examples
    --------
    >>> print(deming([1, 2, 3, 4, 5], [2, 1, 5, 4, 8], x_error_std=1, y_error_std=2))
    y = -1.08276 + 1.69425 x
    """
    if (x_error_std is None) != (y_error_std is None):
        raise ValueError(
            "Pass both x_error_std and y_error_std, or neither for equal errors. "
            f"Got x_error_std={x_error_std} and y_error_std={y_error_std}."
        )
    error_ratio = ONE
    if x_error_std is not None:
        x_std = validate_positive(x_error_std, "x_error_std", "If x has no error, use fit(x, y).")
        y_std = validate_positive(y_error_std, "y_error_std", "If y has no error, use fit(y, x).")
        error_ratio = y_std / x_std
    return DemingFit(points=validate_points(x, y, missing), error_ratio=error_ratio)


@register_for_pickle
class DemingFit(LineWithErrors, Fit):
    """A Deming line with its points, as returned by `deming`.

    Its standard errors come from the jackknife, and are nan if a leave-one-out line is undefined.

    >>> round(deming([1, 2, 3, 4, 5], [2, 1, 5, 4, 8]).slope_stderr, 3)
    0.618
    """

    _STATE_FIELDS = "points", "error_ratio"
    __slots__ = ("_error_ratio", "_moments")

    def __init__(self, *, points: Points, error_ratio: Ratio) -> None:
        m = compute_moments(points.x, points.y)
        if m.sxx.sign() == 0:
            raise make_degenerate_x_error(m.n)
        variances = (error_ratio * error_ratio).as_integer_ratio()
        slope = _compute_deming_slope(m.sxx, m.sxy, m.syy, variances, bit_count=128)
        if not slope.is_finite():
            raise UndefinedLineError(
                "x and y are uncorrelated and y varies at least as much relative to its error, "
                "so the best line is vertical or has no direction."
            )
        super().__init__(AffineFunction(m.x_mean, m.y_mean, slope), m.n, points.time_scale)
        self._points = points
        self._moments = m
        self._error_ratio = error_ratio  # y_error_std/x_error_std

    @cached_property
    def _covariance(self) -> CoefficientCovariance:
        covariance = _compute_jackknife_covariance(self._points, self._error_ratio)
        return covariance._replace(description="jackknife")

    def _format_summary_title(self) -> str:
        return "Deming regression"

    def _format_summary_notes(self) -> list[str]:
        return [f"y's error is taken to be {float(self._error_ratio):.6g} times x's."]

    def _find_warnings(self) -> list[str]:
        m, slope = self._moments, self._line.slope
        rss = m.syy - 2 * slope * m.sxy + slope * slope * m.sxx
        return [ROUNDING_WARNING] if m.is_rounding_noise(slope, rss) else []


def _compute_deming_slope(
    sxx: "Rational | int",
    sxy: "Rational | int",
    syy: "Rational | int",
    variances: tuple[int, int],
    bit_count: int,
) -> Rational:
    """Return the slope for the error `variances` of y and x. It is not finite if undefined.

    The slope is a root of a quadratic. Of its two forms, this uses the one without cancellation.
    """
    y_variance, x_variance = variances
    difference = syy * x_variance - sxx * y_variance
    discriminant = ONE * (difference * difference + sxy * sxy * (4 * x_variance * y_variance))
    root = discriminant.sqrt_to_precision(bit_count)
    if difference < 0:
        return ONE * (sxy * (2 * y_variance)) / (root - difference)
    return (root + difference) / (sxy * (2 * x_variance))


def _compute_jackknife_covariance(points: Points, error_ratio: Ratio) -> CoefficientCovariance:
    """Return the covariance of the n leave-one-out lines (Linnet, 1990).

    The points are scaled to integers, and the lines are computed in fixed point.
    """
    (x, x_denominator), (y, y_denominator) = points.x.to_lowest_terms(), points.y.to_lowest_terms()
    n, x_bits = len(x), max(map(abs, x)).bit_length() + 1
    scaled_ratio = error_ratio * y_denominator / x_denominator
    variances = (scaled_ratio * scaled_ratio).as_integer_ratio()
    sxx, sxy, syy = _compute_centered_sums(x, y)
    # 160 fractional bits suffice for ordinary data. Nearly equal lines get enough to resolve the
    # smallest float, 2**-1074, after summation over n lines and extrapolation to x = 0.
    for bit_count in 160, 1100 + n.bit_length() + max(x_bits, x_denominator.bit_length()):
        lines = _fit_leave_one_out_lines(x, y, variances, bit_count)
        if lines is None:
            return CoefficientCovariance(ZERO, NAN, NAN, n - 2)
        if sxy * sxy == sxx * syy:  # The points are collinear, so lines differ only by truncation.
            return CoefficientCovariance(ZERO, ZERO, ZERO, n - 2)
        unscaled = CoefficientCovariance.from_matrix(ZERO, *_compute_centered_sums(*lines), n - 2)
        # Truncation changes each of n slopes by under n. Stop if their spread is 55 bits larger.
        threshold = n * (n << 55) ** 2
        if (
            unscaled.slope_variance > threshold
            and unscaled.center_variance > threshold << 2 * x_bits
        ):
            break
    scale = Ratio(n - 1, ((n - 1) * y_denominator << bit_count) ** 2 * n)
    return CoefficientCovariance(
        unscaled.center / x_denominator,
        unscaled.center_variance * scale,
        unscaled.slope_variance * scale * x_denominator**2,
        n - 2,
    )


def _fit_leave_one_out_lines(
    x: Sequence[int], y: Sequence[int], variances: tuple[int, int], bit_count: int
) -> tuple[list[int], list[int]] | None:
    """Return the intercepts and slopes times (n - 1)·2**bit_count, or None if one is undefined."""
    n, sum_x, sum_y, xx, xy, yy = len(x) - 1, sum(x), sum(y), dot(x, x), dot(x, y), dot(y, y)
    intercepts, slopes = [], []
    for p, q in zip(x, y, strict=True):
        other_x, other_y = sum_x - p, sum_y - q
        sxx = n * (xx - p * p) - other_x * other_x  # Each has a factor of n, which cancels.
        sxy = n * (xy - p * q) - other_x * other_y
        syy = n * (yy - q * q) - other_y * other_y
        slope = _compute_deming_slope(sxx, sxy, syy, variances, bit_count).compute_exact()
        if not slope.is_finite():
            return None
        fixed_point_slope = (slope.numerator << bit_count) // slope.denominator
        intercepts.append((other_y << bit_count) - fixed_point_slope * other_x)
        slopes.append(n * fixed_point_slope)
    return intercepts, slopes


def _compute_centered_sums(
    p: Sequence[int], q: Sequence[int]
) -> tuple[Rational, Rational, Rational]:
    """Return Σ(p - p̄)², Σ(p - p̄)(q - q̄) and Σ(q - q̄)²."""
    m = compute_moments(Column.from_integers(p), Column.from_integers(q))
    return m.sxx, m.sxy, m.syy
