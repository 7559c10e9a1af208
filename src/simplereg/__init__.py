"""Simple linear regression in plain Python, with every digit right.

>>> import simplereg
>>> print(simplereg.fit([1, 2, 3, 4], [2, 5, 5, 8]))
y = 0.5 + 1.8 x
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ._least_squares.estimator import LeastSquaresFit, fit
from ._least_squares.fit_statistics import LeastSquaresLine
from ._results.base import Fit, Line, UndefinedLineError
from ._results.inference import LineWithErrors, SlopeTest, Summary
from ._results.intervals import Interval

# Modules that `fit` does not need are imported on first use, to reduce the import time.
if TYPE_CHECKING:
    from ._deming import DemingFit, deming
    from ._robust.lad import LadFit, lad
    from ._robust.theil_sen import TheilSenFit, theil_sen
    from ._streaming.accumulator import Accumulator
    from ._streaming.rolling import rolling
else:
    _LAZY_IMPORTS = {
        "._deming": ("DemingFit", "deming"),
        "._robust.lad": ("LadFit", "lad"),
        "._robust.theil_sen": ("TheilSenFit", "theil_sen"),
        "._streaming.accumulator": ("Accumulator",),
        "._streaming.rolling": ("rolling",),
    }

    def __getattr__(name: str) -> object:
        for module, names in _LAZY_IMPORTS.items():
            if name in names:
                globals()[name] = getattr(import_module(module, __name__), name)
                return globals()[name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


__version__ = "0.4.0"
__all__ = [
    "Accumulator",
    "DemingFit",
    "Fit",
    "Interval",
    "LadFit",
    "LeastSquaresFit",
    "LeastSquaresLine",
    "Line",
    "LineWithErrors",
    "SlopeTest",
    "Summary",
    "TheilSenFit",
    "UndefinedLineError",
    "deming",
    "fit",
    "lad",
    "rolling",
    "theil_sen",
]
