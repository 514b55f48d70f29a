"""Conversion of user input (text, SymPy objects and numbers) to exact expressions in symbols without assumptions."""

import math
import numbers
import sys
from decimal import Decimal
from typing import Any

import numpy as np
import sympy as sp
from sympy import Expr
from sympy.core.function import AppliedUndef

from symm._algebra.facts import Fact, Facts
from symm._algebra.relations import extract_facts
from symm._core.arguments import to_list
from symm._notation.functions import is_condition, to_quantity
from symm._notation.names import Scope, normalize_name
from symm._notation.parser import Parser
from symm._notation.primaries import Decimals
from symm._notation.statements import ModelParser, Statement
from symm._numerics.special_functions import Li
from symm.errors import ModelError, NotationError

# The relation to 0 that each SymPy assumption implies. The stronger ones come first.
_SIGN_RELATIONS = frozendict(is_positive=sp.Gt, is_negative=sp.Lt, is_nonnegative=sp.Ge, is_nonpositive=sp.Le)


class Reader:
    """A reader of the inputs of one problem. They share a scope, so a name has one meaning in all of them."""

    def __init__(self, scope: Scope | None = None) -> None:
        self.scope = scope or Scope()
        self.user_symbols: dict[sp.Symbol, sp.Symbol] = {}  # the user's SymPy symbol for each one without assumptions

    def declare_symbols(self, *sources: Any) -> None:
        """Declare the symbols and functions of the SymPy objects among `sources`, before any text is read."""
        for source in sources:
            if isinstance(source, sp.Basic | sp.MatrixBase):
                for user_symbol in sorted(source.atoms(sp.Symbol), key=lambda symbol: symbol.name):
                    self._declare_user_symbol(user_symbol)
                self.scope.declare_symbols(source.atoms(sp.MatrixSymbol))
                self.scope.functions |= {call.name for call in source.atoms(AppliedUndef)}
            elif isinstance(source, list | tuple):
                self.declare_symbols(*source)

    def _declare_user_symbol(self, user_symbol: sp.Symbol) -> None:
        symbol = self.scope.variables.setdefault(normalize_name(user_symbol.name), sp.Symbol(user_symbol.name))
        if self.user_symbols.get(symbol, symbol) == symbol:  # the first symbol with assumptions takes precedence
            self.user_symbols[symbol] = user_symbol

    def read_value(self, source: Any, decimals: Decimals | None = None) -> Any:
        """Return `source` as an expression, a matrix, a condition or a tuple of conditions.

        If `decimals` is given, each decimal of two or more digits becomes a new symbol and is recorded there.
        """
        match source:
            case str():
                return self._read_text(source, decimals)
            case bool() | np.bool_():
                return sp.true if source else sp.false
            case sp.Basic() | sp.MatrixBase():
                return self._read_sympy_object(source, decimals)
            case numbers.Rational():
                return sp.Rational(int(source.numerator), int(source.denominator))
            case numbers.Real() | Decimal():
                if math.isnan(source):
                    raise NotationError("Expected a number, not nan.")
                return self._read_text(str(source), decimals)  # the typed digits, not the nearest binary fraction
            case list() | tuple() | np.ndarray() if len(source):
                rows = (row if np.ndim(row) else [row] for row in source)
                return to_quantity([[self.read_value(entry, decimals) for entry in row] for row in rows])
        raise NotationError(f"Expected text or a SymPy expression, not {type(source).__name__}.")

    def _read_text(self, text: str, decimals: Decimals | None) -> Any:
        parser = Parser(text.strip().removesuffix("."), self.scope, decimals)
        value = parser.parse_text(parser.parse_expression)
        return value if is_condition(value) or _is_condition_tuple(value) else to_quantity(value)

    def _read_sympy_object(self, source: Any, decimals: Decimals | None) -> Any:
        """Return `source` with the scope's symbols, exact numbers, and functions without assumptions."""
        self.declare_symbols(source)
        replacements = {symbol: self.scope.variables[normalize_name(symbol.name)] for symbol in source.atoms(sp.Symbol)}
        replacements |= {number: self.read_value(_format_float(number), decimals) for number in source.atoms(sp.Float)}
        replacements |= {
            call: sp.Function(call.name)(*(arg.xreplace(replacements) for arg in call.args))
            for call in source.atoms(AppliedUndef)
        }
        value = source.xreplace({old: new for old, new in replacements.items() if old != new})
        if value.has(sp.polylog):
            value = value.replace(sp.polylog, Li)
        if value.has(sp.re, sp.im) and not value.has(sp.I):  # SymPy took the symbols to be complex
            value = value.replace(sp.re, lambda u: u).replace(sp.im, lambda _: sp.S.Zero)
        return sp.ImmutableMatrix(value) if isinstance(value, sp.MatrixBase) else value

    def read_scalar(self, source: Any, description: str) -> Expr:
        """Return `source` as one expression. `description` is the subject of the error message if it is not one."""
        value = self.read_value(source)
        if not isinstance(value, tuple):
            value = to_quantity(value)
        if not isinstance(value, Expr) or value.is_Matrix:
            raise NotationError(f"{description} must be a single expression, not {value}.")
        return value

    def read_conditions(self, sources: Any) -> list[Any]:
        """Return the conditions in `sources`. A text may hold several, separated by commas or semicolons."""
        conditions: list[Any] = []
        for source in to_list(sources):
            value = self.read_value(_to_tuple_text(source) if isinstance(source, str) else source)
            if is_condition(value):
                conditions.append(value)
            elif _is_condition_tuple(value):
                conditions += value
            else:
                raise NotationError(f"`{source}` is not a condition. Write an inequality, such as k > 0.")
        return conditions

    def read_names(self, sources: Any) -> list[sp.Symbol]:
        """Return the symbols that `sources` names, as in "a, b", ["a", "b"] or a list of SymPy symbols."""
        names: list[Any] = []
        for source in to_list(sources):
            names += source.replace(",", " ").split() if isinstance(source, str) else [source]
        return [self._read_name(name) for name in names]

    def _read_name(self, name: Any) -> sp.Symbol:
        if name == "e":
            self.scope.declare_symbols([sp.Symbol("e")])  # not Euler's number
        symbol = self.read_value(name)
        if not isinstance(symbol, sp.Symbol):
            raise NotationError(f"`{name}` is not a name.")
        return symbol

    def read_assumptions(self, assume: Any) -> tuple[Fact, ...]:
        """Return the facts that `assume` states, and those that the user's symbols imply."""
        conditions = (*self.read_conditions(assume), *self.list_symbol_assumptions())
        return tuple(fact for condition in conditions for fact in extract_facts(condition))

    def read_facts(self, assume: Any) -> Facts:
        """Return the facts of `read_assumptions` and the integer symbols. Raise `ModelError` if they conflict."""
        assumptions = self.read_assumptions(assume)
        integers = [symbol for symbol, user_symbol in self.user_symbols.items() if user_symbol.is_integer]
        facts = Facts(assumptions, integers)
        if not facts.is_consistent:
            raise ModelError("The assumptions contradict each other. Drop or correct one.")
        return facts

    def read_statements(self, text: str) -> list[Statement]:
        """Return the statements of the model in `text`, not yet validated."""
        parser = ModelParser(text, self.scope)
        return parser.parse_text(parser.parse_statements)

    def list_symbol_assumptions(self) -> list[Any]:
        """Return the sign conditions that the user's symbols have as SymPy assumptions."""
        conditions = []
        for symbol, user_symbol in self.user_symbols.items():
            relation = next((relation for key, relation in _SIGN_RELATIONS.items() if getattr(user_symbol, key)), None)
            if relation:
                conditions.append(relation(symbol, 0))
            elif user_symbol.is_nonzero:
                conditions.append(sp.Ne(symbol, 0))
        return conditions


def _is_condition_tuple(value: Any) -> bool:
    return isinstance(value, tuple) and all(map(is_condition, value))


def _to_tuple_text(conditions: str) -> str | bool:
    """Return the text of the tuple of `conditions`, or True if there are none."""
    return f"({conditions.replace(';', ',')},)" if conditions.strip() else True


def _format_float(number: sp.Float) -> str:
    """Return the shortest decimal that identifies `number` as a Python float, or all digits if it is more precise."""
    return repr(float(number)) if number._prec <= sys.float_info.mant_dig else str(number)
