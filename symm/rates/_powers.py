"""Simplification of products of powers with positive bases and symbolic exponents."""

from collections import defaultdict

import sympy as sp
from sympy import Expr, S

from symm._algebra.facts import Facts
from symm._algebra.simplify import simplify_expression
from symm._core.traversal import count_operations, find_nodes, get_free_symbols

MAX_TRIAL_DIVISOR = 1000  # in the factorisation of a rational base
MAX_GROUPED_EXPONENT = 2  # of a base inside a shared power, such as σ in (σ²/n)^α


def find_exponent_symbols(expr: Expr) -> set[sp.Symbol]:
    """Return the symbols in the exponents of `expr`. The unspecified constant of a rate may depend on them."""
    return {symbol for power in find_nodes(expr, sp.Pow) for symbol in get_free_symbols(power.exp)}


def collect_powers(product: Expr, facts: Facts) -> Expr:
    """Return `product` with one power of each base."""
    exponents: dict[Expr, Expr] = defaultdict(lambda: S.Zero)
    for factor in sp.Mul.make_args(facts.normalizer.normalize_atoms(product)):
        base, exponent = (factor, S.One) if factor.is_Rational else factor.as_base_exp()
        multiplicities = sp.factorrat(base, limit=MAX_TRIAL_DIVISOR) if base.is_Rational else {base: 1}
        for divisor, multiplicity in multiplicities.items():
            exponents[S(divisor)] += multiplicity * exponent
    return sp.Mul(*(base ** simplify_expression(exponent, facts) for base, exponent in exponents.items()))


def combine_like_terms(expr: Expr, facts: Facts) -> Expr:
    """Return a short form of `expr` in which terms that are multiples of each other are combined.

    The normal form does not combine them if their exponents are symbolic.
    """
    first_term, *other_terms = sp.Add.make_args(expr)
    multiplier = sp.Add(S.One, *(collect_powers(term / first_term, facts) for term in other_terms))
    candidates = [collect_powers(first_term * simplify_expression(multiplier, facts), facts)]
    if not find_exponent_symbols(expr):
        candidates.append(simplify_expression(expr, facts))
        for square_root in _find_denominator_square_roots(candidates[-1]):
            candidates.append(_rationalize_denominator(candidates[-1], square_root, facts))
    defined_candidates = [candidate for candidate in reversed(candidates) if not candidate.has(S.NaN)]
    return min(defined_candidates, key=count_operations, default=expr)


def _find_denominator_square_roots(fraction: Expr) -> list[Expr]:
    """Return the square roots that occur inside a sum in the denominator of `fraction`."""
    sums = sp.denom(fraction).atoms(sp.Add)
    return [power for node in sums for power in node.atoms(sp.Pow) if power.exp is S.Half]


def _rationalize_denominator(fraction: Expr, square_root: Expr, facts: Facts) -> Expr:
    """Multiply both parts of `fraction` by the conjugate of its denominator with respect to `square_root`."""
    numerator, denominator = sp.fraction(fraction)
    conjugate = denominator.xreplace({square_root: -square_root})
    expand = facts.normalizer.to_expanded_form
    return simplify_expression(expand(numerator * conjugate) / expand(denominator * conjugate), facts)


def group_by_exponent(expr: Expr) -> Expr:
    """Rewrite powers with proportional exponents as one power: σ^(2α) n^(−α) becomes (σ²/n)^α."""
    if expr.is_Add:
        return sp.Add(*map(group_by_exponent, expr.args))
    if not expr.is_Mul:
        return expr
    ungrouped_exponents: dict[Expr, Expr] = defaultdict(lambda: S.Zero)
    groups: dict[Expr, dict[Expr, Expr]] = defaultdict(lambda: defaultdict(lambda: S.Zero))
    for factor in expr.args:
        base, exponent = factor.as_base_exp()
        if exponent.is_Integer or base is S.Exp1 or (exponent.is_Rational and base.is_number):
            ungrouped_exponents[base] += exponent
        else:
            coefficient, shared_exponent = sp.factor_terms(exponent).as_coeff_Mul()
            groups[shared_exponent][base] += coefficient
    factors = [group_by_exponent(base) ** exponent for base, exponent in ungrouped_exponents.items()]
    for shared_exponent, coefficients in groups.items():
        factors += _merge_powers(coefficients, shared_exponent)
    return sp.Mul(*factors)


def _merge_powers(coefficients: dict[Expr, Expr], shared_exponent: Expr) -> list[Expr]:
    """Return the factors base^(coefficient · `shared_exponent`), as one power if its inner exponents are small."""
    divisor = sp.gcd_list(list(coefficients.values()))
    if max(coefficients.values()) <= 0:
        divisor = -divisor
    if len(coefficients) > 1 and max(abs(k / divisor) for k in coefficients.values()) <= MAX_GROUPED_EXPONENT:
        return [sp.Mul(*(base ** (k / divisor) for base, k in coefficients.items())) ** (divisor * shared_exponent)]
    return [base ** (k * shared_exponent) for base, k in coefficients.items()]
