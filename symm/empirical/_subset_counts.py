"""`count_subsets`: the number Δ(ξ₁, …, ξₙ) of subsets that a class cuts out of given points."""

from typing import Any

import sympy as sp

from symm._algebra.elimination import Substitution
from symm._core.context import run_in_context
from symm._estimation.tables.columns import list_column_names, to_table
from symm._notation.names import normalize_name
from symm._notation.reader import Reader
from symm.empirical._indexed_class import read_indexed_class
from symm.empirical._subset_enumeration import enumerate_subsets
from symm.errors import DataError, ModelError

MAX_POINT_COUNT = 1000


@run_in_context
def count_subsets(condition: Any, params: Any, points: Any, *, assume: Any = ()) -> int:
    """Count the distinct subsets that a class of sets cuts out of given points.

    The count is exact, also for tied or collinear points.

    Parameters
    ----------
    condition : str or condition
        The sets. Each comparison must be linear in the parameters, or have only one parameter.
    params : str or sequence
        The parameters that index the class.
    points : mapping, data frame or sequence
        The coordinates of the points for each variable. A sequence gives those of ``x``.
    assume : str, condition or sequence of these, optional
        The range of the parameters.

    Returns
    -------
    int
        The number of subsets.

    Raises
    ------
    ModelError
        If `condition` is not a supported condition, or the count exceeds the step limit.
    DataError
        If `points` lacks a variable, has more than 1000 rows, or has a coordinate at which `condition` is undefined.

    Examples
    --------
    >>> import symm
    >>> symm.empirical.count_subsets("a <= x <= b", ["a", "b"], {"x": [1, 2, 3, 4]})
    11
    """
    reader = Reader()
    set_class = read_indexed_class(condition, params, assume, reader)
    if not set_class.is_set_class:
        raise ModelError(
            f"`condition` must be a condition, such as 'x <= t', not {condition!r}. "
            "For the subgraph of a function g, write 'g >= t'."
        )
    set_class.check_variables()
    return len(enumerate_subsets(set_class, _read_points(to_table(points), set_class.variables, reader)))


def _read_points(table: Any, variables: list[sp.Symbol], reader: Reader) -> list[Substitution]:
    """Return the distinct rows of `table`, with exact coordinates for `variables`."""
    columns = _select_columns(table, variables)
    lengths = [len(column) for column in columns]
    if len(set(lengths)) != 1:
        raise DataError(f"The columns {variables} of `points` must have equal lengths, not {lengths}.")
    if lengths[0] > MAX_POINT_COUNT:
        raise DataError(f"`points` may have at most {MAX_POINT_COUNT} rows, not {lengths[0]}.")
    rows = dict.fromkeys(
        tuple(reader.read_scalar(value, "A coordinate") for value in row) for row in zip(*columns, strict=True)
    )
    if invalid_values := [value for row in rows for value in row if not (value.is_number and value.is_real)]:
        raise DataError(f"The coordinates in `points` must be finite real numbers, not {invalid_values[0]}.")
    return [dict(zip(variables, row, strict=True)) for row in rows]


def _select_columns(table: Any, variables: list[sp.Symbol]) -> list[list[Any]]:
    """Return the column of `table` for each of `variables`, under any spelling of its name."""
    labels = table if hasattr(table, "keys") else list_column_names(table)
    labels_by_name = {normalize_name(str(label)): label for label in labels}
    columns = []
    for variable in variables:
        name = normalize_name(variable.name)
        if name not in labels_by_name:
            raise DataError(f"`points` has no column `{variable}`. Add the column, or add the symbol to `params`.")
        columns.append(list(table[labels_by_name[name]]))
    return columns
