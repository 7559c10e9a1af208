"""The exact sums of a set of points, and the central moments that follow from them."""

from math import gcd, lcm

from .lazy_ratio import Rational
from .ratio import ZERO, Ratio


class Moments:
    """The weighted means of the points, and the sums of squares and products about them."""

    def __init__(
        self, n: int, is_weighted: bool, total_weight: Ratio,
        x_mean: Rational, y_mean: Rational, sxx: Rational, sxy: Rational, syy: Rational,
    ) -> None:  # fmt: skip
        self.n = n  # The number of points whose weight is not 0.
        self.is_weighted = is_weighted  # Whether any weight is neither 0 nor 1.
        self.total_weight = total_weight  # Σw
        self.x_mean = x_mean
        self.y_mean = y_mean
        self.sxx = sxx  # Σw(x - x̄)²
        self.sxy = sxy  # Σw(x - x̄)(y - ȳ)
        self.syy = syy  # Σw(y - ȳ)²

    def to_uncentered(self) -> "Moments":
        """Return the sums of squares and products about (0, 0), which replaces the means."""
        sxx = self.sxx + self.total_weight * self.x_mean * self.x_mean
        sxy = self.sxy + self.total_weight * self.x_mean * self.y_mean
        syy = self.syy + self.total_weight * self.y_mean * self.y_mean
        return Moments(self.n, self.is_weighted, self.total_weight, ZERO, ZERO, sxx, sxy, syy)

    def with_weight(self, weight: Ratio) -> "Moments":
        """Return the moments of unweighted points if each is given the same positive `weight`."""
        sums = self.sxx * weight, self.sxy * weight, self.syy * weight
        return Moments(self.n, weight != 1, weight * self.n, self.x_mean, self.y_mean, *sums)

    def is_rounding_noise(self, slope: Rational, rss: Rational) -> bool:
        """Return whether rounding to floats explains the residuals of a line with this `slope`.

        It does if they are under 1e-15 of y, as in R, or of the term slope·x.
        """
        uncentered = self.to_uncentered()
        # A large x, such as a nanosecond timestamp, may be exact. So also require a close fit.
        is_x_noise = rss * 10**12 < self.syy and rss * 10**30 < slope * slope * uncentered.sxx
        return self.n > 2 and (is_x_noise or rss * 10**30 < uncentered.syy)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Moments) and vars(self) == vars(other)


class Sums:
    """Σw, Σwx, Σwy, Σwx², Σwxy and Σwy², for numerators w, x and y over fixed denominators.

    Only the subclass `SlidingWindow` modifies its fields.
    """

    def __init__(
        self, n: int = 0,
        w: int = 0, x: int = 0, y: int = 0, xx: int = 0, xy: int = 0, yy: int = 0,
        x_denominator: int = 1, y_denominator: int = 1, weight_denominator: int = 1,
        non_unit_weight_count: int = 0,
    ) -> None:  # fmt: skip
        self.n = n  # The number of points whose weight is not 0.
        self.w, self.x, self.y = w, x, y
        self.xx, self.xy, self.yy = xx, xy, yy
        self.x_denominator, self.y_denominator = x_denominator, y_denominator
        self.weight_denominator = weight_denominator
        self.non_unit_weight_count = non_unit_weight_count  # Weights that are neither 0 nor 1.

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sums) and vars(self) == vars(other)

    @staticmethod
    def from_point(x: tuple[int, int], y: tuple[int, int], weight: tuple[int, int]) -> "Sums":
        """Return the sums of one point, given as three (numerator, denominator) pairs."""
        (p, x_denominator), (q, y_denominator), (w, weight_denominator) = x, y, weight
        totals = w, w * p, w * q, w * p * p, w * p * q, w * q * q
        denominators = x_denominator, y_denominator, weight_denominator
        return Sums(int(w != 0), *totals, *denominators, int(w not in (0, weight_denominator)))

    def to_moments(self) -> Moments:
        """Center the sums, as in Sxx = Σwx² - (Σwx)²/Σw. Integers do not suffer cancellation."""
        w, x, y = self.w, self.x, self.y
        x_denominator, y_denominator = self.x_denominator, self.y_denominator
        x_divisor, y_divisor = w * x_denominator, w * y_denominator
        return Moments(
            self.n,
            self.non_unit_weight_count > 0,
            Ratio(w, self.weight_denominator),
            Ratio(x, x_divisor),
            Ratio(y, y_divisor),
            Ratio(w * self.xx - x * x, x_divisor * x_denominator * self.weight_denominator),
            Ratio(w * self.xy - x * y, x_divisor * y_denominator * self.weight_denominator),
            Ratio(w * self.yy - y * y, y_divisor * y_denominator * self.weight_denominator),
        )

    def merge(self, other: "Sums", sign: int = 1) -> "Sums":
        """Add the points of `other` or, with `sign` = -1, subtract them.

        The result is canonical: the six sums are in lowest terms over `weight_denominator` alone.
        """
        left_totals, left_denominator = self._to_common_denominator()
        right_totals, right_denominator = other._to_common_denominator()
        denominator = lcm(left_denominator, right_denominator)
        a, b = denominator // left_denominator, sign * denominator // right_denominator
        totals = [a * u + b * v for u, v in zip(left_totals, right_totals, strict=True)]
        divisor = gcd(denominator, *totals)
        return Sums(  # type: ignore[misc]
            self.n + sign * other.n,
            *[total // divisor for total in totals],
            weight_denominator=denominator // divisor,
            non_unit_weight_count=self.non_unit_weight_count + sign * other.non_unit_weight_count,
        )

    def _to_common_denominator(self) -> tuple[tuple[int, ...], int]:
        """Return the numerators of the six sums over one denominator, and that denominator."""
        common = lcm(self.x_denominator, self.y_denominator)
        a, b = common // self.x_denominator, common // self.y_denominator
        linear = self.w * common * common, self.x * a * common, self.y * b * common
        quadratic = self.xx * a * a, self.xy * a * b, self.yy * b * b
        return linear + quadratic, self.weight_denominator * common * common
