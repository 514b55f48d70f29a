"""Parsing of the arguments of `fit`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import sympy as sp
from sympy import Expr, S

from symm._api.validation import find_symbol
from symm._core.context import run_in_context
from symm._core.matrices import list_entries
from symm._core.traversal import get_free_symbols, sort_symbols
from symm._estimation.penalized.separable import find_embedded_penalty, separate_penalty
from symm._estimation.tables.columns import MAX_LISTED_NAME_COUNT, to_float_array
from symm._estimation.tables.sample import Sample
from symm._estimation.tasks import FitTask, create_fit_task
from symm._notation.names import normalize_name
from symm._notation.reader import Reader
from symm._numerics.numpy_eval import Array
from symm._problem.criterion_input import CriterionInput
from symm._problem.problem import check_assumptions
from symm.errors import ModelError

type ConstantItems = tuple[tuple[str, Any], ...]  # the argument `at` as a cache key


def to_constant_items(at: Mapping[Any, Any] | None) -> ConstantItems:
    """Return the argument `at` as hashable pairs of a name and a value."""
    if not at:
        return ()
    return tuple((getattr(key, "name", key), value if np.ndim(value) == 0 else str(value)) for key, value in at.items())


@lru_cache(maxsize=128)
@run_in_context
def read_fit_task(
    criterion_input: CriterionInput,
    params: tuple[Any, ...],
    at: ConstantItems,
    assume: tuple[Any, ...],
    column_names: tuple[str, ...],
    penalty: Any,
) -> FitTask:
    """Parse the arguments of `fit` for a table with these `column_names`."""
    reader = Reader()
    reader.declare_symbols(criterion_input.sources, params, assume, penalty)
    variables = _declare_variables(reader, params, column_names, at)
    criterion = criterion_input.read_criterion(params, assume, variables, reader)
    reader.scope.functions |= {"sum", "norm"}
    penalty_expr = S.Zero if penalty is None else reader.read_value(penalty)

    penalty_constants = sort_symbols(penalty_expr.free_symbols - set(criterion.params))
    constant_values = _read_constant_values(reader, at, [*criterion.symbols, *penalty_constants])
    check_assumptions(criterion.assumptions, constant_values)
    task = create_fit_task(criterion.substitute_symbols(constant_values), column_names)

    criterion = task.criterion
    embedded_penalty = find_embedded_penalty(criterion) if isinstance(penalty_expr, Expr) else S.Zero
    if embedded_penalty != 0:
        criterion = replace(criterion, expressions=(criterion.expressions[0] - embedded_penalty,))
        penalty_expr += embedded_penalty
    elif penalty is None:
        return task
    separable_penalty = separate_penalty(penalty_expr.xreplace(constant_values), criterion)
    return replace(task, criterion=criterion, penalty=separable_penalty)


def _declare_variables(
    reader: Reader, params: tuple[Any, ...], column_names: tuple[str, ...], at: ConstantItems
) -> list[sp.Symbol]:
    """Declare the names of the columns and the constants, except for those of `params`, and return their symbols."""
    param_names = {normalize_name(param.name) for param in reader.read_names(params)}
    if "e" in column_names:  # the column hides Euler's number
        reader.scope.declare_symbols([sp.Symbol("e")])
    return [
        reader.scope.variables.setdefault(normalize_name(name), sp.Symbol(name))
        for name in (*column_names, *dict(at))
        if normalize_name(name) not in param_names and name.isidentifier() and name != "pi"
    ]


def _read_constant_values(reader: Reader, at: ConstantItems, symbols: Iterable[sp.Symbol]) -> dict[sp.Symbol, Expr]:
    """Return the real number for each name in `at`, which must be one of `symbols`."""
    symbols_by_name = {normalize_name(symbol.name): symbol for symbol in symbols}
    values = {}
    for name, source in at:
        symbol = find_symbol(name, symbols_by_name, "constant")
        value = reader.read_scalar(source, f"The value of {name}")
        if not (value.is_number and value.is_finite and value.is_real):
            raise ModelError(f"The values in `at` must be finite real numbers, but {name} is {value}.")
        values[symbol] = value
    return values


def read_start(start: Any, task: FitTask, sample: Sample) -> Array:
    """Return `start`, a sequence or a mapping by parameter, as 1 × coordinates."""
    if isinstance(start, Mapping):
        values_by_name = {normalize_name(str(name)): value for name, value in start.items()}
        start = np.hstack([values_by_name.get(normalize_name(param.name), []) for param in task.criterion.params])
    values = to_float_array(np.atleast_1d(start), "start")
    expected_count = len(task.expand_params(task.get_vector_lengths(sample)))
    if len(values) != expected_count:
        raise ModelError(f"`start` needs {expected_count} values, one for each parameter, but has {len(values)}.")
    return values[None]


def read_targets(sources: Iterable[Any], params: Sequence[sp.Symbol]) -> list[Expr]:
    """Parse `sources` as functions of `params`. A matrix gives one function for each entry."""
    reader = Reader()
    reader.scope.declare_symbols(params)
    targets = [entry for source in sources for entry in list_entries(reader.read_value(source))]
    if unknown_symbols := [s for target in targets for s in get_free_symbols(target) if s not in params]:
        listing = ", ".join(map(str, params[:MAX_LISTED_NAME_COUNT]))
        raise ModelError(f"{unknown_symbols[0]} is not one of the parameters {listing}.")
    return targets
