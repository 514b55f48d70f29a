import pytest
import sympy as sp
from support import measure_overfull_width, requires_latex

import symm
from symm._report.renderers.unicode_to_latex import convert_math_to_latex, convert_text_to_latex


@pytest.mark.parametrize(
    ("math", "expected"),
    [
        ("√n(θ̂ₙ − θ₀)", r"\sqrt{n}(\hat{\theta}_{n} - \theta_{0})"),
        ("V⁻¹JV⁻ᵀ", r"V^{-1}JV^{-\top}"),
        ("Var Eψ_θ", r"\operatorname{Var} \mathrm{E}\,\psi_{\theta}"),
    ],
)
def test_convert_math_translates_unicode(math, expected):
    assert convert_math_to_latex(math) == expected


def test_convert_text_escapes_or_replaces_characters():
    assert convert_text_to_latex("5% < α_é ж") == r"5\% $<$ $\alpha$\_é ?"


@requires_latex
def test_latex_escapes_special_characters_in_names(tmp_path):
    scale = sp.Symbol(r"a%&#$\input{b}")
    result = symm.derive((sp.Symbol("air_flow") / scale - sp.Symbol("theta")) ** 2, "air_flow ~ Normal(0, 1)")
    assert r"air\_flow" in result.latex()
    assert r"\input" not in result.latex()
    assert measure_overfull_width(result.latex(document=True), tmp_path) <= 20
