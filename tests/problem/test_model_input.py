"""Validation of a model's statements."""

import pytest

import symm


def test_custom_density_in_x_defines_its_own_variable():
    assert symm.expectation("e", "e ~ Density(2*x, 0, 1)") * 3 == 2


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (3, "not int"),
        ("", "model is empty"),
        ("x ~ Normal(0, 1); x = 1", "defines x twice"),
        ("x = [1, 2]", "defined by a single expression"),
        ("x = 2*e; e ~ Normal(0, 1)", "uses e before it is defined"),
        ("x ~ Normal(x, 1)", "uses x before it is defined"),
    ],
)
def test_invalid_model_is_rejected(model, message):
    with pytest.raises(symm.ModelError, match=message):
        symm.expectation("x", model)
