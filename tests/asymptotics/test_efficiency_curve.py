"""The root search, on curves with known roots."""

import numpy as np
import pytest
import sympy as sp

from symm._asymptotics.efficiency_curve import ExplicitCurve, ImplicitCurve, find_curve_roots

k = sp.Symbol("k")
CENTER = sp.Rational("1.2345")


@pytest.mark.parametrize(
    ("expr", "lower", "upper", "expected"),
    [
        pytest.param(k**2 / 4, -np.inf, np.inf, [-2, 2], id="unbounded"),
        pytest.param(k**2 / 4, -np.inf, 0, [-2], id="upper-bound"),
        pytest.param(4 * k, 0, 1, [0.25], id="both-bounds"),
        pytest.param(1 + (k - CENTER) ** 2, 0, np.inf, [1.2345], id="tangent"),
        pytest.param(sp.Rational("0.9999") + (k - CENTER) ** 2, 0, np.inf, [1.2245, 1.2445], id="close-roots"),
        pytest.param(1 + 1 / (k - sp.pi), 0, np.inf, [], id="pole"),
    ],
)
def test_search_finds_all_roots_of_an_explicit_curve(expr, lower, upper, expected):
    curve = ExplicitCurve(k, lower, upper, expr, conditions=())
    assert find_curve_roots(curve, sp.S.One).roots == pytest.approx(expected)


def test_search_finds_the_root_of_an_implicit_curve():
    curve = ImplicitCurve(k, 0, np.inf, lambda value: sp.Rational(value) ** 2)
    assert find_curve_roots(curve, sp.S(2)).roots == pytest.approx([np.sqrt(2)])
