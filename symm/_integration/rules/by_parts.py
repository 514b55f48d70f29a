"""The rule of integration by parts."""

import sympy as sp
from sympy import Expr

from symm._algebra.calculus import compute_derivative
from symm._algebra.normal_form import is_undefined
from symm._core.traversal import get_free_symbols, substitute_symbols
from symm._integration.domain import Domain, add_interval_facts
from symm._integration.terms import Term, split_terms
from symm._numerics.special_functions import Li, Phi, betainc, gammainc

FUNCTIONS_WITH_SIMPLER_DERIVATIVE = (sp.log, sp.atan, sp.asin, sp.asinh, sp.Ei, Phi, Li, gammainc, betainc)
MAX_BY_PARTS_DEPTH = 5


def integrate_by_parts(term: Term, domain: Domain) -> Expr | None:
    """Integrate Gⁿ·g by differentiating Gⁿ, where G is a logarithm, an inverse function or a distribution function."""
    calls = term.find_calls(FUNCTIONS_WITH_SIMPLER_DERIVATIVE)
    if len(calls) != 1 or domain.depth > MAX_BY_PARTS_DEPTH:
        return None
    ((call, n),) = calls.items()
    z = domain.z
    facts = domain.interior_facts
    antiderivative = facts.normalizer.to_expanded_form(_compute_antiderivative(term.remove_base(call), domain))
    # A multiple of G in the antiderivative would reproduce the integral, so ∫ Gⁿ dG is computed directly.
    call_coefficient = facts.normalizer.to_normal_form(antiderivative.coeff(call))
    if is_undefined(antiderivative) or z in get_free_symbols(call_coefficient):
        return None
    antiderivative = facts.normalizer.to_expanded_form(antiderivative - call_coefficient * call)
    remaining_terms = split_terms(antiderivative * compute_derivative(call**n, z), z, facts)
    remaining_integral = sp.Add(*map(domain.increment_depth().integrate_term, remaining_terms))
    boundary_term = sp.expand_mul(antiderivative * call**n, deep=False) + call_coefficient * call ** (n + 1) / (n + 1)
    return domain.evaluate_antiderivative(boundary_term) - remaining_integral


def _compute_antiderivative(term: Term, domain: Domain) -> Expr:
    """Return the integral of `term` from the lower limit of `domain` to z."""
    upper = domain.create_symbol("end")
    facts = add_interval_facts(domain.facts, upper, domain.lower, domain.upper)
    integral = domain.increment_depth()._replace(upper=upper, facts=facts).integrate_term(term)
    return substitute_symbols(integral, {upper: domain.z})
