"""The public, versioned pickle format of results."""

import copy
import copyreg
import enum
import io
import math
import pickle
import pickletools
import re
import sys
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from zoneinfo import ZoneInfo

import dateutil.tz
import numpy as np
import pandas as pd
import polars as pl
import pytest
from support import strategies
from support.containers import to_optional_floats
from support.entry_points import assert_raises, fit_with_add_columns, fit_with_rolling
from support.times import DURATIONS, NOISY_Y, PARIS

import simplereg
from simplereg import Interval, SlopeTest, Summary, deming, fit, lad, theil_sen

X, Y = [1, 2, 3, 4, 6, 7, 9, 12], [2.5, 5.1, 5.0, 8.3, 9.0, 14.2, 15.0, 23.9]
WITH_MISSING = [*Y[:2], None, *Y[3:]]
DATES = [date(2026, 3, day) for day in X]
ZONED = [datetime(2026, 3, 19 + day, tzinfo=PARIS) for day in X]
LONG_X, LONG_Y = strategies.make_dataset("smooth", 300)
LINE = fit(X, Y)

RESULTS = {
    "fit": LINE,
    "through origin": fit(X, Y, through_origin=True),
    "one point": fit([3], [7], through_origin=True),
    "dropped rows": fit(X, WITH_MISSING, missing="drop"),
    "exact numbers": fit([Fraction(v, 3) for v in X], [Decimal(str(v)) for v in Y]),
    "extreme floats": fit([v * 1e307 for v in X], [v * 1e-310 for v in Y]),
    "weights": fit(X, Y, weights=[0, 0.5, 1, 2, 1, 1, 3, 1]),
    "known error": fit(X, Y, y_error_std=0.3),
    "known errors": fit(X, Y, y_error_std=Y),
    "tiny known errors": fit(X, Y, y_error_std=[v * 1e-200 for v in Y]),
    **{
        kind: fit(X, Y, standard_errors=kind)
        for kind in ("hc3", "batch-means", "newey-west", "ar1")
    },
    "lags": fit(X, Y, standard_errors="newey-west", lags=np.int64(4)),
    "dates": fit(DATES, Y, per="month"),
    "durations": fit(DURATIONS, NOISY_Y, per=timedelta(minutes=15), through_origin=True),
    "theil_sen": theil_sen(X, WITH_MISSING, missing="drop"),
    "lad": lad(X, Y),
    "lad with ties": lad([0, 0, 2, 2], [0, 2, 1, 5]),
    "deming": deming(X, Y, x_error_std=0.1, y_error_std=3),
    "accumulator": fit_with_add_columns(X, Y),
    "weighted accumulator": fit_with_add_columns(X, Y, weights=Y),
    "classical dated accumulator": fit_with_add_columns(
        DATES, Y, per="day", standard_errors="classical"
    ),
    "rolling": fit_with_rolling(X, Y),
    **{
        f"zoned {method.__name__}": method(ZONED, Y, per="day")
        for method in (fit, theil_sen, lad, fit_with_add_columns, fit_with_rolling)
    },
    **{f"long {m.__name__}": m(LONG_X, LONG_Y) for m in (fit, theil_sen, lad, deming)},
    "long weights": fit(LONG_X, LONG_Y, weights=[1 + i / 7 for i in range(300)]),
    "numpy": fit(np.array(X), np.array(Y)),
    "pandas index": fit(pd.Index(X, name="dose"), Y),
    "polars": fit(pl.Series("dose", X), pl.Series("cost", WITH_MISSING), missing="drop"),
    "polars times": fit(pl.Series(ZONED), Y, per="day"),
}
VALUES = {
    "Interval": LINE.slope_interval(),
    "Interval of tuples": LINE.mean_interval(X),
    "SlopeTest": LINE.slope_test(1),
    "Summary": LINE.summary(),
}


def describe_result(line):
    """Return the repr of every public attribute, and of the text, intervals and predictions."""

    def describe_call(function, *arguments):
        try:
            value = function(*arguments)
        except (AttributeError, TypeError, ValueError) as error:  # Not every line has every one.
            return repr(error)
        is_column = isinstance(value, (np.ndarray, pd.Series, pl.Series))
        return type(value), repr(to_optional_floats(value) if is_column else value)

    names = [name for name in dir(line) if isinstance(getattr(type(line), name), property)]
    description = {name: describe_call(getattr, line, name) for name in names if name[0] != "_"}
    for name, *arguments in [
        *(("__str__",), ("summary",), ("to_dict",), ("slope_interval",), ("as_time", 20500)),
        *(("predict", X), ("predict_x", Y), ("mean_interval", X), ("x_interval", Y)),
    ]:
        if hasattr(line, name):
            description[name] = describe_call(getattr(line, name), *arguments)
    return description


def find_foreign_names(data):
    """Return the globals in a pickle that are neither public nor in the standard library."""
    names = []

    class RecordingUnpickler(pickle.Unpickler):
        def find_class(self, module, name):
            names.append((module, name))
            return super().find_class(module, name)

    RecordingUnpickler(io.BytesIO(data)).load()
    standard_modules = {*sys.stdlib_module_names, "copy_reg", "__builtin__"}  # For protocols 0-2.
    return [
        (module, name)
        for module, name in names
        if module.partition(".")[0] not in standard_modules
        and not (module == "simplereg" and name in simplereg.__all__)
    ]


@pytest.mark.parametrize("name", RESULTS | VALUES)
def test_every_protocol_stores_only_public_and_standard_names(name):
    value = (RESULTS | VALUES)[name]
    for protocol in range(pickle.HIGHEST_PROTOCOL + 1):
        data = pickle.dumps(value, protocol)
        assert find_foreign_names(data) == []
        loaded = pickle.loads(data)
        assert (type(loaded), loaded, hash(loaded)) == (type(value), value, hash(value))
        assert repr(loaded) == repr(value)
    strings = [item for _, item, _ in pickletools.genops(data) if isinstance(item, str)]
    assert {"simplereg", "version"} <= set(strings)
    assert [item for item in strings if item.startswith("simplereg.")] == []


@pytest.mark.parametrize("line", RESULTS.values(), ids=RESULTS)
def test_loaded_result_has_same_statistics_text_and_containers(line):
    data = pickle.dumps(line)
    assert describe_result(pickle.loads(data)) == describe_result(line)
    assert pickle.dumps(line) == data  # Cached values are not stored.


@pytest.mark.parametrize("method", [fit, theil_sen, lad, deming])
def test_loaded_result_keeps_series_labels_and_names(method):
    frame = pd.DataFrame({"dose": X, "cost": WITH_MISSING}, pd.Index(list("hgfedcba"), name="id"))
    line = method(frame.dose, frame.cost, missing="drop")
    assert {module.partition(".")[0] for module, _ in find_foreign_names(pickle.dumps(line))} <= {
        *("numpy", "pandas", "pyarrow")
    }
    for loaded in pickle.loads(pickle.dumps(line)), copy.copy(line), copy.deepcopy(line):
        assert loaded == line
        pd.testing.assert_series_equal(loaded.residuals, line.residuals, check_exact=True)
    assert describe_result(loaded) == describe_result(line)


def test_loaded_interval_keeps_containers():
    interval = LINE.mean_interval(pd.Series([1, None], ["a", "b"]))
    for actual, expected in zip(pickle.loads(pickle.dumps(interval)), interval, strict=True):
        pd.testing.assert_series_equal(actual, expected, check_exact=True)


def test_option_of_str_subclass_is_stored_as_str():
    kind = enum.StrEnum("Kind", ["hc3"]).hc3
    for option in np.str_("hc3"), kind:
        assert find_foreign_names(pickle.dumps(fit(X, Y, standard_errors=option))) == []


@pytest.mark.parametrize(
    "x",
    [
        pd.DatetimeIndex(DATES).tz_localize("UTC"),
        pd.DatetimeIndex(DATES).tz_localize("Asia/Tokyo"),
        [time.replace(tzinfo=dateutil.tz.gettz("Asia/Tokyo")) for time in ZONED],
    ],
    ids=["pandas UTC", "pandas", "dateutil"],
)
def test_zone_is_stored_as_standard_library_value(x):
    """Before pandas 3, a zone name gives a pytz zone, and pandas 3 does not install pytz."""
    line = fit(x, Y, per="day")
    data = pickle.dumps(line)
    assert find_foreign_names(data) == []
    assert pickle.loads(data).as_time(20500).isoformat() == line.as_time(20500).isoformat()


# Newer and invalid states

DELETED = object()


def load_with_state(value, state):
    """Pickle and load `value`, with `state` substituted for its own."""

    class SubstitutingPickler(pickle.Pickler):
        def reducer_override(self, item):
            if item is not value:
                return NotImplemented
            return copyreg.__newobj__, value.__reduce_ex__(2)[1], state

    stream = io.BytesIO()
    SubstitutingPickler(stream).dump(value)
    return pickle.loads(stream.getvalue())


def make_modified_state(value, path, replacement):
    state = parent = copy.deepcopy(value.__getstate__())
    *keys, last_key = path.split(".")
    for key in keys:
        parent = parent[key]
    parent[last_key] = replacement
    if replacement is DELETED:
        del parent[last_key]
    return state


@pytest.mark.parametrize(
    "name", ["fit", "theil_sen", "lad", "deming", "accumulator", "Interval", "SlopeTest", "Summary"]
)
def test_newer_or_malformed_state_is_rejected(name):
    value = (RESULTS | VALUES)[name]
    state, type_name = value.__getstate__(), type(value).__name__
    assert load_with_state(value, state) == value
    with assert_raises(ValueError, type_name, "format version 2", "up to 1", "Upgrade"):
        load_with_state(value, {"version": 2, "unknown": 1})
    for invalid_state in (
        *({k: v for k, v in state.items() if k != key} for key in state),
        *(state | {key: "text"} for key in state),
        *(state | {"version": 0}, state | {"unknown": 1}, [1], "text"),
    ):
        with assert_raises(ValueError, type_name, "is invalid"):
            load_with_state(value, invalid_state)


INVALID_FIELDS = [
    ("fit", "through_origin", 1),
    ("fit", "points.x", None),
    ("fit", "points.y", DELETED),
    ("fit", "points.x.values", ()),
    ("fit", "points.x.values", tuple(X[1:])),
    ("fit", "points.x.values", (1,) * 8),
    ("fit", "points.x.values", ("1", *X[1:])),
    ("fit", "points.x.values", (1.0, *X[1:])),
    ("fit", "points.y.values", (math.nan, *Y[1:])),
    ("fit", "points.y.values", (math.inf, *Y[1:])),
    ("fit", "points.x.denominator", 0),
    ("fit", "points.x.denominator", 1.0),
    ("fit", "points.y.denominator", 2),
    ("weights", "points.weights.values", (-1, *X[1:])),
    ("weights", "points.weights.values", (1, 2)),
    ("weights", "points.weights.values", (0,) * 8),
    *(("fit", "points.dropped", rows) for rows in [(9,), (-1,), (1.0,), (1, 1), (2, 1), None]),
    ("fit", "points.x_container.kind", "arrow"),
    ("fit", "points.y_container.kind", "pandas"),
    ("fit", "points.y_container.row_labels", [1]),
    ("fit", "points.y_container.unknown", 1),
    ("fit", "points.y_container", {"kind": "pandas", "row_labels": pd.Index([1]), "name": None}),
    ("fit", "points.y_container", {"kind": "pandas", "row_labels": X, "name": None}),
    ("fit", "points.x_container.name", 5),
    ("fit", "error_model.kind", "hc9"),
    ("newey-west", "error_model.lags", -1),
    ("newey-west", "error_model.lags", 8),
    ("known error", "error_model.weight", (0, 1)),
    ("dates", "points.time_scale.unit", 0),
    ("dates", "points.time_scale.unit", 1.5),
    ("dates", "points.time_scale.kind", None),
    ("dates", "points.time_scale.zone", PARIS),
    ("dates", "through_origin", True),
    ("zoned fit", "points.time_scale.zone", 9),
    ("lad", "line.slope", (1, 0)),
    ("lad", "line.slope", (1.0, 2)),
    ("lad", "line.intercept", (1, 2, 3)),
    ("lad", "is_unique", None),
    ("theil_sen", "points.x.values", (1,) * 7),
    ("deming", "error_ratio", (-1, 1)),
    ("accumulator", "error_model.kind", "hc3"),
    ("accumulator", "moments.n", 0),
    ("accumulator", "moments.n", 8.0),
    ("accumulator", "moments.is_weighted", 0),
    ("accumulator", "moments.total_weight", (0, 1)),
    ("accumulator", "moments.sxx", (-1, 1)),
    ("accumulator", "moments.syy", (-1, 1)),
    ("accumulator", "moments.sxy", (10**6, 1)),
    ("accumulator", "moments.x_mean", DELETED),
]


@pytest.mark.parametrize(("name", "path", "replacement"), INVALID_FIELDS)
def test_invalid_field_is_rejected(name, path, replacement):
    line = RESULTS[name]
    with assert_raises(ValueError, type(line).__name__, "is invalid", "Fit it again"):
        load_with_state(line, make_modified_state(line, path, replacement))


# Samples of format version 1

SAMPLE_PATH = Path(__file__).parents[1] / "data" / "results-v1.pickle"
T_975 = 0.95 * math.sqrt(2 / (1 - 0.95**2))  # The closed form of Student's t quantile on 2 df.


def make_samples():
    """Return the results that the file at `SAMPLE_PATH` stores."""
    x, y, outlier_y = [1, 2, 3, 4], [2.0, 5.0, 5.0, 8.0], [1, 3, 5, 7, 30]
    days = [date(2026, 3, day) for day in range(1, 6)]
    tokyo = [datetime(2026, 3, day, tzinfo=ZoneInfo("Asia/Tokyo")) for day in x]
    utc = [time.replace(tzinfo=UTC) for time in tokyo]
    line = fit(x, y)
    return {
        "fit": line,
        "fit with dates": fit(tokyo, y, per="day"),
        "fit with weights": fit(
            [1, None, 2, 3],
            [Decimal("0.1"), 9, Decimal("0.3"), 7],
            weights=[2, 1, 1, 0],
            through_origin=True,
            missing="drop",
        ),
        "fit with known error": fit(x, y, y_error_std=0.5),
        "fit with lags": fit(x, y, standard_errors="newey-west", lags=0),
        "theil_sen": theil_sen(range(5), outlier_y),
        "theil_sen with dates": theil_sen(days, outlier_y, per="week"),
        "lad": lad(range(5), outlier_y),
        "lad with dates": lad(days, outlier_y, per="month"),
        "deming": deming(x, y, x_error_std=1, y_error_std=2),
        "LeastSquaresLine": fit_with_add_columns(x, y),
        "LeastSquaresLine with dates": fit_with_add_columns(utc, y, per="day"),
        "Interval": Interval(-0.25, 3.5),
        "SlopeTest": SlopeTest(2.5, 0.125),
        "Summary": Summary("Least squares, 4 points\ny = 0.5 + 1.8 x"),
    }


@pytest.fixture
def samples():
    return pickle.loads(SAMPLE_PATH.read_bytes())


def test_version_1_samples_equal_new_results(samples):
    assert find_foreign_names(SAMPLE_PATH.read_bytes()) == []
    expected = make_samples()
    assert samples == expected
    assert list(map(type, samples.values())) == list(map(type, expected.values()))


def test_new_results_are_stored_with_same_keys_and_values_as_samples():
    def read_literals(data):
        """Return the distinct literals. Their order and repetition depend on object identity."""
        operations = pickletools.genops(data)
        return {
            repr(item) for code, item, _ in operations if not re.search("GET|PUT|FRAME", code.name)
        }

    stored = SAMPLE_PATH.read_bytes()
    assert read_literals(pickle.dumps(make_samples(), protocol=stored[1])) == read_literals(stored)


def test_version_1_least_squares_samples_have_expected_values(samples):
    """For these points, Sxx = 5, Sxy = 9, Syy = 18 and the residual sum of squares is 1.8."""
    for name in "fit", "LeastSquaresLine":
        line = samples[name]
        assert (line.n, line.intercept, line.slope, line.r_squared) == (4, 0.5, 1.8, 0.9)
        half_width = T_975 * math.sqrt(0.9 / 5)
        assert line.slope_interval() == pytest.approx((1.8 - half_width, 1.8 + half_width))
    for name in "fit", "fit with dates":
        assert samples[name].residuals == (-0.3, 0.9, -0.9, 0.3)
    assert str(samples["fit with dates"]) == "y = 2.3 + 1.8 per day since 2026-03-01 Asia/Tokyo"
    assert "batch means" in samples["fit with dates"].summary()
    line = samples["LeastSquaresLine with dates"]
    assert (line.slope, line.predict(datetime(2026, 3, 1, tzinfo=UTC))) == (1.8, 2.3)
    with assert_raises(ValueError, "no standard errors"):
        line.slope_interval()
    line = samples["fit with weights"]  # The slope is Σwxy/Σwx² = 0.8/6.
    assert (line.n, to_optional_floats(line.fitted)) == (2, [2 / 15, None, 4 / 15, 0.4])
    line = samples["fit with known error"]
    assert (line.chi_square, line.slope_stderr) == pytest.approx((7.2, 0.5 / math.sqrt(5)))
    assert line.prediction_interval(2.5).high == pytest.approx(5 + 1.959964 * math.sqrt(0.3125))


def test_version_1_robust_and_deming_samples_have_expected_values(samples):
    for name in "theil_sen", "lad":
        assert (samples[name].intercept, samples[name].slope) == (1, 2)
        for line in samples[name], samples[f"{name} with dates"]:
            assert line.residuals == (0, 0, 0, 0, 21)
    assert samples["theil_sen"].slope_p == pytest.approx(2 / math.factorial(5))
    assert (samples["lad"].absolute_loss, samples["lad"].unique) == (21, True)
    assert str(samples["theil_sen with dates"]) == "y = 1 + 14 per week since 2026-03-01"
    assert str(samples["lad with dates"]) == "y = 1 + 60.875 per month since 2026-03-01"
    line, difference = samples["deming"], 18 - 4 * 5  # Syy - δ·Sxx, for a variance ratio δ of 4.
    slope = (difference + math.sqrt(difference**2 + 4 * 4 * 9**2)) / (2 * 9)
    assert (line.slope, line.intercept) == pytest.approx((slope, 5 - 2.5 * slope))


def test_version_1_value_samples_have_expected_values(samples):
    assert (samples["Interval"].low, samples["Interval"].high) == (-0.25, 3.5)
    assert (samples["SlopeTest"].t, samples["SlopeTest"].p) == (2.5, 0.125)
    assert repr(samples["Summary"]) == "Least squares, 4 points\ny = 0.5 + 1.8 x"
