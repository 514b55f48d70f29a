import sympy as sp
from support import measure_overfull_width, requires_latex

from symm._report.blocks import Formula
from symm._report.document import Document
from symm._report.renderers.latex import wrap_latex_document

u, x = sp.symbols("u x")
POLYNOMIAL = sum(sp.prime(degree) * x**degree for degree in range(1, 25))


def test_layout_abbreviates_repetition_with_unused_name():
    repeated = sp.log(u**2 + 123 * x**3 + 456)
    latex = Document([Formula("$V$", sum(sp.sin(k * repeated) for k in range(2, 8)))]).render_latex()
    formula, definitions = latex.split("where")
    assert r"\sin(2 v)" in formula
    assert r"v = \log(" in definitions


@requires_latex
def test_layout_keeps_long_formulas_within_margins(tmp_path):
    document = Document([Formula("$V$", POLYNOMIAL), Formula("$J$", sp.sqrt(POLYNOMIAL + 1) / u)])
    assert measure_overfull_width(wrap_latex_document(document.render_latex()), tmp_path) == 0
