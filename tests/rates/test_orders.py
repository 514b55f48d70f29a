"""Orders of magnitude, against values that follow from the definitions."""

import pytest
import sympy as sp

from symm._algebra.facts import Facts
from symm._integration.tails import GrowthOrderUnknown
from symm.rates._orders import compute_order, find_dominant_index, solve_unit_ratio

n, x = sp.symbols("n x")
FACTS = Facts().with_facts(n)


@pytest.mark.parametrize(
    ("expr", "expected_order"),
    [
        (3 / n + 1 / n**2, (1 / n, 1, 0)),
        (5 * sp.log(n) ** 2 / sp.sqrt(n), (sp.log(n) ** 2 / sp.sqrt(n), sp.S.Half, 2)),
        (2 * sp.exp(-n), (sp.exp(-n), sp.oo, 0)),
    ],
)
def test_compute_order_drops_constants_and_lower_terms(expr, expected_order):
    assert compute_order(expr, FACTS) == expected_order


def test_find_dominant_index_returns_the_first_maximum():
    assert find_dominant_index([1 / n, sp.log(n) / n, 2 * sp.log(n) / n], FACTS) == 1


@pytest.mark.parametrize(("ratio", "expected"), [(n * x**2, sp.sqrt(1 / n)), (2 * x, 1), (n * (1 + x), None)])
def test_solve_unit_ratio_returns_the_order_of_the_root(ratio, expected):
    assert solve_unit_ratio(ratio, x, FACTS) == expected


@pytest.mark.parametrize("ratio", [x + n, -n * x, sp.log(x) / n])
def test_solve_unit_ratio_signals_unsupported_ratios(ratio):
    with pytest.raises(GrowthOrderUnknown):
        solve_unit_ratio(ratio, x, FACTS)
