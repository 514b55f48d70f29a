"""The loss of an estimator on one sample, in the form that the penalised solvers need."""

import itertools
from abc import abstractmethod
from typing import override

import numpy as np

from symm._estimation.estimators.general import GeneralMinimizer
from symm._estimation.estimators.single_index import IndexEstimator
from symm._estimation.objectives.general import create_general_objective
from symm._estimation.penalized.proximal_newton import SmoothLoss
from symm._estimation.penalized.proximal_operator import Penalty
from symm._estimation.tables.sample import Sample, apply_weights, iter_row_blocks, select_spaced_rows
from symm._numerics.numpy_eval import MIN_DIVISOR, Array

SCALING_ROW_COUNT = 64  # for the centres and mean squares of the columns
MIN_COPY_ROW_COUNT = 64
BUFFER_GROWTH_FACTOR = 8


class SampleLoss(SmoothLoss):
    """A smooth loss of coefficients that equal the parameters in each coordinate with a penalty or a bound."""

    default_start: Array | None = None

    def to_coefficients(self, theta: Array) -> Array:
        """Return the coefficients for the parameters `theta`."""
        return theta

    def to_params(self, coefficients: Array) -> Array:
        """Return the parameters for `coefficients`."""
        return coefficients

    @abstractmethod
    def prepare_descent(self, start: Array) -> tuple[Array, Array]:
        """Reset any cache for a descent from `start`. Return each coordinate's typical curvature and magnitude."""


class GeneralLoss(SampleLoss):
    """Any smooth loss."""

    def __init__(self, estimator: GeneralMinimizer, sample: Sample) -> None:
        self._estimator = estimator
        self._objective = create_general_objective(estimator.compiled, sample)

    @override
    def compute_value(self, theta: Array) -> float:
        self._theta = theta[None]
        return float(self._estimator.compute_merits(self._objective.sample, self._theta)[0])

    @override
    def compute_gradient(self) -> Array:
        self._local_model = self._objective.compute_local_model(self._theta)
        return self._local_model.gradient[0]

    @override
    def compute_hessian(self, coordinates: Array) -> Array:
        eigenvalues, eigenvectors = np.linalg.eigh(self._local_model.hessian[0][coordinates][:, coordinates])
        return (eigenvectors * np.abs(eigenvalues)) @ eigenvectors.T

    @override
    def prepare_descent(self, start: Array) -> tuple[Array, Array]:
        model = self._objective.compute_local_model(start[None])
        curvatures = np.abs(model.hessian[0].diagonal()) + MIN_DIVISOR
        return curvatures, model.noise[0] / curvatures


class IndexLoss(SampleLoss):
    """A loss of one index. Only the columns of the working set are copied, and a free intercept centres the others.

    Attributes
    ----------
    objective : IndexObjective
        The loss as a function of the index. It has no design matrix.
    intercept_index : int or None
        The first constant column without a penalty or a bound.
    mean_squares : Array
        Of each centred column, from a subsample. They are positive.
    """

    def __init__(self, estimator: IndexEstimator, sample: Sample, penalty: Penalty) -> None:
        offset, columns = estimator.compute_design_columns(sample)
        self.objective = estimator.create_objective(sample, offset, None)
        self.row_count = n = sample.shape[1]
        self.default_start = np.zeros(penalty.coordinate_count)
        # One block of rows × coordinates for each parameter, and the coordinate at which each block begins.
        self._blocks = [c[0].reshape(n, -1) if np.ndim(c) else np.full((n, 1), float(c)) for c in columns]
        self._block_starts = np.cumsum([0, *(block.shape[1] for block in self._blocks)])

        is_free = penalty.is_unpenalized & (penalty.map_operators(lambda operator: operator.is_unbounded) > 0)
        constant_indices = (j for j, column in zip(self._block_starts, columns, strict=False) if not np.ndim(column))
        self.intercept_index = next((j for j in constant_indices if is_free[j]), None)
        subsample = np.concatenate([block[select_spaced_rows(n, SCALING_ROW_COUNT)] for block in self._blocks], 1)
        self._centers = np.zeros(penalty.coordinate_count)
        self.intercept_value = 1.0  # the entries of its column
        if self.intercept_index is not None:
            self._centers = subsample.mean(0)
            self._centers[self.intercept_index] = 0
            self.intercept_value = subsample[0, self.intercept_index]
        mean_squares = ((subsample - self._centers) ** 2).mean(0)
        self.mean_squares = np.where(mean_squares > 0, mean_squares, mean_squares.mean() or 1)

        self._buffer = np.zeros((0, n))
        self._clear_working_set()

    def _clear_working_set(self) -> None:
        self._working_set = np.zeros(0, int)
        self._gram = np.zeros((0, 0))

    def _shift_intercept(self, vector: Array, direction: int) -> Array:
        shifted = vector.copy()
        if self.intercept_index is not None:
            shifted[self.intercept_index] += direction * (self._centers @ vector) / self.intercept_value
        return shifted

    @override
    def to_coefficients(self, theta: Array) -> Array:
        return self._shift_intercept(theta, 1)

    @override
    def to_params(self, coefficients: Array) -> Array:
        return self._shift_intercept(coefficients, -1)

    def load_columns(self, working_set: Array) -> Array:
        """Return the centred columns of `working_set`, as coordinates × rows.

        `working_set` must extend the previous one, and the new coordinates of each parameter must be adjacent in it.
        """
        loaded_count, count = len(self._working_set), len(working_set)
        if count > len(self._buffer):
            buffer = np.empty((min(BUFFER_GROWTH_FACTOR * count, len(self._centers)), self.row_count))
            buffer[:loaded_count] = self._buffer[:loaded_count]
            self._buffer = buffer
        if count > loaded_count:
            self._copy_columns(working_set[loaded_count:], self._buffer[loaded_count:count])
            self._working_set = working_set
        return self._buffer[:count]

    def _copy_columns(self, coordinates: Array, destination: Array) -> None:
        for block, (start, end) in zip(self._blocks, itertools.pairwise(self._block_starts), strict=True):
            positions = np.flatnonzero((start <= coordinates) & (coordinates < end))
            if not len(positions):
                continue
            span = slice(positions[0], positions[-1] + 1)
            for rows in iter_row_blocks(len(positions), self.row_count, MIN_COPY_ROW_COUNT):
                destination[span, rows] = block[rows].take(coordinates[span] - start, 1).T
        if self._centers.any():
            destination -= self._centers[coordinates, None]

    def compute_column_means(self, multipliers: Array) -> Array:
        """Return the mean of each centred column times `multipliers`, which has one entry for each row."""
        sums = np.concatenate([multipliers @ block for block in self._blocks])
        return (sums - self._centers * multipliers.sum()) / self.row_count

    @override
    def compute_value(self, theta: Array) -> float:
        working_theta = theta[self._working_set]
        if np.count_nonzero(theta) == np.count_nonzero(working_theta):
            self._index = self.objective.offset + working_theta @ self._buffer[: len(working_theta)]
        else:
            pairs = zip(self._blocks, np.split(theta, self._block_starts[1:-1]), strict=True)
            self._index = self.objective.offset + sum(block @ part for block, part in pairs) - self._centers @ theta
        return self.objective.sum_losses(self._index).item() / self.row_count

    def _compute_row_derivatives(self, order: int) -> Array:
        """Return the weighted first or second derivative of each row's loss in its index."""
        outer = self.objective.outer
        factor = outer.slope_factor if order == 1 else outer.curvature_factor
        values = factor * outer.derivative_program.run(self._index, *self.objective.extra_columns)[order - 1]
        return np.broadcast_to(apply_weights(values, self.objective.weights), (1, self.row_count))[0]

    @override
    def compute_gradient(self) -> Array:
        return self.compute_column_means(self._compute_row_derivatives(1))

    @override
    def compute_hessian(self, coordinates: Array) -> Array:
        X = self.load_columns(coordinates)
        curvatures = np.maximum(self._compute_row_derivatives(2), 0) / self.row_count
        if not self.objective.outer.is_quadratic or self.objective.weights is not None:
            root = X * np.sqrt(curvatures)
            return root @ root.T
        cached_count = len(self._gram)  # the Hessian is constant, so only its new rows are computed
        if cached_count < len(X):
            cross_block = X[cached_count:] @ X[:cached_count].T * curvatures[0]
            new_block = X[cached_count:] @ X[cached_count:].T * curvatures[0]
            self._gram = np.block([[self._gram, cross_block.T], [cross_block, new_block]])
        return self._gram

    @override
    def prepare_descent(self, start: Array) -> tuple[Array, Array]:
        self._clear_working_set()
        self.compute_value(start)
        spread = 1.0
        if not self.objective.outer.extra_variables:  # the index is a residual
            spread = float(np.abs(self._index - np.median(self._index)).mean()) or 1.0
        curvature = np.maximum(self._compute_row_derivatives(2), 0).mean()
        curvature = curvature or np.abs(self._compute_row_derivatives(1)).mean() / spread or 1.0
        return curvature * self.mean_squares, spread / np.sqrt(self.mean_squares)
