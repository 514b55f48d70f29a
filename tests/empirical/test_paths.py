"""`paths`, against the variance of the Brownian bridge and Kolmogorov's law."""

import numpy as np
import pytest
from support import measure_overfull_width, requires_latex

import symm
from symm.empirical._paths import paths


def test_half_lines_follow_the_bridge_and_kolmogorov_law():
    result = paths("x <= t", "t", "Exponential(2)", 200, 4000, seed=0)
    cdf = 1 - np.exp(-2 * result.grid)
    assert result.agrees
    assert (result.supremum >= np.abs(result.values).max(axis=1) - 1e-12).all()
    assert result.values.var(axis=0) == pytest.approx(cdf * (1 - cdf), abs=0.02)
    assert np.quantile(result.supremum, 0.95) == pytest.approx(1.358, abs=0.06)
    assert len(result.plot().axes) == 2


def test_function_class_has_the_bridge_variance():
    result = paths("t*x", "t", "Normal(0, 1)", 50, 4000, seed=0, assume="0 < t < 1")
    assert result.agrees is None
    assert result.values.var(axis=0) == pytest.approx(result.grid**2, rel=0.1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("a <= x <= b", "a, b", "Normal(0, 1)"), "`param` must be one parameter"),
        (("x <= t", "t", "F"), "unspecified law"),
        (("x <= t", "t", "Normal(m, 1)"), "constant m has no value"),
        (("x <= c*t", "t", "Normal(0, 1)"), "constant c has no value"),
        (("x <= t", "t", "Normal(0, 1)", 10**6, 100), "`n` × `reps` must be at most"),
    ],
)
def test_paths_rejects_invalid_input(arguments, message):
    with pytest.raises(symm.ModelError, match=message):
        paths(*arguments)


@requires_latex
def test_report_fits_the_page(tmp_path):
    result = paths("x <= t", "t", "Normal(0, 1)", 20, 50, seed=0)
    assert measure_overfull_width(result.latex(document=True), tmp_path) <= 20
