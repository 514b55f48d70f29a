import pytest
import sympy as sp

from symm._algebra.display_form import (
    name_bound_variables,
    split_by_residual,
    to_display_form,
    to_residual_display_form,
)
from symm._algebra.kink_splitting import BreakpointUnsolved
from symm._core.branch import Branch, to_branch_form

x, k, t, theta, z = sp.symbols("x k t theta z")


@pytest.mark.parametrize(
    "expr",
    [
        abs(x - k),
        sp.sign(x),
        sp.Max(x, k),
        sp.Min(x, k),
        sp.Piecewise((k, x > 1), (t, True)),
        sp.Piecewise((k, x <= 1), (0, True)),
    ],
    ids=str,
)
def test_inverts_the_branch_form(expr, facts):
    assert to_display_form(to_branch_form(expr), facts) == expr


@pytest.mark.parametrize(
    ("expr", "expected"),
    [
        (
            sp.Max(-k, sp.Min(k, x - theta)),
            sp.Piecewise((x - theta, abs(x - theta) <= k), (k * sp.sign(x - theta), True)),
        ),
        (Branch(theta - x, 1 - t, -t), sp.Piecewise((1 - t, x < theta), (-t, True))),
    ],
    ids=["Huber", "quantile"],
)
def test_writes_a_score_in_its_residual(expr, expected, facts):
    actual = to_residual_display_form(to_branch_form(expr), [x], [theta], facts)
    assert actual.doit() == expected


def test_signals_a_branch_that_does_not_depend_on_the_residual(facts):
    with pytest.raises(BreakpointUnsolved):
        split_by_residual(to_branch_form(abs(x - theta) * abs(z)), x, x - theta, facts)


def test_names_bound_variables_without_a_collision():
    variable, u = sp.Dummy(), sp.Symbol("u")
    assert name_bound_variables(sp.Integral(z * variable, (variable, 0, 1))) == sp.Integral(z * u, (u, 0, 1))
