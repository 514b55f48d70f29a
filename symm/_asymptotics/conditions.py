"""The regularity conditions of van de Geer's Lemmas 5.4.1 and 5.6.1, and how far each was shown."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Literal, NamedTuple, override

from symm._algebra.kink_splitting import BreakpointUnsolved, find_breakpoints
from symm._asymptotics.cases import Case
from symm._asymptotics.envelope import EnvelopeCheck, LossEnvelopeCheck
from symm._asymptotics.result import Asymptotics
from symm._asymptotics.vc_classes import is_vc_class
from symm._core.branch import Branch
from symm._core.evidence import EvidenceKind
from symm._core.traversal import find_nodes
from symm._identification.uniqueness import Uniqueness
from symm._problem.convexity import is_affine, is_monotone
from symm._problem.criteria import Kernel, Loss, LStatistic
from symm._problem.problem import Problem

type Status = Literal["holds", "fails", "assumed"]


class Condition(NamedTuple):
    """A regularity condition of a derivation, as `Derivation.conditions` lists it.

    Attributes
    ----------
    name : str
        "consistency", "linearity", or the letter of the condition in van de Geer's lemma.
    statement : str
        What the condition requires. Formulas are enclosed in dollar signs.
    status : {"holds", "fails", "assumed"}
        Whether the condition was shown, refuted, or neither.
    argument : str
        The reason for `status`.

    Examples
    --------
    >>> import symm
    >>> consistency = symm.derive("(x - theta)^2", "Normal(0, 1)").conditions[0]
    >>> consistency.name, consistency.status
    ('consistency', 'holds')
    """

    name: str
    statement: str
    status: Status
    argument: str

    def __repr__(self) -> str:
        return f"{self.name} ({self.statement}) {self.status}: {self.argument}".replace("$", "")


class _Finding(NamedTuple):
    """The status of a condition and the argument for it, which several conditions may share."""

    status: Status
    argument: str


def check_conditions(asymptotics: Asymptotics) -> tuple[Condition, ...]:
    """Return the regularity conditions for the kind of criterion that `asymptotics` has."""
    problem = asymptotics.problem
    match problem.criterion:
        case LStatistic():
            argument = "it holds for bounded weights if the quantiles at their jumps are unique and the tails allow it"
            return _list_linearity_conditions("assumed", argument)
        case Kernel() if problem.model.unspecified_laws:
            argument = "by Hoeffding's theorem it holds if the kernel has a second moment"
            return _list_linearity_conditions("assumed", argument)
        case Kernel():
            return _list_linearity_conditions("holds", "the kernel has a second moment, so Hoeffding's theorem applies")
        case Loss():
            return _LossConditions(asymptotics).list_conditions()
        case _:
            return _EquationConditions(asymptotics).list_conditions()


def get_lemma_name(conditions: Sequence[Condition]) -> str:
    """Return the name of the lemma to which `conditions` belong."""
    return "Lemma 5.6.1" if any(condition.name == "A" for condition in conditions) else "Lemma 5.4.1"


def _list_linearity_conditions(status: Status, argument: str) -> tuple[Condition, ...]:
    return (Condition("linearity", "$θ̂ₙ − θ₀ = Pₙl + o_P(1/√n)$", status, argument),)


@dataclass(frozen=True)
class _EquationConditions:
    """Consistency, and the conditions b and c of Lemma 5.4.1."""

    asymptotics: Asymptotics

    envelope_check_class: ClassVar[type[EnvelopeCheck]] = EnvelopeCheck
    required_curvature: ClassVar[str] = "invertible"

    @property
    def problem(self) -> Problem:
        return self.asymptotics.problem

    def list_conditions(self) -> tuple[Condition, ...]:
        return Condition("consistency", "$θ̂ₙ → θ₀$ in probability", *self._check_consistency()), *self._check_lemma()

    def _check_lemma(self) -> list[Condition]:
        return [
            Condition("b", "$Eψ_θ = V(θ − θ₀) + o(|θ − θ₀|)$", *self._check_expansion()),
            Condition("c", "the $ψ_θ$ near $θ₀$ form a Donsker class, continuous in $L₂$", *self._donsker_finding),
        ]

    def _check_consistency(self) -> _Finding:
        """Extend the weakest argument for the uniqueness of θ₀ to one for consistency."""
        problem = self.problem
        reasons = (case.identification.uniqueness for case in self.asymptotics.cases)
        uniqueness = max(reasons, key=list(Uniqueness).index)
        argument = uniqueness.evidence.argument
        match uniqueness:
            case Uniqueness.CONVEX:
                return _Finding("holds", f"{argument} (Lemma 5.2.2)")
            case Uniqueness.QUADRATIC:
                return _Finding("holds", f"{argument}, so the law of large numbers suffices")
            case Uniqueness.LIKELIHOOD:
                return _Finding("assumed", f"{argument}; that the minimum is well separated is assumed")
            case Uniqueness.UNIMODAL:
                argument += " and the minimum is well separated"
                if is_vc_class(problem.criterion.branch_forms, problem.params, problem.model.names):
                    return _Finding("holds", argument)
                return _Finding("assumed", f"{argument}; a uniform law of large numbers is assumed")
            case Uniqueness.ONLY_ROOT:
                if self._is_monotone():
                    return _Finding("holds", f"$ψ$ is monotone in the parameter and {argument}")
                return _Finding("assumed", f"{argument}; that the estimator stays in a compact set is assumed")
        if uniqueness.evidence.kind is EvidenceKind.SAMPLED:
            argument += " (at a few values of the constants; giving them values repeats the search)"
        return _Finding("assumed", argument)

    def _is_monotone(self) -> bool:
        problem = self.problem
        facts = self.asymptotics.facts.with_facts(*problem.parameter_space)
        return len(problem.params) == 1 and is_monotone(problem.psi[0], problem.params[0], problem.model.names, facts)

    def _check_expansion(self) -> _Finding:
        """Check that Eψ is differentiable at θ₀, with a regular V."""
        problem = self.problem
        curvature = f"$V$ is {self.required_curvature}"
        if problem.model.unspecified_laws and any(find_nodes(psi, Branch) for psi in problem.psi):
            requirement = (
                "has no atom at the kinks of $ψ$"
                if self._is_psi_continuous
                else "has a density that is continuous at the jumps of $ψ$"
            )
            return _Finding("assumed", f"it holds if the unspecified law {requirement} and {curvature}")
        if self._donsker_finding.status != "holds" and not is_affine(problem.psi, problem.params):
            return _Finding("assumed", f"{curvature}, but differentiating under the expectation was not justified")
        argument = f"$Eψ_θ$ has the derivative $V$ at $θ₀$, and {curvature}"
        if any(evidence.is_numeric for evidence in self.asymptotics.evidence):
            argument += " (by numeric evidence)"
        return _Finding("holds", argument)

    @cached_property
    def _donsker_finding(self) -> _Finding:
        """The finding for the first case in which the Donsker property is not proved, or else for the first case."""
        evidence = min(
            map(self.envelope_check_class(self.problem).check_case, self.asymptotics.cases),
            key=lambda evidence: evidence.kind is EvidenceKind.PROVED,
        )
        argument = evidence.argument
        if self.asymptotics.original_problem is not self.problem:  # a regression was reduced to its residual
            argument += ", apart from the covariates, whose second moments are finite"
        return _Finding("holds" if evidence.kind is EvidenceKind.PROVED else "assumed", argument)

    @cached_property
    def _is_psi_continuous(self) -> bool:
        return all(_has_continuous_psi(self.problem, case) for case in self.asymptotics.cases)


class _LossConditions(_EquationConditions):
    """Adds the condition a. If that fails, A, B and C of Lemma 5.6.1 replace the conditions of Lemma 5.4.1."""

    envelope_check_class = LossEnvelopeCheck
    required_curvature = "positive definite"

    @override
    def _check_lemma(self) -> list[Condition]:
        statement = "the loss is differentiable in the parameter for all data"
        if self._is_psi_continuous:
            return [Condition("a", statement, "holds", "$ψ$ has no jump"), *super()._check_lemma()]
        status = self._donsker_finding.status
        argument = (
            "the kinks have probability 0, and the difference quotients are dominated by the envelope"
            if status == "holds"
            else "it follows from the envelope in C"
        )
        return [
            Condition("a", statement, "fails", "the loss has a kink, so A, B and C take the place of a, b and c"),
            Condition("A", "the loss is differentiable in quadratic mean", status, argument),
            Condition("B", "the risk has a quadratic expansion at $θ₀$", *self._check_expansion()),
            Condition("C", "the difference quotients form a Donsker class", *self._donsker_finding),
        ]


def _has_continuous_psi(problem: Problem, case: Case) -> bool:
    """Return whether ψ is shown to have no jump, which requires all its breakpoints. It may have an infinite slope."""
    if case.has_jumps:
        return False
    try:
        for psi in problem.psi:
            for variable in problem.model.names:
                find_breakpoints(psi, variable, case.facts)
    except BreakpointUnsolved:
        return False
    return True
