"""The lexer: plain text, Unicode mathematics and LaTeX to one stream of tokens."""

import re
from typing import Literal, NamedTuple

from symm._notation.errors import create_ambiguity_error, create_syntax_error
from symm._notation.names import ACCENTS, GREEK_ABBREVIATIONS, GREEK_LETTER_NAMES, GREEK_LETTERS
from symm._notation.spellings import NAME_TOKENS, OPERATOR_TOKENS, UPRIGHT_LETTERS, VULGAR_FRACTIONS
from symm.errors import NotationError

MAX_CHARACTER_COUNT = 50_000

SUPERSCRIPTS = frozendict(zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿᵀᵏˣ", "0123456789+-()nTkx", strict=True))
SUBSCRIPTS = frozendict(zip("₀₁₂₃₄₅₆₇₈₉ₙₓₖᵢⱼₑ", "0123456789nxkije", strict=True))
_DISPLAY_ENVIRONMENTS = ("equation", "align", "aligned", "split", "multline", "gather", "displaymath")

_IGNORED_PATTERN = re.compile(
    r"""
    [^\S\n]+ | [$\ufeff\u200b]                                            # white space and dollar signs
    | \\[,;:! \n()\[\]]                                                   # LaTeX's spaces and math delimiters
    | \\(?:q?quad|displaystyle|textstyle|limits|nonumber|notag)(?![a-zA-Z])
    | \\(?:left|right)\.                                                  # an invisible delimiter
    | \\(?:left|right|[bB]igg?[lrm]?)(?![a-zA-Z])(?!\s*\|)                # the size of a bracket
    | \\[bB]igg?m?(?=\|)                                                  # the size of a bar without a direction
    | \{\}
    | (?<=\\\\)\[\d+pt\]                                                  # the space after a row
    """,
    re.VERBOSE,
)
# The control characters that \alpha, \theta, \right, \nu and the like become in a Python string that is not raw.
_ESCAPED_COMMAND_PATTERN = re.compile(
    r"[\a\b\f\v]|\t(?=heta|au\b|ext|frac|imes)|\r(?=ight|ho\b)|(?<=[{(^])\n(?=u\b)",
)
_DIRECTED_BAR_PATTERN = re.compile(r"\\(?:(?P<opening>left|[bB]igg?l)|right|[bB]igg?r)\s*\|")
_NUMBER_PATTERN = re.compile(r"(?:[0-9]+(?:_[0-9]{3})*\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_WORD_PATTERN = re.compile(r"[A-Za-zÀ-ÖØ-öø-ž](?:[A-Za-zÀ-ÖØ-öø-ž0-9]|_(?=[A-Za-z0-9]))*")
_FONT_PATTERN = re.compile(
    r"\\(?P<font>text\w*|math\w+|operatorname\*?|boldsymbol|bm|mbox)\s*(?:\{(?P<group>[^{}]*)\}|(?P<letter>\\?\w))"
)
_ACCENT_PATTERN = re.compile(
    r"\\(?:wide)?(?P<accent>hat|tilde|bar)\s*(?:\{(?P<group>[^{}]*)\}|(?P<letter>\\[a-zA-Z]+|\w))"
)
_SUBSCRIPT_PATTERN = re.compile(
    r"_(?:\{(?P<group>(?:\\\w+\{[^{}]*\}|[\w\\, ])+)\}|(?P<word>\\[a-zA-Z]+|[A-Za-z0-9]+|[α-ω]))"
)
_UNICODE_SUBSCRIPT_PATTERN = re.compile(f"[{''.join(SUBSCRIPTS)}]+")
_UNICODE_SUPERSCRIPT_PATTERN = re.compile(f"[{''.join(SUPERSCRIPTS)}]+")
_ENVIRONMENT_PATTERN = re.compile(r"\\(?P<command>begin|end)\{(?P<name>\w+)\*?\}(?:(?<=array\})\{\w+\})?")
_LEXEME_PATTERN = re.compile(r"\\(?:[a-zA-Z]+|.)|[<>=!]=|\*\*|.", re.DOTALL)


class Token(NamedTuple):
    """A token in its canonical spelling, with its character offsets in the source."""

    kind: Literal["number", "name", "op", "end"]
    text: str
    start: int
    end: int
    is_greek_letter: bool = False  # written as β or \beta, not as the word beta


def tokenize_text(text: str) -> list[Token]:
    """Return the tokens of `text`. The last one has the kind "end"."""
    if len(text) > MAX_CHARACTER_COUNT:
        raise NotationError(f"The text has {len(text)} characters; the limit is {MAX_CHARACTER_COUNT}.")
    if escape := _ESCAPED_COMMAND_PATTERN.search(text):
        message = "Python has consumed a backslash here. Write LaTeX as a raw string: r'...'."
        raise create_syntax_error(text, escape.start(), message)
    tokens: list[Token] = []
    offset = 0
    while offset < len(text):
        if ignored := _IGNORED_PATTERN.match(text, offset):
            offset = ignored.end()
            continue
        new_tokens = _scan_tokens(text, offset, tokens)
        tokens += [token for token in new_tokens if token.text]
        offset = new_tokens[-1].end
    return [*tokens, Token("end", "", len(text), len(text))]


def _scan_tokens(text: str, offset: int, previous_tokens: list[Token]) -> list[Token]:
    """Return the tokens for the lexeme at `offset`. A token without text only advances the offset."""
    if number := _NUMBER_PATTERN.match(text, offset):
        end = offset + 1 if _is_unbraced_argument(text, offset, previous_tokens) else number.end()
        return [Token("number", text[offset:end], offset, end)]
    if superscript := _UNICODE_SUPERSCRIPT_PATTERN.match(text, offset):
        exponent = "".join(SUPERSCRIPTS[char] for char in superscript[0])
        return _tokenize_replacement(f"^({exponent})", offset, superscript.end())
    if text[offset] in VULGAR_FRACTIONS:
        return _tokenize_replacement(f"({VULGAR_FRACTIONS[text[offset]]})", offset, offset + 1)
    if text[offset] == "₊":
        return _tokenize_replacement("_+", offset, offset + 1)
    if bar := _DIRECTED_BAR_PATTERN.match(text, offset):
        return [Token("op", r"\lvert" if bar["opening"] else r"\rvert", offset, bar.end())]
    if environment := _ENVIRONMENT_PATTERN.match(text, offset):
        command, name = environment.groups()
        return [Token("op", "" if name in _DISPLAY_ENVIRONMENTS else rf"\{command} {name}", offset, environment.end())]
    if (font := _FONT_PATTERN.match(text, offset)) and " " in (font["group"] or "").strip():
        return _tokenize_replacement(font["group"], offset, font.end())
    return [_scan_name(text, offset) or _scan_operator(text, offset)]


def _is_unbraced_argument(text: str, offset: int, previous_tokens: list[Token]) -> bool:
    r"""Return whether LaTeX takes the digit at `offset` as a whole argument, as in `\frac12` and `\sqrt2`."""
    match previous_tokens:
        case [*_, Token(text=r"\frac")] | [*_, Token(text=r"\frac"), Token(kind="number")]:
            return True
    return text.endswith(r"\sqrt", 0, offset)


def _tokenize_replacement(replacement: str, start: int, end: int) -> list[Token]:
    """Return the tokens of `replacement`, each with the offsets `start` and `end` of the lexeme that it replaces."""
    return [token._replace(start=start, end=end) for token in tokenize_text(replacement)[:-1]]


def _get_lexeme(text: str, offset: int) -> str:
    """Return the LaTeX command, two-character operator or single character at `offset`."""
    lexeme = _LEXEME_PATTERN.match(text, offset)
    assert lexeme  # the pattern matches any character
    return lexeme[0]


def _scan_operator(text: str, offset: int) -> Token:
    lexeme = _get_lexeme(text, offset)
    if lexeme not in OPERATOR_TOKENS:
        raise create_syntax_error(text, offset, f"Cannot read {lexeme!r}.")
    return Token("op", OPERATOR_TOKENS[lexeme], offset, offset + len(lexeme))


def _scan_name(text: str, offset: int) -> Token | None:
    """Return the name at `offset` with its accents and its subscript, or None if no name starts there."""
    if accented := _ACCENT_PATTERN.match(text, offset):
        name = f"{_strip_markup(accented['group'] or accented['letter'])}_{accented['accent']}"
        return _append_suffixes(text, Token("name", name, offset, accented.end()))
    if font := _FONT_PATTERN.match(text, offset):
        return _scan_font_name(text, font)
    if word := _WORD_PATTERN.match(text, offset):
        return _append_suffixes(text, Token("name", word[0], offset, word.end()))
    lexeme = _get_lexeme(text, offset)
    end = offset + len(lexeme)
    if lexeme in GREEK_LETTER_NAMES or lexeme[1:] in GREEK_LETTERS or NAME_TOKENS.get(lexeme) in GREEK_LETTERS:
        return _scan_greek_name(text, offset, end)
    if lexeme in NAME_TOKENS or lexeme in UPRIGHT_LETTERS.values():
        return Token("name", NAME_TOKENS.get(lexeme, lexeme), offset, end)
    if lexeme[1:].isalpha() and lexeme not in OPERATOR_TOKENS:
        return Token("name", lexeme, offset, end)  # a function such as \log; the parser rejects an unknown one
    return None


def _scan_font_name(text: str, font: re.Match[str]) -> Token:
    r"""Return the name in a command such as `\mathrm{e}` or `\mathbb{1}`."""
    name = _strip_markup(font["letter"] or font["group"])
    if name == "1" or (name == "I" and font["font"].startswith("mathbb")):
        return Token("name", "ind", *font.span())
    if font["font"] == "mathrm":
        name = UPRIGHT_LETTERS.get(name, name)
    if not re.fullmatch(r"\w*", name):
        raise create_syntax_error(text, font.start(), f"Cannot read {name!r} as a name.")
    return _append_suffixes(text, Token("name", name, *font.span()))


def _scan_greek_name(text: str, start: int, end: int) -> Token:
    """Return the name that begins with the Greek letter `text[start:end]`."""
    letter, next_char = text[start:end], text[end : end + 1]
    if next_char.isascii() and next_char.isdigit():
        readings = (f"{letter}{operator}{next_char}" for operator in "^*_")
        raise create_ambiguity_error(f"`{letter}{next_char}`", *readings)
    name = _strip_markup(letter)
    return _append_suffixes(text, Token("name", GREEK_ABBREVIATIONS.get(name, name), start, end, is_greek_letter=True))


def _append_suffixes(text: str, token: Token) -> Token:
    """Return `token` extended by the combining accents and the subscript that follow it in `text`."""
    name, end = token.text, token.end
    for accent, combining_char in ACCENTS.items():
        if text.startswith(combining_char, end):
            name += f"_{accent}"
            end += 1
    subscript = ""
    if match := _UNICODE_SUBSCRIPT_PATTERN.match(text, end):
        subscript = "".join(SUBSCRIPTS[char] for char in match[0])
    elif match := _SUBSCRIPT_PATTERN.match(text, end):
        subscript = _strip_markup(match["group"] or match["word"])
    if subscript:
        name += subscript if subscript.isdigit() else f"_{subscript}"
    return token._replace(text=name, end=match.end() if match else end)


def _strip_markup(latex: str) -> str:
    """Return the name that `latex` spells, without fonts, braces and backslashes."""
    name = re.sub(r"\\(?:math|text)\w*|[{}\s]", "", latex).replace("\\_", "_").replace(",", "_")
    if name.startswith("\\"):
        name = NAME_TOKENS.get(name, name)
    return "".join(GREEK_LETTER_NAMES.get(char, char) for char in name if char != "\\")
