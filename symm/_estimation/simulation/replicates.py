"""Planning and running of replicated fits.

Replicates are drawn and fitted in blocks. Each block has its own seed, so the results do not depend on the workers.
"""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from sympy import Expr
lazy from joblib import Parallel, delayed
lazy from tqdm import tqdm

from symm._asymptotics.result import Asymptotics
from symm._asymptotics.vector_regression import VectorRegression
from symm._core.branch import to_branch_form
from symm._core.matrices import list_entries
from symm._core.traversal import has_any_symbol
from symm._distributions.model import Model
from symm._estimation.covariance.delta_method import linearize_targets, propagate_covariance
from symm._estimation.estimators.base import Estimator
from symm._estimation.estimators.selection import compile_estimator
from symm._estimation.simulation.sampling import draw_sample
from symm._estimation.solvers.solution import Status
from symm._estimation.tables.sample import Sample
from symm._integration.engine import ExpectationEngine
from symm._integration.interval import DivergentIntegral
from symm._numerics.mpmath_eval import evaluate_real
from symm._numerics.numpy_eval import QUADRATURE_STEP, Array, evaluate_array
from symm._problem.criteria import Criterion
from symm._problem.problem import get_user_parameter
from symm.errors import ModelError

ROWS_PER_BLOCK = 60_000  # summed over its replicates
BLOCKS_PER_JOB = 16
CRITICAL_VALUE = 1.959963984540054  # of a 95% interval
SCORE_QUADRATURE_STEP = 1 / 4
PROGRESS_DELAY = 2  # seconds before a progress bar appears


@dataclass(frozen=True)
class SimulationPlan:
    """The numeric description of a derivation that the workers need."""

    criterion: Criterion
    model: Model
    positive_exprs: tuple[Expr, ...]  # on the support of the model
    theta0: Array
    targets: tuple[Expr, ...]  # the functions of the parameters to report; empty for the parameters themselves
    labels: tuple[Expr, ...]  # of the reported quantities
    true_values: Array  # of the reported quantities
    variance: Array  # of their limit law
    influence_weights: Array  # the influence function is this matrix times the scores
    projected_scores: tuple[Expr, ...]  # empty for a row-wise criterion, whose scores are ψ
    has_heavy_tails: bool  # a score has no fourth moment


class Replicates(NamedTuple):
    """Results with a row for each replicate and a column for each reported quantity."""

    estimates: Array  # nan where the fit has failed
    is_covered: Array  # whether the fit's own 95% interval contains the true value
    mean_influence: Array  # the linear approximation of the estimation error


class _Block(NamedTuple):
    number: int
    replicate_count: int


def plan_simulation(asymptotics: Asymptotics, purpose: str = "A simulation") -> SimulationPlan:
    """Evaluate `asymptotics` for a simulation. `purpose` is the subject of the error if it is not fully numeric."""
    _require_numeric_model(asymptotics, purpose)
    problem, case = asymptotics.problem, asymptotics.cases[0]
    criterion = problem.criterion

    def evaluate_exprs(exprs: Iterable[Expr]) -> Array:
        return np.array([evaluate_real(to_branch_form(expr.xreplace(asymptotics.unknowns))) for expr in exprs])

    has_heavy_tails = not _has_fourth_moments(asymptotics)
    true_values = evaluate_exprs(list_entries(asymptotics.theta0))
    quantity_count = len(true_values)
    user_params = {param: get_user_parameter(param) for param in problem.params}
    labels = list_entries(asymptotics.display_target) if asymptotics.target else problem.params
    parameter_assumptions = tuple(fact for fact in criterion.assumptions if has_any_symbol(fact.expr, problem.params))
    influence_weights = evaluate_exprs(itertools.chain(*asymptotics.compute_influence_weights(case)))
    projected_scores = () if criterion.is_rowwise else case.scores
    support = problem.observation.find_support(problem.facts)
    return SimulationPlan(
        criterion=replace(criterion, assumptions=parameter_assumptions),
        model=problem.observation,
        positive_exprs=tuple(fact.expr for fact in support if 0 not in fact.signs),
        theta0=evaluate_exprs(case.identification.values[param] for param in problem.params),
        targets=asymptotics.target,
        labels=tuple(label.xreplace(user_params) for label in labels),
        true_values=true_values,
        variance=evaluate_exprs(list_entries(asymptotics.variance)).reshape(quantity_count, -1),
        influence_weights=influence_weights.reshape(quantity_count, -1),
        projected_scores=tuple(score.xreplace(asymptotics.unknowns) for score in projected_scores),
        has_heavy_tails=has_heavy_tails,
    )


def _require_numeric_model(asymptotics: Asymptotics, purpose: str) -> None:
    problem = asymptotics.problem
    if problem.observation.unspecified_laws or isinstance(asymptotics, VectorRegression):
        raise ModelError(f"{purpose} needs a named law. Choose one with .under(...), as in .under('x ~ Normal(0, 1)').")
    target_constants = [s for target in asymptotics.target for s in target.free_symbols if s not in problem.params]
    if constants := [*problem.constants, *target_constants]:
        keywords = ", ".join(f"{constant}=..." for constant in constants)
        raise ModelError(f"{purpose} needs values for the constants, as in .at({keywords}).")


def _has_fourth_moments(asymptotics: Asymptotics) -> bool:
    case = asymptotics.cases[0]
    try:
        for score in case.scores:
            ExpectationEngine(asymptotics.problem.observation, case.reference_facts).compute_mean(
                score**4, needs_value=False
            )
    except DivergentIntegral:
        return False
    return True


def run_replicates(plan: SimulationPlan, row_count: int, replicate_count: int, seed: Any, job_count: int) -> Replicates:
    """Draw and fit `replicate_count` samples of `row_count` rows in `job_count` processes."""
    block_size = max(1, ROWS_PER_BLOCK // row_count)
    starts = range(0, replicate_count, block_size)
    blocks = (_Block(number, min(block_size, replicate_count - start)) for number, start in enumerate(starts))
    batches = itertools.batched(blocks, BLOCKS_PER_JOB, strict=False)
    jobs = (delayed(_run_blocks)(plan, row_count, seed, batch) for batch in batches)
    # Given None, joblib takes the number of processes from an enclosing `parallel_config`.
    parallel = Parallel(None if job_count == 1 else job_count, return_as="generator")
    results: list[Replicates] = []
    with tqdm(
        total=replicate_count, desc=f"n = {row_count}", unit="fit", delay=PROGRESS_DELAY, leave=False
    ) as progress:
        for job_results in parallel(jobs):
            results += job_results
            progress.update(sum(len(result.estimates) for result in job_results))
    return Replicates._make(map(np.concatenate, zip(*results, strict=True)))


def _run_blocks(plan: SimulationPlan, row_count: int, seed: int, blocks: Sequence[_Block]) -> list[Replicates]:
    variables = tuple(plan.criterion.symbols)
    estimator = compile_estimator(plan.criterion, variables, (), plan.positive_exprs)
    results = []
    for block in blocks:
        rng = np.random.default_rng([seed, row_count, block.number])
        columns = draw_sample(plan.model, rng, (block.replicate_count, row_count))
        results.append(_fit_block(plan, estimator, Sample({variable: columns[variable] for variable in variables})))
    return results


@np.errstate(all="ignore")
def _fit_block(plan: SimulationPlan, estimator: Estimator, sample: Sample) -> Replicates:
    theta, status, covariance_estimator = estimator.compute_estimates(
        sample, np.tile(plan.theta0, (sample.shape[0], 1))
    )
    estimates = np.where(status[:, None] == Status.SOLVED, theta, np.nan)
    covariance = covariance_estimator.compute_covariance()
    if plan.targets:
        estimates, jacobian = linearize_targets(plan.targets, plan.criterion.params, estimates)
        covariance = propagate_covariance(jacobian, covariance)
    is_covered = (estimates - plan.true_values) ** 2 <= CRITICAL_VALUE**2 * np.diagonal(covariance, axis1=1, axis2=2)
    return Replicates(estimates, is_covered, _compute_mean_scores(plan, estimator, sample) @ plan.influence_weights.T)


def _compute_mean_scores(plan: SimulationPlan, estimator: Estimator, sample: Sample) -> Array:
    """Return each replicate's mean of the scores at θ₀."""
    if not plan.projected_scores:
        return estimator.compute_mean_psi(sample, plan.theta0[None])
    point = sample.columns | {QUADRATURE_STEP: SCORE_QUADRATURE_STEP}
    return np.stack([evaluate_array(score, point).mean(1) for score in plan.projected_scores], 1)
