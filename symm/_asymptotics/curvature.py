"""The check that V is regular at θ₀: invertible for estimating equations, and positive definite for a loss."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import override

import sympy as sp
from sympy import Expr

from symm._algebra.facts import AssumptionRequired, Fact, Facts
from symm._algebra.signs import NONNEGATIVE, NONZERO
from symm._asymptotics.sandwich import SingularMatrixError
from symm._core.traversal import find_nodes, has_integral_or_sum
from symm._identification.result import Identification
from symm._identification.solver import Theta0Solver
from symm._identification.uniqueness import Uniqueness
from symm._problem.criteria import Loss
from symm._problem.problem import Problem
from symm.errors import IrregularError


def check_curvature(
    pivots: Sequence[Expr], problem: Problem, identification: Identification, facts: Facts
) -> list[Expr]:
    """Return the expressions that must be nonzero for the matrix V with `pivots` to be regular.

    Raise `SingularMatrixError` if V is singular, and `IrregularError` if θ₀ is not a minimum of a loss.
    """
    check_class = _DefinitenessCheck if isinstance(problem.criterion, Loss) else _InvertibilityCheck
    check = check_class(problem, identification, facts)
    return [factor for pivot in pivots for factor in check.check_pivot(pivot)]


@dataclass(frozen=True)
class _InvertibilityCheck:
    """Requires each pivot to be nonzero."""

    problem: Problem
    identification: Identification
    facts: Facts

    @property
    def _is_semidefinite(self) -> bool:
        """Whether the identification of θ₀ already determines the signs of the nonzero pivots."""
        return self.identification.is_optimum and not self.problem.model.unspecified_laws

    def check_pivot(self, pivot: Expr) -> list[Expr]:
        """Return the factors of `pivot` that must be assumed nonzero."""
        if not self._is_semidefinite and self.facts.prove_sign(pivot) == 1:
            return []
        if self.facts.is_identically_zero(pivot):
            raise SingularMatrixError
        return self._check_nonzero_pivot(pivot)

    def _check_nonzero_pivot(self, pivot: Expr) -> list[Expr]:
        if not self.problem.model.unspecified_laws and (has_integral_or_sum(pivot) or self.identification.unknowns):
            return []
        _, powers = self.facts.normalizer.find_factors(pivot)
        return [factor for factor, exponent in powers if exponent > 0 and self._may_vanish(factor)]

    def _may_vanish(self, factor: Expr) -> bool:
        if factor.is_Symbol:
            return not self.facts.can_prove(Fact(factor, NONZERO))
        if self.identification.is_optimum or self.facts.can_prove(Fact(factor, NONZERO)):
            return False
        return len(self.facts.sample_signs(factor)) > 1


class _DefinitenessCheck(_InvertibilityCheck):
    """Also requires each pivot to be positive."""

    @override
    def _check_nonzero_pivot(self, pivot: Expr) -> list[Expr]:
        if self._is_semidefinite:
            return super()._check_nonzero_pivot(pivot)
        if self._decide_sign(pivot) < 0:
            raise IrregularError(
                "no-unique-minimum", "The solution of Eψ = 0 is not a minimum: V is not positive definite there."
            )
        return []

    def _decide_sign(self, pivot: Expr) -> int:
        """Return the sign of `pivot`. A factor that has one sign or is zero under every law is assumed nonzero."""
        facts, laws = self.facts, self.problem.model.unspecified_laws.values()
        bounded_facts = facts.with_facts(*(bound for law in laws for bound in law.list_bounds(pivot, facts)))
        if laws:
            _, powers = facts.normalizer.find_factors(pivot)
            for factor, _ in powers:
                signs = bounded_facts.infer_signs(factor)
                has_weak_sign = 0 in signs and len(signs) == 2
                if has_weak_sign and not facts.prove_sign(factor) and not find_nodes(factor, sp.Integral):
                    raise AssumptionRequired(factor if signs == NONNEGATIVE else -factor, "V is regular")
        return bounded_facts.prove_sign(pivot) or facts.decide_sign(pivot)


def diagnose_singular_jacobian(solver: Theta0Solver, identification: Identification) -> IrregularError:
    """Return the refusal for a singular V: either θ₀ is not unique, or the rate is slower than √n."""
    can_evaluate = not solver.problem.model.unspecified_laws and not identification.unknowns
    if identification.uniqueness is Uniqueness.QUADRATIC or (can_evaluate and solver.is_flat_at(identification.values)):
        return IrregularError(
            "no-unique-minimum",
            "θ₀ is not unique: Eψ vanishes on a whole set of parameters, so the estimator need not converge.",
        )
    message = (
        "V is singular at θ₀, so the estimator converges more slowly than 1/√n: "
        "at the rate n^(1/6) if Eψ grows as the cube of θ − θ₀."
    )
    if len(identification.values) > 1:
        message += " If the data do not identify all the parameters, it does not converge at all."
    return IrregularError("singular-curvature", message)
