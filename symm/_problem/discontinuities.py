"""Discontinuities of a criterion: the jumps whose location depends on a parameter, and the continuity check."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S

from symm._algebra.case_analysis import TooManyCasesError, split_cases
from symm._algebra.facts import Facts
from symm._algebra.kink_splitting import BreakpointUnsolved, find_breakpoints, find_singular_arguments
from symm._algebra.normal_form import is_undefined
from symm._algebra.polynomials import match_linear
from symm._algebra.roots import Root
from symm._core.branch import Branch, find_switches
from symm._core.traversal import find_nodes, get_free_symbols, has_any_symbol, substitute_symbols
from symm._integration.engine import branch_on_symbols
from symm._integration.limits import compute_one_sided_limit
from symm.errors import IrregularError, ModelError


class Jump(NamedTuple):
    """A discontinuity at `variable` = `point`."""

    variable: sp.Symbol
    point: Expr
    height: Expr  # the right limit minus the left limit; it may be infinite


def find_jumps(
    expr: Expr,
    variables: Sequence[sp.Symbol],
    params: Sequence[sp.Symbol],
    facts: Facts,
    other_symbols: Iterable[sp.Symbol] = (),
) -> list[Jump]:
    """Return the jumps of `expr` across the switches that involve both a parameter and one of `variables`.

    A height may branch on `variables`, `params` and `other_symbols`.
    """
    switches_by_variable: dict[sp.Symbol, list[Expr]] = {}
    for switch in find_switches(expr, params):
        if (x := _select_crossing_variable(switch, variables)) is not None:
            switches_by_variable.setdefault(x, []).append(switch)
    branch_symbols = [*variables, *params, *other_symbols]
    try:
        jumps = [
            _build_jump(expr, x, root, facts, branch_symbols)
            for x, switches in switches_by_variable.items()
            for root in find_breakpoints(expr, x, facts, switches)
            if has_any_symbol(root.value, params)
        ]
    except BreakpointUnsolved:
        _check_branches_continuous(expr, params, facts)
        return []
    return [jump for jump in jumps if jump.height != 0]


def _select_crossing_variable(switch: Expr, variables: Sequence[sp.Symbol]) -> sp.Symbol | None:
    """Return the variable for which to solve `switch`: if possible, one in which it is linear with a constant slope."""

    def rank_variable(x: sp.Symbol) -> int:
        linear = match_linear(switch, x)
        if not linear:
            return 2
        return 1 if has_any_symbol(linear[1], variables) else 0

    return min((x for x in reversed(variables) if x in get_free_symbols(switch)), key=rank_variable, default=None)


def _build_jump(expr: Expr, x: sp.Symbol, root: Root, facts: Facts, branch_symbols: list[sp.Symbol]) -> Jump:
    """Return the jump of `expr` at `x` = `root`. Its height is 0 where the root does not exist."""
    conditions = [condition for condition in root.conditions if facts.prove_sign(condition) != 1]
    compute_height = partial(_compute_jump_height, expr, x, root.value)
    height = branch_on_symbols(compute_height, facts.with_facts(*conditions), branch_symbols)
    for condition in conditions:
        height = Branch(condition, height, S.Zero)
    return Jump(x, root.value, height)


def _compute_jump_height(expr: Expr, x: sp.Symbol, point: Expr, facts: Facts) -> Expr:
    right, left = (compute_one_sided_limit(expr, x, point, direction, facts) for direction in (1, -1))
    if is_undefined(right) or is_undefined(left):
        return S.Infinity
    return S.Zero if facts.is_identically_zero(right - left) else facts.normalizer.to_normal_form(right - left)


def _check_branches_continuous(expr: Expr, params: Sequence[sp.Symbol], facts: Facts) -> None:
    """Raise `ModelError` unless the form of each branch on `params` shows that it is continuous."""
    for branch in expr.atoms(Branch):
        if has_any_symbol(branch.args[0], params) and not _is_continuous_branch(branch, facts):
            raise ModelError(
                "Cannot solve for the location of a kink in the criterion. "
                "Write its condition so that it is linear in one observed variable."
            )


def _is_continuous_branch(branch: Branch, facts: Facts) -> bool:
    """Return whether the two formulas of `branch` differ by a multiple of its switch, as in a maximum or |u|."""
    switch, above, below = branch.args
    is_absolute_value = above == switch and below == -switch
    return is_absolute_value or any(facts.normalizer.is_zero(above - below + sign * switch) for sign in (-1, 1))


def check_continuity(loss: Expr, variables: Sequence[sp.Symbol], params: Sequence[sp.Symbol], facts: Facts) -> None:
    """Raise `IrregularError` if `loss`, a function of the observed `variables`, jumps or diverges in `params`."""
    if loss.has(sp.oo) and find_switches(loss, params):
        raise IrregularError(
            "support-depends-on-parameter",
            "The loss is infinite on a set that depends on the parameter. "
            "An endpoint is estimated at rate n, and its limit is not normal.",
        )
    for param in params:
        _check_fixed_breakpoints(loss, param, [s for s in (*variables, *params) if s != param], facts)
    has_rounding = any(has_any_symbol(node, params) for node in find_nodes(loss, (sp.floor, sp.ceiling)))
    if has_rounding or find_jumps(loss, variables, params, facts):
        raise IrregularError(
            "discontinuous-loss",
            "The loss jumps at a point that depends on the parameter, so it has no gradient ψ. "
            "As for a 0-1 loss, expect the cube-root rate n^(1/3) and Chernoff's limit law.",
        )


def _check_fixed_breakpoints(loss: Expr, param: sp.Symbol, other_symbols: Sequence[sp.Symbol], facts: Facts) -> None:
    """Check the continuity of `loss` at the kinks and poles in `param` that involve none of `other_symbols`."""
    singularities = (*find_switches(loss, [param]), *find_singular_arguments(loss, [param], facts))
    switches = [expr for expr in singularities if not has_any_symbol(expr, other_symbols)]
    other_facts = Facts([fact for fact in facts.facts if param not in get_free_symbols(fact.expr)], facts.integers)
    bounds = [fact.expr for fact in facts.facts if -1 not in fact.signs]
    with suppress(BreakpointUnsolved, TooManyCasesError):
        for root in find_breakpoints(loss, param, facts, switches):
            point = root.value
            may_be_interior = all(1 in other_facts.infer_signs(substitute_symbols(b, {param: point})) for b in bounds)
            if may_be_interior and any(split_cases(partial(_has_jump_at, loss, param, point), other_facts).values):
                raise IrregularError(
                    "discontinuous-loss",
                    f"The loss jumps at {param} = {point}, so ψ does not identify its minimum. "
                    f"Restrict {param} in `assume`.",
                )


def _has_jump_at(loss: Expr, param: sp.Symbol, point: Expr, facts: Facts) -> bool:
    """Return whether `loss` at `param` = `point` differs from a finite one-sided limit. Raise if a limit is −∞."""
    limits = [
        facts.resolve_branches(compute_one_sided_limit(loss, param, point, direction, facts)) for direction in (-1, 1)
    ]
    if S.NegativeInfinity in limits:
        raise IrregularError(
            "no-unique-minimum", f"The loss is unbounded below near {param} = {point}. Exclude that in `assume`."
        )
    value = facts.resolve_branches(substitute_symbols(loss, {param: point}))
    differences = (value - limit for limit in limits)
    return any(not is_undefined(difference) and not facts.is_identically_zero(difference) for difference in differences)
