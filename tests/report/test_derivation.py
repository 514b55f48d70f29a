import pytest

import symm


def format_on_one_line(result):
    return " ".join(str(result).split())


@pytest.mark.parametrize(
    ("criterion", "expected_phrases"),
    [
        ("abs(x - theta)", ["minimises the mean of the loss", "Each jump of ψ adds a density term", "J/V²"]),
        (symm.equations("x - theta"), ["sets the mean of ψ_θ to zero", "The estimating function is"]),
        (symm.equations("x1*x2 - theta"), ["all sets of 2 observations", "J = 4 Var E(ψ | X₁)", "for a U-process"]),
        (symm.u_statistic("x1*x2"), ["of the symmetrised kernel h = x₁", "influence function is 4ζ₁"]),
        (symm.l_statistic(quantiles={0.5: 2}), ["It adds 2 times the quantile at 1/2", "influence function is El²"]),
    ],
)
def test_document_describes_kind_of_criterion(criterion, expected_phrases):
    text = format_on_one_line(symm.derive(criterion, "Uniform(0, 1)"))
    assert [phrase for phrase in expected_phrases if phrase not in text] == []


def test_document_omits_equations_for_explicit_estimator():
    assert "Curvature" not in str(symm.derive(symm.u_statistic("x1*x2"), "Uniform(0, 1)"))


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        ("Normal(mu, sigma)", "x ∼ N(μ, σ²)"),
        ("Mixture((1 - p, StudentT(5)), (p, Normal(0, 1)))", "x ∼ (1 − p) StudentT(5) + p N(0, 1)"),
        ("e ~ F(mean=0); x = e + 1", "e ∼ F(mean 0); x = e + 1"),
        ("Bernoulli(p)", "Assumptions. 0 < p < 1."),
    ],
)
def test_document_states_model_and_assumptions(model, expected):
    assert expected in format_on_one_line(symm.derive("(x - theta)^2", model))


def test_document_abbreviates_long_assumption():
    assumption = "a^7 + 2*a^6 + 3*a^5 + 4*a^4 + 5*a^3 + 6*a^2 + a > b"
    text = format_on_one_line(symm.derive("(x - theta)^2", "Normal(a, b)", assume=assumption))
    assert "Q₁ > 0. Q₁ = " in text


def test_steps_name_delta_method():
    steps = symm.derive("(x - theta)^2", "Normal(mu, 1)").transform("exp(theta)").steps
    assert [step.quantity for step in steps] == ["psi", "theta0", "V", "J", "influence", "variance"]
    assert [step.quantity for step in steps if "delta method" in step.reason] == ["influence", "variance"]
