"""Lemmas 3.2, 3.3, 4.1, 5.5 and 6.1 of van de Geer's Part 2, by simulation."""

import numpy as np

import symm
from symm import penalties, rates

REPLICATE_COUNT = 4000
n = 256

rng = np.random.default_rng(0)
hard_rule = symm.threshold(penalties.hard())
soft_rule = symm.threshold(penalties.soft())
print(hard_rule, soft_rule, sep="\n")

# Hard thresholding of a signal on the unit sphere of ℓᵣ keeps few coefficients, and has a small error.
for r, lam in [(0.5, 0.01), (1, 0.05), (1.5, 0.1)]:
    signals = rng.standard_cauchy((REPLICATE_COUNT, n)) ** 3
    signals /= (np.abs(signals) ** r).sum(axis=1, keepdims=True) ** (1 / r)
    thresholded = hard_rule(signals, lam=lam)
    max_nonzero_count = np.count_nonzero(thresholded, axis=1).max()
    max_error = ((thresholded - signals) ** 2).sum(axis=1).max()
    count_bound = lam**-r
    error_bound = lam ** (2 - r)
    print(
        f"Lemmas 3.2 and 3.3, r = {r}: {max_nonzero_count} ≤ {count_bound:.1f} and {max_error:.4f} ≤ {error_bound:.4f}"
    )
    assert max_nonzero_count <= count_bound
    assert max_error <= error_bound

# The tail bound for the largest of n normal variables.
noise = rng.standard_normal((REPLICATE_COUNT, n))
for level in (4, np.sqrt(6 * np.log(n))):
    exceedance_frequency = (np.abs(noise).max(axis=1) > level).mean()
    tail_bound = float(rates.maximal("Normal(0, 1)", level, n).bound)
    print(f"Lemma 4.1, at the level {level:.2f}: {exceedance_frequency:.4f} ≤ {tail_bound:.2g}")
    assert exceedance_frequency <= tail_bound

# The oracle inequality for soft thresholding holds on the event that all noise is below the threshold.
theta = 1 / np.arange(1, n + 1) ** 1.5
observations = theta + noise / np.sqrt(n)
dimensions = range(8)
approximation_errors = [float(theta[dimension:] @ theta[dimension:]) for dimension in dimensions]
inequality = rates.soft_threshold_bound(approximation_errors, dimensions, n=n, sigma=1, delta=1)
lam = float(inequality.threshold)
is_in_event = np.abs(observations - theta).max(axis=1) <= lam
soft_errors = ((soft_rule(observations, lam=lam) - theta) ** 2).sum(axis=1)
max_error = soft_errors[is_in_event].max()
print(
    f"Lemma 5.5: {max_error:.3f} ≤ {float(inequality.bound):.3f} on a share {is_in_event.mean():.3f} of the draws; "
    f"its probability is {float(inequality.probability):.3f}"
)
assert max_error <= inequality.bound
assert abs(is_in_event.mean() - inequality.probability) < 0.03

# The oracle keeps the coefficients whose square exceeds the noise variance 1/n.
oracle_errors = ((np.where(theta**2 > 1 / n, observations, 0) - theta) ** 2).sum(axis=1)
simulated_risk = oracle_errors.mean()
exact_risk = symm.sequence(np.sqrt(n) * theta, "identity", sigma=1).oracle_risk
print(f"Lemma 6.1: the oracle's simulated risk is {simulated_risk:.4f}, and the formula gives {exact_risk:.4f}")
assert abs(simulated_risk - exact_risk) < 4 * oracle_errors.std() / np.sqrt(REPLICATE_COUNT)
