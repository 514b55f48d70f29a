"""Rotation of two standard normal variables, so that a linear form in both depends on only one."""

import itertools
from collections.abc import Iterator, Sequence

import sympy as sp
from sympy import Expr, S

from symm._algebra.facts import Facts
from symm._algebra.polynomials import match_linear
from symm._core.branch import Branch
from symm._core.traversal import has_any_symbol, has_integral_or_sum, list_subexpressions, substitute_symbols
from symm._distributions.model import StandardVariable
from symm._numerics.special_functions import phi


def rotate_normal_variables(integrand: Expr, variables: Sequence[StandardVariable], facts: Facts) -> Expr:
    """Return a function with the same expectation as `integrand`, and fewer normal variables inside its functions."""
    if has_integral_or_sum(integrand):
        return integrand
    calls = (node for node in list_subexpressions(integrand) if node.args and not _is_polynomial_or_exp(node))
    arguments = sp.Tuple(*(call.args[0] for call in calls))
    normal_symbols = [
        variable.z
        for variable in variables
        if has_any_symbol(arguments, [variable.z])
        and (variable.density, variable.lower, variable.upper) == (phi(variable.z), -sp.oo, sp.oo)
        and not has_dependent_variable(variable, variables)
    ]
    all_symbols = [variable.z for variable in variables]
    for u, v in itertools.combinations(normal_symbols, 2):
        integrand = _rotate_pair(integrand, u, v, all_symbols, facts)
    return integrand


def has_dependent_variable(variable: StandardVariable, variables: Sequence[StandardVariable]) -> bool:
    """Return whether the law of another of `variables` depends on `variable`."""
    return any(other.depends_on(variable.z) for other in variables if other != variable)


def _rotate_pair(integrand: Expr, u: sp.Symbol, v: sp.Symbol, all_symbols: Sequence[sp.Symbol], facts: Facts) -> Expr:
    """Rotate (`u`, `v`) if all their linear forms in `integrand` are parallel, with slopes free of `all_symbols`."""
    gradients = {form: (_get_slope(form, u), _get_slope(form, v)) for form in _iter_linear_forms(integrand, (u, v))}
    a, b = next(iter(gradients.values()), (S.Zero, S.Zero))
    if 0 in (a, b) or any(has_any_symbol(slope, all_symbols) for slopes in gradients.values() for slope in slopes):
        return integrand
    normalizer = facts.normalizer
    if not all(normalizer.is_zero(c * b - d * a) for c, d in gradients.values()):
        return integrand
    norm = normalizer.to_normal_form(sp.sqrt(a**2 + b**2))
    rotated_forms = {
        form: substitute_symbols(form, {u: S.Zero, v: S.Zero}) + normalizer.to_normal_form(c / a) * norm * u
        for form, (c, _) in gradients.items()
    }
    return integrand.xreplace({u: (a * u - b * v) / norm, v: (b * u + a * v) / norm} | rotated_forms)


def _iter_linear_forms(expr: Expr, symbols: Sequence[sp.Symbol], is_argument: bool = False) -> Iterator[Expr]:
    """Yield the maximal linear forms in `symbols` that are inside a switch, or inside a function other than exp."""
    if not has_any_symbol(expr, symbols):
        return
    if is_argument:
        lines = [match_linear(expr, z) for z in symbols if has_any_symbol(expr, [z])]
        if all(line and not has_any_symbol(line[1], symbols) for line in lines):
            yield expr
            return
    for index, arg in enumerate(expr.args):
        is_nonpolynomial = index == 0 if isinstance(expr, Branch) else not _is_polynomial_or_exp(expr)
        yield from _iter_linear_forms(arg, symbols, is_argument or is_nonpolynomial)


def _get_slope(form: Expr, z: sp.Symbol) -> Expr:
    line = match_linear(form, z)
    return line[1] if line else S.Zero


def _is_polynomial_or_exp(node: Expr) -> bool:
    """Return whether the outermost operation of `node` is a sum, a product, a positive integer power or exp."""
    is_positive_power = node.is_Pow and node.exp.is_Integer and node.exp > 0
    return bool(node.is_Add or node.is_Mul or node.func is sp.exp or is_positive_power)
