"""The asymptotic relative efficiency of two estimators."""

from dataclasses import dataclass
from typing import Any

import sympy as sp
from sympy import Expr, S

from symm._algebra.case_analysis import split_cases
from symm._algebra.display_form import to_display_form
from symm._algebra.facts import Facts
from symm._algebra.simplify import simplify_if_shorter
from symm._asymptotics.result import Asymptotics
from symm._asymptotics.vector_regression import VectorRegression
from symm._core.branch import to_branch_form
from symm._core.matrices import list_entries
from symm._core.traversal import has_any_symbol
from symm.errors import ModelError


class DifferentTargetsError(ModelError):
    """Raised when two estimators are not proved to have the same limit, so that their variances are not comparable."""


@dataclass(frozen=True)
class Marginal:
    """The limit and the asymptotic variance of one component of an estimator, in internal symbols."""

    asymptotics: Asymptotics
    theta0: Expr
    variance: Expr

    @property
    def has_implicit_theta0(self) -> bool:
        return has_any_symbol(self.theta0, self.asymptotics.symbolic_unknowns)

    @property
    def has_implicit_variance(self) -> bool:
        return has_any_symbol(self.variance, self.asymptotics.symbolic_unknowns)


def extract_marginal(asymptotics: Asymptotics, index: int) -> Marginal:
    """Return the marginal of the component `index` of the estimator."""
    if isinstance(asymptotics, VectorRegression):  # the matrix factor of the variance is the same for all losses
        return Marginal(asymptotics, S.One, asymptotics.residual_asymptotics.variance)
    theta0 = list_entries(asymptotics.theta0)
    variance = asymptotics.variance[index, index] if len(theta0) > 1 else asymptotics.variance
    return Marginal(asymptotics, theta0[index].xreplace(asymptotics.unknowns), variance.xreplace(asymptotics.unknowns))


def compute_efficiency(a: Marginal, b: Marginal, standardize: bool) -> Expr:
    """Return the variance of `b` over that of `a`. If `standardize`, divide each by its squared limit first."""
    if _get_design(a.asymptotics) != _get_design(b.asymptotics):
        raise DifferentTargetsError(
            "In a symbolic dimension, `a` and `b` must be regressions with the same covariates and intercept."
        )
    facts = a.asymptotics.facts.with_facts(*b.asymptotics.facts.facts)
    if not facts.is_consistent:
        raise ModelError("The assumptions of the two derivations contradict each other.")
    _check_implicit_limits(a, b, standardize)
    tree = split_cases(lambda case_facts: _compute_case_efficiency(a, b, standardize, case_facts), facts)
    return to_display_form(tree.to_branch(), facts)


def _get_design(asymptotics: Asymptotics) -> list[Any] | None:
    """Return the parameter count and the law of the covariates in a symbolic dimension, and otherwise None.

    The matrix factors of two variances cancel only if these are equal.
    """
    if not isinstance(asymptotics, VectorRegression):
        return None
    problem = asymptotics.original_problem
    covariates = asymptotics.covariate
    statements = [statement for statement in problem.observation.statements if statement.name == covariates]
    return [len(problem.params), *statements]


def _check_implicit_limits(a: Marginal, b: Marginal, standardize: bool) -> None:
    """Raise `DifferentTargetsError` if the comparison depends on a θ₀ that only an equation defines."""
    has_shared_unknown = not a.asymptotics.unknowns.keys().isdisjoint(b.asymptotics.unknowns)
    is_ambiguous = has_shared_unknown and a.has_implicit_variance and b.has_implicit_variance
    if is_ambiguous or (not standardize and (a.has_implicit_theta0 or b.has_implicit_theta0)):
        raise DifferentTargetsError(
            "θ₀ is defined only by its equation, so symm cannot prove that the two estimators have the same limit. "
            "Give the constants values with .at(...), or state that the law is symmetric."
        )


def _compute_case_efficiency(a: Marginal, b: Marginal, standardize: bool, facts: Facts) -> Expr:
    """Return the efficiency in the case of the constants that `facts` select."""
    theta0_a, theta0_b = (facts.resolve_branches(to_branch_form(marginal.theta0)) for marginal in (a, b))
    variance_b, variance_a = (facts.resolve_branches(to_branch_form(marginal.variance)) for marginal in (b, a))
    ratio = variance_b / variance_a
    if standardize:
        if facts.is_identically_zero(theta0_a) or facts.is_identically_zero(theta0_b):
            raise ModelError("`standardize=True` divides each variance by the squared limit, but a limit is 0.")
        ratio *= (theta0_a / theta0_b) ** 2
    elif not facts.is_identically_zero(theta0_a - theta0_b) and not sp.Tuple(theta0_a, theta0_b).has(sp.nan):
        raise DifferentTargetsError(
            f"The two estimate different things, {to_display_form(theta0_a, facts)} and "
            f"{to_display_form(theta0_b, facts)}, so their variances cannot be compared. "
            "For estimators of scale, pass standardize=True."
        )
    return simplify_if_shorter(ratio, facts)
