"""The parser of expressions. It decides whether each name is a variable, a constant or a call."""

import difflib
import string
from itertools import dropwhile, pairwise
from typing import Any, override

import sympy as sp
from sympy import Expr, S

from symm._notation.arithmetic import build_power
from symm._notation.cursor import BRACKET_PAIRS
from symm._notation.errors import create_ambiguity_error
from symm._notation.functions import (
    BUILTIN_FUNCTIONS,
    CONSTANTS,
    INVERSE_NAMES,
    PREFIX_FUNCTIONS,
    SCALAR_FUNCTIONS,
    STRUCTURAL_FUNCTIONS,
    to_quantity,
)
from symm._notation.lexer import Token
from symm._notation.names import GREEK_LETTERS, Scope, is_greek_name, normalize_name
from symm._notation.primaries import Decimals, PrimaryParser
from symm.errors import NotationError

_CALL_LOOKAHEAD = 11  # the tokens after a name that may hold its primes, its exponent and the opening bracket
_FUNCTION_LETTERS = frozenset("fFgGhHyY")
# For each function whose name is also a common variable, a name that is not.
_UNAMBIGUOUS_ALIASES = frozendict({"gamma": "Gamma", "beta": "Beta", "phi": "dnorm", "Phi": "pnorm", "psi": "digamma"})


class Parser(PrimaryParser):
    """The parser of one expression, condition or matrix."""

    def __init__(self, text: str, scope: Scope, decimals: Decimals | None = None) -> None:
        super().__init__(text, scope, decimals)
        self._uncalled_names = {
            normalize_name(token.text)
            for index, token in enumerate(self.tokens)
            if token.kind == "name" and not self._is_called(index)
        }

    def _is_called(self, name_index: int) -> bool:
        """Return whether `(` follows the name at `name_index`, after any primes and exponent: f'(x), f²(0)."""
        name = self.tokens[name_index].text
        texts = list(dropwhile(lambda text: text == "'", self.get_texts(name_index + 1, _CALL_LOOKAHEAD)))
        if name == "Phi" or not is_greek_name(name):  # σ²(1 - τ) is a product
            texts = _skip_integer_exponent(texts)
        return texts[:1] == ["("]

    def _has_uncalled_use(self, name: str) -> bool:
        return normalize_name(name) in self._uncalled_names

    def _is_variable(self, name: str) -> bool:
        return self._has_uncalled_use(name) or self.scope.has_variable(name)

    @override
    def _parse_name(self) -> Any:
        name_index = self.index
        name = self.consume_token().text.lstrip("\\")
        is_variable = self._is_variable(name)  # before any lookahead declares it
        if name in ("I", "ind") and (indicator := self._accept_indicator()) is not None:
            return indicator
        self._reject_expectation_in_claim(name, name_index)
        if self._is_function(name, name_index, is_variable):
            return self._parse_call(name, name_index)
        if name in CONSTANTS and not self.scope.has_variable(name):
            return CONSTANTS[name]
        if name == "e" and self._is_euler_number():
            return sp.E
        if self._is_product_of_letters(name, name_index):
            self._split_name_token(name_index)
            return self._parse_primary()
        if self.next_text == "(" and not is_variable:
            self._reject_unknown_function(name, name_index)
        return self.scope.resolve_symbol(name)

    def _reject_expectation_in_claim(self, name: str, name_index: int) -> None:
        is_operator = name in ("E", "Var") and name not in self.scope.variables and self.next_text in BRACKET_PAIRS
        if self.scope.is_claim and is_operator:
            raise self.create_error_at(
                name_index, f"A claim cannot contain `{name}`. Compute the mean first, with symm.expectation."
            )

    def _reject_unknown_function(self, name: str, name_index: int) -> None:
        """Raise `NotationError` if `name`, which precedes a bracket, is a word rather than a single letter."""
        stem = name.rstrip(string.digits).split("_")[0]
        if len(stem) > 1 and not is_greek_name(stem):
            matches = difflib.get_close_matches(name, BUILTIN_FUNCTIONS, 1)
            hint = f"Did you mean `{matches[0]}`? " if matches else ""
            message = f"Unknown function `{name}`. {hint}For a product, write {name}*(...)."
            raise self.create_error_at(name_index, message)

    def _is_euler_number(self) -> bool:
        """Return whether `e` is undeclared, and is either in a claim or the base of a power wherever it appears."""
        if "e" in self.scope.variables:
            return False
        successors = (successor.text for token, successor in pairwise(self.tokens) if token.text == "e")
        return self.scope.is_claim or all(text in ("^", "**") for text in successors)

    def _is_product_of_letters(self, name: str, name_index: int) -> bool:
        """Return whether `name` is an undeclared word in a claim, such as `nh`, whose letters are all declared."""
        token = self.tokens[name_index]
        if not self.scope.is_claim or self.scope.has_variable(name):
            return False
        if len(token.text) < 2 or token.is_greek_letter or token.text in GREEK_LETTERS:
            return False
        return set(token.text) <= {*self.scope.variables, *self.scope.functions, "e"}

    def _split_name_token(self, name_index: int) -> None:
        """Replace the token at `name_index` with one token for each letter, and move back to the first."""
        token = self.tokens[name_index]
        letters = [Token("name", letter, offset, offset + 1) for offset, letter in enumerate(token.text, token.start)]
        self.tokens[name_index : name_index + 1] = letters
        self.index = name_index

    # Call or product

    def _is_function(self, name: str, name_index: int, is_variable: bool) -> bool:
        """Return whether `name` starts a call. Raise `NotationError` if it is an unknown command or is ambiguous."""
        token = self.tokens[name_index]
        is_command = token.text.startswith("\\")
        if name in PREFIX_FUNCTIONS or (name in ("max", "min") and (is_command or self.next_text in ("{", "[", ""))):
            return True
        if is_command and name not in SCALAR_FUNCTIONS:
            raise self.create_error_at(name_index, f"Unknown command {token.text}.")
        if not self._is_called(name_index):
            return False
        if name in BUILTIN_FUNCTIONS and not (name == "beta" and token.is_greek_letter):
            self._reject_variable_call(name, name_index)
            # The beta function takes two arguments, so beta(1 - p) is a product if beta is a variable.
            if name != "beta" or not is_variable or self._has_argument_tuple():
                return True
        if not self._is_unspecified_function(name, is_variable):
            return False
        if not self.scope.allows_undeclared_functions:
            self._reject_variable_call(name, name_index)
        return True

    def _is_unspecified_function(self, name: str, is_variable: bool) -> bool:
        if name in self.scope.functions or self.next_text == "'":
            return True
        return self.scope.allows_undeclared_functions and name in _FUNCTION_LETTERS and not is_variable

    def _has_argument_tuple(self) -> bool:
        """Return whether the next brackets hold several values, without consuming them."""
        start = self.index
        content = self._parse_brackets()
        self.index = start
        return isinstance(content, tuple)

    def _reject_variable_call(self, name: str, name_index: int) -> None:
        """Raise `NotationError` with both readings if the function `name` also appears as a variable."""
        if not self._has_uncalled_use(name):
            return
        while self.next_text != "(":
            self.consume_token()
        self._parse_brackets()
        call, arguments = self.get_source(name_index), self.get_source(name_index + 1)
        alias = _UNAMBIGUOUS_ALIASES.get(name)
        call_reading = f"{alias}{arguments}" if alias else f"{call} with another name for the variable"
        subject = f"`{call}`, where `{name}` is also a variable,"
        raise create_ambiguity_error(subject, f"{name}*{arguments}", call_reading)

    # Calls

    def _parse_call(self, name: str, name_index: int) -> Any:
        """Parse the primes, base, exponent and arguments of the function `name`, as in `f'(x)` and `log_2^3 x`."""
        derivative_order = 0
        while self.accept_token("'"):
            derivative_order += 1
        log_base = [self._parse_script()] if name == "log" and self.accept_token("_") else []
        exponent = self._parse_script() if self.accept_token("^") else S.One
        if exponent == -1 and (inverse_name := _get_inverse_name(name)):
            name = inverse_name
            exponent = S.One
        args = self._parse_arguments() if self.next_text in BRACKET_PAIRS else [self._parse_bare_argument(name_index)]
        if name not in STRUCTURAL_FUNCTIONS:
            args = [to_quantity(arg) for arg in args]
        function = self._resolve_function(name)
        try:
            if derivative_order:
                value = _evaluate_derivative(function, derivative_order, args[0])
            else:
                value = function(*args, *log_base)
        except TypeError:
            raise self._create_call_error(name, name_index, len(args)) from None
        return value if exponent == 1 else build_power(value, exponent)

    def _resolve_function(self, name: str) -> Any:
        """Return the built-in function `name`, or else declare and return an unspecified one."""
        if name in BUILTIN_FUNCTIONS:
            return BUILTIN_FUNCTIONS[name]
        self.scope.functions.add(name)
        return sp.Function(name)

    def _create_call_error(self, name: str, name_index: int, argument_count: int) -> NotationError:
        noun = "argument" if argument_count == 1 else "arguments"
        return self.create_error_at(name_index, f"`{name}` cannot take {argument_count} {noun} of this type.")

    def _parse_arguments(self) -> list[Any]:
        closing = BRACKET_PAIRS[self.consume_token().text]
        args = []
        with self.enter_nesting():
            while self.next_text != closing:
                args.append(self.parse_expression())
                if not self.accept_token(","):
                    break
        self.expect_token(closing)
        return args

    def _parse_bare_argument(self, name_index: int) -> Any:
        """Parse an argument without brackets, as in `ln 2`, `log 2x` and `sin πτ`."""
        start = self.index
        prefix = self.get_source(name_index)
        with self.enter_nesting(self.is_inside_bars):
            argument = to_quantity(self._parse_signed_factor())
            while (
                self.next_token.kind == "name"
                and self._has_implicit_factor(argument)
                and self.next_text.lstrip("\\") not in SCALAR_FUNCTIONS
            ):
                if not self.is_next_adjacent:
                    raise self._create_argument_ambiguity(prefix, start)
                argument *= self._parse_power()
        if self.next_text == "/":
            raise self._create_argument_ambiguity(prefix, start)
        return argument


def _skip_integer_exponent(texts: list[str]) -> list[str]:
    """Return the token `texts` without a leading `^2`, `^-1`, `^(2)` or `^{-1}`."""
    match texts:
        case ["^", digits, *remainder] if digits.isdigit():
            return remainder
        case ["^", "-", digits, *remainder] if digits.isdigit():
            return remainder
        case ["^", opening, "-", digits, closing, *remainder] | ["^", opening, digits, closing, *remainder] if (
            digits.isdigit() and BRACKET_PAIRS.get(opening) == closing
        ):
            return remainder
    return texts


def _get_inverse_name(name: str) -> str | None:
    """Return the function that `name^-1` denotes, or None if it denotes the reciprocal."""
    if name.isupper() and name not in SCALAR_FUNCTIONS:
        return f"{name}inv"  # the quantile function of an unspecified law
    return INVERSE_NAMES.get(name)


def _evaluate_derivative(function: Any, order: int, point: Expr) -> Expr:
    variable = point if point.is_Symbol else sp.Dummy("u")
    return function(variable).diff(variable, order).subs(variable, point)
