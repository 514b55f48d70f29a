"""Factoring with the Pythagorean identities."""

import pytest
from sympy import cos, cosh, sin, sinh
from sympy.abc import a, x

from symm._regularization.trigonometric import factor_trigonometric


@pytest.mark.parametrize(
    ("expr", "expected"),
    [
        (a * sin(x) ** 2 + a * cos(x) ** 2, a),
        (sinh(x) / (cosh(x) ** 2 - sinh(x) ** 2), sinh(x)),
        (sin(x) ** 3 + sin(x) * cos(x) ** 2, sin(x)),
        (sin(x) ** 2 * cos(x), sin(x) ** 2 * cos(x)),
    ],
    ids=str,
)
def test_identity_is_applied_only_if_shorter(expr, expected):
    assert factor_trigonometric(expr) == expected
