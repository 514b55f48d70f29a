"""Models from `sympy.stats` and `scipy.stats`."""

import pytest
import sympy as sp
import sympy.stats as sympy_stats
from scipy import stats
from support import evaluate_scalar

import symm


@pytest.mark.parametrize("law", [stats.norm(1, 2), stats.beta(2, b=3, loc=1, scale=2), stats.poisson(2, loc=1)])
def test_scipy_law_keeps_location_and_scale(law):
    assert evaluate_scalar(symm.expectation("x^2", law)) == pytest.approx(law.moment(2))


@pytest.mark.parametrize(
    ("variable", "mean"),
    [
        (sympy_stats.Gamma("x", 2, 3), 6),
        (sympy_stats.Binomial("x", 4, sp.S.Half), 2),
        (sympy_stats.Gumbel("x", 2, 1), 1 + 2 * sp.EulerGamma),
    ],
)
def test_sympy_law_keeps_parameters(variable, mean):
    assert evaluate_scalar(symm.expectation("x", variable)) == pytest.approx(float(mean))


@pytest.mark.parametrize(
    ("law", "message"),
    [
        (stats.triang(0.5), "scipy.stats.triang is not supported"),
        (sympy_stats.Maxwell("x", 1), "Maxwell law of sympy.stats is not supported"),
        (sympy_stats.Bernoulli("x", sp.S.Half, 1, -1), "Write the outcomes as a statement"),
        (sympy_stats.Gumbel("x", 1, 0, minimum=True), "Gumbel law of minima"),
    ],
)
def test_unsupported_law_is_rejected(law, message):
    with pytest.raises(symm.ModelError, match=message):
        symm.expectation("x", law)
