"""Conversion of the user's columns to arrays of floats. The arrays may be views, so no caller writes to them."""

import difflib
from collections.abc import Mapping
from typing import Any

import numpy as np

from symm._notation.names import normalize_name
from symm._numerics.numpy_eval import Array
from symm.errors import DataError

MAX_LISTED_NAME_COUNT = 20  # in an error message


def to_table(data: Any) -> Any:
    """Return `data` if it has named columns, and otherwise a table in which it is the column `x`."""
    is_table = isinstance(data, Mapping) or hasattr(data, "columns") or _is_structured_array(data)
    return data if is_table else {"x": data}


def _is_structured_array(data: Any) -> bool:
    return bool(getattr(getattr(data, "dtype", None), "names", None))


def list_column_names(table: Any) -> tuple[str, ...]:
    """Return the names of the columns of `table` whose labels are strings or symbols."""
    labels = table
    if not isinstance(table, Mapping):
        labels = table.columns if hasattr(table, "columns") else table.dtype.names
    names = [getattr(label, "name", label) for label in labels]
    return tuple([name for name in names if isinstance(name, str)])


def create_missing_column_error(name: str, column_names: tuple[str, ...]) -> DataError:
    """Return the error for a `name` that is not in `column_names`, with the most similar of these as a suggestion."""
    similar_names = difflib.get_close_matches(name, column_names, 1)
    suggestion = f" Did you mean `{similar_names[0]}`?" if similar_names else ""
    listing = ", ".join(column_names[:MAX_LISTED_NAME_COUNT]) or "no named column"
    return DataError(
        f"The data have no column `{name}`; they have {listing}.{suggestion} "
        f"If it is a parameter, add it to `params`; if a constant, write at={{'{name}': ...}}."
    )


def read_column(table: Any, name: str, is_vector: bool = False) -> Array:
    """Return the column `name` of `table` as floats. An exact label has priority over another spelling of it."""
    labels = table if isinstance(table, Mapping) else list_column_names(table)
    matching_labels = [label for label in labels if label == name]
    if not matching_labels:
        matching_labels = [label for label in labels if normalize_name(str(label)) == normalize_name(name)]
    if len(matching_labels) > 1:
        raise DataError(f"The data have {len(matching_labels)} columns named `{name}`. Keep one.")
    return to_float_array(table[matching_labels[0]], name, is_vector)


def to_float_array(source: Any, name: str, is_vector: bool = False) -> Array:
    """Return the column `source` as finite floats: one for each row, or rows × coordinates if `is_vector` is true.

    Raise `DataError` with the column's `name` and the first invalid row if that is not possible.
    """
    entries = _to_column_array(source, name, is_vector)
    if entries.dtype.kind in "biuf":
        values = entries.astype(float, copy=False)
    elif entries.dtype.kind in "cmM":
        raise DataError(f"Column `{name}` holds {entries.dtype}, not real numbers. Convert it first.")
    else:
        values = np.vectorize(_to_float_or_nan, otypes=[float])(entries)
    if not _is_finite(values):
        index = tuple(np.argwhere(~np.isfinite(values))[0])
        entry = entries[index]
        raise DataError(
            f"Column `{name}` has {entry.item() if isinstance(entry, np.generic) else entry!r} in row {index[0]} "
            "(counting from 0), which is not a finite number. Drop or correct such rows."
        )
    return values


def _to_column_array(source: Any, name: str, is_vector: bool) -> Array:
    """Return `source` as a non-empty array of any type, with two axes if `is_vector` and otherwise one."""
    if np.ma.is_masked(source):
        raise DataError(f"Column `{name}` has a masked value in row {np.argwhere(source.mask)[0][0]}. Drop those rows.")
    try:
        entries = np.asarray(source)
    except ValueError:
        raise DataError(f"The rows of column `{name}` differ in length.") from None
    if is_vector and entries.ndim == 1:
        entries = entries[:, None]
    elif not is_vector and entries.ndim == 2 and entries.shape[1] == 1:
        entries = entries[:, 0]
    if is_vector and entries.ndim != 2:
        raise DataError(f"Column `{name}` has the shape {entries.shape}, but must be an n × p array.")
    if not is_vector and entries.ndim != 1:
        raise DataError(
            f"Column `{name}` has the shape {entries.shape}, but must be one value for each row; "
            "for several variables, give a mapping or a data frame."
        )
    if not entries.size:
        raise DataError(f"Column `{name}` has no rows.")
    return entries


def _is_finite(values: Array) -> bool:
    if values.flags.forc:  # a finite sum of squares proves it without a temporary array
        flattened = values.ravel("K")
        if np.isfinite(np.vdot(flattened, flattened)):
            return True
    return bool(np.isfinite(values).all())


def _to_float_or_nan(entry: Any) -> float:
    try:
        return float(entry)
    except TypeError, ValueError:
        return np.nan
