"""Random samples from a model whose constants all have values."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import sympy as sp
from sympy import Expr

from symm._core.branch import to_branch_form
from symm._core.traversal import get_free_symbols
from symm._distributions.families import FAMILIES, STANDARD_VARIABLE
from symm._distributions.model import Component, Model
from symm._estimation.tables.sample_input import Columns
from symm._integration.fixed_quadrature import discretize_density
from symm._notation.statements import LawCall
from symm._numerics.numpy_eval import Array, evaluate_array
from symm._numerics.stable_forms import to_stable_form
from symm.errors import ModelError


def draw_sample(model: Model, rng: np.random.Generator, shape: tuple[int, int]) -> dict[sp.Symbol, Array]:
    """Return an array of this `shape` for each variable of `model`."""
    columns: dict[sp.Symbol, Array] = {}
    for variable, definition in model.statements:
        if isinstance(definition, LawCall):
            values = _draw_mixture(model.components[variable], rng, shape, columns)
        else:
            values = _evaluate_formula(definition, columns)
        columns[variable] = np.broadcast_to(np.asarray(values, float), shape)
    return columns


def _evaluate_formula(expr: Expr, columns: Columns) -> Any:
    return evaluate_array(to_stable_form(to_branch_form(expr)), columns)


def _draw_mixture(
    components: Sequence[Component], rng: np.random.Generator, shape: tuple[int, int], columns: Columns
) -> Any:
    """Draw from all `components`, and choose one for each entry by their weights."""
    *other_components, last_component = components
    values = _draw_component(last_component, rng, shape, columns)
    if not other_components:
        return values
    selector = rng.random(shape)
    for component in other_components:
        weight = _evaluate_formula(component.weight, columns)
        is_selected = (selector >= 0) & (selector < weight)
        values = np.where(is_selected, _draw_component(component, rng, shape, columns), values)
        selector = selector - weight
    return values


def _draw_component(component: Component, rng: np.random.Generator, shape: tuple[int, int], columns: Columns) -> Any:
    law = component.form
    if component.law.name in FAMILIES:
        shape_params = [evaluate_array(to_stable_form(expr), columns) for expr in law.sampler_args]
        standard_values = FAMILIES[component.law.name].sampler(rng, shape, *shape_params)
    else:
        nodes, levels = _tabulate_cdf(component)
        uniform = rng.random(shape)
        if law.is_discrete:
            standard_values = nodes[np.searchsorted(levels[:-1], uniform)]
        else:
            standard_values = np.interp(uniform, levels, nodes)
    return evaluate_array(law.value, {**columns, STANDARD_VARIABLE: np.asarray(standard_values, float)})


@lru_cache(maxsize=32)
def _tabulate_cdf(component: Component) -> tuple[Array, Array]:
    """Return nodes that are dense where a user-defined law has its mass, and its distribution function at these."""
    law = component.form
    if get_free_symbols(sp.Tuple(law.density, law.lower, law.upper)) - {STANDARD_VARIABLE}:
        raise ModelError(
            f"symm cannot draw from a {component.law.name} that depends on other variables. Write it as `y = g(x, e)`."
        )
    nodes, masses = discretize_density(law.density, STANDARD_VARIABLE, law.lower, law.upper, law.is_discrete)
    levels = np.cumsum(masses) - (0 if law.is_discrete else masses / 2)
    return nodes, levels / masses.sum()
