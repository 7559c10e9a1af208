"""Raw to validated columns: the rules for missing values and weights of every entry point."""

from collections.abc import Iterable, Sequence
from itertools import compress, count, islice, pairwise
from math import lcm, nan
from operator import countOf
from typing import Any, Literal, NamedTuple

from .._exact.column import CHUNK_SIZE, Column, norm, reduce_to_lowest_terms, split_into_chunks
from .._exact.ratio import Ratio
from .._time_scale import TimeScale
from .array_adapters import (
    TUPLE_CONTAINER,
    Container,
    FloatColumn,
    TimeType,
    build_container,
    export_numeric_vector,
    get_builtin_type,
    get_container,
)
from .containers import RawColumns, check_labels_match, is_scalar, materialize_columns, open_columns
from .datetimes import XValues, attach_zone, validate_time, validate_times
from .options import should_drop_missing
from .scalars import Number, Values, check_denominator, format_location, validate_number

WeightSign = Literal["positive", "nonnegative"]
MISSING_VALUE_HINT = 'Fill it in, or pass missing="drop" to leave out such rows.'
_TUPLE_CONTAINERS = TUPLE_CONTAINER, TUPLE_CONTAINER


class Points(NamedTuple):
    """The complete rows of a fit's input, and the indices of the dropped rows."""

    x: Column
    y: Column
    weights: Column | None = None
    dropped_indices: tuple[int, ...] = ()
    time_scale: TimeScale | None = None  # None for numeric x.
    x_container: Container = TUPLE_CONTAINER
    y_container: Container = TUPLE_CONTAINER

    def to_output(self, results: Iterable[float]) -> FloatColumn:
        """Convert one result for each point to one per input row, in the caller's container."""
        container = self.y_container if self.y_container.kind else self.x_container
        return _build_output(results, self.dropped_indices, container)

    def find_usable_index(self, rank: int) -> int:
        """Return the input index of the point that follows `rank` others of nonzero weight."""
        weights = self.weights.to_tuple() if self.weights else ()
        usable_indices = compress(count(), weights)
        return self.to_input_index(next(islice(usable_indices, rank, None), rank))

    def to_input_index(self, index: int) -> int:
        for dropped_index in self.dropped_indices:
            index += dropped_index <= index
        return index


class EvaluationPoints(NamedTuple):
    """The values of a method's x, y or z argument that are not missing."""

    values: Column
    dropped_indices: tuple[int, ...] = ()
    is_scalar: bool = False
    container: Container = TUPLE_CONTAINER
    weights: Column | None = None

    def to_output(self, results: Iterable[float]) -> Any:
        """Convert one result for each value to the shape of the argument."""
        rows = _build_output(results, self.dropped_indices, self.container)
        return rows[0] if self.is_scalar else rows


def validate_points(
    x: XValues,
    y: Values,
    missing: str,
    time_scale: TimeScale | None = None,
    weight_sign: WeightSign = "nonnegative",
    **weights: Any,
) -> Points:
    """Validate x, y and an optional third column, which error messages name by its keyword."""
    should_drop = missing != "raise" and should_drop_missing(missing)
    if not (weights or time_scale):  # The most common call. On 10 points, this path saves 28%.
        p = x if type(x) is list else export_numeric_vector(x)
        q = y if type(y) is list else export_numeric_vector(y)
        if p and q and len(p) == len(q):
            containers = _TUPLE_CONTAINERS
            if p is not x or q is not y:
                check_labels_match({"x": x, "y": y})
                containers = get_container(x), get_container(y)
            # Skip this for long columns, where a missing value would repeat a costly conversion.
            if (
                len(p) <= CHUNK_SIZE
                and (x_column := _convert_floats_and_ints(p))
                and (y_column := _convert_floats_and_ints(q))
            ):
                return Points(x_column, y_column, None, (), None, *containers)
            return validate_block(RawColumns({"x": p, "y": q}), should_drop, containers=containers)
    raw = open_columns({"x": x, "y": y, **weights}, time_scale is not None)
    block = materialize_columns(raw)
    containers = get_container(x), get_container(y)
    points = validate_block(block, should_drop, time_scale, weight_sign, containers)
    if (time_scale := points.time_scale) and time_scale.kind == "aware" and points.x.length:
        first_time = block.columns["x"][points.find_usable_index(0)]
        return points._replace(time_scale=attach_zone(time_scale, first_time, block.time_type))
    return points


def validate_block(
    block: RawColumns,
    should_drop: bool,
    time_scale: TimeScale | None = None,
    weight_sign: WeightSign = "nonnegative",
    containers: tuple[Container, Container] = _TUPLE_CONTAINERS,
) -> Points:
    """Validate a block of x, y and optional weights."""
    is_weighted = len(block.columns) == 3
    columns, dropped_indices, time_scale = _validate_columns(
        block, should_drop, time_scale, weight_sign if is_weighted else None
    )
    weights = columns[2] if is_weighted else None
    return Points(columns[0], columns[1], weights, dropped_indices, time_scale, *containers)


def validate_evaluation_points(
    values: Any, name: str, time_scale: TimeScale | None = None, weights: Any = None
) -> EvaluationPoints:
    """Validate a scalar, or a column and optionally a column of its weights."""
    if is_scalar(values):
        number, _ = validate_scalar(values, name, time_scale)
        if number is None:
            return EvaluationPoints(Column.from_floats([]), (0,), True)
        numerator, denominator = number.as_integer_ratio()
        return EvaluationPoints(Column.from_integers([numerator], denominator), (), True)
    named = {name: values} if weights is None else {name: values, "weight": weights}
    block = materialize_columns(open_columns(named, time_scale is not None))
    weight_sign: WeightSign | None = None if weights is None else "positive"
    columns, dropped_indices, _ = _validate_columns(block, True, time_scale, weight_sign)
    return EvaluationPoints(columns[0], dropped_indices, False, get_container(values), *columns[1:])


def validate_scalar(
    value: Any,
    name: str,
    time_scale: TimeScale | None,
    index: int | None = None,
    time_type: TimeType | None = None,
) -> tuple[Number | None, TimeScale | None]:
    """Validate a number, or a time as `validate_time` does but in the unit of `time_scale`."""
    if not time_scale:
        return validate_number(value, name, index), None
    nanoseconds, time_scale = validate_time(value, time_scale, name, index, time_type)
    return None if nanoseconds is None else Ratio(1, time_scale.unit) * nanoseconds, time_scale


def check_weight(weight: Number | None, name: str, index: int | None, sign: WeightSign) -> None:
    if weight is None or weight > 0:
        return
    location = format_location(name, index)
    if sign == "positive":
        raise ValueError(f"{location} must be greater than 0, got {float(weight):g}.")
    if weight < 0:
        raise ValueError(
            f"{location} is negative ({float(weight):g}). "
            "A weight is a precision, 1/variance: use 0 or more."
        )


def make_missing_value_error(name: str, index: int | None) -> ValueError:
    return ValueError(f"{format_location(name, index)} is missing. {MISSING_VALUE_HINT}")


def _validate_columns(
    block: RawColumns,
    should_drop: bool,
    time_scale: TimeScale | None,
    weight_sign: WeightSign | None,
) -> tuple[list[Column], tuple[int, ...], TimeScale | None]:
    """Return the complete rows, the indices of the others, and the time scale with its kind.

    `time_scale` applies to the first column, and `weight_sign` to the last.
    """
    validated = []
    missing_indices: set[int] = set()
    for position, (name, values) in enumerate(block.columns.items()):
        unit = None
        if time_scale and position == 0:
            values, time_scale = validate_times(
                values, time_scale, name, block.start, block.time_type
            )
            unit = time_scale.unit
        column = _convert_nanoseconds(values, unit) if unit else _convert_floats_and_ints(values)
        if not column:
            values, indices = _validate_each_value(values, name, block.start)
            if indices and not should_drop:
                raise make_missing_value_error(name, block.start + indices[0])
            missing_indices.update(indices)
        validated.append((name, values, column, unit))
    if weight_sign and not (column and min(values, default=1) > 0):
        for index, weight in enumerate(values, block.start):
            check_weight(weight, name, index, weight_sign)

    columns, dropped_indices = [], tuple(sorted(missing_indices))
    for name, values, column, unit in validated:
        if dropped_indices or not column:
            kept = _delete_indices(values, dropped_indices)
            column = _convert_nanoseconds(kept, unit) if unit else _convert_floats_and_ints(kept)
            if not column:
                all_indices = range(block.start, block.start + len(values))
                kept_indices = _delete_indices(all_indices, dropped_indices)
                column = _convert_to_common_denominator(kept, kept_indices, name, unit or 1)
        columns.append(column)
    return columns, dropped_indices, time_scale


def _convert_floats_and_ints(values: Sequence[Any]) -> Column | None:
    """Convert finite floats and ints, or NumPy's, without a Python loop. Otherwise return None."""
    first_type = type(values[0]) if values else int
    if first_type is not float and first_type is not int:
        builtin_type = get_builtin_type(first_type)
        if not builtin_type or countOf(map(type, values), first_type) < len(values):
            return None
        values, first_type = list(map(builtin_type, values)), builtin_type
    chunks, norms, is_mixed = split_into_chunks(values), [], False
    for chunk in chunks:
        types = [*map(type, chunk)]
        if types.count(first_type) < len(chunk):
            is_mixed = True
            if types.count(float) + types.count(int) < len(chunk):
                return None
        norms.append(norm(chunk))
        if not norms[-1] < 1e308:  # A value is NaN, infinite or near the limit.
            return None
    if not is_mixed:
        return Column(chunks, norms, first_type is float)
    floats = [tuple(map(float, chunk)) for chunk in chunks]
    return Column(floats, norms, True) if max(norms) < 2.0**52 or floats == chunks else None


def _convert_nanoseconds(nanoseconds: Sequence[Any], unit: int) -> Column | None:
    """Divide by `unit` in lowest terms, so that dates become small integers."""
    try:
        return Column.from_integers(*reduce_to_lowest_terms(nanoseconds, unit))
    except TypeError:  # A time is missing, or has a fraction of a nanosecond.
        return None


def _validate_each_value(
    values: Sequence[Any], name: str, start: int
) -> tuple[list[Any], list[int]]:
    """Return the validated numbers, and the indices of the missing ones."""
    numbers = list(values)
    # Finite floats and ints skip the function call, which would dominate the time.
    unchecked_indices = [
        index
        for index, value in enumerate(numbers)
        if not (type(value) is float and value - value == 0.0)
        and not (type(value) is int and value.bit_length() < 1024)
    ]
    for index in unchecked_indices:
        numbers[index] = validate_number(numbers[index], name, start + index)
    return numbers, [index for index in unchecked_indices if numbers[index] is None]


def _convert_to_common_denominator(
    numbers: Sequence[Number], indices: Iterable[int], name: str, unit: int
) -> Column:
    # A flat list: keeping a tuple for each row triggers garbage collection, which is 3× slower.
    parts = [part for number in numbers for part in number.as_integer_ratio()]
    numerators, denominators, common = parts[::2], parts[1::2], 1
    for index, denominator in zip(indices, denominators, strict=True):
        if common % denominator:
            common = lcm(common, denominator)
            check_denominator(common, name, index)
    scaled = [a * (common // b) for a, b in zip(numerators, denominators, strict=True)]
    return Column.from_integers(scaled, common * unit)


def _delete_indices(values: Sequence[Any], sorted_indices: Sequence[int]) -> Sequence[Any]:
    if not sorted_indices:
        return values
    kept: list[Any] = []
    for previous, index in pairwise([-1, *sorted_indices, len(values)]):
        kept += values[previous + 1 : index]
    return kept


def _build_output(
    results: Iterable[float], dropped_indices: Sequence[int], container: Container
) -> FloatColumn:
    """Return `results` in a container, with nan at each of the sorted `dropped_indices`."""
    values = tuple(results)
    if dropped_indices:
        rows: list[float] = []
        for inserted_count, index in enumerate(dropped_indices):
            rows += values[len(rows) - inserted_count : index - inserted_count]
            rows.append(nan)
        values = (*rows, *values[len(rows) - len(dropped_indices) :])
    output: FloatColumn = build_container(values, container)
    return output
