"""`envelope`: the pointwise supremum of the absolute values of a class of functions."""

from contextlib import suppress
from typing import Any

import sympy as sp
from sympy import Expr, S

from symm._algebra.case_analysis import split_cases
from symm._algebra.display_form import split_by_residual, to_display_form
from symm._algebra.facts import Facts, SignUndecided
from symm._algebra.kink_splitting import BreakpointUnsolved, Piece, compare_points
from symm._algebra.simplify import simplify_if_shorter
from symm._asymptotics.extrema import find_infimum, find_symbol_range
from symm._core.branch import select_branches
from symm._core.context import run_in_context
from symm._core.traversal import get_free_symbols
from symm._notation.reader import Reader
from symm.empirical._indexed_class import IndexedClass, read_indexed_class


@run_in_context
def envelope(member: Any, params: Any, *, assume: Any = ()) -> Expr:
    """Return the supremum of the absolute value of a function over its parameters.

    Parameters
    ----------
    member : str, condition or sympy.Expr
        A function of the class. A condition denotes its indicator.
    params : str or sequence
        The parameters that index the class.
    assume : str, condition or sequence of these, optional
        The range of the parameters and of the other symbols.

    Returns
    -------
    sympy.Expr
        The envelope, which may be infinite. It holds for almost all values of the other symbols.

    Raises
    ------
    ModelError
        If `member` lacks a parameter, or the supremum has no closed form.

    Examples
    --------
    >>> import symm
    >>> symm.empirical.envelope("a*exp(b*x)", ["a", "b"], assume=["0 <= a <= 2", "0 <= b <= 1", "x > 0"])
    2*exp(x)
    """
    reader = Reader()
    indexed_class = read_indexed_class(member, params, assume, reader)
    return to_display_envelope(compute_envelope(indexed_class), indexed_class).xreplace(reader.user_symbols)


def compute_envelope(indexed_class: IndexedClass) -> Expr:
    """Return the envelope of `indexed_class` in branch form."""

    def compute_supremum(function: Expr, facts: Facts) -> Expr:
        return -facts.resolve_branches(compute_infimum(-function, indexed_class.params, facts))

    def compute_case(facts: Facts) -> Expr:
        positive_supremum = compute_supremum(indexed_class.function, facts)
        negative_supremum = compute_supremum(-indexed_class.function, facts)
        is_positive_larger = compare_points(positive_supremum, negative_supremum, facts) >= 0
        return simplify_if_shorter(positive_supremum if is_positive_larger else negative_supremum, facts)

    return split_cases(compute_case, indexed_class.facts).to_branch()


def compute_infimum(expr: Expr, symbols: list[sp.Symbol], facts: Facts) -> Expr:
    """Return the infimum of `expr` over the range that `facts` give to `symbols`, eliminating the last one first."""
    if not symbols or expr is S.NegativeInfinity:
        return expr
    *outer_symbols, symbol = symbols

    def eliminate_symbol(case_facts: Facts) -> Expr:
        lower, upper, outer_facts = find_symbol_range(symbol, case_facts)
        infimum = expr
        if symbol in get_free_symbols(expr):
            _, infimum = find_infimum(Piece(lower, upper, expr), symbol, outer_facts)
        return simplify_if_shorter(infimum, outer_facts)

    tree = split_cases(eliminate_symbol, facts, outer_symbols)
    if any(value is S.NegativeInfinity for value in tree.values):
        return S.NegativeInfinity
    _, _, outer_facts = find_symbol_range(symbol, facts)
    return compute_infimum(tree.to_branch(), outer_symbols, outer_facts)


def to_display_envelope(expr: Expr, indexed_class: IndexedClass) -> Expr:
    """Return the envelope `expr` in display form, by intervals of the variable if there is only one."""
    facts = indexed_class.facts
    expr = select_branches(expr, facts.prove_sign)
    if len(indexed_class.variables) == 1 and not expr.has(sp.oo):
        (x,) = indexed_class.variables
        with suppress(SignUndecided, BreakpointUnsolved):
            return split_by_residual(expr, x, x, facts)
    return to_display_form(expr, facts)
