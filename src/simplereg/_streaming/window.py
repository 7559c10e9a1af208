"""`SlidingWindow`: the exact sums of a queue of points, updated in amortized constant time."""

from collections import deque
from math import ceil, floor, gcd, inf, lcm, nan
from typing import Any

from .._exact.ratio import Ratio
from .._exact.sums import Sums
from .._validation.scalars import (
    MAX_MAGNITUDE,
    Number,
    check_denominator,
    exceeds_denominator_limit,
)

# The denominator's power of two is a multiple of this, so it rarely changes. With 80 fractional
# bits, every float above 1e-8 has an integer numerator.
_BIT_INCREMENT = 80


class SlidingWindow(Sums):
    """Mutable sums of the numerators of x and y, over one common denominator.

    The denominator grows when a new point needs it to. Each point keeps its own denominator, so a
    change rescales only the sums. Finding a smaller denominator takes a pass over the window. That
    pass therefore runs only after all points of the previous pass have been popped.
    """

    def __init__(self) -> None:
        super().__init__()
        self.points: deque[tuple[int, int, int, int]] = deque()  # (index, x, y, denominator)
        self._set_denominator(1, inf)

    def try_push_builtin(self, index: int, x: Any, y: Any) -> bool:
        """Push a point if x and y are finite floats or ints with integer numerators."""
        p, q = self._to_numerator(x), self._to_numerator(y)
        if p is None or q is None:
            return False
        self.points.append((index, p, q, self.x_denominator))
        self._accumulate(p, q, self.x_denominator, is_removal=False)
        return True

    def push(self, index: int, x: Number, y: Number) -> None:
        """Push a validated point, enlarging the common denominator if necessary."""
        (p, x_denominator), (q, y_denominator) = x.as_integer_ratio(), y.as_integer_ratio()
        denominator = lcm(x_denominator, y_denominator)
        p, q = p * (denominator // x_denominator), q * (denominator // y_denominator)
        if self.x_denominator % denominator:
            required = lcm(self.x_denominator, denominator)
            if exceeds_denominator_limit(required, factor_count=2):
                # Before rejecting the point, discard the factors that only popped points needed.
                required = lcm(self._find_least_denominator(), denominator)
                check_denominator(required, f"(x[{index}], y[{index}])", factor_count=2)
            self._set_denominator(required, min(index, self._shrink_index))
        self.points.append((index, p, q, denominator))
        self._accumulate(p, q, denominator, is_removal=False)

    def pop(self) -> None:
        index, p, q, denominator = self.points.popleft()
        self._accumulate(p, q, denominator, is_removal=True)
        if index >= self._shrink_index:
            newest_index = self.points[-1][0] if self.points else index
            self._set_denominator(self._find_least_denominator(), newest_index)

    def pop_through(self, max_x: Ratio) -> None:
        """Pop the oldest points while their x is at most `max_x`."""
        points = self.points
        while points and points[0][1] * max_x.denominator <= max_x.numerator * points[0][3]:
            self.pop()

    def _accumulate(self, p: int, q: int, denominator: int, is_removal: bool) -> None:
        common = self.x_denominator
        if denominator != common:
            p, q = p * common // denominator, q * common // denominator
        signed_p, signed_q = (-p, -q) if is_removal else (p, q)
        self.n = self.w = len(self.points)
        self.x += signed_p
        self.y += signed_q
        self.xx += signed_p * p
        self.xy += signed_p * q
        self.yy += signed_q * q

    def _to_numerator(self, value: Any) -> int | None:
        if type(value) is float:
            scaled = value * self._float_denominator
            return floor(scaled) if scaled.is_integer() else None
        is_valid_int = type(value) is int and abs(value) < MAX_MAGNITUDE
        return value * self.x_denominator if is_valid_int else None

    def _find_least_denominator(self) -> int:
        return lcm(*{d // gcd(d, p, q) for _, p, q, d in self.points})

    def _set_denominator(self, required: int, shrink_index: float) -> None:
        """Rescale the sums to a denominator that is a multiple of `required`.

        Popping the row `shrink_index` will trigger the search for a smaller one.
        """
        trailing_zero_count = (required & -required).bit_length() - 1
        bit_count = max(ceil(trailing_zero_count / _BIT_INCREMENT), 1) * _BIT_INCREMENT
        old, new = self.x_denominator, lcm(required, 1 << bit_count)
        a, b = Ratio(new, old).as_integer_ratio()
        self.x, self.y = self.x * a // b, self.y * a // b
        self.xx, self.xy, self.yy = (s * a**2 // b**2 for s in (self.xx, self.xy, self.yy))
        self.x_denominator = self.y_denominator = new
        # Scaling a float is exact only by a power of two. With nan, every float takes `push`.
        self._float_denominator = float(new) if new == 1 << bit_count and bit_count < 1024 else nan
        # The initial denominator is the smallest, so it needs no search.
        self._shrink_index = shrink_index if new > 1 << _BIT_INCREMENT else inf
