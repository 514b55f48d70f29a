"""Proof that an observed variable has a symmetric law."""

import sympy as sp
from sympy import Expr

from symm._algebra.case_analysis import is_zero_almost_everywhere
from symm._algebra.facts import Facts
from symm._algebra.polynomials import match_linear
from symm._core.traversal import has_any_symbol, substitute_symbols
from symm._distributions.model import Chain, Model, StandardVariable


def find_symmetry_center(model: Model, x: sp.Symbol, facts: Facts) -> Expr | None:
    """Return the point about which `x` is proved symmetric in every chain of `model`, or None."""
    centers = []
    for chain in model.chains:
        center = _find_chain_center(chain, x, facts)
        if center is None:
            return None
        centers.append(center)
    return centers[0] if all(facts.normalizer.is_zero(center - centers[0]) for center in centers) else None


def _find_chain_center(chain: Chain, x: sp.Symbol, facts: Facts) -> Expr | None:
    """Return the centre of `x` if it is a linear combination of independent symmetric variables, or None."""
    value = chain.observed[x]
    variables = chain.find_variables(value)
    for variable in variables:
        linear = match_linear(value, variable.z)
        if not linear or has_any_symbol(sp.Tuple(linear[1], chain.weight), chain.symbols):
            return None
        is_dependent = any(variable.depends_on(z) for z in chain.symbols if z != variable.z)
        if is_dependent or not _is_symmetric(variable, facts):
            return None
    return facts.normalizer.to_normal_form(substitute_symbols(value, {v.z: v.center for v in variables}))


def _is_symmetric(variable: StandardVariable, facts: Facts) -> bool:
    """Return whether the support and the density of `variable` are proved symmetric about its centre."""
    if not variable.may_be_symmetric:
        return False
    if variable.unspecified_law:
        return True
    lower, upper, center = variable.lower, variable.upper, variable.center
    if not (lower == -upper == -sp.oo or facts.normalizer.is_zero(lower + upper - 2 * center)):
        return False
    reflected_density = substitute_symbols(variable.density, {variable.z: 2 * center - variable.z})
    return is_zero_almost_everywhere(variable.density - reflected_density, facts)
