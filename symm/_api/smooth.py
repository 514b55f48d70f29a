"""`smooth`: least squares with a penalty on the squared slope."""

import numbers
from dataclasses import dataclass
from functools import cached_property
from typing import Any, override

import numpy as np

from symm._estimation.nonparametric.smoother import Smoother
from symm._estimation.tables.columns import to_float_array
from symm._numerics.numpy_eval import Array
from symm._report.blocks import Paragraph, Part
from symm._report.document import Document, Printable
from symm._report.plots import plot_curves
from symm.errors import DataError, ModelError


def smooth(y: Any, lam: Any = None, x: Any = None, *, c: float | None = None) -> Smooth:
    """Compute the minimiser of (1/n) Σ (yᵢ − f(xᵢ))² + λ² ∫ f′² exactly, in O(n).

    Parameters
    ----------
    y : array_like
        The n observations.
    lam : float, optional
        The smoothing parameter λ > 0. Without `lam` and `c`, generalised cross-validation chooses it.
    x : array_like, optional
        The point of each observation, in any order and possibly with ties. The default is xᵢ = i/n.
    c : float, optional
        Choose λ to minimise the criterion plus c/(nλ). A good value depends on the noise variance.

    Returns
    -------
    Smooth
        The fitted function.

    Raises
    ------
    ModelError
        If `lam` or `c` is not a positive number, or both are given.
    DataError
        If `x` and `y` are not finite vectors of one length, or λ is to be chosen from fewer than 3 distinct points.

    Examples
    --------
    >>> import symm
    >>> symm.smooth([0, 1], lam=0.5).values.round(4)
    array([0.3333, 0.6667])
    """
    lam = _validate_optional_positive(lam, "lam")
    c = _validate_optional_positive(c, "c")
    if lam is not None and c is not None:
        raise ModelError(f"`lam` is {lam} and `c` is {c}. Give `lam`, or `c` to choose it, but not both.")
    y = to_float_array(y, "y")
    if x is not None:
        x = to_float_array(x, "x")
        if len(x) != len(y):
            raise DataError(f"The columns differ in length: `y` has {len(y)} rows, `x` has {len(x)} rows.")

    smoother = Smoother.from_data(y, x)
    selection_method = None
    if c is not None:
        lam = smoother.select_lam_by_complexity(c)
        selection_method = "the $c/(nλ)$ rule"
    elif lam is None:
        lam = smoother.select_lam_by_gcv()
        selection_method = "GCV"
    return Smooth(lam, smoother, smoother.fit_knot_values(lam), selection_method)


def _validate_optional_positive(value: Any, name: str) -> float | None:
    """Return the argument `name` as a float, unless it is None. `value` may be a SymPy number."""
    if value is None:
        return None
    is_real = isinstance(value, numbers.Real) or getattr(value, "is_real", False)
    if not is_real or not 0 < value < np.inf:
        raise ModelError(f"`{name}` must be a positive number, not {value!r}.")
    return float(value)


@dataclass(frozen=True, repr=False, eq=False)
class Smooth(Printable):
    """A fitted function, as `smooth` returns it. Call it to evaluate the function at any point.

    Attributes
    ----------
    lam : float
        The smoothing parameter λ, as given or as chosen.
    values : numpy.ndarray
        The fitted value for each observation.
    objective : float
        The minimum of the criterion.
    degrees_of_freedom : float
        The trace of the linear map from the observations to `values`.
    """

    lam: float
    _smoother: Smoother
    _knot_values: Array
    _selection_method: str | None  # None if the user gave `lam`

    @cached_property
    def values(self) -> Array:
        """The fitted values, in the order of the observations."""
        return self._smoother.expand_to_rows(self._knot_values)

    @property
    def objective(self) -> float:
        """The minimum of the criterion."""
        return self._smoother.compute_objective(self._knot_values)

    @property
    def degrees_of_freedom(self) -> float:
        """The trace of the linear map from the observations to `values`."""
        return self._smoother.compute_degrees_of_freedom(self.lam)

    def __call__(self, x: Any) -> Any:
        """Evaluate the fitted function, which is linear between the data's points and constant beyond them.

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
        >>> symm.smooth([0, 1], lam=0.5)([0.75, 2]).round(4)
        array([0.5   , 0.6667])
        """
        return np.interp(x, self._smoother.knots, self._knot_values)

    def plot(self) -> Any:
        """Plot the fitted function and the observations.

        Returns
        -------
        matplotlib.figure.Figure
            The figure.

        Examples
        --------
        >>> import symm
        >>> figure = symm.smooth([0, 1, 0, 1], lam=0.2).plot()
        """
        knots = self._smoother.knots
        observations = (self._smoother.expand_to_rows(knots), self._smoother.y)
        return plot_curves(knots, {"f": self._knot_values}, "x", "y", observations)

    @override
    def _build_document(self) -> Document:
        parts: list[Part] = [f"There are {self._smoother.row_count} rows, and $λ$ is ", self.lam]
        if self._selection_method:
            parts.append(f", chosen by {self._selection_method}")
        parts += [". The criterion is ", self.objective, ", with ", self.degrees_of_freedom, " degrees of freedom."]
        return Document([Paragraph("Smooth", parts)])
