"""Documents as plain text."""

import textwrap
from collections.abc import Sequence
from typing import override

import sympy as sp

from symm._report.blocks import Block, Formula, Paragraph, Part, Verbatim, remove_math_delimiters
from symm._report.printers.decimals import format_decimal
from symm._report.printers.text import TextPrinter
from symm._report.renderers.base import Renderer

_MAX_LINE_LENGTH = 100
_FORMULA_INDENT = "    "
_NO_BREAK_SPACE = "\N{NO-BREAK SPACE}"
_MATRIX_ROW_SEPARATOR = "], ["


class TextRenderer(Renderer):
    """A renderer of Unicode text for a terminal."""

    _block_separator = "\n"

    def __init__(self, blocks: Sequence[Block], leading_symbols: Sequence[sp.Symbol]) -> None:
        super().__init__(blocks)
        self._printer = TextPrinter(leading_symbols)

    @override
    def _render_part(self, part: Part) -> str:
        match part:
            case str():
                return remove_math_delimiters(part)
            case Verbatim():
                return part.text
            case float():
                return format_decimal(part)
            case _:
                return self._printer(part)

    @override
    def _render_paragraph(self, paragraph: Paragraph) -> str:
        text = f"{paragraph.title}. " if paragraph.title else ""
        for part in paragraph.parts:
            part_text = self._render_part(part)
            # Only prose may be broken across lines.
            text += part_text if isinstance(part, str) else part_text.replace(" ", _NO_BREAK_SPACE)
        lines = textwrap.wrap(
            text, _MAX_LINE_LENGTH, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
        )
        return "\n".join(lines).replace(_NO_BREAK_SPACE, " ")

    @override
    def _render_formula(self, formula: Formula) -> str:
        prefix = _FORMULA_INDENT
        if formula.left != "":
            prefix += f"{self._render_part(formula.left)} {formula.sign} "
        value = self._render_part(formula.value)
        if len(prefix + value) > _MAX_LINE_LENGTH or _MATRIX_ROW_SEPARATOR in value:
            line_break = "\n" + " " * len(prefix)
            value = value.replace(_MATRIX_ROW_SEPARATOR, f"],{line_break} [").replace(" else ", f"{line_break}else ")
        if formula.approximation is None:
            return prefix + value
        return f"{prefix}{value} ≈ {self._render_part(formula.approximation)}"

    @override
    def _render_table(self, rows: list[list[str]]) -> str:
        label_width, *value_widths = (max(map(len, column)) for column in zip(*rows, strict=True))
        lines = (
            "  ".join([label.ljust(label_width), *map(str.rjust, values, value_widths, strict=True)]).rstrip()
            for label, *values in rows
        )
        return "\n".join(lines)
