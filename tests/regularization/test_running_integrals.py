"""The normal form of integrals of an undefined function."""

import pytest
import sympy as sp
from sympy.abc import u, v, x

from symm._algebra.facts import Facts
from symm._regularization.running_integrals import IntegralNormalizer, combine_integrals

y, antiderivative = sp.symbols("y Y", cls=sp.Function)


def substitute_polynomial(expr):
    """Return the value of `expr` at x = 1/3 for y(u) = 1 + 3u²."""
    expr = expr.replace(y, lambda point: 1 + 3 * point**2).replace(antiderivative, lambda point: point + point**3)
    expr = expr.replace(lambda node: isinstance(node, sp.Integral), lambda node: sp.integrate(*node.args))
    return expr.doit().subs(x, sp.Rational(1, 3))


@pytest.mark.parametrize(
    "expr",
    [
        sp.Integral(u * antiderivative(u), (u, 0, x)),
        sp.Integral(u * y(u).diff(u), (u, 0, x)),
        sp.Integral(u * y(v), (v, 0, u), (u, 0, x)),
        sp.Integral(u + (x - u) * y(u), (u, x, 1)),
        sp.Integral(antiderivative(u) ** 2, (u, 0, x)),
        sp.Integral(antiderivative(u**2), (u, 0, x)),
        antiderivative(x) ** 2,
    ],
    ids=str,
)
def test_normal_form_preserves_the_value(expr):
    facts = Facts().with_facts(x, 1 - x)
    normal_form = IntegralNormalizer(sp.S.Zero, x, {"Y": y}, facts).normalize_expression(expr)
    assert substitute_polynomial(combine_integrals(normal_form, facts)) == substitute_polynomial(expr)
