import pytest
import sympy as sp
from scipy import optimize
from support import evaluate_scalar

from symm import IrregularError, ModelError, derive, equations

NORMAL = "Normal(0, 1)"
TWO_MEANS = "x ~ Normal(1, 1); y ~ Normal(2, 1)"


def test_evaluates_implicit_theta0_at_numeric_constants():
    result = derive(equations("theta^5 + theta - x"), "Normal(1, 1)")
    assert not result.closed_form
    assert evaluate_scalar(result.theta0) == pytest.approx(optimize.brentq(lambda t: t**5 + t - 1, 0, 1))


@pytest.mark.parametrize(
    ("psi", "param", "expected_name"),
    [
        ("theta^5 + theta - x", "theta", "theta0"),
        ("theta^5 + theta - x - theta0", "theta", "theta_star"),
        ("b1^5 + b1 - x", "b1", "b1_star"),
    ],
)
def test_names_implicit_theta0_apart_from_other_symbols(psi, param, expected_name):
    assert derive(equations(psi), "Normal(m, 1)", param).theta0 == sp.Symbol(expected_name)


@pytest.mark.parametrize(
    ("arguments", "assume", "error_class", "pattern"),
    [
        (("(x - theta)^2", NORMAL), "theta != 0", IrregularError, "boundary: .* theta = 0 lies on the boundary"),
        (("(x - a)^2 + (y - b)^2", TWO_MEANS, "a b"), "a > b", IrregularError, "boundary: .* b = 2 lies outside"),
        (("(x - a - b)^2", NORMAL, "a b"), (), IrregularError, "no-unique-minimum: .* a, b are not identified"),
        (("log(s) + x/s", "F", "s"), (), ModelError, "cannot set up its equation"),
    ],
)
def test_refuses_problem_without_admissible_theta0(arguments, assume, error_class, pattern):
    with pytest.raises(error_class, match=pattern):
        derive(*arguments, assume=assume)
