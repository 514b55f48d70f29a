import pytest
import sympy as sp

from symm._algebra.simplify import simplify_expression, simplify_hyperbolic, simplify_if_shorter
from symm._numerics.special_functions import Phi

x, k, t = sp.symbols("x k t")


def test_preserves_values(random_expr, facts, evaluate_with_sympy):
    expected = pytest.approx(evaluate_with_sympy(random_expr), rel=1e-12)
    assert evaluate_with_sympy(simplify_expression(random_expr, facts)) == expected


@pytest.mark.parametrize(
    ("expr", "expected"),
    [
        (t - t**2, t * (1 - t)),
        ((k - x) * (k + x), k**2 - x**2),
        (sp.erf(k / sp.sqrt(2)) ** 2, (1 - 2 * Phi(-k)) ** 2),
        ((k * x - sp.log(1 - t)) / k, x - sp.log(1 - t) / k),
        ((1 - sp.exp(-k)) * sp.exp(k), sp.exp(k) - 1),
        ((sp.exp(k) - 1) / (sp.exp(k) + 1), sp.tanh(k / 2)),
        (sp.log(k) - sp.log(t), sp.log(k / t)),
    ],
    ids=str,
)
def test_chooses_the_conventional_form(expr, expected, facts):
    assert simplify_expression(expr, facts) == expected


def test_keeps_an_expression_that_is_already_shorter(facts):
    assert simplify_if_shorter(sp.cosh(x), facts) == sp.cosh(x)


def test_introduces_hyperbolic_functions(facts):
    assert simplify_hyperbolic((sp.exp(x) - sp.exp(-x)) / (sp.exp(k) + sp.exp(-k)), facts) == sp.sinh(x) / sp.cosh(k)


def test_returns_nan_for_a_zero_denominator(facts):
    assert simplify_expression(1 / (k * (k + 1) - k**2 - k), facts) is sp.nan
