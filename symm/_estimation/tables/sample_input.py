"""Reading of a table and its row weights as a validated `Sample`."""

import math
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import numpy as np
import sympy as sp

from symm._algebra.facts import Fact
from symm._algebra.regions import to_display_condition
from symm._core.traversal import get_free_symbols, sort_symbols
from symm._estimation.tables.columns import list_column_names, read_column, to_float_array
from symm._estimation.tables.sample import Sample
from symm._numerics.numpy_eval import Array, evaluate_array
from symm.errors import DataError

type Columns = Mapping[sp.Symbol, Array]


def read_sample(
    table: Any, variables: Iterable[sp.Symbol], vectors: Collection[sp.Symbol], domain: Iterable[Fact], weights: Any
) -> Sample:
    """Return the columns of `variables` as one replicate, without the rows of weight 0.

    `vectors` are the variables that have coordinates. Every row must satisfy the facts in `domain`. `weights` is the
    name of a column, an array or None.
    """
    columns = {variable: read_column(table, variable.name, variable in vectors)[None] for variable in variables}
    row_weights = None if weights is None else _read_weights(table, weights)
    _validate_row_counts(columns, row_weights)
    for fact in domain:
        _validate_domain(columns, fact)
    if row_weights is None:
        return Sample(columns)
    if not row_weights.all():
        is_positive = row_weights > 0
        columns = {variable: column[:, is_positive] for variable, column in columns.items()}
        row_weights = row_weights[is_positive]
    return Sample(columns, (row_weights / row_weights.mean())[None])


def _read_weights(table: Any, weights: Any) -> Array:
    if not isinstance(weights, str):
        values = to_float_array(weights, "weights")
    elif weights in list_column_names(table):
        values = read_column(table, weights)
    else:
        raise DataError(f"The data have no column `{weights}`. Give `weights` a column's name, or an array.")
    if values.min() < 0 or not values.any():
        raise DataError(
            f"Column `weights` has {values.min()} in row {values.argmin()}. Weights must be non-negative, "
            "and not all 0."
        )
    return values


def _validate_row_counts(columns: Columns, weights: Array | None) -> None:
    row_counts = {variable.name: column.shape[1] for variable, column in columns.items()}
    if weights is not None:
        row_counts["weights"] = len(weights)
    if len(set(row_counts.values())) > 1:
        listing = ", ".join(f"`{name}` has {row_count} rows" for name, row_count in row_counts.items())
        raise DataError(f"The columns differ in length: {listing}.")


def _validate_domain(columns: Columns, fact: Fact) -> None:
    """Raise `DataError` for the first row that violates `fact`, if that is an inequality."""
    if -1 in fact.signs:
        return
    values = evaluate_array(fact.expr, columns)
    min_valid_value = 0 if 0 in fact.signs else math.ulp(0)
    if not values.min() >= min_valid_value:  # true for nan
        row_index = int(np.argmin(values >= min_valid_value))
        variables = sort_symbols(get_free_symbols(fact.expr))
        raise create_row_error(columns, variables, row_index, f"needs {to_display_condition(fact)}")


def create_row_error(columns: Columns, variables: Iterable[sp.Symbol], row_index: int, reason: str) -> DataError:
    """Return an error that lists the values of `variables` in one row. `reason` completes "the criterion …"."""
    values = ", ".join(f"column `{variable}` has {columns[variable][0, row_index]}" for variable in variables)
    return DataError(f"In row {row_index} (counting from 0) {values}, but the criterion {reason}.")
