"""The kinds of criterion that define an estimator.

`Criterion` is the protocol that all layers use. A layer that treats the kinds differently dispatches on the class
once, at its entry point.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self, override

import sympy as sp
from sympy import Expr

from symm._algebra.calculus import compute_derivative
from symm._algebra.facts import Fact, Facts, substitute_facts
from symm._core.branch import to_branch_form
from symm._core.traversal import create_internal_symbol, find_nodes, get_free_symbols, sort_symbols
from symm._distributions.model import create_copy_symbol
from symm._problem.convexity import is_convex
from symm._problem.discontinuities import check_continuity
from symm._problem.parameter_space import infer_parameter_space
from symm._problem.single_index import flatten_nested_switches

QUANTILE_LEVEL = create_internal_symbol("u")


class Copy(NamedTuple):
    """An independent copy of an observed variable: `x2` is copy number 2 of `x`."""

    symbol: sp.Symbol
    variable: sp.Symbol
    number: int


@dataclass(frozen=True)
class Criterion(ABC):
    """The definition of an estimator, apart from any model or data."""

    expressions: tuple[Expr, ...]  # as the user wrote them
    params: tuple[sp.Symbol, ...]
    assumptions: tuple[Fact, ...] = ()
    support: tuple[Fact, ...] = ()  # bounds on the data, outside which the criterion is infinite
    copies: tuple[Copy, ...] = ()

    has_symmetric_jacobian: ClassVar[bool] = False

    @property
    @abstractmethod
    def psi(self) -> tuple[Expr, ...]:
        """The estimating functions in branch form, one for each parameter."""

    @cached_property
    def branch_forms(self) -> tuple[Expr, ...]:
        """`expressions` in branch form, with the internal symbols of the copies."""
        internal_symbols = {copy.symbol: create_copy_symbol(copy.variable, copy.number) for copy in self.copies}
        return tuple(self._normalize_expression(expr.xreplace(internal_symbols)) for expr in self.expressions)

    def _normalize_expression(self, expr: Expr) -> Expr:
        return to_branch_form(expr)

    @property
    def degree(self) -> int:
        """The number of independent observations in one term of the criterion."""
        return max((copy.number for copy in self.copies), default=1)

    @property
    def is_rowwise(self) -> bool:
        """Whether ψ is a function of one observation, so that the influence function is −V⁻¹ψ itself."""
        return not self.copies

    @cached_property
    def symbols(self) -> list[sp.Symbol]:
        """The observed variables and the constants, sorted by name."""
        variables = {copy.symbol: copy.variable for copy in self.copies}
        symbols = {variables.get(s, s) for expr in self.expressions for s in get_free_symbols(expr)}
        return sort_symbols(symbols - {*self.params, QUANTILE_LEVEL})

    def find_parameter_space(self, variables: Collection[sp.Symbol]) -> list[Fact]:
        """Return the assumptions on the parameters, and the bounds within which the criterion is real."""
        return infer_parameter_space(self.branch_forms, self.params, variables, self.assumptions)

    def check_continuity(self, variables: Sequence[sp.Symbol], facts: Facts) -> None:  # noqa: B027
        """Raise `IrregularError` if a jump in the parameters invalidates `psi`. Only a loss must be continuous."""

    def has_convex_loss(self, variables: tuple[sp.Symbol, ...], facts: Facts) -> bool:
        """Return whether `psi` is the gradient of a loss that is proved convex in the parameters."""
        return False

    def substitute_symbols(self, values: Mapping[Any, Expr]) -> Self:
        """Return the same kind of criterion with each key of `values` replaced."""
        return replace(
            self,
            expressions=tuple(expr.xreplace(values) for expr in self.expressions),
            params=tuple(param.xreplace(values) for param in self.params),
            assumptions=substitute_facts(self.assumptions, values),
            support=substitute_facts(self.support, values),
        )

    def with_parametrization(self, expressions: tuple[Expr, ...], params: tuple[sp.Symbol, ...]) -> Criterion:
        """Return the criterion rewritten as `expressions` in the new `params`."""
        return replace(self, expressions=expressions, params=params)


class Loss(Criterion):
    """The estimator minimises the mean of one expression."""

    has_symmetric_jacobian = True

    @override
    def _normalize_expression(self, expr: Expr) -> Expr:
        return flatten_nested_switches(to_branch_form(expr), self.params)

    @property
    def loss(self) -> Expr:
        """The loss in branch form."""
        return self.branch_forms[0]

    @cached_property
    @override
    def psi(self) -> tuple[Expr, ...]:
        return tuple(compute_derivative(self.loss, param) for param in self.params)

    @override
    def check_continuity(self, variables: Sequence[sp.Symbol], facts: Facts) -> None:
        check_continuity(self.loss, variables, self.params, facts)

    @override
    def has_convex_loss(self, variables: tuple[sp.Symbol, ...], facts: Facts) -> bool:
        return is_convex(self.loss, self.params, variables, facts)


class Likelihood(Loss):
    """The loss is the negative log-likelihood of a family whose arguments are the parameters."""

    @override
    def with_parametrization(self, expressions: tuple[Expr, ...], params: tuple[sp.Symbol, ...]) -> Loss:
        # The new parameters are not the family's arguments, so their true values cannot be read from the model.
        return Loss(expressions, params, self.assumptions, self.support, self.copies)


class EstimatingEquations(Criterion):
    """The estimator sets the mean of each expression to zero."""

    @property
    @override
    def psi(self) -> tuple[Expr, ...]:
        return self.branch_forms


class Kernel(EstimatingEquations):
    """A U-statistic. Its one estimating function is h − θ for the kernel h."""

    @property
    def display_kernel(self) -> Expr:
        """The kernel h as the user wrote it."""
        return self.expressions[0] + self.params[0]


class WeightedQuantiles(sp.Function):
    """`WeightedQuantiles(x, weight, level, mass, level, mass, …)` is an L-statistic's functional of the law of x."""


class LStatistic(Criterion):
    """A weighted mean of quantiles. Its one expression is `WeightedQuantiles(…)` − θ."""

    @property
    @override
    def psi(self) -> tuple[Expr, ...]:
        return self.branch_forms

    @property
    @override
    def is_rowwise(self) -> bool:
        return False

    @cached_property
    def _functional_args(self) -> tuple[Expr, ...]:
        return tuple(find_nodes(self.expressions[0], WeightedQuantiles)[0].args)

    @property
    def weight(self) -> Expr:
        """The density of the weights, as a function of `QUANTILE_LEVEL`."""
        return self._functional_args[1]

    @property
    def point_masses(self) -> list[tuple[Expr, Expr]]:
        """The pairs (level, mass) of the single quantiles."""
        return list(zip(self._functional_args[2::2], self._functional_args[3::2], strict=True))
