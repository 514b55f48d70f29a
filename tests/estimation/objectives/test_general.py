import numpy as np
from scipy import optimize, special

import symm


def test_sufficient_statistics_give_weighted_gamma_sandwich():
    rng = np.random.default_rng(0)
    x, weights = rng.gamma(3, 2, 30_000), rng.uniform(0.5, 2, 30_000)  # more than one block of rows
    mean, mean_log = np.average([x, np.log(x)], axis=1, weights=weights)
    a = optimize.brentq(lambda a: np.log(a / mean) - special.psi(a) + mean_log, 1, 10)
    t = mean / a
    scores = weights / weights.sum() * np.array([special.psi(a) - np.log(x / t), a / t - x / t**2])
    bread = np.linalg.inv([[special.polygamma(1, a), 1 / t], [1 / t, a / t**2]])

    result = symm.fit(symm.likelihood("x ~ Gamma(a, t)"), x, weights=weights)
    np.testing.assert_allclose(result.estimate, [a, t], rtol=1e-8)
    np.testing.assert_allclose(result.covariance, bread @ scores @ scores.T @ bread, rtol=1e-6)
