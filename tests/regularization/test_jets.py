"""The conversion of an integrand to jet coordinates."""

import pytest
import sympy as sp

import symm
from symm._regularization.jets import JETS, match_derivative_call, to_jet_form

x = sp.Symbol("x")
f, y = sp.symbols("f y", cls=sp.Function)


def test_only_derivatives_of_the_unknown_become_jets():
    integrand = sp.Derivative(x * f(x), x) + y(x).diff(x) * f(x).diff(x, 2)
    assert to_jet_form(integrand, f, x) == JETS[0] + x * JETS[1] + y(x).diff(x) * JETS[2]


def test_derivative_at_a_point_is_matched():
    assert match_derivative_call(f(x).diff(x, 2).subs(x, 3), f) == (3, 2)
    assert match_derivative_call(y(x).diff(x, 2).subs(x, 3), f) is None


@pytest.mark.parametrize("integrand", ["x^2", "f(2*x)", "f(x, 1)", "f'''''^2", "Integral(f(x), (x, 0, 1))"])
def test_unsupported_integrand_is_rejected(integrand):
    with pytest.raises(symm.ModelError, match=r"must be a function of f\(x\) and its derivatives"):
        symm.variational(integrand)
