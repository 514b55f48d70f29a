"""A randomised search for points that a class shatters. Their number is a lower bound on the VC dimension."""

import math
from dataclasses import dataclass

import numpy as np
import sympy as sp
from sympy import Expr

from symm._algebra.facts import Facts
from symm._algebra.sampling import Columns, create_generator, evaluate_columns, sample_feasible_points
from symm._core.traversal import has_any_symbol
from symm._numerics.mpmath_eval import evaluate_precisely
from symm._numerics.numpy_eval import Array, evaluate_array
from symm.empirical._indexed_class import IndexedClass

SAMPLED_MEMBER_COUNT = 30_000
SAMPLED_POINT_COUNT = 240
COORDINATE_DECIMALS = 2
HEIGHT_DECIMALS = 3
HEIGHT_MEMBER_STRIDE = -7  # selects the members whose values are the heights of the sampled points

BEAM_WIDTH = 12
COUNT_OFFSET = 1e-9  # makes the reciprocal of a zero count finite
MAX_SCORE = 1e8  # exceeded only if some pattern has a zero count

MAX_VERIFICATION_ATTEMPT_COUNT = 4  # members that are tried for each pattern
VERIFICATION_DIGIT_COUNT = 60

type PointIndices = tuple[int, ...]


@dataclass(frozen=True)
class _Incidence:
    """Sampled members of a class of sets and sampled points. `matrix[i, j]` is 1 if member i contains point j."""

    indicator: Expr
    members: Columns
    points: Columns
    matrix: Array

    def encode_patterns(self, point_indices: PointIndices) -> Array:
        """Return, for each member, the bit mask of the points at `point_indices` that it contains."""
        return self.matrix[:, list(point_indices)] @ 2.0 ** np.arange(len(point_indices), dtype=np.float32)

    def score_extensions(self, point_indices: PointIndices) -> Array:
        """Return, for each added point, the sum of the reciprocal member counts of all patterns. Lower is better."""
        patterns = np.arange(2 ** len(point_indices))
        has_pattern = (self.encode_patterns(point_indices) == patterns[:, None]).astype(np.float32)
        inside_counts = has_pattern @ self.matrix
        outside_counts = has_pattern.sum(axis=1, keepdims=True) - inside_counts
        return (1 / (inside_counts + COUNT_OFFSET) + 1 / (outside_counts + COUNT_OFFSET)).sum(axis=0)

    def is_shattered(self, point_indices: PointIndices) -> bool:
        """Return whether high-precision evaluation confirms a member for every pattern of the points."""
        member_patterns = self.encode_patterns(point_indices)
        for pattern in range(2 ** len(point_indices)):
            member_indices = np.flatnonzero(member_patterns == pattern)[:MAX_VERIFICATION_ATTEMPT_COUNT]
            if not any(self._verify_member(int(index), point_indices) for index in member_indices):
                return False
        return True

    def _verify_member(self, member_index: int, point_indices: PointIndices) -> bool:
        member = _get_exact_row(self.members, member_index)
        return all(
            evaluate_precisely(self.indicator, member | _get_exact_row(self.points, index), VERIFICATION_DIGIT_COUNT)
            == self.matrix[member_index, index]
            for index in point_indices
        )


def find_shattered_points(indexed_class: IndexedClass, max_point_count: int) -> list[dict[sp.Symbol, Expr]]:
    """Return at most `max_point_count` points that `indexed_class`, or the class of its subgraphs, shatters.

    A beam search adds one point at a time, and prefers sets whose rarest pattern is common among sampled members.
    """
    incidence = _sample_incidence(indexed_class)
    beam: list[PointIndices] = [()]
    shattered_indices: PointIndices = ()
    for _ in range(max_point_count):
        beam = _extend_beam(beam, incidence)
        if not beam:
            break
        shattered_indices = next(filter(incidence.is_shattered, beam), shattered_indices)
    return [_get_exact_row(incidence.points, index) for index in shattered_indices]


def _extend_beam(beam: list[PointIndices], incidence: _Incidence) -> list[PointIndices]:
    """Return the best sets that add one point to a set in `beam` and still have a member for every pattern."""
    scores: dict[PointIndices, float] = {}
    for point_indices in beam:
        extension_scores = incidence.score_extensions(point_indices)
        for index in np.flatnonzero(extension_scores < MAX_SCORE):
            scores[tuple(sorted((*point_indices, int(index))))] = extension_scores[index]
    return sorted(scores, key=scores.__getitem__)[:BEAM_WIDTH]


def _sample_incidence(indexed_class: IndexedClass) -> _Incidence:
    """Sample members and points, and keep one member for each distinct subset of the points."""
    members = _sample_columns(indexed_class.params, indexed_class.facts, SAMPLED_MEMBER_COUNT)
    points = _sample_columns(indexed_class.variables, indexed_class.facts, SAMPLED_POINT_COUNT)
    member_count = len(members[indexed_class.params[0]])
    point_count = len(points[indexed_class.variables[0]])
    set_class = indexed_class.to_set_class()
    if not indexed_class.is_set_class:  # a height is informative only if the functions attain it
        point_members = {p: np.resize(column[::HEIGHT_MEMBER_STRIDE], point_count) for p, column in members.items()}
        heights = np.broadcast_to(evaluate_array(indexed_class.function, points | point_members), point_count)
        points[set_class.variables[-1]] = np.nan_to_num(heights, posinf=0, neginf=0).round(HEIGHT_DECIMALS)

    indicator = set_class.function
    is_inside = evaluate_array(indicator, points | {p: column[:, None] for p, column in members.items()}) == 1
    matrix = np.ascontiguousarray(np.broadcast_to(is_inside, (member_count, point_count)))
    # One byte string for each row is much faster to deduplicate than `np.unique(matrix, axis=0)`.
    packed_rows = np.packbits(matrix, axis=1).view(f"V{math.ceil(point_count / 8)}")
    _, row_indices = np.unique(packed_rows, return_index=True)
    distinct_members = {param: column[row_indices] for param, column in members.items()}
    return _Incidence(indicator, distinct_members, points, matrix[row_indices].astype(np.float32))


def _sample_columns(symbols: list[sp.Symbol], facts: Facts, max_row_count: int) -> Columns:
    """Return values of `symbols` that satisfy `facts`: half of order one, and half of widely varying magnitude.

    A row is rounded to short decimals if it then still satisfies `facts`.
    """
    inequalities = [
        (fact.expr, 0 not in fact.signs)
        for fact in facts.facts
        if has_any_symbol(fact.expr, symbols) and -1 not in fact.signs
    ]
    rng = create_generator("shattering", max_row_count)
    halves = []
    for include_extremes in (False, True):
        constrained_columns, row_count = sample_feasible_points(
            inequalities, facts.integers & set(symbols), max_row_count // 2, include_extremes
        )
        shape = (len(symbols), row_count)
        magnitudes = np.exp(rng.normal(0, 1.5 if include_extremes else 0, shape))
        unconstrained_columns = dict(zip(symbols, magnitudes * rng.normal(0, 1.2, shape), strict=True))
        halves.append(unconstrained_columns | constrained_columns)
    columns = {symbol: np.concatenate([half[symbol] for half in halves]) for symbol in halves[0]}
    rounded_columns = {symbol: column.round(COORDINATE_DECIMALS) for symbol, column in columns.items()}
    is_admissible = np.all([evaluate_columns(expr, rounded_columns) > 0 for expr, _ in inequalities], axis=0)
    return {symbol: np.where(is_admissible, rounded_columns[symbol], columns[symbol]) for symbol in symbols}


def _get_exact_row(columns: Columns, index: int) -> dict[sp.Symbol, Expr]:
    """Return row `index` of `columns`, with each float as the rational number that its decimal digits denote."""
    return {symbol: sp.Rational(str(column[index])) for symbol, column in columns.items()}
