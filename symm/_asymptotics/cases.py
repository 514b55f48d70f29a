"""The asymptotics in one region of the constants, and algebra at that region's θ₀."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import sympy as sp
from sympy import Expr, S

from symm._algebra.facts import Facts, ReferencePoint
from symm._algebra.field import ExpressionTooLargeError
from symm._algebra.polynomials import match_linear
from symm._algebra.simplify import simplify_expression
from symm._asymptotics.sandwich import build_unsimplified_inverse, create_sandwich
from symm._core.branch import Branch
from symm._core.matrices import Rows
from symm._core.traversal import count_operations, create_internal_symbol, find_nodes, substitute_symbols
from symm._identification.result import Identification
from symm._integration.interval import IntegrationMethod

_MAX_REWRITE_OPERATION_COUNT = 50  # a longer expression is not rewritten with the equations of θ₀
_ROUND_TRIP_DIGIT_COUNT = 17

_PLACEHOLDER = create_internal_symbol("atom")


@dataclass(frozen=True)
class Case:
    """θ₀, V, J and the variance in the region of the constants where `facts` hold."""

    facts: Facts
    identification: Identification
    scores: tuple[Expr, ...]  # ψ at θ₀; for a criterion with copies, its first projection times their number
    V: Rows
    J: Rows
    variance: Rows
    has_jumps: bool  # whether ψ is discontinuous in the parameters
    methods: Mapping[str, frozenset[IntegrationMethod]]  # those that computed "V" and "J"
    nonzero_factors: tuple[Expr, ...] = ()  # the result holds only where none of these is zero

    @property
    def reference_facts(self) -> Facts:
        """`facts`, with a numeric θ₀ as their reference point."""
        return attach_numeric_theta0(self.facts, self.identification)

    @cached_property
    def inverse_jacobian(self) -> Rows:
        """V⁻¹."""
        try:
            return create_sandwich(self.V, self.J, self.identification, self.facts).compute_inverse()
        except ExpressionTooLargeError:
            return build_unsimplified_inverse(self.V).tolist()

    def substitute_theta0(self, expr: Expr) -> Expr:
        """Return `expr` with θ₀ for the parameters."""
        return substitute_symbols(expr, self.identification.values)


def attach_numeric_theta0(facts: Facts, identification: Identification) -> Facts:
    """Return `facts` that decide a sign involving an implicit θ₀ by its numeric value, if it has one."""
    numbers = zip(identification.unknowns, identification.numeric_values, strict=False)
    point = {unknown: sp.Rational(number.evalf(_ROUND_TRIP_DIGIT_COUNT)) for unknown, number in numbers}
    return facts.with_reference_point(ReferencePoint(point, point)) if point else facts


def simplify_with_equations(expr: Expr, equations: Sequence[Expr], facts: Facts) -> Expr:
    """Simplify `expr`, and eliminate terms with `equations`, which are zero at θ₀, where that is no longer."""
    shortest = simplify_expression(expr, facts)
    if count_operations(shortest) >= _MAX_REWRITE_OPERATION_COUNT:
        return shortest
    for equation in map(facts.normalizer.to_normal_form, equations):
        for term in _list_eliminable_terms(equation):
            linear = match_linear(equation.xreplace({term: _PLACEHOLDER}), _PLACEHOLDER)
            normal_form = facts.normalizer.to_normal_form(shortest)
            if not linear or not normal_form.has(term):
                continue
            intercept, slope = linear
            if 0 in facts.infer_signs(slope):
                continue
            candidate = simplify_expression(normal_form.xreplace({term: -intercept / slope}), facts)
            if count_operations(candidate) <= count_operations(shortest) and not candidate.has(S.NaN):
                shortest = candidate
    return shortest


def _list_eliminable_terms(equation: Expr) -> list[Expr]:
    if equation.is_Symbol:
        return [equation]
    return [node for node in find_nodes(equation, (sp.Function, sp.Integral, sp.Sum)) if not isinstance(node, Branch)]
