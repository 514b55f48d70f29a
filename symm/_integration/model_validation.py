"""Validation of a model: the arguments of its laws are in range, and each law has total mass 1."""

from collections.abc import Sequence
from functools import partial

import sympy as sp
from sympy import Expr, S

from symm._algebra.case_analysis import collect_assumptions, split_cases
from symm._algebra.display_form import to_display_form
from symm._algebra.facts import Fact, Facts
from symm._algebra.regions import to_display_condition
from symm._algebra.simplify import simplify_expression
from symm._core.branch import to_branch_form
from symm._core.traversal import get_free_symbols, has_any_symbol, has_integral_or_sum, substitute_symbols
from symm._distributions.laws import CUSTOM_LAW_NAMES
from symm._distributions.model import Chain, Model, add_support_facts
from symm._integration.engine import ExpectationEngine, evaluate_at_limits
from symm._integration.interval import DivergentIntegral
from symm._notation.statements import LawCall, Statement
from symm.errors import ModelError


def validate_model(model: Model, assumptions: Sequence[Fact], integers: Sequence[sp.Symbol] = ()) -> Facts:
    """Return `assumptions` together with the constraints of `model` on its constants, or raise `ModelError`.

    `integers` are symbols that take integer values, besides those that the laws require to.
    """
    for trial_count in model.integers:
        if trial_count.is_number and not trial_count.is_integer:
            raise ModelError(f"The number of trials must be an integer, not {trial_count}.")
    integer_symbols = [*integers, *(n for n in model.integers if n.is_Symbol and n not in model.names)]
    facts = Facts((*assumptions, *model.constraints), integer_symbols)
    if not facts.is_consistent:
        raise ModelError(_describe_contradiction(model, assumptions, facts))
    facts = facts.with_facts(*(expr for chain in model.chains for expr in _validate_random_arguments(chain, facts)))
    for index, (name, law) in enumerate(model.statements):
        if isinstance(law, LawCall):
            facts = facts.with_facts(*_validate_mass(model.statements[:index], name, law, facts))
    return facts


def is_violated_by_model(model: Model, fact: Fact, facts: Facts) -> bool:
    """Return whether the expression of `fact` is negative at a sampled point of the support of `model`."""
    return any(
        -1 in add_support_facts(facts, chain.variables).sample_signs(substitute_symbols(fact.expr, chain.observed))
        for chain in model.chains
    )


def _describe_contradiction(model: Model, assumptions: Sequence[Fact], facts: Facts) -> str:
    """Return an error message that names the smallest cause found for the inconsistency of `facts`."""
    if not Facts(assumptions).is_consistent:
        return f"The assumptions {_format_facts(assumptions)} contradict each other. Drop or correct one."
    for fact, law in model.constraints.items():
        if Facts((*assumptions, fact)).is_consistent:
            continue
        if fact.expr.is_number:
            requirement = f"a positive scale, shape, width or probability, but {fact.expr} is not"
        else:
            requirement = f"{to_display_condition(fact)}, which contradicts {_format_facts(assumptions)}"
        return f"{_format_law(law)} needs {requirement}. Correct its arguments."
    return f"No constants satisfy all of {_format_facts(facts.facts)}. Correct the laws' arguments."


def _validate_random_arguments(chain: Chain, facts: Facts) -> list[Expr]:
    """Return the expressions that must be positive for the arguments that depend on other variables to be in range."""
    support_facts = add_support_facts(facts, chain.variables)
    symbols = [variable.z for variable in chain.variables]
    conditions = []
    for expr, law in chain.positive_exprs:
        variables = [variable for variable in chain.variables if variable.z in get_free_symbols(expr)]
        if not variables or -1 not in support_facts.infer_signs(expr) or -1 not in support_facts.sample_signs(expr):
            continue
        vertex_values = [expr]
        for variable in reversed(variables):
            vertex_values = evaluate_at_limits(vertex_values, variable)
        vertex_values = [value for value in vertex_values if value != 0]
        is_unbounded = any(value.has(sp.oo, -sp.oo, sp.nan) for value in vertex_values)
        if is_unbounded or not facts.with_facts(*vertex_values).is_consistent:
            raise ModelError(
                f"An argument of {_format_law(law)} leaves its range at some values of the variables in it."
            )
        conditions += [value for value in vertex_values if not has_any_symbol(value, symbols)]
    return conditions


def _validate_mass(earlier_statements: Sequence[Statement], name: sp.Symbol, law: LawCall, facts: Facts) -> list[Expr]:
    """Return the expressions that must be positive for the `law` of the variable `name` to have mass 1."""
    if law.name == "Mixture":
        total_weight = sp.Add(*(to_branch_form(weight) for weight, _ in law.args))
        if not facts.is_identically_zero(total_weight - 1):
            raise ModelError(f"The weights of the mixture add up to {to_display_form(total_weight, facts)}, not 1.")
        components = (component for _, component in law.args)
        return [expr for component in components for expr in _validate_mass(earlier_statements, name, component, facts)]
    if law.name not in CUSTOM_LAW_NAMES:
        return []
    # The mass is the expectation of the density under the constant density 1 on the same support.
    density, *limits = law.args
    density = to_branch_form(density)
    reference_model = Model((*earlier_statements, Statement(name, law._replace(args=(S.One, *limits)))))
    conditions = _require_unit_mass(reference_model, density, law, facts)
    if is_violated_by_model(reference_model, Fact(density), facts.with_facts(*conditions)):
        raise ModelError(
            f"{_format_law(law)} is negative on part of its support. Correct it, or restrict its constants in `assume`."
        )
    return conditions


def _require_unit_mass(reference_model: Model, density: Expr, law: LawCall, facts: Facts) -> list[Expr]:
    """Return the conditions under which `density` has mass 1. Raise `ModelError` for `law` if there are none."""

    def compute_total_mass(case_facts: Facts) -> Expr:
        mass = ExpectationEngine(reference_model, case_facts).compute_mass(density)
        return S.One if case_facts.is_identically_zero(mass - 1) else simplify_expression(mass, case_facts)

    try:
        tree = split_cases(partial(collect_assumptions, compute_total_mass), facts)
    except DivergentIntegral:
        raise ModelError(f"The mass of {_format_law(law)} is infinite. It must be 1.") from None
    valid_cases = [(region, assumptions) for region, (assumptions, mass) in tree if mass == 1]
    if not valid_cases:
        _, mass = tree.values[0]
        if has_integral_or_sum(mass) and not get_free_symbols(mass):
            mass = sp.N(mass, 6)
        raise ModelError(f"The mass of {_format_law(law)} is {mass}, not 1. Divide by that.")
    region, assumptions = valid_cases[0]
    return assumptions if len(valid_cases) == len(tree) else [*assumptions, *region]


def _format_law(law: LawCall) -> str:
    return law.name if law.name == "Mixture" else f"{law.name}({', '.join(map(str, law.args))})"


def _format_facts(facts: Sequence[Fact]) -> str:
    return ", ".join(str(to_display_condition(fact)) for fact in facts if not fact.expr.is_number) or "given"
