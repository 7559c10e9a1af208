"""rolling: every window equals a batch fit of its rows."""

import itertools
import math
import pickle
import tracemalloc
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import strategies
from support.oracle import get_statistics

from simplereg import fit, rolling

optional_numbers = st.one_of(
    strategies.mixed_numbers, strategies.finite_floats, strategies.small_ints, st.none()
)
rows = st.lists(st.tuples(optional_numbers, optional_numbers), min_size=1, max_size=20)


def assert_matches_batch_fit(line, window, min_points):
    usable = [row for row in window if None not in row]
    if len(usable) < min_points or len({x for x, _ in usable}) < 2:
        assert line is None
    else:
        assert get_statistics(line) == get_statistics(fit(*zip(*usable, strict=True)))


@given(rows, st.integers(2, 5), st.sampled_from([None, 1, 2]))
def test_row_count_windows_match_batch_fits(rows, window_size, min_points):
    lines = list(
        rolling(*zip(*rows, strict=True), window_size, min_points=min_points, missing="drop")
    )
    assert len(lines) == len(rows)
    for i, line in enumerate(lines):
        assert_matches_batch_fit(
            line, rows[max(i + 1 - window_size, 0) : i + 1], min_points or window_size
        )


@given(rows, st.sampled_from([1, 2, 0.3, Fraction(7, 3), 1e3, 1e30]), st.sampled_from([None, 3]))
def test_x_span_windows_match_batch_fits(rows, span, min_points):
    ordered = iter(sorted((x for x, _ in rows if x is not None), key=Fraction))
    rows = [(None if x is None else next(ordered), y) for x, y in rows]
    lines = rolling(*zip(*rows, strict=True), x_span=span, min_points=min_points, missing="drop")
    for i, (line, (current_x, _)) in enumerate(zip(lines, rows, strict=True)):
        previous_rows = (
            [] if current_x is None else [row for row in rows[: i + 1] if row[0] is not None]
        )
        window = [
            row for row in previous_rows if Fraction(row[0]) > Fraction(current_x) - Fraction(span)
        ]
        assert_matches_batch_fit(line, window, min_points or 2)


def test_rolling_fit_is_exact_after_outlier_leaves_window():
    y = [0.1, 0.2, 1e15, 0.4, 0.5, 0.7, 0.8]
    slopes = [line.slope for line in list(rolling(range(7), y, 3))[5:]]
    assert slopes == [fit(range(3), y[3:6]).slope, fit(range(3), y[4:]).slope]
    assert slopes == pytest.approx([0.15, 0.15], rel=1e-15)


def test_missing_rows_count_toward_window_size():
    y = [1, 2, math.nan, math.nan, math.nan, 6, 8]
    lines = rolling(range(7), y, 3, min_points=2, missing="drop")
    assert [line and line.slope for line in lines] == [None, 1, 1, None, None, None, 2]


def test_pickle_size_shrinks_after_tiny_value_leaves_window():
    y = [0.5, 0.25, 0.75, 1e-300, 0.5, 0.25, 0.75, 0.5, 0.5]
    sizes = [len(pickle.dumps(line)) for line in list(rolling(range(9), y, 3))[2:]]
    assert sizes[-1] < 1.2 * sizes[0]


def test_denominator_limit_applies_per_window():
    y = [Fraction(1, k) for k in range(1, 5000)]
    assert_matches_batch_fit(list(rolling(y, y, 3))[-1], [(v, v) for v in y[-3:]], 3)
    with pytest.raises(ValueError, match="common denominator"):
        list(rolling([0, 1, 2], [1 + Fraction(1, k**700) for k in (3, 5, 7)], 3))


def test_denominator_limit_applies_per_column():
    x, y = [0, 1 + Fraction(1, 3**1257)], [0, 2 + Fraction(1, 7**709)]
    assert list(rolling(x, y, 2))[-1].slope == 2


def test_rolling_does_not_read_ahead():
    x, y = itertools.count(), itertools.count()
    lines = rolling(x, y, 2)
    assert [next(lines), next(lines).slope] == [None, 1]
    assert (next(x), next(y)) == (2, 2)


def test_huge_range_is_consumed_lazily():
    lines = rolling(range(10**30), iter([1, 3]), 2)
    assert [next(lines), next(lines).slope] == [None, 2]
    with pytest.raises(ValueError, match="y ended after 2 values"):
        next(lines)


def test_memory_is_bounded_by_window_size():
    tracemalloc.start()
    count = sum(line is not None for line in rolling(range(10_000), range(10_000), x_span=50))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (count, peak < 100_000) == (9_999, True)


def test_decreasing_x_is_rejected_with_x_span():
    with pytest.raises(ValueError, match=r"x\[3\] is 1.5, less than"):
        list(rolling([1, 2, None, 1.5], [1, None, 3, 4], x_span=5, missing="drop"))


@pytest.mark.parametrize(
    ("options", "error_type", "message"),
    [
        ({}, ValueError, "exactly one"),
        ({"window": 3, "x_span": 3}, ValueError, "exactly one"),
        ({"window": 1}, ValueError, "window must be at least 2"),
        ({"window": 2.5}, TypeError, "window must be an integer"),
        ({"window": True}, TypeError, "window must be an integer"),
        ({"window": "7D"}, TypeError, "window counts rows"),
        ({"x_span": "7D"}, TypeError, "x_span is '7D'.*timedelta"),
        ({"x_span": math.nan}, ValueError, "x_span is missing"),
        ({"x_span": 0}, ValueError, "x_span must be greater than 0"),
        ({"x_span": math.inf}, ValueError, "x_span is inf"),
        ({"window": 3, "min_points": 4}, ValueError, "more than a window of 3"),
        ({"window": 3, "min_points": 0}, ValueError, "min_points must be at least 1"),
        ({"window": 3, "missing": "skip"}, ValueError, "missing must be"),
    ],
)
def test_invalid_options_raise_before_iteration(options, error_type, message):
    with pytest.raises(error_type, match=message):
        rolling([1, 2], [1, 2], **options)


def test_fraction_stream_past_denominator_limit_is_rejected_at_its_row():
    common, limit, exempt = 1, 10**1200, 2**2148
    for first_invalid_index in itertools.count():
        common = math.lcm(common, first_invalid_index + 1)
        if common // math.gcd(common, exempt) > limit:
            break
    y = (Fraction(1, k) for k in itertools.count(1))
    with pytest.raises(ValueError, match=rf"y\[{first_invalid_index}\].*limit of 1200 digits"):
        list(rolling(itertools.count(), y, 5000))


def test_denominators_of_departed_rows_do_not_count_toward_limit():
    y = [1 + Fraction(1, prime ** int(550 / math.log10(prime))) for prime in (3, 5, 7, 11, 13)]
    rows = [(0, 0), (1, y[0]), (2, y[1]), (3, 0), (4, 0), (5, y[2]), (6, y[3]), (7, 0), (8, 0)]
    lines = list(rolling(*zip(*rows, strict=True), 3))
    for index in range(2, len(rows)):
        expected = fit(*zip(*[(x, float(v)) for x, v in rows[index - 2 : index + 1]], strict=True))
        assert lines[index].slope == pytest.approx(expected.slope, abs=1e-300)
