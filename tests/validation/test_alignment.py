"""Columns must agree in length, index labels and dict keys."""

import itertools
import math
from collections import Counter, OrderedDict

import numpy as np
import pandas as pd
import pytest
from support.entry_points import assert_raises

from simplereg import fit

X, Y = [10, 20, 30, 40], [200, 140, 110, 50]


def test_prediction_weight_column_is_validated_against_x():
    line = fit(X, Y)
    with assert_raises(ValueError, "x and weight have labels"):
        line.prediction_interval(pd.Series([1, 2]), weight=pd.Series([1, 2])[::-1])
    with assert_raises(ValueError, "weight[1] must be greater than 0"):
        line.prediction_interval([1, 2], weight=[1, 0])
    low, high = line.prediction_interval([1, 2], weight=np.array([4, np.nan]))
    assert (low[0], high[0]) == pytest.approx(line.prediction_interval(1, weight=4), rel=1e-14)
    assert math.isnan(low[1])
    assert math.isnan(line.mean_interval(None).low)


def test_equal_labels_of_different_dtypes_are_aligned(method):
    x, y = pd.Series([1, 2, 4]), [3, 5, 8]
    assert method(x, pd.Series(y, pd.Index([0, 1, 2], dtype="Int64"))) == method([1, 2, 4], y)
    for index in pd.Index([0, 1, None], dtype="Int64"), pd.MultiIndex.from_arrays([y, y]):
        with assert_raises(ValueError, "indexes differ"):
            method(x, pd.Series(y, index))


def test_unequal_lengths_are_rejected(method):
    with assert_raises(ValueError, "x has 4, y has 3"):
        method([1, 2, 3, 4], [1, 2, 3])
    with assert_raises(ValueError, "y ended after 3 values"):
        method(iter([1, 2, 3, 4]), iter([1, 2, 3]))
    with assert_raises(ValueError, "y ended after 3 values"):
        method(itertools.count(), [1, 2, 3])
    with assert_raises(ValueError, "x ended after 2 values"):
        method(iter([1, 2]), [1, 2, 3])


def test_same_iterator_for_two_columns_is_rejected(method):
    values = iter([1, 2, 3, 4])
    with assert_raises(ValueError, "passed twice"):
        method(values, values)


@pytest.mark.parametrize("keys", ["cab", "acd", "abd"])
@pytest.mark.parametrize("dict_type", [dict, OrderedDict, Counter])
def test_dict_views_with_mismatched_keys_are_rejected(method, dict_type, keys):
    x, y = dict_type({"a": 1, "b": 2, "c": 3}), dict_type(dict(zip(keys, [4, 1, 2], strict=True)))
    with assert_raises(ValueError, "x and y come from mappings", "by key", "list()"):
        method(x.values(), y.values())


@pytest.mark.parametrize("keys", ["abc", "def"])
def test_dict_views_with_equal_or_disjoint_keys_pair_by_position(method, keys):
    x, y = {"a": 1, "b": 2, "c": 3}, dict(zip(keys, [1, 2, 4], strict=True))
    assert method(x.values(), y.values()) == method([1, 2, 3], [1, 2, 4])


@pytest.mark.parametrize("option", ["weights", "y_error_std"])
def test_dict_keys_are_compared_across_unlabeled_column(option):
    y_by_x, option_by_x = {1: 1, 2: 2, 3: 4}, {3: 1, 1: 2, 2: 3}
    with assert_raises(ValueError, f"x and {option} come from mappings"):
        fit(y_by_x.keys(), iter(y_by_x.values()), **{option: option_by_x.values()})


def test_dict_keys_are_compared_across_dict_with_disjoint_keys():
    x, y, weights = {"a": 1, "b": 2}, {"c": 1, "d": 3}, {"b": 1, "a": 2}
    with assert_raises(ValueError, "x and weights come from mappings"):
        fit(x.values(), y.values(), weights=weights.values())


def test_series_with_different_indexes_are_rejected(method):
    x = pd.Series([1, 2, 4])
    with assert_raises(ValueError, "x and y", "align", "to_numpy"):
        method(x, x[::-1])
