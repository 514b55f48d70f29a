"""The types that all solvers share."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from symm._estimation.objectives.local_model import LocalModel
from symm._numerics.numpy_eval import Array


class Status(IntEnum):
    """The outcome of a solver for one replicate. Only success is 0, so `status.any()` tests for a failure."""

    SOLVED = 0
    NOT_CONVERGED = 1
    NO_MINIMUM = 2
    UNIDENTIFIED = 3


class Box(NamedTuple):
    """Bounds on each coordinate, which may be infinite."""

    lower: Array
    upper: Array

    def select_replicates(self, selector: Array) -> Box:
        """Return the bounds of the replicates that `selector` indexes or masks."""
        return Box(self.lower[selector], self.upper[selector])


def create_box(lower: Array, upper: Array) -> Box | None:
    """Return the box with these bounds, or None if all are infinite."""
    return Box(lower, upper) if np.isfinite(lower).any() or np.isfinite(upper).any() else None


def clip_to_box(theta: Array, box: Box | None) -> Array:
    """Return the point of `box` that is nearest to `theta`."""
    return theta if box is None else np.clip(theta, box.lower, box.upper)


class Solution[Model: LocalModel | None = LocalModel](NamedTuple):
    """The result of a solver, with one entry for each replicate or start."""

    theta: Array
    status: Array
    local_model: Model  # at the last iterate, or None if the solver uses no derivatives


def select_best_starts(solution: Solution, costs: Array, start_count: int) -> Solution:
    """Return each replicate's solved entry of least cost. A replicate has `start_count` consecutive entries."""
    is_valid = (solution.status == Status.SOLVED) & ~np.isnan(costs)
    costs = np.where(is_valid, costs, np.inf).reshape(-1, start_count)
    indices = np.arange(len(costs)) * start_count + costs.argmin(1)
    return Solution(solution.theta[indices], solution.status[indices], solution.local_model.select_replicates(indices))
