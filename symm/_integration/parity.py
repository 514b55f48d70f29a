"""Reduction of an integral whose integrand is odd or even about the centre of a law."""

import sympy as sp
from sympy import Expr

from symm._algebra.facts import Facts
from symm._algebra.kink_splitting import Piece
from symm._core.traversal import get_free_symbols, substitute_symbols
from symm._distributions.model import StandardVariable
from symm._integration.domain import INFINITIES, add_interval_facts, find_positive_bases
from symm._numerics.mpmath_eval import NoNumericValueError
from symm._numerics.numpy_eval import QUADRATURE_STEP, evaluate_array

TEST_POINT_OFFSET = sp.Rational(1, 97)  # avoids the centre, where every odd function is zero
TEST_QUADRATURE_STEP = 1 / 4
CANCELLATION_TOLERANCE = 1e-6


def reduce_by_parity(pieces: list[Piece], variable: StandardVariable, facts: Facts) -> tuple[list[Piece], int]:
    """Return pieces and a multiplier that give the same integral as `pieces`.

    These are no pieces and 0 for an odd integrand, the right half and 2 for an even one with several pieces, and
    otherwise `pieces` and 1.
    """
    if not (variable.may_be_symmetric and pieces):
        return pieces, 1
    pairs = list(zip(pieces, reversed(pieces), strict=True))
    if not all(_is_reflection(piece.lower, opposite.upper, variable.center, facts) for piece, opposite in pairs):
        return pieces, 1
    middle_index = len(pieces) // 2
    right_half = pieces[middle_index:]
    reflection = {variable.z: 2 * variable.center - variable.z}
    reflected_exprs = [substitute_symbols(opposite.expr, reflection) for _, opposite in pairs[middle_index:]]

    def has_parity(sign: int) -> bool:
        return all(
            _is_equal_on_piece(sign * reflected_expr, piece, variable, facts)
            for piece, reflected_expr in zip(right_half, reflected_exprs, strict=True)
        )

    if has_parity(-1):
        return [], 0
    if len(pieces) == 1 or not has_parity(1):
        return pieces, 1
    if len(pieces) % 2:
        right_half[0] = right_half[0]._replace(lower=variable.center)
    return right_half, 2


def is_zero_piece(piece: Piece, variable: StandardVariable, facts: Facts) -> bool:
    """Return whether the normal form of the expression of `piece` is zero between its limits."""
    expr = piece.expr
    if find_positive_bases(expr, variable.z):
        facts = add_interval_facts(facts, variable.z, piece.lower, piece.upper)
    if variable.unspecified_law:
        expr = variable.unspecified_law.simplify_expression(expr, facts)
    return facts.normalizer.is_zero(expr)


def _is_reflection(a: Expr, b: Expr, center: Expr, facts: Facts) -> bool:
    """Return whether the points `a` and `b` are symmetric about `center`."""
    if a in INFINITIES or b in INFINITIES:
        return bool(a == -b)
    return facts.normalizer.is_zero(a + b - 2 * center)


def _is_equal_on_piece(expr: Expr, piece: Piece, variable: StandardVariable, facts: Facts) -> bool:
    """Return whether `expr` equals the expression of `piece` between its limits."""
    if piece.expr == expr:
        return True
    difference = piece._replace(expr=piece.expr - expr)
    return _may_be_zero(difference, variable.z, facts) and is_zero_piece(difference, variable, facts)


def _may_be_zero(piece: Piece, z: sp.Symbol, facts: Facts) -> bool:
    """Return False if `piece` is nonzero at a test point in floating point. This avoids most normal forms."""
    expr = substitute_symbols(piece.expr, {z: piece.interior_point + TEST_POINT_OFFSET})
    try:
        point = facts.sample_points(get_free_symbols(expr), 1)[0] | {QUADRATURE_STEP: TEST_QUADRATURE_STEP}
        magnitude = sum(abs(evaluate_array(term, point)) for term in sp.Add.make_args(expr))
        return not abs(evaluate_array(expr, point)) > CANCELLATION_TOLERANCE * magnitude  # nan proves nothing
    except NoNumericValueError, IndexError:
        return True
