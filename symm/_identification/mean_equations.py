"""The symbolic solution of Eψ = 0, in each region of the parameters where the kinks of ψ have one order."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S

from symm._algebra.case_analysis import collect_assumptions, split_cases
from symm._algebra.elimination import PartialSolution, Substitution, drop_nonzero_factors, solve_by_elimination
from symm._algebra.facts import Facts, ReferencePoint, SignUndecided, substitute_facts
from symm._algebra.simplify import simplify_expression
from symm._core.branch import Branch
from symm._core.case_tree import CaseTree, Region
from symm._core.traversal import count_operations, find_nodes, has_any_symbol, substitute_symbols
from symm._identification.centering import list_centering_equations, may_vanish
from symm._identification.search_cache import SearchCache
from symm._identification.solution import Route, Solution
from symm._integration.engine import ExpectationEngine
from symm._integration.interval import DivergentIntegral
from symm._problem.problem import Problem

# A closed form of θ₀ with more operations than these is less readable than its equation.
MAX_ROOT_OPERATION_COUNT = 70  # for each unknown, if there are several regions
MAX_NUMBER_OPERATION_COUNT = 25  # for a coordinate without symbolic constants


class _System(NamedTuple):
    """The equations Eψ = 0 in one region, and their roots."""

    means: list[Expr]  # they end early at a coordinate of Eψ that cannot be zero
    roots: list[PartialSolution]


@dataclass(frozen=True)
class MeanEquations:
    """The equations Eψ = 0 of `problem`, where the constants satisfy `facts`."""

    problem: Problem
    facts: Facts
    searches: SearchCache

    def iter_solutions(self, fixed_values: Substitution, route: Route) -> Iterator[Solution]:
        """Yield the solutions that extend `fixed_values` of some parameters. The explicit ones have `route`."""
        unknowns = tuple(param for param in self.problem.params if param not in fixed_values)
        psi = [substitute_symbols(expr, fixed_values) for expr in self.problem.psi]
        bounds = substitute_facts(self.problem.parameter_space, fixed_values)
        if any(self.facts.prove_sign(bound.expr) in (0, -1) for bound in bounds if -1 not in bound.signs):
            return
        facts = self.facts.with_facts(*(bound for bound in bounds if has_any_symbol(bound.expr, unknowns)))
        facts = self._attach_numeric_solution(facts, psi, unknowns)
        solve_regions = partial(split_cases, partial(self._solve_system, psi, unknowns), symbols=unknowns)
        try:
            _, systems = collect_assumptions(solve_regions, facts, unknowns)
        except DivergentIntegral:
            if unknowns or route != "verified":
                raise
            return
        if not unknowns and route == "symmetry":
            yield from self._iter_assumed_solutions(fixed_values, systems.values[0])
        reference_region = tuple(facts.reference_point.positive_expressions) if facts.reference_point else ()
        roots = _RootSet(self.problem, self.facts, fixed_values, unknowns, systems, reference_region)
        yield from roots.iter_solutions(route)

    def try_candidate(self, candidate: Substitution, route: Route) -> list[Solution]:
        """List the solutions that extend `candidate`. One that fails in every case of the constants splits no case."""

        def list_solutions(facts: Facts) -> list[Solution]:
            equations = MeanEquations(self.problem, facts, self.searches.with_facts(facts))
            return list(equations.iter_solutions(candidate, route))

        try:
            return list(self.iter_solutions(candidate, route))
        except SignUndecided:
            if any(split_cases(list_solutions, self.facts).values):
                raise
            return []

    def _solve_system(self, psi: Sequence[Expr], unknowns: Sequence[sp.Symbol], facts: Facts) -> _System:
        means = []
        for expr in psi:
            mean = ExpectationEngine(self.problem.model, facts).compute_mean(expr)
            means.append(mean)
            if not has_any_symbol(mean, unknowns) and not may_vanish(mean, self.problem, facts):
                return _System(means, [])
        return _System(means, solve_by_elimination(means, unknowns, facts))

    def _attach_numeric_solution(self, facts: Facts, psi: Sequence[Expr], unknowns: Sequence[sp.Symbol]) -> Facts:
        """If every constant has a value, return `facts` that order the kinks of `psi` as at the numeric solution."""
        has_kinks = any(find_nodes(expr, Branch) for expr in psi)
        if self.problem.constants or self.problem.model.unspecified_laws or not unknowns or not has_kinks:
            return facts
        return facts.with_reference_point(ReferencePoint(self.searches.get_search().require_solution(), unknowns))

    def _iter_assumed_solutions(self, values: Substitution, system: _System) -> Iterator[Solution]:
        """Yield `values` of all parameters if they solve `system` only under the assumption of centred errors."""
        if system.roots or len(system.means) < len(values):
            return
        if all(may_vanish(mean, self.problem, self.facts) for mean in system.means):
            yield Solution(
                values, "assumed", equations=list_centering_equations(system.means, self.problem, self.facts)
            )


@dataclass(frozen=True)
class _RootSet:
    """The roots of Eψ = 0 in all regions of `unknowns`, and their conversion to solutions."""

    problem: Problem
    facts: Facts
    fixed_values: Substitution
    unknowns: tuple[sp.Symbol, ...]
    systems: CaseTree[_System]
    reference_region: Region  # the signs that a numeric solution decided, which hold for all `systems`

    def iter_solutions(self, route: Route) -> Iterator[Solution]:
        """Yield the explicit solutions with `route`, and then any implicit one."""
        explicit_values = self._list_explicit_values()
        if self._has_long_number(explicit_values):
            values = {unknown: unknown for unknown in self.unknowns}
            yield Solution(values, "implicit", self.unknowns, tuple(self.systems.values[0].means))
            return
        is_exhaustive = not (self.fixed_values or self._implicit_roots or self.reference_region)
        for values in explicit_values:
            yield Solution(values, route, is_only_root=is_exhaustive and len(explicit_values) == 1)
        if len(self.systems) == len(self._implicit_roots) == 1:
            yield from self._iter_reduced_solutions(self._implicit_roots[0])
        elif self._implicit_roots and not explicit_values:
            yield from self._iter_joined_solutions()

    def _is_implicit(self, root: PartialSolution) -> bool:
        """Return whether `root` is incomplete, or so long that it would split the result into unreadable cases."""
        if len(root.values) < len(self.unknowns):
            return True
        if len(self.systems) == 1:
            return False
        operation_count = sum(map(count_operations, (*root.values.values(), *root.conditions)))
        return operation_count > MAX_ROOT_OPERATION_COUNT * len(self.unknowns)

    @cached_property
    def _implicit_roots(self) -> list[PartialSolution]:
        return [root for system in self.systems.values for root in system.roots if self._is_implicit(root)]

    def _list_explicit_values(self) -> list[Substitution]:
        """Return the distinct explicit roots that lie in the region for which they were computed."""
        explicit_values = []
        for region, system in self.systems:
            for root in system.roots:
                if self._is_implicit(root) or not self._is_in_region(root, region):
                    continue
                values = {
                    param: simplify_expression(value, self.facts) for param, value in self._merge_values(root).items()
                }
                if values not in explicit_values:
                    explicit_values.append(values)
        return explicit_values

    def _is_in_region(self, root: PartialSolution, region: Region) -> bool:
        margins = (substitute_symbols(expr, root.values) for expr in (*self.reference_region, *region))
        exists = all(self.facts.decide_sign(condition) > 0 for condition in root.conditions)
        return exists and all(self.facts.decide_sign(margin) >= 0 for margin in margins)

    def _merge_values(self, root: PartialSolution) -> Substitution:
        """Return the value of each parameter, from `fixed_values` and `root`."""
        return {
            param: substitute_symbols(self.fixed_values.get(param, param), root.values) for param in self.problem.params
        }

    def _has_long_number(self, explicit_values: Sequence[Substitution]) -> bool:
        if self.problem.constants or self.problem.model.unspecified_laws or self.fixed_values or len(self.systems) > 1:
            return False
        return any(
            count_operations(value) > MAX_NUMBER_OPERATION_COUNT
            for values in explicit_values
            for value in values.values()
        )

    def _iter_reduced_solutions(self, root: PartialSolution) -> Iterator[Solution]:
        """Yield `root` with the equations that elimination left, unless they overdetermine its unknowns."""
        unknowns = tuple(unknown for unknown in self.unknowns if unknown not in root.values)
        if len(root.remaining_equations) <= len(unknowns):
            yield Solution(self._merge_values(root), "implicit", unknowns, root.remaining_equations)

    def _iter_joined_solutions(self) -> Iterator[Solution]:
        """Yield the piecewise equations of all regions, unless the distinct ones overdetermine `unknowns`."""
        facts = self.facts.with_facts(*self.problem.parameter_space)
        equations: dict[tuple[Expr, ...], Expr] = {}  # by their factors that can vanish, in each region
        for index in range(len(self.problem.params)):
            means = self.systems.map_values(partial(_get_mean, index))
            factors = tuple(drop_nonzero_factors(mean, self.unknowns, facts) for mean in means.values)
            if any(factors):
                equations.setdefault(factors, means.to_branch())
        if len(equations) <= len(self.unknowns):
            values = {param: self.fixed_values.get(param, param) for param in self.problem.params}
            yield Solution(values, "implicit", self.unknowns, tuple(equations.values()))


def _get_mean(index: int, system: _System) -> Expr:
    """Return coordinate `index` of Eψ, or 1 if it was not computed because `system` has no root."""
    return system.means[index] if index < len(system.means) else S.One
