"""Substitution of constants in a problem."""

import pytest

import symm


def test_value_must_satisfy_assumptions():
    derivation = symm.derive("(x - theta)^2", "Normal(0, s)", assume="s > 2")
    with pytest.raises(symm.ModelError, match="s = 1 contradicts the assumption s > 2"):
        derivation.at(s=1)
