"""`from_entropy`, against textbook rates and numeric solutions."""

import pytest
import sympy as sp
from support import assert_same_formula, evaluate_scalar

import symm
from symm import rates


@pytest.mark.parametrize(
    ("entropy", "expected_exponent", "constants", "expected_value"),
    [
        ("p*log(3*delta/u)", "1", {"p": 3}, 0.006012915786681),
        ("A*u^(-1/s)", "2*s/(2*s + 1)", {"A": 1, "s": 2}, 0.006308149517889),
        ("A/u", "2/3", {"A": 1}, 0.02519842099790),
    ],
)
def test_entropy_determines_the_radius(entropy, expected_exponent, constants, expected_value):
    result = rates.from_entropy(entropy)
    assert_same_formula(result.exponent, expected_exponent)
    assert evaluate_scalar(result.value, n=1000, **constants) == pytest.approx(expected_value, rel=1e-11)


def test_assumptions_include_convergence_of_the_integral():
    assert (sp.Symbol("s") > sp.S.Half) in rates.from_entropy("u^(-1/s)").assumptions


def test_rate_keeps_logarithmic_factors():
    assert_same_formula(rates.from_entropy("p*log(1/u)").rate, "p*log(n)/n", ["p > 0", "n > 1"])
    assert rates.from_entropy("log(1/u)/u").log_exponent == sp.Rational(2, 3)


def test_margin_gives_the_rate_of_the_excess_risk():
    assert_same_formula(rates.from_entropy("u^(-rho)", margin="kappa").exponent, "kappa/(2*kappa + rho - 1)")


@pytest.mark.parametrize(
    ("entropy", "options", "message"),
    [
        ("u^(-2)", {}, "diverges"),
        ("exp(1/u)", {}, "diverges"),
        ("1/eps", {}, "radius `u`, not of `eps`"),
        ("u", {}, "does not fall"),
        ("-1/u", {}, "an entropy is positive"),
        ("1/u", {"margin": 0.5}, "margin=0.5"),
        ("1/u", {"c": -1}, "c=-1"),
    ],
)
def test_from_entropy_rejects_invalid_input(entropy, options, message):
    with pytest.raises(symm.ModelError, match=message):
        rates.from_entropy(entropy, **options)
