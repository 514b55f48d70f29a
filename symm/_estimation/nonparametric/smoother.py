"""The minimiser of (1/n) Σ (yᵢ − f(xᵢ))² + λ² ∫ f′², and the choice of λ. It is linear between the knots."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
lazy from scipy.optimize import minimize_scalar

from symm._estimation.nonparametric.equal_spacing import smooth_equally_spaced
from symm._estimation.nonparametric.tridiagonal import compute_smoother_trace, smooth_unequally_spaced
from symm._numerics.numpy_eval import Array
from symm.errors import DataError

_SPACING_TOLERANCE = 2.0**-51  # relative to the range of x: the rounding error of an equally spaced grid
_MIN_INVERSE_PENALTY = 1e-280
_MAX_INVERSE_PENALTY = 1e280
_MIN_RESIDUAL_FRACTION = 1e-9  # of the degrees of freedom; keeps the GCV score finite at interpolation
_MIN_KNOT_COUNT_FOR_SELECTION = 3

# For x of range 1, the search for λ runs from interpolation, at 1/(30n), to a constant, at e⁷.
_INTERPOLATION_FACTOR = 30
_MAX_LOG_LAM = 7
_LOG_LAM_STEP = 0.7
_LOG_LAM_TOLERANCE = 1e-4


@dataclass(frozen=True, eq=False)
class Smoother:
    """The observations `y`, grouped by their distinct values of x in increasing order, which are the knots."""

    y: Array
    knot_means: Array
    spacing: float | Array  # the differences of the knots; one number if they are all equal
    explicit_knots: Array | None = None  # None stands for i/n
    knot_counts: Array | None = None  # None if the rows are the knots
    knot_indices: Array | None = None  # the knot of each row; None if the rows are the knots

    @classmethod
    def from_data(cls, y: Array, x: Array | None) -> Self:
        """Return the smoother for `y` at `x`, which defaults to i/n. Sort only if `x` is not strictly increasing."""
        if x is None:
            return cls(y, y, 1 / len(y))
        spacing = np.diff(x)
        if len(x) == 1:
            return cls(y, y, spacing, x)
        if spacing.min() <= 0:
            knots, indices, counts = np.unique(x, return_inverse=True, return_counts=True)
            return cls(y, np.bincount(indices, y) / counts, np.diff(knots), knots, counts, indices)
        x_range = x[-1] - x[0]
        is_equally_spaced = np.ptp(spacing) <= _SPACING_TOLERANCE * x_range
        return cls(y, y, x_range / (len(x) - 1) if is_equally_spaced else spacing, x)

    @property
    def row_count(self) -> int:
        return len(self.y)

    @property
    def knot_count(self) -> int:
        return len(self.knot_means)

    @property
    def knots(self) -> Array:
        if self.explicit_knots is None:
            return np.arange(1, self.row_count + 1) / self.row_count
        return self.explicit_knots

    def expand_to_rows(self, knot_values: Array) -> Array:
        """Return the entry of `knot_values` for each row of the data."""
        return knot_values if self.knot_indices is None else knot_values[self.knot_indices]

    def fit_knot_values(self, lam: float) -> Array:
        """Return the minimiser for `lam` at the knots."""
        if self.knot_count == 1:
            return self.knot_means.copy()
        inverse_penalties = self._compute_inverse_penalties(lam)
        if np.ndim(inverse_penalties) == 0:
            return smooth_equally_spaced(self.knot_means, inverse_penalties)
        return smooth_unequally_spaced(self.knot_means, self.knot_counts, inverse_penalties)

    def compute_objective(self, knot_values: Array) -> float:
        """Return the criterion at its minimiser `knot_values`.

        There it equals the mean of y(y − f), which avoids the rounding errors of the slopes.
        """
        return float((self.y - self.y.mean()) @ (self.y - self.expand_to_rows(knot_values)) / self.row_count)

    def compute_degrees_of_freedom(self, lam: float) -> float:
        """Return the trace of the linear map from `y` to the fitted values for `lam`."""
        if self.knot_count == 1:
            return 1.0
        inverse_penalties = np.broadcast_to(self._compute_inverse_penalties(lam), self.knot_count - 1)
        return compute_smoother_trace(self.knot_counts, inverse_penalties)

    def select_lam_by_gcv(self) -> float:
        """Return the λ that minimises the generalised cross-validation score."""
        return self._minimize_score(self._compute_gcv_score)

    def select_lam_by_complexity(self, c: float) -> float:
        """Return the λ that minimises the criterion plus `c`/(nλ)."""
        return self._minimize_score(
            lambda lam: self.compute_objective(self.fit_knot_values(lam)) + c / (self.row_count * lam)
        )

    def _compute_inverse_penalties(self, lam: float) -> Any:
        """Return `spacing`/(nλ²), the reciprocal of the weight of each squared difference in n times the criterion."""
        per_unit_length = 1 / (self.row_count * lam) / lam
        return self.spacing * min(max(per_unit_length, _MIN_INVERSE_PENALTY), _MAX_INVERSE_PENALTY)

    def _compute_gcv_score(self, lam: float) -> float:
        residual_fraction = max(1 - self.compute_degrees_of_freedom(lam) / self.row_count, _MIN_RESIDUAL_FRACTION)
        residuals = self.y - self.expand_to_rows(self.fit_knot_values(lam))
        return float(residuals @ residuals / self.row_count) / residual_fraction**2

    def _minimize_score(self, compute_score: Callable[[float], float]) -> float:
        """Return the λ that minimises `compute_score`: the best of a grid in log λ, refined between its neighbours."""
        if self.knot_count < _MIN_KNOT_COUNT_FOR_SELECTION:
            raise DataError(
                f"Choosing `lam` needs at least {_MIN_KNOT_COUNT_FOR_SELECTION} distinct values of `x`, "
                f"not {self.knot_count}. Give `lam`."
            )
        x_range = 1 if self.explicit_knots is None else self.explicit_knots[-1] - self.explicit_knots[0]
        unit_grid = np.arange(-np.log(_INTERPOLATION_FACTOR * self.row_count), _MAX_LOG_LAM, _LOG_LAM_STEP)
        grid = np.log(x_range) / 2 + unit_grid  # λ has the units of √x
        best_index = int(np.argmin([compute_score(np.exp(log_lam)) for log_lam in grid]))
        result = minimize_scalar(
            lambda log_lam: compute_score(np.exp(log_lam)),
            bounds=(grid[max(best_index - 1, 0)], grid[min(best_index + 1, len(grid) - 1)]),
            args=(),  # scipy-stubs requires it with `bounds`
            method="bounded",
            options={"xatol": _LOG_LAM_TOLERANCE},
        )
        return float(np.exp(result.x))
