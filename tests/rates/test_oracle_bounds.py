"""The oracle inequalities, against the formulas of the lemmas."""

import numpy as np
import pytest
from support import assert_same_formula, evaluate_scalar

import symm
from symm import rates


def test_soft_threshold_bound_selects_the_best_candidate():
    result = rates.soft_threshold_bound([1, 0], [0, 2], n=100, sigma=4, delta=1)
    assert evaluate_scalar(result.threshold) == pytest.approx(1.213941703508)
    assert evaluate_scalar(result.probability) == pytest.approx(0.7858872237487)
    assert result.bound == 2


def test_finite_class_bound_matches_the_lemma():
    result = rates.finite_class_bound()
    assert_same_formula(result.bound, "2*A + 576*delta^2 + 576*log(M)/n")
    assert_same_formula(result.probability, "1 - exp(-n*delta^2)")


def test_selection_bound_selects_the_best_class():
    result = rates.selection_bound([1, 0.1], [2, 100], n=100, c=1, c1=1)
    assert evaluate_scalar(result.bound) == pytest.approx(0.21 + np.log(100) / 50)


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (rates.soft_threshold_bound, {"delta": 2}, "`delta` is 2"),
        (rates.soft_threshold_bound, {"nonzero": [1, 2]}, "`nonzero` must have the same positive length, not 1 and 2"),
        (rates.soft_threshold_bound, {"approximation": -1}, "must not be negative"),
        (rates.finite_class_bound, {"approximation": [1, 2], "size": [3, 4]}, "`size` has 2 entries"),
        (rates.selection_bound, {"c1": 0}, "`c1` must be positive, not 0"),
    ],
)
def test_bounds_reject_invalid_arguments(function, arguments, message):
    with pytest.raises(symm.ModelError, match=message):
        function(**arguments)
