"""A search from several starts for a differentiable loss of a residual that is not convex."""

from functools import partial
from typing import NamedTuple

import numpy as np

from symm._estimation.objectives.single_index import IndexObjective
from symm._estimation.solvers.interior_point import HingeProblem, solve_interior_point
from symm._estimation.solvers.newton import Merit, create_constant_scale, solve_newton
from symm._estimation.solvers.single_index.start_values import (
    ROWS_PER_COEFFICIENT,
    estimate_start,
    solve_least_squares,
)
from symm._estimation.solvers.solution import Box, Solution, select_best_starts
from symm._estimation.tables.sample import BLOCK_VALUE_COUNT
from symm._numerics.numpy_eval import Array

SEARCH_ROW_COUNT = 2000  # plus `ROWS_PER_COEFFICIENT` for each coefficient
MAX_LOCAL_MINIMUM_COUNT = 4  # that are refined on all rows
MEDIAN_REGRESSION_TOLERANCE = 1e-3


class _SearchEffort(NamedTuple):
    quantile_count: int  # candidates for a location
    subset_count: int  # candidates for a regression
    start_count: int  # candidates from which Newton's method descends


SINGLE_FIT_EFFORT = _SearchEffort(quantile_count=200, subset_count=500, start_count=12)
SIMULATION_EFFORT = _SearchEffort(quantile_count=11, subset_count=12, start_count=2)


def minimize_nonconvex(objective: IndexObjective, start: Array | None, box: Box | None) -> Solution:
    """Rank exact fits of a few rows by their loss on a subsample, and descend from the best ones and from `start`."""
    subsample = objective.select_subsample(SEARCH_ROW_COUNT + ROWS_PER_COEFFICIENT * objective.coefficient_count)
    default_start, scale = estimate_start(objective)
    starts = _select_starts(subsample, default_start, box)
    if start is not None:
        starts = np.concatenate([starts, start[:, None]], 1)
    start_count = starts.shape[1]
    replicate_indices = np.repeat(np.arange(objective.replicate_count), start_count)
    minima = _find_local_minima(
        subsample.select_replicates(replicate_indices),
        starts.reshape(-1, objective.coefficient_count),
        scale[replicate_indices],
        box and box.select_replicates(replicate_indices),
    )
    is_subsampled = subsample.row_count < objective.row_count
    if is_subsampled and objective.replicate_count == 1:
        return _refine_distinct_minima(objective, minima.theta, scale, box)
    best = select_best_starts(minima, minima.local_model.value, start_count)
    return _find_local_minima(objective, best.theta, scale, box) if is_subsampled else best


def _find_local_minima(objective: IndexObjective, starts: Array, scale: Array, box: Box | None) -> Solution:
    compute_model = partial(objective.compute_local_model, include_value=True)
    return solve_newton(compute_model, starts, create_constant_scale(scale), Merit.VALUE, box)


def _refine_distinct_minima(objective: IndexObjective, minima: Array, scale: Array, box: Box | None) -> Solution:
    """Compare the distinct `minima` of a subsample on all rows, because the subsample may rank them wrongly."""
    _, indices = np.unique(np.round(minima / scale, 4), axis=0, return_index=True)
    starts = minima[indices[:MAX_LOCAL_MINIMUM_COUNT]]
    solutions = [_find_local_minima(objective, start[None], scale, box) for start in starts]
    return min(solutions, key=lambda solution: (solution.status.sum(), solution.local_model.value.sum()))


def _select_starts(objective: IndexObjective, default_start: Array, box: Box | None) -> Array:
    """Return the candidates of least loss, as replicates × starts × coefficients."""
    is_single_fit = objective.replicate_count == 1
    effort = SINGLE_FIT_EFFORT if is_single_fit else SIMULATION_EFFORT
    if objective.X is None:
        count = min(objective.row_count, effort.quantile_count) if is_single_fit else effort.quantile_count
        exact_fits = _list_location_candidates(objective.offset, count)
    else:
        exact_fits = _list_regression_candidates(objective.X, objective.offset, default_start, effort.subset_count)
    candidates = np.stack([default_start, *exact_fits], 1)
    if box is not None:
        candidates = np.clip(candidates, box.lower[:, None], box.upper[:, None])
    ranking = np.argsort(np.nan_to_num(_sum_candidate_losses(objective, candidates), nan=np.inf), 1)
    return np.take_along_axis(candidates, ranking[:, : effort.start_count, None], 1)


def _list_location_candidates(offset: Array, count: int) -> list[Array]:
    """Return the locations that fit `count` evenly spaced order statistics."""
    ranks = np.linspace(0, offset.shape[1] - 1, count).astype(int)
    return list(-np.sort(offset, 1)[:, ranks, None].swapaxes(0, 1))


def _list_regression_candidates(X: Array, offset: Array, default_start: Array, subset_count: int) -> list[Array]:
    """Return the exact fits of `subset_count` random subsets of rows, and the median regression."""
    _, p, n = X.shape
    rng = np.random.default_rng(0)
    subsets = (rng.choice(n, p, replace=n < p) for _ in range(subset_count))
    exact_fits = [solve_least_squares(X[..., rows], offset[..., rows]) for rows in subsets]
    halves = np.full_like(offset, 0.5)
    median_problem = HingeProblem(offset, X, 2 * halves, -(X @ halves[..., None])[..., 0])
    return [*exact_fits, solve_interior_point(median_problem, default_start, MEDIAN_REGRESSION_TOLERANCE).theta]


def _sum_candidate_losses(objective: IndexObjective, candidates: Array) -> Array:
    """Return the total loss of each candidate, as replicates × candidates."""
    if objective.replicate_count == 1:  # a batch of candidates broadcasts against the one replicate
        batches = np.array_split(candidates[0], 1 + candidates.shape[1] * objective.row_count // BLOCK_VALUE_COUNT)
    else:
        batches = list(candidates.swapaxes(0, 1))
    losses = np.concatenate([objective.sum_losses(objective.compute_index(batch)) for batch in batches])
    return losses.reshape(-1, objective.replicate_count).T
