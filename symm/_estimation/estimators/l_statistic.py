"""An L-statistic: its functional at the empirical distribution."""

from typing import override

import numpy as np
import sympy as sp
from sympy import Expr, S

from symm._algebra.facts import Facts
from symm._core.branch import to_branch_form
from symm._core.traversal import create_internal_symbol
from symm._estimation.codegen.program import Program
from symm._estimation.covariance.l_statistic import LStatisticCovariance, QuantileTerm
from symm._estimation.estimators.base import Estimates, Estimator
from symm._estimation.tables.sample import Sample
from symm._integration.engine import integrate_definite
from symm._numerics.numpy_eval import QUADRATURE_STEP, Array, evaluate_array, evaluate_constant
from symm._problem.criteria import QUANTILE_LEVEL, LStatistic
from symm.errors import DataError

_UPPER_LEVEL = create_internal_symbol("upper_level")
_WEIGHT_QUADRATURE_STEP = 1 / 24  # for a weight whose integral has no closed form


class LStatisticEstimator(Estimator):
    """A weighted sum of the order statistics of `variable`."""

    def __init__(self, criterion: LStatistic, variable: sp.Symbol) -> None:
        weight = to_branch_form(criterion.weight)
        level_facts = Facts().with_facts(_UPPER_LEVEL, 1 - _UPPER_LEVEL)
        self._variable = variable
        self._point_masses = criterion.point_masses
        self._weight_program = Program("weight", [QUANTILE_LEVEL], [weight])
        self._cumulative_weight = integrate_definite(
            weight, QUANTILE_LEVEL, S.Zero, _UPPER_LEVEL, level_facts, [_UPPER_LEVEL]
        )
        self._total_weight = integrate_definite(weight, QUANTILE_LEVEL, S.Zero, S.One, Facts())

    @property
    @override
    def programs(self) -> list[Program]:
        return [self._weight_program]

    @override
    def compute_estimates(self, sample: Sample, start: Array | None = None) -> Estimates:
        if sample.weights is not None:
            raise DataError("An L-statistic takes no weights for its rows. Omit `weights`.")
        values = sample.columns[self._variable]
        sorted_values = np.sort(values, 1)
        terms = [
            QuantileTerm(float(mass), _select_quantile(sorted_values, level)) for level, mass in self._point_masses
        ]
        weighted_sum = sorted_values @ self._compute_rank_weights(sample.shape[1])
        theta = weighted_sum[:, None] + sum(term.mass * term.value for term in terms)
        covariance_estimator = LStatisticCovariance(values, sorted_values, self._weight_program, terms)
        return Estimates(theta, np.zeros(len(theta), int), covariance_estimator)

    def _compute_rank_weights(self, n: int) -> Array:
        """Return the integral of the weight over each of `n` equal intervals of levels."""
        point = {_UPPER_LEVEL: np.arange(1, n) / n, QUADRATURE_STEP: _WEIGHT_QUADRATURE_STEP}
        cumulative_weights = np.broadcast_to(evaluate_array(self._cumulative_weight, point), n - 1)
        return np.diff(cumulative_weights, prepend=0, append=evaluate_constant(self._total_weight))


def _select_quantile(sorted_values: Array, level: Expr) -> Array:
    """Return the quantile at `level`. Of two adjacent values it is the more central, as in a Winsorised mean."""
    rank = sorted_values.shape[1] * level
    indices = []
    if level <= 0.5:
        indices.append(int(sp.floor(rank)))
    if level >= 0.5:
        indices.append(int(sp.ceiling(rank)) - 1)
    return sorted_values[:, indices].mean(1, keepdims=True)
