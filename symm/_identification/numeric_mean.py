"""The function θ ↦ Eψ_θ in floating point, at given values of the constants."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import sympy as sp
from sympy import Expr, S

from symm._algebra.case_analysis import TooManyCasesError, collect_assumptions
from symm._algebra.elimination import Substitution
from symm._algebra.facts import Facts, ReferencePoint
from symm._core.traversal import get_free_symbols, substitute_symbols
from symm._distributions.model import Chain
from symm._identification.candidates import iter_centered_candidates
from symm._identification.start_values import build_start_values
from symm._integration.engine import ExpectationEngine
from symm._numerics.numpy_eval import QUADRATURE_STEP, Array, evaluate_array
from symm._problem.problem import Problem

_COARSE_QUADRATURE_STEP = 1 / 7
_FINE_QUADRATURE_STEP = 1 / 12

# The test of flatness. Distances are multiples of the scale of each parameter.
_DIFFERENCE_STEP = 1e-3
_NEAR_DISTANCE = 0.1
_FAR_DISTANCES = (1, -1, 5, -5)
_FLATNESS_TOLERANCE = 1e-7  # of Eψ at the near distance, relative to Eψ at the far distances


class MeanFormulas(NamedTuple):
    """Eψ as expressions in the offsets of the parameters."""

    means: list[Expr]
    domain: list[Expr]  # all are positive where the parameters are admissible and Eψ exists


class NumericMean:
    """Evaluates Eψ at an offset θ − `origin`, so that a location far from 0 costs no digits.

    The last axis of an array of offsets runs over the parameters.
    """

    def __init__(self, problem: Problem, facts: Facts, constant_values: dict[sp.Symbol, float]) -> None:
        self.problem = problem
        self.params = problem.params
        self.constant_values = constant_values
        self.bounds = [bound.expr for bound in problem.parameter_space if -1 not in bound.signs]  # all are positive
        self._facts = facts.with_reference_point(ReferencePoint(constant_values, constant_values))

        # A bounded parameter is not shifted, so `bounds` hold for the offsets too.
        bounded_params = {symbol for bound in problem.parameter_space for symbol in get_free_symbols(bound.expr)}
        center = next(iter_centered_candidates(problem, facts), {})
        self.origin: Substitution = {
            param: S.Zero if param in bounded_params else center.get(param, S.Zero) for param in self.params
        }

    def _shift_to_origin(self, exprs: Sequence[Expr]) -> list[Expr]:
        shifted_params = {param: param + origin for param, origin in self.origin.items()}
        return [substitute_symbols(expr, shifted_params) for expr in exprs]

    @cached_property
    def formulas(self) -> MeanFormulas:
        """Eψ in closed form if it is a multiple integral, whose quadrature is slow, and otherwise as integrals."""
        model = self.problem.model
        psi = self._shift_to_origin(self.problem.psi)
        facts = self._facts.with_facts(*self.problem.parameter_space)
        is_multiple_integral = any(_count_integrals(chain) > 1 for chain in model.chains)

        def compute_means(facts: Facts) -> list[Expr]:
            return [
                ExpectationEngine(model, facts, self.params).compute_mean(expr, needs_value=is_multiple_integral)
                for expr in psi
            ]

        try:
            existence_conditions, means = collect_assumptions(compute_means, facts, self.params)
        except TooManyCasesError:
            existence_conditions, means = [], []
        if not is_multiple_integral or not means:
            means = [ExpectationEngine(model, facts).build_integral(expr) for expr in psi]
        return MeanFormulas(means, [*self.bounds, *existence_conditions])

    @cached_property
    def start_values(self) -> list[Array]:
        """Plausible offsets for each parameter."""
        return build_start_values(self.problem, self._shift_to_origin(self.problem.residuals), self.constant_values)

    @cached_property
    def scale(self) -> Array:
        """The typical spread of each parameter."""
        return np.array(
            [np.median(np.abs(values - np.median(values))) or np.std(values) or 1.0 for values in self.start_values]
        )

    def evaluate_at(self, offsets: Array) -> Array:
        """Return Eψ at `offsets`, with nan outside its domain."""
        columns = [np.real(self._evaluate_expression(mean, offsets)) for mean in self.formulas.means]
        is_inside = self.compute_margin(offsets, self.formulas.domain) > 0
        return np.where(is_inside[..., None], np.stack(columns, -1), np.nan)

    def compute_margin(self, offsets: Array, bounds: Sequence[Expr]) -> Array:
        """Return the least value of `bounds` at `offsets`. It is infinite if there are no bounds."""
        margins = [self._evaluate_expression(bound, offsets) for bound in bounds]
        return np.min([*margins, np.full(offsets.shape[:-1], np.inf)], 0)

    def _evaluate_expression(self, expr: Expr, offsets: Array) -> Array:
        point: dict[Any, Any] = {param: offsets[..., index] for index, param in enumerate(self.params)}
        values = evaluate_array(expr, self.constant_values | point | {QUADRATURE_STEP: _COARSE_QUADRATURE_STEP})
        return np.broadcast_to(values, offsets.shape[:-1])

    def to_offset(self, values: Substitution) -> Array:
        """Convert symbolic `values` of the parameters to an offset."""
        point = self.constant_values | {QUADRATURE_STEP: _FINE_QUADRATURE_STEP}
        offsets = (self._facts.normalizer.to_normal_form(values[param] - self.origin[param]) for param in self.params)
        return np.array([np.real(evaluate_array(offset, point)) for offset in offsets])

    def to_theta(self, offset: Array) -> Array:
        """Convert `offset` to numeric values of the parameters."""
        return offset + np.array([evaluate_array(self.origin[param], self.constant_values) for param in self.params])

    def format_offset(self, offset: Array) -> str:
        """Return the values of the parameters at `offset` as text, such as "a = 1, b = 2"."""
        values = zip(self.params, self.to_theta(offset), strict=True)
        return ", ".join(f"{param} = {value:.6g}" for param, value in values)

    def is_flat_at(self, offset: Array) -> bool:
        """Return whether Eψ stays zero along some line from `offset`, as opposed to growing slowly."""
        steps = np.diag(self.scale)
        distant_means = self.evaluate_at(offset + np.concatenate([distance * steps for distance in _FAR_DISTANCES]))
        magnitude = np.nanmax(np.abs(distant_means), initial=0)
        differences = np.nan_to_num(self.evaluate_at(offset + _DIFFERENCE_STEP * steps) - self.evaluate_at(offset))
        null_direction = np.linalg.svd(differences.T).Vh[-1] * self.scale
        nearby_means = self.evaluate_at(offset + np.outer([_NEAR_DISTANCE, -_NEAR_DISTANCE], null_direction))
        return bool((np.abs(nearby_means).max(-1) <= _FLATNESS_TOLERANCE * magnitude).any())


def _count_integrals(chain: Chain) -> int:
    """Return the number of variables of `chain` whose expectation is not a finite sum."""
    return sum(
        not (variable.is_discrete and (variable.upper - variable.lower).is_Integer) for variable in chain.variables
    )
