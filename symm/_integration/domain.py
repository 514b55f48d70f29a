"""The domain of a definite integral, and the bounded search for a rule that matches a term."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S

from symm._algebra.facts import Facts
from symm._algebra.field import ExpressionTooLargeError
from symm._algebra.normal_form import is_undefined
from symm._core.traversal import create_internal_symbol, get_free_symbols, list_subexpressions
from symm._integration.tails import GrowthOrderUnknown, compute_finite_part
from symm._integration.terms import Term, split_terms

INFINITIES = (S.Infinity, S.NegativeInfinity)
MAX_SEARCH_DEPTH = 9
MAX_VISITED_TERM_COUNT = 400

type Rule = Callable[[Term, Domain], Expr | None]


class NoMatchingRule(Exception):
    """Raised when no rule gives a closed form for a term, or the search exceeds its limits."""


def find_positive_bases(expr: Expr, z: sp.Symbol) -> list[Expr]:
    """Return the arguments of the logarithms and non-integer powers in `expr` that depend on `z`."""
    arguments = (
        node.args[0]
        for node in list_subexpressions(expr)
        if isinstance(node, sp.log | sp.loggamma) or (node.is_Pow and not node.exp.is_Integer)
    )
    return [argument for argument in arguments if z in get_free_symbols(argument)]


def add_interval_facts(facts: Facts, z: sp.Symbol, lower: Expr, upper: Expr) -> Facts:
    """Return `facts` together with `lower < z < upper`."""
    return facts.with_facts(z - lower, upper - z)


class Domain(NamedTuple):
    """The interval `lower < z < upper`, with the state of the rule search on it.

    Every integral is a finite part: the divergent part of a single term is dropped, because the tail analysis has
    already shown that the sum of the terms is integrable.
    """

    z: sp.Symbol
    lower: Expr
    upper: Expr
    facts: Facts
    rules: Sequence[Rule]
    visited_terms: list[Term]  # shared by all branches of the search, to bound its total cost
    depth: int = 0

    @property
    def interior_facts(self) -> Facts:
        return add_interval_facts(self.facts, self.z, self.lower, self.upper)

    @property
    def is_real_line(self) -> bool:
        return self.lower in INFINITIES and self.upper in INFINITIES

    @property
    def endpoints(self) -> list[tuple[Expr, int]]:
        """The lower and the upper limit, each with the direction of the interior from it."""
        return [(self.lower, 1), (self.upper, -1)]

    def to_normal_form(self, expr: Expr) -> Expr:
        return self.facts.normalizer.to_normal_form(expr)

    def to_expanded_form(self, expr: Expr) -> Expr:
        return self.facts.normalizer.to_expanded_form(expr)

    def create_symbol(self, name: str) -> sp.Symbol:
        """Return a symbol that differs from those of the enclosing levels of the search."""
        return create_internal_symbol(f"{name}′", self.depth + 1)

    def with_variable(self, z: sp.Symbol, lower: Expr, upper: Expr) -> Domain:
        return self._replace(z=z, lower=lower, upper=upper)

    def increment_depth(self) -> Domain:
        """Return the domain for a recursive call. Raise `NoMatchingRule` if the search has reached a limit."""
        if self.depth >= MAX_SEARCH_DEPTH or len(self.visited_terms) > MAX_VISITED_TERM_COUNT:
            raise NoMatchingRule
        return self._replace(depth=self.depth + 1)

    def integrate_expression(self, expr: Expr) -> Expr:
        """Return the integral of `expr` term by term, or raise `NoMatchingRule`."""
        facts = self.interior_facts if find_positive_bases(expr, self.z) else self.facts
        try:
            terms = split_terms(expr, self.z, facts)
        except ExpressionTooLargeError, ZeroDivisionError:
            raise NoMatchingRule from None
        return sp.Add(*map(self.integrate_term, terms))

    def integrate_term(self, term: Term) -> Expr:
        """Return the integral of `term` by the first rule that gives a defined value, or raise `NoMatchingRule`."""
        if all(c == 0 for c in term.polynomial):
            return S.Zero
        self.visited_terms.append(term)
        for rule in self.rules:
            try:
                integral = rule(term, self)
            except NoMatchingRule, GrowthOrderUnknown:
                continue
            if integral is not None and not is_undefined(integral):
                return integral
        raise NoMatchingRule

    def evaluate_antiderivative(self, antiderivative: Expr) -> Expr:
        """Return the finite part of `antiderivative` at the upper limit minus that at the lower limit."""
        upper_value = compute_finite_part(antiderivative, self.z, self.upper, -1, self.facts)
        return upper_value - compute_finite_part(antiderivative, self.z, self.lower, 1, self.facts)

    def transform_limits(self, origin: Expr, scale: Expr) -> tuple[Expr, Expr]:
        """Return the images of the lower and the upper limit under u = (z − `origin`)/`scale`."""

        def transform_limit(limit: Expr) -> Expr:
            if limit in INFINITIES:
                return limit * self.facts.decide_sign(scale)
            return self.to_normal_form((limit - origin) / scale)

        return transform_limit(self.lower), transform_limit(self.upper)
