"""The exact minimum of a convex piecewise-linear loss of an index."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from symm._estimation.objectives.single_index import IndexObjective, Kink
from symm._estimation.solvers.interior_point import MIN_HINGE_WEIGHT, HingeProblem
from symm._estimation.solvers.linear_program import minimize_hinges
from symm._estimation.solvers.single_index.start_values import estimate_start
from symm._estimation.solvers.solution import Box, Solution, clip_to_box
from symm._numerics.numpy_eval import Array


class _HingeBlock(NamedTuple):
    """Some rows of a `HingeProblem`."""

    offsets: Array
    design: Array
    weights: Array


def minimize_piecewise_linear(objective: IndexObjective, start: Array | None, box: Box | None) -> Solution[None]:
    """Minimise `objective` within `box`, by selection for a quantile and otherwise as a linear program.

    Neither method uses `start`.
    """
    left_slope = objective.evaluate_left_slope()
    kinks = objective.evaluate_kinks()
    if objective.X is None and _is_quantile_loss(left_slope, kinks):
        [kink] = kinks
        beta = compute_sample_quantile(kink.location - objective.offset, -left_slope / kink.jump)[:, None]
        return Solution(clip_to_box(beta, box), np.zeros(len(beta), int), None)
    origin, _ = estimate_start(objective)
    shape = objective.offset.shape
    X = np.ones((shape[0], 1, shape[1])) if objective.X is None else objective.X
    index = objective.compute_index(origin)
    loss_blocks = [
        _HingeBlock(index - kink.location, X, np.full(shape, np.maximum(kink.jump, MIN_HINGE_WEIGHT))) for kink in kinks
    ]
    bound_blocks = [] if box is None else list(_iter_bound_hinges(box, origin, X, loss_blocks, left_slope))
    linear_term = (X @ np.full(shape, left_slope)[..., None])[..., 0]
    problem = HingeProblem(*_concatenate_blocks(loss_blocks + bound_blocks), linear_term)
    displacement, status = minimize_hinges(problem, np.zeros_like(origin), len(bound_blocks))
    return Solution(clip_to_box(origin + displacement, box), status, None)


def _is_quantile_loss(left_slope: Any, kinks: Sequence[Kink]) -> bool:
    """Return whether the loss is the same in each row, and decreases to a single kink after which it increases."""
    if len(kinks) != 1 or np.ndim(left_slope) or np.ndim(kinks[0].jump):
        return False
    return bool(0 < -left_slope < kinks[0].jump)


def compute_sample_quantile(values: Array, level: float) -> Array:
    """Return the minimiser of the check loss at `level` in each replicate, or the midpoint of an interval of them."""
    n = values.shape[1]
    rank = level * n
    k = round(rank)
    if abs(rank - k) > 1e-9 * rank or not 0 < k < n:
        k = min(int(rank), n - 1)
        return np.partition(values, k, 1)[:, k]
    partitioned = np.partition(values, k, 1)
    return (partitioned[:, :k].max(1) + partitioned[:, k]) / 2


def _iter_bound_hinges(
    box: Box, origin: Array, X: Array, loss_blocks: Sequence[_HingeBlock], left_slope: Any
) -> Iterator[_HingeBlock]:
    """Yield one hinge for each finite bound. It is steeper than the loss can be, so it is an exact penalty."""
    replicate_count, p, _ = X.shape
    for direction, bounds in ((-1, box.lower), (1, box.upper)):
        for j in np.flatnonzero(np.isfinite(bounds[0])):
            hinge_slope = sum(np.vecdot(block.weights, np.abs(X[:, j])) for block in loss_blocks)
            weight = 2 * hinge_slope + 2 * np.abs(left_slope * X[:, j]).sum(1)
            normal = np.broadcast_to(direction * np.eye(p)[j, :, None], (replicate_count, p, 1))
            yield _HingeBlock(direction * (origin - bounds)[:, j, None], normal, weight[:, None])


def _concatenate_blocks(blocks: Sequence[_HingeBlock]) -> _HingeBlock:
    if len(blocks) == 1:
        return blocks[0]
    return _HingeBlock._make(np.concatenate(fields, -1) for fields in zip(*blocks, strict=True))
