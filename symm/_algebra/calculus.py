"""Differentiation of expressions in branch form."""

from functools import lru_cache

import sympy as sp
from sympy import Expr, S
from sympy.core.function import ArgumentIndexError

from symm._core.branch import Branch
from symm._core.traversal import get_free_symbols
from symm.errors import ModelError


@lru_cache(maxsize=16384)
def compute_derivative(expr: Expr, x: sp.Symbol) -> Expr:
    """Return the derivative of `expr` in `x` within each branch. The caller must account for jumps between them."""
    if x not in get_free_symbols(expr):
        return S.Zero
    if expr == x:
        return S.One
    if expr.is_Add:
        return sp.Add(*(compute_derivative(term, x) for term in expr.args))
    if isinstance(expr, Branch):
        switch, above, below = expr.args
        return Branch(switch, compute_derivative(above, x), compute_derivative(below, x))
    if not (expr.is_Mul or expr.is_Pow or isinstance(expr, sp.Function)):
        return expr.diff(x)
    chain_rule_terms = (
        _compute_partial_derivative(expr, index) * compute_derivative(arg, x)
        for index, arg in enumerate(expr.args)
        if x in get_free_symbols(arg)
    )
    return sp.Add(*chain_rule_terms)


def _compute_partial_derivative(expr: Expr, index: int) -> Expr:
    """Return the derivative of `expr` with respect to `expr.args[index]`."""
    if expr.is_Mul:
        return sp.Mul(*expr.args[:index], *expr.args[index + 1 :])
    if expr.is_Pow:
        return expr.exp * expr.base ** (expr.exp - 1) if index == 0 else expr * sp.log(expr.base)
    try:
        return expr.fdiff(index + 1)
    except ArgumentIndexError:
        raise ModelError(f"symm cannot differentiate {expr.func} in its argument {expr.args[index]}.") from None
