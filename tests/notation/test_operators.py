"""Precedence, implicit products and ambiguous operands."""

import pytest
from support import parse_reference

import symm


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-x^2", "-(x^2)"),
        ("2^3^2", "512"),
        ("a - -+b", "a + b"),
        ("a/b/c", "a/(b*c)"),
        ("2k x", "2*k*x"),
        ("x^-1", "1/x"),
        ("x^{2}y", "x^2*y"),
        ("4! + 50%", "49/2"),
        ("(x)_+ + (y)^{-}", "max(x, 0) + max(-y, 0)"),
        ("2*(x > 0)", "2*ind(x > 0)"),
        ("0 < x <= 1", "(0 < x) & (x <= 1)"),
        ("x ∈ [0, 1)", "(0 <= x) & (x < 1)"),
        ("x > 1 or not x > 0 and y > 0", "(x > 1) | ((x <= 0) & (y > 0))"),
        ("(x > 1) | (y > 0) & (z > 0)", "(x > 1) | ((y > 0) & (z > 0))"),
        ("a if x > 1 else b if x > 0 else c", "Piecewise((a, x > 1), (b, x > 0), (c, True))"),
        ("[[a, b], [c, d]]^T", "Matrix([[a, c], [b, d]])"),
    ],
)
def test_parser_applies_operator(text, expected):
    assert symm.parse(text) == parse_reference(expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1/2a", r"`1/\(2a\)` or `\(1/2\)\*a`"),
        ("n^-1/2", r"`n\^\(-1/2\)` or `n\^\(-1\)/2`"),
        ("e^2x", r"`e\^\(2x\)` or `e\^\(2\)\*x`"),
        ("x/(1 - 1)", "Division by zero"),
        ("2 3", "Two numbers are adjacent"),
        ("7 % 2", "per cent"),
        ("x and y > 0", "must be conditions"),
        ("not x", "must be conditions"),
        pytest.param("x" + "%" * 40, "nested more than 40", id="too-many-postfixes"),
    ],
)
def test_parser_rejects_operator(text, message):
    with pytest.raises(symm.NotationError, match=message):
        symm.parse(text)
