"""Mehrotra's predictor-corrector method for a weighted sum of hinges."""

from typing import NamedTuple

import numpy as np

from symm._estimation.solvers.solution import Status
from symm._estimation.tables.sample import RowSelector
from symm._numerics.numpy_eval import MIN_DIVISOR, Array

MAX_ITERATION_COUNT = 100
BOUNDARY_FRACTION = 0.99995  # of the distance to the boundary that one step may cover
DUAL_FRACTION_RANGE = (0.02, 0.98)  # keeps an initial dual variable inside its interval
MIN_HINGE_WEIGHT = 1e-200
# Both are relative to the sum of the weights.
FEASIBILITY_TOLERANCE = 1e-8
UNBOUNDED_INFEASIBILITY = 1e-6


class HingeProblem(NamedTuple):
    """The objective Σ wᵢ·(oᵢ + Xᵢθ)₊ + lᵀθ + ½ Σ ridgeⱼ·θⱼ².

    Without the ridge term, this is every convex piecewise-linear loss of an index.
    """

    offsets: Array  # o: replicates × rows
    design: Array  # X: replicates × parameters × rows
    weights: Array  # w: replicates × rows, positive
    linear_term: Array  # l: replicates × parameters
    ridge: Array | float = 0.0

    def compute_residuals(self, theta: Array) -> Array:
        """Return the argument oᵢ + Xᵢθ of each hinge."""
        return self.offsets + (theta[:, None] @ self.design)[:, 0]

    def compute_value(self, theta: Array) -> Array:
        """Return the objective without the ridge term."""
        hinges = np.maximum(self.compute_residuals(theta), 0)
        return np.vecdot(self.weights, hinges) + np.vecdot(self.linear_term, theta)

    def select_rows(self, rows: RowSelector) -> HingeProblem:
        """Return the problem with only the hinges `rows`."""
        offsets, design, weights = (
            np.ascontiguousarray(values[..., rows]) for values in (self.offsets, self.design, self.weights)
        )
        return HingeProblem(offsets, design, weights, self.linear_term, self.ridge)


class HingeSolution(NamedTuple):
    """A minimiser for each replicate. The dual solution and the duality gap certify it."""

    theta: Array
    status: Array
    dual: Array  # replicates × rows, between 0 and the weights
    gap: Array


def solve_interior_point(problem: HingeProblem, start: Array, tolerance: float = 1e-12) -> HingeSolution:
    """Minimise `problem` from `start`, until the duality gap is below `tolerance` relative to the objective's scale."""
    state = _PrimalDualState(problem, start)
    total_weight = problem.weights.sum(1)
    max_gap = tolerance * total_weight * state.residual_scale
    max_infeasibility = max(tolerance, FEASIBILITY_TOLERANCE) * total_weight
    max_magnitude = 1e18 * state.residual_scale + 1e12
    for _ in range(MAX_ITERATION_COUNT):
        infeasibility = state.compute_infeasibility()
        gap = state.compute_gap()
        is_solved = (gap <= max_gap) & (np.abs(infeasibility).max(1) <= max_infeasibility)
        is_running = ~is_solved & (np.abs(state.theta).max(1) < max_magnitude) & (gap > 0)
        if not is_running.any():
            break
        state.advance_iterate(infeasibility, gap, is_running)
    is_unbounded = np.abs(infeasibility).max(1) > UNBOUNDED_INFEASIBILITY * total_weight
    failure = np.where(is_unbounded, Status.NO_MINIMUM, Status.NOT_CONVERGED)
    return HingeSolution(state.theta, np.where(is_solved, Status.SOLVED, failure), state.a, gap)


class _NewtonSystem(NamedTuple):
    """The linearised optimality conditions, reduced to normal equations in θ."""

    z_over_a: Array
    v_over_s: Array
    row_weights: Array
    weighted_design: Array
    normal_matrix: Array
    infeasibility: Array


class _Direction(NamedTuple):
    """A search direction, with the longest steps that keep the iterate in the interior. The change of s is −`a`."""

    theta: Array
    a: Array
    z: Array
    v: Array
    dual_step: Array  # for a and s
    primal_step: Array  # for θ, z and v


class _PrimalDualState:
    """An interior point: residuals v − z with v, z > 0, and dual variables a, s > 0 with a + s = w.

    At the optimum a·z = s·v = 0 in each row, and Xa + l + ridge·θ = 0.
    """

    def __init__(self, problem: HingeProblem, theta: Array) -> None:
        residuals = problem.compute_residuals(theta)
        scale = _estimate_residual_scale(residuals)
        self.problem = problem
        self.residual_scale = scale[:, 0]
        self.theta = theta
        self.v = np.maximum(residuals, 0) + scale / 2
        self.z = self.v - residuals
        self.a = problem.weights * _estimate_dual_fraction(problem)
        self.s = problem.weights - self.a
        self._identity = np.eye(theta.shape[1])
        self._has_ridge = np.any(problem.ridge)

    def compute_infeasibility(self) -> Array:
        problem = self.problem
        return -problem.linear_term - problem.ridge * self.theta - (problem.design @ self.a[..., None])[..., 0]

    def compute_gap(self) -> Array:
        return np.vecdot(self.a, self.z) + np.vecdot(self.s, self.v)

    def advance_iterate(self, infeasibility: Array, gap: Array, is_running: Array) -> None:
        """Take one predictor-corrector step in the replicates that are running."""
        system = self._build_system(infeasibility, is_running)
        predictor = self._solve_system(system, -self.z, -self.v)
        target = self._compute_centering_target(predictor, gap)
        z_target = (target - predictor.a * predictor.z) / self.a - self.z
        v_target = (target + predictor.a * predictor.v) / self.s - self.v
        d_theta, da, dz, dv, dual_step, primal_step = self._solve_system(system, z_target, v_target)
        if not is_running.all():
            d_theta, da, dz, dv = (np.where(is_running[:, None], change, 0) for change in (d_theta, da, dz, dv))
            dual_step, primal_step = np.nan_to_num(dual_step), np.nan_to_num(primal_step)
        da *= dual_step
        self.a += da
        self.s -= da
        self.z += primal_step * dz
        self.v += primal_step * dv
        self.theta = self.theta + primal_step * d_theta

    def _build_system(self, infeasibility: Array, is_running: Array) -> _NewtonSystem:
        X, identity = self.problem.design, self._identity
        z_over_a = self.z / self.a
        v_over_s = self.v / self.s
        row_weights = 1 / (z_over_a + v_over_s)
        weighted_design = X * row_weights[:, None]
        matrix = np.where(is_running[:, None, None], weighted_design @ X.mT + self.problem.ridge * identity, identity)
        matrix += identity * (1e-15 * np.diagonal(matrix, axis1=1, axis2=2)[:, None] + MIN_DIVISOR)
        return _NewtonSystem(z_over_a, v_over_s, row_weights, weighted_design, matrix, infeasibility)

    def _solve_system(self, system: _NewtonSystem, z_target: Array, v_target: Array) -> _Direction:
        """Return the direction with dz + (z/a)·da = `z_target` and dv − (v/s)·da = `v_target`."""
        difference = v_target - z_target
        right_side = system.infeasibility[..., None] + system.weighted_design @ difference[..., None]
        d_theta = np.linalg.solve(system.normal_matrix, right_side)[..., 0]
        da = system.row_weights * ((d_theta[:, None] @ self.problem.design)[:, 0] - difference)
        dz = z_target - system.z_over_a * da
        dv = v_target + system.v_over_s * da
        dual_step = _compute_max_step(self.a, da, self.s, -da)
        primal_step = _compute_max_step(self.z, dz, self.v, dv)
        if self._has_ridge:  # θ then enters the dual constraint, so both steps must be equal
            dual_step = primal_step = np.minimum(dual_step, primal_step)
        return _Direction(d_theta, da, dz, dv, dual_step, primal_step)

    def _compute_centering_target(self, predictor: _Direction, gap: Array) -> Array:
        """Return Mehrotra's target for the products a·z and s·v, from the gap after the `predictor` step."""
        _, da, dz, dv, dual_step, primal_step = predictor
        predicted_gap = (
            gap
            + dual_step[:, 0] * np.vecdot(da, self.z - self.v)
            + primal_step[:, 0] * (np.vecdot(self.a, dz) + np.vecdot(self.s, dv))
            + (np.vecdot(da, dz) - np.vecdot(da, dv)) * (dual_step * primal_step)[:, 0]
        )
        return ((predicted_gap / gap) ** 3 * gap / (2 * da.shape[1]))[:, None]


def _estimate_residual_scale(residuals: Array) -> Array:
    """Return the median absolute residual of about 500 rows, or the mean if that is 0."""
    stride = max(1, residuals.shape[1] // 500)
    median = np.median(np.abs(residuals[:, ::stride]), 1, keepdims=True)
    return np.where(median > 0, median, np.abs(residuals).mean(1, keepdims=True) + MIN_DIVISOR)


def _estimate_dual_fraction(problem: HingeProblem) -> Array | float:
    """Return the fraction c for which a = c·w best satisfies Xa + l = 0, or 1/2 if Xw is too small to determine it."""
    column_sums = (problem.design @ problem.weights[..., None])[..., 0]
    if not np.abs(column_sums).max() > 0.2 * problem.weights.sum(1).min():
        return 0.5
    fraction = -np.vecdot(problem.linear_term, column_sums) / (np.vecdot(column_sums, column_sums) + MIN_DIVISOR)
    return np.clip(fraction, *DUAL_FRACTION_RANGE)[:, None]


def _compute_max_step(x: Array, dx: Array, y: Array, dy: Array) -> Array:
    """Return the longest step, up to 1, along `dx` and `dy` that keeps `x` and `y` positive."""
    return 1 / np.maximum(1, -np.minimum((dx / x).min(1), (dy / y).min(1)) / BOUNDARY_FRACTION)[:, None]
