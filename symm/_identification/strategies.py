"""The order in which solutions of Eψ = 0 are sought, for each kind of criterion."""

from collections.abc import Iterator
from typing import ClassVar, override

from sympy import Expr, S

from symm._algebra.facts import Facts
from symm._core.traversal import has_any_symbol, list_subexpressions
from symm._identification.candidates import (
    iter_centered_candidates,
    iter_predictor_candidates,
    iter_shifted_candidates,
    recognize_closed_forms,
)
from symm._identification.likelihood_match import match_likelihood
from symm._identification.mean_equations import MeanEquations
from symm._identification.solution import Route, Solution
from symm._identification.true_curve import match_true_curve
from symm._identification.uniqueness import LossUniquenessProver, UniquenessProver
from symm._problem.criteria import Likelihood, Loss
from symm._problem.problem import Problem


def create_strategy(problem: Problem, facts: Facts) -> SolutionStrategy:
    """Return the strategy for the criterion of `problem`. This is the layer's one dispatch on the criterion's class."""
    match problem.criterion:
        case Likelihood():
            return LikelihoodStrategy(problem, facts)
        case Loss():
            return LossStrategy(problem, facts)
        case _:
            return SolutionStrategy(problem, facts)


class SolutionStrategy:
    """The methods that apply to any estimating function ψ."""

    prover_class: ClassVar[type[UniquenessProver]] = UniquenessProver

    def __init__(self, problem: Problem, facts: Facts) -> None:
        self.problem = problem
        self.facts = facts
        self.prover = self.prover_class(problem, facts)
        self.equations = MeanEquations(problem, facts, self.prover.searches)

    def iter_solutions(self) -> Iterator[Solution]:
        """Yield solutions of Eψ = 0, those of the cheapest methods first."""
        problem, facts, equations = self.problem, self.facts, self.equations
        # This generator runs once, at the first `yield from` that reaches it.
        general_solutions = equations.iter_solutions({}, "solved")
        if problem.is_centered:
            yield from equations.iter_solutions(dict.fromkeys(problem.params, S.Zero), "symmetry")
        if _is_separable(problem):
            yield from general_solutions
        for candidate in iter_centered_candidates(problem, facts):
            yield from equations.try_candidate(candidate, "symmetry")
        yield from self._iter_hint_solutions("verified")
        for candidate in iter_predictor_candidates(problem, facts):
            yield from equations.try_candidate(candidate, "verified")
        shifted_solutions = [
            solution
            for candidate in iter_shifted_candidates(problem, facts)
            for solution in equations.iter_solutions(candidate, "solved")
        ]
        yield from shifted_solutions
        if all(len(chain.variables) <= 1 for chain in problem.model.chains):
            yield from general_solutions
        if not shifted_solutions:
            yield from self._iter_recognized_solutions()
            yield from general_solutions

    def _iter_hint_solutions(self, route: Route) -> Iterator[Solution]:
        if hint := self.problem.theta0_hint:
            yield from self.equations.iter_solutions(dict(zip(self.problem.params, hint, strict=True)), route)

    def _iter_recognized_solutions(self) -> Iterator[Solution]:
        """Yield the solutions that extend the closed forms recognised in the result of a numeric search."""
        search = self.prover.searches.get_search()
        if (offset := search.result.solution) is None:
            return
        if candidate := recognize_closed_forms(self.problem, search.mean.to_theta(offset), search.mean.constant_values):
            yield from self.equations.iter_solutions(candidate, "verified")


class LossStrategy(SolutionStrategy):
    """For a loss that is not known to be convex, first tries the true parameters that the model states."""

    prover_class = LossUniquenessProver

    @override
    def iter_solutions(self) -> Iterator[Solution]:
        if not self.prover.structural_proof and (values := match_true_curve(self.problem, self.facts)):
            yield Solution(values, "verified", is_pointwise_minimum=True)
        yield from self._iter_likelihood_solutions()
        yield from super().iter_solutions()

    def _iter_likelihood_solutions(self) -> Iterator[Solution]:
        if not self.prover.structural_proof and (values := match_likelihood(self.problem, self.facts)):
            yield Solution(values, "likelihood", is_only_root=True)


class LikelihoodStrategy(LossStrategy):
    """For a declared likelihood, the hint holds the model's values of the family's arguments."""

    @override
    def _iter_likelihood_solutions(self) -> Iterator[Solution]:
        yield from self._iter_hint_solutions("likelihood")
        yield from super()._iter_likelihood_solutions()


def _is_separable(problem: Problem) -> bool:
    """Return whether each term of ψ is a function of the parameters times a function of the data."""
    return all(
        _is_polynomial_operation(node)
        for psi in problem.psi
        for node in list_subexpressions(psi)
        if has_any_symbol(node, problem.params) and has_any_symbol(node, problem.model.names)
    )


def _is_polynomial_operation(node: Expr) -> bool:
    return bool(node.is_Add or node.is_Mul or (node.is_Pow and node.exp.is_Integer and node.exp > 0))
