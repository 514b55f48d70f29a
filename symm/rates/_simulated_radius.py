"""`simulated_radius`: the critical radius of a linear design, by Monte Carlo."""

import itertools
import math
from dataclasses import dataclass
from typing import Any, override

import numpy as np

from symm._api.validation import resolve_seed, validate_integer
from symm._estimation.tables.columns import to_float_array
from symm._numerics.numpy_eval import MIN_DIVISOR, Array
from symm._report.blocks import Paragraph
from symm._report.document import Document, Printable
from symm.errors import ModelError

MIN_REPLICATE_COUNT = 10
MAX_REPLICATE_COUNT = 10**5
MAX_SPARSITY = 10**6
MAX_OPERATION_COUNT = 10**8  # subsets × subset size × replicates
SUBSET_OVERHEAD = 1000  # the minimum cost of a subset, in replicates
SUBSET_BATCH_SIZE = 64

RANK_TOLERANCE = 1e-10  # relative to the largest singular value
ORTHOGONALITY_TOLERANCE = 1e-9
EIGENVALUE_TOLERANCE = 1e-12


def simulated_radius(
    design: Any, sigma: float = 1, *, sparsity: int | None = None, reps: int = 2000, seed: int | None = None
) -> SimulatedRadius:
    """Simulate the critical radius δₙ of the span of a matrix, or of the sparse combinations of its columns.

    Both classes are cones, so G(δ) is δ/√n times the mean norm of the largest projection of the noise on a difference
    of two members.

    Parameters
    ----------
    design : array_like of shape (n, d)
        The design matrix.
    sigma : float, default 1
        The standard deviation of the noise.
    sparsity : int, optional
        The maximum number of columns in a combination. By default all columns may be used.
    reps : int, default 2000
        The number of replicates.
    seed : int, optional
        The seed of the random number generator.

    Returns
    -------
    SimulatedRadius
        The radius and its Monte Carlo error.

    Raises
    ------
    ModelError
        If an argument is out of range, or a design that is not orthogonal has too many subsets of columns.
    DataError
        If `design` is not a finite numeric matrix.

    Examples
    --------
    >>> import symm
    >>> round(symm.rates.simulated_radius([[1], [1], [1], [1]], seed=0).radius, 1)
    0.8
    """
    X = to_float_array(design, "design", is_vector=True)
    row_count, column_count = X.shape
    reps = validate_integer(reps, "reps", MIN_REPLICATE_COUNT, MAX_REPLICATE_COUNT)
    subset_size = column_count
    if sparsity is not None:  # the difference of two members has up to twice as many columns
        subset_size = min(2 * validate_integer(sparsity, "sparsity", 1, MAX_SPARSITY), column_count)
    if not to_float_array([sigma], "sigma")[0] > 0:
        raise ModelError(f"`sigma` must be positive, not {sigma}.")
    squared_norms = _simulate_projections(X, subset_size, reps, np.random.default_rng(resolve_seed(seed)))
    radii = 2 * float(sigma) * np.sqrt(squared_norms / row_count)
    return SimulatedRadius(float(radii.mean()), float(radii.std(ddof=1) / math.sqrt(reps)))


def _simulate_projections(X: Array, subset_size: int, replicate_count: int, rng: np.random.Generator) -> Array:
    """Return, for each replicate, the largest squared norm of the noise projected on `subset_size` columns of `X`."""
    normalized_design = X / (np.linalg.norm(X, axis=0) + MIN_DIVISOR)
    _, singular_values, right_vectors = np.linalg.svd(normalized_design, full_matrices=False)
    is_nonzero = singular_values > RANK_TOLERANCE * singular_values[0]
    columns = (singular_values[:, None] * right_vectors)[is_nonzero]  # in an orthonormal basis of their span
    rank, column_count = columns.shape
    noise = rng.standard_normal((rank, replicate_count))
    if subset_size == column_count:
        return (noise**2).sum(axis=0)
    if rank == column_count and np.allclose(singular_values, 1, rtol=0, atol=ORTHOGONALITY_TOLERANCE):
        return np.sort(noise**2, axis=0)[-subset_size:].sum(axis=0)
    return _maximize_projections(columns, noise, subset_size)


def _maximize_projections(columns: Array, noise: Array, subset_size: int) -> Array:
    """Return the largest squared projection of each column of `noise`, by enumerating the subsets of `columns`."""
    column_count = columns.shape[1]
    replicate_count = noise.shape[1]
    subset_count = math.comb(column_count, subset_size)
    if subset_count * subset_size * max(replicate_count, SUBSET_OVERHEAD) > MAX_OPERATION_COUNT:
        raise ModelError(
            f"`design` is not orthogonal, so all {subset_count:,} subsets of {subset_size} columns must be enumerated; "
            f"the limit is {MAX_OPERATION_COUNT:.0e} for subsets × their size × `reps`. "
            "Use `critical_radius` with a bound."
        )
    gram = columns.T @ columns
    inner_products = columns.T @ noise
    maxima = np.zeros(replicate_count)
    subsets = itertools.combinations(range(column_count), subset_size)
    for batch in itertools.batched(subsets, SUBSET_BATCH_SIZE, strict=False):
        indices = np.array(batch)
        eigenvalues, eigenvectors = np.linalg.eigh(gram[indices[:, :, None], indices[:, None]])
        inverse_roots = np.where(eigenvalues > EIGENVALUE_TOLERANCE, eigenvalues, np.inf) ** -0.5
        whitening = eigenvectors.mT * inverse_roots[..., None]
        squared_norms = ((whitening @ inner_products[indices]) ** 2).sum(axis=1)
        maxima = np.maximum(maxima, squared_norms.max(axis=0))
    return maxima


@dataclass(frozen=True, repr=False)
class SimulatedRadius(Printable):
    """A Monte Carlo estimate of the critical radius.

    Attributes
    ----------
    radius : float
        The estimate of δₙ.
    error : float
        The Monte Carlo standard error of `radius`.
    """

    radius: float
    error: float

    @property
    def value(self) -> float:
        """The squared radius δₙ²."""
        return self.radius**2

    @override
    def _build_document(self) -> Document:
        decimals = max(0, 1 - math.floor(math.log10(self.error or 1)))  # two significant digits of the error
        text = f"By simulation, $δₙ = {self.radius:.{decimals}f} ± {self.error:.{decimals}f}$ (one Monte Carlo error)."
        return Document([Paragraph("Critical radius", [text])])
