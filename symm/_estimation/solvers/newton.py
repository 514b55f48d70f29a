"""Newton's method with a trust region and bounds, vectorised over replicates."""

from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from symm._estimation.objectives.local_model import LocalModel
from symm._estimation.solvers.solution import Box, Solution, Status, clip_to_box
from symm._estimation.tables.sample import ReplicateIndices, select_replicates
from symm._numerics.numpy_eval import Array

DEFAULT_TOLERANCE = 1e-9
DEFAULT_MAX_STEP_COUNT = 200
# Lengths and radii are in units of the coordinates' scales.
INITIAL_RADIUS = 3.0
MIN_RADIUS = 1e-15
MAX_FINAL_STEP_LENGTH = 1e-5  # of a last step that is taken without evaluating the objective
FAST_STEP_COUNT = 25  # up to here, convergence is tested only after a short step

# Both take points, and the indices of the starts from which these descend.
type Objective = Callable[[Array, ReplicateIndices], LocalModel]
type ScaleFunction = Callable[[Array, ReplicateIndices], Array]  # the typical magnitude of each coordinate


class Merit(Enum):
    """The test by which a step is accepted."""

    VALUE = auto()  # the loss has decreased
    SLOPE = auto()  # the step has not gone far past the minimum on its line
    RESIDUAL = auto()  # the Newton correction of the equations has decreased


class _Iterate(NamedTuple):
    """The state of the starts that are still running."""

    theta: Array
    model: LocalModel
    radius: Array
    box: Box | None
    indices: ReplicateIndices

    def select_starts(self, mask: Array) -> _Iterate:
        indices = np.flatnonzero(mask) if self.indices is None else self.indices[mask]
        box = self.box and self.box.select_replicates(mask)
        return _Iterate(self.theta[mask], self.model.select_replicates(mask), self.radius[mask], box, indices)


class _Step(NamedTuple):
    """The full Newton step from an iterate."""

    vector: Array  # in units of `scale`
    length: Array  # the maximum norm of `vector`
    scale: Array
    inverse: Array  # maps a gradient to minus its step
    free_gradient: Array  # 0 in the coordinates that an active bound fixes

    def select_starts(self, mask: Array) -> _Step:
        return _Step._make(field[mask] for field in self)


def create_constant_scale(scale: Array) -> ScaleFunction:
    """Return the scale function that gives each start its row of `scale`, at any point."""
    return lambda _, indices: select_replicates(scale, indices)


def solve_newton(
    objective: Objective,
    start: Array,
    compute_scale: ScaleFunction,
    merit: Merit,
    box: Box | None = None,
    tolerance: float = DEFAULT_TOLERANCE,
    max_step_count: int = DEFAULT_MAX_STEP_COUNT,
) -> Solution:
    """Find a zero of the gradient of `objective` from each point of `start`, within that start's row of `box`.

    A start is solved when its gradient is below `tolerance` times the noise in ψ. It then leaves the iteration.
    """
    theta = clip_to_box(start, box)
    iterate = _Iterate(theta, objective(theta, None), np.full(len(theta), INITIAL_RADIUS), box, None)
    solution = None
    step_count = 0
    while True:
        step = _compute_step(iterate, compute_scale(iterate.theta, iterate.indices), merit)
        is_short = ~(step.length > 1000 * tolerance)  # true for nan
        if is_short.any() or step_count > FAST_STEP_COUNT or step_count == max_step_count:
            is_solved, has_failed = _test_convergence(iterate, step, is_short, tolerance)
            is_finished = is_solved | has_failed | (step_count == max_step_count)
            if is_finished.any():
                solution = _record_results(solution, iterate, step, is_solved, is_finished)
                if is_finished.all():
                    return solution
                iterate = iterate.select_starts(~is_finished)
                step = step.select_starts(~is_finished)
        iterate = _try_step(objective, iterate, step, merit)
        step_count += 1


def _compute_step(iterate: _Iterate, scale: Array, merit: Merit) -> _Step:
    gradient = iterate.model.gradient
    is_free = None
    if iterate.box is not None:
        is_at_lower = (iterate.theta <= iterate.box.lower) & (gradient > 0)
        is_at_upper = (iterate.theta >= iterate.box.upper) & (gradient < 0)
        is_free = ~(is_at_lower | is_at_upper)
        gradient = gradient * is_free
    if gradient.shape[1] == 1 and is_free is None:
        vector, inverse = _solve_scalar_system(iterate.model, scale, merit)
    else:
        vector, inverse = _solve_matrix_system(iterate.model, scale, is_free, merit)
    return _Step(vector, np.abs(vector).max(1), scale, inverse, gradient)


def _solve_scalar_system(model: LocalModel, scale: Array, merit: Merit) -> tuple[Array, Array]:
    """Return the step for one unbounded parameter, and the inverse of its scaled Hessian."""
    slope = model.hessian[:, 0] * scale
    slope = np.where(slope == 0, 1e-200, slope) if merit is Merit.RESIDUAL else np.abs(slope) + 1e-200
    exceeds_rounding = np.abs(model.gradient) > 1e-15 * model.noise
    return -model.gradient * exceeds_rounding / slope, 1 / slope[..., None]


def _solve_matrix_system(model: LocalModel, scale: Array, is_free: Array | None, merit: Merit) -> tuple[Array, Array]:
    """Return the step in the free coordinates, and the regularised inverse of the scaled Hessian."""
    # Rounding errors in the gradient must not move a point along a direction without curvature.
    gradient = np.where(np.abs(model.gradient) <= 1e-14 * model.noise, 0, model.gradient)
    row_scale = _compute_equation_scale(model, scale) if merit is Merit.RESIDUAL else scale
    matrix = np.nan_to_num(model.hessian * row_scale[..., None] * scale[:, None], posinf=1e100, neginf=-1e100)
    if is_free is not None:
        matrix = matrix * is_free[..., None] * is_free[:, None]
        row_scale = row_scale * is_free
    inverse = _invert_jacobian(matrix) if merit is Merit.RESIDUAL else _invert_absolute_hessian(matrix)
    inverse = inverse * row_scale[:, None]
    return -(inverse @ gradient[..., None])[..., 0], inverse


def _compute_equation_scale(model: LocalModel, scale: Array) -> Array:
    """Return the reciprocal of each equation's magnitude."""
    # An equation without data has no noise at its root, so its slope sets its magnitude.
    slopes = np.nan_to_num(np.abs(model.hessian * scale[:, None]).max(2))
    magnitudes = np.maximum(model.noise, 1e-4 * slopes)
    return 1 / np.where(magnitudes > 0, magnitudes, 1)


def _invert_jacobian(matrix: Array) -> Array:
    """Return the inverse of `matrix`, with a floor on its singular values."""
    left, singular_values, right = np.linalg.svd(matrix)
    floor = 1e-11 * singular_values[:, :1] + 1e-100
    return (right.mT / np.maximum(singular_values, floor)[:, None]) @ left.mT


def _invert_absolute_hessian(matrix: Array) -> Array:
    """Return the inverse of `matrix` with its eigenvalues made positive, so that the step is a descent direction."""
    norms = np.sqrt(np.abs(np.diagonal(matrix, axis1=1, axis2=2)))
    norms = np.maximum(norms, 1e-12 * norms.max(1, keepdims=True) + 1e-50)
    eigenvalues, eigenvectors = np.linalg.eigh(matrix / norms[..., None] / norms[:, None])
    eigenvectors = eigenvectors / norms[..., None]
    return (eigenvectors / np.maximum(np.abs(eigenvalues), 1e-13)[:, None]) @ eigenvectors.mT


def _test_convergence(iterate: _Iterate, step: _Step, is_short: Array, tolerance: float) -> tuple[Array, Array]:
    """Return which starts are solved, and which cannot take another step."""
    is_stationary = (np.abs(step.free_gradient) <= tolerance * iterate.model.noise).all(1)
    is_within_rounding = (np.abs(step.vector) <= 1e-13 + 2e-15 * np.abs(iterate.theta) / step.scale).all(1)
    has_collapsed = iterate.radius < MIN_RADIUS
    is_solved = is_within_rounding | (is_stationary & (is_short | has_collapsed))
    return is_solved, np.isnan(step.length) | has_collapsed


def _record_results(
    solution: Solution | None, iterate: _Iterate, step: _Step, is_solved: Array, is_finished: Array
) -> Solution:
    """Write the finished starts into `solution`. The first call, when all starts are running, creates it."""
    status = np.where(is_solved, Status.SOLVED, Status.NOT_CONVERGED)
    theta = iterate.theta
    if iterate.box is None:
        can_refine = is_solved & (step.length < MAX_FINAL_STEP_LENGTH)
        theta = np.where(can_refine[:, None], theta + step.vector * step.scale, theta)
    if solution is None or iterate.indices is None:
        return Solution(theta, status, iterate.model)
    targets = (solution.theta, solution.status, *solution.local_model)
    for target, values in zip(targets, (theta, status, *iterate.model), strict=True):
        if target is not None:
            target[iterate.indices[is_finished]] = values[is_finished]
    return solution


def _try_step(objective: Objective, iterate: _Iterate, step: _Step, merit: Merit) -> _Iterate:
    """Return the next iterate: `step` truncated to the trust region where it is accepted, and the new radii."""
    length = np.minimum(step.length, iterate.radius)
    trial = clip_to_box(iterate.theta + step.vector * (length / step.length)[:, None] * step.scale, iterate.box)
    trial_model = objective(trial, iterate.indices)
    is_accepted = _is_improvement(iterate.model, trial_model, trial - iterate.theta, step.inverse, merit)
    if is_accepted.all():
        return _Iterate(trial, trial_model, np.maximum(iterate.radius, 3 * length), iterate.box, iterate.indices)

    def merge_field(accepted: Array, rejected: Array) -> Array:
        return np.where(is_accepted.reshape(-1, *[1] * (rejected.ndim - 1)), accepted, rejected)

    fields = zip(trial_model, iterate.model, strict=True)
    model = LocalModel._make(None if old is None else merge_field(new, old) for new, old in fields)
    radius = np.where(is_accepted, np.maximum(iterate.radius, 2 * length), length / 4)
    return _Iterate(merge_field(trial, iterate.theta), model, radius, iterate.box, iterate.indices)


def _is_improvement(current: LocalModel, trial: LocalModel, displacement: Array, inverse: Array, merit: Merit) -> Array:
    if merit is Merit.RESIDUAL:
        current_norm, trial_norm = (np.abs(inverse @ m.gradient[..., None]).sum((1, 2)) for m in (current, trial))
        return trial_norm <= current_norm * (1 + 1e-12)
    has_small_overshoot = np.vecdot(trial.gradient, displacement) <= -0.5 * np.vecdot(current.gradient, displacement)
    if merit is Merit.SLOPE:
        return has_small_overshoot
    is_within_rounding = trial.value <= current.value + 1e-13 * np.abs(current.value)
    return (trial.value < current.value) | (has_small_overshoot & is_within_rounding)
