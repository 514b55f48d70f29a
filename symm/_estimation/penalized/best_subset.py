"""Exact least squares over subsets of the columns."""

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from symm._numerics.numpy_eval import MIN_DIVISOR, Array
from symm.errors import ModelError

MAX_COLUMN_COUNT = 30  # for branch and bound
MAX_SUBSET_COUNT = 10**6  # for enumeration
MAX_COUNTED_SUBSET_SIZE = 25  # the subsets up to this size already exceed the limit
SUBSET_BATCH_SIZE = 20_000
MIN_EIGENVALUE = 1e-10  # of the correlation matrix, for branch and bound


class SubsetProblem(NamedTuple):
    """The objective ½θᵀHθ + gᵀθ + Σ costⱼ·1{θⱼ ≠ 0}, with at most `max_size` penalised coordinates nonzero."""

    hessian: Array
    gradient: Array
    costs: Array
    max_size: int


def solve_best_subset(problem: SubsetProblem, is_penalized: Array) -> Array:
    """Return the minimiser of `problem`. The coordinates outside `is_penalized` are in every subset."""
    free, penalized = np.flatnonzero(~is_penalized), np.flatnonzero(is_penalized)
    max_size = min(problem.max_size, len(penalized))
    sizes = range(min(max_size, MAX_COUNTED_SUBSET_SIZE) + 1)
    can_enumerate = sum(math.comb(len(penalized), size) for size in sizes) <= MAX_SUBSET_COUNT
    if len(penalized) > MAX_COLUMN_COUNT and not can_enumerate:
        raise ModelError(
            f"Best subsets are exact for up to {MAX_COLUMN_COUNT} columns, or {MAX_SUBSET_COUNT:,} subsets, and this "
            f"has {len(penalized)} columns. Allow fewer non-zero coefficients, or use the penalty lam*abs(beta)."
        )
    norms = np.sqrt(problem.hessian.diagonal()) + MIN_DIVISOR
    H = problem.hessian / norms / norms[:, None] + 1e-13 * np.eye(len(norms))
    g = problem.gradient / norms

    # The Schur complement eliminates the free coordinates.
    regression = np.linalg.solve(H[free][:, free], H[free][:, penalized])
    reduced_hessian = H[penalized][:, penalized] - H[penalized][:, free] @ regression
    reduced = SubsetProblem(reduced_hessian, g[penalized] - g[free] @ regression, problem.costs[penalized], max_size)
    if len(penalized) <= MAX_COLUMN_COUNT and np.linalg.eigvalsh(reduced_hessian)[0] > MIN_EIGENVALUE:
        subset = _search_branch_and_bound(reduced)
    elif can_enumerate:
        subset = _search_all_subsets(reduced)
    else:
        raise ModelError("The columns are collinear, or outnumber the rows. Allow fewer non-zero coefficients.")

    support = np.r_[free, penalized[subset]]
    theta = np.zeros(len(g))
    theta[support] = -np.linalg.solve(H[support][:, support], g[support])
    return theta / norms


def _is_improvement(value: float, best_value: float) -> bool:
    return value < best_value - 1e-12 * abs(best_value)


def _iter_subset_batches(column_count: int, max_size: int) -> Iterator[Array]:
    for size in range(1, max_size + 1):
        subsets = itertools.combinations(range(column_count), size)
        yield from map(np.array, itertools.batched(subsets, SUBSET_BATCH_SIZE, strict=False))


def _search_all_subsets(problem: SubsetProblem) -> Array:
    """Return the best subset by enumeration."""
    H, g, costs, max_size = problem
    best_subset, best_value = np.zeros(0, int), 0.0
    for subsets in _iter_subset_batches(len(g), max_size):
        solutions = np.linalg.solve(H[subsets[..., None], subsets[:, None]], g[subsets][..., None])[..., 0]
        values = costs[subsets].sum(1) - np.vecdot(solutions, g[subsets]) / 2
        if _is_improvement(values.min(), best_value):
            best_subset, best_value = subsets[values.argmin()], values.min()
    return best_subset


class _Node(NamedTuple):
    """The subsets of `columns` that contain the first `fixed_count` of them."""

    columns: Array
    fixed_count: int
    lower_bound: float


def _search_branch_and_bound(problem: SubsetProblem) -> Array:
    """Return the best subset. Dropping a column never improves the fit, which gives the bounds."""
    H, g, costs, max_size = problem
    best_subset, best_value = np.zeros(0, int), 0.0
    stack = [_Node(np.arange(len(g)), 0, -np.inf)]
    while stack:
        columns, fixed_count, lower_bound = stack.pop()
        if lower_bound >= best_value:
            continue
        inverse = np.linalg.inv(H[columns][:, columns])
        theta = inverse @ g[columns]
        full_value = -theta @ g[columns] / 2
        drop_increases = theta**2 / (2 * inverse.diagonal())
        order = np.r_[:fixed_count, fixed_count + np.argsort(-drop_increases[fixed_count:])]
        columns, drop_increases = columns[order], drop_increases[order]

        # The Cholesky factor gives the fit of every prefix of the columns at once.
        gains = np.linalg.solve(np.linalg.cholesky(H[columns][:, columns]), g[columns]) ** 2 / 2
        prefix_values = np.cumsum(costs[columns] - gains)[:max_size]
        if len(prefix_values) and _is_improvement(prefix_values.min(), best_value):
            best_subset, best_value = columns[: prefix_values.argmin() + 1], prefix_values.min()

        # Child j drops column j, and keeps all before it and at least one after it.
        prefix_costs = np.r_[0, np.cumsum(costs[columns])]
        for j in range(fixed_count, min(len(columns) - 1, max_size)):
            child_bound = full_value + drop_increases[j] + prefix_costs[j] + costs[columns[j + 1 :]].min()
            if child_bound < best_value:
                stack.append(_Node(np.delete(columns, j), j, child_bound))
    return best_subset
