import pickle

import pytest
import sympy as sp

from symm import ConvergenceError
from symm._numerics.implicit_root import ImplicitRoot

x, y = sp.symbols("x y")


def create_root(equation, start):
    return ImplicitRoot((equation,), (x,), (sp.S(start),), 0)


@pytest.mark.parametrize(
    ("equation", "expected"),
    [(x - sp.exp(-x), sp.LambertW(1)), (sp.log(x) + 20, sp.exp(-20))],  # a full step would leave the domain of log
    ids=str,
)
def test_evaluates_to_60_digits(equation, expected):
    assert abs(create_root(equation, 1).evalf(65) / expected.evalf(65) - 1) < 1e-60


def test_solves_a_system():
    equations = (x**2 + y**2 - 4, y - 2 * x)
    solution = [float(ImplicitRoot(equations, (x, y), (sp.S.One, sp.S.One), index)) for index in (0, 1)]
    assert solution == pytest.approx([2 / 5**0.5, 4 / 5**0.5], rel=1e-15)


def test_prints_as_a_decimal_after_pickling():
    assert str(pickle.loads(pickle.dumps(create_root(x**2 - 2, 1)))) == "1.4142135623730950"


@pytest.mark.parametrize("equation", [x**2 + 2, sp.sign(x)], ids=["no real root", "singular Jacobian"])
def test_reports_failure_to_converge(equation):
    with pytest.raises(ConvergenceError, match="did not converge from 1"):
        create_root(equation, 1).evalf()
