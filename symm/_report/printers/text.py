"""Formulas as Unicode text."""

import itertools
import re
from collections.abc import Mapping, Sequence
from typing import Any, override

import sympy as sp
from sympy import Expr

from symm._notation.lexer import SUBSCRIPTS, SUPERSCRIPTS
from symm._notation.names import ACCENTS, GREEK_LETTERS
from symm._report.printers.box import Box, Precedence
from symm._report.printers.decimals import format_number
from symm._report.printers.notation import CaseRow
from symm._report.printers.printer import Printer
from symm._report.printers.symbol_names import split_symbol_name


def _invert_script_table(table: Mapping[str, str]) -> frozendict[str, str]:
    """Return the script form of each digit and sign in `table`."""
    return frozendict({character: script for script, character in table.items() if not character.isalpha()})


_SUPERSCRIPT_FORMS = _invert_script_table(SUPERSCRIPTS)
_SUBSCRIPT_FORMS = _invert_script_table(SUBSCRIPTS)
_CONSTANTS = frozendict({sp.pi: "π", sp.oo: "∞", sp.E: "exp(1)", sp.EulerGamma: "γ_E", sp.I: "ⅈ"})
_OPERATORS = frozendict({"-": "−", "<=": "≤", ">=": "≥", "!=": "≠", "==": "="})
_GREEK_LETTERS = frozenset(GREEK_LETTERS.values())

# Before a parenthesis, the parser reads a factor that starts like this as a function.
_FUNCTION_NAME = re.compile("[fFgGhHyYβγφψζΓΦ]|[a-zA-Z]{2}")
# After a digit, e and E would start an exponent.
_ONE_LETTER_VARIABLE = re.compile(r"[a-df-zA-DF-Z](?![a-zA-Z0-9_])")


def _can_juxtapose(left: str, right: str) -> bool:
    """Return whether the factors `left` and `right` read as a product without a dot between them."""
    ends_token = left.isdigit() or left[-1] in ")²³⁴⁵⁶⁷⁸⁹"
    if _ONE_LETTER_VARIABLE.match(right):
        return ends_token
    if right[0] in _GREEK_LETTERS or (right[0] == "(" and not _FUNCTION_NAME.match(left)):
        ends_in_greek_letter = left[-1] in _GREEK_LETTERS and "_" not in left
        return ends_token or ends_in_greek_letter or (len(left) == 1 and left.isalpha())
    return False


class TextPrinter(Printer):
    """A printer of one line of Unicode text, such as πσ²/2."""

    minus_sign = Box("−")
    comma = Box(", ")
    multiplication_sign = Box(" · ")

    @override
    def format_symbol(self, name: str) -> Box:
        stem, accent, subscript = split_symbol_name(self._names.get(name, name))
        box = Box(GREEK_LETTERS.get(stem, stem) + ACCENTS.get(accent, ""))
        return self.add_subscript(box, GREEK_LETTERS.get(subscript, subscript)) if subscript else box

    @override
    def format_constant(self, number: Expr) -> Box:
        return Box(_CONSTANTS.get(number) or format_number(number))

    @override
    def format_function_name(self, name: str) -> Box:
        return Box(name)

    @override
    def format_words(self, text: str) -> Box:
        return Box(text)

    @override
    def format_operator(self, operator: str) -> Box:
        return Box(f" {_OPERATORS.get(operator, operator)} ")

    @override
    def add_delimiters(self, box: Box, delimiters: str = "()") -> Box:
        if delimiters == "||" and "|" in box.text:  # nested bars are ambiguous
            return Box(f"abs({box.text})")
        return Box(delimiters[0] + box.text + delimiters[1])

    @override
    def add_subscript(self, base: Box, subscript: str) -> Box:
        if subscript.isdigit():
            return Box(base.text + "".join(_SUBSCRIPT_FORMS[digit] for digit in subscript))
        return Box(f"{base.text}_{subscript}")

    @override
    def add_exponent(self, base: Box, exponent: Expr) -> Box:
        if exponent.is_Integer:
            script = "".join(_SUPERSCRIPT_FORMS[character] for character in str(exponent))
        else:
            script = f"^({self(exponent)})"
        return Box(base.text + script, precedence=Precedence.POWER)

    @override
    def format_fraction(self, numerator: Box, denominator: Box) -> Box:
        return self._format_slash_fraction(numerator, Box("/"), denominator)

    @override
    def join_factors(self, factors: Sequence[Box]) -> Box:
        text = factors[0].text
        for left, right in itertools.pairwise(factor.text for factor in factors):
            text += right if _can_juxtapose(left, right) else f"·{right}"
        return Box(text, precedence=Precedence.PRODUCT)

    @override
    def format_square_root(self, radicand: Box) -> Box:
        return Box(f"√({radicand.text})", precedence=Precedence.POWER)

    @override
    def format_transpose(self, matrix: Box) -> Box:
        return Box(f"{matrix.text}ᵀ", precedence=Precedence.POWER)

    @override
    def format_exponential(self, exponent: Expr) -> Box:
        return self._format_call(Box("exp"), exponent)

    @override
    def format_indicator(self, condition: Box) -> Box:
        return Box(f"1{{{condition.text}}}", precedence=Precedence.POWER)

    @override
    def format_cases(self, rows: Sequence[CaseRow]) -> Box:
        text = ""
        for value, condition in rows:
            text += self._parenthesize(value, Precedence.PRODUCT).text if " if " in value.text else value.text
            if condition is not None:
                text += f" if {condition.text} else "
        if rows[-1].condition is not None:
            text += "undefined"
        return Box(text, precedence=Precedence.CONDITIONAL)

    @override
    def format_summation(self, summand: Box, variable: sp.Symbol, lower: Expr, upper: Expr) -> Box:
        limits = f"_{{{self(variable)}={self(lower)}}}^{{{self(upper)}}}"
        return Box(f"∑{limits} {summand.text}", precedence=Precedence.PRODUCT)

    @override
    def format_integral(self, integrand: Box, variable: sp.Symbol, lower: Expr, upper: Expr) -> Box:
        limits = "" if (lower, upper) == (-sp.oo, sp.oo) else f"_{{{self(lower)}}}^{{{self(upper)}}}"
        differential = "d" if len(variable.name) == 1 else "ⅆ"  # an ASCII d would become part of a longer name
        return Box(f"∫{limits} {integrand.text} {differential}{self(variable)}", precedence=Precedence.POWER)

    @override
    def format_matrix(self, rows: Sequence[Sequence[Box]]) -> Box:
        row_texts = [", ".join(entry.text for entry in row) for row in rows]
        is_column = len(rows) > 1 and len(rows[0]) == 1
        return Box(f"[{', '.join(text if is_column else f'[{text}]' for text in row_texts)}]")


def format_text(expr: Any) -> str:
    """Return `expr`, a SymPy object or an int, as one line of Unicode text."""
    return TextPrinter()(sp.Integer(expr) if isinstance(expr, int) else expr)
