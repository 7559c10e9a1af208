"""`ErrorModel`: the assumptions about the errors in y that the options of `fit` select."""

from itertools import compress, count, pairwise, repeat
from typing import Any, Literal, NamedTuple, get_args

from .._exact.column import Column
from .._exact.ratio import Ratio
from .dataset import Points
from .options import check_choice, validate_count, validate_positive

StandardErrors = Literal["auto", "classical", "hc3", "batch-means", "newey-west", "ar1"]
StreamStandardErrors = Literal["auto", "classical"]
# "unavailable" is for a time series whose points were not kept.
ErrorKind = Literal["classical", "known", "hc3", "batch-means", "newey-west", "ar1", "unavailable"]


class _Traits(NamedTuple):
    """What a kind of standard error assumes. See the properties of `ErrorModel`."""

    time_series: bool
    row_order: bool
    constant_variance: bool
    new_observation: bool


_TRAITS: dict[ErrorKind, _Traits] = {
    #                      time series, row order, constant variance, new observation
    "classical":   _Traits(False,       False,     True,              True),
    "known":       _Traits(False,       False,     True,              True),
    "hc3":         _Traits(False,       False,     False,             False),
    "batch-means": _Traits(True,        False,     True,              True),
    "newey-west":  _Traits(True,        True,      False,             True),
    "ar1":         _Traits(True,        True,      True,              True),
    "unavailable": _Traits(True,        False,     False,             False),
}  # fmt: skip


class ErrorModel(NamedTuple):
    """A kind of standard error and its parameters."""

    kind: ErrorKind
    lags: int | None = None  # For Newey-West.
    common_weight: Ratio | None = None  # 1/σ², if one known σ applies to every point.

    @property
    def is_for_time_series(self) -> bool:
        """Whether the errors may be autocorrelated."""
        return _TRAITS[self.kind].time_series

    @property
    def uses_row_order(self) -> bool:
        """Whether the order of the rows is the time order."""
        return _TRAITS[self.kind].row_order

    @property
    def assumes_constant_variance(self) -> bool:
        """Whether each error has the variance σ²/w, for one σ."""
        return _TRAITS[self.kind].constant_variance

    @property
    def models_new_observation(self) -> bool:
        """Whether a new observation has a variance, as a prediction interval needs."""
        return _TRAITS[self.kind].new_observation

    @property
    def assumes_iid_errors(self) -> bool:
        """Whether the errors times √w are independent, with constant variance."""
        return self.assumes_constant_variance and not self.is_for_time_series

    @property
    def has_known_errors(self) -> bool:
        """Whether each weight is 1/σ² for a known σ."""
        return self.kind == "known"

    @property
    def has_standard_errors(self) -> bool:
        return self.kind != "unavailable"


CLASSICAL = ErrorModel("classical")


def choose_error_model(
    kind: StandardErrors,
    has_times: bool,
    lags: int | None = None,
    has_weights: bool = False,
    has_known_errors: bool = False,
) -> ErrorModel:
    """Validate the options of `fit` against each other, and resolve "auto"."""
    check_choice(kind, "standard_errors", get_args(StandardErrors))
    if lags is not None and kind != "newey-west":
        raise ValueError(f'lags={lags} requires standard_errors="newey-west", got "{kind}".')
    if not has_known_errors:
        if kind == "auto":
            kind = "batch-means" if has_times else "classical"
        return ErrorModel(kind, lags)
    if has_weights:
        raise ValueError("Pass y_error_std or weights, not both: y_error_std sets the weights.")
    if kind not in ("auto", "classical"):
        raise ValueError(
            f'Pass y_error_std or standard_errors="{kind}", not both. To weight by error bars but '
            "estimate the error variance from the residuals, pass weights=1/y_error_std**2."
        )
    return ErrorModel("known")


def choose_stream_error_model(kind: StreamStandardErrors, has_times: bool) -> ErrorModel:
    check_choice(kind, "standard_errors", ("auto", "classical"))
    return ErrorModel("unavailable") if has_times and kind == "auto" else CLASSICAL


def validate_row_order_model(model: ErrorModel, points: Points) -> ErrorModel:
    """Check "newey-west" or "ar1" against the points, and fill in the default lags."""
    if points.time_scale:
        _check_time_order(points, model.kind)
    n = points.x.length
    if points.weights:
        n -= points.weights.to_tuple().count(0)
    if model.kind == "newey-west" and n:  # With no points, the fit raises a clearer error.
        return model._replace(lags=_validate_lags(model.lags, n))
    return model


def _validate_lags(lags: object, n: int) -> int:
    """Return `lags`, or the default ⌊4·(n/100)^(2/9)⌋, which is statsmodels' rule of thumb."""
    if lags is None:  # In integers, because the float power can round below an integer result.
        first_too_large = next(k for k in count() if k**9 * 100**2 > 4**9 * n**2)
        return min(first_too_large, n) - 1
    lag_count = validate_count(lags, "lags", 0)
    if lag_count >= n:
        raise ValueError(f"lags must be at most n - 1, which is {n - 1}, got {lags}.")
    return lag_count


def _check_time_order(points: Points, kind: str) -> None:
    is_used = points.weights.to_tuple() if points.weights else repeat(True)
    for (_, previous), (index, time) in pairwise(compress(enumerate(points.x.to_tuple()), is_used)):
        if time <= previous:
            relation = "is earlier than" if time < previous else "repeats"
            raise ValueError(
                f"x[{points.to_input_index(index)}] {relation} the time before it. "
                f'standard_errors="{kind}" needs distinct times, sorted by x. '
                'standard_errors="batch-means" accepts any times.'
            )


def convert_std_to_weight(y_error_std: Any) -> Column:
    """Validate one σ for all rows, and return a column that holds its 1/σ²."""
    hint = "To estimate the errors from the residuals, leave y_error_std out."
    std = validate_positive(y_error_std, "y_error_std", hint)
    return convert_stds_to_weights(Column.from_integers([std.numerator], std.denominator))


def convert_stds_to_weights(stds: Column) -> Column:
    """Return each 1/σ², rounded to 53 bits. Exact weights would exceed the denominator limit."""
    values, denominator = stds.to_tuple(), stds.denominator
    reciprocals = ((b * denominator, a) for a, b in (std.as_integer_ratio() for std in values))
    low, high = (
        Ratio.from_number(f(values, default=denominator)) / denominator for f in (min, max)
    )
    if low * 2**500 > 1 and high < 2**500:
        return Column.from_floats([a * a / (b * b) for a, b in reciprocals])
    # A weight may be outside the range of floats, so round it as the root of its square.
    weights = [Ratio(a**4, b**4).sqrt_to_53_bits() for a, b in reciprocals]
    common = max(weight.denominator for weight in weights)
    return Column.from_integers([w.numerator * (common // w.denominator) for w in weights], common)
