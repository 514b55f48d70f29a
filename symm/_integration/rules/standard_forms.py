"""Affine changes of variable that bring a factor of a kernel to a standard form."""

from typing import NamedTuple

import sympy as sp
from sympy import Expr, S

from symm._algebra.kink_splitting import Piece
from symm._algebra.polynomials import extract_coefficients, match_linear
from symm._integration.domain import Domain, NoMatchingRule


class StandardForm(NamedTuple):
    """The function `height·g((z − center)/scale)` for a standard function g."""

    center: Expr
    scale: Expr
    height: Expr


class LinearForm(NamedTuple):
    """The function `sign·u`, where z = `origin + scale·u` and u is positive on the domain."""

    origin: Expr
    scale: Expr
    sign: int

    def compute_sign_power(self, power: Expr) -> Expr:
        """Return `sign**power`. Raise `NoMatchingRule` unless that is known to be real."""
        if self.sign > 0:
            return S.One
        if not power.is_Integer:
            raise NoMatchingRule
        return S.NegativeOne**power


def match_gaussian(exponent: Expr, domain: Domain) -> StandardForm | None:
    """Match `exp(exponent)` with the standard function φ(u)."""
    coefficients = extract_coefficients(exponent, domain.z)
    if coefficients is None or len(coefficients) < 3:
        return None
    c0, c1, c2 = coefficients
    if domain.facts.decide_sign(domain.to_normal_form(c2)) >= 0:
        return None
    variance = domain.to_normal_form(-1 / (2 * c2))
    center = domain.to_normal_form(c1 * variance)
    height = sp.sqrt(2 * sp.pi) * sp.exp(c0 + center * c1 / 2)
    return StandardForm(center, domain.to_normal_form(sp.sqrt(variance)), height)


def match_definite_quadratic(base: Expr, domain: Domain) -> StandardForm | None:
    """Match `base` with the standard function 1 + u²."""
    coefficients = extract_coefficients(base, domain.z)
    if coefficients is None or len(coefficients) < 3:
        return None
    c0, c1, c2 = coefficients
    center = domain.to_normal_form(-c1 / (2 * c2))
    height = domain.to_normal_form(c0 + c1 * center / 2)
    if domain.facts.decide_sign(height / c2) <= 0:
        return None
    return StandardForm(center, domain.to_normal_form(sp.sqrt(height / c2)), height)


def match_linear_base(base: Expr, domain: Domain) -> LinearForm | None:
    """Match `base` with a linear function. It must have no zero inside `domain`."""
    if not (line := match_linear(base, domain.z)):
        return None
    intercept, slope = line
    sign = domain.facts.decide_sign(intercept + slope * Piece(domain.lower, domain.upper, base).interior_point)
    return LinearForm(domain.to_normal_form(-intercept / slope), sign / slope, sign) if sign else None
