"""A deterministic measure of the passes over the points, which needs no private name."""

import math
import sys


def count_summation_calls(function):
    """Count the calls of `math.sumprod` and `math.floor`. Each pass over floats makes some."""
    summation_functions, calls = (getattr(math, "sumprod", None), math.floor), []

    def record_call(frame, event, callee):
        if event == "c_call" and callee in summation_functions:
            calls.append(callee)

    sys.setprofile(record_call)
    try:
        function()
    finally:
        sys.setprofile(None)
    return len(calls)
