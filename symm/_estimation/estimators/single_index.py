"""Estimators for a loss of one linear index: location, regression and generalised linear models."""

from collections.abc import Callable
from typing import Any, override

import numpy as np
import sympy as sp

from symm._estimation.codegen.outer_function import OuterFunction
from symm._estimation.codegen.program import Program
from symm._estimation.covariance.single_index import IndexSandwich
from symm._estimation.estimators.base import Estimates, Estimator
from symm._estimation.estimators.design import Column, build_design, count_coordinates
from symm._estimation.estimators.index_detection import IndexForm
from symm._estimation.objectives.single_index import IndexObjective
from symm._estimation.solvers.solution import Box, Solution, Status
from symm._estimation.tables.sample import Sample
from symm._numerics.numpy_eval import Array

type IndexSolver = Callable[[IndexObjective, Array | None, Box | None], Solution[Any]]  # objective, start, box


class IndexEstimator(Estimator):
    """Standardises the design, and minimises with `solver` in the standardised coefficients."""

    def __init__(
        self,
        form: IndexForm,
        outer: OuterFunction,
        variables: tuple[sp.Symbol, ...],
        solver: IndexSolver,
        box: Box | None,
        *,
        is_convex: bool,
    ) -> None:
        self.outer = outer
        self.box = box
        self.is_convex = is_convex
        self.vector_variables = [vector for vector in form.vectors if vector is not None]
        self._solver = solver
        self._vectors = form.vectors
        self._scalar_variables = [variable for variable in variables if variable not in self.vector_variables]
        self._index_program = Program("index", self._scalar_variables, [form.offset, *form.weights])
        self._constant_program = None
        if form.constant_terms != 0:
            self._constant_program = Program("constant_terms", self._scalar_variables, [form.constant_terms])

    @property
    @override
    def programs(self) -> list[Program]:
        programs = [self._index_program, self.outer.loss_program, self.outer.derivative_program]
        return [*programs, self._constant_program] if self._constant_program else programs

    def compute_design_columns(self, sample: Sample) -> tuple[Array, list[Column]]:
        """Return the offset of the index, and the column that each parameter multiplies."""
        offset, *weights = self._index_program.run(*sample.get_columns(self._scalar_variables))
        columns = [
            weight if vector is None else _scale_vector(sample.columns[vector], weight)
            for weight, vector in zip(weights, self._vectors, strict=True)
        ]
        return (offset if np.ndim(offset) else np.broadcast_to(offset, sample.shape)), columns

    def create_objective(self, sample: Sample, offset: Array, X: Array | None) -> IndexObjective:
        """Return the objective on `sample` of the index `offset` + βᵀ`X`."""
        return IndexObjective(self.outer, offset, X, sample.get_columns(self.outer.extra_variables), sample.weights)

    @override
    def compute_estimates(self, sample: Sample, start: Array | None = None) -> Estimates:
        offset, columns = self.compute_design_columns(sample)
        design = build_design(columns, sample.shape, is_diagonal=self.box is not None)
        objective = self.create_objective(sample, offset, design.matrix)
        if design.is_identified is None or design.is_identified.any():
            beta, status, local_model = self._solver(
                objective,
                None if start is None else design.to_coefficients(start),
                self.box and design.to_coefficient_box(self.box),
            )
        else:
            beta = np.zeros(design.transform.shape[:2])
            status = np.full(len(beta), Status.UNIDENTIFIED)
            local_model = None
        if design.is_identified is not None:
            status = np.where(design.is_identified, status, Status.UNIDENTIFIED)
        theta = design.to_params(beta)
        if self.box is not None:
            theta = _round_to_bounds(theta, self.box)
        return Estimates(theta, status, IndexSandwich(objective, beta, local_model, design.transform))

    def _compute_index(self, sample: Sample, theta: Array) -> Array:
        index, columns = self.compute_design_columns(sample)
        start = 0
        for column in columns:
            end = start + count_coordinates(column)
            coefficients = theta[:, start:end]
            index = index + (
                (column @ coefficients[..., None])[..., 0] if np.ndim(column) == 3 else column * coefficients
            )
            start = end
        return index

    def _evaluate_outer(self, program: Program, sample: Sample, theta: Array) -> Array:
        """Return the first output of `program`, which belongs to the outer function, for each row."""
        return program.run(self._compute_index(sample, theta), *sample.get_columns(self.outer.extra_variables))[0]

    @override
    def compute_losses(self, sample: Sample, theta: Array) -> Array:
        losses = self._evaluate_outer(self.outer.loss_program, sample, theta)
        if self._constant_program is None:
            return losses
        return losses + self._constant_program.run(*sample.get_columns(self._scalar_variables))[0]

    @override
    def compute_mean_psi(self, sample: Sample, theta: Array) -> Array:
        slopes = self._evaluate_outer(self.outer.derivative_program, sample, theta)
        _, columns = self.compute_design_columns(sample)
        sums = [np.vecdot(slopes, column) if np.ndim(column) else column * slopes.sum(1) for column in columns]
        return np.stack(sums, -1) * (self.outer.slope_factor / sample.shape[1])

    @override
    def compute_robustness_weights(self, sample: Sample, theta: Array) -> Array:
        if self.outer.extra_variables:  # the index is not a residual
            return super().compute_robustness_weights(sample, theta)
        residuals = self._compute_index(sample, theta)[0]
        slopes, curvatures = self.outer.derivative_program.run(np.append(residuals, 0))
        weights = slopes[:-1] * self.outer.slope_factor / residuals
        weight_at_zero = np.ravel(curvatures)[-1] * self.outer.curvature_factor
        if 0 < weight_at_zero < np.inf:
            return np.where(residuals == 0, 1, weights / weight_at_zero)
        return np.where(residuals == 0, np.inf, weights)


def _scale_vector(vector: Array, weight: Any) -> Array:
    """Return `vector` times the `weight` of each row, without a copy if that is 1."""
    return vector if np.ndim(weight) == 0 and weight == 1 else vector * np.asarray(weight)[..., None]


def _round_to_bounds(theta: Array, box: Box) -> Array:
    """Put each coordinate exactly on a bound from which the rescaling has moved it by a rounding error."""
    for bound in box:
        theta = np.where(np.isclose(theta, bound, rtol=1e-14, atol=1e-13 * np.abs(theta).max()), bound, theta)
    return theta
