"""The pickled state of results: versioned, and made of built-in values and the caller's labels.

The format is public, and every later release must load it. A state holds the arguments of the
result's constructor, which its class lists in `_STATE_FIELDS`. Each key is written out in this
module, so that renaming a private field cannot change the format.
"""

from collections.abc import Callable, Mapping
from datetime import tzinfo
from math import isfinite
from typing import Any, NamedTuple, TypeVar, get_args

from .._exact.affine import AffineFunction
from .._exact.column import Column
from .._exact.lazy_ratio import Rational
from .._exact.ratio import ZERO, Ratio
from .._exact.sums import Moments
from .._output_containers import Container, ContainerKind
from .._time_scale import KIND_DESCRIPTIONS, TimeScale
from .._validation.dataset import Points
from .._validation.error_model import CLASSICAL, ErrorKind, ErrorModel
from .._validation.options import validate_count

PublicType = TypeVar("PublicType", bound=type)

_VERSION = 1


def register_for_pickle(cls: PublicType) -> PublicType:
    """Decorate a result type, so that it pickles under its public name with a versioned state."""
    cls.__module__ = "simplereg"
    cls.__getstate__, cls.__setstate__ = _serialize, _deserialize  # type: ignore[assignment, attr-defined, method-assign]
    return cls


def _serialize(result: object) -> dict[str, object]:
    names = getattr(result, "_STATE_FIELDS", ())
    state: dict[str, object] = {"version": _VERSION}
    for name in names:
        state[name] = _CODECS[name].encode(getattr(result, f"_{name}"))
    return state


def _deserialize(result: Any, state: Any) -> None:
    names, type_name = getattr(result, "_STATE_FIELDS", ()), type(result).__name__
    version = state.get("version") if isinstance(state, Mapping) else None
    if type(version) is int and version > _VERSION:
        raise ValueError(
            f"The pickled {type_name} has format version {version}, and this release reads "
            f"versions up to {_VERSION}. Upgrade simplereg-stats."
        )
    try:
        _require(version == _VERSION and set(state) == {"version", *names}, "version or keys")
        if names:
            arguments = {name: _CODECS[name].decode(state[name]) for name in names}
            result.__init__(**arguments)
            _check_arguments_agree(arguments, result.n)
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise ValueError(f"The pickled {type_name} is invalid: {error!r}. Fit it again.") from error


def _check_arguments_agree(arguments: dict[str, Any], n: int) -> None:
    points, model = arguments.get("points"), arguments.get("error_model", CLASSICAL)
    # Only a stream's line has no points, and it has one of these two models.
    _require(
        points or model == CLASSICAL or not model.has_standard_errors, "kind of standard error"
    )
    _require((model.lags or 0) < n, "lags")
    if "line" in arguments:  # The constructor took a stored line, so it did not check x.
        _require(arguments["points"].x.find_constant() is None, "constant x")


def _require(condition: object, field: str) -> None:
    if not condition:
        raise ValueError(f"invalid {field}")


def _encode_ratio(number: Rational) -> tuple[int, int]:
    return number.compute_exact().as_integer_ratio()


def _decode_ratio(state: Any, is_positive: bool = False) -> Ratio:
    numerator, denominator = state
    _require(type(numerator) is int is type(denominator) and denominator > 0, "ratio")
    _require(numerator > 0 or not is_positive, "sign")
    return Ratio(numerator, denominator)


def _decode_flag(state: Any) -> Any:
    _require(type(state) is bool, "flag")
    return state


def _encode_time_scale(time_scale: TimeScale | None) -> object:
    return time_scale and {
        "unit": time_scale.unit,
        "kind": time_scale.kind,
        "zone": time_scale.zone,
    }


def _decode_time_scale(state: Any) -> TimeScale | None:
    if state is None:
        return None
    unit, kind, zone = state["unit"], state["kind"], state["zone"]
    _require(type(unit) is int and unit > 0 and kind in KIND_DESCRIPTIONS, "time scale")
    _require(zone is None or (kind == "aware" and isinstance(zone, tzinfo)), "time zone")
    return TimeScale(unit, kind, zone)


def _encode_error_model(model: ErrorModel) -> object:
    weight = model.common_weight
    kind = "".join(model.kind)  # The caller may have passed a subclass of str.
    return {"kind": kind, "lags": model.lags, "weight": weight and _encode_ratio(weight)}


def _decode_error_model(state: Any) -> ErrorModel:
    _require(state["kind"] in get_args(ErrorKind), "kind of standard error")
    lags = validate_count(state["lags"], "lags", 0) if state["kind"] == "newey-west" else None
    weight = None if state["weight"] is None else _decode_ratio(state["weight"], is_positive=True)
    return ErrorModel(state["kind"], lags, weight)


def _encode_moments(m: Moments) -> object:
    return {
        "n": m.n,
        "is_weighted": m.is_weighted,
        "total_weight": _encode_ratio(m.total_weight),
        "x_mean": _encode_ratio(m.x_mean),
        "y_mean": _encode_ratio(m.y_mean),
        "sxx": _encode_ratio(m.sxx),
        "sxy": _encode_ratio(m.sxy),
        "syy": _encode_ratio(m.syy),
    }


def _decode_moments(state: Any) -> Moments:
    keys = "total_weight", "x_mean", "y_mean", "sxx", "sxy", "syy"
    ratios = [_decode_ratio(state[key]) for key in keys]
    m = Moments(state["n"], _decode_flag(state["is_weighted"]), *ratios)
    is_semidefinite = not (m.sxx < 0 or m.syy < 0 or m.sxx * m.syy < m.sxy * m.sxy)
    _require(type(m.n) is int and m.n > 0 and m.total_weight > 0 and is_semidefinite, "moments")
    return m


def _encode_line(line: AffineFunction) -> object:
    return {
        "intercept": _encode_ratio(line.compute_intercept()),
        "slope": _encode_ratio(line.slope),
    }


def _decode_line(state: Any) -> AffineFunction:
    return AffineFunction(ZERO, _decode_ratio(state["intercept"]), _decode_ratio(state["slope"]))


def _encode_column(column: Column | None) -> object:
    return column and {"values": column.to_tuple(), "denominator": column.denominator}


def _decode_column(state: Any) -> Column:
    values, denominator = state["values"], _decode_ratio((1, state["denominator"])).denominator
    if set(map(type, values)) == {int}:
        return Column.from_integers(values, denominator)
    _require(set(map(type, values)) == {float} and all(map(isfinite, values)), "values")
    _require(denominator == 1, "denominator")
    return Column.from_floats(values)


def _encode_container(container: Container) -> object:
    return {"kind": container.kind, "row_labels": container.row_labels, "name": container.name}


def _decode_container(state: Any, row_count: int) -> Container:
    _require(set(state) == {"kind", "row_labels", "name"}, "container keys")
    kind, row_labels, name = state["kind"], state["row_labels"], state["name"]
    _require(kind in (None, *get_args(ContainerKind)) and isinstance(name, str | None), "container")
    _require(row_labels.size == row_count if kind == "pandas" else row_labels is None, "row labels")
    return Container(kind, row_labels, name)


def _encode_points(points: Points) -> object:
    return {
        "x": _encode_column(points.x),
        "y": _encode_column(points.y),
        "weights": _encode_column(points.weights),
        "dropped": points.dropped_indices,
        "time_scale": _encode_time_scale(points.time_scale),
        "x_container": _encode_container(points.x_container),
        "y_container": _encode_container(points.y_container),
    }


def _decode_points(state: Any) -> Points:
    x, y, dropped = _decode_column(state["x"]), _decode_column(state["y"]), tuple(state["dropped"])
    weights = None if state["weights"] is None else _decode_column(state["weights"])
    row_count = x.length + len(dropped)
    _require(x.length == y.length == (weights or x).length, "column lengths")
    _require(not weights or min(weights.to_tuple()) >= 0, "weights")
    is_in_range = all(type(index) is int and 0 <= index < row_count for index in dropped)
    _require(is_in_range and list(dropped) == sorted(set(dropped)), "dropped rows")
    containers = [
        _decode_container(state[key], row_count) for key in ("x_container", "y_container")
    ]
    return Points(x, y, weights, dropped, _decode_time_scale(state["time_scale"]), *containers)


class _Codec(NamedTuple):
    """The conversions of one constructor argument to and from its stored value."""

    encode: Callable[[Any], object]
    decode: Callable[[Any], object]


_CODECS = {
    "error_model": _Codec(_encode_error_model, _decode_error_model),
    "error_ratio": _Codec(_encode_ratio, lambda state: _decode_ratio(state, is_positive=True)),
    "is_unique": _Codec(bool, _decode_flag),
    "line": _Codec(_encode_line, _decode_line),
    "moments": _Codec(_encode_moments, _decode_moments),
    "points": _Codec(_encode_points, _decode_points),
    "through_origin": _Codec(bool, _decode_flag),
    "time_scale": _Codec(_encode_time_scale, _decode_time_scale),
}
