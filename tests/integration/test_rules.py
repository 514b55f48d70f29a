"""The integration rules against SciPy's quadrature. Each entry of `RULES` requires an entry of `EXAMPLES`."""

from itertools import pairwise

import numpy as np
import pytest
import sympy as sp
from scipy import integrate, stats
from support import evaluate_scalar, parse_reference

import symm
from symm._integration.domain import NoMatchingRule
from symm._integration.rules import RULES
from symm._integration.rules.standard_forms import LinearForm

EXAMPLES = {
    "integrate_exponential": ("x^3*ind(x > 7/5)", stats.expon()),
    "integrate_gaussian": ("x^4*exp(x/7)*ind(x > 1/3)", stats.norm()),
    "integrate_gamma": ("x^(2/7)*log(x)", stats.gamma(2.5)),
    "integrate_quadratic_power": ("x^2*ind(abs(x) < 9/7)", stats.t(5)),
    "integrate_beta": ("x^(2/7)", stats.beta(2.5, 3.5)),
    "integrate_gaussian_over_quadratic": ("1/(9/7 + x^2)", stats.norm()),
    "integrate_logistic": ("x^2*ind(x > 2/7)", stats.logistic()),
    "integrate_bessel": ("exp(-2/(7*x))", stats.expon()),
    "integrate_trigonometric": ("cos(2*x/7)", stats.norm()),
    "integrate_normal_cdf_product": ("Phi(2*x/7 + 1)", stats.norm()),
    "integrate_logarithm": ("log(x)*exp(-x^2/7)*x", stats.rayleigh()),
    "integrate_by_partial_fractions": ("1/((x + 2/7)*(x + 3))", stats.uniform()),
    "integrate_by_log_substitution": ("exp(-log(x)^2/7)", stats.uniform()),
    "integrate_by_parts": ("x*atan(2*x/7)", stats.uniform()),
    "integrate_by_exp_substitution": ("exp(2*x/7)", stats.gumbel_r()),
    "integrate_by_power_substitution": ("exp(-sqrt(x)/7)", stats.expon()),
}
BREAKPOINTS = [-60, -9 / 7, 0, 2 / 7, 1 / 3, 9 / 7, 7 / 5, 99]  # the jumps of all integrands, and the truncation


def integrate_with_scipy(integrand, law):
    function = sp.lambdify(sp.Symbol("x"), parse_reference(integrand))
    breakpoints = np.unique(np.clip(BREAKPOINTS, *law.support()))
    return sum(integrate.quad(lambda x: function(x) * law.pdf(x), a, b)[0] for a, b in pairwise(breakpoints))


@pytest.fixture
def matched_rules(monkeypatch):
    """Return a set that collects each rule that returns an integral."""
    matched_rules = set()

    def wrap_rule(rule):
        def apply_rule(term, domain):
            integral = rule(term, domain)
            if integral is not None:
                matched_rules.add(rule)
            return integral

        return apply_rule

    monkeypatch.setattr("symm._integration.interval.RULES", [wrap_rule(rule) for rule in RULES])
    return matched_rules


@pytest.mark.parametrize("rule", RULES)
def test_rule_matches_its_example_and_agrees_with_quadrature(rule, matched_rules):
    integrand, law = EXAMPLES[rule.__name__]
    mean = symm.expectation(integrand, law, effort=0)
    assert rule in matched_rules
    assert not mean.has(sp.Integral)
    assert evaluate_scalar(mean) == pytest.approx(integrate_with_scipy(integrand, law), rel=1e-6)


@pytest.mark.parametrize(
    ("integrand", "law"),
    [
        pytest.param("ind(x > 7/5)/x^2", stats.expon(), id="negative gamma shape"),
        pytest.param("sqrt(x)*exp(2*x)", stats.uniform(), id="negative gamma rate"),
        pytest.param("exp(-1/x)", stats.gamma(2.5), id="Bessel order 5/2"),
        pytest.param("exp(-1/x)*x^(1/3)", stats.expon(), id="Bessel order 4/3"),
        pytest.param("x^2*(1 + x^2)^(3/2)", stats.norm(), id="Gaussian times a quadratic"),
        pytest.param("x^2/(2 + x^2)^3", stats.norm(), id="Gaussian over a cube"),
        pytest.param("Phi(x)*Phi(2*x)*ind(x > 0)", stats.norm(), id="trivariate orthant"),
        pytest.param("1/((1 + x^2)*(1 + x + x^2))", stats.uniform(), id="two quadratic denominators"),
        pytest.param("x*sin(x)^2*cos(2*x)", stats.expon(), id="product of sines and cosines"),
        pytest.param("sin(x)*ind(x < 1/3)", stats.norm(), id="complex Phi"),
        pytest.param("cos(x)*sqrt(x)", stats.expon(), id="complex power"),
        pytest.param("atan(x)^2/(1 + x^2)", stats.uniform(), id="by parts with a recurring integral"),
        pytest.param("exp(x)*ind(x < 2/7)", stats.logistic(), id="growing logistic kernel"),
    ],
)
def test_special_case_has_closed_form(integrand, law):
    mean = symm.expectation(integrand, law, effort=0)
    assert not mean.has(sp.Integral)
    assert evaluate_scalar(mean) == pytest.approx(integrate_with_scipy(integrand, law), rel=1e-6)


@pytest.mark.parametrize(
    ("integrand", "law"),
    [
        pytest.param("Phi(2*x)^4", stats.norm(), id="orthant in four dimensions"),
        pytest.param("Phi(x + 1)^2", stats.norm(), id="shifted orthant"),
        pytest.param("cos(x)*sqrt(x)*ind(x < 7/5)", stats.expon(), id="complex incomplete gamma"),
    ],
)
def test_unsupported_case_remains_an_integral(integrand, law):
    mean = symm.expectation(integrand, law, effort=0)
    assert mean.has(sp.Integral)
    assert evaluate_scalar(mean) == pytest.approx(integrate_with_scipy(integrand, law), rel=1e-6)


@pytest.mark.parametrize("integrand", ["x^(3/2)/(1 + x)^2", "x^(-7/3)*(5 - x)^(1/4)", "(1 + x^2)^(1/3)"])
def test_incomplete_beta_result_evaluates_and_prints_its_arguments(integrand):
    mean = symm.expectation(integrand, "Uniform(1, 4)")
    assert sp.lambdify((), mean)() == pytest.approx(integrate_with_scipy(integrand, stats.uniform(1, 3)))
    assert all(sp.latex(arg) in sp.latex(call) for call in mean.atoms(sp.Function) for arg in call.args)


def test_fractional_power_of_negative_base_is_rejected():
    form = LinearForm(origin=sp.S.Zero, scale=sp.S.One, sign=-1)
    assert form.compute_sign_power(sp.S(3)) == -1
    with pytest.raises(NoMatchingRule):
        form.compute_sign_power(sp.S.Half)
