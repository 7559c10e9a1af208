"""Sample data, and accessors for the artists on a matplotlib Axes."""

import os
import subprocess
import sys
from textwrap import dedent

import pytest
from matplotlib.collections import PolyCollection

X, Y = [1, 2, 3, 4, 6], [2, 5, 5, 8, 9]
BAND_LABEL = "95% confidence band"
parametrize_plot_methods = pytest.mark.parametrize("plot", ["plot", "plot_residuals"])


def get_marker_lines(ax):
    return [line for line in ax.lines if line.get_marker() == "o"]


def get_point_coordinates(ax, index=0):
    return get_marker_lines(ax)[index].get_xydata().T.tolist()


def get_curves(ax):
    return [line for line in ax.lines if line.get_marker() == "None"]


def get_bands(ax):
    return [artist for artist in ax.collections if isinstance(artist, PolyCollection)]


def get_x_ranges(ax):
    """Return [minimum, maximum] of x for the last curve and for the last band."""
    vertices = get_curves(ax)[-1].get_xydata(), get_bands(ax)[-1].get_paths()[0].vertices
    return [[xy[:, 0].min(), xy[:, 0].max()] for xy in vertices]


def get_legend_labels(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def get_tick_labels(ax):
    ax.figure.draw_without_rendering()
    return [text.get_text() for text in ax.get_xticklabels()]


def assert_plot_matches_line(line, ax, to_x=float, tolerance=1e-9):
    """Assert that the last curve matches `predict` and the last band matches `mean_interval`."""
    for x, y in get_curves(ax)[-1].get_xydata():
        assert y == pytest.approx(line.predict(to_x(x)), abs=tolerance)
    sides = set()
    for x, y in get_bands(ax)[-1].get_paths()[0].vertices:
        sides.add(side := bool(y > line.predict(to_x(x))))
        assert y == pytest.approx(line.mean_interval(to_x(x))[side], abs=tolerance)
    assert sides == {False, True}


def run_in_subprocess(script):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    subprocess.run([sys.executable, "-c", dedent(script)], env=environment, check=True)
