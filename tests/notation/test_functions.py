"""The built-in functions and constants."""

import pytest
from support import parse_reference

import symm


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("clip(5, -1, 2)", "2"),
        ("log10(100) + log2(8) + cbrt(27)", "8"),
        ("expit(x)", "1/(1 + exp(-x))"),
        ("logit(p)", "log(p/(1 - p))"),
        ("softplus(x) + expm1(x)", "log(1 + exp(x)) + exp(x) - 1"),
        ("arctanh(x)", "atanh(x)"),
        ("trigamma(x)", "polygamma(1, x)"),
        ("K1(x)", "besselk(1, x)"),
        ("Rational(1, 3)", "1/3"),
        ("where(x > 0, a, b)", "Piecewise((a, x > 0), (b, True))"),
        ("inv(diag(2, a))", "Matrix([[1/2, 0], [0, 1/a]])"),
        ("-inf", "-oo"),
    ],
)
def test_function_has_textbook_definition(text, expected):
    assert symm.parse(text) == parse_reference(expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ind(x)", "needs a condition"),
        ("[[1, 2], [3]]", "differ in length"),
        ("Piecewise(1, 2)", "Write Piecewise"),
        ("Integral(x, x)", "Write Integral"),
        ("Sum(j)", "Write Sum"),
    ],
)
def test_function_rejects_arguments(text, message):
    with pytest.raises(symm.NotationError, match=message):
        symm.parse(text)
