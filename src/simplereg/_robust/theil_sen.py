"""`theil_sen`: the median of the pairwise slopes, and its rank-based inference.

See Sen, "Estimates of the regression coefficient based on Kendall's tau" (1968).
"""

from collections.abc import Iterable, Sequence
from math import comb, inf, isnan, nan, sqrt
from typing import Literal

from .._distributions import compute_t_critical_value, compute_t_p_value
from .._exact.affine import AffineFunction
from .._exact.column import Column
from .._exact.lazy_ratio import divide_by_sqrt
from .._exact.ratio import ONE, ZERO, Ratio
from .._least_squares.estimator import LeastSquaresFit, compute_slope_variance_inflation
from .._results.base import Fit
from .._results.caching import cached_property
from .._results.intervals import Interval
from .._results.serialization import register_for_pickle
from .._validation.dataset import Points, validate_points
from .._validation.datetimes import Per, XValues, validate_per
from .._validation.error_model import ErrorModel, choose_error_model
from .._validation.options import Missing, check_choice, validate_level
from .._validation.scalars import Value, Values
from . import kendall
from .integer_points import IntegerPoints, compute_midpoint
from .slope_selection import PairwiseSlopes, RankedSlope, SlopeSelector

_MIN_NORMAL_APPROXIMATION_N = 50  # As in R's cor.test.


def theil_sen(
    x: XValues,
    y: Values,
    *,
    standard_errors: Literal["auto", "classical", "batch-means"] = "auto",
    per: Per | None = None,
    missing: Missing = "raise",
) -> "TheilSenFit":
    """Fit the Theil-Sen line, which is robust to outliers in x and y.

    The slope is the exact median of the slopes of all pairs with different x, found in expected
    O(n log n) time. The intercept is the median of y - slope·x.

    Parameters
    ----------
    x : iterable of numbers, or of times with `per`
        The predictor.
    y : iterable of numbers
        The response, with the same length as `x`.
    standard_errors : {"auto", "classical", "batch-means"}, default "auto"
        "classical" assumes independent errors in `slope_p` and `slope_interval`, and "batch-means"
        adjusts them for autocorrelation in x. "auto" is the latter with `per`, else the former.
    per : str or timedelta, optional
        The unit of the slope, such as "day", required if x holds dates, times or durations.
    missing : {"raise", "drop"}, default "raise"
        Whether a missing value, such as None or NaN, raises an error or excludes its row.

    Returns
    -------
    TheilSenFit
        An immutable result, with Sen's interval and the Mann-Kendall test.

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
    >>> print(theil_sen([0, 1, 2, 3, 4], [1, 3, 5, 7, 30]))
    y = 1 + 2 x
    """
    check_choice(standard_errors, "standard_errors", ("auto", "classical", "batch-means"))
    error_model = choose_error_model(standard_errors, has_times=per is not None)
    points = validate_points(x, y, missing, validate_per(per))
    scaled = IntegerPoints.from_points(points)
    slopes = PairwiseSlopes(scaled.x, scaled.y)
    selector, pair_count = SlopeSelector(slopes), slopes.pair_count
    slope = compute_midpoint(
        selector.select((pair_count - 1) // 2), selector.select(pair_count // 2)
    )
    line = scaled.unscale_line(scaled.compute_median_intercept(slope), slope)
    return TheilSenFit(
        points=points, line=line, error_model=error_model, ranked_slopes=selector.ranked_slopes
    )


@register_for_pickle
class TheilSenFit(Fit):
    """A Theil-Sen line with its points, as returned by `theil_sen`.

    >>> theil_sen([0, 1, 2, 3, 4], [1, 3, 7, 5, 30]).kendall_tau
    0.8
    """

    _DICT_KEYS = (*Fit._DICT_KEYS, "slope_p")

    _STATE_FIELDS = "points", "line", "error_model"
    __slots__ = ("_error_model", "_ranked_slopes")

    def __init__(
        self,
        *,
        points: Points,
        line: AffineFunction,
        error_model: ErrorModel,
        ranked_slopes: Iterable[RankedSlope] = (),
    ) -> None:
        super().__init__(line, points.x.length, points.time_scale)
        self._points = points
        self._error_model = error_model
        # (slope, rank) pairs from the median search. They make `slope_interval` up to 1.6× faster.
        self._ranked_slopes = tuple(ranked_slopes)

    def slope_interval(self, level: Value = 0.95) -> Interval[float]:
        """Return Sen's confidence interval for the slope, widened for any autocorrelation.

        Parameters
        ----------
        level : number, default 0.95
            The confidence level.

        Returns
        -------
        Interval
            The endpoints (low, high). An endpoint is infinite if there are too few pairs.

        Raises
        ------
        ValueError
            If `level` is not between 0 and 1.

        Examples
        --------
        >>> theil_sen(range(8), [1, 3, 7, 5, 9, 12, 13, 30]).slope_interval(0.9)
        Interval(low=1.666..., high=4.142...)
        """
        validated_level = validate_level(level)
        z = compute_t_critical_value(validated_level, inf)
        factor, slope = ONE, self._line.slope
        if self._autocorrelation_adjustment:
            stderr_factor, df = self._autocorrelation_adjustment
            t = compute_t_critical_value(validated_level, df)
            factor = stderr_factor * Ratio.from_number(t) / Ratio.from_number(z)
        low, high = self._select_sen_endpoints(z, [-1, 1])
        return Interval(
            float(slope + (low - slope) * factor), float(slope + (high - slope) * factor)
        )

    @cached_property
    def kendall_tau(self) -> float:
        """Kendall's rank correlation tau-b, or nan if y is constant."""
        x_pair_count = comb(self.n, 2) - kendall.count_tied_pairs(self._points.x.to_tuple())
        y_pair_count = comb(self.n, 2) - kendall.count_tied_pairs(self._points.y.to_tuple())
        return divide_by_sqrt(Ratio(self._kendall_score), Ratio(x_pair_count * y_pair_count))

    @cached_property
    def slope_p(self) -> float:
        """The two-sided Mann-Kendall p-value, or nan if y is constant.

        It is exact below 50 points without ties. Otherwise it is the normal approximation,
        corrected for ties and for continuity. Under batch means, it is the largest of that, the
        p-value of a trend in the ranks of y, and the one that follows from the widened interval.
        """
        p = self._compute_mann_kendall_p_value()
        if not self._error_model.is_for_time_series:
            return p
        # The test on ranks holds its level under ties, where Sen's interval can have no width.
        rank_p = self._fit_midranks(self._points.y.to_tuple()).slope_p
        return nan if isnan(rank_p) else max(p, rank_p, self._compute_interval_p_value())

    def _compute_interval_p_value(self) -> float:
        """Return the p-value that the widened interval implies, or 0 if it implies none.

        Sen's interval gives the standard error. Inflating the variance of Kendall's score would
        not work: the score is bounded, so a steady rise could never be significant.
        """
        if not self._autocorrelation_adjustment:
            return 0.0
        (stderr_factor, df), slope = self._autocorrelation_adjustment, self._line.slope
        z = compute_t_critical_value(Ratio(95, 100), inf)
        [endpoint] = self._select_sen_endpoints(z, [-1 if slope > 0 else 1])
        # Tied slopes can put the endpoint at 0, however strong the evidence is.
        if endpoint.sign() * slope.sign() <= 0:
            return 0.0
        # They can also put it at the slope. Then the standard error is 0, and so is the p-value.
        stderr = (endpoint - slope) * stderr_factor / Ratio.from_number(z)
        return compute_t_p_value(float(slope / stderr), df)

    def _compute_mann_kendall_p_value(self) -> float:
        x_ties = kendall.count_tie_sizes(self._points.x.to_tuple())
        y_ties = kendall.count_tie_sizes(self._points.y.to_tuple())
        if y_ties == [self.n]:
            return nan
        if self.n < _MIN_NORMAL_APPROXIMATION_N and not x_ties and not y_ties:
            return kendall.compute_exact_p_value(self._kendall_score, self.n)
        variance = kendall.compute_score_variance(self.n, x_ties, y_ties)
        return kendall.compute_normal_p_value(self._kendall_score, variance)

    @cached_property
    def _kendall_score(self) -> int:
        """The number of concordant pairs minus the number of discordant pairs."""
        scaled = IntegerPoints.from_points(self._points)
        slopes = PairwiseSlopes(scaled.x, scaled.y)
        partition = slopes.partition(ZERO)
        return (slopes.pair_count - partition.less_or_equal_count) - partition.less_count

    def _select_sen_endpoints(self, z: float, sides: Iterable[int]) -> list[Ratio]:
        """Return endpoints of Sen's interval for the normal quantile `z`: -1 is low, and 1 high."""
        scaled = IntegerPoints.from_points(self._points)
        slopes = PairwiseSlopes(scaled.x, scaled.y)
        selector, pair_count = SlopeSelector(slopes, self._ranked_slopes), slopes.pair_count
        # The interval holds each t for which Kendall's score of y - t·x is within ±max_score.
        max_score = z * sqrt(
            kendall.compute_score_variance(self.n, kendall.count_tie_sizes(scaled.x))
        )

        def select_endpoint(side: int) -> Ratio:
            rank = round((pair_count + side * max_score) / 2) - (side < 0)
            is_in_range = 0 <= rank < pair_count
            return scaled.unscale_slope(selector.select(rank)) if is_in_range else Ratio(side, 0)

        return list(map(select_endpoint, sides))

    @cached_property
    def _autocorrelation_adjustment(self) -> tuple[Ratio, float] | None:
        """The factor for the slope's standard error, and its df. None if classical results apply.

        They come from a least-squares fit to the residuals' ranks, which outliers cannot dominate.
        """
        if not self._error_model.is_for_time_series:
            return None
        residuals, _ = self._line.compute_exact_residuals(self._points.x, self._points.y)
        if not any(residuals):
            return None
        rank_fit = self._fit_midranks(residuals)
        inflation = compute_slope_variance_inflation(rank_fit)
        if inflation == 1:
            return None
        # With too few batches, the factor is NaN. The df must still be valid for a quantile.
        return inflation.sqrt_to_53_bits(), max(rank_fit.t_df, 1)

    def _fit_midranks(self, values: Sequence[float]) -> LeastSquaresFit:
        """Fit least squares to x and the ranks of `values`, under this line's error model."""
        ranks = Column.from_integers(kendall.compute_doubled_midranks(values), 2)
        return LeastSquaresFit(
            Points(self._points.x, ranks), self._error_model, through_origin=False
        )
