"""A position in a stream of tokens, with lookahead, backtracking and errors that point at it."""

import itertools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import sympy as sp

from symm._notation.errors import create_syntax_error
from symm._notation.lexer import Token, tokenize_text
from symm.errors import NotationError

MAX_NESTING_DEPTH = 40
MAX_AMBIGUOUS_BAR_COUNT = 4  # each doubles the number of attempts to parse a text
BRACKET_PAIRS = frozendict({"(": ")", "[": "]", "{": "}"})

# What SymPy raises for operands of the wrong kind, such as a matrix plus a scalar.
_OPERAND_ERRORS = (TypeError, ValueError, AttributeError, IndexError, ArithmeticError, NotImplementedError)


class RoundedDecimal(NamedTuple):
    """A decimal literal that may have been rounded."""

    value: sp.Rational
    half_step: sp.Rational  # half a unit in the last digit


class _BarPairingError(NotationError):
    """A syntax error in a text with bars, which another pairing of the bars may avoid."""


def get_depth_change(token: Token) -> int:
    """Return 1 if `token` is an opening bracket, -1 if it is a closing one, and 0 otherwise."""
    if token.text in BRACKET_PAIRS:
        return 1
    return -1 if token.text in BRACKET_PAIRS.values() else 0


class Cursor:
    """The tokens of a text, and the index of the next one to parse."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = self._filter_tokens(tokenize_text(text))
        self.index = 0
        self.is_inside_bars = False
        self._depth = 0
        self._bar_choices: Iterator[bool] = iter(())

    def _filter_tokens(self, tokens: list[Token]) -> list[Token]:
        """Return `tokens` without line breaks, and without LaTeX's alignment marks outside matrices and cases."""
        has_rows = any(token.text == r"\\" for token in tokens)
        significant_tokens = []
        environment_depth = 0
        for token in tokens:
            if token.text.startswith(r"\begin "):
                environment_depth += 1
            elif token.text.startswith(r"\end "):
                environment_depth -= 1
            is_alignment_mark = has_rows and not environment_depth and token.text in ("&", r"\\")
            if token.text != "\n" and not is_alignment_mark:
                significant_tokens.append(token)
        return significant_tokens

    @property
    def next_token(self) -> Token:
        return self.tokens[self.index]

    @property
    def next_text(self) -> str:
        """The text of the next token. It is empty at the end."""
        return self.tokens[self.index].text

    @property
    def previous_token(self) -> Token:
        return self.tokens[self.index - 1]

    @property
    def is_next_adjacent(self) -> bool:
        """Whether no space separates the next token from the previous one."""
        return self.next_token.start <= self.previous_token.end

    def get_texts(self, start: int, count: int) -> list[str]:
        """Return the texts of `count` tokens from the index `start`, padded with empty strings past the end."""
        texts = [token.text for token in self.tokens[start : start + count]]
        return texts + [""] * (count - len(texts))

    def get_source(self, start: int, stop: int | None = None) -> str:
        """Return the source of the tokens from the index `start` up to `stop`, by default the current index."""
        stop = self.index if stop is None else stop
        return self.text[self.tokens[start].start : self.tokens[stop - 1].end]

    def consume_token(self) -> Token:
        """Return the next token, and advance unless it is the end."""
        token = self.next_token
        if token.kind != "end":
            self.index += 1
        return token

    def accept_token(self, *texts: str) -> str:
        """Consume the next token and return its text if that is one of `texts`. Otherwise return an empty string."""
        return self.consume_token().text if self.next_text in texts else ""

    def expect_token(self, text: str) -> None:
        """Consume the next token. Raise `NotationError` unless it has the given `text`."""
        if not self.accept_token(text):
            detail = f", not `{self.next_text}`" if self.next_text else " at the end"
            raise self.create_error(f"Expected `{text}`{detail}.")

    def create_error(self, message: str) -> NotationError:
        """Return an error that points at the next token. After it, `parse_text` tries another pairing of any bars."""
        error = self.create_error_at(self.index, message)
        return _BarPairingError(*error.args) if any(token.text == "|" for token in self.tokens) else error

    def create_error_at(self, index: int, message: str) -> NotationError:
        """Return an error that points at the token at `index`, and that ends the parse."""
        return create_syntax_error(self.text, self.tokens[index].start, message)

    @contextmanager
    def enter_nesting(self, is_inside_bars: bool = False) -> Iterator[None]:
        """Run a block one level deeper. With `is_inside_bars`, a bar in the block can close an absolute value."""
        if self._depth >= MAX_NESTING_DEPTH:
            raise NotationError(f"The text is nested more than {MAX_NESTING_DEPTH} deep.")
        was_inside_bars = self.is_inside_bars
        self.is_inside_bars = is_inside_bars
        self._depth += 1
        try:
            yield
        finally:
            self.is_inside_bars = was_inside_bars
            self._depth -= 1

    def consume_bar_choice(self) -> bool:
        """Return whether the next ambiguous bar opens an inner absolute value in the current attempt."""
        return next(self._bar_choices, False)

    def parse_text[T](self, parse_rule: Callable[[], T]) -> T:
        """Apply `parse_rule` to the entire text.

        A bar inside bars is first read as a closing one, as in |a|b|c|. If that fails, the other pairings are tried.
        """
        errors = []
        for bar_choices in itertools.product((False, True), repeat=MAX_AMBIGUOUS_BAR_COUNT):
            self.index = 0
            self._bar_choices = iter(bar_choices)
            try:
                result = parse_rule()
                if self.next_token.kind != "end":
                    raise self.create_error(f"Did not expect `{self.next_text}` here.")
                return result
            except _BarPairingError as error:
                errors.append(error)
            except _OPERAND_ERRORS as error:
                raise self.create_error_at(self.index - 1, f"This operation is undefined: {error}") from None
            except RecursionError:
                raise NotationError("The text is nested too deep.") from None
        raise NotationError(*errors[0].args)
