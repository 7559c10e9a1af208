"""Adapters that give every entry point the signature of `fit`, for parametrized tests."""

import re
from datetime import timedelta

import pytest

from simplereg import Accumulator, deming, fit, lad, rolling, theil_sen

parametrize_estimators = pytest.mark.parametrize("method", [fit, theil_sen, lad, deming])


def fit_with_add_columns(x, y, per=None, standard_errors="auto", **options):
    accumulator = Accumulator(per=per)
    accumulator.add_columns(x, y, **options)
    return accumulator.fit(standard_errors=standard_errors)


def fit_with_add_pairs(x, y, per=None, standard_errors="auto", **options):
    accumulator = Accumulator(per=per)
    accumulator.add_pairs(zip(x, y, strict=True), **options)
    return accumulator.fit(standard_errors=standard_errors)


def fit_with_add(x, y, per=None, standard_errors="auto", **options):
    accumulator = Accumulator(per=per)
    for row in zip(x, y, strict=True):
        accumulator.add(*row, **options)
    return accumulator.fit(standard_errors=standard_errors)


def fit_with_rolling(x, y, **options):
    return list(rolling(x, y, 10**6, min_points=2, **options))[-1]


def assert_raises(error_type, *fragments):
    """Expect an error whose message contains `fragments`, in order."""
    return pytest.raises(error_type, match="(?s)" + ".*".join(map(re.escape, fragments)))


X, Y = [1, 2, 3, 4], [2, 5, 5, 8]
LINE = fit(X, Y)


def _accumulate_point(*row):
    accumulator = Accumulator()
    accumulator.add(*row)
    return accumulator


# (name in error messages, call) for each scalar parameter. 0.5 is valid for all of them.
SCALAR_PARAMETERS = [
    ("x", LINE.predict),
    ("y", LINE.predict_x),
    ("x", LINE.standardize_x),
    ("z", LINE.unstandardize_y),
    ("z", LINE.predict_standardized),
    ("x", LINE.mean_interval),
    ("x", LINE.prediction_interval),
    ("y", LINE.x_interval),
    ("y", LINE.x_stderr),
    ("value", LINE.slope_test),
    ("level", LINE.slope_interval),
    ("level", LINE.r_interval),
    ("level", lambda v: theil_sen(X, Y).slope_interval(v)),
    ("level", lambda v: LINE.mean_interval(1, level=v)),
    ("weight", lambda v: LINE.prediction_interval(1, weight=v)),
    ("weight", lambda v: LINE.x_interval([1, 2], weight=[v, v])),
    ("weights", lambda v: fit(X, Y, weights=[1, v, 1, 1])),
    ("y_error_std", lambda v: fit(X, Y, y_error_std=v)),
    ("x_error_std", lambda v: deming(X, Y, x_error_std=v, y_error_std=1)),
    ("x_span", lambda v: list(rolling([0, 0.25, 0.5, 0.75], Y, x_span=v))),
    ("x", lambda v: _accumulate_point(v, 1)),
    ("weight", lambda v: _accumulate_point(1, 1, v)),
    ("y", lambda v: fit_with_add_pairs(X, [v, 1, 2, 3])),
    ("x", lambda v: fit([timedelta(0), timedelta(1)], [1, 2], per="day").as_time(v)),
]
