"""The numeric evaluation of unevaluated integrals and sums."""

import numpy as np
import pytest
import sympy as sp
from scipy import optimize, stats
from support import evaluate_scalar

import symm
from symm._integration.quadrature import to_quadrature_nodes

x, y = sp.symbols("x y")


@pytest.mark.parametrize(
    ("model", "law"),
    [("Normal(100, 1)", stats.norm(100)), ("Gumbel(1, 0)", stats.gumbel_r()), ("Poisson(200)", stats.poisson(200))],
)
def test_quadrature_locates_probability_mass(model, law):
    mean = symm.expectation("10^-30*atan(abs(x - 1))", model, effort=0)
    lower, upper = law.ppf([1e-15, 1 - 1e-15])
    expected = 1e-30 * law.expect(lambda x: np.arctan(abs(x - 1)), lb=lower, ub=upper)
    assert evaluate_scalar(mean) == pytest.approx(expected, rel=1e-7, abs=0)


def test_quadrature_splits_at_unsolved_breakpoint():
    root = optimize.brentq(lambda x: x - np.cos(x), 0, 1, xtol=1e-15)
    probability = symm.expectation("x > cos(x)", "Normal(0, 1)", effort=0)
    assert evaluate_scalar(probability) == pytest.approx(stats.norm.sf(root), rel=1e-12)


@pytest.mark.parametrize(
    ("node", "expected"),
    [
        pytest.param(sp.Integral(x**2, (x, 1, 0)), -1 / 3, id="reversed limits"),
        pytest.param(sp.Integral(x**2, (x, 1, 1)), 0, id="equal limits"),
        pytest.param(sp.Integral(1 / sp.sqrt(1 - x), (x, 0, 1)), 2, id="singular endpoint"),
        pytest.param(sp.Integral(1 / (1 + x**4), (x, -sp.oo, sp.oo)), np.pi / np.sqrt(2), id="no split point"),
        pytest.param(sp.Integral(sp.sin(x) + sp.Rational(1, 10**6), (x, -1, 1)), 2e-6, id="cancellation"),
        pytest.param(sp.Sum(x * y, (x, 1, y), (y, 1, 3)), 25, id="nested sum"),
        pytest.param(sp.Sum(1 / x**2, (x, 1, sp.oo)), np.pi**2 / 6, id="slow decay"),
    ],
)
def test_node_evaluates_to_known_value(node, expected):
    assert evaluate_scalar(to_quadrature_nodes(node)) == pytest.approx(expected, rel=1e-13, abs=0)


@pytest.mark.parametrize(
    ("node", "message"),
    [
        (sp.Sum(1 / (1 + x**2), (x, -sp.oo, sp.oo)), "needs more than 200000 terms"),
        (sp.Integral(1 / (x * sp.log(x) ** 2), (x, 2, sp.oo)), "converges too slowly"),
        (sp.Integral(sp.floor(sp.sqrt(7) * x), (x, 0, 1)), "oscillates or is discontinuous"),
    ],
)
def test_nonconvergence_raises_error(node, message):
    with pytest.raises(symm.ConvergenceError, match=message):
        to_quadrature_nodes(node).evalf()
