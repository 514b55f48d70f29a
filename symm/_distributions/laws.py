"""Validation and normalisation of a law's name and arguments."""

import difflib
from collections.abc import Callable
from typing import Any

import sympy as sp
from sympy import Expr, S

from symm._distributions.families import FAMILIES
from symm._distributions.family_types import Family
from symm._notation.errors import create_ambiguity_error
from symm._notation.names import GREEK_ABBREVIATIONS
from symm._notation.statements import UNSPECIFIED_LAW_NAMES, LawCall
from symm._numerics.opaque_number import OpaqueNumber
from symm.errors import ModelError

MAX_EXPANDED_SHAPE = 60  # a larger shape parameter is opaque, or SymPy would expand its factorials and powers
CUSTOM_LAW_NAMES = ("Density", "Mass")

_CENTER_KEYWORDS = ("symmetric", "median", "mean")
_UNSPECIFIED_LAW_KEYWORDS = (*_CENTER_KEYWORDS, "var", "variance", "sd", "dim")
_CANONICAL_NAMES = frozendict(
    {alias.lower(): family.name for family in FAMILIES.values() for alias in (family.name, *family.aliases)}
    | {name.lower(): name for name in (*CUSTOM_LAW_NAMES, "Mixture")}
)


def normalize_law(law: LawCall) -> LawCall:
    """Return `law` under its canonical name. The parameters of a named family all become positional arguments."""
    if law.name in UNSPECIFIED_LAW_NAMES:
        return _normalize_unspecified_law(law)
    if law.name == "N":
        law = _convert_textbook_normal(law)
    law = law._replace(name=_find_canonical_name(law.name))
    if law.name == "Mixture":
        return _normalize_mixture(law)
    if law.name in CUSTOM_LAW_NAMES:
        return _normalize_custom_law(law)
    _reject_squared_sd(law)
    dimension = tuple((keyword, value) for keyword, value in law.keywords if keyword == "dim")
    return _wrap_large_shapes(LawCall(law.name, _bind_arguments(FAMILIES[law.name], law), dimension))


def _find_canonical_name(name: str) -> str:
    if canonical_name := _CANONICAL_NAMES.get(name.lower().replace("_", "")):
        return canonical_name
    matches = difflib.get_close_matches(name.lower(), _CANONICAL_NAMES, 1)
    hint = f"Did you mean `{_CANONICAL_NAMES[matches[0]]}`?" if matches else f"The laws are {', '.join(FAMILIES)}."
    raise ModelError(f"Unknown law `{name}`. {hint} For another, write Density(expr, lower, upper).")


def _validate_scalar(value: Any, law_name: str) -> Expr:
    if not isinstance(value, Expr) or value.is_Matrix:
        raise ModelError(f"The arguments of {law_name} are scalars, not {value}.")
    return value


def _normalize_mixture(law: LawCall) -> LawCall:
    if not law.args or law.keywords:
        raise ModelError("Write Mixture((weight, Law), (weight, Law), ...).")
    components = ((_validate_scalar(weight, law.name), normalize_law(component)) for weight, component in law.args)
    return LawCall(law.name, tuple(components))


def _normalize_custom_law(law: LawCall) -> LawCall:
    """Return `law` with the arguments (expr, lower, upper). The default support of a density is the real line."""
    args = law.args
    if law.name == "Density" and len(args) == 1:
        args += (S.NegativeInfinity, S.Infinity)
    if len(args) != 3 or law.keywords:
        raise ModelError(f"Write {law.name}(expr, lower, upper).")
    return LawCall(law.name, tuple(_validate_scalar(arg, law.name) for arg in args))


def _convert_textbook_normal(law: LawCall) -> LawCall:
    """Convert `N(mean, variance)` to `Normal(mean, sd)`. The variance must be 1 or be written as a square."""
    if len(law.args) != 2:
        return law._replace(name="Normal")
    mean, variance = law.args
    if not law.is_squared and variance != 1:
        readings = (f"Normal({mean}, {keyword}={variance})" for keyword in ("var", "sd"))
        raise create_ambiguity_error(f"`N({mean}, {variance})`", *readings)
    return LawCall("Normal", (mean, sp.powdenest(sp.sqrt(variance), force=True)), law.keywords)


def _reject_squared_sd(law: LawCall) -> None:
    """Raise `NotationError` for `Normal(mu, sigma^2)`, whose second argument is probably meant as the variance."""
    if law.name in ("Normal", "LogNormal") and law.is_squared and law.args[1:] == (sp.Symbol("sigma") ** 2,):
        prefix = f"{law.name}({law.args[0]}"
        raise create_ambiguity_error(
            f"`{prefix}, sigma^2)`, whose second argument is the sd,", f"{prefix}, sigma)", f"{prefix}, sigma=sigma^2)"
        )


def _bind_arguments(family: Family, law: LawCall) -> tuple[Expr, ...]:
    """Return the value of each parameter of `family`, from the arguments and keywords of `law` or the defaults."""
    usage = f"Write {family.name}({', '.join(family.parameters)})."
    values = dict(zip(family.parameters, law.args, strict=False))
    for keyword, argument in law.keywords:
        if keyword != "dim":
            parameter, value = _resolve_keyword(family, GREEK_ABBREVIATIONS.get(keyword, keyword), argument)
            if parameter in values:
                raise ModelError(f"{family.name} is given its {parameter} twice. {usage}")
            values[parameter] = value
    values = family.defaults | values
    is_ambiguous = family.is_single_argument_ambiguous and len(law.args) == 1 and not law.keywords
    if len(law.args) > len(family.parameters) or len(values) < len(family.parameters) or is_ambiguous:
        raise ModelError(f"{family.name} has the wrong number of arguments. {usage}")
    for parameter, value in values.items():
        if _validate_scalar(value, family.name).has(S.Infinity, S.NegativeInfinity, S.ComplexInfinity, S.NaN):
            raise ModelError(f"The arguments of {family.name} must be finite, but {parameter} is {value}.")
    return tuple(values[parameter] for parameter in family.parameters)


def _resolve_keyword(family: Family, keyword: str, argument: Any) -> tuple[str, Expr]:
    """Return the parameter of `family` that `keyword=argument` sets, and its value."""
    if keyword not in family.keywords:
        raise ModelError(f"{family.name} has no `{keyword}`. It takes {', '.join(family.keywords)}.")
    value = _validate_scalar(argument, family.name)
    if keyword in family.conversions:
        parameter, convert_value = family.conversions[keyword]
        return parameter, convert_value(value)
    return family.synonyms.get(keyword, keyword), value


def _wrap_large_shapes(law: LawCall) -> LawCall:
    """Return `law` with each shape parameter above `MAX_EXPANDED_SHAPE` as an `OpaqueNumber`."""
    if law.name not in FAMILIES or not any(map(_is_large_number, law.args)):
        return law
    family = FAMILIES[law.name]
    args = (
        OpaqueNumber(arg) if _is_large_number(arg) and parameter in family.shape_parameters else arg
        for parameter, arg in zip(family.parameters, law.args, strict=True)
    )
    return law._replace(args=tuple(args))


def _is_large_number(value: Any) -> bool:
    return isinstance(value, sp.Rational) and bool(value > MAX_EXPANDED_SHAPE)


def _normalize_unspecified_law(law: LawCall) -> LawCall:
    """Return `law` with any spread as `var`, and with the centre of symmetry as the value of `symmetric`."""
    name = law.name
    if law.args or any(keyword not in _UNSPECIFIED_LAW_KEYWORDS for keyword, _ in law.keywords):
        raise ModelError(
            f"{name} is an unspecified law. It takes only the keywords symmetric, median, mean, var and dim, "
            f"as in {name}(mean=0, var=sigma^2)."
        )
    keywords = []
    for keyword, value in law.keywords:
        match keyword:
            case "symmetric":
                if value is not S.false:
                    keywords.append(("symmetric", _find_stated_center(law)))
            case "sd":
                keywords.append(("var", _validate_scalar(value, name) ** 2))
            case "variance":
                keywords.append(("var", value))
            case _:
                keywords.append((keyword, value))
    return LawCall(name, (), tuple((keyword, _validate_scalar(value, name)) for keyword, value in keywords))


def _find_stated_center(law: LawCall) -> Expr:
    """Return the one centre that the keywords of the symmetric, unspecified `law` state."""
    centers = [value for keyword, value in law.keywords if keyword in _CENTER_KEYWORDS and isinstance(value, Expr)]
    if not centers:
        raise ModelError(f"Say about which point {law.name} is symmetric, as in {law.name}(symmetric=0).")
    if len(set(centers)) > 1:
        raise ModelError(f"A symmetric law has one centre, but {law.name} is given {centers[0]} and {centers[-1]}.")
    return centers[0]


def map_law_expressions(law: LawCall, transform: Callable[[Expr], Expr]) -> LawCall:
    """Return `law` with `transform` applied to each argument, keyword value and mixture weight."""
    if law.name == "Mixture":
        args = tuple((transform(weight), map_law_expressions(component, transform)) for weight, component in law.args)
    else:
        args = tuple(map(transform, law.args))
    keywords = tuple((keyword, transform(value)) for keyword, value in law.keywords)
    return _wrap_large_shapes(LawCall(law.name, args, keywords))


def list_law_expressions(law: LawCall | Expr) -> list[Expr]:
    """Return the arguments, keyword values and mixture weights of `law`. A definition is its own one expression."""
    if not isinstance(law, LawCall):
        return [law]
    if law.name == "Mixture":
        return [expr for weight, component in law.args for expr in (weight, *list_law_expressions(component))]
    return [*law.args, *(value for _, value in law.keywords)]
