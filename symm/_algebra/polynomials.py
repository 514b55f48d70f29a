"""Coefficients of low-degree polynomials, without expansion."""

from functools import lru_cache, reduce

import sympy as sp
from sympy import Expr, S

from symm._core.traversal import get_free_symbols

type Coefficients = tuple[Expr, ...]  # by ascending degree


@lru_cache(maxsize=16384)
def extract_coefficients(expr: Expr, x: sp.Symbol, max_degree: int = 2) -> Coefficients | None:
    """Return the coefficients of `expr` in `x`, or None unless it is a polynomial of at most `max_degree`."""
    if x not in get_free_symbols(expr):
        return (expr,)
    if expr == x:
        return (S.Zero, S.One) if max_degree else None
    if expr.is_Pow and expr.exp.is_Integer and 0 < expr.exp <= max_degree:
        args = (expr.base,) * int(expr.exp)
    elif expr.is_Add or expr.is_Mul:
        args = expr.args
    else:
        return None
    operands = []
    for arg in args:
        if (coefficients := extract_coefficients(arg, x, max_degree)) is None:
            return None
        operands.append(coefficients)
    if expr.is_Add:
        length = max(map(len, operands))
        return tuple(sp.Add(*(operand[n] for operand in operands if n < len(operand))) for n in range(length))
    degree = sum(len(operand) - 1 for operand in operands)
    return reduce(_multiply_polynomials, operands) if degree <= max_degree else None


def _multiply_polynomials(a: Coefficients, b: Coefficients) -> Coefficients:
    return tuple(
        sp.Add(*(coefficient * b[n - i] for i, coefficient in enumerate(a) if 0 <= n - i < len(b)))
        for n in range(len(a) + len(b) - 1)
    )


def match_linear(expr: Expr, x: sp.Symbol) -> tuple[Expr, Expr] | None:
    """Return (intercept, slope) if `expr` has degree 1 in `x`, else None."""
    coefficients = extract_coefficients(expr, x, 1)
    return (coefficients[0], coefficients[1]) if coefficients and len(coefficients) == 2 else None


def match_linear_in_node(expr: Expr, node: Expr) -> tuple[Expr, Expr] | None:
    """Return (intercept, slope) if `expr` has degree 1 in its subexpression `node`, else None."""
    placeholder = sp.Dummy()
    return match_linear(expr.xreplace({node: placeholder}), placeholder)
