"""Quantities that are scalars for one parameter and matrices for several."""

from typing import Any

import sympy as sp
from sympy import Expr

type Rows = list[list[Expr]]


def to_scalar_or_matrix(rows: Rows) -> Any:
    """Return the only entry of `rows`, or an immutable matrix if there are several."""
    return rows[0][0] if len(rows) == len(rows[0]) == 1 else sp.ImmutableMatrix(rows)


def list_entries(value: Any) -> list[Expr]:
    """Return the entries of a scalar or matrix `value` in row-major order."""
    return list(value) if isinstance(value, sp.MatrixBase) else [value]
