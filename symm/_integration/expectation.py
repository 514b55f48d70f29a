"""An expectation as one expression over all cases of the constants."""

from collections.abc import Callable
from functools import partial
from typing import Any

import sympy as sp
from sympy import Expr

from symm._algebra.case_analysis import split_regular_cases
from symm._algebra.display_form import to_display_form
from symm._algebra.elimination import solve_by_elimination
from symm._algebra.facts import Facts, substitute_facts
from symm._algebra.normal_form import is_undefined
from symm._algebra.poles import find_removable_poles
from symm._algebra.regions import join_region_groups
from symm._algebra.signs import NONNEGATIVE, POSITIVE
from symm._algebra.simplify import simplify_expression
from symm._core.traversal import get_free_symbols
from symm._distributions.model import Model
from symm._integration.engine import ExpectationEngine
from symm._integration.interval import DivergentIntegral
from symm._integration.sympy_fallback import integrate_with_sympy
from symm.errors import IrregularError

type PiecewiseRows = list[tuple[Expr, Any]]  # pairs of a value and its condition


def compute_expectation(expr: Expr, model: Model, facts: Facts) -> Expr:
    """Return the expectation of `expr` under `model` in display form. It is nan where it does not exist."""
    return evaluate_by_cases(
        lambda case_facts: ExpectationEngine(model, case_facts).compute_mean(expr),
        facts,
        partial(_evaluate_on_zero_set, expr, model, facts),
    )


def evaluate_by_cases(
    compute: Callable[[Facts], Expr],
    facts: Facts,
    evaluate_on_zero_set: Callable[[Expr], PiecewiseRows] = lambda _: [],
) -> Expr:
    """Return one simplified expression for all cases of `compute`, which computes expectations.

    `evaluate_on_zero_set` gives the rows for the set where an expression is zero. It is called for each removable
    pole, and for each boundary between two cases if the cases do not cover all constants.
    """
    tree = split_regular_cases(partial(_evaluate_case, compute), facts).require_leaves()
    poles = dict.fromkeys(pole for value in tree.values for pole in find_removable_poles(value, facts))
    pole_rows = [row for pole in poles for row in evaluate_on_zero_set(pole)]
    conditions = dict.fromkeys(expr for region, _ in (*tree.leaves, *tree.exclusions) for expr in region)
    is_exhaustive = not tree.exclusions and all(-expr in conditions for expr in conditions)
    if is_exhaustive:
        return join_region_groups(tree.group_regions(facts.is_equal), NONNEGATIVE, facts, True, pole_rows)
    # The regions are open, but the expectation may also exist on a boundary between two of them.
    boundaries = [expr for expr in conditions if -expr in conditions and not expr.could_extract_minus_sign()]
    boundary_rows = [row for boundary in boundaries for row in evaluate_on_zero_set(boundary)]
    return join_region_groups(tree.group_regions(facts.is_equal), POSITIVE, facts, False, boundary_rows + pole_rows)


def _evaluate_case(compute: Callable[[Facts], Expr], facts: Facts) -> Expr:
    """Return the result of `compute` in display form. Raise `IrregularError` if an integral diverges."""
    try:
        value = compute(facts)
    except DivergentIntegral as signal:
        location = "in a tail" if signal.endpoint.is_infinite else "near a pole"
        raise IrregularError(
            "infinite-variance", f"The expectation does not exist: the integral diverges {location}."
        ) from None
    value = value.xreplace(integrate_with_sympy([value], facts))
    return to_display_form(simplify_expression(value, facts), facts)


def _evaluate_on_zero_set(expr: Expr, model: Model, facts: Facts, constraint: Expr) -> PiecewiseRows:
    """Return the expectation of `expr` at each explicit solution of `constraint = 0` at which it exists."""
    rows = []
    for solution in solve_by_elimination([constraint], sorted(get_free_symbols(constraint), key=str), facts):
        values = solution.values
        if not values or solution.remaining_equations:
            continue
        solution_facts = Facts(substitute_facts(facts.facts, values), facts.integers)
        if not solution_facts.is_consistent:
            continue
        try:
            mean = compute_expectation(expr.xreplace(values), model.substitute_symbols(values), solution_facts)
        except IrregularError:
            continue
        if not is_undefined(mean):
            symbol, root = next(iter(values.items()))
            rows.append((mean, sp.Eq(symbol, root, evaluate=False)))
    return rows
