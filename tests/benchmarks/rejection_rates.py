"""Seeded simulations of the tests, intervals and summary warnings, and results for real series."""

import math
import random
from itertools import accumulate
from statistics import median

from timing import print_header, print_row

from simplereg import fit, theil_sen

RUN_COUNT = 1000
RANK_RUN_COUNT = 400  # Theil-Sen is much slower than least squares.
WARNING_TEXTS = "autocorrelated", "heteroscedastic", "curvature"


def generate_ar1_noise(rng, n, rho):
    start = rng.gauss(0, (1 - rho**2) ** -0.5)  # Start at the stationary variance.
    return list(accumulate(range(n - 1), lambda e, _: rho * e + rng.gauss(), initial=start))


def generate_ar1_series(rng, n, rho=0, white_variance_ratio=0):
    white_std = math.sqrt(white_variance_ratio / (1 - rho**2))
    return range(n), [e + rng.gauss(0, white_std) for e in generate_ar1_noise(rng, n, rho)]


def generate_irregular_series(rng, times, rho):
    """Sample a stationary process whose correlation is `rho` per unit of time."""
    x, y = sorted(times), [rng.gauss()]
    for index in range(1, len(x)):
        correlation = rho ** (x[index] - x[index - 1])
        y.append(rng.gauss(correlation * y[-1], math.sqrt(1 - correlation**2)))
    return x, y


def generate_bursts(rng):
    starts = [rng.uniform(0, 100) for _ in range(10)]
    times = [start + rng.random() for start in starts for _ in range(10)]
    return generate_irregular_series(rng, times, 0.8)


def generate_seasons(rng):
    phase = rng.uniform(0, math.tau)
    return range(120), [rng.gauss(2 * math.sin(phase + math.tau * i / 12)) for i in range(120)]


def generate_step(rng):
    step_index = rng.randrange(10, 90)
    return range(100), [rng.gauss(i >= step_index) for i in range(100)]


def generate_heavy_tails(rng):
    """Draw from Student's t on 2 degrees of freedom."""
    return range(100), [rng.gauss() / math.sqrt(rng.expovariate(1)) for _ in range(100)]


def generate_random_walk(rng, n):
    return range(n), list(accumulate(rng.gauss() for _ in range(n)))


SERIES_GENERATORS = {
    "independent, n = 10": lambda rng: generate_ar1_series(rng, 10),
    "independent, n = 20": lambda rng: generate_ar1_series(rng, 20),
    "independent, n = 200": lambda rng: generate_ar1_series(rng, 200),
    "ρ = 0.5, n = 100": lambda rng: generate_ar1_series(rng, 100, 0.5),
    "ρ = 0.9, n = 30": lambda rng: generate_ar1_series(rng, 30, 0.9),
    "ρ = 0.9, n = 100": lambda rng: generate_ar1_series(rng, 100, 0.9),
    "ρ = 0.9 plus equal white noise, n = 200": lambda rng: generate_ar1_series(rng, 200, 0.9, 1),
    "ρ = 0.8 at random times, n = 100": lambda rng: generate_irregular_series(
        rng, [rng.uniform(0, 100) for _ in range(100)], 0.8
    ),
    "ρ = 0.8 in 10 bursts of 10 readings": generate_bursts,
    "seasonal, 120 months": generate_seasons,
    "heavy tails (t on 2 df), n = 100": generate_heavy_tails,
    "a step of 1σ, n = 100": generate_step,
    "a random walk, n = 100": lambda rng: generate_random_walk(rng, 100),
}


def generate_samples(generate_sample, run_count=RUN_COUNT):
    rng = random.Random(0)
    return [generate_sample(rng) for _ in range(run_count)]


def format_rate(outcomes):
    outcomes = list(outcomes)
    return f"{sum(outcomes) / len(outcomes):.1%}"


def format_rejection_rate(method, samples, **options):
    return format_rate(method(x, y, **options).slope_p < 0.05 for x, y in samples)


def measure_rejections():
    """Print the type I error rate at the 5% level, for series without a trend."""
    kinds = "classical", "newey-west", "ar1", "batch-means"
    print_header("Errors", *kinds, "Theil-Sen", "Theil-Sen, batch-means")
    for name, generate_series in SERIES_GENERATORS.items():
        samples = generate_samples(generate_series)
        rates = [format_rejection_rate(fit, samples, standard_errors=kind) for kind in kinds]
        rates += [
            format_rejection_rate(theil_sen, samples[:RANK_RUN_COUNT], standard_errors=kind)
            for kind in ("classical", "batch-means")
        ]
        print_row(name, *rates)


def measure_heteroscedasticity():
    """Print the type I error rate when the error's standard deviation is a power of x."""
    print_header("Design", "classical", "hc3", "correct weights")
    dilutions = [2**i for i in range(10)]
    for name, x, power in (
        ("x = 1, 2, 3…100, σ ∝ x²", range(1, 101), 2),
        ("x = 1, 2, 4…512, σ constant", dilutions, 0),
        ("x = 1, 2, 4…512, σ ∝ x", dilutions, 1),
    ):
        rng = random.Random(0)
        samples = [(x, [rng.gauss(0, v**power) for v in x]) for _ in range(2 * RUN_COUNT)]
        options = {}, {"standard_errors": "hc3"}, {"weights": [v ** (-2 * power) for v in x]}
        print_row(name, *(format_rejection_rate(fit, samples, **option) for option in options))


def measure_power():
    """Print the cost of batch means on independent errors, at a classical power of about 90%."""
    print_header("n", "Classical power", "Batch-means power", "Median ratio of interval widths")
    for n, noncentrality in (10, 3.71), (30, 3.36), (100, 3.27), (500, 3.25):
        rng, slope = random.Random(0), noncentrality / math.sqrt(n * (n * n - 1) / 12)
        samples = [[rng.gauss(slope * i) for i in range(n)] for _ in range(RUN_COUNT)]
        powers, widths = [], []
        for kind in "classical", "batch-means":
            lines = [fit(range(n), y, standard_errors=kind) for y in samples]
            powers.append(format_rate(line.slope_p < 0.05 for line in lines))
            widths.append([line.slope_interval().high - line.slope for line in lines])
        print_row(str(n), *powers, f"{median(b / a for a, b in zip(*widths, strict=True)):.2f}")


def measure_coverage():
    """Print the coverage of the 95% prediction interval, 10 steps after a series of 100."""
    kinds = "classical", "newey-west", "ar1", "batch-means"
    print_header("Errors", *kinds)
    for name, generate_series in {
        "independent": lambda rng: generate_ar1_series(rng, 110),
        "ρ = 0.9": lambda rng: generate_ar1_series(rng, 110, 0.9),
        "ρ = 0.9 plus equal white noise": lambda rng: generate_ar1_series(rng, 110, 0.9, 1),
        "a random walk": lambda rng: generate_random_walk(rng, 110),
    }.items():
        samples = generate_samples(generate_series)
        rates = [format_rate(is_last_point_covered(x, y, k) for x, y in samples) for k in kinds]
        print_row(name, *rates)


def is_last_point_covered(x, y, kind):
    low, high = fit(x[:100], y[:100], standard_errors=kind).prediction_interval(x[-1])
    return low <= y[-1] <= high


def measure_warnings():
    """Print how often `summary()` warns about independent normal errors of constant variance."""
    designs = {
        "evenly spaced x": lambda rng, n: range(n),
        "unsorted uniform x": lambda rng, n: [rng.random() for _ in range(n)],
        "unsorted lognormal x": lambda rng, n: [rng.lognormvariate(0, 1) for _ in range(n)],
    }
    print_header("n", *designs, "batch-means drift warning")
    for n in 4, 6, 10, 20, 50, 100, 300, 2000:
        rng, rates = random.Random(0), []
        for generate_x in designs.values():
            summaries = (
                fit(generate_x(rng, n), [rng.gauss() for _ in range(n)]).summary()
                for _ in range(RUN_COUNT if n < 2000 else 400)
            )
            rates.append(format_rate(any(t in s for t in WARNING_TEXTS) for s in summaries))
        rates.append(measure_drift_warning_rate(n))
        print_row(str(n), *rates)


def measure_drift_warning_rate(n):
    run_count = 2 * RUN_COUNT if n < 2000 else 400
    samples = generate_samples(lambda rng: generate_ar1_series(rng, n), run_count)
    summaries = (fit(x, y, standard_errors="batch-means").summary() for x, y in samples)
    return format_rate("drifts" in summary for summary in summaries)


def measure_real_series():
    """Print the p-values of evident trends in the data sets that statsmodels bundles."""
    from statsmodels import datasets

    macro, co2 = datasets.macrodata.load_pandas().data, datasets.co2.load_pandas().data.dropna()
    quarters, nile = macro.year + macro.quarter / 4, datasets.nile.load_pandas().data
    print_header("Series", "n", "batch-means", "Theil-Sen, batch-means", "ρ at its cap")
    for name, x, y in (
        ("US real GDP", quarters, macro.realgdp),
        ("US population", quarters, macro["pop"]),
        ("US consumer price index", quarters, macro.cpi),
        ("US money supply (M1)", quarters, macro.m1),
        ("Mauna Loa CO₂", [time.toordinal() for time in co2.index], co2.co2),
        ("Nile flow", nile.year, nile.volume),
    ):
        lines = [f(list(x), list(y), standard_errors="batch-means") for f in (fit, theil_sen)]
        is_capped = "drifts" in lines[0].summary()
        p_values = (f"{line.slope_p:.2g}" for line in lines)
        print_row(name, str(len(y)), *p_values, "yes" if is_capped else "no")
