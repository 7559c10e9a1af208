"""Hypothesis strategies and generators of data that is ill-conditioned in floating point."""

import math
import random
from decimal import Decimal
from fractions import Fraction

from hypothesis import strategies as st

moderate_floats = st.floats(-1e3, 1e3)
finite_floats = st.floats(allow_nan=False, allow_infinity=False)
small_ints = st.integers(-3, 3)
decimals = st.integers(-(10**6), 10**6).map(lambda k: Decimal(k) / 1000)
fractions = st.builds(Fraction, st.integers(-99, 99), st.integers(1, 30))
mixed_numbers = st.one_of(
    moderate_floats, st.integers(-(2**70), 2**70), decimals, fractions, st.booleans()
)
timestamp_strategies = st.one_of(
    st.just(st.integers(0, 10**6).map(lambda k: 1_800_000_000_000_000_000 + k)),
    st.just(st.floats(0, 1e4).map(lambda t: 1.8e9 + t)),
)
element_strategies = st.one_of(
    st.sampled_from(
        [
            moderate_floats,
            finite_floats,
            small_ints,
            decimals,
            mixed_numbers,
            st.floats(-1e-310, 1e-310),
        ]
    ),
    timestamp_strategies,
    st.sampled_from([1e160, 1e-170]).map(lambda scale: moderate_floats.map(lambda v: v * scale)),
)
weights = st.one_of(st.integers(0, 3), st.floats(0, 1e3), decimals.map(abs), finite_floats.map(abs))


@st.composite
def columns(draw, min_size=2, max_size=10, element_strategies=element_strategies):
    n = draw(st.integers(min_size, max_size))
    x = draw(st.lists(draw(element_strategies), min_size=n, max_size=n))
    if draw(st.integers(0, 4)) == 0 and max(map(abs, x)) < 1e300:  # Collinear up to rounding.
        return x, [0.1 * float(v) + 3 for v in x]
    return x, draw(st.lists(draw(element_strategies), min_size=n, max_size=n))


@st.composite
def models(draw, min_size=2, element_strategies=element_strategies):
    x, y = draw(columns(min_size, element_strategies=element_strategies))
    w = draw(st.none() | st.lists(weights, min_size=len(x), max_size=len(x)))
    return x, y, {"weights": w, "through_origin": draw(st.booleans())}


@st.composite
def long_columns(draw):
    """Columns long enough for approximate sums, from a seed: they exceed Hypothesis's buffer."""
    rng = random.Random(draw(st.integers(0, 2**32)))
    n = draw(st.integers(250, 280))
    offset = draw(st.sampled_from([0, 0, 1e3, -1.7e9, 1.7e12]))
    shape = draw(
        st.sampled_from(["smooth", "wide", "integer-valued", "int", "ns", "sparse outliers"])
    )
    x = {
        "smooth": lambda: [offset + rng.gauss(0, 1) for _ in range(n)],
        "wide": lambda: [rng.gauss(0, 1) * 10 ** rng.uniform(-30, 30) for _ in range(n)],
        "integer-valued": lambda: [offset + rng.randrange(-5, 6) * 1.0 for _ in range(n)],
        "int": lambda: [int(offset) + i for i in range(n)],
        "ns": lambda: [1_800_000_000_000_000_000 + i * step for i in range(n)],
        "sparse outliers": lambda: [
            offset + 1.1 if i % 7 != 3 or i > 99 else rng.random() for i in range(n)
        ],
    }
    step = draw(st.sampled_from([100, 10**13 + 1, 10**15 + 1]))
    x = x[shape]()
    slope = draw(st.sampled_from([0, 2, 0.1]))
    noise = draw(st.sampled_from([0, 1e-15, 1e-9, 1e-3, 1.0, 1.0]))
    scale = draw(st.sampled_from([1.0, 1.0, 1.0, 2.0**-150, 1e40, 1e-170, 1e160]))
    y = [scale * (slope * v + 1 + noise * rng.gauss(0, 1)) for v in x]
    return (y, x) if draw(st.booleans()) else (x, y)


POINT_GENERATORS = {
    "smooth": lambda rng, i: (x := rng.gauss(0, 1), rng.gauss(2 * x, 1)),
    "tied": lambda rng, i: (rng.randrange(4), rng.randrange(4)),
    "integers": lambda rng, i: (i, i + rng.randrange(9)),
    "collinear": lambda rng, i: (i, 2 * i + 1 if i % 3 else rng.randrange(99)),
    "nearly collinear": lambda rng, i: (x := rng.random(), 0.1 * x + 3),
    "heavy tails": lambda rng, i: (1 / rng.uniform(-1, 1), 1 / rng.uniform(-1, 1) ** 3),
    "timestamps": lambda rng, i: (18 * 10**17 + rng.randrange(10**12), round(rng.random(), 2)),
    "two groups": lambda rng, i: (i % 2, rng.random()),
    "one distinct x": lambda rng, i: (int(i == 0), rng.random()),
    "parabola": lambda rng, i: (i, (i - 20) ** 2),
}


def make_dataset(shape, n, seed=0):
    rng = random.Random(seed)
    return tuple(zip(*(POINT_GENERATORS[shape](rng, i) for i in range(n)), strict=True))


small_int_columns = columns(max_size=14, element_strategies=st.just(small_ints))
nonconstant_x_columns = st.one_of(small_int_columns, columns()).filter(
    lambda data: len(set(data[0])) > 1
)


moderate_element_strategies = st.one_of(
    st.sampled_from([small_ints, decimals, st.floats(1e-9, 1e3)]),
    timestamp_strategies,
    st.sampled_from([1e160, 1e-170]).map(lambda s: st.floats(1e-9, 1e3).map(lambda v: v * s)),
)


def generate_ar1_noise(rng, n, rho):
    noise = [rng.gauss(0, 1) / math.sqrt(1 - rho * rho)]
    while len(noise) < n:
        noise.append(rho * noise[-1] + rng.gauss(0, 1))
    return noise
