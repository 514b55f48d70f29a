"""Claims about the quantities of a derivation, under its assumptions and its definition of θ₀."""

from dataclasses import replace
from functools import cache, partial
from typing import Any

import sympy as sp
from sympy import Expr

from symm._algebra.facts import Fact, Facts
from symm._algebra.signs import NONZERO
from symm._asymptotics.cases import simplify_with_equations
from symm._asymptotics.result import Asymptotics
from symm._asymptotics.vector_regression import VectorRegression
from symm._checking.claims import check_claim
from symm._checking.comparison import ComparisonSettings
from symm._checking.derivation_instantiations import iter_derivation_instantiations
from symm._checking.diagnosis import SAMPLE_SIZE_NAME
from symm._checking.verdict import Verdict
from symm._core.matrices import list_entries
from symm._core.traversal import has_any_symbol
from symm._distributions.model import Model
from symm._notation.primaries import Decimals
from symm._problem.problem import get_user_parameter

_THETA0_SUFFIXES = ("", "0", "_0")


def check_derivation_claim(asymptotics: Asymptotics, quantity: str, claim: Any, decimals: Decimals) -> Verdict:
    """Return the verdict on `claim` as the `quantity` of `asymptotics`. `decimals` are those of the claim."""
    model = asymptotics.problem.observation
    numeric_unknowns = {s: value for s, value in asymptotics.unknowns.items() if s not in asymptotics.symbolic_unknowns}
    truth = getattr(asymptotics, quantity).xreplace(numeric_unknowns)
    resolved_claim = claim.xreplace(_resolve_aliases(asymptotics, quantity, claim)).xreplace(numeric_unknowns)
    entries = [*list_entries(resolved_claim), *list_entries(truth)]
    facts = _collect_facts(asymptotics, resolved_claim)
    depends_on_data = any(has_any_symbol(entry, model.names) for entry in list_entries(truth))
    settings = ComparisonSettings(
        facts.with_facts(integers=_list_discrete_variables(model)),
        list_instantiations=cache(lambda: list(iter_derivation_instantiations(asymptotics, entries))),
        kink_symbols=[] if depends_on_data else None,
        simplify_difference=partial(_simplify_difference, asymptotics, facts),
        decimals=decimals,
    )
    verdict = check_claim(resolved_claim, truth, settings, _build_related_quantities(asymptotics, quantity))
    return verdict if verdict.rounded else replace(verdict, reading=settings.substitute_decimals(claim))


def _resolve_aliases(asymptotics: Asymptotics, quantity: str, claim: Any) -> dict[sp.Symbol, Expr]:
    """Return the meaning of the symbols in `claim` that refer to a parameter.

    In ψ, a parameter has the name that the user gave it. Elsewhere that name stands for θ₀, with or without an index 0.
    """
    params = asymptotics.problem.params
    if quantity == "psi":
        return {get_user_parameter(param): param for param in params}
    if asymptotics.target or quantity == "theta0" or isinstance(asymptotics, VectorRegression):
        return {}
    aliases = {
        get_user_parameter(param).name + suffix: value
        for param, value in zip(params, list_entries(asymptotics.theta0), strict=True)
        for suffix in _THETA0_SUFFIXES
    }
    unbound_symbols = claim.free_symbols - {*asymptotics.problem.constants, *asymptotics.unknowns}
    return {symbol: aliases[symbol.name] for symbol in unbound_symbols if symbol.name in aliases}


def _collect_facts(asymptotics: Asymptotics, claim: Any) -> Facts:
    """Return the assumptions of the derivation, the support of the data, and n > 0 if `claim` has a sample size."""
    problem = asymptotics.problem
    return asymptotics.facts.with_facts(
        *problem.parameter_space,
        *problem.observation.find_support(asymptotics.facts),
        *(Fact(expr, NONZERO) for case in asymptotics.cases for expr in case.nonzero_factors),
        *(symbol for symbol in claim.free_symbols if symbol.name == SAMPLE_SIZE_NAME),
    )


def _list_discrete_variables(model: Model) -> list[sp.Symbol]:
    return [
        variable
        for variable, components in model.components.items()
        if all(component.form.is_discrete for component in components)
    ]


def _simplify_difference(asymptotics: Asymptotics, facts: Facts, difference: Expr) -> Expr:
    """Simplify `difference` with what is stated about an unspecified law, and with the equations that define θ₀."""
    difference = asymptotics.problem.observation.simplify_expression(difference, facts)
    equations = asymptotics.cases[0].identification.equations if len(asymptotics.cases) == 1 else ()
    return simplify_with_equations(difference, equations, facts) if equations else difference


def _build_related_quantities(asymptotics: Asymptotics, quantity: str) -> dict[str, Expr]:
    """Return the scalars that are often mistaken for `quantity`, by the hint that names the mistake."""
    if quantity != "variance" or asymptotics.V.is_Matrix or asymptotics.target:
        return {}
    V, J = asymptotics.V, asymptotics.J
    return {
        "It is the information, the reciprocal of the variance.": 1 / asymptotics.variance,
        "It is $J$, not divided by $V²$.": J,
        "It is $J/V$, not $J/V²$.": J / V,
        "It is $1/V$, which is the variance only for a correctly specified likelihood.": 1 / V,
    }
