"""The probe at import, against emulations of platforms whose floating point is less precise."""

import builtins
import importlib.util
import math
import operator
import random
import sys
from fractions import Fraction

import pytest
from support.oracle import ExactLeastSquares, get_statistics, mp, to_reprs

import simplereg

pytestmark = pytest.mark.skipif(sys.version_info < (3, 12), reason="needs math.sumprod")


def compute_exact_fma(a, b, c):
    return float(Fraction(a) * Fraction(b) + Fraction(c))


def compute_long_double_fma(a, b, c):
    with mp.workprec(64):
        return float(mp.mpf(a) * b + c)


def compute_one_ulp_fma(a, b, c):
    """Be off by an ulp, but only for factors with many significant bits."""
    result = compute_exact_fma(a, b, c)
    is_long = min(abs(v.as_integer_ratio()[0]).bit_length() for v in (a, b)) > 40
    return math.nextafter(result, math.inf) if result and is_long else result


def compute_split_fma(a, b, c):
    """Truncate each factor to 26 bits, and add the four partial products in floats."""

    def split_float(value):
        significand, exponent = math.frexp(value)
        high = math.ldexp(math.trunc(significand * 2**26), exponent - 26)
        return high, value - high

    for u in split_float(a):
        for v in split_float(b):
            c += u * v
    return c


def add_with_error(a, b):
    total = a + b
    return total, float(Fraction(a) + Fraction(b) - Fraction(total))


def make_sumprod(fma, has_third_accumulator=True):
    def compute_sumprod(p, q):
        high = low = tiny = 0.0
        for a, b in zip(p, q, strict=True):
            high, high_error = add_with_error(high, a * b)
            low, first_error = add_with_error(low, fma(a, b, -(a * b)))
            low, second_error = add_with_error(low, high_error)
            tiny += has_third_accumulator * (first_error + second_error)
        high, low = add_with_error(high, low)
        return tiny + low + high

    return compute_sumprod


def make_wide_sum(bit_count):
    def compute_sum(terms, start=0):
        with mp.workprec(bit_count):
            total = mp.mpf(start)
            for term in terms:
                total += term
            return float(total)

    return compute_sum


def compute_wide_sumprod(p, q):
    return make_wide_sum(192)(map(operator.mul, map(mp.mpf, p), q))


def compute_kahan_sum(terms, start=0):
    """Compensate only for additions in which the running total is the larger operand."""
    total, compensation = start, 0.0
    for term in terms:
        compensation += (total - (total + term)) + term
        total += term
    return total + compensation


@pytest.mark.parametrize(
    ("name", "emulation", "is_precise"),
    [
        pytest.param("sumprod", make_sumprod(compute_exact_fma), True, id="exact fma"),
        pytest.param("sumprod", make_sumprod(compute_long_double_fma), False, id="long double fma"),
        pytest.param("sumprod", make_sumprod(compute_one_ulp_fma), False, id="one-ulp fma"),
        pytest.param("sumprod", make_sumprod(compute_split_fma), False, id="split fma"),
        pytest.param("sumprod", make_sumprod(compute_exact_fma, False), False, id="two floats"),
        pytest.param("sumprod", compute_wide_sumprod, False, id="192-bit sumprod"),
        pytest.param("sum", make_wide_sum(64), False, id="long double sum"),
        pytest.param("sum", compute_kahan_sum, False, id="Kahan sum"),
    ],
)
def test_fit_uses_only_precise_functions(name, emulation, is_precise, monkeypatch):
    module = math if name == "sumprod" else builtins
    original, float_calls = getattr(module, name), []

    def call_emulation_for_floats(values, *arguments):
        values = list(values)
        if not values or type(values[0]) is not float:
            return original(values, *arguments)
        float_calls.append(values)
        return emulation(values, *arguments)

    # Import a second copy of the package, on the emulated platform.
    monkeypatch.setattr(module, name, call_emulation_for_floats)
    spec = importlib.util.spec_from_file_location(f"emulated_{id(emulation)}", simplereg.__file__)
    package = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(package)
    float_calls.clear()

    rng = random.Random(0)
    x = [rng.uniform(1, 2) for _ in range(30)]
    y = [0.1 * value + 3 for value in x]  # The residuals depend on the last bits of the sums.
    line = package.fit(x, y)
    assert bool(float_calls) == is_precise
    assert get_statistics(line) == to_reprs(ExactLeastSquares(x, y).compute_statistics())
