"""The formulas of the named penalties."""

import pytest
import sympy as sp
from support import assert_same_formula

import symm
from symm import penalties

# MCP and SCAD are written as twice the integrals of their published derivatives.
FORMULAS_BY_NAME = {
    "hard": "lam^2",
    "soft": "2*lam*abs(b)",
    "ridge": "lam*b^2",
    "elastic_net": "2*lam*abs(b) + mu*b^2",
    "mcp": "3*lam^2 - max(3*lam - abs(b), 0)^2/3",
    "scad": "2*lam*abs(b) - (max(abs(b) - lam, 0)^2 - max(abs(b) - 3.7*lam, 0)^2)/2.7",
}


@pytest.mark.parametrize("name", penalties.__all__)
def test_penalty_matches_its_definition(name):
    assert_same_formula(getattr(penalties, name)(of="b"), FORMULAS_BY_NAME[name], "lam > 0")


def test_arguments_are_substituted_simultaneously():
    assert penalties.ridge(lam="theta", of="lam") == sp.Symbol("theta") * sp.Symbol("lam") ** 2


def test_vector_argument_is_rejected():
    with pytest.raises(symm.NotationError, match="`lam` must be a single expression"):
        penalties.soft([1, 2])
