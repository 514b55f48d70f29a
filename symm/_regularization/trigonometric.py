"""Simplification of rational expressions in circular and hyperbolic functions."""

from collections.abc import Mapping

import sympy as sp
from sympy import Expr

from symm._core.traversal import count_operations, find_nodes
from symm._regularization.placeholders import Placeholders


def factor_trigonometric(expr: Expr) -> Expr:
    """Return `expr` as a factored fraction, using sin² = 1 − cos² and sinh² = cosh² − 1 where that is shorter."""
    placeholders = Placeholders(find_nodes(expr, (sp.Function, sp.Integral, sp.Derivative, sp.Subs)))
    squares = _build_sine_squares(placeholders.symbols_by_node)
    numerator, denominator = sp.together(placeholders.replace_nodes(expr)).as_numer_denom()
    return placeholders.restore_nodes(_factor_polynomial(numerator, squares) / _factor_polynomial(denominator, squares))


def _build_sine_squares(symbols_by_node: Mapping[Expr, sp.Symbol]) -> dict[sp.Symbol, Expr]:
    """Return the square of each symbol for a sin or sinh in terms of the symbol for its cos or cosh, if that exists."""
    squares = {}
    for node, symbol in symbols_by_node.items():
        if isinstance(node, sp.sin) and (cosine := sp.cos(*node.args)) in symbols_by_node:
            squares[symbol] = 1 - symbols_by_node[cosine] ** 2
        elif isinstance(node, sp.sinh) and (cosine := sp.cosh(*node.args)) in symbols_by_node:
            squares[symbol] = symbols_by_node[cosine] ** 2 - 1
    return squares


def _factor_polynomial(polynomial: Expr, squares: Mapping[sp.Symbol, Expr]) -> Expr:
    """Return the shorter factorisation of `polynomial`: with or without the substitution of `squares`."""
    expanded = sp.expand(polynomial)
    reduced = expanded
    for symbol, square in squares.items():
        powers = (power for power in reduced.atoms(sp.Pow) if power.base == symbol)
        reductions = {power: square ** (power.exp // 2) * symbol ** (power.exp % 2) for power in powers}
        reduced = sp.expand(reduced.xreplace(reductions))
    return min(sp.factor(expanded), sp.factor(reduced), key=count_operations)
