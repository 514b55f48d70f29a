import numpy as np

import symm


def test_intervals_cover_under_heteroscedasticity():
    model = "x ~ Uniform(-1, 1); e ~ Normal(0, 1); y = 1 + x + (1/5 + 2*x^2)*e"
    simulation = symm.derive("abs(y - a - b*x)", model, "a, b").simulate(2000, 1000, seed=0)
    assert (np.abs(simulation.coverage - 0.95) < 3 * (0.95 * 0.05 / 1000) ** 0.5).all()
