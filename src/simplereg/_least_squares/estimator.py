"""`fit`, and the statistics of its result that need the points."""

from math import nan

from .._exact.affine import AffineFunction
from .._exact.approximate_sums import compute_moments
from .._exact.lazy_ratio import Rational
from .._exact.ratio import ZERO, divide_to_float
from .._output_containers import FloatColumn
from .._results.base import Fit
from .._results.caching import cached_property, per_row_property
from .._results.intervals import CoefficientCovariance
from .._results.serialization import register_for_pickle
from .._validation.containers import is_scalar
from .._validation.dataset import ERROR_STDS, Points, validate_points
from .._validation.datetimes import Per, XValues, validate_per
from .._validation.error_model import (
    CLASSICAL,
    ErrorModel,
    StandardErrors,
    choose_error_model,
    convert_std_to_weight,
    convert_stds_to_weights,
    validate_row_order_model,
)
from .._validation.options import Missing, validate_flag
from .._validation.scalars import Value, Values
from .assumption_checks import format_assumption_warnings, format_outlier_warnings
from .covariance import (
    compute_ar1_covariance,
    compute_batch_means_covariance,
    compute_hc3_covariance,
    compute_newey_west_covariance,
)
from .diagnostics import RegressionDiagnostics
from .fit_statistics import LeastSquaresLine


def fit(
    x: XValues,
    y: Values,
    *,
    weights: Values | None = None,
    through_origin: bool = False,
    standard_errors: StandardErrors = "auto",
    lags: int | None = None,
    y_error_std: Values | Value = None,
    per: Per | None = None,
    missing: Missing = "raise",
) -> "LeastSquaresFit":
    """Fit the line y = α + βx by least squares, minimizing Σw(y - α - βx)².

    The result keeps a copy of the points, for the residuals and diagnostics. To fit in constant
    memory, use `Accumulator`.

    Parameters
    ----------
    x : iterable of numbers, or of times with `per`
        The predictor: a list, a generator, an array, a Series or any other one-dimensional column.
    y : iterable of numbers
        The response, with the same length as `x`.
    weights : iterable of numbers, optional
        Relative precisions, proportional to 1/variance. A weight of 0 excludes its row.
    through_origin : bool, default False
        Whether to fix α at 0.
    standard_errors : {"auto", "classical", "hc3", "batch-means", "newey-west", "ar1"}
        The default, "auto", is "batch-means" with `per` and "classical" otherwise. "hc3" is robust
        to heteroscedasticity. The last three are for autocorrelated errors: "batch-means" takes x
        as the time, and the other two take the row order. The choice does not affect the line.
    lags : int, optional
        The maximum lag for "newey-west". The default is ⌊4·(n/100)^(2/9)⌋.
    y_error_std : number or iterable of numbers, optional
        The known standard deviation σ of the errors in y. It sets the weights to 1/σ², and the
        standard errors follow from σ instead of the residuals.
    per : str or timedelta, optional
        The unit of the slope, required if x holds dates, times or durations: "second", "minute",
        "hour", "day", "week", "month", "quarter", "year" (365.25 days) or "decade".
    missing : {"raise", "drop"}, default "raise"
        Whether a missing value, such as None or NaN, raises an error or excludes its row.

    Returns
    -------
    LeastSquaresFit
        An immutable result with the coefficients, statistics, intervals and diagnostics.

    Raises
    ------
    UndefinedLineError
        If there are fewer than two usable points, or x is constant.
    TypeError
        If a column or a value has an unsupported type.
    ValueError
        If a value is missing or infinite, the columns are misaligned, or an option is invalid.

    Examples
    --------
    >>> line = fit([1, 2, 3, 4], [2, 5, 5, 8])
    >>> print(line)
    y = 0.5 + 1.8 x
    >>> line.r_squared, line.residuals
    (0.9, (-0.3, 0.9, -0.9, 0.3))
    """
    # Defaults skip their validation, which would add 10% to a small fit.
    if through_origin is not False:
        through_origin = validate_flag(through_origin, "through_origin")
    time_scale, error_model = None, CLASSICAL
    if per is not None or standard_errors != "auto" or lags is not None or y_error_std is not None:
        time_scale = validate_per(per)
        error_model = choose_error_model(
            standard_errors,
            has_times=per is not None,
            lags=lags,
            has_weights=weights is not None,
            has_known_errors=y_error_std is not None,
        )

    if y_error_std is None:
        points = validate_points(x, y, missing, time_scale, weights)
    elif is_scalar(y_error_std):
        # The model keeps this weight, as the default for a new observation.
        weight = convert_std_to_weight(y_error_std)
        error_model = error_model._replace(common_weight=weight.get_exact_value(0))
        points = validate_points(x, y, missing, time_scale)
        points = points._replace(weights=weight.with_values(weight.to_tuple() * points.x.length))
    else:
        points = validate_points(x, y, missing, time_scale, y_error_std, ERROR_STDS)
        assert points.weights  # For now, they hold each σ.
        points = points._replace(weights=convert_stds_to_weights(points.weights))

    if error_model.uses_row_order:
        error_model = validate_row_order_model(error_model, points)
    return LeastSquaresFit(points, error_model, through_origin)


def compute_slope_variance_inflation(line: "LeastSquaresFit") -> Rational:
    """Return the variance of the slope of `line`, divided by its classical variance."""
    return line._covariance.slope_variance * line._moments.sxx / line._residual_variance


@register_for_pickle
class LeastSquaresFit(LeastSquaresLine, Fit):
    """A least-squares line with its points, as returned by `fit`.

    >>> [round(h, 3) for h in fit([1, 2, 3, 10], [2, 5, 5, 8]).leverage]
    [0.43, 0.33, 0.27, 0.97]
    """

    __slots__ = ()
    _STATE_FIELDS = "points", "error_model", "through_origin"

    def __init__(self, points: Points, error_model: ErrorModel, through_origin: bool) -> None:
        moments = compute_moments(points.x, points.y, points.weights)
        super().__init__(moments, error_model, points.time_scale, through_origin)
        self._points = points

    @per_row_property
    def point_slopes(self) -> FloatColumn:
        """(y - ȳ)/(x - x̄) for each point. A point at x̄ has weight 0, and is assigned β̂."""
        x, y, m = self._points.x, self._points.y, self._model_moments
        # A deviation from a mean is a residual from the horizontal line at that mean.
        dx, x_denominator = AffineFunction(ZERO, m.x_mean, ZERO).compute_exact_residuals(x, x)
        dy, y_denominator = AffineFunction(ZERO, m.y_mean, ZERO).compute_exact_residuals(y, y)
        slopes = [
            divide_to_float(v * x_denominator, u * y_denominator) if u else self.slope
            for u, v in zip(dx, dy, strict=True)
        ]
        return self._points.to_output(slopes)

    @per_row_property
    def point_slope_weights(self) -> FloatColumn:
        """Each point's share of Σw(x - x̄)². The weighted mean of `point_slopes` is β̂."""
        return self._diagnostics.to_output([z * z for z in self._diagnostics.z], 0.0)

    @per_row_property
    def leverage(self) -> FloatColumn:
        """The diagonal of the hat matrix: the weight of each y in its own ŷ."""
        return self._diagnostics.to_output(self._diagnostics.leverage, 0.0)

    @per_row_property
    def studentized_residuals(self) -> FloatColumn:
        """The externally studentized residuals, as from R's `rstudent`."""
        return self._diagnostics.to_output(self._diagnostics.compute_studentized_residuals(), nan)

    @per_row_property
    def cooks_distance(self) -> FloatColumn:
        """Cook's distance: the scaled change in the fitted values when each point is deleted."""
        return self._diagnostics.to_output(self._diagnostics.compute_cooks_distances(), nan)

    @cached_property
    def durbin_watson(self) -> float:
        """The Durbin-Watson statistic, from 0 to 4. It is near 2 without autocorrelation."""
        return self._diagnostics.compute_durbin_watson()

    @cached_property
    def curvature_p(self) -> float:
        """The p-value of an added x² term (Mandel's linearity test), for independent errors."""
        return self._diagnostics.compute_curvature_p_value()

    @cached_property
    def _covariance(self) -> CoefficientCovariance:
        match self._error_model.kind:
            case "classical" | "known" | "unavailable":  # These do not use the points.
                return super()._covariance
            case "hc3":
                return compute_hc3_covariance(self._diagnostics)
            case "batch-means":
                return compute_batch_means_covariance(self._diagnostics)
            case "newey-west":
                return compute_newey_west_covariance(self._diagnostics, self._error_model.lags or 0)
            case "ar1":  # pragma: no branch
                return compute_ar1_covariance(self._diagnostics)

    @cached_property
    def _diagnostics(self) -> RegressionDiagnostics:
        return RegressionDiagnostics(
            self._points, self._model_moments, self._line, self._rss, self._coefficient_count
        )

    def _format_summary_notes(self) -> list[str]:
        return [*super()._format_summary_notes(), f"Durbin-Watson: {self.durbin_watson:.3g}"]

    def _find_warnings(self) -> list[str]:
        warnings = super()._find_warnings()
        if not self._has_rounding_noise:  # Rounding errors have patterns of their own.
            warnings += format_outlier_warnings(self._diagnostics)
            model = self._error_model
            if not model.is_for_time_series:
                warnings += format_assumption_warnings(self._diagnostics, model, self.curvature_p)
        if self._covariance.warning:
            warnings.append(self._covariance.warning)
        return warnings
