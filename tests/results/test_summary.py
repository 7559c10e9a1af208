"""The text of summary()."""

import math

from hypothesis import given
from support import strategies
from support.oracle import ExactLeastSquares, compute_t_quantile, compute_t_tail

from simplereg import Accumulator, fit

X, Y = [1, 2, 3, 4, 6], [2, 5, 5, 8, 9]


def test_summary_reports_each_statistic_in_expected_position():
    expected = ExactLeastSquares(X, Y).compute_statistics()
    title, formula, _, _, *terms, _, kind, residual_std, r, r_squared, f, last = (
        fit(X, Y).summary().splitlines()
    )
    assert (title, formula) == ("Least squares, 5 points", str(fit(X, Y)))
    for row, label, name in zip(terms, ["(Intercept)", "x"], ["intercept", "slope"], strict=True):
        value, stderr, t = (expected[name + suffix] for suffix in ("", "_stderr", "_t"))
        p = f"{float(compute_t_tail(t, 3)):.3g}"
        half_width = float(compute_t_quantile(0.95, 3)) * stderr
        interval = f"{value - half_width:.6g}", f"{value + half_width:.6g}"
        assert row.split() == [label, f"{value:.6g}", f"{stderr:.6g}", f"{t:.4g}", p, *interval]
    assert kind == "Standard errors: classical. Tests are on 3 degrees of freedom."
    low, high = (math.tanh(math.atanh(expected["r"]) + z / 2**0.5) for z in (-1.959964, 1.959964))
    assert r == f"Correlation: r = {expected['r']:.6g}, 95% interval {low:.6g} to {high:.6g}"
    assert [residual_std, r_squared, f] == [
        f"Residual standard error: {expected['residual_std']:.6g} on 3 degrees of freedom",
        f"R-squared: {expected['r_squared']:.6g}, "
        f"adjusted R-squared: {expected['adjusted_r_squared']:.6g}",
        f"F-statistic: {expected['f_statistic']:.6g} on 1 and 3 DF, p-value: {p}",
    ]
    assert last == f"Durbin-Watson: {fit(X, Y).durbin_watson:.3g}"


def test_summary_names_model():
    text = fit(X, Y, weights=X, through_origin=True).summary()
    assert text.startswith("Weighted least squares through the origin, 5 points")
    assert "uncentered" in text
    assert "Intercept" not in text
    assert "uncentered" not in fit(X, Y).summary()
    assert ", 1 point\n" in fit([1], [2], through_origin=True).summary()


@given(strategies.models())
def test_summary_fits_80_columns(model):
    x, y, options = model
    if ExactLeastSquares(x, y, **options).is_defined:
        assert max(map(len, fit(x, y, **options).summary().splitlines())) <= 80


def test_summary_wraps_between_words():
    lines = fit(range(60), [i**3 for i in range(60)], y_error_std=1).summary().splitlines()
    assert max(map(len, lines)) <= 80
    assert 'standard_errors="batch-means".' in " ".join(lines).split()


def test_summary_omits_r_interval_where_it_is_undefined():
    for line in fit(X, Y, weights=X), fit(X, Y, standard_errors="hc3"), fit(X[:3], Y[:3]):
        assert f"Correlation: r = {line.r:.6g}\n" in line.summary()


def test_summary_repr_is_plain_text():
    report = fit(X, Y).summary()
    assert isinstance(report, str)
    assert repr(report) == "".join(report)


def test_summary_reports_residuals_at_rounding_level():
    y = [1.0] * 5 + [math.nextafter(1, 2)] * 5
    accumulator = Accumulator()
    accumulator.add_columns(range(10), y)
    for line in fit(range(10), y), accumulator.fit(), fit(range(10), y, standard_errors="hc3"):
        assert "residuals are at the rounding level" in line.summary()
        assert "standard_errors=" not in line.summary()
    for line in fit(range(10), [1] * 5 + [1 + 1e-14] * 5), fit([1, 2], [1, 3]):
        assert "rounding" not in line.summary()
    assert "rounding" not in fit(range(10), y, y_error_std=1).summary()


def test_weights_of_one_do_not_make_fit_weighted():
    x, y = [1, 2, 4], [2, 5, 5]
    assert fit(x, y, weights=[1.0] * 3).summary() == fit(x, y).summary()
    assert fit(x, y, weights=[2.0] * 3).summary().startswith("Weighted")
