"""Piecewise functions written with clipped arguments, which NumPy evaluates faster than masks."""

from collections.abc import Sequence

import sympy as sp
from sympy import Expr, S

from symm._algebra.facts import Facts
from symm._algebra.kink_splitting import Piece
from symm._algebra.simplify import simplify_if_shorter
from symm._core.branch import Branch
from symm._core.traversal import substitute_symbols


class Clip(sp.Function):
    """`Clip(u, lower, upper)` is the point of the interval that is nearest to u."""

    nargs = 3


class AtomicSum(sp.Function):
    """A sum that is evaluated before it is added to other terms, so that a cancellation within it is exact."""

    @classmethod
    def eval(cls, term: Expr) -> Expr | None:
        """Return `term` itself unless it is a sum."""
        return None if term.is_Add else term


class EqualityIndicator(sp.Function):
    """1 where the two arguments are equal, and otherwise 0."""

    nargs = 2


def list_finite_ends(piece: Piece) -> list[Expr]:
    """Return the finite ends of the interval of `piece`."""
    return [end for end in (piece.lower, piece.upper) if end.is_finite]


def to_clipped_form(pieces: Sequence[Piece], u: sp.Symbol, facts: Facts) -> Expr:
    """Return a function of `u` as the sum of its two or more `pieces`, each at `u` clipped to its interval."""
    normalize = facts.normalizer.to_normal_form

    def evaluate_piece(piece: Piece, point: Expr) -> Expr:
        return substitute_symbols(simplify_if_shorter(piece.expr, facts), {u: point})

    def clip_argument(piece: Piece) -> Expr:
        return Clip(u, piece.lower, piece.upper)

    nonzero_pieces = [piece for piece in pieces if piece.expr != 0]
    if len(nonzero_pieces) == 1:
        [piece] = nonzero_pieces
        if any(normalize(evaluate_piece(piece, end)) != 0 for end in list_finite_ends(piece)):
            return evaluate_piece(piece, clip_argument(piece)) * EqualityIndicator(clip_argument(piece), u)

    # Each other piece adds its increment over the piece at 0. That is exactly 0 near 0, so small values stay accurate.
    central_index = next(i for i, p in enumerate(pieces) if p.upper is S.Infinity or facts.prove_sign(p.upper) == 1)
    total = evaluate_piece(pieces[central_index], clip_argument(pieces[central_index]))
    for index, piece in enumerate(pieces):
        if index == central_index:
            continue
        direction, inner_end = (1, piece.lower) if index > central_index else (-1, piece.upper)
        end_value = evaluate_piece(piece, inner_end)
        jump = normalize(end_value - evaluate_piece(pieces[index - direction], inner_end))
        increment = AtomicSum(evaluate_piece(piece, clip_argument(piece)) - end_value)
        total += increment + jump * Branch(direction * (u - inner_end), 1, 0)
    return total
