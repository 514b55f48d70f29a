"""The spellings of a name, and the scope in which names are resolved."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import sympy as sp

_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi psi "
    "omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
_VARIANT_LETTERS = frozendict({"ϕ": "phi", "ϵ": "epsilon", "ϑ": "theta", "µ": "mu", "ϱ": "rho", "ς": "sigma"})


def _lookup_greek_letter(name: str) -> str:
    case = "CAPITAL" if name[0].isupper() else "SMALL"
    return unicodedata.lookup(f"GREEK {case} LETTER {name.upper().replace('LAMBDA', 'LAMDA')}")


GREEK_LETTERS = frozendict({name: _lookup_greek_letter(name) for name in _GREEK_NAMES.split()})
GREEK_LETTER_NAMES = frozendict({letter: name for name, letter in GREEK_LETTERS.items()}) | _VARIANT_LETTERS
# The full names are a Python keyword and a SymPy function.
GREEK_ABBREVIATIONS = frozendict({"lambda": "lam", "gamma": "gam"})
ACCENTS = frozendict({"hat": "\u0302", "tilde": "\u0303", "bar": "\u0304"})  # combining characters


def is_greek_name(name: str) -> bool:
    """Return whether `name` is the full or the abbreviated name of a Greek letter."""
    return name in GREEK_LETTERS or name in GREEK_ABBREVIATIONS.values()


def normalize_name(name: str) -> str:
    """Return the key that all spellings of `name` share, such as `lam0` for `lambda_0` and `λ0`."""
    key = "".join(GREEK_LETTER_NAMES.get(char, char) for char in name.lstrip("\\") if char not in "{}")
    key = re.sub(r"_(?=\d+$)", "", key)
    return re.sub(r"^(lambda|gamma)(?=$|[\d_])", lambda match: GREEK_ABBREVIATIONS[match[1]], key)


@dataclass
class Scope:
    """The variables and functions that the names in a text can refer to."""

    variables: dict[str, Any] = field(default_factory=dict)  # by normalised name
    functions: set[str] = field(default_factory=set)  # the unspecified ones, such as F and f
    allows_undeclared_functions: bool = False  # f, g, h, y and their capitals may be called without a declaration
    is_claim: bool = False  # `variables` is complete, so `nh` may be n·h and an undeclared e is Euler's number

    def declare_symbols(self, symbols: Iterable[Any]) -> None:
        """Add `symbols` to the variables. The first declaration of a name takes precedence."""
        for symbol in symbols:
            self.variables.setdefault(normalize_name(symbol.name), symbol)

    def has_variable(self, name: str) -> bool:
        """Return whether any spelling of `name` is declared."""
        return normalize_name(name) in self.variables

    def resolve_symbol(self, name: str) -> Any:
        """Return the variable for `name`, and declare it if it is new."""
        key = normalize_name(name)
        if key not in self.variables:
            self.variables[key] = sp.Symbol(key if name.startswith(tuple(GREEK_ABBREVIATIONS)) else name)
        return self.variables[key]
