"""`Accumulator`: thread-safe exact sums of a stream of points."""

from _thread import RLock  # This is threading.RLock, without that module's import time.
from collections.abc import Callable, Iterable, Mapping
from copy import copy
from os import getpid
from typing import Any, Literal, Self

from .._exact.exact_sums import compute_exact_sums
from .._exact.sums import Sums
from .._least_squares.fit_statistics import LeastSquaresLine
from .._time_scale import TimeScale
from .._validation.containers import (
    RawColumns,
    check_text_in_streams,
    iter_column_blocks,
    iter_row_blocks,
    open_columns,
)
from .._validation.dataset import (
    MISSING_VALUE_HINT,
    WEIGHTS,
    make_weight_error,
    validate_block,
    validate_scalar,
)
from .._validation.datetimes import Per, XValue, XValues, validate_per
from .._validation.error_model import StreamStandardErrors, choose_stream_error_model
from .._validation.options import Missing, should_drop_missing, validate_flag
from .._validation.scalars import Value, Values, validate_number
from .accumulator_state import MAX_POINT_COUNT, AccumulatorState, are_sums_feasible

_MAX_BUFFER_LENGTH = 3 * 512
_BUFFERED_TYPES = frozenset((float, int))
_INTERNAL_FIELDS = ("_buffer", "_locks", "_can_buffer")


class Accumulator:
    """The exact sums of a stream of points, in constant memory.

    Accumulators can be merged with `+`, compared, copied and serialized. They are thread-safe, and
    each call is atomic: a call that raises an error changes nothing. No call deadlocks, also in a
    forked child. A write from a signal handler either succeeds or raises a `RuntimeError`.

    Parameters
    ----------
    per : str or timedelta, optional
        The unit of the slope, such as "day", required if x holds dates, times or durations.

    Raises
    ------
    TypeError, ValueError
        If `per` is neither the name of a unit nor a positive duration.

    Examples
    --------
    >>> sums = Accumulator()
    >>> sums.add_pairs([(1, 2), (2, 5), (3, 1e15), (4, 8)])
    >>> sums.remove(3, 1e15)
    >>> sums.add(3, 5)
    >>> print(sums.fit())
    y = 0.5 + 1.8 x
    """

    __module__ = "simplereg"  # Pickles refer to the class by its public name.

    # `_buffer` is one list: an AccumulatorState, then x, y, weight, x, y, weight... for points that
    # are not yet summed. Without it, `add` is 14× slower. Extending a list, copying it and slice
    # assignment are each atomic. So `add` needs no lock, a copy is a consistent snapshot, and no
    # thread or interrupt can separate summing points from removing them from the buffer. The lock
    # only serializes replacements of the state.

    def __init__(self, *, per: Per | None = None) -> None:
        self._initialize(AccumulatorState(Sums(), validate_per(per)))

    @property
    def n(self) -> int:
        """The number of points held, excluding those of weight 0."""
        snapshot = self._buffer.copy()
        state: AccumulatorState = snapshot[0]
        return state.sums.n + len(snapshot) // 3

    def add(self, x: XValue, y: Value, weight: Value = 1, *, missing: Missing = "raise") -> None:
        """Add one point.

        Parameters
        ----------
        x : number, or time with `per`
            The predictor.
        y : number
            The response.
        weight : number, default 1
            The relative precision, proportional to 1/variance.
        missing : {"raise", "drop"}, default "raise"
            Whether a missing value, such as None or NaN, raises an error or skips the point.

        Returns
        -------
        None

        Raises
        ------
        TypeError
            If a value has an unsupported type.
        ValueError
            If a value is missing or infinite, or `weight` is negative.

        Examples
        --------
        >>> sums = Accumulator()
        >>> sums.add(1, 2.5)
        >>> sums.add(2, None, missing="drop")
        >>> sums.n
        1
        """
        # Buffer only a point that is certainly valid, because an error later could not reject it.
        if (
            type(x) in _BUFFERED_TYPES
            and type(y) in _BUFFERED_TYPES
            and type(weight) in _BUFFERED_TYPES
            and -1e308 < x < 1e308  # type: ignore[operator]
            and -1e308 < y < 1e308  # type: ignore[operator]
            and 0 < weight < 1e308  # type: ignore[operator]
            and self._can_buffer
            and (missing == "raise" or should_drop_missing(missing))
        ):
            buffer = self._buffer
            buffer += x, y, weight
            if len(buffer) > _MAX_BUFFER_LENGTH:
                self._flush_buffer()
        else:
            hint = None if should_drop_missing(missing) else MISSING_VALUE_HINT
            self._update_state(self._validate_point(x, y, weight, hint).merge)

    def remove(self, x: XValue, y: Value, weight: Value = 1) -> None:
        """Remove a point that was added. The sums are exactly as if it had never been added.

        Parameters
        ----------
        x, y : number
            The point as it was added. With `per`, x is a time.
        weight : number, default 1
            The weight with which it was added.

        Returns
        -------
        None

        Raises
        ------
        ValueError
            If no set of points could have the remaining sums. Not every wrong point is detectable.

        Examples
        --------
        >>> sums = Accumulator()
        >>> sums.add(1, 2.5)
        >>> sums.remove(1, 2.5)
        >>> sums == Accumulator()
        True
        """
        point = self._validate_point(x, y, weight, "Such a point was never added.")

        def subtract_point(state: AccumulatorState) -> AccumulatorState:
            remaining = state.merge(point, -1)
            if not are_sums_feasible(remaining.sums):
                raise ValueError(
                    f"The point ({x}, {y}) with weight {weight} cannot be among those held. "
                    "Remove only points that were added, with the same weight."
                )
            return remaining

        self._update_state(subtract_point)

    def add_pairs(
        self,
        rows: Iterable[Iterable[Any]],
        *,
        weighted: bool = False,
        missing: Missing = "raise",
    ) -> None:
        """Add points from an iterable of rows, such as a database cursor.

        Parameters
        ----------
        rows : iterable of (x, y), or of (x, y, weight) if `weighted`
            The points. They are read in chunks, so the iterable may be larger than memory.
        weighted : bool, default False
            Whether each row ends with a weight.
        missing : {"raise", "drop"}, default "raise"
            Whether a missing value, such as None or NaN, raises an error or skips its row.

        Returns
        -------
        None

        Raises
        ------
        TypeError
            If `rows`, a row or a value has an unsupported type.
        ValueError
            If a row has the wrong length, a value is missing or infinite, or a weight is negative.

        Examples
        --------
        >>> sums = Accumulator()
        >>> sums.add_pairs([(1, 2), (2, None), (3, 8)], missing="drop")
        >>> sums.n
        2
        """
        names = ("x", "y", "weights") if validate_flag(weighted, "weighted") else ("x", "y")
        blocks = iter_row_blocks(rows, names, has_times=self._time_scale is not None)
        self._add_blocks(blocks, should_drop_missing(missing))

    def add_columns(
        self, x: XValues, y: Values, *, weights: Values | None = None, missing: Missing = "raise"
    ) -> None:
        """Add points from columns, as `fit` takes them.

        Parameters
        ----------
        x : iterable of numbers, or of times with `per`
            The predictor.
        y : iterable of numbers
            The response, with the same length as `x`.
        weights : iterable of numbers, optional
            Relative precisions, proportional to 1/variance.
        missing : {"raise", "drop"}, default "raise"
            Whether a missing value, such as None or NaN, raises an error or skips its row.

        Returns
        -------
        None

        Raises
        ------
        TypeError
            If a column or a value has an unsupported type.
        ValueError
            If a value is missing or infinite, a weight is negative, or the columns are misaligned.

        Examples
        --------
        >>> sums = Accumulator()
        >>> sums.add_columns([1, 2], [2, 5])
        >>> sums.n
        2
        """
        columns = {"x": x, "y": y} if weights is None else {"x": x, "y": y, "weights": weights}
        has_times = self._time_scale is not None
        raw = open_columns(columns, has_times, is_streaming=True)
        try:
            self._add_blocks(iter_column_blocks(raw), should_drop_missing(missing))
        except TypeError:
            check_text_in_streams(columns, has_times)
            raise

    def fit(
        self, *, through_origin: bool = False, standard_errors: StreamStandardErrors = "auto"
    ) -> LeastSquaresLine:
        """Return the least-squares line of the points held, bit for bit as `fit` gives it.

        Parameters
        ----------
        through_origin : bool, default False
            Whether to fix the intercept at 0.
        standard_errors : {"auto", "classical"}, default "auto"
            "classical" assumes independent errors. So does "auto" for numeric x. With `per`, the
            errors may be autocorrelated, so "auto" gives no standard errors, tests or intervals.

        Returns
        -------
        LeastSquaresLine
            An immutable result with every statistic that does not need the points.

        Raises
        ------
        UndefinedLineError
            If there are fewer than two points, or x is constant.

        Examples
        --------
        >>> sums = Accumulator()
        >>> sums.add_columns([1, 2], [2, 5])
        >>> print(sums.fit())
        y = -1 + 3 x
        """
        through_origin = validate_flag(through_origin, "through_origin")
        sums, time_scale = self._get_state()
        error_model = choose_stream_error_model(standard_errors, time_scale is not None)
        return LeastSquaresLine(sums.to_moments(), error_model, time_scale, through_origin)

    def to_dict(self) -> dict[str, int | str]:
        """Return the complete state, in a versioned format that is safe to store as JSON.

        >>> sums = Accumulator()
        >>> sums.add_columns([1, 2], [2, 5])
        >>> sums.to_dict()
        {'version': 1, 'n': '2', ..., 'sum_wxy': '12', 'sum_wyy': '29'}
        """
        return self._get_state().serialize()

    @classmethod
    def from_dict(cls, state: Mapping[str, object]) -> Self:
        """Restore an accumulator from the result of `to_dict`, in this or an earlier release.

        >>> sums = Accumulator()
        >>> sums.add_columns([1, 2], [2, 5])
        >>> Accumulator.from_dict(sums.to_dict()) == sums
        True
        """
        accumulator = cls()
        accumulator._initialize(AccumulatorState.deserialize(state))
        return accumulator

    def __getstate__(self) -> object:
        """Return the stored dict, paired with the attributes of a subclass if there are any."""
        fields = vars(self).copy()
        default = super().__getstate__()
        if isinstance(default, tuple):  # The subclass has __slots__.
            fields |= default[1]
        extra = {name: value for name, value in fields.items() if name not in _INTERNAL_FIELDS}
        return (self.to_dict(), extra) if extra else self.to_dict()

    def __setstate__(self, state: Any) -> None:
        stored, extra = state if isinstance(state, tuple) else (state, {})
        self._initialize(AccumulatorState.deserialize(stored))
        for name, value in extra.items():
            setattr(self, name, value)

    def __add__(self, other: "Accumulator") -> Self:
        return copy(self).__iadd__(other)

    def __radd__(self, other: Literal[0]) -> Self:
        return copy(self) if other == 0 else NotImplemented  # sum() starts from 0.

    def __iadd__(self, other: "Accumulator") -> Self:
        if not isinstance(other, Accumulator):
            return NotImplemented
        self._update_state(other._get_state().merge)
        return self

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Accumulator):
            return NotImplemented
        return self._get_state() == other._get_state()

    def __repr__(self) -> str:
        return f"{type(self).__name__}(n={self.n})"

    @property
    def _time_scale(self) -> TimeScale | None:
        state: AccumulatorState = self._buffer[0]
        return state.time_scale

    def _initialize(self, state: AccumulatorState) -> None:
        self._buffer: list[Any] = [state]
        self._locks: dict[int, Any] = {}
        self._can_buffer = _can_buffer_points(state)

    def _get_lock(self) -> Any:
        """Return this process's lock. In a forked child, the parent's may never be released."""
        return self._locks.get(getpid()) or self._locks.setdefault(getpid(), RLock())

    def _update_state(self, transform: Callable[[AccumulatorState], AccumulatorState]) -> None:
        """Sum the buffered points and apply `transform`. Points added meanwhile stay buffered."""
        lock = self._get_lock()
        if lock._is_owned():  # The test that threading.Condition uses.
            raise RuntimeError(
                "This Accumulator was modified from a signal handler that interrupted another of "
                "its calls. Nothing was changed. Repeat the call after the handler has returned."
            )
        # On Python 3.14, KeyboardInterrupt can arrive after `with` acquires a lock but before it
        # guards it, which leaks the lock. Here one bytecode both acquires it and records that.
        acquired: list[bool] = []
        try:
            acquired += map(lock.acquire, [True])
            snapshot = self._buffer.copy()
            state = transform(_sum_buffer(snapshot))
            self._can_buffer = _can_buffer_points(state)
            self._buffer[: len(snapshot)] = [state]
        finally:
            if acquired:  # pragma: no branch (empty only if the wait was interrupted)
                lock.release()

    def _flush_buffer(self) -> None:
        """Sum the buffered points, unless a signal handler has interrupted an update."""
        if len(self._buffer) > 1 and not self._get_lock()._is_owned():
            self._update_state(lambda state: state)

    def _get_state(self) -> AccumulatorState:
        self._flush_buffer()  # This saves work for the next reader.
        return _sum_buffer(self._buffer.copy())

    def _add_blocks(self, blocks: Iterable[RawColumns], should_drop: bool) -> None:
        time_scale = self._time_scale
        added = AccumulatorState(Sums(), time_scale)
        for block in blocks:
            x, y, weights, _, time_scale, *_ = validate_block(block, should_drop, time_scale)
            added = added.merge(AccumulatorState(compute_exact_sums(x, y, weights), time_scale))
        self._update_state(added.merge)

    def _validate_point(
        self, x: XValue, y: Value, weight: Value, missing_hint: str | None
    ) -> AccumulatorState:
        """Return the state of one point. A missing value raises if `missing_hint` is given."""
        p, time_scale = validate_scalar(x, "x", self._time_scale)
        q, w = validate_number(y, "y"), validate_number(weight, "weight")
        if p is not None and q is not None and w is not None:
            if w < 0:
                raise make_weight_error(w, WEIGHTS, "weight")
            ratios = p.as_integer_ratio(), q.as_integer_ratio(), w.as_integer_ratio()
            return AccumulatorState(Sums.from_point(*ratios), time_scale)
        if missing_hint:
            name = "x" if p is None else "y" if q is None else "weight"
            raise ValueError(f"{name} is missing. {missing_hint}")
        return AccumulatorState(Sums(), time_scale)


def _sum_buffer(buffer: list[Any]) -> AccumulatorState:
    state: AccumulatorState = buffer[0]
    if len(buffer) == 1:
        return state
    columns = {"x": buffer[1::3], "y": buffer[2::3], "weights": buffer[3::3]}
    if columns["weights"].count(1) == len(columns["x"]):
        del columns["weights"]
    points = validate_block(RawColumns(columns), should_drop=False)
    return AccumulatorState(
        state.sums.merge(compute_exact_sums(points.x, points.y, points.weights))
    )


def _can_buffer_points(state: AccumulatorState) -> bool:
    """Buffered points skip the checks of `merge`, so x must be numeric and n far from its limit."""
    return not state.time_scale and state.sums.n < MAX_POINT_COUNT // 2
