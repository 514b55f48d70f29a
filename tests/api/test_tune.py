"""`tune`, `crossover` and `plot_efficiency`, against published values."""

import numpy as np
import pytest

import symm
from symm import derive, losses

NORMAL = "Normal(0, 1)"
CONTAMINATED_NORMAL = "Mixture((1 - eps, Normal(0, 1)), (eps, Normal(0, 3)))"
MEAN = losses.squared()
MEDIAN = losses.absolute()
HUBER = losses.huber("k")


@pytest.mark.parametrize(("between", "expected"), [(None, [0.00175, 0.5235]), ((0.1, 1), [0.5235])])
def test_crossover_finds_all_roots_in_the_interval(between, expected):
    mean_deviation, standard_deviation = (
        derive(symm.equations(psi), CONTAMINATED_NORMAL, assume="theta > 0")
        for psi in ("abs(x) - theta", "x^2 - theta^2")
    )
    roots = symm.crossover(mean_deviation, standard_deviation, "eps", standardize=True, between=between)
    assert roots == pytest.approx(expected, rel=3e-3)


def test_tune_derives_again_for_an_implicit_limit():
    # θ₀ solves θ + kθ⁵ = 1, and the standardised efficiency relative to the mean is (θ₀ + 5kθ₀⁵)² = (5 − 4θ₀)².
    derivation = derive(symm.equations("x - theta - k*theta^5"), "Exponential(1)", assume="k > 0")
    theta0 = 3 / 4
    k = symm.tune(derivation, "k", efficiency=4, reference=MEAN, standardize=True)
    assert k == pytest.approx((1 - theta0) / theta0**5)


def test_plot_shows_the_efficiency_curve():
    figure = symm.plot_efficiency(derive(HUBER, NORMAL), derive(MEAN, NORMAL), "k", (0, 3))
    assert np.interp(1.345, *figure.axes[0].lines[0].get_data()) == pytest.approx(0.95, abs=1e-4)


@pytest.mark.parametrize(
    ("criterion", "model", "constant", "level", "message"),
    [
        (HUBER, NORMAL, "k", 0.5, "ranges from 0.63"),
        (HUBER, NORMAL, "k", -1, "`efficiency` must be a positive number"),
        (HUBER, NORMAL, "q", 0.9, "`q` is not a constant of either derivation. They have k"),
        (HUBER, "Normal(0, s)", "k", 0.9, "depends on s as well as on k"),
        (HUBER, "F(symmetric=0, sd=1)", "k", 0.9, "unspecified law"),
        (MEDIAN, CONTAMINATED_NORMAL, "eps", 1, r"at eps = 0\.1\d+ and 0\.8\d+"),
        (MEAN, "Normal(m, 1)", "m", 1, "is 1 for all values of m"),
    ],
)
def test_tune_rejects_problems_without_a_unique_root(criterion, model, constant, level, message):
    with pytest.raises(symm.ModelError, match=message):
        symm.tune(derive(criterion, model), constant, efficiency=level, reference=MEAN)
