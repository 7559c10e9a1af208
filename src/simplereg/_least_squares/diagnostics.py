"""Regression diagnostics: leverage, influence, scaled residuals and tests of the residuals."""

from collections.abc import Iterable
from itertools import pairwise, repeat
from math import dist, inf, isqrt, nan, sqrt
from operator import mul

from .._distributions import compute_t_p_value
from .._exact.affine import AffineFunction
from .._exact.approximate_sums import compute_moments
from .._exact.column import Column
from .._exact.lazy_ratio import Rational
from .._exact.ratio import ONE, ZERO, Ratio, divide_to_float
from .._exact.sums import Moments
from .._output_containers import FloatColumn
from .._results.caching import cached_property
from .._validation.dataset import Points

_HIGH_LEVERAGE = 0.75  # Above this, 1 - h cancels. Since Σh ≤ 2, at most two rows exceed it.


class RegressionDiagnostics:
    """The points of a fit as three unit vectors, from which every diagnostic follows.

    They are u = √(w/Σw), z = √(w/Sxx)·(x - x̄) and e = √(w/RSS)·(y - ŷ). Through the origin u is 0,
    and for a perfect fit e is 0. Rows of weight 0 are excluded.

    At any scale of the data, each entry is at most 1 and accurate to a few ulps. The formulas are
    therefore evaluated in floats, and exactly only in rows where a difference cancels. That is at
    least 4× faster than evaluating every row exactly. They are from Cook and Weisberg (1982).
    """

    def __init__(
        self,
        points: Points,
        moments: Moments,
        line: AffineFunction,
        rss: Rational,
        coefficient_count: int,
    ) -> None:
        self.points, self.moments, self.line, self.rss = points, moments, line, rss
        self.coefficient_count, self.df = coefficient_count, moments.n - coefficient_count
        self._cache: dict[str, object] = {}
        self.x, self.y, self.weights = points.x, points.y, points.weights
        if self.weights and moments.n < self.x.length:
            is_used = self.weights.to_tuple()
            self.x, self.y = self.x.select_rows(is_used), self.y.select_rows(is_used)
            self.weights = self.weights.select_rows(is_used)

    # The unit vectors

    @cached_property
    def u(self) -> list[float]:
        scale = self._compute_scale(self.moments.total_weight) if self.coefficient_count == 2 else 0
        return self._apply_root_weights([float(scale)] * self.moments.n)

    @cached_property
    def z(self) -> list[float]:
        deviation = AffineFunction(self.moments.x_mean, ZERO, ONE)
        return self.evaluate_normalized(deviation, self.moments.sxx)

    @cached_property
    def e(self) -> list[float]:
        scale = self._compute_scale(self.rss or ONE)
        return self._apply_root_weights(self.line.compute_residuals(self.x, self.y, scale))

    def evaluate_normalized(
        self, function: AffineFunction, sum_of_squares: Rational
    ) -> list[float]:
        """Return √(w/sum_of_squares)·function(x) for each row."""
        scaled = function.scale(self._compute_scale(sum_of_squares))
        return self._apply_root_weights(scaled.evaluate_column(self.x))

    # The diagnostics

    @cached_property
    def leverage(self) -> list[float]:
        """h = u² + z²."""
        leverages = [u * u + z * z for u, z in zip(self.u, self.z, strict=True)]
        for index, h in enumerate(leverages):
            if h >= _HIGH_LEVERAGE:
                leverages[index] = float(self._compute_exact_leverage(index))
        return leverages

    def compute_studentized_residuals(self) -> list[float]:
        """t = e·√((df - 1)/(1 - h - e²))."""
        df = self.df
        if df < 2 or not self.rss:
            return [nan] * self.moments.n

        def compute_exactly(index: int) -> float:
            signed_square = self._compute_exact_signed_square(index)
            divisor = 1 - self._compute_exact_leverage(index) - signed_square * signed_square.sign()
            return (signed_square * (df - 1) / divisor).sqrt_to_float()

        results = []
        for index, (h, e) in enumerate(zip(self.leverage, self.e, strict=True)):
            divisor = 1 - h - e * e  # This cancels for a dominant outlier or a high leverage.
            results.append(
                e * sqrt((df - 1) / divisor) if divisor > 0.25 else compute_exactly(index)
            )
        return results

    def compute_studentized_bound(self) -> float:
        """Return an upper bound of every |t|, from the largest |e| and the largest h."""
        e = max(map(abs, self.e))
        if self.weights:
            h = max(self.leverage)
        else:  # The leverage is largest at one end of x.
            x = self.x.to_tuple()
            h = max(float(self._compute_exact_leverage(x.index(end))) for end in (min(x), max(x)))
        divisor = 1 - h - e * e - 1e-9  # The margin exceeds every rounding error.
        return e * sqrt((self.df - 1) / divisor) if divisor > 0 else inf

    def compute_cooks_distances(self) -> list[float]:
        """D = d²·h·df/k, for k coefficients."""
        scale = self.df / self.coefficient_count if self.rss else nan
        deleted_residuals = self.compute_deleted_residuals()
        return [scale * d * h * d for h, d in zip(self.leverage, deleted_residuals, strict=True)]

    def compute_deleted_residuals(self) -> list[float]:
        """d = e/(1 - h), each residual from the line fitted without its row."""

        def compute_exactly(index: int) -> float:
            divisor = 1 - self._compute_exact_leverage(index)
            return (self._compute_exact_signed_square(index) / (divisor * divisor)).sqrt_to_float()

        return [
            e / (1 - h) if h < _HIGH_LEVERAGE else compute_exactly(i)
            for i, (h, e) in enumerate(zip(self.leverage, self.e, strict=True))
        ]

    def compute_durbin_watson(self) -> float:
        """Σ(eᵢ - eᵢ₋₁)²."""
        statistic = dist(self.e[1:], self.e[:-1]) ** 2
        if self.rss and statistic >= 1e-5:
            return statistic
        # The differences cancel. Take √w·e to 550 bits, so that equal ones differ by exactly 0.
        weights = self.weights.to_integers()[0] if self.weights else repeat(1)
        residuals, _ = self.line.compute_exact_residuals(self.x, self.y)
        scaled = [
            isqrt(w * e * e << 1100) * (1 if e > 0 else -1)
            for w, e in zip(weights, residuals, strict=False)
        ]
        squared_differences = sum((a - b) ** 2 for a, b in pairwise(scaled))
        return divide_to_float(squared_differences, sum(e * e for e in scaled))

    def compute_curvature_p_value(self) -> float:
        """Return the p-value of an added x² term, by the Frisch-Waugh-Lovell theorem."""
        if self.moments.n < 4 or len(set(self.x.to_tuple())) < 3:
            return nan
        x, y = (Column.from_integers(*column.to_integers()) for column in (self.x, self.y))
        q = Column.from_integers([value * value for value in x.to_tuple()])
        xq, qy = compute_moments(x, q, self.weights), compute_moments(q, y, self.weights)
        if self.coefficient_count == 1:
            xq, qy = xq.to_uncentered(), qy.to_uncentered()
        # The sums of q = x² and y, after the regression of each on x.
        sqq, sqy = xq.syy - xq.sxy * xq.sxy / xq.sxx, qy.sxy - xq.sxy * self.line.slope
        explained_ss, df = sqy * sqy / sqq, self.df - 1
        f_statistic = explained_ss * df / (self.rss - explained_ss)
        return compute_t_p_value(f_statistic.sqrt_to_float(), df)

    def to_output(self, values: Iterable[float], zero_weight_value: float) -> FloatColumn:
        """Convert one value for each used row to one for each input row."""
        if self.points.weights and self.weights is not self.points.weights:
            used = iter(values)
            values = [
                next(used) if w else zero_weight_value for w in self.points.weights.to_tuple()
            ]
        return self.points.to_output(values)

    def _compute_exact_leverage(self, index: int) -> Rational:
        m, w = self.moments, self.weights.get_exact_value(index) if self.weights else ONE
        deviation = self.x.get_exact_value(index) - m.x_mean
        u_squared = w / m.total_weight if self.coefficient_count == 2 else ZERO
        return u_squared + w * deviation * deviation / m.sxx

    def _compute_exact_signed_square(self, index: int) -> Rational:
        """Return e·|e| for one row. `sqrt_to_float` keeps its sign."""
        w = self.weights.get_exact_value(index) if self.weights else ONE
        residual = self.y.get_exact_value(index) - self.line.evaluate(self.x.get_exact_value(index))
        return w * residual * residual * residual.sign() / (self.rss or ONE)

    # To avoid overflow, √w is split into an exact factor √c and the float √(w/c) for each row.

    @cached_property
    def _common_weight_factor(self) -> Ratio:
        """c, chosen so that the largest √(w/c) is 2**60 and the smallest does not underflow."""
        if not self.weights:
            return ONE
        return Ratio.from_number(max(self.weights.to_tuple())) / self.weights.denominator / 2**120

    @cached_property
    def _root_weights(self) -> list[float]:
        weights, factor = self.weights, ONE / self._common_weight_factor
        return weights.compute_square_roots(factor) if weights else []

    def _compute_scale(self, sum_of_squares: Rational) -> Ratio:
        return (self._common_weight_factor / sum_of_squares).sqrt_to_53_bits()

    def _apply_root_weights(self, values: list[float]) -> list[float]:
        return list(map(mul, self._root_weights, values)) if self._root_weights else values
