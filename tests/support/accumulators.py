"""Constructors for accumulators and their stored states."""

from decimal import Decimal

from simplereg import Accumulator

SAMPLE_ROWS = [(1, 2.5), (Decimal("0.1"), -3, 2), (4, 8, 0.5)]  # The rows in accumulator-v1.*.


def make_accumulator(rows):
    accumulator = Accumulator()
    accumulator.add_pairs([(*row, 1)[:3] for row in rows], weighted=True)
    return accumulator


def make_state(n, **overrides):
    """Return the version 1 state of n points at (0, 0), with `overrides` replacing fields."""
    state = {"n": n, "n_weighted": 0, "denominator": 1, "sum_w": n}
    state |= dict.fromkeys(["sum_wx", "sum_wy", "sum_wxx", "sum_wxy", "sum_wyy"], 0) | overrides
    return {"version": 1} | {key: str(value) for key, value in state.items()}
