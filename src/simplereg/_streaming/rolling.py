"""`rolling`: the least-squares line of a moving window."""

from collections.abc import Iterator
from datetime import timedelta
from itertools import zip_longest
from typing import Any

from .._exact.ratio import Ratio
from .._least_squares.fit_statistics import LeastSquaresLine
from .._results.base import UndefinedLineError
from .._time_scale import TimeScale
from .._validation.containers import (
    RawColumns,
    check_text_in_streams,
    make_length_mismatch_error,
    open_columns,
)
from .._validation.dataset import make_missing_value_error, validate_scalar
from .._validation.datetimes import Per, XValues, attach_zone, validate_duration, validate_per
from .._validation.error_model import ErrorModel, StreamStandardErrors, choose_stream_error_model
from .._validation.options import Missing, should_drop_missing, validate_count, validate_positive
from .._validation.scalars import Value, Values, validate_number
from .window import SlidingWindow

_EXHAUSTED = object()


def rolling(
    x: XValues,
    y: Values,
    window: int | None = None,
    *,
    x_span: Value | timedelta = None,
    per: Per | None = None,
    min_points: int | None = None,
    standard_errors: StreamStandardErrors = "auto",
    missing: Missing = "raise",
) -> Iterator[LeastSquaresLine | None]:
    """Yield the least-squares line of a moving window, as each row arrives.

    Parameters
    ----------
    x : iterable of numbers, or of times with `per`
        The predictor. It may be an infinite stream.
    y : iterable of numbers
        The response, with the same length as `x`.
    window : int, optional
        The number of rows in a window. Pass exactly one of `window` and `x_span`.
    x_span : number or timedelta, optional
        The width of a window, which holds the rows so far with x in (xᵢ - x_span, xᵢ]. x must not
        decrease.
    per : str or timedelta, optional
        The unit of the slope, such as "day", required if x holds dates, times or durations.
    min_points : int, optional
        The fewest usable points that give a line. The default is `window`, or 2 with `x_span`.
    standard_errors : {"auto", "classical"}, default "auto"
        "classical" assumes independent errors. So does "auto" for numeric x. With `per`, the errors
        may be autocorrelated, so "auto" gives no standard errors, tests or intervals.
    missing : {"raise", "drop"}, default "raise"
        Whether a missing value, such as None or NaN, raises an error or excludes its row.

    Returns
    -------
    iterator of LeastSquaresLine or None
        One item for each row: None if its window has too few points or a constant x.

    Raises
    ------
    TypeError, ValueError
        At the call for an invalid option, and during iteration for an invalid row.

    Examples
    --------
    >>> [line and line.slope for line in rolling([1, 2, 3, 4], [1, 2, 5, 10], 3)]
    [None, None, 2.0, 4.0]
    """
    if (window is None) == (x_span is None):
        raise ValueError(
            "Pass exactly one of window, in rows, and x_span, in units of x. "
            f"Got window={window} and x_span={x_span}."
        )
    if isinstance(window, str) or validate_duration(window, "window"):
        raise TypeError(f"window counts rows, got {window!r}. Pass a timedelta as x_span.")
    time_scale = validate_per(per)
    row_count = 0 if window is None else validate_count(window, "window", 2)
    span = None if x_span is None else _validate_span(x_span, time_scale)
    if min_points is None:
        min_points = row_count or 2
    min_points = validate_count(min_points, "min_points", 1)
    if 0 < row_count < min_points:
        raise ValueError(
            f"min_points is {min_points}, more than a window of {row_count} rows holds."
        )
    should_drop = should_drop_missing(missing)
    error_model = choose_stream_error_model(standard_errors, time_scale is not None)
    columns = {"x": x, "y": y}
    raw = open_columns(columns, time_scale is not None, is_streaming=True)
    return _iter_window_lines(
        columns, raw, time_scale, error_model, row_count, span, min_points, should_drop
    )


def _validate_span(x_span: Any, time_scale: TimeScale | None) -> Ratio:
    if isinstance(x_span, str):
        raise TypeError(f"x_span is {x_span!r}. Pass a number, or for times a timedelta.")
    nanoseconds = validate_duration(x_span, "x_span")
    if nanoseconds is None:
        return validate_positive(x_span, "x_span")
    if not time_scale:
        raise TypeError(
            f'x_span is a duration ({x_span}), so x must be times. Pass a unit, as in per="day".'
        )
    return Ratio(nanoseconds, time_scale.unit)


def _iter_window_lines(
    columns: dict[str, Any],
    raw: RawColumns,
    time_scale: TimeScale | None,
    error_model: ErrorModel,
    row_count: int,
    span: Ratio | None,
    min_points: int,
    should_drop: bool,
) -> Iterator[LeastSquaresLine | None]:
    window, previous_x = SlidingWindow(), None
    for index, (x, y) in enumerate(zip_longest(*raw.columns.values(), fillvalue=_EXHAUSTED)):
        # Add the row. Without the short path for plain numbers, `rolling` is 1.4× slower.
        if time_scale or not window.try_push_builtin(index, x, y):
            if x is _EXHAUSTED or y is _EXHAUSTED:
                raise make_length_mismatch_error("x" if x is _EXHAUSTED else "y", index)
            raw_x = x
            try:
                x, time_scale = validate_scalar(x, "x", time_scale, index, raw.time_type)
                y = validate_number(y, "y", index)
            except TypeError:
                check_text_in_streams(columns, has_times=time_scale is not None)
                raise
            if x is not None and y is not None:
                window.push(index, x, y)
                if time_scale and time_scale.kind == "aware" and not time_scale.zone:
                    time_scale = attach_zone(time_scale, raw_x, raw.time_type)
            elif not should_drop:
                raise make_missing_value_error("x" if x is None else "y", index)

        # Remove the rows that have left the window.
        if span is None:
            if window.points and window.points[0][0] <= index - row_count:
                window.pop()
        elif x is None:
            yield None
            continue
        else:
            current_x = Ratio.from_number(x)
            if previous_x is not None and (current_x - previous_x).sign() < 0:
                raise _make_decreasing_x_error(x, index, time_scale)
            previous_x = current_x
            window.pop_through(current_x - span)

        if window.n < min_points:
            yield None
            continue
        try:
            line = LeastSquaresLine(window.to_moments(), error_model, time_scale)
        except UndefinedLineError:  # x is constant.
            line = None
        yield line


def _make_decreasing_x_error(x: Any, index: int, time_scale: TimeScale | None) -> ValueError:
    number = float(x) if type(x) is Ratio else x
    return ValueError(
        f"x[{index}] is {time_scale.to_time(x) if time_scale else number}, less than the x before "
        "it. With x_span, x must not decrease: sort the rows by x."
    )
