"""The grammar of operators, from the lowest precedence to the highest."""

import operator
from abc import ABC, abstractmethod
from functools import reduce
from typing import Any

import sympy as sp
from sympy import S

from symm._notation.arithmetic import build_power, check_product_size
from symm._notation.cursor import BRACKET_PAIRS, MAX_NESTING_DEPTH, Cursor
from symm._notation.errors import create_ambiguity_error
from symm._notation.functions import SCALAR_FUNCTIONS, build_piecewise, is_condition, to_quantity
from symm.errors import NotationError

KEYWORDS = frozenset({"if", "else", "and", "or", "not", "for", "otherwise", "when", "in", "ⅆ"})
OPENING_TOKENS = frozenset({*BRACKET_PAIRS, "√", "∫", "∑", "⌊", "⟨", r"\frac", r"\binom", r"\lvert"})
COMPARISONS = frozendict({"<": sp.Lt, "<=": sp.Le, ">": sp.Gt, ">=": sp.Ge, "==": sp.Eq, "=": sp.Eq, "!=": sp.Ne})


class OperatorParser(Cursor, ABC):
    """A recursive-descent parser with one method for each level of precedence. A subclass parses the operands."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._integral_depth = 0

    @abstractmethod
    def _parse_primary(self) -> Any:
        """Parse an operand that has no operator outside its brackets."""

    # Conditions

    def parse_expression(self) -> Any:
        """Parse `a if c else b`, or anything of higher precedence."""
        pairs = []
        value = self._parse_disjunction()
        while self.next_text == "if" and any(t.text in ("else", "otherwise") for t in self.tokens[self.index :]):
            self.consume_token()
            pairs.append((value, self._parse_disjunction()))
            self.expect_token("else")
            value = self._parse_disjunction()
        return build_piecewise(*pairs, (value, S.true)) if pairs else value

    def _parse_disjunction(self) -> Any:
        operands = [self._parse_conjunction()]
        while self.accept_token("or") or (
            is_condition(operands[-1]) and not self.is_inside_bars and self.accept_token("|")
        ):
            operands.append(self._parse_conjunction())
        return self._join_conditions(sp.Or, operands)

    def _parse_conjunction(self) -> Any:
        operands = [self._parse_comparison()]
        while self.accept_token("and") or (is_condition(operands[-1]) and self.accept_token("&")):
            operands.append(self._parse_comparison())
        return self._join_conditions(sp.And, operands)

    def _join_conditions(self, connective: type, operands: list[Any]) -> Any:
        """Return `connective(*operands)`. A single operand is returned as is, and need not be a condition."""
        if len(operands) == 1:
            return operands[0]
        if not all(map(is_condition, operands)):
            raise self.create_error("The operands of `and`, `or` and `not` must be conditions, such as x > 0.")
        return connective(*operands)

    def _parse_comparison(self) -> Any:
        """Parse a negation, `x ∈ [a, b)`, a chain such as `a < x <= b`, or a sum."""
        if self.accept_token("not", "~"):
            with self.enter_nesting(self.is_inside_bars):
                return sp.Not(self._join_conditions(sp.And, [self._parse_comparison(), S.true]))
        left = self._parse_sum()
        if self.accept_token("∈", "in"):
            return self._parse_interval(left)
        relations = []
        while comparison := self.accept_token(*COMPARISONS):
            left, right = to_quantity(left), to_quantity(self._parse_sum())
            relations.append(COMPARISONS[comparison](left, right, evaluate=bool(left.is_Number and right.is_Number)))
            left = right
        return self._join_conditions(sp.And, relations) if relations else left

    def _parse_interval(self, element: Any) -> Any:
        """Parse an interval, and return the condition that it contains `element`."""
        lower_relation = sp.Le if self.consume_token().text == "[" else sp.Lt
        lower = self._parse_sum()
        self.expect_token(",")
        upper = self._parse_sum()
        upper_relation = sp.Le if self.consume_token().text == "]" else sp.Lt
        return sp.And(lower_relation(lower, element), upper_relation(element, upper))

    # Sums and products

    def _parse_sum(self) -> Any:
        terms = [self._parse_product()]
        while sign := self.accept_token("+", "-"):
            term = to_quantity(self._parse_product())
            terms.append(term if sign == "+" else -term)
        if len(terms) == 1:
            return terms[0]
        terms[0] = to_quantity(terms[0])
        return reduce(operator.add, terms) if any(term.is_Matrix for term in terms) else sp.Add(*terms)

    def _parse_product(self) -> Any:
        """Parse factors that are joined by `*`, `/` or juxtaposition."""
        start = self.index
        product = self._parse_signed_factor()
        while True:
            check_product_size(product)
            if self.accept_token("/"):
                divisor = self._parse_divisor(start)
                product = to_quantity(product) * divisor**-1 if divisor.is_Matrix else to_quantity(product) / divisor
            elif self.accept_token("*"):
                product = to_quantity(product) * to_quantity(self._parse_signed_factor())
            elif self._has_implicit_factor(product):
                self._reject_consecutive_numbers()
                product = to_quantity(product) * to_quantity(self._parse_power())
            else:
                return product

    def _parse_divisor(self, product_start: int) -> Any:
        """Parse the factor after a slash. Raise `NotationError` if another factor follows it, as in `1/2a`."""
        slash_index = self.index - 1
        divisor = to_quantity(self._parse_signed_factor())
        if self._has_implicit_factor(divisor):
            raise self._create_divisor_ambiguity(product_start, slash_index)
        if divisor == 0:
            raise self.create_error_at(slash_index, "Division by zero.")
        return divisor

    def _reject_consecutive_numbers(self) -> None:
        r"""Raise `NotationError` for `2 3`, but not where the first number ends an argument, as in `\frac12 3`."""
        if self.next_token.kind == self.previous_token.kind == "number":
            recent_tokens = self.tokens[max(self.index - 3, 0) : self.index]
            if not any(token.text in ("^", r"\frac", "√") for token in recent_tokens):
                raise self.create_error("Two numbers are adjacent. Put an operator between them.")

    def _has_implicit_factor(self, left: Any) -> bool:
        """Return whether the next token starts a factor that multiplies `left` without an operator."""
        token = self.next_token
        if token.text == "|":
            return self._is_inner_opening_bar() if self.is_inside_bars else not is_condition(left)
        if token.kind == "name":
            return token.text not in KEYWORDS and not (self._integral_depth and self._is_at_differential())
        return token.kind == "number" or token.text in OPENING_TOKENS or token.text.startswith(r"\begin ")

    def _is_inner_opening_bar(self) -> bool:
        """Return whether the next token, a bar inside bars, opens an absolute value. This consumes a bar choice."""
        token = self.tokens[self.index + 1]
        starts_value = token.kind in ("name", "number") or token.text in OPENING_TOKENS or token.text == "|"
        return starts_value and self.consume_bar_choice()

    def _is_at_differential(self) -> bool:
        """Return whether the next tokens are a differential, such as `dx` or `dθ`."""
        text = self.next_text
        if text == "d":
            return self.tokens[self.index + 1].is_greek_letter
        return text == "ⅆ" or (len(text) == 2 and text.startswith("d"))

    def _parse_signed_factor(self) -> Any:
        signs = []
        while sign := self.accept_token("+", "-"):
            signs.append(sign)
        factor = self._parse_power()
        if not signs:
            return factor
        return -to_quantity(factor) if signs.count("-") % 2 else to_quantity(factor)

    # Powers and postfix operators

    def _parse_power(self) -> Any:
        """Parse a primary with any exponents and postfix operators: `!`, `%`, `_+`, `_-` and `^T`."""
        start = self.index
        value = self._parse_primary()
        for _ in range(MAX_NESTING_DEPTH):
            if self.accept_token("!"):
                value = SCALAR_FUNCTIONS["factorial"](value)
            elif self.accept_token("%"):
                if self.next_token.kind in ("number", "name"):
                    raise self.create_error("`%` means per cent here, and must end a number.")
                value = value / 100
            elif self.next_text in ("_", "^") and (sign := self._accept_script("+", "-")):
                value = SCALAR_FUNCTIONS["max"]((1 if sign == "+" else -1) * value, S.Zero)
            elif self.next_text == "^" and _is_matrix(value) and self._accept_script("T"):
                value = to_quantity(value).T
            elif self.accept_token("^", "**"):
                value = build_power(to_quantity(value), self._parse_exponent(value, start))
            else:
                return value
        raise self.create_error(f"The text is nested more than {MAX_NESTING_DEPTH} deep.")

    def _accept_script(self, *marks: str) -> str:
        """Consume a subscript or superscript that is one of `marks`, and return the mark or an empty string."""
        match self.get_texts(self.index, 4):
            case [_, "(" | "{", mark, ")" | "}"] if mark in marks:
                self.index += 4
                return mark
            # In `x^-1` the sign belongs to the exponent.
            case ["_", mark, _, _] | [_, "T" as mark, _, _] | [_, mark, "" | ")" | "}" | "^", _] if mark in marks:
                self.index += 2
                return mark
        return ""

    def _parse_exponent(self, base: Any, base_start: int) -> Any:
        """Parse the exponent of `base`. Raise `NotationError` if its end is unclear, as in `n^-1/2` and `e^2x`."""
        start = self.index
        power_operator, first_token = self.previous_token, self.next_token
        # The tokens of a Unicode superscript share one offset.
        is_delimited = first_token.text == "{" or first_token.start == power_operator.start
        with self.enter_nesting(self.is_inside_bars):
            exponent = to_quantity(self._parse_primary() if is_delimited else self._parse_signed_factor())
        if power_operator.text == "^" and self._may_extend_exponent(base, start):
            raise self._create_argument_ambiguity(self.get_source(base_start, start), start)
        return exponent

    def _may_extend_exponent(self, base: Any, exponent_start: int) -> bool:
        """Return whether a reader could take the next token as a part of the exponent that was just parsed."""
        first_token = self.tokens[exponent_start]
        has_adjacent_name = (
            self.is_next_adjacent and self.previous_token.kind == "number" and self.next_token.kind == "name"
        )
        if first_token.text in ("+", "-"):
            return has_adjacent_name or self.next_text == "/"
        return has_adjacent_name and first_token.kind == "number" and base is S.Exp1

    # Errors with two readings. Each consumes the tokens that the longer reading includes.

    def _create_divisor_ambiguity(self, product_start: int, slash_index: int) -> NotationError:
        """Return the error for a product after a slash, as in `1/2a`."""
        divisor_stop = self.index
        while self._has_implicit_factor(S.One):
            self._parse_power()
        dividend = self.get_source(product_start, slash_index)
        long_reading = f"{dividend}/({self.get_source(slash_index + 1)})"
        short_reading = f"({dividend}/{self.get_source(slash_index + 1, divisor_stop)})*{self.get_source(divisor_stop)}"
        return create_ambiguity_error(f"`{self.get_source(product_start)}`", long_reading, short_reading)

    def _create_argument_ambiguity(self, prefix: str, argument_start: int) -> NotationError:
        """Return the error for an argument of `prefix` that has no brackets and no clear end, as in `log x/2`."""
        argument_stop = self.index
        product_sign = "" if self.accept_token("/") else "*"
        self._parse_signed_factor()
        long_argument = self.get_source(argument_start)
        short_argument = self.get_source(argument_start, argument_stop)
        space = " " if prefix[-1].isalpha() else ""
        return create_ambiguity_error(
            f"`{prefix}{space}{long_argument}`",
            f"{prefix}({long_argument})",
            f"{prefix}({short_argument}){product_sign}{self.get_source(argument_stop)}",
        )


def _is_matrix(value: Any) -> bool:
    return bool(getattr(to_quantity(value), "is_Matrix", False))
