"""The Poisson and logistic likelihoods (van de Geer, sections 5.1 and 5.5), and one that is misspecified."""

import symm

poisson = symm.derive(symm.likelihood("x ~ Poisson(theta)"))
logistic = symm.derive(symm.likelihood("x ~ Logistic(theta, 1)"))
misspecified = symm.derive(symm.likelihood("x ~ Exponential(lam)"), "x ~ Gamma(a, t)")

cases = [(poisson, {"theta": 2}), (logistic, {"theta": 0}), (misspecified, {"a": 3, "t": 1})]
for estimator, true_values in cases:
    simulation = estimator.at(true_values).simulate(n=2000, reps=1000, seed=0)
    print(estimator, simulation, sep="\n", end="\n\n")
    assert simulation.agrees

median = symm.derive("abs(x - theta)", "x ~ Logistic(theta, 1)")
print(f"Under the logistic law the variances are {logistic.variance} and, for the median, {median.variance}.")
print("The efficiency of the likelihood relative to the median:", symm.efficiency(logistic, median))
