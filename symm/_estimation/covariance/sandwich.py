"""The interface of all covariance estimators, and the sandwich V⁻¹JV⁻ᵀ/n."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import override

import numpy as np

from symm._numerics.numpy_eval import MIN_DIVISOR, Array

MIN_RECIPROCAL_CONDITION = 1e-13  # below this, an equilibrated matrix counts as singular


class CovarianceEstimator(ABC):
    """The sampling error of estimates, computed on demand. The results are nan for a replicate whose V is singular."""

    @abstractmethod
    def compute_influence(self) -> Array:
        """Return the empirical influence function, as replicates × parameters × rows."""

    def compute_covariance(self) -> Array:
        """Return the covariance of the estimates, as replicates × parameters × parameters."""
        influence = self.compute_influence()
        return influence @ influence.mT / influence.shape[2] ** 2


class Sandwich(CovarianceEstimator):
    """The HC0 sandwich of an estimator whose ψ is a function of one row."""

    def __init__(self, row_count: int) -> None:
        self.row_count = row_count

    @abstractmethod
    def compute_bread(self) -> Array:
        """Return V⁻¹, where V is the derivative of the mean of ψ."""

    @abstractmethod
    def compute_meat(self) -> Array:
        """Return J, the mean of ψψᵀ."""

    @abstractmethod
    def compute_scores(self) -> Array:
        """Return ψ, as replicates × parameters × rows."""

    @cached_property
    def bread(self) -> Array:
        """The cached result of `compute_bread`."""
        return self.compute_bread()

    @override
    def compute_influence(self) -> Array:
        return -self.bread @ self.compute_scores()

    @override
    def compute_covariance(self) -> Array:
        return self.bread @ self.compute_meat() @ self.bread.mT / self.row_count


def invert_matrices(matrices: Array) -> Array:
    """Return the inverse of each of `matrices`, or nan for one that is singular after equilibration."""
    if matrices.shape[-1] == 1:
        return np.where(matrices == 0, np.nan, 1 / matrices)
    norms = np.sqrt(np.abs(np.diagonal(matrices, axis1=1, axis2=2)))
    norms = np.where(norms > 0, norms, 1)
    scaled = np.nan_to_num(matrices / norms[..., None] / norms[:, None], posinf=0, neginf=0)
    row_norms = np.abs(scaled).max(2, keepdims=True) + MIN_DIVISOR
    column_norms = np.abs(scaled / row_norms).max(1, keepdims=True) + MIN_DIVISOR
    left, singular_values, right = np.linalg.svd(scaled / row_norms / column_norms)
    is_significant = singular_values > MIN_RECIPROCAL_CONDITION * singular_values[:, :1]
    inverse = (right.mT / np.where(is_significant, singular_values, np.nan)[:, None]) @ left.mT
    return inverse / column_norms.mT / row_norms.mT / norms[..., None] / norms[:, None]
