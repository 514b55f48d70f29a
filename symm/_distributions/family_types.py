"""The types that describe a family of laws."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any

import sympy as sp
from sympy import Expr, S

from symm._core.traversal import create_internal_symbol


@dataclass(frozen=True)
class StandardForm:
    """A law as the `value` of a standard variable z that has the given `density`, or mass function."""

    value: Expr
    density: Expr
    _: KW_ONLY
    lower: Expr = S.NegativeInfinity
    upper: Expr = S.Infinity
    # The approximate location and width of the mass of z, which guide quadrature.
    center: Expr = S.Zero
    spread: Expr = S.One
    positive_exprs: tuple[Expr, ...] = ()  # the constraints on the parameters
    integer_exprs: tuple[Expr, ...] = ()
    sampler_args: tuple[Expr, ...] = ()  # the arguments of the family's sampler
    is_symmetric: bool = False  # z may be symmetric about `center`
    is_discrete: bool = False


@dataclass(frozen=True)
class Family:
    """A named family of laws.

    Attributes
    ----------
    name, aliases
        The canonical name, and the others that a model may use.
    build_form
        Returns the standard form. Its signature defines the family's parameters and their defaults.
    sampler
        Returns draws of z for `(rng, size, *StandardForm.sampler_args)`.
    scipy
        The family's name in `scipy.stats`, and a function from SciPy's `(loc, scale, *shapes)` to the parameters.
        If the function ignores `loc` or `scale`, the variable is shifted or scaled instead.
    synonyms
        The parameter that each alternative keyword names.
    conversions
        The parameter that each keyword of another convention sets, and the function that converts its value.
    is_single_argument_ambiguous
        Whether one positional argument could be meant for either parameter.
    """

    name: str
    build_form: Callable[..., StandardForm]
    _: KW_ONLY
    sampler: Callable[..., Any]
    aliases: tuple[str, ...] = ()
    scipy: tuple[str, Callable[..., tuple[Expr, ...]]] | None = None
    synonyms: Mapping[str, str] = frozendict()
    conversions: Mapping[str, tuple[str, Callable[[Expr], Expr]]] = frozendict()
    is_single_argument_ambiguous: bool = False

    @cached_property
    def parameters(self) -> tuple[str, ...]:
        return tuple(inspect.signature(self.build_form).parameters)

    @cached_property
    def defaults(self) -> dict[str, Expr]:
        """The default value of each parameter that has one."""
        parameters = inspect.signature(self.build_form).parameters
        return {name: param.default for name, param in parameters.items() if param.default is not param.empty}

    @property
    def keywords(self) -> tuple[str, ...]:
        """All keywords that set a parameter."""
        return (*self.parameters, *self.synonyms, *self.conversions)

    @property
    def has_labeled_arguments(self) -> bool:
        """Whether textbooks differ on the meaning of the arguments, so that these are printed with their names."""
        return "rate" in self.parameters or "scale" in self.parameters

    @cached_property
    def shape_parameters(self) -> frozenset[str]:
        """The parameters that appear in a gamma function or an exponent of the density."""
        symbols = {name: create_internal_symbol(name) for name in self.parameters}
        density = self.build_form(**symbols).density
        subexpressions = sp.Tuple(*density.atoms(sp.gamma), *(power.exp for power in density.atoms(sp.Pow)))
        return frozenset(name for name, symbol in symbols.items() if subexpressions.has(symbol))
