"""Input from other libraries: the inspection of their arrays and scalars, and export of numbers.

Standard protocols do not suffice: pandas, polars and pyarrow columns have no buffer, and
`numpy.asarray` rounds nullable integers.
"""

from collections.abc import Callable, Iterator, Mapping, Sized
from functools import lru_cache
from typing import Any

from .._exact.column import CHUNK_SIZE
from .._exact.ratio import Ratio
from .._output_containers import ContainerKind, get_container_kind, to_native

# These libraries' arrays export the values that iteration yields, with None for masked ones.
# Any other container, including a subclass defined elsewhere, is iterated.
_EXACT_EXPORT_LIBRARIES = frozenset({"array", "numpy", "pandas", "polars", "pyarrow", "torch"})
# The NumPy scalar types that convert exactly.
_NUMPY_SCALAR_TYPES: dict[str, type] = {
    **{f"{sign}int{bits}": int for sign in ("", "u") for bits in (8, 16, 32, 64)},
    **{f"float{bits}": float for bits in (16, 32, 64)},
}

# Inspection


def has_exact_export(value_type: type) -> bool:
    return value_type.__module__.partition(".")[0] in _EXACT_EXPORT_LIBRARIES


def get_declared_attribute(value: object, name: str) -> Any:
    """Return attribute `name` of `value`, or None.

    Bypasses `__getattr__`, which pandas uses to expose index labels.
    """
    # Catching AttributeError instead makes a small fit of two iterators 1.15× slower.
    if not hasattr(type(value), "__getattr__"):
        return getattr(value, name, None)
    try:
        return object.__getattribute__(value, name)
    except AttributeError:
        return None


def get_shape(value: object) -> tuple[int, ...] | None:
    shape = get_declared_attribute(value, "shape")
    return tuple(shape) if isinstance(shape, tuple) else None


def get_dtype_kind(value: object) -> str | None:
    """Return NumPy's character code: "M" for times, "m" for durations, "c" for complex numbers."""
    return getattr(get_declared_attribute(value, "dtype"), "kind", None)


def has_time_dtype(value: object) -> bool:
    return get_dtype_kind(value) in ("m", "M")


def export_numeric_vector(value: Any) -> list[Any] | None:
    """Return the values of an unmasked, one-dimensional array of numbers, or else None."""
    kind = _get_unmasked_array_kind(value.__class__)
    if kind == "polars":
        return value.to_list() if value.dtype.is_numeric() else None
    return value.tolist() if kind and value.dtype.kind in "fiu" and value.ndim == 1 else None


@lru_cache(maxsize=256)
def _get_unmasked_array_kind(value_type: type) -> ContainerKind | None:
    is_unmasked = has_exact_export(value_type) and not hasattr(value_type, "baseclass")
    return get_container_kind(value_type) if is_unmasked else None


def is_array_scalar(value: object) -> bool:
    """Return whether `value` is a library's scalar or zero-dimensional array."""
    return get_shape(value) == () or hasattr(type(value), "as_py")


def is_data_frame(value: object) -> bool:
    return bool(get_shape(value)) and get_declared_attribute(value, "columns") is not None


def is_matrix(value: Any, column_count: int) -> bool:
    """Return whether `value` is an array whose `column_count` columns can be sliced."""
    shape = get_shape(value) or ()
    return shape[1:] == (column_count,) and get_exporter(value.__class__) is not None


def is_pandas_series(value: object) -> bool:
    return hasattr(type(value), "iloc")


def get_record_fields(row: object) -> tuple[str, ...] | None:
    """Return the field names if `row` is a NumPy record."""
    return getattr(get_declared_attribute(row, "dtype"), "names", None)


def get_index(column: Any) -> Any:
    """Return the pandas Index that labels the rows of a pandas or xarray column, or None."""
    column = to_native(column)
    if is_pandas_series(column):
        return column.index
    has_coordinate = hasattr(type(column), "xindexes") and column.dims[0] in column.coords
    return column.coords[column.dims[0]].to_index() if has_coordinate else None


def are_indexes_equal(first: Any, second: Any) -> bool:
    # Equal labels can have different dtypes, as after convert_dtypes().
    return bool(first.equals(second) or first.astype(object).equals(second.astype(object)))


# Numbers


def unwrap_array(array: Any, location: str) -> tuple[Any, Any]:
    """Return the data inside any labels or mask, and that mask. Reject units and lazy arrays."""
    if has_exact_export(type(array)):
        if hasattr(type(array), "baseclass"):  # A NumPy mask can wrap another library's array.
            unwrap_array(array.data, location)
        return _unwrap_arrow_extension(array, location), None
    native = to_native(array)
    if native is not array:
        return unwrap_array(native, location)
    for name in "unit", "units":
        unit = get_declared_attribute(array, name)
        if unit is not None:
            raise TypeError(
                f"{location} has a unit ({str(unit) or 'dimensionless'}), which a fit cannot keep. "
                "Pass the magnitudes in one unit of your choice: .m_as(unit) in pint, "
                ".to_value(unit) in unyt and astropy, after .quantity for a table's column."
            )
    is_xarray = get_declared_attribute(array, "dims") is not None
    if is_xarray and get_declared_attribute(array, "data") is not None:
        return unwrap_array(array.data, location)  # xarray's to_numpy() would drop a unit.
    if get_declared_attribute(array, "__dask_graph__") and not isinstance(array, Mapping):
        raise TypeError(f"{location} is lazy ({type(array).__name__}). Call its .compute() first.")

    # Only astropy's masked arrays and subclasses of NumPy's remain to be unwrapped.
    mask = get_declared_attribute(array, "mask")
    if not (isinstance(mask, Sized) or get_shape(mask) == ()):  # `mask` may be a method.
        return array, None
    data = get_declared_attribute(array, "unmasked")
    if data is None or type(data) is type(array):
        return array, mask
    return unwrap_array(data, location)[0], mask


def _unwrap_arrow_extension(array: Any, location: str) -> Any:
    """Reject pandas periods, which other libraries export as ordinals. Unwrap other extensions."""
    dtype = get_declared_attribute(array, "dtype")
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
    """Convert a scalar with an exact export to a Python value, and return others unchanged.

    NumPy's times are not converted, because those finer than a microsecond become integers.
    """
    data, mask = unwrap_array(value, location)
    if not has_exact_export(type(data)):
        return value
    if type(data).__name__ == "NAType":
        return None
    export = get_exporter(data.__class__)
    if not export or not is_array_scalar(data):
        return value
    if mask or has_time_dtype(data):
        return None if mask else data
    value = export(data)
    if has_exact_export(type(value)) and hasattr(value, "as_integer_ratio"):  # A NumPy long double.
        return Ratio(*value.as_integer_ratio()) if abs(value) < float("inf") else float(value)
    return value


@lru_cache(maxsize=256)
def get_exporter(array_type: type) -> Callable[[Any], Any] | None:
    """Return the method that converts an array or a scalar to Python values exactly, or None."""
    names = ("tolist", "to_list", "to_pylist", "as_py") if has_exact_export(array_type) else ()
    return next((getattr(array_type, name) for name in names if hasattr(array_type, name)), None)


def get_builtin_type(scalar_type: type) -> type | None:
    """Return `int` or `float` for a NumPy scalar type that converts to it exactly."""
    if scalar_type.__module__ != "numpy":
        return None
    return _NUMPY_SCALAR_TYPES.get(scalar_type.__name__)


def iter_slices(array: Any) -> Iterator[Any]:
    """Yield consecutive slices of an array, each of at most CHUNK_SIZE rows."""
    indexer = array.iloc if is_pandas_series(array) else array
    return (indexer[start : start + CHUNK_SIZE] for start in range(0, len(array), CHUNK_SIZE))
