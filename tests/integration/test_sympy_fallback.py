"""SymPy's integrator as the fallback for integrals without a rule."""

import numpy as np
import pytest
import sympy as sp
from support import assert_same_formula, evaluate_scalar

import symm

INTEGRAND = "exp(-x)*besseli(0, x/2)"  # its mean under Exponential(1) is a Laplace transform: 2/sqrt(15)


def test_worker_result_is_used():
    mean = symm.expectation(INTEGRAND, "Exponential(1)", effort=60)
    assert not mean.has(sp.Integral)
    assert_same_formula(mean, "2/sqrt(15)")


def test_timeout_leaves_integral():
    assert symm.expectation(INTEGRAND, "Exponential(1)", effort=0.001).has(sp.Integral)


@pytest.mark.parametrize("result", [sp.Rational(5164, 10000), sp.nan, sp.I])
def test_wrong_worker_result_is_discarded(result, monkeypatch):
    monkeypatch.setattr("symm._integration.sympy_fallback._run_worker", lambda integrals, timeout: [result])
    mean = symm.expectation(INTEGRAND, "Exponential(1)")
    assert mean.has(sp.Integral)
    assert evaluate_scalar(mean) == pytest.approx(2 / np.sqrt(15))
