"""Parsing and validation of a model."""

from collections.abc import Sequence
from typing import Any

import sympy as sp
from sympy import Expr

from symm._core.traversal import get_free_symbols
from symm._distributions.external_laws import convert_scipy_law, convert_sympy_law
from symm._distributions.laws import CUSTOM_LAW_NAMES, list_law_expressions, normalize_law
from symm._distributions.model import Model, list_components
from symm._notation.reader import Reader
from symm._notation.statements import LawCall, Statement
from symm.errors import ModelError

DEFAULT_VARIABLE = sp.Symbol("x")
_NOISE_VARIABLE = sp.Symbol("e")


def read_model(source: Any, reader: Reader) -> Model:
    """Return the model in `source`: a text, a list of lines, a `sympy.stats` variable or a frozen `scipy.stats` law."""
    statements = _read_statements(source, reader)
    if not statements:
        raise ModelError("The model is empty. Write a statement such as 'x ~ Normal(mu, sigma)'.")
    names = [statement.name for statement in statements]
    normalized_statements = tuple(
        _normalize_statement(statement, names[:index], names[index + 1 :]) for index, statement in enumerate(statements)
    )
    reader.scope.declare_symbols(names)
    return Model(normalized_statements)


def _read_statements(source: Any, reader: Reader) -> Sequence[Statement]:
    if isinstance(source, list | tuple) and all(isinstance(line, str) for line in source):
        source = "; ".join(source)
    if isinstance(source, str):
        return reader.read_statements(source)
    if isinstance(source, Model):
        reader.scope.declare_symbols(source.constants)
        return source.statements
    # Duck typing avoids the import of sympy.stats and scipy.stats.
    if hasattr(source, "pspace"):
        return [Statement(DEFAULT_VARIABLE, convert_sympy_law(source, reader.read_value))]
    if hasattr(source, "dist"):
        law, shift, scale = convert_scipy_law(source, reader.read_value)
        if shift == 0 and scale == 1:
            return [Statement(DEFAULT_VARIABLE, law)]
        return [Statement(_NOISE_VARIABLE, law), Statement(DEFAULT_VARIABLE, shift + scale * _NOISE_VARIABLE)]
    raise ModelError(
        "A model is text such as 'x ~ Normal(mu, sigma)', a sympy.stats variable or a frozen scipy.stats law, "
        f"not {type(source).__name__}."
    )


def _normalize_statement(
    statement: Statement, earlier_names: Sequence[sp.Symbol], later_names: Sequence[sp.Symbol]
) -> Statement:
    """Validate `statement` against the variables of the other statements, and normalise its law."""
    name, value = statement
    if name in earlier_names:
        raise ModelError(f"The model defines {name} twice. Give each variable its own name.")
    if isinstance(value, LawCall):
        value = normalize_law(value)
        if DEFAULT_VARIABLE not in earlier_names:
            value = _rename_density_variable(value, name)
    elif not isinstance(value, Expr) or value.is_Matrix:
        raise ModelError(f"{name} must be defined by a single expression, not {value}.")
    # A custom density is a formula in the variable that it defines.
    undefined_names = later_names if _has_custom_law(name, value) else [name, *later_names]
    for undefined_name in undefined_names:
        if any(undefined_name in get_free_symbols(expr) for expr in list_law_expressions(value)):
            raise ModelError(
                f"The statement for {name} uses {undefined_name} before it is defined. Reorder the statements."
            )
    return Statement(name, value)


def _has_custom_law(name: sp.Symbol, value: LawCall | Expr) -> bool:
    return isinstance(value, LawCall) and any(c.law.name in CUSTOM_LAW_NAMES for c in list_components(name, value))


def _rename_density_variable(law: LawCall, name: sp.Symbol) -> LawCall:
    """Read x as `name` in each custom density that does not involve `name`, as in `e ~ Density(exp(-x), 0, oo)`."""
    if law.name == "Mixture":
        components = ((weight, _rename_density_variable(component, name)) for weight, component in law.args)
        return law._replace(args=tuple(components))
    if law.name not in CUSTOM_LAW_NAMES or name in get_free_symbols(law.args[0]):
        return law
    density, lower, upper = law.args
    return law._replace(args=(density.xreplace({DEFAULT_VARIABLE: name}), lower, upper))
