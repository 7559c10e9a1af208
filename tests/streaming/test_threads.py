"""Accumulators and results under threads, interrupts and copies."""

import copy
import pickle
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from itertools import count
from threading import Barrier, Event, Thread

import pytest

from simplereg import Accumulator, deming, fit, lad, theil_sen

COPY_FUNCTIONS = copy.copy, copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))


@pytest.fixture(autouse=True)
def _short_switch_interval():
    original = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    yield
    sys.setswitchinterval(original)


def run_concurrently(jobs, background_jobs=()):
    """Run each of `jobs` once in its own thread, and repeat `background_jobs` until they end."""
    start, done = Barrier(len(jobs) + len(background_jobs)), Event()

    def run(job, repeat):
        start.wait()
        job()
        while repeat and not done.is_set():
            job()

    with ThreadPoolExecutor(start.parties) as pool:
        background_futures = [pool.submit(run, job, True) for job in background_jobs]
        try:
            for future in [pool.submit(run, job, False) for job in jobs]:
                future.result()
        finally:
            done.set()
        for future in background_futures:
            future.result()


def get_stored_sums(accumulator):
    """Return the stored n, Σx and Σxy."""
    state = accumulator.to_dict()
    assert state["denominator"] == "1"
    return int(state["n"]), int(state["sum_wx"]), int(state["sum_wxy"])


def compute_expected_sums(n):
    """Return n, Σx and Σxy for the points (i, 2i) with i below n."""
    return n, n * (n - 1) // 2, (n - 1) * n * (2 * n - 1) // 3


def add_points(accumulator, numbers):
    for i in numbers:
        accumulator.add(i, 2 * i)


def test_concurrent_fits_leave_accumulator_unchanged():
    for _ in range(150):
        accumulator = Accumulator()
        add_points(accumulator, range(500))
        run_concurrently([accumulator.fit] * 4)
        assert get_stored_sums(accumulator) == compute_expected_sums(500)


@pytest.mark.parametrize(
    "take_snapshot",
    [
        *COPY_FUNCTIONS,
        lambda accumulator: Accumulator() + accumulator,
        lambda accumulator: accumulator.from_dict(accumulator.to_dict()),
    ],
    ids=["copy", "deepcopy", "pickle", "merge", "store"],
)
def test_concurrent_reader_sees_consistent_prefix(take_snapshot):
    accumulator = Accumulator()
    add_points(accumulator, range(2))

    def read_and_verify():
        before, observed = accumulator.n, get_stored_sums(take_snapshot(accumulator))
        line = accumulator.fit()
        assert observed == compute_expected_sums(observed[0])
        assert (line.slope, line.x_mean) == (2, (line.n - 1) / 2)
        assert before <= observed[0] <= line.n <= accumulator.n

    run_concurrently(
        [lambda: add_points(accumulator, range(2, 30_000))],
        background_jobs=[read_and_verify, read_and_verify],
    )
    assert get_stored_sums(accumulator) == compute_expected_sums(30_000)


def test_concurrent_updates_through_all_entry_points_are_kept():
    accumulator, n = Accumulator(), 3000

    def merge(i):
        part = Accumulator()
        part.add(i, 2 * i)
        accumulator.__iadd__(part)

    def add_and_remove(i):
        accumulator.add(i, 2 * i)
        accumulator.add(-7, 0.5)
        accumulator.remove(-7, 0.5)

    entry_points = [
        lambda i: accumulator.add(i, 2 * i),
        lambda i: accumulator.add(Decimal(i), 2 * i),
        lambda i: accumulator.add_pairs([(i, 2 * i)]),
        lambda i: accumulator.add_columns([i], [2 * i]),
        merge,
        add_and_remove,
    ]
    run_concurrently([lambda k=k: list(map(entry_points[k], range(k, n, 6))) for k in range(6)])
    assert get_stored_sums(accumulator) == compute_expected_sums(n)


def test_concurrent_adds_are_kept():
    accumulator = Accumulator()
    run_concurrently([lambda k=k: add_points(accumulator, range(k, 80_000, 4)) for k in range(4)])
    assert get_stored_sums(accumulator) == compute_expected_sums(80_000)


@pytest.mark.parametrize("method", [fit, theil_sen, lad, deming])
def test_result_can_be_copied_during_concurrent_reads(method):
    x, y = [1, 2, 3, 4, 6], [2, 5, 5, 8, 9]
    reference = method(x, y)
    names = [
        name for name in dir(reference) if name[0] != "_" and not callable(getattr(reference, name))
    ]
    expected = repr([getattr(reference, name) for name in names])
    for _ in range(40):
        line = method(x, y)

        def read_and_verify(line=line):
            assert repr([getattr(line, name) for name in names]) == expected

        def copy_and_verify(line=line):
            for copy_function in COPY_FUNCTIONS:
                assert copy_function(line) == reference

        run_concurrently([read_and_verify, read_and_verify], background_jobs=[copy_and_verify])


def assert_lock_is_released(accumulator):
    """Assert that another thread can add a point without blocking."""
    n = accumulator.n
    thread = Thread(target=add_points, args=(accumulator, [Decimal(n)]), daemon=True)
    thread.start()
    thread.join(10)
    assert not thread.is_alive()
    assert get_stored_sums(accumulator) == compute_expected_sums(n + 1)


def run_with_interrupt(step, action):
    """Raise KeyboardInterrupt at the given call or return within `action`, if it has that many."""
    steps = count()

    def raise_at_step(frame, event, _):
        if event in ("call", "return", "c_return") and next(steps) == step:
            raise KeyboardInterrupt

    try:
        sys.setprofile(raise_at_step)
        action()
    except KeyboardInterrupt:
        return True
    finally:
        sys.setprofile(None)
    return False


@pytest.mark.parametrize("buffered_count", [3, 511])  # Point 512 flushes the buffer.
@pytest.mark.parametrize("number_type", [int, Decimal])
def test_interrupted_add_is_atomic(buffered_count, number_type):
    outcomes = set()
    for step in count():
        accumulator = Accumulator()
        add_points(accumulator, range(buffered_count))
        if not run_with_interrupt(
            step,
            lambda accumulator=accumulator: accumulator.add(
                number_type(buffered_count), 2 * buffered_count
            ),
        ):
            break
        outcomes.add(accumulator.n - buffered_count)
        assert_lock_is_released(accumulator)
    assert outcomes == {0, 1}


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs interval timers")
def test_signal_handler_can_read_and_interrupt():
    accumulator, observed = Accumulator(), []

    def handle_alarm(*_):
        observed.append((accumulator.n, get_stored_sums(accumulator)))
        raise KeyboardInterrupt

    original = signal.signal(signal.SIGALRM, handle_alarm)
    deadline = time.monotonic() + 0.5
    try:
        while time.monotonic() < deadline:
            number_type = Decimal if len(observed) % 2 else int
            with pytest.raises(KeyboardInterrupt):  # noqa: PT012
                signal.setitimer(signal.ITIMER_REAL, 1e-4 + len(observed) % 50 * 1e-5)
                add_points(accumulator, map(number_type, count(accumulator.n)))
            assert_lock_is_released(accumulator)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, original)
    assert [(n, state) for n, state in observed if state != compute_expected_sums(n)] == []


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs interval timers")
def test_exception_from_signal_handler_propagates_from_long_fit():
    x, raised_count, caught_count = [i / 7 for i in range(50_000)], 0, 0

    def raise_timeout(*_):
        nonlocal raised_count
        raised_count += 1
        raise TimeoutError

    previous_handler = signal.signal(signal.SIGALRM, raise_timeout)
    try:
        for delay in range(1, 31):
            try:
                signal.setitimer(signal.ITIMER_REAL, delay * 1e-4)
                fit(x, x)
                signal.setitimer(signal.ITIMER_REAL, 0)
            except TimeoutError:
                caught_count += 1
    finally:
        signal.signal(signal.SIGALRM, previous_handler)
    assert caught_count == raised_count > 0
