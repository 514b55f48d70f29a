"""Detection of criteria that depend on the data only through the means of a few statistics."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S

from symm._algebra.facts import Facts
from symm._core.traversal import create_internal_symbol, find_nodes, has_any_symbol

type LinearCombination = dict[Expr, Expr]  # Σ T(data)·a(θ), as the coefficient a of each statistic T


class SufficientForm(NamedTuple):
    """Expressions that are linear in one symbol for each statistic."""

    exprs: list[Expr]
    symbols: dict[Expr, sp.Symbol]  # by statistic


def find_sufficient_form(
    exprs: Iterable[Expr], params: Sequence[sp.Symbol], variables: Sequence[sp.Symbol], facts: Facts
) -> SufficientForm | None:
    """Return each of `exprs` as Σ T(variables)·a(params), or None if one of them does not separate."""
    combinations = []
    for expr in exprs:
        combination = _separate_statistics(_expand_logarithms(expr, facts), params, variables)
        if combination is None:
            return None
        combinations.append(combination)
    statistics = dict.fromkeys(statistic for terms in combinations for statistic in terms if statistic != 1)
    symbols = {statistic: create_internal_symbol("T", index) for index, statistic in enumerate(statistics)}
    linear_exprs = [
        sp.Add(*(symbols.get(statistic, statistic) * coefficient for statistic, coefficient in terms.items()))
        for terms in combinations
    ]
    return SufficientForm(linear_exprs, symbols)


def _expand_logarithms(expr: Expr, facts: Facts) -> Expr:
    """Expand each logarithm of a product of positive factors: log(x/t) becomes log x − log t."""
    expansions = {
        node: sp.expand_log(node, deep=False, force=True)
        for node in find_nodes(expr, sp.log)
        if node.args[0].is_Mul and all(facts.prove_sign(factor) == 1 for factor in node.args[0].args)
    }
    return expr.xreplace(expansions)


def _separate_statistics(
    expr: Expr, params: Sequence[sp.Symbol], variables: Sequence[sp.Symbol]
) -> LinearCombination | None:
    """Return `expr` as a linear combination. Products of sums are not expanded, because that would lose digits."""
    if not has_any_symbol(expr, variables):
        return {S.One: expr}
    if not has_any_symbol(expr, params):
        return {expr: S.One}
    if not (expr.is_Add or expr.is_Mul):
        return None
    combination: LinearCombination = {} if expr.is_Add else {S.One: S.One}
    for arg in expr.args:
        operand = _separate_statistics(arg, params, variables)
        if operand is None or (expr.is_Mul and len(operand) > 1 and len(combination) > 1):
            return None
        if expr.is_Add:
            combination = _collect_terms([*combination.items(), *operand.items()])
        else:
            combination = _collect_terms((s * t, a * b) for s, a in combination.items() for t, b in operand.items())
    return combination


def _collect_terms(terms: Iterable[tuple[Expr, Expr]]) -> LinearCombination:
    combination: LinearCombination = {}
    for statistic, coefficient in terms:
        combination[statistic] = combination.get(statistic, S.Zero) + coefficient
    return combination
