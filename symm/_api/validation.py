"""Validation of the arguments of public functions."""

import difflib
import math
import numbers
from collections.abc import Mapping
from typing import Any

import numpy as np
import sympy as sp

from symm._notation.names import normalize_name
from symm.errors import ModelError


def validate_nonnegative(value: Any, name: str) -> float:
    """Return `value` as a float. Raise `ModelError` for the argument `name` unless it is finite and at least 0."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not 0 <= float(value) < math.inf:
        raise ModelError(f"`{name}` must be a finite number that is not negative, not {value!r}.")
    return float(value)


def validate_integer(value: Any, name: str, minimum: int, maximum: int) -> int:
    """Return `value` as an int. Raise `ModelError` for the argument `name` unless it is an integer in the range."""
    is_real: bool = isinstance(value, numbers.Real)
    if not is_real or not minimum <= value <= maximum or value != int(value):
        raise ModelError(f"`{name}` must be an integer from {minimum} to {maximum:.0e}, not {value!r}.")
    return int(value)


def resolve_seed(seed: Any) -> Any:
    """Return the validated `seed`, or fresh entropy if it is None."""
    return np.random.SeedSequence(None if seed is None else validate_integer(seed, "seed", 0, 2**128)).entropy


def find_symbol(name: str, symbols: Mapping[str, sp.Symbol], role: str = "symbol") -> sp.Symbol:
    """Return the entry of `symbols` for any spelling of `name`. `role` describes the entries in the error message."""
    key = normalize_name(name)
    if key not in symbols:
        suggestion = "".join(
            f" Did you mean `{symbols[match]}`?" for match in difflib.get_close_matches(key, symbols, 1)
        )
        raise ModelError(
            f"`{name}` is not a {role} of this problem, "
            f"which has {', '.join(map(str, symbols.values())) or 'none'}.{suggestion}"
        )
    return symbols[key]
