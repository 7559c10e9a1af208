"""Per-row results, in the kind of container that the caller passed."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from importlib import import_module
from itertools import islice
from math import nan
from operator import getitem
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, overload

ContainerKind = Literal["numpy", "pandas", "polars"]
# The kind of container returned for each class of column, by its library and its name.
_CONTAINER_KINDS: dict[tuple[str, str], ContainerKind] = {
    ("pandas", "Series"): "pandas",
    ("polars", "Series"): "polars",
    ("numpy", "ndarray"): "numpy",
    ("pandas", "Index"): "numpy",
    ("xarray", "DataArray"): "numpy",
}


class Container(NamedTuple):
    """What a result keeps of a column's container. A `kind` of None stands for a tuple."""

    kind: ContainerKind | None = None
    row_labels: Any = None  # The index of a pandas Series.
    name: str | None = None


TUPLE_CONTAINER = Container()


class FloatColumn(Any):  # type: ignore[misc]
    """For type checkers: a tuple, an array or a Series of floats, and compatible with each."""

    if TYPE_CHECKING:

        def __iter__(self) -> Iterator[float]: ...
        @overload
        def __getitem__(self, key: int) -> float: ...
        @overload
        def __getitem__(self, key: Any) -> Any: ...
        def __getitem__(self, key: Any) -> Any: ...
        def __mul__(self, other: Any) -> Any: ...

        __add__ = __sub__ = __truediv__ = __pow__ = __lt__ = __le__ = __gt__ = __ge__ = __mul__


def get_container(column: Any) -> Container:
    kind = get_container_kind(column.__class__)
    if not kind:
        native = to_native(column)
        return TUPLE_CONTAINER if native is column else get_container(native)
    name = getattr(column, "name", None)
    if name is not None:
        name = str(name) or None
    # A view keeps its own name if the caller renames the index later.
    row_labels = column.index.view() if kind == "pandas" else None
    return Container(kind, row_labels, name)


def build_output(
    results: Iterable[float], dropped_indices: Sequence[int], container: Container
) -> Any:
    """Return `results` in a new container, with nan at each of the sorted `dropped_indices`."""
    rows = tuple(results)
    if dropped_indices:
        rows = _insert_nan_at_indices(rows, dropped_indices)
    if not container.kind:
        return rows
    library = import_module(container.kind)  # Only the caller's own library is imported.
    if container.kind == "polars":
        return library.Series(values=rows, dtype=library.Float64).fill_nan(None)
    array = import_module("numpy").array(rows, "float64")
    if container.kind == "numpy":
        return array
    return library.Series(array, container.row_labels.view(), copy=False)


def _insert_nan_at_indices(values: Sequence[float], indices: Sequence[int]) -> tuple[float, ...]:
    remaining = iter(values)
    rows: list[float] = []
    for index in indices:
        rows += islice(remaining, index - len(rows))
        rows.append(nan)
    return (*rows, *remaining)


def make_row_getter(rows: Any) -> Callable[[], Any]:
    """Return a function that gives `rows` in a form through which they cannot be modified."""
    kind = get_container_kind(rows.__class__)
    if kind == "pandas":  # A read-only Series would make any frame that stores it read-only.
        return lambda: rows.copy()
    if kind == "numpy":  # A view of bytes can never be made writable.
        rows = import_module("numpy").frombuffer(rows.tobytes())
    # A slice is safe: a tuple is immutable, and polars copies on write.
    return partial(getitem, rows, slice(None))


@lru_cache(maxsize=256)
def get_container_kind(column_type: type) -> ContainerKind | None:
    keys = ((base.__module__.partition(".")[0], base.__name__) for base in column_type.__mro__)
    return next(filter(None, map(_CONTAINER_KINDS.get, keys)), None)


def to_native(column: Any) -> Any:
    """Return the column that a narwhals Series wraps, and any other object unchanged."""
    is_narwhals = type(column).__module__.startswith("narwhals.")
    return column.to_native() if is_narwhals and hasattr(column, "to_native") else column
