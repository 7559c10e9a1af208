"""Reference implementations in Fraction and mpmath, sharing no code with the package."""

import math
from collections import defaultdict
from fractions import Fraction
from functools import cache, cached_property
from itertools import combinations
from statistics import median

import mpmath

mp = mpmath.mp.clone()
mp.prec = 400


def to_mpf(value):
    value = Fraction(value)
    return mp.mpf(value.numerator) / value.denominator


def round_to_float(value):
    try:
        return float(value) + 0.0
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def divide_to_float(numerator, denominator):
    if denominator:
        return round_to_float(Fraction(numerator) / denominator)
    return math.nan if not numerator else math.inf if numerator > 0 else -math.inf


def round_sqrt(numerator, denominator=1, sign=1):
    """Return √(numerator/denominator), correctly rounded by comparing with squared midpoints."""
    if not denominator:
        return divide_to_float(numerator * sign, 0)
    square = Fraction(numerator) / denominator
    if square >= (2**1024 - 2**970) ** 2:
        return math.inf if sign > 0 else -math.inf
    candidate = min(float(mp.sqrt(to_mpf(square))), 1.7976931348623157e308)
    for neighbor in math.nextafter(candidate, 0), math.nextafter(candidate, math.inf):
        if neighbor != candidate and neighbor < math.inf:
            midpoint = (Fraction(candidate) + Fraction(neighbor)) / 2
            if midpoint**2 == square:
                candidate = float(midpoint)
                break
            if (midpoint**2 < square) == (neighbor > candidate):
                candidate = neighbor
                break
    return (candidate if sign > 0 else -candidate) + 0.0


def to_reprs(value):
    """Replace each scalar by its repr, so that nan equals nan and 0.0 differs from -0.0."""
    if isinstance(value, dict):
        return {key: to_reprs(item) for key, item in value.items()}
    if isinstance(value, (tuple, list)):
        return [to_reprs(item) for item in value]
    return repr(value)


def assert_close(actual, expected, scale=None):
    """Assert an error of at most 1e-12 relative to `scale`, which defaults to `expected`."""
    if isinstance(expected, float) and not math.isfinite(expected):
        assert repr(actual) == repr(expected)
        return
    expected = to_mpf(expected) if isinstance(expected, Fraction) else expected
    if math.isinf(actual):
        assert expected * math.copysign(1, actual) > 1.797693134862e308
    else:
        assert abs(actual - expected) <= 1e-12 * abs(expected if scale is None else scale) + 1e-300


class ExactLeastSquares:
    """Reference least squares in Fraction arithmetic, from deviations and residuals."""

    def __init__(self, x, y, weights=None, through_origin=False):
        self.x, self.y = x, y = [Fraction(v) for v in x], [Fraction(v) for v in y]
        self.w = w = [Fraction(v) for v in weights or [1] * len(x)]
        self.n = sum(v > 0 for v in w)
        self.through_origin = through_origin
        self.df = self.n - (1 if through_origin else 2)
        self.is_defined = self.n > 0
        if not self.is_defined:
            return
        self.total_weight = self.sum_weighted([1] * len(x))
        self.x_mean, self.y_mean = (self.sum_weighted(v) / self.total_weight for v in (x, y))
        self.x_center, self.y_center = (0, 0) if through_origin else (self.x_mean, self.y_mean)
        dx = self._x_deviations = [v - self.x_mean for v in x]
        dy = self._y_deviations = [v - self.y_mean for v in y]
        if through_origin:
            dx, dy = x, y
        self.sxx, self.tss = self.sum_weighted(dx, dx), self.sum_weighted(dy, dy)
        self.is_defined = self.sxx > 0
        if not self.is_defined:
            return
        self.slope = self.sum_weighted(dx, dy) / self.sxx
        self.intercept = self.y_center - self.slope * self.x_center

    @cached_property
    def fitted(self):
        return [self.intercept + self.slope * v for v in self.x]

    @cached_property
    def residuals(self):
        return [v - fitted for v, fitted in zip(self.y, self.fitted, strict=True)]

    @cached_property
    def rss(self):
        return self.sum_weighted(self.residuals, self.residuals)

    def sum_weighted(self, *columns):
        """Return Σ w·∏columns, grouped by denominator to avoid a gcd for each term."""
        numerators = defaultdict(int)
        for factors in zip(self.w, *columns, strict=True):
            numerator = denominator = 1
            for factor in factors:
                numerator *= factor.numerator
                denominator *= factor.denominator
            numerators[denominator] += numerator
        common = math.lcm(*numerators)
        return Fraction(sum(total * (common // d) for d, total in numerators.items()), common)

    def predict(self, x):
        return self.intercept + self.slope * Fraction(x)

    def compute_variance_factor(self, x):
        return (0 if self.through_origin else 1 / self.total_weight) + (
            Fraction(x) - self.x_center
        ) ** 2 / self.sxx

    def compute_statistics(self):
        n, df, rss, slope, intercept = self.n, self.df, self.rss, self.slope, self.intercept
        dx, dy, tss = self._x_deviations, self._y_deviations, self.tss
        xx, xy, yy = (self.sum_weighted(*pair) for pair in [(dx, dx), (dx, dy), (dy, dy)])
        sample_denominator = self.total_weight * (n - 1)
        intercept_variance_numerator = rss * self.compute_variance_factor(0)
        return {
            "n": n,
            "residual_df": df,
            "slope": round_to_float(slope),
            "intercept": round_to_float(intercept),
            "r": round_sqrt(xy * xy, xx * yy, 1 if xy >= 0 else -1),
            "r_squared": divide_to_float(tss - rss, tss),
            "adjusted_r_squared": divide_to_float(tss * df - rss * (df + 1), tss * df),
            "standardized_slope": (
                round_sqrt(slope**2 * xx, yy, 1 if slope >= 0 else -1) if yy else math.nan
            ),
            "x_mean": round_to_float(self.x_mean),
            "y_mean": round_to_float(self.y_mean),
            "x_std": round_sqrt(xx * n, sample_denominator),
            "y_std": round_sqrt(yy * n, sample_denominator),
            "covariance": divide_to_float(xy * n, sample_denominator),
            "total_ss": round_to_float(tss),
            "residual_ss": round_to_float(rss),
            "regression_ss": round_to_float(tss - rss),
            "residual_std": round_sqrt(rss, df),
            "f_statistic": divide_to_float((tss - rss) * df, rss),
            "slope_stderr": round_sqrt(rss, df * self.sxx),
            "slope_t": round_sqrt(slope**2 * df * self.sxx, rss, 1 if slope >= 0 else -1),
            "intercept_stderr": math.nan
            if self.through_origin
            else round_sqrt(intercept_variance_numerator, df),
            "intercept_t": round_sqrt(
                intercept**2 * df, intercept_variance_numerator, 1 if intercept >= 0 else -1
            ),
        }

    def compute_row_statistics(self):
        return {
            "fitted": [round_to_float(v) for v in self.fitted],
            "residuals": [round_to_float(e) for e in self.residuals],
        }


STATISTIC_NAMES = list(ExactLeastSquares([1, 2, 4], [1, 3, 4]).compute_statistics())


def get_statistics(result, names=STATISTIC_NAMES):
    return to_reprs({name: getattr(result, name) for name in names})


def compute_t_tail(t, df):
    """Return P(|T| > t), by the incomplete beta function, or by quadrature if df > 2000."""
    t, df = abs(mp.mpf(t)), mp.mpf(df)
    if df <= 2000:
        return mp.betainc(df / 2, 0.5, 0, df / (df + t * t), regularized=True)
    low_precision = mpmath.mp.clone()
    low_precision.prec = 110

    def compute_log_density(u):
        return -(df + 1) / 2 * mp.log1p(mp.mpf(u) ** 2 / df)

    log_density_at_t, width = compute_log_density(t), 1 / (1 + t)
    breakpoints = [0, 2 * width, 10 * width, 40 * width, 100 * width]
    area = low_precision.quad(
        lambda u: low_precision.exp(compute_log_density(t + u) - log_density_at_t),
        breakpoints,
        method="gauss-legendre",
    )
    scale = mp.loggamma((df + 1) / 2) - mp.loggamma(df / 2) - mp.log(df * mp.pi) / 2
    return 2 * mp.exp(scale + log_density_at_t) * area


@cache
@mp.workprec(100)
def compute_t_quantile(level, df):
    return mp.findroot(
        lambda t: compute_t_tail(t, df) - (1 - to_mpf(level)), (0.1, 100), solver="illinois"
    )


def scale_to_integers(x, y):
    """Return the points times their common denominator, which leaves every slope unchanged."""
    points = [(Fraction(u), Fraction(v)) for u, v in zip(x, y, strict=True)]
    denominator = math.lcm(*(value.denominator for point in points for value in point))
    return [(int(u * denominator), int(v * denominator)) for u, v in points]


@cache
def compute_normal_quantile(level):
    return mp.sqrt(2) * mp.erfinv(to_mpf(level))


def compute_pairwise_slopes(x, y):
    points = scale_to_integers(x, y)
    slopes = (Fraction(d - b, c - a) for (a, b), (c, d) in combinations(points, 2) if a != c)
    return sorted(
        slopes, key=lambda slope: (round_to_float(slope), slope)
    )  # Floats compare faster.


def compute_median_intercept(x, y, slope):
    return median(Fraction(v) - slope * Fraction(u) for u, v in zip(x, y, strict=True))


def compute_absolute_loss(x, y, slope):
    intercept = compute_median_intercept(x, y, slope)
    return sum(
        abs(Fraction(v) - intercept - slope * Fraction(u)) for u, v in zip(x, y, strict=True)
    )
