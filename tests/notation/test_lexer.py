"""Unicode and LaTeX spellings, and lexical errors."""

import pytest
from support import parse_reference

import symm


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("πσ²", "pi*sigma^2"),
        ("x⁻¹ · ½", "1/(2*x)"),
        ("1_000 − 2.5e-1", "3999/4"),
        (r"$a \cdot b \div c$", "a*b/c"),
        (r"\frac12 x", "x/2"),
        (r"\sqrt23", "3*sqrt(2)"),
        (r"\left( a \,+\quad b \right)^2", "(a + b)^2"),
        (r"\left| x \right|", "abs(x)"),
        (r"\begin{equation*} a \end{equation*}", "a"),
        (r"\mathrm{e} + \varphi", "exp(1) + phi"),
        (r"\hat{\theta}_1 + x̄", "theta_hat1 + x_bar"),
        (r"x_{i,j} + σ₀ + yᵢ", "x_i_j + sigma0 + y_i"),
        (r"\mathbb{1}\{x \le 0\}", "ind(x <= 0)"),
        (r"\text{a + b}", "a + b"),
    ],
)
def test_lexer_accepts_spelling(text, expected):
    assert symm.parse(text) == parse_reference(expected)


def test_error_points_at_offending_character():
    with pytest.raises(symm.NotationError) as error:
        symm.parse("a + b ? c")
    _, excerpt, caret = str(error.value).splitlines()
    assert excerpt[caret.index("^")] == "?"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        pytest.param("x" * 50_001, "the limit is 50000", id="too-long"),
        ("2*\frac{1}{2}", "raw string"),
        ("2*\theta", "raw string"),
        ("x ? y", r"Cannot read '\?'"),
        (r"\text{a-b}", "Cannot read 'a-b' as a name"),
        ("σ2", r"`σ\^2` or `σ\*2` or `σ_2`"),
    ],
)
def test_lexer_rejects_text(text, message):
    with pytest.raises(symm.NotationError, match=message):
        symm.parse(text)
