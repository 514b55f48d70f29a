"""The vectorised floating-point rules."""

import numpy as np
import pytest
import sympy as sp
from scipy import special

from symm._integration.fixed_quadrature import discretize_density, estimate_integral, estimate_sum
from symm._numerics.numpy_eval import QUADRATURE_STEP

z, a = sp.symbols("z a")


def test_integral_broadcasts_over_constants():
    shapes = np.array([0.5, 3, 100])
    point = {a: shapes, QUADRATURE_STEP: 1 / 24}
    value, _ = estimate_integral(z ** (a - 1) * sp.exp(-z), z, sp.S.Zero, sp.oo, point)
    assert value == pytest.approx(special.gamma(shapes))


def test_integral_of_nonreal_function_is_nan():
    value, _ = estimate_integral(sp.sqrt(z), z, sp.S(-2), sp.S(-1), {QUADRATURE_STEP: 1 / 8})
    assert np.isnan(value)


def test_sum_broadcasts_over_limits():
    value, magnitude = estimate_sum(z - 2, z, sp.S.Zero, a, {a: np.array([2.0, 5.0])})
    assert value.tolist() == [-3, 3]
    assert magnitude.tolist() == [3, 9]


@pytest.mark.parametrize(
    ("density", "is_discrete", "expected_mean"), [(2 * sp.exp(-2 * z), False, 0.5), (2 ** (-z - 1), True, 1)]
)
def test_discretization_preserves_mass_and_mean(density, is_discrete, expected_mean):
    points, masses = discretize_density(density, z, sp.S.Zero, sp.oo, is_discrete)
    assert (np.diff(points) >= 0).all()
    assert [masses.sum(), masses @ points] == pytest.approx([1, expected_mean])
