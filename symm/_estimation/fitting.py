"""The solution of a task on one sample."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from symm._core.traversal import Symbols
from symm._estimation.covariance.sandwich import CovarianceEstimator
from symm._estimation.estimators.base import Estimator
from symm._estimation.failures import diagnose_failure
from symm._estimation.penalized.separable import compile_penalty
from symm._estimation.tables.sample import Sample
from symm._estimation.tasks import FitTask
from symm._numerics.numpy_eval import Array
from symm._problem.vectors import create_coordinates
from symm.errors import IrregularError, ModelError
lazy from symm._estimation.penalized.selection import minimize_penalized


@dataclass(slots=True, eq=False)
class FitSolution:
    """The estimate on one sample, with the quantities that are computed from it on demand."""

    task: FitTask
    sample: Sample
    estimator: Estimator
    estimator_sample: Sample  # `sample` with the vectors split as `estimator` requires
    params: Symbols  # with a symbol for each coordinate
    theta: Array  # 1 × parameters
    covariance_estimator: CovarianceEstimator | None  # None with a penalty
    gap: float | None = None
    penalty_value: float = 0.0

    def __reduce__(self) -> tuple[Any, ...]:
        return solve_task, (self.task, self.sample)  # generated functions cannot be pickled

    @np.errstate(all="ignore")
    def compute_objective(self) -> float:
        """Return the mean loss plus the penalty, or nan if the criterion is not a loss."""
        return self.estimator.compute_mean_loss(self.estimator_sample, self.theta) + self.penalty_value

    @np.errstate(all="ignore")
    def compute_robustness_weights(self) -> Array:
        """Return ρ′(r)/r for each row."""
        return self.estimator.compute_robustness_weights(self.estimator_sample, self.theta)

    @np.errstate(all="ignore")
    def compute_covariance(self) -> Array:
        """Return the covariance of the estimate, or raise if the √n theory does not apply."""
        return _require_finite(self._require_covariance_estimator().compute_covariance()[0])

    @np.errstate(all="ignore")
    def compute_influence(self) -> Array:
        """Return the influence function as parameters × rows, or raise if the √n theory does not apply."""
        return _require_finite(self._require_covariance_estimator().compute_influence()[0])

    def _require_covariance_estimator(self) -> CovarianceEstimator:
        if self.covariance_estimator is None:
            raise ModelError(
                "A penalised estimate is biased and its law is not the sandwich's, so it has no standard errors."
            )
        box = self.estimator.box
        if box is not None and ((self.theta <= box.lower) | (self.theta >= box.upper)).any():
            raise IrregularError(
                "boundary",
                "The estimate lies on a bound from `assume`, where its law is not normal, "
                "so there is no standard error.",
            )
        return self.covariance_estimator


def _require_finite(values: Array) -> Array:
    if not np.isfinite(values).all():
        raise IrregularError(
            "singular-curvature",
            "V is singular or infinite at the estimate, so there is no standard error. "
            "There may be too few rows, or ties at a kink of the loss.",
        )
    return values


@np.errstate(all="ignore")
def solve_task(task: FitTask, sample: Sample, start: Array | None = None) -> FitSolution:
    """Solve `task` on a `sample` with one replicate, optionally from `start` (1 × parameters). Raise on failure."""
    lengths = task.get_vector_lengths(sample)
    params = task.expand_params(lengths)
    estimator = task.get_estimator(lengths)
    estimator_sample = _split_vectors(sample, estimator) if lengths else sample
    if task.penalty is None:
        theta, [status], covariance_estimator = estimator.compute_estimates(estimator_sample, start)
        solution = FitSolution(task, sample, estimator, estimator_sample, params, theta, covariance_estimator)
    else:
        penalty = compile_penalty(task.penalty, task.criterion, task.variables, dict(lengths))
        max_count = task.penalty.max_nonzero_count
        estimate, status, gap = minimize_penalized(estimator, estimator_sample, penalty, max_count, start)
        penalty_value = penalty.compute_value(estimate) if max_count is None else 0.0
        solution = FitSolution(
            task, sample, estimator, estimator_sample, params, estimate[None], None, gap, penalty_value
        )
    if status:
        raise diagnose_failure(status, solution.theta, params, estimator, estimator_sample)
    return solution


def _split_vectors(sample: Sample, estimator: Estimator) -> Sample:
    """Return `sample` with a column for each coordinate of the vectors that `estimator` does not take as one array."""
    columns = dict(sample.columns)
    for variable, values in sample.columns.items():
        if values.ndim == 3 and variable not in estimator.vector_variables:
            del columns[variable]
            for index, coordinate in enumerate(create_coordinates(variable, values.shape[2])):
                columns[coordinate] = np.ascontiguousarray(values[..., index])
    return Sample(columns, sample.weights)
