"""Damped Newton iterations on Eψ from several starts at once.

The first axis of each array runs over the starts. Steps are measured in units of `compute_local_scale`.
"""

from abc import ABC, abstractmethod
from typing import NamedTuple, override

import numpy as np

from symm._algebra.sampling import create_generator
from symm._core.traversal import has_any_symbol
from symm._identification.numeric_mean import NumericMean
from symm._numerics.numpy_eval import Array
from symm.errors import ConvergenceError

MAX_ITERATION_COUNT = 60
_SUFFICIENT_ITERATION_COUNT = 26  # after so many iterations, the first start that converges ends the search

_DRAW_COUNT = 400
_START_COUNT = 10
_HIGH_DIMENSION = 5  # from this number of parameters, there are fewer starts
_HIGH_DIMENSION_START_COUNT = 4

_DIFFERENCE_STEP = 1e-5
_MAX_STEP_LENGTH = 4
_STEP_FRACTIONS = np.array([0, 1 / 256, 1 / 64, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 3 / 4, 1, 2])
_STEP_TOLERANCE = 1e-7
_RANK_TOLERANCE = 1e-7  # relative to the largest eigenvalue or singular value
_SADDLE_TOLERANCE = 1e-4  # of a negative eigenvalue, relative to the largest eigenvalue
_RESIDUAL_TOLERANCE = 1e-6
_MIN_RELATIVE_SCALE = 1e-9  # of a bounded parameter


class Iterates(NamedTuple):
    """The current offset of each start, and its state."""

    offsets: Array
    is_converged: Array
    is_active: Array


class NewtonMethod(ABC):
    """The iteration. A subclass defines the step and the merit function of the line search."""

    def __init__(self, mean: NumericMean) -> None:
        self._mean = mean

    def run_starts(self) -> Iterates:
        """Iterate from each start. Raise `ConvergenceError` if Eψ has a numeric value at none of them."""
        offsets = self._choose_starts()
        if len(offsets) and np.isnan(self._mean.evaluate_at(offsets)).any(1).all():
            raise ConvergenceError("Eψ could not be evaluated numerically, so θ₀ was not found.")
        is_converged = np.zeros(len(offsets), bool)
        is_active = np.ones(len(offsets), bool)
        for iteration in range(MAX_ITERATION_COUNT):
            indices = np.flatnonzero(is_active)
            if not len(indices) or (iteration >= _SUFFICIENT_ITERATION_COUNT and is_converged.any()):
                break
            offsets[indices], is_converged[indices], is_active[indices] = self._advance_iterates(offsets[indices])
        return Iterates(offsets, is_converged, is_active)

    def compute_local_scale(self, offsets: Array) -> Array:
        """Return the unit of length at `offsets`. For a bounded parameter it shrinks towards 0."""
        mean = self._mean
        is_bounded = [any(has_any_symbol(bound, [param]) for bound in mean.formulas.domain) for param in mean.params]
        return np.abs(offsets) + np.where(is_bounded, _MIN_RELATIVE_SCALE * mean.scale, mean.scale)

    def _choose_starts(self) -> Array:
        mean = self._mean
        rng = create_generator("starts")
        offsets = np.stack([rng.choice(values, _DRAW_COUNT) for values in mean.start_values], -1)
        offsets[0] = [np.median(values) for values in mean.start_values]
        offsets[1] = 1.0
        start_count = _START_COUNT if len(mean.params) < _HIGH_DIMENSION else _HIGH_DIMENSION_START_COUNT
        return offsets[mean.compute_margin(offsets, mean.bounds) > 0][:start_count]

    def _advance_iterates(self, offsets: Array) -> Iterates:
        """Take one Newton step with a line search from each of `offsets`."""
        scales = self.compute_local_scale(offsets)
        means, jacobians = self._linearize_mean(offsets, scales)
        is_valid = np.isfinite(jacobians).all((1, 2)) & (np.abs(jacobians).max(2) > 0).all(1)
        means = np.where(is_valid[:, None], means, 0)
        jacobians = np.where(is_valid[:, None, None], jacobians, np.eye(offsets.shape[1]))

        inverses, is_acceptable = self._invert_jacobians(jacobians, means, scales)
        steps = -np.einsum("sij,sj->si", inverses, means)
        lengths = np.abs(steps).max(1)
        directions = steps / np.maximum(1, lengths / _MAX_STEP_LENGTH)[:, None] * scales

        line_means = self._mean.evaluate_at(offsets[:, None] + _STEP_FRACTIONS[:, None] * directions[:, None])
        merits = self._compute_merits(line_means, directions, inverses)
        fractions = _STEP_FRACTIONS[1 + np.argmin(np.nan_to_num(merits, nan=np.inf), 1)]
        is_stationary = lengths < _STEP_TOLERANCE
        return Iterates(
            offsets + fractions[:, None] * directions,
            is_converged=is_valid & is_stationary & is_acceptable,
            is_active=is_valid & ~is_stationary & np.isfinite(merits[:, 0]),
        )

    def _linearize_mean(self, offsets: Array, scales: Array) -> tuple[Array, Array]:
        """Return Eψ at `offsets`, and its Jacobian by the scaled parameters from forward differences."""
        param_count = offsets.shape[1]
        stencil = np.vstack([np.zeros(param_count), np.eye(param_count)])
        values = self._mean.evaluate_at(offsets[:, None] + _DIFFERENCE_STEP * scales[:, None] * stencil)
        return values[:, 0], (values[:, 1:] - values[:, :1]).mT / _DIFFERENCE_STEP

    @abstractmethod
    def _invert_jacobians(self, jacobians: Array, means: Array, scales: Array) -> tuple[Array, Array]:
        """Return the regularised inverses of `jacobians`, and whether a zero step would indicate a solution."""

    @abstractmethod
    def _compute_merits(self, line_means: Array, directions: Array, inverses: Array) -> Array:
        """Return the value to minimise for each nonzero step fraction, from Eψ at all fractions in `line_means`."""


class NewtonMinimizer(NewtonMethod):
    """Descends the risk, whose gradient is Eψ. It does not accept a saddle point."""

    @override
    def _invert_jacobians(self, jacobians: Array, means: Array, scales: Array) -> tuple[Array, Array]:
        hessians = jacobians * scales[..., None]
        eigenvalues, eigenvectors = np.linalg.eigh((hessians + hessians.mT) / 2)
        # With the moduli of the eigenvalues, each step descends.
        moduli = np.maximum(np.abs(eigenvalues), _RANK_TOLERANCE * np.abs(eigenvalues).max(1, keepdims=True))
        inverses = (eigenvectors / moduli[:, None]) @ eigenvectors.mT * scales[:, None]
        return inverses, eigenvalues[:, 0] > -_SADDLE_TOLERANCE * eigenvalues[:, -1]

    @override
    def _compute_merits(self, line_means: Array, directions: Array, inverses: Array) -> Array:
        slopes = np.einsum("stj,sj->st", line_means, directions)
        return np.cumsum(np.diff(_STEP_FRACTIONS) * (slopes[:, 1:] + slopes[:, :-1]), 1)  # twice the change in risk


class NewtonRootFinder(NewtonMethod):
    """Reduces the norm of Eψ, preconditioned by the inverse Jacobian."""

    @override
    def _invert_jacobians(self, jacobians: Array, means: Array, scales: Array) -> tuple[Array, Array]:
        row_norms = np.abs(jacobians).max(2)
        inverses = np.linalg.pinv(jacobians / row_norms[..., None], _RANK_TOLERANCE) / row_norms[:, None]
        return inverses, np.abs(means / row_norms).max(1) < _RESIDUAL_TOLERANCE

    @override
    def _compute_merits(self, line_means: Array, directions: Array, inverses: Array) -> Array:
        return np.linalg.norm(np.einsum("sij,stj->sti", inverses, line_means[:, 1:]), axis=-1)
