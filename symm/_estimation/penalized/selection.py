"""Selection of the penalised solver from the structure of the loss and the penalty."""

import numpy as np

from symm._estimation.estimators.base import Estimator
from symm._estimation.estimators.general import GeneralMinimizer
from symm._estimation.estimators.single_index import IndexEstimator
from symm._estimation.penalized.best_subset import SubsetProblem, solve_best_subset
from symm._estimation.penalized.piecewise_linear import minimize_penalized_hinges
from symm._estimation.penalized.proximal_newton import PenalizedSolution, minimize_proximal_newton
from symm._estimation.penalized.proximal_operator import Penalty
from symm._estimation.penalized.smooth_losses import GeneralLoss, IndexLoss, SampleLoss
from symm._estimation.solvers.solution import Status
from symm._estimation.tables.sample import Sample
from symm._numerics.numpy_eval import Array
from symm.errors import ModelError


def minimize_penalized(
    estimator: Estimator, sample: Sample, penalty: Penalty, max_nonzero_count: int | None, start: Array | None
) -> PenalizedSolution:
    """Minimise the loss of `estimator` on a `sample` with one replicate, plus `penalty`.

    If `max_nonzero_count` is given, `penalty` is a count, which is bounded by that number instead of being added.
    """
    is_count = not penalty.is_unpenalized.all() and all(op.nonzero_cost is not None for op in penalty.groups)
    loss: SampleLoss
    match estimator:
        case IndexEstimator() if is_count and estimator.outer.is_quadratic:
            loss = IndexLoss(estimator, sample, penalty)
            solution = _select_best_subset(loss, penalty, max_nonzero_count)
        case _ if is_count:
            raise ModelError("A count of non-zero coefficients requires least squares. Use lam*abs(...) instead.")
        case IndexEstimator() if estimator.outer.is_piecewise_linear:
            loss = IndexLoss(estimator, sample, penalty)
            solution = minimize_penalized_hinges(loss, penalty)
        case IndexEstimator():
            loss = IndexLoss(estimator, sample, penalty)
            solution = _minimize_smooth(loss, penalty, estimator, sample, start)
        case GeneralMinimizer() if not estimator.compiled.has_jumps:
            loss = GeneralLoss(estimator, sample)
            solution = _minimize_smooth(loss, penalty, estimator, sample, start)
        case _:
            raise ModelError("A penalised loss must be smooth, or piecewise linear in one linear index.")
    return solution._replace(theta=loss.to_params(solution.theta))


def _select_best_subset(loss: IndexLoss, penalty: Penalty, max_nonzero_count: int | None) -> PenalizedSolution:
    p = penalty.coordinate_count
    loss.compute_value(np.zeros(p))  # sets the point of the derivatives
    hessian, gradient = loss.compute_hessian(np.arange(p)), loss.compute_gradient()
    if max_nonzero_count is None:
        problem = SubsetProblem(hessian, gradient, penalty.map_operators(lambda operator: operator.nonzero_cost), p)
    else:
        problem = SubsetProblem(hessian, gradient, np.zeros(p), max_nonzero_count)
    return PenalizedSolution(solve_best_subset(problem, ~penalty.is_unpenalized), Status.SOLVED, 0.0)


def _minimize_smooth(
    loss: SampleLoss, penalty: Penalty, estimator: Estimator, sample: Sample, user_start: Array | None
) -> PenalizedSolution:
    """Return the best solution from one start, or for a non-convex problem also from the unpenalised estimate."""
    is_convex = estimator.is_convex and penalty.is_convex
    first_start = loss.default_start if user_start is None else user_start[0]
    starts = [] if first_start is None else [first_start]
    if not starts or (not is_convex and 2 * penalty.coordinate_count < sample.shape[1]):
        [theta], [status], _ = estimator.compute_estimates(sample)
        starts.append(theta if status == Status.SOLVED or loss.default_start is None else loss.default_start)

    ranked_solutions = []
    for start in starts:
        coefficients = loss.to_coefficients(penalty.clip_to_bounds(start))
        solution = minimize_proximal_newton(loss, penalty, coefficients, *loss.prepare_descent(coefficients))
        objective = loss.compute_value(solution.theta) + penalty.compute_value(solution.theta)
        ranked_solutions.append(((solution.status, objective), solution))
    _, solution = min(ranked_solutions, key=lambda item: item[0])
    return solution if is_convex else solution._replace(gap=np.nan)
