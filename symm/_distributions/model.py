"""A model: its statements, and the standard variables over which its expectations are integrated."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import sympy as sp
from sympy import Expr, S

from symm._algebra.facts import Fact, Facts
from symm._algebra.normal_form import is_undefined
from symm._algebra.signs import NONNEGATIVE, POSITIVE
from symm._core.branch import to_branch_form
from symm._core.traversal import (
    create_internal_symbol,
    get_free_symbols,
    has_any_symbol,
    sort_symbols,
    substitute_symbols,
)
from symm._distributions.families import STANDARD_VARIABLE
from symm._distributions.family_types import StandardForm
from symm._distributions.laws import list_law_expressions, map_law_expressions
from symm._distributions.standard_forms import build_standard_form
from symm._distributions.unspecified import UnspecifiedLaw, create_unspecified_law
from symm._notation.statements import UNSPECIFIED_LAW_NAMES, LawCall, Statement
from symm.errors import ModelError

MAX_CHAIN_COUNT = 256


class StandardVariable(NamedTuple):
    """A variable of integration. Its law may depend on the variables before it in its chain."""

    z: sp.Symbol
    density: Expr
    lower: Expr
    upper: Expr
    center: Expr
    spread: Expr
    may_be_symmetric: bool  # a hint that z may be symmetric about `center`
    is_discrete: bool
    unspecified_law: UnspecifiedLaw | None = None

    def substitute_symbols(self, values: Mapping[Any, Expr]) -> StandardVariable:
        """Return the variable with each key of `values` replaced in its law."""
        fields = ("density", "lower", "upper", "center", "spread")
        return self._replace(**{field: substitute_symbols(getattr(self, field), dict(values)) for field in fields})

    def depends_on(self, symbol: sp.Symbol) -> bool:
        """Return whether the density or the support involves `symbol`."""
        return any(symbol in get_free_symbols(expr) for expr in (self.density, self.lower, self.upper))


def add_support_facts(facts: Facts, variables: Iterable[StandardVariable]) -> Facts:
    """Return `facts` extended by the fact that each of `variables` lies in its support."""
    variables = list(variables)
    if not variables:
        return facts
    bounds = (
        Fact(distance, NONNEGATIVE if variable.is_discrete else POSITIVE)
        for variable in variables
        for distance in (variable.z - variable.lower, variable.upper - variable.z)
    )
    return facts.with_facts(*bounds, integers=[variable.z for variable in variables if variable.is_discrete])


class Chain(NamedTuple):
    """The model under one choice of a component from each mixture."""

    weight: Expr
    variables: tuple[StandardVariable, ...]
    observed: dict[sp.Symbol, Expr]  # each of the model's variables in terms of the standard ones
    positive_exprs: tuple[tuple[Expr, LawCall], ...] = ()  # each with the law that requires it to be positive

    @property
    def symbols(self) -> list[sp.Symbol]:
        """The symbols of the standard variables."""
        return [variable.z for variable in self.variables]

    def find_variables(self, expr: Expr) -> list[StandardVariable]:
        """Return the standard variables that `expr` involves."""
        return [variable for variable in self.variables if variable.z in get_free_symbols(expr)]


class Component(NamedTuple):
    """A law that is not a mixture, with its weight in the enclosing mixtures."""

    weight: Expr
    law: LawCall
    form: StandardForm


def list_components(name: sp.Symbol, law: LawCall) -> list[Component]:
    """Return the components of the `law` of the variable `name`, with nested mixtures flattened."""
    if law.name != "Mixture":
        return [Component(S.One, law, build_standard_form(name, law))]
    return [
        component._replace(weight=weight * component.weight)
        for weight, inner_law in law.args
        if weight != 0
        for component in list_components(name, inner_law)
    ]


@dataclass(frozen=True)
class Model:
    """The joint law of some variables. Each statement may use the variables of the earlier ones."""

    statements: tuple[Statement, ...]
    reserved_names: frozenset[str] = frozenset()  # the problem's other names, which the moments of F must avoid

    @cached_property
    def names(self) -> tuple[sp.Symbol, ...]:
        """The variables that the statements define."""
        return tuple(statement.name for statement in self.statements)

    @property
    def _expressions(self) -> list[Expr]:
        return [expr for statement in self.statements for expr in list_law_expressions(statement.value)]

    @cached_property
    def constants(self) -> list[sp.Symbol]:
        """The symbols that are not variables, in the order of the arguments in which they first appear."""
        symbols = (symbol for expr in self._expressions for symbol in sort_symbols(get_free_symbols(expr)))
        return [symbol for symbol in dict.fromkeys(symbols) if symbol not in self.names]

    @cached_property
    def components(self) -> dict[sp.Symbol, list[Component]]:
        """The components of each variable that has a law."""
        return {name: list_components(name, law) for name, law in self.statements if isinstance(law, LawCall)}

    @property
    def _all_components(self) -> list[Component]:
        return [*components for components in self.components.values()]

    @cached_property
    def unspecified_laws(self) -> dict[str, UnspecifiedLaw]:
        """The unspecified scalar laws by letter. Each has the keywords of all statements that use it."""
        keywords_by_letter: dict[str, dict[str, Expr]] = {}
        for component in self._all_components:
            if component.law.name in UNSPECIFIED_LAW_NAMES:
                keywords_by_letter.setdefault(component.law.name, {}).update(component.law.keywords)
        laws = [
            LawCall(letter, (), tuple(keywords.items()))
            for letter, keywords in keywords_by_letter.items()
            if "dim" not in keywords
        ]
        reserved_names = self.reserved_names | {symbol.name for symbol in (*self.constants, *self.names)}
        return {law.name: create_unspecified_law(law, reserved_names, is_only_law=len(laws) == 1) for law in laws}

    @cached_property
    def chains(self) -> list[Chain]:
        """One chain for each combination of mixture components."""
        chains = [Chain(S.One, (), {})]
        for number, (name, value) in enumerate(self.statements, 1):
            if isinstance(value, LawCall):
                z = create_internal_symbol("z", number)
                components = self.components[name]
                chains = [self._append_variable(chain, name, z, c) for chain in chains for c in components]
            else:
                chains = [_append_definition(chain, name, value) for chain in chains]
            if len(chains) > MAX_CHAIN_COUNT:
                raise ModelError(f"The mixtures have more than {MAX_CHAIN_COUNT} combinations of components.")
        return chains

    def _append_variable(self, chain: Chain, name: sp.Symbol, z: sp.Symbol, component: Component) -> Chain:
        """Return `chain` extended by the variable `name`, whose law is `component` with the standard variable `z`."""
        form = component.form
        unspecified_law = self.unspecified_laws.get(component.law.name)
        variable = StandardVariable(
            z,
            form.density,
            form.lower,
            form.upper,
            form.center,
            form.spread,
            form.is_symmetric,
            form.is_discrete,
            unspecified_law,
        )
        positive_exprs = list(form.positive_exprs)
        if unspecified_law:
            positive_exprs.append(unspecified_law.dispersion)
        values = chain.observed | {STANDARD_VARIABLE: z}
        return Chain(
            chain.weight * substitute_symbols(to_branch_form(component.weight), values),
            (*chain.variables, variable.substitute_symbols(values)),
            chain.observed | {name: substitute_symbols(form.value, values)},
            (*chain.positive_exprs, *((substitute_symbols(expr, values), component.law) for expr in positive_exprs)),
        )

    @cached_property
    def constraints(self) -> dict[Fact, LawCall]:
        """The facts that the laws require of the constants, each with a law that requires it."""
        constraints: dict[Fact, LawCall] = {}
        for chain in self.chains:
            constraints |= {
                Fact(expr): law for expr, law in chain.positive_exprs if not has_any_symbol(expr, chain.symbols)
            }
        for name, law in self.statements:
            if isinstance(law, LawCall):
                weights = (c.weight for c in self.components[name] if not has_any_symbol(c.weight, self.names))
                constraints |= {Fact(to_branch_form(weight)): law for weight in weights}
        return {fact: law for fact, law in constraints.items() if not (fact.expr.is_Number and fact.expr > 0)}

    @property
    def integers(self) -> list[Expr]:
        """The arguments that must be integers, such as a number of trials."""
        return [*component.form.integer_exprs for component in self._all_components]

    @cached_property
    def has_atoms(self) -> bool:
        """Whether some function of the variables may take one value with positive probability."""
        has_kinks = any(to_branch_form(expr) != expr for expr in self._expressions)
        has_constant_variable = any(
            not has_any_symbol(value, chain.symbols) for chain in self.chains for value in chain.observed.values()
        )
        has_discrete_variable = any(variable.is_discrete for chain in self.chains for variable in chain.variables)
        return has_kinks or has_constant_variable or has_discrete_variable

    def find_support(self, facts: Facts) -> list[Fact]:
        """Return the bounds on the observed variables that hold in every chain."""
        support = []
        for name in self.names:
            first_bounds, *other_bounds = (_find_bounds(name, chain, facts) for chain in self.chains)
            support += [fact for fact in first_bounds if all(fact in bounds for bounds in other_bounds)]
        return support

    def substitute_symbols(self, values: Mapping[Any, Expr]) -> Model:
        """Return the model with each key of `values`, a constant or a variable, replaced."""

        def substitute_value(value: LawCall | Expr) -> LawCall | Expr:
            return (
                map_law_expressions(value, substitute_value) if isinstance(value, LawCall) else value.xreplace(values)
            )

        statements = (Statement(name.xreplace(values), substitute_value(value)) for name, value in self.statements)
        return Model(tuple(statements), self.reserved_names)

    def create_copies(self, numbers: Iterable[int]) -> Model:
        """Return the joint law of independent observations, one for each of `numbers`."""
        copies = (
            self.substitute_symbols({name: create_copy_symbol(name, number) for name in self.names})
            for number in numbers
        )
        return Model(tuple([*copy.statements for copy in copies]), self.reserved_names)

    def simplify_expression(self, expr: Expr, facts: Facts) -> Expr:
        """Return `expr` simplified by the stated properties of each unspecified law."""
        for law in self.unspecified_laws.values():
            expr = law.simplify_expression(expr, facts)
        return expr


def _append_definition(chain: Chain, name: sp.Symbol, definition: Expr) -> Chain:
    value = substitute_symbols(to_branch_form(definition), chain.observed)
    return chain._replace(observed=chain.observed | {name: value})


def _find_bounds(name: sp.Symbol, chain: Chain, facts: Facts) -> list[Fact]:
    """Return the proved bounds on the variable `name` in `chain`.

    The candidates are 0, and its values at the ends of the support of the first standard variable that it involves.
    """
    value = chain.observed[name]
    variables = chain.find_variables(value)
    support_facts = add_support_facts(facts, chain.variables)
    end_values = [
        facts.normalizer.to_normal_form(substitute_symbols(value, {variable.z: end}))
        for variable in variables[:1]
        for end in (variable.lower, variable.upper)
        if end.is_Number and end.is_finite
    ]
    bounds = []
    for candidate in (S.Zero, *end_values):
        if has_any_symbol(candidate, [variable.z for variable in variables]) or is_undefined(candidate):
            continue
        signs = support_facts.infer_signs(value - candidate)
        bound_signs = NONNEGATIVE if 0 in signs else POSITIVE
        bounds += [Fact(sign * (name - candidate), bound_signs) for sign in (1, -1) if -sign not in signs]
    return bounds


def create_copy_symbol(variable: sp.Symbol, number: int) -> sp.Symbol:
    """Return the internal symbol for `variable` in the independent observation `number`."""
    return create_internal_symbol(variable.name, number)
