"""Conversion of prose, and of the Unicode mathematics in it, to LaTeX."""

import re
from collections.abc import Mapping

from symm._notation.lexer import SUBSCRIPTS, SUPERSCRIPTS
from symm._notation.names import GREEK_LETTER_NAMES
from symm._report.printers.latex import RESERVED_CHARACTER_ESCAPES

# Pairs (pattern, replacement), which are applied in this order.
_MATH_REWRITES = (
    (r"\b(Var|argmin|sup|inf|max|min|log|exp|pen)\b", r"\\operatorname{\1}"),
    (r"(?<![a-zA-Z{])E(?![a-z}])", r"\\mathrm{E}\\,"),
    (r"(.)\N{COMBINING TILDE}", r"\\tilde{\1}"),
    (r"(.)\N{COMBINING CIRCUMFLEX ACCENT}", r"\\hat{\1}"),
    (r"\^\(([^()]*)\)", r"^{\1}"),
    (r"√(\w)", r"\\sqrt{\1}"),
    (r"_([^\W_][₀-₉]?)", r"_{\1}"),
    (r"\*", "^{*}"),
    ("⁻ᵀ", r"^{-\\top}"),
)
_MATH_SYMBOLS = frozendict({letter: f"\\{name} " for letter, name in GREEK_LETTER_NAMES.items()}) | {
    "φ": r"\varphi ",
    "ε": r"\varepsilon ",
    "−": "-",
    "±": r"\pm ",
    "·": r"\cdot ",
    "×": r"\times ",
    "≤": r"\le ",
    "≥": r"\ge ",
    "≠": r"\ne ",
    "≈": r"\approx ",
    "≍": r"\asymp ",
    "≲": r"\lesssim ",
    "∼": r"\sim ",
    "→": r"\to ",
    "↦": r"\mapsto ",
    "⇝": r"\xrightarrow{d} ",
    "∂": r"\partial ",
    "∑": r"\sum ",
    "∫": r"\int ",
    "∞": r"\infty ",
    "…": r"\dots ",
    "ᵀ": r"^{\top}",
    "′": "'",
    "″": "''",
    "‖": r"\|",
    "%": r"\%",
}
_TEXT_ESCAPES = RESERVED_CHARACTER_ESCAPES | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": "$<$",
    ">": "$>$",
    "|": "$|$",
    "–": "--",
    "’": "'",
    "\n": " ",
}


def _convert_scripts(math: str, scripts: Mapping[str, str], operator: str) -> str:
    """Replace each run of the Unicode `scripts` in `math` with a group after `operator`: ⁻¹ becomes ^{-1}."""
    characters = "".join(script for script in scripts if script not in _MATH_SYMBOLS)
    return re.sub(f"[{characters}]+", lambda run: f"{operator}{{{''.join(scripts[c] for c in run[0])}}}", math)


def convert_math_to_latex(math: str) -> str:
    """Return the Unicode formula `math`, such as √n(θ̂ₙ − θ₀), as LaTeX for math mode."""
    for pattern, replacement in _MATH_REWRITES:
        math = re.sub(pattern, replacement, math)
    math = _convert_scripts(math, SUPERSCRIPTS, "^")
    math = _convert_scripts(math, SUBSCRIPTS, "_")
    math = "".join(_MATH_SYMBOLS.get(character, character) for character in math)
    return re.sub(r" +(?=[ _^}),])", "", math).strip()


def _convert_text_character(character: str) -> str:
    if character.isascii() or character in _TEXT_ESCAPES:
        return _TEXT_ESCAPES.get(character, character)
    if (math := convert_math_to_latex(character)).isascii():
        return f"${math}$"
    is_latin1_letter = "À" <= character <= "ÿ"
    return character if is_latin1_letter else "?"


def convert_text_to_latex(text: str) -> str:
    """Return `text` escaped for text mode. A character that pdflatex cannot typeset becomes a question mark."""
    return "".join(map(_convert_text_character, text))
