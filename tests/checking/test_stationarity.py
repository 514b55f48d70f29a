"""Verification of candidates for a stationary function."""

import pytest
import sympy as sp
from support import assert_same_formula

import symm

# Lemma 1.1 of van de Geer's Part 2.
LEMMA_CANDIDATE = "C/lam*cosh(x/lam) + Integral(y(u)*sinh((u - x)/lam), (u, 0, x))/lam"
CORRECT_CONSTANT = "Integral(y(u)*cosh((1 - u)/lam), (u, 0, 1))/sinh(1/lam)"
INTEGRAL_TERM = "Integral(Y(u)*sinh((1 - u)/lam), (u, 0, 1))/lam"


@pytest.fixture(scope="module")
def lemma_problem():
    return symm.variational("(y(x) - f(x))^2 + lam^2*f'(x)^2")


def test_lemma_1_1_solution_is_proved_to_be_a_minimizer(lemma_problem):
    assert lemma_problem.convex
    assert lemma_problem.verify(lemma_problem.solve()).proved


@pytest.mark.parametrize("constant", [CORRECT_CONSTANT, f"(Y(1) + {INTEGRAL_TERM})/sinh(1/lam)"])
def test_lemma_1_1_correct_constant_is_proved(lemma_problem, constant):
    assert lemma_problem.verify(LEMMA_CANDIDATE, C=constant).proved


def test_lemma_1_1_printed_constant_violates_a_boundary_condition(lemma_problem):
    verdict = lemma_problem.verify(LEMMA_CANDIDATE, C=f"Y(1) - {INTEGRAL_TERM}/sinh(1/lam)")
    assert verdict.status == "incorrect"
    assert "f'(1) = 0 fails" in repr(verdict)


def test_lemma_1_1_constant_is_solved_for(lemma_problem):
    constant = lemma_problem.verify(LEMMA_CANDIDATE).constants[sp.Symbol("C")]
    # For y(u) = a + b·u², the integral in CORRECT_CONSTANT is elementary.
    a, b = sp.symbols("a b")
    constant = constant.replace(sp.Function("y"), lambda u: a + b * u**2)
    actual = constant.replace(lambda node: isinstance(node, sp.Integral), lambda node: sp.integrate(*node.args))
    assert_same_formula(actual, "a*lam + 2*b*lam^2*(lam - 1/sinh(1/lam))", "lam > 0")


@pytest.mark.parametrize("y", ["1", "x", "x^2", "cos(pi*x)", "ind(x > 1/2)"])
def test_solution_for_explicit_data_is_accepted(y):
    problem = symm.variational(f"({y} - f)^2 + lam^2*f'^2")
    assert problem.verify(problem.solve())


def test_discontinuous_candidate_is_incorrect():
    verdict = symm.variational("(ind(x > 1/2) - f)^2 + f'^2").verify("ind(x > 1/2)")
    assert verdict.status == "incorrect"
    assert "continuity" in repr(verdict)


def test_singular_candidate_is_incorrect():
    verdict = symm.variational("f^2 + f'^2").verify("1/x")
    assert verdict.status == "incorrect"
    assert "singular" in repr(verdict)


def test_shortest_curve_is_the_line_through_the_endpoints():
    problem = symm.variational("sqrt(1 + f'^2)", boundary={"f(0)": 0, "f(1)": 2})
    assert problem.convex
    assert problem.verify("a*x + b").constants == {sp.Symbol("a"): 2, sp.Symbol("b"): 0}


def test_catenary_is_stationary_for_a_nonconvex_integrand():
    problem = symm.variational("f*sqrt(1 + f'^2)", boundary={"f(0)": 1, "f(1)": "cosh(1)"})
    assert not problem.convex
    assert problem.verify("cosh(x)")
    assert not problem.verify("1 + (cosh(1) - 1)*x")


def test_undetermined_constant_is_reported():
    verdict = symm.variational("f'^2").verify("c")
    assert verdict.proved
    assert "Any value will do for c" in " ".join(repr(verdict).split())
