"""`balance`: the tuning value that minimises the sum of a bias and a variance."""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import sympy as sp
from sympy import Expr, S

from symm._algebra.facts import Facts, substitute_facts
from symm._algebra.kink_splitting import BreakpointUnsolved, Piece, compare_points
from symm._asymptotics.extrema import find_infimum, find_symbol_range
from symm._core.branch import to_branch_form
from symm._core.context import run_in_context
from symm._core.traversal import create_internal_symbol, get_free_symbols, sort_symbols, substitute_symbols
from symm._integration.tails import GrowthOrderUnknown
from symm._notation.reader import Reader
from symm._report.blocks import Block, Paragraph
from symm._report.formulas import build_formula
from symm.errors import IrregularError, ModelError
from symm.rates._cases import Quantities, solve_asymptotic_cases
from symm.rates._input import read_expressions
from symm.rates._orders import (
    AT_INFINITY,
    AT_ZERO,
    compute_growth_sign,
    compute_order,
    find_dominant_index,
    n,
    solve_unit_ratio,
)
from symm.rates._powers import combine_like_terms
from symm.rates._results import RateResult, build_rate_blocks

TUNING = create_internal_symbol("tuning")


class _Point(NamedTuple):
    """A tuning value, and the value of the objective there."""

    argument: Expr
    value: Expr


@run_in_context
def balance(expr: Any, over: Any, *, assume: Any = ()) -> RateResult:
    """Minimise an error bound over a positive tuning value.

    Parameters
    ----------
    expr : str or sympy.Expr
        The bound, as a function of the tuning value and the sample size ``n``.
    over : str or sympy.Symbol
        The name of the tuning value.
    assume : str, condition or sequence of these, optional
        Inequalities on the constants, and bounds on the tuning value.

    Returns
    -------
    RateResult
        The minimiser `argument`, the minimum `value`, and its `rate`, `exponent` and `log_exponent`. If the minimum
        has no closed form, `exact` is False, and `argument` and `value` hold up to constants.

    Raises
    ------
    ModelError
        If `over` is not one symbol of `expr`, or neither the minimum nor its order can be derived.
    IrregularError
        If `expr` has no minimum.

    Examples
    --------
    >>> import symm
    >>> symm.rates.balance("h^4 + 1/(n*h)", "h").exponent
    4/5
    """
    reader = Reader()
    reader.declare_symbols(expr, over)
    tuning_symbols = reader.read_names(over)
    (user_expr,), user_facts = read_expressions([expr], assume, reader)
    symbols = sort_symbols(get_free_symbols(user_expr))
    if len(tuning_symbols) != 1 or tuning_symbols[0] not in symbols:
        raise ModelError(f"`over` must be one of the symbols {symbols} of `expr`, not {over!r}.")
    (user_symbol,) = tuning_symbols
    facts = substitute_facts(user_facts.facts, {user_symbol: TUNING})
    is_exact = True

    def compute_quantities(case_facts: Facts) -> Quantities:
        nonlocal is_exact
        lower, upper, constant_facts = find_symbol_range(TUNING, Facts([*facts, *case_facts.facts]))
        objective = Piece(lower, upper, user_expr.xreplace({user_symbol: TUNING}))
        try:
            argument, value = _minimize_exactly(objective, constant_facts, user_symbol)
        except BreakpointUnsolved, GrowthOrderUnknown:
            minimum = _minimize_by_orders(objective, constant_facts)
            argument = compute_order(minimum.argument, constant_facts).rate
            value = compute_order(minimum.value, constant_facts).rate
            is_exact = False
        try:
            order = compute_order(value, constant_facts)
        except GrowthOrderUnknown:
            order = compute_order(_minimize_by_orders(objective, constant_facts).value, constant_facts)
        return {"argument": argument, "value": value, **order._asdict()}

    initial_facts = Facts(fact for fact in facts if TUNING not in get_free_symbols(fact.expr))
    quantities, common_facts = solve_asymptotic_cases(compute_quantities, initial_facts)
    return RateResult(
        quantities,
        user_facts.with_facts(*common_facts.facts),
        _build_blocks(user_expr, user_symbol, quantities, is_exact),
        reader.user_symbols,
        () if is_exact else ("argument", "value"),
    )


def _minimize_exactly(objective: Piece, facts: Facts, user_symbol: sp.Symbol) -> _Point:
    """Return the minimum of `objective` in closed form. `user_symbol` names the tuning value in the error message."""
    argument, value = find_infimum(objective._replace(expr=to_branch_form(objective.expr)), TUNING, facts)
    is_endpoint = argument in (objective.lower, objective.upper)
    if (is_endpoint and argument in (S.Zero, S.Infinity, S.NegativeInfinity)) or value is S.NegativeInfinity:
        raise IrregularError(
            "no-unique-minimum",
            f"`expr` has no minimum: it keeps falling as {user_symbol} → {argument}. "
            f"Add a term that grows there, or state bounds on {user_symbol} in `assume`.",
        )
    return _Point(combine_like_terms(argument, facts), combine_like_terms(value, facts))


def _minimize_by_orders(objective: Piece, facts: Facts) -> _Point:
    """Return the minimum of `objective` up to constants.

    The minimum of the largest term is the largest value at which an increasing term crosses a decreasing one.
    """
    user_terms = _split_terms(objective.expr)
    terms = [to_branch_form(term) for term in user_terms]
    with suppress(GrowthOrderUnknown):
        crossings = list(_iter_crossings(terms, facts))
        if crossings and not any(term.could_extract_minus_sign() for term in user_terms):
            argument, value = crossings[find_dominant_index([crossing.value for crossing in crossings], facts)]
            if compare_points(argument, objective.lower, facts) > 0 > compare_points(argument, objective.upper, facts):
                values = [value, *(term for term in terms if TUNING not in get_free_symbols(term))]
                return _Point(argument, values[find_dominant_index(values, facts)])
    raise ModelError(
        "The minimum of `expr` has no closed form, and its order was not found. Write `expr` as a sum of positive "
        "terms, each a function of n times powers, logarithms or exponentials of the tuning value."
    )


def _split_terms(expr: Expr) -> list[Expr]:
    """Return the operands of the nested sums and maxima in `expr`. A sum has the order of the maximum of its terms."""
    operands = expr.args if isinstance(expr, sp.Max) else sp.Add.make_args(sp.expand_mul(expr, deep=False))
    if len(operands) == 1:
        return [expr]
    return [term for operand in operands for term in _split_terms(operand)]


def _iter_crossings(terms: Sequence[Expr], facts: Facts) -> Iterator[_Point]:
    """Yield the order of each point at which an increasing term equals a decreasing one."""
    for first, second in itertools.combinations(terms, 2):
        endpoints = [end for end in (AT_INFINITY, AT_ZERO) if _has_opposite_growth(first, second, end, facts)]
        argument = solve_unit_ratio(first / second, TUNING, facts) if endpoints else None
        # A crossing counts if it has constant order, or tends to an endpoint where the terms have opposite growth.
        if argument is not None and compute_growth_sign(argument, facts) in (0, *endpoints):
            # `argument` is known only up to a constant, which would change the order of an exponential term.
            is_exponential = any(TUNING in get_free_symbols(node) for node in first.atoms(sp.exp))
            yield _Point(argument, substitute_symbols(second if is_exponential else first, {TUNING: argument}))


def _has_opposite_growth(first: Expr, second: Expr, endpoint: int, facts: Facts) -> bool:
    first_sign, second_sign = (compute_growth_sign(term, facts, TUNING, endpoint) for term in (first, second))
    return first_sign * second_sign < 0


def _build_blocks(expr: Expr, symbol: sp.Symbol, quantities: Quantities, is_exact: bool) -> list[Block]:
    sign = "=" if is_exact else "≍"
    blocks: list[Block] = [
        Paragraph("Balance", ["The minimum over ", symbol, " of"]),
        build_formula("$R$", expr),
        Paragraph("", ["lies at" if is_exact else "has no closed form. Up to constants, as $n → ∞$, it lies at"]),
        build_formula(symbol, quantities["argument"], sign=sign),
        build_formula("$min R$", quantities["value"], sign=sign),
    ]
    if is_exact and n in get_free_symbols(quantities["value"]):
        blocks += build_rate_blocks("$min R$", quantities["rate"])
    return blocks
