"""One-sided limits of piecewise expressions."""

import pytest
import sympy as sp

from symm._algebra.facts import Facts
from symm._core.branch import Branch
from symm._integration.limits import compute_one_sided_limit

x = sp.Symbol("x")


@pytest.mark.parametrize(
    ("expr", "left_limit", "right_limit"),
    [(Branch(x, 1, 0), 0, 1), (Branch(x, x * sp.log(x), sp.sin(x) / x), 1, 0), (1 / x, -sp.oo, sp.oo)],
    ids=["jump", "indeterminate forms", "pole"],
)
def test_limit_depends_on_direction(expr, left_limit, right_limit):
    assert compute_one_sided_limit(expr, x, sp.S.Zero, -1, Facts()) == left_limit
    assert compute_one_sided_limit(expr, x, sp.S.Zero, 1, Facts()) == right_limit
