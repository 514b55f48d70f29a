"""`balance`, against closed forms and numeric minima."""

import numpy as np
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from support import assert_same_formula, evaluate_scalar

import symm
from symm import rates


def test_balance_minimizes_series_error():
    result = rates.balance("c/T^(2*alpha) + sigma^2*T/n", "T")
    point = {"alpha": 2, "c": 1, "sigma": 1, "n": 10**5}
    assert result.exact
    assert evaluate_scalar(result.argument, **point) == pytest.approx(13.19507910773)
    assert evaluate_scalar(result.value, **point) == pytest.approx(1.649384888466e-4)
    assert evaluate_scalar(result.rate, **point) == pytest.approx(1e-4)


def test_balance_minimizes_penalized_error():
    result = rates.balance("lam^2*I^2 + c/(n*lam)", "lam")
    conditions = ["c > 0", "n > 0", "I > 0"]
    assert_same_formula(result.argument, "(c/(2*n*I^2))^(1/3)", conditions)
    assert_same_formula(result.value, "3*(c*I/(2*n))^(2/3)", conditions)


def test_balance_respects_bounds_and_rationalizes_the_value():
    a, b = sp.symbols("a b")
    result = rates.balance("a*(1 + g)/(1 - g) + b/(g*(1 - g))", "g", assume="0 < g < 1")
    assert result.value == a + 2 * b + 2 * sp.sqrt(b * (2 * a + b))


@pytest.mark.parametrize(
    ("expr", "expected_rate", "is_exact"),
    [
        ("h^4 + log(n)/(n*h)", "(log(n)/n)^(4/5)", True),
        ("h^(2*s) + log(1/h)/(n*h)", "(log(n)/n)^(2*s/(2*s + 1))", False),
        ("h^(2*s) + 1/(n*h^d) + 1/n", "n^(-2*s/(2*s + d))", True),
        ("exp(-h) + h/n", "log(n)/n", True),
        ("exp(-h^2) + h/n", "sqrt(log(n))/n", False),
        ("max(h^2, 1/(n*h))", "n^(-2/3)", True),
        ("h^4 + 1/(n*h) + 1/(n^2*h^8)", "n^(-2/3)", False),
    ],
)
def test_rate_keeps_logarithmic_factors(expr, expected_rate, is_exact):
    result = rates.balance(expr, "h")
    assert_same_formula(result.rate, expected_rate, ["n > 1", "s > 0", "d > 0"])
    assert result.exact == is_exact


@pytest.mark.parametrize(("b", "expected"), [(0.5, 2 / 3), (3, 2 / 5)])
def test_exponent_splits_into_cases_of_the_constants(b, expected):
    result = rates.balance("1/T^2 + T/n + T^b/n", "T")
    assert evaluate_scalar(result.exponent, b=b) == pytest.approx(expected)


@settings(max_examples=15)
@given(st.lists(st.integers(1, 5), min_size=4, max_size=4), st.integers(0, 2))
def test_rate_is_proportional_to_numeric_minimum(exponents, log_exponent):
    a, b, c, d = exponents
    result = rates.balance(f"h^{a} + h^{d + a} + log(1 + 1/h)^{log_exponent}/(n*h^{b}) + 1/(n^2*h^{c})", "h")

    def compute_ratio(n):
        h = np.exp(-np.linspace(0, np.log(n), 20_000))
        with np.errstate(all="ignore"):
            errors = h**a + h ** (d + a) + np.log1p(1 / h) ** log_exponent / (n * h**b) + 1 / (n**2 * h**c)
        return np.nanmin(errors) / evaluate_scalar(result.rate, n=n)

    assert compute_ratio(1e30) == pytest.approx(compute_ratio(1e120), rel=0.25)


@pytest.mark.parametrize(
    ("expr", "over", "error_type", "message"),
    [
        ("h + 1/n", "h", symm.IrregularError, "keeps falling as h → 0"),
        ("1/n", "h", symm.ModelError, r"`over` must be one of the symbols \[n\]"),
        ("h + 1/(n*h)", "h, n", symm.ModelError, "`over` must be one of"),
        ("h^2 + exp(-n*h)", "h", symm.ModelError, "its order was not found"),
    ],
)
def test_balance_rejects_invalid_input(expr, over, error_type, message):
    with pytest.raises(error_type, match=message):
        rates.balance(expr, over)
