"""`Robustness`: the sensitivity of an estimator to contamination."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, override

import sympy as sp

from symm._asymptotics.result import Asymptotics
from symm._asymptotics.robustness import InfluenceAnalysis, Measure, compute_measure
from symm._asymptotics.vector_regression import VectorRegression
from symm._core.context import run_in_context
from symm._core.matrices import list_entries, to_scalar_or_matrix
from symm._notation.reader import Reader
from symm._report.blocks import Block, Paragraph
from symm._report.document import Document, Printable
from symm._report.formulas import build_formula
from symm.errors import ModelError


@dataclass(frozen=True, repr=False, eq=False)
class Robustness(Printable):
    """The robustness measures of an estimator.

    A measure that cannot be derived is None. With several parameters, a measure is a column with one entry for each.

    Attributes
    ----------
    gross_error_sensitivity, local_shift_sensitivity, rejection_point : sympy.Expr, sympy.ImmutableMatrix or None
        Properties of the influence function.
    breakdown_point : sympy.Expr or None
        The asymptotic breakdown point.
    """

    _asymptotics: Asymptotics

    @cached_property
    def gross_error_sensitivity(self) -> Any:
        """The supremum of the absolute value of the influence function."""
        if isinstance(self._asymptotics, VectorRegression):  # the influence is unbounded in the covariates
            return sp.oo
        return self._compute_measure(InfluenceAnalysis.compute_gross_error_sensitivity)

    @cached_property
    def local_shift_sensitivity(self) -> Any:
        """The supremum of the absolute slope of the influence function."""
        return self._compute_measure(InfluenceAnalysis.compute_local_shift_sensitivity)

    @cached_property
    def rejection_point(self) -> Any:
        """The distance beyond which the influence function is 0."""
        return self._compute_measure(InfluenceAnalysis.compute_rejection_point)

    @cached_property
    def breakdown_point(self) -> Any:
        """The breakdown point of a monotone estimator of location or scale, or of an L-statistic."""
        return self._compute_measure(InfluenceAnalysis.compute_breakdown_point)

    def worst_case_variance(self, eps: Any = "eps") -> Any:
        """Return Huber's maximum of the asymptotic variance under symmetric contamination.

        Parameters
        ----------
        eps : str, number or sympy.Expr, default "eps"
            The fraction of contamination, with 0 ≤ eps < 1.

        Returns
        -------
        sympy.Expr or None
            The maximum variance. For a positive `eps` it is None unless the estimator is a monotone estimator of the
            location of a symmetric law.

        Raises
        ------
        ModelError
            If `eps` is a number outside its range.

        Examples
        --------
        >>> import symm
        >>> symm.derive("abs(x - theta)", "Normal(0, 1)").robustness.worst_case_variance(0.1)
        50*pi/81
        """
        reader = Reader()
        fraction = reader.read_scalar(eps, "`eps`")
        if fraction.is_number and not 0 <= fraction < 1:
            raise ModelError(f"`eps` must be at least 0 and less than 1, not {eps}.")
        if fraction == 0:
            return self._asymptotics.to_user_symbols(self._asymptotics.variance)
        variance = self._compute_measure(lambda analysis: analysis.compute_worst_case_variance(fraction))
        return None if variance is None else variance.xreplace(reader.user_symbols)

    @run_in_context
    def _compute_measure(self, measure: Measure) -> Any:
        """Return `measure` for all components, or None if it cannot be derived for one of them."""
        asymptotics = self._asymptotics
        if isinstance(asymptotics, VectorRegression):
            return None
        component_count = len(list_entries(asymptotics.theta0))
        values = [compute_measure(asymptotics, measure, index) for index in range(component_count)]
        if any(value is None for value in values):
            return None
        return asymptotics.to_user_symbols(to_scalar_or_matrix([[value] for value in values]))

    @override
    def _build_document(self) -> Document:
        return Document(
            [
                *_build_measure_blocks("Gross-error sensitivity", "$γ*$", self.gross_error_sensitivity),
                *_build_measure_blocks("Local-shift sensitivity", "$λ*$", self.local_shift_sensitivity),
                *_build_measure_blocks("Rejection point", "$ρ*$", self.rejection_point),
                *_build_measure_blocks("Breakdown point", "$ε*$", self.breakdown_point),
            ]
        )


def _build_measure_blocks(title: str, label: str, value: Any) -> list[Block]:
    if value is None:
        return [Paragraph(title, ["Not derived."])]
    return [Paragraph(title, []), build_formula(label, value)]
