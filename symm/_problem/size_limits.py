"""Limits on the size of a criterion in a derivation."""

from functools import lru_cache

import sympy as sp
from sympy import Expr

from symm._core.branch import Branch, find_switches, to_branch_form
from symm._core.traversal import find_nodes, has_any_symbol
from symm._problem.criteria import Criterion
from symm.errors import ModelError

MAX_DERIVED_PARAMETER_COUNT = 20
MAX_EXPONENT = 50
MAX_KINK_COUNT = 40
MAX_CALL_DEPTH = 8


def check_criterion_size(criterion: Criterion) -> None:
    """Raise `ModelError` if an exponent, the number of kinks or the nesting of calls exceeds its limit."""
    for expr in map(to_branch_form, criterion.expressions):
        powers = (node for node in find_nodes(expr, sp.Pow) if has_any_symbol(node, criterion.params))
        if any(power.exp.is_Rational and abs(power.exp) > MAX_EXPONENT for power in powers):
            raise ModelError(f"In a derivation, an exponent may be at most {MAX_EXPONENT}.")
        if len(find_switches(expr, criterion.params)) > MAX_KINK_COUNT or _measure_call_depth(expr) > MAX_CALL_DEPTH:
            raise ModelError(
                f"In a derivation, a formula may have at most {MAX_KINK_COUNT} kinks and {MAX_CALL_DEPTH} nested calls."
            )


def check_parameter_count(criterion: Criterion) -> None:
    """Raise `ModelError` if the criterion names too many parameters for a derivation."""
    if len(criterion.params) > MAX_DERIVED_PARAMETER_COUNT:
        raise ModelError(
            f"A derivation may have at most {MAX_DERIVED_PARAMETER_COUNT} parameters. For more, write dot(x, beta)."
        )


@lru_cache(maxsize=4096)
def _measure_call_depth(expr: Expr) -> int:
    is_call = bool(expr.is_Function) and not isinstance(expr, Branch)
    return max(map(_measure_call_depth, expr.args), default=0) + is_call
