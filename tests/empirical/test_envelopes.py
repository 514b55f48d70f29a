"""`envelope`, against closed forms."""

import pytest
import sympy as sp
from support import assert_same_formula

from symm.empirical._envelopes import envelope


@pytest.mark.parametrize(
    ("member", "params", "assume", "expected"),
    [
        ("a*exp(b*x) + c*exp(d*x)", "a, b, c, d", [f"0 <= {name} <= 1" for name in "abcdx"], "2*exp(x)"),
        ("a + b*x", "a, b", ["|a| <= 1", "|b| <= 2"], "1 + 2*abs(x)"),
    ],
)
def test_envelope_is_attained_at_parameter_bounds(member, params, assume, expected):
    assert_same_formula(envelope(member, params, assume=assume), expected)


def test_envelope_is_attained_at_a_stationary_point():
    assert envelope("(x - t)/(1 + (x - t)^2)", "t") == sp.S.Half


def test_unbounded_class_has_an_infinite_envelope():
    assert envelope("x - t", "t") == sp.oo
