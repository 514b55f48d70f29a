"""Replacement of the jumps in ψ with linear ramps, which have a derivative."""

from collections.abc import Sequence

import sympy as sp
from sympy import Expr

from symm._algebra.facts import Facts
from symm._core.branch import Branch
from symm._core.traversal import create_internal_symbol, has_any_symbol, rebuild_node
from symm._problem.discontinuities import find_jumps


def replace_jumps_with_ramps(
    exprs: Sequence[Expr], params: Sequence[sp.Symbol], variables: Sequence[sp.Symbol]
) -> tuple[list[Expr], dict[Expr, sp.Symbol]]:
    """Interpolate each jump in `params` linearly over the band |switch| < h.

    Return the continuous `exprs`, and the symbol of the bandwidth h for each switch.
    """
    bandwidths: dict[Expr, sp.Symbol] = {}

    def replace_jumps(expr: Expr) -> Expr:
        if not has_any_symbol(expr, params) or not expr.args:
            return expr
        rebuilt = rebuild_node(expr, map(replace_jumps, expr.args))
        if not _is_jump(expr, params, variables):
            return rebuilt
        switch, _, alternative = expr.args
        _, above, below = rebuilt.args
        if isinstance(alternative, Branch) and alternative.args[0] == -switch:
            below = replace_jumps(alternative.args[1])  # a sign function, whose value at 0 has measure 0
        unsigned_switch = min(switch, -switch, key=lambda candidate: candidate.could_extract_minus_sign())
        h = bandwidths.setdefault(unsigned_switch, create_internal_symbol("h", len(bandwidths)))
        ramp = below + (above - below) * (switch + h) / (2 * h)
        return Branch(switch - h, above, Branch(switch + h, ramp, below))

    return [replace_jumps(expr) for expr in exprs], bandwidths


def _is_jump(expr: Expr, params: Sequence[sp.Symbol], variables: Sequence[sp.Symbol]) -> bool:
    is_branch = isinstance(expr, Branch) and has_any_symbol(expr.args[0], params)
    return is_branch and bool(find_jumps(expr, variables, params, Facts()))
