"""The intervals, names, width and line breaks of `summary()`."""

import math
import re
from datetime import timedelta, timezone
from statistics import NormalDist

import pandas as pd
import polars as pl
import pytest
from support.entry_points import fit_with_add_columns
from support.times import TIMES, TOKYO_MIDNIGHTS

from simplereg import Summary, deming, fit

X, Y = [1, 2, 3, 4], [2, 5, 5, 8]  # Sxx = 5, r² = 0.9 and the residual variance is 0.9.
T_975 = 0.95 * math.sqrt(2 / (1 - 0.95**2))  # The closed form of Student's t quantile on 2 df.
Z_975 = NormalDist().inv_cdf(0.975)


def get_table(summary):
    return summary.split("\n\n")[1].splitlines()


def get_intervals(summary):
    return [float(cell) for row in get_table(summary)[1:] for cell in row.split()[-2:]]


def assert_layout(summary):
    assert max(map(len, summary.splitlines())) <= 80
    assert len(set(map(len, get_table(summary)))) == 1


@pytest.mark.parametrize(
    ("line", "quantile", "variance"),
    [
        (fit(X, Y), T_975, 0.9),
        (fit_with_add_columns(X, Y), T_975, 0.9),
        (fit(X, Y, y_error_std=2), Z_975, 4),
    ],
)
def test_summary_shows_interval_of_each_coefficient(line, quantile, variance):
    summary = line.summary()
    assert type(summary) is Summary
    assert get_table(summary)[0].split()[-2:] == ["2.5%", "97.5%"]
    a, b = (quantile * math.sqrt(variance * factor) for factor in (1 / 4 + 2.5**2 / 5, 1 / 5))
    assert get_intervals(summary) == pytest.approx([0.5 - a, 0.5 + a, 1.8 - b, 1.8 + b], rel=1e-5)


def test_summary_intervals_use_standard_errors_of_line():
    for line in deming(X, Y), fit(X, Y, standard_errors="hc3"):
        expected = [*line.intercept_interval(), *line.slope_interval()]
        assert get_intervals(line.summary()) == pytest.approx(expected, rel=1e-5)
    line = fit(X, Y, through_origin=True)
    assert get_intervals(line.summary()) == pytest.approx(line.slope_interval(), rel=1e-5)


def test_summary_without_standard_errors_shows_only_estimates():
    summary = fit_with_add_columns(TIMES, [3, 5, 9, 17], per="day").summary()
    expected = [["Estimate"], ["(Intercept)", "-40905"], ["x", "2"]]
    assert [row.split() for row in get_table(summary)] == expected
    assert_layout(summary)


def test_summary_shows_r_with_interval_where_defined():
    r = math.sqrt(0.9)
    low, high = (math.tanh(math.atanh(r) + z) for z in (-Z_975, Z_975))  # √(n - 3) is 1.
    assert f"r = {r:.6g}, 95% interval {low:.6g} to {high:.6g}\n" in fit(X, Y).summary()
    for options in {"standard_errors": "hc3"}, {"weights": [2] * 4}:
        assert f"r = {r:.6g}\n" in fit(X, Y, **options).summary()
    assert "r = -0.5\n" in fit([1, 2, 3], [3, 1, 2]).summary()


@pytest.mark.parametrize("method", [fit, deming])
@pytest.mark.parametrize("make_series", [pd.Series, pl.Series])
def test_summary_uses_series_names(method, make_series):
    summary = method(make_series(X).rename("dose"), Y).summary()
    assert summary.splitlines()[1] == "x: dose"
    assert get_table(summary)[2].startswith("dose ")
    assert "y:" not in summary
    assert method(make_series(X), make_series(Y)).summary() == method(X, Y).summary()


@pytest.mark.parametrize(
    ("name", "table_label"),
    [
        ("$5 to $9", "$5 to $9"),
        ("{0} %s \\n", "{0} %s \\n"),
        ("σ  (µm)", "σ  (µm)"),
        (0, "0"),
        ("a" * 14, "a" * 14),
        ("mean_annual_household_income_in_constant_2015_$_after_taxes_and_transfers", "x"),
        ("10\N{NO-BREAK SPACE}km", "10\N{NO-BREAK SPACE}km"),
    ],
)
def test_summary_prints_names_as_typed(name, table_label):
    summary = fit(pd.Series(X, name=name), pd.Series(Y, name=name)).summary()
    assert f"\nx: {name}\ny: {name}\n" in summary
    assert get_table(summary)[2].startswith(f"{table_label}  ")
    assert_layout(summary)


@pytest.mark.parametrize(
    ("name", "escaped"),
    [
        ("two\nlines", r"two\nlines"),
        ("a\tb\r\0", r"a\tb\r\x00"),
        ("\x1b[2J\x9b", r"\x1b[2J\x9b"),
        ("é\N{RIGHT-TO-LEFT OVERRIDE}\ud800", r"é\u202e\ud800"),
    ],
    ids=["newline", "C0", "escape", "Unicode"],
)
def test_control_characters_are_escaped(name, escaped):
    summary = fit(pd.Series(X, name=name), pd.Series(Y, name=name)).summary()
    assert f"\nx: {escaped}\ny: {escaped}\n" in summary
    assert get_table(summary)[2].startswith(f"{escaped}  ")
    assert_layout(summary)
    times = [time.replace(tzinfo=timezone(timedelta(0), name)) for time in TIMES]
    assert str(fit(times, Y, per="day")).endswith(escaped)


@pytest.mark.parametrize(
    "name", ["温度", "温" * 7, "温" * 8, "a" + "温" * 99, "e\u0301" * 14, "a\u200cb"]
)
def test_layout_counts_terminal_columns(name):
    summary = fit(pd.Series(X, name=name), pd.Series(Y, name=name)).summary()
    assert f"x:{name}y:{name}" in "".join(summary.split())
    assert get_table(summary)[2].startswith("x" if name.count("温") > 7 else name)
    assert_layout(re.sub("[温度]", "##", summary).replace("\u0301", "").replace("\u200c", ""))


def test_name_longer_than_one_line_is_wrapped_without_loss():
    for name in "a well-known cost in $ " * 8 + "each", "a_$_" * 50:
        summary = fit(X, pd.Series(Y, name=name)).summary()
        assert f"y: {name}" in summary.replace("\n  ", " " if " " in name else "")
        assert_layout(summary)


@pytest.mark.parametrize("x_scale", [1, -1.234567e-150, 1.234567e150])
@pytest.mark.parametrize("y_scale", [1, -1.234567e-150, -1.234567e150])
def test_summary_fits_in_80_columns_at_any_scale(x_scale, y_scale):
    x = pd.Series([(v + 1000) * x_scale for v in range(40)], name="a" * 14)
    y = [(v + v % 3 * 1e-5) * y_scale for v in range(40)]
    for line in fit(x, y), fit(x, y, y_error_std=1e-110), deming(x, y):
        assert_layout(line.summary())
        expected = [*line.intercept_interval(), *line.slope_interval()]
        assert get_intervals(line.summary()) == pytest.approx(expected, rel=0.05, abs=0)


def test_underflowing_p_value_is_shown_as_upper_bound():
    x, y = range(200), [v + v % 2 / 1000 for v in range(200)]
    line = fit(x, y)
    assert line.slope_p == 0
    assert get_table(line.summary())[2].split()[4] == "<1e-300"
    assert "1 and 198 DF, p-value: <1e-300\n" in line.summary()
    assert "on 198 DF, p-value: <1e-300\n" in fit(x, y, y_error_std=1e-6).summary()
    assert "p-value: 1.52e-23\n" in fit([0, 1], [0, 10], y_error_std=0.5**0.5).summary()  # z = 10


@pytest.mark.parametrize("digit_count", range(1, 10))
def test_long_equation_breaks_only_between_words(digit_count):
    y = [-1.234567e-100 - v * 1.23456789e-109 for v in Y]
    per = timedelta(microseconds=int("1" * digit_count))
    durations = [timedelta(123456, 3601, 7 + 3 * v) for v in X]
    for x in durations, [TOKYO_MIDNIGHTS[0] + duration for duration in durations]:
        line = fit(x, y, per=per)
        summary = line.summary()
        assert len(str(line)) > 80
        assert str(line) in summary.replace("\n  ", " ")
        assert_layout(summary)
