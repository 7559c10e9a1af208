"""Accumulator serialization: copies, pickles, stored formats and state validation."""

import copy
import json
import pickle
import sys
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import pytest
from support import DATA_DIRECTORY
from support.accumulators import SAMPLE_ROWS, make_accumulator, make_state
from support.oracle import ExactLeastSquares, get_statistics, to_reprs

from simplereg import Accumulator


class SubclassWithDict(Accumulator):
    def __init__(self, names):
        super().__init__()
        self.names = names


class SubclassWithSlots(SubclassWithDict):
    __slots__ = ("names", "unset")


@pytest.mark.parametrize("subclass", [SubclassWithDict, SubclassWithSlots])
def test_copy_preserves_subclass_and_attributes(subclass):
    accumulator = subclass(["x"])
    accumulator.note = "kept"
    accumulator.add(1, 2)
    deep_copies = copy.deepcopy(accumulator), pickle.loads(pickle.dumps(accumulator))
    for clone in *deep_copies, copy.copy(accumulator), accumulator + Accumulator():
        assert (type(clone), clone.names, clone.note) == (subclass, ["x"], "kept")
        clone.add(2, 3)
        assert (clone.n, accumulator.n) == (2, 1)
    assert [clone.names is accumulator.names for clone in deep_copies] == [False, False]


def test_serialization_ignores_int_max_str_digits():
    accumulator, original = (
        make_accumulator([(1e-200, 1), (2, 1e150)]),
        sys.get_int_max_str_digits(),
    )
    sys.set_int_max_str_digits(640)
    try:
        state = json.loads(json.dumps(accumulator.to_dict()))
        assert max(len(str(value)) for value in state.values()) > 640
        assert Accumulator.from_dict(state) == copy.copy(accumulator) == accumulator
        assert pickle.loads(pickle.dumps(accumulator)) == copy.deepcopy(accumulator) == accumulator
    finally:
        sys.set_int_max_str_digits(original)


def test_version_1_samples_load():
    expected = to_reprs(
        ExactLeastSquares([1, Decimal("0.1"), 4], [2.5, -3, 8], [1, 2, 0.5]).compute_statistics()
    )
    state = json.loads((DATA_DIRECTORY / "accumulator-v1.json").read_text())
    assert get_statistics(Accumulator.from_dict(state).fit()) == expected
    assert (
        get_statistics(pickle.loads((DATA_DIRECTORY / "accumulator-v1.pickle").read_bytes()).fit())
        == expected
    )


def load_sample_state(version):
    return json.loads((DATA_DIRECTORY / f"accumulator-v{version}.json").read_text())


def make_datetime_accumulator():
    """Return an Accumulator of the points in accumulator-v2.*."""
    accumulator = Accumulator(per="day")
    times = [datetime(2026, 1, 1, tzinfo=UTC) + timedelta(hours=h) for h in (0, 30, 96)]
    accumulator.add_columns(times, [2.5, -3, 8], weights=[1, 2, 0.5])
    return accumulator


def test_version_2_samples_load():
    expected = ExactLeastSquares(
        [20454, 20455.25, 20458], [2.5, -3, 8], [1, 2, 0.5]
    ).compute_statistics()
    pickled = pickle.loads((DATA_DIRECTORY / "accumulator-v2.pickle").read_bytes())
    for accumulator in Accumulator.from_dict(load_sample_state(2)), pickled:
        assert get_statistics(accumulator.fit(standard_errors="classical")) == to_reprs(expected)
        assert accumulator.fit().as_time(20454) == datetime(2026, 1, 1, tzinfo=UTC)
        with pytest.raises(TypeError, match="without a time zone"):
            accumulator.add(date(2026, 1, 9), 1)
        accumulator.remove(datetime(2026, 1, 1, tzinfo=UTC), 2.5)
        assert accumulator.fit().slope == 4


def test_only_datetime_accumulator_writes_version_2():
    assert make_accumulator(SAMPLE_ROWS).to_dict() == load_sample_state(1)
    assert Accumulator().to_dict() == make_state(0)
    assert make_datetime_accumulator().to_dict() == load_sample_state(2)


@pytest.mark.parametrize(
    ("x", "times"),
    [(None, "none"), (date(1970, 1, 1), "naive"), (timedelta(0), "duration")],
)
def test_version_2_preserves_time_unit_and_kind(x, times):
    accumulator = Accumulator(per=timedelta(minutes=15))
    accumulator.add(x, 0, missing="drop")
    expected = make_state(accumulator.n) | {
        "version": 2,
        "per_nanoseconds": "900000000000",
        "times": times,
    }
    assert accumulator.to_dict() == expected
    assert Accumulator.from_dict(expected) == accumulator == pickle.loads(pickle.dumps(accumulator))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 1}, "keys other than"),
        ({"zone": "UTC"}, "keys other than"),
        ({"per_nanoseconds": ...}, "per_nanoseconds"),
        ({"per_nanoseconds": 86400}, "per_nanoseconds"),
        ({"per_nanoseconds": "day"}, "per_nanoseconds"),
        ({"per_nanoseconds": "0"}, "per_nanoseconds"),
        ({"per_nanoseconds": "-1"}, "per_nanoseconds"),
        ({"per_nanoseconds": str(10**40)}, "per_nanoseconds"),
        ({"times": ...}, '"times" is not'),
        ({"times": None}, '"times" is not'),
        ({"times": ["aware"]}, '"times" is not'),
        ({"times": "none"}, '"times" is not'),
        (make_state(0) | {"version": 2}, '"times" is not'),
        ({"sum_wxx": "0"}, "no points could"),
    ],
)
def test_invalid_version_2_state_is_rejected(change, message):
    state = {
        key: value for key, value in (load_sample_state(2) | change).items() if value is not ...
    }
    with pytest.raises(ValueError, match=f"invalid: .*{message}"):
        Accumulator.from_dict(state)


def test_pickle_contains_no_private_module_name():
    assert b"._" not in pickle.dumps([make_accumulator(SAMPLE_ROWS), make_datetime_accumulator()])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 3}, "version 3.*Upgrade"),
        ({"version": "1"}, '"version" is not 1'),
        ({"version": True}, '"version" is not 1'),
        ({"extra": "1"}, "keys other than"),
        ({"sum_wx": None}, "sum_wx"),
        ({"sum_wx": 1.5}, "sum_wx"),
        ({"sum_wx": "1e999999999"}, "sum_wx"),
        ({"sum_wx": "9" * 10**7}, "sum_wx"),
        ({"denominator": "0"}, "no points could"),
        ({"n": "-3"}, "no points could"),
        ({"n": "0", "n_weighted": "0"}, "no points could"),
        ({"n": "2"}, "no points could"),
        ({"n": "1", "n_weighted": "1"}, "no points could"),
        ({"n_weighted": "0"}, "no points could"),
        ({"sum_wxx": "0"}, "no points could"),
        ({"sum_wxy": "99999"}, "no points could"),
        ({"sum_wyy": "9" * 3000}, "no points could"),
    ],
)
def test_invalid_version_1_state_is_rejected(change, message):
    with pytest.raises(ValueError, match=message):
        Accumulator.from_dict(make_accumulator(SAMPLE_ROWS).to_dict() | change)


@pytest.mark.parametrize(
    "state",
    [
        pytest.param(make_state(3, n_weighted=4), id="more weighted points than points"),
        pytest.param(make_state(1, n_weighted=1, sum_w=2**1024), id="weight above float max"),
        pytest.param(make_state(1, sum_wxx=1), id="one point with nonzero variance of x"),
        pytest.param(make_state(1, sum_wyy=1), id="one point with nonzero variance of y"),
        pytest.param(make_state(3, sum_wxx=3 * 2**2048), id="x above float max"),
        pytest.param(make_state(3, sum_wx=3), id="a negative variance of x"),
        pytest.param(make_state(3, sum_wy=3), id="a negative variance of y"),
    ],
)
def test_infeasible_sums_are_rejected(state):
    with pytest.raises(ValueError, match="no points could"):
        Accumulator.from_dict(state)


def test_from_dict_rejects_non_dict():
    with pytest.raises(ValueError, match="not a dict"):
        Accumulator.from_dict(json.dumps(make_accumulator(SAMPLE_ROWS).to_dict()))
