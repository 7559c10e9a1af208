"""Every entry point on many kinds of input, and how time and memory grow."""

import itertools
import random
import subprocess
import sys
import timeit
import tracemalloc
from collections import deque
from datetime import datetime, timedelta
from decimal import Decimal
from functools import partial

import numpy as np
import pandas as pd
from peers import fit_with_simplereg, fit_with_statistics
from timing import (
    format_duration,
    format_ratio,
    make_noisy_line,
    print_comparison,
    print_header,
    print_row,
    time_interleaved,
)

from simplereg import Accumulator, deming, fit, lad, rolling, theil_sen


class ReusableGenerator:
    """A generator that can be timed more than once."""

    def __init__(self, values):
        self.values = values

    def __iter__(self):
        return (value for value in self.values)


def make_inputs(n):
    x, y = make_noisy_line(n, seed=1)
    integers = [round(v * 100) for v in y]
    return {
        "floats": (x, y),
        "`range` and floats": (range(n), y),
        "`range` and integers": (range(n), integers),
        "integers": ([round(v * 100) for v in x], integers),
        "tuples": (tuple(x), tuple(y)),
        "NumPy arrays": (np.array(x), np.array(y)),
        "pandas Series": (pd.Series(x), pd.Series(y)),
        "float timestamps, s": ([1.8e9 + i * 1.001 for i in range(n)], y),
        "integer timestamps, s": ([1_800_000_000 + 60 * i for i in range(n)], y),
        "integer timestamps, ns": ([18 * 10**17 + i * 1_000_000_007 for i in range(n)], y),
        "cents": ([round(v, 2) for v in x], [round(v, 2) for v in y]),
        "mixed int and float": ([round(v) if i % 3 else v for i, v in enumerate(x)], y),
        "generators": (ReusableGenerator(x), ReusableGenerator(y)),
        "NumPy scalars": (list(np.array(x)), list(np.array(y))),
        "`Decimal`": ([Decimal(f"{v:.2f}") for v in x], [Decimal(f"{v:.2f}") for v in y]),
        "1% missing": (x, [None if i % 100 == 7 else v for i, v in enumerate(y)]),
    }


def fit_with_add_columns(x, y):
    accumulator = Accumulator()
    accumulator.add_columns(x, y, missing="drop")
    return accumulator.fit().slope


def fit_with_add_pairs(x, y):
    accumulator = Accumulator()
    accumulator.add_pairs(zip(x, y, strict=True), missing="drop")
    return accumulator.fit().slope


ENTRY_POINTS = {
    "`fit`": partial(fit_with_simplereg, missing="drop"),
    "`add_columns`": fit_with_add_columns,
    "`add_pairs`": fit_with_add_pairs,
    "`rolling`": lambda x, y: deque((w and w.slope for w in rolling(x, y, 5, missing="drop")), 0),
    "`theil_sen`": lambda x, y: theil_sen(x, y, missing="drop").slope,
    "`lad`": lambda x, y: lad(x, y, missing="drop").slope,
    "`deming`": lambda x, y: deming(x, y, missing="drop").slope,
}
OUTPUTS = {
    "weighted `fit`": lambda x, y: fit_with_simplereg(
        x, y, weights=[1 + i % 3 for i in range(len(x))]
    ),
    "`residuals`": lambda x, y: fit(x, y).residuals,
    "`studentized_residuals`": lambda x, y: fit(x, y).studentized_residuals,
    "`mean_interval` at every x": lambda x, y: fit(x, y).mean_interval(x),
    "`x_interval` at every y": lambda x, y: fit(x, y).x_interval(y),
    "`x_stderr` at every y": lambda x, y: fit(x, y).x_stderr(y),
    "`cooks_distance`": lambda x, y: fit(x, y).cooks_distance,
    "HC3": lambda x, y: fit(x, y, standard_errors="hc3").slope_p,
    "Newey-West": lambda x, y: fit(x, y, standard_errors="newey-west").slope_p,
    "AR(1)": lambda x, y: fit(x, list(itertools.accumulate(y)), standard_errors="ar1").slope_p,
    "known errors": lambda x, y: fit(x, y, y_error_std=[1 + v * v for v in x]).chi_square_p,
    "`summary`": lambda x, y: fit(x, y).summary(),
    "Sen's interval and p": lambda x, y: [(f := theil_sen(x, y)).slope_interval(), f.slope_p],
    "Deming's jackknife": lambda x, y: deming(x, y).slope_stderr,
}


def measure_inputs():
    data = make_inputs(50_000)
    x, y = data["floats"]
    print_header("`fit` at 50,000 points", "Time", "`statistics`")
    for name, columns in list(data.items())[:-4]:
        print_comparison(
            [name], partial(fit_with_simplereg, *columns), partial(fit_with_statistics, *columns)
        )
    groups = [(x[i : i + 5], y[i : i + 5]) for i in range(0, len(x), 5)]
    print_comparison(
        ["10,000 groups of 5"],
        lambda: [fit_with_simplereg(*group) for group in groups],
        lambda: [fit_with_statistics(*group) for group in groups],
    )
    print_header("`fit` at 50,000 points", "Time", "Clean floats")
    for name, columns in list(data.items())[-4:]:
        print_comparison(
            [name],
            partial(fit_with_simplereg, *columns, missing="drop"),
            partial(fit_with_simplereg, x, y),
        )
    timestamps = [datetime(2026, 1, 1) + timedelta(seconds=61.5 * i) for i in range(len(x))]
    column, other, floats = pd.Series(timestamps), pd.Series(x), pd.Series(y)
    print_comparison(
        ["pandas times"],
        partial(fit_with_simplereg, column, floats, per="day"),
        partial(fit_with_simplereg, other, floats),
    )
    for name, call in {
        "`pd.Timestamp`": partial(fit_with_simplereg, list(column), y, per="day"),
        "one `y_error_std`": partial(fit_with_simplereg, x, y, y_error_std=0.3),
        "`add_columns`": partial(fit_with_add_columns, x, y),
        "`add_pairs`": partial(fit_with_add_pairs, x, y),
    }.items():
        print_comparison([name], call, partial(fit_with_simplereg, x, y))
    print_header("`to_dict()` at 50,000 pandas times", "Time", "Classical errors")
    print_comparison(
        ["batch means"],
        lambda: fit(column, floats, per="day").to_dict(),
        lambda: fit(column, floats, per="day", standard_errors="classical").to_dict(),
    )
    print_header("`fit` at 50,000 points", "Time", "`timestamp()`, then `fit`")
    print_comparison(
        ["`datetime`"],
        partial(fit_with_simplereg, timestamps, y, per="day"),
        lambda: fit_with_simplereg([timestamp.timestamp() for timestamp in timestamps], y),
    )


def measure_outputs():
    data = make_noisy_line(100_000)
    print_header("With its fit, at 100,000 points", "Time over that of `residuals`")
    for name, call in OUTPUTS.items():
        print_row(
            name,
            format_ratio(
                time_interleaved(partial(OUTPUTS["`residuals`"], *data), partial(call, *data))[1]
            ),
        )


def measure_entry_points():
    for n in 10, 1000, 100_000:
        print_header(f"{n:,} points", *ENTRY_POINTS)
        for name, data in make_inputs(n).items():
            calls = (partial(call, *data) for call in ENTRY_POINTS.values())
            print_row(
                name,
                *(format_duration(min(timeit.repeat(call, number=1, repeat=3))) for call in calls),
            )


def measure_growth():
    def measure_peak_memory(call):
        tracemalloc.start()
        call()
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    print_header("5,000 to 50,000 points", "Time grows", "Memory grows")
    for name, call in (ENTRY_POINTS | OUTPUTS).items():
        small, large = (partial(call, *make_noisy_line(n)) for n in (5000, 50_000))
        print_row(
            name,
            format_ratio(time_interleaved(small, large)[1]),
            format_ratio(measure_peak_memory(large) / measure_peak_memory(small)),
        )


def measure_shapes():
    rng = random.Random(2)
    for n in 1000, 20_000:
        x, y = make_noisy_line(n)
        datasets = {
            "heavily tied": [[rng.randrange(10) for _ in x] for _ in "xy"],
            "whole numbers": (range(n), [i + rng.randrange(50) for i in range(n)]),
            "collinear, 10% off": (range(n), [2 * i + 1 if i % 10 else 0 for i in range(n)]),
            "collinear but for rounding": (x, [0.1 * v + 3 for v in x]),
            "two groups": (x, [100 * (i % 2) + rng.gauss(0, 1) for i in range(n)]),
            "two lines": (range(n), [i * (1 + i % 2) + rng.gauss(0, 1) for i in range(n)]),
            "sorted": (sorted(x), sorted(y)),
            "heavy tails": [[v / rng.gauss(0, 1) for v in column] for column in (x, y)],
        }
        print_header(f"Time over smooth data's, {n:,} points", "`theil_sen`", "`lad`")
        for name, data in datasets.items():
            pairs = (
                time_interleaved(partial(call, x, y), partial(call, *data))
                for call in (theil_sen, lad)
            )
            print_row(name, *(format_ratio(ratio) for _, ratio in pairs))


def measure_memory():
    """Peak resident memory of a new process, which Linux reports in kB."""
    setup = "import random, time, simplereg as s; r = random.Random(0).random; "
    report = "print(time.process_time(), open('/proc/self/status').read().split('VmHWM:')[1])"
    print_header("Job", "Time", "Peak memory of the process")
    for name, code in {
        "importing the package": "",
        "`add_pairs`, 10,000,000": "s.Accumulator().add_pairs((r(), r()) for _ in range(10**7)); ",
        "`theil_sen`, 1,000,000": "s.theil_sen(*([r() for _ in range(10**6)] for _ in 'xy')); ",
    }.items():
        output = subprocess.check_output([sys.executable, "-c", setup + code + report]).split()
        print_row(name, format_duration(float(output[0])), f"{int(output[1]) / 1000:.1f} MB")
