"""Validation of the arguments of `expectation`."""

import pytest

import symm


@pytest.mark.parametrize(
    ("integrand", "assume", "message"),
    [("x", "x > 0", "For a conditional mean"), ("y^2", (), "is in y, but the model defines x")],
)
def test_integrand_must_agree_with_model(integrand, assume, message):
    with pytest.raises(symm.ModelError, match=message):
        symm.expectation(integrand, "x ~ Normal(0, 1)", assume=assume)
