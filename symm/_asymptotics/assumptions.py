"""The conditions on the constants, the parameters and an unspecified law under which a derivation holds."""

from collections.abc import Iterator

import sympy as sp
from sympy import Expr, S
from sympy.logic.boolalg import Boolean

from symm._algebra.facts import Fact, Facts
from symm._algebra.polynomials import match_linear
from symm._algebra.regions import build_union_condition, remove_implied_facts, to_display_condition
from symm._algebra.signs import NONZERO, POSITIVE
from symm._algebra.simplify import simplify_expression
from symm._asymptotics.case_regions import CaseRegions
from symm._core.traversal import find_nodes, get_free_symbols
from symm._problem.criteria import QUANTILE_LEVEL
from symm._problem.problem import Problem


def list_assumptions(problem: Problem, regions: CaseRegions) -> list[Boolean]:
    """Return the inequalities that hold in all cases, then the union of the regular regions, then assumed equations."""
    inequalities = [fact for fact in _list_inequalities(problem, regions) if not fact.expr.is_number]
    conditions = [to_display_condition(fact) for fact in remove_implied_facts(inequalities, Facts())]
    if regions.has_irregular_region:
        conditions.append(
            build_union_condition((region for region, _ in regions.reduced_tree), POSITIVE, regions.facts)
        )
    for case in regions.case_tree.values:
        if case.identification.route == "assumed":
            conditions += map(_to_equation, case.identification.equations)
    return conditions


def _list_inequalities(problem: Problem, regions: CaseRegions) -> list[Fact]:
    cases = regions.case_tree.values
    entries = (entry for case in cases for row in (*case.V, *case.J) for entry in row)
    relevant_symbols = set(problem.constants).union(*map(get_free_symbols, entries))
    return [
        *(fact for fact in problem.facts.facts if get_free_symbols(fact.expr) <= relevant_symbols),
        *problem.parameter_space,
        *map(Fact, regions.common_conditions),
        *(Fact(expr, NONZERO) for case in cases for expr in case.nonzero_factors),
        *(Fact(expr) for level in _iter_quantile_levels(problem, regions) for expr in (level, 1 - level)),
    ]


def _iter_quantile_levels(problem: Problem, regions: CaseRegions) -> Iterator[Expr]:
    """Yield the values that the equations of θ₀ give to an unspecified distribution function."""
    cdfs = [law.cdf for law in problem.model.unspecified_laws.values()]
    for case in regions.case_tree.values:
        for equation in case.identification.equations:
            calls = find_nodes(equation, (sp.Function, sp.Integral))
            if len(calls) != 1 or calls[0].func not in cdfs:
                continue
            linear = match_linear(equation.xreplace({calls[0]: QUANTILE_LEVEL}), QUANTILE_LEVEL)
            if linear and get_free_symbols(sp.Tuple(*linear)) <= set(problem.constants):
                intercept, slope = linear
                yield simplify_expression(-intercept / slope, regions.facts)


def _to_equation(expr: Expr) -> sp.Eq:
    """Return `expr` = 0 with its numbers on the right, as in F(0) = 1/2."""
    intercept, term = expr.as_coeff_Add()
    coefficient, left_side = (S.One, term) if term.is_Add else term.as_coeff_Mul()
    return sp.Eq(left_side, -intercept / coefficient, evaluate=False)
