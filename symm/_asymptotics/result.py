"""`Asymptotics`, the quantities of a derivation as single expressions, with the cases of the constants joined."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import sympy as sp
from sympy import Expr, S
from sympy.logic.boolalg import Boolean

from symm._algebra.display_form import BOUND_VARIABLE_NAMES, name_bound_variables, to_display_form
from symm._algebra.elimination import drop_nonzero_factors
from symm._algebra.facts import Facts
from symm._algebra.simplify import simplify_expression, simplify_if_shorter
from symm._asymptotics.assumptions import list_assumptions
from symm._asymptotics.case_regions import CaseRegions
from symm._asymptotics.cases import Case
from symm._asymptotics.delta_method import multiply_by_gradient, select_regular_cases, transform_variance
from symm._asymptotics.influence import combine_scores, format_psi, format_scores
from symm._core.case_tree import CaseTree
from symm._core.context import get_context
from symm._core.evidence import Evidence
from symm._core.matrices import Rows, list_entries, to_scalar_or_matrix
from symm._core.traversal import get_free_symbols, has_integral_or_sum
from symm._distributions.model import create_copy_symbol
from symm._problem.problem import Problem

QUANTITIES = ("theta0", "psi", "V", "J", "influence", "variance")


@dataclass(frozen=True)
class Asymptotics:
    """The result of a derivation. Each of `QUANTITIES` is a scalar for one parameter, and a matrix for several."""

    problem: Problem
    case_tree: CaseTree[Case]
    target: tuple[Expr, ...] = ()  # the estimated functions of the parameters; empty for the parameters themselves
    fixed_moments: dict[sp.Symbol, Expr] = field(default_factory=dict, compare=False)  # of an unspecified law
    sign_evidence: tuple[Evidence, ...] = ()  # for the signs that were not proved

    @cached_property
    def cases(self) -> list[Case]:
        return self.case_tree.values

    @cached_property
    def regions(self) -> CaseRegions:
        return CaseRegions(self.case_tree, self.problem.facts)

    @property
    def facts(self) -> Facts:
        """The facts that hold in every regular case."""
        return self.regions.facts

    @property
    def evidence(self) -> tuple[Evidence, ...]:
        """The distinct evidence for the uniqueness of θ₀ in each case, followed by `sign_evidence`."""
        uniqueness_evidence = (case.identification.uniqueness.evidence for case in self.cases)
        return tuple(dict.fromkeys((*uniqueness_evidence, *self.sign_evidence)))

    @property
    def original_problem(self) -> Problem:
        """The problem as the user stated it, before any reduction."""
        return self.problem

    @property
    def uses_sympy_integrator(self) -> bool:
        return any("sympy" in methods for case in self.cases for methods in case.methods.values())

    @cached_property
    def law_moments(self) -> list[sp.Symbol]:
        """The symbols for those moments of an unspecified law that have no value."""
        if not self.problem.observation.unspecified_laws:
            return []
        rows = (row for case in self.cases for row in (*case.V, *case.J, case.identification.values.values()))
        symbols = {symbol for row in rows for entry in row for symbol in get_free_symbols(entry)}
        return sorted(symbols - {*self.problem.constants, *self.unknowns, *self.fixed_moments}, key=str)

    @cached_property
    def unknowns(self) -> dict[sp.Symbol, Expr]:
        """The coordinates of θ₀ that only equations define, each mapped to its number, or else to itself."""
        unknowns: dict[sp.Symbol, Expr] = {}
        for case in self.cases:
            symbols = case.identification.unknowns
            unknowns.update(zip(symbols, case.identification.numeric_values or symbols, strict=True))
        return unknowns

    @property
    def symbolic_unknowns(self) -> list[sp.Symbol]:
        """The `unknowns` that have no number, because some constant has no value."""
        return [unknown for unknown, value in self.unknowns.items() if unknown == value]

    @property
    def display_target(self) -> Any:
        return to_scalar_or_matrix([[to_display_form(function, self.facts)] for function in self.target])

    @cached_property
    def theta0(self) -> Any:
        """θ₀, or the value of `target` there."""

        def compute_rows(case: Case) -> Rows:
            functions = self.target or self.problem.params
            values = [case.facts.resolve_branches(case.substitute_theta0(function)) for function in functions]
            return [[simplify_if_shorter(value, case.facts) if self.target else value] for value in values]

        return self._join_display_forms(compute_rows)

    @cached_property
    def psi(self) -> Any:
        return self.finalize_symbols(to_scalar_or_matrix([[psi] for psi in format_psi(self.problem, self.facts)]))

    @cached_property
    def V(self) -> Any:
        return self._join_display_forms(lambda case: case.V)

    @cached_property
    def J(self) -> Any:
        return self._join_display_forms(lambda case: case.J)

    @cached_property
    def variance(self) -> Any:
        return self._join_display_forms(lambda case: transform_variance(self.target, case))

    @cached_property
    def influence(self) -> Any:
        def compute_rows(case: Case) -> Rows:
            scores = format_scores(self.problem, case)
            weights = _to_display_rows(self.compute_influence_weights(case), case.facts)
            return [[combine_scores(row, scores, self.problem.observation.names, case.facts)] for row in weights]

        return self.join_cases(compute_rows)

    @cached_property
    def equations(self) -> list[Expr]:
        """The expressions that are zero at an implicit θ₀. Requires `unknowns`."""
        row_count = max(len(case.identification.equations) for case in self.cases if case.identification.unknowns)

        def compute_rows(case: Case) -> Rows:
            rows = [
                [simplify_expression(drop_nonzero_factors(expr, case.identification.unknowns, case.facts), case.facts)]
                for expr in case.identification.equations[:row_count]
            ]
            return rows + [[S.Zero]] * (row_count - len(rows))

        return list_entries(self._join_display_forms(compute_rows))

    @property
    def closed_form(self) -> bool:
        """Whether θ₀ and the variance are explicit, with no integral or series."""
        if self.unknowns:
            return False
        return not any(map(has_integral_or_sum, (*list_entries(self.theta0), *list_entries(self.variance))))

    @cached_property
    def assumptions(self) -> tuple[Boolean, ...]:
        """The stated and the required conditions."""
        conditions = dict.fromkeys(map(self.finalize_symbols, list_assumptions(self.problem, self.regions)))
        return tuple(condition for condition in conditions if condition is not S.true)

    def compute_influence_weights(self, case: Case) -> Rows:
        """Return the matrix whose product with `case.scores` is the influence function."""
        return multiply_by_gradient(self.target, case, [[-entry for entry in row] for row in case.inverse_jacobian])

    def apply_delta_method(self, target: Sequence[Expr]) -> Self:
        """Return the asymptotics of `target`, in the cases where its gradient at θ₀ exists and is not zero."""
        case_tree = select_regular_cases(target, self.case_tree)
        sign_evidence = tuple(dict.fromkeys((*self.sign_evidence, *get_context().evidence)))
        return replace(self, case_tree=case_tree, target=tuple(target), sign_evidence=sign_evidence)

    def join_cases(self, compute_rows: Callable[[Case], Rows]) -> Any:
        """Return the scalar or matrix that is `compute_rows(case)` in each case."""
        return self.finalize_symbols(to_scalar_or_matrix(self.regions.join_rows(compute_rows)))

    def _join_display_forms(self, compute_rows: Callable[[Case], Rows]) -> Any:
        return self.join_cases(lambda case: _to_display_rows(compute_rows(case), case.facts))

    def finalize_symbols(self, value: Any) -> Any:
        """Return `value` with `fixed_moments` substituted, and with readable names for copies and bound variables."""
        problem = self.problem
        copies = {create_copy_symbol(copy.variable, copy.number): copy.symbol for copy in problem.criterion.copies}
        if replacements := self.fixed_moments | copies:
            value = value.xreplace(replacements)
        reserved_names = {symbol.name for symbol in (*problem.constants, *problem.observation.names, *problem.params)}
        return name_bound_variables(value, [name for name in BOUND_VARIABLE_NAMES if name not in reserved_names])

    def to_user_symbols(self, value: Any) -> Any:
        """Return `value` in the user's SymPy symbols, with `fixed_moments` and the numbers of `unknowns`."""
        values = self.problem.user_symbols | self.fixed_moments | self.unknowns
        replacements = {symbol: replacement for symbol, replacement in values.items() if symbol != replacement}
        return value.xreplace(replacements) if replacements else value


def _to_display_rows(rows: Rows, facts: Facts) -> Rows:
    return [[to_display_form(entry, facts) for entry in row] for row in rows]
