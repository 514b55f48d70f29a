"""The assumption that errors of an unspecified law are centred, which a regression without an intercept requires."""

from collections.abc import Sequence

import sympy as sp
from sympy import Expr

from symm._algebra.facts import Facts
from symm._core.traversal import has_any_symbol
from symm._problem.problem import Problem
from symm._problem.single_index import extract_linear_gradient


def may_vanish(mean: Expr, problem: Problem, facts: Facts) -> bool:
    """Return whether `mean`, a coordinate of Eψ, is zero or may be assumed to be zero."""
    return facts.is_identically_zero(mean) or _can_assume_zero(mean, problem)


def list_centering_equations(means: Sequence[Expr], problem: Problem, facts: Facts) -> tuple[Expr, ...]:
    """Return the expressions in the law of the errors that must be zero for all `means` to be zero."""
    factors = (_extract_noise_factor(mean, problem, facts) for mean in means)
    return tuple(dict.fromkeys(factor for factor in factors if factor != 0))


def _can_assume_zero(mean: Expr, problem: Problem) -> bool:
    depends_on_unspecified_law = any(
        mean.has(law.cdf, law.density) or (law.get_stated_value("mean", "symmetric") is None and mean.has(law.mean))
        for law in problem.model.unspecified_laws.values()
    )
    if not depends_on_unspecified_law:
        return False
    return problem.is_centered or (len(problem.model.components) > 1 and not _has_intercept(problem))


def _has_intercept(problem: Problem) -> bool:
    return any(
        slope != 0 and not has_any_symbol(slope, problem.model.names)
        for residual in problem.residuals
        for slope in extract_linear_gradient(residual, problem.params) or ()
    )


def _extract_noise_factor(mean: Expr, problem: Problem, facts: Facts) -> Expr:
    """Return the factor of `mean` that depends on the law of the errors, which is the last unspecified law."""
    *_, law = problem.model.unspecified_laws.values()
    coefficient, powers = facts.normalizer.find_factors(mean)
    factors = [base for base, exponent in powers if exponent > 0 and base.has(law.cdf, law.density, law.mean)]
    return sp.Mul(*factors) if factors and coefficient != 0 else mean
