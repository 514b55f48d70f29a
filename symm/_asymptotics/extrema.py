"""The infimum and the greatest modulus of a piecewise smooth function of one variable."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import sympy as sp
from sympy import Expr, S
from sympy.core.function import AppliedUndef

from symm._algebra.calculus import compute_derivative
from symm._algebra.facts import Facts
from symm._algebra.kink_splitting import (
    BreakpointUnsolved,
    Piece,
    compare_points,
    find_breakpoints,
    find_singular_arguments,
    split_at_switch,
    split_resolved_pieces,
)
from symm._algebra.normal_form import is_undefined
from symm._algebra.polynomials import match_linear
from symm._algebra.roots import Root, find_roots
from symm._algebra.signs import NONZERO
from symm._core.traversal import create_internal_symbol, get_free_symbols, substitute_symbols
from symm._integration.domain import INFINITIES
from symm._integration.limits import compute_extended_limit
from symm._numerics.implicit_root import ImplicitRoot
from symm._numerics.numpy_eval import QUADRATURE_STEP, Array, evaluate_array, evaluate_constant
from symm._numerics.stable_forms import to_stable_form
from symm.errors import ModelError

MAX_STATIONARY_POINT_COUNT = 40

_GRID_DISTANCES = 10 ** np.arange(-9, 9, 0.02)
_UNIFORM_POINT_COUNT = 5000
_GRID_QUADRATURE_STEP = 1 / 12
_ROUNDING_TOLERANCE = 1e-9  # relative to the largest modulus on the grid
_HALF_PERIOD_COUNT = 2  # on each side of a point, in which the zeros of a sine or cosine are listed

_STATIONARY_POINT = create_internal_symbol("turn")


class Extremum(NamedTuple):
    """A point of the extended line, and the value or the limit of a function there."""

    point: Expr
    value: Expr


class SymbolRange(NamedTuple):
    """The interval of one symbol, and the facts about the other symbols."""

    lower: Expr
    upper: Expr
    facts: Facts


def split_smooth_pieces(function: Piece, x: sp.Symbol, facts: Facts) -> list[Piece]:
    """Split `function` at its kinks, jumps and poles in `x`."""
    pieces = split_resolved_pieces(function, x, facts)
    for base in find_singular_arguments(sp.Tuple(*(piece.expr for piece in pieces)), [x], facts):
        pieces = [
            part
            for piece in pieces
            for part in (split_at_switch(piece, base, x, facts) if piece.expr.has(base) else [piece])
        ]
    return pieces


def compute_endpoint_limit(piece: Piece, x: sp.Symbol, side: int, facts: Facts) -> Expr:
    """Return the limit of `piece` at its lower end if `side` is −1, and at its upper end if `side` is 1."""
    endpoint = piece.upper if side > 0 else piece.lower
    return compute_extended_limit(piece.expr, x, endpoint, -side, facts)


def iter_stationary_points(piece: Piece, x: sp.Symbol, facts: Facts) -> Iterator[Expr]:
    """Yield the interior zeros of the derivative of `piece`, unless it is monotone."""
    derivative = piece._replace(expr=compute_derivative(piece.expr, x))
    interior_facts = _restrict_to_interior(facts, piece, x)
    if not interior_facts.infer_signs(derivative.expr) >= NONZERO:
        return
    roots = find_roots(derivative.expr, x, interior_facts)
    if roots is None:
        roots = _find_sinusoid_roots(derivative, x, facts) or _find_numeric_roots(derivative, x)
    yield from (root.value for root in roots if _is_interior_root(root, piece, facts))


def _restrict_to_interior(facts: Facts, piece: Piece, x: sp.Symbol) -> Facts:
    return facts.with_facts(x - piece.lower, piece.upper - x)


def _is_interior_root(root: Root, piece: Piece, facts: Facts) -> bool:
    return (
        all(facts.decide_sign(condition) > 0 for condition in root.conditions)
        and compare_points(root.value, piece.lower, facts) > 0
        and compare_points(root.value, piece.upper, facts) < 0
    )


def _find_sinusoid_roots(piece: Piece, x: sp.Symbol, facts: Facts) -> list[Root] | None:
    """Return the zeros in a few periods about an interior point, if `piece` is a multiple of a sine or cosine."""
    _, powers = facts.normalizer.find_factors(piece.expr)
    factors = [factor for factor, _ in powers if x in get_free_symbols(factor)]
    if len(factors) != 1 or factors[0].func not in (sp.sin, sp.cos):
        return None
    (angle,) = factors[0].args
    if not (linear := match_linear(angle, x)):
        return None
    nearest_index = sp.floor(substitute_symbols(angle, {x: piece.interior_point}) / sp.pi)
    if not nearest_index.is_Integer:
        return None
    phase, frequency = linear
    central_multiple = nearest_index + S.Half if factors[0].func is sp.cos else nearest_index
    steps = range(-_HALF_PERIOD_COUNT, _HALF_PERIOD_COUNT + 1)
    return [Root(((central_multiple + step) * sp.pi - phase) / frequency) for step in steps]


def _find_numeric_roots(piece: Piece, x: sp.Symbol) -> list[Root]:
    """Return the sign changes of `piece` on a grid. Raise `BreakpointUnsolved` if it has other symbols or too many."""
    if get_free_symbols(sp.Tuple(*piece)) - {x} or piece.expr.atoms(AppliedUndef):
        raise BreakpointUnsolved(piece.expr)
    grid = _build_grid(piece)
    values = evaluate_array(to_stable_form(piece.expr), {x: grid, QUADRATURE_STEP: _GRID_QUADRATURE_STEP})
    values = np.broadcast_to(values, grid.shape)
    is_significant = np.abs(values) > _ROUNDING_TOLERANCE * np.abs(values[np.isfinite(values)]).max()
    grid, values = grid[is_significant], values[is_significant]
    starts = [sp.Rational((grid[i] + grid[i + 1]) / 2) for i in np.flatnonzero(values[:-1] * values[1:] < 0)]
    if len(starts) > MAX_STATIONARY_POINT_COUNT:
        raise BreakpointUnsolved(piece.expr)
    equation = substitute_symbols(piece.expr, {x: _STATIONARY_POINT})
    return [Root(ImplicitRoot((equation,), (_STATIONARY_POINT,), (start,), 0)) for start in starts]


def _build_grid(piece: Piece) -> Array:
    """Return interior points of `piece`: uniform ones, and some at geometric distances from its ends and middle."""
    lower, upper, middle = (float(evaluate_constant(e)) for e in (piece.lower, piece.upper, piece.interior_point))
    centers = [center for center in (lower, upper, middle) if np.isfinite(center)]
    parts = [center + sign * _GRID_DISTANCES for center in centers for sign in (1, -1)]
    if np.isfinite(upper - lower):
        parts.append(np.linspace(lower, upper, _UNIFORM_POINT_COUNT))
    grid = np.unique(np.concatenate(parts))
    return grid[(lower < grid) & (grid < upper)]


def _iter_candidates(pieces: Sequence[Piece], x: sp.Symbol, facts: Facts) -> Iterator[Extremum]:
    """Yield both ends of each of `pieces`, and then their stationary points."""
    endpoints = (
        (endpoint, compute_endpoint_limit(piece, x, side, facts))
        for piece in pieces
        for side, endpoint in ((-1, piece.lower), (1, piece.upper))
    )
    stationary_points = (
        (point, substitute_symbols(piece.expr, {x: point}))
        for piece in pieces
        for point in iter_stationary_points(piece, x, facts)
    )
    for point, value in itertools.chain(endpoints, stationary_points):
        yield Extremum(point, _to_extended_real(value, facts))


def _to_extended_real(value: Expr, facts: Facts) -> Expr:
    """Reduce a multiple of ∞ to ±∞. Raise `BreakpointUnsolved` if `value` is undefined."""
    if value.has(sp.oo, -sp.oo) and value not in INFINITIES:
        value = facts.decide_sign(value.xreplace({sp.oo: 1, -sp.oo: -1})) * sp.oo
    if not _is_extended_real(value):
        raise BreakpointUnsolved(value)
    return value


def _is_extended_real(value: Expr) -> bool:
    return value in INFINITIES or not is_undefined(value)


def maximize_modulus(pieces: Sequence[Piece], x: sp.Symbol, facts: Facts) -> Expr:
    """Return the supremum of the modulus of the smooth `pieces`."""
    supremum = S.Zero
    for candidate in _iter_candidates(pieces, x, facts):
        if candidate.value in INFINITIES:
            return S.Infinity
        value = facts.normalizer.to_normal_form(candidate.value)
        modulus = facts.decide_sign(value) * value
        if facts.decide_sign(modulus - supremum) > 0:
            supremum = modulus
    return supremum


def find_infimum(function: Piece, x: sp.Symbol, facts: Facts) -> Extremum:
    """Return the infimum of `function`, which may be a limit at an end or at a jump."""
    pieces = split_smooth_pieces(function, x, facts)
    candidates = []
    for candidate in _iter_candidates(pieces, x, facts):
        if candidate.value is S.NegativeInfinity:
            return candidate
        candidates.append(candidate)
    for root in find_breakpoints(function.expr, x, facts):  # the value there may be that of neither side
        if _is_interior_root(root, function, facts):
            value = facts.resolve_branches(substitute_symbols(function.expr, {x: root.value}))
            candidates.append(Extremum(root.value, value))
    interior_candidates = candidates[2 * len(pieces) :]
    if len(pieces) == len(interior_candidates) == 1 and _is_convex(pieces[0], x, facts):
        return interior_candidates[0]
    infimum, *others = (candidate for candidate in candidates if _is_extended_real(candidate.value))
    for candidate in others:
        if compare_points(candidate.value, infimum.value, facts) < 0:
            infimum = candidate
    return infimum


def _is_convex(piece: Piece, x: sp.Symbol, facts: Facts) -> bool:
    second_derivative = compute_derivative(compute_derivative(piece.expr, x), x)
    return -1 not in _restrict_to_interior(facts, piece, x).infer_signs(second_derivative)


def find_symbol_range(x: sp.Symbol, facts: Facts) -> SymbolRange:
    """Return the interval to which `facts` restrict `x`. Raise `ModelError` if a bound is not linear in `x`."""
    other_facts = Facts([fact for fact in facts.facts if x not in get_free_symbols(fact.expr)], facts.integers)
    endpoints = {1: S.NegativeInfinity, -1: S.Infinity}  # by the sign of the slope of the bound
    for fact in facts.facts:
        if x not in get_free_symbols(fact.expr) or -1 in fact.signs:
            continue
        if not (linear := match_linear(fact.expr, x)):
            raise ModelError(f"State the range of {x} by bounds on it, as in '0 < {x} < 1'.")
        intercept, slope = linear
        sign = other_facts.decide_sign(slope)
        if compare_points(-intercept / slope, endpoints[sign], other_facts) == sign:
            endpoints[sign] = -intercept / slope
    lower, upper = endpoints[1], endpoints[-1]
    if get_free_symbols(upper - lower):
        other_facts = other_facts.with_facts(upper - lower)
    return SymbolRange(lower, upper, other_facts)
