"""The programs of a row-wise criterion that has no single index."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import sympy as sp
from sympy import Expr, S

from symm._algebra.calculus import compute_derivative
from symm._algebra.facts import Facts
from symm._estimation.codegen.program import Program
from symm._estimation.codegen.ramps import replace_jumps_with_ramps
from symm._estimation.codegen.sufficient_statistics import find_sufficient_form
from symm._estimation.tables.sample import Sample
from symm._numerics.numpy_eval import Array


class StatisticPrograms(NamedTuple):
    """The programs of a criterion that is linear in sufficient statistics T."""

    values: Program  # T, from the variables
    loadings: Program  # ∂ψ/∂T in row-major order, from the parameters


class CompiledCriterion:
    """A loss and its ψ as programs.

    Attributes
    ----------
    statistics : StatisticPrograms or None
        None unless the criterion has sufficient statistics.
    derivative_program : Program
        The loss, ψ with ramps for its jumps, and ∂ψ/∂θ in row-major order. The inputs are the parameters, the
        statistics or else the variables, and one bandwidth for each switch.
    tracks_loss : bool
        Whether the first output of `derivative_program` is the loss, and not 0. That requires `should_track_loss`,
        and a ψ without jumps: with ramps it is not the gradient of the loss.
    """

    def __init__(
        self,
        loss: Expr,
        psi: Sequence[Expr],
        params: Sequence[sp.Symbol],
        variables: Sequence[sp.Symbol],
        facts: Facts,
        *,
        should_track_loss: bool,
    ) -> None:
        self.variables = variables
        self._loss_program = Program("loss", [*params, *variables], [loss])
        self._psi_program = Program("psi", [*params, *variables], psi)

        self.statistics = None
        data_symbols = variables
        if sufficient_form := find_sufficient_form([loss, *psi], params, variables, facts):
            loss, *psi = sufficient_form.exprs
            data_symbols = list(sufficient_form.symbols.values())
            self.statistics = StatisticPrograms(
                Program("statistics", variables, list(sufficient_form.symbols)),
                Program("loadings", params, _list_derivatives(psi, data_symbols)),
            )

        psi, bandwidths = replace_jumps_with_ramps(psi, params, variables)
        self.has_jumps = bool(bandwidths)
        self.tracks_loss = should_track_loss and not self.has_jumps
        self._switch_program = Program("switches", [*params, *variables], list(bandwidths) or [S.Zero])
        self.derivative_program = Program(
            "derivatives",
            [*params, *data_symbols, *bandwidths.values()],
            [loss if self.tracks_loss else S.Zero, *psi, *_list_derivatives(psi, params)],
        )

    @property
    def programs(self) -> list[Program]:
        """The programs that define the estimate."""
        statistic_programs = [self.statistics.values] if self.statistics else []
        return [self._loss_program, self._psi_program, *statistic_programs, self.derivative_program]

    def evaluate_rows(self, program: Program, sample: Sample, theta: Array, *bandwidths: Array) -> tuple[Any, ...]:
        """Run `program` on each row of `sample` at each point of `theta` (points × parameters)."""
        return program.run(*theta.T[..., None], *sample.get_columns(self.variables), *bandwidths)

    def _evaluate_full_rows(self, program: Program, sample: Sample, theta: Array) -> list[Array]:
        shape = (len(theta), sample.shape[1])
        return [np.broadcast_to(values, shape) for values in self.evaluate_rows(program, sample, theta)]

    def compute_losses(self, sample: Sample, theta: Array) -> Array:
        """Return the unweighted losses, as points × rows."""
        return self._evaluate_full_rows(self._loss_program, sample, theta)[0]

    def compute_scores(self, sample: Sample, theta: Array) -> Array:
        """Return the weighted ψ, with its jumps, as points × parameters × rows."""
        scores = np.stack(self._evaluate_full_rows(self._psi_program, sample, theta), 1)
        return scores if sample.weights is None else scores * sample.weights[:, None]

    def compute_switches(self, sample: Sample, theta: Array) -> list[Array]:
        """Return each expression at whose zero ψ jumps, as points × rows."""
        return self._evaluate_full_rows(self._switch_program, sample, theta)


def _list_derivatives(exprs: Sequence[Expr], symbols: Sequence[sp.Symbol]) -> list[Expr]:
    return [compute_derivative(expr, symbol) for expr in exprs for symbol in symbols]
