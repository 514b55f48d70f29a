"""`sequence`: observations as coefficients in an orthonormal basis."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, override

import numpy as np

from symm._api.penalties import PENALTIES_BY_NAME
from symm._api.threshold import Threshold, threshold
from symm._api.validation import validate_nonnegative
from symm._estimation.nonparametric.sequence_model import (
    BASES_BY_NAME,
    MatrixBasis,
    OrthogonalBasis,
    compute_oracle_risk,
    compute_universal_threshold,
    estimate_noise_level,
)
from symm._estimation.tables.columns import to_float_array
from symm._numerics.numpy_eval import Array
from symm._report.blocks import Paragraph
from symm._report.document import Document, Printable
from symm._report.plots import plot_curves
from symm.errors import DataError, ModelError


def sequence(y: Any, basis: Any = "cosine", sigma: float | None = None) -> Sequence:
    """Transform n observations to the sequence-space model, where each coefficient has the noise variance σ²/n.

    Parameters
    ----------
    y : array_like
        The observations.
    basis : {"cosine", "fourier", "identity"} or array_like, default "cosine"
        The name of a basis, or an n × n matrix with orthogonal columns.
    sigma : float, optional
        The standard deviation σ of the noise in `y`. By default it is estimated from the median modulus of the
        second half of the coefficients.

    Returns
    -------
    Sequence
        The coefficients and the noise level.

    Raises
    ------
    ModelError
        If `basis` is an unknown name, or `sigma` is negative.
    DataError
        If `y` is not a finite vector, or the matrix `basis` does not have n rows and n orthogonal columns.

    Examples
    --------
    >>> import symm
    >>> symm.sequence([3, 1], sigma=1).coefficients.round(4)
    array([2., 1.])
    """
    values = to_float_array(y, "y")
    orthogonal_basis = _resolve_basis(basis, len(values))
    coefficients = orthogonal_basis.compute_coefficients(values)
    if sigma is None:
        sigma = estimate_noise_level(coefficients)
    return Sequence(coefficients, validate_nonnegative(sigma, "sigma"), orthogonal_basis)


def _resolve_basis(basis: Any, row_count: int) -> OrthogonalBasis:
    """Return the basis for `row_count` observations that the argument `basis` names or holds."""
    if isinstance(basis, str):
        if basis not in BASES_BY_NAME:
            raise ModelError(f"`basis` must be {', '.join(map(repr, BASES_BY_NAME))} or a matrix, not {basis!r}.")
        return BASES_BY_NAME[basis]
    columns = to_float_array(basis, "basis", is_vector=True)
    if columns.shape != (row_count, row_count) or (matrix_basis := MatrixBasis.from_columns(columns)) is None:
        raise DataError(f"`basis` must be a matrix with {row_count} rows and as many orthogonal columns.")
    return matrix_basis


@dataclass(frozen=True, repr=False, eq=False)
class Sequence(Printable):
    """Coefficients in an orthonormal basis, as `sequence` returns them.

    Attributes
    ----------
    coefficients : numpy.ndarray
        The basis has the norm 1 in L₂(Qₙ), so their squares sum to the mean square of `values`.
    sigma : float
        The standard deviation σ of the noise in one observation.
    values : numpy.ndarray
        The vector that has `coefficients`.
    universal : float
        The threshold σ√(2 log n / n).
    oracle_risk : float
        The least risk of keeping a fixed subset of the coefficients, if `coefficients` are the true ones.
    """

    coefficients: Array
    sigma: float
    _basis: OrthogonalBasis

    @cached_property
    def values(self) -> Array:
        """The vector that has `coefficients`."""
        return self._basis.compute_values(self.coefficients)

    @property
    def universal(self) -> float:
        """The universal threshold σ√(2 log n / n)."""
        return compute_universal_threshold(self.sigma, len(self.coefficients))

    @property
    def oracle_risk(self) -> float:
        """The risk Σ min(θ², σ²/n) of the best fixed subset, if `coefficients` are the true θ."""
        return compute_oracle_risk(self.coefficients, self.sigma)

    def thresholded(self, penalty: Any = "soft", lam: float | None = None) -> Sequence:
        """Apply the thresholding rule of a penalty to each coefficient.

        Parameters
        ----------
        penalty : str, sympy.Expr or Threshold, default "soft"
            The name of a function in `symm.penalties`, a penalty in ``theta``, or a result of `threshold`.
        lam : float, optional
            The value of the penalty's constant ``lam``. The default is `universal`.

        Returns
        -------
        Sequence
            The thresholded coefficients, with the same basis and `sigma`.

        Raises
        ------
        ModelError
            If `penalty` has a symbolic constant other than ``lam``, or `lam` is given and `penalty` has no ``lam``.

        Examples
        --------
        >>> import symm
        >>> symm.sequence([3, 1], sigma=1).thresholded("hard", lam=1.5).values.round(4)
        array([2., 2.])
        """
        if isinstance(penalty, str) and penalty in PENALTIES_BY_NAME:
            penalty = PENALTIES_BY_NAME[penalty]()
        rule = penalty if isinstance(penalty, Threshold) else threshold(penalty)
        if lam is None and any(symbol.name == "lam" for symbol in rule.penalty.free_symbols):
            lam = self.universal
        if lam is not None:
            rule = rule.at(lam=lam)
        return replace(self, coefficients=rule(self.coefficients))

    def plot(self) -> Any:
        """Plot `values` at the points i/n.

        Returns
        -------
        matplotlib.figure.Figure
            The figure.

        Examples
        --------
        >>> import symm
        >>> figure = symm.sequence([3, 1, 4, 1], sigma=1).thresholded().plot()
        """
        n = len(self.values)
        return plot_curves(np.arange(1, n + 1) / n, {"f": self.values}, "x", "f")

    @override
    def _build_document(self) -> Document:
        summary = f"Of {len(self.coefficients)} coefficients, {np.count_nonzero(self.coefficients)} are not 0."
        parts = [summary, " $σ$ is ", self.sigma, " and the universal threshold ", self.universal, "."]
        return Document([Paragraph("Sequence", parts)])
