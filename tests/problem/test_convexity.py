"""Proofs of convexity, monotonicity and unimodality."""

import pytest
import sympy as sp
from support import parse_reference

from symm._algebra.facts import Fact, Facts
from symm._core.branch import to_branch_form
from symm._notation.reader import Reader
from symm._problem.convexity import is_convex, is_monotone, satisfies_anderson_lemma
from symm._problem.model_input import read_model

x, theta = sp.symbols("x theta")


def parse_branch_form(text):
    return to_branch_form(parse_reference(text))


@pytest.mark.parametrize(
    ("loss", "expected"),
    [
        ("abs(x - theta)", True),
        ("exp(x*theta) + (x - theta)^2", True),
        ("-abs(x - theta)", False),
        ("min((x - theta)^2, 1)", False),
        ("1/(x - theta)^2", False),
        ("theta^3", False),
    ],
)
def test_only_convex_loss_is_proved_convex(loss, expected):
    assert is_convex(parse_branch_form(loss), (theta,), (x,), Facts()) == expected


def test_convexity_uses_parameter_bounds():
    assert is_convex(theta**3, (theta,), (x,), Facts([Fact(theta)]))


@pytest.mark.parametrize(
    ("psi", "expected"),
    [("sign(x - theta)", True), ("1/(x - theta)", False), ("(x - theta)^2", False), ("k*sign(x - theta)", False)],
)
def test_only_monotone_psi_is_proved_monotone(psi, expected):
    assert is_monotone(parse_branch_form(psi), theta, (x,), Facts()) == expected


@pytest.mark.parametrize(
    ("loss", "model", "expected"),
    [
        ("-exp(-(x - theta)^2)", "Laplace(1, 2)", True),
        ("-exp(-(x - theta)^2)", "Normal(0, 1)", False),
        ("-exp(-(x - theta)^2)", "Gumbel(1, 1)", False),
        ("-exp(-(x - theta)^2)", "Uniform(0, 2)", False),
        ("exp(-(x - theta)^2)", "Laplace(1, 2)", False),
        ("x*(x - theta)^2", "Laplace(1, 2)", False),
    ],
)
def test_anderson_lemma_requires_unimodal_loss_and_density(loss, model, expected):
    is_proved = satisfies_anderson_lemma(parse_branch_form(loss), theta, sp.S.One, read_model(model, Reader()), Facts())
    assert is_proved == expected
