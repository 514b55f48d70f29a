"""Points where a closed form divides by zero although the quantity may exist."""

import sympy as sp
from sympy import Expr, S

from symm._algebra.facts import Facts
from symm._algebra.normal_form import is_undefined
from symm._core.traversal import find_nodes, get_free_symbols, sort_symbols, substitute_symbols


def find_removable_poles(expr: Expr, facts: Facts) -> list[Expr]:
    """Return expressions that may be zero under `facts`, and at whose zeros a denominator of `expr` vanishes."""
    denominators = [
        power.base
        for power in find_nodes(expr, sp.Pow)
        # A denominator in a variable of integration is no condition on the constants.
        if power.exp.is_negative and get_free_symbols(power.base) <= get_free_symbols(expr)
    ]
    algebraic_poles = [
        denominator
        for denominator in denominators
        if not find_nodes(denominator, sp.Function)
        and 0 in facts.infer_signs(denominator)
        and (len(facts.sample_signs(denominator)) > 1 or denominator.is_Symbol)
    ]
    # A denominator such as eᵗ − 1 is tested at the zero of each of its symbols.
    exponential_denominators = [denominator for denominator in denominators if find_nodes(denominator, sp.exp)]
    exponential_poles = [
        symbol
        for symbol in sort_symbols(set().union(*map(get_free_symbols, exponential_denominators)))
        if 0 in facts.infer_signs(symbol) and is_undefined(substitute_symbols(expr, {symbol: S.Zero}))
    ]
    return algebraic_poles + exponential_poles
