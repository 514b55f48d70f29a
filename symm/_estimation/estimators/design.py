"""The design matrix of an index, in coordinates that do not depend on the units or offsets of the data."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from symm._estimation.solvers.solution import Box
from symm._estimation.tables.sample import RowSelector, iter_row_blocks, select_spaced_rows
from symm._numerics.numpy_eval import Array

SCALING_ROW_COUNT = 300  # for the centres and scales of the columns
# A design within these limits is not whitened.
MIN_EIGENVALUE_RATIO = 1e-3
MIN_COLUMN_NORM = 0.05
MAX_COLUMN_NORM = 20
MIN_SINGULAR_VALUE_RATIO = 1e-11  # below this, the columns are collinear

type Column = Any  # a number, replicates × rows, or replicates × rows × coordinates


class Design(NamedTuple):
    """The index offset + βᵀ`matrix` in standardised coefficients β, of which the parameters are θ = `transform`·β."""

    matrix: Array | None  # replicates × coefficients × rows; None for a lone intercept
    transform: Array
    is_identified: Array | None = None  # for each replicate; None if all are well conditioned

    def to_params(self, beta: Array) -> Array:
        """Return θ for the coefficients `beta`."""
        return (self.transform @ beta[..., None])[..., 0]

    def to_coefficients(self, theta: Array) -> Array:
        """Return β for the parameters `theta`."""
        if self.matrix is None:
            return theta / self.transform[:, 0]
        return np.linalg.solve(self.transform, theta[..., None])[..., 0]

    def to_coefficient_box(self, box: Box) -> Box:
        """Return each replicate's bounds on β for the bounds `box` on θ. The transform must be diagonal."""
        diagonal = np.diagonal(self.transform, axis1=1, axis2=2)
        ends = box.lower / diagonal, box.upper / diagonal
        return Box(np.minimum(*ends), np.maximum(*ends))


def count_coordinates(column: Column) -> int:
    """Return the number of coefficients that multiply `column`."""
    return column.shape[2] if np.ndim(column) == 3 else 1


def build_design(columns: Sequence[Column], shape: tuple[int, ...], *, is_diagonal: bool) -> Design:
    """Centre, scale and if necessary whiten `columns`, for a sample of this `shape`.

    If `is_diagonal`, the columns are only scaled, so that a bound on a parameter stays a bound on one coefficient.
    """
    replicate_count, n = shape
    if len(columns) == 1 and np.ndim(columns[0]) == 0:
        return Design(None, np.array([[[1 / columns[0]]]]).repeat(replicate_count, 0))
    p = sum(map(count_coordinates, columns))
    subsample = np.empty((replicate_count, p, min(n, SCALING_ROW_COUNT)))
    _copy_rows(columns, select_spaced_rows(n, SCALING_ROW_COUNT), subsample)

    transform = np.broadcast_to(np.eye(p), (replicate_count, p, p)).copy()
    centers = np.zeros((replicate_count, p))
    means = subsample.mean(2)
    intercept_index = None if is_diagonal else _find_intercept(columns, subsample, means)
    if intercept_index is not None:  # subtracting the centres is exact, unlike a product with a whitening matrix
        centers = means * (np.arange(p) != intercept_index)
        transform[:, intercept_index] -= centers / means[:, intercept_index, None]
    scales = np.abs(subsample - centers[..., None]).mean(2)
    scales = np.where(scales > 0, scales, 1)
    transform /= scales[:, None]

    matrix = np.empty((replicate_count, p, n))
    gram = np.zeros((replicate_count, p, p))
    for rows in iter_row_blocks(replicate_count * p, n):
        block = matrix[..., rows]
        _copy_rows(columns, rows, block)
        block -= centers[..., None]
        block /= scales[..., None]
        gram += block @ block.mT
    return _whiten_design(matrix, transform, gram / n, is_diagonal)


def _copy_rows(columns: Sequence[Column], rows: RowSelector, destination: Array) -> None:
    """Write `rows` of `columns` into `destination` (replicates × coefficients × rows)."""
    start = 0
    for column in columns:
        end = start + count_coordinates(column)
        match np.ndim(column):
            case 0:
                destination[:, start] = column
            case 2:
                destination[:, start] = column[:, rows]
            case _:
                destination[:, start:end] = column[:, rows].mT
        start = end


def _find_intercept(columns: Sequence[Column], subsample: Array, means: Array) -> int | None:
    """Return the first coefficient whose column is a nonzero constant. Only the candidates in `subsample` are read."""
    is_candidate = (np.ptp(subsample, axis=2) == 0).all(0) & (means != 0).all(0)
    return next((index for index in np.flatnonzero(is_candidate).tolist() if _is_constant(columns, index)), None)


def _is_constant(columns: Sequence[Column], coefficient_index: int) -> bool:
    for column in columns:
        if coefficient_index < count_coordinates(column):
            break
        coefficient_index -= count_coordinates(column)
    values = column[..., coefficient_index] if np.ndim(column) == 3 else column
    return np.ndim(values) == 0 or bool((values == values[:, :1]).all())


def _whiten_design(matrix: Array, transform: Array, gram: Array, is_diagonal: bool) -> Design:
    """Return the design, with orthonormal columns if `gram` is ill conditioned."""
    _, p, n = matrix.shape
    norms = np.sqrt(np.diagonal(gram, axis1=1, axis2=2))
    norms = np.where(norms > 0, norms, 1)
    eigenvalues = np.linalg.eigvalsh(np.nan_to_num(gram / norms[..., None] / norms[:, None]))
    is_well_conditioned = (eigenvalues[:, 0] > MIN_EIGENVALUE_RATIO * eigenvalues[:, -1]).all()
    if is_well_conditioned and norms.min() > MIN_COLUMN_NORM and norms.max() < MAX_COLUMN_NORM:
        return Design(matrix, transform)

    triangle = np.linalg.qr((matrix / norms[..., None]).mT, mode="r") / np.sqrt(n)
    _, singular_values, axes = np.linalg.svd(np.nan_to_num(triangle))
    is_identified = (singular_values[:, -1] > MIN_SINGULAR_VALUE_RATIO * singular_values[:, 0]) & (n >= p)
    if not is_identified.any():
        return Design(matrix, transform, is_identified)
    whitening = np.eye(p) if is_diagonal else axes / np.where(is_identified[:, None], singular_values, 1)[..., None]
    whitening = whitening / norms[:, None]
    return Design(whitening @ matrix, transform @ whitening.mT, is_identified)
