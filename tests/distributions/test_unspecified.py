"""Expectations under a law of which only some properties are stated."""

import pytest
from support import assert_same_formula

import symm


@pytest.mark.parametrize(
    ("integrand", "model", "expected"),
    [
        ("x^3", "F", "mu^3 + 3*mu*sigma^2 + mu3"),
        ("x^3", "F(symmetric=1)", "1 + 3*sigma^2"),
        ("(x - mu)^2", "F", "sigma_F^2 + (mu_F - mu)^2"),
        ("x*y", "x ~ F; y ~ G", "mu_F*mu_G"),
        ("ind(x < m)", "F(median=m)", "1/2"),
        ("ind(x < a) + ind(x < -a)", "F(symmetric=0)", "1"),
    ],
)
def test_expectation_uses_stated_properties(integrand, model, expected):
    assert_same_formula(symm.expectation(integrand, model), expected, point_count=3)
