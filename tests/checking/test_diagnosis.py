import pytest

import symm


@pytest.fixture(scope="module")
def median():
    """Return the derivation for the sample median: J = 1, V = √(2/π)/σ, and the variance is πσ²/2."""
    return symm.derive("abs(x - theta)", "Normal(mu, sigma)")


@pytest.mark.parametrize(
    ("claim", "expected_hint"),
    [
        ("πσ²", "constant factor"),
        ("-πσ²/2", "sign"),
        ("2/(πσ²)", "information"),
        ("σ√(π/2)", "standard deviation"),
        ("πσ²/(2n)", "stray factor 1/n"),
        ("π/2", "only when σ = 1"),
        ("1", "J, not divided by V²"),
        ("1.58σ²", "does not round to it"),
    ],
)
def test_hint_names_mistake_in_variance(median, claim, expected_hint):
    verdict = median.check(variance=claim)
    assert verdict.status == "incorrect"
    assert expected_hint in verdict.hint
    assert verdict.point


@pytest.mark.parametrize(
    ("claim", "truth", "expected_hint"),
    [
        ("1/x", "x", "reciprocal"),
        ("x^2", "x", "It is the square"),
        ("x", "x/n", "lacks a factor 1/n"),
        ("3*pi*x/4", "x", "it is 3π/4 times the truth"),
        ("exp(3)*x", "x", "it is 20.0855 times the truth"),
        ("x + y", "x", "only when y = 0"),
        ("x + y^2 + 2", "x", "uses y, which the truth does not"),
        ("ind(x > 0)", "ind(x >= 0)", "only on the border"),
        ("abs(x)", "x", "wrong where x < 0"),
        ("ind(abs(x) > 1)", "0", "some branches"),
    ],
)
def test_hint_names_mistake_in_formula(claim, truth, expected_hint):
    assert expected_hint in symm.check(claim, truth).hint


def test_hint_is_empty_for_unrecognized_mistake():
    verdict = symm.check("exp(x) + 5", "x")
    assert (verdict.status, verdict.hint) == ("incorrect", "")
