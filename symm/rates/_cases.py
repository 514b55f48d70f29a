"""Case analysis over the constants, for large n and small δ."""

from collections.abc import Callable
from functools import partial

from sympy import Expr

from symm._algebra.case_analysis import split_regular_cases
from symm._algebra.display_form import name_bound_variables, to_display_form
from symm._algebra.facts import AssumptionRequired, Facts, SignUndecided
from symm._algebra.regions import to_piecewise
from symm._core.case_tree import CaseTree
from symm._core.traversal import get_free_symbols
from symm.rates._orders import AT_INFINITY, AT_ZERO, delta, find_leading_term, n
from symm.rates._powers import group_by_exponent

type Quantities = dict[str, Expr | None]  # by attribute name; None for a quantity without a closed form


def solve_asymptotic_cases(compute_quantities: Callable[[Facts], Quantities], facts: Facts) -> tuple[Quantities, Facts]:
    """Call `compute_quantities` in each case of the constants, for large n and small δ.

    Return each quantity as one piecewise expression, and `facts` with the conditions that all cases share.
    """
    tree = split_regular_cases(partial(_solve_case, compute_quantities), facts).require_leaves()
    common_conditions = [expr for expr in tree.leaves[0].region if all(expr in region for region, _ in tree)]
    facts = facts.with_facts(*common_conditions)
    tree = tree.remove_conditions(common_conditions)
    return {name: _join_cases(tree, name, facts) for name in tree.values[0]}, facts


def _solve_case(compute_quantities: Callable[[Facts], Quantities], facts: Facts) -> Quantities:
    """Return the quantities in display form. An undecided expression in δ or n is assumed to have its limiting sign."""
    try:
        return {
            name: None if value is None else group_by_exponent(to_display_form(value, facts))
            for name, value in compute_quantities(facts).items()
        }
    except SignUndecided as signal:
        for symbol, endpoint in ((delta, AT_ZERO), (n, AT_INFINITY)):
            if symbol in get_free_symbols(signal.expr):
                sign = facts.decide_sign(find_leading_term(signal.expr, facts, symbol, endpoint).coefficient)
                raise AssumptionRequired(sign * signal.expr, "n is large") from None
        raise


def _join_cases(tree: CaseTree[Quantities], name: str, facts: Facts) -> Expr | None:
    """Return the quantity `name` as one expression, or None if some case has no value for it."""
    value_tree = tree.map_values(lambda quantities: quantities[name])
    if any(value is None for value in value_tree.values):
        return None
    return name_bound_variables(to_piecewise(value_tree, facts, not tree.exclusions))
