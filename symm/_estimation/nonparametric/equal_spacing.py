"""The smoother for equally spaced points: the minimiser of Σ (yᵢ − fᵢ)² + Σ (fᵢ₊₁ − fᵢ)²/s, in O(n).

The minimiser is the data, mirrored at both ends, convolved with a kernel proportional to rᵏ at the distance k.
Throughout, r = exp(−decay).
"""

import math

import numpy as np

from symm._numerics.numpy_eval import Array

_BLOCK_SIZE = 32  # the convolution within a block is one matrix product
_BLOCKS_PER_PRODUCT = 512  # keeps the product's temporary array in the cache
_MIN_DECAY = 1e-150
_MAX_DECAY = 700
_MAX_KERNEL_EXPONENT = 600  # keeps subnormal numbers, which are slow, out of the products
_NEGLIGIBLE_EXPONENT = 50  # exp(−50) is below the rounding error


def smooth_equally_spaced(y: Array, inverse_penalty: float) -> Array:
    """Return the minimiser f for s = `inverse_penalty`."""
    decay = min(max(2 * np.arcsinh(inverse_penalty**0.5 / 2), _MIN_DECAY), _MAX_DECAY)
    padded = _pad_with_mirror_images(y, decay)
    _convolve_in_place(padded.reshape(-1, _BLOCK_SIZE), decay)
    return padded[1 : len(y) + 1]


def _pad_with_mirror_images(y: Array, decay: float) -> Array:
    """Return `y` between two values that each act as all mirror images on their side, with zeros to a full block."""
    n = len(y)
    forward_sum, backward_sum = _compute_geometric_sums(y, decay)
    attenuation = np.exp(-decay * n)
    series_denominator = -np.expm1(-2 * decay * n)  # 1 − r²ⁿ, as the images have the period 2n
    padded = np.zeros(math.ceil((n + 2) / _BLOCK_SIZE) * _BLOCK_SIZE)
    padded[0] = (forward_sum + attenuation * backward_sum) / series_denominator
    padded[1 : n + 1] = y
    padded[n + 1] = (backward_sum + attenuation * forward_sum) / series_denominator
    return padded


def _compute_geometric_sums(y: Array, decay: float) -> tuple[float, float]:
    """Return Σ rᵏyₖ with k counted from the first entry of `y`, and with k counted from the last.

    Viewing `y` as a square matrix and a remainder takes only O(√n) exponentials.
    """
    column_count = math.isqrt(len(y))
    row_count, remainder_size = divmod(len(y), column_count)
    shape = (row_count, column_count)
    matrix_size = row_count * column_count
    column_weights = np.exp(-decay * np.arange(column_count))
    row_weights = np.exp(-decay * (column_count * np.arange(row_count)))
    remainder_weights = np.exp(-decay * np.arange(matrix_size, len(y)))

    forward_rows = y[:matrix_size].reshape(shape) @ column_weights
    forward_sum = row_weights @ forward_rows + remainder_weights @ y[matrix_size:]
    backward_rows = y[remainder_size:].reshape(shape) @ column_weights[::-1].copy()  # BLAS needs a positive stride
    backward_sum = row_weights[::-1] @ backward_rows + remainder_weights[::-1] @ y[:remainder_size]
    return forward_sum, backward_sum


def _convolve_in_place(blocks: Array, decay: float) -> None:
    """Convolve the concatenated rows of `blocks` with the kernel, normalised to the sum 1."""
    indices = np.arange(_BLOCK_SIZE)
    kernel = np.exp(-np.minimum(decay * np.abs(indices[:, None] - indices), _MAX_KERNEL_EXPONENT))

    # All blocks on one side of a block act as an addition to its entry at that end.
    end_sums = blocks @ kernel[:, [-1, 0]]
    left_sums = _accumulate_geometric_sums(end_sums[:, 0], decay * _BLOCK_SIZE)
    right_sums = _accumulate_geometric_sums(end_sums[::-1, 1], decay * _BLOCK_SIZE)[::-1]
    blocks[1:, 0] += np.exp(-decay) * left_sums[:-1]
    blocks[:-1, -1] += np.exp(-decay) * right_sums[1:]

    kernel *= np.tanh(decay / 2)
    for start in range(0, len(blocks), _BLOCKS_PER_PRODUCT):
        batch = slice(start, start + _BLOCKS_PER_PRODUCT)
        blocks[batch] = blocks[batch] @ kernel


def _accumulate_geometric_sums(values: Array, decay: float) -> Array:
    """Return Σ rⁱ⁻ʲ·values[j] over j ≤ i for each i, by recursive doubling."""
    sums = values.copy()
    shift = 1
    while shift < len(sums) and decay * shift < _NEGLIGIBLE_EXPONENT:
        sums[shift:] += np.exp(-decay * shift) * sums[:-shift]
        shift *= 2
    return sums
