"""Laws and models as parts of a sentence."""

from collections.abc import Iterable

import sympy as sp
from sympy import Expr

from symm._distributions.families import FAMILIES
from symm._notation.statements import LawCall, Statement
from symm._report.blocks import Part, join_phrases


def describe_model(statements: Iterable[Statement]) -> list[Part]:
    """Return the `statements` of a model, separated by semicolons."""
    return join_phrases(map(_describe_statement, statements), "; ")


def _describe_statement(statement: Statement) -> list[Part]:
    variable, definition = statement
    if isinstance(definition, LawCall):
        return [variable, " $∼$ ", *_describe_law(definition)]
    return [sp.Eq(variable, definition, evaluate=False)]


def _describe_law(law: LawCall) -> list[Part]:
    if law.name == "Mixture":
        return join_phrases((_describe_component(weight, component) for weight, component in law.args), " + ")
    if law.name == "Normal":
        mean, sd = law.args
        variance = sd if sd == 1 else sp.Pow(sd, 2, evaluate=False)
        return ["$N($", mean, "$, $", variance, "$)$"]
    name = f"${law.name}$" if len(law.name) == 1 else law.name
    arguments = _describe_arguments(law)
    return [name, "(", *join_phrases(arguments, ", "), ")"] if arguments else [name]


def _describe_component(weight: Expr, law: LawCall) -> list[Part]:
    factor = ["(", weight, ")"] if weight.is_Add else [weight]
    return [*factor, " ", *_describe_law(law)]


def _describe_arguments(law: LawCall) -> list[list[Part]]:
    """Return a phrase for each argument of `law`, with the parameter's name if the family is labelled."""
    is_standard_t = law.name == "StudentT" and law.args[1:] == (0, 1)
    args = law.args[:1] if is_standard_t else law.args
    family = FAMILIES.get(law.name)
    if family is not None and family.has_labeled_arguments:
        phrases = [[f"{name} ", value] for name, value in zip(family.parameters, args, strict=True)]
    else:
        phrases = [[value] for value in args]
    return phrases + [[f"{keyword} ", value] for keyword, value in law.keywords]
