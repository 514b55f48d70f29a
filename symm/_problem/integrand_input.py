"""Parsing and validation of the model and assumptions of an expectation."""

from dataclasses import replace
from typing import Any

from symm._algebra.facts import Facts
from symm._algebra.regions import to_display_condition
from symm._core.traversal import has_any_symbol
from symm._distributions.model import Model
from symm._integration.model_validation import is_violated_by_model, validate_model
from symm._notation.reader import Reader
from symm.errors import ModelError


def read_integrand_setting(model: Model, integrand: Any, assume: Any, reader: Reader) -> tuple[Model, Facts]:
    """Return `model` with the names of `integrand` reserved, and the facts about the constants."""
    model = replace(model, reserved_names=frozenset(symbol.name for symbol in integrand.free_symbols))
    assumptions = reader.read_assumptions(assume)
    facts = validate_model(model, [fact for fact in assumptions if not has_any_symbol(fact.expr, model.names)])
    for fact in assumptions:
        if has_any_symbol(fact.expr, model.names) and is_violated_by_model(model, fact, facts):
            raise ModelError(
                f"The model contradicts {to_display_condition(fact)}. "
                "For a conditional mean, divide by the event's probability."
            )
    _validate_variable_names(model, integrand)
    return model, facts


def _validate_variable_names(model: Model, integrand: Any) -> None:
    """Raise `ModelError` if `integrand` has no variable of `model`, but a symbol that is probably meant as one."""
    if has_any_symbol(integrand, model.names):
        return
    variable_names = {"x", "y", *(variable.name.lower() for variable in model.names)}
    for symbol in integrand.free_symbols - set(model.constants):
        if symbol.name.lower() in variable_names:
            raise ModelError(
                f"The expression is in {symbol}, but the model defines {', '.join(map(str, model.names))}."
            )
