"""Candidates for θ₀ that the form of the problem suggests. Each is verified before it is used."""

import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

import sympy as sp
from sympy import Expr, S
from sympy.core.function import AppliedUndef

from symm._algebra.calculus import compute_derivative
from symm._algebra.elimination import Substitution, solve_by_elimination
from symm._algebra.facts import Facts
from symm._algebra.normal_form import is_undefined
from symm._core.traversal import (
    create_internal_symbol,
    find_nodes,
    get_free_symbols,
    has_any_symbol,
    list_subexpressions,
    substitute_symbols,
)
from symm._distributions.laws import list_law_expressions
from symm._distributions.model import Chain, Model, StandardVariable
from symm._integration.terms import separate_variables
from symm._notation.statements import LawCall
from symm._numerics.mpmath_eval import evaluate_real
from symm._numerics.numpy_eval import Array
from symm._numerics.special_functions import Phiinv
from symm._problem.problem import Problem
from symm._problem.single_index import match_single_index

_MAX_MERGED_RESIDUAL_COUNT = 6
_MAX_SEPARATE_RESIDUAL_COUNT = 2

_NOISE_LEVEL = create_internal_symbol("level")  # an undetermined value of the noise

# The functions of a model's constant that are common as a true parameter
_TRANSFORMS: tuple[Callable[[Expr], Expr], ...] = (
    lambda c: c,
    lambda c: -c,
    lambda c: 1 / c,
    lambda c: c**2,
    sp.log,
    sp.exp,
    sp.sqrt,
    lambda c: c / 2,
    lambda c: 2 * c,
    lambda c: sp.log(c / (1 - c)),
    lambda c: 1 / c**2,
    Phiinv,
)
_FORMULA_RELATIVE_TOLERANCE = 2e-6
_FORMULA_ABSOLUTE_TOLERANCE = 1e-7
_FRACTION_TOLERANCE = 1e-7
_MAX_DENOMINATOR = 200


def iter_centered_candidates(problem: Problem, facts: Facts) -> Iterator[Substitution]:
    """Yield values that centre the residuals: first all of them together, then the first few separately."""
    candidates = [
        values
        for residual in problem.residuals[:_MAX_MERGED_RESIDUAL_COUNT]
        if (values := _solve_residual(residual, problem, facts, at_center=True))
    ]
    merged = {param: value for values in reversed(candidates) for param, value in values.items()}
    if merged:
        yield merged
    yield from (values for values in candidates[:_MAX_SEPARATE_RESIDUAL_COUNT] if values != merged)


def iter_shifted_candidates(problem: Problem, facts: Facts) -> Iterator[Substitution]:
    """Yield a regression's other coefficients in terms of one of them, such that the residual has no covariate."""
    for residual in problem.residuals[:_MAX_SEPARATE_RESIDUAL_COUNT]:
        values = _solve_residual(residual, problem, facts, at_center=False) or {}
        free_param = next((param for param, value in values.items() if _NOISE_LEVEL in get_free_symbols(value)), None)
        if free_param is None or len(values) == 1:
            continue
        if levels := solve_by_elimination([values[free_param] - free_param], [_NOISE_LEVEL], facts):
            yield {
                param: facts.normalizer.to_normal_form(substitute_symbols(value, levels[0].values))
                for param, value in values.items()
                if param != free_param
            }


def _solve_residual(residual: Expr, problem: Problem, facts: Facts, *, at_center: bool) -> Substitution | None:
    """Return the parameters at which `residual` is zero for all covariates, averaged over a mixture's components.

    The noise is at its centre if `at_center` is true, and otherwise at `_NOISE_LEVEL`.
    """
    params = [param for param in problem.params if param in get_free_symbols(residual)]
    chains = problem.model.chains
    totals = dict.fromkeys(params, S.Zero)
    for chain in chains:
        expr = substitute_symbols(residual, chain.observed)
        noise = _list_noise_variables(expr, params, chain)
        if not at_center and len(noise) == len(chains) == 1:
            expr = substitute_symbols(expr, {noise[0].z: _NOISE_LEVEL})
        else:
            for variable in reversed(noise):
                expr = substitute_symbols(expr, {variable.z: variable.center})
            if not at_center:
                expr += _NOISE_LEVEL
        variables = [variable.z for variable in chain.variables]
        if (values := _solve_identity(expr, params, variables, facts)) is None:
            return None
        weight = S.One / len(chains) if has_any_symbol(chain.weight, variables) else chain.weight
        totals = {param: totals[param] + weight * values[param] for param in params}
    return {param: facts.normalizer.to_normal_form(total) for param, total in totals.items()}


def _list_noise_variables(residual: Expr, params: Sequence[sp.Symbol], chain: Chain) -> list[StandardVariable]:
    """Return the variables of `chain` that occur in `residual` but not in its gradient."""
    intercept = substitute_symbols(residual, dict.fromkeys(params, S.Zero))
    gradient = sp.Tuple(*(compute_derivative(residual, param) for param in params))
    noise_symbols = get_free_symbols(intercept) - get_free_symbols(gradient)
    return [variable for variable in chain.variables if variable.z in noise_symbols]


def _solve_identity(
    expr: Expr, params: Sequence[sp.Symbol], variables: list[sp.Symbol], facts: Facts
) -> Substitution | None:
    """Return values of all `params` at which `expr` is zero for all values of `variables`, if there are any."""
    equations = [expr]
    if has_any_symbol(expr, variables):
        equations = list(separate_variables(expr, variables, [], facts).values())
    for root in solve_by_elimination(equations, params, facts):
        if not root.remaining_equations and len(root.values) == len(params):
            return None if any(has_any_symbol(value, variables) for value in root.values.values()) else root.values
    return None


def iter_predictor_candidates(problem: Problem, facts: Facts) -> Iterator[Substitution]:
    """Yield the coefficients at which a generalised linear model's predictor is the one in the response's law."""
    variables, params = problem.model.names, problem.params
    response_law = problem.model.statements[-1].value
    index = match_single_index(problem.criterion.branch_forms[0], params, variables)
    if not index or not isinstance(response_law, LawCall) or has_any_symbol(index.offset, variables[-1:]):
        return
    predictor = index.offset + sum(weight * param for weight, param in zip(index.weights, params, strict=True))
    calls = [call for expr in list_law_expressions(response_law) for call in find_nodes(expr, sp.Function)]
    for argument in dict.fromkeys(call.args[0] for call in calls if has_any_symbol(call, variables)):
        for sign in (1, -1):
            equations = list(separate_variables(predictor - sign * argument, variables, [], facts).values())
            roots = solve_by_elimination(equations, params, facts)
            yield from (root.values for root in roots if len(root.values) == len(params))


def recognize_closed_forms(problem: Problem, theta: Array, constant_values: dict[sp.Symbol, float]) -> Substitution:
    """Return the coordinates of the numeric solution `theta` that are simple functions of the model's constants."""
    formulas = {
        formula: evaluate_real(formula, constant_values)
        for formula in _list_simple_formulas(problem.observation)
        if get_free_symbols(formula) <= set(constant_values)
    }
    closed_forms = {}
    for param, number in zip(problem.params, theta, strict=True):
        matches = [
            formula
            for formula, value in formulas.items()
            if math.isclose(value, number, rel_tol=_FORMULA_RELATIVE_TOLERANCE, abs_tol=_FORMULA_ABSOLUTE_TOLERANCE)
        ]
        fraction = Fraction(number).limit_denominator(_MAX_DENOMINATOR)
        if matches:
            closed_forms[param] = matches[0]
        elif not constant_values and math.isclose(fraction, number, rel_tol=_FRACTION_TOLERANCE):
            closed_forms[param] = sp.Rational(fraction.numerator, fraction.denominator)
    return closed_forms


def _list_simple_formulas(model: Model) -> list[Expr]:
    """Return 0, 1, and each of `_TRANSFORMS` of each constant subexpression of `model`."""
    constants = dict.fromkeys(
        node
        for statement in model.statements
        for expr in list_law_expressions(statement.value)
        for node in list_subexpressions(expr)
        if isinstance(node, Expr) and not has_any_symbol(node, model.names)
    )
    formulas = [S.Zero, S.One, *(transform(constant) for transform in _TRANSFORMS for constant in constants)]
    return [formula for formula in formulas if not is_undefined(formula) and not find_nodes(formula, AppliedUndef)]
