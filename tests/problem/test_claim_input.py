"""The readings that apply only to a claim."""

import pytest
import sympy as sp
from support import parse_reference

import symm
from symm._notation.reader import Reader
from symm._problem.claim_input import read_claim


@pytest.mark.parametrize(
    ("claim", "expected"),
    [("$V_{11} = n/h$", "n/h"), ("ind(n >= 1)", "ind(n >= 1)"), ("1/(nh)", "1/(n*h)"), ("nk", "nk"), ("e", "exp(1)")],
)
def test_claim_uses_declared_variables(claim, expected):
    reader = Reader()
    reader.read_names("n, h")
    assert read_claim(claim, reader) == (parse_reference(expected), {})


def test_claim_records_precision_of_decimal():
    symbol, decimals = read_claim("1.57", Reader())
    assert decimals == {symbol: (sp.Rational(157, 100), sp.Rational(1, 200))}


def test_claim_cannot_contain_expectation():
    with pytest.raises(symm.NotationError, match="symm.expectation"):
        symm.check("E[x^2]", "1")
