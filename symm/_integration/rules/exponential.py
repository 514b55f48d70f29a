"""Rules for the exponential, gamma and Bessel kernels."""

import sympy as sp
from sympy import Expr, S

from symm._algebra.polynomials import extract_coefficients
from symm._core.traversal import substitute_symbols
from symm._integration.dense_polynomials import Polynomial, evaluate_polynomial, substitute_affine
from symm._integration.domain import INFINITIES, Domain, NoMatchingRule
from symm._integration.rules.standard_forms import match_linear_base
from symm._integration.terms import Term
from symm._numerics.special_functions import gammainc

# Recurrences expand a special function only if the absolute value of its shape or order is below these limits.
GAMMA_SHAPE_LIMIT = 40
BESSEL_ORDER_LIMIT = 12


def integrate_exponential(term: Term, domain: Domain) -> Expr | None:
    """Integrate polynomial · exp(a + bz)."""
    exponent = extract_coefficients(term.exponent, domain.z, 1)
    if term.powers or exponent is None:
        return None
    rate = domain.to_normal_form(exponent[1]) if len(exponent) > 1 else S.Zero
    q = compute_exponential_antiderivative(term.polynomial, rate)
    lower_value, upper_value = (
        S.Zero if limit in INFINITIES else evaluate_polynomial(q, limit) * sp.exp(exponent[0] + rate * limit)
        for limit in (domain.lower, domain.upper)
    )
    return upper_value - lower_value


def compute_exponential_antiderivative(p: Polynomial, rate: Expr) -> Polynomial:
    """Return the polynomial q with (q·exp(`rate`·z))′ = `p`·exp(`rate`·z)."""
    if rate == 0:
        return [S.Zero, *(c / (n + 1) for n, c in enumerate(p))]
    q = [S.Zero] * (len(p) + 1)
    for n in reversed(range(len(p))):
        q[n] = (p[n] - (n + 1) * q[n + 1]) / rate
    return q[:-1]


def integrate_gamma(term: Term, domain: Domain) -> Expr | None:
    """Integrate polynomial · (a + bz)^p · exp(c + dz)."""
    exponent = extract_coefficients(term.exponent, domain.z, 1)
    if len(term.powers) != 1 or exponent is None:
        return None
    ((base, power),) = term.powers.items()
    if not (form := match_linear_base(base, domain)):
        return None
    rate = domain.to_normal_form(-exponent[1] * form.scale) if len(exponent) > 1 else S.Zero
    lower, upper = domain.transform_limits(form.origin, form.scale)
    total = S.Zero
    for n, c in enumerate(substitute_affine(term.polynomial, form.origin, form.scale)):
        if c != 0:
            shape = domain.to_expanded_form(power + n + 1)
            upper_value = _compute_gamma_antiderivative(shape, rate, upper, domain)
            total += c * (upper_value - _compute_gamma_antiderivative(shape, rate, lower, domain))
    height = sp.exp(substitute_symbols(term.exponent, {domain.z: form.origin}))
    return total * form.scale * form.compute_sign_power(power) * height


def _compute_gamma_antiderivative(shape: Expr, rate: Expr, u: Expr, domain: Domain) -> Expr:
    """Return the finite part at `u` of an antiderivative of u^(`shape` − 1)·exp(−`rate`·u)."""
    is_zero_or_infinite = u in (S.Zero, S.Infinity)
    if rate == 0:
        if is_zero_or_infinite:
            return S.Zero
        return sp.log(u) if shape == 0 else u**shape / shape
    if shape.is_Integer and 0 <= shape < GAMMA_SHAPE_LIMIT:
        return _compute_integer_shape_antiderivative(int(shape), rate, u)
    if shape.is_Rational and -GAMMA_SHAPE_LIMIT < shape < 0:
        boundary_term = S.Zero if is_zero_or_infinite else u**shape * sp.exp(-rate * u)
        return (boundary_term + rate * _compute_gamma_antiderivative(shape + 1, rate, u, domain)) / shape
    if rate.has(sp.I):
        if not is_zero_or_infinite:
            raise NoMatchingRule
    elif domain.facts.decide_sign(rate) < 0:
        return S.Zero if u == 0 else u**shape / shape * sp.hyper([shape], [shape + 1], -rate * u)
    return sp.gamma(shape) * rate**-shape * gammainc(shape, u if is_zero_or_infinite else rate * u)


def _compute_integer_shape_antiderivative(shape: int, rate: Expr, u: Expr) -> Expr:
    """Return `_compute_gamma_antiderivative` for an integer `shape` of at least 0 and a nonzero `rate`."""
    if u is S.Infinity:
        return S.Zero
    if shape == 0:
        return sp.EulerGamma + sp.log(rate) if u == 0 else sp.Ei(-rate * u)
    q = compute_exponential_antiderivative([S.Zero] * (shape - 1) + [S.One], -rate)
    return evaluate_polynomial(q, u) * sp.exp(-rate * u)


def integrate_bessel(term: Term, domain: Domain) -> Expr | None:
    """Integrate polynomial · z^p · exp(c − az − b/z) over z > 0."""
    z = domain.z
    coefficients = extract_coefficients(domain.to_expanded_form(term.exponent * z), z)
    if (domain.lower, domain.upper) != (0, S.Infinity) or term.powers.keys() - {z}:
        return None
    if coefficients is None or len(coefficients) < 3:
        return None
    a, b = -coefficients[2], -coefficients[0]
    if domain.facts.prove_sign(a) != 1 or domain.facts.prove_sign(b) != 1:
        return None
    summands = []
    for n, c in enumerate(term.polynomial):
        order = term.powers.get(z, S.Zero) + n + 1
        summands.append(c * (b / a) ** (order / 2) * _expand_bessel_k(order, 2 * sp.sqrt(a * b)))
    return 2 * sp.exp(coefficients[1]) * sp.Add(*summands)


def _expand_bessel_k(order: Expr, x: Expr) -> Expr:
    """Return K of `order` at `x`, in terms of K₀ and K₁ or elementary functions if `order` is a multiple of ½."""
    if not ((2 * order).is_Integer and abs(order) < BESSEL_ORDER_LIMIT):
        return sp.besselk(order, x)
    order = abs(order)
    if order > 1:
        return _expand_bessel_k(order - 2, x) + 2 * (order - 1) / x * _expand_bessel_k(order - 1, x)
    return sp.sqrt(sp.pi / (2 * x)) * sp.exp(-x) if order is S.Half else sp.besselk(order, x)
