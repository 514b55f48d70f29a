import pytest
import sympy as sp
from support import assert_same_formula

from symm import IrregularError, derive, equations, likelihood, losses

m = sp.Symbol("m")


def test_transforms_stacked_equations():
    moments = derive(equations(["x - m", "(x - m)^2 - v"]), "F", ["m", "v"])
    assert_same_formula(moments.variance[1, 1], "mu4 - sigma^4")
    assert_same_formula(moments.under("Normal(mu, sigma)").transform("log(v)").variance, "2")


def test_transforms_to_several_functions():
    variance = derive(likelihood("x ~ Normal(m, s)")).transform(["s/m", "m + s"]).variance
    assert_same_formula(variance[0, 0], "s^4/m^4 + s^2/(2*m^2)")
    assert_same_formula(variance[0, 1], "-s^3/m^2 + s^2/(2*m)")


@pytest.mark.parametrize(
    ("target", "expected"), [("theta^2", sp.Ne(m, 0)), ("1/theta", sp.Ne(m, 0)), ("log(theta)", m > 0)]
)
def test_excludes_constants_without_regular_gradient(target, expected):
    assert derive(losses.squared(), "Normal(m, 1)").transform(target).assumptions == (expected,)


@pytest.mark.parametrize(
    ("target", "pattern"),
    [
        ("theta^2", "degenerate: .* vanishes at θ₀"),
        ("abs(theta)", "singular-curvature: .* has no gradient"),
        ("sqrt(theta)", "singular-curvature: .* has no gradient"),
    ],
)
def test_refuses_zero_or_undefined_gradient(target, pattern):
    with pytest.raises(IrregularError, match=pattern):
        derive(losses.squared(), "Normal(0, 1)").transform(target)
