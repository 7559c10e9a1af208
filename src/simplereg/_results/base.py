"""`Line`, the base class of every result, and `Fit`, a result that keeps its points."""

from math import atan, nan
from typing import Any, Literal, Self, TypeVar, overload

from .._exact.affine import AffineFunction
from .._exact.column import Column
from .._exact.lazy_ratio import Rational
from .._exact.ratio import Ratio, divide_to_float
from .._formatting import LocationScale, format_dated_equation, format_equation
from .._output_containers import FloatColumn
from .._time_scale import TimeScale
from .._validation.containers import is_scalar, open_column
from .._validation.dataset import Points, validate_evaluation_points, validate_scalar
from .._validation.datetimes import XValue, XValues
from .._validation.error_model import CLASSICAL
from .._validation.scalars import (
    Value,
    Values,
    convert_to_builtin,
    exceeds_float_range,
    validate_number,
)
from .caching import cached_property, per_row_property

Axes = TypeVar("Axes", bound=Any)  # A matplotlib Axes. The package does not require matplotlib.


class UndefinedLineError(ValueError):
    """The data defines no line, as with fewer than two points or a constant x.

    >>> from simplereg import fit
    >>> fit([3, 3], [1, 2])
    Traceback (most recent call last):
    simplereg.UndefinedLineError: All 2 values of x are equal. A line needs two that differ.
    """

    __module__ = "simplereg"


def make_degenerate_x_error(n: int) -> UndefinedLineError:
    if n < 2:
        return UndefinedLineError(f"A line needs at least 2 usable points, got {n}.")
    return UndefinedLineError(f"All {n} values of x are equal. A line needs two that differ.")


class Line:
    """Any fitted line, y = intercept + slope·x. It is immutable, hashable and picklable.

    >>> from simplereg import fit
    >>> line = fit([1, 2, 3], [3, 5, 7])
    >>> line
    LeastSquaresFit(intercept=1, slope=2, n=3)
    >>> print(line)
    y = 1 + 2 x
    """

    _DICT_KEYS: tuple[str, ...] = ("n", "intercept", "slope")
    _STATE_FIELDS: tuple[str, ...]  # The constructor arguments that a pickle stores.
    _error_model = CLASSICAL  # A subclass with a choice of standard errors overrides this.

    # As in Fraction, immutability comes from slots and read-only properties. `Fit` owns `_points`,
    # but only one of two base classes may declare slots.
    __slots__ = (
        "__weakref__",
        "_cache",
        "_line",
        "_n",
        "_points",
        "_through_origin",
        "_time_scale",
    )

    def __init__(
        self,
        line: AffineFunction,
        n: int,
        time_scale: TimeScale | None,
        through_origin: bool = False,
    ) -> None:
        self._line = line
        self._n = n
        self._time_scale = time_scale  # None for numeric x.
        self._through_origin = through_origin
        self._cache: dict[str, object] = {}

    @property
    def n(self) -> int:
        """The number of points used, which excludes dropped rows and zero weights."""
        return self._n

    @cached_property
    def intercept(self) -> float:
        """α̂, the line's y at x = 0."""
        return float(self._line.compute_intercept())

    @cached_property
    def slope(self) -> float:
        """β̂, the change in y per unit of x."""
        return float(self._line.slope)

    @property
    def alpha_hat(self) -> float:
        """An alias of `intercept`."""
        return self.intercept

    @property
    def beta_hat(self) -> float:
        """An alias of `slope`."""
        return self.slope

    @property
    def angle(self) -> float:
        """θ = atan β̂, in radians."""
        return atan(self.slope)

    @overload
    def predict(self, x: XValues) -> FloatColumn: ...
    @overload
    def predict(self, x: XValue) -> float: ...
    def predict(self, x: XValues | XValue) -> Any:
        """Return the line's y at x, or one for each x of a column. A missing x gives nan.

        >>> from simplereg import fit
        >>> fit([1, 2, 3], [3, 5, 7]).predict([10, None])
        (21.0, nan)
        """
        return evaluate_at_argument(self._line, x, "x", self._time_scale)

    @overload
    def predict_x(self, y: Values) -> FloatColumn: ...
    @overload
    def predict_x(self, y: Value) -> float: ...
    def predict_x(self, y: Values | Value) -> Any:
        """Return the x at which the line reaches y, or nan if the slope is 0.

        >>> from simplereg import fit
        >>> fit([1, 2, 3], [3, 5, 7]).predict_x(21)
        10.0
        """
        return evaluate_at_argument(self._line.invert(), y, "y")

    @overload
    def as_time(self, x: Values) -> tuple[Any, ...]: ...
    @overload
    def as_time(self, x: Value) -> Any: ...
    def as_time(self, x: Values | Value) -> Any:
        """Convert an x of a line fitted with `per` to a datetime, or a timedelta for durations.

        Aware times are in the zone of the first usable time, or in UTC for an `Accumulator`. An x
        that is missing, infinite or outside the years 1 to 9999 gives None. A column gives a tuple.

        >>> from datetime import date
        >>> from simplereg import fit
        >>> line = fit([date(2026, 1, 1), date(2026, 1, 11)], [400, 420], per="day")
        >>> line.as_time(line.predict_x(500))
        datetime.datetime(2026, 2, 20, 0, 0)
        """
        time_scale = self._time_scale
        if not time_scale:
            raise ValueError("as_time requires a line fitted with per=, but this x is numeric.")

        def convert_to_time(value: object, index: int | None = None) -> Any:
            number = convert_to_builtin(value, "x", index)
            if exceeds_float_range(number):
                return None
            number = validate_number(number, "x", index)
            return None if number is None else time_scale.to_time(Ratio.from_number(number))

        if is_scalar(x):
            return convert_to_time(x)
        return tuple(convert_to_time(value, i) for i, value in enumerate(open_column(x, "x")[0]))

    def to_dict(self) -> dict[str, float]:
        """Return the main statistics by name, for use as a table row.

        >>> from simplereg import lad
        >>> lad([1, 2, 3], [3, 5, 7]).to_dict()
        {'n': 3, 'intercept': 1.0, 'slope': 2.0}
        """
        return {name: getattr(self, name) for name in self._DICT_KEYS}

    def __repr__(self) -> str:
        fields = f"intercept={self.intercept:.6g}, slope={self.slope:.6g}, n={self.n}"
        return f"{type(self).__name__}({fields})"

    def __str__(self) -> str:
        return format(self)

    def __format__(self, spec: str) -> str:
        """Return the equation, with a `spec` such as ".3f" applied to its coefficients."""
        x = self._compute_x_location_scale()
        if self._time_scale:
            return format_dated_equation(
                self._line, x, self._find_x_start(), self._time_scale, spec
            )
        return format_equation(self._line, x, spec)

    def __bool__(self) -> Literal[True]:  # Lets type checkers narrow `line and line.slope`.
        return True

    def __copy__(self) -> Self:
        return self  # It is immutable. The default would fit the points again.

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __eq__(self, other: object) -> bool:
        if type(other) is not type(self):
            return NotImplemented
        return self._get_equality_key() == other._get_equality_key()

    def __hash__(self) -> int:
        return hash((self.n, self.intercept, self.slope))

    def _get_equality_key(self) -> list[object]:
        """Return the options and the data, without types, containers and time zones."""
        # A stored line follows from the points, which `Fit` compares in their canonical form.
        names = [
            name for name in self._STATE_FIELDS if name not in ("line", "points", "time_scale")
        ]
        unit_and_kind = self._time_scale and self._time_scale[:2]
        return [unit_and_kind, *(getattr(self, f"_{name}") for name in names)]

    def _get_variable_names(self) -> tuple[str | None, str | None]:
        """Return the names of the x and y columns, where the caller's containers had them."""
        return None, None

    def _compute_x_location_scale(self) -> LocationScale:
        """Return the range of x over which the printed equation must be accurate."""
        raise NotImplementedError

    def _find_x_start(self) -> Rational:
        """Return the preferred origin of a dated equation."""
        return self._compute_x_location_scale().location

    def _compute_plot_band(self, x: Column) -> Any:
        """Return the 95% confidence interval at each x, or None if the line has none."""
        return None


def evaluate_at_argument(
    function: AffineFunction, values: object, name: str, time_scale: TimeScale | None = None
) -> Any:
    """Validate a method's argument, a scalar or a column, and evaluate `function` at it."""
    if is_scalar(values):  # Up to 2× faster than a column of length 1.
        number, _ = validate_scalar(values, name, time_scale)
        return nan if number is None else float(function.evaluate(Ratio.from_number(number)))
    argument = validate_evaluation_points(values, name, time_scale)
    return argument.to_output(function.evaluate_column(argument.values))


class Fit(Line):
    """A line with its points. A per-row result has one entry for each input row.

    It is a Series or an array if y was one, or failing that if x was, and otherwise a tuple.

    >>> from simplereg import fit
    >>> line = fit([1, 2, None, 3], [3, 5, 9, 7], missing="drop")
    >>> line.fitted
    (3.0, 5.0, nan, 7.0)
    """

    # A result lists `Fit` as its last base class, and its constructor sets `_points`.
    __slots__ = ()
    _points: Points

    @per_row_property
    def fitted(self) -> FloatColumn:
        """ŷ, the line's y at each x. A dropped row has nan."""
        return self._points.to_output(self._line.evaluate_column(self._points.x))

    @per_row_property
    def residuals(self) -> FloatColumn:
        """y - ŷ, vertical and unweighted. A dropped row has nan."""
        return self._points.to_output(self._line.compute_residuals(self._points.x, self._points.y))

    @overload
    def plot(self, ax: None = None, *, label: str | None = None, color: object = None) -> Any: ...
    @overload
    def plot(self, ax: Axes, *, label: str | None = None, color: object = None) -> Axes: ...
    def plot(self, ax: Any = None, *, label: str | None = None, color: object = None) -> Any:
        """Draw the points, the line and any 95% confidence band. Points of weight 0 are hollow.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            The Axes to draw on. The default is pyplot's current Axes.
        label : str, optional
            The legend entry. The default is the equation, and "" gives no entry.
        color : matplotlib color, optional
            The default is the next color in the Axes' cycle.

        Returns
        -------
        matplotlib.axes.Axes
            The Axes drawn on.

        Raises
        ------
        ModuleNotFoundError
            If matplotlib is not installed.
        ImportError
            If x holds times, and matplotlib is older than 3.10.
        ValueError
            If the x axis already holds another kind of x, such as categories.

        Examples
        --------
        >>> from simplereg import fit
        >>> from matplotlib.figure import Figure
        >>> ax = fit([1, 2, 3], [3, 5, 8]).plot(Figure().subplots(), label="May", color="teal")
        >>> ax.get_legend_handles_labels()[1]
        ['May', '95% confidence band']
        """
        from .._plotting.drawing import draw_fit  # Deferred, to keep `import simplereg` fast.

        return draw_fit(
            ax,
            self._points,
            self._line,
            compute_band=self._compute_plot_band,
            through_origin=self._through_origin,
            has_known_errors=self._error_model.has_known_errors,
            label=str(self if label is None else label),
            color=color,
        )

    @overload
    def plot_residuals(
        self, ax: None = None, *, label: str | None = None, color: object = None
    ) -> Any: ...
    @overload
    def plot_residuals(
        self, ax: Axes, *, label: str | None = None, color: object = None
    ) -> Axes: ...
    def plot_residuals(
        self, ax: Any = None, *, label: str | None = None, color: object = None
    ) -> Any:
        """Draw the residuals against x, each multiplied by √w if the fit is weighted.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            The Axes to draw on. The default is pyplot's current Axes.
        label : str, optional
            The legend entry. The default is no entry.
        color : matplotlib color, optional
            The default is the next color in the Axes' cycle.

        Returns
        -------
        matplotlib.axes.Axes
            The Axes drawn on.

        Raises
        ------
        ModuleNotFoundError
            If matplotlib is not installed.
        ImportError
            If x holds times, and matplotlib is older than 3.10.
        ValueError
            If the x axis already holds another kind of x, such as categories.

        Examples
        --------
        >>> from simplereg import fit
        >>> from matplotlib.figure import Figure
        >>> line = fit([1, 2, 3], [3, 5, 8], weights=[4, 2, 1])
        >>> line.plot_residuals(Figure().subplots()).get_ylabel()
        '√weight × residual'
        """
        from .._plotting.drawing import draw_residuals

        return draw_residuals(
            ax,
            self._points,
            self._line,
            has_known_errors=self._error_model.has_known_errors,
            label="" if label is None else str(label),
            color=color,
        )

    def _compute_x_location_scale(self) -> LocationScale:
        numerators, denominator = self._points.x.to_integers()
        x = sorted(set(numerators))  # Quartiles are robust to an outlier in x.
        lower, median, upper = x[len(x) // 4], x[len(x) // 2], x[-1 - len(x) // 4]
        scale = divide_to_float(upper - lower, 2 * denominator)
        return LocationScale(Ratio(median, denominator), scale)

    def _find_x_start(self) -> Ratio:
        return Ratio.from_number(min(self._points.x.to_tuple())) / self._points.x.denominator

    def _get_equality_key(self) -> list[object]:
        x, y, weights, dropped_indices, *_ = self._points
        columns = [column and column.to_lowest_terms() for column in (x, y, weights)]
        return [*super()._get_equality_key(), columns, dropped_indices]

    def _get_variable_names(self) -> tuple[str | None, str | None]:
        return self._points.x_container.name, self._points.y_container.name
