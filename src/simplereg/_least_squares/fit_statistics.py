"""`LeastSquaresLine`: the least-squares statistics that follow from the moments alone."""

from math import asinh, inf, isnan, nan, sqrt, tanh
from typing import Any, overload

from .._distributions import compute_chi_square_p_value, compute_t_critical_value
from .._exact.affine import AffineFunction
from .._exact.lazy_ratio import Rational, divide_by_sqrt
from .._exact.ratio import ONE, ZERO, Ratio
from .._exact.sums import Moments
from .._formatting import ROUNDING_WARNING, LocationScale, format_p_value
from .._output_containers import FloatColumn
from .._results.base import UndefinedLineError, evaluate_at_argument, make_degenerate_x_error
from .._results.caching import cached_property
from .._results.inference import LineWithErrors
from .._results.intervals import CoefficientCovariance, Interval
from .._results.serialization import register_for_pickle
from .._time_scale import TimeScale
from .._validation.containers import is_scalar
from .._validation.dataset import EvaluationPoints, validate_evaluation_points
from .._validation.datetimes import XValue, XValues
from .._validation.error_model import ErrorModel
from .._validation.options import validate_count, validate_level, validate_positive
from .._validation.scalars import Value, Values
from .calibration import compute_fieller_interval, compute_x_stderr
from .covariance import compute_classical_covariance

_NO_STANDARD_ERRORS = (
    "This line has no standard errors, tests or intervals: x is a time, so the errors may be "
    "autocorrelated, and Accumulator and rolling keep no series to estimate that from. Use fit(), "
    'or pass standard_errors="classical" if the errors are independent.'
)


@register_for_pickle
class LeastSquaresLine(LineWithErrors):
    """A least-squares line with every statistic that does not need the points.

    `Accumulator.fit` and `rolling` return this type. `fit` returns the subclass `LeastSquaresFit`.

    >>> from simplereg import Accumulator
    >>> sums = Accumulator()
    >>> sums.add_columns([1, 2, 3, 4], [2, 5, 5, 8])
    >>> sums.fit().r_squared
    0.9
    """

    _DICT_KEYS = "n", "intercept", "slope", "r", "r_squared", "residual_std"
    _STATE_FIELDS: tuple[str, ...] = "moments", "error_model", "time_scale", "through_origin"
    __slots__ = ("_error_model", "_model_moments", "_moments")

    def __init__(
        self,
        moments: Moments,
        error_model: ErrorModel,
        time_scale: TimeScale | None,
        through_origin: bool = False,
    ) -> None:
        if through_origin and time_scale and time_scale.kind in ("naive", "aware"):
            raise ValueError(
                "through_origin=True would fix y at 0 on 1970-01-01. Subtract from x the time at "
                "which y is 0, and fit those durations."
            )
        m = moments.to_uncentered() if through_origin else moments
        slope = m.sxy / m.sxx
        if not slope.is_finite():
            if through_origin:
                raise UndefinedLineError(
                    "A line through the origin needs a usable point whose x is not 0."
                )
            raise make_degenerate_x_error(m.n)
        line = AffineFunction(m.x_mean, m.y_mean, slope)
        super().__init__(line, m.n, time_scale, through_origin)
        self._moments = moments  # About the means.
        self._model_moments = m  # About the point that the line must pass through.
        self._error_model = error_model

    # Goodness of fit

    @cached_property
    def r(self) -> float:
        """Pearson's correlation coefficient, or nan if x or y is constant."""
        m = self._moments
        return divide_by_sqrt(m.sxy, m.sxx * m.syy)

    @cached_property
    def r_squared(self) -> float:
        """R², the proportion of `total_ss` that the line explains."""
        m = self._model_moments
        return float(self._line.slope * (m.sxy / m.syy))

    @cached_property
    def adjusted_r_squared(self) -> float:
        """R² adjusted for the degree of freedom that the slope uses."""
        total_variance = self._model_moments.syy / (self.residual_df + 1)
        return float(1 - self._residual_variance / total_variance)

    @property
    def residual_df(self) -> int:
        """The residual degrees of freedom: n - 2, or n - 1 through the origin."""
        return self._n - self._coefficient_count

    @cached_property
    def residual_ss(self) -> float:
        """Σw(y - ŷ)²."""
        return float(self._rss)

    @cached_property
    def regression_ss(self) -> float:
        """Σw(ŷ - ȳ)², or Σwŷ² through the origin."""
        return float(self._line.slope * self._model_moments.sxy)

    @cached_property
    def total_ss(self) -> float:
        """Σw(y - ȳ)², or Σwy² through the origin."""
        return float(self._model_moments.syy)

    @cached_property
    def residual_std(self) -> float:
        """s, the residual standard deviation at weight 1. With `y_error_std`, in units of σ."""
        return self._residual_variance.sqrt_to_float()

    @cached_property
    def f_statistic(self) -> float:
        """F, which is the square of `slope_t`. Its p-value is `slope_p`."""
        slope = self._line.slope
        return float(slope * slope / self._covariance.slope_variance)

    @property
    def chi_square(self) -> float:
        """Σ((y - ŷ)/σ)², or nan without `y_error_std`."""
        return self.residual_ss if self._error_model.has_known_errors else nan

    @cached_property
    def chi_square_p(self) -> float:
        """The upper-tail p-value of `chi_square`, for the goodness of fit."""
        if not self._error_model.has_known_errors:
            return nan
        return compute_chi_square_p_value(self._rss, self.residual_df)

    def r_interval(self, level: Value = 0.95) -> Interval[float]:
        """Return the confidence interval for r, by Fisher's z transformation.

        Parameters
        ----------
        level : number, default 0.95
            The confidence level.

        Returns
        -------
        Interval
            The endpoints (low, high), which are nan with fewer than four points or with weights.

        Raises
        ------
        ValueError
            If `level` is not between 0 and 1, or the standard errors are not classical or known.

        Examples
        --------
        >>> from simplereg import fit
        >>> fit([1, 2, 3, 4], [2, 5, 5, 8]).r_interval()
        Interval(low=-0.140..., high=0.998...)
        """
        self._check_has_standard_errors()
        if not self._error_model.assumes_iid_errors:
            raise ValueError(
                "r_interval assumes independent errors of constant variance, and standard_errors="
                f'"{self._error_model.kind}" does not. If that assumption holds, pass '
                'standard_errors="classical".'
            )
        z, m = compute_t_critical_value(validate_level(level), inf), self._moments
        if m.n < 4 or self._get_common_weight() is None:
            return Interval(nan, nan)
        # This equals atanh(r), which would magnify the rounding error of an r near 1.
        fisher_z = asinh(divide_by_sqrt(m.sxy, m.sxx * m.syy - m.sxy * m.sxy))
        half_width = z / sqrt(m.n - 3)
        return Interval(tanh(fisher_z - half_width), tanh(fisher_z + half_width))

    # Sample moments

    @cached_property
    def x_mean(self) -> float:
        """x̄, weighted if the fit is."""
        return float(self._moments.x_mean)

    @cached_property
    def y_mean(self) -> float:
        """ȳ, weighted if the fit is."""
        return float(self._moments.y_mean)

    @cached_property
    def x_std(self) -> float:
        """The sample standard deviation of x, with divisor n - 1."""
        return self._to_sample_covariance(self._moments.sxx).sqrt_to_float()

    @cached_property
    def y_std(self) -> float:
        """The sample standard deviation of y, with divisor n - 1."""
        return self._to_sample_covariance(self._moments.syy).sqrt_to_float()

    @cached_property
    def covariance(self) -> float:
        """The sample covariance of x and y, with divisor n - 1."""
        return float(self._to_sample_covariance(self._moments.sxy))

    # The standardized form

    @cached_property
    def standardized_slope(self) -> float:
        """β̂·s_x/s_y, which equals r for a fit with an intercept."""
        m = self._moments
        return divide_by_sqrt(self._line.slope, m.syy / m.sxx) if m.syy else nan

    @overload
    def standardize_x(self, x: XValues) -> FloatColumn: ...
    @overload
    def standardize_x(self, x: XValue) -> float: ...
    def standardize_x(self, x: XValues | XValue) -> Any:
        """Return the z-score (x - x̄)/s_x.

        >>> from simplereg import fit
        >>> fit([10, 20, 30], [1, 3, 2]).standardize_x([10, 45])
        (-1.0, 2.5)
        """
        return evaluate_at_argument(self._x_from_z_score.invert(), x, "x", self._time_scale)

    @overload
    def standardize_y(self, y: Values) -> FloatColumn: ...
    @overload
    def standardize_y(self, y: Value) -> float: ...
    def standardize_y(self, y: Values | Value) -> Any:
        """Return the z-score (y - ȳ)/s_y, or nan if y is constant.

        >>> from simplereg import fit
        >>> fit([10, 20, 30], [1, 3, 2]).standardize_y(4)
        2.0
        """
        return evaluate_at_argument(self._y_from_z_score.invert(), y, "y")

    @overload
    def unstandardize_x(self, z: Values) -> FloatColumn: ...
    @overload
    def unstandardize_x(self, z: Value) -> float: ...
    def unstandardize_x(self, z: Values | Value) -> Any:
        """Return x̄ + z·s_x.

        >>> from simplereg import fit
        >>> fit([10, 20, 30], [1, 3, 2]).unstandardize_x(2.5)
        45.0
        """
        return evaluate_at_argument(self._x_from_z_score, z, "z")

    @overload
    def unstandardize_y(self, z: Values) -> FloatColumn: ...
    @overload
    def unstandardize_y(self, z: Value) -> float: ...
    def unstandardize_y(self, z: Values | Value) -> Any:
        """Return ȳ + z·s_y.

        >>> from simplereg import fit
        >>> fit([10, 20, 30], [1, 3, 2]).unstandardize_y(2)
        4.0
        """
        return evaluate_at_argument(self._y_from_z_score, z, "z")

    @overload
    def predict_standardized(self, z: Values) -> FloatColumn: ...
    @overload
    def predict_standardized(self, z: Value) -> float: ...
    def predict_standardized(self, z: Values | Value) -> Any:
        """Return the z-score of the prediction at the x whose z-score is `z`, normally r·z.

        >>> from simplereg import fit
        >>> fit([10, 20, 30], [1, 3, 2]).predict_standardized(2)
        1.0
        """
        y_from_z = self._line.compose(self._x_from_z_score)
        return evaluate_at_argument(self._y_from_z_score.invert().compose(y_from_z), z, "z")

    # New observations

    @overload
    def prediction_interval(
        self, x: XValues, *, level: Value = ..., weight: Values | Value = ...
    ) -> Interval[FloatColumn]: ...
    @overload
    def prediction_interval(
        self, x: XValue, *, level: Value = ..., weight: Value = ...
    ) -> Interval[float]: ...
    def prediction_interval(
        self, x: XValues | XValue, *, level: Value = 0.95, weight: Values | Value = None
    ) -> Any:
        """Return the prediction interval for a new observation of y at x.

        Parameters
        ----------
        x : number, time or iterable of them
            Where to evaluate the interval. A missing value gives nan.
        level : number, default 0.95
            The probability that the interval contains the observation.
        weight : number or iterable of numbers, optional
            The weight of the observation. It is required if the fit is weighted, and is 1/σ² if
            `y_error_std` was a column.

        Returns
        -------
        Interval
            The endpoints (low, high). For an iterable, each has one entry for each x.

        Raises
        ------
        ValueError
            If `level` or `weight` is invalid, or the standard errors are "hc3".

        Examples
        --------
        >>> from simplereg import fit
        >>> fit([1, 2, 3, 4], [2, 5, 5, 8]).prediction_interval(2.5)
        Interval(low=0.436..., high=9.563...)
        """
        points, variance = self._validate_new_observations(
            "prediction_interval", x, "x", self._time_scale, weight, 1
        )
        t = self._covariance.compute_critical_value(level)
        return self._band.compute_intervals(points, t, variance)

    @overload
    def x_interval(
        self,
        y: Values,
        *,
        level: Value = ...,
        replicates: float = ...,
        weight: Values | Value = ...,
    ) -> Interval[FloatColumn]: ...
    @overload
    def x_interval(
        self, y: Value, *, level: Value = ..., replicates: float = ..., weight: Value = ...
    ) -> Interval[float]: ...
    def x_interval(
        self,
        y: Values | Value,
        *,
        level: Value = 0.95,
        replicates: float = 1,
        weight: Values | Value = None,
    ) -> Any:
        """Return Fieller's confidence interval for the x of a new observation y.

        Parameters
        ----------
        y : number or iterable of numbers
            The observation, or the mean of its replicates. A missing value gives nan.
        level : number, default 0.95
            The confidence level.
        replicates : int or math.inf, default 1
            The number of independent observations averaged in `y`. With `math.inf`, the result
            describes the x at which the line itself reaches y.
        weight : number or iterable of numbers, optional
            The weight of one observation, as in `prediction_interval`.

        Returns
        -------
        Interval
            The endpoints (low, high), which are (-inf, inf) if the slope is not significant.

        Raises
        ------
        ValueError
            If an option is invalid, or the errors are "hc3" and `replicates` is finite.

        Examples
        --------
        >>> from simplereg import fit
        >>> fit([1, 2, 3, 4], [2.1, 3.9, 6.1, 7.9]).x_interval(5)
        Interval(low=2.18..., high=2.81...)
        """
        points, variance = self._validate_new_observations(
            "x_interval", y, "y", None, weight, replicates
        )
        t = self._covariance.compute_critical_value(level)
        return compute_fieller_interval(self._band, points, variance, t)

    @overload
    def x_stderr(
        self, y: Values, *, replicates: float = ..., weight: Values | Value = ...
    ) -> FloatColumn: ...
    @overload
    def x_stderr(self, y: Value, *, replicates: float = ..., weight: Value = ...) -> float: ...
    def x_stderr(
        self, y: Values | Value, *, replicates: float = 1, weight: Values | Value = None
    ) -> Any:
        """Return the first-order standard error of `predict_x` for a new observation y.

        Parameters
        ----------
        y : number or iterable of numbers
            The observation, or the mean of its replicates. A missing value gives nan.
        replicates : int or math.inf, default 1
            The number of independent observations averaged in `y`. With `math.inf`, the result
            describes the x at which the line itself reaches y.
        weight : number or iterable of numbers, optional
            The weight of one observation, as in `prediction_interval`.

        Returns
        -------
        float
            The standard error. For an iterable, one for each y.

        Raises
        ------
        ValueError
            If an option is invalid, or the errors are "hc3" and `replicates` is finite.

        Examples
        --------
        >>> from simplereg import fit
        >>> round(fit([1, 2, 3, 4], [2.1, 3.9, 6.1, 7.9]).x_stderr(5), 4)
        0.0722
        """
        points, variance = self._validate_new_observations(
            "x_stderr", y, "y", None, weight, replicates
        )
        return compute_x_stderr(self._band, points, variance)

    def _validate_new_observations(
        self,
        method: str,
        values: object,
        name: str,
        time_scale: TimeScale | None,
        weight: Any,
        replicates: float,
    ) -> tuple[EvaluationPoints, Rational]:
        """Return the observations and their error variance, before any column of weights."""
        self._check_has_standard_errors()
        variance: Rational
        if isinstance(replicates, float) and replicates == inf:
            variance = ZERO  # The mean of the replicates has no error, so it needs no weight.
            if weight is None:
                weight = 1
        elif self._error_model.models_new_observation:
            variance = self._new_observation_variance / validate_count(replicates, "replicates", 1)
        else:
            raise ValueError(
                f"{method} needs the variance of a new observation, which standard_errors="
                f'"{self._error_model.kind}" does not model. Fit with weights proportional to '
                "1/variance instead. For the line itself, use mean_interval or "
                "x_interval(y, replicates=math.inf)."
            )

        # A column of weights stays with the observations. A single one scales the variance.
        if not is_scalar(weight) and not is_scalar(values):
            return validate_evaluation_points(values, name, time_scale, weight), variance
        if weight is None:
            weight = self._get_common_weight()
        else:
            weight = validate_positive(weight, "weight", "Pass the observation's 1/variance.")
        if weight is None:
            scale = (
                "1/y_error_std**2"
                if self._error_model.has_known_errors
                else "on the scale of the fit's weights"
            )
            raise ValueError(
                f"This fit is weighted, so {method} depends on the new observation's weight. "
                f"Pass weight=..., which is {scale}."
            )
        return validate_evaluation_points(values, name, time_scale), variance / weight

    def _get_common_weight(self) -> Ratio | None:
        """Return the weight that the options give to every point, or None if weights vary."""
        if self._error_model.has_known_errors:
            return self._error_model.common_weight
        return None if self._moments.is_weighted else ONE

    # Exact intermediate quantities

    def _check_has_standard_errors(self) -> None:
        if not self._error_model.has_standard_errors:
            raise ValueError(_NO_STANDARD_ERRORS)

    @property
    def _coefficient_count(self) -> int:
        return 1 if self._through_origin else 2

    @cached_property
    def _rss(self) -> Rational:
        m = self._model_moments
        return m.syy - self._line.slope * m.sxy

    @cached_property
    def _has_rounding_noise(self) -> bool:
        return self._moments.is_rounding_noise(self._line.slope, self._rss)

    @property
    def _residual_variance(self) -> Rational:
        return self._rss / self.residual_df

    @property
    def _error_variance(self) -> Rational:
        """σ², the error variance of a point of weight 1."""
        return ONE if self._error_model.has_known_errors else self._residual_variance

    @cached_property
    def _new_observation_variance(self) -> Rational:
        """The error variance of a new observation of weight 1.

        For a time series it is (RSS + Σw·var(ŷ))/n, as the fit absorbs Σw·var(ŷ) of the errors.
        """
        m = self._model_moments
        if not self._error_model.is_for_time_series:
            return self._error_variance
        mean_variance = self._covariance.compute_variance_at(m.x_mean)
        absorbed_ss = m.total_weight * mean_variance + m.sxx * self._covariance.slope_variance
        return (self._rss + absorbed_ss) / m.n

    @cached_property
    def _covariance(self) -> CoefficientCovariance:
        self._check_has_standard_errors()
        df = inf if self._error_model.has_known_errors else self.residual_df
        m, name = self._model_moments, self._error_model.kind
        return compute_classical_covariance(
            m, self._coefficient_count, self._error_variance, df, name
        )

    def _to_sample_covariance(self, sum_of_products: Rational) -> Rational:
        """Convert Sxx, Sxy or Syy to a sample variance or covariance."""
        return sum_of_products / self._moments.total_weight * self._n / (self._n - 1)

    @cached_property
    def _x_from_z_score(self) -> AffineFunction:
        std = self._to_sample_covariance(self._moments.sxx).sqrt_to_53_bits()
        return AffineFunction(ZERO, self._moments.x_mean, std)

    @cached_property
    def _y_from_z_score(self) -> AffineFunction:
        std = self._to_sample_covariance(self._moments.syy).sqrt_to_53_bits()
        return AffineFunction(ZERO, self._moments.y_mean, std)

    # Overrides of the base classes' hooks

    def _format_summary_title(self) -> str:
        title = "Weighted least squares" if self._moments.is_weighted else "Least squares"
        return f"{title} through the origin" if self._through_origin else title

    def _format_summary_notes(self) -> list[str]:
        df = self.residual_df
        if self._error_model.has_known_errors:
            p = format_p_value(self.chi_square_p)
            residual_note = f"Chi-square: {self.chi_square:.6g} on {df} DF, p-value: {p}"
        else:
            residual_note = (
                f"Residual standard error: {self.residual_std:.6g} on {df} degrees of freedom"
            )

        r_note = f"Correlation: r = {self.r:.6g}"
        if self._error_model.assumes_iid_errors:
            low, high = self.r_interval()
            if not isnan(low):
                r_note += f", 95% interval {low:.6g} to {high:.6g}"

        f_note = _NO_STANDARD_ERRORS
        if self._error_model.has_standard_errors:
            t_df, p = round(self.t_df, 1), format_p_value(self.slope_p)
            f_note = f"F-statistic: {self.f_statistic:.6g} on 1 and {t_df} DF, p-value: {p}"

        notes = [
            residual_note,
            r_note,
            f"R-squared: {self.r_squared:.6g}, adjusted R-squared: {self.adjusted_r_squared:.6g}",
            f_note,
        ]
        if self._through_origin:
            notes.append("R-squared and F are uncentered: they compare the line with y = 0.")
        return notes

    def _find_warnings(self) -> list[str]:
        # Tests under known errors do not use the residuals, so rounding noise cannot mislead them.
        if self._has_rounding_noise and not self._error_model.has_known_errors:
            return [ROUNDING_WARNING]
        return []

    def _compute_x_location_scale(self) -> LocationScale:
        # Through the origin, x may be constant.
        m = self._moments if self._moments.sxx else self._model_moments
        return LocationScale(m.x_mean, (m.sxx / m.total_weight).sqrt_to_float())
