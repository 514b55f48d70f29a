import numpy as np
import pytest
from support import evaluate_entries

from symm import ConvergenceError, IrregularError, derive, equations, losses

NORMAL = "Normal(0, 1)"
TWO_MEANS = "x ~ Normal(1, 1); y ~ Normal(2, 1)"


@pytest.mark.parametrize(
    "arguments",
    [
        ("theta^4 - 2*theta^2 + x*theta", "Normal(1/2, 1)"),
        ("(x - a)^2 + b^4 - 2*b^2 + y*b", "x ~ Normal(1, 1); y ~ Normal(1/2, 1)", "a b"),
    ],
    ids=["grid", "newton"],
)
def test_selects_lower_of_two_local_minima(arguments):
    risk = np.polynomial.Polynomial([0, 1 / 2, -2, 0, 1])
    expected = min(risk.deriv().roots(), key=risk)
    assert evaluate_entries(derive(*arguments).theta0)[-1] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("arguments", "pattern"),
    [
        (("(x - theta^2)^2", "Normal(4, 1)"), "least both at theta = -2 and at theta = 2"),
        (("(x - a)^2 + (y - b^2)^2", TWO_MEANS, "a b"), "least both at a = 1, b = -?1.41421"),
        (("x*theta", "Normal(1, 1)"), "keeps falling"),
        (("2*theta^2 - theta^4 + x*theta", NORMAL), "keeps falling"),
        ((equations("theta^2 - x"), "Normal(4, 1)"), "hold both at theta = -2 and at theta = 2"),
        ((equations(["x - a - b", "a*b - 6"]), "Normal(5, 1)", "a b"), "hold both at a = [23], b = [23]"),
        ((equations("exp(-(x - theta)^2)"), NORMAL), "have no solution"),
        ((equations("x - 1/theta"), NORMAL), "have no solution"),
        ((equations(["x - a", "exp(b) + y"]), TWO_MEANS, "a b"), "have no solution"),
    ],
)
def test_refuses_problem_without_unique_solution(arguments, pattern):
    with pytest.raises(IrregularError, match=f"no-unique-minimum: .*{pattern}"):
        derive(*arguments)


@pytest.mark.parametrize(
    ("arguments", "assume"),
    [
        ((losses.welsch(1), NORMAL), "theta > 1"),
        ((losses.huber(1), "Exponential(1)"), "theta > 3"),
        (("(x - a)^2 + (y - log(b))^2 + b^2", TWO_MEANS, "a b"), "b > 5"),
    ],
    ids=["grid", "kinks", "newton"],
)
def test_refuses_minimum_on_boundary(arguments, assume):
    with pytest.raises(IrregularError, match="boundary: The risk is least on the boundary"):
        derive(*arguments, assume=assume)


@pytest.mark.parametrize(
    ("loss", "model", "pattern"),
    [
        ("(x - theta)^2 + 4*abs(theta)", "Normal(1, 1)", "singular-curvature: .* at its kink, at theta = 0"),
        ("abs(x - theta)", "Poisson(2)", "atom-at-kink: .* at theta = 2"),
    ],
)
def test_refuses_minimum_at_jump_of_mean(loss, model, pattern):
    with pytest.raises(IrregularError, match=pattern):
        derive(loss, model)


def test_refuses_equations_without_numeric_value():
    system = equations(["x - a^3 - exp(b) + asin(2 + a^2)", "x^2 - b^5 - b - exp(a)"])
    with pytest.raises(ConvergenceError, match="could not be evaluated numerically"):
        derive(system, NORMAL, "a b")
