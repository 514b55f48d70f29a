"""The empirical influence function of an estimator whose ψ is a kernel of several rows.

It is the degree times the projection: for each row, the mean of −V⁻¹ψ over the subsets that contain the row. Each
`compute_…_projection` returns that for one replicate, as parameters × rows.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import override

import numpy as np

from symm._estimation.covariance.sandwich import CovarianceEstimator
from symm._estimation.objectives.kernel_means import sum_by_row
from symm._estimation.solvers.monotone_root import MonotoneEquation
from symm._numerics.numpy_eval import Array

MIN_RELATIVE_WIDTH = 1e-9  # a narrower interval is one jump of the mean, which has no slope


@dataclass(frozen=True)
class UProcessCovariance(CovarianceEstimator):
    """The covariance from Hoeffding's projection."""

    degree: int
    projection_functions: Sequence[Callable[[], Array]]  # one for each replicate

    @override
    def compute_influence(self) -> Array:
        return self.degree * np.array([compute_projection() for compute_projection in self.projection_functions])


def compute_linear_projection(intercepts: Array, slopes: Array | np.float64, theta: float) -> Array:
    """Return the projection of ψ = intercept + slope·θ, from the row means of the two kernels."""
    return (-(intercepts + theta * slopes) / slopes.mean())[None]


def compute_monotone_projection(equation: MonotoneEquation, columns: Sequence[Array], theta: float) -> Array:
    """Return the projection at the root `theta`. V⁻¹ is a difference quotient of the inverse of the mean of ψ."""
    scores = equation.kernel.compute_row_means(columns, theta)
    rate = len(scores) ** (-1 / 3)
    level = min(scores.std() * rate, equation.max_level / 2)
    tolerance = 1e-3 * equation.scale * rate
    width = equation.solve_for_level(level, tolerance) - equation.solve_for_level(-level, tolerance)
    inverse_slope = width / (2 * level) if abs(width) > MIN_RELATIVE_WIDTH * equation.scale else np.nan
    return -(scores - scores.mean())[None] * inverse_slope


def compute_enumerated_projection(subset_covariance: CovarianceEstimator, subsets: Array, row_count: int) -> Array:
    """Return the projection from the influence function of a fit that has one row for each of `subsets`."""
    subset_influence = subset_covariance.compute_influence()[0]
    means = np.array([sum_by_row(subsets, values, row_count) for values in subset_influence]) * row_count / subsets.size
    return means - means.mean(1, keepdims=True)
