import sympy as sp
from support import assert_same_formula

from symm import derive

MODEL = "x ~ Uniform(0, 1); e ~ F; y = 2*x + e"
MEDIAN_IS_ZERO = sp.Eq(sp.Function("F")(0), sp.S.Half)


def test_assumes_centered_errors_without_intercept():
    result = derive("abs(y - b*x)", MODEL, "b")
    assert result.theta0 == 2
    assert MEDIAN_IS_ZERO in result.assumptions
    assert_same_formula(result.variance, "3/(4*f(0)^2)")


def test_assumes_no_center_with_intercept():
    result = derive("abs(y - a - b*x)", MODEL, "a b")
    assert result.theta0[1] == 2
    assert MEDIAN_IS_ZERO not in result.assumptions
