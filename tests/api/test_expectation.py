"""The input forms of `symm.expectation`."""

import pytest
import sympy as sp
from support import assert_same_formula

import symm


def test_numbered_variables_are_independent_copies():
    assert_same_formula(symm.expectation("x1*x2 + abs(x1 - x2)", "N(1, 1)"), "1 + 2/sqrt(pi)")


@pytest.mark.parametrize(
    ("expr", "model", "expected"), [("ind(x < x1)", "N(0, 1)", "Phi(x1)"), ("x1", "N(x1, 1)", "x1")]
)
def test_numbered_variable_is_constant_next_to_variable_or_in_model(expr, model, expected):
    assert_same_formula(symm.expectation(expr, model), expected)


def test_matrix_is_integrated_elementwise():
    x = sp.Symbol("x")
    assert_same_formula(symm.expectation(sp.Matrix([x, x**2]), "Normal(m, s)"), ["m", "m^2 + s^2"])


def test_result_has_symbols_of_caller():
    a = sp.Symbol("a", positive=True)
    assert symm.expectation(a * sp.Symbol("x"), "N(1, 1)") == a


@pytest.mark.parametrize(
    ("expr", "options", "message"),
    [
        ("X^2", {}, "the model defines x"),
        ("x", {"assume": "x > 0"}, "contradicts x > 0"),
        ("x", {"effort": -1}, "`effort`"),
    ],
)
def test_invalid_argument_is_rejected(expr, options, message):
    with pytest.raises(symm.ModelError, match=message):
        symm.expectation(expr, "N(1, 1)", **options)
