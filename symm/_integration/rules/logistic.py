"""The rule for powers of the logistic function σ(u) = 1/(1 + exp(−u))."""

from functools import lru_cache

import sympy as sp
from sympy import Expr, S

from symm._algebra.polynomials import extract_coefficients, match_linear
from symm._core.traversal import find_nodes, get_free_symbols, substitute_symbols
from symm._integration.dense_polynomials import (
    Polynomial,
    add_polynomials,
    differentiate_polynomial,
    evaluate_polynomial,
    substitute_affine,
)
from symm._integration.domain import INFINITIES, Domain
from symm._integration.rules.exponential import compute_exponential_antiderivative
from symm._integration.rules.standard_forms import StandardForm
from symm._integration.terms import Term
from symm._numerics.special_functions import Li

MAX_EXPONENTIAL_RATE = 40  # the recurrence takes one step for each unit of the rate m


def integrate_logistic(term: Term, domain: Domain) -> Expr | None:
    """Integrate polynomial · exp(−mu) · σ(u)ⁿ, where u is linear in z, and m and n > 0 are integers."""
    exponent = extract_coefficients(term.exponent, domain.z, 1)
    if len(term.powers) != 1 or exponent is None:
        return None
    ((base, power),) = term.powers.items()
    if not (power.is_Integer and power < 0) or not (form := _match_logistic_denominator(base, domain)):
        return None
    m = domain.to_normal_form(-exponent[1] * form.scale) if len(exponent) > 1 else S.Zero
    if not m.is_Integer or abs(m) > MAX_EXPONENTIAL_RATE:
        return None
    p = tuple(substitute_affine(term.polynomial, form.center, form.scale))
    lower_value, upper_value = (
        _compute_logistic_moment(p, int(m), -int(power), u, domain.facts.prove_sign(u))
        for u in domain.transform_limits(form.center, form.scale)
    )
    height = form.height**power * sp.exp(substitute_symbols(term.exponent, {domain.z: form.center}))
    return height * form.scale * (upper_value - lower_value)


def _match_logistic_denominator(base: Expr, domain: Domain) -> StandardForm | None:
    """Match `base` with the standard function 1 + exp(−u)."""
    exponentials = [node for node in find_nodes(base, sp.exp) if domain.z in get_free_symbols(node)]
    if len(exponentials) != 1 or not (exponent_line := match_linear(exponentials[0].args[0], domain.z)):
        return None
    y = domain.create_symbol("y")
    base_line = match_linear(base.xreplace({exponentials[0]: y}), y)
    if not base_line or sp.Tuple(*base_line).has(domain.z):
        return None
    height, multiplier = base_line
    if domain.facts.prove_sign(multiplier / height) != 1:
        return None
    intercept, slope = exponent_line
    return StandardForm(domain.to_normal_form(-(sp.log(multiplier / height) + intercept) / slope), -1 / slope, height)


@lru_cache(maxsize=4096)
def _compute_logistic_moment(p: tuple[Expr, ...], m: int, n: int, u: Expr, sign: int | None) -> Expr:
    """Return the finite part of an antiderivative of p(u)·exp(−mu)·σ(u)ⁿ at `u`, whose `sign` may be unknown."""

    def compute_moment(m: int, n: int, p: Polynomial = p) -> Expr:
        return _compute_logistic_moment(tuple(p), m, n, u, sign)

    if n == 0:
        if u in INFINITIES:
            return S.Zero
        return evaluate_polynomial(compute_exponential_antiderivative(p, S(-m)), u) * sp.exp(-m * u)
    if m > 0:  # (1 + exp(−u))·σ = 1
        return compute_moment(m - 1, n - 1) - compute_moment(m - 1, n)
    if m < 0:
        return compute_moment(m, n - 1) - compute_moment(m + 1, n)
    if n > 1:  # σ′ = σ − σ²
        if u in INFINITIES:
            boundary_term = p[0] if u is S.Infinity else S.Zero
        else:
            boundary_term = evaluate_polynomial(p, u) / (1 + sp.exp(-u)) ** (n - 1)
        reduced_polynomial = add_polynomials(p, differentiate_polynomial(p), S.One / (n - 1))
        return compute_moment(0, n - 1, reduced_polynomial) - boundary_term / (n - 1)
    return _compute_polylog_antiderivative(p, u, sign)


def _compute_polylog_antiderivative(p: Polynomial, u: Expr, sign: int | None) -> Expr:
    """Return `_compute_logistic_moment` for m = 0 and n = 1, by repeated integration by parts."""
    is_finite = u not in INFINITIES
    is_reflected = sign == 1  # σ(u) = 1 − σ(−u) keeps the argument of the polylogarithm in the unit disc
    total = _compute_logistic_moment(tuple(p), 0, 0, u, sign) if is_reflected else S.Zero
    derivative = p
    for order in range(1, len(p) + 1):
        if is_reflected:
            boundary_term = evaluate_polynomial(derivative, u) * Li(order, -sp.exp(-u)) if is_finite else S.Zero
            total -= boundary_term - (1 + (-1) ** order) * derivative[0] * Li(order, -1)
        elif is_finite:
            total += (-1) ** order * evaluate_polynomial(derivative, u) * Li(order, -sp.exp(u))
        derivative = differentiate_polynomial(derivative)
    return total
