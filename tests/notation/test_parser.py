"""Whether a name is a variable, a constant or a call."""

import pytest
import sympy as sp
from support import parse_reference

import symm
from symm._notation.reader import Reader


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("tau(1 - tau)", "tau*(1 - tau)"),
        ("σ²(1 - a)", "sigma^2*(1 - a)"),
        ("β(1 - a)", "beta*(1 - a)"),
        ("beta(a, b)", "beta(a, b)"),
        ("gamma(a)", "gamma(a)"),
        ("lambda + λ + lam", "3*lam"),
        ("theta_0 + θ₀", "2*theta_0"),
        ("E + I + N + S", "E + I + N + S"),
        ("I(x > 0)", "ind(x > 0)"),
        ("e^x", "exp(x)"),
        ("e^x + e", "e^x + e"),
        ("log 2x", "log(2*x)"),
        (r"\log_2 8", "3"),
        ("sin^2(x)", "sin(x)^2"),
        (r"\sin^{-1}(x)", "asin(x)"),
        ("max{a, b}", "max(a, b)"),
        ("sin'(2x)", "cos(2*x)"),
    ],
)
def test_parser_resolves_name(text, expected):
    assert symm.parse(text) == parse_reference(expected)


def test_parser_calls_unspecified_functions():
    x = sp.Symbol("x")
    f, quantile = sp.symbols("f Finv", cls=sp.Function)
    assert symm.parse("f²(x) + f''(x) + F^{-1}(x)") == f(x) ** 2 + f(x).diff(x, 2) + quantile(x)


def test_declared_beta_is_called_only_with_two_arguments():
    reader = Reader()
    reader.read_names("beta")
    assert reader.read_value("beta(1 - a)") == parse_reference("beta*(1 - a)")
    assert reader.read_value("beta(a, b)") == parse_reference("beta(a, b)")


def test_parser_rejects_density_that_is_also_variable():
    with pytest.raises(symm.NotationError, match="`f` is also a variable"):
        symm.expectation("f(x) + f", "x ~ F")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sqr(x)", "Unknown function `sqr`. Did you mean `sqrt`"),
        (r"\foo x", r"Unknown command \\foo"),
        ("gamma(a) + gamma", r"`gamma\*\(a\)` or `Gamma\(a\)`"),
        ("abs^2(a) + abs", "another name for the variable"),
        ("sin(a, b)", "cannot take 2 arguments"),
        ("beta(a)", "cannot take 1 argument of"),
        ("log x y", r"`log\(x y\)` or `log\(x\)\*y`"),
        ("log x/2", r"`log\(x/2\)` or `log\(x\)/2`"),
    ],
)
def test_parser_rejects_call(text, message):
    with pytest.raises(symm.NotationError, match=message):
        symm.parse(text)
