import numpy as np
import pytest
import sympy as sp

import symm
from symm._estimation.estimators.selection import compile_estimator
from symm._estimation.tables.sample import Sample
from symm._problem.criteria import EstimatingEquations


@pytest.mark.parametrize(("start", "expected"), [(-1, -2), (1, 2)])
def test_root_finder_returns_root_near_start(start, expected):
    assert symm.fit(symm.equations("theta^2 - x"), [3, 5], start=start).estimate == pytest.approx([expected])


def test_replicates_are_solved_without_start():
    theta, x = sp.symbols("theta x")
    values = np.random.default_rng(0).uniform(1, 9, (4, 20))
    estimator = compile_estimator(EstimatingEquations((sp.exp(theta) - x,), (theta,)), (x,))
    with np.errstate(all="ignore"):
        estimates = estimator.compute_estimates(Sample({x: values}))
    np.testing.assert_allclose(estimates.theta[:, 0], np.log(values.mean(1)))
