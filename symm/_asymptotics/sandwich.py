"""V⁻¹ and the sandwich V⁻¹JV⁻ᵀ in exact arithmetic."""

import itertools
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S

from symm._algebra.factoring import Product
from symm._algebra.facts import Facts
from symm._algebra.field import ExpressionTooLargeError
from symm._algebra.simplify import simplify_if_shorter, simplify_product
from symm._core.matrices import Rows
from symm._core.traversal import count_operations
from symm._identification.result import Identification
from symm._numerics.special_functions import phi

MAX_ADJUGATE_SIZE = 4  # the rows of a matrix that is inverted by its cofactors
MAX_IMPLICIT_OPERATION_COUNT = 200  # in V and J together, for simplification at an implicit θ₀


class SingularMatrixError(Exception):
    """Raised when V has no inverse."""


class _Elimination(NamedTuple):
    pivots: list[Product]
    inverse: list[list[Product]]


class Sandwich:
    """V and J as matrices over a field of rational functions, in which common factors cancel."""

    def __init__(self, V: Rows, J: Rows, facts: Facts) -> None:
        self._facts = facts
        self._size = len(V)
        self._field, entries = facts.normalizer.build_field([entry for row in (*V, *J) for entry in row])
        rows = list(itertools.batched(entries, self._size, strict=True))
        self._jacobian = rows[: self._size]
        self._second_moments = rows[self._size :]

    def compute_pivots(self) -> list[Expr]:
        """Return the pivots of V. All are positive if and only if a symmetric V is positive definite."""
        return [self._field.to_expression(self._field.factor_product(pivot)) for pivot in self._elimination.pivots]

    def compute_inverse(self) -> Rows:
        """Return V⁻¹."""
        return [[self._to_expression(entry) for entry in row] for row in self._elimination.inverse]

    def compute_variance(self) -> Rows:
        """Return V⁻¹JV⁻ᵀ."""
        inverse, indices = self._elimination.inverse, range(self._size)
        left_product = [[self._multiply_vectors(row, column) for column in self._second_moments] for row in inverse]
        lower_triangle = [
            [self._to_expression(self._multiply_vectors(left_product[i], inverse[j])) for j in range(i + 1)]
            for i in indices
        ]
        return [[lower_triangle[max(i, j)][min(i, j)] for j in indices] for i in indices]

    @cached_property
    def _elimination(self) -> _Elimination:
        """The Gauss–Jordan elimination of V. Raises `SingularMatrixError` if a column has no pivot."""
        field, size = self._field, self._size
        minus_one = field.one._replace(coefficient=Fraction(-1))
        rows = [
            [*row, *(field.one if i == j else field.zero for j in range(size))] for i, row in enumerate(self._jacobian)
        ]
        pivots = []
        for j in range(size):
            pivot_index = next((i for i in range(j, size) if rows[i][j].coefficient), None)
            if pivot_index is None:
                raise SingularMatrixError
            rows[j], rows[pivot_index] = rows[pivot_index], rows[j]
            pivot = rows[j][j]
            pivots.append(pivot if pivot_index == j else field.multiply_products([minus_one, pivot]))
            reciprocal = field.raise_product(pivot, -1)
            rows[j] = [field.cancel_factors(field.multiply_products([reciprocal, entry])) for entry in rows[j]]
            for i in range(size):
                if i != j and rows[i][j].coefficient:
                    factor = field.multiply_products([minus_one, rows[i][j]])
                    rows[i] = [
                        field.add_products([entry, field.multiply_products([factor, pivot_entry])])
                        for entry, pivot_entry in zip(rows[i], rows[j], strict=True)
                    ]
        return _Elimination(pivots, [row[size:] for row in rows])

    def _multiply_vectors(self, left: Sequence[Product], right: Sequence[Product]) -> Product:
        return self._field.add_products([self._field.multiply_products(pair) for pair in zip(left, right, strict=True)])

    def _to_expression(self, product: Product) -> Expr:
        if not product.coefficient:
            return S.Zero
        expr = simplify_product(self._field, self._field.factor_product(product), self._facts)
        # The field treats exp and φ as independent, so they may still cancel.
        return simplify_if_shorter(expr, self._facts) if expr.has(sp.exp) and expr.has(phi) else expr


def create_sandwich(V: Rows, J: Rows, identification: Identification, facts: Facts) -> Sandwich:
    """Return the `Sandwich` of `V` and `J`, or raise `ExpressionTooLargeError` if it is better left unsimplified."""
    if identification.unknowns and len(V) <= MAX_ADJUGATE_SIZE:
        operation_count = sum(count_operations(entry) for row in (*V, *J) for entry in row)
        if operation_count > MAX_IMPLICIT_OPERATION_COUNT:
            raise ExpressionTooLargeError(
                f"V and J have {operation_count} operations, and nothing cancels at an implicit θ₀."
            )
    return Sandwich(V, J, facts)


def build_unsimplified_inverse(V: Rows) -> sp.Matrix:
    """Return V⁻¹ as the adjugate over the determinant, for entries that are too large to cancel."""
    if len(V) > MAX_ADJUGATE_SIZE:
        raise ExpressionTooLargeError(
            f"V, of size {len(V)}×{len(V)}, is too large to invert in symbols. Give the constants values."
        )
    placeholders = {entry: sp.Dummy() for row in V for entry in row if entry != 0}
    pattern = sp.Matrix(V).xreplace(placeholders)
    return (pattern.adjugate() / pattern.det()).xreplace({symbol: entry for entry, symbol in placeholders.items()})


def build_unsimplified_variance(V: Rows, J: Rows) -> Rows:
    """Return V⁻¹JV⁻ᵀ, for entries that are too large to cancel."""
    inverse = build_unsimplified_inverse(V)
    return (inverse * sp.Matrix(J) * inverse.T).tolist()
