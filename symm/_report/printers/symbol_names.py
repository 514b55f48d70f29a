"""The typographic components of a symbol's name."""

import re
from typing import NamedTuple

from symm._notation.names import ACCENTS, GREEK_ABBREVIATIONS, GREEK_LETTERS

_FULL_GREEK_NAMES = frozendict({abbreviation: name for name, abbreviation in GREEK_ABBREVIATIONS.items()})


class SymbolName(NamedTuple):
    """`theta_hat_n` has the stem "theta", the accent "hat" and the subscript "n"."""

    stem: str
    accent: str = ""
    subscript: str = ""


def is_latin_letter(text: str) -> bool:
    return len(text) == 1 and text.isascii() and text.isalpha()


def split_symbol_name(name: str) -> SymbolName:
    """Return the components of `name`. It is not split unless it is one letter with at most one subscript."""
    stem, *suffixes = name.split("_") if re.fullmatch(r"[^\W_]+(_[^\W_]+)*", name) else [name]
    if numbered_stem := re.fullmatch(r"([^\W\d]+)(\d+)", stem):
        stem = numbered_stem[1]
        suffixes.insert(0, numbered_stem[2])
    stem = _FULL_GREEK_NAMES.get(stem, stem)
    accent = ""
    if suffixes and suffixes[0] in ACCENTS:
        accent, *suffixes = suffixes
    if len(suffixes) > 1 or not (stem in GREEK_LETTERS or is_latin_letter(stem)):
        return SymbolName(name)
    return SymbolName(stem, accent, *suffixes)
