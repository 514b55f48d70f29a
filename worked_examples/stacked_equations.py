"""The coefficient of variation, from two stacked equations and the delta method."""

import symm

moments = symm.derive(symm.equations(["x - m", "(x - m)^2 - v"]), "x ~ Gamma(a, t)", ["m", "v"])
coefficient_of_variation = moments.transform("sqrt(v)/m")
simulation = coefficient_of_variation.at(a=4, t=1).simulate(n=5000, reps=1000, seed=0)
print(coefficient_of_variation, simulation, sep="\n")
assert coefficient_of_variation.check(variance="(a + 1)/(2a^2)")
assert simulation.agrees
