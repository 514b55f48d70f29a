import pytest
import sympy as sp

from symm._algebra.poles import find_removable_poles

x, k = sp.symbols("x k")


@pytest.mark.parametrize(
    ("expr", "expected"),
    [((sp.exp(x) - 1) / x, [x]), (x / (sp.exp(x) - 1), [x]), (sp.log(k) / (k - 1), [k - 1]), (1 / (k + x**2), [])],
    ids=str,
)
def test_finds_denominators_that_may_vanish(expr, expected, facts):
    assert find_removable_poles(expr, facts) == expected
