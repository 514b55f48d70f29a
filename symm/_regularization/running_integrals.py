"""A normal form for integrals of an undefined function against explicit kernels, in which equal integrals cancel."""

from collections.abc import Mapping
from dataclasses import dataclass

import sympy as sp
from sympy import Expr, S
from sympy.core.function import AppliedUndef, UndefinedFunction

from symm._algebra.calculus import compute_derivative
from symm._algebra.facts import Facts
from symm._algebra.polynomials import match_linear
from symm._algebra.simplify import simplify_hyperbolic
from symm._core.traversal import (
    create_internal_symbol,
    find_nodes,
    get_free_symbols,
    has_any_symbol,
    has_integral_or_sum,
    rebuild_node,
)
from symm._integration.engine import integrate_definite
from symm._integration.quadrature import Quadrature
from symm._integration.terms import separate_variables
from symm._problem.single_index import extract_linear_gradient
from symm._regularization.jets import UNDEFINED_CALL_TYPES
from symm._regularization.placeholders import Placeholders

_RUNNING_VARIABLE = create_internal_symbol("t")


class RunningIntegral(sp.Function):
    """`RunningIntegral(integrand, lower, upper)` integrates over `_RUNNING_VARIABLE`. Only `upper` may vary."""

    nargs = 3

    @classmethod
    def eval(cls, integrand: Expr, lower: Expr, upper: Expr) -> Expr | None:
        """Return 0 for an empty interval, and else None to stay unevaluated."""
        return S.Zero if lower == upper else None

    def fdiff(self, argindex: int = 3) -> Expr:
        """Return the derivative in the upper limit."""
        integrand, _, upper = self.args
        return integrand.subs(_RUNNING_VARIABLE, upper)


@dataclass(frozen=True)
class IntegralNormalizer:
    """Rewrites integrals as running integrals from `origin`. Its results may branch on `x`."""

    origin: Expr
    x: sp.Symbol
    antiderivatives: Mapping[str, UndefinedFunction]  # the name Y maps to y if Y is the integral of y from `origin`
    facts: Facts

    def normalize_expression(self, expr: Expr) -> Expr:
        """Return `expr` with each integral and each call of an antiderivative in normal form."""
        if isinstance(expr, AppliedUndef) and expr.name in self.antiderivatives:
            return RunningIntegral(self.antiderivatives[expr.name](_RUNNING_VARIABLE), self.origin, expr.args[0])
        if isinstance(expr, sp.Integral):
            *inner_limits, outer_limits = expr.limits
            integrand = expr.func(expr.function, *inner_limits) if inner_limits else expr.function
            return self._integrate_expression(self.normalize_expression(integrand), *outer_limits)
        if not expr.args or isinstance(expr, sp.Subs):
            return expr
        return rebuild_node(expr, map(self.normalize_expression, expr.args))

    def _integrate_expression(self, integrand: Expr, u: sp.Symbol, lower: Expr, upper: Expr) -> Expr:
        """Return the integral of `integrand` over `u` in normal form."""
        nodes = find_nodes(integrand, (*UNDEFINED_CALL_TYPES, RunningIntegral))
        placeholders = Placeholders(node for node in nodes if u in get_free_symbols(node))
        if not placeholders.symbols:
            return integrate_definite(integrand, u, lower, upper, self.facts, [] if u == self.x else [self.x])
        terms = separate_variables(placeholders.replace_nodes(integrand), [u, *placeholders.symbols], [], self.facts)
        integral = S.Zero
        for term, coefficient in terms.items():
            kernel, data_factor = term.as_independent(*placeholders.symbols, as_Add=False)
            data_factor = placeholders.restore_nodes(data_factor)
            integral += coefficient * self._integrate_product(data_factor, kernel, u, lower, upper)
        return integral

    def _integrate_product(self, data_factor: Expr, kernel: Expr, u: sp.Symbol, lower: Expr, upper: Expr) -> Expr:
        """Integrate `data_factor`·`kernel` by parts, until `data_factor` is the undefined function itself."""
        if data_factor == 1:
            return self._integrate_expression(kernel, u, lower, upper)
        if parts := self._split_by_parts(data_factor, kernel, u):
            boundary_term, integrand = parts
            increment = boundary_term.subs(u, upper) - boundary_term.subs(u, lower)
            return increment - self._integrate_expression(integrand, u, lower, upper)
        integrand = (data_factor * kernel).xreplace({u: _RUNNING_VARIABLE})
        if data_factor.has(RunningIntegral) or self.x in get_free_symbols(integrand):
            return Quadrature(to_ordinary_integrals(data_factor * kernel), (u, lower, upper))
        return RunningIntegral(integrand, self.origin, upper) - RunningIntegral(integrand, self.origin, lower)

    def _split_by_parts(self, data_factor: Expr, kernel: Expr, u: sp.Symbol) -> tuple[Expr, Expr] | None:
        """Return (a, b) with ∫ `data_factor`·`kernel` = a − ∫ b and a simpler data factor in b, or None."""
        if isinstance(data_factor, sp.Derivative):
            primitive = data_factor.expr.diff(u, data_factor.derivative_count - 1)
            return primitive * kernel, primitive * compute_derivative(kernel, u)
        if not isinstance(data_factor, RunningIntegral):
            return None
        integrand, _, upper = data_factor.args
        if not match_linear(upper, u) or has_any_symbol(integrand, [u]):
            return None
        facts = self.facts.with_facts(_RUNNING_VARIABLE - self.origin)
        primitive = integrate_definite(kernel, u, self.origin, _RUNNING_VARIABLE, facts)
        if has_integral_or_sum(primitive):
            return None
        primitive = primitive.xreplace({_RUNNING_VARIABLE: u})
        return data_factor * primitive, compute_derivative(data_factor, u) * primitive


def to_ordinary_integrals(expr: Expr) -> Expr:
    """Return `expr` with a `Quadrature` in place of each running integral."""
    u = create_internal_symbol("running")
    replacements = {}
    for node in find_nodes(expr, RunningIntegral):
        integrand, lower, upper = node.args
        replacements[node] = Quadrature(integrand.subs(_RUNNING_VARIABLE, u), (u, lower, upper))
    return expr.xreplace(replacements)


def combine_integrals(expr: Expr, facts: Facts) -> Expr:
    """Return `expr` simplified. If it is linear in its running integrals, each interval gets one ordinary integral."""
    integrals = find_nodes(expr, RunningIntegral)
    placeholders = Placeholders(integrals)
    linear_form = placeholders.replace_nodes(expr)
    if not integrals or not (coefficients := extract_linear_gradient(linear_form, placeholders.symbols)):
        return to_ordinary_integrals(simplify_hyperbolic(expr, facts))
    terms_by_limits: dict[tuple[Expr, Expr], list[Expr]] = {}
    for coefficient, integral in zip(coefficients, integrals, strict=True):
        integrand, lower, upper = integral.args
        terms_by_limits.setdefault((lower, upper), []).append(coefficient * integrand)
    combined = simplify_hyperbolic(linear_form.xreplace(dict.fromkeys(placeholders.symbols, S.Zero)), facts)
    for limits, terms in terms_by_limits.items():
        factor, integrand = simplify_hyperbolic(sp.Add(*terms), facts).as_independent(_RUNNING_VARIABLE, as_Add=False)
        combined += factor * to_ordinary_integrals(RunningIntegral(integrand, *limits))
    return combined
