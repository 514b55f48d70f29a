"""The arguments and the result of `smooth`."""

import numpy as np
import pytest
import sympy as sp

import symm

Y = [0, 1, 0, 1]


def test_call_interpolates_linearly_and_extrapolates_a_constant():
    # The minimiser of ((0 − a)² + (1 − b)²)/2 + (b − a)²/2 is a = 1/3, b = 2/3.
    result = symm.smooth([1, 0], sp.Integer(1), x=[2, 0])
    np.testing.assert_allclose(result.values, [2 / 3, 1 / 3])
    np.testing.assert_allclose(result([-1, 1, 5]), [1 / 3, 1 / 2, 2 / 3])
    assert result.objective == pytest.approx(1 / 6)


@pytest.mark.parametrize(
    ("arguments", "expected"), [({"lam": 1}, "λ is 1"), ({}, "chosen by GCV"), ({"c": 1}, "chosen by the c/(nλ) rule")]
)
def test_report_names_the_selection_method(arguments, expected):
    assert expected in repr(symm.smooth(Y, **arguments))


def test_plot_shows_the_observations():
    observations, _ = symm.smooth(Y, 1, x=[3, 1, 1, 2]).plot().axes[0].lines
    np.testing.assert_array_equal(observations.get_data(), [[3, 1, 1, 2], Y])


@pytest.mark.parametrize(
    ("arguments", "error_type", "message"),
    [
        ({"lam": 0}, symm.ModelError, "`lam` must be a positive number, not 0"),
        ({"lam": np.inf}, symm.ModelError, "`lam` must be a positive number, not inf"),
        ({"c": "1"}, symm.ModelError, "`c` must be a positive number, not '1'"),
        ({"lam": 1, "c": 1}, symm.ModelError, "not both"),
        ({"x": [1, 2]}, symm.DataError, "`y` has 4 rows, `x` has 2 rows"),
        ({"x": [1, 1, 2, 2]}, symm.DataError, "at least 3 distinct values of `x`, not 2"),
    ],
)
def test_invalid_argument_is_rejected(arguments, error_type, message):
    with pytest.raises(error_type, match=message):
        symm.smooth(Y, **arguments)
