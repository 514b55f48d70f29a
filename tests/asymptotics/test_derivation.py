import numpy as np
import pytest
import sympy as sp
import sympy.stats
from scipy import stats
from support import assert_same_formula

import symm
from symm import derive, losses

MEDIAN = "abs(x - theta)"


def test_returns_results_in_user_symbols():
    x, theta = sp.symbols("x theta", real=True)
    sigma = sp.Symbol("sigma", positive=True)
    assert derive(sp.Abs(x - theta), sympy.stats.Normal("X", 0, sigma), theta).variance == sp.pi * sigma**2 / 2


@pytest.mark.parametrize(
    "model",
    [
        "N(theta, 2^2)",
        "e ~ Normal(0, 1); x = 3 + 2*e",
        "Normal(0, var=4)",
        stats.norm(1, 2),
        "Density(exp(-x^2/8)/sqrt(8*pi), -oo, oo)",
    ],
)
def test_accepts_equivalent_model_notations(model):
    assert derive(MEDIAN, model).variance == 2 * sp.pi


def test_records_assumption_and_checks_it_at_given_constants():
    mean = derive(losses.squared(), "StudentT(nu)")
    assert "nu > 2" in str(mean.assumptions)
    assert mean.at(nu=4).variance == 2
    with pytest.raises(symm.IrregularError, match="infinite-variance"):
        mean.at(nu=2)
    np.testing.assert_allclose(mean.lambdify("variance")(nu=[1, 3]), [np.nan, 3])


def test_substitutes_moments_of_unspecified_law():
    assert_same_formula(derive(losses.squared(), "F").transform("theta^2").at(sigma=2).variance, "16*mu^2")


@pytest.mark.parametrize(
    ("loss", "model", "pattern"),
    [
        ("sqr(x - theta)", "Normal(0, 1)", "sqrt"),
        (MEDIAN, "Norml(0, 1)", "Normal"),
        (MEDIAN, "N(0, 2)", "ambiguous"),
        (MEDIAN, "Normal(0, -1)", "positive"),
        (MEDIAN, "Density(x, 0, 1)", "not 1"),
        ("abs(y - theta)", "Normal(0, 1)", "same names"),
        ("abs(x - m)", "Normal(0, 1)", "params"),
        ("9^9^9^9*(x - theta)^2", "Normal(0, 1)", "too large"),
        ("abs(" * 3000 + "x - theta" + ")" * 3000, "Normal(0, 1)", "nested"),
    ],
    ids=lambda text: text[:30],
)
def test_names_cause_of_invalid_problem(loss, model, pattern):
    with pytest.raises(symm.SymmError, match=pattern):
        derive(loss, model)
