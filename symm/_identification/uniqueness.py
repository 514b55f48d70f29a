"""The proofs, and the numeric evidence, that a solution of Eψ = 0 is the unique minimiser or root θ₀."""

from enum import Enum, unique
from functools import cached_property
from typing import ClassVar, override

from symm._algebra.facts import Facts
from symm._core.evidence import Evidence, EvidenceKind
from symm._identification.global_search import GlobalSearch, MinimumSearch, RootSearch
from symm._identification.likelihood_match import match_likelihood
from symm._identification.search_cache import SearchCache
from symm._identification.solution import Solution
from symm._problem.convexity import is_affine, satisfies_anderson_lemma
from symm._problem.problem import Problem

MAX_SEARCH_COUNT = 8  # sampled values of the constants at which a search runs before a solution is rejected

_NO_OTHER_SOLUTION = "uniqueness was only checked numerically: a search found no solution other than $θ₀$"


@unique
class Uniqueness(Enum):
    """The reason why θ₀ is unique. A result with several cases reports the one that is defined last."""

    CONVEX = Evidence(EvidenceKind.PROVED, "the loss is convex in the parameter and $θ₀$ is its only minimiser")
    QUADRATIC = Evidence(EvidenceKind.PROVED, "$ψ$ is linear in the parameter and $V$ is regular")
    LIKELIHOOD = Evidence(EvidenceKind.PROVED, "by Gibbs' inequality $θ₀$ is the only minimiser of the risk")
    UNIMODAL = Evidence(
        EvidenceKind.PROVED,
        "the loss grows with the distance from the parameter and the density is symmetric and strictly unimodal, so by "
        "Anderson's lemma the risk rises away from $θ₀$",
    )
    ONLY_ROOT = Evidence(EvidenceKind.PROVED, "$θ₀$ is the only solution of $Eψ_θ = 0$")
    POINTWISE = Evidence(
        EvidenceKind.ASSUMED,
        "the loss is convex in the residual, which at $θ₀$ is centred noise, so $θ₀$ minimises the risk at each value "
        "of the covariates; that no other parameter comes as close to the curve is assumed",
    )
    VERIFIED = Evidence(EvidenceKind.VERIFIED, _NO_OTHER_SOLUTION)
    SAMPLED = Evidence(EvidenceKind.SAMPLED, _NO_OTHER_SOLUTION)
    PARTLY_REFUTED = Evidence(
        EvidenceKind.SAMPLED, "uniqueness was only checked numerically, and fails for some values of the constants"
    )
    ASSUMED = Evidence(
        EvidenceKind.ASSUMED,
        "that $θ₀$ is the only solution, and well separated, cannot be shown for an unspecified law",
    )

    @property
    def evidence(self) -> Evidence:
        return self.value

    @property
    def proves_minimum(self) -> bool:
        """Whether the argument shows that θ₀ minimises a risk, so that V is positive semidefinite."""
        return self in (Uniqueness.CONVEX, Uniqueness.LIKELIHOOD, Uniqueness.UNIMODAL, Uniqueness.POINTWISE)


class UniquenessProver:
    """Shows that a solution is the only root of Eψ: by a theorem if one applies, and otherwise by a search."""

    search_class: ClassVar[type[GlobalSearch]] = RootSearch

    def __init__(self, problem: Problem, facts: Facts) -> None:
        self.problem = problem
        self.facts = facts
        self.searches = SearchCache(self.search_class, problem, facts)

    @cached_property
    def structural_proof(self) -> Uniqueness | None:
        """The property of the criterion alone by which any regular solution is unique, if it has one."""
        problem = self.problem
        if is_affine(problem.psi, problem.params):
            return Uniqueness.QUADRATIC
        domain_facts = self.facts.with_facts(*problem.parameter_space, *problem.model.find_support(self.facts))
        return Uniqueness.CONVEX if problem.criterion.has_convex_loss(problem.model.names, domain_facts) else None

    def check_explicit_solution(self, solution: Solution) -> Uniqueness | None:
        """Return the reason why `solution` is θ₀, or None if a search shows that it is not."""
        if proof := self.structural_proof or self._prove_uniqueness(solution):
            return proof
        if self.problem.model.unspecified_laws:
            return Uniqueness.ASSUMED
        confirmations = []
        for index in range(self._max_search_count):
            confirmations.append(self.searches.get_search(index).is_solved_by(solution.values))
            if len(confirmations) >= self._min_search_count and any(confirmations):
                return self._classify_searches(confirmations)
        return None

    def check_implicit_solution(self) -> Uniqueness | None:
        """Return the reason why Eψ = 0 defines one θ₀, or None if no search finds a unique solution."""
        if self.problem.model.unspecified_laws:
            return self.structural_proof or Uniqueness.ASSUMED
        search_count = 1 if self.structural_proof else self._min_search_count
        confirmations = [self._has_unique_solution(index) for index in range(search_count)]
        if not any(map(self._has_unique_solution, range(self._max_search_count))):
            return None
        return self.structural_proof or self._classify_searches(confirmations)

    def _prove_uniqueness(self, solution: Solution) -> Uniqueness | None:
        """Return the theorem by which the explicit `solution` is θ₀, if one applies."""
        return Uniqueness.ONLY_ROOT if solution.is_only_root else None

    def _has_unique_solution(self, index: int) -> bool:
        return self.searches.get_search(index).result.solution is not None

    def _classify_searches(self, confirmations: list[bool]) -> Uniqueness:
        if not all(confirmations):
            return Uniqueness.PARTLY_REFUTED
        return Uniqueness.SAMPLED if self.problem.constants else Uniqueness.VERIFIED

    @property
    def _min_search_count(self) -> int:
        if not self.problem.constants:
            return 1
        return 3 if len(self.problem.params) == 1 else 2  # a search in several parameters is slower

    @property
    def _max_search_count(self) -> int:
        return MAX_SEARCH_COUNT if self.problem.constants else 1


class LossUniquenessProver(UniquenessProver):
    """Shows that a solution is the only global minimiser of the risk."""

    search_class = MinimumSearch

    @override
    def _prove_uniqueness(self, solution: Solution) -> Uniqueness | None:
        problem = self.problem
        if solution.is_pointwise_minimum:
            return Uniqueness.POINTWISE
        if solution.route == "likelihood" and (solution.is_only_root or match_likelihood(problem, self.facts)):
            return Uniqueness.LIKELIHOOD
        if len(problem.params) > 1:
            return None  # in several dimensions, a local minimum that is the only stationary point need not be global
        if solution.is_only_root:
            return Uniqueness.ONLY_ROOT
        (loss,) = problem.criterion.branch_forms
        (param,) = problem.params
        if satisfies_anderson_lemma(loss, param, solution.values[param], problem.model, self.facts):
            return Uniqueness.UNIMODAL
        return None
