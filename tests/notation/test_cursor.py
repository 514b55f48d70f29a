"""Pairing of bars, layout tokens and nesting."""

import pytest
from support import parse_reference

import symm
from symm._notation.cursor import Cursor


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("|a|b|c|", "abs(a)*b*abs(c)"),
        ("|a - |b||", "abs(a - abs(b))"),
        ("|a + 2|b||", "abs(a + 2*abs(b))"),
        ("a\n+ b", "a + b"),
        (r"a & + b \\ & + c", "a + b + c"),
    ],
)
def test_parser_resolves_layout(text, expected):
    assert symm.parse(text) == parse_reference(expected)


def test_recursion_error_becomes_notation_error():
    def raise_recursion_error():
        raise RecursionError

    with pytest.raises(symm.NotationError, match="nested too deep"):
        Cursor("x").parse_text(raise_recursion_error)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(x", r"Expected `\)` at the end"),
        ("(x]", r"Expected `\)`, not `\]`"),
        ("x)", r"Did not expect `\)`"),
        ("|x", r"Expected `\|`"),
        ("[1, 2] + 1", "operation is undefined"),
        pytest.param("(" * 41 + "x" + ")" * 41, "nested more than 40", id="too-deep"),
    ],
)
def test_parser_rejects_unbalanced_text(text, message):
    with pytest.raises(symm.NotationError, match=message):
        symm.parse(text)
