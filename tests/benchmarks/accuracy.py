"""Correct digits of the slope and the intercept, for each library."""

import math
import random
import statistics
import warnings
from fractions import Fraction

import numpy as np
from scipy import stats
from timing import make_noisy_line, print_header, print_row

from simplereg import fit

TOOLS = {
    "simplereg": lambda x, y: ((line := fit(x, y)).slope, line.intercept),
    "`statistics`": statistics.linear_regression,
    "SciPy `linregress`": lambda x, y: stats.linregress(x, y)[:2],
    "NumPy `polyfit`": lambda x, y: np.polyfit(x, y, 1),
}


def compute_exact_line(x, y):
    x, y = list(map(Fraction, x)), list(map(Fraction, y))
    mx, my = sum(x) / len(x), sum(y) / len(y)
    slope = sum((u - mx) * (v - my) for u, v in zip(x, y, strict=True))
    slope /= sum((u - mx) ** 2 for u in x)
    return float(slope), float(my - slope * mx)


def count_correct_digits(tool, x, y):
    try:
        with warnings.catch_warnings(action="ignore"):
            error = max(
                abs(a / b - 1) for a, b in zip(tool(x, y), compute_exact_line(x, y), strict=True)
            )
    except (ArithmeticError, ValueError):
        return "error"
    if not math.isfinite(error):
        return "nan"
    return str(max(int(-math.log10(error)), 0)) if error else "all"


def measure_accuracy():
    rng = random.Random(0)
    x, y = make_noisy_line(1000)
    print_header("Correct digits, 1,000 points", *TOOLS)
    for name, data in {
        "ordinary": (x, y),
        "intercept near 0": (range(1000), [rng.gauss(2 * i, 1e-6) for i in range(1000)]),
        "timestamps, s": ([1.8e9 + v for v in x], y),
        "timestamps, ns": ([18 * 10**17 + round(v * 1000) for v in x], y),
        "values near 1e160": ([v * 1e160 for v in x], [v * 1e160 for v in y]),
    }.items():
        print_row(name, *(count_correct_digits(tool, *data) for tool in TOOLS.values()))
