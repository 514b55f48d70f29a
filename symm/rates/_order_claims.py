"""Verdicts on claims that hold only up to a constant factor."""

import re
from collections.abc import Set

import sympy as sp
from sympy import Expr

from symm._algebra.case_analysis import split_regular_cases
from symm._algebra.facts import Facts
from symm._algebra.signs import NONZERO
from symm._checking.verdict import Verdict
from symm._core.branch import to_branch_form
from symm._core.traversal import get_free_symbols, sort_symbols
from symm.rates._orders import AT_INFINITY, AT_ZERO, compute_growth_sign, find_leading_term
from symm.rates._powers import combine_like_terms, find_exponent_symbols

# O, Θ or their LaTeX spellings, with an optional subscript p, before an opening bracket
_LANDAU_SYMBOL_PATTERN = re.compile(
    r"(?<![\w\\])(\\mathcal\s*\{?O\}?|\\?Theta|[OΘ])(_\{?[pP]\}?|[pPₚ])?(?=\s*(\\\w+|\\!)*\()"
)
_GENERIC_CONSTANT_PATTERN = re.compile(r"[cCK]_?\d?")


def strip_landau_symbols(source: str) -> str:
    """Return `source` with each `O(…)`, `O_p(…)` or `Θ(…)` reduced to its bracket."""
    return _LANDAU_SYMBOL_PATTERN.sub("", source)


def find_generic_constants(claim: Expr, problem_symbols: Set[sp.Symbol]) -> list[sp.Symbol]:
    """Return the symbols of `claim`, such as C or c1, that denote an unspecified constant factor."""
    new_symbols = claim.free_symbols - problem_symbols
    return [symbol for symbol in new_symbols if _GENERIC_CONSTANT_PATTERN.fullmatch(symbol.name)]


def check_order_claim(claim: Expr, truth: Expr, facts: Facts) -> Verdict:
    """Return the verdict on whether `claim` is `truth` times a positive constant, to leading order as n → ∞.

    The constant may depend on a symbol in an exponent, or on a symbol that `claim` omits.
    """
    unsigned_symbols = [s for s in sort_symbols(get_free_symbols(claim)) if facts.infer_signs(s) >= NONZERO]
    unbounded_ratios: list[Expr] = []

    def record_unbounded_ratio(case_facts: Facts) -> None:
        ratio = case_facts.resolve_branches(to_branch_form(claim)) / case_facts.resolve_branches(to_branch_form(truth))
        if not _has_constant_order(ratio, claim, truth, case_facts):
            unbounded_ratios.append(combine_like_terms(ratio, case_facts))

    split_regular_cases(record_unbounded_ratio, facts.with_facts(*unsigned_symbols))
    if unbounded_ratios:
        remarks = ("Its ratio to the truth is ", unbounded_ratios[0], ", which does not stay between two constants.")
        return Verdict("incorrect", claim, remarks=remarks)
    return Verdict("correct", claim, proved=True, remarks=("It was proved equal to the truth up to a constant.",))


def _has_constant_order(ratio: Expr, claim: Expr, truth: Expr, facts: Facts) -> bool:
    """Return whether `ratio` has a positive limit that neither grows nor decays in a symbol of `claim`."""
    leading_term = find_leading_term(ratio, facts)
    coefficient = combine_like_terms(leading_term.coefficient, facts)
    exponent_symbols = find_exponent_symbols(claim) | find_exponent_symbols(truth)
    mismatched_symbols = [
        symbol
        for symbol in (get_free_symbols(coefficient) & get_free_symbols(claim)) - exponent_symbols
        if any(compute_growth_sign(coefficient, facts, symbol, endpoint) for endpoint in (AT_INFINITY, AT_ZERO))
    ]
    return not leading_term.exponents and not mismatched_symbols and facts.decide_sign(coefficient) > 0
