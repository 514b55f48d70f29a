"""Rules for a Gaussian kernel: alone, over a power of a quadratic, and times normal distribution functions."""

import itertools
from functools import lru_cache

import sympy as sp
from sympy import Expr, S

from symm._algebra.calculus import compute_derivative
from symm._algebra.polynomials import match_linear
from symm._core.traversal import substitute_symbols
from symm._integration.dense_polynomials import Polynomial, evaluate_polynomial, substitute_affine
from symm._integration.domain import INFINITIES, Domain, NoMatchingRule
from symm._integration.rules.algebraic import is_small_half_integer
from symm._integration.rules.standard_forms import match_definite_quadratic, match_gaussian
from symm._integration.terms import Term
from symm._numerics.special_functions import Phi, phi

MAX_ORTHANT_DIMENSION = 3  # normal orthant probabilities have no closed form in more dimensions


def integrate_gaussian(term: Term, domain: Domain) -> Expr | None:
    """Integrate polynomial · exp(quadratic)."""
    if term.powers or not (form := match_gaussian(term.exponent, domain)):
        return None
    mean, q = _reduce_normal_moments(substitute_affine(term.polynomial, form.center, form.scale))
    lower_value, upper_value = (
        mean * Phi(u) - (0 if u in INFINITIES else evaluate_polynomial(q, u) * phi(u))
        for u in domain.transform_limits(form.center, form.scale)
    )
    return form.height * form.scale * (upper_value - lower_value)


def _reduce_normal_moments(p: Polynomial) -> tuple[Expr, Polynomial]:
    """Return the mean c of `p` under φ, and the polynomial q such that `p`·φ = c·φ − (q·φ)′."""
    remainder = list(p)
    q = [S.Zero] * len(p)
    for n in range(len(p) - 1, 0, -1):
        q[n - 1] = remainder[n]
        if n > 1:
            remainder[n - 2] += (n - 1) * remainder[n]
    return remainder[0], q


def integrate_gaussian_over_quadratic(term: Term, domain: Domain) -> Expr | None:
    """Integrate polynomial · Gaussian / quadratic^(n/2), over the real line or from their common centre."""
    if len(term.powers) != 1:
        return None
    ((base, power),) = term.powers.items()
    gaussian = match_gaussian(term.exponent, domain)
    quadratic = match_definite_quadratic(base, domain)
    if not (is_small_half_integer(power) and gaussian and quadratic):
        return None
    if not domain.facts.is_equal(gaussian.center, quadratic.center):
        return None
    limits = domain.transform_limits(gaussian.center, gaussian.scale)
    p = substitute_affine(term.polynomial, gaussian.center, gaussian.scale)
    has_odd_part = any(c != 0 for c in p[1::2])
    if not set(limits) <= {S.Zero, *INFINITIES} or (has_odd_part and not domain.is_real_line):
        return None
    a = domain.create_symbol("a")
    total = sp.Add(*(c * _compute_ratio_moment(2 * n, -power, a) for n, c in enumerate(p[::2])))
    total = substitute_symbols(total * (quadratic.height / a**2) ** power, {a: quadratic.scale / gaussian.scale})
    return total * gaussian.scale * gaussian.height / (1 if domain.is_real_line else 2)


@lru_cache(maxsize=4096)
def _compute_ratio_moment(n: int, m: Expr, a: sp.Symbol) -> Expr:
    """Return E Zⁿ/(`a`² + Z²)^`m` for a standard normal Z, an even `n`, and a multiple `m` of ½."""
    if m == 0:
        return sp.factorial2(n - 1)
    if n:
        return _compute_ratio_moment(n - 2, m - 1, a) - a**2 * _compute_ratio_moment(n - 2, m, a)
    if m == 1:
        return Phi(-a) / (a * phi(a))
    if 2 * m in (1, 3):
        k0, k1 = (sp.besselk(order, a**2 / 4) * sp.exp(a**2 / 4) * phi(0) for order in (0, 1))
        return k0 if m < 1 else (k1 - k0) / 2
    # Stein's identity relates three consecutive values of m.
    step = 1 if m < 1 else -1
    first, second = (_compute_ratio_moment(0, m + offset, a) for offset in (step, 2 * step))
    if m < 1:
        return (a**2 - 1 - 2 * m) * first + 2 * (m + 1) * a**2 * second
    return (second - (a**2 + 3 - 2 * m) * first) / (2 * (m - 1) * a**2)


def integrate_normal_cdf_product(term: Term, domain: Domain) -> Expr | None:
    """Integrate polynomial · Gaussian · ∏ Φ(a + bz), by parts."""
    calls = term.find_calls(Phi)
    lines = [line for call, n in calls.items() for _ in range(n) if (line := match_linear(call.args[0], domain.z))]
    if not calls or len(calls) < len(term.powers) or len(lines) < sum(calls.values()):
        return None
    if not (form := match_gaussian(term.exponent, domain)):
        return None
    u = domain.create_symbol("u")
    lower, upper = domain.transform_limits(form.center, form.scale)
    standard_domain = domain.increment_depth().with_variable(u, lower, upper)
    lines = [(domain.to_normal_form(a + b * form.center), domain.to_normal_form(b * form.scale)) for a, b in lines]
    cdf_product = sp.Mul(*(Phi(a + b * u) for a, b in lines))
    mean, q = _reduce_normal_moments(substitute_affine(term.polynomial, form.center, form.scale))
    weight = evaluate_polynomial(q, u) * phi(u)
    total = standard_domain.integrate_expression(weight * compute_derivative(cdf_product, u))
    for limit, direction in standard_domain.endpoints:
        if limit not in INFINITIES:
            total += direction * substitute_symbols(weight * cdf_product, {u: limit})
    if domain.to_normal_form(mean) != 0:
        total += mean * _compute_orthant_probability(lines, standard_domain)
    return form.height * form.scale * total


def _compute_orthant_probability(lines: list[tuple[Expr, Expr]], domain: Domain) -> Expr:
    """Return ∫ φ(u) ∏ Φ(a + bu) du over `domain`, for the pairs (a, b) in `lines`."""
    if all(line in ((0, 1), (0, -1)) for line in lines):
        p = domain.create_symbol("p")
        product = sp.Mul(*(p if b == 1 else 1 - p for _, b in lines))
        return domain.with_variable(p, Phi(domain.lower), Phi(domain.upper)).integrate_expression(product)
    if len(lines) == 1 and domain.is_real_line:
        ((a, b),) = lines
        return Phi(a / sp.sqrt(1 + b**2))
    if any(a != 0 for a, _ in lines) or not {domain.lower, domain.upper} <= {S.Zero, *INFINITIES}:
        raise NoMatchingRule
    # Each factor, and a limit at 0, is the event that a normal variable with this correlation to u is positive.
    correlations = [b / sp.sqrt(1 + b**2) for _, b in lines]
    if not domain.is_real_line:
        correlations.append(S.One if domain.lower == 0 else S.NegativeOne)
    dimension = len(correlations)
    if dimension > MAX_ORTHANT_DIMENSION:
        raise NoMatchingRule
    angles = [sp.asin(domain.to_normal_form(r * s)) for r, s in itertools.combinations(correlations, 2)]
    return S.Half**dimension + sp.Add(*angles) / (2 ** (dimension - 1) * sp.pi)
