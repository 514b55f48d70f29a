"""Normalisation of arguments that take one item or several."""

from collections.abc import Iterable
from typing import Any

import sympy as sp


def to_list(items: Any) -> list[Any]:
    """Return `items` as a list. None is empty, and a string or a SymPy object is a single item."""
    if items is None:
        return []
    if isinstance(items, str | sp.Basic) or not isinstance(items, Iterable):
        return [items]
    return list(items)
