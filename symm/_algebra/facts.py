"""Assumptions about the symbols, and the signals that are raised when they do not decide a sign."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import sympy as sp
from sympy import Expr
from sympy.core.function import AppliedUndef

from symm._algebra.normal_form import Normalizer, is_undefined
from symm._algebra.sampling import Columns, PointSampler, evaluate_columns, extract_point
from symm._algebra.signs import NONZERO, POSITIVE, SignProver, Signs
from symm._core.branch import select_branches
from symm._core.context import get_context
from symm._core.evidence import Evidence, EvidenceKind
from symm._core.signals import ControlFlowSignal
from symm._core.traversal import (
    find_nodes,
    get_free_symbols,
    has_any_symbol,
    has_integral_or_sum,
    is_arithmetic_operation,
    list_subexpressions,
    sort_symbols,
)
from symm._numerics.mpmath_eval import NoNumericValueError, evaluate_precisely, evaluate_sign
from symm._numerics.special_functions import Phi, phi

# The numbers of sample points for expressions that only mpmath evaluates.
QUADRATURE_SIGN_POINT_COUNT = 3
HYPERGEOMETRIC_SIGN_POINT_COUNT = 2
# The numeric zero test.
ZERO_TEST_POINT_COUNT = 3
QUADRATURE_ZERO_TEST_POINT_COUNT = 2
ZERO_TEST_DIGITS = 5
ZERO_TEST_CANCELLATION_BITS = 70


class Fact(NamedTuple):
    """The statement that the sign of `expr` is in `signs`."""

    expr: Expr
    signs: Signs = POSITIVE


def substitute_facts(facts: Iterable[Fact], replacements: Mapping[Any, Expr]) -> tuple[Fact, ...]:
    """Return `facts` with each key of `replacements` replaced in their expressions."""
    return tuple(fact._replace(expr=fact.expr.xreplace(replacements)) for fact in facts)


class SignUndecided(ControlFlowSignal):
    """Raised when a result depends on the sign of `expr`, which the facts do not decide. `split_cases` handles it."""

    def __init__(self, expr: Expr) -> None:
        self.expr = expr
        self.message = f"The result depends on the sign of {expr}. State it in `assume`, or give the constants values."


class AssumptionRequired(ControlFlowSignal):
    """Raised when a rule requires `expr > 0` and the facts do not imply it. `collect_assumptions` handles it."""

    def __init__(self, expr: Expr, reason: str) -> None:
        self.expr = expr
        self.reason = reason
        self.message = f"This needs {expr} > 0, so that {reason}. State that in `assume`."


class ReferencePoint:
    """Decides the signs of expressions in `unknowns` by their values at `point`, and records each decision."""

    def __init__(self, point: dict[sp.Symbol, Any], unknowns: Iterable[sp.Symbol]) -> None:
        self.point = point
        self.unknowns = frozenset(unknowns)
        self.positive_expressions: list[Expr] = []

    def evaluate_sign(self, expr: Expr) -> int | None:
        """Return ±1 for `expr` at `self.point`, or None if `expr` has no unknown or has a symbol without a value."""
        if not has_any_symbol(expr, self.unknowns) or not get_free_symbols(expr) <= set(self.point):
            return None
        sign = evaluate_sign(expr, self.point) or 1
        self.positive_expressions.append(sign * expr)
        return sign


class _SharedState:
    """The sampler, prover and caches that all `Facts` with the same contents share."""

    def __init__(self, facts: tuple[Fact, ...], integers: frozenset[sp.Symbol]) -> None:
        inequalities = [
            (expr, 0 not in signs) for expr, signs in facts if signs != NONZERO and not has_integral_or_sum(expr)
        ]
        self.sampler = PointSampler(inequalities, integers)
        self.prover = SignProver(facts, self.sampler.may_have_constant_sign)
        self.simplified_forms: dict[Expr, Expr] = {}


_get_shared_state = lru_cache(maxsize=512)(_SharedState)


class Facts:
    """An immutable set of inequalities on real symbols, of which those in `integers` are integer-valued."""

    def __init__(
        self,
        facts: Iterable[Fact] = (),
        integers: Iterable[sp.Symbol] = (),
        reference_point: ReferencePoint | None = None,
    ) -> None:
        self.facts = tuple(dict.fromkeys(facts))
        self.integers = frozenset(integers)
        self.reference_point = reference_point

    def __reduce__(self) -> tuple[Any, ...]:
        return Facts, (self.facts, self.integers)

    @cached_property
    def _state(self) -> _SharedState:
        return _get_shared_state(self.facts, self.integers)

    @property
    def normalizer(self) -> Normalizer:
        return self._state.prover.normalizer

    @property
    def simplified_forms(self) -> dict[Expr, Expr]:
        """The cache of `simplify_expression` under these facts."""
        return self._state.simplified_forms

    @property
    def is_consistent(self) -> bool:
        """Whether the facts about numbers are true and sampling finds a point that satisfies the others."""
        numeric_facts = (fact for fact in self.facts if not fact.expr.atoms(sp.Symbol, sp.Function))
        return all(Facts().can_prove(fact) for fact in numeric_facts) and bool(self.sample_points((), 1))

    def with_facts(self, *facts: Fact | Expr, integers: Iterable[sp.Symbol] = ()) -> Facts:
        """Return these facts plus the finite ones of `facts`. A bare expression is stated to be positive."""
        new_facts = [fact if isinstance(fact, Fact) else Fact(fact) for fact in facts]
        finite_facts = [fact for fact in new_facts if not _has_infinite_operand(fact.expr)]
        return Facts((*self.facts, *finite_facts), self.integers.union(integers), self.reference_point)

    def with_reference_point(self, reference_point: ReferencePoint | None) -> Facts:
        return Facts(self.facts, self.integers, reference_point)

    def prove_sign(self, expr: Expr) -> int | None:
        """Return the sign of `expr`, or None if it cannot be proved."""
        return self._state.prover.prove_sign(expr)

    def infer_signs(self, expr: Expr) -> Signs:
        """Return the signs of `expr` that the prover cannot exclude."""
        return self._state.prover.infer_signs(expr)

    def can_prove(self, fact: Fact) -> bool:
        structural_signs = self._state.prover.infer_structural_signs(fact.expr)
        return structural_signs <= fact.signs or self.infer_signs(fact.expr) <= fact.signs

    def decide_sign(self, expr: Expr) -> int:
        """Return the sign that `expr` has almost everywhere, or raise `SignUndecided`.

        Without a proof, the reference point decides. Failing that, a sign that is the same at all sampled points is
        returned and recorded in the evidence of the context.
        """
        signs = self.infer_signs(expr)
        if len(signs) > 1 and self.normalizer.is_zero(expr):
            return 0
        if not signs >= NONZERO:
            return max(signs, key=abs)
        if self.reference_point and (sign := self.reference_point.evaluate_sign(expr)):
            return sign
        sampled_signs = self.sample_signs(expr)
        if len(sampled_signs) < 2 and self.normalizer.find_factors(expr)[1]:
            if sampled_signs:
                (sign,) = sampled_signs
                evidence = Evidence(EvidenceKind.SAMPLED, "its sign is constant at sampled points", sign * expr)
                get_context().evidence.append(evidence)
                return sign
            if self.is_identically_zero(expr):
                return 0
        raise SignUndecided(self._choose_split_expression(expr))

    def _choose_split_expression(self, expr: Expr) -> Expr:
        """Return the first factor of `expr` that changes sign, or else `expr`, with u − 1 in place of log u."""
        _, powers = self.normalizer.find_factors(expr)
        undecided_factors = [factor for factor, n in powers if n % 2 and self.infer_signs(factor) >= NONZERO]
        sign_changing_factors = [factor for factor in undecided_factors if len(self.sample_signs(factor)) > 1]
        factor = sign_changing_factors[0] if sign_changing_factors else expr
        return factor.args[0] - 1 if isinstance(factor, sp.log) else factor

    def require_positive(self, expr: Expr, reason: str) -> bool:
        """Return whether `expr > 0`. Raise `AssumptionRequired` with `reason` if that depends on the symbols."""
        try:
            sign = self.decide_sign(expr)
        except SignUndecided:
            raise AssumptionRequired(expr, reason) from None
        if sign != 1:
            return False
        signs = self.infer_signs(expr)
        if 0 in signs and not signs >= NONZERO:  # `decide_sign` ignores the set where `expr` is zero
            raise AssumptionRequired(expr, reason)
        return True

    def resolve_branches(self, expr: Expr) -> Expr:
        """Return `expr` with each branch selected by `decide_sign`."""
        return select_branches(expr, self.decide_sign)

    def sample_signs(self, expr: Expr) -> set[int]:
        """Return the strict signs of `expr` at sampled points, or both signs if it has no numeric value."""
        try:
            if has_integral_or_sum(expr):
                points = self.sample_points(get_free_symbols(expr), QUADRATURE_SIGN_POINT_COUNT)
                return {sign for point in points if (sign := evaluate_sign(expr, point))}
            return self._state.sampler.find_signs(expr)
        except NoNumericValueError:
            return {1, -1}

    def sample_points(
        self, symbols: Iterable[sp.Symbol], count: int, include_extremes: bool = False
    ) -> list[dict[sp.Symbol, float]]:
        """Return up to `count` deterministic admissible points. The values of the reference point take precedence."""
        symbols = sort_symbols(symbols)
        columns, size = self._state.sampler.get_sample(symbols, include_extremes)
        if not size:
            columns, size = self._state.sampler.get_sample(symbols, not include_extremes)
        points = [extract_point(columns, index) for index in range(min(size, count))]
        if self.reference_point:
            for point in points:
                point.update((symbol, float(value)) for symbol, value in self.reference_point.point.items())
        return points

    def sample_columns(self, symbols: Iterable[sp.Symbol], include_extremes: bool = False) -> Columns:
        """Return an array of admissible values for each of `symbols`, and for each constrained symbol."""
        columns, _ = self._state.sampler.get_sample(symbols, include_extremes)
        return dict(columns)

    def estimate_sign(self, expr: Expr) -> int:
        """Return the common sign of `expr` at sampled points, or 0. It is not proved: use it for formatting only."""
        if len(signs := self._state.prover.infer_structural_signs(expr)) == 1:
            return min(signs)
        if has_integral_or_sum(expr) or find_nodes(expr, (sp.Derivative, sp.Subs)):
            return 0
        # The normal law is substituted for an unspecified one: Φ for F, and φ for f.
        calls = find_nodes(expr, AppliedUndef)
        expr = expr.xreplace({call: (Phi if call.name.isupper() else phi)(call.args[0]) for call in calls})
        if find_nodes(expr, sp.hyper):
            points = self.sample_points(get_free_symbols(expr), HYPERGEOMETRIC_SIGN_POINT_COUNT)
            sampled_signs = {evaluate_sign(expr, point) or 0 for point in points}
            return sampled_signs.pop() if len(sampled_signs) == 1 else 0
        results = evaluate_columns(expr, self.sample_columns(get_free_symbols(expr))).real
        return int((results > 0).any()) - int((results < 0).any())

    def is_equal(self, a: Expr, b: Expr) -> bool:
        """Return whether `a - b` has the normal form zero. A sampled point rejects most unequal pairs sooner."""
        difference = a - b
        if not has_integral_or_sum(difference):
            with suppress(NoNumericValueError):
                points = self.sample_points(get_free_symbols(difference), 1)
                if any(evaluate_sign(difference, point) for point in points):
                    return False
        return self.normalizer.is_zero(difference)

    def is_identically_zero(self, expr: Expr) -> bool:
        """Return whether `expr` is zero: by its normal form, or else to at least 25 digits at sampled points."""
        if self.normalizer.is_zero(expr):
            return True
        if all(node.is_Atom or is_arithmetic_operation(node) for node in list_subexpressions(expr)):
            return False  # the normal form decides rational functions
        symbols = get_free_symbols(expr)
        point_count = QUADRATURE_ZERO_TEST_POINT_COUNT if has_integral_or_sum(expr) else ZERO_TEST_POINT_COUNT
        try:
            points = self.sample_points(symbols, point_count if symbols else 1)
            return bool(points) and all(
                evaluate_precisely(expr, point, ZERO_TEST_DIGITS, ZERO_TEST_CANCELLATION_BITS) == 0 for point in points
            )
        except NoNumericValueError:
            return False


def _has_infinite_operand(expr: Expr) -> bool:
    """Return whether `expr` contains an infinity that is not a limit of an integral or sum."""
    return is_undefined(expr) if has_integral_or_sum(expr) else expr.has(sp.oo, -sp.oo)
