"""Repetition of a computation under each sign, or each assumption, that it depends on."""

from collections.abc import Callable, Iterable

import sympy as sp
from sympy import Expr

from symm._algebra.facts import AssumptionRequired, Facts, SignUndecided
from symm._algebra.roots import simplify_sign_condition
from symm._algebra.signs import NONZERO
from symm._core.case_tree import CaseTree, Leaf, Region
from symm._core.traversal import get_free_symbols, has_any_symbol, sort_symbols
from symm.errors import IrregularError, SymmError

MAX_CASE_COUNT = 32


class TooManyCasesError(SymmError):
    """Raised when a computation splits into more than `MAX_CASE_COUNT` cases."""


def split_cases[T](
    compute: Callable[[Facts], T], facts: Facts, symbols: Iterable[sp.Symbol] | None = None
) -> CaseTree[T]:
    """Call `compute` under both signs of each expression for which it raises `SignUndecided`.

    If `symbols` is given, a signal whose expression has none of them propagates to the caller.
    """
    leaves = []
    pending_regions: list[Region] = [()]
    while pending_regions:
        region = pending_regions.pop()
        try:
            leaves.append(Leaf(region, compute(facts.with_facts(*region))))
        except SignUndecided as signal:
            if symbols is not None and not has_any_symbol(signal.expr, symbols):
                raise
            if len(leaves) + len(pending_regions) >= MAX_CASE_COUNT or {signal.expr, -signal.expr} & set(region):
                raise TooManyCasesError(
                    f"The result splits into more than {MAX_CASE_COUNT} cases by the order of the constants. "
                    "State their order in `assume`, or give them values."
                ) from None
            pending_regions += [(*region, -signal.expr), (*region, signal.expr)]
    return CaseTree(tuple(leaves))


def collect_assumptions[T](
    compute: Callable[[Facts], T], facts: Facts, symbols: Iterable[sp.Symbol] | None = None
) -> tuple[list[Expr], T]:
    """Return the expressions that `compute` requires to be positive, and its result under those assumptions.

    If `symbols` is given, an `AssumptionRequired` whose expression has none of them propagates to the caller.
    """
    assumptions: list[Expr] = []
    while True:
        try:
            return assumptions, compute(facts.with_facts(*assumptions))
        except AssumptionRequired as signal:
            if signal.expr in assumptions or (symbols is not None and not has_any_symbol(signal.expr, symbols)):
                raise
            assumptions.append(signal.expr)


def split_regular_cases[T](compute: Callable[[Facts], T], facts: Facts) -> CaseTree[T]:
    """Split like `split_cases`, add required assumptions to each region, and exclude those that are irregular."""

    def try_compute(case_facts: Facts) -> T | IrregularError:
        try:
            return compute(case_facts)
        except IrregularError as error:
            return error

    leaves: list[Leaf[T]] = []
    exclusions: list[Leaf[IrregularError]] = []
    for region, (assumptions, result) in split_cases(lambda known: collect_assumptions(try_compute, known), facts):
        simplified_region = _simplify_region((*region, *assumptions), facts.with_reference_point(None))
        if isinstance(result, IrregularError):
            exclusions.append(Leaf(simplified_region, result))
        else:
            leaves.append(Leaf(simplified_region, result))
    return CaseTree(tuple(leaves), tuple(exclusions))


def _simplify_region(region: Region, facts: Facts) -> Region:
    return tuple(simplify_sign_condition(expr, facts.with_facts(*region[:i])) for i, expr in enumerate(region))


def assume_positive_constants[T](
    compute: Callable[[Facts], T], facts: Facts, constants: Iterable[sp.Symbol]
) -> tuple[Facts, T]:
    """Assume that each of `constants` is positive if `compute` needs its sign. Return the facts and the result."""
    while True:
        try:
            return facts, compute(facts)
        except SignUndecided as signal:
            candidates = sort_symbols(get_free_symbols(signal.expr).intersection(constants))
            if (symbol := next((s for s in candidates if facts.infer_signs(s) >= NONZERO), None)) is None:
                raise
            facts = facts.with_facts(symbol)


def is_zero_almost_everywhere(expr: Expr, facts: Facts) -> bool:
    """Return whether the normal form of each branch of `expr` is zero. The borders of branches are ignored."""
    try:
        return all(split_cases(lambda known: known.normalizer.is_zero(known.resolve_branches(expr)), facts).values)
    except TooManyCasesError:
        return False
