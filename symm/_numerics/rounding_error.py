"""A bound on the rounding error of an mpmath evaluation. Magnitudes and errors are binary logarithms."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from sympy import Expr

from symm._core.branch import Branch
from symm._core.traversal import list_subexpressions

# Functions without zeros, whose error stays proportional to their value.
_POSITIVE_FUNCTION_NAMES = frozenset(
    {"exp", "Phi", "phi", "gamma", "cosh", "erfc", "uppergamma", "gammainc", "betainc"}
)
MIN_LINEARIZATION_BITS = 4  # the correct bits that an argument needs for first-order error propagation
CONDITION_BITS = 8  # the assumed logarithm of the condition number of a function


def bound_rounding_error(expr: Expr, node_values: Mapping[Any, Any], mp: Any) -> float:
    """Return the logarithm of a bound on the error of `node_values[expr]`, computed at the precision of `mp`."""
    errors: dict[Expr, float] = {}
    magnitudes: dict[Expr, float] = {}
    inherited_errors: Iterable[float]
    for node in list_subexpressions(expr):
        if node not in node_values:
            continue
        value = node_values[node]
        magnitude = magnitudes[node] = float(mp.mag(value)) if mp.isfinite(value) else math.inf
        args = [] if hasattr(node, "evaluate_mpmath_node") else [arg for arg in node.args if arg in errors]
        if node.is_Mul:
            bounds = [max(magnitudes[arg], errors[arg]) for arg in args]
            inherited_errors = (errors[arg] + sum(bounds[:i] + bounds[i + 1 :]) for i, arg in enumerate(args))
        elif node.is_Add:
            inherited_errors = (errors[arg] for arg in args)
        elif isinstance(node, Branch):
            inherited_errors = (errors[arg] for arg in args[1:])
        else:
            inherited_errors = (
                _propagate_error(node, magnitude, magnitudes[arg], errors[arg])
                for arg in args
                if math.isfinite(errors[arg])
            )
        local_error = magnitude - mp.prec + 2 + getattr(node, "guard_bits", 0)
        errors[node] = max([local_error, *(error + 1 for error in inherited_errors if not math.isnan(error))])
    return errors[expr]


def _propagate_error(node: Expr, magnitude: float, argument_magnitude: float, argument_error: float) -> float:
    """Return the error that a power or call `node` of that `magnitude` inherits from one argument."""
    name = node.func.__name__
    relative_error = argument_error - argument_magnitude
    if relative_error > -MIN_LINEARIZATION_BITS:  # the argument cannot be distinguished from zero
        if name == "log" or (node.is_Pow and not (node.exp.is_Number and node.exp > 0)):
            return math.inf
        return argument_error * float(node.exp) if node.is_Pow else argument_error + max(magnitude, 0)
    if node.is_Pow:
        return magnitude + relative_error + CONDITION_BITS
    if name == "log":
        return relative_error
    if name in _POSITIVE_FUNCTION_NAMES:  # the condition number grows at most quadratically in the argument
        return magnitude + relative_error + 2 * max(argument_magnitude, 0) + 4
    return max(magnitude + relative_error, argument_error) + CONDITION_BITS
