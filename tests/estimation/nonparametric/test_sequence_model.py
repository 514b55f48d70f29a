"""The bases and the formulas of the sequence-space model."""

import numpy as np
import pytest

import symm


def build_cosine_matrix(n):
    angles = np.pi * np.outer(np.arange(n) + 0.5, np.arange(1, n)) / n
    return np.c_[np.ones(n), 2**0.5 * np.cos(angles)]


def build_fourier_matrix(n):
    angles = 2 * np.pi * np.arange(n) / n
    columns = [function(frequency * angles) for frequency in range(1, n) for function in (np.cos, np.sin)]
    matrix = np.column_stack([np.ones(n), *columns[: n - 1]])
    return matrix / np.sqrt((matrix**2).mean(axis=0))


@pytest.mark.parametrize("n", [1, 2, 7, 8])
@pytest.mark.parametrize(
    ("basis", "build_matrix"), [("cosine", build_cosine_matrix), ("fourier", build_fourier_matrix)]
)
def test_coefficients_are_empirical_inner_products(basis, build_matrix, n):
    y = np.random.default_rng(0).normal(size=n)
    model = symm.sequence(y, basis)
    np.testing.assert_allclose(model.coefficients, y @ build_matrix(n) / n)
    np.testing.assert_allclose(model.values, y)


def test_noise_level_estimate_ignores_a_smooth_signal():
    y = 10 * np.cos(np.linspace(0, 6, 10_000)) + np.random.default_rng(0).normal(0, 2, 10_000)
    assert symm.sequence(y).sigma == pytest.approx(2, rel=0.05)


def test_oracle_risk_has_the_reference_value():
    assert symm.sequence([2, 1.2, 0.6, 0.2], "identity", sigma=1).oracle_risk == pytest.approx(3 / 5)


def test_universal_threshold_has_the_reference_value():
    assert symm.sequence(np.zeros(100), sigma=4).universal == pytest.approx(1.213941703508)
