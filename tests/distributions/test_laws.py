"""Validation and normalisation of a law's name and arguments."""

import pytest
from support import assert_same_formula

import symm


@pytest.mark.parametrize(
    ("model", "second_moment"),
    [
        ("N(1, s^2)", "1 + s^2"),
        ("N(mean=1, var=3)", "4"),
        ("Gamma(100, 70)", "100*101*70^2"),
        ("Density(exp(-abs(x - 1))/2)", "3"),
        ("Density(2*x, 0, 1)", "1/2"),
        ("Mass(x/6, 1, 3)", "6"),
        ("F(mean=1, sd=2)", "5"),
        ("F(symmetric=True, median=1, variance=2)", "3"),
    ],
)
def test_law_has_textbook_moment(model, second_moment):
    assert_same_formula(symm.expectation("x^2", model), second_moment, point_count=2)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ("Norml(0, 1)", "Did you mean `Normal`"),
        ("Zzz(1)", "The laws are Normal, "),
        ("Mixture()", "Write Mixture"),
        ("Mass(1/2)", r"Write Mass\(expr, lower, upper\)"),
        ("Normal([0, 1], 1)", "are scalars"),
        ("Normal(rate=1)", "has no `rate`"),
        ("Normal(0, 1, var=1)", "given its sd twice"),
        ("Normal(0, 1, 2)", "wrong number of arguments"),
        ("Beta(1)", "wrong number of arguments"),
        ("Uniform(2)", "wrong number of arguments"),
        ("Uniform(0, oo)", "must be finite, but b is oo"),
        ("F(0)", "takes only the keywords"),
        ("F(scale=1)", "takes only the keywords"),
        ("F(symmetric=True)", "about which point"),
        ("F(symmetric=0, mean=1)", "is given 0 and 1"),
    ],
)
def test_invalid_law_is_rejected(model, message):
    with pytest.raises(symm.ModelError, match=message):
        symm.expectation("x", model)


@pytest.mark.parametrize(
    ("model", "message"),
    [("N(0, 2)", r"`Normal\(0, var=2\)` or `Normal\(0, sd=2\)`"), ("LogNormal(0, σ²)", "second argument is the sd")],
)
def test_ambiguous_spread_is_rejected(model, message):
    with pytest.raises(symm.NotationError, match=message):
        symm.expectation("x", model)
