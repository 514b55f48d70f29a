import numpy as np
import pytest
import sympy as sp

from symm._algebra.sampling import PointSampler, sample_feasible_points

x, k, n = sp.symbols("x k n")
INEQUALITIES = [(k - 50, True), (k - x, True), (x * k - 1, True), (n - 2, False), (400 - n**2, True)]


@pytest.mark.parametrize("include_extremes", [False, True])
def test_samples_feasible_points_deterministically(include_extremes):
    columns, count = sample_feasible_points(INEQUALITIES, [n], 60, include_extremes)
    assert count == len(columns[x]) >= 20
    assert np.all((columns[k] > 50) & (columns[x] < columns[k]) & (columns[x] * columns[k] > 1))
    assert set(columns[n]) <= set(range(2, 20))
    np.testing.assert_equal(sample_feasible_points(INEQUALITIES, [n], 60, include_extremes)[0], columns)


def test_samples_no_points_for_contradictory_inequalities():
    assert sample_feasible_points([(x - 1, True), (-x, True)], [], 20, False)[1] == 0


@pytest.mark.parametrize(
    ("expr", "expected"),
    [(k - 1000, {-1, 1}), (-sp.exp(x), {-1}), (sp.sin(x) ** 2 + sp.cos(x) ** 2 - 1, set())],
    ids=str,
)
def test_finds_signs_at_extreme_points_but_not_from_rounding_error(expr, expected):
    assert PointSampler([(k, True)], []).find_signs(expr) == expected
