"""Unusual or ambiguous notation in formulas, models and claims, and long labels in the output."""

import pytest
import sympy as sp

import symm
from symm import NotationError, derive, losses, rates


def test_reserved_names_parse_as_symbols():
    assert symm.parse("I**2 + E + S*N + beta*gamma + lambda").free_symbols == set(sp.symbols("I E S N beta gam lam"))


@pytest.mark.parametrize(
    ("source", "values", "expected"),
    [
        ("Piecewise((1, x == 0), (0, True))", {"x": 0}, 1),
        (r"(x - \theta)_+ + \tau(1 - \tau)", {"x": 0, "theta": 1, "tau": 2}, -2),
        (r"\log_2 8 + log_10(100)", {}, 5),
    ],
)
def test_formula_has_conventional_meaning(source, values, expected):
    assert symm.parse(source).subs(values) == expected


def test_root_of_unbracketed_product_is_ambiguous():
    with pytest.raises(NotationError, match="ambiguous"):
        symm.parse("√2π")


def test_sigma_squared_as_standard_deviation_is_ambiguous():
    with pytest.raises(NotationError, match="ambiguous"):
        derive("abs(x - theta)", "Normal(mu, σ²)")


def test_claim_accepts_quantile_function():
    derivation = derive(losses.quantile(), "F")
    assert derivation.check(variance="τ(1-τ)/f(F^{-1}(τ))^2")
    assert derivation.check(variance="τ(1-τ)/f(F^{-1}(1-τ))^2").status == "incorrect"


def test_claim_accepts_identity_matrix_but_not_expectation():
    derivation = derive("(y - a - b*x)^2", "x ~ N(0, 1); e ~ Normal(0, sigma); y = 1 + x + e", "a b")
    assert derivation.check(variance="σ² I")
    with pytest.raises(NotationError, match="expectation"):
        derivation.check(variance="E[e^2] I")


def test_identity_claim_is_refuted_in_symbolic_dimension():
    derivation = derive("(y - dot(x, beta))^2", "x ~ G(dim=d); e ~ N(0, 1); y = dot(x, b) + e", "beta")
    verdict = derivation.check(variance="I")
    assert verdict.status == "incorrect"
    assert verdict.point[sp.Symbol("Sigma_11")] > 0


def test_rate_claim_accepts_big_o_notation():
    result = rates.balance("h^4 + 1/(n*h)", "h")
    for claim in ("O(n^(-4/5))", r"\mathcal{O}_P\left(n^{-4/5}\right)", "C n^(-4/5)"):
        assert result.check(rate=claim)
    assert not result.check(rate="O_p(1/n)")


def test_comparison_moves_long_labels_to_legend():
    laws = [f"{1 - eps:.1f} Normal(0, 1) + {eps} Normal(0, 3)" for eps in (0.1, 0.2, 0.3)]
    text = repr(symm.compare(["(x - theta)^2"], laws))
    assert f"Law 3. {laws[2]}" in text
    assert max(map(len, text.splitlines())) <= 100
