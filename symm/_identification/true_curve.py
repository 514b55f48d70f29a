"""θ₀ for a nonlinear regression whose true curve belongs to the family that the loss fits."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Set
from functools import partial
from typing import NamedTuple

import numpy as np
import sympy as sp
from sympy import Expr

from symm._algebra.calculus import compute_derivative
from symm._algebra.case_analysis import is_zero_almost_everywhere
from symm._algebra.elimination import Substitution
from symm._algebra.facts import Facts
from symm._core.branch import find_switches
from symm._core.traversal import (
    find_nodes,
    get_free_symbols,
    has_any_symbol,
    list_subexpressions,
    replace_nodes,
    sort_symbols,
    substitute_symbols,
)
from symm._distributions.model import Chain, Model, StandardVariable, add_support_facts
from symm._integration.engine import ExpectationEngine, branch_on_symbols
from symm._notation.statements import LawCall
from symm._numerics.numpy_eval import evaluate_array
from symm._problem.convexity import is_convex_outer
from symm._problem.problem import Problem
from symm._problem.single_index import INDEX, extract_linear_gradient

MAX_PARAMETER_COUNT = 5  # all permutations and sign changes of the parameters are compared

_EQUAL_CURVE_TOLERANCE = 1e-10


class _Regression(NamedTuple):
    """A loss as a function `outer` of `residual`, which is ±(response − `curve`)."""

    outer: Expr  # in `INDEX`
    residual: Expr
    curve: Expr
    covariates: Set[sp.Symbol]


def match_true_curve(problem: Problem, facts: Facts) -> Substitution | None:
    """Return the parameters at which the residual is noise, if they minimise the risk at all values of the covariates.

    The criterion of `problem` must be a loss.
    """
    model = problem.model
    location = _get_response_location(model)
    if len(problem.params) > MAX_PARAMETER_COUNT or model.unspecified_laws or location is None:
        return None
    for regression in _iter_nonlinear_regressions(problem):
        if not is_convex_outer(regression.outer, model.names, facts):
            continue
        values = _match_curve(regression, location, problem)
        if (
            values
            and _has_centered_score(regression, values, model, facts)
            and not _may_have_equivalent_parameters(regression.curve, values, problem, facts)
        ):
            return values
    return None


def _get_response_location(model: Model) -> Expr | None:
    """Return the formula of the last variable of `model`, or the first argument of its law if that is a formula."""
    definition = model.statements[-1].value
    if not isinstance(definition, LawCall):
        return definition
    return definition.args[0] if definition.args and isinstance(definition.args[0], Expr) else None


def _iter_nonlinear_regressions(problem: Problem) -> Iterator[_Regression]:
    """Yield each reading of the loss as a function of one residual that is nonlinear in the parameters."""
    (loss,) = problem.criterion.branch_forms
    variables = problem.model.names
    response = problem.model.statements[-1].name
    for residual in list_subexpressions(loss):
        if not residual.is_Add or (response not in residual.args and -response not in residual.args):
            continue
        curve = response - residual / compute_derivative(residual, response)
        outer = replace_nodes(loss, {residual: INDEX, -residual: -INDEX})
        if has_any_symbol(outer, (*problem.params, *variables)) or extract_linear_gradient(curve, problem.params):
            continue
        covariates = get_free_symbols(curve) & set(variables)
        if covariates and response not in covariates:
            yield _Regression(outer, residual, curve, covariates)


def _match_curve(regression: _Regression, location: Expr, problem: Problem) -> Substitution | None:
    """Return the parameters at which the curve of `regression` is the noise-free part of `location`."""
    variables = problem.model.names
    noise_variables = set(variables) - regression.covariates
    true_curve = sp.Add(*(term for term in sp.Add.make_args(location) if not has_any_symbol(term, noise_variables)))
    wildcards = {param: sp.Wild(param.name, exclude=list(variables)) for param in problem.params}
    matches = true_curve.match(regression.curve.xreplace(wildcards)) or {}
    if len(matches) != len(wildcards):
        return None
    return {param: matches[wildcard] for param, wildcard in wildcards.items()}


def _has_centered_score(regression: _Regression, values: Substitution, model: Model, facts: Facts) -> bool:
    """Return whether the derivative of the loss by the residual has the conditional mean 0 at `values`."""
    residual = substitute_symbols(regression.residual, values)
    score = substitute_symbols(compute_derivative(regression.outer, INDEX), {INDEX: residual})
    if model.has_atoms and find_switches(score):  # the general solver diagnoses an atom at a kink
        return False
    # The components of a mixture that have the same covariates contribute to one conditional mean.
    terms: dict[tuple[sp.Tuple, tuple[StandardVariable, ...]], list[Expr]] = defaultdict(list)
    for chain in model.chains:
        covariates = sp.Tuple(*(chain.observed[symbol] for symbol in sort_symbols(regression.covariates)))
        conditioning = tuple(variable for variable in chain.variables if has_any_symbol(covariates, [variable.z]))
        noise = tuple(variable for variable in chain.variables if variable not in conditioning)
        if any(variable.depends_on(other.z) for variable in conditioning for other in noise):
            return False
        symbols = [variable.z for variable in conditioning]
        integrate_noise = partial(_integrate_score, score, model, chain._replace(variables=noise), symbols)
        term = branch_on_symbols(integrate_noise, add_support_facts(facts, conditioning), symbols)
        terms[covariates, conditioning].append(term)
    return all(
        is_zero_almost_everywhere(sp.Add(*group), add_support_facts(facts, conditioning))
        for (_, conditioning), group in terms.items()
    )


def _integrate_score(score: Expr, model: Model, chain: Chain, free_symbols: list[sp.Symbol], facts: Facts) -> Expr:
    engine = ExpectationEngine(model, facts, free_symbols)
    return engine.integrate_chain(chain, substitute_symbols(score, chain.observed))


def _may_have_equivalent_parameters(curve: Expr, values: Substitution, problem: Problem, facts: Facts) -> bool:
    """Return whether a period, a change of signs or a permutation of `values` may give the same `curve`."""
    support_facts = facts.with_facts(*problem.model.find_support(facts))
    points = support_facts.sample_points({*problem.model.names, *problem.constants}, 1)
    if not points or find_nodes(curve, (sp.sin, sp.cos, sp.tan)):
        return True
    theta = np.array([evaluate_array(value, points[0]) for value in values.values()], float)
    signs = np.array(list(itertools.product((1, -1), repeat=len(theta))))
    variants = np.concatenate([signs * permutation for permutation in itertools.permutations(theta)])  # theta is first
    point = points[0] | dict(zip(values, variants.T, strict=True))
    with np.errstate(all="ignore"):
        heights = evaluate_array(curve, point)
        is_equivalent = np.isclose(heights, heights[0], _EQUAL_CURVE_TOLERANCE, 0) & (variants != theta).any(1)
        for bound in problem.parameter_space:
            if -1 not in bound.signs:
                is_equivalent &= evaluate_array(bound.expr, point) >= 0
    return bool(is_equivalent.any())
