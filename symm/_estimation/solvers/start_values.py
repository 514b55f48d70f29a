"""Start values for a general criterion that follow the units and offsets of the data."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import sympy as sp
from sympy import Expr, S

from symm._core.traversal import find_nodes, get_free_symbols, has_any_symbol, list_subexpressions, substitute_symbols
from symm._estimation.codegen.program import Program
from symm._estimation.tables.sample import Sample
from symm._numerics.numpy_eval import MIN_DIVISOR, Array
from symm._problem.criteria import Criterion
from symm._problem.single_index import extract_linear_gradient, find_residuals

PROJECTION_ROW_COUNT = 200
LOG_MAGNITUDE_DEVIATION = 0.6  # the standard deviation of the random factor's logarithm
UNBOUNDED_FACTORS = (1, 1, -1, 0.01)  # one of these multiplies the magnitude of a parameter without bounds


class _Residual(NamedTuple):
    """An expression offset + Σ weight·θ that is linear in some parameters."""

    param_indices: list[int]
    program: Program  # the offset and the weights, from all parameters and the variables


class _Regression(NamedTuple):
    coefficients: Array
    X: Array  # rows × coefficients on the last two axes
    pseudoinverse: Array


class StartGenerator:
    """Generates candidates: by regression for a parameter in a residual, and otherwise at the data's magnitudes."""

    def __init__(self, criterion: Criterion, variables: tuple[sp.Symbol, ...], lower: Array, upper: Array) -> None:
        self._params = criterion.params
        self._variables = variables
        self._lower = lower
        self._upper = upper
        self._residuals = self._find_linear_residuals(criterion)
        regressed_indices = [index for residual in self._residuals for index in residual.param_indices]
        self._is_regressed = np.isin(np.arange(len(self._params)), regressed_indices)
        self._partly_linear_residual = None if self._is_regressed.all() else self._find_partly_linear(criterion)

    def _find_linear_residuals(self, criterion: Criterion) -> list[_Residual]:
        """Return residuals with weights that are free of the parameters. Each parameter is fitted in at most one."""
        powers = (power for expr in criterion.expressions for power in find_nodes(expr, sp.Pow))
        divisors = {power.base for power in powers if power.exp.is_negative}
        residuals = []
        remaining_params = self._params
        for expr in find_residuals(criterion.psi, self._params, self._variables):
            params = tuple(param for param in remaining_params if param in get_free_symbols(expr))
            if expr in divisors or not params:
                continue
            weights = extract_linear_gradient(expr, params) or ()
            if not any(has_any_symbol(weight, self._params) for weight in weights):
                residuals.append(self._compile_residual(expr, params, weights))
                remaining_params = tuple(param for param in remaining_params if param not in params)
        return residuals

    def _find_partly_linear(self, criterion: Criterion) -> _Residual | None:
        """Return a residual such as y − a·x/(b + x), in which least squares gives a for each candidate of b."""
        for expr in (node for psi in criterion.psi for node in list_subexpressions(psi) if node.is_Add):
            params: tuple[sp.Symbol, ...] = ()
            for param in self._params:
                if param in get_free_symbols(expr) and extract_linear_gradient(expr, (*params, param)):
                    params += (param,)
            weights = extract_linear_gradient(expr, params) if params else None
            if not weights or not any(has_any_symbol(weight, self._params) for weight in weights):
                continue
            if any(term in self._variables or -term in self._variables for term in expr.args):
                return self._compile_residual(expr, params, weights)
        return None

    def _compile_residual(self, expr: Expr, params: tuple[sp.Symbol, ...], weights: Sequence[Expr]) -> _Residual:
        offset = substitute_symbols(expr, dict.fromkeys(params, S.Zero))
        program = Program("residual", [*self._params, *self._variables], [offset, *weights])
        return _Residual([self._params.index(param) for param in params], program)

    def compute_local_scale(self, theta: Array, scale: Array) -> Array:
        """Return each coordinate's typical magnitude at `theta`, given the `scale` from `generate_candidates`."""
        bound_distance = np.minimum(theta - self._lower, self._upper - theta)
        is_near_bound = np.isfinite(bound_distance) & (bound_distance > 0)
        return np.where(self._is_regressed, scale, np.where(is_near_bound, bound_distance, np.abs(theta) + scale))

    def generate_candidates(self, sample: Sample, count: int) -> tuple[Array, Array]:
        """Return replicates × `count` × parameters, and a scale for each parameter.

        The first candidate is not random. The others have a fixed seed, so a fit is reproducible.
        """
        rng = np.random.default_rng(0)
        columns = sample.get_columns(self._variables)
        candidates = np.zeros((sample.shape[0], count, len(self._params)))
        scale = np.ones((sample.shape[0], len(self._params)))
        spreads = [column.std(1) for column in columns]
        for indices, program in self._residuals:
            outputs = program.run(*candidates[:, 0].T[..., None], *columns)
            offset, *weights = (np.broadcast_to(output, sample.shape) for output in outputs)
            candidates[..., indices], scale[:, indices], spread = _draw_regressions(offset, weights, count, rng)
            spreads.insert(0, spread)

        magnitudes = _list_magnitudes(columns, spreads)
        for index in np.flatnonzero(~self._is_regressed):
            candidates[..., index] = self._draw_coordinate(int(index), magnitudes, count, rng)
            if np.isfinite(self._lower[index]) or np.isfinite(self._upper[index]):
                scale[:, index] = 1e-3 * magnitudes.min(1)
            else:
                scale[:, index] = np.minimum(np.median(magnitudes, 1), 1 / np.max(spreads, 0).clip(MIN_DIVISOR))

        if residual := self._partly_linear_residual:
            candidates[..., residual.param_indices] = self._fit_linear_params(residual, sample, candidates)
        return np.clip(candidates, self._lower, self._upper), scale

    def _draw_coordinate(self, index: int, magnitudes: Array, count: int, rng: np.random.Generator) -> Array:
        """Return `count` values of the parameter `index` within its bounds, at random multiples of `magnitudes`."""
        choices = rng.integers(magnitudes.shape[1], size=count)
        choices[0] = 1 if self._residuals else 0  # the spread of a residual, or else 1
        factors = np.r_[1, np.exp(rng.normal(0, LOG_MAGNITUDE_DEVIATION, count - 1))]
        distances = np.maximum(magnitudes[:, choices], MIN_DIVISOR) * factors
        lower, upper = self._lower[index], self._upper[index]
        if np.isfinite(lower) and np.isfinite(upper):
            return lower + (upper - lower) * np.r_[0.5, rng.random(count - 1)]
        if np.isfinite(lower):
            return lower + distances
        if np.isfinite(upper):
            return upper - distances
        return distances * np.r_[1, rng.choice(UNBOUNDED_FACTORS, count - 1)]

    def _fit_linear_params(self, residual: _Residual, sample: Sample, candidates: Array) -> Array:
        """Return the least-squares values of the linear parameters of `residual` for each candidate of the others."""
        subsample = sample.select_subsample(PROJECTION_ROW_COUNT)
        columns = [column[:, None] for column in subsample.get_columns(self._variables)]
        outputs = residual.program.run(*np.moveaxis(candidates, 2, 0)[..., None], *columns)
        shape = (*candidates.shape[:2], subsample.shape[1])
        offset, *weights = (np.broadcast_to(output, shape) for output in outputs)
        return _fit_regression(offset, weights).coefficients


class _RegressionDraws(NamedTuple):
    candidates: Array  # replicates × candidates × coefficients
    scale: Array  # of the coefficients
    spread: Array  # of the residuals


def _draw_regressions(offset: Array, weights: list[Array], count: int, rng: np.random.Generator) -> _RegressionDraws:
    """Return `count` least-squares fits, shifted alternately to the median residual and to a random one."""
    n = offset.shape[1]
    coefficients, X, pseudoinverse = _fit_regression(offset, weights)
    residuals = np.sort(np.nan_to_num(offset) + (X @ coefficients[..., None])[..., 0], 1)
    ranks = np.r_[n // 2, rng.integers(n, size=count - 1)]
    ranks[1::2] = n // 2
    candidates = coefficients[:, None] - residuals[:, ranks, None] * pseudoinverse.sum(2)[:, None]
    interquartile_range = residuals[:, 3 * n // 4] - residuals[:, n // 4]
    spread = np.where(interquartile_range > 0, interquartile_range, residuals.std(1))
    scale = (spread[:, None] + 1e-100) * np.sqrt(n * (pseudoinverse**2).sum(2))
    return _RegressionDraws(candidates, scale, spread)


def _list_magnitudes(columns: Sequence[Array], spreads: Sequence[Array]) -> Array:
    """Return the magnitudes that a scale, rate or shape parameter may have, as replicates × magnitudes."""
    magnitudes = [np.ones(len(columns[0]))]
    for spread in spreads:
        magnitudes += [spread, spread**2, 1 / spread]
    for column in columns:
        mean, variance = np.abs(column).mean(1), column.var(1)
        magnitudes += [mean, 1 / mean, variance / mean, mean**2 / variance, np.abs(np.log(mean))]
    return np.nan_to_num(np.stack(magnitudes, 1), nan=1, posinf=1)


def _fit_regression(offset: Array, weights: list[Array]) -> _Regression:
    """Return the θ that minimises ‖`offset` + Xθ‖, where X has the columns `weights`."""
    X = np.nan_to_num(np.stack(weights, -1)).clip(-1e150, 1e150)
    norms = np.sqrt((X**2).mean(-2)) + MIN_DIVISOR
    pseudoinverse = np.linalg.pinv(X / norms[..., None, :], 1e-13) / norms[..., None]
    return _Regression(-(pseudoinverse @ np.nan_to_num(offset)[..., None])[..., 0], X, pseudoinverse)
