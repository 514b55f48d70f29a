"""The coefficient of 1/n in the bias."""

import itertools
import operator
from collections.abc import Sequence
from functools import partial
from typing import Any

import sympy as sp
from sympy import Expr, S

from symm._algebra.calculus import compute_derivative
from symm._algebra.case_analysis import split_regular_cases
from symm._algebra.display_form import to_display_form
from symm._algebra.facts import Facts
from symm._asymptotics.cases import Case, simplify_with_equations
from symm._asymptotics.jacobian import compute_mean_jacobian
from symm._asymptotics.result import Asymptotics
from symm._core.matrices import Rows
from symm._integration.engine import ExpectationEngine
from symm._integration.interval import DivergentIntegral
from symm._problem.criteria import Kernel
from symm._problem.discontinuities import find_jumps
from symm._problem.problem import Problem
from symm.errors import IrregularError, ModelError


def compute_bias(asymptotics: Asymptotics) -> Any:
    """Return the coefficient of 1/n in the bias. It is nan for constants at which only the variance exists."""

    def compute_rows(case: Case) -> Rows:
        tree = split_regular_cases(
            partial(_compute_case_bias, asymptotics, case), case.reference_facts
        ).require_leaves()
        entries = (tree.map_values(operator.itemgetter(i)).to_branch() for i in range(len(tree.values[0])))
        return [[to_display_form(entry, case.facts)] for entry in entries]

    return asymptotics.join_cases(compute_rows)


def _compute_case_bias(asymptotics: Asymptotics, case: Case, facts: Facts) -> list[Expr]:
    bias = _compute_parameter_bias(asymptotics, case, facts)
    if asymptotics.target:
        params = asymptotics.problem.params
        bias = [facts.resolve_branches(_transform_bias(g, params, bias, case)) for g in asymptotics.target]
    return [simplify_with_equations(entry, case.identification.equations, facts) for entry in bias]


def _compute_parameter_bias(asymptotics: Asymptotics, case: Case, facts: Facts) -> list[Expr]:
    """Return −V⁻¹(E[∂ψ·l] + ½ ∂²Eψ : Ω), from the expansion of Pₙψ to the second order."""
    problem = asymptotics.problem
    if isinstance(problem.criterion, Kernel):
        return [S.Zero]  # a U-statistic is unbiased
    if case.has_jumps or not problem.criterion.is_rowwise or asymptotics.original_problem is not problem:
        raise ModelError("The 1/n bias is derived for a continuous ψ of one observation, in a given dimension.")
    terms = [_compute_second_order_term(psi, problem, case, facts) for psi in problem.psi]
    return [-sum(entry * term for entry, term in zip(row, terms, strict=True)) for row in case.inverse_jacobian]


def _compute_second_order_term(psi: Expr, problem: Problem, case: Case, facts: Facts) -> Expr:
    """Return E[∂ψ·l] + ½ ∂²Eψ : Ω for one coordinate `psi`, the influence function l and the variance Ω."""
    engine = ExpectationEngine(problem.model, facts)
    domain_facts = facts.with_reference_point(None).with_facts(*problem.parameter_space)
    gradient = [compute_derivative(psi, param) for param in problem.params]
    has_jumps = [bool(find_jumps(entry, problem.model.names, problem.params, domain_facts)) for entry in gradient]
    hessian = compute_mean_jacobian(problem, gradient, case.identification.values, engine, has_jumps, is_symmetric=True)
    try:
        covariance = sum(
            -case.inverse_jacobian[j][k] * engine.compute_mean(case.substitute_theta0(gradient[j]) * case.scores[k])
            for j, k in itertools.product(range(len(gradient)), repeat=2)
        )
    except DivergentIntegral:
        raise IrregularError("infinite-variance", "ψ times its derivative has no expectation.") from None
    return covariance + _contract_matrices(hessian, case.variance) / 2


def _transform_bias(function: Expr, params: Sequence[sp.Symbol], bias: Sequence[Expr], case: Case) -> Expr:
    """Return the bias of `function` at the estimate, from the `bias` of `params`."""
    gradient = [compute_derivative(function, param) for param in params]
    hessian = [[compute_derivative(entry, param) for param in params] for entry in gradient]
    return case.substitute_theta0(
        _contract_matrices([gradient], [bias]) + _contract_matrices(hessian, case.variance) / 2
    )


def _contract_matrices(left: Sequence[Sequence[Expr]], right: Sequence[Sequence[Expr]]) -> Expr:
    """Return the sum of the products of corresponding entries."""
    return sum(a * b for rows in zip(left, right, strict=True) for a, b in zip(*rows, strict=True))
