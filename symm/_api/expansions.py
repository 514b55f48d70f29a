"""`series` and `density`: a regression function or a log-density as a linear combination of basis functions."""

import numbers
from dataclasses import dataclass
from functools import partial
from typing import Any, override

import numpy as np

from symm._api.fit import fit
from symm._api.penalties import ridge
from symm._api.validation import validate_nonnegative
from symm._estimation.nonparametric.log_linear_density import fit_log_linear_density
from symm._estimation.nonparametric.series import Basis, Interval, Series, evaluate_cosines
from symm._estimation.tables.columns import to_float_array
from symm._numerics.numpy_eval import Array
from symm._report.blocks import Paragraph
from symm._report.document import Document, Printable
from symm._report.plots import plot_curves
from symm.errors import DataError, ModelError

MAX_TERM_COUNT = 500
_PLOT_POINT_COUNT = 600


def series(x: Any, y: Any, terms: Any, lam: float = 0, over: Any = (0, 1)) -> Expansion:
    """Estimate a regression function by minimising ½‖y − Xθ‖² + λ‖θ‖², where X is the basis at `x`.

    Parameters
    ----------
    x : array_like
        The points, inside `over`.
    y : array_like
        The response at each point.
    terms : int or callable
        The number of cosines, from the constant on and at most 500, or a function that maps `x` to X.
    lam : float, default 0
        The weight λ of the ridge penalty.
    over : tuple of float, default (0, 1)
        The interval on which the cosines are orthonormal.

    Returns
    -------
    Expansion
        The coefficients θ, and the estimated function.

    Raises
    ------
    ModelError
        If `terms`, `lam` or `over` is invalid.
    DataError
        If `x` and `y` are not finite vectors of one length, or a point is outside `over`.

    Examples
    --------
    >>> import symm
    >>> symm.series([0, 0.5, 1], [3, 2, 1], terms=2).coefficients.round(4)
    array([2.    , 0.7071])
    """
    x = to_float_array(x, "x")
    y = to_float_array(y, "y")
    lam = validate_nonnegative(lam, "lam")
    interval = _validate_interval(over, x)
    basis = _resolve_basis(terms, interval, first_frequency=0)
    # `fit` minimises the mean loss plus the penalty, which is 2/n times this criterion.
    penalty = ridge(2 * lam / len(y), "beta") if lam else None
    result = fit("(y - dot(x, beta))^2", {"x": basis(x), "y": y}, "beta", penalty=penalty)
    function = Series(basis, result.estimate, interval)
    return Expansion(result.objective * len(y) / 2, result.gap or 0.0, function, (x, y))


def density(x: Any, terms: Any, lam: float, over: Any = (0, 1)) -> Expansion:
    """Estimate a density exp(Σ θⱼψⱼ − b(θ)) by maximising the mean log-likelihood less λ Σ |θⱼ|.

    Parameters
    ----------
    x : array_like
        The sample, inside `over`.
    terms : int or callable
        The number of non-constant cosines, at most 500, or a function that maps n points to the n rows of ψ.
    lam : float
        The weight λ of the ℓ₁ penalty.
    over : tuple of float, default (0, 1)
        The support of the density.

    Returns
    -------
    Expansion
        The coefficients θ, and the estimated density.

    Raises
    ------
    ModelError
        If `terms`, `lam` or `over` is invalid.
    DataError
        If `x` is not a finite vector, or a point is outside `over`.
    ConvergenceError
        If the estimate is too peaked for the quadrature of b.

    Examples
    --------
    >>> import symm
    >>> symm.density([0.1, 0.2, 0.3, 0.6], terms=2, lam=0.3).coefficients.round(3)
    array([0.441, 0.   ])
    """
    x = to_float_array(x, "x")
    lam = validate_nonnegative(lam, "lam")
    interval = _validate_interval(over, x)
    result = fit_log_linear_density(x, _resolve_basis(terms, interval, first_frequency=1), interval, lam)
    return Expansion(result.objective, result.gap, result.density)


def _validate_interval(over: Any, x: Array) -> Interval:
    """Return the argument `over` as an interval, which must contain all of `x`."""
    if np.shape(over) != (2,) or not -np.inf < over[0] < over[1] < np.inf:
        raise ModelError(f"`over` must be a finite interval, such as (0, 1), not {over!r}.")
    interval = Interval(*over)
    if not (is_inside := interval.contains_points(x)).all():
        row = is_inside.argmin()
        raise DataError(f"Column `x` has {x[row]} in row {row}, outside {over}. Set `over`.")
    return interval


def _resolve_basis(terms: Any, interval: Interval, first_frequency: int) -> Basis:
    """Return `terms` if it is a function, and else that many cosines from `first_frequency` on."""
    if callable(terms):
        return terms
    if not isinstance(terms, numbers.Integral) or not 0 < int(terms) <= MAX_TERM_COUNT:
        raise ModelError(
            f"`terms` must be a number of cosines from 1 to {MAX_TERM_COUNT}, or a function that returns the basis, "
            f"not {terms!r}."
        )
    return partial(evaluate_cosines, frequencies=first_frequency + np.arange(int(terms)), interval=interval)


@dataclass(frozen=True, repr=False, eq=False)
class Expansion(Printable):
    """An estimate from `series` or `density`. Call it to evaluate the regression function or the density.

    Attributes
    ----------
    coefficients : numpy.ndarray
        The coefficient of each basis function.
    objective : float
        The minimum of the penalised criterion. For `density`, that has the mean negative log-likelihood.
    gap : float
        The solver's bound on the distance of the mean loss plus the penalty from its minimum.
    """

    objective: float
    gap: float
    _function: Series
    _observations: tuple[Array, Array] | None = None  # the x and y of a regression

    @property
    def coefficients(self) -> Array:
        """The coefficient of each basis function."""
        return self._function.coefficients

    def __call__(self, x: Any) -> Any:
        """Evaluate the estimate. A density is 0 outside its interval.

        Parameters
        ----------
        x : float or array_like
            The points.

        Returns
        -------
        float or numpy.ndarray
            The values, in the shape of `x`.

        Examples
        --------
        >>> import symm
        >>> symm.series([0, 0.5, 1], [3, 2, 1], terms=2)([0, 1 / 3]).round(4)
        array([3. , 2.5])
        """
        return self._function.evaluate_at(np.asarray(x, float))[()]

    def plot(self) -> Any:
        """Plot the estimate over its interval, and the observations of a regression.

        Returns
        -------
        matplotlib.figure.Figure
            The figure.

        Examples
        --------
        >>> import symm
        >>> figure = symm.series([0, 0.5, 1], [3, 2, 1], terms=2).plot()
        """
        grid = np.linspace(*self._function.interval, _PLOT_POINT_COUNT)
        y_label = "y" if self._observations else "density"
        return plot_curves(grid, {"f": self(grid)}, "x", y_label, self._observations)

    @override
    def _build_document(self) -> Document:
        summary = f"Of {len(self.coefficients)} coefficients, {np.count_nonzero(self.coefficients)} are not 0."
        return Document([Paragraph("Expansion", [summary, " The criterion is ", self.objective, "."])])
