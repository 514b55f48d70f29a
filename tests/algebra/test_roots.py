import random

import numpy as np
import pytest
import sympy as sp
from support import to_reference_functions

from symm._algebra.facts import Facts
from symm._algebra.roots import find_roots, simplify_sign_condition
from symm._numerics.special_functions import Phi

x, a, b, t = sp.symbols("x a b t")
EQUATIONS = [
    a * x + b,
    x**2 + a * x + b,
    x**4 + a * x**2 + b,
    x**3 + a,
    (x - a) * (sp.exp(x) - b),
    sp.exp(2 * x) + a * sp.exp(x) + b,
    sp.exp(x**2) - a * sp.exp(x),
    2**x - a,
    sp.atan(x + a) - b,
    Phi(x + a) - b / 3,
    sp.log(x + 12) + sp.log(13 - x) - 5 - a / 9,
    (x + a) * sp.exp(x) - b,
    x + a - b * sp.exp(x),
    x + a + b * sp.sqrt(x**2 + 1),
]
GRID = np.linspace(-11.9, 11.9, 4000)


def evaluate_existing_roots(roots, constants):
    def evaluate_expression(expr):
        return to_reference_functions(expr).subs(constants).evalf(20)

    return sorted(
        float(evaluate_expression(root.value))
        for root in roots
        if all(evaluate_expression(condition).is_positive for condition in root.conditions)
    )


@pytest.mark.parametrize("equation", EQUATIONS, ids=str)
def test_finds_exactly_the_sign_changes(equation):
    roots = find_roots(equation, x, Facts())
    evaluate_equation = sp.lambdify((x, a, b), to_reference_functions(equation), "scipy")
    rng = random.Random(0)
    for _ in range(8):
        constants = {symbol: sp.Rational(rng.randrange(-299, 300, 2), 101) for symbol in (a, b)}
        a_value, b_value = map(float, constants.values())
        root_values = np.array(evaluate_existing_roots(roots, constants))
        assert evaluate_equation(root_values, a_value, b_value) == pytest.approx(0 * root_values, abs=1e-9)
        sign_changes = GRID[np.flatnonzero(np.diff(evaluate_equation(GRID, a_value, b_value) > 0))]
        assert root_values[abs(root_values) < GRID[-1]] == pytest.approx(sign_changes, abs=GRID[1] - GRID[0])


def test_includes_poles_on_request():
    expr = (x - 1) / (x - 2)
    assert [root.value for root in find_roots(expr, x, Facts())] == [1]
    assert {root.value for root in find_roots(expr, x, Facts(), include_poles=True)} == {1, 2}


def test_distinguishes_no_root_from_no_closed_form():
    assert find_roots(sp.exp(x) + 1, x, Facts()) == []
    assert find_roots(x - sp.cos(x), x, Facts()) is None
    assert find_roots(x**5 + x + a, x, Facts()) is None


def test_simplifies_a_monotonic_condition(facts):
    assert simplify_sign_condition(-sp.log(t) - sp.log(2), facts) == sp.S.Half - t
