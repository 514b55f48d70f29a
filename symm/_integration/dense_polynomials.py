"""Arithmetic on polynomials stored as coefficient lists. Unlike `sympy.Poly`, it never expands a coefficient."""

from collections.abc import Sequence
from itertools import zip_longest

import sympy as sp
from sympy import Expr, S

from symm._algebra.facts import Facts

type Polynomial = Sequence[Expr]  # the coefficient of degree n is at index n


def evaluate_polynomial(p: Polynomial, x: Expr) -> Expr:
    return sp.Add(*(c * x**n for n, c in enumerate(p) if c != 0))


def differentiate_polynomial(p: Polynomial) -> Polynomial:
    return [n * c for n, c in enumerate(p)][1:]


def add_polynomials(p: Polynomial, q: Polynomial, multiplier: Expr = S.One) -> Polynomial:
    """Return `p + multiplier·q`."""
    return [a + multiplier * b for a, b in zip_longest(p, q, fillvalue=S.Zero)]


def multiply_polynomials(p: Polynomial, q: Polynomial) -> Polynomial:
    product: Polynomial = []
    for n, c in enumerate(q):
        product = add_polynomials(product, [S.Zero] * n + list(p), c)
    return product


def divide_polynomials(p: Polynomial, q: Polynomial, facts: Facts) -> tuple[Polynomial, Polynomial]:
    """Return the quotient and the remainder of `p` divided by `q`, with their coefficients in normal form."""
    remainder = list(p)
    quotient = []
    while len(remainder) >= len(q):
        quotient.append(facts.normalizer.to_normal_form(remainder.pop() / q[-1]))
        for degree, c in enumerate(q[:-1], len(remainder) - len(q) + 1):
            remainder[degree] -= quotient[-1] * c
    return quotient[::-1], [facts.normalizer.to_normal_form(c) for c in remainder]


def substitute_affine(p: Polynomial, origin: Expr, scale: Expr = S.One) -> Polynomial:
    """Return `p(origin + scale·u)` as a polynomial in u."""
    if origin == 0:
        return [c * scale**n for n, c in enumerate(p)]
    return [
        scale**j * sp.Add(*(c * sp.binomial(n, j) * origin ** (n - j) for n, c in enumerate(p) if n >= j and c != 0))
        for j in range(len(p))
    ]
