"""Seeded generators of synthetic series. Each returns x and y."""

import math
import random
from functools import partial
from itertools import accumulate

CYCLE_SHAPES = {  # Each maps a phase from 0 to 1 to a value from -1 to 1.
    "sine": lambda phase: math.sin(math.tau * phase),
    "square": lambda phase: 1 if phase < 0.5 else -1,
    "sawtooth": lambda phase: 2 * phase - 1,
}


def generate_samples(generate_sample, run_count):
    rng = random.Random(0)
    return [generate_sample(rng) for _ in range(run_count)]


def generate_ar1_noise(rng, n, rho):
    start = rng.gauss(0, (1 - rho**2) ** -0.5)  # Start at the stationary variance.
    return list(accumulate(range(n - 1), lambda e, _: rho * e + rng.gauss(), initial=start))


def generate_ar1_series(rng, n, rho=0, white_variance_ratio=0):
    white_std = math.sqrt(white_variance_ratio / (1 - rho**2))
    return range(n), [e + rng.gauss(0, white_std) for e in generate_ar1_noise(rng, n, rho)]


def generate_irregular_series(rng):
    """Sample a stationary process, whose correlation is 0.8 per unit of time, at random times."""
    x, y = sorted(rng.uniform(0, 100) for _ in range(100)), [rng.gauss()]
    for index in range(1, len(x)):
        correlation = 0.8 ** (x[index] - x[index - 1])
        y.append(rng.gauss(correlation * y[-1], math.sqrt(1 - correlation**2)))
    return x, y


def generate_cycles(rng, period, cycle_count, phase=None, amplitude=3, shape="sine"):
    """Add white noise of standard deviation 1 to a cycle of `period` readings."""
    phase = rng.random() if phase is None else phase
    cycle = [amplitude * CYCLE_SHAPES[shape]((phase + i / period) % 1) for i in range(period)]
    x = range(round(period * cycle_count))
    return x, [rng.gauss(cycle[i % period]) for i in x]


def generate_weekends(rng):
    return range(147), [rng.gauss(100 if day % 7 > 4 else 120, 2) for day in range(147)]


def generate_bursts(rng, sizes):
    """Take `sizes` readings within minutes on each day. They share that day's error."""
    x, y = [], []
    for day, size in enumerate(sizes):
        shared_error = rng.gauss()
        x += [day + rng.random() / 100 for _ in range(size)]
        y += [rng.gauss(shared_error, 0.3) for _ in range(size)]
    return x, y


def generate_transformed_series(rng, transform):
    """Apply `transform` to AR(1) noise with ρ = 0.8 and a standard deviation of 1."""
    return range(100), [transform(0.6 * e) for e in generate_ar1_noise(rng, 100, 0.8)]


def generate_counts(rng, means):
    """Draw Poisson counts, as the number of exponential waiting times that fit in each mean."""
    counts = []
    for mean in means:
        arrival_times = accumulate(rng.expovariate(1) for _ in range(30))
        counts.append(sum(time < mean for time in arrival_times))
    return range(len(means)), counts


def generate_trend(rng, n, noncentrality):
    """Add independent errors to a line whose classical t statistic is about `noncentrality`."""
    slope = noncentrality / math.sqrt(n * (n * n - 1) / 12)
    return range(n), [rng.gauss(slope * i) for i in range(n)]


def generate_with_gap(rng):
    x, y = generate_ar1_series(rng, 300, 0.8)
    return [*x[:50], *x[-50:]], y[:50] + y[-50:]


def generate_geometric_times(rng):
    return [1.1**i for i in range(60)], [rng.gauss() for _ in range(60)]


def generate_growing_variance(rng):
    return range(100), [rng.gauss(0, math.exp(i / 40)) for i in range(100)]


def generate_step(rng):
    step_index = rng.randrange(10, 90)
    return range(100), [rng.gauss(i >= step_index) for i in range(100)]


def generate_heavy_tails(rng):
    """Draw from Student's t on 2 degrees of freedom."""
    return range(100), [rng.gauss() / math.sqrt(rng.expovariate(1)) for _ in range(100)]


def generate_random_walk(rng, n):
    return range(n), list(accumulate(rng.gauss() for _ in range(n)))


SERIES_WITHOUT_TREND = {
    "independent, n = 10": partial(generate_ar1_series, n=10),
    "independent, n = 200": partial(generate_ar1_series, n=200),
    "ρ = 0.5, n = 100": partial(generate_ar1_series, n=100, rho=0.5),
    "ρ = 0.9, n = 100": partial(generate_ar1_series, n=100, rho=0.9),
    "ρ = 0.9 plus equal white noise, n = 200": partial(
        generate_ar1_series, n=200, rho=0.9, white_variance_ratio=1
    ),
    "ρ = 0.8 at random times": generate_irregular_series,
    "21 years of seasonal months": partial(generate_cycles, period=12, cycle_count=21),
    "21 weeks, lower at weekends": generate_weekends,
    "21 daily cycles, at 10 minutes": partial(generate_cycles, period=144, cycle_count=21),
    "60 days, then a burst of 200": partial(generate_bursts, sizes=[1] * 60 + [200]),
    "20 days, with bursts of 100 at both ends": partial(
        generate_bursts, sizes=[100, *[1] * 18, 100]
    ),
    "3 bursts of 20": partial(generate_bursts, sizes=[20] * 3),
    "ρ = 0.8, rounded to 1σ": partial(generate_transformed_series, transform=round),
    "ρ = 0.8, with 70% zeros": partial(
        generate_transformed_series, transform=lambda e: max(e - 0.524, 0)
    ),
    "heavy tails (t on 2 df)": generate_heavy_tails,
    "rare counts (mean 0.1)": partial(generate_counts, means=[0.1] * 100),
    "geometrically spaced times": generate_geometric_times,
    "2.5 years of seasonal months": partial(generate_cycles, period=12, cycle_count=2.5),
    "σ growing 12-fold": generate_growing_variance,
    "ρ = 0.8, in two runs of 50 with a long gap": generate_with_gap,
    "ρ = 0.9, n = 30": partial(generate_ar1_series, n=30, rho=0.9),
    "2 weak sawtooth cycles of 24": partial(
        generate_cycles, period=24, cycle_count=2, phase=0, amplitude=1, shape="sawtooth"
    ),
    "a random walk": partial(generate_random_walk, n=100),
    "a step of 1σ": generate_step,
}
SERIES_WITH_TREND = {
    "independent, n = 10": partial(generate_trend, n=10, noncentrality=3.71),
    "independent, n = 30": partial(generate_trend, n=30, noncentrality=3.36),
    "independent, n = 100": partial(generate_trend, n=100, noncentrality=3.27),
    "counts rising from 0.05 to 1.5, n = 50": partial(
        generate_counts, means=[0.05 + 1.45 * i / 49 for i in range(50)]
    ),
}
