"""Interleaved timing, and Markdown tables of the results."""

import random
import time
from statistics import median


def time_interleaved(*functions, seconds=3):
    """Return the first function's time, then the ratio of each other function's time to it.

    Calls are interleaved, and each ratio is the median over rounds, so that drift cancels.
    """
    warmup_times = [_time_call(function, 1) for function in functions]  # This also warms them up.
    repeats = [
        max(int(0.005 / _time_call(function, 1)), 1) if elapsed < 1 else 1
        for function, elapsed in zip(functions, warmup_times, strict=True)
    ]
    rounds, deadline = [], time.perf_counter() + seconds
    while len(rounds) < (3 if max(warmup_times) > 1 else 15) or time.perf_counter() < deadline:
        baseline, *others = map(_time_call, functions, repeats)
        rounds.append([baseline, *(other / baseline for other in others)])
    return tuple(map(median, zip(*rounds, strict=True)))


def _time_call(function, repeats):
    start = time.perf_counter()
    for _ in range(repeats):
        function()
    return (time.perf_counter() - start) / repeats


def make_noisy_line(n, seed=0):
    rng = random.Random(seed)
    x = [rng.gauss(0, 10) for _ in range(n)]
    return x, [rng.gauss(3 + 0.5 * v, 2) for v in x]


def format_duration(seconds):
    scale, unit = (1e6, "µs") if seconds < 1e-3 else (1e3, "ms") if seconds < 1 else (1, "s")
    return f"{float(f'{seconds * scale:.3g}'):g} {unit}"


def format_ratio(ratio):
    return f"{float(f'{ratio:.2g}'):g}×"


def print_header(*cells):
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))


def print_row(*cells):
    text = (f"{cell:,}" if isinstance(cell, int) else cell for cell in cells)
    print("| " + " | ".join(text) + " |", flush=True)


def print_comparison(labels, baseline, *peers):
    """Print the time of `baseline`, then the ratio of each peer's time to it."""
    baseline_time, *ratios = time_interleaved(baseline, *peers)
    print_row(*labels, format_duration(baseline_time), *map(format_ratio, ratios))
