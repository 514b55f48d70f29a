"""The outer function ρ of a single-index loss, compiled with its derivatives."""

from collections.abc import Sequence
from itertools import pairwise

import sympy as sp
from sympy import Expr

from symm._algebra.calculus import compute_derivative
from symm._algebra.facts import Facts, SignUndecided
from symm._algebra.kink_splitting import BreakpointUnsolved, Piece
from symm._algebra.simplify import simplify_if_shorter
from symm._core.branch import find_switches
from symm._core.traversal import get_free_symbols, has_any_symbol
from symm._estimation.codegen.clipping import list_finite_ends, to_clipped_form
from symm._estimation.codegen.program import Program
from symm._integration.limits import compute_one_sided_limit
from symm._numerics.stable_forms import expit, to_stable_form
from symm._problem.single_index import INDEX, split_outer_function


class OuterFunction:
    """A loss as a function ρ of `INDEX`.

    Attributes
    ----------
    extra_variables : list of sympy.Symbol
        The observed variables that enter ρ apart from the index. The programs take them after the index.
    kinks : dict
        The jump of ρ′ at each breakpoint where it is not 0.
    left_slope : sympy.Expr
        ρ′ to the left of all breakpoints.
    loss_program, derivative_program : Program
        ρ; and ρ′/`slope_factor` with ρ″/`curvature_factor`. Callers apply the factors to sums, not to each row.
    """

    def __init__(self, expr: Expr, variables: tuple[sp.Symbol, ...]) -> None:
        facts = Facts()
        fixed_pieces = _split_at_constant_breakpoints(expr, variables, facts)
        pieces = fixed_pieces or [Piece(-sp.oo, sp.oo, expr)]
        slope_pieces = _differentiate_pieces(pieces)
        curvature_pieces = _differentiate_pieces(slope_pieces)
        jumps = compute_jumps(slope_pieces, INDEX, facts)

        self.extra_variables = [variable for variable in variables if variable in get_free_symbols(expr)]
        self.kinks = {point: jump for point, jump in jumps.items() if not facts.is_identically_zero(jump)}
        self.left_slope = slope_pieces[0].expr
        self.is_piecewise = bool(find_switches(expr, [INDEX]))
        self.is_piecewise_linear = bool(fixed_pieces) and all(piece.expr == 0 for piece in curvature_pieces)
        self.is_differentiable = not self.kinks and (bool(fixed_pieces) or not self.is_piecewise)

        if len(pieces) > 1 and not any(jump.has(sp.oo, sp.nan, sp.zoo) for jump in jumps.values()):
            loss = to_clipped_form(pieces, INDEX, facts)
            slope = to_clipped_form(slope_pieces, INDEX, facts)
            can_clip = all(map(_is_finite_at_ends, curvature_pieces))
            curvature = to_clipped_form(curvature_pieces, INDEX, facts) if can_clip else _compute_curvature(expr)
        else:
            loss = expr
            slope = compute_derivative(expr, INDEX)
            curvature = compute_derivative(slope, INDEX)
        if not self.is_piecewise and slope.has(sp.exp, sp.tanh, sp.cosh):
            slope, curvature = _share_exponential(slope, facts)
        self.is_quadratic = not self.is_piecewise and bool(curvature.is_number)

        self.slope_factor, slope = _split_numeric_factor(slope)
        self.curvature_factor, curvature = _split_numeric_factor(curvature)
        self.derivative_program = Program("slopes", [INDEX, *self.extra_variables], [slope, curvature])
        self.loss_program = Program("loss", [INDEX, *self.extra_variables], [loss])


def compute_jumps(pieces: Sequence[Piece], variable: sp.Symbol, facts: Facts) -> dict[Expr, Expr]:
    """Return the limit from the right minus the limit from the left at each breakpoint between `pieces`."""
    return {
        right.lower: compute_one_sided_limit(right.expr, variable, right.lower, 1, facts)
        - compute_one_sided_limit(left.expr, variable, right.lower, -1, facts)
        for left, right in pairwise(pieces)
    }


def _split_at_constant_breakpoints(expr: Expr, variables: tuple[sp.Symbol, ...], facts: Facts) -> list[Piece]:
    """Return the smooth pieces of `expr`, or none if a breakpoint is unknown or depends on `variables`."""
    try:
        pieces = split_outer_function(expr, facts)
    except SignUndecided, BreakpointUnsolved:
        return []
    ends = (end for piece in pieces for end in (piece.lower, piece.upper))
    return [] if any(has_any_symbol(end, variables) for end in ends) else pieces


def _differentiate_pieces(pieces: Sequence[Piece]) -> list[Piece]:
    return [piece._replace(expr=compute_derivative(piece.expr, INDEX)) for piece in pieces]


def _compute_curvature(expr: Expr) -> Expr:
    return compute_derivative(compute_derivative(expr, INDEX), INDEX)


def _is_finite_at_ends(piece: Piece) -> bool:
    return not any(piece.expr.xreplace({INDEX: end}).has(sp.zoo, sp.nan) for end in list_finite_ends(piece))


def _share_exponential(slope: Expr, facts: Facts) -> tuple[Expr, Expr]:
    """Return `slope` and its derivative in terms of the same logistic function or tanh, which is then computed once."""
    stable_slope = to_stable_form(slope)
    if not stable_slope.has(expit, sp.tanh):
        stable_slope = simplify_if_shorter(slope, facts)
    complements = {expit(-call.args[0]): 1 - call for call in stable_slope.atoms(expit)}
    return stable_slope, compute_derivative(stable_slope, INDEX).xreplace(complements)


def _split_numeric_factor(expr: Expr) -> tuple[float, Expr]:
    factor, cofactor = sp.factor_terms(expr).as_coeff_Mul()
    return float(factor), cofactor
