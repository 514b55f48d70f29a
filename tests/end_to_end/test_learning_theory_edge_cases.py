"""Bayes rules for discrete inputs, and envelopes of oscillating functions."""

import numpy as np
import pytest
import sympy as sp
from support import evaluate_scalar

from symm import empirical, rates

x = sp.Symbol("x")


@pytest.mark.parametrize(("probability", "expected"), [("0.1 + 0.8*ind(x >= 1)", x >= 1), ("x/(x + 2)", x > 2)])
def test_bayes_rule_for_discrete_input(probability, expected):
    assert rates.classification(f"x ~ Poisson(1); y ~ Bernoulli({probability})").bayes_rule == expected


def test_envelope_of_oscillating_function_is_global_maximum():
    grid = np.linspace(0, 100, 10**6)
    envelope = empirical.envelope("t*sin(t)", "t", assume="0 < t < 100")
    assert evaluate_scalar(envelope) == pytest.approx(np.abs(grid * np.sin(grid)).max())
