"""Hampel's measures from the influence function, and the breakdown point where a theorem gives it."""

import itertools
from collections.abc import Callable, Sequence
from contextlib import suppress

import sympy as sp
from sympy import Expr, S

from symm._algebra.calculus import compute_derivative
from symm._algebra.case_analysis import TooManyCasesError, is_zero_almost_everywhere, split_cases
from symm._algebra.display_form import to_display_form
from symm._algebra.facts import Facts
from symm._algebra.kink_splitting import Piece, compare_points
from symm._algebra.regions import to_piecewise
from symm._algebra.simplify import simplify_if_shorter
from symm._asymptotics.breakdown import (
    compute_l_statistic_breakdown,
    compute_limit_moduli,
    compute_monotone_breakdown,
    match_location_score,
)
from symm._asymptotics.cases import Case
from symm._asymptotics.extrema import compute_endpoint_limit, maximize_modulus, split_smooth_pieces
from symm._asymptotics.result import Asymptotics
from symm._core.branch import Branch
from symm._core.case_tree import CaseTree, Region
from symm._core.signals import ControlFlowSignal
from symm._core.traversal import create_internal_symbol, get_free_symbols, substitute_symbols
from symm._distributions.symmetry import find_symmetry_center
from symm._integration.domain import find_positive_bases
from symm._problem.criteria import LStatistic
from symm._problem.single_index import INDEX

type Measure = Callable[[InfluenceAnalysis], Expr | None]

_OUT_OF_DOMAIN = create_internal_symbol("outside")
_GENERIC_VALUES = (sp.Rational(3, 7), sp.Rational(-17, 5))  # their multiples fix the other variables on a line


def compute_measure(asymptotics: Asymptotics, measure: Measure, row: int = 0) -> Expr | None:
    """Return `measure` for the coordinate `row` of the estimator, or None unless it is derived in every case."""

    def split_case(_: Region, case: Case) -> CaseTree[Expr | None]:
        tree = split_cases(
            lambda facts: measure(InfluenceAnalysis(asymptotics, case, facts, row)), case.reference_facts
        )
        return tree.map_values(
            lambda value: None if value is None else to_display_form(simplify_if_shorter(value, case.facts), case.facts)
        )

    with suppress(ControlFlowSignal, TooManyCasesError):
        tree = asymptotics.regions.reduced_tree.refine_leaves(split_case)
        if all(value is not None for value in tree.values):
            return asymptotics.finalize_symbols(to_piecewise(tree, asymptotics.facts))
    return None


class InfluenceAnalysis:
    """The coordinate `row` of the influence function in `case`, at all values that a gross error could take.

    Each measure is None if it is not derived.
    """

    def __init__(self, asymptotics: Asymptotics, case: Case, facts: Facts, row: int) -> None:
        self._problem = problem = asymptotics.problem
        self._case = case
        self._facts = facts
        weights = asymptotics.compute_influence_weights(case)[row]
        self._influence = sp.Add(*(weight * score for weight, score in zip(weights, case.scores, strict=True)))
        self._variables = [name for name in problem.observation.names if name in get_free_symbols(self._influence)]
        self._x = self._variables[-1]
        # Whether the estimate is the root of one function ψ(x, θ) of scalars
        self._is_scalar_root = (
            len(problem.params) == len(self._variables) == 1 and problem.criterion.is_rowwise and not asymptotics.target
        )

    def compute_gross_error_sensitivity(self) -> Expr | None:
        """Return the supremum of the modulus of the influence function."""
        return self._compute_supremum(maximize_modulus)

    def compute_local_shift_sensitivity(self) -> Expr | None:
        """Return the Lipschitz constant of the influence function."""
        return self._compute_supremum(_maximize_slope)

    def compute_rejection_point(self) -> Expr | None:
        """Return the distance beyond which the influence is 0: from θ₀ for a location, and else from its midrange."""
        if len(self._variables) > 1:
            return None
        pieces = self._split_on_domain(self._influence, self._x)
        nonzero_pieces = [piece for piece in pieces if not self._facts.is_identically_zero(piece.expr)]
        lower, upper = nonzero_pieces[0].lower, nonzero_pieces[-1].upper
        if lower.is_infinite or upper.is_infinite:
            return S.Infinity
        if self._match_location_score() is None:
            center = (lower + upper) / 2
        else:
            (center,) = self._case.identification.values.values()
        return upper - center if compare_points(upper - center, center - lower, self._facts) > 0 else center - lower

    def compute_breakdown_point(self) -> Expr | None:
        """Return the breakdown point of an L-statistic, or of a monotone estimator of location or scale."""
        if isinstance(self._problem.criterion, LStatistic):
            return compute_l_statistic_breakdown(self._problem.criterion, self._facts)
        return compute_monotone_breakdown(self._problem, self._x, self._facts) if self._is_scalar_root else None

    def compute_worst_case_variance(self, contamination: Expr) -> Expr | None:
        """Return the largest variance if the fraction `contamination` of a symmetric law is replaced symmetrically.

        It requires an odd, monotone location score, for which the worst contamination lies at infinity.
        """
        facts = self._facts
        score = self._match_location_score()
        if score is None or not (moduli := compute_limit_moduli(score, facts)):
            return None
        if find_symmetry_center(self._problem.observation, self._x, facts) is None:
            return None
        if not is_zero_almost_everywhere(score + substitute_symbols(score, {INDEX: -INDEX}), facts):
            return None
        if S.Infinity in moduli:
            return S.Infinity
        V, J = self._case.V[0][0], self._case.J[0][0]
        return ((1 - contamination) * J + contamination * moduli[0] ** 2) / ((1 - contamination) * V) ** 2

    def _match_location_score(self) -> Expr | None:
        return match_location_score(self._problem, self._x, self._facts) if self._is_scalar_root else None

    def _split_on_domain(self, expr: Expr, x: sp.Symbol) -> list[Piece]:
        """Return the smooth pieces of `expr` on which it is real, and a likelihood is positive."""
        bounds = [fact.expr for fact in self._problem.criterion.support if x in get_free_symbols(fact.expr)]
        bounds += [base for base in find_positive_bases(expr, x) if -1 in self._facts.infer_signs(base)]
        for bound in bounds:
            expr = Branch(bound, expr, _OUT_OF_DOMAIN)
        pieces = split_smooth_pieces(Piece(-sp.oo, sp.oo, expr), x, self._facts)
        return [piece for piece in pieces if piece.expr != _OUT_OF_DOMAIN]

    def _compute_supremum(self, maximize: Callable[[Sequence[Piece], sp.Symbol, Facts], Expr]) -> Expr | None:
        """Apply `maximize` to the influence function. In several variables, only ∞ along some line can be shown."""
        for x, generic_value in itertools.product(self._variables, _GENERIC_VALUES):
            other_values = {name: generic_value * i for i, name in enumerate(self._variables, 1) if name != x}
            pieces = self._split_on_domain(substitute_symbols(self._influence, other_values), x)
            supremum = maximize(pieces, x, self._facts)
            if not other_values or supremum is S.Infinity:
                return supremum
        return None


def _maximize_slope(pieces: Sequence[Piece], x: sp.Symbol, facts: Facts) -> Expr:
    """Return the supremum of the modulus of the derivative of `pieces`, which is infinite at a jump."""
    for left, right in itertools.pairwise(pieces):
        jump = compute_endpoint_limit(left, x, 1, facts) - compute_endpoint_limit(right, x, -1, facts)
        if not facts.is_identically_zero(jump):
            return S.Infinity
    return maximize_modulus([piece._replace(expr=compute_derivative(piece.expr, x)) for piece in pieces], x, facts)
