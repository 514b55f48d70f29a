"""The mean of a single-index loss, which needs only matrix products."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from symm._estimation.codegen.outer_function import OuterFunction
from symm._estimation.objectives.local_model import LocalModel
from symm._estimation.tables.sample import (
    ReplicateIndices,
    RowSelector,
    apply_weights,
    iter_row_blocks,
    select_spaced_rows,
    sum_rows,
)
from symm._numerics.numpy_eval import Array, evaluate_array, evaluate_constant


class Kink(NamedTuple):
    """A point at which the slope of the loss jumps."""

    location: float
    jump: Any  # a number, or replicates × rows; it includes the row weights


class IndexObjective:
    """The mean of ρ(offset + βᵀX) over the rows.

    Attributes
    ----------
    offset : Array
        Replicates × rows.
    X : Array or None
        Replicates × coefficients × rows. It is None for a location, whose index is offset + β.
    extra_columns : list of Array
        The values of `outer.extra_variables`.
    """

    def __init__(
        self, outer: OuterFunction, offset: Array, X: Array | None, extra_columns: list[Array], weights: Array | None
    ) -> None:
        self.outer = outer
        self.offset = offset
        self.X = X
        self.extra_columns = extra_columns
        self.weights = weights
        self.replicate_count, self.row_count = offset.shape
        self.coefficient_count = 1 if X is None else X.shape[1]

    def _select_entries(self, key: Any) -> IndexObjective:
        X = None if self.X is None else self.X[key]
        weights = None if self.weights is None else self.weights[key]
        return IndexObjective(self.outer, self.offset[key], X, [column[key] for column in self.extra_columns], weights)

    def select_replicates(self, indices: ReplicateIndices) -> IndexObjective:
        """Return the objective of the replicates at `indices`."""
        return self if indices is None else self._select_entries(indices)

    def select_rows(self, rows: RowSelector) -> IndexObjective:
        """Return the objective of `rows` in each replicate."""
        return self._select_entries((..., rows))

    def select_subsample(self, max_row_count: int) -> IndexObjective:
        """Return the objective of at most `max_row_count` rows that are spread over the sample."""
        return self.select_rows(select_spaced_rows(self.row_count, max_row_count))

    @cached_property
    def blocks(self) -> list[IndexObjective]:
        """The objectives of consecutive blocks of rows that fit in the cache."""
        values_per_row = self.replicate_count * (1 + self.coefficient_count // 4)
        slices = list(iter_row_blocks(values_per_row, self.row_count))
        return [self] if len(slices) == 1 else [self.select_rows(rows) for rows in slices]

    def compute_index(self, beta: Array) -> Array:
        """Return the index of each row at `beta` (replicates × coefficients)."""
        return self.offset + (beta if self.X is None else (beta[:, None] @ self.X)[:, 0])

    def sum_losses(self, index: Array) -> Array:
        """Return each replicate's sum of the weighted losses at `index`."""
        losses = self.outer.loss_program.run(index, *self.extra_columns)[0]
        return sum_rows(apply_weights(losses, self.weights), index.shape)

    def compute_local_model(
        self, beta: Array, replicate_indices: ReplicateIndices = None, *, include_value: bool = False
    ) -> LocalModel:
        """Return the means at each point of `beta` over the corresponding replicate of `replicate_indices`."""
        value: Any = 0.0
        gradient = hessian = squared_slope = value
        for block in self.blocks:
            block = block.select_replicates(replicate_indices)
            X = block.X
            index = block.compute_index(beta)
            slope, curvature = self.outer.derivative_program.run(index, *block.extra_columns)
            if block.weights is not None:
                slope = slope * block.weights
                curvature = curvature * block.weights
            if X is None:
                gradient = gradient + np.add.reduce(slope, 1)[:, None]
                hessian = hessian + sum_rows(curvature, index.shape)[:, None, None]
            else:
                gradient = gradient + (X @ slope[..., None])[..., 0]
                hessian = hessian + (X * (curvature[:, None] if np.ndim(curvature) else curvature)) @ X.mT
            squared_slope = squared_slope + np.vecdot(slope, slope)
            if include_value:
                value = value + block.sum_losses(index)
        n = self.row_count
        return LocalModel(
            value / n if include_value else None,
            gradient * (self.outer.slope_factor / n),
            hessian * (self.outer.curvature_factor / n),
            np.sqrt(squared_slope * (self.outer.slope_factor**2 / n))[:, None],
        )

    def compute_scores(self, beta: Array) -> Array:
        """Return the weighted ψ at `beta`, as replicates × coefficients × rows."""
        program = self.outer.derivative_program
        slope = self.outer.slope_factor * program.run(self.compute_index(beta), *self.extra_columns)[0]
        slope = apply_weights(slope, self.weights)[:, None]
        return slope if self.X is None else self.X * slope

    def evaluate_left_slope(self) -> Any:
        """Return the weighted slope of a piecewise-linear loss to the left of its kinks."""
        return self._evaluate_weighted(self.outer.left_slope)

    def evaluate_kinks(self) -> list[Kink]:
        """Return the kinks of the loss, with the weighted jump of the slope in each row."""
        return [
            Kink(float(evaluate_constant(location)), self._evaluate_weighted(jump))
            for location, jump in self.outer.kinks.items()
        ]

    def _evaluate_weighted(self, expr: Any) -> Any:
        columns = dict(zip(self.outer.extra_variables, self.extra_columns, strict=True))
        return evaluate_array(expr, columns) * (1.0 if self.weights is None else self.weights)
