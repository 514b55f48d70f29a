import pytest
from support import assert_same_formula

from symm import IrregularError, ModelError, derive, equations, losses

MEDIAN = "abs(x - theta)"
DENSITY_WITH_POLE = "Density(abs(x)^(-1/2)/4, -1, 1)"


def test_integrates_jump_over_other_variables():
    result = derive(equations("y*ind(x < theta) - 1"), "x ~ Normal(0, 1); y ~ Uniform(1, 3)")
    assert_same_formula(result.V, "2*phi(0)")


def test_computes_asymmetric_jacobian_of_equations():
    result = derive(equations(["x - m", "x^2 - m^2 - v"]), "Normal(mu, sigma)", "m v")
    assert_same_formula(result.V[1, 0], "-2*mu")
    assert result.V[0, 1] == 0


@pytest.mark.parametrize(
    ("criterion", "model", "pattern"),
    [
        (MEDIAN, "Mixture((1/2, Uniform(-2, 0)), (1/2, Uniform(0, 1/2)))", "two one-sided derivatives"),
        (MEDIAN, DENSITY_WITH_POLE, "the density is infinite at a jump"),
        ("abs(x - theta)^(3/2)", DENSITY_WITH_POLE, "∂ψ/∂theta has no expectation"),
        (equations("sign(x - theta)/abs(x)^(1/4)"), "Uniform(-1, 1)", "jump of infinite height"),
    ],
)
def test_refuses_infinite_or_undefined_jacobian(criterion, model, pattern):
    with pytest.raises(IrregularError, match=f"singular-curvature: .*{pattern}"):
        derive(criterion, model)


def test_refuses_moving_pole_on_bounded_support():
    with pytest.raises(ModelError, match="whole line"):
        derive("abs(x - theta)^(3/4)", "Uniform(0, 1)")


def test_refuses_atom_at_kink_of_psi():
    with pytest.raises(IrregularError, match="atom-at-kink: .* at theta = 1"):
        derive(losses.huber(1), "Binomial(2, 1/2)")
