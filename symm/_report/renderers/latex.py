"""Documents as LaTeX."""

import re
from typing import override

from symm._report.renderers.markup import MarkupRenderer
from symm._report.renderers.unicode_to_latex import convert_text_to_latex

_BLANK_LINE_BEFORE_DISPLAY = re.compile(r"\n\n(?=\\begin\{(align|equation))")


def wrap_latex_environment(name: str, body: str) -> str:
    return f"\\begin{{{name}}}\n{body}\n\\end{{{name}}}"


def wrap_latex_document(body: str) -> str:
    """Return a complete LaTeX file around `body`."""
    preamble = "\\documentclass{article}\n\\usepackage{amsmath,amssymb}"
    return f"{preamble}\n{wrap_latex_environment('document', body)}\n"


class LatexRenderer(MarkupRenderer):
    """A renderer of a LaTeX fragment that requires only amsmath and amssymb."""

    _definitions_separator = "\nwhere\n"

    @override
    def render_blocks(self) -> str:
        # A display continues the paragraph that introduces it.
        body = _BLANK_LINE_BEFORE_DISPLAY.sub("\n", super().render_blocks())
        return f"\\begingroup\\sloppy\n{body}\n\\par\\endgroup" if body else ""

    @override
    def _escape_text(self, text: str) -> str:
        return convert_text_to_latex(text)

    @override
    def _format_paragraph(self, title: str, body: str) -> str:
        return rf"\smallskip\noindent\textbf{{{title}.}} {body}" if title else rf"\noindent {body}"

    @override
    def _format_equation(self, math: str) -> str:
        return wrap_latex_environment("equation*", math)

    @override
    def _format_alignment(self, math: str) -> str:
        return wrap_latex_environment("align*", math)

    @override
    def _render_table(self, rows: list[list[str]]) -> str:
        alignments = "l" + "r" * (len(rows[0]) - 1)
        header, *body = (" & ".join(row) + r" \\" for row in rows)
        lines = [
            rf"\begin{{tabular}}{{{alignments}}}",
            r"\hline",
            header,
            r"\hline",
            *body,
            r"\hline",
            r"\end{tabular}",
        ]
        return wrap_latex_environment("center", "\n".join(lines))
