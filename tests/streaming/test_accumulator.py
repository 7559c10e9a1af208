"""Accumulator: any sequence of operations equals a batch fit of the remaining points."""

import copy
import json
import math
import pickle
import tracemalloc
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule
from support import strategies
from support.accumulators import SAMPLE_ROWS, make_accumulator
from support.oracle import ExactLeastSquares, get_statistics, to_reprs

from simplereg import Accumulator, UndefinedLineError, fit

numbers = st.one_of(strategies.mixed_numbers, strategies.finite_floats)
point = st.tuples(numbers, numbers, st.just(1) | strategies.weights)
point_lists = st.lists(point, max_size=3)


class AccumulatorStateMachine(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.sums, self.points = Accumulator(), []

    @rule(rows=point_lists)
    def add(self, rows):
        for row in rows:
            self.sums.add(*row)
        self.points += rows

    @rule(rows=point_lists)
    def add_columns(self, rows):
        x, y, weights = ([row[i] for row in rows] for i in range(3))
        self.sums.add_columns(x, y, weights=weights)
        self.points += rows

    @precondition(lambda self: self.points)
    @rule(index=st.integers(0, 99))
    def remove(self, index):
        self.sums.remove(*self.points.pop(index % len(self.points)))

    @rule(rows=point_lists, in_place=st.booleans())
    def merge(self, rows, in_place):
        if in_place:
            self.sums += make_accumulator(rows)
        else:
            self.sums = sum([make_accumulator(rows), Accumulator(), self.sums])
        self.points += rows

    @rule(
        clone=st.sampled_from(
            [
                copy.copy,
                lambda accumulator: pickle.loads(pickle.dumps(accumulator)),
                lambda accumulator: Accumulator.from_dict(
                    json.loads(json.dumps(accumulator.to_dict()))
                ),
            ]
        )
    )
    def round_trip(self, clone):
        original, self.sums = self.sums, clone(self.sums)
        original.add(1, 1)

    @invariant()
    def assert_equals_batch_fit(self):
        x, y, weights = ([row[i] for row in self.points] for i in range(3))
        assert self.sums.n == sum(w > 0 for w in weights)
        assert self.sums.to_dict() == make_accumulator(self.points).to_dict()
        for through_origin in False, True:
            try:
                expected = fit(x, y, weights=weights, through_origin=through_origin)
            except UndefinedLineError:
                with pytest.raises(UndefinedLineError):
                    self.sums.fit(through_origin=through_origin)
            else:
                actual = self.sums.fit(through_origin=through_origin)
                assert get_statistics(actual) == get_statistics(expected)
                assert to_reprs(actual.r_interval()) == to_reprs(expected.r_interval())
                # Only a fit has this line, which comes before the warnings.
                durbin_watson_line = f"\nDurbin-Watson: {expected.durbin_watson:.3g}"
                assert (
                    expected.summary().replace(durbin_watson_line, "").startswith(actual.summary())
                )


TestAccumulatorStateMachine = AccumulatorStateMachine.TestCase
TestAccumulatorStateMachine.settings = settings(
    max_examples=settings.default.max_examples // 2, stateful_step_count=12
)


def test_fit_is_exact_after_buffer_is_flushed():
    x, y = range(1300), [math.sin(i) for i in range(1300)]
    accumulator = Accumulator()
    for row in zip(x, y, strict=True):
        accumulator.add(*row)
    assert repr(accumulator) == "Accumulator(n=1300)"
    assert get_statistics(accumulator.fit()) == to_reprs(
        ExactLeastSquares(x, y).compute_statistics()
    )


def test_memory_is_constant_in_point_count():
    accumulator = Accumulator()
    tracemalloc.start()
    accumulator.add_pairs((i, i / 3) for i in range(60_000))
    accumulator.add_columns(range(60_000), (i / 3 for i in range(60_000)))
    for i in range(60_000):
        accumulator.add(i, i / 3)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (accumulator.n, peak < 2_000_000) == (180_000, True)


def iter_rows_then_fail():
    yield from ((i, i) for i in range(9000))
    raise OSError("connection lost")


@pytest.mark.parametrize(
    ("call", "error_type", "message"),
    [
        (lambda a: a.add(1, math.nan), ValueError, "y is missing"),
        (lambda a: a.add(math.inf, 1), ValueError, "x is inf"),
        (lambda a: a.add(-math.inf, 1), ValueError, "x is -inf"),
        (lambda a: a.add(1, math.inf), ValueError, "y is inf"),
        (lambda a: a.add(1, -math.inf), ValueError, "y is -inf"),
        (lambda a: a.add(1, 1, math.inf), ValueError, "weight is inf"),
        (lambda a: a.fit(through_origin="False"), ValueError, "must be True or False"),
        (lambda a: a.add_pairs([(1, 2, 3, 4)]), ValueError, r"rows\[0\] has length 4"),
        (lambda a: a.add(10**400, 1), ValueError, "outside the range"),
        (lambda a: a.add("1", 1), TypeError, "x is '1'"),
        (lambda a: a.add(1, 1, -1), ValueError, "weight is negative"),
        (lambda a: a.remove(100, 100), ValueError, "cannot be among those held"),
        (lambda a: a.add_pairs(iter_rows_then_fail()), OSError, "connection lost"),
        (lambda a: a.add_pairs([(1, 1)] * 9000 + [(1, None)]), ValueError, r"y\[9000\] is missing"),
        (lambda a: a.add_pairs([(1, 1)] * 9000 + [(1,)]), ValueError, r"rows\[9000\] has length 1"),
        (lambda a: a.add_pairs(5), TypeError, "rows is 5"),
        (lambda a: a.add_pairs(np.array(5)), TypeError, "rows \\(ndarray\\) could not be iterated"),
        (lambda a: a.add_pairs(pl.LazyFrame({"x": [1]})), TypeError, "rows is <LazyFrame"),
        (lambda a: a.add_pairs([[1, 2], "12"]), TypeError, r"rows\[1\] is '12'"),
        (lambda a: a.add_pairs([[1, 2], [1, 2, 3]]), ValueError, r"rows\[1\] has length 3"),
        (lambda a: a.add_pairs([(1, 2, 3)], weighted="no"), ValueError, "weighted must be True"),
        (lambda a: a.add_pairs(pd.DataFrame([1]).to_records()), TypeError, "2 named fields"),
        (lambda a: a.add(1, 1, missing="skip"), ValueError, "missing must be"),
        (lambda a: a.remove(1, None), ValueError, "y is missing.*never added"),
        (lambda a: a.add_pairs([1, 2]), TypeError, r"rows\[0\] is 1"),
        (
            lambda a: a.add_pairs([{0: 1, 1: 2}]),
            TypeError,
            r"rows\[0\] is a dict.*Select the fields",
        ),
        (lambda a: a.add_pairs({1: 2}), TypeError, "items"),
        (lambda a: a.add_pairs(pl.DataFrame({"x": [1, 2], "y": [3, 4]})), TypeError, "add_columns"),
        (lambda a: a.add_pairs(pd.DataFrame([[1, 2]]).itertuples()), ValueError, "index=False"),
        (lambda a: a.add_pairs(pd.DataFrame([[1, 2]]).iterrows()), ValueError, "index=False"),
        (lambda a: a.add_pairs(pd.DataFrame([[1, 2]]).to_records()), TypeError, "3 named fields"),
        (lambda a: a.add_pairs(np.zeros(2, "M8[ns], f8")), TypeError, r"x\[0\].*timedelta"),
        (lambda a: a.add_columns(iter(range(9000)), range(9001)), ValueError, "ended after 9000"),
        (lambda a: 1 + a, TypeError, "unsupported operand"),
        (lambda a: a + 1, TypeError, "unsupported operand"),
        (hash, TypeError, "unhashable"),
    ],
)
def test_failed_call_leaves_accumulator_unchanged(call, error_type, message):
    accumulator = make_accumulator(SAMPLE_ROWS)
    accumulator.add(7, 7)
    with pytest.raises(error_type, match=message):
        call(accumulator)
    assert accumulator == make_accumulator([*SAMPLE_ROWS, (7, 7)])


def test_remove_rejects_point_that_was_never_added():
    with pytest.raises(ValueError, match="cannot be among"):
        Accumulator().remove(1, 1)
    with pytest.raises(ValueError, match="cannot be among"):
        make_accumulator([(1, 2)]).remove(1, 3)


def test_addition_returns_new_accumulator():
    part = make_accumulator(SAMPLE_ROWS)
    for total in sum([part]), part + Accumulator(), Accumulator() + part:
        total.add(7, 7)
        assert (total.n, part.n) == (4, 3)


def test_add_drops_missing_point_on_request():
    accumulator = Accumulator()
    for row in (None, 1), (1, math.nan), (1, 1, None), (1, 2), (Decimal(2), 5):
        accumulator.add(*row, missing="drop")
    assert accumulator == make_accumulator([(1, 2), (2, 5)])
