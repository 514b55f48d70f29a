"""A quantity of a derivation as a function on NumPy arrays."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy as sp

from symm._api.validation import find_symbol
from symm._asymptotics.result import Asymptotics
from symm._core.branch import to_branch_form
from symm._core.matrices import list_entries
from symm._core.traversal import has_any_symbol
from symm._notation.functions import to_quantity
from symm._numerics.numpy_eval import Array, evaluate_accurately, evaluate_array
from symm.errors import ModelError, SymmError


@dataclass(frozen=True)
class ArrayFunction:
    """The result of `Derivation.lambdify`."""

    asymptotics: Asymptotics
    quantity: str
    symbols: Mapping[str, sp.Symbol]  # by normalised name
    derive_at: Callable[[dict[sp.Symbol, Any]], Any]  # `Derivation.at`

    def __call__(self, **values: Any) -> Any:
        """Evaluate the quantity on arrays given by keyword. The result is nan where an assumption fails."""
        asymptotics, constants = self.asymptotics, set(self.asymptotics.problem.constants)
        formula = getattr(asymptotics, self.quantity).xreplace(asymptotics.unknowns)
        point = {find_symbol(name, self.symbols): np.asarray(value, float) for name, value in values.items()}
        is_implicit = has_any_symbol(sp.Tuple(*list_entries(formula)), asymptotics.unknowns)
        required_symbols = (formula.free_symbols - set(asymptotics.unknowns)) | (constants if is_implicit else set())
        if missing_names := sorted(symbol.name for symbol in required_symbols - set(point)):
            raise ModelError(f"Give values for {', '.join(missing_names)}.")

        shape = np.broadcast_shapes(*map(np.shape, point.values()))
        if is_implicit:
            result = self._derive_pointwise(point, shape)
        else:
            result = np.stack([evaluate_accurately(to_branch_form(e), point) for e in list_entries(formula)], -1)
        for condition in (c for c in asymptotics.assumptions if c.free_symbols <= set(point)):
            is_violated = np.broadcast_to(evaluate_array(to_branch_form(to_quantity(condition)), point) != 1, shape)
            result[is_violated] = np.nan
            if isinstance(condition, sp.Ne) and is_violated.any() and constants <= set(point):
                # The condition excludes a pole of the formula, which may be removable.
                poles = {symbol: np.broadcast_to(array, shape)[is_violated] for symbol, array in point.items()}
                result[is_violated] = self._derive_pointwise(poles, (int(is_violated.sum()),))
        return result.reshape(shape + tuple(length for length in getattr(formula, "shape", ()) if length > 1))[()]

    def _derive_pointwise(self, point: dict[sp.Symbol, Array], shape: tuple[int, ...]) -> Array:
        """Derive again for each distinct row of constants in `point`. A refused row gives nan."""
        constants = self.asymptotics.problem.constants
        columns = {symbol: np.broadcast_to(array, shape).ravel() for symbol, array in point.items()}
        rows, row_indices = np.unique(np.stack([columns[s] for s in constants], -1), axis=0, return_inverse=True)
        entry_count = len(list_entries(getattr(self.asymptotics, self.quantity)))
        result = np.full((len(row_indices), entry_count), np.nan)
        for index, row in enumerate(rows):
            try:
                derivation = self.derive_at(dict(zip(constants, row, strict=True)))
            except SymmError:
                continue
            mask = row_indices == index
            arguments = {symbol.name: column[mask] for symbol, column in columns.items() if symbol not in constants}
            result[mask] = np.reshape(derivation.lambdify(self.quantity)(**arguments), (-1, entry_count))
        return result.reshape(*shape, -1)
