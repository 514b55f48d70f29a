"""Argument validation in `derive` and in the methods of `Derivation`."""

from functools import cache

import numpy as np
import pytest
import sympy as sp

import symm


@cache
def derive_mean(model="Normal(mu, sigma)"):
    return symm.derive("(x - theta)^2", model)


def derive_regression(covariate_law):
    model = f"x ~ {covariate_law}; e ~ Normal(0, 1); y = dot(x, beta0) + e"
    return symm.derive("(y - dot(x, beta))^2", model, "beta")


INVALID_CALLS = {
    "`effort` must be a finite number": lambda: symm.derive("(x - theta)^2", "Normal(0, 1)", effort=-1),
    "`psi` is empty": lambda: symm.equations([]),
    "no Fisher information": lambda: derive_mean("Laplace(0, 1)").fisher_information,
    "no exact variance": lambda: symm.derive(symm.u_statistic("x1*x2"), "N(1, 1)").transform("exp(theta)").zeta,
    "Did you mean `sigma`": lambda: derive_mean().at(sigm=1),
    "must be a finite real constant, not oo": lambda: derive_mean().at(sigma="oo"),
    "must be a finite real constant, not x": lambda: derive_mean().at(sigma="x"),
    "function of the parameters theta": lambda: derive_mean().transform("x*theta"),
    "needs a given dimension": lambda: derive_regression("G(dim=d)").transform("beta"),
    "no quantity 'varience'": lambda: derive_mean().latex("varience"),
    "`tau` is not a symbol": lambda: derive_mean().latex(names={"tau": "t"}),
    "Give a claim": lambda: derive_mean().check(),
    "has no numeric value": lambda: symm.derive("abs(x - theta)", "F").lambdify(),
    "Give values for sigma": lambda: derive_mean().lambdify()(mu=1),
    "criterion in one variable": lambda: symm.derive("(y - theta*x)^2", "x ~ N(0, 1); y ~ N(x, 1)").plot(),
    "`n` must be an integer from 2": lambda: derive_mean("Normal(0, 1)").simulate(n=2.5),
    "`seed` must be an integer from 0": lambda: derive_mean("Normal(0, 1)").simulate(seed=-1),
}


@pytest.mark.parametrize("message", INVALID_CALLS)
def test_invalid_call_names_its_cause(message):
    with pytest.raises(symm.ModelError, match=message):
        INVALID_CALLS[message]()


def test_at_takes_sequence_for_vector():
    assert list(derive_regression("Normal(0, 1, dim=2)").at(beta0=[1, 3]).theta0) == [1, 3]


def test_latex_wraps_one_quantity_in_document():
    lines = derive_mean().latex("variance", document=True).splitlines()
    assert lines[-3:] == [r"\begin{document}", r"\[ \sigma^{2} \]", r"\end{document}"]


def test_lambdify_solves_implicit_theta0_for_each_constant():
    theta0 = symm.derive(symm.losses.expectile("tau"), "Exponential(1)").lambdify("theta0")(tau=[0.3, 0.8])
    # The τ-expectile m of Exponential(1) solves τ·exp(−m) = (1 − τ)(m − 1 + exp(−m)).
    expected = [1 + float(sp.LambertW((2 * tau - 1) / (1 - tau) / np.e)) for tau in (0.3, 0.8)]
    np.testing.assert_allclose(theta0, expected, rtol=1e-10)


def test_plot_shows_influence_function_of_l_statistic():
    (panel, *_) = symm.derive(symm.trimmed_mean(0.25), "Uniform(0, 1)").plot().axes
    x, influence = panel.lines[-1].get_data()
    np.testing.assert_allclose(influence, 2 * np.clip(x - 0.5, -0.25, 0.25), atol=1e-12)
