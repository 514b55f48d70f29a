import pytest
from support import assert_same_formula

from symm import IrregularError, ModelError, derive, equations, trimmed_mean, u_statistic


def test_derives_bias_of_sample_moments():
    assert_same_formula(derive(equations(["x - m", "(x - m)^2 - v"]), "F", "m v").bias, ["0", "-sigma^2"])


@pytest.mark.parametrize("criterion", ["(x - theta)^2", u_statistic("(x1 + x2)/2")])
def test_derives_bias_of_squared_mean(criterion):
    assert_same_formula(derive(criterion, "Normal(m, s)").transform("theta^2").bias, "s^2")


@pytest.mark.parametrize(
    ("arguments", "error_class", "pattern"),
    [
        (("abs(x - theta)", "Normal(0, 1)"), ModelError, "continuous ψ of one observation"),
        ((trimmed_mean(0.1), "Uniform(0, 1)"), ModelError, "continuous ψ of one observation"),
        (("(y - dot(x, b))^2", "x ~ G(dim=d); e ~ F(mean=0); y = dot(x, c) + e", "b"), ModelError, "given dimension"),
        ((equations("x - theta*x^2"), "StudentT(3)"), IrregularError, "ψ times its derivative has no expectation"),
    ],
)
def test_refuses_bias_without_second_order_expansion(arguments, error_class, pattern):
    result = derive(*arguments)
    with pytest.raises(error_class, match=pattern):
        _ = result.bias
