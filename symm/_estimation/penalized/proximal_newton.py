"""A smooth loss with a penalty: damped Newton models on a working set, and an optimality test on all coordinates."""

from typing import NamedTuple, Protocol

import numpy as np

from symm._estimation.penalized.proximal_operator import Penalty
from symm._estimation.penalized.quadratic_model import QuadraticModel, minimize_quadratic_model
from symm._estimation.solvers.solution import Status
from symm._numerics.numpy_eval import Array

RELATIVE_GAP_TOLERANCE = 1e-10
MAX_ITERATION_COUNT = 200
WORKING_SET_INCREMENT = 150  # or the number of nonzero coordinates, if that is larger
MAX_EXACT_ENTRY_COUNT = 20  # if more coordinates enter the working set, the model is solved only approximately
# The damping is in units of each coordinate's typical curvature.
MIN_DAMPING = 1e-13
MIN_RETRY_DAMPING = 1e-4
MAX_DAMPING = 1e20


class SmoothLoss(Protocol):
    """A twice differentiable loss. The derivatives are taken at the last point that was passed to `compute_value`."""

    def compute_value(self, theta: Array) -> float:
        """Return the loss at `theta`."""

    def compute_gradient(self) -> Array:
        """Return the gradient in all coordinates."""

    def compute_hessian(self, coordinates: Array, /) -> Array:
        """Return the Hessian in `coordinates`, made positive semidefinite."""


class PenalizedSolution(NamedTuple):
    """The result of a penalised solver for one replicate."""

    theta: Array
    status: Status
    gap: float  # a bound on the distance of the objective from its minimum, if the problem is convex


def minimize_proximal_newton(
    loss: SmoothLoss, penalty: Penalty, theta: Array, curvatures: Array, scales: Array
) -> PenalizedSolution:
    """Minimise `loss` + `penalty` from `theta`, given each coordinate's typical second derivative and magnitude.

    The gap is the decrease that convexity allows if each coordinate moves by its absolute value plus its scale.
    """
    working_set = np.flatnonzero(penalty.is_unpenalized)
    damping = MIN_DAMPING
    objective = initial_objective = loss.compute_value(theta) + penalty.compute_value(theta)
    step_sizes = (1 if penalty.is_convex else 1e-3) / curvatures
    for iteration in range(MAX_ITERATION_COUNT):
        gradient = loss.compute_gradient()
        residuals = np.abs(theta - penalty.shrink_values(theta - step_sizes * gradient, step_sizes)) / step_sizes
        gap = float(residuals @ (np.abs(theta) + scales))
        max_gap = RELATIVE_GAP_TOLERANCE * (abs(objective) + 1e-3 * abs(initial_objective - objective))
        if not np.isfinite(gap):
            return PenalizedSolution(theta, Status.NOT_CONVERGED, gap)
        if gap <= max_gap and (iteration > 0 or penalty.is_convex):
            return PenalizedSolution(theta, Status.SOLVED, gap)
        if not penalty.is_convex:  # a long step may reach a lower local minimum
            long_step = theta - penalty.shrink_values(theta - gradient / curvatures, 1 / curvatures)
            residuals = residuals + np.abs(long_step) * curvatures

        violations = residuals * scales
        violations[working_set] = 0
        entering = select_largest_violations(violations, max(WORKING_SET_INCREMENT, int(np.count_nonzero(theta))))
        working_set = np.concatenate([working_set, entering])
        tolerance = 0.1 * max_gap
        if len(entering) > MAX_EXACT_ENTRY_COUNT:
            tolerance = max(tolerance, 0.002 * float(violations[entering].sum()) * np.abs(theta / scales).max())

        subproblem = _Subproblem(loss, penalty, theta, gradient, working_set, curvatures)
        step = subproblem.find_descent_step(objective, damping, tolerance)
        if step is None:
            break
        if (np.abs(step.theta - theta) <= 1e-14 * np.abs(theta).max()).all():  # only rounding errors remain
            is_solved = gap <= 1e4 * max_gap + 1e-13 * abs(initial_objective)
            return PenalizedSolution(step.theta, Status.SOLVED if is_solved else Status.NOT_CONVERGED, gap)
        theta = step.theta
        objective = step.objective
        damping = max(step.damping / 30, MIN_DAMPING)
    return PenalizedSolution(theta, Status.NOT_CONVERGED, gap)


def select_largest_violations(violations: Array, max_count: int) -> Array:
    """Return the sorted indices of the largest nonzero `violations`, at most `max_count` of them."""
    return np.sort(np.argsort(-violations)[: min(max_count, np.count_nonzero(violations))])


class _DescentStep(NamedTuple):
    theta: Array
    objective: float
    damping: float


class _Subproblem(NamedTuple):
    """The Newton model of `loss` at `theta`, in the coordinates `working_set`."""

    loss: SmoothLoss
    penalty: Penalty
    theta: Array
    gradient: Array
    working_set: Array
    curvatures: Array

    def find_descent_step(self, objective: float, damping: float, tolerance: float) -> _DescentStep | None:
        """Increase `damping` until the model's minimiser does not increase `objective`. Return None if none does."""
        working_set = self.working_set
        working_penalty = self.penalty.select_coordinates(working_set)
        hessian = self.loss.compute_hessian(working_set)
        diagonal = hessian.diagonal().copy()
        while damping <= MAX_DAMPING:
            np.fill_diagonal(hessian, diagonal + damping * self.curvatures[working_set])
            model = QuadraticModel(self.theta[working_set], self.gradient[working_set], hessian, working_penalty)
            trial = self.theta.copy()
            trial[working_set] = minimize_quadratic_model(model, tolerance)
            np.fill_diagonal(hessian, diagonal)  # the loss may have cached this array
            trial_objective = self.loss.compute_value(trial) + self.penalty.compute_value(trial)
            if trial_objective <= objective + 1e-14 * abs(objective):
                return _DescentStep(trial, trial_objective, damping)
            damping = max(10 * damping, MIN_RETRY_DAMPING)
        return None
