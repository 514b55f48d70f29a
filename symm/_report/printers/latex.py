"""Formulas as LaTeX. The numbers that go with each fragment are estimates of its typeset width, in points."""

import itertools
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, override

import sympy as sp
from sympy import Expr

from symm._notation.names import GREEK_LETTERS
from symm._report.printers.box import Box, Precedence, concatenate_boxes
from symm._report.printers.decimals import format_number
from symm._report.printers.notation import CaseRow
from symm._report.printers.printer import Printer
from symm._report.printers.symbol_names import is_latin_letter, split_symbol_name

RESERVED_CHARACTER_ESCAPES = frozendict({character: f"\\{character}" for character in "&%$#_{}"})
_MATH_ESCAPES = RESERVED_CHARACTER_ESCAPES | {"\\": r"\backslash{}", "^": r"\wedge{}", "~": r"\sim{}", " ": r"\ "}
_CONSTANTS = frozendict(
    {sp.pi: r"\pi", sp.oo: r"\infty", sp.E: r"\mathrm{e}", sp.EulerGamma: r"\gamma_{E}", sp.I: r"\mathrm{i}"}
)
_OPERATORS = frozendict({"<=": r"\le", ">=": r"\ge", "!=": r"\ne", "==": "="})
_DELIMITERS = frozendict(
    {
        "()": ("(", ")"),
        "||": (r"\lvert ", r"\rvert"),
        "⌊⌋": (r"\lfloor ", r"\rfloor"),
        "{}": (r"\{", r"\}"),
        "⟨⟩": (r"\langle ", r"\rangle"),
    }
)
_PREDEFINED_FUNCTION = re.compile("log|exp|max|min|sec|csc|(sin|cos|tan|cot)h?|arc(sin|cos|tan)")

# Before a parenthesis, the parser reads such a factor as a function.
_FUNCTION_NAME = re.compile(
    r"([fFgGhHyYI]|\\(beta|gamma|varphi|psi|zeta|Gamma|Phi)(_\{\d\})?|\\mathit\{.*\})(\^\{\d+\})?"
)

_DIGIT_WIDTH = 5
_SCRIPT_SCALE = 0.8
_MAX_EXPONENT_WIDTH = 62  # a wider exponent of e is printed as exp(…)
_MAX_INLINE_CALL_OPERATION_COUNT = 5
_MAX_PMATRIX_COLUMN_COUNT = 10  # amsmath's MaxMatrixCols


def _escape_name(name: str) -> str:
    """Escape `name` for math mode. A character that pdflatex has no glyph for becomes its code point."""
    return "".join(
        _MATH_ESCAPES.get(character, character)
        if character.isascii() and character.isprintable()
        else f"u{ord(character):04X}"
        for character in name
    )


def _format_stem(stem: str) -> Box:
    if stem in GREEK_LETTERS:
        return Box(rf"\var{stem}" if stem in ("phi", "epsilon") else f"\\{stem}", 6.2)
    if is_latin_letter(stem):
        return Box(stem, 8 if stem.isupper() or stem in "mw" else 5.5)
    return Box(rf"\mathit{{{_escape_name(stem)}}}", 5.3 * len(stem))


def _select_factor_separator(left: str, right: str) -> Box:
    """Return a dot where juxtaposition would be misread, a thin space next to a word, and otherwise no space."""
    resembles_call = right.startswith(("(", r"\left(")) and _FUNCTION_NAME.fullmatch(left)
    if resembles_call or right[0].isdigit():
        return Box(r" \cdot ", 7.3)
    if r"\mathit" in left or r"\mathit" in right:
        return Box(r"\,", 1.7)
    return Box(" ")


def _format_array_body(rows: Sequence[Sequence[Box]]) -> str:
    def format_cell(cell: Box) -> str:
        return rf"\displaystyle {cell.text}" if cell.is_tall else cell.text

    row_separator = r" \\[10pt] " if any(cell.is_tall for row in rows for cell in row) else r" \\ "
    return row_separator.join(" & ".join(map(format_cell, row)) for row in rows)


class LatexPrinter(Printer):
    """A printer of LaTeX for math mode that requires only amsmath and amssymb."""

    minus_sign = Box("-", 8)
    comma = Box(", ", 4.5)
    multiplication_sign = Box(r"\,", 2)

    has_variable_e = False  # if true, Euler's number is printed upright

    @override
    def __call__(self, expr: Any) -> str:
        self.has_variable_e = self.has_variable_e or any(symbol.name == "e" for symbol in expr.free_symbols)
        return super().__call__(expr)

    @contextmanager
    def _use_inline_style(self) -> Iterator[None]:
        was_inline = self._is_inline
        self._is_inline = True
        try:
            yield
        finally:
            self._is_inline = was_inline

    def build_inline_box(self, expr: Any) -> Box:
        """Return `expr` formatted for a script or for running text, with slashes for fractions."""
        with self._use_inline_style():
            return self.build_box(expr)

    @override
    def _format_special_function(self, call: Expr) -> Box | None:
        is_function = isinstance(call, sp.Function) and not isinstance(call, sp.Piecewise)
        if not self._is_inline and is_function and sp.count_ops(call) <= _MAX_INLINE_CALL_OPERATION_COUNT:
            with self._use_inline_style():  # a short argument is more legible with a slash: Φ(k/σ)
                return super()._format_special_function(call)
        return super()._format_special_function(call)

    @override
    def format_symbol(self, name: str) -> Box:
        name = self._names.get(name, name)
        if name.startswith("\\") and name in self._names.values():
            return Box(name, 7)  # the user's own LaTeX
        stem, accent, subscript = split_symbol_name(name)
        box = _format_stem(stem)
        if accent:
            box = box._replace(text=rf"\{accent}{{{box.text}}}")
        return self.add_subscript(box, subscript) if subscript else box

    @override
    def format_constant(self, number: Expr) -> Box:
        if number in _CONSTANTS:
            return Box(_CONSTANTS[number], 8)
        text = format_number(number)
        width = _DIGIT_WIDTH * len(text)
        mantissa, _, exponent = text.partition("e")
        if exponent:
            return Box(rf"{mantissa} \cdot 10^{{{exponent}}}", width + 14, Precedence.PRODUCT)
        return Box(text, width)

    @override
    def format_function_name(self, name: str) -> Box:
        text = f"\\{name}" if _PREDEFINED_FUNCTION.fullmatch(name) else rf"\operatorname{{{_escape_name(name)}}}"
        return Box(text, 5 * len(name) + 2)

    @override
    def format_words(self, text: str) -> Box:
        return Box(rf"\text{{{text}}}", 4.8 * len(text))

    @override
    def format_operator(self, operator: str) -> Box:
        return Box(f" {_OPERATORS.get(operator, operator)} ", 12.3 if operator in ("+", "-") else 13.4)

    @override
    def add_delimiters(self, box: Box, delimiters: str = "()") -> Box:
        left, right = _DELIMITERS[delimiters]
        if not box.is_tall:
            return Box(left + box.text + right, box.width + 7.8)
        if delimiters == "||":
            left = right = "|"
        return Box(rf"\left{left}{box.text}\right{right}", box.width + 17, is_tall=True)

    @override
    def add_subscript(self, base: Box, subscript: str) -> Box:
        if subscript in GREEK_LETTERS:
            return Box(rf"{base.text}_{{\{subscript}}}", base.width + 4.3)
        is_word = not subscript.isdigit() and not is_latin_letter(subscript)
        script = rf"\mathrm{{{_escape_name(subscript)}}}" if is_word else subscript
        return Box(f"{base.text}_{{{script}}}", base.width + 4.3 * len(subscript))

    @override
    def add_exponent(self, base: Box, exponent: Expr) -> Box:
        script = self.build_inline_box(exponent)
        width = base.width + _SCRIPT_SCALE * script.width + 0.5
        return Box(f"{base.text}^{{{script.text}}}", width, Precedence.POWER, base.is_tall)

    @override
    def format_fraction(self, numerator: Box, denominator: Box) -> Box:
        if self._is_inline:
            return self._format_slash_fraction(numerator, Box("/", 5), denominator)
        width = max(numerator.width, denominator.width) + 2.4
        return Box(rf"\frac{{{numerator.text}}}{{{denominator.text}}}", width, Precedence.PRODUCT, is_tall=True)

    @override
    def join_factors(self, factors: Sequence[Box]) -> Box:
        boxes = [factors[0]]
        for left, right in itertools.pairwise(factors):
            boxes += [_select_factor_separator(left.text, right.text), right]
        return concatenate_boxes(boxes, Precedence.PRODUCT)

    @override
    def format_square_root(self, radicand: Box) -> Box:
        return Box(rf"\sqrt{{{radicand.text}}}", radicand.width + 9, Precedence.POWER, radicand.is_tall)

    @override
    def format_transpose(self, matrix: Box) -> Box:
        return Box(matrix.text + r"^{\top}", matrix.width + 7, Precedence.POWER)

    @override
    def format_exponential(self, exponent: Expr) -> Box:
        if self._is_inline or self.build_inline_box(exponent).width > _MAX_EXPONENT_WIDTH:
            return self._format_call(self.format_function_name("exp"), exponent)
        return self.add_exponent(Box(r"\mathrm{e}" if self.has_variable_e else "e", 4.7), exponent)

    @override
    def format_indicator(self, condition: Box) -> Box:
        return concatenate_boxes([Box(r"\mathbf{1}", 5.8), self.add_delimiters(condition, "{}")], Precedence.POWER)

    @override
    def format_cases(self, rows: Sequence[CaseRow]) -> Box:
        cells = [(value, self._format_case_condition(condition)) for value, condition in rows]
        width = max(value.width for value, _ in cells) + max(condition.width for _, condition in cells) + 22
        text = rf"\begin{{cases}} {_format_array_body(cells)} \end{{cases}}"
        return Box(text, width, Precedence.PRODUCT, is_tall=True)

    def _format_case_condition(self, condition: Box | None) -> Box:
        if condition is None:
            return self.format_words("otherwise")
        return concatenate_boxes([self.format_words("if "), condition], Precedence.SUM)

    @override
    def format_summation(self, summand: Box, variable: sp.Symbol, lower: Expr, upper: Expr) -> Box:
        limits = self._format_limits(lower, upper, lower_prefix=f"{self.build_box(variable).text}=")
        text = rf"\sum{limits.text} {summand.text}"
        return Box(text, summand.width + limits.width + 16, Precedence.PRODUCT, is_tall=True)

    @override
    def format_integral(self, integrand: Box, variable: sp.Symbol, lower: Expr, upper: Expr) -> Box:
        limits = self._format_limits(lower, upper)
        text = rf"\int{limits.text} {integrand.text} \,\mathrm{{d}}{self.build_box(variable).text}"
        return Box(text, integrand.width + limits.width + 26, Precedence.POWER, is_tall=True)

    def _format_limits(self, lower: Expr, upper: Expr, lower_prefix: str = "") -> Box:
        subscript, superscript = self.build_inline_box(lower), self.build_inline_box(upper)
        width = _SCRIPT_SCALE * max(subscript.width, superscript.width)
        return Box(f"_{{{lower_prefix}{subscript.text}}}^{{{superscript.text}}}", width)

    @override
    def format_matrix(self, rows: Sequence[Sequence[Box]]) -> Box:
        body = _format_array_body(rows)
        width = sum(max(entry.width for entry in column) + 10 for column in zip(*rows, strict=True)) + 10
        column_count = len(rows[0])
        if column_count <= _MAX_PMATRIX_COLUMN_COUNT:
            return Box(rf"\begin{{pmatrix}} {body} \end{{pmatrix}}", width, is_tall=True)
        array = Box(rf"\begin{{array}}{{{'c' * column_count}}} {body} \end{{array}}", width, is_tall=True)
        return self.add_delimiters(array)
