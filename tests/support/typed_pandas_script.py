"""The call forms with pandas, polars and NumPy. This must run, and pass strict mypy."""

from datetime import date
from typing import assert_type

import numpy as np
import numpy.typing as npt
import pandas as pd
import polars as pl

from simplereg import Interval, fit, theil_sen

x, y = [1, 2, 3, 4], [2.0, 5.0, 5.0, 8.0]

# pandas
frame = pd.DataFrame({"x": x, "y": y}, index=list("abcd"))
line = fit(frame.x, frame["y"], weights=frame["x"])
residuals: "pd.Series[float]" = line.residuals
predictions: "pd.Series[float]" = line.predict(frame["x"])
band: "Interval[pd.Series[float]]" = line.mean_interval(frame["x"])
assert isinstance(residuals, pd.Series)
assert (frame.y - line.predict(frame.x)).abs().max() < 1
assert (frame["y"] - line.fitted).abs().max() < 1
assert (line.predict(frame.x) * 100).loc["a"] > 100
assert line.residuals["a"] == line.residuals.iloc[0]
assert len(frame[line.residuals.abs() > 0.5]) == len(frame.loc[abs(line.residuals) > 0.5])
frame["fitted"] = line.fitted
low, high = line.prediction_interval(frame["x"], weight=frame["x"])
frame = frame.assign(low=low, high=high, width=high - low)
assert_type(list(line.residuals), list[float])
assert_type(line.predict(2), float)

times = pd.date_range("2026-03-01", periods=4, tz="Asia/Tokyo")
trend = theil_sen(times, pd.Series([100, 102, 104, 106], times), per="day")
assert_type(trend.predict(times[0]), float)
assert trend.as_time(trend.predict_x(110)).date() == date(2026, 3, 6)
assert trend.predict(pd.Series(times)).iloc[0] == trend.predict(times)[0] == 100

# polars
table = pl.DataFrame({"x": x, "y": y})
line = fit(table["x"], table["y"])
fitted: pl.Series = line.fitted
assert isinstance(fitted, pl.Series)
table = table.with_columns(e=line.residuals, percent=line.predict(table["x"]) * 100)
table = table.with_columns(line.mean_interval(table["x"]).low.alias("low"))
assert table.filter(line.residuals > 0).height == 2
assert len(table["y"] - fitted) == 4

# NumPy
x_array, y_array = np.array(x), np.array(y)
line = fit(x_array, y_array)
leverages: npt.NDArray[np.float64] = line.leverage
assert isinstance(leverages, np.ndarray)
assert np.allclose(y_array - line.fitted, line.residuals)
assert (line.predict(np.linspace(0, 5, 6)) * 100).shape == (6,)
assert len(x_array[line.residuals > 0]) == 2
assert_type(line.residuals[0], float)
assert_type(line.predict(np.float64(2)), float)
