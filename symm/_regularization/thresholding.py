"""The minimiser over θ of (y − θ)² + penalty(θ), as a piecewise function of y.

Each smooth piece and each breakpoint of the penalty gives a local minimiser for an interval of y. The rule is the
lower envelope of their objectives.
"""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S

from symm._algebra.calculus import compute_derivative
from symm._algebra.facts import Facts
from symm._algebra.kink_splitting import (
    BreakpointUnsolved,
    Piece,
    compare_points,
    find_breakpoints,
    split_at_kinks,
    split_at_switch,
)
from symm._algebra.normal_form import is_undefined
from symm._algebra.roots import find_roots
from symm._algebra.simplify import simplify_if_shorter
from symm._core.branch import Branch, find_switches
from symm._core.traversal import create_internal_symbol, substitute_symbols
from symm._integration.limits import compute_extended_limit
from symm._integration.tails import GrowthOrderUnknown
from symm.errors import IrregularError, ModelError

OBSERVATION = create_internal_symbol("y")


class _Candidate(NamedTuple):
    """A local minimiser `theta` for y between `lower` and `upper`, and the value of the penalty at it."""

    lower: Expr
    upper: Expr
    theta: Expr
    penalty: Expr

    @property
    def objective(self) -> Expr:
        """The criterion without its term y², which all candidates share."""
        return self.theta**2 - 2 * OBSERVATION * self.theta + self.penalty

    @property
    def is_missing(self) -> bool:
        """Whether this marks an interval of y that has no local minimiser."""
        return self.theta is S.NaN

    def with_interval(self, lower: Expr, upper: Expr) -> _Candidate:
        return self._replace(lower=lower, upper=upper)


def derive_threshold_rule(penalty: Expr, theta: sp.Symbol, facts: Facts) -> list[Piece]:
    """Return the minimiser as pieces in `OBSERVATION`. `penalty` is in branch form, and is infinite to exclude a θ."""
    envelope = [_Candidate(-sp.oo, sp.oo, theta=S.NaN, penalty=S.NaN)]
    for candidate in _list_candidates(penalty, theta, facts):
        envelope = [part for segment in envelope for part in _merge_candidate(segment, candidate, facts)]
    if any(segment.is_missing for segment in envelope):
        raise IrregularError("no-unique-minimum", "For some y there is no minimiser under this penalty.")
    pieces = []
    for minimizer, group in itertools.groupby(envelope, lambda segment: segment.theta):
        segments = list(group)
        lower = simplify_if_shorter(segments[0].lower, facts)
        upper = simplify_if_shorter(segments[-1].upper, facts)
        formula = minimizer if find_switches(minimizer) else simplify_if_shorter(minimizer, facts)
        pieces.append(Piece(lower, upper, formula))
    return pieces


def join_rule_pieces(pieces: list[Piece], facts: Facts) -> Expr:
    """Return `pieces` in branch form. A breakpoint belongs to the piece nearer to 0, as in hard thresholding."""
    rule = pieces[-1].expr
    for piece in reversed(pieces[:-1]):
        if facts.prove_sign(piece.upper) == -1:
            rule = Branch(piece.upper - OBSERVATION, piece.expr, rule)
        else:
            rule = Branch(OBSERVATION - piece.upper, rule, piece.expr)
    return rule


def split_penalty_pieces(penalty: Expr, theta: sp.Symbol, facts: Facts) -> list[Piece]:
    """Split `penalty` at every breakpoint in `theta`, also where only the value at the breakpoint differs."""
    pieces = split_at_kinks(Piece(-sp.oo, sp.oo, penalty), theta, facts)
    for point in find_breakpoints(penalty, theta, facts):
        pieces = [part for piece in pieces for part in split_at_switch(piece, theta - point.value, theta, facts)]
    return [piece._replace(expr=facts.resolve_branches(piece.expr)) for piece in pieces]


def _list_candidates(penalty: Expr, theta: sp.Symbol, facts: Facts) -> list[_Candidate]:
    """Return the local minimisers inside the pieces of `penalty`, and then those at its breakpoints."""
    candidates: list[_Candidate] = []
    try:
        pieces = split_penalty_pieces(penalty, theta, facts)
        for piece in pieces:
            if piece.expr is not S.Infinity:
                candidates += _iter_stationary_candidates(piece, theta, facts)
        for left, right in itertools.pairwise(pieces):
            if candidate := _find_breakpoint_candidate(penalty, left, right, theta, facts):
                candidates.append(candidate)
    except BreakpointUnsolved, GrowthOrderUnknown:
        raise ModelError("The rule has no closed form: symm cannot solve 2(θ − y) + penalty′(θ) = 0 for θ.") from None
    return candidates


def _iter_stationary_candidates(piece: Piece, theta: sp.Symbol, facts: Facts) -> Iterator[_Candidate]:
    """Yield the local minimisers inside `piece` of the penalty.

    θ is stationary for y = θ + penalty′(θ)/2, and is a local minimiser where this inverse of the rule increases.
    """
    inverse_rule = theta + compute_derivative(piece.expr, theta) / 2
    increase_indicator = Branch(compute_derivative(inverse_rule, theta), 1, 0)
    for part in split_at_kinks(piece._replace(expr=increase_indicator), theta, facts):
        if facts.resolve_branches(part.expr) != 0:
            minimizer = _solve_for_theta(inverse_rule, theta, facts.with_facts(theta - part.lower, part.upper - theta))
            lower = compute_extended_limit(inverse_rule, theta, part.lower, 1, facts)
            upper = compute_extended_limit(inverse_rule, theta, part.upper, -1, facts)
            yield _Candidate(lower, upper, minimizer, substitute_symbols(piece.expr, {theta: minimizer}))
        elif part.lower.is_infinite or part.upper.is_infinite:
            raise IrregularError("no-unique-minimum", "The penalty falls as fast as −θ², so there is no minimiser.")


def _solve_for_theta(inverse_rule: Expr, theta: sp.Symbol, facts: Facts) -> Expr:
    """Return the solution of `inverse_rule` = y that lies in the interval to which `facts` restrict `theta`."""
    roots = [root.value for root in find_roots(inverse_rule - OBSERVATION, theta, facts) or []]
    if len(roots) == 1:
        return roots[0]
    for root in roots:
        if facts.is_identically_zero(substitute_symbols(root, {OBSERVATION: inverse_rule}) - theta):
            return root
    raise BreakpointUnsolved(inverse_rule)


def _find_breakpoint_candidate(
    penalty: Expr, left: Piece, right: Piece, theta: sp.Symbol, facts: Facts
) -> _Candidate | None:
    """Return the breakpoint between `left` and `right` as a candidate, if it is a local minimiser for some y."""
    point = left.upper
    value = facts.resolve_branches(substitute_symbols(penalty, {theta: point}))

    def compute_bound(piece: Piece, direction: int) -> Expr:
        """Return the y beyond which the objective decreases from the breakpoint into `piece`."""
        jump_sign = compare_points(compute_extended_limit(piece.expr, theta, point, direction, facts), value, facts)
        if jump_sign < 0 or (is_undefined(value) and value is not S.Infinity):
            raise IrregularError(
                "no-unique-minimum",
                f"The penalty jumps down next to {point}, so the minimum may not be attained. "
                "Give that point the lower value.",
            )
        if jump_sign > 0:
            return direction * sp.oo
        slope = compute_extended_limit(compute_derivative(piece.expr, theta), theta, point, direction, facts)
        return slope if slope.is_infinite else point + slope / 2

    lower = compute_bound(left, -1)
    upper = compute_bound(right, 1)
    if value is S.Infinity or compare_points(lower, upper, facts) >= 0:
        return None
    return _Candidate(lower, upper, point, value)


def _merge_candidate(segment: _Candidate, candidate: _Candidate, facts: Facts) -> Iterator[_Candidate]:
    """Yield the parts of the envelope's `segment` in order, with `candidate` where that has the lower objective."""
    if (
        compare_points(candidate.lower, segment.upper, facts) >= 0
        or compare_points(candidate.upper, segment.lower, facts) <= 0
    ):
        yield segment
        return
    lower = candidate.lower if compare_points(candidate.lower, segment.lower, facts) > 0 else segment.lower
    upper = candidate.upper if compare_points(candidate.upper, segment.upper, facts) < 0 else segment.upper
    if lower != segment.lower:
        yield segment.with_interval(segment.lower, lower)
    if segment.is_missing:
        yield candidate.with_interval(lower, upper)
    else:
        yield from _select_lower_objective(segment.with_interval(lower, upper), candidate, facts)
    if upper != segment.upper:
        yield segment.with_interval(upper, segment.upper)


def _select_lower_objective(segment: _Candidate, candidate: _Candidate, facts: Facts) -> list[_Candidate]:
    """Split the interval of `segment` where the objectives cross, and return the lower of the two on each part."""
    improvement = facts.normalizer.to_normal_form(segment.objective - candidate.objective)
    try:
        parts = split_at_kinks(Piece(segment.lower, segment.upper, Branch(improvement, 1, 0)), OBSERVATION, facts)
    except BreakpointUnsolved:  # the crossing has no closed form, so the comparison stays in the rule
        theta = Branch(improvement, candidate.theta, segment.theta)
        penalty = Branch(improvement, candidate.penalty, segment.penalty)
        return [_Candidate(segment.lower, segment.upper, theta, penalty)]
    return [
        (candidate if facts.resolve_branches(part.expr) else segment).with_interval(part.lower, part.upper)
        for part in parts
    ]
