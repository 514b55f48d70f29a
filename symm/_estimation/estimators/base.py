"""The interface of all estimators."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import sympy as sp

from symm._estimation.codegen.program import Program
from symm._estimation.covariance.sandwich import CovarianceEstimator
from symm._estimation.solvers.solution import Box
from symm._estimation.tables.sample import Sample, apply_weights, iter_row_blocks
from symm._numerics.numpy_eval import Array
from symm.errors import ModelError


class Estimates(NamedTuple):
    """The result of an estimator for each replicate of a sample."""

    theta: Array  # replicates × parameters
    status: Array
    covariance_estimator: CovarianceEstimator


class Estimator(ABC):
    """A compiled criterion. It holds no data, so one instance serves all samples.

    Attributes
    ----------
    box : Box or None
        The bounds on the parameters that `compute_estimates` enforces.
    is_convex : bool
        Whether the criterion is proved to have no local solution other than the global one.
    vector_variables : collection of sympy.Symbol
        The vectors that the estimator takes as one array. Any other needs a column for each coordinate.
    """

    box: Box | None = None
    is_convex: bool = False
    vector_variables: Collection[sp.Symbol] = ()

    @property
    @abstractmethod
    def programs(self) -> list[Program]:
        """The generated functions that `Fit.source` shows."""

    @abstractmethod
    def compute_estimates(self, sample: Sample, start: Array | None = None) -> Estimates:
        """Solve each replicate of `sample`, optionally from `start` (replicates × parameters).

        A failure is reported in the status, not raised.
        """

    def compute_losses(self, sample: Sample, theta: Array) -> Array:
        """Return the unweighted losses at `theta` as replicates × rows, or nan if the criterion is not a loss."""
        return np.full(sample.shape, np.nan)

    def compute_mean_loss(self, sample: Sample, theta: Array) -> float:
        """Return the weighted mean loss at `theta` of a `sample` with one replicate."""
        n = sample.shape[1]
        blocks = map(sample.select_rows, iter_row_blocks(1, n))
        return float(sum(apply_weights(self.compute_losses(block, theta), block.weights).sum() for block in blocks) / n)

    def compute_mean_psi(self, sample: Sample, theta: Array) -> Array:
        """Return each replicate's mean of ψ at the one point `theta` (1 × parameters), for a row-wise criterion."""
        raise NotImplementedError(f"The criterion of {type(self).__name__} is not row-wise.")

    def compute_robustness_weights(self, sample: Sample, theta: Array) -> Array:
        """Return ρ′(r)/r for each row of a `sample` with one replicate, if the loss is a function ρ of a residual r."""
        raise ModelError("Only a loss of one residual has robustness weights. See .influence.")
