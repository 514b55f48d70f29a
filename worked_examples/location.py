"""The mean, the median and Huber's estimator (van de Geer, sections 5.4 and 5.5)."""

import sympy as sp

import symm

NORMAL = "Normal(mu, sigma)"
LAPLACE = "Laplace(mu, sd=sigma)"

mean = symm.derive("(x - theta)^2", NORMAL)
median = symm.derive("abs(x - theta)", NORMAL)
huber = symm.derive(symm.losses.huber("k"), NORMAL)

for estimator in (mean, median, huber.at(k=1.345)):
    simulation = estimator.at(mu=0, sigma=1).simulate(n=1000, reps=2000, seed=0)
    print(estimator, simulation, sep="\n", end="\n\n")
    assert simulation.agrees

print("The efficiency of the mean relative to the median")
print("  under the normal law:", symm.efficiency(mean, median))
print("  under the Laplace law:", symm.efficiency(mean.under(LAPLACE), median.under(LAPLACE)))

limiting_variance = sp.limit(huber.at(sigma=1).variance, sp.Symbol("k"), 0, "+")
print("Huber's variance as k tends to 0:", limiting_variance)
assert limiting_variance == median.at(sigma=1).variance
