"""The rule for sines and cosines, by complex exponentials."""

from collections import Counter
from functools import reduce

import sympy as sp
from sympy import Expr, S

from symm._algebra.facts import Facts
from symm._algebra.polynomials import match_linear
from symm._integration.domain import Domain, NoMatchingRule
from symm._integration.terms import Term
from symm._numerics.special_functions import Phi, phi

type ComplexParts = tuple[Expr, Expr]  # the real and the imaginary part


def integrate_trigonometric(term: Term, domain: Domain) -> Expr | None:
    """Integrate g times a product of sines and cosines of linear functions."""
    calls = term.find_calls((sp.sin, sp.cos))
    if not calls or not all(match_linear(call.args[0], domain.z) for call in calls):
        return None
    cofactor = reduce(Term.remove_base, calls, term)
    total = S.Zero
    for angle, c in _compute_fourier_coefficients(calls, domain).items():
        if c != 0 and not angle.could_extract_minus_sign():  # the term of -angle is the complex conjugate
            integral = domain.increment_depth().integrate_term(cofactor._replace(exponent=term.exponent + sp.I * angle))
            real_part, _ = _split_complex(c * integral, domain.facts)
            total += (2 if angle != 0 else 1) * real_part
    return total


def _compute_fourier_coefficients(calls: dict[Expr, int], domain: Domain) -> dict[Expr, Expr]:
    """Return the coefficient of each exp(i·angle) in the product of `calls`, each raised to its power."""
    coefficients = {S.Zero: S.One}
    for call in Counter(calls).elements():
        product: dict[Expr, Expr] = {}
        for angle, c in coefficients.items():
            for sign in (1, -1):
                new_angle = domain.to_expanded_form(angle + sign * call.args[0])
                contribution = c if isinstance(call, sp.cos) else -sign * sp.I * c
                product[new_angle] = product.get(new_angle, 0) + contribution / 2
        coefficients = product
    return coefficients


def _split_complex(expr: Expr, facts: Facts) -> ComplexParts:
    """Return the real and the imaginary part of `expr`, whose symbols are real, or raise `NoMatchingRule`."""
    if expr is sp.I:
        return S.Zero, S.One
    if not expr.has(sp.I):
        return expr, S.Zero
    if isinstance(expr, phi):
        return _split_complex(phi.to_sympy_form(expr.args[0]), facts)
    arg_parts = [_split_complex(arg, facts) for arg in expr.args]
    if expr.is_Add:
        return sp.Add(*(a for a, _ in arg_parts)), sp.Add(*(b for _, b in arg_parts))
    if expr.is_Mul:
        return reduce(_multiply_complex, arg_parts)
    a, b = arg_parts[0]
    if expr.is_Pow and expr.exp.is_Integer:
        factor = (a, b) if expr.exp > 0 else (a / (a**2 + b**2), -b / (a**2 + b**2))
        return reduce(_multiply_complex, [factor] * abs(expr.exp))
    if isinstance(expr, sp.exp):
        return sp.exp(a) * sp.cos(b), sp.exp(a) * sp.sin(b)
    if expr.is_Pow and arg_parts[1][1] == 0 and facts.prove_sign(a) == 1:  # a real power in the right half-plane
        modulus = (a**2 + b**2) ** (expr.exp / 2)
        angle = expr.exp * sp.atan(b / a)
        return modulus * sp.cos(angle), modulus * sp.sin(angle)
    if isinstance(expr, Phi):
        return _split_normal_cdf(a, b)
    raise NoMatchingRule


def _multiply_complex(left: ComplexParts, right: ComplexParts) -> ComplexParts:
    (a, b), (c, d) = left, right
    return a * c - b * d, a * d + b * c


def _split_normal_cdf(a: Expr, b: Expr) -> ComplexParts:
    """Return the parts of Φ(`a` + i`b`), in terms of a call whose argument has no leading minus signs."""
    reflection_sign = -1 if a.could_extract_minus_sign() else 1  # Φ(−w) = 1 − Φ(w)
    conjugation_sign = -1 if (reflection_sign * b).could_extract_minus_sign() else 1  # Φ commutes with conjugation
    call = Phi(reflection_sign * a + sp.I * reflection_sign * conjugation_sign * b)
    real_part = S.Half if a == 0 else sp.re(call, evaluate=False)
    imaginary_part = reflection_sign * conjugation_sign * sp.im(call, evaluate=False)
    return (real_part if reflection_sign > 0 else 1 - real_part), imaginary_part
