"""Orders of growth at the endpoints of an interval. They alone decide whether an integral exists.

An endpoint is approached from a `direction`: 1 from above, as at a lower limit, and −1 from below.
"""

import itertools
from contextlib import suppress
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S
from sympy.core.function import AppliedUndef
from sympy.functions.elementary.hyperbolic import HyperbolicFunction

from symm._algebra.calculus import compute_derivative
from symm._algebra.case_analysis import split_cases
from symm._algebra.facts import AssumptionRequired, Facts
from symm._algebra.normal_form import is_undefined
from symm._algebra.polynomials import match_linear
from symm._core.branch import Branch, to_branch_form
from symm._core.signals import ControlFlowSignal
from symm._core.traversal import create_internal_symbol, get_free_symbols, substitute_symbols
from symm._numerics.mpmath_eval import NoNumericValueError, evaluate_precisely, get_mp_context
from symm._numerics.special_functions import phi

TAIL_VARIABLE = create_internal_symbol("t")  # tends to infinity
LOG_SCALE = sp.log(TAIL_VARIABLE)
LOG_LOG_SCALE = sp.log(LOG_SCALE)

MAX_EXPANSION_DEPTH = 40
MAX_SUBEXPRESSION_COUNT = 600
MAX_EXPONENT_TERM_COUNT = 4  # the unbounded terms that are extracted from one summand of an exponent
DECAY_TEST_POINTS = (10**6 + S.Half, 10**18 + S.Half)  # values of t for the numeric test of decay

type GrowthOrder = dict[Expr, Expr]  # the function exp(Σ exponent·scale), as a mapping from scale to exponent


class GrowthOrderUnknown(ControlFlowSignal):
    """Raised when the leading term of an expression cannot be determined."""

    message = "symm cannot determine the order of growth of an expression at an endpoint of its range."


class LeadingTerm(NamedTuple):
    """An asymptotic equivalent `coefficient·scale`. The power t^c has the exponents `{LOG_SCALE: c}`."""

    coefficient: Expr
    exponents: GrowthOrder

    @property
    def scale(self) -> Expr:
        """The order of growth as an expression in t."""
        return sp.Mul(*(s.args[0] ** c if isinstance(s, sp.log) else sp.exp(c * s) for s, c in self.exponents.items()))


class TailExpansion:
    """Computes and caches leading terms as `TAIL_VARIABLE` tends to infinity."""

    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        self._depth = 0
        self._normalized_sums: set[Expr] = set()
        self._cache: dict[Expr, list[LeadingTerm]] = {}

    def list_leading_terms(self, expr: Expr) -> list[LeadingTerm]:
        """Return the terms of `expr` that may dominate: several if that depends on the constants, none for zero."""
        if TAIL_VARIABLE not in get_free_symbols(expr):
            return [LeadingTerm(expr, {})] if expr != 0 else []
        if expr not in self._cache:
            self._depth += 1
            if self._depth > MAX_EXPANSION_DEPTH or len(self._cache) > MAX_SUBEXPRESSION_COUNT:
                raise GrowthOrderUnknown
            self._cache[expr] = self._expand_node(expr)
            self._depth -= 1
        return self._cache[expr]

    def find_leading_term(self, expr: Expr) -> LeadingTerm:
        """Return the dominant term of `expr`. Raise `SignUndecided` if that depends on the constants."""
        dominant, *candidates = self.list_leading_terms(expr) or [LeadingTerm(S.Zero, {})]
        for candidate in candidates:
            if self.compute_growth_sign(self._add_exponents(candidate.exponents, dominant.exponents, -1)) > 0:
                dominant = candidate
        return dominant

    def find_dominant_scale(self, exponents: GrowthOrder) -> Expr:
        """Return the key of `exponents` that grows fastest."""
        dominant, *candidates = exponents
        for candidate in candidates:
            if isinstance(dominant, sp.log) or isinstance(candidate, sp.log):
                dominant = min(dominant, candidate, key=_count_nested_logs)
            elif self.compute_growth_sign(self.find_leading_term(candidate / dominant).exponents) > 0:
                dominant = candidate
        return dominant

    def compute_growth_sign(self, exponents: GrowthOrder) -> int:
        """Return 1 if `exponents` describe growth, −1 for decay, and 0 for a constant."""
        return self.facts.decide_sign(exponents[self.find_dominant_scale(exponents)]) if exponents else 0

    def compute_term_limit(self, term: LeadingTerm, growth_sign: int) -> Expr:
        """Return the limit of `term`, where `growth_sign` is 1 for growth, −1 for decay and 0 for a constant."""
        if growth_sign > 0:
            return self.facts.decide_sign(term.coefficient) * sp.oo
        return S.Zero if growth_sign < 0 else term.coefficient

    def _add_exponents(self, a: GrowthOrder, b: GrowthOrder, multiplier: Expr | int = 1) -> GrowthOrder:
        """Return `a + multiplier·b`, without the scales whose exponent is zero."""
        sums = {scale: a.get(scale, S.Zero) + multiplier * b.get(scale, S.Zero) for scale in a | b}
        return {scale: exponent for scale, exponent in sums.items() if not self.facts.normalizer.is_zero(exponent)}

    def _multiply_terms(self, a: LeadingTerm, b: LeadingTerm, power: Expr = S.One) -> LeadingTerm:
        """Return `a·b^power`."""
        return LeadingTerm(a.coefficient * b.coefficient**power, self._add_exponents(a.exponents, b.exponents, power))

    def _expand_node(self, expr: Expr) -> list[LeadingTerm]:
        if expr == TAIL_VARIABLE:
            return [LeadingTerm(S.One, {LOG_SCALE: S.One})]
        match expr:
            case sp.Add():
                return self._expand_sum(expr)
            case sp.Mul():
                return self._expand_product(expr)
            case sp.Pow() if TAIL_VARIABLE not in get_free_symbols(expr.exp):
                return self._expand_power(expr.base, expr.exp)
            case sp.Pow() | sp.exp():
                return [self._expand_exponential(expr.exp * sp.log(expr.base))]
            case Branch(args=(switch, above, below)):
                sign = self.facts.decide_sign(self.find_leading_term(switch).coefficient)
                return self.list_leading_terms(above if sign > 0 else below)
            case phi():
                return self.list_leading_terms(phi.to_sympy_form(expr.args[0]))
            case HyperbolicFunction() | sp.factorial() | sp.binomial() | sp.beta():
                return self.list_leading_terms(self.facts.normalizer.normalize_atoms(expr))
            case sp.Function():
                return [self._expand_call(expr)]
        raise GrowthOrderUnknown

    def _expand_product(self, expr: Expr) -> list[LeadingTerm]:
        terms = [LeadingTerm(S.One, {})]
        for factor in expr.args:
            terms = [self._multiply_terms(a, b) for a, b in itertools.product(terms, self.list_leading_terms(factor))]
        return terms

    def _expand_power(self, base: Expr, power: Expr) -> list[LeadingTerm]:
        # Only a positive power preserves the order of the terms, so that the choice among them can be deferred.
        terms = self.list_leading_terms(base) if self.facts.prove_sign(power) == 1 else [self.find_leading_term(base)]
        return [self._multiply_terms(LeadingTerm(S.One, {}), term, power) for term in terms]

    def _expand_sum(self, expr: Expr) -> list[LeadingTerm]:
        terms: list[LeadingTerm] = []
        for arg in expr.args:
            for term in self.list_leading_terms(arg):
                self._insert_term(terms, term)
        for term in terms:
            if not term.coefficient.is_Mul and self.facts.normalizer.is_zero(term.coefficient):
                return self._resolve_cancellation(expr, term)
        return terms

    def _insert_term(self, terms: list[LeadingTerm], new_term: LeadingTerm) -> None:
        """Add `new_term` to `terms` in place. Merge terms of equal order, and drop those that are proved smaller."""
        for term in list(terms):
            difference = self._add_exponents(new_term.exponents, term.exponents, -1)
            sign = self.facts.prove_sign(difference[self.find_dominant_scale(difference)]) if difference else 0
            if sign == -1:
                return
            if sign is not None:
                terms.remove(term)
            if sign == 0:
                new_term = LeadingTerm(new_term.coefficient + term.coefficient, new_term.exponents)
        terms.append(new_term)

    def _resolve_cancellation(self, expr: Expr, zero_term: LeadingTerm) -> list[LeadingTerm]:
        """Return the leading terms of the sum `expr`, whose summands cancel at the order of `zero_term`."""
        quotient = self.facts.with_facts(TAIL_VARIABLE).normalizer.to_normal_form(expr / zero_term.scale)
        if expr in self._normalized_sums:  # the normal form did not remove the cancellation
            terms = [self._apply_lhopital_rule(quotient)]
        else:
            self._normalized_sums.update(factor.as_base_exp()[0] for factor in sp.Mul.make_args(quotient))
            terms = self.list_leading_terms(quotient)
        return [self._multiply_terms(LeadingTerm(S.One, zero_term.exponents), term) for term in terms]

    def _expand_exponential(self, exponent: Expr) -> LeadingTerm:
        """Return the leading term of `exp(exponent)`, to which every unbounded term of `exponent` contributes."""
        exponents: GrowthOrder = {}
        coefficient = S.One
        for summand in sp.Add.make_args(sp.expand(exponent, power_base=False, log=False, power_exp=False)):
            remainder = summand
            for _ in range(MAX_EXPONENT_TERM_COUNT):
                term = self.find_leading_term(remainder)
                if self.compute_growth_sign(term.exponents) <= 0:
                    if not term.exponents:
                        coefficient *= sp.exp(term.coefficient)
                    break
                exponents = self._add_exponents(exponents, {term.scale: term.coefficient})
                remainder -= term.coefficient * term.scale
        return LeadingTerm(coefficient, exponents)

    def _expand_call(self, call: Expr) -> LeadingTerm:
        """Return the leading term of a function call in which one argument depends on t."""
        arguments = [arg for arg in call.args if TAIL_VARIABLE in get_free_symbols(arg)]
        if len(arguments) > 1 or isinstance(call, AppliedUndef):
            raise GrowthOrderUnknown
        (u,) = arguments
        u_term = self.find_leading_term(u)
        growth_sign = self.compute_growth_sign(u_term.exponents)
        match call:
            case sp.log() if growth_sign:
                return self._expand_logarithm(u_term)
            case sp.sin() | sp.cos() if growth_sign > 0:
                return LeadingTerm(call.func(create_internal_symbol("phase")), {})
            case sp.floor() | sp.ceiling() if growth_sign > 0:
                return u_term
            case sp.gamma() if growth_sign:
                return self.find_leading_term(_approximate_gamma(u, growth_sign))
            case sp.polygamma(args=(order, _)) if growth_sign and order.is_Integer:
                return self.find_leading_term(_approximate_polygamma(order, u, growth_sign))
        u_limit = self.compute_term_limit(u_term, growth_sign)
        value = call.func(*(u_limit if arg == u else arg for arg in call.args))
        if is_undefined(value) or self.facts.normalizer.is_zero(value):
            return self._apply_lhopital_rule(call)
        return LeadingTerm(value, {})

    def _expand_logarithm(self, term: LeadingTerm) -> LeadingTerm:
        """Return the leading term of the logarithm of `term`, which tends to zero or infinity."""
        scale = self.find_dominant_scale(term.exponents)
        exponents = {sp.log(scale): S.One} if isinstance(scale, sp.log) else self.find_leading_term(scale).exponents
        return LeadingTerm(term.exponents[scale], exponents)

    def _apply_lhopital_rule(self, expr: Expr) -> LeadingTerm:
        """Return the leading term of `expr`, which tends to zero or infinity, from that of its derivative."""
        term = self.find_leading_term(compute_derivative(expr, TAIL_VARIABLE))
        if term.exponents and not isinstance(scale := self.find_dominant_scale(term.exponents), sp.log):
            log_derivative = self.find_leading_term(term.exponents[scale] * compute_derivative(scale, TAIL_VARIABLE))
            return self._multiply_terms(term, log_derivative, S.NegativeOne)
        for scale in (LOG_SCALE, LOG_LOG_SCALE):
            term = self._multiply_terms(term, LeadingTerm(S.One, {scale: S.One}))
            if scale in term.exponents:
                return LeadingTerm(term.coefficient / term.exponents[scale], term.exponents)
        raise GrowthOrderUnknown


def _count_nested_logs(scale: Expr) -> int:
    return scale.count(sp.log) if isinstance(scale, sp.log) else 0


def _approximate_gamma(u: Expr, growth_sign: int) -> Expr:
    """Return an asymptotic equivalent of Γ(`u`) as `u` tends to infinity (`growth_sign` 1) or to zero (−1)."""
    if growth_sign < 0:
        return 1 / u
    if line := match_linear(u, TAIL_VARIABLE):  # in Stirling's formula, the contributions of the intercept cancel
        _, slope = line
        exponent = (u - S.Half) * (sp.log(slope) + LOG_SCALE) - slope * TAIL_VARIABLE
    else:
        exponent = (u - S.Half) * sp.log(u) - u
    return sp.sqrt(2 * sp.pi) * sp.exp(exponent)


def _approximate_polygamma(order: Expr, u: Expr, growth_sign: int) -> Expr:
    """Return an asymptotic equivalent of the polygamma function as `u` tends to infinity or to zero."""
    sign = (-1) ** (order + 1)
    if growth_sign < 0:
        return sign * sp.gamma(order + 1) / u ** (order + 1)
    return sign * sp.gamma(order) / u**order if order else sp.log(u)


def _is_infinite(endpoint: Expr) -> bool:
    return endpoint in (S.Infinity, S.NegativeInfinity)


def _to_tail_variable(expr: Expr, z: sp.Symbol, endpoint: Expr, direction: int) -> Expr:
    """Return `expr` as a function of t, where `z` tends to `endpoint` as t tends to infinity."""
    z_of_t = -direction * TAIL_VARIABLE if _is_infinite(endpoint) else endpoint + direction / TAIL_VARIABLE
    return substitute_symbols(expr, {z: z_of_t})


def is_integrable(expr: Expr, z: sp.Symbol, endpoint: Expr, direction: int, facts: Facts, reason: str) -> bool:
    """Return whether |`expr`| has a finite integral in `z` near `endpoint`.

    Raise `AssumptionRequired` with `reason` if that depends on the constants.
    """
    jacobian = S.One if _is_infinite(endpoint) else TAIL_VARIABLE**-2
    scaled_integrand = _to_tail_variable(to_branch_form(expr), z, endpoint, direction) * jacobian * TAIL_VARIABLE

    def has_integrable_tail(case_facts: Facts) -> bool:
        expansion = TailExpansion(case_facts)
        try:
            terms = expansion.list_leading_terms(scaled_integrand * LOG_SCALE)  # the ratio to 1/(t log t) must decay
            return all(
                term.exponents
                and case_facts.require_positive(-term.exponents[expansion.find_dominant_scale(term.exponents)], reason)
                for term in terms
            )
        except GrowthOrderUnknown:
            return _is_numerically_decaying(scaled_integrand, case_facts)

    with suppress(AssumptionRequired):  # an undecided sign is not propagated if all its cases have the same result
        results = set(split_cases(has_integrable_tail, facts).values)
        if len(results) == 1:
            return results.pop()
    return has_integrable_tail(facts)


def _is_numerically_decaying(expr: Expr, facts: Facts) -> bool:
    """Return whether |`expr`| at least halves between the `DECAY_TEST_POINTS`, at sampled values of the constants."""
    mp = get_mp_context()
    for point in facts.sample_points(get_free_symbols(expr) - {TAIL_VARIABLE}, 3):
        try:
            first, last = (abs(evaluate_precisely(expr, point | {TAIL_VARIABLE: t}, 4)) for t in DECAY_TEST_POINTS)
        except NoNumericValueError:
            return True  # an unspecified law, whose moments are assumed to exist
        if mp.isnan(last) and not mp.isinf(first):
            raise GrowthOrderUnknown
        if not last <= first / 2:
            return False
    return True


def compute_limit(expr: Expr, z: sp.Symbol, endpoint: Expr, direction: int, facts: Facts) -> Expr:
    """Return the limit of `expr` as `z` tends to `endpoint`. It may be ±∞."""
    expansion = TailExpansion(facts)
    term = expansion.find_leading_term(_to_tail_variable(expr, z, endpoint, direction))
    return expansion.compute_term_limit(term, expansion.compute_growth_sign(term.exponents))


def compute_finite_part(expr: Expr, z: sp.Symbol, endpoint: Expr, direction: int, facts: Facts) -> Expr:
    """Return the limit of `expr` at `endpoint` without its divergent terms, which cancel if an integral exists."""
    if not _is_infinite(endpoint):
        value = facts.normalizer.normalize_atoms(substitute_symbols(expr, {z: endpoint}))
        if not is_undefined(value) and not is_undefined(facts.normalizer.to_normal_form(value)):
            return value
    expansion = TailExpansion(facts)
    total = S.Zero
    for summand in sp.Add.make_args(sp.expand_mul(_to_tail_variable(expr, z, endpoint, direction), deep=False)):
        constant, factor = summand.as_independent(TAIL_VARIABLE, as_Add=False)
        if isinstance(factor, sp.log):
            total += constant * sp.log(expansion.find_leading_term(factor.args[0]).coefficient)
        else:
            total += sp.Add(*(term.coefficient for term in expansion.list_leading_terms(summand) if not term.exponents))
    return total
