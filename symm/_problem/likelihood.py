"""The density and the negative log-likelihood of a model, in its observed variables."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S

from symm._algebra.calculus import compute_derivative
from symm._algebra.facts import Fact, Facts
from symm._algebra.roots import find_roots
from symm._algebra.signs import NONNEGATIVE
from symm._algebra.simplify import simplify_if_shorter
from symm._core.branch import Branch, build_abs, to_branch_form
from symm._core.traversal import get_free_symbols, has_any_symbol, substitute_symbols
from symm._distributions.families import STANDARD_VARIABLE
from symm._distributions.model import Component, Model
from symm._notation.statements import UNSPECIFIED_LAW_NAMES, LawCall
from symm.errors import IrregularError, ModelError


class ConditionalDensity(NamedTuple):
    """The density of one variable, given the variables before it."""

    density: Expr
    constraints: tuple[Expr, ...]  # the support is where all of these are non-negative
    is_discrete: bool


def build_negative_log_likelihood(family: Model, params: Sequence[sp.Symbol], facts: Facts) -> tuple[Expr, list[Fact]]:
    """Return the loss for `params` in `family`, and the bounds on the data within which it is finite."""
    loss = S.Zero
    support = []
    for name, conditional in _factor_joint_density(family, facts).items():
        _check_fixed_support(name, conditional, params)
        if has_any_symbol(conditional.density, params):
            support += [Fact(constraint, NONNEGATIVE) for constraint in conditional.constraints]
            support_facts = facts.with_facts(*conditional.constraints)
            for factor in sp.Mul.make_args(conditional.density):
                loss -= _expand_logarithm(factor, support_facts)
    return loss, support


def _check_fixed_support(name: sp.Symbol, conditional: ConditionalDensity, params: Sequence[sp.Symbol]) -> None:
    for constraint in conditional.constraints:
        if has_any_symbol(constraint, params):
            raise IrregularError(
                "support-depends-on-parameter",
                f"The support of {name}, where {constraint} ≥ 0, depends on the parameter. "
                "An endpoint is estimated at rate n, and its limit is not normal.",
            )


def _expand_logarithm(factor: Expr, facts: Facts) -> Expr:
    """Return log(`factor`) with any exponent moved in front. The logarithm of a sum is not simplified."""
    base, exponent = factor.as_base_exp()
    if base.is_Add:
        return exponent * sp.log(base)
    return exponent * simplify_if_shorter(facts.normalizer.normalize_atoms(sp.log(base)), facts)


def build_marginal_density(model: Model, name: sp.Symbol, facts: Facts) -> Expr:
    """Return the density of the variable `name`, which must be the only random variable of `model`."""
    if list(_factor_joint_density(model, facts)) != [name]:
        raise ModelError(f"{name} has no density in closed form.")
    return build_joint_density(model, facts)


def build_joint_density(model: Model, facts: Facts) -> Expr:
    """Return the joint density of the variables of `model`. It is 0 outside the support."""
    conditionals = _factor_joint_density(model, facts).values()
    density = sp.Mul(*(conditional.density for conditional in conditionals))
    for conditional in conditionals:
        for constraint in conditional.constraints:
            density = Branch(-constraint, 0, density)
    return density


@lru_cache(maxsize=64)
def _factor_joint_density(model: Model, facts: Facts) -> dict[sp.Symbol, ConditionalDensity]:
    """Return the conditional density of each observed variable.

    A definition such as `y = a + e` makes the last random variable in it latent, and replaces that variable's density.
    """
    conditionals: dict[sp.Symbol, ConditionalDensity] = {}
    definitions: dict[sp.Symbol, Expr] = {}  # those that involve no variable with a density
    for name, value in model.statements:
        if isinstance(value, LawCall):
            conditionals[name] = _build_mixture_density(name, model.components[name], facts)
            continue
        definition = substitute_symbols(to_branch_form(value), definitions)
        latent = next((symbol for symbol in reversed(conditionals) if symbol in get_free_symbols(definition)), None)
        if latent is None:
            definitions[name] = definition
            continue
        conditionals[name] = _transform_density(conditionals.pop(latent), latent, name, definition, facts)
        if any(latent in get_free_symbols(conditional.density) for conditional in conditionals.values()):
            raise ModelError(f"The likelihood would need an integral over {latent}. Write the law of {name} directly.")
    return conditionals


def _build_mixture_density(name: sp.Symbol, components: Sequence[Component], facts: Facts) -> ConditionalDensity:
    """Return the weighted sum of `components`. A constraint that they do not all share becomes an indicator."""
    conditionals = [_build_component_density(name, component, facts) for component in components]
    shared_constraints = tuple(
        constraint
        for constraint in conditionals[0].constraints
        if all(constraint in conditional.constraints for conditional in conditionals)
    )
    terms = []
    for component, conditional in zip(components, conditionals, strict=True):
        indicators = (Branch(-c, 0, 1) for c in conditional.constraints if c not in shared_constraints)
        terms.append(sp.Mul(component.weight * conditional.density, *indicators))
    return ConditionalDensity(sp.Add(*terms), shared_constraints, conditionals[0].is_discrete)


def _build_component_density(name: sp.Symbol, component: Component, facts: Facts) -> ConditionalDensity:
    if component.law.name in UNSPECIFIED_LAW_NAMES:
        raise ModelError(f"A likelihood needs a density, and {component.law.name} is unspecified.")
    form = component.form
    distances = (STANDARD_VARIABLE - form.lower, form.upper - STANDARD_VARIABLE)
    constraints = tuple(distance for distance in distances if not distance.has(sp.oo))
    standard_density = ConditionalDensity(form.density, constraints, form.is_discrete)
    return _transform_density(standard_density, STANDARD_VARIABLE, name, form.value, facts)


def _transform_density(
    conditional: ConditionalDensity, old_variable: sp.Symbol, new_variable: sp.Symbol, definition: Expr, facts: Facts
) -> ConditionalDensity:
    """Return the density of `new_variable` = `definition`, where `old_variable` has the density `conditional`."""
    roots = find_roots(definition - new_variable, old_variable, facts)
    if not roots or len(roots) > 1:
        raise ModelError(
            f"Cannot derive the density of {new_variable}: its statement must be invertible in one variable."
        )
    inverse = roots[0]
    inverse_facts = facts.with_facts(*inverse.conditions)
    substitution = {old_variable: inverse.value}
    density = substitute_symbols(conditional.density, substitution)
    if not conditional.is_discrete:
        slope = compute_derivative(inverse.value, new_variable)
        sign = inverse_facts.prove_sign(slope)
        density *= sign * slope if sign else build_abs(slope)
    old_constraints = (substitute_symbols(constraint, substitution) for constraint in conditional.constraints)
    constraints = [*inverse.conditions, *(c for c in old_constraints if -1 in inverse_facts.infer_signs(c))]
    return conditional._replace(density=density, constraints=tuple(_simplify_constraint(c, facts) for c in constraints))


def _simplify_constraint(constraint: Expr, facts: Facts) -> Expr:
    """Return `constraint` with each factor of proved sign replaced by that sign."""
    coefficient, powers = facts.normalizer.find_factors(constraint)
    return sp.Mul(sp.sign(coefficient), *(S(facts.prove_sign(base) or base) ** exponent for base, exponent in powers))
