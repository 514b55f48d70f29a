"""Rules that change the variable of integration."""

import math

import sympy as sp
from sympy import Expr

from symm._algebra.calculus import compute_derivative
from symm._algebra.polynomials import extract_coefficients, match_linear
from symm._core.traversal import find_nodes, get_free_symbols, substitute_symbols
from symm._integration.domain import Domain
from symm._integration.tails import compute_limit
from symm._integration.terms import Term


def integrate_by_exp_substitution(term: Term, domain: Domain) -> Expr | None:
    """Substitute y = exp(cz), where an exponential is nested in a base or in the exponent."""
    z = domain.z
    lines = (match_linear(call.args[0], z) for call in _find_nested_calls(term, sp.exp, z))
    slopes = [slope for _, slope in filter(None, lines)]
    is_gaussian = len(extract_coefficients(term.exponent, z) or ()) == 3
    if not slopes or is_gaussian:
        return None
    ratios = [domain.to_normal_form(slope / slopes[0]) for slope in slopes]
    if not all(ratio.is_Rational for ratio in ratios):
        return None
    rate = slopes[0] / math.lcm(*(ratio.q for ratio in ratios))
    y = domain.create_symbol("y")
    return _integrate_in_new_variable(term, domain, y, sp.exp(rate * z), sp.log(y) / rate)


def integrate_by_power_substitution(term: Term, domain: Domain) -> Expr | None:
    """Substitute y = (a + bz)^p. For an integer p, the kernel must depend on z only through y and a + bz."""
    z = domain.z
    y = domain.create_symbol("y")
    facts = domain.interior_facts
    bases = [base for base in term.powers if not isinstance(base, sp.log)]
    kernel_parts = [facts.normalizer.to_normal_form(term.exponent), *bases]
    powers = (node for part in kernel_parts for node in find_nodes(part, sp.Pow) if z not in get_free_symbols(node.exp))
    for power in powers:
        if not (line := match_linear(power.base, z)) or not (sign := facts.prove_sign(power.base)):
            continue
        other_parts = (part.xreplace({power: y}) for part in kernel_parts if part not in (power.base, -power.base))
        if power.exp.is_Integer and any(z in get_free_symbols(part) for part in other_parts):
            continue
        intercept, slope = line
        z_of_y = (sign * y ** (1 / power.exp) - intercept) / slope
        return _integrate_in_new_variable(term, domain, y, (sign * power.base) ** power.exp, z_of_y)
    return None


def integrate_by_log_substitution(term: Term, domain: Domain) -> Expr | None:
    """Substitute y = log(a + bz), where the kernel depends on z only through y and powers of a + bz."""
    z = domain.z
    calls = set(_find_nested_calls(term, sp.log, z))
    if len(calls) != 1:
        return None
    (call,) = calls
    (argument,) = call.args
    if not (line := match_linear(argument, z)):
        return None
    y = domain.create_symbol("y")
    other_parts = [term.exponent, *(base for base in term.powers if base not in (argument, -argument))]
    if any(z in get_free_symbols(part.xreplace({call: y})) for part in other_parts):
        return None
    intercept, slope = line
    return _integrate_in_new_variable(term, domain, y, call, (sp.exp(y) - intercept) / slope)


def _find_nested_calls(term: Term, function: type, z: sp.Symbol) -> list[Expr]:
    """Return the calls of `function` that depend on `z`, at any depth in the exponent and the bases of `term`."""
    calls = (call for part in (term.exponent, *term.powers) for call in find_nodes(part, function))
    return [call for call in calls if z in get_free_symbols(call)]


def _integrate_in_new_variable(term: Term, domain: Domain, y: sp.Symbol, y_of_z: Expr, z_of_y: Expr) -> Expr:
    """Integrate `term` in the variable `y` = `y_of_z`, a monotone function whose inverse is `z_of_y`."""
    z = domain.z
    limits = [compute_limit(y_of_z, z, endpoint, direction, domain.facts) for endpoint, direction in domain.endpoints]
    orientation = domain.interior_facts.decide_sign(compute_derivative(y_of_z, z))
    lower, upper = limits if orientation > 0 else reversed(limits)
    integrand = substitute_symbols(term.to_expression(z), {z: z_of_y}) * compute_derivative(z_of_y, y)
    new_domain = domain.increment_depth().with_variable(y, lower, upper)
    integrand = new_domain.interior_facts.normalizer.normalize_atoms(integrand)
    return orientation * new_domain.integrate_expression(integrand)
