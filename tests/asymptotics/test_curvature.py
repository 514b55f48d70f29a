import pytest
import sympy as sp

from symm import IrregularError, derive, equations

NORMAL = "Normal(0, 1)"
TWO_MEANS = "x ~ Normal(1, 1); y ~ Normal(2, 1)"
c = sp.Symbol("c")


@pytest.mark.parametrize(
    ("criterion", "expected"), [("c*(x - theta)^2", c > 0), (equations("c*(x - theta)"), sp.Ne(c, 0))]
)
def test_requires_definiteness_only_of_loss(criterion, expected):
    assert derive(criterion, NORMAL).assumptions == (expected,)


def test_assumes_positive_density_of_unspecified_law():
    assert sp.Gt(sp.Function("f")(0), 0) in derive("abs(x - theta)", "F(median=0)").assumptions


@pytest.mark.parametrize(
    ("arguments", "pattern"),
    [
        (("-(x - theta)^2", NORMAL), "no-unique-minimum: .* not positive definite"),
        (("(x - a)^2 - (y - b)^2", TWO_MEANS, "a b"), "no-unique-minimum: .* not positive definite"),
        (("abs(x - theta)", "Bernoulli(1/2)"), "no-unique-minimum: .* vanishes on a whole set"),
        (("theta^4 + x*theta", NORMAL), "singular-curvature: .* cube of θ − θ₀.$"),
        (("(x - a)^2 + b^4 + x*b", NORMAL, "a b"), "singular-curvature: .* does not converge at all"),
    ],
)
def test_refuses_irregular_curvature(arguments, pattern):
    with pytest.raises(IrregularError, match=pattern):
        derive(*arguments)


def test_refuses_curvature_that_vanishes_only_numerically():
    # The normal form does not know that atan(1/2) + atan(1/3) = π/4.
    psi = equations("(x - theta)^3 - 12*(atan(1/2) + atan(1/3))/pi*(x - theta)")
    with pytest.raises(IrregularError, match="singular-curvature"):
        derive(psi, "Normal(0, 1)")
