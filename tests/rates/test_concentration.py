"""Chernoff bounds, against numeric minima of known cumulant generating functions."""

import numpy as np
import pytest
import sympy as sp
from scipy import optimize, stats
from support import evaluate_scalar

import symm
from symm import rates


@pytest.mark.parametrize(
    ("model", "law", "cumulant_function", "level"),
    [
        ("Normal(1, 2)", stats.norm(1, 2), lambda t: t + 2 * t**2, 4),
        ("Poisson(3)", stats.poisson(3), lambda t: 3 * np.expm1(t), 6),
        ("Binomial(10, 1/4)", stats.binom(10, 0.25), lambda t: 10 * np.log(0.75 + np.exp(t) / 4), 5),
        ("Gamma(3, 1/4)", stats.gamma(3, scale=0.25), lambda t: -3 * np.log1p(-t / 4), 2),
        ("Uniform(-1, 1)", stats.uniform(-1, 2), lambda t: np.log(np.sinh(t) / t), 0.5),
    ],
)
def test_chernoff_matches_numeric_minimum(model, law, cumulant_function, level):
    minimum = optimize.minimize_scalar(lambda t: cumulant_function(t) - level * t, bounds=(1e-6, 3.99)).fun
    bound = evaluate_scalar(rates.chernoff(model, level).bound)
    assert bound == pytest.approx(np.exp(minimum))
    assert bound > law.sf(level - 1e-9)


@pytest.mark.parametrize(("level", "expected"), [(0, 1), (1, sp.Rational(1, 3)), (2, 0)])
def test_chernoff_is_exact_at_and_beyond_the_support_endpoints(level, expected):
    assert rates.chernoff("Bernoulli(1/3)", level).bound == expected


def test_chernoff_assumes_a_level_inside_the_support():
    assert (sp.Symbol("a") < 1) in rates.chernoff("Bernoulli(1/3)").assumptions


def test_maximal_adds_both_tails():
    assert rates.maximal("Normal(0, 1)", "sqrt(6*log(n))").bound == 2 / sp.Symbol("n") ** 2


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        ("StudentT(5)", {}, "heavier than any exponential"),
        ("Uniform(-1, 1)", {}, "at the level a has no closed form"),
        ("Normal(0, 1)", {"of": "min(x^2, 1)"}, "splits into cases"),
        ("F", {}, "requires a named law"),
        ("Normal(0, 1)", {"of": "c"}, "`of` must depend on"),
        ("Normal(0, 1)", {"a": "x"}, "`a` must not depend on"),
    ],
)
def test_chernoff_rejects_unsupported_problems(model, options, message):
    with pytest.raises(symm.ModelError, match=message):
        rates.chernoff(model, **options)
