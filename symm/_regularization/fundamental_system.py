"""The real solutions of a homogeneous linear differential equation with constant coefficients and even orders."""

import itertools
from collections.abc import Sequence

import sympy as sp
from sympy import Expr

from symm._algebra.facts import Facts
from symm._algebra.polynomials import extract_coefficients
from symm._algebra.simplify import simplify_if_shorter
from symm._core.traversal import create_internal_symbol, has_any_symbol
from symm._regularization.jets import MAX_DERIVATIVE_ORDER
from symm.errors import ModelError

_SQUARED_ROOT = create_internal_symbol("s")  # r², for a root r of the characteristic polynomial

type RootParts = tuple[Expr, Expr]  # (α, β), which stands for the roots ±α ± iβ


def build_fundamental_system(coefficients: Sequence[Expr], z: Expr, facts: Facts) -> list[Expr]:
    """Return a basis of the solutions f(z) of Σ coefficients[k]·f⁽ᵏ⁾ = 0, where those of odd k are 0."""
    polynomial = sp.Add(*(coefficient * _SQUARED_ROOT**k for k, coefficient in enumerate(coefficients[::2])))
    basis = []
    for factor, multiplicity in facts.normalizer.find_factors(polynomial)[1]:
        if factor == _SQUARED_ROOT:
            basis += [z**k for k in range(2 * multiplicity)]
        elif has_any_symbol(factor, [_SQUARED_ROOT]):
            for alpha, beta in _find_root_parts(factor, facts):
                basis += [z**k * mode for mode in _list_modes(alpha * z, beta * z) for k in range(multiplicity)]
    return basis


def _list_modes(hyperbolic_angle: Expr, angle: Expr) -> list[Expr]:
    """Return the non-zero products of cosh or sinh of `hyperbolic_angle` with cos or sin of `angle`."""
    pairs = itertools.product((sp.cosh, sp.sinh), (sp.cos, sp.sin))
    modes = (hyperbolic(hyperbolic_angle) * circular(angle) for hyperbolic, circular in pairs)
    return [mode for mode in modes if mode != 0]


def _find_root_parts(factor: Expr, facts: Facts) -> list[RootParts]:
    """Return the roots r of `factor`, which must be a binomial or a quadratic in r²."""
    coefficients = extract_coefficients(factor, _SQUARED_ROOT, 2 * MAX_DERIVATIVE_ORDER) or ()
    degree = len(coefficients) - 1
    constant = coefficients[0] / coefficients[-1]
    if not any(coefficients[1:-1]):
        return _solve_binomial(degree, constant, facts)
    if degree > 2:
        raise ModelError(
            f"The characteristic equation has a factor of degree {2 * degree} without roots in closed form. "
            "Drop a term of the penalty."
        )
    return _solve_biquadratic(coefficients[1] / coefficients[2], constant, facts)


def _solve_binomial(degree: int, constant: Expr, facts: Facts) -> list[RootParts]:
    """Return the roots of (r²)^degree + constant."""
    sign = facts.decide_sign(constant)
    radius = simplify_if_shorter((sign * constant) ** sp.Rational(1, 2 * degree), facts)
    first_multiple = 1 if sign > 0 else 0
    angles = (sp.pi * multiple / (2 * degree) for multiple in range(first_multiple, degree + 1, 2))
    return [(radius * sp.cos(angle), radius * sp.sin(angle)) for angle in angles]


def _solve_biquadratic(b: Expr, c: Expr, facts: Facts) -> list[RootParts]:
    """Return the roots of r⁴ + b·r² + c."""
    discriminant = b**2 - 4 * c
    if facts.decide_sign(discriminant) < 0:
        return [(sp.sqrt((sp.sqrt(c) - b / 2) / 2), sp.sqrt((sp.sqrt(c) + b / 2) / 2))]
    constants = ((b + sign * sp.sqrt(discriminant)) / 2 for sign in (1, -1))
    return [parts for constant in constants for parts in _solve_binomial(1, constant, facts)]
