"""Decomposition of a criterion as a function of one linear form."""

import pytest
import sympy as sp

from symm._core.branch import find_switches, to_branch_form
from symm._problem.single_index import INDEX, find_residuals, flatten_nested_switches, match_single_index

x, y, a, b = sp.symbols("x y a b")


@pytest.mark.parametrize(
    ("loss", "outer_variables"),
    [(sp.cosh(y - a - b * x), set()), (sp.exp(a + b * x) - y * a - y * b * x, {y})],
    ids=str,
)
def test_index_reproduces_loss(loss, outer_variables):
    outer, offset, weights = match_single_index(loss, (a, b), (x, y))
    assert outer.free_symbols == {INDEX, *outer_variables}
    assert sp.expand(outer.subs(INDEX, offset + weights[0] * a + weights[1] * b) - loss) == 0


@pytest.mark.parametrize("loss", [(y - a * b * x) ** 2, (y - a - b * x) ** 2 + b**2], ids=str)
def test_loss_without_single_index_does_not_match(loss):
    assert match_single_index(loss, (a, b), (x, y)) is None


def test_residuals_omit_constants_and_negations():
    assert find_residuals([sp.exp(y - a + 1), sp.exp(a - y), sp.exp(a + 1)], (a,), (y,)) == [y - a]


def test_flattening_keeps_values_of_long_maximum():
    maximum = sp.Max(*(slope * (x - a) - slope**2 for slope in range(-3, 4)))
    loss = flatten_nested_switches(to_branch_form(maximum), (a,))
    assert not any(find_switches(switch, [a]) for switch in find_switches(loss, [a]))
    for value in range(-7, 8):
        assert loss.subs({x: value, a: 1}) == maximum.subs({x: value, a: 1})
