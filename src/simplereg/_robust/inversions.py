"""Inversions of a permutation p of range(n): the pairs i < j with p[i] > p[j]."""

from bisect import bisect
from collections.abc import Iterable, Iterator

_MAX_BITSET_SIZE = 1024
_BIT_MASKS = [1 << value for value in range(_MAX_BITSET_SIZE)]
_BUCKET_COUNT = 32
_COUNTER_BITS = 30  # Enough for a count of values.


def count_inversions(permutation: list[int]) -> int:
    """Return the sum, over all values, of the number of larger values before each.

    Big-integer operations replace the inner loop. A long list is split by value, as in radix sort:
    pairs that span two buckets are counted during the split, and the others recursively.
    """
    total = 0
    if len(permutation) <= _MAX_BITSET_SIZE:
        seen = 0  # A bitset of the values so far.
        for value in permutation:
            total += (seen >> value).bit_count()
            seen |= _BIT_MASKS[value]
        return total
    width = max(len(permutation) // _BUCKET_COUNT + 1, _MAX_BITSET_SIZE)
    buckets: list[list[int]] = [[] for _ in range(0, len(permutation), width)]
    larger_counts = 0  # Packed counters: for each bucket, the values so far in higher buckets.
    counter_mask = (1 << _COUNTER_BITS) - 1
    increments = [sum(1 << _COUNTER_BITS * i for i in range(end)) for end in range(len(buckets))]
    for value in permutation:
        bucket = value // width
        buckets[bucket].append(value % width)
        larger_counts += increments[bucket]
        total += (larger_counts >> _COUNTER_BITS * bucket) & counter_mask
    return total + sum(map(count_inversions, buckets))


def iter_inversions(permutation: Iterable[int], step: int) -> Iterator[tuple[int, int]]:
    """Yield every `step`th inversion, as (smaller, larger).

    This is an insertion sort, which is fast if the values are nearly sorted.
    """
    seen: list[int] = []
    largest = -1
    skip = step // 2
    for value in permutation:
        if value > largest:
            seen.append(value)
            largest = value
            continue
        position = bisect(seen, value)
        for larger in seen[position + skip :: step]:
            yield value, larger
        skip = (skip + position - len(seen)) % step
        seen.insert(position, value)
