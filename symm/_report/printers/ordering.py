"""The order in which the terms of a sum and the factors of a product are printed."""

from collections.abc import Iterable
from enum import IntEnum, auto
from typing import Any

import sympy as sp
from sympy import Expr, S
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational

from symm._core.traversal import get_free_symbols
from symm._numerics.special_functions import phi
from symm._report.printers.decimals import is_decimal_fraction

_SQRT_2 = sp.sqrt(2)
_SQRT_PI = sp.sqrt(sp.pi)


def has_negative_coefficient(term: Expr) -> bool:
    coefficient = sp.Mul.make_args(term)[0]
    return bool(coefficient.is_Number and coefficient.is_extended_negative)


def is_fraction(number: Expr) -> bool:
    """Return whether `number` is printed with a numerator and a denominator."""
    return bool(number.is_Rational and number.q != 1 and not is_decimal_fraction(number))


class TermOrder:
    """An order in which terms in `leading_symbols` come first, as x does in x − μ."""

    def __init__(self, leading_symbols: Iterable[sp.Symbol]) -> None:
        self._leading_symbols = list(leading_symbols)

    def _compute_rank(self, expr: Expr) -> int:
        """Return the index of the first leading symbol in `expr`, or the number of them if it has none."""
        indices = (index for index, symbol in enumerate(self._leading_symbols) if symbol in get_free_symbols(expr))
        return next(indices, len(self._leading_symbols))

    def sort_terms(self, total: Expr) -> list[Expr]:
        """Return the terms of the sum `total`. The first one is positive if any is."""
        terms = sorted(
            total.as_ordered_terms(),
            key=lambda term: (term.has(sp.Integral), self._compute_rank(term), term.is_Number, not term.is_Symbol),
        )
        positive_index = next((index for index, term in enumerate(terms) if not has_negative_coefficient(term)), 0)
        first_term = terms.pop(positive_index)
        if terms == [1] and not first_term.as_coeff_Mul()[1].is_Symbol and not has_negative_coefficient(first_term):
            return [*terms, first_term]  # 1 + x², but x + 1
        return [first_term, *terms]

    def normalize_sign(self, expr: Expr) -> Expr:
        """Return `expr` or its negative, so that a leading term is positive. For the argument of an even function."""
        if not expr.is_Add or (rank := self._compute_rank(expr)) == len(self._leading_symbols):
            return expr
        leading_terms = [term for term in expr.args if self._compute_rank(term) == rank]
        return -expr if all(map(has_negative_coefficient, leading_terms)) else expr

    def order_sides(self, relation: Relational) -> Relational:
        """Return `relation` with its leading symbol on the left. An equation is left unchanged."""
        if relation.rel_op != "==" and self._compute_rank(relation.rhs) < self._compute_rank(relation.lhs):
            return relation.reversed
        return relation


class _FactorKind(IntEnum):
    """The kinds of factor, from left to right."""

    NUMBER = auto()
    SYMBOL = auto()
    SUM = auto()
    EXPONENTIAL = auto()
    FUNCTION = auto()
    LARGE_OPERATOR = auto()
    OTHER = auto()


def _classify_compound_factor(base: Expr) -> _FactorKind:
    match base:
        case sp.Add():
            return _FactorKind.SUM
        case sp.exp():
            return _FactorKind.EXPONENTIAL
        case sp.Piecewise() | sp.Integral() | sp.Sum():
            return _FactorKind.LARGE_OPERATOR
        case sp.Function():
            return _FactorKind.FUNCTION
        case _:
            return _FactorKind.OTHER


def _compute_factor_key(factor: Expr) -> tuple[Any, ...]:
    base = factor.base if factor.is_Pow else factor
    if base.is_number and not isinstance(base, sp.Function) and not base.is_Add:
        return _FactorKind.NUMBER, factor.is_Pow
    if base.is_Symbol:
        return _FactorKind.SYMBOL, base.name
    may_be_density = isinstance(base, phi | AppliedUndef)
    return _classify_compound_factor(base), may_be_density, str(base)


def _sort_factors(coefficient: Expr, factors: list[Expr]) -> list[Expr]:
    """Return `coefficient`, unless it is 1, and then the sorted `factors` with their square roots merged."""
    roots = [factor for factor in factors if factor.is_Pow and factor.exp is S.Half]
    if len(roots) > 1:
        radicand = sp.Mul(*(root.base for root in roots), evaluate=False)
        factors = [sp.Pow(radicand, S.Half, evaluate=False), *(factor for factor in factors if factor not in roots)]
    factors = sorted(factors, key=_compute_factor_key)
    return factors if coefficient == 1 else [coefficient, *factors]


def split_fraction(coefficient: Expr, product: Expr) -> tuple[list[Expr], list[Expr]]:
    """Return the ordered factors of the numerator and of the denominator of `coefficient` times `product`."""
    numerator: list[Expr] = []
    denominator: list[Expr] = []
    for factor in sp.Mul.make_args(product):
        if factor.is_Pow and factor.exp.is_Rational and factor.exp < 0:
            denominator.append(factor.base if factor.exp == -1 else sp.Pow(factor.base, -factor.exp))
        elif factor != 1:
            numerator.append(factor)
    multiplier, divisor = coefficient.as_numer_denom() if is_fraction(coefficient) else (coefficient, S.One)
    if _SQRT_2 in numerator and _SQRT_PI in denominator:
        if divisor % 2 == 0:  # 1/√(2π), not √2/(2√π)
            numerator.remove(_SQRT_2)
            denominator.append(_SQRT_2)
            divisor /= 2
        else:  # √(2/π), not √2/√π
            numerator[numerator.index(_SQRT_2)] = sp.Pow(2 / sp.pi, S.Half, evaluate=False)
            denominator.remove(_SQRT_PI)
    return _sort_factors(multiplier, numerator), _sort_factors(divisor, denominator)
