"""The arguments and the result of `variational`."""

import pytest
import sympy as sp
from support import measure_overfull_width, requires_latex

import symm

x = sp.Symbol("x")
f, h, y = (sp.Function(name)(x) for name in "fhy")


@pytest.mark.parametrize(
    "integrand",
    ["(y(x) - f(x))^2 + f'(x)^2", "(y - f)^2 + f'^2", "(y - f)^2 + abs(f')^2", "f^2(x) - 2*y(x)*f + f'^2"],
)
def test_spellings_give_the_same_equation(integrand):
    assert symm.variational(integrand).euler_lagrange == sp.Eq(f - f.diff(x, 2), y)


def test_result_has_the_users_symbols():
    t = sp.Symbol("t", real=True)
    weight = sp.Symbol("w", positive=True)
    g = sp.Function("g")
    problem = symm.variational((g(t) - t) ** 2 + weight * g(t).diff(t) ** 2, g, (t, 0, 2))
    assert problem.euler_lagrange == sp.Eq(g(t) - weight * g(t).diff(t, 2), t)


def test_first_variation_is_the_directional_derivative():
    variation = symm.variational("f^3 + f'^2").first_variation
    assert variation.limits == ((x, 0, 1),)
    assert sp.expand(variation.function) == 3 * f**2 * h + 2 * f.diff(x) * h.diff(x)


def test_candidate_may_have_a_left_side():
    assert symm.variational("(1 - f)^2 + f'^2").verify("f(x) = 2*c", c="c = 1/2")


def test_report_has_a_solution_only_if_there_is_one():
    assert "Solution" in repr(symm.variational("(1 - f)^2 + f'^2"))
    assert "Solution" not in repr(symm.variational("f^4 + f'^2"))


@requires_latex
def test_latex_report_fits_the_page(tmp_path):
    document = symm.variational("(y - f)^2 + lam^2*f''^2").latex(document=True)
    assert measure_overfull_width(document, tmp_path) <= 20


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"unknown": 3}, "`unknown` must be the name of a function"),
        ({"over": ("x", 1)}, r"`over` must be \(variable, lower, upper\)"),
        ({"over": ("x", 1, 0)}, "lower end first"),
        ({"over": ("x", 0, "oo")}, "must be finite"),
        ({"boundary": "f(1/2) = 0"}, "a value at an endpoint"),
        ({"boundary": "f(0) > 0"}, "a value at an endpoint"),
        ({"boundary": "f(0) = f(1)"}, "a value at an endpoint"),
        ({"boundary": "f'(0) = 0"}, "below the order 1"),
        ({"boundary": ["f(0) = 0", "f(0) = 1"]}, "each once"),
    ],
    ids=str,
)
def test_invalid_argument_is_rejected(arguments, message):
    with pytest.raises(symm.ModelError, match=message):
        symm.variational("f^2 + f'^2", **arguments)


def test_candidate_with_an_undefined_function_is_rejected():
    with pytest.raises(symm.ModelError, match="`candidate` calls g"):
        symm.variational("(y - f)^2 + f'^2").verify("g(x)")


@pytest.mark.parametrize(
    ("integrand", "forcing"),
    [("(f - y(x))^2 + f'^2", y), ("f^2 + f'^2 - 2*f*sin(x)", sp.sin(x)), ("f^2(x) + f'^2 - 2*f*exp(x)", sp.exp(x))],
)
def test_omitted_argument_is_inserted_before_another_call(integrand, forcing):
    equation = symm.variational(integrand).euler_lagrange
    ratio = (equation.lhs - equation.rhs) / (f - f.diff(x, 2) - forcing)
    assert sp.cancel(ratio) in (1, -1)
