"""Jumps of a criterion, and the continuity check of a loss."""

import pytest
import sympy as sp

import symm
from symm._algebra.facts import Facts
from symm._core.branch import to_branch_form
from symm._problem.discontinuities import find_jumps

x, theta = sp.symbols("x theta")


@pytest.mark.parametrize(
    ("expr", "expected"),
    [
        (sp.sign(x - theta), [(x, theta, 2)]),
        (sp.Piecewise((x, x < 2 * theta), (0, True)), [(x, 2 * theta, -2 * theta)]),
        (sp.Abs(x - theta), []),
        (theta * sp.sign(x), []),
        (sp.Max(x + sp.sin(x) - theta, 0), []),
    ],
    ids=str,
)
def test_jumps_have_location_and_height(expr, expected):
    assert find_jumps(to_branch_form(expr), [x], [theta], Facts()) == expected


@pytest.mark.parametrize(
    ("loss", "reason", "message"),
    [
        ("theta if x < theta else oo", "support-depends-on-parameter", "infinite on a set"),
        ("ind(abs(x - theta) > 1)", "discontinuous-loss", "cube-root rate"),
        ("floor(x - theta)^2", "discontinuous-loss", "cube-root rate"),
        ("(x - theta)^2 + ind(theta > 1)", "discontinuous-loss", "jumps at theta = 1"),
        ("(x - theta)^2 - 1/theta^2", "no-unique-minimum", "unbounded below near theta = 0"),
    ],
)
def test_discontinuous_loss_is_rejected(loss, reason, message):
    with pytest.raises(symm.IrregularError, match=message) as error:
        symm.derive(loss, "Normal(0, 1)")
    assert error.value.reason == reason


def test_jump_outside_parameter_space_is_ignored():
    assert symm.derive("(x - theta)^2 + ind(theta > 2)", "Normal(0, 1)", assume="theta < 1").variance == 1


def test_jump_at_unsolvable_location_is_rejected():
    with pytest.raises(symm.ModelError, match="location of a kink"):
        symm.derive("ind(x + sin(x) > theta)", "Normal(0, 1)")
