import pytest

import symm


@pytest.mark.parametrize(
    ("model", "mean", "variance"),
    [
        ("Density(2*x, 0, 1)", 2 / 3, 1 / 18),
        ("Mass(x/6, 1, 3)", 7 / 3, 5 / 9),
        ("Mixture((1/2, Normal(0, 1)), (1/4, Normal(4, 1)), (1/4, Normal(8, 1)))", 3, 12),
    ],
)
def test_draws_have_moments_of_law(model, mean, variance):
    means = symm.derive("(x - theta)^2", model).simulate(10, 10_000, seed=0).estimates
    assert means.mean() == pytest.approx(mean, abs=4 * (variance / 100_000) ** 0.5)
    assert 10 * means.var() == pytest.approx(variance, rel=0.05)


def test_simulation_rejects_conditional_density():
    derivation = symm.derive("(y - theta)^2", "x ~ Uniform(1, 2); y ~ Density(x*exp(-x*y), 0, oo)")
    with pytest.raises(symm.ModelError, match="cannot draw from a Density that depends on other variables"):
        derivation.simulate(10, 10)
