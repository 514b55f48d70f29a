"""The delta method for a target g(θ), which is a sequence of functions of the parameters."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import sympy as sp
from sympy import Expr

from symm._algebra.calculus import compute_derivative
from symm._algebra.case_analysis import split_regular_cases
from symm._algebra.display_form import to_display_form
from symm._algebra.facts import Facts
from symm._algebra.normal_form import is_undefined
from symm._algebra.simplify import simplify_expression
from symm._asymptotics.cases import Case
from symm._core.branch import Branch
from symm._core.case_tree import CaseTree
from symm._core.matrices import Rows
from symm._core.traversal import find_nodes
from symm.errors import IrregularError


def multiply_by_gradient(target: Sequence[Expr], case: Case, rows: Rows) -> Rows:
    """Return ∂g/∂θᵀ at θ₀ times the matrix `rows`. An empty `target` is the identity."""
    if not target:
        return rows
    columns = list(zip(*rows, strict=True))
    return [
        [simplify_expression(_multiply_vectors(gradient, column), case.facts) for column in columns]
        for gradient in _compute_gradients(target, case)
    ]


def transform_variance(target: Sequence[Expr], case: Case) -> Rows:
    """Return the asymptotic variance of `target` at the estimate. An empty `target` is the identity."""
    left_product = multiply_by_gradient(target, case, case.variance)
    return multiply_by_gradient(target, case, [list(column) for column in zip(*left_product, strict=True)])


def select_regular_cases(target: Sequence[Expr], case_tree: CaseTree[Case]) -> CaseTree[Case]:
    """Return the parts of `case_tree` where each function in `target` has a nonzero gradient at θ₀."""
    return case_tree.refine_leaves(
        lambda _, case: split_regular_cases(partial(_restrict_case, target, case), case.reference_facts)
    ).require_leaves()


def _compute_gradients(target: Sequence[Expr], case: Case) -> Rows:
    def compute_entry(function: Expr, param: sp.Symbol) -> Expr:
        derivative = case.substitute_theta0(compute_derivative(function, param))
        return simplify_expression(case.facts.resolve_branches(derivative), case.facts)

    return [[compute_entry(function, param) for param in case.identification.values] for function in target]


def _multiply_vectors(left: Sequence[Expr], right: Sequence[Expr]) -> Expr:
    return sp.Add(*(a * b for a, b in zip(left, right, strict=True)))


def _restrict_case(target: Sequence[Expr], case: Case, facts: Facts) -> Case:
    """Return `case` under `facts`, with the conditions for the gradients of `target` to be finite and nonzero."""
    case = replace(case, facts=facts)
    nonzero_factors = list(case.nonzero_factors)
    for function, gradient in zip(target, _compute_gradients(target, case), strict=True):
        _check_gradient(function, gradient, case)
        nonzero_factors += _list_critical_factors(gradient, facts)
    return replace(case, nonzero_factors=tuple(nonzero_factors))


def _check_gradient(function: Expr, gradient: Sequence[Expr], case: Case) -> None:
    """Raise `IrregularError` unless `function` is differentiable at θ₀ with a nonzero `gradient`."""
    facts = case.facts
    if not _is_differentiable(function, gradient, case):
        raise IrregularError(
            "singular-curvature",
            f"{to_display_form(function, facts)} has no gradient at θ₀, so the delta method does not apply.",
        )
    if all(map(facts.is_identically_zero, gradient)):
        raise IrregularError(
            "degenerate",
            f"The gradient of {to_display_form(function, facts)} vanishes at θ₀, so there is no √n term. If its "
            "Hessian does not, the rate is n and the limit is a weighted sum of χ² variables.",
        )


def _is_differentiable(function: Expr, gradient: Sequence[Expr], case: Case) -> bool:
    nodes = find_nodes(function, (sp.log, sp.Pow))
    positive_bases = [node.args[0] for node in nodes if not (node.is_Pow and node.exp.is_Integer)]
    switches = [branch.args[0] for branch in find_nodes(function, Branch)]
    return (
        all(case.facts.decide_sign(case.substitute_theta0(base)) > 0 for base in positive_bases)
        and not any(map(is_undefined, gradient))
        and not any(case.facts.is_identically_zero(case.substitute_theta0(switch)) for switch in switches)
    )


def _list_critical_factors(gradient: Sequence[Expr], facts: Facts) -> list[Expr]:
    """Return the factors that may vanish, and would then make `gradient` infinite or zero."""
    factorizations = [facts.normalizer.find_factors(entry)[1] for entry in gradient if entry != 0]
    factors = [factor for powers in factorizations for factor, exponent in powers if exponent < 0]
    if len(factorizations) == 1:
        factors += [factor for factor, _ in factorizations[0]]
    return [factor for factor in factors if 0 in facts.infer_signs(factor) and len(facts.sample_signs(factor)) > 1]
