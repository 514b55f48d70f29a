"""Fits and simulations whose criterion has a term without data, or needs a start value."""

import numpy as np
import pytest

import symm


@pytest.mark.parametrize(("penalty", "expected"), [("4*ind(theta != 0)", 0), ("4*abs(theta)", 0), ("abs(theta)", 0.5)])
def test_fit_accepts_penalty_inside_loss(penalty, expected):
    assert symm.fit(f"(x - theta)^2 + {penalty}", [0, 1, 2]).estimate == pytest.approx([expected])


@pytest.mark.parametrize("unit", [1, 1e5])
def test_michaelis_menten_fit_needs_no_start_value(unit):
    """Use Treloar's treated Puromycin data, and the estimates of Bates and Watts."""
    concentration = unit * np.repeat([0.02, 0.06, 0.11, 0.22, 0.56, 1.1], 2)
    rate = [76, 47, 97, 107, 123, 139, 159, 152, 191, 201, 207, 200]
    result = symm.fit("(y - V*x/(K + x))^2", {"x": concentration, "y": rate}, "V K")
    assert result.estimate == pytest.approx([212.68, 0.06412 * unit], rel=1e-4)


def test_simulation_solves_equations_without_data():
    criterion = symm.equations(["x - m", "(x - m)^2 - v", "sqrt(v) - t", "log(v) - w"])
    simulation = symm.derive(criterion, "Exponential(3/2)", "m v t w", assume="v > 0").simulate(4000, 400, seed=2)
    assert simulation.agrees
    assert not simulation.failed
