"""An efficiency as a numeric function of one constant, and the search for the points where it has a given level."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, override

import numpy as np
import sympy as sp
from sympy import Expr, S
lazy from scipy import optimize

from symm._algebra.facts import Fact
from symm._core.traversal import has_integral_or_sum
from symm._numerics.mpmath_eval import evaluate_real, evaluate_sign
from symm._numerics.numpy_eval import QUADRATURE_STEP, Array, evaluate_array
from symm.errors import ConvergenceError, IrregularError, ModelError

GRID_QUADRATURE_STEP = 1 / 16
DEFAULT_PLOT_WIDTH = 10  # of the plotted interval, if the range of the constant is unbounded

# Thresholds on the residual, which is the efficiency minus the level
CONSTANT_CURVE_TOLERANCE = 1e-12
TANGENT_ROOT_TOLERANCE = 1e-14
MAX_ROOT_RESIDUAL = 1e-9  # a sign change with a larger residual is a pole or a jump
MIN_DIP_HEIGHT = 1e-9  # a smaller dip towards the level is rounding error
MAX_DIP_RATIO = 0.7  # of the residual at a dip to that at its higher neighbour

# Tolerances on the constant
DIP_RELATIVE_TOLERANCE = 1e-9
ROOT_RELATIVE_TOLERANCE = 1e-14
ROOT_ABSOLUTE_TOLERANCE = 1e-300


@dataclass(frozen=True)
class EfficiencyCurve(ABC):
    """The efficiency as a function of `symbol`, between `lower` and `upper`."""

    symbol: sp.Symbol
    lower: float
    upper: float

    @property
    @abstractmethod
    def plot_point_count(self) -> int:
        """The number of points in a plot."""

    @abstractmethod
    def _build_log_offsets(self) -> Array:
        """Return the decimal logarithms of the distances of the search grid from a bound."""

    @abstractmethod
    def _compute_residual(self, value: float, level: Expr) -> float:
        """Return the efficiency at `value` minus `level`."""

    def evaluate_point(self, value: float, level: Expr = S.Zero) -> float:
        """Return the efficiency at `value` minus `level` to full precision, or nan if a derivation does not hold."""
        try:
            return self._compute_residual(value, level)
        except IrregularError, ConvergenceError:
            return np.nan

    def evaluate_grid(self, grid: Array, level: Expr = S.Zero) -> Array:
        """Return the efficiency minus `level` at each point of `grid`."""
        return np.array([self.evaluate_point(value, level) for value in grid])

    def build_search_grid(self) -> Array:
        """Return points that are dense at moderate magnitudes and approach each bound."""
        offsets = 10 ** self._build_log_offsets()
        if np.isfinite(width := self.upper - self.lower):
            return np.unique(self.lower + width * offsets / (1 + offsets))
        if np.isfinite(self.lower):
            return np.unique(self.lower + offsets)
        if np.isfinite(self.upper):
            return np.unique(self.upper - offsets)
        return np.unique([offsets, -offsets])

    def build_plot_grid(self) -> Array:
        """Return equally spaced points strictly between the bounds."""
        lower = self.lower if np.isfinite(self.lower) else min(self.upper, DEFAULT_PLOT_WIDTH / 2) - DEFAULT_PLOT_WIDTH
        upper = self.upper if np.isfinite(self.upper) else lower + DEFAULT_PLOT_WIDTH
        return np.linspace(lower, upper, self.plot_point_count + 2)[1:-1]


@dataclass(frozen=True)
class ExplicitCurve(EfficiencyCurve):
    """A curve with one formula `expr`, which holds where `symbol` satisfies `conditions`."""

    expr: Expr
    conditions: tuple[Fact, ...]

    @property
    def _is_expensive(self) -> bool:
        """Whether `expr` is slow to evaluate at high precision."""
        return has_integral_or_sum(self.expr) or self.expr.has(sp.besselk)

    @property
    @override
    def plot_point_count(self) -> int:
        return 200

    @override
    def _build_log_offsets(self) -> Array:
        if self._is_expensive:
            return np.arange(-3, 3, 0.1)
        return np.concatenate([np.arange(-3, 3, 0.04), np.arange(-12.3, 13, 1.0)])

    @override
    def _compute_residual(self, value: float, level: Expr) -> float:
        point = {self.symbol: value}
        if not all(evaluate_sign(fact.expr, point) in fact.signs for fact in self.conditions):
            return np.nan
        return evaluate_real(self.expr - level, point)

    @override
    def evaluate_grid(self, grid: Array, level: Expr = S.Zero) -> Array:
        if not self._is_expensive:
            return super().evaluate_grid(grid, level)
        residuals = evaluate_array(self.expr - level, {self.symbol: grid, QUADRATURE_STEP: GRID_QUADRATURE_STEP})
        return np.broadcast_to(residuals, grid.shape)


@dataclass(frozen=True)
class ImplicitCurve(EfficiencyCurve):
    """A curve for an implicit θ₀. Each point requires a derivation by `derive_efficiency`, so its grids are coarse."""

    derive_efficiency: Callable[[float], Expr]

    @property
    @override
    def plot_point_count(self) -> int:
        return 30

    @override
    def _build_log_offsets(self) -> Array:
        return np.arange(-2, 2.01, 0.25)

    @override
    def _compute_residual(self, value: float, level: Expr) -> float:
        return evaluate_real(self.derive_efficiency(value) - level)


class RootSearchResult(NamedTuple):
    roots: list[float]  # in increasing order
    efficiencies: Array  # the finite values on the search grid


def find_curve_roots(curve: EfficiencyCurve, level: Expr) -> RootSearchResult:
    """Find the values of the constant at which `curve` equals `level`. Raise `ModelError` if it does so everywhere."""
    grid = curve.build_search_grid()
    grid_residuals = curve.evaluate_grid(grid, level)
    is_finite = np.isfinite(grid_residuals)
    if is_finite.any() and np.abs(grid_residuals[is_finite]).max() <= CONSTANT_CURVE_TOLERANCE:
        raise ModelError(f"The efficiency is {level} for all values of {curve.symbol}.")
    has_sign = is_finite & (grid_residuals != 0)
    points = list(grid[has_sign])
    residuals = list(grid_residuals[has_sign])

    roots = []
    # At a dip towards the level, the curve may be tangent to it or have two roots between adjacent grid points.
    for index in reversed(range(1, len(points) - 1)):
        if _is_dip(*residuals[index - 1 : index + 2]):
            sign = np.sign(residuals[index])
            points[index], residual = _refine_dip(curve, level, points[index - 1], points[index + 1], sign)
            if abs(residual) < TANGENT_ROOT_TOLERANCE:
                roots.append(points[index])
            else:
                residuals[index] = residual

    for (lower, lower_residual), (upper, upper_residual) in itertools.pairwise(zip(points, residuals, strict=True)):
        has_sign_change = np.sign(lower_residual) != np.sign(upper_residual)
        if has_sign_change and (root := _refine_root(curve, level, lower, upper)) is not None:
            roots.append(root)
    return RootSearchResult(sorted(roots), grid_residuals[is_finite] + float(level))


def _is_dip(previous_residual: float, residual: float, next_residual: float) -> bool:
    """Return whether `residual` has the sign of both neighbours, and is significantly closer to 0."""
    sign = float(np.sign(residual))
    neighbor_heights = (sign * previous_residual, sign * next_residual)
    max_height = max(neighbor_heights)
    return 0 < abs(residual) < min(*neighbor_heights, MAX_DIP_RATIO * max_height) and max_height > MIN_DIP_HEIGHT


def _refine_dip(curve: EfficiencyCurve, level: Expr, lower: float, upper: float, sign: float) -> tuple[float, float]:
    """Return the minimiser of `sign` times the residual between `lower` and `upper`, and the residual there."""
    result = optimize.minimize_scalar(
        lambda value: sign * curve.evaluate_point(value, level),
        bounds=(lower, upper),
        args=(),
        method="bounded",
        options={"xatol": DIP_RELATIVE_TOLERANCE * (upper - lower)},
    )
    return float(result.x), sign * float(result.fun)


def _refine_root(curve: EfficiencyCurve, level: Expr, lower: float, upper: float) -> float | None:
    """Return the root between `lower` and `upper`, or None if the sign change is a rounding error, pole or jump."""
    if np.sign(curve.evaluate_point(lower, level)) * np.sign(curve.evaluate_point(upper, level)) != -1:
        return None
    root = optimize.brentq(
        curve.evaluate_point, lower, upper, args=(level,), xtol=ROOT_ABSOLUTE_TOLERANCE, rtol=ROOT_RELATIVE_TOLERANCE
    )
    return root if abs(curve.evaluate_point(root, level)) < MAX_ROOT_RESIDUAL else None
