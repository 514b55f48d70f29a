import numpy as np
import pytest

from symm._estimation.objectives.local_model import LocalModel
from symm._estimation.solvers.newton import Merit, create_constant_scale, solve_newton
from symm._estimation.solvers.solution import Box, Status
from symm._estimation.tables.sample import select_replicates


def solve_exponential(targets, merit, box=None):
    """Minimise Σ exp(θ) − target·θ from 0, for each row of `targets`."""

    def compute_model(theta, indices):
        target = select_replicates(targets, indices)
        hessian = np.exp(theta)[..., None] * np.eye(theta.shape[1])
        return LocalModel((np.exp(theta) - target * theta).sum(1), np.exp(theta) - target, hessian, np.ones_like(theta))

    with np.errstate(all="ignore"):
        scale = create_constant_scale(np.ones_like(targets))
        return solve_newton(compute_model, np.zeros_like(targets), scale, merit, box)


@pytest.mark.parametrize("merit", Merit)
def test_starts_finish_independently(merit):
    targets = np.array([[1, 1], [2, 0.5], [np.nan, 1], [1e4, 1e-2]])
    solution = solve_exponential(targets, merit)
    assert list(solution.status) == [Status.SOLVED, Status.SOLVED, Status.NOT_CONVERGED, Status.SOLVED]
    np.testing.assert_allclose(solution.theta[[0, 1, 3]], np.log(targets[[0, 1, 3]]), atol=1e-9)


def test_each_start_keeps_its_bounds():
    targets = np.array([[1, 1], [50, 2], [0.01, 3]])
    box = Box(np.array([[-9, -9], [-9, -9], [-2, -9]]), np.array([[9, 9], [1, 9], [9, 9]]))
    solution = solve_exponential(targets, Merit.SLOPE, box)
    assert not solution.status.any()
    np.testing.assert_allclose(solution.theta, np.clip(np.log(targets), *box), atol=1e-8)
