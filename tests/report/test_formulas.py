import pytest
import sympy as sp

from symm._report.document import Document
from symm._report.formulas import build_formula

x = sp.Symbol("x")
LONG_FRACTION = sp.Rational(1234567, 7654321)


@pytest.mark.parametrize(
    ("value", "sign", "expected"),
    [
        (sp.pi / 2, "=", "V = π/2 ≈ 1.5708"),
        (sp.pi / 2, "≍", "V ≍ π/2"),
        (sp.Rational(2, 3), "=", "V = 2/3"),
        (sp.Rational(100, 101), "=", "V = 100/101 ≈ 0.990099"),
        (sp.oo, "=", "V = ∞"),
        (sp.ImmutableMatrix([sp.pi, 0]), "=", "V = [π, 0] ≈ [3.14159, 0]"),
        (LONG_FRACTION * sp.pi, "=", "V ≈ 0.506708"),
        (LONG_FRACTION * x, "=", "V ≈ 0.16129·x"),
        (LONG_FRACTION * x, "≤", "V ≤ 1234567x/7654321"),
    ],
    ids=str,
)
def test_formula_is_rounded_only_with_approximation_sign(value, sign, expected):
    assert Document([build_formula("$V$", value, sign=sign)]).render_text().strip() == expected
