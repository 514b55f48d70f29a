"""Admissible points at which to compare two formulas."""

from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np
import sympy as sp
from sympy import Expr

from symm._algebra.facts import Facts
from symm._algebra.polynomials import match_linear
from symm._algebra.sampling import evaluate_columns
from symm._core.branch import Branch, find_switches
from symm._core.traversal import find_nodes, get_free_symbols, has_integral_or_sum, sort_symbols, substitute_symbols
from symm._numerics.mpmath_eval import evaluate_sign
from symm._numerics.numpy_eval import Array

type Point = dict[sp.Symbol, Expr]
type _FloatPoint = dict[sp.Symbol, float]
type _Columns = dict[sp.Symbol, Array]  # many points, as an array for each coordinate

_TYPICAL_POINT_COUNT = 5
_QUADRATURE_POINT_COUNT = 3  # replaces the typical and the extreme points if a formula has an integral or a sum
_EXTREME_POINT_COUNT = 14
_MAX_BRANCH_POINT_COUNT = 300
_COORDINATE_DIGIT_COUNTS = (2, 4, 17)  # the shortest is preferred, because a counterexample is printed

# The number of points that are moved onto each kink, and next to it at each of the relative distances
_ON_KINK_POINT_COUNT = 2
_NEAR_KINK_POINT_COUNT = 6
_NEAR_KINK_DISTANCES = (0.1, 1e-4, 1e-9)


def iter_comparison_points(
    exprs: Sequence[Expr], facts: Facts, kink_symbols: Sequence[sp.Symbol] | None
) -> Iterator[Point]:
    """Yield rational points that satisfy `facts`: typical ones, one in each branch of `exprs`, and extreme ones.

    The last points lie on the kinks in `kink_symbols`, or in all symbols if that is None.
    """
    formula_symbols = sort_symbols({symbol for expr in exprs for symbol in get_free_symbols(expr)})
    symbols = {*formula_symbols, *(symbol for fact in facts.facts for symbol in get_free_symbols(fact.expr))}
    switches = [switch for switch in list_switches(exprs, symbols) if not has_integral_or_sum(switch)]
    extreme_points: list[_FloatPoint] = []
    if not formula_symbols:
        typical_points = facts.sample_points(symbols, 1)
    elif any(map(has_integral_or_sum, exprs)):
        typical_points = facts.sample_points(symbols, _QUADRATURE_POINT_COUNT)
    else:
        typical_points = facts.sample_points(symbols, _TYPICAL_POINT_COUNT)
        extreme_points = facts.sample_points(symbols, _EXTREME_POINT_COUNT, include_extremes=True)
    float_points = [*typical_points, *_sample_branches(switches, facts, symbols), *extreme_points]
    points = [
        point
        for float_point in float_points
        if (point := _rationalize_point(float_point, symbols, switches, facts)) is not None
    ]
    yield from points
    for switch in switches:
        for symbol in formula_symbols if kink_symbols is None else kink_symbols:
            if symbol in get_free_symbols(switch):
                yield from _move_onto_kink(points[:_ON_KINK_POINT_COUNT], switch, symbol, facts)


def list_switches(exprs: Sequence[Expr], symbols: Collection[sp.Symbol]) -> list[Expr]:
    """Return the distinct switches of `exprs` that depend only on `symbols`."""
    switches = dict.fromkeys(switch for expr in exprs for switch in find_switches(expr))
    return [switch for switch in switches if get_free_symbols(switch).issubset(symbols)]


def _satisfies_facts(point: Point, facts: Facts) -> bool:
    return all(
        evaluate_sign(fact.expr, point) in fact.signs
        for fact in facts.facts
        if get_free_symbols(fact.expr).issubset(point)
    )


def _rationalize_point(
    float_point: _FloatPoint, symbols: Collection[sp.Symbol], switches: Sequence[Expr], facts: Facts
) -> Point | None:
    """Return the shortest rounding of `float_point` that satisfies `facts` and stays in its branch, or None."""
    signs = [evaluate_sign(switch, float_point) for switch in switches]
    for digit_count in _COORDINATE_DIGIT_COUNTS:
        point = {s: round_to_rational(value, digit_count) for s, value in float_point.items() if s in symbols}
        if _satisfies_facts(point, facts) and [evaluate_sign(switch, point) for switch in switches] == signs:
            return point
    return None


def round_to_rational(number: float, digit_count: int) -> sp.Rational:
    """Return `number` rounded to `digit_count` significant digits."""
    return sp.Rational(f"{number:.{digit_count}g}")


def _solve_switch(switch: Expr, symbol: sp.Symbol) -> list[Expr]:
    """Return the root in `symbol` of each linear piece of `switch`. Only its last branch node is split."""
    pieces = [switch]
    if branches := find_nodes(switch, Branch):
        pieces = [switch.xreplace({branches[-1]: arm}) for arm in branches[-1].args[1:]]
    linear_pieces = filter(None, (match_linear(piece, symbol) for piece in pieces))
    return [-intercept / slope for intercept, slope in linear_pieces]


def _move_onto_kink(points: Sequence[Point], switch: Expr, symbol: sp.Symbol, facts: Facts) -> Iterator[Point]:
    """Yield each of `points` with `symbol` set to a root of `switch`, where that is rational and admissible."""
    roots = _solve_switch(switch, symbol)
    for point in points:
        for root in roots:
            value = substitute_symbols(root, point)
            is_in_domain = value.is_Integer if symbol in facts.integers else value.is_Rational
            if is_in_domain and _satisfies_facts(kink := point | {symbol: value}, facts):
                yield kink


def _sample_branches(switches: Sequence[Expr], facts: Facts, symbols: Collection[sp.Symbol]) -> list[_FloatPoint]:
    """Return one admissible point for each pattern of the signs of `switches` that sampling reaches."""
    if not switches:
        return []
    typical_columns = facts.sample_columns(symbols, False)
    batches = [
        typical_columns,
        facts.sample_columns(symbols, True),
        *_sample_near_kinks(typical_columns, switches, facts),
    ]
    columns = {symbol: np.concatenate([batch[symbol] for batch in batches]) for symbol in symbols}
    point_count = len(next(iter(columns.values())))
    is_admissible = np.ones(point_count, bool)
    for fact in facts.facts:
        if -1 not in fact.signs:
            is_admissible &= evaluate_columns(fact.expr, columns, default=1.0) > 0
    patterns = np.column_stack(
        [np.broadcast_to(evaluate_columns(switch, columns) > 0, point_count) for switch in switches]
    )
    _, first_indices = np.unique(patterns[is_admissible], axis=0, return_index=True)
    indices = np.flatnonzero(is_admissible)[np.sort(first_indices)][:_MAX_BRANCH_POINT_COUNT]
    return [{symbol: float(column[index]) for symbol, column in columns.items()} for index in indices]


def _sample_near_kinks(
    columns: Mapping[sp.Symbol, Array], switches: Sequence[Expr], facts: Facts
) -> Iterator[_Columns]:
    """Yield points on both sides of each root of `switches`. Random points would miss a narrow or distant branch."""
    base_columns = {symbol: column[:_NEAR_KINK_POINT_COUNT] for symbol, column in columns.items()}
    offsets = [sign * distance for sign in (1, -1) for distance in _NEAR_KINK_DISTANCES]
    for switch in switches:
        for symbol in sort_symbols(get_free_symbols(switch) - facts.integers):
            for root in _solve_switch(switch, symbol):
                kinks = np.broadcast_to(evaluate_columns(root, base_columns), base_columns[symbol].shape)
                yield from (base_columns | {symbol: kinks + offset * (1 + np.abs(kinks))} for offset in offsets)
