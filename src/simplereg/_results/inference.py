"""`LineWithErrors`: all inference, from a line and the covariance of its coefficients."""

from math import inf, nan
from typing import Any, Literal, NamedTuple, overload

from .._distributions import compute_t_p_value
from .._exact.column import Column
from .._exact.lazy_ratio import Rational, divide_by_sqrt
from .._exact.ratio import NAN, ZERO
from .._formatting import format_coefficient_table, format_summary, format_unit_note
from .._output_containers import FloatColumn
from .._validation.dataset import EvaluationPoints, validate_evaluation_points
from .._validation.datetimes import XValue, XValues
from .._validation.options import check_choice, validate_required_number
from .._validation.scalars import Value
from .base import Line
from .caching import cached_property
from .intervals import CoefficientCovariance, ConfidenceBand, Interval, compute_t_interval
from .serialization import register_for_pickle


@register_for_pickle
class Summary(str):
    """The text of a report. It is a `str` that displays without quotes.

    >>> Summary("y = 1 + 2 x")
    y = 1 + 2 x
    """

    __repr__ = str.__str__


@register_for_pickle
class SlopeTest(NamedTuple):
    """The named pair of a t statistic and its p-value.

    >>> from simplereg import fit
    >>> t, p = fit([1, 2, 3, 4], [2, 5, 5, 8]).slope_test(1)
    >>> round(t, 3), round(p, 3)
    (1.886, 0.2)
    """

    t: float
    p: float


class LineWithErrors(Line):
    """A line with standard errors, tests and intervals: least squares or Deming.

    >>> from simplereg import fit
    >>> line = fit([1, 2, 3, 4], [2, 5, 5, 8])
    >>> round(line.slope_stderr, 3), round(line.slope_t, 3), round(line.slope_p, 3)
    (0.424, 4.243, 0.051)
    """

    __slots__ = ()

    @cached_property
    def slope_stderr(self) -> float:
        """The standard error of the slope."""
        return self._covariance.slope_variance.sqrt_to_float()

    @cached_property
    def slope_t(self) -> float:
        """The slope divided by its standard error."""
        return divide_by_sqrt(self._line.slope, self._covariance.slope_variance)

    @cached_property
    def slope_p(self) -> float:
        """The two-sided p-value for a true slope of 0."""
        return compute_t_p_value(self.slope_t, self.t_df)

    @cached_property
    def intercept_stderr(self) -> float:
        """The standard error of the intercept, or nan through the origin."""
        return self._intercept_variance.sqrt_to_float()

    @cached_property
    def intercept_t(self) -> float:
        """The intercept divided by its standard error."""
        return divide_by_sqrt(self._line.compute_intercept(), self._intercept_variance)

    @cached_property
    def intercept_p(self) -> float:
        """The two-sided p-value for a true intercept of 0."""
        return compute_t_p_value(self.intercept_t, self.t_df)

    @property
    def t_df(self) -> float:
        """The degrees of freedom of the tests and intervals: inf for known errors."""
        return self._covariance.df

    @cached_property
    def intercept_slope_covariance(self) -> float:
        """The covariance of the two estimates, for error propagation. Through the origin, nan."""
        center, slope_variance = self._covariance.center, self._covariance.slope_variance
        return nan if self._through_origin else float(-center * slope_variance)

    def slope_test(
        self,
        value: Value = 0,
        *,
        alternative: Literal["two-sided", "less", "greater"] = "two-sided",
    ) -> SlopeTest:
        """Test the null hypothesis that the true slope equals `value`.

        Parameters
        ----------
        value : number, default 0
            The slope under the null hypothesis.
        alternative : {"two-sided", "less", "greater"}, default "two-sided"
            The alternative hypothesis. "less" means that the true slope is below `value`.

        Returns
        -------
        SlopeTest
            The t statistic and its p-value.

        Raises
        ------
        ValueError
            If `value` is missing or infinite, or `alternative` is unknown.

        Examples
        --------
        >>> from simplereg import fit
        >>> line = fit([1, 2, 3, 4], [2, 5, 5, 8])
        >>> round(line.slope_test(1, alternative="greater").p, 3)
        0.1
        """
        check_choice(alternative, "alternative", ("two-sided", "less", "greater"))
        difference = self._line.slope - validate_required_number(value, "value")
        t = divide_by_sqrt(difference, self._covariance.slope_variance)
        p = compute_t_p_value(t, self.t_df)
        if alternative == "two-sided":
            return SlopeTest(t, p)
        is_in_tested_direction = (t < 0) == (alternative == "less")
        return SlopeTest(t, p / 2 if is_in_tested_direction else 1 - p / 2)

    def slope_interval(self, level: Value = 0.95) -> Interval[float]:
        """Return the confidence interval for the slope.

        Parameters
        ----------
        level : number, default 0.95
            The confidence level.

        Returns
        -------
        Interval
            The endpoints (low, high).

        Raises
        ------
        ValueError
            If `level` is not between 0 and 1.

        Examples
        --------
        >>> from simplereg import fit
        >>> fit([1, 2, 3, 4], [2, 5, 5, 8]).slope_interval(0.9)
        Interval(low=0.561..., high=3.038...)
        """
        t = self._covariance.compute_critical_value(level)
        return compute_t_interval(self._line.slope, self._covariance.slope_variance, t)

    def intercept_interval(self, level: Value = 0.95) -> Interval[float]:
        """Return the confidence interval for the intercept.

        Parameters
        ----------
        level : number, default 0.95
            The confidence level.

        Returns
        -------
        Interval
            The endpoints (low, high), which are nan through the origin.

        Raises
        ------
        ValueError
            If `level` is not between 0 and 1.

        Examples
        --------
        >>> from simplereg import fit
        >>> fit([1, 2, 3, 4], [2, 5, 5, 8]).intercept_interval(0.9)
        Interval(low=-2.892..., high=3.892...)
        """
        t = self._covariance.compute_critical_value(level)
        return compute_t_interval(self._line.compute_intercept(), self._intercept_variance, t)

    @overload
    def mean_interval(self, x: XValues, *, level: Value = ...) -> Interval[FloatColumn]: ...
    @overload
    def mean_interval(self, x: XValue, *, level: Value = ...) -> Interval[float]: ...
    def mean_interval(self, x: XValues | XValue, *, level: Value = 0.95) -> Any:
        """Return the confidence interval for the mean of y at x.

        Parameters
        ----------
        x : number, time or iterable of them
            Where to evaluate the interval. A missing value gives nan.
        level : number, default 0.95
            The confidence level.

        Returns
        -------
        Interval
            The endpoints (low, high). For an iterable, each has one entry for each x.

        Raises
        ------
        TypeError
            If `x` is not of the kind that was fitted.
        ValueError
            If `level` is not between 0 and 1.

        Examples
        --------
        >>> from simplereg import fit
        >>> fit([1, 2, 3, 4], [2, 5, 5, 8]).mean_interval(2.5)
        Interval(low=2.959..., high=7.040...)
        """
        t = self._covariance.compute_critical_value(level)
        return self._band.compute_intervals(validate_evaluation_points(x, "x", self._time_scale), t)

    @cached_property
    def warnings(self) -> tuple[str, ...]:
        """The warnings that `summary()` prints about the data. It is empty if there are none."""
        return tuple(self._find_warnings())

    def summary(self) -> Summary:
        """Return a report like R's `summary(lm(...))`, at most 80 columns wide.

        >>> from simplereg import fit
        >>> print(fit([1, 2, 3, 4], [2, 5, 5, 8]).summary())
        Least squares, 4 points
        y = 0.5 + 1.8 x
        <BLANKLINE>
                     Estimate  Std. Error  t value  Pr(>|t|)       2.5%    97.5%
        (Intercept)       0.5      1.1619   0.4303     0.709   -4.49923  5.49923
        x                 1.8    0.424264    4.243    0.0513  -0.025461  3.62546
        ...
        """
        intercept_row, slope_row = [self.intercept], [self.slope]
        notes = [format_unit_note(self._time_scale)] if self._time_scale else []
        if self._error_model.has_standard_errors:
            intercept_row += (
                self.intercept_stderr,
                self.intercept_t,
                self.intercept_p,
                *self.intercept_interval(),
            )
            slope_row += self.slope_stderr, self.slope_t, self.slope_p, *self.slope_interval()
            df = round(self.t_df, 1)
            tests = "by the normal distribution" if df == inf else f"on {df} degrees of freedom"
            notes.append(f"Standard errors: {self._covariance.description}. Tests are {tests}.")

        title = f"{self._format_summary_title()}, {self.n} {'point' if self.n == 1 else 'points'}"
        x_name, y_name = self._get_variable_names()
        names = [f"{axis}: {name}" for axis, name in (("x", x_name), ("y", y_name)) if name]
        table = format_coefficient_table(
            None if self._through_origin else intercept_row, slope_row, x_name
        )
        notes += *self._format_summary_notes(), *self.warnings
        return Summary(format_summary([title, *names, str(self), "", *table, "", *notes]))

    def to_dict(self) -> dict[str, float]:
        """Return the main statistics by name, with the standard errors if the line has them.

        >>> from simplereg import deming
        >>> list(deming([1, 2, 3], [3, 5, 8]).to_dict())
        ['n', 'intercept', 'slope', 'intercept_stderr', 'slope_stderr', 'slope_p']
        """
        statistics = super().to_dict()
        if self._error_model.has_standard_errors:
            for key in "intercept_stderr", "slope_stderr", "slope_p":
                statistics[key] = getattr(self, key)
        return statistics

    @property
    def _covariance(self) -> CoefficientCovariance:
        """The only input in which the kinds of standard error differ."""
        raise NotImplementedError

    def _format_summary_title(self) -> str:
        raise NotImplementedError

    def _format_summary_notes(self) -> list[str]:
        """Return the lines below the table of coefficients."""
        raise NotImplementedError

    def _find_warnings(self) -> list[str]:
        raise NotImplementedError

    @cached_property
    def _intercept_variance(self) -> Rational:
        covariance = self._covariance
        return NAN if self._through_origin else covariance.compute_variance_at(ZERO)

    @cached_property
    def _band(self) -> ConfidenceBand:
        return ConfidenceBand(self._line, self._covariance)

    def _compute_plot_band(self, x: Column) -> Any:
        if not self._covariance.slope_variance.is_finite():
            return None
        t = self._covariance.compute_critical_value(0.95)
        return self._band.compute_intervals(EvaluationPoints(x), t)
