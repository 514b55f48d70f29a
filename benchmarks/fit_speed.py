"""Time fits and simulations against their fastest Python peers. Arguments select benchmarks by a part of the name."""

import tracemalloc
from functools import partial

import numpy as np
import statsmodels.api as sm
from delicatessen import MEstimator
from delicatessen.estimating_equations import ee_mean_robust
from scipy import optimize, special, stats
from sklearn.linear_model import HuberRegressor
from statsmodels.robust import norms
from timing import compare_with_peer, measure_min_seconds, run_comparisons

import symm

HUBER_K = 1.345
HUBER_LOSS = symm.losses.huber(HUBER_K)
LOGISTIC_LOSS = "(x - theta) + 2*log(1 + exp(-(x - theta)))"
RESIDUAL = "(y - dot(x, beta))"
REPLICATE_COUNT = 10_000
REPLICATE_SIZE = 200

rng = np.random.default_rng(1)


def fit_with_standard_errors(*args):
    """Return the estimate and the standard errors, which `symm.fit` computes on demand."""
    result = symm.fit(*args)
    return result.estimate, result.stderr


def fit_with_delicatessen(psi, start):
    estimator = MEstimator(psi, init=start)
    estimator.estimate()
    return estimator.theta


def fit_pseudo_huber_with_scipy(x, y):
    start = np.zeros(x.shape[1])
    return optimize.least_squares(lambda beta: x @ beta - y, start, jac=lambda _: x, loss="soft_l1", ftol=1e-12).x


def has_close_estimate(result, peer_estimate, tolerance):
    estimate, _ = result
    return np.allclose(estimate, peer_estimate, rtol=tolerance, atol=tolerance)


def has_close_variance(simulation, peer_estimates):
    return abs(simulation.variance / (REPLICATE_SIZE * np.var(peer_estimates)) - 1) < 0.1


def generate_design(row_count, column_count):
    return np.column_stack([np.ones(row_count), rng.normal(size=(row_count, column_count - 1))])


def generate_regression_data(row_count=10**5, column_count=10):
    x = generate_design(row_count, column_count)
    return x, x.sum(axis=1) + rng.standard_t(3, row_count)


def time_huber_location(row_count):
    x = rng.standard_t(3, row_count)
    compare_with_peer(
        f"Huber location, n = {row_count:,}",
        lambda: fit_with_standard_errors(HUBER_LOSS, x),
        lambda: fit_with_delicatessen(lambda theta: ee_mean_robust(theta, x, k=HUBER_K, loss="huber"), [0.0]),
        peer_name="delicatessen",
        target_ratio=2,
        is_equivalent=partial(has_close_estimate, tolerance=1e-7),
    )


def time_logistic_location():
    x = rng.logistic(size=10**6)
    compare_with_peer(
        "Logistic location, n = 1,000,000",
        lambda: fit_with_standard_errors(LOGISTIC_LOSS, x),
        lambda: stats.logistic.fit(x, fscale=1)[0],
        peer_name="SciPy",
        target_ratio=2,
        is_equivalent=partial(has_close_estimate, tolerance=1e-6),
    )


def time_gamma_likelihood():
    x = rng.gamma(3, 2, 10**6)
    likelihood = symm.likelihood("Gamma(a, t)")

    def compute_psi(theta):
        shape, scale = theta
        return np.vstack([special.psi(shape) + np.log(scale) - np.log(x), shape / scale - x / scale**2])

    compare_with_peer(
        "Gamma MLE, n = 1,000,000",
        lambda: fit_with_standard_errors(likelihood, x),
        lambda: fit_with_delicatessen(compute_psi, [2.5, 2.5]),
        peer_name="delicatessen",
        target_ratio=8,
        is_equivalent=partial(has_close_estimate, tolerance=1e-6),
    )


def time_logistic_regression():
    x = generate_design(10**5, 10)
    y = (rng.random(len(x)) < special.expit(x @ np.linspace(-0.5, 0.5, 10))).astype(float)
    compare_with_peer(
        "Logistic regression, n = 100,000, p = 10",
        lambda: fit_with_standard_errors("log(1 + exp(dot(x, beta))) - y*dot(x, beta)", {"x": x, "y": y}, "beta"),
        lambda: sm.Logit(y, x).fit(disp=0, cov_type="HC0").params,
        peer_name="statsmodels",
        target_ratio=2.5,
        is_equivalent=partial(has_close_estimate, tolerance=1e-7),
    )


def time_huber_regression():
    x, y = generate_regression_data()
    loss = f"{RESIDUAL}^2 - max(abs{RESIDUAL} - {HUBER_K}, 0)^2"
    compare_with_peer(
        "Huber regression, n = 100,000, p = 10",
        lambda: fit_with_standard_errors(loss, {"x": x, "y": y}, "beta"),
        lambda: HuberRegressor(epsilon=HUBER_K, alpha=0, fit_intercept=False).fit(x, y).coef_,
        peer_name="scikit-learn",
        target_ratio=2.5,
        # The peer also fits a scale, so the estimates agree only statistically.
        is_equivalent=partial(has_close_estimate, tolerance=5e-3),
    )


def time_lad_regression():
    x, y = generate_regression_data()
    compare_with_peer(
        "LAD, n = 100,000, p = 10",
        lambda: fit_with_standard_errors(f"abs{RESIDUAL}", {"x": x, "y": y}, "beta"),
        lambda: sm.QuantReg(y, x).fit(0.5).params,
        peer_name="statsmodels",
        target_ratio=12,
        is_equivalent=partial(has_close_estimate, tolerance=1e-3),
    )


def time_simulation(name, derivation, draw_samples, fit_with_peer, *, peer_name, target_ratio):
    """Time `derivation.simulate` without its draws, against `fit_with_peer` on samples that are already drawn."""
    samples = draw_samples()
    compare_with_peer(
        f"{REPLICATE_COUNT:,} {name} fits, n = {REPLICATE_SIZE}",
        lambda: derivation.simulate(REPLICATE_SIZE, REPLICATE_COUNT, seed=0),
        lambda: fit_with_peer(samples),
        peer_name=peer_name,
        target_ratio=target_ratio,
        is_equivalent=has_close_variance,
        run_overhead=draw_samples,
    )


def time_huber_simulation():
    time_simulation(
        "Huber",
        symm.derive(HUBER_LOSS, "StudentT(3)"),
        lambda: rng.standard_t(3, (REPLICATE_COUNT, REPLICATE_SIZE)),
        lambda samples: norms.estimate_location(samples.T, 1.0, norms.HuberT(HUBER_K), tol=1e-9),
        peer_name="statsmodels",
        target_ratio=5,
    )


def time_logistic_simulation():
    time_simulation(
        "logistic",
        symm.derive(LOGISTIC_LOSS, "Logistic(0, 1)"),
        lambda: rng.logistic(size=(REPLICATE_COUNT, REPLICATE_SIZE)),
        lambda samples: [stats.logistic.fit(sample, fscale=1)[0] for sample in samples],
        peer_name="SciPy",
        target_ratio=20,
    )


def time_untuned_regressions():
    """Time two losses and a data size for which symm was not optimised."""
    x, y = generate_regression_data(30_000, 4)
    counts = rng.poisson(np.exp(x @ [1, 0.3, -0.2, 0.1])).astype(float)
    compare_with_peer(
        "Poisson regression, n = 30,000, p = 4",
        lambda: fit_with_standard_errors("exp(dot(x, beta)) - y*dot(x, beta)", {"x": x, "y": counts}, "beta"),
        lambda: sm.Poisson(counts, x).fit(disp=0, cov_type="HC0").params,
        peer_name="statsmodels",
        target_ratio=2,
        is_equivalent=partial(has_close_estimate, tolerance=1e-7),
    )
    compare_with_peer(
        "Pseudo-Huber regression, n = 30,000, p = 4",
        lambda: fit_with_standard_errors(f"sqrt(1 + {RESIDUAL}^2)", {"x": x, "y": y}, "beta"),
        lambda: fit_pseudo_huber_with_scipy(x, y),
        peer_name="SciPy",
        target_ratio=2,
        is_equivalent=partial(has_close_estimate, tolerance=1e-6),
    )


def measure_scaling():
    """Print how the time of a Huber fit grows from 10⁶ to 10⁷ rows, and its peak memory."""
    x = rng.standard_t(3, 10**7)
    small_seconds, large_seconds = measure_min_seconds(
        lambda: fit_with_standard_errors(HUBER_LOSS, x[: 10**6]), lambda: fit_with_standard_errors(HUBER_LOSS, x)
    )
    tracemalloc.start()
    fit_with_standard_errors(HUBER_LOSS, x)
    _, peak_bytes = tracemalloc.get_traced_memory()
    print(
        f"\nHuber at n = 10,000,000: {large_seconds / small_seconds:.1f} times the time of n = 1,000,000, "
        f"and {peak_bytes / x.nbytes:.2f} times the data's memory."
    )


BENCHMARKS = frozendict(
    huber_small=partial(time_huber_location, 1000),
    huber_large=partial(time_huber_location, 10**6),
    logistic_location=time_logistic_location,
    gamma=time_gamma_likelihood,
    logistic_regression=time_logistic_regression,
    huber_regression=time_huber_regression,
    lad=time_lad_regression,
    many_huber=time_huber_simulation,
    many_logistic=time_logistic_simulation,
    untuned=time_untuned_regressions,
    scaling=measure_scaling,
)

if __name__ == "__main__":
    run_comparisons(BENCHMARKS)
