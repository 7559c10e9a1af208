"""Minimization of the sum of absolute residuals, as a function of the slope t.

With the best intercept for t, the loss is the sum of y - t·x over the upper half of those values
minus the sum over the lower half. It is convex and piecewise linear in t, and any split into halves
gives a linear lower bound. The search keeps a decreasing and an increasing tangent, and evaluates
the loss where they intersect. Each evaluation finds a new linear piece, so the search terminates.
See Kelley, "The cutting-plane method for solving convex programs" (1960).

Large inputs are screened first. Points outside a band around the line of a random sample have the
sign of their residual fixed, and only the others are searched. The solution is exact if it lies
within the band. Without screening, 30,000 points are 7× slower. See Portnoy and Koenker, "The
Gaussian hare and the Laplacian tortoise" (1997).

If the median lies between two clusters, the loss is nearly flat, and the sample's line may be near
the wrong cluster. A band that fails is therefore moved instead of widened.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import compress
from math import floor, isqrt
from operator import and_
from random import Random
from typing import NamedTuple

from .._exact.ratio import Ratio
from .integer_points import NEGATIVE_INFINITY, POSITIVE_INFINITY, compute_scaled_intercepts

# The fixed sign of a residual. The bitwise AND of two different signs is _FREE.
_FREE, _NEGATIVE, _POSITIVE = 0b00, 0b01, 0b10
_MIN_SCREENING_N = 400
_SAMPLING_INTERVAL = 13  # The sample has one point in this many.
_BAND_HALF_WIDTH = 4  # In standard errors, at the center of x.
_MAX_BAND_COUNT = 4


class Tangent(NamedTuple):
    """The linear function offset + gradient·t. All offsets omit the same constant."""

    offset: int
    gradient: int


class LossEvaluation(NamedTuple):
    """The best line with a given slope, and the left and right tangents of the loss there."""

    slope: Ratio
    intercept: Ratio
    left: Tangent
    right: Tangent

    def is_crossing(self, gradient: int) -> bool:
        """Return whether this is the least slope at which the subgradient reaches `gradient`."""
        return self.left.gradient < gradient <= self.right.gradient


class AbsoluteLoss(NamedTuple):
    """The loss of the free points. Points with a fixed residual sign only add to the gradient."""

    x: Sequence[int]
    y: Sequence[int]
    lower_count: int  # The number of free points in the lower half.
    has_middle_point: bool  # Whether the total number of points is odd.
    base_gradient: int  # The gradient if all free points were in the upper half.

    @staticmethod
    def from_points(x: Sequence[int], y: Sequence[int]) -> "AbsoluteLoss":
        return AbsoluteLoss(x, y, len(x) // 2, len(x) % 2 == 1, -sum(x))

    def fix_residual_signs(self, signs: bytearray) -> "AbsoluteLoss":
        """Return the loss if each residual that is not _FREE keeps its sign."""
        free_indices = [index for index, sign in enumerate(signs) if sign == _FREE]
        x, y = [self.x[i] for i in free_indices], [self.y[i] for i in free_indices]
        is_negative = signs.replace(bytes([_POSITIVE]), bytes([_FREE]))
        base_gradient = self.base_gradient + 2 * sum(compress(self.x, is_negative))
        lower_count = self.lower_count - signs.count(_NEGATIVE)
        return AbsoluteLoss(x, y, lower_count, self.has_middle_point, base_gradient)

    def search_cutting_planes(self, gradient: int) -> LossEvaluation | None:
        """Find where the subgradient first reaches `gradient`, or None if it never does."""
        if not 0 <= self.lower_count < len(self.x):
            return None
        order = list(range(len(self.x)))  # Reused, because a nearly sorted list sorts faster.
        low = self.evaluate(NEGATIVE_INFINITY, order).right
        high = self.evaluate(POSITIVE_INFINITY, order).right
        while low.gradient < gradient <= high.gradient:
            intersection = Ratio(low.offset - high.offset, high.gradient - low.gradient)
            evaluation = self.evaluate(Ratio.from_number(intersection), order)  # In lowest terms.
            if evaluation.is_crossing(gradient):
                return evaluation
            if evaluation.right.gradient < gradient:
                low = evaluation.right
            else:
                high = evaluation.left
        return None

    def evaluate(self, slope: Ratio, order: list[int]) -> LossEvaluation:
        """Evaluate the loss at `slope`. This sorts the indices in `order` by y - slope·x."""
        key = compute_scaled_intercepts(self.x, self.y, slope).__getitem__
        order.sort(key=key)
        median = key(order[self.lower_count])
        start, end = bisect_left(order, median, key=key), bisect_right(order, median, key=key)
        # As the slope increases, the points on the line with the greatest x move below it.
        on_line = sorted(order[start:end], key=self.x.__getitem__)
        left = right = self._compute_tangent_line(order[:start] + on_line)
        if len(on_line) > 1:
            right = self._compute_tangent_line(order[:start] + on_line[::-1])
        return LossEvaluation(slope, Ratio(median, slope.denominator), left, right)

    def _compute_tangent_line(self, order: list[int]) -> Tangent:
        """Subtract 2(y - t·x) for each point of the lower half, and y - t·x for a middle point."""
        x, y, lower_count, has_middle_point, base_gradient = self
        lower_half, middle = order[:lower_count], order[lower_count]
        x_sum = 2 * sum([x[i] for i in lower_half]) + has_middle_point * x[middle]
        y_sum = 2 * sum([y[i] for i in lower_half]) + has_middle_point * y[middle]
        return Tangent(-y_sum, base_gradient + x_sum)


def find_optimal_lines(x: Sequence[int], y: Sequence[int]) -> tuple[LossEvaluation, LossEvaluation]:
    """Return the optimal lines with the least and the greatest slope. x must not be constant."""
    loss = AbsoluteLoss.from_points(x, y)
    # Gradients are integers, so the minimum extends from where they reach 0 to where they reach 1.
    lowest = _find_subgradient_crossing(loss, 0)
    return lowest, lowest if lowest.is_crossing(1) else _find_subgradient_crossing(loss, 1, lowest)


def _find_subgradient_crossing(
    loss: AbsoluteLoss, gradient: int, guess: LossEvaluation | None = None
) -> LossEvaluation:
    """Find where the subgradient first reaches `gradient`. `guess` affects only the speed."""
    solution = _search_with_screening(loss, gradient, guess) or loss.search_cutting_planes(gradient)
    assert solution  # With no sign fixed, the loss is unbounded in both directions.
    return solution


def _search_with_screening(
    loss: AbsoluteLoss, gradient: int, guess: LossEvaluation | None
) -> LossEvaluation | None:
    n = len(loss.x)
    if n < _MIN_SCREENING_N:
        return None
    indices = Random(0).choices(range(n), k=n // _SAMPLING_INTERVAL)  # A stride could alias.
    sample = AbsoluteLoss.from_points([loss.x[i] for i in indices], [loss.y[i] for i in indices])
    if min(sample.x) == max(sample.x):
        return None
    guess = guess or _find_subgradient_crossing(sample, 0)
    common_signs = bytearray([_NEGATIVE | _POSITIVE]) * n
    for _ in range(_MAX_BAND_COUNT):
        band = ScreeningBand(guess, sample)
        # A line through many points is probably optimal, and no band around it screens well.
        if band.has_many_collinear_points:
            evaluation = loss.evaluate(guess.slope, list(range(n)))
            if evaluation.is_crossing(gradient):
                return evaluation
        signs = band.classify_points(loss.x, loss.y)
        solution = loss.fix_residual_signs(signs).search_cutting_planes(gradient)
        if solution and band.contains_line(solution, min(loss.x), max(loss.x)):
            return solution
        # For a better guess, free the sample too, which has points in every cluster. Fix only the
        # signs on which all bands so far agree, or the guesses could oscillate.
        common_signs = bytearray(map(and_, common_signs, signs))
        for index in indices:
            common_signs[index] = _FREE
        guess = loss.fix_residual_signs(common_signs).search_cutting_planes(gradient) or guess
    return None


class ScreeningBand:
    """The region around a line that contains the central residuals of a sample.

    It widens away from the center of x, as the line's uncertainty does. A point's distance from the
    line is defined as residual/(spread + |x - center|), and each edge is at a constant distance.
    """

    def __init__(self, line: LossEvaluation, sample: AbsoluteLoss) -> None:
        size = len(sample.x)
        center = sum(sample.x) // size
        spread = 1 + sum([abs(u - center) for u in sample.x]) // size
        # The line is y = (a + b·x)/denominator. A large denominator resolves integer distances.
        factor = 1 + 1024 * spread // line.slope.denominator
        b, denominator = factor * line.slope.numerator, factor * line.slope.denominator
        a = floor(line.intercept * denominator)
        distances = [
            (denominator * v - b * u - a) // (spread + abs(u - center))
            for u, v in zip(sample.x, sample.y, strict=True)
        ]
        distances.sort()
        margin = _BAND_HALF_WIDTH * isqrt(size) // 2  # The median's rank has a std of √size/2.
        low, high = distances[size // 2 - margin], distances[size // 2 + margin] + 1

        def compute_edge(distance: int, direction: int) -> tuple[int, int]:
            """Return an edge's a and b, on the side where x - center has the sign `direction`."""
            return a + distance * (spread - direction * center), b + distance * direction

        self._left_edges = *compute_edge(low, -1), *compute_edge(high, -1)
        self._right_edges = *compute_edge(low, 1), *compute_edge(high, 1)
        self._center, self._denominator = center, denominator
        self.has_many_collinear_points = distances.count(0) > margin

    def classify_points(self, x: Sequence[int], y: Sequence[int | Ratio]) -> bytearray:
        """Return _NEGATIVE for each point below the band, _POSITIVE above it, and _FREE inside."""
        signs = bytearray()
        for u, v in zip(x, y, strict=True):
            low_a, low_b, high_a, high_b = (
                self._left_edges if u < self._center else self._right_edges
            )
            scaled_y = self._denominator * v
            if scaled_y < low_a + low_b * u:
                signs.append(_NEGATIVE)
            else:
                signs.append(_POSITIVE if scaled_y > high_a + high_b * u else _FREE)
        return signs

    def contains_line(self, line: LossEvaluation, min_x: int, max_x: int) -> bool:
        """Return whether `line` is inside the band over a range of x."""
        x = min_x, self._center, max_x  # The edges are linear on each side of the center.
        return not any(self.classify_points(x, [line.intercept + line.slope * u for u in x]))
