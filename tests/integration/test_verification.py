"""The guard that discards a closed form that disagrees with quadrature."""

import numpy as np
import pytest
import sympy as sp
from support import evaluate_scalar

import symm


@pytest.mark.parametrize("wrong_value", [sp.S.Zero, sp.Rational(1, 3)])
def test_wrong_rule_result_is_replaced_by_integral(wrong_value, monkeypatch):
    monkeypatch.setattr("symm._integration.interval.RULES", [lambda term, domain: wrong_value])
    mean = symm.expectation("exp(a*x)", "Uniform(1, 2)", assume="a > 0", effort=0)
    assert mean.has(sp.Integral)
    assert evaluate_scalar(mean, a=1) == pytest.approx(np.e**2 - np.e)


def test_wrong_sum_is_replaced_by_series(monkeypatch):
    monkeypatch.setattr("symm._integration.interval.sum_in_closed_form", lambda *args: sp.S.One)
    mean = symm.expectation("2^x", "Poisson(1)", effort=0)
    assert mean.has(sp.Sum)
    assert evaluate_scalar(mean) == pytest.approx(np.e)
