"""Fitting of long formulas into the margins: subexpressions are abbreviated, and sums are broken into rows.

All widths are in points.
"""

import itertools
import string
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import sympy as sp
from sympy import Expr

from symm._core.traversal import get_free_symbols
from symm._report.printers.box import Box
from symm._report.printers.latex import LatexPrinter

_LINE_WIDTH = 335  # an article's line has 345
_MIN_LEFT_SIDE_WIDTH = 30
_OPERATOR_WIDTH = 14
_ABBREVIATION_WIDTH = 8

# A repeated subexpression is abbreviated only if the formula, the subexpression and the saving have these widths.
_LONG_FORMULA_WIDTH = _LINE_WIDTH - 40
_MIN_REPEATED_WIDTH = 15
_MIN_SAVED_WIDTH = 45

# A subexpression is extracted from an overfull row only if it is wider than this.
_MIN_EXTRACTED_WIDTH = 24
_MIN_EXTRACTED_BOUND_WIDTH = 40  # if it may contain a bound variable

_REPEATED_NAMES = "uvwabcdrst"
_EXTRACTED_NAMES = string.ascii_uppercase
_CONVENTIONAL_NAMES = "EFGHIJNOPVXYefghlnx"  # these already have a meaning in statistics


class FormulaLayout:
    """The layout of the formulas of one document, which share their abbreviations."""

    def __init__(self, printer: LatexPrinter, reserved_names: Iterable[str]) -> None:
        self._printer = printer
        self._reserved_names = {*reserved_names, *_CONVENTIONAL_NAMES}
        self._abbreviations: dict[Expr, sp.Symbol] = {}

    def split_formula(self, left: Box, expr: Any) -> tuple[list[str], list[str]]:
        """Return the aligned rows of `left` = `expr`, and the rows that define its new abbreviations."""
        defined_count = len(self._abbreviations)
        rows = self._build_rows(left, self._abbreviate_repetitions(expr.xreplace(self._abbreviations)))
        definition_rows = []
        while defined_count < len(self._abbreviations):  # a definition may add further abbreviations
            subexpr, symbol = list(self._abbreviations.items())[defined_count]
            definition_rows += self._build_rows(self._printer.build_box(symbol), subexpr)
            defined_count += 1
        return rows, definition_rows

    def _measure_width(self, expr: Any) -> float:
        return self._printer.build_box(expr).width

    def _create_abbreviation(self, subexpr: Expr, letters: str) -> sp.Symbol:
        """Return a new symbol for `subexpr`: the first unused one of `letters`, or else a numbered letter."""
        numbered_names = (f"{letters[0]}{number}" for number in itertools.count(1))
        name = next(name for name in itertools.chain(letters, numbered_names) if name not in self._reserved_names)
        self._reserved_names.add(name)
        self._abbreviations[subexpr] = sp.Symbol(name)
        return self._abbreviations[subexpr]

    def _abbreviate_repetitions(self, expr: Any) -> Any:
        while self._measure_width(expr) >= _LONG_FORMULA_WIDTH and (subexpr := self._find_repetition(expr)) is not None:
            expr = expr.xreplace({subexpr: self._create_abbreviation(subexpr, _REPEATED_NAMES)})
        return expr

    def _find_repetition(self, expr: Any) -> Expr | None:
        """Return the repeated subexpression whose abbreviation saves the most width, or None if none saves enough."""
        counts = Counter(node for node in _iter_subexpressions(expr) if node.args and get_free_symbols(node))
        savings = {
            subexpr: (count - 1) * (width - _ABBREVIATION_WIDTH)
            for subexpr, count in counts.items()
            if count > 1 and (width := self._measure_width(subexpr)) > _MIN_REPEATED_WIDTH
        }
        candidates = (subexpr for subexpr, saving in savings.items() if saving >= _MIN_SAVED_WIDTH)
        return max(candidates, key=savings.__getitem__, default=None)

    def _build_rows(self, left: Box, expr: Any) -> list[str]:
        max_width = _LINE_WIDTH - max(left.width, _MIN_LEFT_SIDE_WIDTH) - _OPERATOR_WIDTH
        expr = self._extract_subexpressions(expr, max_width)
        prefix = f"{left.text} &= " if left.text else "& "
        if not _is_scalar_sum(expr):
            return [prefix + self._printer.build_box(expr).text]
        rows = [prefix]
        row_width = 0.0
        for term in self._printer.format_terms(expr):
            if row_width > 0 and row_width + term.width > max_width:
                rows.append(r"&\quad")
                row_width = 0
            rows[-1] += term.text
            row_width += term.width
        return rows

    def _extract_subexpressions(self, expr: Any, max_width: float) -> Any:
        """Abbreviate subexpressions until `expr` fits into rows of `max_width`, or none is left to abbreviate."""
        while self._measure_width(expr) > max_width:
            subexpr = self._select_subexpression(expr, max_width)
            if subexpr is None:
                break
            symbol = self._abbreviations.get(subexpr) or self._create_abbreviation(subexpr, _EXTRACTED_NAMES)
            expr = expr.xreplace({subexpr: symbol})
        return expr

    def _select_subexpression(self, expr: Any, max_width: float) -> Expr | None:
        """Return the subexpression to extract next. The terms of a sum need only fit into `max_width` one by one."""
        if _is_scalar_sum(expr):
            widest_term = max(expr.args, key=self._measure_width)
            if self._measure_width(widest_term) <= max_width - _OPERATOR_WIDTH:
                return None
            return self._select_subexpression(widest_term, max_width)
        candidates = [
            node
            for node in _iter_subexpressions(expr)
            if node != expr
            and node.args
            and get_free_symbols(node) <= expr.free_symbols
            and self._measure_width(node) > _MIN_EXTRACTED_WIDTH
        ]
        # A sum is preferred, because its definition can be broken into rows. In an array only the width counts.
        is_array = expr.is_Matrix or isinstance(expr, sp.Piecewise)
        if candidates:
            return max(reversed(candidates), key=lambda node: (is_array or node.is_Add, self._measure_width(node)))
        bound_sums = (
            node
            for node in _iter_subexpressions(expr, include_bound=True)
            if node.is_Add and self._measure_width(node) > _MIN_EXTRACTED_BOUND_WIDTH
        )
        return max(bound_sums, key=self._measure_width, default=None)


def _is_scalar_sum(expr: Any) -> bool:
    return isinstance(expr, sp.Add) and not expr.is_Matrix


def _iter_subexpressions(expr: Any, include_bound: bool = False) -> Iterator[Expr]:
    """Yield each occurrence of a scalar subexpression that can be abbreviated.

    Integrals, sums and derivatives are entered only if `include_bound` is true.
    """
    if isinstance(expr, Expr) and not expr.is_Matrix and not (expr.is_Pow and expr.exp.is_negative):
        yield expr
    if include_bound or not isinstance(expr, sp.Integral | sp.Sum | sp.Subs | sp.Derivative):
        for child in expr if isinstance(expr, sp.MatrixBase) else expr.args:
            yield from _iter_subexpressions(child, include_bound)
