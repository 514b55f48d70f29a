"""Expectations under discrete laws."""

import numpy as np
import pytest
import sympy as sp
from scipy import stats
from support import assert_same_formula, evaluate_scalar, parse_reference

import symm
from symm._algebra.facts import Facts
from symm._integration.domain import NoMatchingRule
from symm._integration.summation import sum_in_closed_form


@pytest.mark.parametrize(
    ("expr", "model", "expected"),
    [
        ("x^3", "Poisson(p)", "p^3 + 3*p^2 + p"),
        ("x^2", "Geometric(p)", "(2 - p)/p^2"),
        ("x^2", "Binomial(n, p)", "n*p*(1 - p) + (n*p)^2"),
        ("abs(x - 1)", "Poisson(p)", "p - 1 + 2*exp(-p)"),
        ("x", "Mass(2^x/x!/(exp(2) - 1), 1, oo)", "2/(1 - exp(-2))"),
    ],
)
def test_hypergeometric_sum_has_closed_form(expr, model, expected):
    mean = symm.expectation(expr, model, effort=0)
    assert not mean.has(sp.Sum)
    assert_same_formula(mean, expected, ["p > 0", "p < 1"])


@pytest.mark.parametrize(
    ("expr", "model", "law"),
    [
        pytest.param("1/(x^2 + 1)", "Poisson(3)", stats.poisson(3), id="quadratic ratio"),
        pytest.param("ind(x > c)", "Poisson(3)", stats.poisson(3), id="symbolic breakpoint"),
        pytest.param("ind(x > 55)", "Poisson(50)", stats.poisson(50), id="distant breakpoint"),
        pytest.param("ind(x > cos(x))", "Poisson(3)", stats.poisson(3), id="unsolved breakpoint"),
        pytest.param("ind(x > 2)", "Binomial(n, 1/2)", stats.binom(9, 0.5), id="breakpoint in a symbolic range"),
    ],
)
def test_unsupported_sum_evaluates_numerically(expr, model, law):
    mean = symm.expectation(expr, model, effort=0)
    function = sp.lambdify(sp.symbols("x c"), parse_reference(expr))
    support = np.arange(200)
    assert mean.has(sp.Sum)
    assert evaluate_scalar(mean, c=2.5, n=9) == pytest.approx(law.pmf(support) @ function(support, 2.5))


@pytest.mark.parametrize(
    ("summand", "lower", "upper"),
    [
        pytest.param("2^(-z)", "c", "oo", id="symbolic lower limit"),
        pytest.param("2^(-z)", "0", "c", id="series that does not terminate"),
        pytest.param("z^500*2^(-z)", "0", "oo", id="degree above the limit"),
        pytest.param("gamma(z + 1)", "0", "oo", id="ratio without denominator"),
        pytest.param("1/gamma(z + 1/2)", "0", "oo", id="fractional shift"),
    ],
)
def test_sum_outside_rule_conditions_is_rejected(summand, lower, upper):
    summand, lower, upper = map(parse_reference, (summand, lower, upper))
    with pytest.raises(NoMatchingRule):
        sum_in_closed_form(summand, sp.Symbol("z"), lower, upper, Facts())
