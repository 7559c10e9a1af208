"""Deming regression against mpmath."""

import math
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import strategies
from support.oracle import assert_close, compute_t_quantile, compute_t_tail, mp, to_mpf

from simplereg import UndefinedLineError, deming

error_stds = st.sampled_from([1, 1, 2, 0.3, 1e-150, 1e150])


def compute_reference_line(x, y, ratio):
    """Return the intercept, slope and mean x, or None. Requires high mp precision."""
    x, y = [Fraction(v) for v in x], [Fraction(v) for v in y]
    mx, my = sum(x) / len(x), sum(y) / len(y)
    xx, yy = sum((v - mx) ** 2 for v in x), sum((v - my) ** 2 for v in y)
    xy = sum((u - mx) * (v - my) for u, v in zip(x, y, strict=True))
    excess = yy - ratio * xx
    if not xy and excess >= 0:
        return None
    slope = (
        (to_mpf(excess) + mp.sqrt(to_mpf(excess**2 + 4 * ratio * xy**2))) / to_mpf(2 * xy)
        if xy
        else 0
    )
    return to_mpf(my) - slope * to_mpf(mx), slope, to_mpf(mx)


@given(strategies.nonconstant_x_columns, error_stds, error_stds)
def test_coefficients_and_jackknife_match_reference(data, x_error, y_error):
    x, y = data
    n, ratio = len(x), (Fraction(y_error) / Fraction(x_error)) ** 2
    with mp.workprec(16_000):
        expected = compute_reference_line(x, y, ratio)
        if expected is None:
            with pytest.raises(UndefinedLineError, match="vertical or has no direction"):
                deming(x, y, x_error_std=x_error, y_error_std=y_error)
            return
        line = deming(x, y, x_error_std=x_error, y_error_std=y_error)
        assert_close(line.slope, expected[1])
        assert_close(
            line.intercept, expected[0], max(abs(expected[0]), abs(expected[1] * expected[2]))
        )
        leave_one_out = [
            compute_reference_line(x[:i] + x[i + 1 :], y[:i] + y[i + 1 :], ratio) for i in range(n)
        ]
        for k, actual in enumerate([line.intercept_stderr, line.slope_stderr]):
            if None in leave_one_out:
                assert math.isnan(actual)
            else:
                mean = mp.fsum(part[k] for part in leave_one_out) / n
                assert_close(
                    actual,
                    mp.sqrt(mp.fsum((p[k] - mean) ** 2 for p in leave_one_out) * (n - 1) / n),
                )


@pytest.mark.parametrize("shape", ["smooth", "timestamps", "nearly collinear", "heavy tails"])
@pytest.mark.parametrize("error", [1e-100, 0.5, 1e100])
def test_swapping_x_and_y_inverts_slope(shape, error):
    x, y = strategies.make_dataset(shape, 30)
    forward = deming(x, y, x_error_std=1, y_error_std=error)
    assert_close(forward.slope * deming(y, x, x_error_std=error, y_error_std=1).slope, 1)


def test_known_dataset_has_expected_coefficients_and_intervals():
    line = deming([1, 2, 3, 4, 5], [2, 1, 5, 4, 8], x_error_std=1, y_error_std=2)
    assert [line.slope, line.intercept] == pytest.approx([1.694254, -1.082763], abs=5e-7)
    t = compute_t_quantile(0.9, 3)
    for actual, center, stderr in [
        (line.slope_interval(0.9), line.slope, line.slope_stderr),
        (line.intercept_interval(0.9), line.intercept, line.intercept_stderr),
    ]:
        assert actual == pytest.approx([center - t * stderr, center + t * stderr], rel=1e-13)
    assert all(map(math.isnan, deming([1, 2], [1, 3]).slope_interval()))


def test_defaults_are_equal_errors_and_95_percent_level():
    x, y = [1, 2, 3, 4, 5], [2, 1, 5, 4, 8]
    line, t = deming(x, y), compute_t_quantile(0.95, 3)
    intercept, slope, _ = compute_reference_line(x, y, 1)
    for actual, center, half_width in [
        (line.slope_interval(), slope, t * line.slope_stderr),
        (line.intercept_interval(), intercept, t * line.intercept_stderr),
    ]:
        assert actual == pytest.approx([center - half_width, center + half_width], rel=1e-13)


@pytest.mark.parametrize("power", [40, 70, 80, 90, 250])
def test_jackknife_is_accurate_for_tiny_slope(power):
    x, y = [v * 3**power for v in (1, 2, 3, 5, 8)], [2, 1, 5, 4, 8]
    with mp.workprec(4000):
        slopes = [
            compute_reference_line(x[:i] + x[i + 1 :], y[:i] + y[i + 1 :], 1)[1] for i in range(5)
        ]
        squared_deviation_sum = mp.fsum((slope - mp.fsum(slopes) / 5) ** 2 for slope in slopes)
        assert_close(deming(x, y).slope_stderr, mp.sqrt(squared_deviation_sum * 4 / 5))


def test_isotropic_points_raise_undefined_line_error():
    with pytest.raises(UndefinedLineError, match="no direction"):
        deming([0, 0, 1, 1], [0, 1, 0, 1])


def test_error_stds_must_be_paired_and_positive():
    with pytest.raises(ValueError, match="Pass both"):
        deming([1, 2], [1, 2], x_error_std=1)
    with pytest.raises(ValueError, match="y_error_std must be greater than 0"):
        deming([1, 2], [1, 2], x_error_std=1, y_error_std=0)


@pytest.mark.parametrize("shape", ["smooth", "timestamps", "nearly collinear", "heavy tails"])
def test_inference_matches_leave_one_out_fits(shape):
    x, y = strategies.make_dataset(shape, 12)
    line, t = deming(x, y), compute_t_quantile(0.9, 10)
    with mp.workprec(2000):
        a, b, _ = compute_reference_line(x, y, 1)
        leave_one_out = [
            compute_reference_line(x[:i] + x[i + 1 :], y[:i] + y[i + 1 :], 1) for i in range(12)
        ]

        def compute_jackknife_covariance(first, second):
            p, q = ([function(*part[:2]) for part in leave_one_out] for function in (first, second))
            return (mp.fdot(p, q) - mp.fsum(p) * mp.fsum(q) / 12) * 11 / 12

        def compute_stderr(function):
            return mp.sqrt(compute_jackknife_covariance(function, function))

        assert_close(line.slope_test(1).t, (b - 1) / compute_stderr(lambda a, b: b))
        assert_close(line.slope_p, compute_t_tail(b / compute_stderr(lambda a, b: b), 10))
        assert_close(line.intercept_t, a / compute_stderr(lambda a, b: a))
        assert_close(
            line.intercept_slope_covariance,
            compute_jackknife_covariance(lambda a, b: a, lambda a, b: b),
        )
        for value in x[:3]:
            x_new = to_mpf(value)
            center, half_width = (
                a + b * x_new,
                t * compute_stderr(lambda a, b, x_new=x_new: a + b * x_new),
            )
            actual = line.mean_interval(value, level=0.9)
            assert_close(actual.high, center + half_width, max(abs(center), half_width))


def test_perfect_fit_has_zero_standard_error():
    line = deming([0, 3, 6, 12], [0, 1, 2, 4], x_error_std=1, y_error_std=3)
    assert (line.intercept, line.slope_stderr, line.slope_p, line.t_df) == (0, 0, 0, 2)
    assert math.isnan(line.intercept_p)
    assert "rounding level" in line.summary()


def test_summary_and_to_dict_report_jackknife_results():
    line = deming([1, 2, 3, 4, 5], [2, 1, 5, 4, 8], x_error_std=1, y_error_std=2)
    names = "n intercept slope intercept_stderr slope_stderr slope_p"
    assert line.to_dict() == {name: getattr(line, name) for name in names.split()}
    lines = line.summary().splitlines()
    assert lines[0] == "Deming regression, 5 points"
    assert lines[-2:] == [
        "Standard errors: jackknife. Tests are on 3 degrees of freedom.",
        "y's error is taken to be 2 times x's.",
    ]


@given(strategies.long_columns())
def test_long_column_slope_matches_reference(data):
    with mp.workprec(6000):
        if len(set(data[0])) > 1 and (expected := compute_reference_line(*data, 1)):
            assert_close(deming(*data).slope, expected[1])


def test_long_isotropic_columns_raise_undefined_line_error():
    with pytest.raises(UndefinedLineError, match="no direction"):
        deming([0.1, 0.1, 0.7, 0.7] * 100, [0.1, 0.7, 0.1, 0.7] * 100)


def test_parallel_leave_one_out_lines_give_zero_slope_stderr():
    line = deming([-2, -2, 2, 2, 0, 0], [0, 0, 0, 0, 1, -1])
    assert line.slope_stderr == 0
    assert_close(line.intercept_stderr, mp.sqrt(to_mpf(Fraction(5, 6) * 2 / 25)))  # Two are ±1/5.


@pytest.mark.parametrize("error_stds", [(1, [1, 2, 3]), ([1, 2, 3], 1)])
def test_per_point_error_std_is_rejected(error_stds):
    with pytest.raises(TypeError, match="one number here, not a column"):
        deming([1, 2, 3], [1, 3, 4], x_error_std=error_stds[0], y_error_std=error_stds[1])
