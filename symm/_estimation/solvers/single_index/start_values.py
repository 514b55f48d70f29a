"""A start and a scale for the coefficients of an index, from a few rows."""

import numpy as np

from symm._estimation.objectives.single_index import IndexObjective
from symm._numerics.numpy_eval import Array

LOCATION_ROW_COUNT = 33
ROWS_PER_COEFFICIENT = 100


def estimate_start(objective: IndexObjective) -> tuple[Array, Array]:
    """Return a start, which is the median for a location and least squares for a regression, and its scale."""
    shape = (objective.replicate_count, objective.coefficient_count)
    if objective.outer.extra_variables:  # the index is not a residual
        return np.zeros(shape), np.ones(shape)
    subsample = _select_start_rows(objective)
    if subsample.X is None:
        median, scale = _compute_median_and_scale(objective, subsample.offset, 0.0)
        return -median, scale
    beta = solve_least_squares(subsample.X, subsample.offset)
    _, scale = _compute_median_and_scale(objective, subsample.compute_index(beta), beta)
    return beta, np.broadcast_to(scale, shape)


def solve_least_squares(X: Array, offset: Array) -> Array:
    """Return the β that minimises ‖`offset` + βᵀ`X`‖² in each replicate, with a small ridge for a singular `X`."""
    return -np.linalg.solve(X @ X.mT + 1e-12 * np.eye(X.shape[1]), X @ offset[..., None])[..., 0]


def _select_start_rows(objective: IndexObjective) -> IndexObjective:
    if objective.row_count <= LOCATION_ROW_COUNT:
        return objective
    if objective.X is None:
        return objective.select_rows(slice(None, None, objective.row_count // LOCATION_ROW_COUNT))
    return objective.select_subsample(ROWS_PER_COEFFICIENT * objective.coefficient_count)


def _compute_median_and_scale(objective: IndexObjective, residuals: Array, beta: Array | float) -> tuple[Array, Array]:
    """Return the median and the interquartile range of `residuals`, or the range of all rows at `beta` if that is 0."""
    count = residuals.shape[1]
    ordered = np.sort(residuals, 1)
    median = ordered[:, count // 2, None]
    scale = ordered[:, 3 * count // 4, None] - ordered[:, count // 4, None]
    if not scale.all():
        full_range = np.ptp(objective.compute_index(beta + 0 * median), axis=1, keepdims=True)
        scale = np.where(scale > 0, scale, full_range + 1e-12 * np.abs(median) + 1e-100)
    return median, scale
