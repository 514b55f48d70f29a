"""Time penalised fits and the smoother against their peers. Arguments select benchmarks by a part of the name."""

from functools import partial

import numpy as np
from scipy.linalg import solveh_banded
from sklearn.linear_model import Lasso, LogisticRegression, QuantileRegressor
from timing import compare_with_peer, run_comparisons

import symm

COLUMN_CORRELATION = 0.5

rng = np.random.default_rng(2)


def generate_sparse_regression(row_count, column_count, nonzero_count):
    """Return a design whose columns are an AR(1) process, and a response that depends on `nonzero_count` of them."""
    x = rng.normal(size=(row_count, column_count))
    for column in range(1, column_count):
        x[:, column] = COLUMN_CORRELATION * x[:, column - 1] + (1 - COLUMN_CORRELATION**2) ** 0.5 * x[:, column]
    beta = np.zeros(column_count)
    beta[rng.choice(column_count, nonzero_count, replace=False)] = rng.normal(size=nonzero_count)
    return x, x @ beta + rng.standard_t(3, row_count)


def is_close(actual, expected, tolerance):
    return np.abs(actual - expected).max() < tolerance


def time_lasso(lam_fraction, target_ratio):
    """Time the lasso at `lam_fraction` times the smallest λ for which the estimate is 0."""
    x, y = generate_sparse_regression(2000, 5000, 50)
    lam = np.abs(y @ x).max() / len(y) * lam_fraction
    column_major_x = np.asfortranarray(x)  # the peer's fastest layout

    def run_symm():
        loss = "(y - dot(x, beta))^2/2"
        return symm.fit(loss, {"x": x, "y": y}, "beta", penalty="lam*abs(beta)", at={"lam": lam}).estimate

    def run_peer():
        return Lasso(lam, fit_intercept=False, tol=1e-8, copy_X=False).fit(column_major_x, y).coef_

    compare_with_peer(
        f"Lasso, 2000 × 5000, {np.count_nonzero(run_peer())} non-zero",
        run_symm,
        run_peer,
        peer_name="scikit-learn",
        target_ratio=target_ratio,
        is_equivalent=partial(is_close, tolerance=1e-5),
    )


def time_quantile_regression():
    x, y = generate_sparse_regression(2000, 200, 10)
    loss = "abs(y - a - dot(x, beta))/2"
    compare_with_peer(
        "ℓ₁ quantile regression, 2000 × 200",
        lambda: symm.fit(loss, {"x": x, "y": y}, "a, beta", penalty="0.02*abs(beta)").estimate[1:],
        lambda: QuantileRegressor(alpha=0.02).fit(x, y).coef_,
        peer_name="scikit-learn",
        target_ratio=10,
        is_equivalent=partial(is_close, tolerance=1e-6),
    )


def time_smoother(is_equally_spaced, target_ratio):
    n = 10**6
    lam = 0.01
    x = np.arange(1, n + 1) / n if is_equally_spaced else np.cumsum(rng.uniform(0.5, 1.5, n)) / n
    y = np.sin(6 * x) + rng.normal(size=n)

    def solve_normal_equations():
        difference_weights = n * lam**2 / (1 / n if is_equally_spaced else np.diff(x))
        bands = np.ones((2, n))
        bands[0, 1:] = -difference_weights
        bands[1, 1:] += difference_weights
        bands[1, :-1] += difference_weights
        return solveh_banded(bands, y)

    compare_with_peer(
        f"Smoother, n = 1,000,000, {'equal' if is_equally_spaced else 'unequal'} spacing",
        lambda: symm.smooth(y, lam, None if is_equally_spaced else x).values,
        solve_normal_equations,
        peer_name="SciPy",
        target_ratio=target_ratio,
        is_equivalent=partial(is_close, tolerance=1e-6),
    )


def time_logistic_regression():
    """Time a loss and a data size for which symm was not optimised."""
    x, y = generate_sparse_regression(5000, 300, 15)
    lam = 0.01
    loss = "log(1 + exp(dot(x, beta))) - y*dot(x, beta)"
    column_major_x = np.asfortranarray(x)  # the peer's fastest layout, for its fastest solver

    def run_peer():
        peer = LogisticRegression(alpha=lam * len(y), l1_ratio=1, solver="newton-cd", fit_intercept=False, tol=1e-8)
        return peer.fit(column_major_x, y > 0).coef_[0]

    compare_with_peer(
        "ℓ₁ logistic regression, 5000 × 300",
        lambda: symm.fit(loss, {"x": x, "y": y > 0}, "beta", penalty=f"{lam}*abs(beta)").estimate,
        run_peer,
        peer_name="scikit-learn",
        target_ratio=2,
        is_equivalent=partial(is_close, tolerance=1e-5),
    )


BENCHMARKS = frozendict(
    lasso_sparse=partial(time_lasso, lam_fraction=1 / 20, target_ratio=2),
    lasso_dense=partial(time_lasso, lam_fraction=1 / 100, target_ratio=1),
    quantile=time_quantile_regression,
    smoother_equal=partial(time_smoother, is_equally_spaced=True, target_ratio=2),
    smoother_unequal=partial(time_smoother, is_equally_spaced=False, target_ratio=1),
    untuned=time_logistic_regression,
)

if __name__ == "__main__":
    run_comparisons(BENCHMARKS)
