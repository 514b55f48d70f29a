"""L-statistics T(F) = ∫ w(u) F⁻¹(u) du + Σ mass·F⁻¹(level).

The influence function has the derivative w(F(x)), a jump at each single quantile, and the mean 0.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, override

import sympy as sp
from sympy import Expr, S
from sympy.core.function import AppliedUndef

from symm._algebra.calculus import compute_derivative
from symm._algebra.case_analysis import split_regular_cases
from symm._algebra.facts import Facts
from symm._algebra.kink_splitting import Piece, split_resolved_pieces
from symm._algebra.simplify import simplify_expression
from symm._asymptotics.cases import Case, attach_numeric_theta0, simplify_with_equations
from symm._asymptotics.moments import compute_second_moments
from symm._asymptotics.quantiles import QuantileTable
from symm._asymptotics.result import Asymptotics
from symm._core.branch import Branch, to_branch_form
from symm._core.traversal import create_internal_symbol, find_nodes, get_free_symbols, substitute_symbols
from symm._identification.result import Identification
from symm._identification.uniqueness import Uniqueness
from symm._integration.engine import ExpectationEngine, integrate_definite
from symm._integration.interval import DivergentIntegral
from symm._integration.limits import compute_one_sided_limit
from symm._integration.quadrature import Quadrature
from symm._problem.criteria import QUANTILE_LEVEL, LStatistic
from symm._problem.problem import Problem
from symm.errors import IrregularError, ModelError

_POINT = create_internal_symbol("y")  # the argument of the distribution function


class LStatisticAsymptotics(Asymptotics):
    """An L-statistic solves no estimating equation, so its ψ is that of the equivalent linear statistic."""

    @cached_property
    @override
    def psi(self) -> Any:
        untransformed = replace(self, target=())
        return untransformed.influence + untransformed.theta0 - self.problem.params[0]


def derive_l_statistic(problem: Problem, statistic: LStatistic) -> LStatisticAsymptotics:
    """Derive the asymptotics of `statistic`, the criterion of `problem`."""
    if problem.model.has_atoms:
        raise ModelError(
            "An L-statistic is derived under a continuous law, but `model` may have atoms: it has a discrete law, a "
            "constant variable or a piecewise formula."
        )
    tree = split_regular_cases(lambda facts: _LStatisticSolver(problem, statistic, facts).solve_case(), problem.facts)
    return LStatisticAsymptotics(problem, tree.require_leaves())


class _LStatisticSolver:
    """Computes the functional and its influence function in the region of the constants where `facts` hold."""

    def __init__(self, problem: Problem, statistic: LStatistic, facts: Facts) -> None:
        self._model = problem.model
        (self._param,) = problem.params
        (self._x,) = (symbol for symbol in statistic.symbols if symbol in problem.model.names)
        self._point_masses = statistic.point_masses
        weight = Piece(S.Zero, S.One, to_branch_form(statistic.weight))
        self._pieces = split_resolved_pieces(weight, QUANTILE_LEVEL, facts)

        levels = {*(piece.upper for piece in self._pieces[:-1]), *(level for level, _ in self._point_masses)}
        self._quantiles = quantiles = QuantileTable(problem, self._x, levels, facts)
        self._breakpoints = [quantiles[piece.upper] for piece in self._pieces[:-1]]
        # The estimating function T(F) − θ is linear in θ.
        self._identification = Identification(
            {}, "solved", Uniqueness.QUADRATIC, quantiles.unknowns, quantiles.equations, quantiles.numeric_values
        )
        self._facts = attach_numeric_theta0(facts.with_facts(*quantiles.list_order_conditions()), self._identification)

    def solve_case(self) -> Case:
        """Return the case, with the influence function as its score, so that V = −1."""
        facts = self._facts
        engine = ExpectationEngine(self._model, facts)
        slopes = self._compute_slopes()
        antiderivative = self._integrate_slopes(slopes)
        try:
            theta0, antiderivative_mean = self._compute_means(slopes, antiderivative, engine)
        except DivergentIntegral:
            raise IrregularError("infinite-variance", "The weighted quantiles have no mean. Trim the tails.") from None
        score = antiderivative - self._simplify_at_quantiles(antiderivative_mean) + self._build_quantile_steps()
        variance = [[self._simplify_at_quantiles(compute_second_moments([score], engine)[0][0])]]
        identification = self._identification._replace(
            values={self._param: self._simplify_at_quantiles(theta0)},
            equations=tuple(simplify_expression(facts.resolve_branches(e), facts) for e in self._quantiles.equations),
        )
        return Case(
            facts=facts.with_reference_point(None),
            identification=identification,
            scores=(score,),
            V=[[S.NegativeOne]],
            J=variance,
            variance=variance,
            has_jumps=bool(self._point_masses),
            methods={"V": frozenset(), "J": frozenset(engine.methods)},
        )

    @cached_property
    def _cdf(self) -> Expr:
        """F at `_POINT`."""
        return ExpectationEngine(self._model, self._facts, [_POINT]).compute_mean(Branch(self._x - _POINT, 0, 1))

    def _compute_slopes(self) -> list[Expr]:
        """Return w(F(`_POINT`)) for each piece of the weight. A constant piece does not require F."""
        return [
            substitute_symbols(piece.expr, {QUANTILE_LEVEL: self._cdf})
            if QUANTILE_LEVEL in get_free_symbols(piece.expr)
            else piece.expr
            for piece in self._pieces
        ]

    def _integrate_slopes(self, slopes: Sequence[Expr]) -> Expr:
        """Return a continuous function of x whose derivatives between the breakpoints are `slopes`."""
        breakpoints = self._breakpoints
        start = breakpoints[0] if breakpoints else self._quantiles.center or S.Zero
        formulas = [self._integrate_slope(slopes[0], start, self._x)]
        offset = S.Zero
        for index, (slope, lower) in enumerate(zip(slopes[1:], breakpoints, strict=True), 1):
            formulas.append(offset + self._integrate_slope(slope, lower, self._x))
            if index < len(breakpoints):
                offset += self._integrate_slope(slope, lower, breakpoints[index])
        return self._join_formulas(formulas)

    def _integrate_slope(self, slope: Expr, lower: Expr, upper: Expr) -> Expr:
        if _POINT not in get_free_symbols(slope):
            return slope * (upper - lower)
        if self._model.unspecified_laws:
            return Quadrature(slope, (_POINT, lower, upper))
        return integrate_definite(slope, _POINT, lower, upper, self._facts, [self._x])

    def _join_formulas(self, formulas: Sequence[Expr]) -> Expr:
        """Return the function of x that takes `formulas` in turn between the breakpoints."""
        joined = formulas[-1]
        for quantile, formula in zip(reversed(self._breakpoints), reversed(formulas[:-1]), strict=True):
            joined = Branch(self._x - quantile, joined, formula)
        return joined

    def _compute_means(
        self, slopes: Sequence[Expr], antiderivative: Expr, engine: ExpectationEngine
    ) -> tuple[Expr, Expr]:
        """Return T(F), and the mean of `antiderivative`."""
        x, facts, center = self._x, self._facts, self._quantiles.center
        weight = self._join_formulas([substitute_symbols(slope, {_POINT: x}) for slope in slopes])
        weighted_mean = engine.compute_mean(x * weight)  # computed even under symmetry, to show that it exists
        if center is None or not self._has_symmetric_weights():
            quantile_sum = sum(mass * self._quantiles[level] for level, mass in self._point_masses)
            return weighted_mean + quantile_sum, engine.compute_mean(antiderivative)
        total_weight = sum(integrate_definite(p.expr, QUANTILE_LEVEL, p.lower, p.upper, facts) for p in self._pieces)
        total_weight += sum(mass for _, mass in self._point_masses)
        return center * total_weight, facts.resolve_branches(substitute_symbols(antiderivative, {x: center}))

    def _has_symmetric_weights(self) -> bool:
        """Return whether the weight and the point masses are invariant under u ↦ 1 − u."""
        is_zero = self._facts.normalizer.is_zero
        for piece, opposite in zip(self._pieces, reversed(self._pieces), strict=True):
            reflected_weight = substitute_symbols(opposite.expr, {QUANTILE_LEVEL: 1 - QUANTILE_LEVEL})
            if not (is_zero(piece.lower + opposite.upper - 1) and is_zero(piece.expr - reflected_weight)):
                return False
        return all(
            any(
                is_zero(level + other_level - 1) and is_zero(mass - other_mass)
                for other_level, other_mass in self._point_masses
            )
            for level, mass in self._point_masses
        )

    def _build_quantile_steps(self) -> Expr:
        """Return the influence function of the single quantiles."""
        steps = []
        for level, mass in self._point_masses:
            quantile = self._quantiles[level]
            steps.append(mass / self._compute_density(quantile) * Branch(self._x - quantile, level, level - 1))
        return sp.Add(*steps)

    def _compute_density(self, quantile: Expr) -> Expr:
        """Return the density at `quantile`. Raise `IrregularError` unless it is positive and continuous there."""
        facts = self._facts
        density = self._differentiate_cdf()
        left, right = (compute_one_sided_limit(density, _POINT, quantile, side, facts) for side in (-1, 1))
        if facts.is_identically_zero(left) or not facts.is_identically_zero(left - right):
            raise IrregularError("singular-curvature", "The density is 0, or jumps, at a quantile that has weight.")
        return self._model.simplify_expression(right, facts)

    def _differentiate_cdf(self) -> Expr:
        """Return the density at `_POINT`, by the chain rule with F′ = f for each unspecified law."""
        densities = {law.cdf: law.density for law in self._model.unspecified_laws.values()}
        placeholders = {call: sp.Dummy() for call in find_nodes(self._cdf, AppliedUndef) if call.func in densities}
        cdf = self._cdf.xreplace(placeholders)
        density = compute_derivative(cdf, _POINT)
        for call, placeholder in placeholders.items():
            outer_derivative = compute_derivative(cdf, placeholder) * densities[call.func](*call.args)
            density += outer_derivative * compute_derivative(call.args[0], _POINT)
        return density.xreplace({placeholder: call for call, placeholder in placeholders.items()})

    def _simplify_at_quantiles(self, expr: Expr) -> Expr:
        """Simplify `expr` with the equations F(quantile) = level."""
        if self._model.unspecified_laws:
            levels = {}
            for level in self._quantiles.levels:
                cdf_value = substitute_symbols(self._cdf, {_POINT: self._quantiles[level]})
                levels[self._model.simplify_expression(cdf_value, self._facts)] = level
            expr = expr.xreplace({call: level for call, level in levels.items() if call.is_Function})
        return simplify_with_equations(expr, self._quantiles.equations, self._facts)
