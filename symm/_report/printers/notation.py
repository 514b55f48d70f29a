"""The elements of a formula that each output format writes in its own way."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

import sympy as sp
from sympy import Expr

from symm._report.printers.box import Box


class CaseRow(NamedTuple):
    """One case of a piecewise function. The default case has no condition."""

    value: Box
    condition: Box | None


class Notation(ABC):
    """The interface between the traversal of an expression and an output format."""

    minus_sign: ClassVar[Box]
    comma: ClassVar[Box]
    multiplication_sign: ClassVar[Box]

    @abstractmethod
    def format_symbol(self, name: str) -> Box:
        """Return the symbol `name`, with its Greek letter, accent and subscript."""

    @abstractmethod
    def format_constant(self, number: Expr) -> Box:
        """Return a named constant such as π, or a `number` that has neither a sign nor a fraction bar."""

    @abstractmethod
    def format_function_name(self, name: str) -> Box:
        """Return the `name` of a function in upright type."""

    @abstractmethod
    def format_words(self, text: str) -> Box:
        """Return `text`, such as " and ", as prose inside a formula."""

    @abstractmethod
    def format_operator(self, operator: str) -> Box:
        """Return a binary `operator`, given in Python's syntax, with the space around it."""

    @abstractmethod
    def add_delimiters(self, box: Box, delimiters: str = "()") -> Box:
        """Return `box` between the two characters of `delimiters`."""

    @abstractmethod
    def add_subscript(self, base: Box, subscript: str) -> Box:
        """Return `base` with a `subscript`: digits, a letter or a word."""

    @abstractmethod
    def add_exponent(self, base: Box, exponent: Expr) -> Box:
        """Return `base`, which already has any parentheses that it requires, to the power `exponent`."""

    @abstractmethod
    def format_fraction(self, numerator: Box, denominator: Box) -> Box:
        """Return `numerator` over `denominator`."""

    @abstractmethod
    def join_factors(self, factors: Sequence[Box]) -> Box:
        """Return the product of `factors`, with a dot only where juxtaposition would be misread."""

    @abstractmethod
    def format_square_root(self, radicand: Box) -> Box:
        """Return the square root of `radicand`."""

    @abstractmethod
    def format_transpose(self, matrix: Box) -> Box:
        """Return the transpose of `matrix`."""

    @abstractmethod
    def format_exponential(self, exponent: Expr) -> Box:
        """Return the exponential function at `exponent`."""

    @abstractmethod
    def format_indicator(self, condition: Box) -> Box:
        """Return the indicator function of `condition`."""

    @abstractmethod
    def format_cases(self, rows: Sequence[CaseRow]) -> Box:
        """Return the piecewise function whose cases are `rows`."""

    @abstractmethod
    def format_summation(self, summand: Box, variable: sp.Symbol, lower: Expr, upper: Expr) -> Box:
        """Return the sum of `summand` over `variable` from `lower` to `upper`."""

    @abstractmethod
    def format_integral(self, integrand: Box, variable: sp.Symbol, lower: Expr, upper: Expr) -> Box:
        """Return the integral of `integrand` over `variable` from `lower` to `upper`."""

    @abstractmethod
    def format_matrix(self, rows: Sequence[Sequence[Box]]) -> Box:
        """Return the matrix whose entries are `rows`."""
