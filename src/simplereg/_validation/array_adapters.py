"""The only module that knows the containers and scalars of other libraries.

Standard protocols do not suffice: pandas, polars and pyarrow columns have no buffer, and
`numpy.asarray` rounds nullable integers.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence, Sized
from datetime import UTC, date, datetime, timedelta, tzinfo
from functools import lru_cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, overload

from .._exact.column import CHUNK_SIZE
from .._exact.ratio import Ratio
from .._time_scale import DAY, MICROSECOND, SECOND, TimeKind

# These libraries' arrays export the values that iteration yields, with None for masked ones.
# Any other container, including a subclass defined elsewhere, is iterated.
_TRUSTED_LIBRARIES = frozenset({"array", "numpy", "pandas", "polars", "pyarrow", "torch"})
# The NumPy scalar types that convert exactly. The general conversion is 8× slower.
_NUMPY_SCALAR_TYPES: dict[str, type] = {
    **{f"{sign}int{bits}": int for sign in ("", "u") for bits in (8, 16, 32, 64)},
    **{f"float{bits}": float for bits in (16, 32, 64)},
}
# The nanoseconds in each time unit, by its name in NumPy, pandas, polars and pyarrow.
_TICK_LENGTHS: dict[str, int | Ratio] = {
    "W": 7 * DAY,
    "D": DAY,
    "h": 3600 * SECOND,
    "m": 60 * SECOND,
    "s": SECOND,
    "ms": 10**6,
    "us": MICROSECOND,
    "ns": 1,
    "ps": Ratio(1, 10**3),
    "fs": Ratio(1, 10**6),
    "as": Ratio(1, 10**9),
}
_NAT_TICKS = -(2**63)  # NumPy's representation of NaT.

ContainerKind = Literal["numpy", "pandas", "polars"]
# The kind of container returned for each class of column, by its library and its name.
_CONTAINER_KINDS: dict[tuple[str, str], ContainerKind] = {
    ("pandas", "Series"): "pandas",
    ("polars", "Series"): "polars",
    ("numpy", "ndarray"): "numpy",
    ("pandas", "Index"): "numpy",
    ("xarray", "DataArray"): "numpy",
}


class TimeType(NamedTuple):
    """The kind of time in an array that stores integer ticks."""

    kind: TimeKind
    zone: tzinfo | str | None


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


# Output


def get_container(column: Any) -> Container:
    if not (kind := _get_container_kind(column.__class__)):
        native = _to_native(column)
        return TUPLE_CONTAINER if native is column else get_container(native)
    name = getattr(column, "name", None)
    # A view keeps its own name if the caller renames the index later.
    row_labels = column.index.view() if kind == "pandas" else None
    return Container(kind, row_labels, None if name is None else str(name) or None)


def build_container(rows: tuple[float, ...], container: Container) -> Any:
    """Return `rows` in a new container of the caller's kind. Only that library is imported."""
    if not container.kind:
        return rows
    library = import_module(container.kind)
    if container.kind == "polars":
        return library.Series(values=rows, dtype=library.Float64).fill_nan(None)
    array = import_module("numpy").array(rows, "float64")
    if container.kind == "numpy":
        return array
    return library.Series(array, container.row_labels.view(), copy=False)


def make_row_getter(rows: Any) -> Callable[[], Any]:
    """Return a function that gives `rows` in a form through which they cannot be modified."""
    kind = _get_container_kind(rows.__class__)
    if kind == "pandas":  # A read-only Series would make any frame that stores it read-only.
        return lambda: rows.copy()
    if kind == "numpy":  # A view of bytes can never be made writable.
        rows = import_module("numpy").frombuffer(rows.tobytes())
    return lambda: rows[:]  # Tuples are immutable, and polars copies on write.


@lru_cache(maxsize=256)
def _get_container_kind(column_type: type) -> ContainerKind | None:
    keys = ((base.__module__.partition(".")[0], base.__name__) for base in column_type.__mro__)
    return next(filter(None, map(_CONTAINER_KINDS.get, keys)), None)


# Inspection


def _is_trusted(value_type: type) -> bool:
    return value_type.__module__.partition(".")[0] in _TRUSTED_LIBRARIES


def _get_declared_attribute(value: object, name: str) -> Any:
    """Return attribute `name` of `value`, or None.

    Bypasses `__getattr__`, which pandas uses to expose index labels.
    """
    if not hasattr(type(value), "__getattr__"):
        return getattr(value, name, None)  # 4× faster than catching AttributeError.
    try:
        return object.__getattribute__(value, name)
    except AttributeError:
        return None


def get_shape(value: object) -> tuple[int, ...] | None:
    shape = _get_declared_attribute(value, "shape")
    return tuple(shape) if isinstance(shape, tuple) else None


def get_dtype_kind(value: object) -> str | None:
    """Return NumPy's character code: "M" for times, "m" for durations, "c" for complex numbers."""
    return getattr(_get_declared_attribute(value, "dtype"), "kind", None)


def has_time_dtype(value: object) -> bool:
    return get_dtype_kind(value) in ("m", "M")


def export_numeric_vector(value: Any) -> list[Any] | None:
    """Return the values of a trusted, unmasked, one-dimensional array of numbers, or else None."""
    kind = _get_unmasked_array_kind(value.__class__)
    if kind == "polars":
        return value.to_list() if value.dtype.is_numeric() else None
    return value.tolist() if kind and value.dtype.kind in "fiu" and value.ndim == 1 else None


@lru_cache(maxsize=256)
def _get_unmasked_array_kind(value_type: type) -> ContainerKind | None:
    is_unmasked = _is_trusted(value_type) and not hasattr(value_type, "baseclass")
    return _get_container_kind(value_type) if is_unmasked else None


def is_array_scalar(value: object) -> bool:
    """Return whether `value` is a library's scalar or zero-dimensional array."""
    return get_shape(value) == () or hasattr(type(value), "as_py")


def is_data_frame(value: object) -> bool:
    return bool(get_shape(value)) and _get_declared_attribute(value, "columns") is not None


def is_matrix(value: Any, column_count: int) -> bool:
    """Return whether `value` is an array whose `column_count` columns can be sliced."""
    shape = get_shape(value) or ()
    return shape[1:] == (column_count,) and get_exporter(value.__class__) is not None


def is_pandas_series(value: object) -> bool:
    return hasattr(type(value), "iloc")


def get_record_fields(row: object) -> tuple[str, ...] | None:
    """Return the field names if `row` is a NumPy record."""
    return getattr(_get_declared_attribute(row, "dtype"), "names", None)


def get_index(column: Any) -> Any:
    """Return the pandas Index that labels the rows of a pandas or xarray column, or None."""
    if is_pandas_series(column := _to_native(column)):
        return column.index
    has_coordinate = hasattr(type(column), "xindexes") and column.dims[0] in column.coords
    return column.coords[column.dims[0]].to_index() if has_coordinate else None


def are_indexes_equal(first: Any, second: Any) -> bool:
    # Equal labels can have different dtypes, as after convert_dtypes().
    return bool(first.equals(second) or first.astype(object).equals(second.astype(object)))


# Numbers


def unwrap_array(array: Any, location: str) -> tuple[Any, Any]:
    """Return the data inside any labels or mask, and that mask. Reject units and lazy arrays."""
    if _is_trusted(type(array)):
        if hasattr(type(array), "baseclass"):  # A NumPy mask can wrap another library's array.
            unwrap_array(array.data, location)
        return _unwrap_arrow_extension(array, location), None
    if (native := _to_native(array)) is not array:
        return unwrap_array(native, location)
    for name in "unit", "units":
        if (unit := _get_declared_attribute(array, name)) is not None:
            raise TypeError(
                f"{location} has a unit ({str(unit) or 'dimensionless'}), which a fit cannot keep. "
                "Pass the magnitudes in one unit of your choice: .m_as(unit) in pint, "
                ".to_value(unit) in unyt and astropy, after .quantity for a table's column."
            )
    is_xarray = _get_declared_attribute(array, "dims") is not None
    if is_xarray and (data := _get_declared_attribute(array, "data")) is not None:
        return unwrap_array(data, location)  # xarray's to_numpy() would drop a unit.
    if _get_declared_attribute(array, "__dask_graph__") and not isinstance(array, Mapping):
        raise TypeError(f"{location} is lazy ({type(array).__name__}). Call its .compute() first.")
    mask = _get_declared_attribute(array, "mask")
    if not (isinstance(mask, Sized) or get_shape(mask) == ()):  # `mask` may be a method.
        return array, None
    data = _get_declared_attribute(array, "unmasked")
    if data is None or type(data) is type(array):
        return array, mask
    return unwrap_array(data, location)[0], mask


def _to_native(column: Any) -> Any:
    """Return the column that a narwhals Series wraps, and any other object unchanged."""
    is_narwhals = type(column).__module__.startswith("narwhals.")
    return column.to_native() if is_narwhals and hasattr(column, "to_native") else column


def _unwrap_arrow_extension(array: Any, location: str) -> Any:
    """Reject pandas periods, which other libraries export as ordinals. Unwrap other extensions."""
    dtype = _get_declared_attribute(array, "dtype")
    is_polars_extension = hasattr(dtype, "ext_name")
    arrow_type = (
        getattr(array, "type", None) if dtype is None else getattr(dtype, "pyarrow_dtype", None)
    )
    name = dtype.ext_name() if is_polars_extension else getattr(arrow_type, "extension_name", None)
    if name == "pandas.period":
        raise TypeError(
            f"{location} holds pandas periods in an Arrow extension type. Read them with "
            "pandas.read_parquet() and its default dtypes, convert them with .dt.to_timestamp(), "
            'and give the slope a unit, as in per="day".'
        )
    # The export of a polars extension would drop the nanoseconds of its storage.
    return array.ext.storage() if is_polars_extension else array


def unwrap_scalar(value: Any, location: str) -> Any:
    """Convert a trusted library's scalar to a Python value, and return others unchanged.

    NumPy's times are not converted, because those finer than a microsecond become integers.
    """
    data, mask = unwrap_array(value, location)
    if not _is_trusted(type(data)):
        return value
    if type(data).__name__ == "NAType":
        return None
    if not (is_array_scalar(data) and (export := get_exporter(data.__class__))):
        return value
    if mask or has_time_dtype(data):
        return None if mask else data
    value = export(data)
    if _is_trusted(type(value)) and hasattr(value, "as_integer_ratio"):  # A NumPy long double.
        return Ratio(*value.as_integer_ratio()) if abs(value) < float("inf") else float(value)
    return value


@lru_cache(maxsize=256)
def get_exporter(array_type: type) -> Callable[[Any], Any] | None:
    """Return the method that converts a trusted array or scalar to Python values."""
    names = ("tolist", "to_list", "to_pylist", "as_py") if _is_trusted(array_type) else ()
    return next((getattr(array_type, name) for name in names if hasattr(array_type, name)), None)


def get_builtin_type(scalar_type: type) -> type | None:
    """Return `int` or `float` for a NumPy scalar type that converts to it exactly."""
    return (
        _NUMPY_SCALAR_TYPES.get(scalar_type.__name__) if scalar_type.__module__ == "numpy" else None
    )


def iter_slices(array: Any) -> Iterator[Any]:
    """Yield consecutive slices of a trusted array, each of at most CHUNK_SIZE rows."""
    indexer = array.iloc if is_pandas_series(array) else array
    return (indexer[start : start + CHUNK_SIZE] for start in range(0, len(array), CHUNK_SIZE))


# Times


def get_time_type(array: object) -> TimeType | None:
    """Return the type of time in an array or a NumPy scalar that stores integer ticks."""
    if not _is_trusted(type(array)):
        return None
    dtype = _get_declared_attribute(array, "dtype")
    if arrow_type := _get_arrow_time_type(array):
        is_duration, zone = not hasattr(arrow_type, "tz"), getattr(arrow_type, "tz", None)
    elif hasattr(dtype, "time_unit"):  # polars
        is_duration, zone = not hasattr(dtype, "time_zone"), getattr(dtype, "time_zone", None)
    elif has_time_dtype(array):
        arrow_type = getattr(dtype, "pyarrow_dtype", None)
        is_arrow_date = arrow_type is not None and not hasattr(arrow_type, "unit")
        if is_arrow_date or hasattr(dtype, "fill_value"):  # These and sparse times export exactly.
            return None
        is_duration, zone = dtype.kind == "m", getattr(arrow_type or dtype, "tz", None)
    else:
        return None
    return TimeType("duration" if is_duration else "naive" if zone is None else "aware", zone)


def resolve_zone(zone: tzinfo | str | None) -> tzinfo | None:
    """Convert the zone of another library, or its name, to a standard-library `tzinfo`."""
    name = zone if isinstance(zone, str) else getattr(zone, "zone", getattr(zone, "key", None))
    if not name:
        return zone  # type: ignore[return-value]
    from zoneinfo import ZoneInfo  # Deferred, to keep `import simplereg` fast.

    try:
        return datetime.strptime(name, "%z").tzinfo if name[0] in "+-" else ZoneInfo(name)
    except (KeyError, ValueError):  # Arrow accepts any name, such as "utc". Only display uses it.
        return UTC if isinstance(zone, str) else zone


def export_nanoseconds(array: Any) -> list[Any]:
    """Return an array's times as nanoseconds, which conversion to `datetime` would truncate."""
    if arrow_type := _get_arrow_time_type(array):
        ticks, length = array.cast("int64").to_pylist(), _TICK_LENGTHS[arrow_type.unit]
    elif hasattr(array.dtype, "time_unit"):  # polars
        ticks, length = array.to_physical().to_list(), _TICK_LENGTHS[array.dtype.time_unit]
    else:
        if hasattr(type(array), "to_numpy"):  # Given a NumPy dtype, pandas converts to UTC.
            array = array.__array__(getattr(array.dtype, "numpy_dtype", None) or array.dtype.base)
        ticks, length = _export_numpy_ticks(array)
    return [None if count is None or count == _NAT_TICKS else count * length for count in ticks]


def is_pandas_time_type(value_type: type) -> bool:
    return _is_trusted(value_type) and value_type.__name__ in ("Timestamp", "Timedelta")


def export_pandas_times(times: Sequence[Any]) -> list[int]:
    """Return nanoseconds. Raise TypeError if only some have a zone, or OverflowError if distant."""
    zones = [time.tzinfo for time in times] if isinstance(times[0], datetime) else []
    if 0 < zones.count(None) < len(zones):
        raise TypeError("Aware and naive times are mixed.")
    return [time.value for time in times]


def to_numpy_time(time: date | timedelta) -> Any:
    """Return a pandas time or duration, which has nanoseconds, as NumPy's. Otherwise None."""
    return time.to_numpy() if hasattr(time, "to_numpy") else None


def get_time_conversion_hint(value: object) -> str | None:
    """Return how to convert a time-like value that is not accepted where it was passed."""
    class_names = {base.__name__ for base in type(value).__mro__}
    if "Period" in class_names:
        return (
            "Convert periods with .to_timestamp(), or a Series of them with .dt.to_timestamp(), "
            'and give the slope a unit, as in per="day".'
        )
    if "Arrow" in class_names:  # From the `arrow` package.
        return 'Pass its .datetime, and give the slope a unit, as in per="day".'
    if type(value).__module__.startswith("cftime"):
        return (
            "cftime calendars have no common unit. Pass decimal years without per=, as from "
            ".dt.decimal_year on an xarray DataArray of these dates."
        )
    if "time" in class_names:
        return 'Add a date with datetime.combine(), and give the slope a unit, as in per="hour".'
    if has_time_dtype(value) or isinstance(value, (date, timedelta)):
        day = 'np.timedelta64(1, "D")' if has_time_dtype(value) else "timedelta(days=1)"
        return (
            'Times can be x where per= gives the slope a unit, as in fit(x, y, per="day"). '
            f"Anywhere else, convert them to numbers, as in (t - t0) / {day}."
        )
    return None


def _export_numpy_ticks(array: Any) -> tuple[list[Any], int | Ratio]:
    """Return the integers of a NumPy time array, and the nanoseconds in one tick."""
    unit = array.dtype.str.partition("[")[2].rstrip("]")  # As in <M8[10ms].
    name = unit.lstrip("0123456789")
    if name not in _TICK_LENGTHS and array.dtype.kind == "M":  # A month or year means its start.
        return _export_numpy_ticks(array.astype("datetime64[D]"))
    ticks = array.astype("int64").reshape(-1).tolist()
    if name not in _TICK_LENGTHS and set(ticks) - {_NAT_TICKS}:  # timedelta64("NaT") has no unit.
        raise ValueError(f"{array.dtype} has no fixed length. Convert it to days or a finer unit.")
    return ticks, _TICK_LENGTHS.get(name, 1) * int(unit.removesuffix(name) or 1)


def _get_arrow_time_type(array: Any) -> Any:
    """Return the type of a pyarrow array of timestamps or durations, or None."""
    arrow_type = array.type if hasattr(type(array), "to_pylist") else None
    return arrow_type if str(arrow_type).startswith(("timestamp", "duration")) else None
