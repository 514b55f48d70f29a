"""Parsing of the arguments of the functions in `symm.rates`."""

from collections.abc import Sequence
from typing import Any

import sympy as sp
from sympy import Expr

from symm._algebra.facts import Facts
from symm._algebra.signs import NONZERO
from symm._core.arguments import to_list
from symm._core.traversal import get_free_symbols, sort_symbols
from symm._notation.reader import Reader


def read_expressions(sources: Sequence[Any], assume: Any, reader: Reader) -> tuple[list[Expr], Facts]:
    """Return the parsed `sources` and the facts on their symbols.

    A symbol is positive unless `assume` gives it a sign or a lower bound. An undeclared `e` is Euler's number.
    """
    reader.declare_symbols(list(sources), to_list(assume))
    euler_number = {} if "e" in reader.scope.variables else {sp.Symbol("e"): sp.E}
    exprs = [reader.read_scalar(source, "An argument").xreplace(euler_number) for source in sources]
    facts = reader.read_facts(assume)
    for symbol in sort_symbols(set().union(*map(get_free_symbols, exprs))):
        if facts.infer_signs(symbol) >= NONZERO and not _has_lower_bound(symbol, facts):
            facts = facts.with_facts(symbol)
    return exprs, facts


def _has_lower_bound(symbol: sp.Symbol, facts: Facts) -> bool:
    return any(get_free_symbols(fact.expr) == {symbol} and fact.expr.coeff(symbol).is_positive for fact in facts.facts)
