import math

import pytest
import sympy as sp

import symm


def test_check_distinguishes_proof_from_numeric_confirmation():
    assert symm.check("(x + 1)^2", "x^2 + 2*x + 1").proved
    verdict = symm.check("atan(x) + atan(1/x)", "pi/2", assume="x > 0")
    assert (verdict.status, verdict.proved) == ("correct", False)
    assert "27 digits" in str(verdict)


def test_check_is_undecided_without_admissible_point():
    verdict = symm.check("x", "log(-1 - x^2)")
    assert verdict.status == "undecided"
    assert not verdict


def test_counterexample_prints_both_values():
    verdict = symm.check("sin(x)", "x")
    x = float(verdict.point[sp.Symbol("x")])
    assert f"the claim is {math.sin(x):.6g} and the truth is {x:.6g}." in str(verdict).replace("−", "-")


@pytest.mark.parametrize(
    ("claim", "truth", "expected_text"),
    [("1 + 10^(-9)", "1", "The claim is 1.000000001 and"), ("log(-1 - x^2)", "x", "not a finite real number")],
)
def test_counterexample_shows_difference(claim, truth, expected_text):
    assert expected_text in str(symm.check(claim, truth))
