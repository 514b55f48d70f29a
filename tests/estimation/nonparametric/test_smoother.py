"""The smoother, for each spacing of the points, and the choice of λ."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import symm


def generate_points(spacing, n, rng):
    match spacing:
        case "default":
            return None
        case "equal":
            return 2.0 * np.arange(n)
        case "increasing":
            return np.arange(n) ** 1.5
        case "shuffled":
            return rng.permutation(n) ** 1.5
        case "tied":
            return rng.integers(9, size=n)


def compute_hat_matrix(x, lam):
    """Return the map from y to the fitted values, by solving the dense normal equations."""
    knots, knot_indices = np.unique(x, return_inverse=True)
    incidence = np.eye(len(knots))[knot_indices]
    differences = np.diff(np.eye(len(knots)), axis=0)
    penalty_matrix = len(x) * lam**2 * differences.T / np.diff(knots) @ differences
    return incidence @ np.linalg.solve(incidence.T @ incidence + penalty_matrix, incidence.T)


@pytest.mark.parametrize("spacing", ["default", "equal", "increasing", "shuffled", "tied"])
@settings(max_examples=20)
@given(n=st.integers(1, 70), log_lam=st.floats(-3, 2))
def test_fit_solves_the_normal_equations(spacing, n, log_lam):
    rng = np.random.default_rng(n)
    lam = 10**log_lam
    y = rng.normal(size=n)
    x = generate_points(spacing, n, rng)
    hat_matrix = compute_hat_matrix(np.arange(1, n + 1) / n if x is None else x, lam)
    result = symm.smooth(y, lam, x)
    np.testing.assert_allclose(result.values, hat_matrix @ y, atol=1e-7)
    assert result.degrees_of_freedom == pytest.approx(np.trace(hat_matrix))


@pytest.mark.parametrize("lam", [0.2, 0.001])
def test_fit_converges_to_the_continuous_solution(lam):
    # For y = x, the minimiser of ∫ (y − f)² + λ²f′² is x − λ·sinh((x − 1/2)/λ)/cosh(1/(2λ)).
    expected = 1 - lam * np.tanh(1 / (2 * lam))
    coarse_error, fine_error = (
        abs(symm.smooth(np.arange(1, n + 1) / n, lam).values[-1] - expected) for n in (10**4, 10**6)
    )
    assert fine_error < 1e-6
    assert fine_error < coarse_error / 50


@pytest.mark.parametrize("x", [None, np.arange(100) ** 1.5], ids=["equal", "unequal"])
def test_extreme_lam_gives_the_data_or_their_mean(x):
    y = np.random.default_rng(0).normal(size=100)
    np.testing.assert_allclose(symm.smooth(y, 1e-200, x).values, y, atol=1e-13)
    np.testing.assert_allclose(symm.smooth(y, 1e200, x).values, y.mean(), atol=1e-13)


@pytest.mark.parametrize("c", [None, 0.5], ids=["gcv", "complexity"])
def test_selected_lam_is_nearly_optimal(c):
    signal = np.sin(np.arange(500) / 50)
    y = signal + 0.3 * np.random.default_rng(0).normal(size=500)

    def compute_error(result):
        return ((result.values - signal) ** 2).mean()

    min_error = min(compute_error(symm.smooth(y, lam)) for lam in np.geomspace(1e-3, 1, 40))
    assert compute_error(symm.smooth(y, c=c)) < 1.5 * min_error
