"""Quantiles of the true law: in closed form, or else by their equations."""

import itertools
from collections.abc import Iterable
from dataclasses import replace
from functools import cmp_to_key, partial

import sympy as sp
from sympy import Expr, S

from symm._algebra.facts import Facts
from symm._algebra.kink_splitting import compare_points
from symm._core.traversal import get_free_symbols, has_any_symbol, substitute_symbols
from symm._distributions.symmetry import find_symmetry_center
from symm._identification.solver import Theta0Solver
from symm._problem.criteria import Loss
from symm._problem.problem import Problem


class QuantileTable:
    """The quantiles of the variable `x` at `levels`, and at 0 and 1. The implicit ones are named q1, q2, …."""

    def __init__(self, problem: Problem, x: sp.Symbol, levels: Iterable[Expr], facts: Facts) -> None:
        self._problem = problem
        self._x = x
        self._facts = facts
        self.center = find_symmetry_center(problem.model, x, facts)
        self.levels = sorted(levels, key=cmp_to_key(partial(compare_points, facts=facts)))
        self.unknowns: tuple[sp.Symbol, ...] = ()
        self.equations: tuple[Expr, ...] = ()
        self.numeric_values: tuple[Expr, ...] = ()
        self._quantiles: dict[Expr, Expr] = {S.Zero: -sp.oo, S.One: sp.oo}
        for level in self.levels:
            reflection = self._reflect_quantile(level)
            self._quantiles[level] = self._solve_quantile(level) if reflection is None else reflection

    def __getitem__(self, level: Expr) -> Expr:
        return self._quantiles[level]

    def list_order_conditions(self) -> list[Expr]:
        """Return positive expressions that order `unknowns` among the quantiles, the support's ends and the centre."""
        facts = self._facts
        quantiles = [self[level] for level in self.levels]
        margins = [upper - lower for lower, upper in itertools.pairwise(quantiles)]
        for bound in self._problem.model.find_support(facts):
            if self._x in get_free_symbols(bound.expr):
                margins += [substitute_symbols(bound.expr, {self._x: quantile}) for quantile in quantiles]
        if self.center is not None:
            margins += [facts.decide_sign(level - S.Half) * (self[level] - self.center) for level in self.levels]
        return [expr for expr in map(facts.normalizer.to_normal_form, margins) if has_any_symbol(expr, self.unknowns)]

    def _reflect_quantile(self, level: Expr) -> Expr | None:
        """Return the quantile at `level` from that at 1 − `level`, if the law is symmetric and that one is known."""
        if self.center is not None:
            for other_level, quantile in self._quantiles.items():
                if self._facts.normalizer.is_zero(other_level + level - 1):
                    return 2 * self.center - quantile
        return None

    def _solve_quantile(self, level: Expr) -> Expr:
        """Return the minimiser of the check loss at `level`, and record its equation if it is implicit."""
        name = f"q{len(self.unknowns) + 1}"
        param = sp.Symbol(f"{name}_")
        loss = (self._x - param) * (level - sp.Piecewise((1, self._x < param), (0, True)))
        problem = replace(self._problem, criterion=Loss((loss,), (param,)), theta0_hint=())
        identification = Theta0Solver(problem, self._facts).find_theta0()
        symbols = dict.fromkeys(identification.unknowns, sp.Symbol(name))
        self.unknowns += tuple(symbols.values())
        self.equations += tuple(substitute_symbols(equation, symbols) for equation in identification.equations)
        self.numeric_values += identification.numeric_values
        return substitute_symbols(identification.values[param], symbols)
