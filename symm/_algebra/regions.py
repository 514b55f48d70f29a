"""Regions of the constants as printable SymPy conditions."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import sympy as sp
from sympy import Expr, S

from symm._algebra.display_form import build_piecewise, to_display_form
from symm._algebra.facts import Fact, Facts
from symm._algebra.relations import to_relation
from symm._algebra.signs import NONNEGATIVE, Signs
from symm._core.case_tree import CaseTree, Region
from symm._core.traversal import get_free_symbols, has_integral_or_sum


def to_display_condition(fact: Fact) -> Any:
    """Return `fact` as a SymPy relation without `Branch` nodes."""
    return to_relation(fact._replace(expr=to_display_form(fact.expr, Facts())))


def remove_implied_facts(candidates: Sequence[Fact], facts: Facts) -> list[Fact]:
    """Return the `candidates` that do not follow from `facts` and the other candidates.

    For the sign of a single symbol, only the other candidates in that symbol alone are used.
    """
    remaining = list(dict.fromkeys(candidates))
    for fact in list(remaining):
        premises = [other for other in remaining if other != fact]
        if fact.expr.is_Symbol:
            premises = [premise for premise in premises if get_free_symbols(premise.expr) <= {fact.expr}]
        has_premises = bool(premises or facts.facts)
        if has_premises and not has_integral_or_sum(fact.expr) and facts.with_facts(*premises).can_prove(fact):
            remaining.remove(fact)
    return remaining


def build_union_condition(regions: Iterable[Sequence[Expr]], signs: Signs, facts: Facts) -> Any:
    """Return the condition, given `facts`, that all expressions of one of `regions` have `signs`."""
    conjunctions = []
    for region in merge_regions(regions):
        region_facts = remove_implied_facts([Fact(expr, signs) for expr in region], facts)
        conjunctions.append(sp.And(*map(to_display_condition, region_facts)))
    return sp.Or(*conjunctions)


def to_piecewise(tree: CaseTree[Expr], facts: Facts, is_exhaustive: bool = True) -> Expr:
    """Return one expression with each value of `tree` on its closed region. Unless `is_exhaustive`, nan elsewhere."""
    groups = tree.group_regions()
    return join_region_groups(groups, NONNEGATIVE, facts, is_exhaustive or len(groups) == 1)


def join_region_groups(
    groups: Mapping[Expr, Sequence[Region]],
    signs: Signs,
    facts: Facts,
    is_exhaustive: bool,
    special_cases: Sequence[tuple[Expr, Any]] = (),
) -> Expr:
    """Return a `Piecewise` of the `special_cases`, then each value of `groups` where its regions have `signs`."""
    cases = list(special_cases)
    cases += [(value, build_union_condition(regions, signs, facts)) for value, regions in groups.items()]
    default_value = cases.pop()[0] if is_exhaustive else S.NaN
    return build_piecewise([*cases, (default_value, S.true)])


def merge_regions(regions: Iterable[Sequence[Expr]]) -> list[list[Expr]]:
    """Return regions with the same union, after merging each pair that differs only in the sign of one expression."""
    merged = [list(region) for region in regions]
    for i, j in itertools.combinations(range(len(merged)), 2):
        match list(set(merged[i]) ^ set(merged[j])):
            case [first, second] if first == -second:
                merged[i] = [expr for expr in merged[i] if expr in merged[j]]
                del merged[j]
                return merge_regions(merged)
    return merged
