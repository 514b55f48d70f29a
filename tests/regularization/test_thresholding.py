"""Thresholding rules."""

import numpy as np
import pytest
import sympy as sp
from support import assert_same_formula

import symm
from symm import penalties

PENALTIES = [
    penalties.hard(),
    penalties.soft(),
    penalties.ridge(),
    penalties.elastic_net(mu=2),
    penalties.mcp(),
    penalties.mcp(a=0.5),
    penalties.scad(),
    symm.parse("lam*min(abs(theta), 1)"),
    symm.parse("lam*abs(theta)^(3/2)"),
    symm.parse("lam*log(1 + 3*abs(theta))"),
    symm.parse("lam*max(theta - 1, 0) + ind(theta < 0)"),
]


@pytest.mark.parametrize("symbolic_penalty", PENALTIES, ids=str)
def test_rule_matches_grid_search(symbolic_penalty):
    penalty = symbolic_penalty.subs("lam", sp.Rational(6, 5))
    grid = np.arange(-7000, 7001) / 1000
    y = np.random.default_rng(0).uniform(-6, 6, 200)
    objectives = (y[:, None] - grid) ** 2 + sp.lambdify("theta", penalty)(grid)
    np.testing.assert_allclose(symm.threshold(penalty)(y), grid[objectives.argmin(axis=1)], atol=1e-3)


@pytest.mark.parametrize(
    ("penalty", "expected"),
    [("lam^2*ind(theta != 0)", "y*ind(abs(y) > lam)"), ("2*lam*abs(theta)", "sign(y)*max(abs(y) - lam, 0)")],
    ids=["hard", "soft"],
)
def test_rule_matches_lemmas_5_1_and_5_2(penalty, expected):
    assert_same_formula(symm.threshold(penalty).rule, expected, "lam > 0")


def test_tie_resolves_to_zero():
    np.testing.assert_array_equal(symm.threshold("ind(theta != 0)")([-1, 1]), [0, 0])


@pytest.mark.parametrize(
    ("penalty", "error_type", "message"),
    [
        ("-theta^2", symm.IrregularError, "falls as fast as"),
        ("ind(theta >= 0)", symm.IrregularError, "jumps down next to 0"),
        ("0 if theta^2 < 0 else oo", symm.IrregularError, "For some y there is no minimiser"),
        ("exp(theta) + theta^4", symm.ModelError, "no closed form"),
    ],
)
def test_penalty_without_a_rule_is_rejected(penalty, error_type, message):
    with pytest.raises(error_type, match=message):
        symm.threshold(penalty)
