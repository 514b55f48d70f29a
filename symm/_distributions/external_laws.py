"""Conversion of the laws of `sympy.stats` and `scipy.stats` to symm's families."""

from collections.abc import Callable
from typing import Any, NamedTuple

import sympy as sp
from sympy import Expr, S

from symm._distributions.families import FAMILIES
from symm._notation.statements import LawCall
from symm.errors import ModelError


class AffineLaw(NamedTuple):
    """The law of `shift + scale·e`, where e has the given `law`."""

    law: LawCall
    shift: Expr
    scale: Expr


def convert_sympy_law(variable: Any, read_value: Callable[[Any], Expr]) -> LawCall:
    """Return the law of the `sympy.stats` random `variable`, with `read_value` applied to each argument."""
    distribution = getattr(variable.pspace, "distribution", None)
    name = type(distribution).__name__.removesuffix("Distribution")
    if distribution is None or name not in FAMILIES:
        raise ModelError(f"The {name} law of sympy.stats is not supported. Write Density(expr, lower, upper).")
    args = distribution.args
    if name in ("Bernoulli", "Binomial"):
        *args, success_value, failure_value = args
        if (success_value, failure_value) != (1, 0):
            raise ModelError(f"Write the outcomes as a statement, as in `z ~ {name}(...); x = 2*z - 1`.")
    elif name == "Gumbel":
        *args, is_minimum = args
        if is_minimum:
            raise ModelError("Write a Gumbel law of minima as `e ~ Gumbel(scale, 0); x = mu - e`.")
    return LawCall(name, tuple(map(read_value, args)))


def convert_scipy_law(frozen: Any, read_value: Callable[[Any], Expr]) -> AffineLaw:
    """Return the `frozen` law of `scipy.stats`, with the shift and scale for which its family has no parameter."""
    name, convert_arguments = _find_scipy_family(frozen.dist.name)
    shape_names = (frozen.dist.shapes or "").replace(",", " ").split()
    positional_arguments = dict(zip([*shape_names, "loc", "scale"], frozen.args, strict=False))
    arguments = {"loc": 0, "scale": 1} | positional_arguments | frozen.kwds
    loc, scale, *shapes = (read_value(arguments[keyword]) for keyword in ("loc", "scale", *shape_names))

    loc_symbol, scale_symbol = sp.symbols("loc scale", cls=sp.Dummy)
    symbolic_arguments = sp.Tuple(*convert_arguments(loc_symbol, scale_symbol, *shapes))
    return AffineLaw(
        LawCall(name, convert_arguments(loc, scale, *shapes)),
        shift=S.Zero if symbolic_arguments.has(loc_symbol) else loc,
        scale=S.One if symbolic_arguments.has(scale_symbol) else scale,
    )


def _find_scipy_family(scipy_name: str) -> tuple[str, Callable[..., tuple[Expr, ...]]]:
    """Return the name of the family that SciPy calls `scipy_name`, and the converter of SciPy's arguments."""
    for family in FAMILIES.values():
        match family.scipy:
            case (name, convert_arguments) if name == scipy_name:
                return family.name, convert_arguments
    raise ModelError(f"scipy.stats.{scipy_name} is not supported. Write Density(expr, lower, upper).")
