"""Estimators for any row-wise loss or set of estimating equations, by Newton's method from several starts."""

from abc import abstractmethod
from typing import override

import numpy as np
import sympy as sp
from sympy import Expr, S

from symm._algebra.facts import Facts
from symm._core.branch import Branch
from symm._estimation.codegen.general_criterion import CompiledCriterion
from symm._estimation.codegen.program import Program
from symm._estimation.covariance.general import GeneralSandwich
from symm._estimation.estimators.base import Estimates, Estimator
from symm._estimation.objectives.general import GeneralObjective, create_general_objective
from symm._estimation.solvers.general import GeneralSolver
from symm._estimation.solvers.newton import Merit
from symm._estimation.solvers.solution import Box, Solution, Status, create_box, select_best_starts
from symm._estimation.solvers.start_values import StartGenerator
from symm._estimation.tables.sample import ReplicateIndices, Sample, apply_weights, select_replicates
from symm._numerics.numpy_eval import MIN_DIVISOR, Array
from symm._problem.convexity import is_affine
from symm._problem.criteria import Criterion, Loss
from symm._problem.parameter_space import extract_box_bounds

SEARCH_ROW_COUNT = 3000  # for the descents from all starts
RANKING_ROW_COUNT = 200  # for the ranking of the candidates
SINGLE_FIT_CANDIDATE_COUNT = 301
SINGLE_FIT_START_COUNT = 10
SIMULATION_CANDIDATE_COUNT = 31
SIMULATION_START_COUNT = 3
DIVERGENCE_RATIO = 30  # a failed estimate of more than this many scales has diverged


class GeneralEstimator(Estimator):
    """The search that minimisers and root finders share. `facts` hold for the parameters and the variables."""

    def __init__(self, criterion: Criterion, loss: Expr, variables: tuple[sp.Symbol, ...], facts: Facts) -> None:
        params = criterion.params
        lower, upper, constraints = extract_box_bounds(criterion.find_parameter_space(variables), params)
        self.box = create_box(lower, upper)
        self.is_convex = is_affine(criterion.psi, params) or criterion.has_convex_loss(variables, facts)
        # ψ is nan where a constraint that is not a bound fails, so the solver rejects a step to there.
        barrier = sp.Add(*(Branch(constraint, 0, S.NaN) for constraint in constraints))
        psi = [expr + barrier for expr in criterion.psi]
        self.compiled = CompiledCriterion(loss, psi, params, variables, facts, should_track_loss=not self.is_convex)
        self._start_generator = StartGenerator(criterion, variables, lower, upper)

    @property
    @abstractmethod
    def _merit(self) -> Merit:
        """The test by which Newton's method accepts a step."""

    @abstractmethod
    def compute_merits(self, sample: Sample, theta: Array) -> Array:
        """Return a measure of fit for each point of `theta`: lower is better, and inf is inadmissible."""

    @abstractmethod
    def _extend_user_start(self, start: Array, default_start: Array) -> Array:
        """Return the starts to try, as replicates × starts × parameters, when the user gives `start`."""

    @abstractmethod
    def _compute_solution_costs(self, sample: Sample, theta: Array, first_starts: Array, scale: Array) -> Array:
        """Return the costs by which to choose among the solutions `theta`. Each argument has an entry for each."""

    @property
    @override
    def programs(self) -> list[Program]:
        return self.compiled.programs

    @override
    def compute_mean_psi(self, sample: Sample, theta: Array) -> Array:
        points = np.broadcast_to(theta, (sample.shape[0], theta.shape[1]))
        return self.compiled.compute_scores(sample, points).mean(2)

    @override
    def compute_estimates(self, sample: Sample, start: Array | None = None) -> Estimates:
        objective = create_general_objective(self.compiled, sample)
        subsample = sample.select_subsample(SEARCH_ROW_COUNT)
        starts, scale = self._select_starts(subsample, start)
        if self.compiled.statistics or subsample.shape == sample.shape:
            solution = self._search_from_starts(objective, subsample, starts, scale)
        else:
            pilot = self._search_from_starts(
                create_general_objective(self.compiled, subsample), subsample, starts, scale
            )
            solver = self._create_solver(objective, np.arange(len(starts)), scale)
            solution = solver.solve_from(pilot.theta, is_warm_start=True)
        sandwich = GeneralSandwich(objective, solution.theta, solution.local_model.hessian)
        return Estimates(solution.theta, self._refine_status(solution, sandwich, scale), sandwich)

    def _select_starts(self, sample: Sample, user_start: Array | None) -> tuple[Array, Array]:
        """Return replicates × starts × parameters, with the preferred start first, and a scale for each parameter."""
        if user_start is not None:
            candidates, scale = self._start_generator.generate_candidates(sample, 1)
            return self._extend_user_start(user_start, candidates[:, 0]), scale
        subsample = sample.select_subsample(RANKING_ROW_COUNT)
        if sample.shape[0] == 1:
            candidates, scale = self._start_generator.generate_candidates(sample, SINGLE_FIT_CANDIDATE_COUNT)
            merits = self.compute_merits(subsample, candidates[0])[None]
            start_count = SINGLE_FIT_START_COUNT
        else:
            candidates, scale = self._start_generator.generate_candidates(sample, SIMULATION_CANDIDATE_COUNT)
            merits = np.stack([self.compute_merits(subsample, theta) for theta in candidates.swapaxes(0, 1)], 1)
            start_count = SIMULATION_START_COUNT
        best_indices = np.argsort(merits, 1, kind="stable")[:, : 1 if self.is_convex else start_count]
        return np.take_along_axis(candidates, best_indices[..., None], 1), scale

    def _search_from_starts(
        self, objective: GeneralObjective, subsample: Sample, starts: Array, scale: Array
    ) -> Solution:
        """Solve from all `starts`, and return the solution of each replicate that is best on `subsample`."""
        replicate_count, start_count, p = starts.shape
        indices = np.repeat(np.arange(replicate_count), start_count)
        solution = self._create_solver(objective, indices, scale[indices]).solve_from(starts.reshape(-1, p))
        if start_count == 1:
            return solution
        costs = self._compute_solution_costs(
            subsample.select_replicates(indices), solution.theta, starts[indices, 0], scale[indices]
        )
        return select_best_starts(solution, costs, start_count)

    def _create_solver(self, objective: GeneralObjective, replicate_indices: Array, scale: Array) -> GeneralSolver:
        def compute_scale(theta: Array, indices: ReplicateIndices) -> Array:
            return self._start_generator.compute_local_scale(theta, select_replicates(scale, indices))

        box = self.box and Box._make(np.broadcast_to(bound, scale.shape) for bound in self.box)
        return GeneralSolver(objective, replicate_indices, compute_scale, self._merit, box)

    def _refine_status(self, solution: Solution, sandwich: GeneralSandwich, scale: Array) -> Array:
        """Mark a solution with a singular V as unidentified, and a failure far from the data's scale as divergent."""
        status = solution.status
        if not self.compiled.has_jumps:
            is_singular = np.isnan(sandwich.bread).any((1, 2))
            status = np.where(is_singular & (status == Status.SOLVED), Status.UNIDENTIFIED, status)
        has_diverged = (status != Status.SOLVED) & (np.abs(solution.theta) > DIVERGENCE_RATIO * scale).any(1)
        return np.where(has_diverged, Status.NO_MINIMUM, status)


class GeneralMinimizer(GeneralEstimator):
    """Returns the local minimum of least loss."""

    def __init__(self, criterion: Loss, variables: tuple[sp.Symbol, ...], facts: Facts) -> None:
        super().__init__(criterion, criterion.loss, variables, facts)

    @property
    @override
    def _merit(self) -> Merit:
        return Merit.VALUE if self.compiled.tracks_loss else Merit.SLOPE

    @override
    def compute_losses(self, sample: Sample, theta: Array) -> Array:
        return self.compiled.compute_losses(sample, theta)

    @override
    def compute_merits(self, sample: Sample, theta: Array) -> Array:
        mean_losses = apply_weights(self.compute_losses(sample, theta), sample.weights).mean(1)
        nan_if_inadmissible = 0 * self.compiled.compute_scores(sample, theta)[:, 0, 0]
        return np.nan_to_num(mean_losses + nan_if_inadmissible, nan=np.inf)

    @override
    def _extend_user_start(self, start: Array, default_start: Array) -> Array:
        return start[:, None] if self.is_convex else np.stack([start, default_start], 1)

    @override
    def _compute_solution_costs(self, sample: Sample, theta: Array, first_starts: Array, scale: Array) -> Array:
        return self.compute_merits(sample, theta)


class GeneralRootFinder(GeneralEstimator):
    """Returns the root that is nearest to the preferred start."""

    def __init__(self, criterion: Criterion, variables: tuple[sp.Symbol, ...], facts: Facts) -> None:
        super().__init__(criterion, S.Zero, variables, facts)

    @property
    @override
    def _merit(self) -> Merit:
        return Merit.RESIDUAL

    @override
    def compute_merits(self, sample: Sample, theta: Array) -> Array:
        scores = self.compiled.compute_scores(sample, theta)
        standardized_squares = scores.mean(2) ** 2 / ((scores**2).mean(2) + MIN_DIVISOR)
        return np.nan_to_num(standardized_squares.sum(1), nan=np.inf)

    @override
    def _extend_user_start(self, start: Array, default_start: Array) -> Array:
        return start[:, None]

    @override
    def _compute_solution_costs(self, sample: Sample, theta: Array, first_starts: Array, scale: Array) -> Array:
        return np.abs((theta - first_starts) / self._start_generator.compute_local_scale(first_starts, scale)).sum(1)
