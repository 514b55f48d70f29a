import pytest
import sympy as sp

import symm
from symm._report.printers.latex import LatexPrinter

e, k, sigma, x = sp.symbols("e k sigma x")


@pytest.mark.parametrize(
    ("expr", "expected"),
    [
        (sp.Symbol("phi_theta") + sp.Symbol("x_max"), r"\varphi_{\theta} + x_{\mathrm{max}}"),
        (sp.Symbol("air_flow") * x, r"\mathit{air\_flow}\,x"),
        (sp.Float("1.5e-9"), r"1.5 \cdot 10^{-9}"),
        (sp.exp(x / 2), r"\exp(x/2)"),
        (sp.exp(x**2 / k**2 + x / k), "e^{x/k + x^{2}/k^{2}}"),
        (sp.exp(e**2 / k**2 + e / k), r"\mathrm{e}^{e^{2}/k^{2} + e/k}"),
        (sp.gamma(k / sigma), r"\Gamma(k/\sigma)"),
        ((1 + x / k) ** 2, r"\left(1 + \frac{x}{k}\right)^{2}"),
        (sp.atan(x) * sp.sign(x), r"\arctan(x) \operatorname{sgn}(x)"),
        (sp.Piecewise((x, x > 0), (k, True)), r"\begin{cases} x & \text{if }x > 0 \\ k & \text{otherwise} \end{cases}"),
        (sp.Sum(x**k, (k, 0, sp.oo)), r"\sum_{k=0}^{\infty} x^{k}"),
        (sp.Matrix([x, k]), r"\begin{pmatrix} x \\ k \end{pmatrix}"),
    ],
    ids=str,
)
def test_printer_uses_statistical_notation(expr, expected):
    assert LatexPrinter()(expr) == expected


def test_printer_uses_array_beyond_pmatrix_column_limit():
    assert LatexPrinter()(sp.ones(1, 11)).startswith(r"\left(\begin{array}{ccccccccccc}")


@pytest.mark.parametrize(
    ("name", "expected"), [("s", r"\frac{\pi s^{2}}{2}"), (r"\varsigma", r"\frac{\pi \varsigma^{2}}{2}")]
)
def test_latex_renames_symbols_in_one_quantity(name, expected):
    median = symm.derive("abs(x - theta)", "Normal(mu, sigma)")
    assert median.latex("variance", names={"sigma": name}) == expected
