"""The means of a general criterion: computed row by row, or from its sufficient statistics."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple, override

import numpy as np

from symm._estimation.codegen.general_criterion import CompiledCriterion, StatisticPrograms
from symm._estimation.objectives.local_model import LocalModel
from symm._estimation.tables.sample import (
    ReplicateIndices,
    Sample,
    apply_weights,
    compute_mean_outer_product,
    iter_row_blocks,
    select_replicates,
    sum_rows,
)
from symm._numerics.numpy_eval import Array


class GeneralObjective(ABC):
    """A compiled criterion on a sample."""

    def __init__(self, criterion: CompiledCriterion, sample: Sample) -> None:
        self.criterion = criterion
        self.sample = sample

    @abstractmethod
    def compute_local_model(
        self, theta: Array, replicate_indices: ReplicateIndices = None, bandwidths: Sequence[Array] = ()
    ) -> LocalModel:
        """Return the means at each point of `theta` over the corresponding replicate of `replicate_indices`.

        If ψ has jumps, `bandwidths` are the half-widths of the ramps that replace them.
        """

    @abstractmethod
    def compute_score_covariance(self, theta: Array) -> Array:
        """Return the covariance of the weighted ψ in each replicate, at a root `theta` of its mean."""

    def _iter_blocks(self, point_count: int) -> Iterator[Sample]:
        return map(self.sample.select_rows, iter_row_blocks(point_count, self.sample.shape[1]))


def create_general_objective(criterion: CompiledCriterion, sample: Sample) -> GeneralObjective:
    """Return the fastest objective for `criterion` on `sample`."""
    if criterion.statistics:
        return SufficientObjective(criterion, sample, criterion.statistics)
    return RowwiseObjective(criterion, sample)


class RowwiseObjective(GeneralObjective):
    """Makes one pass over the rows for each evaluation."""

    @override
    def compute_local_model(
        self, theta: Array, replicate_indices: ReplicateIndices = None, bandwidths: Sequence[Array] = ()
    ) -> LocalModel:
        point_count, p = theta.shape
        n = self.sample.shape[1]
        means = np.zeros((point_count, 1 + p + p * p))
        mean_squares = np.zeros((point_count, p))
        for block in self._iter_blocks(point_count):
            block = block.select_replicates(replicate_indices)
            shape = (point_count, block.shape[1])
            outputs = self.criterion.evaluate_rows(self.criterion.derivative_program, block, theta, *bandwidths)
            for index, output in enumerate(outputs):
                values = apply_weights(output, block.weights)
                means[:, index] += sum_rows(values, shape) / n
                if 1 <= index <= p:  # a coordinate of ψ
                    mean_squares[:, index - 1] += sum_rows(values * values, shape) / n
        return _unpack_local_model(means, mean_squares)

    @override
    def compute_score_covariance(self, theta: Array) -> Array:
        score_blocks = (self.criterion.compute_scores(block, theta) for block in self._iter_blocks(len(theta)))
        return compute_mean_outer_product(score_blocks, self.sample.shape[1])


class _StatisticMoments(NamedTuple):
    mean: Array  # replicates × statistics
    covariance: Array  # of the weighted deviations from `mean`


class SufficientObjective(GeneralObjective):
    """Makes one pass over the rows in total, for the moments of the sufficient statistics."""

    def __init__(self, criterion: CompiledCriterion, sample: Sample, statistics: StatisticPrograms) -> None:
        super().__init__(criterion, sample)
        self._statistics = statistics

    @override
    def compute_local_model(
        self, theta: Array, replicate_indices: ReplicateIndices = None, bandwidths: Sequence[Array] = ()
    ) -> LocalModel:
        statistic_means = select_replicates(self._moments.mean, replicate_indices)
        means = _stack_outputs(self.criterion.derivative_program.run(*theta.T, *statistic_means.T), len(theta))
        variances = np.diagonal(self.compute_score_covariance(theta, replicate_indices), axis1=1, axis2=2)
        return _unpack_local_model(means, np.abs(variances))

    @override
    def compute_score_covariance(self, theta: Array, replicate_indices: ReplicateIndices = None) -> Array:
        loadings = _stack_outputs(self._statistics.loadings.run(*theta.T), len(theta)).reshape(*theta.shape, -1)
        return loadings @ select_replicates(self._moments.covariance, replicate_indices) @ loadings.mT

    @cached_property
    def _moments(self) -> _StatisticMoments:
        # Deviations are taken from the first block's means, which avoids both cancellation and a second pass.
        replicate_count, n = self.sample.shape
        origins: list[Array] = []
        totals: list[Any] = [0.0] * len(_DeviationSums._fields)
        for block in self._iter_blocks(replicate_count):
            statistics = self._statistics.values.run(*block.get_columns(self.criterion.variables))
            origins = origins or [values.mean(1, keepdims=True) for values in statistics]
            block_sums: Sequence[Any] = _sum_deviations(statistics, origins, block.weights)
            totals = [total + block_sum / n for total, block_sum in zip(totals, block_sums, strict=True)]
        shift, products, weighted_shift, squared_weight = totals
        cross_term = shift[..., None] * weighted_shift[:, None]
        covariance = products - cross_term - cross_term.mT + squared_weight * shift[..., None] * shift[:, None]
        return _StatisticMoments(np.concatenate(origins, 1) + shift, covariance)


class _DeviationSums(NamedTuple):
    """Sums over the rows, with the weights w and the weighted deviations d = w·(T − origin)."""

    deviations: Array  # Σ d
    products: Array  # Σ ddᵀ
    weighted_deviations: Array  # Σ wd
    squared_weights: float  # Σ w²


def _sum_deviations(statistics: Sequence[Array], origins: Sequence[Array], weights: Array | None) -> _DeviationSums:
    pairs = zip(statistics, origins, strict=True)
    deviations = [values - origin if weights is None else (values - origin) * weights for values, origin in pairs]
    sums = np.stack([deviation.sum(1) for deviation in deviations], 1)
    products = np.stack([np.stack([np.vecdot(a, b) for b in deviations], 1) for a in deviations], 1)
    if weights is None:
        return _DeviationSums(sums, products, sums, deviations[0].shape[1])
    weighted_sums = np.stack([np.vecdot(deviation, weights) for deviation in deviations], 1)
    return _DeviationSums(sums, products, weighted_sums, np.vecdot(weights, weights)[0])


def _stack_outputs(outputs: Sequence[Any], point_count: int) -> Array:
    """Return the outputs of a program, of which some may be constant, as points × outputs."""
    table = np.empty((point_count, len(outputs)))
    for index, values in enumerate(outputs):
        table[:, index] = values
    return table


def _unpack_local_model(means: Array, mean_squares: Array) -> LocalModel:
    """Split the means of the outputs of a derivative program into the loss, ψ and ∂ψ/∂θ."""
    point_count, p = mean_squares.shape
    hessian = means[:, p + 1 :].reshape(point_count, p, p)
    return LocalModel(means[:, 0], means[:, 1 : p + 1], hessian, np.sqrt(mean_squares))
