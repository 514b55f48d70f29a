"""Parsing and validation of a criterion together with its model."""

from dataclasses import replace
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef

from symm._algebra.facts import Fact
from symm._algebra.regions import to_display_condition
from symm._core.arguments import to_list
from symm._core.traversal import find_nodes, has_any_symbol
from symm._distributions.model import Model
from symm._integration.model_validation import is_violated_by_model, validate_model
from symm._notation.functions import dot
from symm._notation.reader import Reader
from symm._problem.criterion_input import CriterionInput
from symm._problem.model_input import read_model
from symm._problem.problem import PARAMETER_SUFFIX, Problem
from symm._problem.size_limits import check_criterion_size, check_parameter_count
from symm.errors import ModelError

_USUAL_VARIABLE_NAMES = ("x", "y", "X", "Y")


def read_problem(
    criterion_input: CriterionInput, model_source: Any, params: Any, assume: Any, previous_model: Model | None = None
) -> Problem:
    """Parse the arguments of `derive`. Assumptions that concern only `previous_model` are dropped."""
    reader = Reader()
    reader.declare_symbols(criterion_input.sources, to_list(params), to_list(assume))
    model = read_model(criterion_input.get_default_model() if model_source is None else model_source, reader)
    criterion = criterion_input.read_criterion(params, assume, model.names, reader)
    model = replace(model, reserved_names=frozenset(s.name for s in (*criterion.symbols, *criterion.params)))

    # In the model, a parameter's name denotes its true value, so the parameter itself is renamed.
    true_values = [param for param in criterion.params if param in model.constants]
    other_params = set(criterion.params) - set(true_values)
    facts = [fact for fact in criterion.assumptions if not has_any_symbol(fact.expr, other_params)]
    if previous_model:
        removed = set(previous_model.constants) - {*model.constants, *criterion.symbols, *criterion.params}
        facts = [f for f in facts if not has_any_symbol(f.expr, removed) and not find_nodes(f.expr, AppliedUndef)]
    problem = Problem(
        criterion.substitute_symbols({param: sp.Symbol(param.name + PARAMETER_SUFFIX) for param in true_values}),
        model,
        tuple(facts),
        theta0_hint=() if other_params else criterion.params,
        user_symbols=reader.user_symbols,
    )
    check_criterion_size(problem.criterion)
    check_parameter_count(problem.criterion)
    _validate_variables(problem)
    _validate_constraints(problem)
    return problem


def _validate_variables(problem: Problem) -> None:
    symbols, model = problem.criterion.symbols, problem.observation
    undefined = [s for s in problem.constants if s.name in _USUAL_VARIABLE_NAMES and s not in model.constants]
    if undefined or not any(s in model.names for s in symbols):
        raise ModelError(
            f"The criterion is in {', '.join(map(str, undefined or symbols)) or 'the parameter alone'}, "
            f"but the model defines {', '.join(map(str, model.names))}. Use the same names in both."
        )


def _validate_constraints(problem: Problem) -> None:
    criterion, model = problem.criterion, problem.observation
    for fact in criterion.assumptions:
        if has_any_symbol(fact.expr, model.names) and _is_violated_by_data(problem, fact):
            raise ModelError(
                f"The assumption {to_display_condition(fact)} is about the data, and the model contradicts it."
            )
    if any(find_nodes(expr, dot) for expr in criterion.expressions):
        return  # the remaining checks need scalar variables
    for fact in criterion.support:
        if not model.unspecified_laws and _is_violated_by_data(problem, fact):
            raise ModelError(
                f"The family needs {to_display_condition(fact)}, but the model has mass elsewhere: the likelihood is 0."
            )
    if not problem.facts.with_facts(*problem.parameter_space).is_consistent:
        conditions = ", ".join(str(to_display_condition(fact)) for fact in problem.parameter_space)
        raise ModelError(f"The parameter space is empty: no value satisfies {conditions}.")


def _is_violated_by_data(problem: Problem, fact: Fact) -> bool:
    model = problem.observation
    constant_facts = [f for f in problem.constant_facts if not has_any_symbol(f.expr, model.names)]
    return is_violated_by_model(model, fact, validate_model(model, constant_facts))
