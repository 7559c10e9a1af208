"""Comparison of per-row results across kinds of container."""

import math


def to_optional_floats(column):
    """Return a list with None for each nan or null, so that `==` compares missing rows."""
    return [None if value is None or math.isnan(value) else value for value in column]
