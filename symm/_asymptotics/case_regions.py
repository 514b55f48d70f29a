"""The regions of a derivation's cases, and the joining of one value for each case into a single expression."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import sympy as sp
from sympy import Expr

from symm._algebra.facts import Fact, Facts
from symm._algebra.regions import join_region_groups
from symm._algebra.signs import NONNEGATIVE
from symm._asymptotics.cases import Case
from symm._core.case_tree import CaseTree
from symm._core.matrices import Rows


@dataclass(frozen=True)
class CaseRegions:
    """The regions of `case_tree`, split into the conditions that all share and those that tell them apart."""

    case_tree: CaseTree[Case]
    problem_facts: Facts

    @cached_property
    def common_conditions(self) -> list[Expr]:
        """The expressions that are positive in every regular case."""
        region_facts = [self.problem_facts.with_facts(*region) for region, _ in self.case_tree]
        conditions = dict.fromkeys(expr for region, _ in self.case_tree for expr in region)
        return [expr for expr in conditions if all(facts.can_prove(Fact(expr)) for facts in region_facts)]

    @cached_property
    def facts(self) -> Facts:
        """`problem_facts` and `common_conditions`."""
        return self.problem_facts.with_facts(*self.common_conditions)

    @cached_property
    def reduced_tree(self) -> CaseTree[Case]:
        """`case_tree` without `common_conditions`."""
        return self.case_tree.remove_conditions(self.common_conditions)

    @cached_property
    def has_irregular_region(self) -> bool:
        """Whether an irregular case is possible where `common_conditions` hold."""
        return len(self.case_tree) > 1 and any(
            all(self.facts.prove_sign(expr) != -1 for expr in region) for region, _ in self.case_tree.exclusions
        )

    def join_rows(self, compute_rows: Callable[[Case], Rows]) -> Rows:
        """Return the matrix that is `compute_rows(case)` in each case. Only entries that differ are piecewise."""
        tree = self.reduced_tree.map_values(compute_rows)
        first_rows = tree.values[0]
        return [[self._join_entry(tree, i, j) for j in range(len(row))] for i, row in enumerate(first_rows)]

    def _join_entry(self, tree: CaseTree[Rows], i: int, j: int) -> Expr:
        groups = tree.map_values(lambda rows: rows[i][j]).group_regions(self._is_equal)
        if len(groups) == 1:
            return next(iter(groups))
        return join_region_groups(groups, NONNEGATIVE, self.facts, not self.has_irregular_region)

    def _is_equal(self, first: Expr, second: Expr) -> bool:
        return first == second or (not first.has(sp.Piecewise) and self.facts.is_equal(first, second))
