"""Huber's estimator, the median and least absolute deviations under any F (van de Geer, sections 5.4 to 5.7)."""

import symm

huber = symm.derive(symm.losses.huber("k"), "x ~ F", assume="k > 0")
median = symm.derive("abs(x - theta)", "x ~ F")
lad = symm.derive(
    "abs(y - a - dot(x, beta))", "x ~ G(dim=d); e ~ F(median=0); y = a0 + dot(x, beta0) + e", ["a", "beta"]
)

# Each derivation under an unspecified law, and an instance of it that can be simulated.
cases = [
    (huber, huber.at(k=1.345).under("x ~ Gamma(2, 1)")),
    (median, median.under("x ~ Exponential(1)")),
    (lad, symm.derive("abs(y - a - b*x)", "x ~ Uniform(0, 1); e ~ Normal(0, 1); y = 1 + 2*x + e", ["a", "b"])),
]
for general_derivation, instance in cases:
    simulation = instance.simulate(n=1000, reps=600, seed=0)
    print(general_derivation, "Under a named law:", simulation, sep="\n", end="\n\n")
    assert simulation.agrees
