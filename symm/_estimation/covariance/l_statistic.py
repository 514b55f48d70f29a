"""The empirical influence function of an L-statistic."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, override

import numpy as np

from symm._estimation.codegen.program import Program
from symm._estimation.covariance.bandwidth import estimate_bandwidth
from symm._estimation.covariance.sandwich import CovarianceEstimator
from symm._numerics.numpy_eval import Array


class QuantileTerm(NamedTuple):
    """A single sample quantile in an L-statistic."""

    mass: float
    value: Array  # replicates × 1


@dataclass(frozen=True)
class LStatisticCovariance(CovarianceEstimator):
    """The influence function is the integral of weight(F(x)) up to x, plus a step at each single quantile."""

    values: Array  # replicates × rows
    sorted_values: Array
    weight_program: Program
    quantile_terms: Sequence[QuantileTerm]

    @override
    def compute_influence(self) -> Array:
        x = self.values
        n = x.shape[1]
        increments = self.weight_program.run(np.arange(1, n) / n)[0] * np.diff(self.sorted_values)
        influence = np.empty(x.shape)
        np.put_along_axis(influence, np.argsort(x, 1), np.cumsum(np.pad(increments, ((0, 0), (1, 0))), 1), 1)
        for mass, quantile in self.quantile_terms:
            influence += mass * (x > quantile) * _estimate_sparsity(x - quantile)
        return (influence - influence.mean(1, keepdims=True))[:, None]


def _estimate_sparsity(residuals: Array) -> Array:
    """Return the reciprocal of the density of `residuals` at 0, or nan if the band contains only ties."""
    bandwidth = estimate_bandwidth(residuals, zero_count=1)
    fraction = (np.abs(residuals) <= bandwidth).mean(1, keepdims=True) - 1 / residuals.shape[1]
    return np.where(bandwidth > 0, 2 * bandwidth / fraction, np.nan)
