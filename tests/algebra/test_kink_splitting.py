import itertools
import random

import pytest
import sympy as sp

from symm import ModelError
from symm._algebra.facts import SignUndecided
from symm._algebra.kink_splitting import (
    BreakpointUnsolved,
    Piece,
    evaluate_one_sided,
    find_breakpoints,
    find_quadrature_points,
    split_at_kinks,
    split_resolved_pieces,
)
from symm._core.branch import Branch, to_branch_form

x, k, t = sp.symbols("x k t")
OPERATIONS = [
    lambda u, c: sp.Abs(u - c, evaluate=False),
    lambda u, c: sp.Max(u, c * x, evaluate=False),
    lambda u, c: sp.Min(u, c, evaluate=False) - x,
    lambda u, c: u + sp.sign(c - x),
    lambda u, c: sp.Piecewise((u, x**2 < c + 1), (c, True)),
]


def split_real_line(expr, facts):
    return split_at_kinks(Piece(-sp.oo, sp.oo, to_branch_form(expr)), x, facts)


@pytest.mark.parametrize("seed", range(20))
def test_pieces_partition_the_line_and_preserve_values(seed, facts):
    rng = random.Random(seed)
    expr = x
    for operation in rng.choices(OPERATIONS, k=3):
        expr = operation(expr, sp.S(rng.randint(-3, 3)))
    pieces = split_real_line(expr, facts)
    assert (pieces[0].lower, pieces[-1].upper) == (-sp.oo, sp.oo)
    assert all(left.lower < left.upper == right.lower for left, right in itertools.pairwise(pieces))
    for lower, upper, formula in pieces:
        assert not formula.has(Branch)
        lower, upper = max(lower, -50), min(upper, 50)
        for fraction in (sp.Rational(1, 997), sp.Rational(996, 997)):
            point = {x: sp.Rational(float(lower + fraction * (upper - lower)))}
            assert formula.xreplace(point) == expr.xreplace(point)


def test_orders_symbolic_breakpoints_by_the_facts(facts):
    pieces = split_resolved_pieces(Piece(-sp.oo, sp.oo, to_branch_form(sp.Max(-k, sp.Min(k, x)))), x, facts)
    assert pieces == [(-sp.oo, -k, -k), (-k, k, x), (k, sp.oo, k)]


def test_splits_at_the_poles_of_a_switch(facts):
    assert split_real_line(sp.sign(1 / x - 1), facts) == [(-sp.oo, 0, -1), (0, 1, 1), (1, sp.oo, -1)]


def test_signals_an_undecided_order_of_breakpoints(facts):
    with pytest.raises(SignUndecided) as signal:
        split_real_line(abs(x - k) + abs(x - t), facts)
    assert signal.value.expr in (k - t, t - k)


def test_signals_a_breakpoint_without_a_closed_form(facts):
    expr = to_branch_form(sp.sign(x - sp.cos(x)))
    with pytest.raises(BreakpointUnsolved, match="cos"):
        split_real_line(expr, facts)
    with pytest.raises(BreakpointUnsolved, match="cos"):
        find_breakpoints(expr, x, facts)


def test_limits_the_piece_count(facts, monkeypatch):
    monkeypatch.setattr("symm._algebra.kink_splitting.MAX_PIECE_COUNT", 3)
    with pytest.raises(ModelError, match="more than 3 pieces in x"):
        split_real_line(abs(abs(x) - 1), facts)


@pytest.mark.parametrize(
    ("expr", "limits"),
    [(sp.sign(x), [-1, 1]), (sp.sign(x**2 * (x - 1)), [-1, -1]), ((abs(x) + x**2) / x, [-1, 1])],
    ids=str,
)
def test_evaluates_one_sided_limits(expr, limits, facts):
    assert [evaluate_one_sided(to_branch_form(expr), x, sp.S.Zero, direction, facts) for direction in (-1, 1)] == limits


def test_signals_a_one_sided_limit_at_the_pole_of_a_switch(facts):
    with pytest.raises(BreakpointUnsolved, match="1/x"):
        evaluate_one_sided(Branch(1 / x, 1, 0), x, sp.S.Zero, 1, facts)


def test_finds_kinks_and_peaks_for_quadrature():
    assert set(find_quadrature_points(to_branch_form(abs(x - 1) * sp.exp(-((x - 30) ** 2))), x)) == {1, 27, 30, 33}
