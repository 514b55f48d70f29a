"""A criterion together with the law under which it is studied."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import sympy as sp
from sympy import Expr

from symm._algebra.facts import Fact, Facts, substitute_facts
from symm._algebra.regions import to_display_condition
from symm._core.traversal import get_free_symbols, sort_symbols
from symm._distributions.laws import list_law_expressions
from symm._distributions.model import Model
from symm._integration.model_validation import validate_model
from symm._numerics.opaque_number import OpaqueNumber
from symm._problem.criteria import Criterion
from symm._problem.single_index import find_residuals
from symm.errors import ModelError

# Distinguishes a parameter from its true value, where the model uses the parameter's name for that value.
PARAMETER_SUFFIX = "_tilde"


@dataclass(frozen=True)
class Problem:
    """The parsed input of a derivation."""

    criterion: Criterion
    observation: Model  # the law of one observation
    constant_facts: tuple[Fact, ...]  # the user's assumptions on the constants
    theta0_hint: tuple[Expr, ...] = ()  # a candidate, which is verified before use
    user_symbols: dict[sp.Symbol, sp.Symbol] = field(default_factory=dict, compare=False)  # by plain symbol
    is_centered: bool = False  # the parameter is a shift that must be 0, if necessary by assumption

    @property
    def params(self) -> tuple[sp.Symbol, ...]:
        return self.criterion.params

    @property
    def psi(self) -> tuple[Expr, ...]:
        return self.criterion.psi

    @cached_property
    def model(self) -> Model:
        """The joint law of all variables in ψ, with any copies."""
        if not self.criterion.copies:
            return self.observation
        return self.observation.create_copies(range(1, self.criterion.degree + 1))

    @cached_property
    def constants(self) -> list[sp.Symbol]:
        """The constants of the criterion, then those of the model."""
        criterion_constants = (s for s in self.criterion.symbols if s not in self.observation.names)
        return list(dict.fromkeys([*criterion_constants, *self.observation.constants]))

    @cached_property
    def facts(self) -> Facts:
        """All that is known about the constants."""
        integers = [s for s, user_symbol in self.user_symbols.items() if user_symbol.is_integer and s in self.constants]
        facts = validate_model(self.observation, self.constant_facts, integers)
        bounded = {
            s for f in (*facts.facts, *self.parameter_space) if -1 not in f.signs for s in get_free_symbols(f.expr)
        }
        unbounded = (s for s in self.constants if s not in self.observation.constants and s not in bounded)
        expressions = sp.Tuple(*self.criterion.expressions)
        # A tuning constant that enters only through its square is positive without loss of generality.
        return facts.with_facts(*(s for s in unbounded if expressions.xreplace({s: -s}) == expressions))

    @cached_property
    def parameter_space(self) -> list[Fact]:
        return self.criterion.find_parameter_space(self.model.names)

    @cached_property
    def residuals(self) -> list[Expr]:
        return find_residuals(self.psi, self.params, self.model.names)

    def substitute_symbols(self, values: Mapping[sp.Symbol, Expr]) -> Problem:
        """Return the problem at the given `values` of constants. Raise `ModelError` if they violate an assumption."""
        check_assumptions(self.constant_facts, values)
        return replace(
            self,
            criterion=self.criterion.substitute_symbols(values),
            observation=self.observation.substitute_symbols(values),
            constant_facts=tuple(f for f in substitute_facts(self.constant_facts, values) if not f.expr.is_number),
        ).with_hint(expr.xreplace(values) for expr in self.theta0_hint)

    def with_hint(self, theta0: Iterable[Expr]) -> Problem:
        """Return the problem with `theta0` as its hint. A number that is opaque in the model is opaque there too."""
        arguments = (
            expr for statement in self.observation.statements for expr in list_law_expressions(statement.value)
        )
        opaque_numbers = {expr.number: expr for expr in arguments if isinstance(expr, OpaqueNumber)}
        return replace(self, theta0_hint=tuple(opaque_numbers.get(value, value) for value in theta0))


def check_assumptions(assumptions: Iterable[Fact], values: Mapping[sp.Symbol, Expr]) -> None:
    """Raise `ModelError` if the `values` of constants contradict one of the `assumptions`."""
    for fact in assumptions:
        if not Facts(substitute_facts([fact], values)).is_consistent:
            symbols = sort_symbols(get_free_symbols(fact.expr).intersection(values))
            assignments = ", ".join(f"{symbol} = {values[symbol]}" for symbol in symbols)
            raise ModelError(f"{assignments} contradicts the assumption {to_display_condition(fact)}.")


def get_user_parameter(param: sp.Symbol) -> sp.Symbol:
    """Return `param` as the user named it, without `PARAMETER_SUFFIX`."""
    return sp.Symbol(param.name.removesuffix(PARAMETER_SUFFIX))
