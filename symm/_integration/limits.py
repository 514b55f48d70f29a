"""One-sided limits of piecewise expressions."""

import sympy as sp
from sympy import Expr

from symm._algebra.facts import Facts
from symm._algebra.kink_splitting import evaluate_one_sided, select_one_sided_formula
from symm._algebra.normal_form import is_undefined
from symm._integration.tails import GrowthOrderUnknown, compute_limit


def compute_one_sided_limit(expr: Expr, x: sp.Symbol, point: Expr, direction: int, facts: Facts) -> Expr:
    """Return the limit of `expr` as `x` tends to `point` from above (`direction` 1) or from below (−1).

    If the order of growth at `point` is unknown, return the undefined value that substitution gives.
    """
    value = evaluate_one_sided(expr, x, point, direction, facts)
    if not is_undefined(value):
        return value
    try:
        return compute_limit(select_one_sided_formula(expr, x, point, direction, facts), x, point, direction, facts)
    except GrowthOrderUnknown:
        return value


def compute_extended_limit(expr: Expr, x: sp.Symbol, point: Expr, direction: int, facts: Facts) -> Expr:
    """Return the limit like `compute_one_sided_limit`, but allow `point` and `expr` to be infinite."""
    if expr is sp.oo:
        return expr
    if point.is_infinite:
        return compute_limit(expr, x, point, direction, facts)
    return compute_one_sided_limit(expr, x, point, direction, facts)
