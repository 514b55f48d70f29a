"""Validation of a criterion against its model."""

import pytest

import symm


@pytest.mark.parametrize(
    ("criterion", "assume", "message"),
    [
        ("(y - theta)^2", (), "is in y, but the model defines x"),
        ("theta^2", (), "is in the parameter alone"),
        ("(x - theta)^2", "x > 0", "is about the data"),
        (symm.likelihood("x ~ Exponential(lam)"), (), "mass elsewhere"),
        ("(x - theta)^2", "theta > 1, theta < 0", "parameter space is empty"),
    ],
)
def test_criterion_must_agree_with_model(criterion, assume, message):
    with pytest.raises(symm.ModelError, match=message):
        symm.derive(criterion, "x ~ Normal(0, 1)", assume=assume)
