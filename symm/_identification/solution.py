"""A solution of Eψ = 0 that is not yet known to be θ₀."""

from typing import Literal, NamedTuple

import sympy as sp
from sympy import Expr

from symm._algebra.elimination import Substitution

type Route = Literal["likelihood", "symmetry", "verified", "solved", "implicit", "assumed"]


class Solution(NamedTuple):
    """Values of the parameters at which Eψ = 0, and the method that found them."""

    values: Substitution  # by parameter, in terms of the constants and `unknowns`
    route: Route
    unknowns: tuple[sp.Symbol, ...] = ()  # the parameters that have no closed form
    equations: tuple[Expr, ...] = ()  # zero at the solution: they define `unknowns`, or are assumed
    is_only_root: bool = False  # Eψ = 0 has no other solution
    is_pointwise_minimum: bool = False  # it minimises the risk at each value of the covariates
