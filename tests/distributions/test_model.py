"""The support, atoms and size limit of a model."""

import pytest
import sympy as sp

import symm
from symm._algebra.facts import Fact, Facts
from symm._algebra.signs import NONNEGATIVE
from symm._notation.reader import Reader
from symm._problem.model_input import read_model

x = sp.Symbol("x")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Normal(0, 1)", set()),
        ("Uniform(0, 2)", {Fact(x), Fact(2 - x)}),
        ("Poisson(1)", {Fact(x, NONNEGATIVE)}),
        ("1/2 Uniform(0, 2) + 1/2 Exponential(1)", {Fact(x)}),
    ],
)
def test_support_holds_in_every_component(text, expected):
    assert set(read_model(text, Reader()).find_support(Facts())) == expected


@pytest.mark.parametrize(
    ("text", "has_atoms"),
    [("Normal(0, 1)", False), ("Poisson(1)", True), ("e ~ Normal(0, 1); x = max(e, 0)", True), ("x = 1", True)],
)
def test_model_detects_atoms(text, has_atoms):
    assert read_model(text, Reader()).has_atoms == has_atoms


def test_model_limits_mixture_combinations():
    statements = [f"e{number} ~ 1/2 N(0, 1) + 1/2 N(1, 1)" for number in range(9)]
    with pytest.raises(symm.ModelError, match="more than 256 combinations"):
        symm.expectation("e0", statements)
