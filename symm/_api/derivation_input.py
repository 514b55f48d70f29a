"""Parsing of the arguments that refer to the symbols of an existing derivation."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import sympy as sp
from sympy import Expr

from symm._api.validation import find_symbol
from symm._asymptotics.result import Asymptotics
from symm._asymptotics.vector_regression import VectorRegression
from symm._core.arguments import to_list
from symm._core.branch import to_branch_form
from symm._core.matrices import list_entries
from symm._core.traversal import get_free_symbols, has_any_symbol
from symm._notation.names import normalize_name
from symm._notation.primaries import Decimals
from symm._notation.reader import Reader
from symm._problem.claim_input import read_claim
from symm._problem.problem import get_user_parameter
from symm._problem.vectors import infer_vector_lengths
from symm.errors import ModelError


def create_reader(asymptotics: Asymptotics) -> Reader:
    """Return a reader whose scope has the symbols and the unspecified functions of the derivation."""
    problem, reader = asymptotics.original_problem, Reader()
    if isinstance(asymptotics, VectorRegression):
        matrices = asymptotics.variance.atoms(sp.MatrixSymbol) | asymptotics.influence.atoms(sp.MatrixSymbol)
        reader.scope.declare_symbols(matrices)
    reader.scope.declare_symbols([*problem.observation.names, *problem.params, *problem.constants])
    reader.scope.declare_symbols([*asymptotics.unknowns, *asymptotics.law_moments])
    reader.scope.functions |= {name for cdf in problem.observation.unspecified_laws for name in (cdf, cdf.lower())}
    return reader


def read_constant_values(sources: Mapping[Any, Any], asymptotics: Asymptotics, reader: Reader) -> dict[sp.Symbol, Expr]:
    """Parse the arguments of `Derivation.at`. A sequence gives the coordinates of a vector."""
    problem = asymptotics.original_problem
    target_constants = [
        s for g in asymptotics.target for s in get_free_symbols(g) if s not in asymptotics.problem.params
    ]
    dimensions = [s for length in infer_vector_lengths(problem).values() for s in get_free_symbols(length)]
    constants = {
        normalize_name(s.name): s
        for s in (*problem.constants, *asymptotics.law_moments, *target_constants, *dimensions)
    }
    scalar_sources: dict[str, Any] = {}
    for key, source in sources.items():
        name = getattr(key, "name", key)
        is_vector = np.ndim(source) == 1
        scalar_sources |= {f"{name}_{i}": entry for i, entry in enumerate(source, 1)} if is_vector else {name: source}

    values = {}
    non_constants = (*problem.params, *problem.observation.names)
    for name, source in scalar_sources.items():
        value = reader.read_scalar(source, f"The value of {name}")
        if value.has(sp.oo, -sp.oo, sp.zoo, sp.nan, sp.I) or has_any_symbol(value, non_constants):
            raise ModelError(f"The value of {name} must be a finite real constant, not {value}.")
        values[find_symbol(name, constants, "constant")] = value
    return values


def read_target(sources: Any, asymptotics: Asymptotics) -> list[Expr]:
    """Parse the argument of `Derivation.transform` into functions of the parameters, in branch form."""
    if isinstance(asymptotics, VectorRegression):
        raise ModelError("The delta method needs a given dimension, as in 'x ~ Normal(0, 1, dim=3)'.")
    problem, reader = asymptotics.problem, create_reader(asymptotics)
    # In a target, a parameter's name denotes the parameter, even if the model uses it for the true value.
    params = {get_user_parameter(param): param for param in problem.params}
    entries = (entry for source in to_list(sources) for entry in list_entries(reader.read_value(source)))
    target = [to_branch_form(entry.xreplace(params)) for entry in entries]
    if any(not has_any_symbol(g, problem.params) or has_any_symbol(g, problem.observation.names) for g in target):
        raise ModelError(
            f"The target must be a function of the parameters {', '.join(map(str, params))}, and not of the data."
        )
    return target


def read_derivation_claim(source: Any, quantity: str, asymptotics: Asymptotics) -> tuple[Any, Decimals]:
    """Parse a claim for `quantity`. Return it with the decimals that may have been rounded."""
    truth, reader = getattr(asymptotics, quantity), create_reader(asymptotics)
    for matrix in truth.atoms(sp.MatrixSymbol):
        if quantity not in ("psi", "influence") or matrix.name == "Sigma":
            reader.scope.variables[matrix.name] = matrix
    if truth.is_Matrix and truth.is_square:
        reader.scope.variables.setdefault("I", sp.Identity(truth.rows))
    return read_claim(source, reader)
