"""Solution of systems of equations by eliminating one unknown at a time."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S

from symm._algebra.facts import Facts
from symm._algebra.normal_form import is_undefined, remove_minus_sign
from symm._algebra.polynomials import match_linear
from symm._algebra.roots import Root, find_roots
from symm._core.branch import find_switches
from symm._core.traversal import count_operations, find_nodes, get_free_symbols, has_any_symbol, substitute_symbols

type Substitution = dict[sp.Symbol, Expr]

MAX_PROOF_OPERATION_COUNT = 49  # a larger factor is kept without an attempt to prove its sign


class PartialSolution(NamedTuple):
    """Values of some unknowns in terms of the others, and the equations for those others."""

    values: Substitution
    conditions: tuple[Expr, ...]  # positive where the solution exists
    remaining_equations: tuple[Expr, ...]


def drop_nonzero_factors(equation: Expr, unknowns: Sequence[sp.Symbol], facts: Facts) -> Expr:
    """Return the product of the distinct factors of `equation` that contain `unknowns` and may be zero."""
    coefficient, powers = facts.normalizer.find_factors(equation)
    factors = [
        factor
        for factor, n in powers
        if n > 0
        and has_any_symbol(factor, unknowns)
        and not (count_operations(factor) <= MAX_PROOF_OPERATION_COUNT and facts.prove_sign(factor))
    ]
    if coefficient == 0 or (not factors and not has_any_symbol(equation, unknowns)):
        return S.Zero if facts.is_identically_zero(equation) else equation
    return sp.Mul(*factors)


def solve_by_elimination(
    equations: Sequence[Expr], unknowns: Sequence[sp.Symbol], facts: Facts
) -> list[PartialSolution]:
    """Return all solutions of `equations`, with each of `unknowns` that has a closed form eliminated."""
    reduced = [drop_nonzero_factors(equation, unknowns, facts) for equation in equations]
    system = list(dict.fromkeys(remove_minus_sign(equation) for equation in reduced if equation != 0))
    if any(is_undefined(equation) or not has_any_symbol(equation, unknowns) for equation in system):
        return []
    for pivot_equation, x in _list_pivots(system, unknowns):
        if (roots := find_roots(pivot_equation, x, facts)) is None:
            continue
        other_equations = [equation for equation in system if equation != pivot_equation]
        other_unknowns = [unknown for unknown in unknowns if unknown != x]
        solutions: list[PartialSolution] = []
        for root in roots:
            # The facts only select among several roots.
            if not _contradicts_facts(x, root.value, facts) or len(roots) == 1:
                solutions += _iter_extended_solutions(x, root, other_equations, other_unknowns, facts)
        return solutions
    return [PartialSolution({}, (), tuple(system))]


def _list_pivots(equations: Sequence[Expr], unknowns: Sequence[sp.Symbol]) -> list[tuple[Expr, sp.Symbol]]:
    """Return the pairs (equation, unknown) to solve: linear ones first, then by unknown count, then by size."""

    def rank_pivot(pivot: tuple[Expr, sp.Symbol]) -> tuple[bool, int, int]:
        equation, x = pivot
        unknown_count = len(get_free_symbols(equation).intersection(unknowns))
        return match_linear(equation, x) is None, unknown_count, count_operations(equation)

    return sorted(
        ((equation, x) for equation in equations for x in unknowns if _may_isolate(x, equation)), key=rank_pivot
    )


def _may_isolate(x: sp.Symbol, equation: Expr) -> bool:
    """Return whether `x` occurs in `equation`, but in no switch, integral or sum."""
    return (
        x in get_free_symbols(equation)
        and not find_switches(equation, [x])
        and not any(x in get_free_symbols(node) for node in find_nodes(equation, (sp.Integral, sp.Sum)))
    )


def _contradicts_facts(x: sp.Symbol, value: Expr, facts: Facts) -> bool:
    constraints = (fact.expr for fact in facts.facts if x in get_free_symbols(fact.expr))
    return any(facts.prove_sign(substitute_symbols(expr, {x: value})) == -1 for expr in constraints)


def _iter_extended_solutions(
    x: sp.Symbol, root: Root, equations: Sequence[Expr], unknowns: Sequence[sp.Symbol], facts: Facts
) -> Iterator[PartialSolution]:
    """Yield each solution of `equations` at `x = root.value`, extended with `x` by back-substitution."""
    substituted_equations = [substitute_symbols(equation, {x: root.value}) for equation in equations]
    for solution in solve_by_elimination(substituted_equations, unknowns, facts):
        value = facts.normalizer.to_normal_form(substitute_symbols(root.value, solution.values))
        if not is_undefined(value):
            conditions = tuple(substitute_symbols(condition, solution.values) for condition in root.conditions)
            yield solution._replace(values={x: value} | solution.values, conditions=conditions + solution.conditions)
