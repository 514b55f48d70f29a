"""The smoother for any spacing: the minimiser of Σ wᵢ(yᵢ − fᵢ)² + Σ (fᵢ₊₁ − fᵢ)²/sᵢ, in O(n).

The unknowns of the tridiagonal system are the multipliers (fᵢ₊₁ − fᵢ)/sᵢ. Unlike the normal equations for f, it stays
well conditioned as two points approach each other. Throughout, w is `weights`, where None means 1, and s is
`inverse_penalties`.
"""

import numpy as np
lazy from scipy.linalg import lapack

from symm._numerics.numpy_eval import Array

# Below this mean, s loses over half its digits in the diagonal s + 2. One step of refinement restores them.
_REFINEMENT_THRESHOLD = 1e-9


def smooth_unequally_spaced(y: Array, weights: Array | None, inverse_penalties: Array) -> Array:
    """Return the minimiser f."""
    diagonal, off_diagonal = _build_bands(weights, inverse_penalties)
    pivots, factors, multipliers, _ = lapack.dptsv(
        diagonal, off_diagonal, np.diff(y), overwrite_d=True, overwrite_e=True, overwrite_b=True
    )
    f = _apply_multipliers(y, multipliers, weights)
    if inverse_penalties.mean() >= _REFINEMENT_THRESHOLD:
        return f
    residuals = np.multiply(multipliers, -inverse_penalties, out=multipliers)
    residuals += np.diff(f)
    corrections, _ = lapack.dpttrs(pivots, factors, residuals, overwrite_b=True)
    return _apply_multipliers(f, corrections, weights)


def compute_smoother_trace(weights: Array | None, inverse_penalties: Array) -> float:
    """Return the trace of the linear map from y to f."""
    diagonal, off_diagonal = _build_bands(weights, inverse_penalties)
    # The diagonal of the inverse matrix follows from the pivots of the elimination in both directions.
    forward_pivots = lapack.dpttrf(diagonal, off_diagonal)[0]
    backward_pivots = lapack.dpttrf(diagonal[::-1], off_diagonal[::-1])[0][::-1]
    return 1 + float((inverse_penalties / (forward_pivots + backward_pivots - diagonal)).sum())


def _build_bands(weights: Array | None, inverse_penalties: Array) -> tuple[Array, Array]:
    """Return the diagonal and the off-diagonal of the system for the multipliers."""
    off_diagonal_size = max(len(inverse_penalties) - 1, 1)  # SciPy's wrappers reject an empty array
    if weights is None:
        return inverse_penalties + 2, np.full(off_diagonal_size, -1.0)
    return inverse_penalties + (1 / weights[1:] + 1 / weights[:-1]), -1 / weights[1 : off_diagonal_size + 1]


def _apply_multipliers(values: Array, multipliers: Array, weights: Array | None) -> Array:
    """Return valuesᵢ + (multipliersᵢ − multipliersᵢ₋₁)/wᵢ, where the multipliers beyond both ends are 0."""
    result = np.empty_like(values)
    result[0] = multipliers[0]
    np.subtract(multipliers[1:], multipliers[:-1], out=result[1:-1])
    result[-1] = -multipliers[-1]
    if weights is not None:
        result /= weights
    result += values
    return result
