"""Reference implementations, data generators and helpers that the tests share."""

from pathlib import Path

import pytest

pytest.register_assert_rewrite("support.oracle", "support.plots")

DATA_DIRECTORY = Path(__file__).parents[1] / "data"
