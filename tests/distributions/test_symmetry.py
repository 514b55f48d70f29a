"""Centres of symmetry."""

import pytest
import sympy as sp

from symm._algebra.facts import Facts
from symm._distributions.symmetry import find_symmetry_center
from symm._notation.reader import Reader
from symm._problem.model_input import read_model


@pytest.mark.parametrize(
    ("text", "center"),
    [
        ("Uniform(1, 3)", 2),
        ("F(symmetric=3)", 3),
        ("u ~ Laplace(1, 2); e ~ Normal(2, 1); x = u - e", -1),
        ("0.9 N(1, 1) + 0.1 N(1, 3^2)", 1),
        ("0.9 N(0, 1) + 0.1 N(1, 1)", None),
        ("Exponential(1)", None),
        ("LogNormal(0, 1)", None),
        ("Density(2*x, 0, 1)", None),
        ("Density(exp(-x), 0, oo)", None),
    ],
)
def test_center_exists_only_for_symmetric_law(text, center):
    assert find_symmetry_center(read_model(text, Reader()), sp.Symbol("x"), Facts()) == center
