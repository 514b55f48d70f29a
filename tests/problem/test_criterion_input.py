"""Validation of a criterion and its parameters."""

import pytest

import symm

SQUARED_LOSS = "(x - theta)^2"


@pytest.mark.parametrize(
    ("criterion", "params", "message"),
    [
        (["x - theta"], None, "A loss is one expression"),
        (symm.equations(["x - a", "x^2 - a"]), "a", "2 equations for 1 parameters"),
        (symm.likelihood("x ~ Normal(0, 1)"), None, "family has no parameter"),
        (symm.u_statistic("x1*x2 - theta"), None, "kernel has no parameter"),
        (symm.l_statistic("x"), None, "nonzero function of the level"),
        (SQUARED_LOSS, "theta, theta", "must be distinct"),
        (SQUARED_LOSS, "x", "x is an observed variable"),
        ("(x - m)^2", None, r"params=\['m'\]"),
        ("(x + x1 + x2 - theta)^2", None, "both x and its copies"),
        ("(x1 + x5 - theta)^2", None, "at most 4 copies"),
    ],
)
def test_invalid_criterion_is_rejected(criterion, params, message):
    with pytest.raises(symm.ModelError, match=message):
        symm.derive(criterion, "Normal(0, 1)", params)


def test_loss_requires_model():
    with pytest.raises(symm.ModelError, match="Give a model"):
        symm.derive(SQUARED_LOSS)
