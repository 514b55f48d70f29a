"""Proofs of signs from inequalities."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S

from symm._algebra.calculus import compute_derivative
from symm._algebra.normal_form import Normalizer, is_undefined
from symm._algebra.polynomials import extract_coefficients, match_linear, match_linear_in_node
from symm._core.branch import Branch
from symm._core.traversal import find_nodes, get_free_symbols, list_subexpressions, sort_symbols, substitute_symbols
from symm._numerics.mpmath_eval import NoNumericValueError, evaluate_sign
from symm._numerics.special_functions import Phi, Phiinv, betainc, gammainc, phi

type Signs = frozenset[int]  # the signs that an expression may have

POSITIVE = frozenset({1})
NEGATIVE = frozenset({-1})
NONNEGATIVE = frozenset({0, 1})
NONZERO = frozenset({-1, 1})
ANY_SIGN = frozenset({-1, 0, 1})
_STRICT_SIGNS = (POSITIVE, NEGATIVE)

MAX_PROOF_DEPTH = 4
MAX_PROOF_STEP_COUNT = 30
MAX_FACTOR_NODE_COUNT = 59  # the sign of a larger factor is inferred from its structure only

_DISTRIBUTION_FUNCTIONS = (Phi, gammainc, betainc)
_POSITIVE_FUNCTIONS = (sp.exp, sp.cosh, sp.sech, sp.erfc, sp.besselk, phi, *_DISTRIBUTION_FUNCTIONS)
_SIGN_PRESERVING_FUNCTIONS = (sp.sinh, sp.tanh, sp.atan, sp.asin, sp.asinh, sp.atanh, sp.erf, sp.erfinv, sp.sign)
_POSSIBLY_DISCONTINUOUS_TYPES = (Branch, sp.floor, sp.ceiling, sp.tan, sp.cot, sp.sign, sp.Integral, sp.Sum)


def multiply_signs(a: Signs, b: Signs) -> Signs:
    return frozenset(i * j for i in a for j in b)


def add_signs(a: Signs, b: Signs) -> Signs:
    return frozenset().union(*(ANY_SIGN if i * j < 0 else {i or j} for i in a for j in b))


def raise_signs(base: Signs, exponent: int) -> Signs:
    """Return the signs of a power with an integer `exponent`, where it is defined."""
    return frozenset(sign ** abs(exponent) for sign in base if sign or exponent > 0) or ANY_SIGN


class _Bound(NamedTuple):
    """A bound on a symbol."""

    value: Expr
    offset_signs: Signs  # of the symbol minus `value`


class SignProver:
    """Infers signs from `facts`: by structure, by factorisation, and by monotonicity from a bound.

    No proof is attempted for an expression for which `may_have_constant_sign` returns False.
    """

    def __init__(self, facts: Sequence[tuple[Expr, Signs]], may_have_constant_sign: Callable[[Expr], bool]) -> None:
        self.normalizer = Normalizer(self.prove_sign)
        self._facts = facts
        self._may_have_constant_sign = may_have_constant_sign
        self._assumed_signs: dict[Expr, Signs] = {}
        for expr, signs in facts:
            self._assumed_signs[expr] = self._assumed_signs.get(expr, ANY_SIGN) & signs
            self._assumed_signs[-expr] = multiply_signs(self._assumed_signs[expr], NEGATIVE)
        self._structural_signs: dict[Expr, Signs] = {}
        self._inferred_signs: dict[Expr, Signs] = {}
        self._signs_by_depth: dict[tuple[Expr, int], Signs] = {}
        self._remaining_step_count = 0

    def prove_sign(self, expr: Expr) -> int | None:
        """Return the sign of `expr`, or None if it cannot be proved."""
        signs = self.infer_signs(expr)
        return next(iter(signs)) if len(signs) == 1 else None

    def infer_signs(self, expr: Expr) -> Signs:
        """Return the signs of `expr` that a bounded proof search does not exclude."""
        signs = self.infer_structural_signs(expr)
        if len(signs) == 1 or (expr.is_Symbol and expr not in self._bounds):
            return signs
        if expr not in self._inferred_signs:
            self._inferred_signs[expr] = signs  # a recursive query gets this, so no proof is circular
            outer_step_count = self._remaining_step_count
            self._remaining_step_count = MAX_PROOF_STEP_COUNT
            if self._may_have_constant_sign(expr):
                self._inferred_signs[expr] = self._search_signs(expr, MAX_PROOF_DEPTH)
            self._remaining_step_count = outer_step_count
        return self._inferred_signs[expr]

    def infer_structural_signs(self, expr: Expr) -> Signs:
        """Return the signs of `expr` that follow from a fact about it and from the signs of its arguments."""
        if expr not in self._structural_signs:
            assumed_signs = self._assumed_signs.get(expr, ANY_SIGN)
            self._structural_signs[expr] = assumed_signs  # for a recursive query
            self._structural_signs[expr] = (assumed_signs & self._infer_node_signs(expr)) or ANY_SIGN
        return self._structural_signs[expr]

    def _infer_node_signs(self, expr: Expr) -> Signs:
        if expr.is_Number:
            return ANY_SIGN if expr is S.NaN else frozenset({int(sp.sign(expr))})
        if not get_free_symbols(expr):
            try:
                sign = evaluate_sign(expr)
                return ANY_SIGN if sign is None else frozenset({sign})
            except NoNumericValueError:
                pass  # an unspecified function at a constant may still have a sign by structure
        if expr.is_Add or expr.is_Mul:
            combine_signs = add_signs if expr.is_Add else multiply_signs
            signs = self.infer_structural_signs(expr.args[0])
            for arg in expr.args[1:]:
                signs = combine_signs(signs, self.infer_structural_signs(arg))
            return signs
        if expr.is_Pow:
            base_signs = self.infer_structural_signs(expr.base)
            if expr.exp.is_Integer:
                return raise_signs(base_signs, expr.exp.p)
            return NONNEGATIVE if 0 in base_signs else POSITIVE  # the power is assumed to be real
        return self._infer_call_signs(expr) if isinstance(expr, sp.Function) else ANY_SIGN

    def _infer_call_signs(self, call: Expr) -> Signs:
        u = call.args[0]
        if isinstance(call, _POSITIVE_FUNCTIONS):
            return POSITIVE
        if isinstance(call, _SIGN_PRESERVING_FUNCTIONS) or (isinstance(call, sp.LambertW) and len(call.args) == 1):
            return self.infer_signs(u)
        match call:
            case sp.log():
                return self.infer_signs(u - 1)
            case Phiinv():
                return self.infer_signs(u - S.Half)
            case sp.Abs():
                return raise_signs(self.infer_structural_signs(u), 2)
            case Branch(args=(_, above, below)):
                if (above, below) == (u, -u):
                    return raise_signs(self.infer_structural_signs(u), 2)
                return self.infer_structural_signs(above) | self.infer_structural_signs(below)
            case sp.gamma() | sp.factorial() if self.prove_sign(u) == 1:
                return POSITIVE
            case sp.polygamma(args=(order, x)) if order.is_Integer and order > 0 and self.prove_sign(x) == 1:
                return POSITIVE if order.is_odd else NEGATIVE
            case sp.sin() | sp.cos():
                angle = u if isinstance(call, sp.sin) else u + sp.pi / 2
                return POSITIVE if self.prove_sign(angle) == self.prove_sign(sp.pi - angle) == 1 else ANY_SIGN
        return ANY_SIGN

    @cached_property
    def _bounds(self) -> dict[sp.Symbol, list[_Bound]]:
        """The bounds on each symbol, from the inequalities that are linear in it."""
        bounds: dict[sp.Symbol, list[_Bound]] = {}
        for expr, signs in self._facts:
            if signs == NONZERO:
                continue
            for symbol in sort_symbols(get_free_symbols(expr)):
                if linear := match_linear(expr, symbol):
                    intercept, slope = linear
                    if (slope_signs := self.infer_structural_signs(slope)) in _STRICT_SIGNS:
                        bound = _Bound(-intercept / slope, multiply_signs(signs, slope_signs))
                        bounds.setdefault(symbol, []).append(bound)
        return bounds

    def _search_signs(self, expr: Expr, depth: int) -> Signs:
        """Return the signs of `expr` from those of its factors, with at most `depth` levels of nested proofs."""
        structural_signs = self.infer_structural_signs(expr)
        if len(structural_signs) == 1 or not depth or self._remaining_step_count <= 0 or is_undefined(expr):
            return structural_signs
        if (expr, depth) not in self._signs_by_depth:
            self._remaining_step_count -= 1
            coefficient, powers = self.normalizer.find_factors(expr)
            signs = self.infer_structural_signs(coefficient)
            for factor, n in powers:
                signs = multiply_signs(signs, raise_signs(self._search_factor_signs(factor, depth), n))
            self._signs_by_depth[expr, depth] = (structural_signs & signs) or ANY_SIGN
        return self._signs_by_depth[expr, depth]

    def _search_factor_signs(self, factor: Expr, depth: int) -> Signs:
        signs = self.infer_structural_signs(factor)
        if len(signs) > 1 and len(list_subexpressions(factor)) <= MAX_FACTOR_NODE_COUNT:
            for rule_signs in self._apply_rules(factor, depth - 1):
                signs &= rule_signs
                if len(signs) <= 1 or self._remaining_step_count <= 0:
                    break
        return signs or ANY_SIGN

    def _apply_rules(self, expr: Expr, depth: int) -> Iterator[Signs]:
        """Yield the signs of `expr` that each applicable inference rule allows."""
        yield from self._apply_ratio_rule(expr)
        yield from self._apply_probability_rule(expr)
        for symbol in sort_symbols(get_free_symbols(expr)):
            yield from self._apply_monotonicity_rule(expr, symbol, depth)
            yield from self._apply_discriminant_rule(expr, symbol, depth)

    def _apply_ratio_rule(self, expr: Expr) -> Iterator[Signs]:
        """Yield signs from each fact whose ratio to `expr` has a strict sign."""
        for fact_expr, signs in self._facts:
            if fact_expr.is_Symbol or not get_free_symbols(expr) <= get_free_symbols(fact_expr):
                continue
            # A distribution function cancels in the ratio only if the fact contains it too.
            if _find_distribution_functions(expr) <= _find_distribution_functions(fact_expr):
                ratio = self.normalizer.to_normal_form(expr / fact_expr)
                if not is_undefined(ratio) and (ratio_signs := self.infer_structural_signs(ratio)) in _STRICT_SIGNS:
                    yield multiply_signs(signs, ratio_signs)

    def _apply_probability_rule(self, expr: Expr) -> Iterator[Signs]:
        """Yield signs from the values at 0 and 1 of each distribution function in which `expr` is linear."""
        for call in find_nodes(expr, _DISTRIBUTION_FUNCTIONS):
            if linear := match_linear_in_node(expr, call):
                intercept, slope = linear
                yield add_signs(self.infer_structural_signs(intercept), self.infer_structural_signs(intercept + slope))

    def _apply_monotonicity_rule(self, expr: Expr, symbol: sp.Symbol, depth: int) -> Iterator[Signs]:
        """Yield signs from the value of `expr` at each bound on `symbol`, if `expr` is monotonic in `symbol`."""
        if symbol not in self._bounds or not self._is_smooth(expr, symbol):
            return
        slope_signs = self._search_signs(compute_derivative(expr, symbol), depth)
        if slope_signs >= NONZERO:
            return
        for bound in self._bounds[symbol]:
            value_at_bound = substitute_symbols(expr, {symbol: bound.value})
            adds_symbols = not get_free_symbols(bound.value) <= get_free_symbols(expr)
            if not is_undefined(value_at_bound) and (depth > 1 or not adds_symbols):
                increment_signs = multiply_signs(slope_signs, bound.offset_signs)
                yield add_signs(self._search_signs(value_at_bound, depth), increment_signs)

    def _apply_discriminant_rule(self, expr: Expr, symbol: sp.Symbol, depth: int) -> Iterator[Signs]:
        """Yield signs from completing the square, if `expr` is quadratic in `symbol`."""
        if (coefficients := extract_coefficients(expr, symbol)) and len(coefficients) == 3:
            c, b, a = coefficients
            if (leading_signs := self.infer_structural_signs(a)) in _STRICT_SIGNS:
                yield multiply_signs(leading_signs, add_signs(NONNEGATIVE, self._search_signs(4 * a * c - b**2, depth)))

    def _is_smooth(self, expr: Expr, symbol: sp.Symbol) -> bool:
        """Return whether `expr` has no jump or pole in `symbol`, so that its derivative decides monotonicity."""
        for node in list_subexpressions(expr):
            if symbol not in get_free_symbols(node):
                continue
            if isinstance(node, _POSSIBLY_DISCONTINUOUS_TYPES):
                return False
            if isinstance(node, sp.Function) and any(symbol in get_free_symbols(arg) for arg in node.args[:-1]):
                return False
            if (
                node.is_Pow
                and self.infer_structural_signs(node.exp) != POSITIVE
                and symbol in get_free_symbols(node.base)
                and 0 in self.infer_structural_signs(node.base)
            ):
                return False
        return True


def _find_distribution_functions(expr: Expr) -> set[type]:
    return {type(call) for call in find_nodes(expr, _DISTRIBUTION_FUNCTIONS)}
