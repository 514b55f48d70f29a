import pytest
import sympy as sp
from support import assert_same_formula

import symm
from symm._algebra.calculus import compute_derivative
from symm._core.branch import Branch

x, k = sp.symbols("x k")


@pytest.mark.parametrize("expr", [k, x * sp.exp(k * x**2), (1 + x**2) ** x, sp.atan2(x, k) / sp.cosh(x)], ids=str)
def test_matches_sympy_on_smooth_expressions(expr):
    assert_same_formula(compute_derivative(expr, x), expr.diff(x), point_count=3)


def test_differentiates_within_each_branch():
    assert compute_derivative(Branch(x - k, x**2, k), x) == Branch(x - k, 2 * x, 0)


@pytest.mark.parametrize("call", ["gammainc(theta, x)", "betainc(theta, 2, x)", "Li(theta, x)"])
def test_rejects_a_derivative_in_a_shape_argument(call):
    with pytest.raises(symm.ModelError, match=r"cannot differentiate \w+ in its argument theta"):
        symm.derive(call, "Uniform(0, 1)", "theta", effort=0)
