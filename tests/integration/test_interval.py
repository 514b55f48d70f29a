"""Integrals over one variable: closed forms, singularities and existence."""

import pytest
from support import assert_same_formula

import symm


@pytest.mark.parametrize(
    ("expr", "model", "expected"),
    [
        ("x", "Gumbel(1, 0)", "EulerGamma"),
        ("x^2", "Logistic(0, 1)", "pi^2/3"),
        ("ind(x < 1)", "Exponential(2)", "1 - exp(-2)"),
        ("x^2", "StudentT(5)", "5/3"),
        ("abs(cos(x))", "Uniform(-1, 0)", "sin(1)"),
        ("sqrt(1 - x)*log(1 - x)", "Uniform(0, 1)", "-4/9"),
        ("(x + 0.2)/(x + 0.34)^2", "Uniform(0, 1)", "log(67/17) - 700/2278"),
        ("log(x)", "Gamma(3, 1)", "3/2 - EulerGamma"),
        ("x^(-9/10)", "Exponential(1)", "gamma(1/10)"),
        ("x^2", "Poisson(1000)", "1001000"),
        ("abs(x - t)", "Normal(0, 1)", "2*phi(t) + t*(2*Phi(t) - 1)"),
        ("Heaviside(-2 - x)*exp(x + 2)", "Uniform(-1, 0)", "0"),
        ("abs(x - 1)", "Exponential(1)", "2/exp(1)"),
        ("(x - 1.5)^2*sqrt(x)", "Uniform(0, 4)", "89/35"),
        ("1", "Density(exp(-(x^2 + 2*x)/2)/sqrt(2*pi*exp(1)))", "1"),
        ("ind(x < k)", "Rayleigh(1)", "1 - exp(-k^2/2)"),
        ("ind(x < -k)", "Gamma(2, 1)", "0"),
        ("x^2", "LogNormal(0, k)", "exp(2*k^2)"),
        ("1/(k^2 + x^2)", "Cauchy(0, 1)", "1/(k*(k + 1))"),
    ],
)
def test_closed_form_is_correct_where_sympy_fails(expr, model, expected):
    assert_same_formula(symm.expectation(expr, model, assume="k > 0"), expected, "k > 0")


@pytest.mark.parametrize(
    ("expr", "model", "expected"),
    [
        ("F(x)^2", "F", "1/3"),
        ("ind(x > c)", "F", "1 - F(c)"),
        ("x^2", "F(mean=1, var=2)", "3"),
        ("atan(x - 1)", "F(symmetric=1)", "0"),
    ],
)
def test_unspecified_law_uses_cdf_moments_and_symmetry(expr, model, expected):
    assert_same_formula(symm.expectation(expr, model), expected)


@pytest.mark.parametrize(
    ("expr", "model", "location"),
    [
        ("x", "Cauchy(0, 1)", "in a tail"),
        ("x^2", "StudentT(3/2)", "in a tail"),
        ("3^x", "Geometric(1/2)", "in a tail"),
        ("1/x", "Normal(0, 1)", "near a pole"),
        ("1/x", "Bernoulli(1/2)", "near a pole"),
        ("1/(x - 2)", "Poisson(1)", "near a pole"),
        ("Piecewise((x, x > 0))", "Normal(0, 1)", "near a pole"),
    ],
)
def test_divergent_expectation_is_rejected(expr, model, location):
    with pytest.raises(symm.IrregularError, match=f"does not exist: the integral diverges {location}"):
        symm.expectation(expr, model)


@pytest.mark.parametrize(
    ("expr", "model", "message"),
    [
        ("log(x)", "Normal(0, 1)", "a root or a logarithm has a negative argument"),
        ("1/(x - cos(x))", "Uniform(0, 1)", "has a pole, or is not real"),
    ],
)
def test_integrand_without_real_value_is_rejected(expr, model, message):
    with pytest.raises(symm.ModelError, match=message):
        symm.expectation(expr, model)
