"""The bandwidth for the density term that a jump of ψ contributes to V."""

from statistics import NormalDist

import numpy as np

from symm._numerics.numpy_eval import Array

CRITICAL_VALUE = 1.96  # Hall and Sheather's rule is optimal for an interval with this normal quantile
MAX_TAIL_FRACTION = 0.8  # the band extends over at most this fraction of the smaller tail


def estimate_bandwidth(residuals: Array, zero_count: int) -> Array:
    """Return the half-width of a band about 0 for the density of `residuals`, as replicates × 1.

    The band contains Hall and Sheather's fraction of the rows, in addition to `zero_count` rows that the fit
    interpolates.
    """
    n = residuals.shape[1]
    normal = NormalDist()
    level = min(max(float(np.mean(residuals < 0)), 1 / (n + 1)), n / (n + 1))
    z = normal.inv_cdf(level)
    fraction = 2 * n ** (-1 / 3) * CRITICAL_VALUE ** (2 / 3) * (1.5 * normal.pdf(z) ** 2 / (2 * z**2 + 1)) ** (1 / 3)
    fraction = min(fraction, 2 * MAX_TAIL_FRACTION * normal.cdf(-abs(z)))
    rank = min(zero_count + max(round(fraction * (n - zero_count)), 2 * zero_count), n - 1)
    return np.partition(np.abs(residuals), rank, 1)[:, rank, None]
