"""Numbers, brackets and LaTeX's constructs."""

import pytest
import sympy as sp
from support import parse_reference

import symm


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0.1", "1/10"),
        ("1{x > 0} + 1(x + 1)", "ind(x > 0) + x + 1"),
        ("1_{x ∈ (0, 1)}", "ind((0 < x) & (x < 1))"),
        ("[a + b]{c}", "(a + b)*c"),
        ("[a, b; c, d]", "Matrix([[a, b], [c, d]])"),
        ("[[a, b]]", "Matrix([[a, b]])"),
        ("⌊x⌋", "floor(x)"),
        (r"\frac{a}{b} \binom{4}{2}", "6*a/b"),
        (r"\sqrt[3]{x} √(2π)", "x^(1/3)*sqrt(2*pi)"),
        (r"\int_{-1}^a u^2 \,du", "Integral(u^2, (u, -1, a))"),
        ("∫ θ dθ", "Integral(theta, (theta, -oo, oo))"),
        (r"\sum_{j=1}^n j^2 + 1", "Sum(j^2, (j, 1, n)) + 1"),
        (r"\begin{pmatrix} a & b \\ c & d \end{pmatrix}", "Matrix([[a, b], [c, d]])"),
        (r"\begin{cases} a, & \text{if } x > 0 \\ b & \text{else} \end{cases}", "Piecewise((a, x > 0), (b, True))"),
    ],
)
def test_parser_reads_operand(text, expected):
    assert symm.parse(text) == parse_reference(expected)


def test_stieltjes_integral_uses_density():
    x = sp.Symbol("x")
    assert symm.parse("∫ x dF(x)") == sp.Integral(x * sp.Function("f")(x), (x, -sp.oo, sp.oo))


def test_angle_brackets_denote_dot_product():
    product = symm.parse("⟨x, β⟩")
    assert (product.func.__name__, product.args) == ("dot", sp.symbols("x beta"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x +", "ends where a value is expected"),
        ("x + * y", r"Expected a value, not `\*`"),
        ("()", "brackets are empty"),
        ("1e2001", "more than 2000 digits"),
        (r"\frac{1}{0}", "Division by zero"),
        ("√2π", r"`√\(2π\)` or `√\(2\)\*π`"),
        ("√x/2", r"`√\(x/2\)` or `√\(x\)/2`"),
        ("∫ x", "lacks its differential"),
    ],
)
def test_parser_rejects_operand(text, message):
    with pytest.raises(symm.NotationError, match=message):
        symm.parse(text)
