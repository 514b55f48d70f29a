"""Floating-point integrals and sums by a fixed rule, vectorised over arrays of constants."""

from functools import lru_cache
from typing import Any

import numpy as np
import sympy as sp
from sympy import Expr, S

from symm._algebra.calculus import compute_derivative
from symm._algebra.facts import Facts
from symm._algebra.kink_splitting import BreakpointUnsolved, bracket_peak, find_breakpoints, find_quadrature_points
from symm._algebra.polynomials import match_linear
from symm._algebra.roots import find_roots
from symm._core.branch import find_switches
from symm._core.traversal import get_free_symbols, substitute_symbols
from symm._numerics.numpy_eval import QUADRATURE_STEP, Array, evaluate_array
from symm._numerics.special_functions import phi
from symm._numerics.stable_forms import to_stable_form

# Factors beyond these limits could overflow, and are evaluated by their logarithms.
MAX_DIRECT_MAGNITUDE = 1e100
MIN_LOG_SCALE_POWER = 30

MAX_NODE_PARAMETER = 3.6  # the double-exponential nodes have |t| up to this
ROOT_SCAN_STEP = 1 / 16
DISCRETIZATION_STEP = 1 / 2000
MAX_ROOT_COUNT = 40
BISECTION_COUNT = 54  # one more than the bits of a float

SUMMATION_BITS = 20
MAX_SUMMAND_COUNT = 200_000
MAX_UNTRUNCATED_LENGTH = 400  # a range up to this length is summed in full
# The truncation of a range whose terms decay too slowly
FALLBACK_MIN_INDEX = -10_000
FALLBACK_SUMMAND_COUNT = 20_000
FALLBACK_SUPPORT_SIZE = 50 * MAX_SUMMAND_COUNT

type Point = dict[Any, Any]  # a number or an array for each symbol, and the step under `QUADRATURE_STEP`


def estimate_integral(expr: Expr, z: sp.Symbol, lower: Expr, upper: Expr, point: Point) -> tuple[Array, Array]:
    """Return the integrals of `expr` and |`expr`| at `point`. The first is nan where `expr` is not real."""
    point = _restrict_point(point, z, expr, lower, upper)
    nodes, weights = _compute_nodes(compute_partition(expr, z, lower, upper, point), point[QUADRATURE_STEP])
    with np.errstate(all="ignore"):
        summands = _evaluate_scaled(expr, _append_axes(point, 2) | {z: nodes}) * weights
        # In the tails, nan comes from ∞·0. If it is at the centre of every subinterval, `expr` is not real.
        center = summands.shape[-1] // 2
        is_center_undefined = np.isnan(summands[..., center]) | (weights[..., center] == 0)
        is_undefined = is_center_undefined.all(-1) & (weights > 0).any((-2, -1))
        summands = np.where(np.isfinite(summands), summands, 0.0)
        return np.where(is_undefined, np.nan, summands.sum((-2, -1))), np.abs(summands).sum((-2, -1))


def estimate_sum(expr: Expr, z: sp.Symbol, lower: Expr, upper: Expr, point: Point) -> tuple[Array, Array]:
    """Return the sums of `expr` and |`expr`| from `z = lower` to `upper` inclusive, at `point`."""
    point = _restrict_point(point, z, expr, lower, upper)
    lower_values, upper_values = (np.asarray(evaluate_array(limit, point)) for limit in (lower, upper))
    indices = find_summation_range(expr, z, lower_values, upper_values, point)
    if indices is None:
        start = int(max(np.min(lower_values), FALLBACK_MIN_INDEX))
        indices = range(start, start + FALLBACK_SUMMAND_COUNT + 1)
    nodes = np.arange(indices.start, indices.stop, dtype=float)
    is_in_range = (nodes >= lower_values[..., None]) & (nodes <= upper_values[..., None])
    summands = np.where(is_in_range, _evaluate_scaled(expr, _append_axes(point, 1) | {z: nodes}), 0.0)
    return summands.sum(-1), np.abs(summands).sum(-1)


def discretize_density(density: Expr, z: sp.Symbol, lower: Expr, upper: Expr, is_discrete: bool) -> tuple[Array, Array]:
    """Return increasing points between `lower` and `upper`, and the mass of `density` around each."""
    if is_discrete:
        lower_value, upper_value = (evaluate_array(limit, {}) for limit in (lower, upper))
        indices = find_summation_range(density, z, lower_value, upper_value, {})
        if indices is None:
            indices = range(int(lower_value), int(lower_value) + FALLBACK_SUPPORT_SIZE + 1)
        nodes = np.arange(indices.start, indices.stop, dtype=float)
        weights = np.ones(1)
    else:
        partition = compute_partition(density, z, lower, upper, {})
        nodes, weights = map(np.ravel, _compute_nodes(partition, DISCRETIZATION_STEP))
    order = np.argsort(nodes, kind="stable")
    return nodes[order], np.nan_to_num(_evaluate_scaled(density, {z: nodes}) * weights, posinf=0)[order]


def find_summation_range(
    expr: Expr, z: sp.Symbol, lower: Array | float, upper: Array | float, point: Point, bits: int = SUMMATION_BITS
) -> range | None:
    """Return the integers outside which `expr` is negligible at a precision of `bits`, or None if they are too many."""
    lower, upper = float(np.min(lower)), float(np.max(upper))
    if upper - lower <= MAX_UNTRUNCATED_LENGTH:
        return range(round(lower), round(upper) + 1)
    offsets = np.unique(np.round(np.geomspace(1, 1e13, 2400))) - 1
    grid = np.unique(np.clip(np.concatenate([lower + offsets, upper - offsets, offsets, -offsets]), lower, upper))
    grid = grid[np.isfinite(grid)]
    log_kernel, _ = _split_log_factor(expr)
    log_sizes = np.real(evaluate_array(log_kernel, _append_axes(point, 1) | {z: grid}))
    log_sizes = np.nan_to_num(log_sizes + 8 * np.log1p(np.abs(grid)), nan=-np.inf)  # allow for a cofactor up to z⁸
    threshold = log_sizes.max(-1, keepdims=True) - 0.7 * bits - 40  # 2^-bits of the peak, with a margin of e^-40
    significant_indices = np.flatnonzero((log_sizes >= threshold).reshape(-1, len(grid)).any(0))
    first, last = map(int, grid.take([significant_indices[0] - 1, significant_indices[-1] + 1], mode="clip"))
    return range(first, last + 1) if last - first <= MAX_SUMMAND_COUNT else None


def compute_partition(expr: Expr, z: sp.Symbol, lower: Expr, upper: Expr, point: Point) -> Array:
    """Return `lower`, the split points of `expr` and `upper` at `point`, sorted along a new last axis."""
    shape = np.broadcast_shapes(*(np.shape(value) for value in point.values()))
    lower_values, upper_values, *split_values = (
        np.broadcast_to(np.real(evaluate_array(location, point)), shape)[..., None]
        for location in (lower, upper, *(find_split_points(expr, z) or [S.Zero]))
    )

    def build_partition(columns: list[Array]) -> Array:
        interior = np.concatenate(columns, -1)
        interior = np.sort(np.clip(np.where(np.isfinite(interior), interior, 0.0), lower_values, upper_values), -1)
        is_distinct = (interior[..., 1:] != interior[..., :-1]).any(tuple(range(len(shape))))
        return np.concatenate([lower_values, interior[..., [True, *is_distinct]], upper_values], -1)

    partition = build_partition(split_values)
    roots = [find_sign_changes(switch, z, partition, point) for switch in find_unsolved_switches(expr, z)]
    return build_partition(split_values + roots) if roots else partition


@lru_cache(maxsize=2048)
def find_split_points(expr: Expr, z: sp.Symbol) -> tuple[Expr, ...]:
    """Return the values of `z` at which to split the range: the kinks of `expr`, and points around its peak."""
    points = [point for point in find_quadrature_points(expr, z) if get_free_symbols(point) <= get_free_symbols(expr)]
    log_kernel, _ = _split_log_factor(expr)
    smooth_log_kernel = sp.Add(*(term for term in sp.Add.make_args(log_kernel) if not find_switches(term, [z])))
    slope = compute_derivative(smooth_log_kernel, z)
    if z not in get_free_symbols(slope):
        if slope != 0:
            points += [3 / slope, -3 / slope]  # three decay lengths of an exponential kernel
    elif match_linear(slope, z) or not slope.has(sp.Function):
        for peak in find_roots(slope, z, Facts()) or []:
            points += bracket_peak(peak.value, substitute_symbols(compute_derivative(slope, z), {z: peak.value}))
    return tuple(point for point in dict.fromkeys(points) if not point.has(S.ComplexInfinity, S.NaN, sp.I))


@lru_cache(maxsize=2048)
def find_unsolved_switches(expr: Expr, z: sp.Symbol) -> tuple[Expr, ...]:
    """Return the switches of `expr` whose roots in `z` must be found numerically."""
    switches = []
    for switch in find_switches(expr, [z]):
        try:
            find_breakpoints(expr, z, Facts(), [switch])
        except BreakpointUnsolved:
            if get_free_symbols(switch) <= get_free_symbols(expr):
                switches.append(switch)
    return tuple(switches)


def find_sign_changes(switch: Expr, z: sp.Symbol, partition: Array, point: Point) -> Array:
    """Return the first roots of `switch` within `partition`, by a scan and bisection, padded with nan."""
    nodes, _ = _compute_nodes(partition, ROOT_SCAN_STEP)
    grid = np.sort(nodes.reshape(*partition.shape[:-1], -1), -1)
    point = _append_axes(point, 1)
    is_positive = np.broadcast_to(evaluate_array(switch, point | {z: grid}) > 0, grid.shape)
    has_sign_change = is_positive[..., 1:] != is_positive[..., :-1]
    root_count = int(np.clip(has_sign_change.sum(-1).max(), 1, MAX_ROOT_COUNT))
    indices = np.argsort(~has_sign_change, axis=-1, kind="stable")[..., :root_count]
    left = np.take_along_axis(grid, indices, -1)
    right = np.take_along_axis(grid, indices + 1, -1)
    is_left_positive = np.take_along_axis(is_positive, indices, -1)
    for _ in range(BISECTION_COUNT):
        midpoint = (left + right) / 2
        has_left_sign = (evaluate_array(switch, point | {z: midpoint}) > 0) == is_left_positive
        left = np.where(has_left_sign, midpoint, left)
        right = np.where(has_left_sign, right, midpoint)
    return np.where(np.take_along_axis(has_sign_change, indices, -1), left, np.nan)


def _compute_nodes(partition: Array, step: float) -> tuple[Array, Array]:
    """Return double-exponential nodes and weights for each subinterval of `partition`, whose ends may be infinite."""
    step_count = int(MAX_NODE_PARAMETER / step)
    t = np.arange(-step_count, step_count + 1) * step
    odds = np.exp(np.pi * np.sinh(t))
    log_odds_step = step * np.pi * np.cosh(t)
    a, b = partition[..., :-1, None], partition[..., 1:, None]
    with np.errstate(all="ignore"):
        nodes = np.where(t < 0, a + (b - a) * (odds / (1 + odds)), b - (b - a) / (1 + odds))
        weights = (b - a) * (log_odds_step * odds / (1 + odds) ** 2)
        for index, direction in ((0, -1), (-1, 1)):
            is_infinite = np.isinf(partition[..., index, None])
            if is_infinite.any():
                interior_width = (partition[..., -2] - partition[..., 1])[..., None]
                distance = np.fmax(interior_width / 8, 1.0) * np.sqrt(odds)
                tail_nodes = partition[..., index - direction, None] + direction * distance
                nodes[..., index, :] = np.where(is_infinite, tail_nodes, nodes[..., index, :])
                weights[..., index, :] = np.where(is_infinite, distance * log_odds_step / 2, weights[..., index, :])
    return nodes, weights


def _evaluate_scaled(expr: Expr, point: Point) -> Array:
    """Return the real part of `expr` at `point`, with its large and small factors multiplied on the log scale."""
    log_factor, cofactor = _split_log_factor(to_stable_form(expr))
    with np.errstate(all="ignore"):
        return np.real(np.exp(evaluate_array(log_factor, point)) * evaluate_array(cofactor, point))


@lru_cache(maxsize=2048)
def _split_log_factor(expr: Expr) -> tuple[Expr, Expr]:
    """Return (L, c) such that `expr` = exp(L)·c, where L has the factors that could overflow."""
    logarithms = []
    cofactors = []
    for factor in sp.Mul.make_args(expr):
        base, power = factor.as_base_exp()
        if factor.is_Rational and factor != 0 and not 1 / MAX_DIRECT_MAGNITUDE < abs(factor) < MAX_DIRECT_MAGNITUDE:
            logarithms.append(sp.log(abs(factor), evaluate=False))
            cofactors.append(sp.sign(factor))
        elif base is S.Exp1 or (factor.is_Pow and not power.is_Rational):
            logarithms.append(power * sp.log(base))
        elif power.is_Rational and abs(power) >= MIN_LOG_SCALE_POWER:
            logarithms.append((power - power % 2) / 2 * sp.log(base**2))
            cofactors.append(base ** (power % 2))
        elif isinstance(base, sp.gamma):
            logarithms.append(power * sp.loggamma(base.args[0], evaluate=False))
        elif isinstance(base, phi):
            logarithms.append(-power * (base.args[0] ** 2 + sp.log(2 * sp.pi)) / 2)
        else:
            cofactors.append(factor)
    return sp.Add(*logarithms), sp.Mul(*cofactors)


def _append_axes(point: Point, axis_count: int) -> Point:
    """Return `point` with `axis_count` trailing axes on each value, so that it broadcasts against the nodes."""
    index = (..., *[np.newaxis] * axis_count)
    return {key: value if key == QUADRATURE_STEP else np.asarray(value)[index] for key, value in point.items()}


def _restrict_point(point: Point, z: sp.Symbol, *exprs: Expr) -> Point:
    """Return the step, and the entries of `point` for the symbols of `exprs` other than `z`."""
    symbols = set().union(*map(get_free_symbols, exprs)) - {z}
    return {key: value for key, value in point.items() if key in symbols or key == QUADRATURE_STEP}
