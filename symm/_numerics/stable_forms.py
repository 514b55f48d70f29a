"""Rewriting of exponential expressions into forms that do not overflow."""

from functools import lru_cache
from typing import Any

import numpy as np
import sympy as sp
from sympy import Expr, S

from symm._core.traversal import get_free_symbols, rebuild_node
from symm._numerics.mpmath_eval import apply_function

MAX_EXPIT_POWER = 8  # a higher power of a sum of exponentials in a denominator is not rewritten


class expit(sp.Function):
    """The logistic function 1/(1 + e⁻ᵘ), evaluated without overflow."""

    @staticmethod
    def evaluate_numpy(u: Any) -> Any:
        return 1 / (1 + np.exp(-u))

    @staticmethod
    def evaluate_mpmath(mp: Any, u: Any) -> Any:
        return 1 / (1 + apply_function(sp.exp, mp, -u))

    def fdiff(self, argindex: int = 1) -> Expr:
        return self * expit(-self.args[0])


class softplus(sp.Function):
    """The function log(1 + eᵘ), evaluated without overflow."""

    @staticmethod
    def evaluate_numpy(u: Any) -> Any:
        return np.maximum(u, 0) + np.log1p(np.exp(-np.abs(u)))

    @staticmethod
    def evaluate_mpmath(mp: Any, u: Any) -> Any:
        return max(u, 0) + mp.log1p(apply_function(sp.exp, mp, -abs(u)))

    def fdiff(self, argindex: int = 1) -> Expr:
        return expit(self.args[0])


@lru_cache(maxsize=4096)
def to_stable_form(expr: Expr) -> Expr:
    """Return a form of `expr` whose subexpressions do not overflow where its value is moderate."""
    if not expr.args or hasattr(expr, "bound_symbols"):
        return expr
    if isinstance(expr, sp.log) and (exponents := _match_exponential_sum(expr.args[0])):
        a, b = exponents
        return to_stable_form(a) + softplus(to_stable_form(b - a))
    if expr.is_Mul or expr.is_Pow:
        return _rewrite_product(expr)
    return rebuild_node(expr, map(to_stable_form, expr.args))


def _match_exponential_sum(expr: Expr) -> tuple[Expr, Expr] | None:
    """Return (a, b) if `expr` is eᵃ + eᵇ, else None. A positive rational counts as an exponential."""
    if isinstance(expr, sp.cosh):
        return -expr.args[0] - sp.log(2), expr.args[0] - sp.log(2)
    if not (expr.is_Add and len(expr.args) == 2 and expr.has(sp.exp)):
        return None
    exponents = []
    for term in expr.args:
        factors = sp.Mul.make_args(term)
        if not all(isinstance(factor, sp.exp) or (factor.is_Rational and factor > 0) for factor in factors):
            return None
        exponents.append(sp.Add(*(sp.log(factor) if factor.is_Rational else factor.exp for factor in factors)))
    return exponents[0], exponents[1]


def _rewrite_product(product: Expr) -> Expr:
    """Return `product` with sinh/cosh as tanh, 1/(eᵃ + eᵇ) in terms of `expit`, and its exponentials merged."""
    powers: dict[Expr, Expr] = {}
    for factor in sp.Mul.make_args(product):
        base, n = factor.args if factor.is_Pow else (factor, S.One)
        powers[base] = powers.get(base, S.Zero) + n
    factors = []
    for base, n in list(powers.items()):
        if isinstance(base, sp.cosh) and n.is_Integer and n < 0 and sp.sinh(base.args[0]) in powers:
            sinh_power = powers.pop(sp.sinh(base.args[0]))
            factors.append(sp.tanh(to_stable_form(base.args[0])) ** sinh_power)
            powers[base] += sinh_power
    exponent = sp.Add(*(base.exp * n for base, n in powers.items() if isinstance(base, sp.exp)))
    for base, n in powers.items():
        if base.is_Add and n.is_Integer and -MAX_EXPIT_POWER <= n < 0 and (pair := _match_exponential_sum(base)):
            for remaining_power in range(-n, 0, -1):  # 1/(eᵃ + eᵇ) = e⁻ᵃ·expit(a − b)
                a, b = _order_exponents(pair, exponent, remaining_power)
                exponent = sp.expand(exponent - a)
                factors.append(expit(to_stable_form(a - b)))
        elif not isinstance(base, sp.exp):
            factors.append(to_stable_form(base) ** to_stable_form(n))
    return sp.Mul(*factors) * sp.exp(to_stable_form(exponent))


def _order_exponents(pair: tuple[Expr, Expr], numerator_exponent: Expr, power: int) -> tuple[Expr, Expr]:
    """Return `pair` as (a, b), such that e⁻ᵃ best cancels the numerator of exp(numerator_exponent)/(eᵃ + eᵇ)^power."""
    if numerator_exponent != 0 and sp.expand(numerator_exponent - power * pair[1]) == 0:
        return pair[::-1]
    return min(pair, pair[::-1], key=lambda order: len(get_free_symbols(sp.expand(numerator_exponent - order[0]))))
