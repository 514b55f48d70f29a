"""The grammar of models."""

import pytest
from support import assert_same_formula

import symm


@pytest.mark.parametrize(
    ("model", "second_moment"),
    [
        ("Normal(a, s)", "a^2 + s^2"),
        ("x ~ Exponential", "2"),
        ("e ~ Normal(0,\n 1)\nx = a + e", "a^2 + 1"),
        ("u ~ Uniform(0, 1), x ~ Normal(0, sd=u);", "1/3"),
        ("0.9 N(0, 1) + 0.1 N(0, 3²)", "9/5"),
        (r"1/4*N(0, 1) + \frac{3}{4} N(1, 1)", "7/4"),
        ("Mixture((1/2, N(0, 1)), (1/2, 1/2 N(2, 1) + 1/2 N(4, 1)))", "6"),
    ],
)
def test_parser_reads_model(model, second_moment):
    assert_same_formula(symm.expectation("x^2", model), second_moment, point_count=2)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ("x ~ Normal(0, 1) + 1", "Expected the end of the statement"),
        ("x ~ 1 + Normal(0, 1)", "Expected a law"),
        ("x ~ 2*Normal(0, 1)", "To scale a law"),
        ("x ~ Mixture(1, Normal(0, 1))", "Write Mixture"),
    ],
)
def test_parser_rejects_model(model, message):
    with pytest.raises(symm.NotationError, match=message):
        symm.expectation("x", model)
