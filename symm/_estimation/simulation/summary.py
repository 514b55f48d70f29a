"""Monte Carlo statistics of replicated fits."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from symm._estimation.simulation.replicates import Replicates, SimulationPlan
from symm._numerics.numpy_eval import Array

MIN_SOLVED_COUNT = 5  # with fewer solved replicates, the statistics are nan


class MonteCarloEstimate(NamedTuple):
    """A statistic of the replicates."""

    value: Array
    standard_error: Array


@dataclass(frozen=True, eq=False)
class ReplicateSummary:
    """The statistics of `replicates`, each of which has `row_count` rows. Only the coverage includes failed fits."""

    plan: SimulationPlan
    row_count: int
    replicates: Replicates

    @cached_property
    def _is_solved(self) -> Array:
        return np.isfinite(self.replicates.estimates.sum(1))

    @property
    def replicate_count(self) -> int:
        """The number of fits, including the failed ones."""
        return len(self._is_solved)

    @property
    def failure_count(self) -> int:
        """The number of failed fits."""
        return int((~self._is_solved).sum())

    def _scale_solved_rows(self, values: Array) -> Array:
        if self._is_solved.sum() < MIN_SOLVED_COUNT:
            return np.full((MIN_SOLVED_COUNT, values.shape[1]), np.nan)
        return np.sqrt(self.row_count) * values[self._is_solved]

    @cached_property
    def scaled_errors(self) -> Array:
        """√n(θ̂ − θ₀), with a row for each solved replicate."""
        return self._scale_solved_rows(self.replicates.estimates - self.plan.true_values)

    @cached_property
    def covariance(self) -> MonteCarloEstimate:
        """The covariance matrix of √n θ̂."""
        return estimate_covariance(self.scaled_errors)

    @property
    def bias(self) -> MonteCarloEstimate:
        """The mean of θ̂ − θ₀."""
        standard_error = np.sqrt(self.covariance.value.diagonal() / self.row_count / len(self.scaled_errors))
        return MonteCarloEstimate(self.scaled_errors.mean(0) / np.sqrt(self.row_count), standard_error)

    @property
    def coverage(self) -> MonteCarloEstimate:
        """The fraction of the replicates whose own interval contains θ₀."""
        fraction = self.replicates.is_covered.mean(0)
        return MonteCarloEstimate(fraction, np.sqrt(fraction * (1 - fraction) / self.replicate_count))

    @property
    def relative_remainder(self) -> Array:
        """The root mean square of √n(θ̂ − θ₀ − mean influence), relative to the limit's standard deviation."""
        remainders = self.scaled_errors - self._scale_solved_rows(self.replicates.mean_influence)
        return np.sqrt((remainders**2).mean(0) / self.plan.variance.diagonal())


def estimate_covariance(values: Array) -> MonteCarloEstimate:
    """Return the sample covariance matrix of the rows of `values`."""
    count = len(values)
    centered = values - values.mean(0)
    covariance = centered.T @ centered / (count - 1)
    fourth_moments = (centered**2).T @ centered**2 / count
    return MonteCarloEstimate(covariance, np.sqrt(np.abs(fourth_moments - covariance**2) / count))
