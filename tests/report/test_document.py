import pytest
import sympy as sp

from symm._report.blocks import Formula, Paragraph, Table, Verbatim
from symm._report.document import Document, Printable


class ExampleResult(Printable):
    def _build_document(self):
        return Document(
            [
                Paragraph("Title", ["At $θ₀$, ", sp.Symbol("k") / 2, " is ", Verbatim("a_$"), "."]),
                Formula("$V$", sp.pi / 2, sp.Float("1.5708")),
                Table([["", "value"], ["row", 0.25]]),
            ]
        )


def test_result_prints_as_text():
    assert str(ExampleResult()).splitlines() == [
        "Title. At θ₀, k/2 is a_$.",
        "    V = π/2 ≈ 1.5708",
        "     value",
        "row   0.25",
    ]


def test_result_exports_markdown():
    assert ExampleResult().markdown(names={"k": "c"}).split("\n\n") == [
        r"**Title.** At $\theta_{0}$, $c/2$ is a\_\$.",
        "$$\nV = \\frac{\\pi}{2} \\approx 1.5708\n$$",
        "|  | value |\n| :-- | --: |\n| row | $0.25$ |",
    ]


def test_result_exports_latex_fragment_or_document():
    fragment = ExampleResult().latex()
    assert "is a\\_\\$.\n\\begin{equation*}\nV = \\frac{\\pi}{2} \\approx 1.5708\n\\end{equation*}" in fragment
    assert "\\begin{tabular}{lr}\n\\hline\n & value \\\\\n\\hline\nrow & $0.25$ \\\\" in fragment
    assert f"\\begin{{document}}\n{fragment}\n\\end{{document}}" in ExampleResult().latex(document=True)


def test_printable_requires_document_from_subclass():
    with pytest.raises(NotImplementedError):
        Printable().latex()
