"""The exact minimum of a sum of hinges, with Portnoy and Koenker's preprocessing for many rows.

A pilot estimate predicts the signs of most residuals. Those hinges are linear near the minimum, so they are pooled
into the linear term, and only a band of rows near their kinks remains.
"""

from typing import NamedTuple

import numpy as np

from symm._estimation.solvers.interior_point import (
    DUAL_FRACTION_RANGE,
    HingeProblem,
    HingeSolution,
    solve_interior_point,
)
from symm._estimation.solvers.solution import Status
from symm._estimation.tables.sample import select_spaced_rows
from symm._numerics.numpy_eval import MIN_DIVISOR, Array

REPLICATE_TOLERANCE = 1e-9  # for a simulation, which needs no exact vertex
PILOT_TOLERANCE = 2e-2
WIDE_BAND_TOLERANCE = 1e-2
NARROW_BAND_TOLERANCE = 1e-10
MAX_BAND_EXTENSION_COUNT = 4


class _Band(NamedTuple):
    """A partition of the rows of one replicate."""

    is_inside: Array
    is_positive: Array  # the predicted sign of each residual


def minimize_hinges(problem: HingeProblem, start: Array, constraint_count: int = 0) -> tuple[Array, Array]:
    """Return the minimiser of `problem` and the status. The last `constraint_count` hinges are never pooled."""
    replicate_count, p, n = problem.design.shape
    if replicate_count > 1:
        solution = solve_interior_point(problem, start, REPLICATE_TOLERANCE)
        return solution.theta, solution.status
    pilot_size = int(0.45 * (n * p) ** (2 / 3)) + 200
    if 4 * pilot_size < n:
        theta = _minimize_with_pooling(problem, start, pilot_size, constraint_count)
        if theta is not None:
            return theta, np.array([Status.SOLVED])
    theta, status, _, _ = solve_interior_point(problem, start)
    return (_round_to_vertex(problem, theta) if status[0] == Status.SOLVED else theta), status


def _minimize_with_pooling(problem: HingeProblem, start: Array, pilot_size: int, constraint_count: int) -> Array | None:
    """Return the minimiser, or None if no band of fewer than all rows determines it."""
    _, p, n = problem.design.shape
    pilot = _solve_pilot(problem, start, pilot_size, constraint_count)
    if pilot.status[0] != Status.SOLVED:
        return None
    row_norms = np.sqrt(np.einsum("pn,pn->n", problem.design[0], problem.design[0]) + MIN_DIVISOR)
    theta, band_size = pilot.theta, pilot_size
    while 2 * band_size < n:
        # An approximate solution in a wide band locates a narrow band for the exact one.
        wide_band = _find_band(problem, theta, row_norms, 2 * band_size, constraint_count)
        approximation = solve_interior_point(_pool_rows(problem, wide_band), theta, WIDE_BAND_TOLERANCE)
        if approximation.status[0] == Status.SOLVED:
            theta = approximation.theta
            narrow_band = _find_band(problem, theta, row_norms, band_size // 2 + 10 * p, constraint_count)
            if (minimizer := _solve_in_band(problem, theta, narrow_band)) is not None:
                return minimizer
        band_size *= 2
    return None


def _solve_pilot(problem: HingeProblem, start: Array, size: int, constraint_count: int) -> HingeSolution:
    """Solve approximately on `size` rows, reweighted to represent all, and the constraints."""
    n = problem.design.shape[2]
    data_count = n - constraint_count
    column_sums = (problem.design[..., :data_count] @ problem.weights[:, :data_count, None])[0]
    pilot = problem.select_rows(np.r_[select_spaced_rows(data_count, size), data_count:n])
    pilot.weights[:, :size] *= data_count / size
    # The subsample gets a linear term of its own, whose sampling error cancels that of its hinges.
    dual_fraction = np.linalg.lstsq(column_sums, -problem.linear_term[0])[0].clip(*DUAL_FRACTION_RANGE)
    correction = dual_fraction * (column_sums - pilot.design[..., :size] @ pilot.weights[:, :size, None])[..., 0]
    return solve_interior_point(pilot._replace(linear_term=problem.linear_term + correction), start, PILOT_TOLERANCE)


def _find_band(problem: HingeProblem, theta: Array, row_norms: Array, size: int, constraint_count: int) -> _Band:
    """Return the band of the constraints and the `size` rows whose kinks are nearest to `theta`."""
    residuals = problem.compute_residuals(theta)[0]
    distances = np.abs(residuals) / row_norms
    rank = min(size, len(residuals) - 1)
    is_inside = distances <= np.partition(distances, rank)[rank]
    is_inside[len(residuals) - constraint_count :] = True
    return _Band(is_inside, residuals > 0)


def _pool_rows(problem: HingeProblem, band: _Band) -> HingeProblem:
    """Return the problem with the hinges outside `band` replaced by their predicted linear pieces."""
    pooled_weights = problem.weights * (band.is_positive & ~band.is_inside)
    pooled_term = (problem.design @ pooled_weights[..., None])[..., 0]
    return problem.select_rows(np.flatnonzero(band.is_inside))._replace(linear_term=problem.linear_term + pooled_term)


def _solve_in_band(problem: HingeProblem, start: Array, band: _Band) -> Array | None:
    """Return the minimiser if every pooled row has its predicted sign there, after extending `band` by a few rows."""
    for _ in range(MAX_BAND_EXTENSION_COUNT):
        pooled_problem = _pool_rows(problem, band)
        solution = solve_interior_point(pooled_problem, start, NARROW_BAND_TOLERANCE)
        if solution.status[0] != Status.SOLVED:
            return None
        theta = _round_to_vertex(pooled_problem, solution.theta)
        is_mispredicted = ((problem.compute_residuals(theta)[0] > 0) != band.is_positive) & ~band.is_inside
        if not is_mispredicted.any():
            return theta
        if is_mispredicted.sum() > band.is_inside.sum():
            return None
        band = band._replace(is_inside=band.is_inside | is_mispredicted)
    return None


def _round_to_vertex(problem: HingeProblem, theta: Array) -> Array:
    """Return the vertex next to the almost optimal `theta`, unless its objective is larger."""
    residuals = problem.compute_residuals(theta)[0]
    p = theta.shape[1]
    nearest_rows = np.argpartition(np.abs(residuals), min(p, len(residuals)) - 1)[:p]
    vertex = theta - np.linalg.lstsq(problem.design[0][:, nearest_rows].T, residuals[nearest_rows])[0]
    value = problem.compute_value(theta)
    return vertex if problem.compute_value(vertex) <= value + 1e-14 * np.abs(value) else theta
