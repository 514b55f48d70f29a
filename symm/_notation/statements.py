"""The grammar of models: `name ~ Law` and `name = expression`."""

from typing import Any, NamedTuple, override

import sympy as sp
from sympy import Expr
from sympy.logic.boolalg import BooleanAtom

from symm._notation.cursor import get_depth_change
from symm._notation.functions import to_quantity
from symm._notation.lexer import Token
from symm._notation.names import Scope
from symm._notation.parser import Parser

UNSPECIFIED_LAW_NAMES = ("F", "G", "H")

_SEPARATORS = (";", ",")


class LawCall(NamedTuple):
    """A law by its name and arguments. The arguments of a mixture are pairs (weight, law)."""

    name: str
    args: tuple[Any, ...] = ()
    keywords: tuple[tuple[str, Expr], ...] = ()
    is_squared: bool = False  # the source of the last argument has a square, so it may denote a variance


class Statement(NamedTuple):
    """A variable with its law or its definition."""

    name: sp.Symbol
    value: LawCall | Expr


class ModelParser(Parser):
    """The parser of a list of statements."""

    def __init__(self, text: str, scope: Scope) -> None:
        super().__init__(text, scope)
        # Declared in advance, so that a variable such as `e` has one meaning in all statements.
        for index, token in enumerate(self.tokens):
            if self._is_statement_target(index):
                scope.resolve_symbol(token.text)

    @override
    def _filter_tokens(self, tokens: list[Token]) -> list[Token]:
        """Convert each line break outside brackets to `;`, which ends a statement."""
        converted_tokens = []
        depth = 0
        for token in tokens:
            depth += get_depth_change(token)
            converted_tokens.append(token._replace(text=";") if token.text == "\n" and not depth else token)
        return super()._filter_tokens(converted_tokens)

    def _is_statement_target(self, index: int) -> bool:
        """Return whether the token at `index` is the variable that a statement defines."""
        if self.tokens[index].kind != "name" or self.tokens[index + 1].text not in ("~", "="):
            return False
        if index > 0 and self.tokens[index - 1].text not in _SEPARATORS:
            return False
        return sum(get_depth_change(token) for token in self.tokens[:index] if token.text not in ("{", "}")) == 0

    def parse_statements(self) -> list[Statement]:
        """Parse statements that are separated by semicolons, commas or line breaks."""
        statements = []
        while self.next_token.kind != "end":
            if self.accept_token(*_SEPARATORS):
                continue
            statements.append(self._parse_statement())
            if self.next_text not in (*_SEPARATORS, ""):
                raise self.create_error(
                    "Expected the end of the statement. To shift or scale a law, write `e ~ Law; x = mu + s*e`."
                )
        return statements

    def _parse_statement(self) -> Statement:
        """Parse `name ~ Law`, `name = expression`, or a law alone, which is that of x."""
        name = "x"
        is_definition = False
        if self._is_statement_target(self.index):
            name = self.consume_token().text
            is_definition = self.consume_token().text == "="
        value = to_quantity(self.parse_expression()) if is_definition else self._parse_law_sum()
        return Statement(self.scope.resolve_symbol(name), value)

    def _parse_law_sum(self) -> LawCall:
        """Parse one law, or a weighted sum of laws such as `0.9 N(0, 1) + 0.1 N(0, 3²)`."""
        if self._is_at_law():
            return self._parse_law()
        components = [self._parse_weighted_law()]
        while self.accept_token("+"):
            components.append(self._parse_weighted_law())
        if len(components) == 1:
            raise self.create_error("To scale a law, write `e ~ Law; x = s*e`.")
        return LawCall("Mixture", tuple(components))

    def _parse_weighted_law(self) -> tuple[Expr, LawCall]:
        weight = sp.S.One
        while not self._is_at_law():
            if self.next_token.kind not in ("name", "number") and self.next_text not in ("(", r"\frac"):
                raise self.create_error(
                    "Expected a law, such as Normal(0, 1). To shift a law, write `e ~ Law; x = mu + s*e`."
                )
            weight *= self._parse_primary()
            if self.accept_token("/"):
                weight /= self._parse_primary()
            self.accept_token("*")
        return weight, self._parse_law()

    def _is_at_law(self) -> bool:
        """Return whether the next token names a law: it is called, or it ends the statement and is not a shift."""
        if self.next_token.kind != "name":
            return False
        successor = self.tokens[self.index + 1].text
        return successor == "(" or (successor in (*_SEPARATORS, ")", "") and self.previous_token.text != "+")

    def _parse_law(self) -> LawCall:
        name = self.consume_token().text
        law = LawCall(name)
        if self.accept_token("("):
            with self.enter_nesting():
                law = self._parse_law_arguments(name)
        if name in UNSPECIFIED_LAW_NAMES:
            self.scope.functions |= {name, name.lower()}
        return law

    def _parse_law_arguments(self, name: str) -> LawCall:
        """Parse the arguments of the law `name`, and the closing bracket."""
        args: list[Any] = []
        keywords = {}
        is_squared = False
        while not self.accept_token(")"):
            start = self.index
            if self.next_token.kind == "name" and self.tokens[self.index + 1].text == "=":
                keyword = self.consume_token().text
                self.expect_token("=")
                value = self.parse_expression()
                keywords[keyword] = value if isinstance(value, BooleanAtom) else to_quantity(value)
            elif name.lower() == "mixture":
                args.append(self._parse_mixture_component())
            else:
                args.append(to_quantity(self.parse_expression()))
            is_squared = _has_square(self.tokens[start : self.index])
            if self.next_text != ")":
                self.expect_token(",")
        return LawCall(name, tuple(args), tuple(keywords.items()), is_squared)

    def _parse_mixture_component(self) -> tuple[Expr, LawCall]:
        """Parse `(weight, Law)`."""
        if not self.accept_token("("):
            raise self.create_error("Write Mixture((weight, Law), (weight, Law), ...).")
        weight = to_quantity(self.parse_expression())
        self.expect_token(",")
        law = self._parse_law_sum()
        self.expect_token(")")
        return weight, law


def _has_square(tokens: list[Token]) -> bool:
    source = "".join(token.text for token in tokens if token.text not in ("(", ")", "{", "}"))
    return "^2" in source or "**2" in source
