"""Averaging an unbiased estimator over all orders of the sample lowers its variance (Rinaldo, section 24.2)."""

import numpy as np

import symm

MODEL = "x ~ Exponential(1)"
PAIR_MODEL = "x1 ~ Exponential(1); x2 ~ Exponential(1)"
KERNEL = "x1^2 - x1*x2"
SAMPLE_SIZE = 10
REPLICATE_COUNT = 5000

statistic = symm.u_statistic(KERNEL)

print("The kernel", KERNEL, "has the mean", symm.expectation(KERNEL, PAIR_MODEL), "which is the variance of x.")
print("Its variance:", symm.expectation(f"({KERNEL} - 1)^2", PAIR_MODEL))
print("Symmetrised, it is", statistic.projection(MODEL, 2), "with the variance", statistic.zeta(MODEL)[1])
print("Averaged over all pairs of n observations:", statistic.exact_variance(MODEL))

exact_variance = statistic.exact_variance(MODEL, SAMPLE_SIZE)
samples = np.random.default_rng(0).exponential(size=(REPLICATE_COUNT, SAMPLE_SIZE))
simulated_variance = np.var([statistic.fit(sample).estimate[0] for sample in samples])
print(
    f"At n = {SAMPLE_SIZE} that is {exact_variance} = {float(exact_variance):.3f}; "
    f"a simulation gives {simulated_variance:.3f}."
)
assert abs(simulated_variance / exact_variance - 1) < 0.15
