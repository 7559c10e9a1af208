"""`lad`: regression by least absolute deviations."""

from .._exact.affine import AffineFunction
from .._exact.ratio import divide_to_float
from .._results.base import Fit
from .._results.caching import cached_property
from .._results.serialization import register_for_pickle
from .._validation.dataset import Points, validate_points
from .._validation.datetimes import Per, XValues, validate_per
from .._validation.options import Missing
from .._validation.scalars import Values
from .integer_points import IntegerPoints, compute_midpoint
from .lad_solver import find_optimal_lines


def lad(x: XValues, y: Values, *, per: Per | None = None, missing: Missing = "raise") -> "LadFit":
    """Fit a line by least absolute deviations (median regression), minimizing Σ|y - ŷ|.

    If several lines are optimal, the slope is the midpoint of their slopes, and the intercept is
    the median of y - slope·x.

    Parameters
    ----------
    x : iterable of numbers, or of times with `per`
        The predictor.
    y : iterable of numbers
        The response, with the same length as `x`.
    per : str or timedelta, optional
        The unit of the slope, such as "day", required if x holds dates, times or durations.
    missing : {"raise", "drop"}, default "raise"
        Whether a missing value, such as None or NaN, raises an error or excludes its row.

    Returns
    -------
    LadFit
        An immutable result, with the loss and whether the optimum is unique.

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
    >>> line = lad([0, 1, 2, 3, 4], [1, 3, 5, 7, 30])
    >>> print(line)
    y = 1 + 2 x
    >>> line.absolute_loss, line.unique
    (21.0, True)
    """
    points = validate_points(x, y, missing, validate_per(per))
    scaled = IntegerPoints.from_points(points)
    lowest, highest = find_optimal_lines(scaled.x, scaled.y)
    is_unique = lowest.slope == highest.slope
    slope = compute_midpoint(lowest.slope, highest.slope)
    intercept = lowest.intercept if is_unique else scaled.compute_median_intercept(slope)
    return LadFit(points=points, line=scaled.unscale_line(intercept, slope), is_unique=is_unique)


@register_for_pickle
class LadFit(Fit):
    """A line of least absolute deviations with its points, as returned by `lad`.

    >>> lad([0, 0, 2, 2], [0, 2, 1, 5]).unique
    False
    """

    _STATE_FIELDS = "points", "line", "is_unique"
    __slots__ = ("_is_unique",)

    def __init__(self, *, points: Points, line: AffineFunction, is_unique: bool) -> None:
        super().__init__(line, points.x.length, points.time_scale)
        self._points = points
        self._is_unique = is_unique

    @property
    def unique(self) -> bool:
        """False if other lines have the same loss."""
        return self._is_unique

    @cached_property
    def absolute_loss(self) -> float:
        """Σ|y - ŷ|."""
        numerators, denominator = self._line.compute_exact_residuals(self._points.x, self._points.y)
        return divide_to_float(sum(map(abs, numerators)), denominator)
