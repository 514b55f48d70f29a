import itertools

import pytest
import sympy as sp

from symm import ModelError
from symm._core.branch import Branch, find_switches, list_branch_formulas, select_branches, to_branch_form
from symm._numerics.special_functions import Phi

x, y = sp.symbols("x y")
CONDITIONS = [
    *(sp.Rel(x, y, operator) for operator in ("<", "<=", ">", ">=", "==", "!=")),
    (x > 0) & (y <= 0),
    (x > 0) | (y <= 0),
    ~((x > 0) & (y > 0)),
    (x > 0) ^ (y > 0),
]
EXPRESSIONS = [
    abs(x - y),
    sp.sign(x),
    sp.Heaviside(x),
    sp.Max(x, y, 0),
    sp.Min(x, y),
    sp.sqrt(x**2 * (y + 2)),
    *(sp.Piecewise((x + 2, condition), (5, True)) for condition in CONDITIONS),
]


@pytest.mark.parametrize("expr", EXPRESSIONS, ids=str)
def test_branch_form_preserves_values_including_at_ties(expr):
    branch_form = to_branch_form(expr)
    assert {type(call) for call in branch_form.atoms(sp.Function)} == {Branch}
    for x_value, y_value in itertools.product(map(sp.S, (-1, 0, 1)), repeat=2):
        point = {x: x_value, y: y_value}
        assert branch_form.xreplace(point) == expr.xreplace(point)


def test_rewrites_a_normal_upper_tail_without_cancellation():
    assert to_branch_form(1 - Phi(x)) == Phi(-x)


def test_finds_inner_switches_first():
    expr = to_branch_form(abs(abs(x) - 1) + sp.Max(y, 2))
    assert find_switches(expr, [x]) == [x, Branch(x, x, -x) - 1]


def test_keeps_branches_without_a_sign():
    assert select_branches(to_branch_form(abs(x) + abs(y)), {x: -1}.get) == Branch(y, y, -y) - x


def test_lists_the_formula_of_each_branch():
    assert set(list_branch_formulas(to_branch_form(abs(abs(x) - 1)), [x])) == {x - 1, 1 - x, x + 1, -x - 1}


def test_rejects_a_condition_that_is_not_a_comparison():
    with pytest.raises(ModelError, match="y is not a condition"):
        to_branch_form(sp.Piecewise((x, y), (0, True)))
