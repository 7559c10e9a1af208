"""Points scaled to integers, on which Theil-Sen and least absolute deviations operate."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .._exact.affine import AffineFunction
from .._exact.ratio import ZERO, Ratio
from .._results.base import make_degenerate_x_error
from .._validation.dataset import Points

NEGATIVE_INFINITY, POSITIVE_INFINITY = Ratio(-1, 0), Ratio(1, 0)  # A search's initial slopes.


class IntegerPoints(NamedTuple):
    """The points, with each axis multiplied by a common denominator."""

    x: Sequence[int]
    x_scale: int
    y: Sequence[int]
    y_scale: int

    @staticmethod
    def from_points(points: Points) -> "IntegerPoints":
        """Scale `points`, or raise if they have fewer than two distinct x."""
        x = points.x.to_tuple()
        if not x or x.count(x[0]) == len(x):
            raise make_degenerate_x_error(len(x))
        return IntegerPoints(*points.x.to_integers(), *points.y.to_integers())

    def compute_median_intercept(self, slope: Ratio) -> Ratio:
        """Return the median of y - slope·x."""
        intercepts = sorted(compute_scaled_intercepts(self.x, self.y, slope))
        middle = len(intercepts) // 2
        return Ratio(intercepts[middle] + intercepts[~middle], 2 * slope.denominator)

    def unscale_slope(self, slope: Ratio) -> Ratio:
        return slope * self.x_scale / self.y_scale

    def unscale_line(self, intercept: Ratio, slope: Ratio) -> AffineFunction:
        return AffineFunction(ZERO, intercept / self.y_scale, self.unscale_slope(slope))


def compute_scaled_intercepts(x: Iterable[int], y: Iterable[int], slope: Ratio) -> list[int]:
    """Return y - slope·x for each point, multiplied by the denominator of `slope`."""
    numerator, denominator = slope.numerator, slope.denominator
    return [denominator * v - numerator * u for u, v in zip(x, y, strict=True)]


def compute_midpoint(first: Ratio, second: Ratio) -> Ratio:
    return first if first == second else (first + second) / 2  # A sum doubles the digit count.
