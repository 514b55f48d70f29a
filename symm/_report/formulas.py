"""Displayed formulas with their numeric values."""

import math
from collections.abc import Mapping
from typing import Any

import sympy as sp
from sympy import Expr
from sympy.functions.elementary.piecewise import ExprCondPair

from symm._core.branch import to_branch_form
from symm._core.matrices import list_entries
from symm._core.traversal import count_operations, get_free_symbols
from symm._numerics.mpmath_eval import NoNumericValueError, evaluate_precisely
from symm._report.blocks import Formula, Part
from symm._report.printers.decimals import format_decimal, is_decimal_fraction

_DIGIT_COUNT = 6
_MAX_SIMPLE_DENOMINATOR = 99  # up to this, a fraction is shown without an approximation

# A formula that exceeds one of these limits is shown rounded.
_MAX_EXACT_INTEGER = 10**12
_MAX_EXACT_FRACTION_TERM = 10**5
_MAX_EXACT_OPERATION_COUNT = 60  # per entry, for a formula that has a numeric value


def approximate_value(value: Any, symbol_values: Mapping[sp.Symbol, Expr] | None = None) -> Any:
    """Return the scalar or matrix `value` at `symbol_values`, rounded to six digits.

    Return None if it has no finite numeric value, or if all its entries are simple numbers already.
    """
    entries = [entry.xreplace(symbol_values or {}) for entry in list_entries(value)]
    if not all(map(_is_constant_scalar, entries)) or all(map(_is_simple_number, entries)):
        return None
    try:
        numbers = [evaluate_precisely(to_branch_form(entry), digits=_DIGIT_COUNT + 1).real for entry in entries]
    except NoNumericValueError:
        return None
    if not all(map(math.isfinite, numbers)):
        return None
    decimals = [_to_rounded_float(number) for number in numbers]
    return sp.ImmutableMatrix(*value.shape, decimals) if isinstance(value, sp.MatrixBase) else decimals[0]


def _is_constant_scalar(entry: Any) -> bool:
    return isinstance(entry, Expr) and not entry.is_Matrix and not get_free_symbols(entry)


def _is_simple_number(number: Expr) -> bool:
    if number.is_Rational:
        return number.q <= _MAX_SIMPLE_DENOMINATOR or is_decimal_fraction(number)
    return bool(number.is_infinite)


def _to_rounded_float(number: Any) -> Expr:
    if not number:
        return sp.S.Zero
    return sp.Float(format_decimal(sp.Float(str(number), 10), _DIGIT_COUNT), _DIGIT_COUNT)


def build_formula(
    left: Part, value: Any, symbol_values: Mapping[sp.Symbol, Expr] | None = None, sign: str = "="
) -> Formula:
    """Return the formula `left` `sign` `value`, followed by its numeric value at `symbol_values` if it has one.

    An equation that is too long to read is rounded, and gets the sign ≈.
    """
    approximation = None if sign == "≍" else approximate_value(value, symbol_values)
    if sign == "=":
        has_long_number = _has_long_number(value)
        if approximation is not None and (has_long_number or _has_many_operations(value)):
            return Formula(left, approximation, sign="≈")
        if has_long_number:
            return Formula(left, _round_constants(value), sign="≈")
    return Formula(left, value, approximation, sign)


def _has_long_number(value: Any) -> bool:
    """Return whether a rational number inside `value`, other than `value` itself, has too many digits to read."""
    return any(
        max(abs(number.p), number.q) > (_MAX_EXACT_INTEGER if number.is_Integer else _MAX_EXACT_FRACTION_TERM)
        for number in value.atoms(sp.Rational)
        if number != value and not is_decimal_fraction(number)
    )


def _has_many_operations(value: Any) -> bool:
    entries = list_entries(value)
    return sum(map(count_operations, entries)) > _MAX_EXACT_OPERATION_COUNT * len(entries)


def _round_constants(expr: Any) -> Any:
    """Return `expr` with each maximal constant subexpression rounded, and nothing else evaluated."""
    if isinstance(expr, sp.MatrixBase):
        return expr.applyfunc(_round_constants)
    if isinstance(expr, Expr) and not get_free_symbols(expr):
        return approximate_value(expr) or expr
    if not expr.args or hasattr(expr, "bound_symbols") or isinstance(expr, sp.MatrixExpr):
        return expr
    args = expr.args
    if expr.is_Add or expr.is_Mul:
        constant, variable_part = expr.as_independent(*get_free_symbols(expr), as_Add=expr.is_Add)
        if constant != expr.identity:
            args = (constant, variable_part)
    options = {} if isinstance(expr, ExprCondPair) else {"evaluate": False}
    return expr.func(*map(_round_constants, args), **options)
