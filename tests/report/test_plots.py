import math
import subprocess
import sys

import numpy as np
import pytest
from matplotlib import pyplot

import symm

SCRIPT_WITHOUT_MATPLOTLIB = """
import sys
sys.modules["matplotlib"] = None  # makes its import fail
import symm
result = symm.derive("(x - theta)^2", "Normal(0, 1)")
try:
    result.plot()
except symm.SymmError as error:
    print(error)
"""


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


@pytest.fixture(scope="module")
def median():
    return symm.derive("abs(x - theta)", "Normal(mu, sigma)").at(mu=0, sigma=1)


def list_last_curves(figure):
    return [axes.lines[-1] for axes in figure.axes if axes.get_title()]


def test_plot_shows_loss_and_influence_function(median):
    loss, _, influence = list_last_curves(median.plot())
    assert loss.get_ydata()[0] == abs(loss.get_xdata()[0])
    assert influence.get_ydata()[-1] == pytest.approx(math.sqrt(math.pi / 2))


def test_plot_leaves_gap_at_jump(median):
    loss, psi, _ = list_last_curves(median.plot())
    assert not np.isnan(loss.get_ydata()).any()
    assert psi.get_xdata()[np.isnan(psi.get_ydata())] == pytest.approx([0], abs=0.02)


def test_plot_marks_integers_for_discrete_law():
    *_, influence = list_last_curves(symm.derive("(x - theta)^2", "Poisson(3)").plot())
    assert influence.get_marker() == "o"
    assert list(influence.get_ydata()[:4]) == [-3, -2, -1, 0]


def test_histogram_shows_limit_density(median):
    density = median.simulate(50, 200, seed=0).plot().axes[0].lines[0]
    assert density.get_ydata().max() == pytest.approx(1 / math.pi, rel=1e-3)


def test_plot_names_extra_if_matplotlib_is_missing():
    output = subprocess.check_output([sys.executable, "-c", SCRIPT_WITHOUT_MATPLOTLIB], text=True)
    assert "Plots need Matplotlib" in output
    assert "[plot]" in output
