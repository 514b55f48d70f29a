"""The sandwich of a single-index loss."""

from typing import override

import numpy as np

from symm._estimation.covariance.bandwidth import estimate_bandwidth
from symm._estimation.covariance.sandwich import Sandwich, invert_matrices
from symm._estimation.objectives.local_model import LocalModel
from symm._estimation.objectives.single_index import IndexObjective
from symm._estimation.tables.sample import compute_mean_outer_product
from symm._numerics.numpy_eval import Array

MIN_RELATIVE_BANDWIDTH = 1e-9  # a narrower band contains only ties, which have no density


class IndexSandwich(Sandwich):
    """The sandwich of θ = `transform`·β at the minimiser `beta` of `objective`.

    `local_model` is the solver's last evaluation, or None for a piecewise-linear loss.
    """

    def __init__(
        self, objective: IndexObjective, beta: Array, local_model: LocalModel | None, transform: Array
    ) -> None:
        super().__init__(objective.row_count)
        self._objective = objective
        self._beta = beta
        self._local_model = local_model
        self._transform = transform

    @override
    def compute_bread(self) -> Array:
        if self._local_model is None:
            return self._transform @ invert_matrices(estimate_kink_curvature(self._objective, self._beta))
        return self._transform @ invert_matrices(self._local_model.hessian)

    @override
    def compute_meat(self) -> Array:
        if self._local_model is not None and self._objective.X is None:
            return self._local_model.noise[..., None] ** 2  # saves a pass over the rows
        score_blocks = (block.compute_scores(self._beta) for block in self._objective.blocks)
        return compute_mean_outer_product(score_blocks, self.row_count)

    @override
    def compute_scores(self) -> Array:
        return self._objective.compute_scores(self._beta)


def estimate_kink_curvature(objective: IndexObjective, beta: Array) -> Array:
    """Return Powell's estimate of V for a piecewise-linear loss, which allows each row its own density at the kinks."""
    p = objective.coefficient_count
    index = objective.compute_index(beta)
    curvature = np.zeros((len(beta), p, p))
    for kink in objective.evaluate_kinks():
        distances = np.abs(index - kink.location)
        bandwidth = estimate_bandwidth(index - kink.location, p)
        is_inside = (distances <= bandwidth) & (bandwidth > MIN_RELATIVE_BANDWIDTH * distances.mean(1, keepdims=True))
        inside_count = is_inside.sum(1, keepdims=True)
        # The fit interpolates p rows, which say nothing about the density.
        density = is_inside * kink.jump * ((inside_count - p) / inside_count / (2 * bandwidth * objective.row_count))
        X = objective.X
        if len(beta) == 1:  # only the rows in the band contribute
            rows = np.flatnonzero(is_inside[0])
            density = density[:, rows]
            X = None if X is None else X[..., rows]
        curvature += density.sum(1)[:, None, None] if X is None else (X * density[:, None]) @ X.mT
    return curvature
