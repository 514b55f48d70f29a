"""Columns of data with a leading axis of replicates."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
import sympy as sp

from symm._numerics.numpy_eval import Array

BLOCK_VALUE_COUNT = 24_000  # the number of values that stay in the processor's cache
_GOLDEN_RATIO_FRACTION = 0.6180339887498949

type RowSelector = Array | slice
type ReplicateIndices = Array | None  # None selects all replicates


class Sample(NamedTuple):
    """The values of the observed variables in one or more replicates."""

    columns: dict[sp.Symbol, Array]  # replicates × rows; a vector has its coordinates on a third axis
    weights: Array | None = None  # 1 × rows, with mean 1

    @property
    def shape(self) -> tuple[int, ...]:
        """The number of replicates and the number of rows."""
        return next(iter(self.columns.values())).shape[:2]

    def get_columns(self, variables: Iterable[sp.Symbol]) -> list[Array]:
        """Return the column of each of `variables`."""
        return [self.columns[variable] for variable in variables]

    def select_rows(self, rows: RowSelector) -> Sample:
        """Return the sample of `rows` in each replicate."""
        columns = {variable: column[:, rows] for variable, column in self.columns.items()}
        return Sample(columns, None if self.weights is None else self.weights[:, rows])

    def select_subsample(self, max_row_count: int) -> Sample:
        """Return at most `max_row_count` rows that are spread over the sample."""
        return self.select_rows(select_spaced_rows(self.shape[1], max_row_count))

    def select_replicates(self, indices: ReplicateIndices) -> Sample:
        """Return the replicates at `indices`. A single replicate is not repeated, because it broadcasts."""
        if indices is None or self.shape[0] == 1:
            return self
        return Sample({variable: column[indices] for variable, column in self.columns.items()}, self.weights)


def select_replicates(values: Array, indices: ReplicateIndices) -> Array:
    """Return the entries of `values` for the replicates at `indices`."""
    return values if indices is None else values[indices]


def select_spaced_rows(row_count: int, max_row_count: int) -> RowSelector:
    """Select at most `max_row_count` of `row_count` rows, spaced without a period that the data could share."""
    if row_count <= max_row_count:
        return slice(None)
    return np.sort((np.arange(max_row_count) * (_GOLDEN_RATIO_FRACTION * row_count) % row_count).astype(np.intp))


def iter_row_blocks(values_per_row: int, row_count: int, min_block_size: int = 2000) -> Iterator[slice]:
    """Partition `row_count` rows into blocks that fit in the cache, but have at least `min_block_size` rows."""
    block_size = max(BLOCK_VALUE_COUNT // values_per_row, min_block_size)
    return (slice(start, start + block_size) for start in range(0, row_count, block_size))


def apply_weights(values: Any, weights: Array | None) -> Any:
    """Return `values` times the row `weights`, without a copy if there are no weights."""
    return values if weights is None else values * weights


def sum_rows(values: Any, shape: tuple[int, ...]) -> Array:
    """Return each replicate's sum of `values`, which broadcast to `shape` (replicates × rows)."""
    replicate_count, row_count = shape
    if getattr(values, "shape", ())[-1:] != (row_count,):  # constant over the rows
        return np.broadcast_to(values, (replicate_count, 1))[:, 0] * float(row_count)
    is_boolean = values.dtype == bool
    if is_boolean and replicate_count == 1:
        return np.array([float(np.count_nonzero(values))])
    sums = np.add.reduce(values, -1, np.int32 if is_boolean else None)
    return sums if len(sums) == replicate_count else np.broadcast_to(sums, (replicate_count,))


def compute_mean_outer_product(blocks: Iterable[Array], row_count: int) -> Array:
    """Return the mean of vvᵀ over `row_count` rows v, which `blocks` hold as replicates × coordinates × rows."""
    total: Any = sum(block @ block.mT for block in blocks)
    return total / row_count
