"""Writes from signal handlers and forked children, each in a subprocess with a timeout."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import simplereg

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork and interval timers")

PREAMBLE = """
import os, signal, sys, threading, time
from decimal import Decimal
from simplereg import Accumulator

sums = Accumulator()

def assert_holds(n):
    '''Check that exactly n copies of the point (1, 2) are held.'''
    state = sums.to_dict()
    assert (sums.n, state["n"], state["sum_wxy"]) == (n, str(n), str(2 * n)), (n, state)
"""


def run_scenario(code):
    subprocess.run(
        [sys.executable, "-W", "ignore", "-c", PREAMBLE + textwrap.dedent(code)],
        cwd=Path(simplereg.__file__).parents[1],
        check=True,
        timeout=30,
    )


@pytest.mark.parametrize(
    "write",
    ["sums.add(Decimal(1), 2)", "sums.add_columns([1], [2])", "sums.add_pairs([(1, 2)])"],
)
def test_write_from_signal_handler_succeeds_or_raises(write):
    run_scenario(f"""
        outcomes = []

        def write_point(*_):
            try:
                {write}
                outcomes.append(True)
            except RuntimeError:
                outcomes.append(False)
            signal.setitimer(signal.ITIMER_REAL, 3e-4)

        signal.signal(signal.SIGALRM, write_point)
        signal.setitimer(signal.ITIMER_REAL, 3e-4)
        count = 0
        while min(outcomes.count(True), outcomes.count(False)) < 20:
            sums.add(Decimal(1), 2)
            count += 1
        signal.signal(signal.SIGALRM, signal.SIG_IGN)
        assert_holds(count + outcomes.count(True))
    """)


def test_buffered_add_from_signal_handler_always_succeeds():
    run_scenario("""
        batches = []

        def add_more_than_buffer_holds(*_):
            for _ in range(600):
                sums.add(1, 2)
            batches.append(sums.n)
            signal.setitimer(signal.ITIMER_REAL, 1e-3)

        signal.signal(signal.SIGALRM, add_more_than_buffer_holds)
        signal.setitimer(signal.ITIMER_REAL, 1e-3)
        count = 0
        while len(batches) < 50:
            sums.add(Decimal(1), 2)
            count += 1
        signal.signal(signal.SIGALRM, signal.SIG_IGN)
        assert_holds(count + 600 * len(batches))
    """)


def test_child_forked_during_write_can_write_in_constant_memory():
    run_scenario("""
        import tracemalloc

        is_updating = threading.Event()

        class BlockingDecimal(Decimal):
            def __format__(self, spec):  # `remove` formats its error message during the update.
                is_updating.set()
                time.sleep(60)

        sums.add(1, 2)
        threading.Thread(target=sums.remove, args=(BlockingDecimal(7), 7), daemon=True).start()
        assert is_updating.wait(10)
        if not (pid := os.fork()):
            signal.alarm(10)
            sums.add(Decimal(1), 2)
            tracemalloc.start()
            for _ in range(20_000):
                sums.add(1, 2)
            assert tracemalloc.get_traced_memory()[1] < 200_000
            assert_holds(20_002)
            os._exit(0)
        assert os.waitpid(pid, 0)[1] == 0
    """)


def test_write_that_interrupts_update_raises_and_changes_nothing():
    sums = simplereg.Accumulator()

    class ReentrantFloat(float):
        def __format__(self, spec):  # `remove` formats its error message during the update.
            sums.add_columns([5], [5])

    sums.add(1, 2)
    with pytest.raises(RuntimeError, match="signal handler"):
        sums.remove(ReentrantFloat(7), 7)
    assert (sums.n, sums.to_dict()["sum_wx"]) == (1, "1")
