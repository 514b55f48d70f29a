"""The limit on case splits."""

import pytest

import symm


def test_too_many_orders_of_constants_are_refused():
    kinks = " + ".join(f"abs(x - {name})" for name in "abcde")
    with pytest.raises(symm.SymmError, match="more than 32 cases"):
        symm.expectation(kinks, "Uniform(0, 1)")
