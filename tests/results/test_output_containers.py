"""Per-row results come back in the kind of container that was passed, and stay frozen."""

import array
import contextlib
import gc
import math
import operator
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from support.containers import to_optional_floats
from support.entry_points import fit_with_add_columns, parametrize_estimators
from support.times import TIMES

import simplereg
from simplereg import Interval, deming, fit, lad, theil_sen

X, Y = [1.0, 2.0, None, 3.0, 4.0, 7.0], [2.0, 5.0, 1.0, None, 6.0, 13.0]
LABELS = [50, 40, 40, 30, 10, 20]  # Unsorted, with a duplicate.
HAS_COPY_ON_WRITE = int(pd.__version__.partition(".")[0]) >= 3

FIT_ATTRIBUTES = "fitted", "residuals"
LEAST_SQUARES_ATTRIBUTES = (
    *FIT_ATTRIBUTES,
    *("leverage", "studentized_residuals", "cooks_distance", "point_slopes", "point_slope_weights"),
)
LINE_METHODS = "predict", "predict_x"
LEAST_SQUARES_METHODS = (
    *LINE_METHODS,
    *("standardize_x", "standardize_y", "unstandardize_x", "unstandardize_y"),
    *("predict_standardized", "x_stderr", "mean_interval", "prediction_interval", "x_interval"),
)


def make_array(values):
    return np.array(values, float)


def make_series(values):
    return pd.Series(values, pd.Index(LABELS, name="label"), name="column")


# (constructor, type of the per-row results)
CONTAINERS = {
    "pandas": (make_series, pd.Series),
    "nullable": (lambda v: make_series(v).astype("Int64"), pd.Series),
    "series subclass": (lambda v: type("Column", (pd.Series,), {})(make_series(v)), pd.Series),
    "polars": (pl.Series, pl.Series),
    "polars integers": (lambda v: pl.Series(v).cast(pl.Int8), pl.Series),
    "numpy": (make_array, np.ndarray),
    "float32": (lambda v: np.array(v, "float32"), np.ndarray),
    "masked": (lambda v: np.ma.masked_invalid(make_array(v)), np.ndarray),
    "index": (pd.Index, np.ndarray),
    "list": (list, tuple),
    "generator": (iter, tuple),
    "array": (lambda v: array.array("d", make_array(v)), tuple),
    "pandas array": (pd.array, tuple),
}
MAIN_CONTAINERS = {name: CONTAINERS[name] for name in ("pandas", "polars", "numpy", "list")}
parametrize_containers = pytest.mark.parametrize(
    ("make_container", "output_type"), CONTAINERS.values(), ids=CONTAINERS
)


def assert_column(actual, output_type, expected):
    """Assert the type, the dtype, any labels, and the values of the tuple `expected`."""
    assert type(actual) is output_type
    if output_type is pl.Series:  # A nan would differ from None here.
        assert (actual.dtype, actual.to_list()) == (pl.Float64, to_optional_floats(expected))
        return
    assert to_optional_floats(actual) == to_optional_floats(expected)
    if output_type is not tuple:
        assert actual.dtype == np.float64
    if output_type is pd.Series:
        assert (list(actual.index), actual.index.name) == (LABELS, "label")


def test_name_lists_cover_every_per_row_attribute():
    line = fit(X, Y, missing="drop")
    names = [name for name in dir(line) if not name.startswith("_")]
    per_row_names = {name for name in names if isinstance(getattr(line, name), tuple)}
    assert per_row_names == {*LEAST_SQUARES_ATTRIBUTES, "warnings"}


@parametrize_containers
def test_attributes_use_container_of_input(make_container, output_type):
    for method in fit, theil_sen, lad, deming:
        line = method(make_container(X), make_container(Y), missing="drop")
        expected = method(X, Y, missing="drop")
        for name in LEAST_SQUARES_ATTRIBUTES if method is fit else FIT_ATTRIBUTES:
            assert to_optional_floats(getattr(expected, name))[2:4] == [None, None]
            for _ in "first read", "cached read":
                assert_column(getattr(line, name), output_type, getattr(expected, name))


@parametrize_containers
def test_methods_use_container_of_argument(make_container, output_type):
    x, y = pd.Series([1, 2, 4, 7]), pd.Series([2, 5, 6, 13])
    for line, names in [
        (fit(x, y), LEAST_SQUARES_METHODS),
        (fit_with_add_columns(x, y), LEAST_SQUARES_METHODS),
        (deming(x, y), (*LINE_METHODS, "mean_interval")),
        (theil_sen(x, y), LINE_METHODS),
        (lad(x, y), LINE_METHODS),
    ]:
        for name in names:
            actual, expected = getattr(line, name)(make_container(X)), getattr(line, name)(X)
            if name.endswith("interval"):
                assert type(actual) is Interval
                assert_column(actual.low, output_type, expected.low)
                assert_column(actual.high, output_type, expected.high)
            else:
                assert_column(actual, output_type, expected)


def test_attributes_follow_y_unless_y_gives_tuples():
    expected = fit(X, Y, missing="drop").residuals
    for make_x, x_type in MAIN_CONTAINERS.values():
        for make_y, y_type in MAIN_CONTAINERS.values():
            line = fit(make_x(X), make_y(Y), missing="drop")
            assert_column(line.residuals, x_type if y_type is tuple else y_type, expected)


def test_weights_do_not_select_container():
    weights = [1, 0, 1, 1, 2, 1]
    expected = fit(X, Y, weights=weights, missing="drop").leverage
    assert to_optional_floats(expected)[1:3] == [0, None]
    line = fit(X, Y, weights=make_series(weights), missing="drop")
    assert_column(line.leverage, tuple, expected)
    line = fit(X, make_series(Y), weights=pl.Series(weights), missing="drop")
    assert_column(line.leverage, pd.Series, expected)
    expected = line.prediction_interval(X, weight=Y).low
    assert_column(line.prediction_interval(X, weight=make_series(Y)).low, tuple, expected)
    assert_column(line.prediction_interval(make_series(X), weight=Y).low, pd.Series, expected)


def test_scalar_argument_gives_float_and_empty_column_keeps_container():
    line = fit(make_series(X), make_series(Y), missing="drop")
    for scalar in 2, np.float64(2), np.array(2.0):
        assert type(line.predict(scalar)) is type(line.mean_interval(scalar).low) is float
    for empty in pd.Series([], dtype=float), pl.Series([], dtype=pl.Float64), np.array([]):
        assert (type(line.predict(empty)), len(line.predict(empty))) == (type(empty), 0)


def test_time_columns_select_container():
    y = [3, 5, 9, 17]
    for x, output_type in [
        (pd.Series(TIMES), pd.Series),
        (pd.DatetimeIndex(TIMES), np.ndarray),
        (pl.Series(TIMES), pl.Series),
    ]:
        line = fit(x, y, per="day")
        for column in line.fitted, line.predict(x):
            assert (type(column), list(column)) == (output_type, y)
        assert line.as_time(line.predict_x(line.fitted)) == tuple(TIMES)


@pytest.mark.parametrize(
    "index",
    [
        pd.RangeIndex(9, 0, -3),
        pd.Index([0.5, 2.5, 1.5]),
        pd.CategoricalIndex(list("cab")),
        pd.date_range("2026", periods=3, tz="Asia/Tokyo"),
        pd.MultiIndex.from_arrays([list("aab"), [1, 2, 1]], names=["site", "run"]),
    ],
    ids=lambda index: type(index).__name__,
)
def test_any_index_is_preserved(index):
    y = pd.Series([3.0, 5.0, 9.0], index)
    line = fit([1, 2, 4], y)
    for fitted in line.fitted, line.fitted, pickle.loads(pickle.dumps(line)).fitted:
        pd.testing.assert_series_equal(fitted, y, check_index_type=True)


def test_results_work_in_data_frame_expressions():
    columns = {"x": [1, 2, 3, 4], "y": [2, 5, 5, 8]}
    frame, table = pd.DataFrame(columns, index=[3, 1, 2, 0]), pl.DataFrame(columns)
    line, residuals = fit(frame.x, frame.y), [-0.3, 0.9, -0.9, 0.3]
    assert list(frame.y - line.predict(frame.x)) == pytest.approx(residuals)
    assert list(frame.y - line.fitted) == pytest.approx(residuals)
    assert list(line.predict(frame.x) * 100) == pytest.approx([230, 410, 590, 770])
    assert list(frame.assign(e=line.residuals).e) == residuals
    assert line.residuals[0] == 0.3  # By label.
    assert table.with_columns(e=fit(table["x"], table["y"]).residuals)["e"].to_list() == residuals


def unlock_and_fill(values):
    values.flags.writeable = True
    values[:] = 9


COMMON_MUTATIONS = {
    "+=": lambda column: operator.iadd(column, 1),
    "*=": lambda column: operator.imul(column, 2),
}
MUTATIONS = {
    "pandas": {
        "iloc": lambda series: operator.setitem(series.iloc, 0, 9),
        "label": lambda series: operator.setitem(series, 50, 9),
        "new label": lambda series: operator.setitem(series, 60, 9),
        "values": lambda series: operator.setitem(series.values, 0, 9),
        "array": lambda series: operator.setitem(series.array, 0, 9),
        "writeable": lambda series: unlock_and_fill(series.to_numpy()),
        "ufunc": lambda series: np.negative(series, out=series),
        "fillna": lambda series: series.fillna(0, inplace=True),
        "pop": lambda series: series.pop(50),
        "name": lambda series: setattr(series, "name", "other"),
        "attrs": lambda series: series.attrs.update(unit="m"),
        "flags": lambda series: setattr(series.flags, "allows_duplicate_labels", False),
        "index": lambda series: setattr(series, "index", range(6)),
        "index name": lambda series: setattr(series.index, "name", "other"),
    },
    "numpy": {
        "item": lambda values: operator.setitem(values, 0, 9),
        "sort": lambda values: values.sort(),
        "writeable": unlock_and_fill,
        "resize": lambda values: values.resize((2, 3)),
    },
    "polars": {
        "item": lambda series: operator.setitem(series, 0, 9),
        "scatter": lambda series: series.scatter(0, 9),
        "append": lambda series: series.append(series),
        "extend": lambda series: series.extend(series),
        "sort": lambda series: series.sort(in_place=True),
    },
}


@pytest.mark.parametrize(
    ("library", "mutate"),
    [
        pytest.param(library, mutate, id=f"{library} {name}")
        for library, mutations in MUTATIONS.items()
        for name, mutate in (COMMON_MUTATIONS | mutations).items()
    ],
)
def test_mutating_returned_container_does_not_change_result(library, mutate):
    make_container, output_type = CONTAINERS[library]
    line, expected = fit(X, make_container(Y), missing="drop"), fit(X, Y, missing="drop")
    for _ in "first read", "cached read":
        with contextlib.suppress(ValueError):  # A read-only container may reject the write.
            mutate(line.residuals)
    residuals = line.residuals
    assert_column(residuals, output_type, expected.residuals)
    assert_column(line.fitted, output_type, expected.fitted)
    if library == "pandas":
        assert (residuals.name, residuals.attrs) == (None, {})
        assert residuals.flags.allows_duplicate_labels


@pytest.mark.skipif(not HAS_COPY_ON_WRITE, reason="Views of an index share data before pandas 3.")
def test_mutating_index_frequency_does_not_change_result():
    line = fit([1, 2, 4], pd.Series([3, 5, 8], pd.date_range("2026", periods=3, freq="D")))
    for _ in "first read", "cached read":
        line.residuals.index.freq = None
    assert line.residuals.index.freq == line.fitted.index.freq == "D"


@pytest.mark.skipif(not HAS_COPY_ON_WRITE, reason="Views of an index share data before pandas 3.")
def test_mutating_index_values_does_not_change_result():
    line = fit(X, make_series(Y), missing="drop")
    for _ in "first read", "cached read":
        with contextlib.suppress(ValueError):
            line.residuals.index.values[0] = 9
    assert list(line.residuals.index) == list(line.fitted.index) == LABELS


def test_mutating_input_does_not_change_result():
    y = make_series(Y)
    line = fit(X, y, missing="drop")
    y.index.name, y.name, y.iloc[0] = "other", "renamed", 99
    assert_column(line.residuals, pd.Series, fit(X, Y, missing="drop").residuals)
    assert "\ny: column\n" in line.summary()


def test_method_results_are_writable_and_independent():
    line, x = fit([0, 1, 2], [1, 3, 6]), make_series(X)
    low, high = line.mean_interval(x)
    low.iloc[0], low.index.name = 99, "other"
    assert_column(high, pd.Series, line.mean_interval(X).high)
    assert (x.iloc[0], x.index.name) == (1, "label")
    assert line.predict(make_array(X)).flags.writeable


@pytest.mark.parametrize("name", LEAST_SQUARES_ATTRIBUTES)
def test_every_read_gives_independent_writable_series(name):
    line = fit(X, make_series(Y), missing="drop")
    first, second, third = (getattr(line, name) for _ in range(3))
    frame, expected = pd.DataFrame({"a": second}, copy=False), first.iloc[0]
    frame["b"] = getattr(line, name)
    del line
    gc.collect()
    frame.iloc[0] = third.iloc[0] = 99
    assert (frame.iloc[0].tolist(), third.iloc[0], first.iloc[0]) == ([99, 99], 99, expected)
    first.iloc[0] = 98
    assert first.iloc[0] == 98


def test_cached_read_does_not_copy_rows():
    line = fit([1, 2, 4], [3, 5, 8])
    assert line.residuals is line.residuals
    for make_container in np.array, pl.Series:
        line = fit([1, 2, 4], make_container([3, 5, 8]))
        _, second, third = line.residuals, line.residuals, line.residuals
        assert np.shares_memory(np.asarray(second), np.asarray(third))


@parametrize_estimators
def test_equality_and_hash_ignore_containers(method):
    lines = [method(make(X), make(Y), missing="drop") for make, _ in CONTAINERS.values()]
    lines.append(method(X, pd.Series(Y, list("abcdef"), name="other"), missing="drop"))
    assert len(set(lines)) == 1


def test_list_input_imports_no_third_party_module():
    code = (
        "import sys, pickle, datetime; before = {*sys.modules}; import simplereg;"
        "x = [datetime.datetime(2026, 1, day, tzinfo=datetime.UTC) for day in (1, 2, 4, 8)];"
        "line = pickle.loads(pickle.dumps(simplereg.fit(x, (3, 6, 8, 18), per='day')));"
        "line.residuals, line.residuals, line.summary(), f'{line.mean_interval(x):.2f}';"
        "print(*{*sys.modules} - before)"
    )
    source = Path(simplereg.__file__).parents[1]
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=source, text=True)
    packages = {name.partition(".")[0] for name in loaded.split()}
    assert packages - sys.stdlib_module_names == {"simplereg"}


def test_only_library_of_input_is_required(monkeypatch):
    numpy_column, polars_column = np.array([3, 5, 9]), pl.Series([3, 5, 9])
    monkeypatch.setitem(sys.modules, "pandas", None)  # Importing it now raises.
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "polars", None)
        assert list(fit([1, 2, 4], numpy_column).fitted) == [3, 5, 9]
    monkeypatch.setitem(sys.modules, "numpy", None)
    assert list(fit([1, 2, 4], polars_column).fitted) == [3, 5, 9]


def test_interval_format_applies_to_both_ends():
    interval = fit([1, 2, 3, 4], [2, 5, 5, 8]).slope_interval()  # 1.8 ± 4.30265·√0.18
    assert (f"{interval:.3f}", f"{interval:+.1e}") == ("(-0.025, 3.625)", "(-2.5e-02, +3.6e+00)")
    assert f"{interval}" == str(interval) == repr(interval)
    assert f"{Interval(-math.inf, math.nan):.3f}" == "(-inf, nan)"


@pytest.mark.parametrize("make_container", [list, make_array, pd.Series, pl.Series])
def test_interval_format_applies_to_each_row(make_container):
    interval = fit([1, 2, 3, 4], [2, 5, 5, 8]).mean_interval(make_container([2.5, None]))
    assert f"{interval:.2f}" == "((2.96, nan), (7.04, nan))"  # 5 ± 4.30265·√(0.9/4)
