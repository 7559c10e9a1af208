"""Raw to validated columns: the rules for missing values and weights of every entry point."""

from collections.abc import Iterable, Sequence
from itertools import compress, count, islice, pairwise
from math import lcm
from operator import countOf
from typing import Any, NamedTuple

from .._exact.column import CHUNK_SIZE, Column, norm, reduce_to_lowest_terms, split_into_chunks
from .._exact.ratio import Ratio
from .._output_containers import (
    TUPLE_CONTAINER,
    Container,
    FloatColumn,
    build_output,
    get_container,
)
from .._time_scale import TimeScale
from .array_adapters import export_numeric_vector, get_builtin_type
from .containers import RawColumns, check_labels_match, is_scalar, materialize_columns, open_columns
from .datetimes import XValues, attach_zone, validate_time, validate_times
from .options import should_drop_missing
from .scalars import (
    Number,
    Values,
    check_denominator,
    check_text_is_numeric,
    format_location,
    validate_number,
)
from .time_adapters import TimeType

MISSING_VALUE_HINT = 'Fill it in, or pass missing="drop" to leave out such rows.'
_TUPLE_CONTAINERS = TUPLE_CONTAINER, TUPLE_CONTAINER


class WeightRule(NamedTuple):
    """The name and the valid range of a parameter that gives the precision of each row."""

    name: str
    allows_zero: bool
    hint: str


WEIGHTS = WeightRule("weights", True, "A weight is a precision, 1/variance: use 0 or more.")
ERROR_STDS = WeightRule(
    "y_error_std",
    False,
    "Use the row's real uncertainty, such as 1 for a count of 0. To leave the row out, use None "
    'and pass missing="drop".',
)
_OBSERVATION_WEIGHTS = WeightRule("weight", False, "To get nan for this row, use None.")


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
        output: FloatColumn = build_output(results, self.dropped_indices, container)
        return output

    def find_usable_index(self, rank: int) -> int:
        """Return the input index of the point that follows `rank` others of nonzero weight."""
        usable_indices = compress(count(), self.weights.to_tuple()) if self.weights else count()
        # If every weight is 0, any index will do, because the fit then raises.
        return self.to_input_index(next(islice(usable_indices, rank, None), 0))

    def to_input_index(self, index: int) -> int:
        return _to_input_index(index, self.dropped_indices)


class EvaluationPoints(NamedTuple):
    """The values of a method's x, y or z argument that are not missing."""

    values: Column
    dropped_indices: tuple[int, ...] = ()
    is_scalar: bool = False
    container: Container = TUPLE_CONTAINER
    weights: Column | None = None

    def to_output(self, results: Iterable[float]) -> Any:
        """Convert one result for each value to the shape of the argument."""
        rows = build_output(results, self.dropped_indices, self.container)
        return rows[0] if self.is_scalar else rows


def validate_points(
    x: XValues,
    y: Values,
    missing: str,
    time_scale: TimeScale | None = None,
    weights: Any = None,
    weight_rule: WeightRule = WEIGHTS,
) -> Points:
    """Validate x, y and optional `weights`, which `weight_rule` names and limits."""
    should_drop = missing != "raise" and should_drop_missing(missing)
    if weights is None and not time_scale:
        points = _validate_plain_columns(x, y, should_drop)
        if points:
            return points

    columns = {"x": x, "y": y}
    if weights is not None:
        columns[weight_rule.name] = weights
    block = materialize_columns(open_columns(columns, has_times=time_scale is not None))
    containers = get_container(x), get_container(y)
    points = validate_block(block, should_drop, time_scale, weight_rule, containers)

    # Aware times are shown in the zone of the first usable one.
    time_scale = points.time_scale
    if time_scale and time_scale.kind == "aware" and points.x.length:
        first_time = block.columns["x"][points.find_usable_index(0)]
        return points._replace(time_scale=attach_zone(time_scale, first_time, block.time_type))
    return points


def _validate_plain_columns(x: XValues, y: Values, should_drop: bool) -> Points | None:
    """Validate two lists or numeric arrays of equal length. Return None for any other input.

    This is the most common call. Without this path, a fit of 10 points is 1.4× slower.
    """
    p = x if type(x) is list else export_numeric_vector(x)
    q = y if type(y) is list else export_numeric_vector(y)
    if not p or not q or len(p) != len(q):
        return None

    containers = _TUPLE_CONTAINERS
    if p is not x or q is not y:  # Only an array can have labels.
        check_labels_match({"x": x, "y": y})
        containers = get_container(x), get_container(y)

    # Expect clean values only in short columns, where a missing value repeats little work.
    if len(p) <= CHUNK_SIZE:
        x_column = _convert_floats_and_ints(p)
        y_column = x_column and _convert_floats_and_ints(q)
        if x_column and y_column:
            return Points(x_column, y_column, None, (), None, *containers)
    return validate_block(RawColumns({"x": p, "y": q}), should_drop, containers=containers)


def validate_block(
    block: RawColumns,
    should_drop: bool,
    time_scale: TimeScale | None = None,
    weight_rule: WeightRule = WEIGHTS,
    containers: tuple[Container, Container] = _TUPLE_CONTAINERS,
) -> Points:
    """Validate a block of x, y and optional weights."""
    columns, dropped_indices, time_scale = _validate_columns(block, should_drop, time_scale)
    weights = columns.get(weight_rule.name)
    if weights:
        _check_weights(weights, weight_rule, dropped_indices, block.start)
    return Points(columns["x"], columns["y"], weights, dropped_indices, time_scale, *containers)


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

    arguments = {name: values}
    if weights is not None:
        arguments[_OBSERVATION_WEIGHTS.name] = weights
    block = materialize_columns(open_columns(arguments, has_times=time_scale is not None))
    columns, dropped_indices, _ = _validate_columns(block, True, time_scale)
    weights = columns.get(_OBSERVATION_WEIGHTS.name)
    if weights:
        _check_weights(weights, _OBSERVATION_WEIGHTS, dropped_indices)
    return EvaluationPoints(columns[name], dropped_indices, False, get_container(values), weights)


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
    if nanoseconds is None:
        return None, time_scale
    return Ratio(1, time_scale.unit) * nanoseconds, time_scale


def make_weight_error(weight: Number, rule: WeightRule, location: str) -> ValueError:
    if rule.allows_zero:
        return ValueError(f"{location} is negative ({float(weight):g}). {rule.hint}")
    return ValueError(f"{location} must be greater than 0, got {float(weight):g}. {rule.hint}")


def make_missing_value_error(name: str, index: int | None) -> ValueError:
    return ValueError(f"{format_location(name, index)} is missing. {MISSING_VALUE_HINT}")


def _check_weights(
    weights: Column, rule: WeightRule, dropped_indices: Sequence[int], start: int = 0
) -> None:
    """Check the weights of the kept rows, in a block whose first row has the index `start`."""
    values = weights.to_tuple()
    least = min(values, default=1)
    if least > 0 or (least == 0 and rule.allows_zero):
        return
    index = next(i for i, w in enumerate(values) if w < 0 or (w == 0 and not rule.allows_zero))
    location = format_location(rule.name, start + _to_input_index(index, dropped_indices))
    raise make_weight_error(weights.get_exact_value(index), rule, location)


def _validate_columns(
    block: RawColumns, should_drop: bool, time_scale: TimeScale | None
) -> tuple[dict[str, Column], tuple[int, ...], TimeScale | None]:
    """Return the complete rows, the indices of the others, and the time scale with its kind.

    `time_scale` applies to the column named "x".
    """
    values_by_name, units = dict(block.columns), {}
    if time_scale:
        times, time_scale = validate_times(
            block.columns["x"], time_scale, "x", block.start, block.time_type
        )
        values_by_name["x"], units["x"] = times, time_scale.unit

    # Most columns convert in bulk. Validate the others value by value, to find the missing rows.
    columns: dict[str, Column] = {}
    missing_indices: set[int] = set()
    for name, values in values_by_name.items():
        column = _convert_in_bulk(values, units.get(name))
        if column:
            columns[name] = column
            continue
        values_by_name[name], indices = _validate_each_value(values, name, block.start)
        if indices and not should_drop:
            raise make_missing_value_error(name, block.start + indices[0])
        missing_indices.update(indices)

    # A row that is missing in one column is deleted from all of them.
    dropped_indices = tuple(sorted(missing_indices))
    for name, values in values_by_name.items():
        if name in columns and not dropped_indices:
            continue
        kept = _delete_indices(values, dropped_indices)
        column = _convert_in_bulk(kept, units.get(name))
        if not column:
            all_indices = range(block.start, block.start + len(values))
            kept_indices = _delete_indices(all_indices, dropped_indices)
            column = _convert_to_common_denominator(kept, kept_indices, name, units.get(name, 1))
        columns[name] = column
    return columns, dropped_indices, time_scale


def _convert_in_bulk(values: Sequence[Any], unit: int | None) -> Column | None:
    """Convert numbers, or nanoseconds to a `unit`. Return None if any value needs validation."""
    if not unit:
        return _convert_floats_and_ints(values)
    try:  # In lowest terms, dates become small integers.
        return Column.from_integers(*reduce_to_lowest_terms(values, unit))
    except TypeError:  # A time is missing, or has a fraction of a nanosecond.
        return None


def _convert_floats_and_ints(values: Sequence[Any]) -> Column | None:
    """Convert finite floats and ints, or NumPy's, without a Python loop. Otherwise return None."""
    first_type = type(values[0]) if values else int
    if first_type is not float and first_type is not int:
        # Without this, a list of NumPy scalars is 6× slower.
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

    # Mixed values become floats, unless that would round an integer.
    floats = [tuple(map(float, chunk)) for chunk in chunks]
    if max(norms) < 2.0**52 or floats == chunks:
        return Column(floats, norms, True)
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
    try:
        for index in unchecked_indices:
            numbers[index] = validate_number(numbers[index], name, start + index)
    except TypeError:
        check_text_is_numeric(values, name, start)
        raise
    return numbers, [index for index in unchecked_indices if numbers[index] is None]


def _convert_to_common_denominator(
    numbers: Sequence[Number], indices: Iterable[int], name: str, unit: int
) -> Column:
    # A flat list. A tuple for each row triggers garbage collection, and a long fit is 1.1× slower.
    parts = [part for number in numbers for part in number.as_integer_ratio()]
    numerators, denominators, common = parts[::2], parts[1::2], 1
    for index, denominator in zip(indices, denominators, strict=True):
        if common % denominator:
            common = lcm(common, denominator)
            check_denominator(common, name, index)
    scaled = [a * (common // b) for a, b in zip(numerators, denominators, strict=True)]
    return Column.from_integers(scaled, common * unit)


def _to_input_index(index: int, dropped_indices: Sequence[int]) -> int:
    """Convert an index among the kept rows to one among all rows."""
    for dropped_index in dropped_indices:
        if dropped_index <= index:
            index += 1
    return index


def _delete_indices(values: Sequence[Any], sorted_indices: Sequence[int]) -> Sequence[Any]:
    if not sorted_indices:
        return values
    kept: list[Any] = []
    for previous, index in pairwise([-1, *sorted_indices, len(values)]):
        kept += values[previous + 1 : index]
    return kept
