"""Comparison of a scalar claim with the truth: by algebra, then at sampled points, then up to rounding."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import sympy as sp
from sympy import Expr

from symm._algebra.case_analysis import is_zero_almost_everywhere
from symm._algebra.facts import Facts
from symm._checking.comparison_points import iter_comparison_points
from symm._checking.evaluation import Evaluation, FormulaPair, is_finite_real
from symm._checking.instantiation import Instantiation, iter_generic_instantiations
from symm._checking.rounding import is_correct_up_to_rounding
from symm._checking.verdict import Verdict
from symm._core.branch import Branch, to_branch_form
from symm._core.traversal import find_nodes, get_free_symbols, sort_symbols
from symm._notation.primaries import Decimals
from symm._numerics.mpmath_eval import Number, evaluate_precisely, get_mp_context
from symm._report.blocks import Part, join_with_commas, remove_math_delimiters
from symm.errors import ConvergenceError

DOUBLE_DIGIT_COUNT = 15  # the digits that a double always holds
_GUARD_DIGIT_COUNT = 3  # computed beyond the digits that are compared

# A counterexample shows this many digits, and more if the relative error is below the threshold.
_DISPLAY_DIGIT_COUNT = 6
_SMALL_RELATIVE_ERROR = 1e-3


@dataclass(frozen=True)
class ComparisonSettings:
    """The context in which a claim is compared with the truth.

    Attributes
    ----------
    facts
        The assumptions under which the claim must hold.
    list_instantiations
        Returns examples of the unspecified functions. If it returns none, generic examples are used.
    kink_symbols
        The symbols at whose kinks the claim must hold too, although these are null sets. None means all symbols.
    simplify_difference
        Simplifies claim − truth with what is known about an unspecified law or an implicit θ₀.
    decimals
        The decimals of the claim that may have been rounded, by the symbol that stands for each.
    """

    facts: Facts
    list_instantiations: Callable[[], Sequence[Instantiation]] = list
    kink_symbols: Sequence[sp.Symbol] | None = None
    simplify_difference: Callable[[Expr], Expr] | None = None
    decimals: Decimals = field(default_factory=dict)

    def substitute_decimals(self, claim: Any) -> Any:
        """Return `claim` with the exact rational value of each of its decimals."""
        return claim.xreplace({symbol: decimal.value for symbol, decimal in self.decimals.items()})


def compare_scalars(claim: Expr, truth: Expr, settings: ComparisonSettings) -> tuple[Verdict, list[Evaluation]]:
    """Return the verdict on `claim`, without a hint, and the evaluations that were made for it."""
    exact_claim = settings.substitute_decimals(claim)
    proof = Verdict("correct", proved=True, remarks=("It was proved equal to the truth.",))
    if exact_claim == truth:
        return proof, []
    difference = to_branch_form(exact_claim) - to_branch_form(truth)
    simplified = settings.simplify_difference(difference) if settings.simplify_difference else difference
    is_proved = is_zero_almost_everywhere(simplified, settings.facts)
    # The proof does not cover the kinks, so these are evaluated where they count.
    if is_proved and (settings.kink_symbols == [] or not find_nodes(difference, Branch)):
        return proof, []
    try:
        evaluations = list(_iter_evaluations(claim, truth, settings))
    except ConvergenceError as error:
        remark = f"Algebra did not settle it. {remove_math_delimiters(str(error))}"
        return proof if is_proved else Verdict("undecided", remarks=(remark,)), []
    if is_proved and all(evaluation.is_match for evaluation in evaluations):
        return proof, evaluations
    return _decide_numerically(claim, truth, evaluations, settings), evaluations


def _iter_evaluations(claim: Expr, truth: Expr, settings: ComparisonSettings) -> Iterator[Evaluation]:
    """Yield the values of `claim` and `truth` at admissible points where `truth` is real."""
    facts = settings.facts.facts
    generic_instantiations = iter_generic_instantiations([claim, truth, *(fact.expr for fact in facts)])
    for instantiation in settings.list_instantiations() or generic_instantiations:
        instantiate = instantiation.instantiate_formula
        formulas = FormulaPair(instantiate(claim), instantiate(truth), instantiation)
        concrete_facts = Facts([fact._replace(expr=instantiate(fact.expr)) for fact in facts], settings.facts.integers)
        exact_claim = settings.substitute_decimals(formulas.claim)
        digit_count = formulas.digit_count + _GUARD_DIGIT_COUNT
        for point in iter_comparison_points([exact_claim, formulas.truth], concrete_facts, settings.kink_symbols):
            truth_value = evaluate_precisely(formulas.truth, point, digit_count)
            if not get_mp_context().isnan(truth_value) and not truth_value.imag:
                yield Evaluation(formulas, point, evaluate_precisely(exact_claim, point, digit_count), truth_value)


def _decide_numerically(
    claim: Expr, truth: Expr, evaluations: Sequence[Evaluation], settings: ComparisonSettings
) -> Verdict:
    if not evaluations:
        return Verdict("undecided", remarks=("Algebra did not settle it, and no admissible point was found to try.",))
    mismatch = next((evaluation for evaluation in evaluations if not evaluation.is_match), None)
    if mismatch is None:
        digit_count = evaluations[0].formulas.digit_count
        extent = f" at {len(evaluations)} points" if len(evaluations) > 1 else ""
        remark = f"It was not proved, but confirmed numerically to {digit_count} digits{extent}."
        return Verdict("correct", remarks=(remark,))
    if is_correct_up_to_rounding(evaluations, settings.decimals):
        return Verdict("correct", rounded=True, remarks=("It is right to the digits given: the truth rounds to it.",))
    return _report_counterexample(mismatch, sort_symbols(get_free_symbols(claim) | get_free_symbols(truth)))


def _report_counterexample(mismatch: Evaluation, symbols: Sequence[sp.Symbol]) -> Verdict:
    """Return the verdict "incorrect", with the values of `symbols` and of both formulas in `mismatch`."""
    point = {symbol: mismatch.point[symbol] for symbol in symbols if symbol in mismatch.point}
    relative_error = abs(mismatch.compute_relative_error(mismatch.claim_value))
    digit_count = _DISPLAY_DIGIT_COUNT
    if 0 < relative_error < _SMALL_RELATIVE_ERROR:
        digit_count += int(-get_mp_context().log10(relative_error))
    coordinates = [sp.Eq(symbol, _to_display_coordinate(value), evaluate=False) for symbol, value in point.items()]
    subject = ["At ", *join_with_commas(coordinates), ", the claim is "] if point else ["The claim is "]
    description = mismatch.formulas.instantiation.description
    remarks = (
        *subject,
        _to_display_value(mismatch.claim_value, digit_count),
        " and the truth is ",
        _to_display_value(mismatch.truth_value, digit_count),
        f", with {description}." if description else ".",
    )
    return Verdict("incorrect", point=point, remarks=remarks)


def _to_display_coordinate(value: sp.Rational) -> Expr:
    if value.is_Integer:
        return value
    is_long = value.q > 10**DOUBLE_DIGIT_COUNT
    return sp.Float(value, DOUBLE_DIGIT_COUNT + 2 if is_long else DOUBLE_DIGIT_COUNT)


def _to_display_value(value: Number, digit_count: int) -> Part:
    if not is_finite_real(value):
        return "not a finite real number"
    return sp.Float(get_mp_context().nstr(value.real, digit_count), max(digit_count, DOUBLE_DIGIT_COUNT))
