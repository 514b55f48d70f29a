"""The sign changes of Eψ in one parameter, on a grid that spans many orders of magnitude."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from symm._algebra.polynomials import match_linear
from symm._core.traversal import has_integral_or_sum
from symm._identification.numeric_mean import NumericMean
from symm._numerics.mpmath_eval import evaluate_sign
from symm._numerics.numpy_eval import Array, evaluate_array

MAX_SIGN_CHANGE_COUNT = 24

_DISTANCES = np.concatenate([10 ** np.arange(-3, 3, 0.2), 10 ** np.arange(-14, 14.0)])
_TINY_VALUES = 10 ** np.arange(-290, -14, 4.0)
_SKEWED_START_RATIO = 30  # positive start values with a larger ratio extend to `_TINY_VALUES`
_UNIFORM_POINT_COUNT = 41
_START_RADIUS = 4  # scales beyond the range of the start values, within which the size of Eψ is typical

_REFINEMENT_COUNT = 9
_SUBINTERVAL_COUNT = 16  # in each refinement

_ROUNDING_TOLERANCE = 1e-9  # relative to the typical size of Eψ
_JUMP_TOLERANCE = 1e-6  # likewise
_POLE_RATIO = 1e3  # of a jump to the values on the grid beside it
_MONOTONE_RADIUS = 3  # intervals on each side of a sign change


class Crossings(NamedTuple):
    """The points where Eψ passes through zero or jumps across it."""

    offsets: Array
    is_jump: Array


class GridScan:
    """The finite, nonzero `values` of Eψ on an increasing `grid` of offsets.

    A sign change is given by the index of the grid point on its left.
    """

    def __init__(self, mean: NumericMean) -> None:
        self._mean = mean
        (self._start_values,) = mean.start_values
        (self._scale,) = mean.scale
        grid = self._build_grid()
        values = mean.evaluate_at(grid[:, None])[:, 0]
        has_sign = np.isfinite(values) & (values != 0)
        self.grid = grid[has_sign]
        self.values = values[has_sign]

    def _build_grid(self) -> Array:
        """Return points across the start values, and at geometric distances from the origin and from each bound."""
        mean, values = self._mean, self._start_values
        parts = [values, np.linspace(values.min(), values.max(), _UNIFORM_POINT_COUNT)]
        parts += [self._scale * _DISTANCES, -self._scale * _DISTANCES]
        for bound in mean.bounds:
            if linear := match_linear(bound, mean.params[0]):
                intercept, slope = linear
                endpoint = float(evaluate_array(-intercept / slope, mean.constant_values))
                parts += [endpoint + _DISTANCES, endpoint - _DISTANCES]
        if 0 < values.min() < values.max() / _SKEWED_START_RATIO:
            parts.append(_TINY_VALUES)
        grid = np.unique(np.concatenate(parts))
        return grid[mean.compute_margin(grid[:, None], mean.bounds) > 0]

    @cached_property
    def _magnitude(self) -> float:
        """The largest modulus of Eψ near the start values."""
        radius = _START_RADIUS * self._scale + np.ptp(self._start_values)
        is_near = np.abs(self.grid - np.median(self._start_values)) <= radius
        return np.abs(self.values[is_near]).max(initial=0) or np.abs(self.values).max()

    @cached_property
    def antiderivative(self) -> Array:
        """The integral of Eψ from the first grid point to each grid point, by the trapezoidal rule."""
        return np.concatenate([[0], np.cumsum(np.diff(self.grid) * (self.values[1:] + self.values[:-1]) / 2)])

    def find_sign_changes(self) -> Array:
        return np.flatnonzero(self.values[:-1] * np.sign(self.values[1:]) < 0)

    def drop_rounding_errors(self, indices: Array) -> Array:
        """Return the sign changes among `indices` that rounding does not explain."""
        significant = [index for index in indices if len(indices) == 1 or self._is_significant(index)]
        return np.array([index for index in significant[:MAX_SIGN_CHANGE_COUNT] if self._confirm_signs(index)], int)

    def _is_significant(self, index: int) -> bool:
        """Return whether Eψ near a sign change is either not tiny or monotone. Rounding errors are neither."""
        is_near = np.abs(self.grid - self.grid[index]) <= self._scale + abs(self.grid[index]) / 2
        if np.abs(self.values[is_near]).max() > _ROUNDING_TOLERANCE * self._magnitude:
            return True
        window = self.values[max(index - _MONOTONE_RADIUS, 0) : index + _MONOTONE_RADIUS + 2]
        return abs(np.sign(np.diff(window)).sum()) == 2 * _MONOTONE_RADIUS + 1

    def _confirm_signs(self, index: int) -> bool:
        """Check a sign change in high precision, because a closed form loses all digits near a removable pole."""
        (formula,) = self._mean.formulas.means
        if has_integral_or_sum(formula):
            return True
        points = (self._mean.constant_values | {self._mean.params[0]: float(self.grid[i])} for i in (index, index + 1))
        return len({evaluate_sign(formula, point) for point in points}) > 1

    def refine_sign_changes(self, indices: Array) -> Crossings:
        """Narrow each sign change in `indices` down to a point, and omit those that are poles."""
        lower, upper = self.grid[indices], self.grid[indices + 1]
        left_signs = np.sign(self.values[indices])
        rows = np.arange(len(indices))
        for _ in range(_REFINEMENT_COUNT):
            points = np.linspace(lower, upper, _SUBINTERVAL_COUNT + 1).T
            values = self._mean.evaluate_at(points[..., None])[..., 0]
            has_left_sign = np.pad(values * left_signs[:, None] > 0, ((0, 0), (0, 1)))
            columns = np.clip(np.argmin(has_left_sign, -1) - 1, 0, _SUBINTERVAL_COUNT - 1)
            lower, upper = points[rows, columns], points[rows, columns + 1]
        jumps = np.abs(np.diff(values)).max(-1)
        is_pole = jumps > _POLE_RATIO * np.maximum(np.abs(self.values[indices]), np.abs(self.values[indices + 1]))
        is_jump = jumps > _JUMP_TOLERANCE * self._magnitude
        return Crossings(((lower + upper) / 2)[~is_pole], is_jump[~is_pole])
