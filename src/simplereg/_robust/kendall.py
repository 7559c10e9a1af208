"""Kendall's score S, concordant minus discordant pairs, under independence of x and y.

The formulas are from Kendall, "Rank Correlation Methods" (4th edition, 1970). `ties` are the sizes
of the groups of equal values in a column.
"""

from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import accumulate, repeat
from math import comb, erfc, factorial, perm

from .._exact.ratio import Ratio


def count_tie_sizes(values: Sequence[Hashable]) -> list[int]:
    return [size for size in Counter(values).values() if size > 1]


def count_tied_pairs(values: Sequence[Hashable]) -> int:
    return sum(map(comb, Counter(values).values(), repeat(2)))


def compute_doubled_midranks(values: Sequence[float]) -> list[int]:
    """Return twice the zero-based rank of each value. Tied values share the mean of their ranks."""
    ordered = sorted(values)
    last = {value: rank for rank, value in enumerate(ordered)}
    first = dict(zip(reversed(ordered), reversed(range(len(ordered))), strict=True))
    return [first[value] + last[value] for value in values]


def compute_score_variance(n: int, x_ties: Sequence[int], y_ties: Sequence[int] = ()) -> Ratio:
    def sum_variance_terms(sizes: Sequence[int]) -> int:
        return sum(t * (t - 1) * (2 * t + 5) for t in sizes)

    variance = Ratio(
        sum_variance_terms([n]) - sum_variance_terms(x_ties) - sum_variance_terms(y_ties), 18
    )
    if x_ties and y_ties:  # Then n > 2, as x is not constant.
        x_triples, y_triples = (sum(perm(t, 3) for t in ties) for ties in (x_ties, y_ties))
        x_pairs, y_pairs = (sum(perm(t, 2) for t in ties) for ties in (x_ties, y_ties))
        variance += Ratio(x_triples * y_triples, 9 * n * (n - 1) * (n - 2))
        variance += Ratio(x_pairs * y_pairs, 2 * n * (n - 1))
    return variance


def compute_normal_p_value(score: int, variance: Ratio) -> float:
    """Return P(|S| ≥ |score|) by the normal approximation, corrected for continuity."""
    corrected = max(abs(score) - 1, 0)
    z_squared = Ratio(corrected**2) / variance
    return erfc((z_squared / 2).sqrt_to_float())


def compute_exact_p_value(score: int, n: int) -> float:
    """Return P(|S| ≥ |score|) for n points without ties, by counting the permutations of y.

    Inserting the m-th value among the smaller ones adds from 0 to m - 1 discordant pairs. Each
    count for m values is therefore a sum of m consecutive counts for m - 1 values.
    """
    max_discordant_count = (comb(n, 2) - abs(score)) // 2
    counts = [1] + [0] * max_discordant_count  # Permutations with 0, 1, 2… discordant pairs.
    for m in range(2, n + 1):
        cumulative = list(accumulate(counts))
        counts = [
            total - (cumulative[k - m] if k >= m else 0) for k, total in enumerate(cumulative)
        ]
    return min(2 * sum(counts) / factorial(n), 1.0)  # The two tails share a score of 0.
