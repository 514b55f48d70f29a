"""`symm derive`."""

from typing import Any

import numpy as np
import sympy as sp

from symm._api.derivation import Derivation
from symm._asymptotics.result import QUANTITIES
from symm._cli.options import Commands, add_problem_arguments, create_command_parser, derive_problem
from symm._core.matrices import list_entries
from symm._report.formulas import approximate_value


def add_command(commands: Commands) -> None:
    """Register the command."""
    summary = "Derive θ₀, ψ, V, J, the influence function and the variance."
    parser = create_command_parser(commands, "derive", summary, '"abs(x - theta)" "Normal(mu, sigma)"')
    add_problem_arguments(parser)
    parser.set_defaults(run_command=derive_problem, to_json=_serialize_derivation)


def _serialize_derivation(derivation: Derivation) -> dict[str, Any]:
    quantities = {name: getattr(derivation, name) for name in QUANTITIES}
    return {
        "params": list(map(str, derivation.params)),
        **{name: _serialize_formula(value) for name, value in quantities.items()},
        "equations": list(map(str, derivation.equations)),
        "assumptions": list(map(str, derivation.assumptions)),
        "closed_form": derivation.closed_form,
        "conditions": [
            {field: text.replace("$", "") for field, text in condition._asdict().items()}
            for condition in derivation.conditions
        ],
        "values": {
            name: np.squeeze(np.array(sp.N(value, 17), float)).tolist()
            for name, value in quantities.items()
            if _has_numeric_value(value)
        },
    }


def _has_numeric_value(value: Any) -> bool:
    return approximate_value(value) is not None or all(entry.is_Rational for entry in list_entries(value))


def _serialize_formula(value: Any) -> Any:
    """Return text that `symm.parse` reads, in a list for a vector and in nested lists for a matrix."""
    if not isinstance(value, sp.MatrixBase):
        return str(value)
    return list(map(str, value)) if value.cols == 1 else [list(map(str, row)) for row in value.tolist()]
