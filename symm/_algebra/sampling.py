"""Deterministic samples of points that satisfy a set of inequalities."""

import zlib
from collections.abc import Collection, Iterable, Sequence

import numpy as np
import sympy as sp
from sympy import Expr

from symm._algebra.polynomials import match_linear
from symm._core.traversal import find_nodes, get_free_symbols, has_integral_or_sum, sort_symbols
from symm._numerics.mpmath_eval import NoNumericValueError, evaluate_sign
from symm._numerics.numpy_eval import Array, evaluate_array
from symm._numerics.special_functions import Li

type Columns = dict[sp.Symbol, Array]  # the value of each symbol at each point
type Inequality = tuple[Expr, bool]  # (expr, is_strict) means expr > 0 if strict, else expr >= 0

MODERATE_SAMPLE_SIZE = 48
EXTREME_SAMPLE_SIZE = 600
MAX_SWEEP_COUNT = 40
RELAXATION_SWEEP = 8  # from this sweep on fewer feasible points suffice, and after it extreme values are drawn
SIGN_TOLERANCE = 1e-7  # the sign of a smaller floating-point value may be rounding error
MAX_CONFIRMATION_COUNT = 4  # the approximate number of points at which mpmath is asked to confirm a sign

MODERATE_MAGNITUDE_RANGE = (0.6, 2.4)
EXTREME_LOG_SCALES = (1, 2.5, 5)  # standard deviations of the logarithm of an extreme magnitude
MIDPOINT_MAGNITUDE = 1.3  # is mapped to the midpoint of a bounded interval
WIDE_INTERVAL_LENGTH = 20
MAX_MODERATE_BOUND = 3
BOUND_SCALE_DIVISOR = 8  # the distance from a large one-sided bound is of order |bound| divided by this


def create_generator(*labels: object) -> np.random.Generator:
    """Return a generator seeded by `labels`, so that no result depends on earlier calls."""
    return np.random.default_rng(zlib.crc32(repr(labels).encode()))


def evaluate_columns(expr: Expr, columns: Columns, default: float = np.nan) -> Array:
    """Return `expr` at each point of `columns`, or the scalar `default` if it has no numeric value."""
    try:
        return np.asarray(evaluate_array(expr, columns))
    except NoNumericValueError:
        return np.asarray(default)


def extract_point(columns: Columns, index: int | np.integer) -> dict[sp.Symbol, float]:
    return {symbol: float(column[index]) for symbol, column in list(columns.items())}


def sample_feasible_points(
    inequalities: Sequence[Inequality], integers: Collection[sp.Symbol], size: int, include_extremes: bool
) -> tuple[Columns, int]:
    """Return up to `size` points that satisfy `inequalities`, and their count.

    Each sweep redraws the coordinates of the infeasible points in turn, within the bounds that the others imply.
    """
    symbols = sort_symbols(set(integers).union(*(get_free_symbols(expr) for expr, _ in inequalities)))
    rng = create_generator(*(symbol.name for symbol in symbols), include_extremes)
    columns = {symbol: np.full(size, np.nan) for symbol in symbols}
    linear_constraints = {
        symbol: [linear for expr, _ in inequalities if (linear := match_linear(expr, symbol))] for symbol in symbols
    }
    is_feasible = np.zeros(size, bool)
    for sweep in range(MAX_SWEEP_COUNT):
        for symbol in symbols:
            lower, upper = _compute_bounds(linear_constraints[symbol], columns, size)
            draws = _draw_between(rng, lower, upper, include_extremes or sweep > RELAXATION_SWEEP)
            if symbol in integers:  # moderate draws are scaled up so that they round to several integers
                draws = np.clip(np.round(draws if include_extremes else 3 * draws), np.ceil(lower), np.floor(upper))
            columns[symbol] = np.where(is_feasible, columns[symbol], draws)
        is_feasible = np.ones(size, bool)
        for expr, is_strict in inequalities:
            slack = evaluate_columns(expr, columns, default=1.0)
            is_feasible &= slack > 0 if is_strict else slack >= 0
        required_count = size // 3 if sweep < RELAXATION_SWEEP else size // 16
        if is_feasible.sum() >= required_count:
            break
    return {symbol: column[is_feasible] for symbol, column in columns.items()}, int(is_feasible.sum())


def _compute_bounds(constraints: Iterable[tuple[Expr, Expr]], columns: Columns, size: int) -> tuple[Array, Array]:
    """Return, for each point, the interval of x in which intercept + slope·x > 0 for all `constraints`."""
    lower, upper = np.full(size, -np.inf), np.full(size, np.inf)
    for intercept, slope in constraints:
        intercepts, slopes = evaluate_columns(intercept, columns), evaluate_columns(slope, columns)
        with np.errstate(all="ignore"):
            bounds = -intercepts / slopes
            lower = np.where(slopes > 0, np.fmax(lower, bounds), lower)
            upper = np.where(slopes < 0, np.fmin(upper, bounds), upper)
    return lower, upper


def _draw_between(rng: np.random.Generator, lower: Array, upper: Array, include_extremes: bool) -> Array:
    """Draw values of order 1 between the bounds; with `include_extremes`, of any magnitude and near the bounds too."""
    size = len(lower)
    if include_extremes:
        magnitude = np.exp(rng.normal(0, 1, size) * rng.choice(EXTREME_LOG_SCALES, size))
    else:
        magnitude = rng.uniform(*MODERATE_MAGNITUDE_RANGE, size)
    with np.errstate(all="ignore"):
        bounded = lower + (upper - lower) * magnitude / (magnitude + MIDPOINT_MAGNITUDE)
        if not include_extremes:  # a distant upper bound does not indicate the typical magnitude
            is_wide = (upper - lower > WIDE_INTERVAL_LENGTH) & (np.abs(lower) < MAX_MODERATE_BOUND)
            bounded = np.where(is_wide, lower + magnitude, bounded)
        above_lower = lower + magnitude * np.maximum(1, np.abs(lower) / BOUND_SCALE_DIVISOR)
        below_upper = upper - magnitude * np.maximum(1, np.abs(upper) / BOUND_SCALE_DIVISOR)
    unbounded = magnitude * rng.choice([-1, 1], size)
    has_upper = np.isfinite(upper)
    return np.where(
        np.isfinite(lower), np.where(has_upper, bounded, above_lower), np.where(has_upper, below_upper, unbounded)
    )


class PointSampler:
    """Caches a moderate and an extreme sample of the points that satisfy `inequalities`."""

    def __init__(self, inequalities: Sequence[Inequality], integers: Collection[sp.Symbol]) -> None:
        self._inequalities = inequalities
        self._integers = integers
        self._samples: dict[bool, tuple[Columns, int]] = {}

    def get_sample(self, symbols: Iterable[sp.Symbol], include_extremes: bool) -> tuple[Columns, int]:
        """Return the cached columns and their length, after adding a column for each unconstrained symbol."""
        if include_extremes not in self._samples:
            max_size = EXTREME_SAMPLE_SIZE if include_extremes else MODERATE_SAMPLE_SIZE
            self._samples[include_extremes] = sample_feasible_points(
                self._inequalities, self._integers, max_size, include_extremes
            )
        columns, size = self._samples[include_extremes]
        for symbol in symbols:
            if symbol not in columns:
                rng = create_generator(symbol.name, include_extremes)
                columns[symbol] = _draw_between(rng, np.full(size, -np.inf), np.full(size, np.inf), include_extremes)
        return columns, size

    def find_signs(self, expr: Expr) -> set[int]:
        """Return the strict signs of `expr` at the sampled points that mpmath confirms."""
        signs: set[int] = set()
        for include_extremes in (False, True):
            columns, size = self.get_sample(get_free_symbols(expr), include_extremes)
            results = np.broadcast_to(evaluate_columns(expr, columns).real, size)
            for sign in {1, -1} - signs:
                indices = np.flatnonzero(sign * results > 0)
                indices = indices[np.argsort(-sign * results[indices])]  # by descending magnitude
                stride = max(len(indices) // MAX_CONFIRMATION_COUNT, 1)
                if any(evaluate_sign(expr, extract_point(columns, index)) == sign for index in indices[::stride]):
                    signs.add(sign)
            if len(signs) == 2:
                break
        return signs

    def may_have_constant_sign(self, expr: Expr) -> bool:
        """Return False if a search for a proof is futile: `expr` changes sign in a sample, or needs quadrature."""
        if has_integral_or_sum(expr):
            return False
        columns, _ = self.get_sample(get_free_symbols(expr), include_extremes=False)
        results = evaluate_columns(expr, columns).real
        if (results > SIGN_TOLERANCE).any() and (results < -SIGN_TOLERANCE).any():
            return False
        if not find_nodes(expr, sp.exp) or find_nodes(expr, sp.hyper) or expr.has(Li):
            return True
        # A proof about exponentials is slow, so extreme points are tried first. mpmath rules out rounding error.
        columns, _ = self.get_sample(get_free_symbols(expr), include_extremes=True)
        opposite_sign = -1 if (results > 0).any() else 1
        indices = np.flatnonzero(opposite_sign * evaluate_columns(expr, columns).real > SIGN_TOLERANCE)
        return len(indices) == 0 or evaluate_sign(expr, extract_point(columns, indices[0])) != opposite_sign
