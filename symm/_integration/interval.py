"""The expectation over one variable: split into pieces, check existence, apply the rules and verify the result."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

import sympy as sp
from sympy import Expr, S

from symm._algebra.facts import Facts
from symm._algebra.field import ExpressionTooLargeError
from symm._algebra.kink_splitting import BreakpointUnsolved, Piece, split_at_switch, split_resolved_pieces
from symm._algebra.normal_form import is_undefined
from symm._algebra.polynomials import extract_coefficients, match_linear
from symm._algebra.simplify import simplify_if_shorter
from symm._core.branch import Branch, find_switches
from symm._core.signals import ControlFlowSignal
from symm._core.traversal import find_nodes, get_free_symbols, has_any_symbol, has_integral_or_sum, substitute_symbols
from symm._distributions.model import StandardVariable
from symm._integration.domain import INFINITIES, Domain, NoMatchingRule, add_interval_facts, find_positive_bases
from symm._integration.parity import is_zero_piece, reduce_by_parity
from symm._integration.quadrature import Operands, Quadrature, Series
from symm._integration.rules import RULES
from symm._integration.summation import is_short_range, sum_explicitly, sum_in_closed_form
from symm._integration.tails import is_integrable
from symm._integration.terms import separate_variables
from symm._integration.unspecified_law import integrate_by_cdf, integrate_by_moments
from symm._integration.verification import verify_closed_form
from symm.errors import ModelError

EXISTENCE_REASON = "the expectation exists"
MAX_CACHED_MOMENT_DEGREE = 12
POLE_CHECK_TERM_COUNT = 4  # the first terms of an infinite sum that are checked for a pole

type IntegrationMethod = Literal["symmetry", "rules", "moments", "integral", "dropped", "sympy"]


class DivergentIntegral(ControlFlowSignal):
    """Raised when an integral or sum diverges near the point `endpoint`, which may be infinite."""

    message = "An integral or expectation that the result requires diverges."

    def __init__(self, endpoint: Expr) -> None:
        self.endpoint = endpoint


@dataclass
class IntervalIntegrator:
    """Integrates against the law of one variable, and records the methods that it uses in `methods`."""

    variable: StandardVariable
    facts: Facts
    outer_symbols: Sequence[sp.Symbol] = ()  # the variables that are integrated later
    methods: set[IntegrationMethod] = field(default_factory=set)
    use_rules: bool = True

    @property
    def z(self) -> sp.Symbol:
        return self.variable.z

    def compute_mean(self, expr: Expr, needs_value: bool = True) -> Expr:
        """Return the expectation of `expr`. Unless `needs_value`, only check that it exists and return any value."""
        mean = self._combine_cached_moments(expr)
        return self.compute_uncached_mean(expr, needs_value) if mean is None else mean

    def compute_uncached_mean(self, expr: Expr, needs_value: bool = True) -> Expr:
        """Return `compute_mean` without the cache of moments."""
        return (
            self._compute_sum(expr, needs_value)
            if self.variable.is_discrete
            else self._compute_integral(expr, needs_value)
        )

    def _combine_cached_moments(self, expr: Expr) -> Expr | None:
        """Return the expectation of a polynomial under a law without constants, or None if that does not apply."""
        variable = self.variable
        has_constants = get_free_symbols(sp.Tuple(variable.density, variable.lower, variable.upper)) - {self.z}
        if not self.use_rules or has_constants or variable.unspecified_law:
            return None
        coefficients = extract_coefficients(expr, self.z, MAX_CACHED_MOMENT_DEGREE)
        if not coefficients or find_nodes(expr, Branch):
            return None
        moments = [_compute_moment(variable, n) if c != 0 else S.Zero for n, c in enumerate(coefficients)]
        if any(moment is None for moment in moments):
            return None
        self.methods.add("rules")
        return sp.Add(*(c * moment for c, moment in zip(coefficients, moments, strict=True)))

    def _compute_sum(self, expr: Expr, needs_value: bool) -> Expr:
        z, lower, upper = self.z, self.variable.lower, self.variable.upper
        summand = Piece(lower, upper, expr * self.variable.density)
        if is_short_range(lower, upper):
            total = sum_explicitly(summand.expr, z, lower, upper)
            if is_undefined(total):
                raise DivergentIntegral(lower)
            self.methods.add("rules")
            return total
        self._check_endpoints(summand, singular_bases=())
        last_checked_index = lower + POLE_CHECK_TERM_COUNT - 1 if upper is S.Infinity else lower
        if lower.is_Integer and is_undefined(sum_explicitly(expr, z, lower, last_checked_index)):
            raise DivergentIntegral(lower)
        if not needs_value:
            return S.Zero
        with suppress(NoMatchingRule):
            total = sum_in_closed_form(summand.expr, z, lower, upper, self.facts)
            if not is_undefined(total) and self._verify_value(total, summand, Series):
                self.methods.add("rules")
                return total
        return self._build_unevaluated(summand, Series)

    def _compute_integral(self, expr: Expr, needs_value: bool) -> Expr:
        variable = self.variable
        integrand = Piece(variable.lower, variable.upper, expr if variable.unspecified_law else expr * variable.density)
        try:
            smooth_pieces = [piece for piece in split_resolved_pieces(integrand, self.z, self.facts) if piece.expr != 0]
            pieces = [part for piece in smooth_pieces for part in self._split_at_singularities(piece)]
        except BreakpointUnsolved:
            self._check_endpoints(integrand)
            return self._build_unevaluated(integrand)
        if not needs_value:
            return S.Zero
        pieces, multiplier = reduce_by_parity(pieces, variable, self.facts)
        if multiplier == 0:
            self.methods.add("symmetry")
        integrals = [self._integrate_piece(piece) for piece in pieces]
        total = multiplier * sp.Add(*integrals)
        has_rule_result = any(map(self._is_rule_result, integrals, pieces, strict=True))
        if variable.unspecified_law or not has_rule_result or self._verify_value(total, integrand):
            return total
        self.methods.add("dropped")
        return self._build_unevaluated(integrand)

    def _split_at_singularities(self, piece: Piece) -> list[Piece]:
        """Split `piece` at its poles and branch points, and check that it is real and integrable on each part."""
        z, facts = self.z, self.facts
        if is_undefined(piece.expr):
            raise DivergentIntegral(piece.interior_point)
        positive_bases = find_positive_bases(piece.expr, z)
        singular_bases = [base for base in positive_bases if facts.prove_sign(base) != 1]
        singular_bases += [base for base in _find_denominators(piece.expr, z) if not facts.prove_sign(base)]
        interior_facts = add_interval_facts(facts, z, piece.lower, piece.upper)
        for base in singular_bases:
            parts = self._split_at_zeros(piece, base, interior_facts)
            if len(parts) > 1:
                return [subpart for part in parts for subpart in self._split_at_singularities(part)]
            if base in positive_bases and facts.decide_sign(substitute_symbols(base, {z: piece.interior_point})) < 0:
                raise ModelError(
                    "The expression is not real on part of the support: a root or a logarithm has a negative "
                    "argument there. Use abs(...), or a law with the right support."
                )
        self._check_endpoints(piece, singular_bases)
        return [piece]

    def _split_at_zeros(self, piece: Piece, base: Expr, interior_facts: Facts) -> list[Piece]:
        """Split `piece` at the zeros of `base`. Raise `ModelError` if `base` changes sign at an unsolved zero."""
        may_have_zero = interior_facts.prove_sign(base) is None and (
            match_linear(base, self.z)
            or len(interior_facts.sample_signs(base)) > 1
            or 0 in self.facts.infer_signs(base)
        )
        if not may_have_zero:
            return [piece]
        try:
            return split_at_switch(piece, base, self.z, self.facts)
        except BreakpointUnsolved:
            if len(interior_facts.sample_signs(base)) > 1:
                raise ModelError("The expression has a pole, or is not real, on part of the support.") from None
            return [piece]

    def _check_endpoints(self, piece: Piece, singular_bases: Sequence[Expr] | None = None) -> None:
        """Raise `DivergentIntegral` unless `piece` is integrable at both limits.

        A finite limit is examined only if one of `singular_bases` is zero or undefined there. None means that the
        singularities are unknown.
        """
        if self.variable.unspecified_law:
            return
        has_unknown_singularities = not self.variable.is_discrete and (
            singular_bases is None or find_nodes(piece.expr, (sp.gamma, sp.polygamma))
        )
        for endpoint, direction in ((piece.lower, 1), (piece.upper, -1)):
            may_diverge = (
                endpoint in INFINITIES
                or has_unknown_singularities
                or any(self._is_singular_at(base, endpoint) for base in singular_bases or ())
            )
            if may_diverge and not is_integrable(piece.expr, self.z, endpoint, direction, self.facts, EXISTENCE_REASON):
                raise DivergentIntegral(endpoint)

    def _is_singular_at(self, base: Expr, point: Expr) -> bool:
        value = self.facts.normalizer.to_normal_form(substitute_symbols(base, {self.z: point}))
        return value == 0 or is_undefined(value)

    def _integrate_piece(self, piece: Piece) -> Expr:
        """Return the unverified integral of `piece`, which is unevaluated if no rule applies."""
        with suppress(NoMatchingRule):
            return self._apply_rules(piece)
        if has_any_symbol(piece.expr, self.outer_symbols):
            with suppress(DivergentIntegral, ExpressionTooLargeError):
                return self._integrate_separated(piece)
        return self._build_unevaluated(piece)

    def _apply_rules(self, piece: Piece) -> Expr:
        """Return the closed form of the integral of `piece`, or raise `NoMatchingRule`."""
        if law := self.variable.unspecified_law:
            if (integral := integrate_by_cdf(piece, self.z, law, self.facts)) is not None:
                return integral
            if (integral := integrate_by_moments(piece, self.z, law, self.facts)) is not None:
                self.methods.add("moments")
                return integral
        elif self.use_rules:
            domain = Domain(self.z, piece.lower, piece.upper, self.facts, RULES, visited_terms=[])
            integral = domain.integrate_expression(piece.expr)
            self.methods.add("rules")
            return integral
        raise NoMatchingRule

    def _integrate_separated(self, piece: Piece) -> Expr:
        """Integrate `piece` with the factors in `outer_symbols` moved outside, so that integrals do not nest."""
        terms = separate_variables(piece.expr, self.outer_symbols, [self.z], self.facts)
        parts = {factor: piece._replace(expr=expr) for factor, expr in terms.items()}
        for part in parts.values():
            self._check_endpoints(part)
        return sp.Add(*(factor * self._integrate_and_verify(part) for factor, part in parts.items()))

    def _integrate_and_verify(self, piece: Piece) -> Expr:
        """Return the integral of `piece` in a verified closed form, or else unevaluated."""
        with suppress(NoMatchingRule):
            integral = self._apply_rules(piece)
            if self.variable.unspecified_law or has_integral_or_sum(integral) or self._verify_value(integral, piece):
                return integral
        return self._build_unevaluated(piece)

    def _is_rule_result(self, integral: Expr, piece: Piece) -> bool:
        """Return whether `integral` needs verification. An unevaluated integral and that of zero do not."""
        if has_integral_or_sum(integral):
            return False
        return integral != 0 or not is_zero_piece(piece, self.variable, self.facts)

    def _verify_value(self, value: Expr, piece: Piece, node_class: type[Quadrature | Series] = Quadrature) -> bool:
        operands = Operands(piece.expr, self.z, piece.lower, piece.upper)
        return verify_closed_form(value, operands, node_class, self.facts)

    def _build_unevaluated(self, piece: Piece, node_class: type[Quadrature | Series] = Quadrature) -> Expr:
        """Return a constant times a node for `piece`. The density stays a separate factor, for quadrature to locate."""
        self.methods.add("integral")
        z, density = self.z, self.variable.density
        factors = sp.Mul.make_args(piece.expr)
        density_factors = [
            factor
            for factor in factors
            if factor in sp.Mul.make_args(density) and (z in get_free_symbols(factor) or factor.has(sp.gamma))
        ]
        expr = sp.Mul(*(factor for factor in factors if factor not in density_factors))
        if not find_switches(expr, [z]):
            expr = simplify_if_shorter(expr, add_interval_facts(self.facts, z, piece.lower, piece.upper))
        if expr.is_Add:
            expr = sp.factor_terms(expr, sign=False)
        constant, expr = expr.as_independent(z, as_Add=False)
        weight = density if self.variable.unspecified_law else sp.Mul(*density_factors)
        return constant * node_class(expr * weight, (z, piece.lower, piece.upper))


@lru_cache(maxsize=1024)
def _compute_moment(variable: StandardVariable, degree: int) -> Expr | None:
    """Return the verified moment of `degree` of a law without constants, or None if it has no finite closed form."""
    facts = Facts()
    try:
        moment = IntervalIntegrator(variable, facts).compute_uncached_mean(variable.z**degree)
    except DivergentIntegral:
        return None
    return None if has_integral_or_sum(moment) else facts.normalizer.to_normal_form(moment)


def _find_denominators(expr: Expr, z: sp.Symbol) -> list[Expr]:
    """Return the functions of `z` at whose zeros `expr` may have a pole."""
    powers = (node for node in find_nodes(expr, sp.Pow) if node.exp.is_Integer and node.exp < 0)
    tangents = (node for node in find_nodes(expr, sp.tan) if z in get_free_symbols(node))
    return [node.base for node in powers if z in get_free_symbols(node)] + [sp.cos(node.args[0]) for node in tangents]
