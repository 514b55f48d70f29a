"""The combination of the cases of an expectation into one expression."""

import numpy as np
import pytest
import sympy as sp
from scipy.integrate import quad
from support import evaluate_scalar

import symm


@pytest.mark.parametrize(("a", "expected"), [(-1, 1.5), (0, 0.5), (0.5, 0.25), (1, 0.5), (3, 2.5)])
def test_cases_cover_their_boundaries(a, expected):
    assert evaluate_scalar(symm.expectation("abs(x - a)", "Uniform(0, 1)"), a=a) == pytest.approx(expected)


@pytest.mark.parametrize(("t", "expected"), [(0, 1), (1, np.e - 1)])
def test_removable_pole_has_separate_case(t, expected):
    assert evaluate_scalar(symm.expectation("exp(t*x)", "Uniform(0, 1)"), t=t) == pytest.approx(expected)


def test_result_is_nan_where_expectation_diverges():
    second_moment = symm.expectation("x^2", "Pareto(1, a)")
    assert second_moment.subs("a", 3) == 3
    assert second_moment.subs("a", 2) is sp.nan


def test_denominator_inside_integral_is_not_a_pole():
    expected = quad(lambda x: np.cos(x) * np.exp(-x) / (1 + x), 0, np.inf)[0]
    assert evaluate_scalar(symm.expectation("cos(x)/(1 + x)", "Exponential(1)", effort=0)) == pytest.approx(expected)
