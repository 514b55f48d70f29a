"""The size limits of powers, products and special functions."""

import pytest
from support import parse_reference

import symm


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x^1000", "x^1000"),
        ("factorial(20)", "2432902008176640000"),
        ("[[1, 1], [0, 1]]^4", "Matrix([[1, 4], [0, 1]])"),
    ],
)
def test_parser_accepts_value_within_limits(text, expected):
    assert symm.parse(text) == parse_reference(expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x^[1, 2]", "exponent must be a scalar"),
        ("diag(1, 2)^5", "2 rows and the exponent 5"),
        ("inv(diag(1, 1, 1, 1, 1))", "has 5 rows"),
        ("x^1001", "power is too large"),
        ("(x^100)^11", "power is too large"),
        ("1000^1000", "power is too large"),
        ("exp(2000*log(3))", "power is too large"),
        ("sqrt(1e300)", "under a root has more than 200"),
        ("1e1500*1e1500*1e1500", "product has more than 4000"),
        ("2001!", "limit for this function is 2000"),
        ("zeta(202)", "limit for this function is 200"),
    ],
)
def test_parser_rejects_value_beyond_limits(text, message):
    with pytest.raises(symm.NotationError, match=message):
        symm.parse(text)
