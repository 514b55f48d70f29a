"""Reduction of a claim about a matrix to claims about its entries."""

from typing import Any, NamedTuple

import sympy as sp
from sympy import Expr, S

from symm._core.matrices import list_entries
from symm._notation.functions import dot


class EntryPair(NamedTuple):
    """Corresponding entries of a claim and the truth."""

    position: str  # as it is printed; empty for a scalar
    claim: Expr
    truth: Expr


def pair_entries(claim: Any, truth: Any) -> list[EntryPair] | None:
    """Return the pairs of entries to compare, or None if the shapes differ. A row may stand for a column."""
    if claim.atoms(sp.MatrixSymbol, sp.Identity) or truth.atoms(sp.MatrixSymbol):
        claim, truth = _to_explicit_form(claim), _to_explicit_form(truth)
    claim_shape = _get_shape(claim)
    row_count, column_count = _get_shape(truth)
    is_vector = 1 in (row_count, column_count)
    if claim_shape != (row_count, column_count) and not (is_vector and claim_shape == (column_count, row_count)):
        return None
    if claim_shape == (1, 1):
        positions = [""]
    elif is_vector:
        positions = [str(index + 1) for index in range(row_count * column_count)]
    else:
        positions = [f"({row + 1}, {column + 1})" for row in range(row_count) for column in range(column_count)]
    return list(map(EntryPair, positions, list_entries(claim), list_entries(truth), strict=True))


def list_leading_minors(matrix: sp.MatrixSymbol) -> list[Expr]:
    """Return the expressions that are positive if the explicit form of the square `matrix` is positive definite."""
    explicit_matrix = _to_explicit_form(matrix)
    return [explicit_matrix[0, 0], explicit_matrix.det()]


def describe_shape(value: Any) -> str:
    if not value.is_Matrix:
        return "a scalar"
    row_count, column_count = value.shape
    return f"a matrix with {row_count} rows and {column_count} columns"


def _get_shape(value: Any) -> tuple[int, int]:
    return value.shape if isinstance(value, sp.MatrixBase) else (1, 1)


def _create_column(name: str) -> sp.ImmutableMatrix:
    return sp.ImmutableMatrix([sp.Symbol(f"{name}_{index}") for index in (1, 2)])


def _create_symmetric_matrix(name: str) -> sp.ImmutableMatrix:
    return sp.ImmutableMatrix(2, 2, [sp.Symbol(f"{name}_{index}") for index in (11, 12, 12, 22)])


def _to_explicit_form(expr: Any) -> Any:
    """Return `expr` in the dimension 2, with a symbol for each entry of a vector or matrix of symbolic size.

    A square matrix holds the second moments of a design, so it is symmetric.
    """
    match expr:
        case sp.MatrixSymbol():
            return _create_column(expr.name) if expr.cols == 1 else _create_symmetric_matrix(expr.name)
        case sp.Identity():
            return sp.ImmutableMatrix(sp.eye(expr.rows if S(expr.rows).is_Integer else 2))
        case dot():
            left, right = (_create_column(vector.name) for vector in expr.args)
            return left.dot(right)
        case sp.BlockMatrix():
            blocks = [[_to_explicit_form(block) for block in row] for row in expr.blocks.tolist()]
            return sp.ImmutableMatrix(sp.BlockMatrix(blocks))
        case sp.MatrixBase() | sp.Basic(args=()):
            return expr
        case _:
            node = expr.func(*map(_to_explicit_form, expr.args))
            return sp.ImmutableMatrix(node.doit()) if isinstance(node, sp.MatrixExpr) else node
