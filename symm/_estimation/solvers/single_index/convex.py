"""Newton's method for a convex, differentiable loss of an index."""

import numpy as np

from symm._estimation.objectives.local_model import LocalModel
from symm._estimation.objectives.single_index import IndexObjective
from symm._estimation.solvers.newton import (
    DEFAULT_TOLERANCE,
    INITIAL_RADIUS,
    Merit,
    create_constant_scale,
    solve_newton,
)
from symm._estimation.solvers.single_index.start_values import estimate_start
from symm._estimation.solvers.solution import Box, Solution, Status
from symm._estimation.tables.sample import sum_rows
from symm._numerics.numpy_eval import Array

LARGE_ROW_COUNT = 40_000  # above this, a pilot fit of a subsample gives the start
PILOT_ROW_COUNT = 8000
PILOT_TOLERANCE = 1e-4
CURVATURE_ROW_COUNT = 200  # for the curvature at the start


def minimize_convex(
    objective: IndexObjective, start: Array | None, box: Box | None, tolerance: float = DEFAULT_TOLERANCE
) -> Solution:
    """Minimise `objective` within `box`."""
    default_start, scale = estimate_start(objective)
    is_large = objective.row_count > LARGE_ROW_COUNT
    is_scalar = objective.X is None and objective.replicate_count == 1 and objective.weights is None and box is None
    if is_scalar and not is_large:
        solution = _solve_scalar_location(objective, default_start.item(), scale.item())
        if solution is not None:
            return solution
    if start is None:
        start = _estimate_pilot_start(objective, default_start, box) if is_large else default_start
    solution = solve_newton(
        objective.compute_local_model, start, create_constant_scale(scale), Merit.SLOPE, box, tolerance
    )
    if _may_have_diverged(objective, solution):
        solution.status[_detect_divergence(objective, solution, default_start, scale)] = Status.NO_MINIMUM
    return solution


def _estimate_pilot_start(objective: IndexObjective, default_start: Array, box: Box | None) -> Array:
    pilot = minimize_convex(objective.select_subsample(PILOT_ROW_COUNT), None, box, PILOT_TOLERANCE)
    return np.where(pilot.status[:, None] == Status.SOLVED, pilot.theta, default_start)


def _may_have_diverged(objective: IndexObjective, solution: Solution) -> bool:
    if solution.status.any():
        return True
    is_curved_location = objective.X is None and solution.local_model.hessian.all()
    return not (objective.outer.is_piecewise or is_curved_location)


def _detect_divergence(objective: IndexObjective, solution: Solution, start: Array, scale: Array) -> Array:
    """Return which replicates have moved far from `start` and lost their curvature, as under separation."""
    min_eigenvalue = np.linalg.eigvalsh(np.nan_to_num(solution.local_model.hessian))[:, 0]
    start_hessian = objective.select_subsample(CURVATURE_ROW_COUNT).compute_local_model(start).hessian
    is_singular = min_eigenvalue <= 1e-13 * start_hessian.max((1, 2))
    return is_singular & (np.abs(solution.theta - start) > 10 * scale).any(1)


def _solve_scalar_location(objective: IndexObjective, beta: float, scale: float) -> Solution | None:
    """Take full Newton steps from `beta` in Python floats, which cost less than small arrays.

    Return None if a step is not below half of the previous one, or the curvature is not positive.
    """
    outer, n = objective.outer, objective.row_count
    max_step_length = INITIAL_RADIUS * scale
    while True:
        slope, curvature = outer.derivative_program.run(objective.offset + beta, *objective.extra_columns)
        gradient = outer.slope_factor * float(np.add.reduce(slope, None))
        hessian = outer.curvature_factor * sum_rows(curvature, slope.shape).item()
        if not 0 < hessian < np.inf:
            return None
        step_length = abs(gradient / hessian)
        if not step_length < max_step_length:
            return None
        beta -= gradient / hessian
        max_step_length = step_length / 2
        if step_length < 1e-6 * scale:
            sum_of_squares = outer.slope_factor**2 * slope[0].dot(slope[0])
            if gradient**2 <= DEFAULT_TOLERANCE**2 * n * sum_of_squares:
                return _create_scalar_solution(beta, gradient / n, hessian / n, (sum_of_squares / n) ** 0.5)


def _create_scalar_solution(beta: float, gradient: float, hessian: float, noise: float) -> Solution:
    fields = np.array([beta, gradient, hessian, noise])[:, None, None]  # one allocation for all four
    return Solution(fields[0], np.zeros(1, int), LocalModel(None, fields[1], fields[2:3], fields[3]))
