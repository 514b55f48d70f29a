import pytest
import sympy as sp

from symm._report.printers.text import TextPrinter, format_text

a, f, k, mu, sigma, x = sp.symbols("a f k mu sigma x")


@pytest.mark.parametrize(
    ("expr", "expected"),
    [
        (sp.pi * sigma**2 / 2, "πσ²/2"),
        (sp.Rational(269, 200) * x, "1.345·x"),
        (sp.Float("1.5e-9"), "1.5e-9"),
        (sp.sqrt(2 / sp.pi), "√(2/π)"),
        (x**2 + 1, "1 + x²"),
        (x + 1, "x + 1"),
        (a * (x + 1), "a(x + 1)"),
        (f * (x + 1), "f·(x + 1)"),
        (sp.Symbol("theta_hat_n") * sp.Symbol("lam0"), "λ₀·θ̂_n"),
        (sp.Abs(sp.Abs(x) - k, evaluate=False), "abs(|x| − k)"),
        (sp.Piecewise((1, sp.And(x > 0, x <= k)), (0, True)), "1{0 < x ≤ k}"),
        (sp.Piecewise((x, x > 0)), "x if x > 0 else undefined"),
        (sp.Integral(x * a, (x, 0, k)), "∫_{0}^{k} a·x dx"),
        (sp.Sum(x**k, (k, 0, sp.oo)), "∑_{k=0}^{∞} x^(k)"),
        (sp.loggamma(a) + sp.polygamma(1, a), "log(Γ(a)) + ψ₁(a)"),
        (sp.Function("f")(x).diff(x).subs(x, 0), "f'(0)"),
        (sp.Matrix([a, k]), "[a, k]"),
        (sp.Matrix([[a, 0], [0, k]]), "[[a, 0], [0, k]]"),
    ],
    ids=str,
)
def test_format_text_uses_statistical_notation(expr, expected):
    assert format_text(expr) == expected


@pytest.mark.parametrize(("expr", "expected"), [((mu - x) ** 2, "(x − μ)²"), (mu < x, "x > μ")], ids=str)
def test_printer_puts_leading_symbol_first(expr, expected):
    assert TextPrinter([x])(expr) == expected
