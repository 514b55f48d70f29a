"""The Donsker property of the functions ψ_θ near θ₀: a VC class whose envelope has a second moment."""

from contextlib import suppress
from dataclasses import dataclass
from typing import override

import sympy as sp
from sympy import Expr, S

from symm._algebra.calculus import compute_derivative
from symm._algebra.case_analysis import collect_assumptions, split_cases
from symm._algebra.facts import Facts, SignUndecided
from symm._algebra.kink_splitting import find_singular_arguments
from symm._asymptotics.cases import Case
from symm._asymptotics.vc_classes import EXP_LOG_CLASS_DESCRIPTION, is_vc_class
from symm._core.branch import list_branch_formulas
from symm._core.evidence import Evidence, EvidenceKind
from symm._core.traversal import get_free_symbols, has_any_symbol
from symm._integration.engine import ExpectationEngine
from symm._integration.interval import DivergentIntegral
from symm._integration.tails import GrowthOrderUnknown, compute_limit
from symm._problem.convexity import is_convex_outer
from symm._problem.problem import Problem
from symm._problem.single_index import INDEX, match_single_index
from symm.errors import SymmError

_VC_ARGUMENT = f"{EXP_LOG_CLASS_DESCRIPTION}, so it is VC"


@dataclass(frozen=True)
class EnvelopeCheck:
    """The check for any estimating function."""

    problem: Problem

    def check_case(self, case: Case) -> Evidence:
        """Return the proof that the class is Donsker in `case`, or the reason why that is only assumed."""
        problem = self.problem
        if self._has_moving_pole(case.facts):
            return Evidence(
                EvidenceKind.ASSUMED, "$ψ$ has a pole that moves with the parameter, so no envelope was found"
            )
        if not is_vc_class(problem.psi, problem.params, problem.model.names):
            return Evidence(
                EvidenceKind.ASSUMED,
                "the class is not built from polynomials, exp and log alone, so it was not shown to be VC",
            )
        if problem.model.unspecified_laws:
            if self._is_bounded(case.facts.with_facts(*problem.parameter_space)):
                return Evidence(EvidenceKind.PROVED, f"{_VC_ARGUMENT}, and $ψ$ is bounded")
            return Evidence(
                EvidenceKind.ASSUMED,
                f"{_VC_ARGUMENT}; that its envelope has a second moment is assumed of the unspecified law",
            )
        if self._has_second_moment(case):
            return Evidence(
                EvidenceKind.PROVED, f"{_VC_ARGUMENT}, and near $θ₀$ the tails give its envelope a second moment"
            )
        return Evidence(EvidenceKind.ASSUMED, f"{_VC_ARGUMENT}, but its envelope was not shown to have a second moment")

    def _has_moving_pole(self, facts: Facts) -> bool:
        problem = self.problem
        domain_facts = facts.with_facts(*problem.parameter_space, *problem.model.find_support(facts))
        bases = find_singular_arguments(sp.Tuple(*problem.psi), problem.params, domain_facts)
        return any(has_any_symbol(base, problem.model.names) for base in bases)

    def _is_bounded(self, facts: Facts) -> bool:
        """Return whether ψ is a function of one variable without poles, and has finite limits at ±∞."""
        psi = sp.Tuple(*self.problem.psi)
        variables = [variable for variable in self.problem.model.names if variable in get_free_symbols(psi)]
        if len(variables) != 1:
            return False
        has_finite_limits = all(_compute_finite_limits(expr, variables[0], facts) for expr in psi)
        return has_finite_limits and not find_singular_arguments(psi, variables, facts)

    def _has_second_moment(self, case: Case) -> bool:
        """Return whether the conditions on the parameters for a finite second moment hold strictly at θ₀."""
        domain_facts = case.facts.with_facts(*self.problem.parameter_space)
        try:
            tree = split_cases(lambda facts: collect_assumptions(self._check_second_moments, facts)[0], domain_facts)
            conditions = (condition for case_conditions in tree.values for condition in case_conditions)
            return all(case.facts.prove_sign(case.substitute_theta0(condition)) == 1 for condition in conditions)
        except DivergentIntegral, SymmError:
            return False

    def _check_second_moments(self, facts: Facts) -> None:
        problem = self.problem
        is_univariate = all(len(chain.variables) == 1 for chain in problem.model.chains)
        # In several variables, smooth bounds avoid the integrals across the kinks of ψ.
        for bound in problem.psi if is_univariate else self._list_smooth_bounds(facts):
            ExpectationEngine(problem.model, facts).compute_mean(bound**2, needs_value=False)

    def _list_smooth_bounds(self, facts: Facts) -> list[Expr]:
        """Return functions without kinks in the parameters, whose moduli together bound ψ."""
        return [formula for psi in self.problem.psi for formula in list_branch_formulas(psi, self.problem.params)]


class LossEnvelopeCheck(EnvelopeCheck):
    """The check for the gradient of a loss, which the weights of a single index may bound."""

    @override
    def _list_smooth_bounds(self, facts: Facts) -> list[Expr]:
        return self._list_index_bounds(facts) or super()._list_smooth_bounds(facts)

    def _list_index_bounds(self, facts: Facts) -> list[Expr]:
        """Return multiples of the weights if the loss has a bounded derivative by a single index, or else nothing."""
        (loss,) = self.problem.criterion.branch_forms
        variables = self.problem.model.names
        if not (index := match_single_index(loss, self.problem.params, variables)):
            return []
        slope = compute_derivative(index.outer, INDEX)
        limits = _compute_finite_limits(slope, INDEX, facts)
        with suppress(GrowthOrderUnknown, SignUndecided):
            if limits and (not has_any_symbol(slope, variables) or is_convex_outer(index.outer, variables, facts)):
                return [weight * factor for weight in index.weights for factor in (S.One, *limits)]
        return []


def _compute_finite_limits(expr: Expr, x: sp.Symbol, facts: Facts) -> list[Expr] | None:
    """Return the limits of `expr` as `x` tends to ±∞, or None if one is infinite or unknown."""
    try:
        limits = [compute_limit(expr, x, sign * sp.oo, -sign, facts) for sign in (1, -1)]
    except GrowthOrderUnknown, SignUndecided:
        return None
    return None if sp.Tuple(*limits).has(sp.oo, -sp.oo) else limits
