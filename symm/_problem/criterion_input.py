"""Criteria as the user supplies them, and their parsing."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any, override

import sympy as sp
from sympy import Expr

from symm._algebra.display_form import to_display_form
from symm._algebra.facts import Fact, Facts
from symm._algebra.polynomials import match_linear
from symm._algebra.relations import extract_facts
from symm._core.traversal import Symbols, get_free_symbols, has_any_symbol
from symm._distributions.model import Model
from symm._notation.names import normalize_name
from symm._notation.reader import Reader
from symm._problem.criteria import (
    QUANTILE_LEVEL,
    Copy,
    Criterion,
    EstimatingEquations,
    Kernel,
    Likelihood,
    Loss,
    LStatistic,
    WeightedQuantiles,
)
from symm._problem.likelihood import build_negative_log_likelihood
from symm._problem.model_input import DEFAULT_VARIABLE, read_model
from symm.errors import ModelError

MAX_PARAMETER_COUNT = 200
MAX_COPY_COUNT = 4
DEFAULT_PARAMETER = sp.Symbol("theta")


class CriterionInput(ABC):
    """An unparsed criterion. Its names have a meaning only beside a model or a table."""

    @property
    @abstractmethod
    def sources(self) -> list[Any]:
        """The formulas, as text or SymPy expressions."""

    def get_default_model(self) -> Any:
        """Return the model for a derivation that names none."""
        raise ModelError("Give a model, such as 'x ~ Normal(mu, sigma)', or 'x ~ F' for an unspecified law.")

    def read_criterion(self, params: Any, assume: Any, variables: Collection[sp.Symbol], reader: Reader) -> Criterion:
        """Parse and validate the criterion. `variables` are the names that the model or the table defines."""
        criterion = self._build_criterion(tuple(reader.read_names(params)), assume, variables, reader)
        _validate_parameters(criterion, variables)
        self._validate_expression_count(criterion)
        return replace(criterion, copies=_find_copies(criterion.symbols, variables))

    @abstractmethod
    def _build_criterion(
        self, params: Symbols, assume: Any, variables: Collection[sp.Symbol], reader: Reader
    ) -> Criterion:
        """Parse the formulas. `params` is empty if the user named none."""

    def _validate_expression_count(self, criterion: Criterion) -> None:  # noqa: B027
        """Raise `ModelError` if the number of expressions does not fit the number of parameters."""


def to_criterion_input(criterion: Any) -> CriterionInput:
    """Wrap a bare formula as a loss."""
    if isinstance(criterion, list | tuple):
        raise ModelError("A loss is one expression. For estimating equations, write symm.equations([...]).")
    return criterion if isinstance(criterion, CriterionInput) else LossInput(criterion)


@dataclass(frozen=True)
class LossInput(CriterionInput):
    """A loss."""

    formula: Any

    @property
    @override
    def sources(self) -> list[Any]:
        return [self.formula]

    @override
    def _build_criterion(self, params: Symbols, assume: Any, variables: Collection[sp.Symbol], reader: Reader) -> Loss:
        loss = reader.read_scalar(self.formula, "The loss")
        assumptions = reader.read_assumptions(assume)
        return Loss((loss,), params or _get_default_params(reader), assumptions)


@dataclass(frozen=True)
class EquationsInput(CriterionInput):
    """Estimating equations, as `symm.equations` returns them."""

    formulas: tuple[Any, ...]

    @property
    @override
    def sources(self) -> list[Any]:
        return list(self.formulas)

    @override
    def _build_criterion(
        self, params: Symbols, assume: Any, variables: Collection[sp.Symbol], reader: Reader
    ) -> EstimatingEquations:
        psi = tuple(reader.read_scalar(formula, "An equation") for formula in self.formulas)
        assumptions = reader.read_assumptions(assume)
        return EstimatingEquations(psi, params or _get_default_params(reader), assumptions)

    @override
    def _validate_expression_count(self, criterion: Criterion) -> None:
        if len(self.formulas) != len(criterion.params):
            raise ModelError(
                f"There are {len(self.formulas)} equations for {len(criterion.params)} parameters. Give one for each."
            )


@dataclass(frozen=True)
class LikelihoodInput(CriterionInput):
    """The likelihood of a family, as `symm.likelihood` returns it."""

    family: Any

    @property
    @override
    def sources(self) -> list[Any]:
        return []

    @override
    def get_default_model(self) -> Any:
        return self.family

    @override
    def _build_criterion(
        self, params: Symbols, assume: Any, variables: Collection[sp.Symbol], reader: Reader
    ) -> Likelihood:
        family = read_model(self.family, reader)
        assumptions = reader.read_assumptions(assume)
        declaration_order = list(reader.scope.variables.values())
        params = params or tuple(
            sorted((s for s in family.constants if s not in variables), key=declaration_order.index)
        )
        if not params:
            raise ModelError("The family has no parameter. Write it with symbols, as in 'x ~ Gamma(a, t)'.")
        scales = _find_noise_scales(family)
        assumptions += tuple(fact for fact in family.constraints if not has_any_symbol(fact.expr, variables))
        assumptions += tuple(Fact(param) for param in params if param in scales)
        facts = Facts([*assumptions, *family.constraints])
        loss, support = build_negative_log_likelihood(family, params, facts)
        return Likelihood((to_display_form(loss, facts),), params, assumptions, tuple(support))


def _find_noise_scales(family: Model) -> set[Expr]:
    """Return the s of each statement x = m + s·e, where e is the last random variable."""
    definitions = [value for _, value in family.statements if isinstance(value, Expr)]
    noise = list(family.components)[-1:]
    return {linear[1] for value in definitions for e in noise if (linear := match_linear(value, e))}


@dataclass(frozen=True)
class KernelInput(CriterionInput):
    """The kernel of a U-statistic."""

    kernel: Any

    @property
    @override
    def sources(self) -> list[Any]:
        return [self.kernel]

    @override
    def _build_criterion(
        self, params: Symbols, assume: Any, variables: Collection[sp.Symbol], reader: Reader
    ) -> Kernel:
        kernel = reader.read_scalar(self.kernel, "The kernel")
        assumptions = reader.read_assumptions(assume)
        mean, *other_params = params or _get_default_params(reader)
        if other_params or mean in get_free_symbols(kernel):
            raise ModelError(f"A kernel has no parameter: {mean} is the name of its mean.")
        return Kernel((_rename_kernel_arguments(kernel, variables) - mean,), (mean,), assumptions)


def _rename_kernel_arguments(kernel: Expr, variables: Collection[sp.Symbol]) -> Expr:
    """Read h(x, y) as h(x1, x2), and h(x, y, z) likewise, if x is observed and y and z are not."""
    x, y, z = sp.symbols("x y z")
    arguments = [x, y, z] if z in get_free_symbols(kernel) else [x, y]
    if x not in variables or y not in get_free_symbols(kernel) or any(s in variables for s in arguments[1:]):
        return kernel
    return kernel.xreplace({s: sp.Symbol(f"x{number}") for number, s in enumerate(arguments, 1)})


@dataclass(frozen=True)
class LStatisticInput(CriterionInput):
    """The weights of an L-statistic."""

    weight: Any
    point_masses: tuple[tuple[Any, Any], ...] = ()  # (level, mass)
    conditions: tuple[Any, ...] = ()  # on the constants in the weights

    @property
    @override
    def sources(self) -> list[Any]:
        return [self.weight, *(source for pair in self.point_masses for source in pair)]

    @override
    def _build_criterion(
        self, params: Symbols, assume: Any, variables: Collection[sp.Symbol], reader: Reader
    ) -> LStatistic:
        weight, *levels_and_masses = (reader.read_scalar(source, "A weight or level") for source in self.sources)
        levels, masses = levels_and_masses[::2], levels_and_masses[1::2]
        assumptions = reader.read_assumptions(assume)
        level_bounds = (Fact(gap) for level in levels for gap in (level, 1 - level))
        assumptions += tuple(fact for fact in level_bounds if not Facts().can_prove(fact))
        assumptions += tuple(fact for c in reader.read_conditions(self.conditions) for fact in extract_facts(c))
        if has_any_symbol(weight, [DEFAULT_VARIABLE, *variables]) or all(expr == 0 for expr in (weight, *masses)):
            raise ModelError(
                "`weight` must be a nonzero function of the level u between 0 and 1, such as 6*u*(1 - u), "
                f"not {weight}."
            )
        level_names = [s for s in sp.symbols("u t p s") if s in get_free_symbols(weight)]
        weight = weight.xreplace(dict.fromkeys(level_names[:1], QUANTILE_LEVEL))
        variable = DEFAULT_VARIABLE if DEFAULT_VARIABLE in variables else list(variables)[-1]
        params = params or _get_default_params(reader)
        return LStatistic((WeightedQuantiles(variable, weight, *levels_and_masses) - params[0],), params, assumptions)


def _get_default_params(reader: Reader) -> Symbols:
    """Return θ, in the spelling that the user's formulas have."""
    return (reader.scope.variables.get(normalize_name(DEFAULT_PARAMETER.name), DEFAULT_PARAMETER),)


def _validate_parameters(criterion: Criterion, variables: Collection[sp.Symbol]) -> None:
    params = criterion.params
    if len(set(params)) < len(params) or len(params) > MAX_PARAMETER_COUNT:
        raise ModelError(f"The names in `params` must be distinct, and there may be at most {MAX_PARAMETER_COUNT}.")
    for param in params:
        if param in variables:
            raise ModelError(f"{param} is an observed variable, so it cannot be a parameter. Rename one of them.")
        if not any(param in get_free_symbols(expr) for expr in criterion.expressions):
            candidates = ", ".join(repr(s.name) for s in criterion.symbols if s not in variables) or "'theta'"
            raise ModelError(
                f"The criterion does not involve the parameter {param}. "
                f"Name the parameters, as in params=[{candidates}]."
            )


def _find_copies(symbols: Sequence[sp.Symbol], variables: Collection[sp.Symbol]) -> tuple[Copy, ...]:
    """Return the `symbols` that are a name of `variables` followed by a number, such as x1 and x2."""
    variables_by_name = {normalize_name(s.name): s for s in variables}
    matches = [(s, re.fullmatch(r"(.+?)([1-9][0-9]*)", normalize_name(s.name))) for s in symbols if s not in variables]
    copies = tuple(
        Copy(symbol, variables_by_name[match[1]], int(match[2]))
        for symbol, match in matches
        if match and match[1] in variables_by_name
    )
    if any(s in variables for s in symbols):
        if len({copy.number for copy in copies}) > 1:
            raise ModelError(f"The criterion has both {copies[0].variable} and its copies. Number them all.")
        return ()  # a single x1 beside x is a constant
    if any(copy.number > MAX_COPY_COUNT for copy in copies):
        raise ModelError(f"A criterion may have at most {MAX_COPY_COUNT} copies of an observation.")
    return copies
