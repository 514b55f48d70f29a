"""Arithmetic on coefficient lists against `sympy.Poly`."""

import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from symm._algebra.facts import Facts
from symm._integration.dense_polynomials import divide_polynomials, multiply_polynomials, substitute_affine

x = sp.Symbol("x")
integers = st.integers(-9, 9).map(sp.Integer)
polynomials = st.lists(integers, min_size=1, max_size=5).filter(lambda p: p[-1] != 0)


def to_poly(coefficients):
    return sp.Poly(coefficients[::-1], x, domain=sp.QQ)


@settings(max_examples=25)
@given(polynomials, polynomials)
def test_multiplication_and_division_agree_with_sympy(p, q):
    assert to_poly(multiply_polynomials(p, q)) == to_poly(p) * to_poly(q)
    assert tuple(map(to_poly, divide_polynomials(p, q, Facts()))) == to_poly(p).div(to_poly(q))


@settings(max_examples=25)
@given(polynomials, integers, integers)
def test_affine_substitution_agrees_with_sympy(p, origin, scale):
    assert to_poly(substitute_affine(p, origin, scale)) == to_poly(p).compose(to_poly([origin, scale]))
