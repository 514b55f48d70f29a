"""The arguments and the result of `threshold`."""

import numpy as np
import pytest
import sympy as sp
from support import assert_same_formula, evaluate_scalar

import symm

HARD_PENALTY = "lam^2*ind(theta != 0)"
SOFT_PENALTY = "2*lam*abs(theta)"


def test_risks_have_the_reference_values():
    soft_risk = symm.threshold(SOFT_PENALTY).risk(1, 1)
    hard_risk = symm.threshold(HARD_PENALTY).risk()
    assert evaluate_scalar(soft_risk, lam=2) == pytest.approx(0.9096765858830)
    assert evaluate_scalar(hard_risk, theta=1, sigma=1, lam=2) == pytest.approx(1.255266269755)


def test_constant_is_assumed_positive():
    assert symm.threshold(SOFT_PENALTY).assumptions == (sp.Symbol("lam") > 0,)


def test_bounds_on_theta_restrict_the_rule():
    rule = symm.threshold("theta^2", assume="0 <= theta <= b").rule
    assert_same_formula(rule, "min(max(y/2, 0), b)", "b > 0")


def test_rule_has_a_case_for_each_order_of_the_constants():
    result = symm.threshold(symm.penalties.mcp(1, "a"))
    firm_rule = "sign(y)*min(abs(y), max(abs(y) - 1, 0)*a/(a - 1))"
    assert_same_formula(result.rule, firm_rule, "a > 1")
    assert_same_formula(result.rule, "y*ind(y^2 > a)", ["a > 0", "a < 1"])


def test_call_preserves_shape_and_nan():
    rule = symm.threshold(SOFT_PENALTY).at(lam=1)
    assert np.ndim(rule(3)) == 0
    np.testing.assert_array_equal(rule([[3, np.nan], [0.5, -2]]), [[2, np.nan], [0, -1]])


def test_plot_extends_to_twice_the_breakpoint():
    _, rule_line = symm.threshold("4*abs(theta)").plot().axes[0].lines
    np.testing.assert_allclose(rule_line.get_xydata()[[0, -1]], [[-4, -2], [4, 2]])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: symm.threshold("lam"), "must be a function of `theta`"),
        (lambda: symm.threshold("y*theta"), "not of the observation `y`"),
        (lambda: symm.threshold(SOFT_PENALTY).at(mu=1), "`mu` is not a constant"),
        (lambda: symm.threshold(SOFT_PENALTY)(1.0), "Give a value for lam"),
        (lambda: symm.threshold(SOFT_PENALTY).plot(), "Give a value for lam"),
    ],
)
def test_invalid_argument_is_rejected(call, message):
    with pytest.raises(symm.ModelError, match=message):
        call()
