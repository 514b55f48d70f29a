"""The steps of a derivation, and the document that presents them."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import sympy as sp
from sympy.core.relational import Relational

from symm._asymptotics.conditions import Condition, get_lemma_name
from symm._asymptotics.result import Asymptotics
from symm._core.matrices import list_entries
from symm._numerics.special_functions import Li, Phi, Phiinv, betainc, gammainc, phi
from symm._report.blocks import Block, Formula, Paragraph, join_with_commas, remove_math_delimiters
from symm._report.document import Document
from symm._report.formulas import approximate_value, build_formula
from symm._report.models import describe_model
from symm._report.printers.printer import is_inequality
from symm._report.wording import Wording, select_wording

_CONDITIONS_SOURCE = "van de Geer, Empirical Processes in M-Estimation"
_MAX_INLINE_ASSUMPTION_OPERATION_COUNT = 14

_INTEGRATION_REMARKS = frozendict(
    integral=" No closed form was found for the integrals or sums that remain.",
    dropped=" A closed form failed its numeric check and was dropped.",
    sympy=" SymPy's integrator closed an integral, and quadrature confirmed it.",
)
_FUNCTION_DEFINITIONS = frozendict(
    {
        (Phi, phi, Phiinv): "$Φ$ and $φ$ are the standard normal distribution function and density",
        (sp.polygamma,): "$ψ₀$ and $ψ₁$ are the digamma and trigamma functions",
        (gammainc,): "gammainc is the regularised lower incomplete gamma function",
        (betainc,): "betainc$(a, b, x)$ is the regularised incomplete beta function",
        (Li,): "Li is the polylogarithm",
        (sp.besselk,): "K is the modified Bessel function of the second kind",
    }
)


class Step(NamedTuple):
    """One quantity of a derivation.

    Attributes
    ----------
    quantity : str
        The name of the attribute of `Derivation`, such as "variance".
    value : sympy.Expr or sympy.Matrix
        The formula of the quantity.
    reason : str
        The method that gave it.
    """

    quantity: str
    value: Any
    reason: str

    def __repr__(self) -> str:
        return f"{self.quantity} = {self.value}: {remove_math_delimiters(self.reason)}"


def list_steps(asymptotics: Asymptotics) -> tuple[Step, ...]:
    """Return a step for each quantity of `asymptotics`, in the order of the derivation."""
    return _build_steps(asymptotics, select_wording(asymptotics))


def _build_steps(asymptotics: Asymptotics, wording: Wording) -> tuple[Step, ...]:
    has_jumps = any(case.has_jumps for case in asymptotics.cases)
    jump_remark = " Each jump of $ψ$ adds a density term." if has_jumps else ""
    delta_remark = " The delta method multiplies it by the gradient of the target." if asymptotics.target else ""
    reasons = {
        "psi": wording.psi_reason,
        "theta0": wording.theta0_reason,
        "V": f"$V$ is the derivative of $θ ↦ Eψ_θ$ at $θ₀$.{jump_remark}{_describe_integration(asymptotics, 'V')}",
        "J": f"{wording.J_formula} at $θ₀$.{_describe_integration(asymptotics, 'J')}",
        "influence": wording.influence_reason + delta_remark,
        "variance": f"The variance of the influence function is {wording.variance_formula}.{delta_remark}",
    }
    return tuple(Step(quantity, getattr(asymptotics, quantity), reason) for quantity, reason in reasons.items())


def _describe_integration(asymptotics: Asymptotics, quantity: str) -> str:
    """Return a remark on each notable method that the integrals of `quantity` required."""
    methods = {method for case in asymptotics.cases for method in case.methods[quantity]}
    if not any(entry.has(sp.Integral, sp.Sum) for entry in list_entries(getattr(asymptotics, quantity))):
        methods.discard("integral")
    return "".join(remark for method, remark in _INTEGRATION_REMARKS.items() if method in methods)


def build_derivation_document(
    asymptotics: Asymptotics, conditions: tuple[Condition, ...], information_equality: bool | None
) -> Document:
    """Return the printed form of a derivation. `information_equality` is None unless the criterion is a likelihood."""
    wording = select_wording(asymptotics)
    steps = {step.quantity: step for step in _build_steps(asymptotics, wording)}

    def describe_step(title: str, symbol: str, quantity: str) -> list[Block]:
        step = steps[quantity]
        return [Paragraph(title, [step.reason]), build_formula(symbol, step.value, asymptotics.unknowns)]

    blocks = [
        *_describe_setting(asymptotics, wording),
        *_describe_assumptions(asymptotics.assumptions),
        *_describe_notation([step.value for step in steps.values()]),
    ]
    if wording.is_explicit:
        blocks += _describe_theta0(asymptotics, steps["theta0"])
    else:
        blocks += describe_step("Score", "$ψ_θ$", "psi")
        blocks += _describe_theta0(asymptotics, steps["theta0"])
        blocks += describe_step("Curvature", "$V$", "V")
        blocks += describe_step("Variance of the score", "$J$", "J")
    if information_equality is not None:
        blocks.append(_describe_information_equality(information_equality))
    blocks += describe_step("Influence function", "$l$", "influence")
    blocks += _describe_conditions(conditions, wording)
    blocks += _describe_limit_law(asymptotics, steps["variance"])
    problem = asymptotics.original_problem
    return Document(blocks, [*reversed(problem.observation.names), *problem.params, *asymptotics.unknowns])


def _describe_setting(asymptotics: Asymptotics, wording: Wording) -> Iterator[Block]:
    model = describe_model(asymptotics.original_problem.observation.statements)
    yield Paragraph("Setting", ["The observations are independent, with ", *model, ". ", *wording.definition])
    if wording.definition_formula is not None:
        yield wording.definition_formula
    if asymptotics.target:
        yield Paragraph("", ["The target is"])
        yield Formula("$g(θ)$", asymptotics.display_target)


def _describe_assumptions(assumptions: Sequence[Any]) -> Iterator[Block]:
    """Yield the list of `assumptions`. A long relation is stated as the sign of a Qᵢ, which is then displayed."""
    if not assumptions:
        return
    long_relations = [
        assumption
        for assumption in assumptions
        if isinstance(assumption, Relational) and sp.count_ops(assumption) > _MAX_INLINE_ASSUMPTION_OPERATION_COUNT
    ]
    abbreviations = {sp.Symbol(f"Q{number}"): relation for number, relation in enumerate(long_relations, start=1)}
    conditions = _merge_bounds([assumption for assumption in assumptions if assumption not in long_relations])
    conditions += [relation.func(symbol, 0, evaluate=False) for symbol, relation in abbreviations.items()]
    yield Paragraph("Assumptions", [*join_with_commas(conditions), "."])
    for symbol, relation in abbreviations.items():
        yield Formula(symbol, relation.lhs - relation.rhs)


def _merge_bounds(conditions: list[Any]) -> list[Any]:
    """Return `conditions` with the two numeric bounds on a symbol joined, so that they print as 0 < τ < 1."""
    for lower, upper in itertools.permutations(filter(is_inequality, conditions), 2):
        if lower.gts == upper.lts and lower.gts.is_Symbol and lower.lts.is_number and upper.gts.is_number:
            return _merge_bounds([sp.And(lower, upper) if c == lower else c for c in conditions if c != upper])
    return conditions


def _describe_notation(values: Sequence[Any]) -> Iterator[Block]:
    """Yield the definitions of the special functions in `values`, if there are any."""
    definitions = [
        definition
        for functions, definition in _FUNCTION_DEFINITIONS.items()
        if any(value.has(*functions) for value in values)
    ]
    if definitions:
        yield Paragraph("Notation", ["; ".join(definitions), "."])


def _describe_theta0(asymptotics: Asymptotics, step: Step) -> Iterator[Block]:
    yield Paragraph("Limit", [step.reason])
    if asymptotics.unknowns:
        yield from (build_formula("$0$", equation) for equation in asymptotics.equations)
    symbol = "$g(θ₀)$" if asymptotics.target else "$θ₀$"
    is_tautology = step.value in asymptotics.unknowns and step.value.name == "theta0"  # it would print as θ₀ = θ₀
    if not is_tautology:
        yield build_formula(symbol, step.value, asymptotics.unknowns)
    elif (approximation := approximate_value(step.value, asymptotics.unknowns)) is not None:
        yield Formula(symbol, approximation, sign="≈")


def _describe_information_equality(is_satisfied: bool) -> Paragraph:
    if is_satisfied:
        return Paragraph("", ["Here $V = J$: it is the Fisher information."])
    return Paragraph("", ["Here $V ≠ J$: the likelihood is misspecified, so only the sandwich is valid."])


def _describe_conditions(conditions: tuple[Condition, ...], wording: Wording) -> Iterator[Block]:
    citation = f"Those of {get_lemma_name(conditions)} in {_CONDITIONS_SOURCE}{wording.conditions_qualifier}."
    yield Paragraph("Conditions", [] if wording.is_explicit else [citation])
    for condition in conditions:
        label = condition.name.capitalize() if len(condition.name) > 1 else f"Condition {condition.name}"
        predicate = "is assumed" if condition.status == "assumed" else condition.status
        yield Paragraph("", [f"{label} ({condition.statement}) {predicate}: {condition.argument}."])


def _describe_limit_law(asymptotics: Asymptotics, step: Step) -> Iterator[Block]:
    error = "g(θ̂ₙ) − g(θ₀)" if asymptotics.target else "θ̂ₙ − θ₀"
    yield Paragraph("Limit law", [step.reason, f" So $√n({error}) ⇝ N(0, Ω)$ with"])
    yield build_formula("$Ω$", step.value, asymptotics.unknowns)
