"""Closed forms of sums over the integers, from the ratio of consecutive terms."""

from itertools import pairwise
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S

from symm._algebra.facts import Facts
from symm._algebra.field import ExpressionTooLargeError
from symm._algebra.kink_splitting import BreakpointUnsolved, find_breakpoints
from symm._algebra.polynomials import match_linear
from symm._core.branch import find_switches, select_branches
from symm._core.traversal import get_free_symbols, substitute_symbols
from symm._integration.dense_polynomials import Polynomial, evaluate_polynomial
from symm._integration.domain import NoMatchingRule
from symm._integration.tails import GrowthOrderUnknown, compute_limit
from symm._integration.terms import Term, split_terms

MAX_EXPLICIT_RANGE_LENGTH = 40
SWITCH_DECAY_ORDER = 8  # a switch is multiplied by this power of z, so that its sign survives a limit of 0


class _Series(NamedTuple):
    """The series Σ (a)ₖ wᵏ/k! = (1 − w)^(−a) in k = z − start, or Σ wᵏ/k! = exp(w) if `a` is None."""

    w: Expr
    a: Expr | None
    start: Expr


def is_short_range(lower: Expr, upper: Expr) -> bool:
    """Return whether the range from `lower` to `upper` is short enough for `sum_explicitly`."""
    return bool((upper - lower).is_Integer and upper - lower <= MAX_EXPLICIT_RANGE_LENGTH)


def sum_explicitly(expr: Expr, z: sp.Symbol, lower: Expr, upper: Expr) -> Expr:
    """Return the sum of `expr` from `z = lower` to `upper` inclusive, term by term."""
    return sp.Add(*(substitute_symbols(expr, {z: lower + i}) for i in range(upper - lower + 1)))


def sum_in_closed_form(expr: Expr, z: sp.Symbol, lower: Expr, upper: Expr, facts: Facts) -> Expr:
    """Return the sum of `expr` from `z = lower` to `upper` inclusive, or raise `NoMatchingRule`."""
    if not lower.is_Integer:
        raise NoMatchingRule
    if find_switches(expr, [z]):
        return _sum_piecewise(expr, z, lower, upper, facts)
    try:
        return sp.Add(*(_sum_hypergeometric(term, z, lower, upper, facts) for term in split_terms(expr, z, facts)))
    except ExpressionTooLargeError, ZeroDivisionError:
        raise NoMatchingRule from None


def _sum_piecewise(expr: Expr, z: sp.Symbol, lower: Expr, upper: Expr, facts: Facts) -> Expr:
    """Sum the last branch of `expr` over the full range, and correct the terms up to the last breakpoint."""

    def decide_tail_sign(switch: Expr) -> int | None:
        if z not in get_free_symbols(switch):
            return None
        return facts.decide_sign(compute_limit(switch * z**SWITCH_DECAY_ORDER, z, sp.oo, -1, facts))

    try:
        breakpoints = [root.value for root in find_breakpoints(expr, z, facts)]
        if not all(point.is_number and point.is_comparable for point in breakpoints):
            raise NoMatchingRule
        last_index = sp.floor(max([lower, *breakpoints]))
        tail = select_branches(expr, decide_tail_sign)
    except BreakpointUnsolved, GrowthOrderUnknown:
        raise NoMatchingRule from None
    if not is_short_range(lower, last_index) or facts.prove_sign(upper - last_index) != 1:
        raise NoMatchingRule
    tail_sum = sum_in_closed_form(tail, z, lower, upper, facts)
    return tail_sum + sum_explicitly(expr, z, lower, last_index) - sum_explicitly(tail, z, lower, last_index)


def _sum_hypergeometric(term: Term, z: sp.Symbol, lower: Expr, upper: Expr, facts: Facts) -> Expr:
    """Sum a `term` whose kernel is a multiple of the terms of an exponential or binomial series."""
    kernel = term.kernel
    ratio = facts.normalizer.to_normal_form(substitute_symbols(kernel, {z: z + 1}) / kernel)
    series = _match_series(ratio, z, lower, facts)
    if upper is not S.Infinity and (series.a is None or not facts.normalizer.is_zero(series.a - series.start + upper)):
        raise NoMatchingRule  # the series does not terminate at `upper`
    # Extend the sum down to the start of the series, and subtract the terms that this adds.
    first_kernel_value = substitute_symbols(kernel, {z: lower})
    added_terms = S.Zero
    for index in range(lower - 1, series.start - 1, -1):
        first_kernel_value /= substitute_symbols(ratio, {z: S(index)})
        added_terms += first_kernel_value * evaluate_polynomial(term.polynomial, S(index))
    return first_kernel_value * _sum_weighted_series(term.polynomial, series) - added_terms


def _match_series(ratio: Expr, z: sp.Symbol, lower: Expr, facts: Facts) -> _Series:
    """Return the series whose consecutive terms have `ratio`: w, w/(z + b) or w(z + a)/(z + b) for an integer b."""
    w, factors = facts.normalizer.find_factors(ratio)
    shifts: dict[int, Expr] = {}  # the key is the exponent: 1 for the numerator, -1 for the denominator
    for base, n in factors:
        if z not in get_free_symbols(base):
            w *= base**n
        elif abs(n) == 1 and (line := match_linear(base, z)) and n not in shifts:
            intercept, slope = line
            w *= slope**n
            shifts[n] = intercept / slope
        else:
            raise NoMatchingRule
    if not shifts:
        return _Series(w, S.One, lower)  # a geometric series
    if -1 not in shifts:
        raise NoMatchingRule
    start = 1 - shifts[-1]
    if not is_short_range(start, lower) or start > lower:
        raise NoMatchingRule
    return _Series(w, shifts[1] + start if 1 in shifts else None, start)


def _sum_weighted_series(p: Polynomial, series: _Series) -> Expr:
    """Return the sum of the terms of `series`, each multiplied by `p(z)`."""
    w, a, start = series
    # Newton's forward differences give `p` in falling factorials, whose sums are derivatives in w.
    differences = [evaluate_polynomial(p, start + i) for i in range(len(p))]
    binomial_moment = sp.exp(w) if a is None else (1 - w) ** -a
    total = S.Zero
    for j in range(len(p)):
        total += differences[0] * binomial_moment
        differences = [right - left for left, right in pairwise(differences)]
        binomial_moment *= w / (j + 1) * (1 if a is None else (a + j) / (1 - w))
    return total
