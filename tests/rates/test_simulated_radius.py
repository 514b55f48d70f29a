"""`simulated_radius`, against the χ distribution and its order statistics."""

import numpy as np
import pytest

import symm
from symm import rates


def test_radius_of_a_span_ignores_a_duplicate_column():
    design = np.random.default_rng(0).normal(size=(100, 5))
    result = rates.simulated_radius(np.c_[design, design[:, 0]], seed=0)
    assert result.radius == pytest.approx(0.4255384324282, abs=4 * result.error)


def test_sparse_radius_of_an_orthogonal_design_matches_reference():
    assert rates.simulated_radius(np.eye(1000)[:, :100], sparsity=5, seed=0).value == pytest.approx(0.172, rel=0.02)


def test_subset_enumeration_matches_the_orthogonal_algorithm():
    orthogonal_design = np.eye(50)[:, :12]
    perturbed_design = orthogonal_design + 1e-6 * np.random.default_rng(1).normal(size=(50, 12))
    actual = rates.simulated_radius(perturbed_design, sparsity=2, seed=0)
    expected = rates.simulated_radius(orthogonal_design, sparsity=2, seed=0)
    assert actual.radius == pytest.approx(expected.radius, abs=6 * actual.error)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"sparsity": 5}, "the limit is 1e"), ({"sigma": 0}, "`sigma` must be positive, not 0"), ({"reps": 1}, "reps")],
)
def test_simulated_radius_rejects_invalid_options(options, message):
    with pytest.raises(symm.ModelError, match=message):
        rates.simulated_radius(np.random.default_rng(0).normal(size=(200, 100)), **options)
