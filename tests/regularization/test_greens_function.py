"""Solutions of linear Euler–Lagrange equations."""

import numpy as np
import pytest
import sympy as sp
from scipy import integrate
from support import assert_same_formula, evaluate_scalar

import symm


@pytest.mark.parametrize(
    ("y", "expected"),
    [
        ("1", 1),
        ("x", 0.3022453835754),
        ("x^2", 0.1323202578435),
        ("cos(pi*x)", 0.5069650153275),
        ("ind(x > 1/2)", 0.1539738040273),
    ],
)
def test_solution_for_explicit_data_has_the_reference_value(y, expected):
    solution = symm.variational(f"({y} - f)^2 + lam^2*f'^2").solve()
    assert evaluate_scalar(solution, x=0.25, lam=0.2) == pytest.approx(expected, rel=1e-11)


def test_fourth_order_solution_matches_collocation():
    solution = symm.variational("(y - f)^2 + lam^2*f''^2").solve().replace(sp.Function("y"), sp.exp)

    def compute_derivatives(x, state):
        return np.vstack([state[1:], (np.exp(x) - state[0]) / 0.1**2])

    def compute_boundary_residuals(lower_state, upper_state):
        return np.r_[lower_state[2:], upper_state[2:]]

    grid = np.linspace(0, 1, 50)
    peer = integrate.solve_bvp(compute_derivatives, compute_boundary_residuals, grid, np.zeros((4, 50)), tol=1e-8)
    assert evaluate_scalar(solution, x=0.3, lam=0.1) == pytest.approx(peer.sol(0.3)[0], rel=1e-7)


def test_cantilever_has_the_textbook_deflection():
    beam = symm.variational("f''^2/2 - q*f", over=("x", 0, "L"), boundary=["f(0) = 0", "f'(0) = 0"])
    assert_same_formula(beam.solve(), "q*x^2*(6*L^2 - 4*L*x + x^2)/24")


def test_integrand_without_derivatives_is_minimized_pointwise():
    assert_same_formula(symm.variational("(x - f)^2 + f^2").solve(), "x/2")


@pytest.mark.parametrize(
    ("integrand", "error_type", "message"),
    [
        ("f'^2", symm.IrregularError, "no stationary function, or many"),
        ("f^4 + f'^2", symm.ModelError, "is not linear in f"),
        ("x*f^2 + f'^2", symm.ModelError, "coefficients that vary with x"),
        ("f^2 + (f' - ind(x > 1/2))^2", symm.ModelError, "the data jump"),
        ("f^2 + f*f'", symm.ModelError, "do not match the order 0"),
    ],
)
def test_unsolvable_equation_is_rejected(integrand, error_type, message):
    problem = symm.variational(integrand)
    with pytest.raises(error_type, match=message):
        problem.solve()
