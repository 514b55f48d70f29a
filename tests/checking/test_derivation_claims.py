import pytest

import symm


def test_check_ignores_null_set_in_influence_function():
    median = symm.derive("abs(x - theta)", "Normal(mu, sigma)")
    assert median.check(influence="σ√(2π)(1{x ≥ μ} - 1/2)")


@pytest.mark.parametrize("name", ["theta", "theta0", "theta_0"])
def test_check_reads_parameter_as_theta0(name):
    assert symm.derive("(x - theta)^2", "Normal(mu, sigma)").check(influence=f"x - {name}")


def test_check_uses_integer_support():
    poisson = symm.derive(symm.likelihood("x ~ Poisson(lam)"))
    assert poisson.check(influence="floor(x) - lam")


def test_check_uses_equation_of_implicit_theta0():
    # θ₀ solves exp(θ) + θ = m, and V = 1 + exp(θ₀).
    result = symm.derive(symm.equations("exp(theta) + theta - x"), "Normal(m, 1)")
    assert result.check(V="1 + m - theta0")
    assert result.check(V="1 + m").status == "incorrect"


@pytest.mark.parametrize(
    ("loss", "correct_claim", "incorrect_claim"),
    [("abs(x - theta)", "1/(4*f(theta0)^2)", "1/(4*f(0)^2)"), ("(x - theta)^2", "sigma^2", "sigma^2 + mu")],
)
def test_check_refutes_claim_about_unspecified_law(loss, correct_claim, incorrect_claim):
    result = symm.derive(loss, "x ~ F")
    assert result.check(variance=correct_claim)
    verdict = result.check(variance=incorrect_claim)
    assert verdict.status == "incorrect"
    assert "mixture" in str(verdict)
