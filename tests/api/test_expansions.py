"""The arguments and the results of `series` and `density`."""

from functools import partial

import numpy as np
import pytest

import symm

POINTS = np.random.default_rng(0).beta(2, 5, 400)


def test_series_solves_the_ridge_normal_equations():
    y = POINTS**2
    X = np.c_[np.ones(400), 2**0.5 * np.cos(np.pi * np.outer(POINTS, [1, 2, 3]))]
    expected = np.linalg.solve(X.T @ X + 6 * np.eye(4), X.T @ y)
    result = symm.series(POINTS, y, 4, lam=3)
    np.testing.assert_allclose(result.coefficients, expected)
    np.testing.assert_allclose(result(POINTS), X @ expected)
    assert result.objective == pytest.approx(((y - X @ expected) ** 2).sum() / 2 + 3 * expected @ expected)


def test_series_accepts_a_basis_function():
    result = symm.series(POINTS, 1 + 2 * POINTS, partial(np.vander, N=2))
    np.testing.assert_allclose(result.coefficients, [2, 1])
    np.testing.assert_allclose(result([[0, 3]]), [[1, 7]])


def test_plot_labels_a_density():
    assert symm.density(POINTS, 2, 0.05).plot().axes[0].get_ylabel() == "density"


@pytest.mark.parametrize("estimate", [partial(symm.series, y=POINTS), symm.density], ids=["series", "density"])
@pytest.mark.parametrize(
    ("arguments", "error_type", "message"),
    [
        ({"terms": 0}, symm.ModelError, "cosines from 1 to 500.*not 0"),
        ({"terms": 501}, symm.ModelError, "cosines from 1 to 500.*not 501"),
        ({"terms": 2.5}, symm.ModelError, r"cosines from 1 to 500.*not 2\.5"),
        ({"lam": -1}, symm.ModelError, "`lam` must be a finite number"),
        ({"over": 1}, symm.ModelError, "`over` must be a finite interval"),
        ({"over": (0, np.inf)}, symm.ModelError, "`over` must be a finite interval"),
        ({"over": (0, 0.3)}, symm.DataError, r"in row 5, outside \(0, 0\.3\)"),
    ],
)
def test_invalid_argument_is_rejected(estimate, arguments, error_type, message):
    with pytest.raises(error_type, match=message):
        estimate(POINTS, **{"terms": 2, "lam": 1} | arguments)
