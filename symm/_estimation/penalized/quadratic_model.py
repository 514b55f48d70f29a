"""The minimum of a quadratic function plus a penalty.

Accelerated proximal gradient steps find the coordinates that lie on a kink. Newton's method then solves for the others.
"""

import numpy as np

from symm._estimation.penalized.proximal_operator import Penalty
from symm._numerics.numpy_eval import Array

MAX_ROUND_COUNT = 20
GRADIENT_STEPS_PER_ROUND = 15
POWER_ITERATION_COUNT = 4
# Above this many coordinates, the products are in single precision and Newton's method is postponed.
LARGE_COORDINATE_COUNT = 400
SINGLE_PRECISION_TOLERANCE = 1e-5  # relative to the first residual
NEWTON_STEP_LENGTHS = (1, 0.5, 0.2, 0.05)


class QuadraticModel:
    """The function gᵀd + ½dᵀHd + penalty(θ) of θ = `origin` + d, for the `gradient` g and the `hessian` H."""

    def __init__(self, origin: Array, gradient: Array, hessian: Array, penalty: Penalty) -> None:
        self.origin = origin
        self.gradient = gradient
        self.hessian = hessian
        self.penalty = penalty
        self.is_large = len(hessian) > LARGE_COORDINATE_COUNT
        # Large products are limited by memory bandwidth, and later iterations correct the rounding errors.
        self._fast_hessian = hessian.astype(np.float32) if self.is_large else hessian

    def multiply_hessian(self, vector: Array) -> Array:
        """Return the Hessian times `vector`, in single precision if the model is large."""
        return self._fast_hessian @ vector.astype(self._fast_hessian.dtype)

    def approximate_gradient(self, theta: Array) -> Array:
        """Return the gradient of the quadratic part at `theta`, in single precision if the model is large."""
        return self.gradient + self.multiply_hessian(theta - self.origin)


def minimize_quadratic_model(model: QuadraticModel, tolerance: float) -> Array:
    """Return a point at which `model` is within about `tolerance` of its minimum."""
    descent = _AcceleratedDescent(model, tolerance)
    for round_index in range(MAX_ROUND_COUNT):
        descent.run_round()
        if descent.has_converged:
            break
        if model.is_large and round_index <= (3 if descent.has_stable_support else 8):
            continue
        theta, is_complete = _run_newton_steps(model, descent.theta, 1 + 2 * round_index)
        is_stationary = np.abs(theta - descent.theta).max() <= 1e-13 * np.abs(theta).max()
        if is_complete and (model.is_large or is_stationary):
            return theta
        descent.restart_from(theta, model.approximate_gradient(theta))
    return descent.theta


class _AcceleratedDescent:
    """Proximal gradient steps with Nesterov's momentum, adaptive restarts and a step size for each coordinate."""

    def __init__(self, model: QuadraticModel, tolerance: float) -> None:
        self._model = model
        self._tolerance = tolerance
        self._step_sizes = _estimate_step_sizes(model)
        self._first_residual = 0.0
        self.has_converged = False
        self.has_stable_support = False
        self.restart_from(model.origin, model.gradient)

    def restart_from(self, theta: Array, gradient: Array) -> None:
        """Continue without momentum from `theta`, at which the quadratic part has this `gradient`."""
        self.theta = self._extrapolation = theta
        self._gradient = self._extrapolated_gradient = gradient
        self._momentum_count = 1

    def run_round(self) -> None:
        """Take `GRADIENT_STEPS_PER_ROUND` steps, or fewer if the residual meets the tolerance."""
        self.has_stable_support = False
        for _ in range(GRADIENT_STEPS_PER_ROUND):
            self._try_step()
            if self.has_converged:
                return

    def _try_step(self) -> None:
        model, step_sizes = self._model, self._step_sizes
        theta = model.penalty.shrink_values(self._extrapolation - step_sizes * self._extrapolated_gradient, step_sizes)
        gradient = model.approximate_gradient(theta)
        displacement = theta - self._extrapolation
        scaled_displacement = displacement / step_sizes
        curvature = displacement @ (gradient - self._extrapolated_gradient)
        if curvature > 1.2 * scaled_displacement @ displacement > 1e-14 * abs(theta @ gradient):
            self._step_sizes = step_sizes / 1.5  # too long for the curvature, beyond any rounding error
            return

        residual = np.abs(scaled_displacement) @ (np.abs(theta) + np.abs(theta).mean())
        self._first_residual = self._first_residual or residual
        attainable_residual = SINGLE_PRECISION_TOLERANCE * self._first_residual if model.is_large else 0.0
        if residual <= max(self._tolerance, attainable_residual):
            self.theta = theta
            self.has_converged = True
            return

        should_restart = scaled_displacement @ (theta - self.theta) < 0 or not model.penalty.is_convex
        self._momentum_count = 1 if should_restart else self._momentum_count + 1
        momentum = (self._momentum_count - 1) / (self._momentum_count + 2)
        self._extrapolation = theta + momentum * (theta - self.theta)
        self._extrapolated_gradient = gradient + momentum * (gradient - self._gradient)
        self.has_stable_support = bool(((theta == 0) == (self.theta == 0)).all())
        self.theta = theta
        self._gradient = gradient


def _estimate_step_sizes(model: QuadraticModel) -> Array:
    """Return 1/(λ·Hⱼⱼ), with the largest eigenvalue λ of the diagonally scaled Hessian from power iteration."""
    diagonal = model.hessian.diagonal()
    vector = np.cos(np.arange(len(diagonal)) ** 2.0)  # deterministic, but not aligned with any structure
    for _ in range(POWER_ITERATION_COUNT):
        vector = model.multiply_hessian(vector) / diagonal
        eigenvalue = np.linalg.norm(vector)
        vector /= eigenvalue
    return 1 / (eigenvalue * diagonal)


def _run_newton_steps(model: QuadraticModel, theta: Array, max_step_count: int) -> tuple[Array, bool]:
    """Return the point after the first complete Newton step, or after `max_step_count` truncated ones; and which."""
    for _ in range(max_step_count):
        theta, is_complete = _take_newton_step(model, theta)
        if is_complete:
            return theta, True
    return theta, False


def _take_newton_step(model: QuadraticModel, theta: Array) -> tuple[Array, bool]:
    """Step in the coordinates that are not on a kink, each within its piece. Also return whether it is a full step."""
    penalty = model.penalty
    lower, upper, slope, curvature = penalty.find_pieces(theta)
    free = np.flatnonzero(lower < upper)
    if not len(free):
        return theta, True
    gradient = model.gradient + model.hessian @ (theta - model.origin)
    matrix = model.hessian.take(free, 0).take(free, 1)
    _add_penalty_curvature(matrix, curvature[free])
    direction = np.zeros_like(theta)
    direction[free] = -np.linalg.solve(matrix, (gradient + slope)[free])

    max_length = np.nanmin(
        np.where(direction != 0, (np.where(direction > 0, upper, lower) - theta) / direction, np.inf)
    )
    projected_lengths = [length for length in NEWTON_STEP_LENGTHS if length > max_length]
    penalty_value = penalty.compute_value(theta)
    for length in (*projected_lengths, min(max_length * (1 + 1e-12), 1)):
        trial = np.clip(theta + length * direction, lower, upper)
        displacement = trial - theta
        quadratic_change = displacement @ (gradient + model.hessian @ displacement / 2)
        if quadratic_change + penalty.compute_value(trial) - penalty_value <= 1e-15 * abs(penalty_value):
            return trial, max_length >= 1
    return theta, False


def _add_penalty_curvature(matrix: Array, curvature: Array) -> None:
    """Add `curvature` to the diagonal of `matrix`, without its negative entries if these would make it indefinite."""
    diagonal = matrix.diagonal() * (1 + 1e-13)
    np.fill_diagonal(matrix, diagonal + curvature)
    if curvature.min() < 0 and np.linalg.eigvalsh(matrix)[0] <= 0:
        np.fill_diagonal(matrix, diagonal + np.maximum(curvature, 0))
