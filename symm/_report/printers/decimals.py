"""The decimal notation of numbers."""

import re
from decimal import Decimal
from typing import Any

import sympy as sp
from sympy import Expr

_MAX_DECIMAL_DIGIT_COUNT = 12  # on each side of the decimal point
_BITS_PER_DIGIT = 3.322


def format_decimal(number: Any, digit_count: int = 6) -> str:
    """Return `number` rounded to `digit_count` significant digits, without padding: 1e-7, not 1.0e-07."""
    text = sp.sstr(sp.Float(number, digit_count), full_prec=False).replace(".0e", "e")
    return re.sub(r"e\+?(-?)0*(?=\d)", r"e\1", text).removesuffix(".0")


def is_decimal_fraction(number: Expr) -> bool:
    """Return whether `number` is a fraction that was probably typed as a decimal, as 269/200 was typed as 1.345."""
    if not number.is_Rational or number.q % 5 != 0 or number.q <= 10:
        return False
    scale = 10**_MAX_DECIMAL_DIGIT_COUNT
    return bool(scale % number.q == 0 and abs(number) < scale)


def format_number(number: Expr) -> str:
    """Return a float to its own precision, a decimal fraction as a decimal, and any other `number` as SymPy does."""
    if number.is_Float:
        return format_decimal(number, max(1, round(number._prec / _BITS_PER_DIGIT) - 1))
    if is_decimal_fraction(number):
        return f"{Decimal(number.p) / number.q:f}"
    return str(number)
