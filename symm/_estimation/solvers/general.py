"""Newton's method for a general criterion, with continuation in the bandwidth of the ramps if ψ has jumps."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from symm._estimation.objectives.general import GeneralObjective
from symm._estimation.objectives.local_model import LocalModel
from symm._estimation.solvers.newton import Merit, ScaleFunction, solve_newton
from symm._estimation.solvers.solution import Box, Solution, Status
from symm._estimation.tables.sample import ReplicateIndices, select_replicates
from symm._numerics.numpy_eval import MIN_DIVISOR, Array

BANDWIDTH_RATIO = 4.0  # between consecutive stages
MIN_RELATIVE_BANDWIDTH = 1e-10  # for a single fit
BANDWIDTH_ROW_COUNT = 500  # for the initial bandwidths
WARM_UP_COUNT = 2
WARM_UP_TOLERANCE = 1e-3
STAGE_TOLERANCE = 1e-7
MAX_STAGE_STEP_COUNT = 60
RELIABLE_BAND_ROW_COUNT = 64  # with more rows in the band, a failure is not due to the discreteness of ψ
WIDE_HESSIAN_WEIGHT = 1e-3


@dataclass(frozen=True)
class GeneralSolver:
    """Solves `objective` from several starts at once."""

    objective: GeneralObjective
    replicate_indices: Array  # the replicate of each start
    compute_scale: ScaleFunction
    merit: Merit
    box: Box | None  # starts × parameters

    def solve_from(self, starts: Array, *, is_warm_start: bool = False) -> Solution:
        """Return the solution from each of `starts`. A warm start is already near it, and skips the widest ramps."""
        if not self.objective.criterion.has_jumps:
            return solve_newton(self._compute_model, starts, self.compute_scale, self.merit, self.box)
        if is_warm_start:
            return self._solve_by_continuation(starts, first_stage=2)
        for _ in range(WARM_UP_COUNT):
            starts = self._solve_with_ramps(starts, self._estimate_bandwidths(starts), WARM_UP_TOLERANCE).theta
        return self._solve_by_continuation(starts, first_stage=1)

    def _compute_model(self, theta: Array, indices: ReplicateIndices, bandwidths: Sequence[Array] = ()) -> LocalModel:
        return self.objective.compute_local_model(
            theta,
            select_replicates(self.replicate_indices, indices),
            [select_replicates(bandwidth, indices) for bandwidth in bandwidths],
        )

    def _estimate_bandwidths(self, theta: Array) -> list[Array]:
        """Return, for each switch, a positive bandwidth whose band at `theta` has about half of the rows."""
        sample = self.objective.sample.select_replicates(self.replicate_indices).select_subsample(BANDWIDTH_ROW_COUNT)
        distances = map(np.abs, self.objective.criterion.compute_switches(sample, theta))
        return [
            np.median(distance, 1, keepdims=True) + 0.01 * np.quantile(distance, 0.9, 1, keepdims=True) + MIN_DIVISOR
            for distance in distances
        ]

    def _solve_with_ramps(
        self,
        starts: Array,
        bandwidths: Sequence[Array],
        tolerance: float,
        shrinkage: float = 1.0,
        wide_hessian: Array | None = None,
    ) -> Solution:
        """Solve with `bandwidths` and the scale of the steps both multiplied by `shrinkage`."""
        bandwidths = [shrinkage * bandwidth for bandwidth in bandwidths]

        def compute_model(theta: Array, indices: ReplicateIndices) -> LocalModel:
            model = self._compute_model(theta, indices, bandwidths)
            if wide_hessian is None:
                return model
            # If no row is in the narrow band, the Hessian of the wide band still gives a direction.
            regularization = WIDE_HESSIAN_WEIGHT * select_replicates(wide_hessian, indices)
            return model._replace(hessian=model.hessian + regularization)

        def compute_scale(theta: Array, indices: ReplicateIndices) -> Array:
            return self.compute_scale(theta, indices) * shrinkage

        return solve_newton(compute_model, starts, compute_scale, self.merit, self.box, tolerance, MAX_STAGE_STEP_COUNT)

    def _solve_by_continuation(self, starts: Array, first_stage: int) -> Solution:
        """Narrow the ramps in stages, each of which starts from an extrapolation of the previous two solutions."""
        replicate_count, n = self.objective.sample.shape
        bandwidths = self._estimate_bandwidths(starts)
        wide_hessian = self._compute_model(starts, None, bandwidths).hessian
        min_shrinkage = MIN_RELATIVE_BANDWIDTH if replicate_count == 1 else 4 / n
        last_stage = max(int(-np.log(min_shrinkage) / np.log(BANDWIDTH_RATIO)) + 1, 2)

        solution = self._solve_with_ramps(
            starts, bandwidths, STAGE_TOLERANCE, BANDWIDTH_RATIO**-first_stage, wide_hessian
        )
        previous_theta = solution.theta
        for stage in range(first_stage + 1, last_stage + 1):
            shrinkage = BANDWIDTH_RATIO**-stage
            prediction = solution.theta + (solution.theta - previous_theta) / BANDWIDTH_RATIO
            attempt = self._solve_with_ramps(prediction, bandwidths, STAGE_TOLERANCE, shrinkage, wide_hessian)
            # A step function need not have an exact root, so a failure in a narrow band keeps the previous solution.
            theta = np.where((attempt.status == Status.SOLVED)[:, None], attempt.theta, solution.theta)
            is_reliable = shrinkage * n > RELIABLE_BAND_ROW_COUNT
            status = attempt.status if is_reliable else np.minimum(attempt.status, solution.status)
            previous_theta = solution.theta
            solution = Solution(theta, status, attempt.local_model)
        return solution
