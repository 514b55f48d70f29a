"""The radius δₙ at which the signal, a power of δ, equals the local complexity of a class."""

from collections.abc import Sequence

import sympy as sp
from sympy import Expr

from symm._algebra.facts import Facts
from symm._algebra.roots import find_roots
from symm._core.traversal import has_any_symbol
from symm._report.blocks import Block
from symm._report.formulas import build_formula
from symm.errors import ModelError
from symm.rates._cases import Quantities
from symm.rates._orders import (
    AT_ZERO,
    compute_growth_sign,
    compute_order,
    delta,
    find_dominant_index,
    n,
    solve_unit_ratio,
)
from symm.rates._powers import collect_powers, combine_like_terms
from symm.rates._results import build_rate_blocks

RADIUS_DEPENDENT_NAMES = ("radius", "value")  # the quantities that are inexact if the radius has no closed form


def solve_exact_radius(signal: Expr, complexity: Expr, facts: Facts) -> Expr | None:
    """Return the unique positive δ with `signal` = `complexity`, or None if it has no elementary closed form."""
    if compute_growth_sign(complexity / signal, facts, delta, AT_ZERO) <= 0:
        return None
    roots = find_roots(1 - combine_like_terms(complexity / signal, facts), delta, facts) or ()
    positive_roots = [
        root.value for root in roots if all(facts.decide_sign(expr) > 0 for expr in (*root.conditions, root.value))
    ]
    if len(positive_roots) != 1 or positive_roots[0].has(sp.LambertW):
        return None
    return combine_like_terms(positive_roots[0], facts)


def solve_radius_order(signal: Expr, complexity_terms: Sequence[Expr], facts: Facts) -> Expr:
    """Return, up to a constant, the least δ beyond which `signal` exceeds each of `complexity_terms`."""
    radii = []
    for term in complexity_terms:
        ratio = collect_powers(term / signal, facts)
        is_constant = not has_any_symbol(ratio, (delta, n))
        if is_constant and facts.require_positive(1 - ratio, "the inequality has a solution"):
            continue
        exceeds_signal_near_zero = compute_growth_sign(ratio, facts, delta, AT_ZERO) > 0
        radius = solve_unit_ratio(ratio, delta, facts) if exceeds_signal_near_zero else None
        if radius is None:
            raise ModelError(
                f"There is no critical radius: the complexity term {term} does not cross {signal} from above."
            )
        radii.append(radius)
    return radii[find_dominant_index(radii, facts)]


def compute_radius_quantities(exact_radius: Expr | None, radius_order: Expr, power: Expr, facts: Facts) -> Quantities:
    """Return the radius δₙ, the value δₙ^`power`, and its order. Without `exact_radius`, both are rates."""
    order = compute_order(radius_order**power, facts)
    if exact_radius is None:
        return {"radius": compute_order(radius_order, facts).rate, "value": order.rate, **order._asdict()}
    return {"radius": exact_radius, "value": combine_like_terms(exact_radius**power, facts), **order._asdict()}


def build_value_blocks(label: str, quantities: Quantities, is_exact: bool) -> list[Block]:
    """Return the report of the value, if it is exact, and of its rate."""
    exact_blocks = [build_formula(label, quantities["value"])] if is_exact else []
    return [*exact_blocks, *build_rate_blocks(label, quantities["rate"])]
