import itertools

import numpy as np
import pytest

import symm

VALUES = np.array([3, -1, 0, 3, 7, 2, -4, 0, 1.5])  # with ties


@pytest.mark.parametrize(
    ("kernel", "degree", "evaluate_kernel"),
    [
        ("x1^2*x2 + x1*x2*x3", 3, lambda a, b, c: a * a * b + a * b * c),
        ("abs(x1 - x2)^3", 2, lambda a, b: abs(a - b) ** 3),
        ("ind(x1 > x2) + max(x1, 2*x2)", 2, lambda a, b: (a > b) + max(a, 2 * b)),
        ("cos(x1 - 2*x2)", 2, lambda a, b: np.cos(a - 2 * b)),
    ],
    ids=["polynomial", "piecewise", "jump", "enumerated"],
)
def test_u_statistic_matches_enumeration(kernel, degree, evaluate_kernel):
    tuples = np.array(list(itertools.permutations(range(len(VALUES)), degree)))
    kernel_values = np.array([evaluate_kernel(*VALUES[rows]) for rows in tuples])
    row_means = np.array([kernel_values[(tuples == row).any(1)].mean() for row in range(len(VALUES))])
    result = symm.fit(symm.u_statistic(kernel), VALUES)
    assert result.estimate[0] == pytest.approx(kernel_values.mean())
    np.testing.assert_allclose(result.influence[:, 0], degree * (row_means - kernel_values.mean()), atol=1e-10)


def test_enumeration_has_limit():
    with pytest.raises(symm.DataError, match="the limit is 2,000,000,000"):
        symm.fit(symm.u_statistic("cos(x1 - 2*x2)"), np.arange(70_000))


def test_two_variables_of_one_copy_are_not_read_as_a_pair():
    x, y = np.random.default_rng(0).normal(size=(2, 50))
    estimate = symm.u_statistic("abs(x1 - y1)").fit({"x": x, "y": y}).estimate
    np.testing.assert_allclose(estimate, np.abs(x - y).mean(), rtol=1e-12)
