"""Documents as Markdown."""

import re
from typing import override

from symm._report.renderers.latex import wrap_latex_environment
from symm._report.renderers.markup import MarkupRenderer

_SPECIAL_CHARACTER = re.compile(r"[\\`*_{}\[\]<>$|#&~]")


class MarkdownRenderer(MarkupRenderer):
    """A renderer of Markdown with LaTeX between dollar signs."""

    _definitions_separator = "\n\nwhere\n\n"

    @override
    def _escape_text(self, text: str) -> str:
        return _SPECIAL_CHARACTER.sub(r"\\\g<0>", text).replace("\n", " ")

    @override
    def _format_paragraph(self, title: str, body: str) -> str:
        return f"**{title}.** {body}" if title else body

    @override
    def _format_equation(self, math: str) -> str:
        return f"$$\n{math}\n$$"

    @override
    def _format_alignment(self, math: str) -> str:
        return self._format_equation(wrap_latex_environment("aligned", math))

    @override
    def _render_table(self, rows: list[list[str]]) -> str:
        header, *body = rows
        alignments = [":--", *("--:" for _ in header[1:])]
        return "\n".join(f"| {' | '.join(row)} |" for row in (header, alignments, *body))
