"""The penalised log-linear density estimator."""

import numpy as np
import pytest
from scipy import integrate

import symm

SAMPLE = np.random.default_rng(0).beta(2, 5, 400)
LAM = 0.05


@pytest.fixture(scope="module")
def density():
    return symm.density(SAMPLE, 2, lam=LAM)


def evaluate_cosine(x, frequency):
    return 2**0.5 * np.cos(np.pi * frequency * x)


def test_density_integrates_to_one_on_its_interval(density):
    assert integrate.quad(density, 0, 1)[0] == pytest.approx(1)
    np.testing.assert_array_equal(density([-0.1, 1.1]), 0)


def test_moment_differs_from_the_sample_moment_by_lam(density):
    moment, _ = integrate.quad(lambda x: density(x) * evaluate_cosine(x, 1), 0, 1)
    assert evaluate_cosine(SAMPLE, 1).mean() - moment == pytest.approx(LAM)


def test_objective_is_the_penalized_negative_log_likelihood(density):
    def evaluate_series(x):
        return density.coefficients @ [evaluate_cosine(x, 1), evaluate_cosine(x, 2)]

    normalizer, _ = integrate.quad(lambda x: np.exp(evaluate_series(x)), 0, 1)
    expected = np.log(normalizer) - evaluate_series(SAMPLE).mean() + LAM * abs(density.coefficients).sum()
    assert density.objective == pytest.approx(expected, abs=1e-9)


def test_fit_of_the_explicit_loss_has_the_same_minimum(density):
    template = "sqrt(2)*(a*cos(pi*{0}) + b*cos(2*pi*{0}))"
    loss = f"log(Integral(exp({template.format('u')}), (u, 0, 1))) - {template.format('x')}"
    result = symm.fit(loss, SAMPLE, "a, b", penalty=f"{LAM}*(abs(a) + abs(b))")
    assert result.objective == pytest.approx(density.objective, abs=1e-9)


def test_unbounded_likelihood_is_rejected():
    with pytest.raises(symm.ConvergenceError, match="too peaked"):
        symm.density([0.5, 0.5], 2, lam=0)
