import pytest
import sympy as sp

from symm._algebra.polynomials import extract_coefficients, match_linear, match_linear_in_node

x, k = sp.symbols("x k")


@pytest.mark.parametrize("expr", [sp.exp(k), k * (x + 1), (x - k) ** 3 + x, (x + 1) * (k * x - 2) * x], ids=str)
def test_extracts_the_same_coefficients_as_sympy(expr):
    assert [sp.expand(c) for c in extract_coefficients(expr, x, 3)] == sp.Poly(expr, x).all_coeffs()[::-1]


@pytest.mark.parametrize("expr", [x**3, x**2 * (x + 1), 1 / x, x + sp.exp(x)], ids=str)
def test_returns_none_unless_at_most_quadratic(expr):
    assert extract_coefficients(expr, x) is None


def test_matches_degree_one_only():
    assert match_linear(k * (x + 2), x) == (2 * k, k)
    assert match_linear(k, x) is None
    assert match_linear_in_node(x * sp.exp(x) + k, sp.exp(x)) == (k, x)
