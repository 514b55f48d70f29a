"""Simplification of products of powers."""

import pytest
import sympy as sp

from symm._algebra.facts import Facts
from symm.rates._powers import collect_powers, group_by_exponent

a, n, s = sp.symbols("a n s")


def test_collect_powers_factors_rational_bases():
    assert collect_powers(4**a * n**a / (2**a * n), Facts().with_facts(a, n)) == 2**a * n ** (a - 1)


@pytest.mark.parametrize(
    ("expr", "expected"),
    [
        (s ** (2 * a) * n**-a, (s**2 / n) ** a),
        (s**-a * n**-a + 1, (s * n) ** -a + 1),
        (s ** (3 * a) * n**-a, s ** (3 * a) * n**-a),
    ],
)
def test_group_by_exponent_merges_small_multiples(expr, expected):
    assert group_by_exponent(expr) == expected
