"""Parsing of a claim: an answer that the user submits for checking."""

from typing import Any

from symm._notation.functions import to_quantity
from symm._notation.primaries import Decimals
from symm._notation.reader import Reader

# Before an equals sign, these show that it belongs to a condition, as in `x <= 0` and `ind(x = 0)`.
_CONDITION_CHARACTERS = frozenset("<>!{(|")


def read_claim(claim: Any, reader: Reader) -> tuple[Any, Decimals]:
    """Return `claim` with a symbol for each decimal that may be rounded, and the decimal for each such symbol."""
    reader.scope.is_claim = True
    decimals: Decimals = {}
    source = _strip_label(claim) if isinstance(claim, str) else claim
    return to_quantity(reader.read_value(source, decimals)), decimals


def _strip_label(claim: str) -> str:
    """Return `claim` without a leading label, such as `V =` or `V_{11} =`."""
    label, _, formula = claim.partition("=")
    has_label = claim.count("=") == 1 and _CONDITION_CHARACTERS.isdisjoint(label.replace("_{", ""))
    return formula.strip(" $") if has_label else claim
