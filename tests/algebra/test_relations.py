import pytest
import sympy as sp

import symm
from symm._algebra.relations import extract_facts, to_relation

x, k = sp.symbols("x k")


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        (3 * k > 1, [k > sp.Rational(1, 3)]),
        (x <= k, [k >= x]),
        (sp.Ne(x, 2), [sp.Ne(x, 2)]),
        (abs(x) < 2, [x < 2, x + 2 > 0]),
        ((k > 0) & (k < sp.oo), [k > 0]),
    ],
    ids=str,
)
def test_converts_inequalities_to_facts_and_back(condition, expected):
    assert set(map(to_relation, extract_facts(condition))) == set(expected)


@pytest.mark.parametrize("assumption", [sp.Eq(k, 1), (k > 1) | (k < -1)], ids=str)
def test_rejects_an_assumption_that_is_not_an_inequality(assumption):
    with pytest.raises(symm.ModelError, match="An assumption is an inequality"):
        symm.expectation("k*x", "Normal(0, 1)", assume=assumption)
