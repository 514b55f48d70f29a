"""The Euler–Lagrange equation, the boundary conditions and convexity."""

import pytest
import sympy as sp

import symm

x, lam = sp.symbols("x lam")
f = sp.Function("f")(x)


@pytest.mark.parametrize(
    "integrand",
    [(x - f) ** 2 + lam**2 * f.diff(x) ** 2, x * f.diff(x) ** 2 + sp.exp(f), f**2 + sp.sin(x) * f.diff(x, 2) ** 2],
    ids=str,
)
def test_euler_lagrange_equation_is_proportional_to_sympys(integrand):
    actual = symm.variational(integrand).euler_lagrange
    (expected,) = sp.euler_equations(integrand, f, x)
    assert sp.cancel((actual.lhs - actual.rhs) / expected.lhs).is_nonzero


def test_free_values_get_natural_boundary_conditions():
    problem = symm.variational("f''^2 + f^2", boundary="f(0) = 2")
    calls = [f.subs(x, 0), f.diff(x, 2).subs(x, 0), f.diff(x, 3).subs(x, 1), f.diff(x, 2).subs(x, 1)]
    assert [condition.lhs for condition in problem.boundary_conditions] == calls
    assert [condition.rhs for condition in problem.boundary_conditions] == [2, 0, 0, 0]


@pytest.mark.parametrize(
    ("integrand", "is_convex"),
    [("exp(f) + f'^4", True), ("max(f, 0)^2 + f'^2", True), ("f'^2 - f^2", False), ("f^2 + 3*f*f' + f'^2", False)],
)
def test_convexity_is_decided(integrand, is_convex):
    assert symm.variational(integrand).convex is is_convex


def test_convexity_condition_becomes_an_assumption():
    problem = symm.variational("f^2 + lam*f'^2")
    assert problem.convex
    assert problem.assumptions == (lam > 0,)


@pytest.mark.parametrize("integrand", ["(y - f)^2 + abs(f')", "ind(f > 0) + f'^2"])
def test_nondifferentiable_integrand_is_rejected(integrand):
    with pytest.raises(symm.ModelError, match="kink"):
        symm.variational(integrand)
