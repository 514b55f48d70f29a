"""Orders of magnitude as n → ∞, with the other constants fixed."""

from collections.abc import Sequence
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S

from symm._algebra.facts import Facts
from symm._algebra.simplify import simplify_expression
from symm._core.traversal import get_free_symbols, substitute_symbols
from symm._integration.tails import (
    LOG_LOG_SCALE,
    LOG_SCALE,
    TAIL_VARIABLE,
    GrowthOrderUnknown,
    LeadingTerm,
    TailExpansion,
)
from symm.rates._powers import collect_powers, combine_like_terms, find_exponent_symbols

n, delta = sp.symbols("n delta")  # the sample size and the radius

# The endpoints of a positive variable x. The limit at an endpoint is that of x = t^endpoint as t → ∞.
AT_INFINITY = 1
AT_ZERO = -1


class Order(NamedTuple):
    """An order of magnitude: `rate` is a constant times n^(−exponent) (log n)^log_exponent times slower factors."""

    rate: Expr
    exponent: Expr
    log_exponent: Expr


def find_leading_term(expr: Expr, facts: Facts, x: sp.Symbol = n, endpoint: int = AT_INFINITY) -> LeadingTerm:
    """Return the leading term of `expr` as `x` tends to `endpoint`."""
    return TailExpansion(facts).find_leading_term(substitute_symbols(expr, {x: TAIL_VARIABLE**endpoint}))


def compute_growth_sign(expr: Expr, facts: Facts, x: sp.Symbol = n, endpoint: int = AT_INFINITY) -> int:
    """Return 1 if `expr` diverges as `x` tends to `endpoint`, −1 if it decays to 0, and 0 if it has constant order."""
    return TailExpansion(facts).compute_growth_sign(find_leading_term(expr, facts, x, endpoint).exponents)


def compute_order(expr: Expr, facts: Facts) -> Order:
    """Return the order of `expr` as n → ∞. The exponent is infinite if `expr` changes faster than any power of n."""
    leading_term = find_leading_term(expr, facts)
    exponents = leading_term.exponents
    power = simplify_expression(exponents.get(LOG_SCALE, S.Zero), facts)
    log_power = simplify_expression(exponents.get(LOG_LOG_SCALE, S.Zero), facts)
    factors = _select_rate_factors(leading_term, facts)
    scale = collect_powers(leading_term.scale.xreplace({TAIL_VARIABLE: n}), facts)
    if _is_superpolynomial(leading_term, facts):
        power = TailExpansion(facts).compute_growth_sign(exponents) * sp.oo
        log_power = S.Zero
    return Order(sp.Mul(*factors, scale), simplify_expression(-power, facts), log_power)


def _select_rate_factors(leading_term: LeadingTerm, facts: Facts) -> list[Expr]:
    """Return the factors of the coefficient whose base has a symbol that occurs in no exponent of the scale."""
    factors = sp.Mul.make_args(combine_like_terms(leading_term.coefficient, facts))
    exponent_symbols = find_exponent_symbols(leading_term.scale)
    return [f for f in factors if get_free_symbols(f.base if f.is_Pow else f) - exponent_symbols]


def _is_superpolynomial(leading_term: LeadingTerm, facts: Facts) -> bool:
    if not leading_term.exponents:
        return False
    dominant_scale = TailExpansion(facts).find_dominant_scale(leading_term.exponents)
    return compute_growth_sign(LOG_SCALE / dominant_scale, facts, TAIL_VARIABLE) < 0


def find_dominant_index(exprs: Sequence[Expr], facts: Facts) -> int:
    """Return the index of the first of `exprs` that has the largest order."""
    dominant_index = 0
    for index in range(1, len(exprs)):
        if compute_growth_sign(exprs[index] / exprs[dominant_index], facts) > 0:
            dominant_index = index
    return dominant_index


def solve_unit_ratio(ratio: Expr, x: sp.Symbol, facts: Facts) -> Expr | None:
    """Return the order of the `x` at which a positive `ratio` a(n)·g(x) is 1.

    Return None if g cannot compensate the growth or decay of a at either endpoint. Raise `GrowthOrderUnknown` if
    `ratio` does not factor in that way.
    """
    n_factor, x_factor = collect_powers(ratio, facts.with_facts(x)).as_independent(x, as_Add=False)
    if n in get_free_symbols(x_factor):
        raise GrowthOrderUnknown
    growth_sign = compute_growth_sign(n_factor, facts)
    if growth_sign == 0:
        return S.One
    for endpoint in (AT_ZERO, AT_INFINITY):
        leading_term = find_leading_term(x_factor, facts, x, endpoint)
        if TailExpansion(facts).compute_growth_sign(leading_term.exponents) == -growth_sign:
            return _invert_scale(leading_term, 1 / (n_factor * leading_term.coefficient), endpoint, facts)
    return None


def _invert_scale(leading_term: LeadingTerm, target: Expr, endpoint: int, facts: Facts) -> Expr:
    """Return the order of x = t^`endpoint` at the t where the scale of `leading_term` equals `target`."""
    exponents = leading_term.exponents
    dominant_scale = TailExpansion(facts).find_dominant_scale(exponents)
    if facts.decide_sign(find_leading_term(target, facts).coefficient) < 0 or dominant_scale == LOG_LOG_SCALE:
        raise GrowthOrderUnknown
    if dominant_scale != LOG_SCALE:
        return (sp.log(target) / exponents[dominant_scale]) ** (endpoint / dominant_scale.as_base_exp()[1])
    power = exponents[LOG_SCALE]
    # One fixed-point iteration is sufficient, because the remaining factor is slowly varying.
    slow_factor = LeadingTerm(S.One, {scale: c for scale, c in exponents.items() if scale != LOG_SCALE}).scale
    return (target / substitute_symbols(slow_factor, {TAIL_VARIABLE: target ** (1 / power)})) ** (endpoint / power)
