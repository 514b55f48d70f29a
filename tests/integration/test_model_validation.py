"""The rejection of models that are not probability laws."""

import re

import pytest
from support import assert_same_formula

import symm


@pytest.mark.parametrize(
    ("model", "assume", "message"),
    [
        ("Binomial(5/2, 1/2)", (), "trials must be an integer, not 5/2"),
        ("Normal(0, s)", "s > 1, s < 1/2", "s > 1, s < 1/2 contradict each other"),
        ("Normal(0, -1)", (), "needs a positive scale, shape, width or probability, but -1 is not"),
        ("Normal(0, s)", "s < 0", "needs s > 0, which contradicts s < 0"),
        ("x ~ Uniform(a, b); y ~ Uniform(b, a)", (), "No constants satisfy all of"),
        ("y ~ Normal(0, 1); x ~ Bernoulli(y)", (), "Bernoulli(y) leaves its range"),
        ("y ~ Uniform(0, 2); x ~ Bernoulli(y)", (), "Bernoulli(y) leaves its range"),
        ("Mixture((1/2, Normal(0, 1)), (1/3, Normal(1, 1)))", (), "add up to 5/6, not 1"),
        ("Mixture((1/2, Normal(0, 1)), (1/2, Density(x, 0, 1)))", (), "is 1/2, not 1"),
        ("Density(1/x, 0, 1)", (), "is infinite"),
        ("Density(exp(-x^4 - x))", (), "is 2.13870, not 1"),
        ("Density(4*x - 1, 0, 1)", (), "is negative on part of its support"),
    ],
)
def test_invalid_model_is_rejected(model, assume, message):
    with pytest.raises(symm.ModelError, match=re.escape(message)):
        symm.expectation("x", model, assume=assume)


@pytest.mark.parametrize("model", ["Density(exp(-x/a)/a, 0, oo)", "y ~ Uniform(0, 1); x ~ Poisson(2*a*y)"])
def test_implied_constraint_determines_sign_of_constant(model):
    assert_same_formula(symm.expectation("abs(a)*x", model), "a^2", "a > 0")


@pytest.mark.parametrize("model", ["Density(0, 0, 1)", "Mass(0, 1, 3)", "Density(x, -1, 1)"])
def test_law_with_zero_mass_is_rejected(model):
    with pytest.raises(symm.ModelError, match="is 0, not 1"):
        symm.expectation("x", model)
