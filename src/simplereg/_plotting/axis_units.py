"""The map from a line's x to the coordinates of an x axis that may already hold other plots."""

from datetime import datetime, timedelta, timezone, tzinfo
from math import floor, isfinite
from typing import Any, NamedTuple
from warnings import warn

from .._exact.affine import AffineFunction
from .._exact.column import Column
from .._exact.ratio import ONE, ZERO, Ratio
from .._formatting import LocationScale, choose_decimal_origin, format_shifted_x
from .._time_scale import DAY, KIND_DESCRIPTIONS, MICROSECOND, SECOND, TimeKind, TimeScale
from .._validation.array_adapters import get_dtype_kind
from .._validation.dataset import Points
from .labels import label_axis

_MIN_DATE_AXIS_SPAN = SECOND // 100  # Below this, matplotlib warns that its dates lack precision.
_DATE_HINT = "Draw the fit first on the same Axes, or pass x_compat=True to pandas' line plot."
_DURATION_HINT = "Divide the other plot's durations by the fit's per."


class AxisUnits(NamedTuple):
    """The units of an axis that shows (x - origin)/unit, with times in nanoseconds.

    They are stored with `Axis.set_units`, so that later fits on the axis use them too.
    """

    kind: TimeKind | None  # None for numeric x.
    origin: Ratio
    unit: int
    label: str


def configure_x_axis(ax: Any, points: Points) -> AffineFunction:
    """Set the x axis's units and label if unset, and return the map from x to its coordinates."""
    time_scale, suffix = points.time_scale, ""
    kind, unit = (time_scale.kind, time_scale.unit) if time_scale else (None, 1)
    if time_scale and not hasattr(ax.xaxis, "set_converter"):
        hint = "Run pip install --upgrade matplotlib."
        raise ImportError(f"Plots of times and durations need matplotlib 3.10 or later. {hint}")
    siblings = _get_shared_axes(ax)
    # Dates passed to `set_xlim` give an empty axis a converter, and their zone as its units.
    if isinstance(ax.xaxis.get_units(), tzinfo | None) and not any(map(_has_x_data, siblings)):
        # An origin would change the meaning of x limits that the user has fixed.
        has_limits = _get_axes_with_converters(ax) if kind else not ax.get_autoscalex_on()
        units = None if has_limits else _choose_axis_units(points.x, time_scale)
        if units:
            ax.xaxis.set_units(units)
        elif time_scale and kind != "duration":
            _configure_date_axis(ax.xaxis, time_scale)

    units = ax.xaxis.get_units()  # From this fit, an earlier plot or the user.
    if isinstance(units, AxisUnits):
        if units.kind != kind:
            raise _make_axis_mismatch_error(kind, f"is for another fit's x ({units.label})")
        suffix = units.label
        to_axis = AffineFunction(units.origin / unit, ZERO, Ratio(unit, units.unit))
    elif kind == "duration":  # pandas plots durations in units that the axis does not record.
        hint = f"Draw the fit first. {_DURATION_HINT}"
        raise _make_axis_mismatch_error(kind, "is in use and has no unit", hint)
    else:
        to_axis = _map_to_date_axis(ax, kind, unit) if kind else AffineFunction(ZERO, ZERO, ONE)
        if time_scale and isinstance(units, tzinfo) and not _has_x_data(ax):
            scale = time_scale._replace(zone=units)  # A zone that the user has set takes priority.
            time = scale.to_time(points.x.get_exact_value(0))  # None beyond datetime's range.
            suffix = scale.format_zone(time or scale.to_time(ZERO))
    label_axis(ax.xaxis, points.x_container.name, suffix)
    if time_scale:
        ax.callbacks.connect("xlim_changed", _warn_if_units_conflict)
    return to_axis


def _choose_axis_units(x: Column, time_scale: TimeScale | None) -> AxisUnits | None:
    """Return units for durations, and for x values too close together for float coordinates."""
    numerators, denominator = x.to_integers()
    low = Ratio(min(numerators), denominator)
    span = Ratio(max(numerators), denominator) - low
    if not time_scale:
        if not (span and span * 10**12 < abs(low)):
            return None
        origin = choose_decimal_origin(LocationScale(low, float(span)))
        return AxisUnits(None, Ratio.from_number(origin), 1, format_shifted_x(origin))
    unit, kind, name = time_scale.unit, time_scale.kind, time_scale.format_unit()
    label = f"units of {name}" if name[0].isdigit() else f"{name}s"
    if kind == "duration":
        return AxisUnits(kind, ZERO, unit, label)
    if span * unit > _MIN_DATE_AXIS_SPAN:
        return None
    start = Ratio(floor(low * unit / MICROSECOND) * MICROSECOND)
    return AxisUnits(kind, start, unit, f"{label} since {time_scale.to_time(start / unit)}")


def _configure_date_axis(axis: Any, time_scale: TimeScale) -> None:
    axis.update_units(time_scale.to_time(ZERO))
    axis.set_converter(axis.get_converter())  # Otherwise a later pandas plot replaces it.
    axis.set_tick_params(labelrotation=30)  # Horizontal date labels overlap.


def _map_to_date_axis(ax: Any, kind: TimeKind, unit: int) -> AffineFunction:
    """Return the map to matplotlib's dates, or to the periods of a regular pandas series."""
    axes = _get_axes_with_converters(ax)
    coordinates = axes and _probe_date_coordinates(axes[0])
    if not coordinates:
        raise _make_axis_mismatch_error(kind, "holds numbers or categories")
    epoch, week_length = coordinates
    if week_length < 7:  # Such periods are uneven, or map several days to one coordinate.
        state = "counts pandas' business days, weeks or longer periods"
        raise _make_axis_mismatch_error(kind, state, _DATE_HINT)
    zone = axes[0].get_units()
    if kind == "naive" and zone:
        raise _make_axis_mismatch_error(kind, f"has the time zone {zone}")
    if kind == "aware" and not zone:
        hint = f"Give the other plot's times one. If they have, pandas dropped it. {_DATE_HINT}"
        raise _make_axis_mismatch_error(kind, "has no time zone", hint)
    slope = Ratio.from_number(week_length) * unit / (7 * DAY)
    return AffineFunction(ZERO, Ratio.from_number(epoch), slope)


def _probe_date_coordinates(axis: Any) -> tuple[float, float] | None:
    """Return the coordinate of 1970-01-01 and the length of a week, if `axis` converts dates."""
    epoch = datetime(1970, 1, 1)
    if axis.get_units():  # The same instant on another date, in case the converter ignores zones.
        epoch = datetime(1969, 12, 31, 23, tzinfo=timezone(timedelta(hours=-1)))
    try:
        start, end = axis.convert_units([epoch, epoch + timedelta(weeks=1)])
    except TypeError:
        return None
    return float(start), float(end - start)


def _warn_if_units_conflict(ax: Any) -> None:
    """Warn if a later plot uses another time unit, which pandas does silently."""
    problem = "This plot counts time in another unit than the fit that shares its x axis."
    lines = [line for sibling in _get_shared_axes(ax) for line in sibling.lines]
    if any(get_dtype_kind(line.get_xdata()) == "m" for line in lines):
        warn(f"{problem} {_DURATION_HINT}", stacklevel=1)
    elif len(set(map(_probe_date_coordinates, _get_axes_with_converters(ax)))) > 1:
        warn(f"{problem} {_DATE_HINT}", stacklevel=1)


def _get_shared_axes(ax: Any) -> list[Any]:
    """Return `ax` and the Axes linked to it by `sharex` or `twinx`."""
    return list(ax.get_shared_x_axes().get_siblings(ax))


def _has_x_data(ax: Any) -> bool:
    return bool(ax.has_data()) and isfinite(ax.dataLim.x0)  # An `axhline` sets no x limits.


def _get_axes_with_converters(ax: Any) -> list[Any]:
    """Return the shared x axes that convert dates or categories to numbers."""
    return [sibling.xaxis for sibling in _get_shared_axes(ax) if sibling.xaxis.get_converter()]


def _make_axis_mismatch_error(
    kind: TimeKind | None, state: str, hint: str = "Give both plots the same kind of x."
) -> ValueError:
    description = KIND_DESCRIPTIONS[kind] if kind else "a plain number"
    return ValueError(f"This line's x is {description}, but the x axis {state}. {hint}")
