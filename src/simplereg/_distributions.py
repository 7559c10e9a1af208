"""Student's t and chi-square, to a relative error under 1e-12 far into the tails."""

from functools import lru_cache
from math import erfc, exp, expm1, gamma, inf, isnan, lgamma, log, log1p, nan, pi, sqrt

from ._exact.lazy_ratio import Rational
from ._exact.ratio import Ratio

_MAX_DF = 1e30  # At this df, Student's t equals the normal distribution to all digits.


def compute_t_p_value(t: float, df: float) -> float:
    """Return P(|T| > |t|)."""
    if isnan(t):
        return nan
    if not t:
        return 1.0
    log_factor, series, is_tail = _compute_t_tail_or_center(abs(t), min(df, _MAX_DF))
    probability = exp(log_factor) * series
    return probability if is_tail else 1 - probability


def compute_t_critical_value(level: Ratio, df: float) -> float:
    """Return the t for which P(|T| < t) is `level`."""
    tail = float(1 - level)
    return _solve_t_quantile(min(tail, float(level)), tail < 0.5, min(df, _MAX_DF))


@lru_cache(maxsize=256)
def _solve_t_quantile(probability: float, is_tail_target: bool, df: float) -> float:
    """Solve P(|T| > t) = probability if `is_tail_target`, or else P(|T| < t) = probability."""
    if is_tail_target and probability < 1e-300:  # The quantile may be too large for a float.
        raise ValueError(
            f"level is within 1e-300 of 1 (1 - level = {probability:g}). Use a level such as 0.95."
        )
    # Both probabilities are concave in log-log coordinates, so Newton's method, started from a
    # bound, converges monotonically.
    growth = -2 * log(probability) / df
    t = sqrt(-df * expm1(-growth)) * exp(min(growth / 2, 700)) if is_tail_target else probability
    step = 1.0
    while abs(step) > 1e-9:  # The error is about the square of the last step.
        log_factor, series, is_tail = _compute_t_tail_or_center(t, df)
        log_probability = log_factor + log(series)
        if is_tail != is_tail_target:
            log_probability = log1p(-exp(log_probability))
        step = (log_probability - log(probability)) * exp(log_probability - log_factor)
        previous_t, t = t, t * exp(step if is_tail_target else -step)
        if t == previous_t:  # Among subnormal numbers, a step can round to 0.
            break
    return t


def _compute_t_tail_or_center(t: float, df: float) -> tuple[float, float, bool]:
    """Return ln f, s and whether f·s is P(|T| > t) or else P(|T| < t), for f = 2t·density(t).

    Each is an incomplete beta function, written as a hypergeometric function whose terms are all
    positive (DLMF 8.17.8 and 8.17.9). The tail is computed directly wherever it is small.
    """
    a = df / 2
    s = t / sqrt(df)
    # ln(1 + s²)/2 and ln(s/√(1 + s²)), arranged so that nothing overflows or cancels.
    if s > 1:
        log_sine = -log1p(1 / (s * s)) / 2
        log_secant = log(s) - log_sine
    else:
        log_secant = log1p(s * s) / 2
        log_sine = log(t) - log(df) / 2 - log_secant if s < 1e-300 else log(s) - log_secant
    log_factor = log_sine + log(2 / sqrt(pi) * _compute_gamma_ratio(a)) - df * log_secant
    if s < 1 and t < 2.5:
        return log_factor, _sum_central_series(a, s * s / (1 + s * s)), False
    z = 1 / (s * s)
    return log_factor, (1 + z) / df * _evaluate_continued_fraction(a, z), True


def _compute_gamma_ratio(a: float) -> float:
    """Return Γ(a + ½)/Γ(a). A difference of lgammas would lose digits for large a."""
    if a < 50:
        return gamma(a + 0.5) / gamma(a)
    u = 1 / (a * a)  # The difference of two Stirling series (DLMF 5.11.8).
    return sqrt(a) * exp((-1 / 8 + u * (1 / 192 + u * (-1 / 640 + u * 17 / 14336))) / a)


def _sum_central_series(a: float, y: float) -> float:
    """Sum ₂F₁(a + ½, 1; 3/2; y)."""
    total = term = 1.0
    k = 0.5
    while term > 1e-17 * total:
        term *= y * (a + k) / (k + 1.0)
        total += term
        k += 1.0
    return total


def _evaluate_continued_fraction(a: float, z: float) -> float:
    """Evaluate ₂F₁(½, 1; a + 1; -z) by Gauss's continued fraction, by backward recurrence."""
    # The depth allows for the slowest case, t = 2.5, and decreases as t grows.
    k = float(int(9 + 250 * z / (2 * a + 12 * z) + 30 * sqrt(z / (2 * a))))
    value = 1.0
    while k:
        center = a + k + k - 1.0
        value = 1.0 + z * k * (a + k - 0.5) / (center * (center + 1.0) * value)
        k -= 1.0
        value = 1.0 + z * (k + 0.5) * (a + k) / (center * (center - 1.0) * value)
    return 1 / value


def compute_chi_square_p_value(statistic: Rational, df: int) -> float:
    """Return P(χ² > statistic). The argument is exact, because a large df magnifies rounding.

    With a = df/2 and x = χ²/2, the terms xᵏe⁻ˣ/k! for k = a, a + 1, ... sum to the lower tail.
    Those for k = a - 1, a - 2, ... sum to the upper, with erfc √x if df is odd (DLMF 8.8.6).
    The terms peak at k = x, so this sums the tail that does not contain the peak.
    """
    a, x = df / 2, float(statistic / 2)
    if not (df and 0 < x < inf):
        return nan if not df else 0.0 if x else 1.0
    k, total, term = a, 0.0, 1.0  # Terms are relative to that at k = a.
    if x < a:
        while term > 1e-17 * total:
            total += term
            k += 1
            term *= x / k
        return 1 - total * exp(_compute_log_poisson_density(a, x, float(statistic / df - 1)))
    while k >= 1 and term > 1e-17 * total:
        term *= k / x
        total += term
        k -= 1
    tail = total * exp(_compute_log_poisson_density(a, x, float(statistic / df - 1)))
    return tail + erfc(sqrt(x)) if k == 0.5 else tail


def _compute_log_poisson_density(a: float, x: float, relative_deviation: float) -> float:
    """Return ln(xᵃe⁻ˣ/a!), avoiding cancellation of its large terms (Loader, 2000).

    `relative_deviation` is d = x/a - 1.
    """
    if a < 30 or relative_deviation < -0.9:  # The terms are small, or the density is negligible.
        return a * log(x) - x - lgamma(a + 1)
    # d - ln(1 + d), by the series for 2·atanh(v) where that difference would cancel.
    v = relative_deviation / (2 + relative_deviation)
    if abs(v) < 0.5:
        deviance = v * relative_deviation - 2 * sum(v**j / j for j in range(59, 2, -2))
    else:
        deviance = relative_deviation - log1p(relative_deviation)
    u = 1 / (a * a)
    stirling = (1 / 12 + u * (-1 / 360 + u * (1 / 1260 - u / 1680))) / a
    return -a * deviance - log(2 * pi * a) / 2 - stirling
