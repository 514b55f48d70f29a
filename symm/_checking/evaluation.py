"""The numeric values of a claim and of the truth at one point."""

from typing import NamedTuple

from sympy import Expr

from symm._checking.comparison_points import Point
from symm._checking.instantiation import Instantiation
from symm._core.traversal import has_integral_or_sum
from symm._numerics.mpmath_eval import Number, get_mp_context

_CLOSED_FORM_DIGIT_COUNT = 27
_QUADRATURE_DIGIT_COUNT = 12


class FormulaPair(NamedTuple):
    """A claim and the truth after `instantiation`. The claim still has a symbol for each of its decimals."""

    claim: Expr
    truth: Expr
    instantiation: Instantiation

    @property
    def digit_count(self) -> int:
        """The number of digits to which the two formulas must agree."""
        requires_quadrature = has_integral_or_sum(self.claim) or has_integral_or_sum(self.truth)
        return _QUADRATURE_DIGIT_COUNT if requires_quadrature else _CLOSED_FORM_DIGIT_COUNT


class Evaluation(NamedTuple):
    """The values of `formulas` at `point`. That of the truth is real."""

    formulas: FormulaPair
    point: Point
    claim_value: Number
    truth_value: Number

    @property
    def is_match(self) -> bool:
        return is_close(self.claim_value, self.truth_value, self.formulas.digit_count)

    def compute_relative_error(self, value: Number) -> Number:
        """Return the signed error of `value` relative to the truth, or the absolute error where the truth is 0."""
        return (value - self.truth_value) / (abs(self.truth_value) or 1)


def is_close(actual: Number, expected: Number, digit_count: int) -> bool:
    """Return whether `actual` agrees with `expected` to `digit_count` significant digits."""
    if actual == expected:
        return True
    error = abs(actual - expected)
    return bool(get_mp_context().isfinite(error) and error <= 10.0**-digit_count * abs(expected))


def is_finite_real(value: Number) -> bool:
    return bool(not value.imag and get_mp_context().isfinite(value))
