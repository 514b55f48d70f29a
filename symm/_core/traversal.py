"""Memoised traversal and substitution of expression trees that share subexpressions."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import sympy as sp
from sympy import Expr, S

type Symbols = tuple[sp.Symbol, ...]

LONG_NUMBER_THRESHOLD = 10**6  # a rational with a larger |numerator| + denominator counts as a further operation


def create_internal_symbol(name: str, index: int = 0) -> sp.Symbol:
    """Return a symbol that differs from every user symbol. Equal arguments give equal symbols, so that caches hit."""
    return sp.Dummy(f"{name}·{index}", dummy_index=index)


def sort_symbols(symbols: Iterable[sp.Symbol]) -> list[sp.Symbol]:
    """Return `symbols` sorted by name, so that results do not depend on hashing."""
    return sorted(symbols, key=lambda symbol: (symbol.name, getattr(symbol, "dummy_index", 0)))


@lru_cache(maxsize=65536)
def get_free_symbols(expr: Expr) -> frozenset[sp.Symbol]:
    """Return `expr.free_symbols`, cached: branches share subexpressions, which SymPy would traverse repeatedly."""
    if not expr.args or hasattr(expr, "bound_symbols"):
        return frozenset(expr.free_symbols)
    return frozenset().union(*map(get_free_symbols, expr.args))


def has_any_symbol(expr: Expr, symbols: Iterable[sp.Symbol]) -> bool:
    return not get_free_symbols(expr).isdisjoint(symbols)


def has_integral_or_sum(expr: Expr) -> bool:
    return any(isinstance(node, (sp.Integral, sp.Sum)) for node in list_subexpressions(expr))


def is_arithmetic_operation(node: Expr) -> bool:
    """Return whether `node` is a sum, a product or an integer power."""
    return node.is_Add or node.is_Mul or (node.is_Pow and node.exp.is_Integer)


@lru_cache(maxsize=16384)
def list_subexpressions(expr: Expr) -> tuple[Expr, ...]:
    """Return the distinct nodes of `expr` in post-order."""
    descendants = (node for arg in expr.args for node in list_subexpressions(arg))
    return (*dict.fromkeys(descendants), expr)


def find_nodes(expr: Expr, node_type: type | tuple[type, ...]) -> list[Any]:
    """Return the distinct nodes of `expr` that are instances of `node_type`, in post-order."""
    return [node for node in list_subexpressions(expr) if isinstance(node, node_type)]


@lru_cache(maxsize=16384)
def count_operations(expr: Expr) -> int:
    """Return the approximate number of operations in the printed form of `expr`."""
    if expr.is_Rational:
        return (expr.q != 1) + (abs(expr.p) + expr.q > LONG_NUMBER_THRESHOLD)
    argument_total = sum(map(count_operations, expr.args))
    if expr.is_Add or expr.is_Mul:
        is_negation = expr.is_Mul and expr.args[0] is S.NegativeOne
        return argument_total + len(expr.args) - (2 if is_negation else 1)
    is_reciprocal = expr.is_Pow and expr.exp is S.NegativeOne
    return argument_total + 1 if expr.args and not is_reciprocal else argument_total


def rebuild_node(node: Expr, args: Iterable[Expr]) -> Expr:
    """Return `node` with the arguments `args`. SymPy's constructors are slow, so an unchanged node is reused."""
    args = tuple(args)
    return node if args == node.args else node.func(*args)


def substitute_symbols(expr: Expr, values: dict[Any, Any]) -> Expr:
    """Replace the free symbols in `values`, visiting a shared node once and skipping subtrees without them."""
    results: dict[Expr, Expr] = dict(values)

    def visit_node(node: Expr) -> Expr:
        if node not in results:
            if not has_any_symbol(node, values):
                return node
            if hasattr(node, "bound_symbols"):
                free_values = {symbol: value for symbol, value in values.items() if symbol not in node.bound_symbols}
                results[node] = node.xreplace(free_values)
            else:
                results[node] = rebuild_node(node, map(visit_node, node.args))
        return results[node]

    return visit_node(expr)


def replace_nodes(expr: Expr, replacements: dict[Expr, Expr]) -> Expr:
    """Return `expr.xreplace(replacements)`, visiting a shared node once."""
    results = dict(replacements)
    for node in list_subexpressions(expr):
        if node not in results:
            results[node] = rebuild_node(node, (results[arg] for arg in node.args))
    return results[expr]
