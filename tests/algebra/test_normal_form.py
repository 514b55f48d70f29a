import pytest
import sympy as sp
from support import assert_same_formula

from symm._algebra.identities import RECURRENCES, REWRITE_RULES, apply_recurrence
from symm._algebra.normal_form import is_undefined
from symm._numerics.special_functions import Phi, gammainc, phi

x, k, t = sp.symbols("x k t")


def test_normal_forms_preserve_values(random_expr, facts, evaluate_with_sympy):
    expected = pytest.approx(evaluate_with_sympy(random_expr), rel=1e-12)
    assert evaluate_with_sympy(facts.normalizer.to_normal_form(random_expr)) == expected
    assert evaluate_with_sympy(facts.normalizer.to_expanded_form(random_expr)) == expected


@pytest.mark.parametrize(
    "expr",
    [
        sp.erf(x) + sp.erfc(x) - 1,
        Phi(x) + Phi(-x) - 1,
        sp.cosh(x) ** 2 - sp.sinh(x) ** 2 - 1,
        sp.sin(x) ** 2 + sp.cos(x) ** 2 - 1,
        sp.sin(2 * x) - 2 * sp.sin(x) * sp.cos(x),
        sp.gamma(k + 2) - k * (k + 1) * sp.gamma(k),
        sp.log(6 * k**2 / t) - sp.log(2 * k) - sp.log(3 * k) + sp.log(t),
        sp.exp(x * sp.log(k)) - k**x,
        sp.exp(-(x**2) / 2) - sp.sqrt(2 * sp.pi) * phi(x),
        phi(x) * phi(k) - phi(sp.sqrt(x**2 + k**2)) * phi(0),
        sp.LambertW(k) * sp.exp(sp.LambertW(k)) - k,
        sp.atan(sp.cos(t) / sp.sin(t)) + t - sp.pi / 2,
        gammainc(2, k) - 1 + (1 + k) * sp.exp(-k),
        sp.sqrt(k**2 * t) - k * sp.sqrt(t),
        abs(t - 1) + t - 1,
    ],
    ids=str,
)
def test_recognizes_identities(expr, facts):
    assert facts.normalizer.is_zero(expr)


@pytest.mark.parametrize("expr", [sp.sqrt(x**2) - x, sp.log(x**2) - 2 * sp.log(k), sp.atan(sp.tan(k)) - k], ids=str)
def test_does_not_apply_identities_outside_their_domain(expr, facts):
    assert not facts.normalizer.is_zero(expr)


@pytest.mark.parametrize("function", REWRITE_RULES, ids=str)
def test_rewrite_rules_match_sympy(function):
    args = [sp.Rational(7, 3), sp.Rational(2, 5)][-max(function.nargs) :]
    expected = sp.erfinv(1 - args[0]) if function is sp.erfcinv else function(*args)  # SymPy has no value for erfcinv
    assert_same_formula(REWRITE_RULES[function](*args), expected)


@pytest.mark.parametrize("function", RECURRENCES, ids=str)
def test_recurrences_match_sympy(function):
    args = [sp.Rational(5, 2), sp.S(2), sp.Rational(2, 7)][-min(function.nargs) :]
    index = RECURRENCES[function].argument_index
    expected = function(*args[:index], args[index] + 2, *args[index + 1 :])
    assert_same_formula(apply_recurrence(function, args, function(*args), 2), expected)


def test_returns_nan_for_a_denominator_that_cancels_to_zero(facts):
    assert facts.normalizer.to_normal_form(1 / ((x + 1) ** 2 - x**2 - 2 * x - 1)) is sp.nan


def test_ignores_infinite_integration_limits():
    assert is_undefined(x + sp.oo)
    assert not is_undefined(x + sp.Integral(phi(t), (t, 0, sp.oo)))
