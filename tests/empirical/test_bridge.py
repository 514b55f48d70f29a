"""`bridge_covariance`, against closed forms."""

import pytest
import sympy as sp
from support import assert_same_formula, evaluate_scalar

from symm.empirical._bridge import bridge_covariance


def test_half_lines_have_the_brownian_bridge_covariance():
    assert_same_formula(bridge_covariance(["x <= s", "x <= t"], "F", assume="s <= t")[0, 1], "F(s)*(1 - F(t))")
    covariance = bridge_covariance(["x <= -1", "x <= 1/2"], "N(0, 1)")
    assert evaluate_scalar(covariance[1, 0]) == pytest.approx(0.04895110155396)


def test_functions_have_their_covariance():
    assert bridge_covariance(["x", "x^2"], "Uniform(0, 1)")[0, 1] == sp.Rational(1, 12)
