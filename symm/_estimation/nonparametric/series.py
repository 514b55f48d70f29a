"""Functions on an interval that are linear combinations of basis functions."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from symm._numerics.numpy_eval import Array

type Basis = Callable[[Array], Array]  # maps a vector of points to a matrix of shape (points, terms)


class Interval(NamedTuple):
    """A finite closed interval."""

    lower: float
    upper: float

    @property
    def length(self) -> float:
        return self.upper - self.lower

    def contains_points(self, x: Array) -> Array:
        """Return whether each entry of `x` is in the interval."""
        return (self.lower <= x) & (x <= self.upper)


def evaluate_cosines(x: Array, frequencies: Array, interval: Interval) -> Array:
    """Return the cosines with `frequencies` at `x`. They are orthonormal for the uniform law on `interval`."""
    scales = np.where(frequencies == 0, 1, 2**0.5)
    return scales * np.cos(np.pi * np.multiply.outer((x - interval.lower) / interval.length, frequencies))


@dataclass(frozen=True, eq=False)
class Series:
    """The function Σ θⱼψⱼ, where ψ is `basis` and θ is `coefficients`."""

    basis: Basis
    coefficients: Array
    interval: Interval

    def evaluate_at(self, x: Array) -> Array:
        """Return the function's values in the shape of `x`."""
        return (self.basis(x.ravel()) @ self.coefficients).reshape(x.shape)
