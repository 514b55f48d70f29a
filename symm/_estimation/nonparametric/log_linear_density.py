"""The ℓ₁-penalised maximum-likelihood estimator of a density exp(Σ θⱼψⱼ − b(θ)) on an interval."""

from dataclasses import dataclass
from typing import NamedTuple, override

import numpy as np
from sympy import Rational

from symm._core.branch import build_abs
from symm._estimation.nonparametric.series import Basis, Interval, Series
from symm._estimation.penalized.proximal_newton import minimize_proximal_newton
from symm._estimation.penalized.proximal_operator import COEFFICIENT, Penalty, compile_proximal_operator
from symm._estimation.solvers.solution import Status
from symm._numerics.numpy_eval import MIN_DIVISOR, Array
from symm.errors import ConvergenceError

_NODES_PER_PANEL = 16
_PANEL_COUNTS = (64, 512, 4096)  # tried in this order
_REFINEMENT_FACTOR = 3  # a rule with this many times the panels confirms b(θ)
_QUADRATURE_TOLERANCE = 1e-10


@dataclass(frozen=True, eq=False)
class LogLinearDensity(Series):
    """The density that is exp(series − `log_normalizer`) on the interval, and 0 outside it."""

    log_normalizer: float

    @override
    def evaluate_at(self, x: Array) -> Array:
        return np.exp(super().evaluate_at(x) - self.log_normalizer) * self.interval.contains_points(x)


class DensityFit(NamedTuple):
    """The estimate, its penalised objective, and a bound on the distance of that objective from the minimum."""

    density: LogLinearDensity
    objective: float
    gap: float


def fit_log_linear_density(x: Array, basis: Basis, interval: Interval, lam: float) -> DensityFit:
    """Minimise the mean negative log-likelihood of `x` plus `lam`·Σ |θⱼ|, refining the quadrature as needed."""
    sample_means = basis(x).mean(axis=0)
    proximal_operator = compile_proximal_operator(Rational(lam) * build_abs(COEFFICIENT), -np.inf, np.inf)
    penalty = Penalty([proximal_operator], np.zeros(len(sample_means), int))
    theta = np.zeros(len(sample_means))
    for panel_count in _PANEL_COUNTS:
        loss = _NegativeLogLikelihood(sample_means, basis, interval, panel_count)
        curvatures = loss.basis_values.var(axis=0) + MIN_DIVISOR
        with np.errstate(all="ignore"):
            theta, status, gap = minimize_proximal_newton(loss, penalty, theta, curvatures, 1 / np.sqrt(curvatures))
        if status != Status.SOLVED:
            continue
        refined_loss = _NegativeLogLikelihood(sample_means, basis, interval, _REFINEMENT_FACTOR * panel_count)
        refined_value = refined_loss.compute_value(theta)
        if abs(refined_value - loss.compute_value(theta)) < _QUADRATURE_TOLERANCE:
            density = LogLinearDensity(basis, theta, interval, refined_loss.log_normalizer)
            return DensityFit(density, refined_value + penalty.compute_value(theta), gap)
    raise ConvergenceError(
        f"The density estimate with {len(theta)} terms and `lam` = {lam} is too peaked to compute. "
        "Take fewer terms or a larger `lam`."
    )


class _NegativeLogLikelihood:
    """The loss b(θ) − θᵀ·`sample_means`, with b by a composite Gauss–Legendre rule of `panel_count` panels."""

    def __init__(self, sample_means: Array, basis: Basis, interval: Interval, panel_count: int) -> None:
        panel_nodes, panel_weights = np.polynomial.legendre.leggauss(_NODES_PER_PANEL)
        unit_nodes = (np.arange(panel_count)[:, None] + (panel_nodes + 1) / 2).ravel() / panel_count
        self.sample_means = sample_means
        self.basis_values = basis(interval.lower + interval.length * unit_nodes)
        self.weights = np.tile(panel_weights, panel_count) * interval.length / (2 * panel_count)

    def compute_value(self, theta: Array) -> float:
        """Return the loss at `theta`, and make `theta` the point of the derivatives and of `log_normalizer`."""
        exponents = self.basis_values @ theta
        max_exponent = exponents.max()
        masses = self.weights * np.exp(exponents - max_exponent)
        total_mass = masses.sum()
        self.probabilities = masses / total_mass
        self.log_normalizer = max_exponent + np.log(total_mass)
        return float(self.log_normalizer - self.sample_means @ theta)

    def compute_gradient(self) -> Array:
        """Return the mean of the basis under the current density, less `sample_means`."""
        return self.probabilities @ self.basis_values - self.sample_means

    def compute_hessian(self, indices: Array) -> Array:
        """Return the covariance matrix of the basis functions with `indices` under the current density."""
        columns = self.basis_values[:, indices]
        centered = columns - self.probabilities @ columns
        return centered.T * self.probabilities @ centered
