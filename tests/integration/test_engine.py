"""Expectations under each family, and over several variables."""

import numpy as np
import pytest
from scipy import stats
from support import assert_same_formula, evaluate_scalar

import symm
from symm._distributions.families import FAMILIES

DISCRETE_SHAPES = {"bernoulli": (0.25,), "binom": (7, 0.25), "geom": (0.25,), "nbinom": (3, 0.25)}


def create_frozen_law(family_name):
    distribution = getattr(stats, FAMILIES[family_name].scipy[0])
    shapes = DISCRETE_SHAPES.get(distribution.name, (3.5, 2.5)[: distribution.numargs])
    if isinstance(distribution, stats.rv_discrete):
        return distribution(*shapes)
    return distribution(*shapes, loc=0.5, scale=1.5)


@pytest.mark.parametrize("family_name", [name for name, family in FAMILIES.items() if family.scipy])
def test_family_agrees_with_scipy_and_with_its_sampler(family_name):
    law = create_frozen_law(family_name)
    threshold = float(np.round(law.ppf(0.4), 1)) + 0.05
    indicator = f"ind(x < {threshold:.2f})"
    assert evaluate_scalar(symm.expectation(indicator, law)) == pytest.approx(law.cdf(threshold))
    assert symm.derive(f"({indicator} - theta)^2", law).simulate(200, 400, seed=1).agrees
    if np.isfinite(law.var()):
        assert evaluate_scalar(symm.expectation("x^2", law)) == pytest.approx(law.moment(2))


@pytest.mark.parametrize(
    ("expr", "model", "expected"),
    [
        ("x*y", "x ~ Normal(0, 1); y ~ Normal(x, 1)", "1"),
        ("y", "x ~ Normal(0, 1); y ~ Poisson(exp(x))", "exp(1/2)"),
        ("exp(y/2)", "x ~ Uniform(1, 2); y ~ Exponential(x)", "1 + log(3)/2"),
    ],
)
def test_dependent_variables_are_integrated_conditionally(expr, model, expected):
    assert_same_formula(symm.expectation(expr, model), expected)


@pytest.mark.parametrize(
    ("expr", "expected"),
    [("abs(x + 2*y)", "sqrt(10/pi)"), ("x*Phi(x + 2*y)", "1/sqrt(12*pi)"), ("abs(x + y)*abs(x - y)", "4/pi")],
)
def test_linear_forms_of_normal_variables_have_closed_form(expr, expected):
    assert_same_formula(symm.expectation(expr, "x ~ Normal(0, 1); y ~ Normal(0, 1)", effort=0), expected)


@pytest.mark.parametrize("rate_law", ["Exponential(1)", "Uniform(1/2, 2)"])
def test_inner_integral_must_converge_on_entire_support(rate_law):
    with pytest.raises(symm.IrregularError, match="diverges in a tail"):
        symm.expectation("exp(y)", f"x ~ {rate_law}; y ~ Exponential(x)")


def test_divergence_on_part_of_outer_support_is_refused():
    # E[y^(3/2) | x] = x/(x − 3/2) exists only for x > 3/2.
    with pytest.raises(symm.IrregularError, match="does not exist"):
        symm.expectation("y^(3/2)", "x ~ Uniform(1, 2); y ~ Pareto(1, x)")
