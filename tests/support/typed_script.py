"""Every documented call form. This must pass strict mypy and run against the installed package."""

import csv
import json
import pickle
import sqlite3
from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from itertools import tee
from math import log
from typing import assert_type

import simplereg
from simplereg import (
    Accumulator,
    Interval,
    LeastSquaresLine,
    Line,
    LineWithErrors,
    SlopeTest,
    Summary,
    fit,
    rolling,
)

x, y, y_with_missing = [1, 2, 3, 4], [2.0, 5.0, 5.0, 8.0], [2.0, 5.0, None, 8.0]

# Fits, with scalar and iterable arguments
line = fit(x, y_with_missing, weights=[Decimal(1)] * 4, missing="drop")
assert_type(line.slope, float)
residuals: tuple[float, ...] = line.residuals
leverages: Sequence[float] = line.leverage
assert isinstance(residuals, tuple)
assert_type(line.residuals[0], float)
assert_type(list(line.fitted), list[float])
assert_type(tuple(line.cooks_distance), tuple[float, ...])
assert_type([round(value, 2) for value in line.residuals], list[float])
assert_type(dict(zip(x, line.fitted, strict=True)), dict[int, float])
assert len(line.residuals[1:]) == len(line.residuals) - 1
assert_type(line.predict(2), float)
assert_type(line.predict(Fraction(1, 3)), float)
assert_type(line.predict(range(3))[0], float)
assert_type(line.predict_x(y_with_missing)[0], float)
assert_type(line.standardize_x(v / 2 for v in x)[0], float)
assert_type(line.to_dict(), dict[str, float])
assert_type(line.summary(), Summary)
assert_type(f"{line:.2f}", str)
fit(map(log, x), map(Decimal, ["1.3", "1.6", "2.2", "3"]), through_origin=True)
assert pickle.loads(pickle.dumps(line)) == line

# Inference
assert_type(line.slope_interval().low, float)
assert_type([round(end, 2) for end in line.slope_interval(Decimal("0.9"))], list[float])
assert_type(line.mean_interval(2.5), Interval[float])
assert_type(line.prediction_interval(x, weight=y).high[0], float)
assert_type(line.x_interval(5, replicates=3), Interval[float])
assert_type(line.x_stderr(y)[0], float)
assert_type(f"{line.slope_interval():.3f}", str)
assert_type(line.slope_test(), SlopeTest)
t, p = line.slope_test(1, alternative="less")
assert_type(p, float)
assert_type(fit(x, y, y_error_std=0.5).chi_square_p, float)
assert_type(fit(x, y, y_error_std=y).t_df, float)
assert_type(fit(x, y, standard_errors="newey-west", lags=1).slope_p, float)
with_errors: list[LineWithErrors] = [line, simplereg.deming(x, y, x_error_std=1, y_error_std=2)]
assert_type(min(with_errors, key=lambda line: line.t_df).slope_test(1).p, float)
for method in fit, simplereg.theil_sen, simplereg.lad:
    assert method(x, y).slope > 0

# Times
days = [date(2026, 1, day) for day in x]
trend = fit(days, y, per="week", standard_errors="ar1")
assert_type(trend.predict(date(2026, 9, 1)), float)
band: Interval[tuple[float, ...]] = trend.mean_interval(days)
assert_type(trend.mean_interval(days).low[0], float)
assert_type(fit(days, y, per="month").slope, float)
assert trend.as_time(trend.predict_x(500)).date() > days[-1]
start, step = datetime(2026, 3, 1, tzinfo=UTC), timedelta(minutes=30)
left, right = tee((start + i * step, used) for i, used in enumerate(y))
times, sizes = (time for time, _ in left), (used for _, used in right)
for window in filter(None, rolling(times, sizes, x_span=2 * step, per=step)):
    full_at = window.slope > 0 and window.as_time(window.predict_x(500))
    assert_type(f"{full_at:%Y-%m-%d}" if full_at else "never", str)
daily = Accumulator(per="day")
daily.add_columns(days, y)
assert_type(daily.fit(standard_errors="classical").slope_stderr, float)

# Streams
assert_type(next(rolling(x, x, 2)), LeastSquaresLine | None)
assert_type([line and line.slope for line in rolling(x, y, window=3)], list[float | None])
accumulator, database = Accumulator(), sqlite3.connect(":memory:")
accumulator.add(1, 2.0)
accumulator.add_pairs(database.execute("SELECT 2, 5.0, 1"), weighted=True)
database.close()
rows = csv.DictReader(["x,y", "4,8", "5,"])
accumulator.add_pairs(
    ([float(row[name] or "nan") for name in "xy"] for row in rows), missing="drop"
)
merged = sum([accumulator], Accumulator())
assert_type(Accumulator.from_dict(json.loads(json.dumps(merged.to_dict()))), Accumulator)
lines: list[Line] = [line, merged.fit(), simplereg.lad(x, x)]
assert lines[0].slope == lines[1].slope == 27 / 14


class SlopeAggregate(Accumulator):
    def step(self, x: float | None, y: float | None) -> None:
        self.add(x, y, missing="drop")

    def finalize(self) -> float:
        return self.fit().slope


def draw_plots() -> None:
    """This is only type-checked, as it needs matplotlib."""
    trend.plot().set(ylabel="GB")
    trend.plot_residuals(label="May", color="teal")
