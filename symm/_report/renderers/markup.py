"""The common part of the output formats whose mathematics is LaTeX."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import ClassVar, override

import sympy as sp

from symm._report.blocks import Block, Formula, Paragraph, Part, Verbatim, list_parts
from symm._report.printers.box import Box
from symm._report.printers.decimals import format_decimal
from symm._report.printers.latex import LatexPrinter
from symm._report.renderers.base import Renderer
from symm._report.renderers.layout import FormulaLayout
from symm._report.renderers.unicode_to_latex import convert_math_to_latex

_CHARACTER_WIDTH = 6  # in points
_MAX_SHARED_ROW_LENGTH = 90  # in characters of LaTeX; after a longer row, the approximation gets its own row


def _collect_symbol_names(blocks: Sequence[Block]) -> set[str]:
    exprs = (part for block in blocks for part in list_parts(block) if hasattr(part, "atoms"))
    return {symbol.name for expr in exprs for symbol in expr.atoms(sp.Symbol, sp.MatrixSymbol)}


class MarkupRenderer(Renderer):
    """A renderer that typesets formulas as LaTeX. A subclass supplies the markup around them."""

    _block_separator = "\n\n"
    _definitions_separator: ClassVar[str]  # between a formula and the definitions of its abbreviations

    def __init__(self, blocks: Sequence[Block], leading_symbols: Sequence[sp.Symbol], names: Mapping[str, str]) -> None:
        super().__init__(blocks)
        symbol_names = _collect_symbol_names(blocks)
        self._printer = LatexPrinter(leading_symbols, names)
        self._printer.has_variable_e = "e" in symbol_names
        self._layout = FormulaLayout(self._printer, {*symbol_names, *names.values()})

    @abstractmethod
    def _escape_text(self, text: str) -> str:
        """Return markup that displays `text` literally."""

    @abstractmethod
    def _format_paragraph(self, title: str, body: str) -> str:
        """Return a paragraph with the rendered `body`, and with `title` in bold unless it is empty."""

    @abstractmethod
    def _format_equation(self, math: str) -> str:
        """Return a display of one line of `math`."""

    @abstractmethod
    def _format_alignment(self, math: str) -> str:
        """Return a display of several lines of `math`, aligned at their ampersands."""

    @override
    def _render_part(self, part: Part) -> str:
        match part:
            case Verbatim():
                return self._escape_text(part.text)
            case str():
                # The segments at odd indices are between dollar signs.
                return "".join(
                    f"${convert_math_to_latex(segment)}$" if index % 2 else self._escape_text(segment)
                    for index, segment in enumerate(part.split("$"))
                )
            case _:
                return f"${self._build_math_box(part).text}$"

    def _build_math_box(self, part: Part) -> Box:
        match part:
            case str():
                return Box(convert_math_to_latex(part.strip("$")), _CHARACTER_WIDTH * len(part))
            case float():
                return self._printer.build_box(sp.Float(format_decimal(part), 6))
            case sp.Basic() if not part.is_Matrix:
                return self._printer.build_inline_box(part)
            case _:
                return self._printer.build_box(part)

    @override
    def _render_paragraph(self, paragraph: Paragraph) -> str:
        # Adjacent inline formulas are merged, because $$ would start a display.
        body = "".join(map(self._render_part, paragraph.parts)).replace("$$", " ")
        return self._format_paragraph(paragraph.title, body)

    @override
    def _render_formula(self, formula: Formula) -> str:
        rows, definition_rows = self._layout.split_formula(self._build_math_box(formula.left), formula.value)
        rows[0] = rows[0].replace("&=", f"&{convert_math_to_latex(formula.sign)}", 1)
        if formula.approximation is not None:
            approximation = self._format_approximation(formula.approximation)
            if len(rows) > 1 or len(rows[0]) > _MAX_SHARED_ROW_LENGTH:
                rows.append(rf"&\approx {approximation}")
            else:
                rows[0] += rf" \approx {approximation}"
        if not definition_rows:
            return self._format_display(rows)
        return self._format_display(rows) + self._definitions_separator + self._format_display(definition_rows)

    def _format_approximation(self, approximation: Part) -> str:
        if not isinstance(approximation, sp.MatrixBase):
            return self._build_math_box(approximation).text
        rows, _ = self._layout.split_formula(Box(""), approximation)
        return rows[0].removeprefix("& ")

    def _format_display(self, rows: Sequence[str]) -> str:
        if len(rows) == 1:
            return self._format_equation(rows[0].replace("&", "", 1).strip())
        return self._format_alignment(" \\\\\n".join(rows))
