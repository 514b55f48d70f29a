"""Splitting of an expression at its kinks into ordered pieces, each with a smooth formula."""

from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S

from symm._algebra.calculus import compute_derivative
from symm._algebra.facts import Facts
from symm._algebra.normal_form import is_undefined
from symm._algebra.polynomials import extract_coefficients, match_linear
from symm._algebra.roots import Root, find_roots
from symm._core.branch import Branch, find_switches, list_branch_formulas, resolve_switch, select_branches
from symm._core.signals import ControlFlowSignal
from symm._core.traversal import find_nodes, get_free_symbols, has_any_symbol, list_subexpressions, substitute_symbols
from symm.errors import ModelError

MAX_PIECE_COUNT = 200
MAX_TAYLOR_ORDER = 3  # a switch whose derivatives up to this order vanish at a point counts as zero near it
PEAK_RADIUS = 3  # in widths of the peak


class Piece(NamedTuple):
    """The formula `expr` on the interval from `lower` to `upper`."""

    lower: Expr
    upper: Expr
    expr: Expr

    @property
    def interior_point(self) -> Expr:
        """A point strictly between `lower` and `upper`."""
        if self.lower is S.NegativeInfinity:
            return S.Zero if self.upper is S.Infinity else self.upper - 1
        return self.lower + 1 if self.upper is S.Infinity else (self.lower + self.upper) / 2


class BreakpointUnsolved(ControlFlowSignal):
    """Raised when the zeros of a switch or of a derivative have no closed form."""

    message = (
        "symm cannot solve for a kink or a turning point. Write conditions so that they are linear in the variable."
    )


def compare_points(a: Expr, b: Expr, facts: Facts) -> int:
    """Return the sign of `a - b` for points of the extended real line."""
    if a == b:
        return 0
    if a is S.Infinity or b is S.NegativeInfinity:
        return 1
    if a is S.NegativeInfinity or b is S.Infinity:
        return -1
    return facts.decide_sign(a - b)


def find_singular_arguments(expr: Expr, symbols: Iterable[sp.Symbol], facts: Facts) -> list[Expr]:
    """Return the denominators and the arguments of logarithms in `expr` that contain `symbols` and may be zero."""
    nodes = find_nodes(expr, (sp.log, sp.Pow))
    bases = dict.fromkeys(node.args[0] for node in nodes if not (node.is_Pow and facts.prove_sign(node.exp) == 1))
    return [base for base in bases if has_any_symbol(base, symbols) and not facts.prove_sign(base)]


def split_resolved_pieces(piece: Piece, x: sp.Symbol, facts: Facts) -> list[Piece]:
    """Split like `split_at_kinks`, and also resolve the branches on the constants."""
    return [part._replace(expr=facts.resolve_branches(part.expr)) for part in split_at_kinks(piece, x, facts)]


def split_at_kinks(piece: Piece, x: sp.Symbol, facts: Facts) -> list[Piece]:
    """Split `piece` into ascending pieces without a branch in `x`. Raise `SignUndecided` if their order is open."""
    pieces: list[Piece] = []
    stack = [piece]
    while stack:
        part = stack.pop()
        if switches := find_switches(part.expr, [x]):
            stack += reversed(split_at_switch(part, switches[0], x, facts))
        elif pieces and pieces[-1].expr == part.expr:
            pieces[-1] = pieces[-1]._replace(upper=part.upper)
        else:
            pieces.append(part)
        if len(pieces) + len(stack) > MAX_PIECE_COUNT:
            raise ModelError(f"The expression has more than {MAX_PIECE_COUNT} pieces in {x.name}.")
    return pieces


def split_at_switch(piece: Piece, switch: Expr, x: sp.Symbol, facts: Facts) -> list[Piece]:
    """Split `piece` at the zeros and poles of `switch`, and resolve `switch` on each part."""
    roots = None if find_switches(switch, [x]) else find_roots(switch, x, facts, include_poles=True)
    if roots is None:
        raise BreakpointUnsolved(switch)
    endpoints = [piece.lower, piece.upper]
    has_root_above_lower = False
    for root in roots:
        exists = all(facts.decide_sign(condition) > 0 for condition in root.conditions)
        if exists and compare_points(root.value, piece.lower, facts) > 0:
            has_root_above_lower = True
            if compare_points(root.value, piece.upper, facts) < 0:
                _insert_endpoint(endpoints, root.value, facts)
    parts = [Piece(lower, upper, piece.expr) for lower, upper in pairwise(endpoints)]
    if roots and (linear := match_linear(switch, x)):
        slope_sign = facts.decide_sign(linear[1])
        first_sign = -slope_sign if has_root_above_lower else slope_sign
        signs = [first_sign] if len(parts) == 1 else [first_sign, -first_sign]
    else:
        root_values = [root.value for root in roots]
        signs = [_decide_switch_sign(switch, x, part, root_values, facts) for part in parts]
    return [
        part._replace(expr=resolve_switch(part.expr, switch, sign)) for part, sign in zip(parts, signs, strict=True)
    ]


def _insert_endpoint(endpoints: list[Expr], point: Expr, facts: Facts) -> None:
    """Insert an interior `point` into the ascending `endpoints`, unless it equals one of them."""
    for index in range(1, len(endpoints)):
        sign = compare_points(point, endpoints[index], facts)
        if sign < 0:
            endpoints.insert(index, point)
        if sign <= 0:
            return


def _decide_switch_sign(switch: Expr, x: sp.Symbol, piece: Piece, root_values: list[Expr], facts: Facts) -> int:
    """Return the sign of `switch` on a `piece` whose interior contains none of its `root_values`."""
    for endpoint, inward_direction in ((piece.lower, 1), (piece.upper, -1)):
        if endpoint in root_values:
            slope = _evaluate_at_point(compute_derivative(switch, x), x, endpoint, facts)
            if not is_undefined(slope) and (slope_sign := facts.prove_sign(slope)):
                return inward_direction * slope_sign
    return facts.decide_sign(substitute_symbols(switch, {x: piece.interior_point}))


def _evaluate_at_point(expr: Expr, x: sp.Symbol, point: Expr, facts: Facts) -> Expr:
    return facts.normalizer.to_normal_form(substitute_symbols(expr, {x: point}))


def find_breakpoints(expr: Expr, x: sp.Symbol, facts: Facts, switches: Iterable[Expr] | None = None) -> list[Root]:
    """Return, unordered, each `x` at which one of `switches` (by default, those of `expr`) may change sign."""
    if switches is None:
        switches = find_switches(expr, [x])
    breakpoints: dict[Expr, Root] = {}
    for switch in switches:
        for formula in list_branch_formulas(switch, [x]):
            roots = find_roots(formula, x, facts, include_poles=True) if x in get_free_symbols(formula) else []
            if roots is None:
                raise BreakpointUnsolved(formula)
            breakpoints |= {root.value: root for root in roots}
    return list(breakpoints.values())


def select_one_sided_formula(expr: Expr, x: sp.Symbol, point: Expr, direction: int, facts: Facts) -> Expr:
    """Return the branch of `expr` that holds immediately above (`direction` 1) or below (−1) `x = point`."""

    def decide_one_sided_sign(switch: Expr) -> int | None:
        if x not in get_free_symbols(switch):
            return facts.prove_sign(switch)
        derivative = switch
        for order in range(MAX_TAYLOR_ORDER + 1):
            value = _evaluate_at_point(derivative, x, point, facts)
            if is_undefined(value):
                raise BreakpointUnsolved(derivative)
            if sign := facts.decide_sign(value):
                return sign * direction**order
            derivative = compute_derivative(derivative, x)
        return 0

    return select_branches(expr, decide_one_sided_sign)


def evaluate_one_sided(expr: Expr, x: sp.Symbol, point: Expr, direction: int, facts: Facts) -> Expr:
    """Return the limit of `expr` at `x = point` from `direction`. It is undefined unless that branch is continuous."""
    formula = select_one_sided_formula(expr, x, point, direction, facts)
    value = _evaluate_at_point(formula, x, point, facts)
    if is_undefined(value):  # the singularity may be removable
        return _evaluate_at_point(facts.normalizer.to_normal_form(formula), x, point, facts)
    return value


def bracket_peak(peak: Expr, curvature: Expr) -> list[Expr]:
    """Return `peak` between the two points at a distance of `PEAK_RADIUS` widths, 1/√|curvature|."""
    # The points are only evaluated numerically, so SymPy need not simplify them.
    width = sp.Pow(curvature**2, sp.Rational(-1, 4), evaluate=curvature.is_Number)
    lower, upper = (
        sp.Add(peak, sp.Mul(multiple, width, evaluate=width.is_number), evaluate=width.is_number)
        for multiple in (-PEAK_RADIUS, PEAK_RADIUS)
    )
    return [lower, peak, upper]


@lru_cache(maxsize=2048)
def find_quadrature_points(expr: Expr, x: sp.Symbol) -> tuple[Expr, ...]:
    """Return values of `x` near which `expr` may change rapidly, to subdivide a quadrature. Some may not be real."""
    facts = Facts()
    points: list[Expr] = []
    for switch in find_switches(expr, [x]):
        with suppress(BreakpointUnsolved):
            points += [root.value for root in find_breakpoints(expr, x, facts, [switch])]
    for node in list_subexpressions(expr):
        if node.is_Pow and not (node.exp.is_Integer and node.exp > 0):
            argument = node.base
        elif isinstance(node, sp.Function) and not isinstance(node, (Branch, sp.sin, sp.cos)):
            argument = node.args[-1]
        else:
            continue
        match extract_coefficients(argument, x):
            case (intercept, slope):
                points.append(-intercept / slope)
            case (_, b, a):
                points += bracket_peak(-b / (2 * a), a)
    return tuple(dict.fromkeys(points))
