"""Inputs for which plain quadrature or floating-point evaluation is silently inaccurate."""

import numpy as np
import pytest
from scipy import integrate, optimize, special, stats
from support import evaluate_scalar

import symm
from symm import derive, equations, losses

CONCENTRATED_LAWS = {
    "Gamma(1000, 1)": stats.gamma(1000),
    "Gamma(0.01, 1)": stats.gamma(0.01),
    "Beta(1000, 2000)": stats.beta(1000, 2000),
}


def compute_poisson_expectile_variance(tau, lam):
    x = np.arange(2 * lam)
    mass = stats.poisson.pmf(x, lam)
    theta = optimize.brentq(lambda t: mass @ (abs(tau - (x < t)) * (x - t)), 0, 2 * lam, xtol=1e-13)
    weight = abs(tau - (x < theta))
    return mass @ (weight * (x - theta)) ** 2 / (mass @ weight) ** 2


def compute_huber_variance(k, law):
    """Return the asymptotic variance of Huber's estimator under a `law` that is symmetric about 0."""
    J = integrate.quad(lambda x: x**2 * law.pdf(x), -k, k)[0] + 2 * k**2 * law.sf(k)
    return J / (1 - 2 * law.sf(k)) ** 2


@pytest.mark.parametrize(
    ("loss", "model", "expected"),
    [
        (losses.huber("1345/10^12"), "Normal(10^9, 10^-9)", 1.052631291188e-18),
        (losses.huber(1e-6), "Normal(0, 1)", 1.570795491253),
        (losses.huber(100), "Normal(0, 1)", 1),
        (losses.quantile(1e-6), "Normal(0, 1)", 1e-6 * (1 - 1e-6) / stats.norm.pdf(stats.norm.ppf(1e-6)) ** 2),
        ("theta - x*log(theta)", "Poisson(1000)", 1000),
        (losses.cauchy(1), "Cauchy(0, 1)", 2),
        (losses.squared(), "Gamma(10^9, 1)", 1e9),
        (losses.squared(), "Beta(10^6, 10^6)", 1 / (8e6 + 4)),
        *((losses.absolute(), model, 1 / (2 * law.pdf(law.median())) ** 2) for model, law in CONCENTRATED_LAWS.items()),
        (losses.expectile(0.3), "Poisson(1000)", compute_poisson_expectile_variance(0.3, 1000)),
    ],
    ids=str,
)
def test_variance_is_accurate_at_extreme_constants(loss, model, expected):
    assert evaluate_scalar(derive(loss, model).variance) == pytest.approx(expected, rel=1e-10, abs=0)


def test_lambdify_is_accurate_under_cancellation():
    variance = derive(losses.huber(), "Normal(0, 1)", assume="k > 0").lambdify("variance")
    np.testing.assert_allclose(variance(k=[1e-6, 1.345, 100]), [1.570795491253, 1.052631291188, 1], rtol=1e-11)


@pytest.mark.parametrize("nu", [2, 2 + 1e-9, 1e6])
def test_lambdify_is_accurate_at_removable_pole_and_large_shape(nu):
    variance = derive(losses.huber(), "StudentT(nu)").lambdify()
    assert variance(k=1.345, nu=nu) == pytest.approx(compute_huber_variance(1.345, stats.t(nu)), rel=5e-7)


def test_closed_form_is_accurate_at_large_shape():
    variance = derive(losses.huber(1.345), "StudentT(10^6)").variance
    assert evaluate_scalar(variance) == pytest.approx(compute_huber_variance(1.345, stats.t(1e6)), rel=5e-7)
    probability = symm.expectation("x < 200", "Gamma(200, 1)")
    assert evaluate_scalar(probability) == pytest.approx(special.gammainc(200, 200))


def test_lambdify_avoids_float_and_integer_overflow():
    psi = derive("log(1 + exp(x - theta)) - (x - theta)/2", "Logistic(0, 1)").lambdify("psi")
    assert psi(x=[-800, 800], theta=0).tolist() == [0.5, -0.5]
    influence = derive("(x - theta)^4", "Normal(0, 1)").lambdify("influence")
    assert influence(x=np.array([10**7])) == pytest.approx(1e21 / 3)


def test_lambdify_distinguishes_variable_e_from_euler_number():
    influence = derive("(exp(1)*e - theta)^2", "e ~ Normal(0, 1)").lambdify("influence")
    assert influence(e=2) == pytest.approx(2 * np.e)


def test_lambdify_broadcasts_matrix_entries():
    variance = derive(equations(["x - m", "(x - m)^2 - v"]), "Normal(0, s)", "m, v").lambdify()
    assert variance(s=[1, 2]).shape == (2, 2, 2)


def test_repr_prints_only_correct_digits():
    assert "θ₀ = 1000000000.123" in repr(derive(losses.absolute(), "Normal(1000000000.123, 1)"))
    assert "≈ 3.14159e9" in repr(derive(losses.absolute(), "Normal(10^9*pi, 1)"))
    assert "1000000000.286" in repr(symm.fit(losses.squared(), 1e9 + np.arange(5) / 7))
