import mpmath
import numpy as np
import pytest
import sympy as sp
from scipy import special, stats
from support import assert_same_formula, to_reference_functions

from symm._numerics.mpmath_eval import evaluate_real
from symm._numerics.numpy_eval import evaluate_array
from symm._numerics.special_functions import MAX_STDLIB_ARRAY_SIZE, Li, Phi, Phiinv, betainc, gammainc, phi

x = sp.Symbol("x")
a, b = sp.Rational(5, 2), sp.Rational(7, 10)
NORMAL_ARGUMENTS = [-30, -5, -0.3, 0, 1.7, 9]
PROBABILITIES = [1e-30, 1e-4, 0.3, 0.5, 0.9, 1 - 1e-9]
SCIPY_CASES = [
    (phi(x), stats.norm.pdf, NORMAL_ARGUMENTS),
    (Phi(x), stats.norm.cdf, NORMAL_ARGUMENTS),
    (Phiinv(x), stats.norm.ppf, PROBABILITIES),
    (gammainc(a, x), stats.gamma(2.5).cdf, [0, 1e-8, 1, 2.5, 4, 80]),
    (gammainc(200, x), stats.gamma(200).cdf, [100, 200, 230]),
    (betainc(a, b, x), stats.beta(2.5, 0.7).cdf, [0, *PROBABILITIES, 1]),
    (Li(2, x), lambda u: special.spence(1 - u), [-1, -0.5, -0.125, 0]),
    (Li(2, x), lambda u: special.spence(1 - u), [-20, 0.5, 1]),
]
parametrize_calls = pytest.mark.parametrize(
    "call", [phi(x), Phi(x), Phiinv(x), gammainc(a, x), betainc(a, b, x), Li(3, x)], ids=str
)


def evaluate_reference(expr, argument):
    """Return `expr` at `x = argument` to 45 digits, with SymPy's own functions."""
    return to_reference_functions(expr).subs(x, argument).evalf(45)


@pytest.mark.parametrize(
    ("call", "compute_expected", "arguments"), SCIPY_CASES, ids=[str(case[0]) for case in SCIPY_CASES]
)
def test_both_evaluators_match_scipy(call, compute_expected, arguments):
    array = np.array(arguments, float)
    expected = pytest.approx(compute_expected(array), rel=1e-12, abs=0)
    assert evaluate_array(call, {x: array}) == expected
    assert np.array([evaluate_real(call, {x: argument}) for argument in arguments]) == expected


@pytest.mark.parametrize(("function", "compute_expected"), [(Phi, stats.norm.cdf), (Phiinv, stats.norm.ppf)])
def test_large_arrays_match_scipy(function, compute_expected):
    array = np.linspace(0, 1, MAX_STDLIB_ARRAY_SIZE + 1)
    np.testing.assert_allclose(evaluate_array(function(x), {x: array}), compute_expected(array), rtol=1e-14)


@parametrize_calls
@pytest.mark.parametrize("argument", [sp.Rational(1, 7), sp.Rational(4, 5)], ids=str)
def test_evalf_and_sympy_form_match_the_reference_to_40_digits(call, argument):
    expected = evaluate_reference(call, argument)
    for expr in (call, sp.expand_func(call)):
        assert abs(expr.subs(x, argument).evalf(45) / expected - 1) < 1e-40


@parametrize_calls
def test_derivative_matches_a_central_difference(call):
    argument, h = sp.Rational(3, 10), sp.Rational(1, 10**12)
    expected = (evaluate_reference(call, argument + h) - evaluate_reference(call, argument - h)) / (2 * h)
    assert abs(evaluate_reference(call.diff(x), argument) / expected - 1) < 1e-20


@parametrize_calls
@pytest.mark.parametrize(("module", "argument"), [("numpy", 0.25), ("mpmath", mpmath.mpf(0.25))])
def test_supports_sympy_lambdify(call, module, argument):
    expected = float(evaluate_reference(call, sp.Rational(1, 4)))
    assert float(sp.lambdify(x, call, module)(argument)) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        (phi(-x), "phi(x)"),
        (phi(0), "1/sqrt(2*pi)"),
        (Phi(-sp.oo), "0"),
        (Phi(-Phiinv(x)), "1 - x"),
        (Phiinv(Phi(x)), "x"),
        (Phiinv(sp.Rational(1, 4)), "Phiinv(1/4)"),
        (gammainc(a, sp.oo), "1"),
        (betainc(2, 1, x), "x^2"),
        (betainc(1, 3, x), "1 - (1 - x)^3"),
        (betainc(a, a, sp.S.Half), "1/2"),
        (Li(0, x), "x/(1 - x)"),
        (Li(1, x), "-log(1 - x)"),
        (Li(2, -1), "-pi^2/12"),
    ],
    ids=str,
)
def test_simplifies_special_arguments(actual, expected):
    assert_same_formula(actual, expected, point_count=2)


@pytest.mark.parametrize("shapes", [(-1.5, 2.25), (2.25, -1.5)])
def test_betainc_with_a_negative_shape_matches_mpmath(shapes):
    expected = float(mpmath.betainc(*shapes, 0, 0.3, regularized=True))
    assert evaluate_array(betainc(*map(sp.Rational, shapes), x), {x: 0.3}) == pytest.approx(expected, rel=1e-12)


def test_supports_series_and_limits():
    assert_same_formula(Phi(x).series(x, 0, 4).removeO(), "1/2 + (x - x^3/6)/sqrt(2*pi)", point_count=2)
    assert sp.limit(x * Phi(-x) / phi(x), x, sp.oo) == 1


def test_prints_latex():
    assert sp.latex(Phi(x) ** 2) == r"\Phi\left(x\right)^{2}"


def test_polylogarithm_on_arrays_keeps_fractional_order():
    x, k = sp.Symbol("x"), np.arange(1, 80)
    values = evaluate_array(Li(sp.Rational(5, 2), x), {x: np.array([0.5, 2.0])})
    np.testing.assert_allclose(values, [np.sum(0.5**k / k**2.5), np.nan], rtol=1e-12)
