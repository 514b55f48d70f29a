"""Rules for kernels that are powers of linear and quadratic polynomials."""

from functools import lru_cache
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S

from symm._algebra.polynomials import extract_coefficients
from symm._integration.dense_polynomials import (
    Polynomial,
    add_polynomials,
    divide_polynomials,
    multiply_polynomials,
    substitute_affine,
)
from symm._integration.domain import INFINITIES, Domain
from symm._integration.rules.standard_forms import match_definite_quadratic, match_linear_base
from symm._integration.terms import Term
from symm._numerics.special_functions import betainc

QUADRATIC_POWER_LIMIT = 20


class _Limit(NamedTuple):
    """A limit of integration in the standard variable u = (z − center)/scale."""

    u: Expr
    sign: int | None  # of u, if it is proved
    scale: Expr


def is_small_half_integer(power: Expr) -> bool:
    """Return whether `power` is a multiple of ½ that a recurrence reduces to a base case in few steps."""
    return bool((2 * power).is_Integer and abs(power) < QUADRATIC_POWER_LIMIT)


def integrate_quadratic_power(term: Term, domain: Domain) -> Expr | None:
    """Integrate polynomial · quadratic^e, where the quadratic has no real root."""
    if len(term.powers) != 1 or term.exponent != 0:
        return None
    ((base, power),) = term.powers.items()
    if not (form := match_definite_quadratic(base, domain)):
        return None
    p = substitute_affine(term.polynomial, form.center, form.scale)
    limits = [
        _Limit(u, domain.facts.prove_sign(u), form.scale) for u in domain.transform_limits(form.center, form.scale)
    ]
    lower_value, upper_value = (
        sp.Add(*(c * _compute_quadratic_moment(n, power, limit) for n, c in enumerate(p) if c != 0)) for limit in limits
    )
    return form.height**power * form.scale * (upper_value - lower_value)


@lru_cache(maxsize=4096)
def _compute_quadratic_moment(n: int, e: Expr, limit: _Limit) -> Expr:
    """Return an antiderivative of uⁿ(1 + u²)^`e` at `limit`. At infinity, multiples of log(scale·u) are dropped."""
    u = limit.u
    if n == 0:
        return _compute_quadratic_antiderivative(e, limit)
    if n == 1:
        if e != -1:
            return _compute_boundary_term(0, e + 1, u) / (2 * e + 2)
        return -sp.log(limit.scale) if u in INFINITIES else sp.log(1 + u**2) / 2
    lower_moment = _compute_quadratic_moment(n - 2, e, limit)
    if is_small_half_integer(e):
        return _compute_quadratic_moment(n - 2, e + 1, limit) - lower_moment
    return (_compute_boundary_term(n - 1, e + 1, u) - (n - 1) * lower_moment) / (n + 1 + 2 * e)


def _compute_quadratic_antiderivative(e: Expr, limit: _Limit) -> Expr:
    """Return `_compute_quadratic_moment` for n = 0."""
    u = limit.u
    if e == -1:
        return sp.atan(u)
    if e == -S.Half:
        return sp.sign(u) * sp.log(2 / limit.scale) if u in INFINITIES else sp.asinh(u)
    if e == 0:
        return _compute_boundary_term(1, e, u)
    if is_small_half_integer(e):
        if e < -1:
            neighbor = _compute_quadratic_moment(0, e + 1, limit)
            return ((2 * e + 3) * neighbor - _compute_boundary_term(1, e + 1, u)) / (2 * e + 2)
        neighbor = _compute_quadratic_moment(0, e - 1, limit)
        return (_compute_boundary_term(1, e, u) + 2 * e * neighbor) / (2 * e + 1)
    shape = -e - S.Half
    half_line_integral = sp.sqrt(sp.pi) * sp.gamma(shape) / (2 * sp.gamma(-e))
    if u in INFINITIES:
        return half_line_integral * sp.sign(u)
    if limit.sign is not None:
        return half_line_integral * (limit.sign * betainc(S.Half, shape, u**2 / (1 + u**2)))
    return half_line_integral * (2 * betainc(shape, shape, (1 + u / sp.sqrt(1 + u**2)) / 2) - 1)


def _compute_boundary_term(n: int, e: Expr, u: Expr) -> Expr:
    """Return the finite part of uⁿ(1 + u²)^`e` at `u`."""
    if u not in INFINITIES:
        return u**n * (1 + u**2) ** e
    index = n / S(2) + e  # of the constant term in the binomial series
    return sp.sign(u) ** n * sp.binomial(e, index) if index.is_Integer and index >= 0 else S.Zero


def integrate_beta(term: Term, domain: Domain) -> Expr | None:
    """Integrate polynomial · (a + bz)^p · (c + dz)^q, where p or q is not an integer."""
    if len(term.powers) != 2 or term.exponent != 0 or all(power.is_Integer for power in term.powers.values()):
        return None
    first, second = (match_linear_base(base, domain) for base in term.powers)
    if first is None or second is None:
        return None
    p, q = term.powers.values()
    facts = domain.facts
    is_between_roots = facts.decide_sign(first.scale) != facts.decide_sign(second.scale)
    if not is_between_roots and facts.decide_sign((second.origin - first.origin) / first.scale) > 0:
        first, second = second, first
        p, q = q, p
    # In u = (z − first.origin)/scale, the kernel is u^p (1 − u)^q between the roots, and u^p (1 + u)^q elsewhere.
    orientation = 1 if is_between_roots else -1
    scale = (second.origin - first.origin) * orientation
    lower, upper = domain.transform_limits(first.origin, scale)
    if not is_between_roots:
        lower, upper = (S.One if u is S.Infinity else domain.to_normal_form(u / (1 + u)) for u in (lower, upper))
    total = S.Zero
    for n, c in enumerate(substitute_affine(term.polynomial, first.origin, scale)):
        if c != 0:
            a = domain.to_expanded_form(p + n + 1)
            b = domain.to_expanded_form(q + 1 if is_between_roots else -q - p - n - 1)
            total += c * sp.gamma(a) * sp.gamma(b) / sp.gamma(a + b) * (betainc(a, b, upper) - betainc(a, b, lower))
    first_factor = domain.to_normal_form(scale / first.scale) ** p
    second_factor = domain.to_normal_form(scale / second.scale * -orientation) ** q
    return total * scale * first_factor * second_factor * first.compute_sign_power(p) * second.compute_sign_power(q)


def integrate_by_partial_fractions(term: Term, domain: Domain) -> Expr | None:
    """Reduce to terms that have one polynomial denominator, and a numerator of lower degree."""
    denominators = {
        base: coefficients
        for base, power in term.powers.items()
        if power.is_Integer and power < 0 and (coefficients := extract_coefficients(base, domain.z))
    }
    if not denominators:
        return None
    (base, q), *other_denominators = denominators.items()
    if len(term.polynomial) >= len(q):
        quotient, remainder = divide_polynomials(term.polynomial, q, domain.facts)
        fractions = [term.multiply_by_power(base, 1).with_polynomial(quotient), term.with_polynomial(remainder)]
    elif other_denominators:
        # Bézout's identity: 1 = inverse·other_base + cofactor·base.
        other_base, r = other_denominators[0]
        inverse = _invert_modulo(r, q, domain)
        residual = add_polynomials([S.One], multiply_polynomials(inverse, r), S.NegativeOne)
        cofactor, _ = divide_polynomials(residual, q, domain.facts)
        fractions = [
            term.multiply_by_power(other_base, 1).with_polynomial(multiply_polynomials(term.polynomial, inverse)),
            term.multiply_by_power(base, 1).with_polynomial(multiply_polynomials(term.polynomial, cofactor)),
        ]
    else:
        return None
    return sp.Add(*map(domain.integrate_term, fractions))


def _invert_modulo(p: Polynomial, q: Polynomial, domain: Domain) -> Polynomial:
    """Return the inverse of `p` modulo `q`. Both are linear or quadratic."""
    _, remainder = divide_polynomials(p, q, domain.facts)
    if len(q) == 2:
        return [1 / remainder[0]]
    a, b = remainder
    norm = a**2 - a * b * q[1] / q[2] + b**2 * q[0] / q[2]
    inverse = [domain.to_normal_form(c / norm) for c in (a - b * q[1] / q[2], -b)]
    return inverse if b != 0 else inverse[:1]
