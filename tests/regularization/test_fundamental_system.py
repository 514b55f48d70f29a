"""The solutions of homogeneous equations with constant coefficients."""

import mpmath
import numpy as np
import pytest
import sympy as sp

import symm
from symm._algebra.facts import Facts
from symm._regularization.fundamental_system import build_fundamental_system

COEFFICIENTS_BY_ROOT_TYPE = {
    "real": [-2, 0, 1],
    "imaginary": [2, 0, 1],
    "zero": [0, 0, -1, 0, 1],
    "repeated": [1, 0, -2, 0, 1],
    "binomial": [3, 0, 0, 0, 1],
    "complex biquadratic": [2, 0, -1, 0, 1],
    "real biquadratic": [1, 0, -5, 0, 1],
}


@pytest.mark.parametrize("root_type", COEFFICIENTS_BY_ROOT_TYPE)
def test_functions_are_independent_solutions(root_type):
    coefficients = COEFFICIENTS_BY_ROOT_TYPE[root_type]
    z = sp.Symbol("z")
    basis = build_fundamental_system(sp.sympify(coefficients), z, Facts())
    order = len(coefficients) - 1
    derivatives = np.array([list(mpmath.diffs(sp.lambdify(z, f, "mpmath"), 0.3, order)) for f in basis], float)
    np.testing.assert_allclose(derivatives @ coefficients, 0, atol=1e-12)
    assert abs(np.linalg.det(derivatives[:, :order])) > 1e-3


def test_irreducible_cubic_factor_is_rejected():
    with pytest.raises(symm.ModelError, match="degree 6 without roots in closed form"):
        symm.variational("f^2 + f'^2 + f'''^2").solve()
