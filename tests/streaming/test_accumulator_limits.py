"""Accumulator's limits on the point count and the common denominator."""

from decimal import Decimal
from fractions import Fraction

import pytest
from support.accumulators import SAMPLE_ROWS, make_accumulator, make_state

from simplereg import Accumulator


def test_denominator_and_point_count_limits_are_enforced():
    accumulator = Accumulator()
    with pytest.raises(ValueError, match="common denominator"):  # noqa: PT012
        for k in range(1, 100_000):
            accumulator.add(Fraction(1, k), 1)
    accumulator.add(5e-324, 1e307, 5e-324)  # Floats never exceed the denominator limit.
    assert Accumulator.from_dict(accumulator.to_dict()) == accumulator
    accumulator = make_accumulator(SAMPLE_ROWS)
    with pytest.raises(ValueError, match="at most 10"):  # noqa: PT012
        for _ in range(70):
            accumulator += accumulator


@pytest.mark.parametrize(
    "add_one",
    [
        lambda a: a.add(1, 1),
        lambda a: a.add(Decimal(1), 1),
        lambda a: a.add_pairs([(1, 1)]),
        lambda a: a.add_columns([1], [1]),
        lambda a: a.__iadd__(make_accumulator([(1, 1)])),
    ],
)
def test_point_after_max_point_count_is_rejected(add_one):
    accumulator = Accumulator.from_dict(make_state(10**18 - 1))
    add_one(accumulator)
    with pytest.raises(ValueError, match=r"at most 10\*\*18 points"):
        add_one(accumulator)
    assert accumulator.n == 10**18


def test_point_count_limit_applies_after_merge():
    accumulator = Accumulator()
    accumulator += Accumulator.from_dict(make_state(10**18))
    with pytest.raises(ValueError, match=r"at most 10\*\*18 points"):
        accumulator.add(1, 1)
    assert accumulator.n == 10**18


def test_from_dict_enforces_limits():
    with pytest.raises(ValueError, match=r"at most 10\*\*18 points"):
        Accumulator.from_dict(make_state(10**18 + 1))
    inside, outside = (
        make_state(3, denominator=d, sum_w=3 * d, sum_wxx=1) for d in (3**3772, 3**3773)
    )
    assert Accumulator.from_dict(inside).to_dict() == inside  # 3**3772 < 10**1800 < 3**3773.
    with pytest.raises(ValueError, match="common denominator"):
        Accumulator.from_dict(outside)


def test_largest_state_round_trips():
    tiny = Fraction(2, 2**1074) + Fraction(1, 3**1257)
    accumulator = make_accumulator([(tiny, tiny, tiny), (1.7e308, -1.7e308, 1.7e308)])
    for _ in range(58):
        accumulator += accumulator
    assert Accumulator.from_dict(accumulator.to_dict()) == accumulator
