"""The root of a U-statistic that is monotone in its one parameter."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
lazy from scipy.optimize import brentq

from symm._estimation.objectives.kernel_means import CompiledKernel
from symm._numerics.numpy_eval import Array

BRACKET_GROWTH_FACTOR = 8.0
MAX_BRACKET_COUNT = 20
MAX_ITERATION_COUNT = 3000


@dataclass(frozen=True)
class MonotoneEquation:
    """The mean of a kernel ψ over the subsets of rows, with an interval in which it changes sign."""

    kernel: CompiledKernel
    columns: Sequence[Array]  # sorted by the first, which makes the kernel's own sorting cheap
    scale: float  # of the first column
    bracket: tuple[float, float]
    max_level: float  # the mean takes each value between ±`max_level` in `bracket`

    def solve_for_level(self, level: float, tolerance: float) -> float:
        """Return the point at which the mean crosses `level`, within the absolute `tolerance`."""
        return brentq(
            lambda theta: _compute_mean(self.kernel, self.columns, theta) - level,
            *self.bracket,
            xtol=max(tolerance, 1e-300),
            maxiter=MAX_ITERATION_COUNT,
        )

    def find_central_root(self) -> float:
        """Return the root to full precision, or the midpoint of the interval on which the mean is 0."""
        level = 1e-3 * self.max_level / math.comb(len(self.columns[0]), self.kernel.degree)  # less than one jump
        return float(np.mean([self.solve_for_level(sign * level, 1e-16 * self.scale) for sign in (1, -1)]))

    def find_approximate_root(self) -> float:
        """Return the root with an error far below its standard error, which is enough for a simulation."""
        return self.solve_for_level(0, 1e-2 * self.scale / len(self.columns[0]))


def bracket_root(
    kernel: CompiledKernel, columns: Sequence[Array], lower_bound: float, upper_bound: float
) -> MonotoneEquation | None:
    """Grow an interval about the median of the first column until the mean changes sign, or else return None."""
    order = np.argsort(columns[0])
    sorted_columns = [column[order] for column in columns]
    median = np.median(columns[0])
    scale = columns[0].std() or 1.0
    for radius in scale * BRACKET_GROWTH_FACTOR ** np.arange(MAX_BRACKET_COUNT):
        # The root of a difference of rows is near 0 whatever their median, so a wide interval includes 0.
        lower_center = min(median, 0) if radius > 99 * scale else median
        lower, upper = np.clip([lower_center - radius, median + radius], lower_bound, upper_bound)
        lower_mean, upper_mean = (_compute_mean(kernel, sorted_columns, end) for end in (lower, upper))
        if lower_mean * upper_mean < 0:
            max_level = min(abs(lower_mean), abs(upper_mean))
            return MonotoneEquation(kernel, sorted_columns, scale, (lower, upper), max_level)
    return None


def _compute_mean(kernel: CompiledKernel, columns: Sequence[Array], theta: float) -> float:
    return float(kernel.compute_row_means(columns, theta).mean())
