"""The grammar of operands: numbers, brackets and LaTeX's constructs."""

from abc import abstractmethod
from decimal import Decimal
from typing import Any, override

import sympy as sp
from sympy import Expr, S

from symm._notation.arithmetic import MAX_DIGIT_COUNT, build_power
from symm._notation.cursor import BRACKET_PAIRS, RoundedDecimal, get_depth_change
from symm._notation.functions import SCALAR_FUNCTIONS, build_indicator, build_piecewise, dot, is_condition, to_quantity
from symm._notation.names import Scope
from symm._notation.operators import COMPARISONS, KEYWORDS, OPENING_TOKENS, OperatorParser
from symm.errors import NotationError

type Decimals = dict[sp.Symbol, RoundedDecimal]

# The closing delimiter and the function for each opening delimiter.
_DELIMITED_FUNCTIONS = frozendict({"|": ("|", "abs"), r"\lvert": (r"\rvert", "abs"), "⌊": ("⌋", "floor")})


class PrimaryParser(OperatorParser):
    """A parser of all operands but names, which a subclass resolves in `scope`.

    If `decimals` is given, each decimal literal of two or more digits becomes a new symbol and is recorded there.
    """

    def __init__(self, text: str, scope: Scope, decimals: Decimals | None = None) -> None:
        super().__init__(text)
        self.scope = scope
        self._decimals = decimals

    @abstractmethod
    def _parse_name(self) -> Any:
        """Parse a variable, a constant or a call."""

    @override
    def _parse_primary(self) -> Any:
        token = self.next_token
        if token.kind == "number":
            return self._parse_number()
        if token.kind == "name" and (token.text not in KEYWORDS or token.text == "otherwise"):
            return self._parse_name()
        if token.text in BRACKET_PAIRS:
            return self._parse_brackets()
        if token.text in _DELIMITED_FUNCTIONS:
            return self._parse_delimited_function()
        if token.text in OPENING_TOKENS or token.text.startswith(r"\begin "):
            with self.enter_nesting(self.is_inside_bars):
                return self._parse_construct()
        raise self.create_error(
            f"Expected a value, not `{token.text}`." if token.text else "The text ends where a value is expected."
        )

    def _parse_number(self) -> Expr:
        """Parse a literal as an exact rational, or an indicator such as `1{x > 0}`."""
        literal = self.consume_token().text
        if literal == "1" and (indicator := self._accept_indicator()) is not None:
            return indicator
        number = Decimal(literal)
        _, digits, exponent = number.as_tuple()
        if len(digits) + abs(int(exponent)) > MAX_DIGIT_COUNT:
            raise NotationError(f"A number has more than {MAX_DIGIT_COUNT} digits.")
        value = sp.Rational(*number.as_integer_ratio())
        may_be_rounded = len(digits) >= 2 and ("." in literal.rstrip(".") or "e" in literal.lower())
        if self._decimals is None or not may_be_rounded:
            return value
        symbol = sp.Dummy(literal)
        self._decimals[symbol] = RoundedDecimal(value, sp.Integer(10) ** exponent / 2)
        return symbol

    def _accept_indicator(self) -> Expr | None:
        """Parse the condition of `1{c}`, `1_{c}` or `I(c)` as an indicator. If none follows, consume nothing."""
        start = self.index
        self.accept_token("_")
        if self._has_bracketed_comparison():
            content = self._parse_brackets()
            if is_condition(content):
                return build_indicator(content)
        self.index = start
        return None

    def _has_bracketed_comparison(self) -> bool:
        """Return whether the next token opens brackets that contain a comparison operator."""
        depth = 0
        for token in self.tokens[self.index :]:
            depth += get_depth_change(token)
            if depth <= 0:
                return False
            if token.text in COMPARISONS or token.text == "∈":
                return True
        return False

    def _parse_brackets(self) -> Any:
        """Parse `(a)` as a value, `(a, b)` as a tuple, `[a, b]` as a list and `[a, b; c, d]` as a list of rows."""
        opening = self.consume_token().text
        rows: list[list[Any]] = [[]]
        has_separator = False
        with self.enter_nesting():
            while self.next_text != BRACKET_PAIRS[opening]:
                rows[-1].append(self.parse_expression())
                separator = self.accept_token(",", ";")
                if not separator:
                    break
                has_separator = True
                if separator == ";":
                    rows.append([])
        self.expect_token(BRACKET_PAIRS[opening])
        if len(rows) > 1:
            return rows
        items = rows[0]
        if not items:
            raise self.create_error("The brackets are empty.")
        if opening == "[" and (has_separator or isinstance(items[0], list)):
            return items
        return tuple(items) if has_separator else items[0]

    def _parse_delimited_function(self) -> Expr:
        """Parse `|a|` or `⌊a⌋`."""
        opening = self.consume_token().text
        closing, function_name = _DELIMITED_FUNCTIONS[opening]
        with self.enter_nesting(is_inside_bars=opening == "|"):
            argument = to_quantity(self._parse_sum())
        self.expect_token(closing)
        return SCALAR_FUNCTIONS[function_name](argument)

    def _parse_script(self) -> Any:
        """Parse the content of a subscript or superscript: one primary, which may be negated."""
        return -self._parse_primary() if self.accept_token("-") else self._parse_primary()

    # LaTeX's constructs. `_parse_construct` consumes the first token of each.

    def _parse_construct(self) -> Any:
        match self.consume_token().text:
            case r"\frac":
                return self._parse_fraction()
            case r"\binom":
                return SCALAR_FUNCTIONS["binomial"](*self._parse_argument_pair())
            case "√":
                return self._parse_root()
            case "⟨":
                return self._parse_inner_product()
            case "∫":
                return self._parse_integral()
            case "∑":
                return self._parse_series()
            case command:
                return self._parse_environment(command.removeprefix(r"\begin "))

    def _parse_argument_pair(self) -> tuple[Any, Any]:
        return to_quantity(self._parse_primary()), to_quantity(self._parse_primary())

    def _parse_fraction(self) -> Any:
        numerator, denominator = self._parse_argument_pair()
        if denominator == 0:
            raise self.create_error("Division by zero.")
        return numerator / denominator

    def _parse_root(self) -> Any:
        r"""Parse `√a` or `\sqrt[n]{a}`. Raise `NotationError` if the radicand has no clear end, as in `√2π`."""
        start = self.index - 1
        is_unicode = self.get_source(start) == "√"
        degree = self._parse_brackets() if self.next_text == "[" and not is_unicode else sp.Integer(2)
        if self.next_text in BRACKET_PAIRS or self.next_text == "|":
            return build_power(to_quantity(self._parse_primary()), 1 / degree)
        radicand_start = self.index
        radicand = to_quantity(self._parse_power())
        if self.next_text == "/" or (is_unicode and self.next_text == "pi" and self.is_next_adjacent):
            raise self._create_argument_ambiguity(self.get_source(start, radicand_start), radicand_start)
        return build_power(radicand, 1 / degree)

    def _parse_inner_product(self) -> Expr:
        left = self._parse_sum()
        self.expect_token(",")
        product = dot(left, self._parse_sum())
        self.expect_token("⟩")
        return product

    def _parse_integral(self) -> Expr:
        """Parse `∫_a^b g dx` or `∫ g dF(x)`. Without limits, the range is the real line."""
        lower, upper = -sp.oo, sp.oo
        if self.accept_token("_"):
            lower = self._parse_script()
            self.expect_token("^")
            upper = self._parse_script()
        self._integral_depth += 1
        integrand = S.One if self._is_at_differential() else to_quantity(self._parse_sum())
        self._integral_depth -= 1
        if not self._is_at_differential():
            raise self.create_error("The integral lacks its differential, such as dx.")
        name = self.consume_token().text[1:] or self.consume_token().text  # `dx` is one token, and `dθ` is two
        if name.isupper() and self.next_text == "(":
            variable = self._parse_brackets()
            density = sp.Function(name.lower())
            return sp.Integral(integrand * density(variable), (variable, lower, upper))
        return sp.Integral(integrand, (self.scope.resolve_symbol(name), lower, upper))

    def _parse_series(self) -> Expr:
        """Parse `∑_{j=a}^b g`."""
        self.expect_token("_")
        self.expect_token("{")
        variable = self.scope.resolve_symbol(self.consume_token().text)
        self.expect_token("=")
        lower = self._parse_sum()
        self.expect_token("}")
        self.expect_token("^")
        upper = self._parse_script()
        return sp.Sum(to_quantity(self._parse_product()), (variable, lower, upper))

    def _parse_environment(self, name: str) -> Any:
        """Parse the environment `name` as a piecewise expression if it is a kind of `cases`, else as a matrix."""
        is_piecewise = "cases" in name
        closing = rf"\end {name}"
        rows = []
        with self.enter_nesting():
            while not self.accept_token(closing):
                rows.append(self._parse_row(is_piecewise))
                if self.next_text != closing:
                    self.expect_token(r"\\")
        return build_piecewise(*rows) if is_piecewise else to_quantity(rows)

    def _parse_row(self, is_piecewise: bool) -> tuple[Any, ...]:
        """Parse cells that are separated by `&`, and skip the words and punctuation around them."""
        cells = [self._parse_sum()]
        self.accept_token(",")
        while self.accept_token("&"):
            self.accept_token("if", "for", "when")
            if self.accept_token("else"):
                cells.append(S.true)
            else:
                cells.append(self.parse_expression() if is_piecewise else self._parse_sum())
            self.accept_token(",", ";")
        return tuple(cells)
