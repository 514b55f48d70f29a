"""Selection of the estimator and the solver from the structure of a criterion."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

import numpy as np
import sympy as sp
from sympy import Expr

from symm._algebra.facts import Facts
from symm._core.context import run_in_context
from symm._core.traversal import Symbols, has_any_symbol, substitute_symbols
from symm._estimation.codegen.outer_function import OuterFunction
from symm._estimation.estimators.base import Estimator
from symm._estimation.estimators.general import GeneralMinimizer, GeneralRootFinder
from symm._estimation.estimators.index_detection import find_index_form
from symm._estimation.estimators.l_statistic import LStatisticEstimator
from symm._estimation.estimators.single_index import IndexEstimator, IndexSolver
from symm._estimation.estimators.u_process import (
    EnumeratedUProcessEstimator,
    LinearUProcessEstimator,
    MonotoneUProcessEstimator,
    UProcess,
)
from symm._estimation.solvers.single_index.convex import minimize_convex
from symm._estimation.solvers.single_index.nonconvex import minimize_nonconvex
from symm._estimation.solvers.single_index.piecewise_linear import minimize_piecewise_linear
from symm._estimation.solvers.solution import create_box
from symm._problem.convexity import is_affine, is_convex_outer, is_monotone
from symm._problem.criteria import Criterion, Loss, LStatistic
from symm._problem.discontinuities import check_continuity
from symm._problem.parameter_space import extract_box_bounds
from symm._problem.single_index import INDEX
from symm._problem.vectors import expand_criterion_vectors, expand_symbols
from symm.errors import ModelError

MAX_EXPANDED_VECTOR_LENGTH = 40

type VectorLengths = tuple[tuple[sp.Symbol, int], ...]  # of both the variables and the parameters that are vectors


@lru_cache(maxsize=128)
@run_in_context
def compile_estimator(
    criterion: Criterion, variables: Symbols, lengths: VectorLengths = (), positive_exprs: tuple[Expr, ...] = ()
) -> Estimator:
    """Return the estimator of `criterion` for samples of `variables` in which `positive_exprs` are positive."""
    match criterion:
        case LStatistic():
            return LStatisticEstimator(criterion, variables[0])
        case Loss(copies=()):
            index_estimator = _compile_index_estimator(criterion, variables, lengths, positive_exprs)
            return index_estimator or _compile_general(GeneralMinimizer, criterion, variables, lengths, positive_exprs)
        case Loss():
            return _compile_u_process_estimator(UProcess(criterion, variables, criterion.loss))
        case Criterion(copies=()):
            return _compile_general(GeneralRootFinder, criterion, variables, lengths, positive_exprs)
        case _:
            return _compile_u_process_estimator(UProcess(criterion, variables, loss=None))


def _compile_index_estimator(
    criterion: Loss, variables: Symbols, lengths: VectorLengths, positive_exprs: tuple[Expr, ...]
) -> IndexEstimator | None:
    """Return None unless the loss has one index, and a solver supports its outer function and its constraints."""
    form = find_index_form(criterion, variables)
    if form is None:
        return None
    params = criterion.params
    location_loss = substitute_symbols(form.outer, {INDEX: INDEX - params[0]})
    check_continuity(location_loss, (*variables, INDEX), params[:1], Facts())
    outer = OuterFunction(form.outer, variables)
    is_convex = is_convex_outer(form.outer, variables, Facts().with_facts(*positive_exprs))
    solver = _select_index_solver(outer, is_convex)

    space = criterion.find_parameter_space(variables)
    lower, upper, constraints = extract_box_bounds(space, params)
    coordinate_counts = [dict(lengths).get(param, 1) for param in params]
    box = create_box(np.repeat(lower, coordinate_counts), np.repeat(upper, coordinate_counts))
    # The loss may be undefined on an inferred bound, where these solvers would evaluate it.
    has_inferred_bound = box is not None and not set(space) <= set(criterion.assumptions)
    if solver is None or constraints or has_inferred_bound:
        return None
    return IndexEstimator(form, outer, variables, solver, box, is_convex=is_convex)


def _select_index_solver(outer: OuterFunction, is_convex: bool) -> IndexSolver | None:
    if is_convex and outer.is_piecewise_linear:
        return minimize_piecewise_linear
    if is_convex and outer.is_differentiable:
        return minimize_convex
    if outer.is_differentiable and not outer.extra_variables:  # its search for starts needs a residual
        return minimize_nonconvex
    return None


def _compile_general[C: Criterion](
    create_estimator: Callable[[C, Symbols, Facts], Estimator],
    criterion: C,
    variables: Symbols,
    lengths: VectorLengths,
    positive_exprs: tuple[Expr, ...],
) -> Estimator:
    """Apply `create_estimator` to a criterion without vectors. One with vectors is compiled again in coordinates."""
    if lengths:
        vector, length = max(lengths, key=lambda item: item[1])
        if length > MAX_EXPANDED_VECTOR_LENGTH:
            raise ModelError(
                f"A criterion that is not a loss of one index may have vectors of at most {MAX_EXPANDED_VECTOR_LENGTH} "
                f"coordinates, but {vector} has {length}."
            )
        scalar_criterion = expand_criterion_vectors(criterion, dict(lengths))
        return compile_estimator(scalar_criterion, expand_symbols(variables, dict(lengths)), (), positive_exprs)
    facts = Facts(criterion.find_parameter_space(variables)).with_facts(*positive_exprs)
    criterion.check_continuity(variables, facts)
    used_variables = tuple(s for s in variables if has_any_symbol(sp.Tuple(*criterion.expressions), [s]))
    return create_estimator(criterion, used_variables, facts)


def _compile_u_process_estimator(process: UProcess) -> Estimator:
    criterion = process.criterion
    if len(criterion.params) == 1:
        [psi], [param] = criterion.psi, criterion.params
        if is_affine([psi], (param,)):
            return LinearUProcessEstimator(process)
        if process.psi_kernel.is_subquadratic and is_monotone(psi, param, process.copy_symbols, Facts()):
            return MonotoneUProcessEstimator(process)
    copy_symbols = tuple(copy.symbol for copy in criterion.copies)
    return EnumeratedUProcessEstimator(process, compile_estimator(replace(criterion, copies=()), copy_symbols))
