"""The functional ∫ L(x, f, f′, …) dx, and the conditions under which f is stationary."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import sympy as sp
from sympy import Expr
from sympy.core.function import UndefinedFunction

from symm._algebra.calculus import compute_derivative
from symm._algebra.case_analysis import collect_assumptions
from symm._algebra.facts import Facts
from symm._core.branch import find_switches
from symm._core.traversal import (
    create_internal_symbol,
    find_nodes,
    get_free_symbols,
    has_any_symbol,
    sort_symbols,
    substitute_symbols,
)
from symm._problem.convexity import is_convex
from symm._problem.discontinuities import find_jumps
from symm._regularization.jets import JETS, UNDEFINED_CALL_TYPES, find_highest_order
from symm.errors import ModelError


class FixedValue(NamedTuple):
    """The `value` that the derivative of some `order` must have at `endpoint`."""

    endpoint: Expr
    order: int
    value: Expr


class BoundaryCondition(NamedTuple):
    """The condition that `expr`, in jet form, is 0 at `endpoint`."""

    endpoint: Expr
    expr: Expr
    is_natural: bool  # it follows from stationarity, not from a `FixedValue`


@dataclass(frozen=True)
class Functional:
    """The integral of `integrand` over `x` from `lower` to `upper`, as a function of the unknown `f`."""

    integrand: Expr  # in jet form and branch form
    f: UndefinedFunction
    x: sp.Symbol
    lower: Expr
    upper: Expr
    fixed_values: tuple[FixedValue, ...]
    facts: Facts

    def replace_facts(self, facts: Facts) -> Self:
        """Return the same functional under `facts`."""
        return replace(self, facts=facts)

    @cached_property
    def order(self) -> int:
        """The order of the highest derivative in the integrand."""
        return find_highest_order(self.integrand)

    @property
    def jets(self) -> tuple[sp.Symbol, ...]:
        """The jets up to `order`."""
        return JETS[: self.order + 1]

    @property
    def constants(self) -> list[sp.Symbol]:
        """The free symbols of the integrand, the interval and the fixed values, sorted by name."""
        exprs = (self.integrand, self.lower, self.upper, *(fixed.value for fixed in self.fixed_values))
        return sort_symbols({symbol for expr in exprs for symbol in get_free_symbols(expr)} - {*JETS, self.x})

    @cached_property
    def partial_derivatives(self) -> list[Expr]:
        """The derivative of the integrand in each of `jets`."""
        return [compute_derivative(self.integrand, jet) for jet in self.jets]

    @cached_property
    def _variation_coefficients(self) -> list[Expr]:
        """The coefficients of the variation after integration by parts: the interior one, and then `momenta`."""
        coefficients = [self.partial_derivatives[-1]]
        for partial_derivative in reversed(self.partial_derivatives[:-1]):
            coefficients.append(partial_derivative - self._compute_total_derivative(coefficients[-1]))
        return coefficients[::-1]

    def _compute_total_derivative(self, expr: Expr) -> Expr:
        chain_terms = (compute_derivative(expr, jet) * next_jet for jet, next_jet in itertools.pairwise(JETS))
        return compute_derivative(expr, self.x) + sp.Add(*chain_terms)

    @property
    def momenta(self) -> list[Expr]:
        """The boundary coefficients: entry k multiplies the k-th derivative of the variation at an endpoint."""
        return self._variation_coefficients[1:]

    @cached_property
    def euler_lagrange(self) -> Expr:
        """The expression that is 0 inside the interval if `f` is stationary."""
        expr = self._normalize_equation(self._variation_coefficients[0])
        return -expr if self.facts.estimate_sign(compute_derivative(expr, JETS[0])) < 0 else expr

    @cached_property
    def boundary_conditions(self) -> list[BoundaryCondition]:
        """The conditions at the lower endpoint and then at the upper, without those that hold identically."""
        conditions = (
            self._derive_boundary_condition(endpoint, order)
            for endpoint in (self.lower, self.upper)
            for order in range(self.order)
        )
        return [condition for condition in conditions if condition.expr != 0]

    def _derive_boundary_condition(self, endpoint: Expr, order: int) -> BoundaryCondition:
        for fixed in self.fixed_values:
            if (fixed.endpoint, fixed.order) == (endpoint, order):
                return BoundaryCondition(endpoint, JETS[order] - fixed.value, is_natural=False)
        momentum = self.momenta[order].subs(self.x, endpoint)
        return BoundaryCondition(endpoint, self._normalize_equation(momentum), is_natural=True)

    def _normalize_equation(self, expr: Expr) -> Expr:
        """Return `expr` without its non-zero constant factors, and without a minus sign on its highest jet."""
        variables = (*JETS, self.x)
        factors = sp.Mul.make_args(sp.factor_terms(sp.expand_mul(expr)))
        reduced = sp.Mul(*(f for f in factors if has_any_symbol(f, variables) or not self.facts.prove_sign(f)))
        leading_coefficient = compute_derivative(reduced, JETS[find_highest_order(reduced)])
        return -reduced if leading_coefficient.could_extract_minus_sign() else reduced

    def to_function_form(self, expr: Expr, point: Expr | None = None) -> Expr:
        """Return `expr` with the derivatives of `f` in place of the jets, at `point` or else at `x`."""
        derivatives = [self.f(self.x).diff(self.x, order) for order in range(find_highest_order(expr) + 1)]
        if point is not None:
            derivatives = [derivative.subs(self.x, point) for derivative in derivatives]
        return substitute_symbols(expr, dict(zip(JETS, derivatives, strict=False)))

    def check_differentiability(self) -> None:
        """Raise `ModelError` if the integrand or one of `partial_derivatives` jumps as a jet varies."""
        if not find_switches(self.integrand, self.jets):
            return
        # `find_jumps` reports the jumps that move with a parameter, so the jets are shifted by one.
        origin = create_internal_symbol("origin")
        shifted_jets = {jet: jet - origin for jet in self.jets}
        for expr in (self.integrand, *self.partial_derivatives):
            shifted_expr = substitute_symbols(expr.xreplace(_create_data_symbols(expr)), shifted_jets)
            if find_jumps(shifted_expr, self.jets, [origin], self.facts):
                raise ModelError(
                    f"`integrand` has a kink in {self.f} or a derivative, so it has no Euler–Lagrange equation. "
                    "Smooth it, as in sqrt(u^2 + eps^2) for abs(u)."
                )

    @cached_property
    def convexity_conditions(self) -> list[Expr] | None:
        """The expressions that must be positive for the integrand to be convex in `jets`, or None without a proof."""
        data_symbols = _create_data_symbols(self.integrand)
        integrand = self.integrand.xreplace(data_symbols)
        interior_facts = self.facts.with_facts(self.x - self.lower, self.upper - self.x)
        minors = _compute_hessian_minors(integrand, self.jets, interior_facts)

        def prove_convexity(facts: Facts) -> bool:
            if all(self._require_nonnegative(minor, facts) for minor in minors):
                return True
            data = (self.x, *data_symbols.values())
            return all(is_convex(term, self.jets, data, facts) for term in sp.Add.make_args(integrand))

        conditions, is_proved = collect_assumptions(prove_convexity, interior_facts)
        if not is_proved:
            return None
        data_calls = {symbol: call for call, symbol in data_symbols.items()}
        factorizations = (condition.as_coeff_Mul() for condition in conditions)
        return [sp.sign(coefficient) * factor.xreplace(data_calls) for coefficient, factor in factorizations]

    def _require_nonnegative(self, minor: Expr, facts: Facts) -> bool:
        """Return whether `minor` is at least 0. If it has neither a jet nor `x`, its sign may become an assumption."""
        if -1 not in facts.infer_signs(minor):
            return True
        if has_any_symbol(minor, (*self.jets, self.x)):
            return False
        return facts.require_positive(minor, "the integrand is convex")

    @property
    def is_convex(self) -> bool:
        """Whether the integrand is proved convex in `jets`, under `convexity_conditions`."""
        return self.convexity_conditions is not None


def _create_data_symbols(expr: Expr) -> dict[Expr, sp.Symbol]:
    """Return an internal symbol for each call of an undefined function in `expr`, such as y(x)."""
    calls = find_nodes(expr, UNDEFINED_CALL_TYPES)
    return {call: create_internal_symbol("data", index) for index, call in enumerate(calls)}


def _compute_hessian_minors(expr: Expr, variables: Sequence[sp.Symbol], facts: Facts) -> list[Expr]:
    """Return all principal minors of the Hessian of `expr` in `variables`, the smallest first."""
    hessian = sp.Matrix([[compute_derivative(compute_derivative(expr, a), b) for a in variables] for b in variables])
    indices = range(len(variables))
    subsets = (list(subset) for size in indices for subset in itertools.combinations(indices, size + 1))
    determinants = (hessian.extract(subset, subset).det(method="berkowitz") for subset in subsets)
    return [facts.normalizer.to_normal_form(determinant) for determinant in determinants]
