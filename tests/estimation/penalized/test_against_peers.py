"""Penalised fits against scikit-learn, SciPy and exhaustive search."""

import itertools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pytest
from scipy import optimize
from sklearn.linear_model import ElasticNet, Lasso, LogisticRegression, QuantileRegressor, Ridge

import symm

RESIDUAL = "(y - a - dot(x, beta))"
SQUARED_LOSS = f"{RESIDUAL}^2"
PEER_OPTIONS = {"tol": 1e-13, "max_iter": 10**6}


class RegressionCase(NamedTuple):
    loss: str
    penalty: str
    create_peer: Callable  # of the number of rows
    compute_objective: Callable  # of the residuals and the coefficients


REGRESSION_CASES = {
    "lasso": RegressionCase(
        f"{SQUARED_LOSS}/2",
        "0.1*norm(beta, 1)",
        lambda row_count: Lasso(0.1, **PEER_OPTIONS),
        lambda residuals, beta: (residuals**2).mean() / 2 + 0.1 * abs(beta).sum(),
    ),
    "ridge": RegressionCase(
        SQUARED_LOSS,
        "dot(beta, beta)/100",
        lambda row_count: Ridge(row_count / 100),
        lambda residuals, beta: (residuals**2).mean() + beta @ beta / 100,
    ),
    "elastic_net": RegressionCase(
        SQUARED_LOSS,
        "sum(abs(beta))/5 + beta^2/10",
        lambda row_count: ElasticNet(0.2, **PEER_OPTIONS),
        lambda residuals, beta: (residuals**2).mean() + abs(beta).sum() / 5 + beta @ beta / 10,
    ),
    "quantile": RegressionCase(
        f"{RESIDUAL}*(0.3 - ind({RESIDUAL} < 0))",
        "0.05*abs(beta)",
        lambda row_count: QuantileRegressor(quantile=0.3, alpha=0.05),
        lambda residuals, beta: (residuals * (0.3 - (residuals < 0))).mean() + 0.05 * abs(beta).sum(),
    ),
}


def generate_regression_data(row_count, column_count, seed=0):
    """Return a design with correlated columns, and a response that depends on the first three."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(row_count, column_count)) + 2 * rng.normal(size=(row_count, 1))
    return x, x[:, :3] @ [1, 2, -3] + 5 + rng.standard_t(3, row_count)


def fit_regression(loss, x, y, penalty):
    return symm.fit(loss, {"x": x, "y": y}, "a, beta", penalty=penalty)


@pytest.mark.parametrize("shape", [(100, 20), (40, 150)], ids=str)
@pytest.mark.parametrize("case", REGRESSION_CASES.values(), ids=REGRESSION_CASES)
def test_regression_matches_scikit_learn(case, shape):
    x, y = generate_regression_data(*shape)
    peer = case.create_peer(len(y)).fit(x, y)
    result = fit_regression(case.loss, x, y, case.penalty)
    assert result.objective == pytest.approx(case.compute_objective(y - peer.predict(x), peer.coef_), abs=1e-8)
    assert result.gap < 1e-8
    assert np.count_nonzero(result.estimate[1:]) == (abs(peer.coef_) > 1e-9).sum()
    with pytest.raises(symm.ModelError, match="no standard errors"):
        result.confint()


def test_logistic_regression_matches_scikit_learn():
    x, y = generate_regression_data(200, 10)
    labels = y > 5
    peer = LogisticRegression(alpha=len(y) / 50, l1_ratio=1, solver="newton-cd", fit_intercept=False, tol=1e-12)
    loss = "log(1 + exp(dot(x, beta))) - y*dot(x, beta)"
    result = symm.fit(loss, {"x": x, "y": labels}, "beta", penalty="abs(beta)/50")
    np.testing.assert_allclose(result.estimate, peer.fit(x, labels).coef_[0], atol=1e-6)


def test_huber_regression_matches_bound_constrained_minimization():
    x, y = generate_regression_data(200, 10)

    def compute_objective_and_gradient(params):
        """Evaluate at the intercept, the positive parts of beta and its negative parts, in which |beta| is linear."""
        positive_parts, negative_parts = params[1:].reshape(2, -1)
        residuals = y - params[0] - x @ (positive_parts - negative_parts)
        objective = (residuals**2 - np.maximum(abs(residuals) - 1, 0) ** 2).mean() + params[1:].sum() / 10
        scores = -2 * np.clip(residuals, -1, 1) / len(y)
        return objective, np.r_[scores.sum(), 0.1 + scores @ x, 0.1 - scores @ x]

    bounds = [(None, None)] + [(0, None)] * 20
    peer = optimize.minimize(compute_objective_and_gradient, np.zeros(21), jac=True, bounds=bounds, tol=1e-15)
    result = fit_regression(f"{SQUARED_LOSS} - max(abs{RESIDUAL} - 1, 0)^2", x, y, "abs(beta)/10")
    assert result.objective == pytest.approx(peer.fun, abs=1e-8)


def compute_min_error(x, y, subset_size):
    """Return the smallest mean squared residual of a regression on an intercept and `subset_size` columns."""
    subsets = itertools.combinations(range(x.shape[1]), subset_size)
    designs = (np.c_[np.ones(len(y)), x[:, list(subset)]] for subset in subsets)
    return min(np.linalg.lstsq(design, y)[1][0] for design in designs) / len(y)


@pytest.mark.parametrize("seed", range(4))
def test_best_subset_matches_exhaustive_search(seed):
    x, y = generate_regression_data(25, 9, seed)
    sizes = np.arange(10)
    errors = np.array([compute_min_error(x, y, size) for size in sizes])
    penalized = fit_regression(SQUARED_LOSS, x, y, "ind(beta != 0)/20")
    constrained = fit_regression(SQUARED_LOSS, x, y, "norm(beta, 0) <= 5")
    assert penalized.objective == pytest.approx((errors + sizes / 20).min())
    assert constrained.objective == pytest.approx(errors[sizes <= 5].min())


def test_best_subset_of_many_columns_requires_a_size_bound():
    x, y = generate_regression_data(200, 60)
    result = fit_regression(SQUARED_LOSS, x, y, "norm(beta, 0) <= 3")
    np.testing.assert_array_equal(np.flatnonzero(result.estimate), [0, 1, 2, 3])
    with pytest.raises(symm.ModelError, match="30 columns"):
        fit_regression(SQUARED_LOSS, x, y, "ind(beta != 0)")
