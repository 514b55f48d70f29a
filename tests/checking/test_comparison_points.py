import sympy as sp

import symm

x = sp.Symbol("x")


def test_check_reaches_narrow_distant_branch():
    verdict = symm.check("max(x, 0) + ind(1000 < x < 1000.001)", "max(x, 0)")
    assert "branch" in verdict.hint
    assert 1000 < verdict.point[x] < 1000.001


def test_check_evaluates_on_kink():
    assert symm.check("ind(3*x > 1)", "ind(3*x >= 1)").point == {x: sp.Rational(1, 3)}


def test_counterexample_satisfies_assumptions():
    assert 100 < symm.check("x + 1", "x", assume="100 < x < 100.01").point[x] < 100.01
