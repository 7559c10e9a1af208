"""The row types that Accumulator.add_pairs accepts."""

import math
import sqlite3
from collections import namedtuple

import numpy as np
import pandas as pd
import pytest
from support.accumulators import make_accumulator

from simplereg import Accumulator


def accumulate_pairs(rows, **options):
    accumulator = Accumulator()
    accumulator.add_pairs(rows, **options)
    return accumulator


def test_namedtuple_field_is_not_read_as_container_attribute():
    for name in "units", "unit", "mask", "shape", "dims", "dtype":
        sale = namedtuple("Sale", ["price", name])
        assert accumulate_pairs([sale(1, 5), sale(2, 3)]) == make_accumulator([(1, 5), (2, 3)])


def test_add_pairs_accepts_mixed_row_types_and_weights():
    rows = [[1, 2, 3], (4, 5, 6), [7, 8, 9], np.array([1, 5, 2]), iter([3, 3, 3])] + [
        [0, 1, 2]
    ] * 3000
    accumulator = Accumulator()
    for row in (1, 2, 3), (4, 5, 6), (7, 8, 9), (1, 5, 2), (3, 3, 3), *[(0, 1, 2)] * 3000:
        accumulator.add(*row)
    assert accumulate_pairs(rows, weighted=True) == accumulator
    assert accumulate_pairs(map(iter, [(1, 2), (3, 4)])) == make_accumulator([(1, 2), (3, 4)])
    masked = np.ma.masked_equal([(1, 2), (2, 99), (3, 4)], 99)
    assert accumulate_pairs(masked, missing="drop") == make_accumulator([(1, 2), (3, 4)])


def test_third_value_requires_weighted_option():
    database = sqlite3.connect(":memory:")
    frame = pd.DataFrame({"x": [1, 2], "y": [3, 4]})
    for rows in database.execute("VALUES (0, 1, 3), (1, 2, 4)"), frame.itertuples(name=None):
        with pytest.raises(ValueError, match=r"rows\[0\] has length 3.*weighted=True.*index=False"):
            accumulate_pairs(rows)
    database.close()
    with pytest.raises(ValueError, match=r"rows\[1\] has length 2"):
        accumulate_pairs([(1, 2, 3), (1, 2)], weighted=True)
    with pytest.raises(ValueError, match="starts with a pandas index"):
        accumulate_pairs(frame.itertuples(), weighted=True)


def test_add_pairs_accepts_common_row_types():
    rows = [(1, 2), (2, 5), (4, 6)]
    database = sqlite3.connect(":memory:")
    database.row_factory = sqlite3.Row
    cursor = database.execute("VALUES (1, 2), (2, 5), (4, 6)")

    def iter_reused_list():
        row = []
        for row[:] in rows:
            yield row

    frame = pd.DataFrame(rows).itertuples(index=False)
    records = np.array(rows, "i8, f8")
    for source in cursor, np.array(rows), records, dict(rows).items(), frame, iter_reused_list():
        assert accumulate_pairs(source) == make_accumulator(rows)
    database.close()
    accumulator = Accumulator()
    accumulator.add_pairs([*rows, (None, 1), (1, math.nan)], missing="drop")
    assert accumulator == make_accumulator(rows) != rows


@pytest.mark.parametrize("width", [2, 3])
def test_matrix_gives_same_sums_as_its_rows(width):
    matrix = np.ma.masked_greater(np.random.default_rng(0).random((2100, width)), 0.99)
    options = {"weighted": width == 3, "missing": "drop"}
    for rows in matrix, matrix.filled(math.nan), matrix.astype(object), matrix.data > 0.5:
        assert accumulate_pairs(rows, **options) == accumulate_pairs(rows.tolist(), **options)
    matrix = np.ones((2100, width))
    matrix[2050, 1] = math.inf
    with pytest.raises(ValueError, match=r"y\[2050\] is inf"):
        accumulate_pairs(matrix, **options)
