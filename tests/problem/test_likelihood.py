"""Densities and likelihoods of models."""

import pytest
import sympy as sp
from scipy import stats
from support import assert_same_formula, evaluate_scalar

import symm
from symm._algebra.facts import Facts
from symm._notation.reader import Reader
from symm._problem.likelihood import build_marginal_density
from symm._problem.model_input import read_model

x = sp.Symbol("x")


@pytest.mark.parametrize(
    ("text", "reference_density"),
    [
        ("Weibull(2, 3)", stats.weibull_min(3, scale=2).pdf),
        ("e ~ Exponential(1); x = 2 - 3*e", lambda t: stats.expon.pdf(2 - t, scale=3)),
        ("a = 1; b = 2*a; e ~ Normal(0, 1); x = b + e", stats.norm(2).pdf),
        ("1/4 Uniform(0, 1) + 3/4 Exponential(1)", lambda t: (stats.uniform.pdf(t) + 3 * stats.expon.pdf(t)) / 4),
    ],
)
def test_density_matches_scipy(text, reference_density):
    density = build_marginal_density(read_model(text, Reader()), x, Facts())
    for point in (-1, 0.5, 3):
        assert evaluate_scalar(density, x=point) == pytest.approx(reference_density(point))


def test_marginal_density_requires_one_random_variable():
    model = read_model("u ~ Uniform(0, 1); x ~ Normal(u, 1)", Reader())
    with pytest.raises(symm.ModelError, match="no density in closed form"):
        build_marginal_density(model, x, Facts())


def test_likelihood_includes_jacobian_of_scale():
    derivation = symm.derive(symm.likelihood("e ~ Normal(0, 1); x = s*e"))
    assert_same_formula(derivation.variance, "s^2/2", point_count=3)


@pytest.mark.parametrize(
    ("family", "error_type", "message"),
    [
        ("x ~ Uniform(0, b)", symm.IrregularError, "support-depends-on-parameter"),
        ("x ~ F(mean=m)", symm.ModelError, "F is unspecified"),
        ("e ~ Normal(m, 1); x = e^2", symm.ModelError, "must be invertible"),
        ("e ~ Normal(m, 1); y ~ Normal(e, 1); x = 2*e", symm.ModelError, "integral over e"),
    ],
)
def test_family_without_regular_likelihood_is_rejected(family, error_type, message):
    with pytest.raises(error_type, match=message):
        symm.derive(symm.likelihood(family))


def test_likelihood_substitutes_chained_definitions():
    family = symm.likelihood("a = 2*t; b = a + t; e ~ N(0, 1); x = b + e")  # x ~ N(3t, 1)
    assert symm.derive(family).fisher_information == 9
