"""Breakdown points, and the location or scale form of ψ on which they rest."""

import itertools
from collections.abc import Sequence

import sympy as sp
from sympy import Expr, S

from symm._algebra.case_analysis import is_zero_almost_everywhere
from symm._algebra.facts import Facts
from symm._algebra.kink_splitting import Piece, split_at_kinks
from symm._asymptotics.extrema import compute_endpoint_limit, split_smooth_pieces
from symm._core.branch import Branch, to_branch_form
from symm._core.traversal import substitute_symbols
from symm._distributions.symmetry import find_symmetry_center
from symm._problem.convexity import is_increasing
from symm._problem.criteria import QUANTILE_LEVEL, LStatistic
from symm._problem.problem import Problem
from symm._problem.single_index import INDEX

_SCALE_EXPONENTS = (0, 1, -1, -2, 2)  # the powers of θ by which ψ may differ from a function of x/θ


def compute_l_statistic_breakdown(statistic: LStatistic, facts: Facts) -> Expr:
    """Return the least distance from 0 or 1 of a level to which `statistic` gives weight."""
    pieces = split_at_kinks(Piece(S.Zero, S.One, to_branch_form(statistic.weight)), QUANTILE_LEVEL, facts)
    levels = [level for piece in pieces if piece.expr != 0 for level in (piece.lower, piece.upper)]
    levels += [level for level, _ in statistic.point_masses]
    return _select_minimum([distance for level in levels for distance in (level, 1 - level)], facts)


def compute_monotone_breakdown(problem: Problem, x: sp.Symbol, facts: Facts) -> Expr | None:
    """Return the breakdown point for one parameter and one variable `x`, if ψ is a monotone location or scale score."""
    score = match_location_score(problem, x, facts)
    if score is None:
        score = _match_scale_score(problem, x, facts)
    if score is None or not (moduli := compute_limit_moduli(score, facts)):
        return None
    # The estimator breaks down when the outliers' share times their score outweighs that of the other data.
    return S.Zero if S.Infinity in moduli else _select_minimum(moduli, facts) / sum(moduli)


def match_location_score(problem: Problem, x: sp.Symbol, facts: Facts) -> Expr | None:
    """Return ψ as a function of `INDEX` = `x` − θ, if it is one."""
    (psi,), (theta,) = problem.psi, problem.params
    score = substitute_symbols(psi, {x: INDEX, theta: S.Zero})
    return score if is_zero_almost_everywhere(psi - substitute_symbols(score, {INDEX: x - theta}), facts) else None


def _match_scale_score(problem: Problem, x: sp.Symbol, facts: Facts) -> Expr | None:
    """Return ψ, up to a power of θ, as a function of `INDEX` = |`x` − centre|/θ that is constant below 0."""
    (psi,), (theta,) = problem.psi, problem.params
    centers = dict.fromkeys([S.Zero, find_symmetry_center(problem.observation, x, facts) or S.Zero])
    for center, exponent in itertools.product(centers, _SCALE_EXPONENTS):
        score = substitute_symbols(psi, {x: center + INDEX, theta: S.One})
        rescaled = (substitute_symbols(psi, {x: center + sign * INDEX * theta}) * theta**exponent for sign in (1, -1))
        if all(is_zero_almost_everywhere(expr - score, facts.with_facts(theta, INDEX)) for expr in rescaled):
            first_piece = split_smooth_pieces(Piece(S.Zero, sp.oo, score), INDEX, facts)[0]
            return Branch(INDEX, score, compute_endpoint_limit(first_piece, INDEX, -1, facts))
    return None


def compute_limit_moduli(score: Expr, facts: Facts) -> list[Expr] | None:
    """Return the moduli of `score` as `INDEX` tends to −∞ and to ∞, or None if it is not shown to be monotone."""
    if not any(is_increasing(sign * score, (), facts) for sign in (1, -1)):
        return None
    pieces = split_smooth_pieces(Piece(-sp.oo, sp.oo, score), INDEX, facts)
    limits = [compute_endpoint_limit(pieces[0], INDEX, -1, facts), compute_endpoint_limit(pieces[-1], INDEX, 1, facts)]
    return [S.Infinity if limit.has(sp.oo, -sp.oo) else facts.decide_sign(limit) * limit for limit in limits]


def _select_minimum(values: Sequence[Expr], facts: Facts) -> Expr:
    minimum, *others = values
    for value in others:
        if facts.decide_sign(value - minimum) < 0:
            minimum = value
    return minimum
