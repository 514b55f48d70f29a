"""The verdict on a scalar or matrix claim, with a diagnosis if it is incorrect."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import sympy as sp
from sympy import Expr

from symm._checking.comparison import DOUBLE_DIGIT_COUNT, ComparisonSettings, compare_scalars
from symm._checking.diagnosis import SAMPLE_SIZE_NAME, Hint, diagnose_mistake
from symm._checking.matrix_claims import describe_shape, list_leading_minors, pair_entries
from symm._checking.verdict import Verdict
from symm._core.traversal import get_free_symbols


def check_claim(
    claim: Any, truth: Any, settings: ComparisonSettings, related_quantities: Mapping[str, Expr] = frozendict()
) -> Verdict:
    """Return the verdict on `claim`, which must equal `truth` in every entry.

    `related_quantities` maps a hint to a scalar that is often mistaken for `truth`.
    """
    if minors := [minor for matrix in _list_square_matrices(truth) for minor in list_leading_minors(matrix)]:
        settings = replace(settings, facts=settings.facts.with_facts(*minors))
    verdict = _check_entries(claim, truth, settings, related_quantities)
    if not verdict.rounded:
        return replace(verdict, reading=settings.substitute_decimals(claim))
    # The name of a decimal's symbol is the decimal as it was typed.
    floats = {s: sp.Float(s.name, max(DOUBLE_DIGIT_COUNT, len(s.name))) for s in settings.decimals}
    return replace(verdict, reading=claim.xreplace(floats))


def _list_square_matrices(expr: Any) -> list[sp.MatrixSymbol]:
    return [matrix for matrix in expr.atoms(sp.MatrixSymbol) if matrix.is_square]


def _check_entries(
    claim: Any, truth: Any, settings: ComparisonSettings, related_quantities: Mapping[str, Expr]
) -> Verdict:
    """Return the verdict on the first incorrect entry, or else the weakest of the verdicts on the entries."""
    entries = pair_entries(claim, truth)
    if entries is None:
        remark = f"The claim is {describe_shape(claim)}, but the truth is {describe_shape(truth)}."
        return Verdict("incorrect", remarks=(remark,))
    verdicts = []
    for entry in entries:
        verdict, evaluations = compare_scalars(entry.claim, entry.truth, settings)
        if verdict.status == "incorrect":
            hint = diagnose_mistake(evaluations, settings, related_quantities)
            prefix = [f"Entry {entry.position} is wrong. "] if entry.position else []
            return replace(
                verdict,
                hints=hint or _diagnose_extra_symbol(claim, truth, settings),
                remarks=(*prefix, *verdict.remarks),
            )
        verdicts.append(verdict)
    weakest = min(verdicts, key=lambda verdict: (verdict.status == "correct", not verdict.rounded, verdict.proved))
    if weakest.proved and truth.atoms(sp.MatrixSymbol):
        return replace(weakest, proved=False, remarks=("It was proved for the dimension 2.",))
    return weakest


def _diagnose_extra_symbol(claim: Any, truth: Any, settings: ComparisonSettings) -> Hint:
    """Return a hint on the first symbol of `claim` that `truth` lacks, unless an assumption mentions it."""
    dimensions = (matrix.rows for matrix in _list_square_matrices(truth))
    extra_symbols = claim.free_symbols - {*truth.free_symbols, *settings.decimals, *dimensions}
    name = min((symbol.name for symbol in extra_symbols if symbol.name != SAMPLE_SIZE_NAME), default=None)
    assumed_names = {symbol.name for fact in settings.facts.facts for symbol in get_free_symbols(fact.expr)}
    if name is None or name in assumed_names:
        return ()
    return ("The claim uses ", sp.Symbol(name), ", which the truth does not.")
