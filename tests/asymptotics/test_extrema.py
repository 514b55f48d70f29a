import pytest
import sympy as sp
from scipy import optimize

from symm import ModelError, empirical
from symm._algebra.facts import Fact, Facts
from symm._algebra.kink_splitting import BreakpointUnsolved, Piece
from symm._asymptotics.extrema import find_infimum, find_symbol_range, maximize_modulus
from symm._core.branch import to_branch_form

x, a = sp.symbols("x a")


def create_piece(lower, upper, expr):
    return Piece(sp.S(lower), sp.S(upper), to_branch_form(expr))


@pytest.mark.parametrize(
    ("piece", "expected"),
    [
        (create_piece(0, sp.oo, x + 4 / x), (2, 4)),
        (create_piece(0, sp.oo, sp.exp(-x)), (sp.oo, 0)),
        (create_piece(0, 1, sp.log(x)), (0, -sp.oo)),
        (create_piece(-sp.oo, sp.oo, abs(x - 1) + 2), (1, 2)),
        (create_piece(0, 5, sp.cos(x)), (sp.pi, -1)),
    ],
    ids=["stationary", "limit", "unbounded", "kink", "sinusoid"],
)
def test_finds_infimum(piece, expected):
    assert find_infimum(piece, x, Facts()) == expected


def test_maximizes_modulus_at_implicit_stationary_point():
    expr = x * sp.cos(x)
    expected = -optimize.minimize_scalar(sp.lambdify(x, expr), bounds=(2, 4)).fun
    assert float(maximize_modulus([create_piece(0, 4, expr)], x, Facts())) == pytest.approx(expected)


def test_rejects_undefined_candidate():
    with pytest.raises(BreakpointUnsolved):
        maximize_modulus([Piece(sp.S.Zero, sp.S.One, sp.nan)], x, Facts())


def test_finds_tightest_symbol_range():
    symbol_range = find_symbol_range(x, Facts(map(Fact, [x, x - 1, a - 2 * x])))
    assert (symbol_range.lower, symbol_range.upper) == (1, a / 2)
    assert symbol_range.facts.prove_sign(a - 2) == 1


@pytest.mark.parametrize(
    ("function", "assume", "pattern"),
    [
        ("t*x", "t^2 < 1", "State the range of t"),
        ("t*sin(x*t)", "0 < t < 1", "cannot solve for a kink or a turning point"),
        ("t*sin(t)", "0 < t < 1000", "cannot solve for a kink or a turning point"),
    ],
    ids=["nonlinear-bound", "symbolic-root", "too-many-roots"],
)
def test_refuses_unsolved_extremum(function, assume, pattern):
    with pytest.raises(ModelError, match=pattern):
        empirical.envelope(function, "t", assume=assume)
