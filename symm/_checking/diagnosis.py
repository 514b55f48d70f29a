"""The probable mistake behind an incorrect claim."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction

import sympy as sp
from sympy import Expr, S

from symm._algebra.facts import Fact
from symm._algebra.regions import to_display_condition
from symm._checking.comparison import DOUBLE_DIGIT_COUNT, ComparisonSettings
from symm._checking.comparison_points import Point, list_switches
from symm._checking.evaluation import Evaluation, is_close, is_finite_real
from symm._core.branch import Branch
from symm._core.traversal import find_nodes, get_free_symbols, sort_symbols
from symm._numerics.mpmath_eval import evaluate_precisely, evaluate_sign, get_mp_context
from symm._report.blocks import Part
from symm.errors import ConvergenceError

type Hint = tuple[Part, ...]

SAMPLE_SIZE_NAME = "n"
_TRUTH = sp.Dummy("truth")  # stands for the value of the truth in a hypothesis

# A hypothesis is tested on the first evaluations, and on a few later ones in which the claim is wrong.
_LEADING_EVALUATION_COUNT = 8
_LATER_MISMATCH_COUNT = 2
_SPECIAL_VALUE_POINT_COUNT = 4

# The digits to which a hypothesis must hold. With decimals, their rounding error decides, down to the minimum.
_HYPOTHESIS_DIGIT_COUNT = 10
_SPECIAL_VALUE_DIGIT_COUNT = 30
_MIN_DIGIT_COUNT = 2
_GUARD_DIGIT_COUNT = 10

_NEAR_MISS_FACTOR = 12  # times the rounding error

# A constant factor is recognised if it is a simple fraction times one of these constants.
_COMMON_CONSTANTS = (S.One, sp.pi, 1 / sp.pi, sp.sqrt(2), sp.sqrt(sp.pi), sp.sqrt(2 * sp.pi), sp.pi**2)
_MAX_FACTOR = 1e3
_MAX_NUMERATOR = 99
_MAX_DENOMINATOR = 48
_MAX_LOW_PRECISION_DENOMINATOR = 4  # with few digits, a larger denominator would match by chance
_MAX_LOW_PRECISION_DIGIT_COUNT = 5


def diagnose_mistake(
    evaluations: Sequence[Evaluation], settings: ComparisonSettings, related_quantities: Mapping[str, Expr]
) -> Hint:
    """Return the first hint that explains the `evaluations` of an incorrect claim, or an empty one.

    `related_quantities` maps a hint to a quantity that is often mistaken for the truth.
    """
    try:
        return next(_Diagnosis(evaluations, settings).iter_hints(related_quantities), ())
    except ConvergenceError:
        return ()


class _Diagnosis:
    """Numeric tests of hypotheses about how a claim differs from the truth."""

    def __init__(self, evaluations: Sequence[Evaluation], settings: ComparisonSettings) -> None:
        formulas = evaluations[0].formulas
        self._evaluations = evaluations
        self._facts = settings.facts
        self._claim = settings.substitute_decimals(formulas.claim)
        self._truth = formulas.truth
        self._symbols = sort_symbols(get_free_symbols(self._claim) | get_free_symbols(self._truth))
        self._is_sometimes_correct = any(evaluation.is_match for evaluation in evaluations)
        self._test_evaluations = _select_test_evaluations(evaluations)
        self._rounding_error = sum(
            float(decimal.half_step / decimal.value)
            for symbol, decimal in settings.decimals.items()
            if decimal.value and symbol in get_free_symbols(formulas.claim)
        )
        self._digit_count = _HYPOTHESIS_DIGIT_COUNT
        if self._rounding_error:
            self._digit_count = max(_MIN_DIGIT_COUNT, int(-get_mp_context().log10(self._rounding_error)))

    def iter_hints(self, related_quantities: Mapping[str, Expr]) -> Iterator[Hint]:
        """Yield the hints that apply, the most specific first."""
        for hint, hypothesis in self._iter_hypotheses(related_quantities):
            if self._is_claim_equal_to(hypothesis):
                yield (hint,)
        if self._is_near_miss():
            yield ("It is near, but the truth does not round to it.",)
        if (factor := self._find_constant_factor()) is not None:
            yield ("It is off by a constant factor: it is ", factor, " times the truth.")
        if (condition := self._find_special_value()) is not None:
            yield ("It is right only when ", condition, ".")
        if self._is_sometimes_correct and (hint_parts := self._diagnose_branches()):
            yield hint_parts

    def _iter_hypotheses(self, related_quantities: Mapping[str, Expr]) -> Iterator[tuple[str, Expr]]:
        """Yield a hint for each common mistake, with what the claim then equals."""
        yield "The sign is wrong.", -_TRUTH
        yield "It is the square root: the standard deviation for the variance.", sp.sqrt(_TRUTH)
        yield from related_quantities.items()
        yield (
            "It is the reciprocal: an efficiency taken the other way round, or the information for the variance.",
            1 / _TRUTH,
        )
        yield "It is the square: the variance for the standard deviation.", _TRUTH**2
        for n in (symbol for symbol in self._symbols if symbol.name == SAMPLE_SIZE_NAME):
            explanation = "" if n in get_free_symbols(self._truth) else ": the truth is for $√n$ times the error"
            for hypothesis in (_TRUTH / n, sp.sqrt(_TRUTH / n), _TRUTH / sp.sqrt(n)):
                yield f"It has a stray factor $1/n${explanation}.", hypothesis
            yield "It lacks a factor $1/n$.", _TRUTH * n

    def _is_claim_equal_to(self, hypothesis: Expr) -> bool:
        """Return whether the claim equals `hypothesis`, an expression in `_TRUTH` and the symbols."""
        for evaluation in self._test_evaluations:
            expr = evaluation.formulas.instantiation.instantiate_formula(hypothesis)
            point = evaluation.point | {_TRUTH: evaluation.truth_value}
            if not get_free_symbols(expr).issubset(point):
                return False
            if not is_close(evaluation.claim_value, evaluate_precisely(expr, point), self._digit_count):
                return False
        return bool(self._test_evaluations)

    def _is_near_miss(self) -> bool:
        """Return whether the error of the claim is everywhere a small multiple of the rounding of its decimals."""
        if not self._rounding_error or self._is_sometimes_correct:
            return False
        return all(
            is_close(evaluation.claim_value, evaluation.truth_value, 1)
            and abs(evaluation.claim_value / evaluation.truth_value - 1) < _NEAR_MISS_FACTOR * self._rounding_error
            for evaluation in self._test_evaluations
        )

    def _find_constant_factor(self) -> Expr | float | None:
        """Return the ratio of the claim to the truth if it is constant, in closed form if that is recognised."""
        if not self._test_evaluations:
            return None
        first = self._test_evaluations[0]
        ratio = first.claim_value / first.truth_value
        if first.is_match or not ratio:
            return None
        factor = _identify_constant(float(ratio), self._digit_count)
        if factor is not None and self._is_claim_equal_to(factor * _TRUTH):
            return factor
        has_several_points = len(self._test_evaluations) > 1  # at one point, every ratio is constant
        if has_several_points and self._is_claim_equal_to(sp.Float(str(ratio), DOUBLE_DIGIT_COUNT) * _TRUTH):
            return float(ratio)
        return None

    def _find_special_value(self) -> sp.Eq | None:
        """Return an admissible equation symbol = 1 or symbol = 0 under which the claim is correct, or None."""
        if self._is_sometimes_correct and find_nodes(self._claim - self._truth, Branch):
            return None  # the mistake is in a branch
        points = [
            evaluation.point
            for evaluation in self._evaluations[:_SPECIAL_VALUE_POINT_COUNT]
            if evaluation.formulas is self._evaluations[0].formulas
        ]
        for symbol, value in itertools.product(self._symbols, (S.One, S.Zero)):
            is_admissible = 0 in self._facts.infer_signs(symbol - value)
            if is_admissible and all(self._is_correct_at(point | {symbol: value}) for point in points):
                return sp.Eq(symbol, value, evaluate=False)
        return None

    def _is_correct_at(self, point: Point) -> bool:
        """Return whether the claim and the truth have the same nonzero value at `point`."""
        digit_count = self._digit_count if self._rounding_error else _SPECIAL_VALUE_DIGIT_COUNT
        claim_value = evaluate_precisely(self._claim, point, digit_count + _GUARD_DIGIT_COUNT)
        truth_value = evaluate_precisely(self._truth, point, digit_count + _GUARD_DIGIT_COUNT)
        return bool(truth_value) and is_close(claim_value, truth_value, digit_count)

    def _diagnose_branches(self) -> Hint:
        """Return a hint on the branch in which the claim is wrong, or an empty one if there are no branches."""
        switches = list_switches([self._claim, self._truth], self._evaluations[0].point)
        if not switches:
            return ()
        wrong_points = [evaluation.point for evaluation in self._evaluations if not evaluation.is_match]
        point_counts = {}  # for each side of a switch that contains all wrong points; the smallest is the most specific
        for switch in switches:
            signs = {evaluate_sign(switch, point) for point in wrong_points} - {0}
            if not signs:
                return ("It is wrong only on the border between two branches.",)
            if len(signs) == 1:
                (sign,) = signs
                point_counts[switch, sign] = sum(evaluate_sign(switch, e.point) == sign for e in self._evaluations)
        if not point_counts:
            return ("It is right on some branches, and wrong on another.",)
        switch, sign = min(point_counts, key=point_counts.__getitem__)
        return ("It is right on some branches, and wrong where ", to_display_condition(Fact(switch * sign)), ".")


def _select_test_evaluations(evaluations: Sequence[Evaluation]) -> list[Evaluation]:
    """Return a few of `evaluations` in which the ratio of the claim to the truth is defined."""
    later_mismatches = [evaluation for evaluation in evaluations[_LEADING_EVALUATION_COUNT:] if not evaluation.is_match]
    candidates = [*evaluations[:_LEADING_EVALUATION_COUNT], *later_mismatches[:_LATER_MISMATCH_COUNT]]
    return [
        evaluation for evaluation in candidates if evaluation.truth_value and is_finite_real(evaluation.claim_value)
    ]


def _identify_constant(number: float, digit_count: int) -> Expr | None:
    """Return a simple closed form that agrees with `number` to `digit_count` digits, or None."""
    if not 1 / _MAX_FACTOR < abs(number) < _MAX_FACTOR:
        return None
    has_low_precision = digit_count <= _MAX_LOW_PRECISION_DIGIT_COUNT
    max_denominator = _MAX_LOW_PRECISION_DENOMINATOR if has_low_precision else _MAX_DENOMINATOR
    for constant in _COMMON_CONSTANTS:
        fraction = Fraction(number / float(constant)).limit_denominator(max_denominator)
        relative_error = abs(fraction * float(constant) / number - 1)
        if abs(fraction.numerator) <= _MAX_NUMERATOR and relative_error < 10.0**-digit_count:
            return sp.Rational(fraction.numerator, fraction.denominator) * constant
    return None
