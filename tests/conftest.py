import gc

import pytest
from hypothesis import HealthCheck, settings
from support.entry_points import fit_with_add_columns, fit_with_rolling

from simplereg import deming, fit, lad, theil_sen

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile(
    "thorough", settings.get_profile("seeded"), derandomize=False, max_examples=3000
)
settings.load_profile("seeded")

# At the default threshold, the collector repeatedly scans the imported libraries.
gc.set_threshold(50_000)


@pytest.fixture(params=[fit, theil_sen, lad, deming, fit_with_add_columns, fit_with_rolling])
def method(request):
    """Each entry point that takes two columns, with the signature of `fit`."""
    return request.param


# These fixtures import matplotlib lazily, so that the thread tests run without it.
@pytest.fixture
def ax():
    from matplotlib.figure import Figure

    return Figure().subplots()


@pytest.fixture
def headless_pyplot():
    from matplotlib import pyplot

    pyplot.switch_backend("agg")
    yield
    pyplot.close("all")
