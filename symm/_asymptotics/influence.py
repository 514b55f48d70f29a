"""The display forms of ψ and of the influence function."""

from collections.abc import Sequence
from contextlib import suppress

import sympy as sp
from sympy import Expr
from sympy.core.relational import Relational

from symm._algebra.display_form import build_piecewise, split_by_residual, to_display_form, to_residual_display_form
from symm._algebra.facts import Facts
from symm._algebra.simplify import simplify_expression, simplify_if_shorter
from symm._asymptotics.cases import Case
from symm._core.branch import find_switches, select_branches
from symm._core.signals import ControlFlowSignal
from symm._core.traversal import count_operations, find_nodes, get_free_symbols, has_any_symbol, has_integral_or_sum
from symm._problem.problem import Problem

_MAX_REPEATED_OPERATION_COUNT = 16  # a longer weight is not repeated in each piece of a score
_MAX_SIMPLIFIED_OPERATION_COUNT = 80


def format_psi(problem: Problem, facts: Facts) -> list[Expr]:
    """Return the coordinates of ψ, with their pieces stated by the residual."""
    domain_facts = facts.with_facts(*problem.parameter_space)
    return [to_residual_display_form(psi, problem.model.names, problem.params, domain_facts) for psi in problem.psi]


def format_scores(problem: Problem, case: Case) -> list[Expr]:
    """Return the display forms of `case.scores`."""
    if problem.criterion.is_rowwise:
        return [_substitute_unevaluated(psi, case) for psi in format_psi(problem, case.facts)]
    return [_format_by_observation(score, problem.observation.names, case.facts) for score in case.scores]


def _format_by_observation(score: Expr, variables: Sequence[sp.Symbol], facts: Facts) -> Expr:
    """Return `score` with its pieces stated by the observed variable, if it has only one of `variables`."""
    x, *other_variables = (variable for variable in variables if variable in get_free_symbols(score))
    if not other_variables and find_switches(score, [x]):
        with suppress(ControlFlowSignal):
            return split_by_residual(score, x, x, facts)
    return to_display_form(simplify_expression(select_branches(score, facts.prove_sign), facts), facts)


def _substitute_unevaluated(expr: Expr, case: Case) -> Expr:
    """Return `expr` at θ₀, without evaluating the nodes that SymPy would rewrite as for complex symbols."""
    theta0 = case.identification.values
    if not has_any_symbol(expr, theta0):
        return expr
    if not expr.args:
        return to_display_form(theta0[expr], case.facts)
    args = (_substitute_unevaluated(arg, case) for arg in expr.args)
    if isinstance(expr, sp.Abs | sp.Piecewise | sp.Max | sp.Min | Relational):
        return expr.func(*args, evaluate=False)
    return expr.func(*args)


def combine_scores(
    weights: Sequence[Expr], scores: Sequence[Expr], variables: Sequence[sp.Symbol], facts: Facts
) -> Expr:
    """Return the sum of `scores` times `weights`, with the factors that are free of `variables` collected."""
    total = sp.Add(*(_scale_score(*pair, variables, facts) for pair in zip(weights, scores, strict=True)))
    has_kinks = bool(find_nodes(total, (sp.Piecewise, sp.Abs, sp.sign, sp.Max, sp.Min)))
    if has_kinks or count_operations(total) >= _MAX_SIMPLIFIED_OPERATION_COUNT or not get_free_symbols(total):
        return total
    return simplify_if_shorter(total, facts)


def _scale_score(weight: Expr, score: Expr, variables: Sequence[sp.Symbol], facts: Facts) -> Expr:
    if isinstance(score, sp.Piecewise) and weight != 0 and count_operations(weight) <= _MAX_REPEATED_OPERATION_COUNT:
        return build_piecewise(
            [(combine_scores([weight], [piece], variables, facts), condition) for piece, condition in score.args]
        )
    factored_score = sp.factor_terms(score) if score.is_Add else score
    constant_factor, data_factor = factored_score.as_independent(*variables, as_Add=False)
    coefficient = weight * constant_factor
    if not has_integral_or_sum(weight) and count_operations(weight) <= _MAX_SIMPLIFIED_OPERATION_COUNT:
        coefficient = simplify_if_shorter(coefficient, facts)
    if data_factor.is_Add and coefficient.could_extract_minus_sign():
        return (-coefficient) * (-data_factor)
    return coefficient * data_factor
