"""Speed of each feature relative to other libraries."""

import compileall
import functools
import statistics
import subprocess
import sys

import numpy as np
import pandas as pd
import runstats
import statsmodels.api as sm
from scipy import stats
from sklearn.linear_model import QuantileRegressor
from statsmodels.regression.rolling import RollingOLS
from timing import make_noisy_line, print_comparison, print_header

import simplereg
from simplereg import Accumulator, fit, lad, rolling, theil_sen


def fit_with_simplereg(x, y, **options):
    line = fit(x, y, **options)
    return line.slope, line.intercept, line.r, line.r_squared


def fit_with_statistics(x, y):
    return statistics.linear_regression(x, y), statistics.correlation(x, y)


def measure_fitting():
    print_header("`fit`, n", "Time", "`statistics`", "SciPy, lists", "SciPy, arrays")
    for n in 10, 100, 1000, 10_000, 100_000:
        lists = make_noisy_line(n)
        calls = [
            (fit_with_simplereg, lists),
            (fit_with_statistics, lists),
            (stats.linregress, lists),
        ]
        calls.append((stats.linregress, map(np.array, lists)))
        print_comparison([n], *(functools.partial(call, *data) for call, data in calls))


def measure_script():
    def make_script_runner(code):
        data = "x = [i / 7 for i in range(1000)]; y = [v * v % 5 for v in x]; "
        return lambda: subprocess.run([sys.executable, "-c", data + code], check=True)

    compileall.compile_dir(simplereg.__path__[0], quiet=1)  # As pip does when it installs.
    print_header("A whole script, n", "Time", "SciPy")
    print_comparison(
        [1000],
        make_script_runner(
            "from simplereg import fit; f = fit(x, y); f.slope, f.intercept, f.r, f.r_squared"
        ),
        make_script_runner("from scipy.stats import linregress; linregress(x, y)"),
    )


def measure_inference():
    def compute_errors_and_p(x, y):
        line = fit(x, y)
        return line.slope, line.intercept, line.slope_stderr, line.intercept_stderr, line.slope_p

    def fit_weighted(x, y):
        line = fit(x, y, weights=weights)
        return line.slope, line.intercept, line.slope_stderr, line.slope_p

    def fit_weighted_with_statsmodels(x, y):
        result = sm.WLS(y, sm.add_constant(x), weights=weights).fit()
        return result.params, result.bse, result.pvalues

    def compute_diagnostics(x, y):
        line = fit(x, y)
        return line.leverage, line.cooks_distance

    def compute_diagnostics_with_statsmodels(x, y):
        influence = sm.OLS(y, sm.add_constant(x)).fit().get_influence()
        return influence.hat_matrix_diag, influence.cooks_distance

    def compute_studentized(x, y):
        return fit(x, y).studentized_residuals

    def compute_studentized_with_statsmodels(x, y):
        return sm.OLS(y, sm.add_constant(x)).fit().get_influence().resid_studentized_external

    def compute_residuals(x, y):
        return fit(x, y).residuals

    def compute_residuals_with_statistics(x, y):
        slope, intercept = statistics.linear_regression(x, y)
        return [v - intercept - slope * u for u, v in zip(x, y, strict=True)]

    def compute_hc3(x, y):
        return fit(x, y, standard_errors="hc3").slope_p

    def compute_hc3_with_statsmodels(x, y):
        return sm.OLS(y, sm.add_constant(x)).fit(cov_type="HC3", use_t=True).pvalues

    def compute_newey_west(x, y):
        return fit(x, y, standard_errors="newey-west", lags=4).slope_p

    def compute_newey_west_with_statsmodels(x, y):
        options = {"maxlags": 4, "use_correction": True}
        return sm.OLS(y, sm.add_constant(x)).fit(cov_type="HAC", cov_kwds=options).pvalues

    def compute_intervals(x, y):
        return fit(x, y).prediction_interval(x)

    def compute_intervals_with_statsmodels(x, y):
        return sm.OLS(y, sm.add_constant(x)).fit().get_prediction().conf_int(obs=True)

    print_header("Task", "Peer", "n", "Time", "Speed")
    for task, peer, simplereg_call, peer_call, sizes in [
        ("standard errors and p", "SciPy", compute_errors_and_p, stats.linregress, [100, 100_000]),
        (
            "residuals",
            "`statistics`",
            compute_residuals,
            compute_residuals_with_statistics,
            [100, 100_000],
        ),
        ("HC3", "statsmodels", compute_hc3, compute_hc3_with_statsmodels, [100, 100_000]),
        (
            "Newey-West",
            "statsmodels",
            compute_newey_west,
            compute_newey_west_with_statsmodels,
            [100, 100_000],
        ),
        (
            "prediction intervals",
            "statsmodels",
            compute_intervals,
            compute_intervals_with_statsmodels,
            [100, 100_000],
        ),
        ("weighted", "statsmodels", fit_weighted, fit_weighted_with_statsmodels, [100, 100_000]),
        (
            "leverage and Cook's",
            "statsmodels",
            compute_diagnostics,
            compute_diagnostics_with_statsmodels,
            [100, 100_000],
        ),
        (
            "studentized residuals",
            "statsmodels",
            compute_studentized,
            compute_studentized_with_statsmodels,
            [100, 2000],
        ),
    ]:
        for n in sizes:
            x, y = make_noisy_line(n)
            weights = [1 / (1 + v * v) for v in x]
            print_comparison(
                [task, peer, n],
                *(functools.partial(call, x, y) for call in (simplereg_call, peer_call)),
            )


def measure_streaming():
    x, y = make_noisy_line(20_000)

    def fit_with_accumulator():
        accumulator = Accumulator()
        for u, v in zip(x, y, strict=True):
            accumulator.add(u, v)
        return accumulator.fit().slope

    def fit_with_runstats():
        accumulator = runstats.Regression()
        for u, v in zip(x, y, strict=True):
            accumulator.push(u, v)
        return accumulator.slope()

    def fit_with_pandas():
        p, q = pd.Series(x).rolling(100), pd.Series(y)
        slope = p.cov(q) / p.var()
        return slope, q.rolling(100).mean() - slope * p.mean()

    print_header("Stream of 20,000", "Time", "runstats")
    print_comparison(["`add`"], fit_with_accumulator, fit_with_runstats)
    print_header("Stream of 20,000", "Time", "`RollingOLS`", "pandas `cov / var`")
    print_comparison(
        ["`rolling`, window 100"],
        lambda: [line and (line.slope, line.intercept) for line in rolling(x, y, 100)],
        lambda: RollingOLS(y, sm.add_constant(x), window=100).fit(params_only=True),
        fit_with_pandas,
    )


def measure_robust():
    def compute_sen_interval(x, y):
        return theil_sen(x, y).slope_interval()

    def fit_with_theilslopes(x, y):
        return stats.theilslopes(y, x)

    def fit_with_quant_reg(x, y):
        return sm.QuantReg(y, sm.add_constant(x)).fit(q=0.5)

    def fit_with_quantile_regressor(x, y):
        return QuantileRegressor(alpha=0).fit(np.array(x)[:, None], y)

    print_header("Task", "Peer", "n", "Time", "Speed")
    for task, peer, simplereg_call, peer_call, sizes in [
        ("`theil_sen`", "SciPy `theilslopes`", theil_sen, fit_with_theilslopes, [1000, 5000]),
        (
            "with its interval",
            "SciPy `theilslopes`",
            compute_sen_interval,
            fit_with_theilslopes,
            [1000, 5000],
        ),
        ("`lad`", "statsmodels `QuantReg`", lad, fit_with_quant_reg, [100, 100_000]),
        ("`lad`", "scikit-learn `QuantileRegressor`", lad, fit_with_quantile_regressor, [10_000]),
    ]:
        for n in sizes:
            data = make_noisy_line(n)
            print_comparison(
                [task, peer, n],
                *(functools.partial(call, *data) for call in (simplereg_call, peer_call)),
            )
