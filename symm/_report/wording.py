"""The sentences of a derivation that depend on the kind of its criterion."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import sympy as sp

from symm._asymptotics.result import Asymptotics
from symm._problem.criteria import QUANTILE_LEVEL, Criterion, Kernel, Loss, LStatistic
from symm._report.blocks import Formula, Part, join_with_commas
from symm._report.formulas import build_formula

# By the route that identified θ₀
_THETA0_REASONS = frozendict(
    likelihood="The loss is the model's own negative log-likelihood, so the true value solves $Eψ_θ = 0$.",
    symmetry="With the residual centred, $Eψ_θ = 0$.",
    verified="A candidate was substituted, and found to solve $Eψ_θ = 0$.",
    solved="Solving $Eψ_θ = 0$ gives",
    implicit="$Eψ_θ = 0$ has no solution in closed form, so it defines the limit.",
    assumed="The errors are assumed to be centred, so that $Eψ_θ = 0$ at the true coefficients.",
)


@dataclass(frozen=True)
class Wording:
    """How a derivation describes one kind of criterion."""

    definition: Sequence[Part]  # of the estimator
    definition_formula: Formula | None  # completes `definition`
    psi_reason: str
    theta0_reason: str
    J_formula: str
    influence_reason: str
    variance_formula: str
    conditions_qualifier: str  # follows the citation of the regularity conditions
    is_explicit: bool  # the estimator solves no equation, so ψ, V, J and the citation are not printed


def select_wording(asymptotics: Asymptotics) -> Wording:
    """Return the wording for the criterion of `asymptotics`."""
    criterion = asymptotics.original_problem.criterion
    match criterion:
        case Loss():
            return _build_loss_wording(criterion, asymptotics)
        case Kernel():
            return _build_kernel_wording(criterion, asymptotics)
        case LStatistic():
            return _build_l_statistic_wording(criterion, asymptotics)
        case _:
            return _build_equations_wording(criterion, asymptotics)


def _describe_estimator(criterion: Criterion, template: str) -> list[Part]:
    """Return the names of the parameters unless the only one is θ, and then `template` with its {sets} filled in."""
    params = criterion.params
    sentence = template.format(sets=f" over all sets of {criterion.degree} observations" if criterion.copies else "")
    if len(params) > 1:
        return ["The parameter $θ$ is (", *join_with_commas(params), "). ", sentence]
    if params[0].name != "theta":
        return ["The parameter $θ$ is ", params[0], ". ", sentence]
    return [sentence]


def _build_equations_wording(criterion: Criterion, asymptotics: Asymptotics) -> Wording:
    """Return the wording for estimating equations, which the other kinds of criterion modify."""
    routes = dict.fromkeys(case.identification.route for case in asymptotics.cases)
    is_matrix = asymptotics.V.is_Matrix
    wording = Wording(
        definition=_describe_estimator(criterion, "The estimator $θ̂ₙ$ sets the mean of $ψ_θ${sets} to zero."),
        definition_formula=None,
        psi_reason="The estimating function is",
        theta0_reason=" ".join(_THETA0_REASONS[route] for route in routes),
        J_formula="$J = Eψψᵀ$" if is_matrix else "$J = Eψ²$",
        influence_reason="$l = −V⁻¹ψ$ at $θ₀$.",
        variance_formula="$V⁻¹JV⁻ᵀ$" if is_matrix else "$J/V²$",
        conditions_qualifier="",
        is_explicit=False,
    )
    if not criterion.copies:
        return wording
    return replace(
        wording,
        J_formula=f"$J = {criterion.degree**2} Var E(ψ | X₁)$",
        influence_reason=f"$l = −{criterion.degree}V⁻¹E(ψ | X₁)$ at $θ₀$.",
        conditions_qualifier=", for a U-process",
    )


def _build_loss_wording(criterion: Loss, asymptotics: Asymptotics) -> Wording:
    return replace(
        _build_equations_wording(criterion, asymptotics),
        definition=_describe_estimator(criterion, "The estimator $θ̂ₙ$ minimises the mean{sets} of the loss"),
        definition_formula=build_formula("$γ_θ$", criterion.expressions[0]),
        psi_reason="The gradient of the loss in the parameter is",
    )


def _build_kernel_wording(criterion: Kernel, asymptotics: Asymptotics) -> Wording:
    return replace(
        _build_equations_wording(criterion, asymptotics),
        definition=_describe_estimator(criterion, "The estimator $θ̂ₙ$ is the mean{sets} of the symmetrised kernel"),
        definition_formula=Formula("$h$", criterion.display_kernel),
        theta0_reason="The limit is the mean of the kernel.",
        influence_reason=f"$l = {criterion.degree}(E(h | X₁) − θ₀)$ at $θ₀$.",
        variance_formula=f"${criterion.degree**2}ζ₁$",
        is_explicit=True,
    )


def _build_l_statistic_wording(criterion: LStatistic, asymptotics: Asymptotics) -> Wording:
    definition: list[Part] = ["The estimator $θ̂ₙ$ is $∫ w(u)Fₙ⁻¹(u) du$."]
    for level, mass in criterion.point_masses:
        definition += [" It adds ", mass, " times the quantile at ", level, "."]
    theta0_reason = "The limit is the same functional of the true law."
    if asymptotics.unknowns:
        theta0_reason += " The quantiles solve"
    return replace(
        _build_equations_wording(criterion, asymptotics),
        definition=definition,
        definition_formula=Formula("$w(u)$", criterion.weight.xreplace({QUANTILE_LEVEL: sp.Symbol("u")})),
        theta0_reason=theta0_reason,
        influence_reason="$l$ has the mean 0, rises at the rate $w(F(x))$ and jumps at single quantiles.",
        variance_formula="$El²$",
        is_explicit=True,
    )
