import pytest
import sympy as sp
from support import assert_same_formula

from symm import IrregularError, ModelError, derive, equations

LEAST_SQUARES = "(y - dot(x, beta))^2"
d = sp.Symbol("d")
SIGMA = sp.MatrixSymbol("Sigma", d, d)


def test_derives_regression_in_symbolic_dimension():
    result = derive("abs(y - dot(x, beta))", "x ~ G(dim=d); e ~ F(median=0); y = dot(x, beta0) + e", "beta")
    coefficient, matrices = result.variance.as_coeff_matrices()
    assert_same_formula(coefficient, "1/(4*f(0)^2)")
    assert matrices == [sp.Inverse(SIGMA)]
    assert result.theta0 == sp.MatrixSymbol("beta0", d, 1)
    assert result.influence.args[-2:] == (sp.Inverse(SIGMA), sp.MatrixSymbol("x", d, 1))
    assert result.assumptions[-1].lhs == sp.Determinant(SIGMA)


@pytest.mark.parametrize(("params", "intercept_index"), [("a beta", 0), ("beta a", 1)])
def test_orders_blocks_like_parameters(params, intercept_index):
    result = derive("abs(y - a - dot(x, beta))", "x ~ G(dim=d); e ~ Exponential(1); y = dot(x, b) + e", params)
    slope_index = 1 - intercept_index
    assert result.theta0.blocks[intercept_index, 0] == sp.ImmutableMatrix([sp.log(2)])
    assert result.J.blocks[slope_index, slope_index] == SIGMA
    assert result.J.blocks[slope_index, intercept_index] == sp.MatrixSymbol("m_x", d, 1)


@pytest.mark.parametrize(
    ("criterion", "response", "error_class", "pattern"),
    [
        (LEAST_SQUARES, "dot(x, b) + e + 1", IrregularError, "no-unique-minimum: .* depends on the law of x"),
        (LEAST_SQUARES, "exp(dot(x, b)) + e", ModelError, "In an unspecified dimension"),
        (LEAST_SQUARES, "e", ModelError, "In an unspecified dimension"),
        (equations("x*(y - dot(x, beta))"), "dot(x, b) + e", ModelError, "In an unspecified dimension"),
    ],
)
def test_refuses_problem_that_does_not_reduce_to_residual(criterion, response, error_class, pattern):
    with pytest.raises(error_class, match=pattern):
        derive(criterion, f"x ~ G(dim=d); e ~ Normal(0, 1); y = {response}", "beta")
