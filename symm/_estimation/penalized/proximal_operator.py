"""A penalty that is a sum over coordinates, compiled from its derived thresholding rules."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
import sympy as sp
from sympy import Expr, S

from symm._algebra.calculus import compute_derivative
from symm._algebra.case_analysis import split_cases
from symm._algebra.facts import Facts
from symm._algebra.kink_splitting import Piece
from symm._core.branch import Branch
from symm._core.traversal import create_internal_symbol, has_any_symbol
from symm._estimation.codegen.outer_function import compute_jumps
from symm._estimation.codegen.program import Program
from symm._numerics.numpy_eval import Array, evaluate_constant
from symm._regularization.thresholding import OBSERVATION, derive_threshold_rule, join_rule_pieces, split_penalty_pieces

COEFFICIENT = create_internal_symbol("coefficient")
_STEP_SIZE = create_internal_symbol("step")


class ProximalOperator:
    """The penalty `expr` on one `COEFFICIENT`, which is confined to the interval from `lower` to `upper`."""

    def __init__(self, expr: Expr, lower: float, upper: float) -> None:
        self.expr = expr
        self.lower = lower
        self.upper = upper
        self.is_unbounded = bool(np.isinf([lower, upper]).all())
        self._facts = Facts().with_facts(_STEP_SIZE)
        self._pieces = split_penalty_pieces(expr, COEFFICIENT, self._facts)
        breakpoints = [evaluate_constant(piece.upper) for piece in self._pieces[:-1]]
        self._piece_ends = np.unique(np.clip([lower, *breakpoints, upper], lower, upper))
        slope = compute_derivative(expr, COEFFICIENT)
        self._value_program = Program("penalty", [COEFFICIENT], [expr])
        self._derivative_program = Program(
            "penalty_derivatives", [COEFFICIENT], [slope, compute_derivative(slope, COEFFICIENT)]
        )

    def compute_values(self, theta: Array) -> Any:
        """Return the penalty of each entry of `theta`."""
        return self._value_program.run(theta)[0]

    def shrink_values(self, values: Array, step_sizes: Array) -> Any:
        """Return, for each entry y of `values`, the b that minimises (y − b)²/(2·step size) + penalty(b)."""
        return self._rule_program.run(values, step_sizes)[0]

    def find_pieces(self, theta: Array) -> SmoothPieces:
        """Return the smooth piece that contains each entry of `theta`."""
        ends = self._piece_ends
        lower = ends[np.searchsorted(ends, theta, "right") - 1]
        upper = ends[np.minimum(np.searchsorted(ends, theta), len(ends) - 1)]
        return SmoothPieces(lower, upper, *self._derivative_program.run(theta))

    @cached_property
    def _rule_program(self) -> Program:
        penalty = 2 * _STEP_SIZE * self.expr
        for direction, bound in ((-1, self.lower), (1, self.upper)):
            if np.isfinite(bound):
                penalty = Branch(direction * (COEFFICIENT - sp.Rational(bound)), S.Infinity, penalty)

        def derive_rule(facts: Facts) -> Expr:
            return join_rule_pieces(derive_threshold_rule(penalty, COEFFICIENT, facts), facts)

        return Program("rule", [OBSERVATION, _STEP_SIZE], [split_cases(derive_rule, self._facts).to_branch()])

    def compute_derivative_jumps(self, order: int) -> dict[Expr, Expr]:
        """Return the jump of the derivative of this `order` at each breakpoint."""
        pieces = [piece._replace(expr=piece.expr.diff(COEFFICIENT, order)) for piece in self._pieces]
        return compute_jumps(pieces, COEFFICIENT, self._facts)

    def compute_left_slope(self) -> float:
        """Return the slope at 0 of the formula that holds to the left of all breakpoints."""
        slope = compute_derivative(self._pieces[0].expr, COEFFICIENT)
        return evaluate_constant(slope.xreplace({COEFFICIENT: 0}))

    @cached_property
    def is_convex(self) -> bool:
        """Whether the penalty is proved continuous, with a slope that never decreases."""
        discontinuities = [
            *map(self._compute_point_jump, self._pieces[:-1]),
            *self.compute_derivative_jumps(0).values(),
        ]
        if not all(map(self._facts.is_identically_zero, discontinuities)):
            return False
        slope_jumps = self.compute_derivative_jumps(1).values()
        has_convex_kinks = all(-1 not in self._facts.infer_signs(jump) for jump in slope_jumps)
        return has_convex_kinks and all(map(self._is_convex_piece, self._pieces))

    def _compute_point_jump(self, piece: Piece) -> Expr:
        """Return the penalty at the upper end of `piece`, minus the value of the piece's formula there."""
        point = {COEFFICIENT: piece.upper}
        return self._facts.resolve_branches(self.expr.xreplace(point)) - piece.expr.xreplace(point)

    def _is_convex_piece(self, piece: Piece) -> bool:
        facts = self._facts.with_facts(COEFFICIENT - piece.lower, piece.upper - COEFFICIENT)
        return -1 not in facts.infer_signs(piece.expr.diff(COEFFICIENT, 2))

    @cached_property
    def constant_curvature(self) -> float | None:
        """The second derivative, or None unless it is the same constant in all pieces."""
        return _find_common_constant({sp.expand(piece.expr.diff(COEFFICIENT, 2)) for piece in self._pieces})

    @cached_property
    def nonzero_cost(self) -> float | None:
        """The c for which the penalty is c·1{b ≠ 0} without bounds, or None if there is none."""
        if not self.is_unbounded or self.expr.xreplace({COEFFICIENT: S.Zero}) != 0:
            return None
        return _find_common_constant({piece.expr for piece in self._pieces})


def _find_common_constant(exprs: set[Expr]) -> float | None:
    expr, *other_exprs = exprs
    return None if other_exprs or has_any_symbol(expr, [COEFFICIENT]) else float(evaluate_constant(expr))


@lru_cache(maxsize=256)
def compile_proximal_operator(expr: Expr, lower: float, upper: float) -> ProximalOperator:
    """Return the cached `ProximalOperator` for these arguments."""
    return ProximalOperator(expr, lower, upper)


class SmoothPieces(NamedTuple):
    """For each coordinate, the interval about it on which its penalty is smooth, and the derivatives at it."""

    lower: Array
    upper: Array  # equal to `lower` for a coordinate on a breakpoint or a bound
    slope: Array
    curvature: Array


class Penalty:
    """A penalty on a vector, whose coordinate j has the operator `operators[operator_indices[j]]`."""

    def __init__(self, operators: Sequence[ProximalOperator], operator_indices: Array) -> None:
        self._operators = operators
        self._operator_indices = operator_indices
        self.coordinate_count = len(operator_indices)
        groups = ((operator, np.flatnonzero(operator_indices == index)) for index, operator in enumerate(operators))
        self.groups = {operator: coordinates for operator, coordinates in groups if len(coordinates)}

    def select_coordinates(self, coordinates: Array) -> Penalty:
        """Return the penalty on the subvector `coordinates`."""
        return Penalty(self._operators, self._operator_indices[coordinates])

    def map_operators(self, function: Callable[..., Any], *arrays: Array) -> Array:
        """Return the vector of `function(operator, *entries)`, where each operator gets its entries of `arrays`."""
        results = np.empty(self.coordinate_count)
        for operator, coordinates in self.groups.items():
            results[coordinates] = function(operator, *(array[coordinates] for array in arrays))
        return results

    @cached_property
    def is_convex(self) -> bool:
        """Whether the penalty on each coordinate is proved convex."""
        return all(operator.is_convex for operator in self.groups)

    @cached_property
    def is_unpenalized(self) -> Array:
        """For each coordinate, whether its penalty is 0. It may still have bounds."""
        return self.map_operators(lambda operator: operator.expr == 0) > 0

    def compute_value(self, theta: Array) -> float:
        """Return the total penalty of `theta`."""
        return float(self.map_operators(ProximalOperator.compute_values, theta).sum())

    def shrink_values(self, values: Array, step_sizes: Array) -> Array:
        """Apply each coordinate's proximal operator to `values`."""
        return self.map_operators(ProximalOperator.shrink_values, values, step_sizes)

    def clip_to_bounds(self, theta: Array) -> Array:
        """Return the point within the bounds that is nearest to `theta`."""
        return self.map_operators(lambda operator, values: values.clip(operator.lower, operator.upper), theta)

    def find_pieces(self, theta: Array) -> SmoothPieces:
        """Return the smooth piece that contains each coordinate of `theta`."""
        pieces = SmoothPieces._make(np.empty((len(SmoothPieces._fields), self.coordinate_count)))
        for operator, coordinates in self.groups.items():
            for field, values in zip(pieces, operator.find_pieces(theta[coordinates]), strict=True):
                field[coordinates] = values
        return pieces
