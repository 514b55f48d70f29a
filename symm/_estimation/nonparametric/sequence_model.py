"""The sequence-space model: n values with the noise variance σ², as n coefficients with the noise variance σ²/n."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from statistics import NormalDist
from typing import override

import numpy as np
lazy from scipy import fft

from symm._numerics.numpy_eval import MIN_DIVISOR, Array

_NORMAL_MEDIAN_MODULUS = NormalDist().inv_cdf(0.75)
_ORTHOGONALITY_TOLERANCE = 1e-8


class OrthogonalBasis(ABC):
    """A basis of ℝⁿ, given by an orthogonal matrix Q. Each basis vector is scaled to the mean square 1."""

    def compute_coefficients(self, values: Array) -> Array:
        """Return the coefficients of `values`. Their squares sum to the mean square of `values`."""
        return self._apply_transform(values) / len(values) ** 0.5

    def compute_values(self, coefficients: Array) -> Array:
        """Return the values that have `coefficients`."""
        return self._apply_inverse_transform(coefficients) * len(coefficients) ** 0.5

    @abstractmethod
    def _apply_transform(self, vector: Array) -> Array:
        """Return Qᵀ·`vector`."""

    @abstractmethod
    def _apply_inverse_transform(self, vector: Array) -> Array:
        """Return Q·`vector`."""


class IdentityBasis(OrthogonalBasis):
    """The coordinate vectors."""

    @override
    def _apply_transform(self, vector: Array) -> Array:
        return vector

    @override
    def _apply_inverse_transform(self, vector: Array) -> Array:
        return vector


class CosineBasis(OrthogonalBasis):
    """The basis of the discrete cosine transform of type II."""

    @override
    def _apply_transform(self, vector: Array) -> Array:
        return fft.dct(vector, norm="ortho")

    @override
    def _apply_inverse_transform(self, vector: Array) -> Array:
        return fft.idct(vector, norm="ortho")


class FourierBasis(OrthogonalBasis):
    """The constant, and then a cosine and a sine for each frequency."""

    @override
    def _apply_transform(self, vector: Array) -> Array:
        n = len(vector)
        # Real and imaginary parts alternate. The imaginary part is 0 for the frequencies 0 and n/2.
        parts = fft.rfft(vector, norm="ortho").view(float)
        return np.delete(parts, 1)[:n] * self._build_scales(n)

    @override
    def _apply_inverse_transform(self, vector: Array) -> Array:
        n = len(vector)
        spectrum = np.zeros(n // 2 + 1, complex)
        parts = spectrum.view(float)
        parts[0] = vector[0]
        parts[2 : n + 1] = (vector / self._build_scales(n))[1:]
        return fft.irfft(spectrum, n, norm="ortho")

    @staticmethod
    def _build_scales(n: int) -> Array:
        """Return the factors from the real and imaginary parts of the spectrum to the `n` real coordinates."""
        scales = np.ones(n)
        scales[1:-1:2] = 2**0.5
        scales[2::2] = -(2**0.5)
        return scales


@dataclass(frozen=True, eq=False)
class MatrixBasis(OrthogonalBasis):
    """The columns of `matrix`, which is Q."""

    matrix: Array

    @classmethod
    def from_columns(cls, columns: Array) -> MatrixBasis | None:
        """Return the basis of the normalised `columns` of a square matrix, or None if they are not orthogonal."""
        matrix = columns / (np.linalg.norm(columns, axis=0) + MIN_DIVISOR)
        is_orthogonal = np.allclose(matrix.T @ matrix, np.eye(len(matrix)), atol=_ORTHOGONALITY_TOLERANCE)
        return cls(matrix) if is_orthogonal else None

    @override
    def _apply_transform(self, vector: Array) -> Array:
        return vector @ self.matrix

    @override
    def _apply_inverse_transform(self, vector: Array) -> Array:
        return self.matrix @ vector


BASES_BY_NAME: frozendict[str, OrthogonalBasis] = frozendict(
    cosine=CosineBasis(), fourier=FourierBasis(), identity=IdentityBasis()
)


def estimate_noise_level(coefficients: Array) -> float:
    """Estimate σ from the median modulus of the second half of `coefficients`, which is taken to be pure noise."""
    n = len(coefficients)
    return float(n**0.5 * np.median(np.abs(coefficients[n // 2 :])) / _NORMAL_MEDIAN_MODULUS)


def compute_universal_threshold(sigma: float, n: int) -> float:
    """Return σ√(2 log n / n)."""
    return float(sigma * np.sqrt(2 * np.log(n) / n))


def compute_oracle_risk(coefficients: Array, sigma: float) -> float:
    """Return Σ min(θ², σ²/n) over the true `coefficients` θ."""
    return float(np.minimum(coefficients**2, sigma**2 / len(coefficients)).sum())
