"""A piecewise-linear loss with a penalty of kinks and a square, as a sum of hinges on a growing working set.

The dual solution on the working set shows which other coordinates would move away from their kink at 0.
"""

from typing import NamedTuple

import numpy as np

from symm._estimation.penalized.proximal_newton import PenalizedSolution, select_largest_violations
from symm._estimation.penalized.proximal_operator import Penalty, ProximalOperator
from symm._estimation.penalized.smooth_losses import IndexLoss
from symm._estimation.solvers.interior_point import MIN_HINGE_WEIGHT, HingeProblem, solve_interior_point
from symm._estimation.solvers.solution import Status
from symm._numerics.numpy_eval import Array
from symm.errors import ModelError

WORKING_SET_INCREMENT = 30  # or the size of the working set, if that is larger
BOUND_WEIGHT_FACTOR = 1e3  # a bound is a hinge that is this much steeper than the loss
KINK_TOLERANCE = 1e-8  # a coordinate this near to a kink, relative to the spread of the offset, is on it


class _PenaltyHinges(NamedTuple):
    """The terms weight·(direction·(θ[coordinate] − location))₊, with one entry of each array for each term."""

    coordinates: Array
    locations: Array
    weights: Array
    directions: Array


def minimize_penalized_hinges(loss: IndexLoss, penalty: Penalty) -> PenalizedSolution:
    """Minimise the piecewise-linear `loss` plus `penalty`. The solution is in the coefficients of `loss`."""
    if not penalty.is_convex or any(operator.constant_curvature is None for operator in penalty.groups):
        raise ModelError(
            "A piecewise-linear loss takes a convex penalty made of absolute values and a square, "
            "such as the elastic net."
        )
    problem = _PenalizedHingeProblem(loss, penalty)
    start = _estimate_start(loss)
    theta = np.zeros(penalty.coordinate_count)
    gap = 0.0
    working_set = problem.list_smooth_coordinates()
    duals = problem.estimate_duals(start)
    for iteration in range(penalty.coordinate_count + 2):
        violations = problem.compute_violations(duals)
        violations[working_set] = 0
        is_up_to_date = iteration > 0 or not len(working_set)
        if is_up_to_date and not violations.any():
            break
        entering = select_largest_violations(violations, max(WORKING_SET_INCREMENT, len(working_set)))
        working_set = np.r_[working_set, entering]
        scales = problem.column_scales[working_set]
        solution = solve_interior_point(problem.restrict_to(working_set), (start[working_set] * scales)[None])
        if solution.status[0] != Status.SOLVED:
            return PenalizedSolution(theta, Status(solution.status[0]), np.nan)
        theta[working_set] = solution.theta[0] / scales
        duals = np.split(solution.dual[0, : loss.row_count * len(duals)], len(duals))
        gap = solution.gap[0] / loss.row_count
    problem.round_to_kinks(theta)
    return PenalizedSolution(theta, Status.SOLVED, float(gap))


def _estimate_start(loss: IndexLoss) -> Array:
    """Return the point at which only the intercept is nonzero, and the median index is 0."""
    start = np.zeros(len(loss.mean_squares))
    if loss.intercept_index is not None:
        start[loss.intercept_index] = -np.median(loss.objective.offset) / loss.intercept_value
    return start


class _PenalizedHingeProblem:
    """The hinges and the linear and quadratic terms of `loss` and `penalty` in all coordinates."""

    def __init__(self, loss: IndexLoss, penalty: Penalty) -> None:
        shape = (1, loss.row_count)
        self._loss = loss
        self._offset = loss.objective.offset
        self.column_scales = np.sqrt(loss.mean_squares)

        kinks = loss.objective.evaluate_kinks()
        self._kink_locations = [kink.location for kink in kinks]
        self._kink_weights = [np.broadcast_to(np.maximum(kink.jump, MIN_HINGE_WEIGHT), shape) for kink in kinks]
        self._loss_slopes = np.broadcast_to(loss.objective.evaluate_left_slope(), shape)[0]
        max_loss_slope = np.abs(self._loss_slopes).max() + sum(weights.max() for weights in self._kink_weights)
        total_bound_weights = BOUND_WEIGHT_FACTOR * loss.row_count * self.column_scales * max_loss_slope

        self._hinges = _list_penalty_hinges(penalty, total_bound_weights / loss.row_count)
        self._penalty_slopes = penalty.map_operators(ProximalOperator.compute_left_slope)
        self._penalty_curvatures = penalty.map_operators(lambda operator: operator.constant_curvature)
        self._left_derivatives = self._compute_penalty_derivatives(-1)
        self._right_derivatives = self._compute_penalty_derivatives(1)

    def _compute_penalty_derivatives(self, direction: int) -> Array:
        """Return each penalty's one-sided derivative at 0: from the right if `direction` is 1, from the left if −1."""
        coordinates, locations, weights, directions = self._hinges
        is_active = (directions * locations < 0) | ((locations == 0) & (directions == direction))
        hinge_slopes = np.bincount(coordinates, directions * weights * is_active, len(self._penalty_slopes))
        return self._penalty_slopes + hinge_slopes

    def list_smooth_coordinates(self) -> Array:
        """Return the coordinates whose penalty has no kink at 0."""
        return np.flatnonzero(self._left_derivatives == self._right_derivatives)

    def estimate_duals(self, start: Array) -> list[Array]:
        """Return the slope of each hinge of the loss at `start`, in which only the intercept is nonzero."""
        index = self._offset[0] + start.sum() * self._loss.intercept_value
        kinks = zip(self._kink_locations, self._kink_weights, strict=True)
        return [weights[0] * (index > location) for location, weights in kinks]

    def compute_violations(self, duals: list[Array]) -> Array:
        """Return the scaled rate at which the objective decreases if a coordinate leaves 0, given the `duals`."""
        gradient = self._loss.compute_column_means(self._loss_slopes + sum(duals))
        rates = np.maximum(gradient + self._left_derivatives, -gradient - self._right_derivatives)
        return np.maximum(rates - 1e-12 * np.abs(self._right_derivatives), 0) / self.column_scales

    def restrict_to(self, working_set: Array) -> HingeProblem:
        """Return n times the objective in the coordinates `working_set`, each multiplied by its column's scale."""
        n = self._loss.row_count
        scales = self.column_scales[working_set]
        X = self._loss.load_columns(working_set) / scales[:, None]
        is_included = np.isin(self._hinges.coordinates, working_set)
        coordinates, locations, weights, directions = (field[is_included] for field in self._hinges)
        hinge_scales = self.column_scales[coordinates]
        loss_offsets = [self._offset - location for location in self._kink_locations]
        penalty_design = (working_set[:, None] == coordinates) * directions
        return HingeProblem(
            offsets=np.hstack([*loss_offsets, (-directions * locations * hinge_scales)[None]]),
            design=np.hstack([*[X] * len(loss_offsets), penalty_design])[None],
            weights=np.hstack([*self._kink_weights, (n * weights / hinge_scales)[None]]),
            linear_term=(X @ self._loss_slopes + n * self._penalty_slopes[working_set] / scales)[None],
            ridge=n * self._penalty_curvatures[working_set] / scales**2,
        )

    def round_to_kinks(self, theta: Array) -> None:
        """Put each coordinate of `theta` exactly on a kink or bound that the interior-point method has approached."""
        coordinates, locations, _, _ = self._hinges
        spread = np.abs(self._offset - np.median(self._offset)).mean() or 1
        is_near = np.abs(theta[coordinates] - locations) * self.column_scales[coordinates] <= KINK_TOLERANCE * spread
        theta[coordinates[is_near]] = locations[is_near]


def _list_penalty_hinges(penalty: Penalty, bound_weights: Array) -> _PenaltyHinges:
    """Return a hinge for each kink of `penalty`, and one with its entry of `bound_weights` for each finite bound."""
    rows = []
    for operator, coordinates in penalty.groups.items():
        for location, jump in operator.compute_derivative_jumps(1).items():
            if jump != 0:
                kink = (float(location), float(jump), 1)
                rows += [(j, *kink) for j in coordinates]
    for operator, coordinates in penalty.groups.items():
        for direction, bound in ((-1, operator.lower), (1, operator.upper)):
            if np.isfinite(bound):
                rows += [(j, bound, bound_weights[j], direction) for j in coordinates]
    coordinates, *other_fields = np.array(rows).reshape(-1, len(_PenaltyHinges._fields)).T
    return _PenaltyHinges(coordinates.astype(int), *other_fields)
