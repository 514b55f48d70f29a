"""Powers and products within size limits, so that a short text cannot exhaust time or memory."""

from collections.abc import Callable
from typing import Any

import sympy as sp
from sympy import Expr, S

from symm.errors import NotationError

MAX_EXPONENT = 1000
MAX_DIGIT_COUNT = 2000
MAX_PRODUCT_DIGIT_COUNT = 2 * MAX_DIGIT_COUNT
MAX_RADICAND_DIGIT_COUNT = 200
MAX_MATRIX_ROW_COUNT = 4
MAX_MATRIX_EXPONENT = 4

_DIGITS_PER_BIT = 0.3
_BITS_PER_DIGIT = 3.33
_MAX_EXPANDED_DENOMINATOR = 6  # SymPy expands special functions at rationals with such a denominator


def _count_bits(number: sp.Rational) -> int:
    return max(abs(number.p), number.q).bit_length()


def build_power(base: Any, exponent: Any) -> Any:
    """Return `base**exponent`. Raise `NotationError` if it exceeds a size limit."""
    if not isinstance(exponent, Expr) or exponent.is_Matrix:
        raise NotationError(f"An exponent must be a scalar, not {exponent}.")
    if isinstance(base, sp.MatrixBase):
        _check_matrix_power(base, exponent)
    if base is S.Exp1:
        return build_exponential(exponent)
    _check_power_size(base, exponent)
    return base**exponent


def _check_matrix_power(base: sp.MatrixBase, exponent: Expr) -> None:
    if exponent not in (-1, *range(1, MAX_MATRIX_EXPONENT + 1)) or base.rows > MAX_MATRIX_ROW_COUNT:
        raise NotationError(
            f"A matrix of up to {MAX_MATRIX_ROW_COUNT} rows may be inverted, or raised to a power up to "
            f"{MAX_MATRIX_EXPONENT}. This one has {base.rows} rows and the exponent {exponent}."
        )


def _check_power_size(base: Any, exponent: Expr) -> None:
    constant_term = exponent.as_coeff_Add()[0]
    inner_exponents = (abs(f.exp) for f in sp.Mul.make_args(base) if f.is_Pow and f.exp.is_Number)
    inner_exponent = max(inner_exponents, default=1)
    coefficient = S.One if base.is_Matrix else base.as_coeff_Mul()[0]
    digit_count = _count_bits(coefficient) * _DIGITS_PER_BIT if coefficient.is_Rational else 1
    if constant_term.is_finite and (
        abs(constant_term) * inner_exponent > MAX_EXPONENT or abs(constant_term) * digit_count > MAX_DIGIT_COUNT
    ):
        raise NotationError(
            f"A power is too large: the limits are the exponent {MAX_EXPONENT} and {MAX_DIGIT_COUNT} digits."
        )
    if exponent.is_Rational and not exponent.is_Integer and digit_count > MAX_RADICAND_DIGIT_COUNT:
        raise NotationError(f"The number under a root has more than {MAX_RADICAND_DIGIT_COUNT} digits.")


def build_exponential(exponent: Expr) -> Expr:
    """Return exp(`exponent`). Raise `NotationError` if it simplifies to a power that exceeds a size limit."""
    for term in sp.Add.make_args(exponent):
        coefficient, factor = term.as_coeff_Mul()
        if isinstance(factor, sp.log):
            build_power(factor.args[0], coefficient)  # SymPy evaluates exp(c·log(u)) to u^c
    return sp.exp(exponent)


def check_product_size(product: Any) -> None:
    """Raise `NotationError` if the rational coefficient of `product` has too many digits."""
    coefficient = product.args[0] if isinstance(product, sp.Mul) else product
    if isinstance(coefficient, sp.Rational) and _count_bits(coefficient) > _BITS_PER_DIGIT * MAX_PRODUCT_DIGIT_COUNT:
        raise NotationError(f"A product has more than {MAX_PRODUCT_DIGIT_COUNT} digits.")


def limit_arguments(function: Callable[..., Expr], maximum: int = 2000) -> Callable[..., Expr]:
    """Wrap a `function` that SymPy expands at integers and simple fractions, to reject those beyond ±`maximum`."""

    def call_function(*args: Expr) -> Expr:
        if any(arg.is_Rational and arg.q <= _MAX_EXPANDED_DENOMINATOR and abs(arg) > maximum for arg in args):
            raise NotationError(f"An argument is too large: the limit for this function is {maximum}.")
        return function(*args)

    return call_function
