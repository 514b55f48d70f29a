"""The sandwich of a general loss or set of estimating equations."""

from typing import override

from symm._estimation.covariance.bandwidth import estimate_bandwidth
from symm._estimation.covariance.sandwich import Sandwich, invert_matrices
from symm._estimation.objectives.general import GeneralObjective
from symm._numerics.numpy_eval import Array


class GeneralSandwich(Sandwich):
    """The sandwich at the solution `theta` of `objective`. `hessian` is the solver's last evaluation of ∂ψ/∂θ."""

    def __init__(self, objective: GeneralObjective, theta: Array, hessian: Array) -> None:
        super().__init__(objective.sample.shape[1])
        self._objective = objective
        self._theta = theta
        self._hessian = hessian

    @override
    def compute_bread(self) -> Array:
        has_jumps = self._objective.criterion.has_jumps
        return invert_matrices(self._estimate_smoothed_curvature() if has_jumps else self._hessian)

    def _estimate_smoothed_curvature(self) -> Array:
        """Return V with each jump of ψ spread over a band. The solver's bands are too narrow to estimate a density."""
        switches = self._objective.criterion.compute_switches(self._objective.sample, self._theta)
        bandwidths = [estimate_bandwidth(switch, zero_count=1) for switch in switches]
        return self._objective.compute_local_model(self._theta, bandwidths=bandwidths).hessian

    @override
    def compute_meat(self) -> Array:
        return self._objective.compute_score_covariance(self._theta)

    @override
    def compute_scores(self) -> Array:
        return self._objective.criterion.compute_scores(self._objective.sample, self._theta)
