"""The result of the layer: θ₀, the method that found it, and the reason why it is unique."""

from typing import NamedTuple

import sympy as sp
from sympy import Expr

from symm._algebra.elimination import Substitution
from symm._identification.solution import Route
from symm._identification.uniqueness import Uniqueness


class Identification(NamedTuple):
    """θ₀ in one region of the constants."""

    values: Substitution  # by parameter, in terms of the constants and `unknowns`
    route: Route
    uniqueness: Uniqueness
    unknowns: tuple[sp.Symbol, ...] = ()  # the coordinates of θ₀ that have no closed form
    equations: tuple[Expr, ...] = ()  # zero at θ₀: they define `unknowns`, or are assumed
    numeric_values: tuple[Expr, ...] = ()  # of `unknowns`, if every constant has a value

    @property
    def is_optimum(self) -> bool:
        """Whether θ₀ is known to be the optimum of the criterion, and not only a solution of Eψ = 0."""
        return self.uniqueness.proves_minimum or (self.uniqueness.evidence.is_numeric and self.route == "implicit")
