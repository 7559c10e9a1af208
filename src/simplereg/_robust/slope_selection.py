"""Selection of the k-th smallest pairwise slope, without enumerating all pairs.

Sort the points by y - t·x. As t increases past the slope of a pair, its two points swap positions.
The number of slopes up to t is therefore the number of inversions in that order, and the slopes
between two values of t are the pairs on which their orders differ. Counting at sampled slopes
narrows a bracket around the rank until it holds few enough pairs to enumerate. Randomness affects
only the running time. See Dillencourt, Mount and Netanyahu, "A randomized algorithm for slope
selection" (1992).

Where the count is smooth in t, interpolation replaces sampling. Without it, a fit of 10,000 points
is 1.5× slower, or 2.6× with its interval.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from math import comb, floor, isqrt
from random import Random
from typing import NamedTuple

from .._exact.ratio import ONE, Ratio
from .integer_points import NEGATIVE_INFINITY, POSITIVE_INFINITY, compute_scaled_intercepts
from .inversions import count_inversions, iter_inversions
from .kendall import count_tied_pairs

Pair = tuple[int, int]  # The indices of two points.
_MAX_INTERPOLATION_COUNT = 6  # If interpolation has not converged by then, the count is not smooth.


class SlopePartition(NamedTuple):
    """The pairwise slopes, partitioned at a pivot slope."""

    slope: Ratio
    less_count: int
    less_or_equal_count: int
    order: list[int]  # The indices of the points, sorted by y - t·x for t just above `slope`.


class RankedSlope(NamedTuple):
    """A slope whose rank is known, used as a node for interpolation."""

    slope: Ratio
    rank: int


class PairwiseSlopes:
    """The slopes of all pairs of integer points with different x."""

    def __init__(self, x: Sequence[int], y: Sequence[int]) -> None:
        self.n = len(x)
        x_tie_count = count_tied_pairs(x)
        self.pair_count = comb(self.n, 2) - x_tie_count
        self._duplicate_count = count_tied_pairs(list(zip(x, y, strict=True))) if x_tie_count else 0
        self._indices = list(range(self.n))
        order = sorted(self._indices, key=y.__getitem__) if x_tie_count else self._indices
        order = sorted(order, key=x.__getitem__)
        self._x, self._y = [x[i] for i in order], [y[i] for i in order]

    def compute_slope(self, pair: Pair) -> Ratio:
        i, j = sorted(pair)
        return Ratio(self._y[j] - self._y[i], self._x[j] - self._x[i])

    def sort_pairs_by_slope(self, pairs: Iterable[Pair]) -> list[Pair]:
        """Sort by fixed-point slopes that have enough bits to separate any two."""
        x, y = self._x, self._y
        fractional_bits = 2 * (x[-1] - x[0]).bit_length()

        def compute_fixed_point_slope(pair: Pair) -> int:
            i, j = pair
            return ((y[j] - y[i]) << fractional_bits) // (x[j] - x[i])

        return sorted(pairs, key=compute_fixed_point_slope)

    def partition(self, slope: Ratio) -> SlopePartition:
        intercepts = compute_scaled_intercepts(self._x, self._y, slope)
        # A stable sort of the reversed indices orders tied points as a larger slope would.
        order = self._indices[::-1]
        order.sort(key=intercepts.__getitem__)
        count = count_inversions(order)
        less_count = count - count_tied_pairs(intercepts)
        return SlopePartition(slope, less_count, count - self._duplicate_count, order)

    def partition_at_infinities(self) -> list[SlopePartition]:
        by_descending_x = sorted(self._indices, key=self._x.__getitem__, reverse=True)
        return [
            SlopePartition(NEGATIVE_INFINITY, 0, 0, self._indices),
            SlopePartition(POSITIVE_INFINITY, self.pair_count, self.pair_count, by_descending_x),
        ]

    def iter_pairs_between(
        self, start: SlopePartition, end: Ratio, step: int = 1
    ) -> Iterator[Pair]:
        """Yield every `step`th pair that swaps between just above `start` and just before `end`."""
        order = start.order
        intercepts = list(map(compute_scaled_intercepts(self._x, self._y, end).__getitem__, order))
        permutation = sorted(self._indices, key=intercepts.__getitem__)
        return ((order[i], order[j]) for i, j in iter_inversions(permutation, step))

    def sample_pairs(self, size: int) -> list[Pair]:
        """Sample uniformly: a point, weighted by its count of smaller x, then one of those."""
        x, random = self._x, Random(0)
        has_ties = self.pair_count < comb(self.n, 2)
        smaller_counts = [bisect_left(x, u) for u in x] if has_ties else self._indices
        chosen = random.choices(self._indices, smaller_counts, k=size)
        return [(int(random.random() * smaller_counts[i]), i) for i in chosen]


class SlopeSelector:
    """Selects slopes by rank, reusing the partitions of earlier selections."""

    def __init__(self, slopes: PairwiseSlopes, ranked_slopes: Iterable[RankedSlope] = ()) -> None:
        self.ranked_slopes = list(ranked_slopes)
        self._slopes = slopes
        self._partitions = slopes.partition_at_infinities()
        self._pairs_by_rank: dict[int, Pair] = {}
        self._max_enumerated_count = 200 + slopes.n  # These cost about as much as one partition.
        self._global_sample: list[Pair] = []

    def select(self, rank: int) -> Ratio:
        """Return the slope with this zero-based `rank`."""
        iteration_count = 0
        sample: list[Pair] = []
        while rank not in self._pairs_by_rank:
            # Find the bracket: the two nearest partitions on either side of `rank`.
            index = bisect_right(self._partitions, rank, key=lambda p: p.less_or_equal_count)
            low, high = self._partitions[index - 1], self._partitions[index]
            if high.less_count <= rank:  # Equal slopes are never enumerated: there may be billions.
                return high.slope
            self._enumerate_if_cheap(rank, low, high)
            if rank in self._pairs_by_rank:
                break

            # Narrow the bracket at a pivot whose rank is expected to be near `rank`.
            pivot = None
            if iteration_count < _MAX_INTERPOLATION_COUNT:
                pivot = self._interpolate_slope(rank, low, high)
            if pivot is None:
                sample = self._sample_between(low, high, sample)
                start = low.less_or_equal_count
                quantile = (rank - start) / (high.less_count - start)
                pivot = self._slopes.compute_slope(sample[int(quantile * len(sample))])
            self._partitions.insert(index, self._partition_and_record(pivot))
            iteration_count += 1
        return self._slopes.compute_slope(self._pairs_by_rank[rank])

    def _partition_and_record(self, slope: Ratio) -> SlopePartition:
        partition = self._slopes.partition(slope)
        if partition.less_or_equal_count - partition.less_count > self._slopes.n // 8:
            self.ranked_slopes.clear()  # The count is discontinuous here, so do not interpolate.
        else:
            self.ranked_slopes.append(RankedSlope(slope, partition.less_count))
        return partition

    def _enumerate_if_cheap(self, rank: int, low: SlopePartition, high: SlopePartition) -> None:
        """Enumerate the bracket, or from its nearer end to just past `rank`, if that is cheap."""
        if high.less_count - low.less_or_equal_count <= self._max_enumerated_count:
            self._enumerate_pairs(low, high.slope)
            return
        nearer = min(low, high, key=lambda partition: abs(rank - partition.less_or_equal_count))
        distance = abs(rank - nearer.less_or_equal_count)
        distance += distance // 8 + 4 * isqrt(distance) + 8  # A margin for interpolation error.
        if distance < self._max_enumerated_count:
            end_rank = nearer.less_or_equal_count + (distance if nearer is low else -distance)
            end = self._interpolate_slope(end_rank, low, high)
            if end is not None:
                self._enumerate_pairs(nearer, end)

    def _enumerate_pairs(self, start: SlopePartition, end: Ratio) -> None:
        limit = 2 * self._max_enumerated_count
        pairs = list(islice(self._slopes.iter_pairs_between(start, end), limit))
        if len(pairs) < limit:
            first_rank = start.less_or_equal_count - (len(pairs) if end < start.slope else 0)
            self._pairs_by_rank = dict(
                enumerate(self._slopes.sort_pairs_by_slope(pairs), first_rank)
            )

    def _interpolate_slope(
        self, rank: int, low: SlopePartition, high: SlopePartition
    ) -> Ratio | None:
        """Estimate the slope at `rank` linearly. Return None unless it is inside the bracket."""
        nodes = sorted(self.ranked_slopes, key=lambda node: abs(node.rank - rank))
        if len(nodes) < 2:
            return None
        near = nodes[0]
        # Two nodes that are close together extrapolate poorly to a distant rank.
        separated = (
            node for node in nodes if 2 * abs(node.rank - near.rank) > abs(rank - near.rank)
        )
        far = next(separated, nodes[-1])
        if far.rank == near.rank:
            return None
        spacing = (far.slope - near.slope) / (far.rank - near.rank)
        denominator = floor(ONE / spacing) + 1  # Resolves one rank. Small integers are faster.
        numerator = floor((near.slope + spacing * (rank - near.rank)) * denominator)
        estimate = Ratio(numerator, denominator)
        return estimate if low.slope < estimate < high.slope else None

    def _sample_between(
        self, low: SlopePartition, high: SlopePartition, sample: list[Pair]
    ) -> list[Pair]:
        """Return the pairs of `sample` inside the bracket, or a new sample if too few are."""
        slopes, size = self._slopes, 100 + self._slopes.n // 12
        bracket_size = high.less_count - low.less_or_equal_count
        if not self._global_sample:
            self._global_sample = slopes.sort_pairs_by_slope(slopes.sample_pairs(size))
        if bracket_size == slopes.pair_count:
            return self._global_sample
        sample = sample or self._global_sample
        start = bisect_right(sample, low.slope, key=slopes.compute_slope)
        end = bisect_left(sample, high.slope, key=slopes.compute_slope)
        if end - start >= 8:
            return sample[start:end]
        step = 1 + bracket_size // size
        return slopes.sort_pairs_by_slope(slopes.iter_pairs_between(low, high.slope, step))
