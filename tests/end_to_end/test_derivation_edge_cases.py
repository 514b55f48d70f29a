"""Derivations with kinks, poles, several roots, nonlinear models or unspecified laws."""

import numpy as np
import pytest
import sympy as sp
from scipy import integrate, special, stats
from support import assert_same_formula, evaluate_entries, evaluate_scalar

import symm
from symm import IrregularError, ModelError, derive, equations

ABSOLUTE_LOSS = "abs(x - theta)"
SQUARED_LOSS = "(x - theta)^2"


@pytest.mark.parametrize(
    "loss",
    [
        ABSOLUTE_LOSS,
        "Piecewise((x - theta, x > theta), (theta - x, True))",
        "max(x - theta, theta - x)",
        "(x - theta)*(2*Heaviside(x - theta) - 1)",
        "sqrt((x - theta)^2)",
    ],
)
def test_each_notation_for_kink_contributes_density_term(loss):
    assert derive(loss, "Normal(0, 1)").variance == sp.pi / 2


@pytest.mark.parametrize(
    ("loss", "reason"),
    [
        (f"{SQUARED_LOSS} + 4*ind(theta != 0)", "discontinuous-loss"),
        (f"{ABSOLUTE_LOSS} + 4*ind(theta > 0)", "discontinuous-loss"),
        (f"{SQUARED_LOSS} + 1/theta", "no-unique-minimum"),
    ],
)
def test_jump_or_pole_in_parameter_is_rejected(loss, reason):
    with pytest.raises(IrregularError) as error:
        derive(loss, "Normal(1, 1)")
    assert error.value.reason == reason


def test_pole_of_psi_gives_finite_variance():
    def compute_absolute_moment(power):
        return 2 * integrate.quad(lambda t: t**power * stats.norm.pdf(t), 0, np.inf)[0]

    expected = compute_absolute_moment(-0.5) / compute_absolute_moment(0.75) ** 2
    assert evaluate_scalar(derive("abs(x - theta)^0.75", "Normal(0, 1)").variance) == pytest.approx(expected)


def test_pole_of_psi_requires_unbounded_support():
    with pytest.raises(ModelError, match="whole line"):
        derive("abs(x - theta)^0.75", "Uniform(0, 1)")


def test_solves_quintic_with_unique_root():
    assert evaluate_scalar(derive(equations("theta^5 + theta - x"), "Normal(2, 1)").theta0) == pytest.approx(1)


@pytest.mark.parametrize("psi", ["theta^3 - 4*theta + x", "erf(theta) - 2*x"], ids=["three roots", "no root"])
def test_equation_without_unique_root_is_rejected(psi):
    with pytest.raises(IrregularError, match="no-unique-minimum"):
        derive(equations(psi), "Normal(1, 1)")


def test_equations_equal_by_erf_identity_are_rejected():
    with pytest.raises(IrregularError):
        derive(equations(["(erf(k) + erfc(k))*a + b - x", "a + b - x"]), "Normal(0, 1)", "a, b")


def test_pseudo_huber_loss_has_bessel_closed_form():
    V = stats.norm.expect(lambda x: 4 / (4 + x**2) ** 1.5)
    J = stats.norm.expect(lambda x: x**2 / (4 + x**2))
    derivation = derive("sqrt(k^2 + (x - theta)^2)", "Normal(0, 1)", effort=0)
    assert derivation.closed_form
    assert evaluate_scalar(derivation.V, k=2) == pytest.approx(V)
    assert evaluate_scalar(derivation.variance, k=2) == pytest.approx(J / V**2, rel=5e-7)
    assert derivation.lambdify()(k=2) == pytest.approx(J / V**2, rel=5e-7)


def test_inverse_gaussian_likelihood_has_closed_form():
    likelihood = symm.likelihood("Density(sqrt(b/(2*pi*x^3))*exp(-b*(x - a)^2/(2*a^2*x)), 0, oo)")
    assert_same_formula(derive(likelihood, params="a, b", assume="a > 0, b > 0").variance, "diag(a^3/b, 2*b^2)")


def test_probit_curvature_equals_fisher_information():
    def compute_information_density(x):
        return np.outer([1, x], [1, x]) * stats.norm.pdf(x) ** 3 / (special.ndtr(x) * special.ndtr(-x))

    loss = "-y*log(Phi(a + b*x)) - (1 - y)*log(1 - Phi(a + b*x))"
    derivation = derive(loss, "x ~ Normal(0, 1); y ~ Bernoulli(Phi(x))", "a, b", effort=0)
    expected = integrate.quad_vec(compute_information_density, -9, 9)[0]
    assert evaluate_entries(derivation.V) == pytest.approx(expected.ravel(), abs=1e-9)


def test_logistic_regression_on_correlated_covariates_agrees_with_simulation():
    model = "u ~ Normal(0, 1); v ~ Normal(u/2, 1); y ~ Bernoulli(expit(1 + u - 2*v))"
    derivation = derive("softplus(a + b*u + c*v) - y*(a + b*u + c*v)", model, "a, b, c", effort=0)
    assert derivation.simulate(4000, 300, seed=0).agrees


def test_nonlinear_regression_identifies_true_parameters():
    def compute_gradient_product(x):
        gradient = [x / (1 + x), -2 * x / (1 + x) ** 2]
        return np.outer(gradient, gradient)

    derivation = derive("(y - V*x/(K + x))^2", "x ~ Uniform(0, 4); e ~ Normal(0, 1); y = 2*x/(1 + x) + e", "V K")
    gram_matrix = integrate.quad_vec(compute_gradient_product, 0, 4)[0] / 4
    assert list(derivation.theta0) == [2, 1]
    assert np.array(derivation.variance.evalf(), float) == pytest.approx(np.linalg.inv(gram_matrix))


def test_nonlinear_regression_with_two_minimizers_is_rejected():
    with pytest.raises(IrregularError, match="least both"):
        derive("(y - theta^2*x)^2", "x ~ Uniform(0, 4); e ~ Normal(0, 1); y = 4*x + e")


@pytest.mark.parametrize("response", ["e ~ Normal(0, 1); y = exp(2*x)*(1 + e)", "y ~ Exponential(exp(-2*x))"])
def test_solves_equation_with_exponential_growth(response):
    derivation = derive("(y - exp(theta*x))^2", f"x ~ Uniform(0, 1); {response}")
    V = integrate.quad(lambda x: x**2 * np.exp(4 * x), 0, 1)[0]
    J = integrate.quad(lambda x: x**2 * np.exp(8 * x), 0, 1)[0]
    assert derivation.theta0 == 2
    assert evaluate_scalar(derivation.variance) == pytest.approx(J / V**2)


def test_symmetric_law_uses_stated_center():
    assert derive(ABSOLUTE_LOSS, "F(symmetric=True, mean=2)").theta0 == 2


def test_symmetric_false_is_default():
    assert_same_formula(derive(ABSOLUTE_LOSS, "F(symmetric=False)").variance, "1/(4*f(theta0)^2)")


@pytest.mark.parametrize("model", ["F(symmetric=True)", "F(symmetric=0, mean=1)", "Normal(0, sd=True)"])
def test_invalid_law_keyword_is_rejected(model):
    with pytest.raises(ModelError):
        derive(ABSOLUTE_LOSS, model)


def test_winsorized_mean_under_unspecified_law_includes_quantile_mass():
    variance = derive(symm.winsorized_mean("1/10"), "F(symmetric=0)").variance
    normal_variance = variance.replace(sp.Function("f"), lambda t: sp.exp(-(t**2) / 2) / sp.sqrt(2 * sp.pi))
    quantile = stats.norm.ppf(0.9)
    tail_influence = quantile + 0.1 / stats.norm.pdf(quantile)
    expected = stats.norm.expect(np.square, lb=-quantile, ub=quantile) + 0.2 * tail_influence**2
    assert evaluate_scalar(normal_variance, q1=-quantile) == pytest.approx(expected)


def test_exact_variance_uses_values_given_to_unspecified_law():
    assert_same_formula(derive(symm.u_statistic("(x1 + x2)/2"), "F").at(sigma=2).exact_variance(), "4/n")
