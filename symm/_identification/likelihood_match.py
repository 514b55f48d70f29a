"""Recognition of a loss as the negative log-likelihood of the model itself."""

import itertools
from collections.abc import Sequence

import numpy as np
import sympy as sp
from sympy import Expr

from symm._algebra.calculus import compute_derivative
from symm._algebra.case_analysis import is_zero_almost_everywhere, split_cases
from symm._algebra.elimination import Substitution
from symm._algebra.facts import Facts
from symm._core.traversal import create_internal_symbol, find_nodes, has_any_symbol, substitute_symbols
from symm._distributions.families import FAMILIES
from symm._distributions.laws import map_law_expressions
from symm._distributions.model import Model
from symm._notation.statements import LawCall, Statement
from symm._numerics.numpy_eval import evaluate_array
from symm._problem.likelihood import build_negative_log_likelihood
from symm._problem.problem import Problem
from symm.errors import SymmError

MAX_ARGUMENT_COUNT = 6  # each assignment of the law's arguments to the parameters is tried


def match_likelihood(problem: Problem, facts: Facts) -> Substitution | None:
    """Return the true values of the parameters if the loss is the model's negative log-likelihood in some arguments.

    The criterion of `problem` must be a loss. It may differ from the negative log-likelihood by a positive factor.
    """
    model, params = problem.model, problem.params
    if len(model.chains) > 1 or model.unspecified_laws or len(model.components) > 1 or _has_tuning_constant(problem):
        return None
    family, true_values = _generalize_model(model)
    if not len(params) <= len(true_values) <= MAX_ARGUMENT_COUNT:
        return None
    domain_facts = facts.with_facts(*problem.parameter_space, *model.find_support(facts))
    points = domain_facts.sample_points({*params, *model.names, *problem.constants}, 1)
    if not points:
        return None
    family_facts = Facts([*family.constraints, *facts.facts])
    for arguments in itertools.permutations(true_values, len(params)):
        try:
            loss, _ = build_negative_log_likelihood(family, [s for s in true_values if s in arguments], family_facts)
        except SymmError:
            continue
        values = true_values | dict(zip(arguments, params, strict=True))
        scores = [substitute_symbols(compute_derivative(loss, argument), values) for argument in arguments]
        if _is_positive_multiple(scores, problem, domain_facts, points[0]):
            return {param: true_values[argument] for param, argument in zip(params, arguments, strict=True)}
    return None


def _has_tuning_constant(problem: Problem) -> bool:
    """Return whether a constant that is not the model's enters ψ nonlinearly together with a parameter."""
    constants = set(problem.constants) - set(problem.model.constants)
    return any(
        has_any_symbol(node, constants) and has_any_symbol(node, problem.params)
        for psi in problem.psi
        for node in find_nodes(psi, (sp.Function, sp.Pow))
    )


def _generalize_model(model: Model) -> tuple[Model, Substitution]:
    """Return `model` with a new symbol for each constant argument of a named law, and the value of each constant."""
    values: Substitution = {}

    def replace_argument(argument: Expr) -> Expr:
        if has_any_symbol(argument, model.names):
            return argument
        symbol = create_internal_symbol("slot", len(values))
        values[symbol] = argument
        return symbol

    statements = []
    for name, law in model.statements:
        is_named_law = isinstance(law, LawCall) and law.name in FAMILIES
        statements.append(Statement(name, map_law_expressions(law, replace_argument) if is_named_law else law))
    family = Model(tuple(statements))
    return family, {symbol: values.get(symbol, symbol) for symbol in family.constants}


def _is_positive_multiple(
    scores: Sequence[Expr], problem: Problem, facts: Facts, point: dict[sp.Symbol, float]
) -> bool:
    """Return whether ψ is a positive constant times `scores`. A numeric test at `point` precedes the proof."""
    pairs = list(zip(problem.psi, scores, strict=True))
    ratios = np.array([evaluate_array(psi / score, point) for psi, score in pairs])
    if not (np.allclose(ratios, ratios[0]) and ratios[0] > 0):
        return False

    def compute_factor(case_facts: Facts) -> Expr:
        return case_facts.normalizer.to_normal_form(case_facts.resolve_branches(problem.psi[0] / scores[0]))

    factor = split_cases(compute_factor, facts).values[0]
    if has_any_symbol(factor, (*problem.params, *problem.model.names)) or facts.prove_sign(factor) != 1:
        return False
    return all(is_zero_almost_everywhere(psi - factor * score, facts) for psi, score in pairs)
