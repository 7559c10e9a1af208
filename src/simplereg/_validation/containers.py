"""Validation of containers: columns or rows become `RawColumns`, whose values are unchecked."""

from collections.abc import Callable, Iterable, Iterator, Mapping, MappingView, Sequence, Set, Sized
from itertools import chain, combinations, count, islice, pairwise
from operator import countOf
from types import GeneratorType
from typing import Any, NamedTuple

from .._exact.column import CHUNK_SIZE
from . import array_adapters, time_adapters
from .scalars import check_text_is_numeric, describe_value
from .time_adapters import TimeType

_UNLABELED_TYPES = list, tuple, range, GeneratorType, map


class RawColumns(NamedTuple):
    """Aligned columns, keyed by their parameter names. In a block, each is a sequence."""

    columns: dict[str, Any]
    start: int = 0  # The index of the first row.
    time_type: TimeType | None = None  # Set if x was exported as nanoseconds.


def is_scalar(value: object) -> bool:
    """Return whether `value` is one value rather than a container. Text is one (invalid) value."""
    if type(value) is float or type(value) is int or isinstance(value, (str, bytes)):
        return True
    return not isinstance(value, (Iterable, Sized)) or array_adapters.get_shape(value) == ()


# Columns


def open_columns(
    columns: dict[str, Any], has_times: bool, *, is_streaming: bool = False
) -> RawColumns:
    """Open each column, and check that their rows align. `has_times` applies to "x"."""
    opened, lengths, labeled, time_type = {}, {}, {}, None
    for name, column in columns.items():
        if has_times and name == "x":
            opened[name], time_type = open_column(column, name, has_times, is_streaming)
        else:
            opened[name], _ = open_column(column, name, False, is_streaming)
        # Two columns that share an iterator would each get only some of its values.
        if hasattr(type(column), "__next__"):
            if countOf(map(id, columns.values()), id(column)) > 1:
                raise ValueError(
                    f"{name} is an iterator that is passed twice. Convert it to a list."
                )
        elif (length := _get_length(column)) is not None:
            lengths[name] = length
        if not isinstance(column, _UNLABELED_TYPES):
            labeled[name] = column

    # An iterator has no length, so `iter_column_blocks` checks it as it is read.
    if len(set(lengths.values())) > 1:
        actual = ", ".join(f"{name} has {length}" for name, length in lengths.items())
        raise ValueError(f"Columns must have the same length, but {actual}.")
    if len(labeled) > 1:
        check_labels_match(labeled)
    return RawColumns(opened, 0, time_type)


def open_column(
    column: Any, name: str, has_times: bool = False, is_streaming: bool = False
) -> tuple[Iterable[Any], TimeType | None]:
    """Return the values of a container, and their type of time if exported as nanoseconds.

    With `is_streaming`, an array is exported one chunk at a time.
    """
    # A named tuple's attributes are only its fields, even if one is called "units".
    if type(column) in _UNLABELED_TYPES or isinstance(column, tuple):
        return column, None
    numbers = None if is_streaming else array_adapters.export_numeric_vector(column)
    if numbers:  # A plain array needs none of the checks below.
        return numbers, None
    array, mask = array_adapters.unwrap_array(column, name)
    _check_is_column(array, name)

    # A library's own export can truncate times, or turn them into plain integers.
    export = array_adapters.get_exporter(array.__class__)
    time_type = time_adapters.get_time_type(array) if has_times else None
    if time_type:
        export = time_adapters.export_nanoseconds
    elif export and not has_times and array_adapters.has_time_dtype(array):
        hint = time_adapters.get_time_conversion_hint(array)
        raise TypeError(f"{name} has dtype {array.dtype}. {hint}")

    if export and is_streaming and len(array) > CHUNK_SIZE:
        slices = array_adapters.iter_slices(array)
        values: Any = chain.from_iterable(_call_container_method(export, s, name) for s in slices)
    else:
        values = _call_container_method(export or iter, array, name)
    if mask is not None and array_adapters.get_shape(mask) != ():  # A scalar means "no mask".
        values = (None if is_masked else v for v, is_masked in zip(values, mask, strict=True))
    return values, time_type


def materialize_columns(raw: RawColumns) -> RawColumns:
    """Return all rows of `raw` as one block."""
    if all(map(_is_materialized, raw.columns.values())):
        return raw
    # Read by blocks, because list() of an infinite iterator would never return.
    columns: dict[str, list[Any]] = {name: [] for name in raw.columns}
    for block in iter_column_blocks(raw):
        for name, values in block.columns.items():
            columns[name] += values
    return RawColumns(columns, 0, raw.time_type)


def _is_materialized(column: object) -> bool:
    return isinstance(column, (list, tuple, range)) and _get_length(column) is not None


def iter_column_blocks(raw: RawColumns) -> Iterator[RawColumns]:
    """Yield blocks of CHUNK_SIZE rows. Columns advance together, so an infinite one is detected."""
    iterators = {name: iter(column) for name, column in raw.columns.items()}
    for start in count(0, CHUNK_SIZE):  # pragma: no branch
        columns = {name: tuple(islice(values, CHUNK_SIZE)) for name, values in iterators.items()}
        lengths = list(map(len, columns.values()))
        if min(lengths) < max(lengths):
            shortest_name = list(columns)[lengths.index(min(lengths))]
            raise make_length_mismatch_error(shortest_name, start + min(lengths))
        yield RawColumns(columns, start, raw.time_type)
        if lengths[0] < CHUNK_SIZE:
            return


def check_text_in_streams(columns: dict[str, Any], has_times: bool) -> None:
    """Apply `check_text_is_numeric` to whole columns, after a block or a row of them has failed."""
    for name, column in columns.items():
        # An iterator must not be consumed, and a range holds no text however long it is.
        can_scan = _get_length(column) and not isinstance(column, (Iterator, range))
        if can_scan and not (has_times and name == "x"):
            check_text_is_numeric(open_column(column, name)[0], name)


def make_length_mismatch_error(name: str, length: int) -> ValueError:
    return ValueError(
        f"Columns must have the same length, but {name} ended after {length} values "
        "and another column has more."
    )


def _check_is_column(column: object, name: str) -> None:
    shape = array_adapters.get_shape(column)
    if shape and len(shape) > 1:
        raise ValueError(
            f"{name} must be one-dimensional, but has shape {shape}. "
            'Pass one column, as in array[:, 0] or frame["name"].'
        )
    if shape and not isinstance(column, Mapping):  # A one-dimensional array.
        return
    if isinstance(column, (str, bytes, bytearray)):
        hint = "Pass a list of numbers, converting any text with float()."
    elif isinstance(column, Mapping):
        hint = "Pass its .keys() or its .values()."
    elif isinstance(column, Set) and not isinstance(column, MappingView):
        hint = "A set has no order to pair its values by. Pass a list."
    elif array_adapters.is_array_scalar(column) or not isinstance(column, (Iterable, Sized)):
        hint = "Pass an iterable of numbers, such as a list."
    else:
        return
    raise TypeError(f"{describe_value(column, name)}. {hint}")


def check_labels_match(columns: Mapping[str, Any]) -> None:
    """Raise if pairing the rows by position contradicts the columns' indexes or dict keys."""
    indexes, mappings = {}, {}
    for name, column in columns.items():
        index = array_adapters.get_index(column)
        if index is not None:
            indexes[name] = index
        elif isinstance(column, MappingView):  # Only a dict's views expose their mapping publicly.
            mappings[name] = getattr(column, "mapping", getattr(column, "_mapping", {}))
    for first, second in pairwise(indexes):
        if not array_adapters.are_indexes_equal(indexes[first], indexes[second]):
            raise ValueError(
                f"{first} and {second} have labels, and their indexes differ. Align them with "
                f'{first}.align({second}, join="inner") or xarray.align({first}, {second}), '
                "or pair them by position with .to_numpy()."
            )
    # Dicts with disjoint keys are accepted, so agreement is not transitive: compare every pair.
    for (first, a), (second, b) in combinations(mappings.items(), 2):
        if list(a) != list(b) and not a.keys().isdisjoint(b):
            raise ValueError(
                f"{first} and {second} come from mappings whose keys differ in value or order. "
                "Pair them by key, as in [a[key] for key in keys] and [b[key] for key in keys], "
                "or by position with list()."
            )


def _call_container_method(method: Callable[[Any], Any], container: object, name: str) -> Any:
    """Return method(container), adding the parameter's `name` to any conversion error."""
    try:
        return method(container)
    except (AttributeError, RuntimeError, TypeError) as error:
        raise TypeError(
            f"{name} ({type(container).__name__}) could not be iterated: {error}. "
            "Convert it to a list or a NumPy array."
        ) from error


def _get_length(column: Any) -> int | None:
    try:
        return len(column)
    except (OverflowError, TypeError):  # len() overflows for a very long range.
        return None


# Rows


def iter_row_blocks(rows: Any, names: Sequence[str], has_times: bool) -> Iterator[RawColumns]:
    """Transpose rows with one value for each of `names` into blocks of CHUNK_SIZE rows."""
    if isinstance(rows, Mapping) or array_adapters.is_data_frame(rows):
        raise TypeError(
            f"rows is a {type(rows).__name__}, which does not iterate over its rows. "
            "Pass its two columns to add_columns(), or a mapping's .items()."
        )
    array_adapters.unwrap_array(rows, "rows")  # Rejects units. Each row carries its own mask.
    if array_adapters.is_matrix(rows, len(names)):  # Iterating would create an array for each row.
        columns = {name: rows[:, index] for index, name in enumerate(names)}
        yield from iter_column_blocks(open_columns(columns, has_times, is_streaming=True))
        return
    if not isinstance(rows, (Iterable, Sized)):
        raise TypeError(f"{describe_value(rows, 'rows')}. Pass an iterable, such as a list.")
    iterator, width, start = _call_container_method(iter, rows, "rows"), len(names), 0
    while values := _flatten_rows(islice(iterator, CHUNK_SIZE), width, start):
        if array_adapters.is_pandas_series(values[1]):  # The row is (label, Series).
            raise ValueError("rows holds Series, as from iterrows(). Use itertuples(index=False).")
        yield RawColumns({name: values[i::width] for i, name in enumerate(names)}, start)
        start += CHUNK_SIZE


def _flatten_rows(rows: Iterator[Any], width: int, start: int) -> list[Any]:
    """Concatenate the rows. Each is copied on arrival, because a producer may reuse its list."""
    values: list[Any] = []
    validated_type = None  # Further sequences of this type need only a length check.
    for row in rows:
        if type(row) is validated_type and len(row) == width:
            values.extend(row)
        else:
            values.extend(_validate_row(row, f"rows[{start + len(values) // width}]", width))
            validated_type = type(row) if isinstance(row, Sequence) else None
    return values


def _validate_row(row: Any, location: str, width: int) -> tuple[Any, ...]:
    if isinstance(row, tuple) and getattr(row, "_fields", ())[:1] == ("Index",):
        raise ValueError(
            f"{location} starts with a pandas index, which would be used as x. Use "
            "itertuples(index=False), with weighted=True if a third column holds weights."
        )
    fields = array_adapters.get_record_fields(row)
    has_other_fields = fields and (len(fields) != width or fields[0] == "index")
    if isinstance(row, Mapping) or has_other_fields:
        raise TypeError(
            f"{location} is a {type(row).__name__} of {len(row)} named fields. "
            'Select the fields, as in ((row["x"], row["y"]) for row in rows).'
        )
    # Iterate over a record, because its tolist() turns nanosecond times into integers.
    # Any other row may be infinite, and four values show that it is too long.
    values = tuple(row if fields else islice(open_column(row, location)[0], 4))
    if len(values) == width:
        return values
    hint = "Expected (x, y), or with weighted=True (x, y, weight)."
    if len(values) == 3:
        hint = (
            "If the third is a weight, pass weighted=True. If the first is an index or an id, "
            "leave it out, as itertuples(index=False) does."
        )
    length = len(values) if len(values) < 4 else "4 or more"
    raise ValueError(f"{location} has length {length}. {hint}")
