"""The rule for a logarithmic factor, by differentiation under the integral sign."""

import sympy as sp
from sympy import Expr, S

from symm._algebra.calculus import compute_derivative
from symm._algebra.polynomials import extract_coefficients
from symm._core.traversal import find_nodes, get_free_symbols, substitute_symbols
from symm._integration.domain import Domain
from symm._integration.terms import Term
from symm._numerics.special_functions import betainc, gammainc


def integrate_logarithm(term: Term, domain: Domain) -> Expr | None:
    """Integrate log(b)ⁿ·g as the nth derivative of ∫ b^ε·g at ε = 0."""
    call = next(iter(term.find_calls(sp.log)), None)
    if call is None:
        return None
    (base,) = call.args
    if not (extract_coefficients(base, domain.z) or base.has(sp.exp)):
        return None
    epsilon = domain.create_symbol("ε")
    cofactor = _rewrite_negated_base(term.remove_base(call), base)
    integral = domain.increment_depth().integrate_term(cofactor.multiply_by_power(base, epsilon))
    if _has_shape_parameter(integral, epsilon):
        return None
    for _ in range(term.powers[call]):
        integral = compute_derivative(integral, epsilon)
    return domain.to_normal_form(substitute_symbols(integral, {epsilon: S.Zero}))


def _rewrite_negated_base(term: Term, base: Expr) -> Term:
    """Return `term` with an integer power of −`base` written as a power of `base`."""
    power = term.powers.get(-base)
    if power is None or not power.is_Integer:
        return term
    polynomial = [(-1) ** power * c for c in term.polynomial]
    return term.remove_base(-base).multiply_by_power(base, power).with_polynomial(polynomial)


def _has_shape_parameter(expr: Expr, symbol: sp.Symbol) -> bool:
    """Return whether `symbol` is in the shape of a special function, where the derivative has no closed form."""
    calls = find_nodes(expr, (gammainc, betainc, sp.hyper))
    return any(symbol in get_free_symbols(shape) for call in calls for shape in call.args[:-1])
