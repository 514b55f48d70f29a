"""Integrals against an unspecified law F, in terms of its distribution function or its moments."""

import sympy as sp
from sympy import Expr

from symm._algebra.facts import Facts
from symm._algebra.kink_splitting import Piece
from symm._algebra.polynomials import extract_coefficients
from symm._core.traversal import get_free_symbols
from symm._distributions.unspecified import UnspecifiedLaw
from symm._integration.dense_polynomials import substitute_affine
from symm._integration.domain import INFINITIES

MAX_MOMENT_DEGREE = 40
MAX_CDF_DEGREE = 12


def integrate_by_cdf(piece: Piece, z: sp.Symbol, law: UnspecifiedLaw, facts: Facts) -> Expr | None:
    """Return the integral of `piece` against `law` if its expression is a polynomial in F(`z`), or else None."""
    p = _extract_polynomial(piece.expr, z, facts)
    if p and len(p) == 1:
        return p[0] * law.simplify_expression(law.cdf(piece.upper) - law.cdf(piece.lower), facts)
    level = sp.Dummy()  # F(X), which is uniform on (0, 1)
    expr = law.simplify_expression(piece.expr, facts).xreplace({law.cdf(z): level})
    q = extract_coefficients(expr, level, MAX_CDF_DEGREE)
    if not q or any(z in get_free_symbols(c) for c in q):
        return None
    lower, upper = (law.simplify_expression(law.cdf(limit), facts) for limit in (piece.lower, piece.upper))
    return sp.Add(*(c * (upper**n - lower**n) / n for n, c in enumerate(q, 1)))


def integrate_by_moments(piece: Piece, z: sp.Symbol, law: UnspecifiedLaw, facts: Facts) -> Expr | None:
    """Return the integral of `piece` against `law` if it is a polynomial in `z` on the real line, or else None."""
    if piece.lower not in INFINITIES or piece.upper not in INFINITIES:
        return None
    if not (p := _extract_polynomial(piece.expr, z, facts)):
        return None
    return sp.Add(*(c * law.get_central_moment(n) for n, c in enumerate(substitute_affine(p, law.mean))))


def _extract_polynomial(expr: Expr, z: sp.Symbol, facts: Facts) -> tuple[Expr, ...] | None:
    return extract_coefficients(facts.normalizer.to_expanded_form(expr), z, MAX_MOMENT_DEGREE)
