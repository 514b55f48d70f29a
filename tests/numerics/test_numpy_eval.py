import numpy as np
import pytest
import sympy as sp
from scipy import special

from symm._numerics.numpy_eval import evaluate_accurately, evaluate_array, evaluate_constant

x, y = sp.symbols("x y")
REFERENCE_FUNCTIONS = {
    sp.loggamma(x): special.gammaln,
    sp.polygamma(0, x): special.digamma,
    sp.polygamma(1, x): lambda u: special.polygamma(1, u),
    sp.polygamma(5, x): lambda u: special.polygamma(5, u),
    sp.erfc(x): special.erfc,
    sp.besselk(1, x): special.k1,
    sp.LambertW(x): lambda u: special.lambertw(u).real,
    (x - 9) ** -7: lambda u: (u - 9) ** -7,
    sp.Min(x, 2): lambda u: np.minimum(u, 2),
}


@pytest.mark.parametrize("size", [5, 6000])  # small arrays are evaluated without SciPy
@pytest.mark.parametrize("expr", REFERENCE_FUNCTIONS, ids=str)
def test_matches_scipy(expr, size):
    array = np.linspace(0.01, 8, size)
    np.testing.assert_allclose(evaluate_array(expr, {x: array}), REFERENCE_FUNCTIONS[expr](array), rtol=1e-13)


def test_falls_back_to_mpmath_for_a_function_without_an_array_form():
    array = np.array([0.5, 3.0])
    assert evaluate_array(sp.Si(x), {x: array}) == pytest.approx(special.sici(array)[0], rel=1e-14)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("expr", [sp.log(x), sp.sqrt(x), sp.LambertW(x), sp.sign(sp.log(x))], ids=str)
def test_returns_nan_outside_the_real_domain(expr):
    assert np.isnan(evaluate_array(expr, {x: np.array([-1.0, 2.0])})).tolist() == [True, False]


def test_evaluates_constants_as_complex_only_with_an_imaginary_unit():
    assert evaluate_constant(1 + 2 * sp.I) == 1 + 2j
    assert np.isnan(evaluate_constant(sp.asin(2)))
    assert evaluate_array(sp.Rational(10**400 + 1, 10**400) * x, {x: 2.0}) == 2


def test_recomputes_entries_with_cancellation_or_overflow():
    x_values, y_values = np.array([1e-12, 1.0, 720.0]), np.array([[1e10], [1e20]])
    actual = evaluate_accurately((sp.exp(x) - 1) / y, {x: x_values, y: y_values})
    expected = -np.expm1(-x_values) * np.exp(x_values - np.log(y_values))
    np.testing.assert_allclose(actual, expected, rtol=1e-12)
