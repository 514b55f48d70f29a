"""Plausible values of each parameter, which give a numeric search its starts and its scale."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import sympy as sp
from sympy import Expr

from symm._algebra.polynomials import match_linear
from symm._algebra.sampling import create_generator
from symm._core.traversal import substitute_symbols
from symm._distributions.model import Chain
from symm._numerics.numpy_eval import Array, evaluate_array
from symm._problem.problem import Problem

_SAMPLE_SIZE = 25
_SAMPLE_RADIUS = 3  # in spreads of a variable
_SCALE_MULTIPLES = (-1, 0.3, 0.5, 1, 2)


def build_start_values(
    problem: Problem, residuals: Sequence[Expr], constant_values: Mapping[sp.Symbol, float]
) -> list[Array]:
    """Return, for each parameter, the values that typical data suggest through `residuals` or through their scale."""
    rng = create_generator("pools")
    start_values: dict[sp.Symbol, list[Array]] = {param: [] for param in problem.params}
    for chain in problem.model.chains:
        sample = _draw_typical_sample(chain, {**constant_values, **dict.fromkeys(problem.params, 0.0)}, rng)
        chain_residuals = [substitute_symbols(residual, chain.observed) for residual in residuals]
        *_, response = chain.observed.values()
        for param, values in start_values.items():
            values.append(_compute_start_values(param, chain_residuals, response, sample))
    return [np.nan_to_num(np.concatenate(values), posinf=0, neginf=0) for values in start_values.values()]


def _draw_typical_sample(chain: Chain, point: dict[Any, Any], rng: np.random.Generator) -> dict[Any, Any]:
    """Return `point` with values for each variable of `chain` that are spread about its centre, within its support."""
    sample = dict(point)
    for variable in chain.variables:
        center, spread, lower, upper = (
            evaluate_array(expr, sample) for expr in (variable.center, variable.spread, variable.lower, variable.upper)
        )
        values = center + spread * rng.permutation(np.linspace(-_SAMPLE_RADIUS, _SAMPLE_RADIUS, _SAMPLE_SIZE))
        for bound, is_beyond in ((lower, np.less_equal), (upper, np.greater_equal)):
            if np.isfinite(bound).all():
                values = np.where(is_beyond(values, bound), bound + (center - bound) * rng.random(_SAMPLE_SIZE), values)
        sample[variable.z] = np.round(values) if variable.is_discrete else values
    return sample


def _compute_start_values(param: sp.Symbol, residuals: Sequence[Expr], response: Expr, sample: dict[Any, Any]) -> Array:
    """Return values of `param` from the first residual that is linear in it, or else from the size of `response`."""

    def evaluate_column(expr: Expr) -> Array:
        return np.broadcast_to(evaluate_array(expr, sample), _SAMPLE_SIZE)

    for residual in residuals:
        if linear := match_linear(residual, param):
            intercept, slope = map(evaluate_column, linear)
            return -intercept / np.mean(slope) if np.ptp(slope) == 0 else intercept / np.std(slope)
    responses = evaluate_column(response)
    width = np.std(responses) or 1.0
    return np.outer([width, 1, 1 / width, abs(np.mean(responses)), width**2], _SCALE_MULTIPLES).ravel()
