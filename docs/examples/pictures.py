"""Generate the figures in docs/pictures. Requires matplotlib."""

import doctest
import random
from pathlib import Path

from matplotlib.figure import Figure

from simplereg import deming, fit, lad, theil_sen

DOCS = Path(__file__).parents[1]


def draw_trend() -> Figure:
    """Run the doctests in guide.md and return the figure that they create."""
    text = (DOCS / "guide.md").read_text(encoding="utf-8")
    guide = doctest.DocTestParser().get_doctest(text, {}, "guide", None, 0)
    doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(guide, clear_globs=False)
    return guide.globs["figure"]


def draw_four_lines() -> Figure:
    rng = random.Random(1)
    x = [i / 4 for i in range(40)]
    y = [rng.gauss(1 + v, 0.6) - 9 * (i in (30, 33, 35, 37, 38)) for i, v in enumerate(x)]
    figure = Figure(figsize=(7, 4), layout="constrained")
    ax = figure.subplots()
    ax.scatter(x, y, s=16, color="gray", label="y = 1 + x, with noise and 5 outliers")
    for method, style in (fit, "-"), (deming, "-."), (theil_sen, "--"), (lad, ":"):
        line = method(x, y)
        ax.plot(x, line.fitted, style, linewidth=2, label=f"{method.__name__}: {line}")
    ax.set(xlabel="x", ylabel="y")
    ax.legend()
    return figure


if __name__ == "__main__":
    draw_trend().savefig(DOCS / "pictures" / "trend.png", dpi=90)
    draw_four_lines().savefig(DOCS / "pictures" / "four-lines.png", dpi=90)
