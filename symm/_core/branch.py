"""The branch form: one node type, `Branch`, for moduli, signs, extrema, indicators and piecewise definitions."""

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache, reduce
from typing import Any

import sympy as sp
from sympy import Expr, S
from sympy.core.relational import Relational

from symm._core.traversal import find_nodes, has_any_symbol, rebuild_node
from symm.errors import ModelError


class Branch(sp.Function):
    """`Branch(switch, above, below)` is `above` where `switch` is positive, and `below` elsewhere."""

    nargs = 3
    is_commutative = True

    @classmethod
    def eval(cls, switch: Expr, above: Expr, below: Expr) -> Expr | None:
        if switch.is_Number and switch is not S.NaN:
            return above if switch > 0 else below
        return above if above == below else None

    def _eval_evalf(self, prec: int) -> Expr | None:
        return self.func(*(arg.evalf(prec // 3 + 1) for arg in self.args)) if self.is_number else None


def build_abs(u: Expr) -> Expr:
    return Branch(u, u, -u)


def build_conditional(condition: Any, if_true: Expr, if_false: Expr) -> Expr:
    """Return the branch form that is `if_true` where the SymPy Boolean `condition` holds, and `if_false` elsewhere."""
    if condition in (S.true, S.false):
        return if_true if condition else if_false
    match condition:
        case Relational():
            return _build_comparison(condition, if_true, if_false)
        case sp.And():
            return reduce(lambda inner, operand: build_conditional(operand, inner, if_false), condition.args, if_true)
        case sp.Or():
            return reduce(lambda inner, operand: build_conditional(operand, if_true, inner), condition.args, if_false)
        case sp.Not():
            return build_conditional(condition.args[0], if_false, if_true)
        case sp.ITE() | sp.Xor() | sp.Implies():
            return build_conditional(condition.to_nnf(), if_true, if_false)
    raise ModelError(f"{condition} is not a condition. Write a comparison, such as x > 0.")


def _build_comparison(relation: Relational, if_true: Expr, if_false: Expr) -> Expr:
    switch = to_branch_form(relation.lhs) - to_branch_form(relation.rhs)
    if relation.rel_op in ("<", ">="):
        switch = -switch
    # A branch tests a strict inequality, so a relation that includes equality is negated.
    above, below = (if_false, if_true) if relation.rel_op in ("<=", ">=", "==") else (if_true, if_false)
    if relation.rel_op in ("==", "!="):
        below = Branch(-switch, above, below)
    return Branch(switch, above, below)


_BRANCH_BUILDERS: Mapping[type, Callable[..., Expr]] = frozendict(
    {
        sp.Abs: build_abs,
        sp.sign: lambda u: Branch(u, S.One, Branch(-u, S.NegativeOne, S.Zero)),
        sp.Heaviside: lambda u, at_zero: Branch(u, S.One, Branch(-u, S.Zero, at_zero)),
        sp.Max: lambda *args: reduce(lambda a, b: Branch(a - b, a, b), args),
        sp.Min: lambda *args: reduce(lambda a, b: Branch(a - b, b, a), args),
    }
)


@lru_cache(maxsize=4096)
def to_branch_form(expr: Expr) -> Expr:
    """Return `expr` with each `Abs`, `sign`, `Heaviside`, `Max`, `Min` and `Piecewise` as `Branch` nodes."""
    if not expr.args:
        return expr
    if isinstance(expr, sp.Piecewise):
        result = S.NaN
        for value, condition in reversed(expr.args):
            result = build_conditional(condition, to_branch_form(value), result)
        return result
    args = [to_branch_form(arg) for arg in expr.args]
    if type(expr) in _BRANCH_BUILDERS:
        return _BRANCH_BUILDERS[type(expr)](*args)
    if expr.is_Add and len(args) == 2 and args[0] is S.One and hasattr(-args[1], "complement"):
        return (-args[1]).complement  # 1 − Φ(u) cancels catastrophically for large u, and Φ(−u) does not
    if expr.is_Pow and not args[1].is_Integer:
        base, exponent = args
        even_powers = [f for f in sp.Mul.make_args(base) if f.is_Pow and f.exp.is_Integer and f.exp.is_even]
        if even_powers:  # the root of an even power is an absolute value
            moduli = sp.Mul(*(build_abs(power.base) ** (power.exp * exponent) for power in even_powers))
            return moduli * (base / sp.Mul(*even_powers)) ** exponent
    return rebuild_node(expr, args)


def find_switches(expr: Expr, symbols: Iterable[sp.Symbol] | None = None) -> list[Expr]:
    """Return the distinct switches of `expr`, innermost first. If `symbols` is given, only those that contain one."""
    switches = dict.fromkeys(node.args[0] for node in find_nodes(expr, Branch))
    return [switch for switch in switches if symbols is None or has_any_symbol(switch, symbols)]


def select_branches(expr: Expr, get_sign: Callable[[Expr], int | None]) -> Expr:
    """Replace each `Branch` in `expr` with the side that `get_sign(switch)` selects. None keeps the `Branch`."""
    results: dict[Expr, Expr] = {}

    def visit_node(node: Expr) -> Expr:
        if not node.args or hasattr(node, "bound_symbols"):
            return node
        if node not in results:
            if isinstance(node, Branch):
                results[node] = visit_branch(node)
            else:
                results[node] = rebuild_node(node, map(visit_node, node.args))
        return results[node]

    def visit_branch(node: Expr) -> Expr:
        switch, above, below = node.args
        switch = visit_node(switch)
        sign = get_sign(switch)
        if sign is None:
            return rebuild_node(node, (switch, visit_node(above), visit_node(below)))
        return visit_node(above if sign > 0 else below)

    return visit_node(expr) if find_nodes(expr, Branch) else expr


def resolve_switch(expr: Expr, switch: Expr, sign: int) -> Expr:
    """Return `expr` where `switch` has `sign`, without the branches on `switch` or its negation."""
    return select_branches(expr, {switch: sign, -switch: -sign}.get)


def list_branch_formulas(expr: Expr, symbols: Iterable[sp.Symbol]) -> tuple[Expr, ...]:
    """Return `expr` under each combination of signs of its switches in `symbols`, whether attainable or not."""
    return _list_branch_formulas(expr, tuple(symbols))


@lru_cache(maxsize=8192)
def _list_branch_formulas(expr: Expr, symbols: tuple[sp.Symbol, ...]) -> tuple[Expr, ...]:
    switches = find_switches(expr, symbols)
    if not switches:
        return (expr,)
    above, below = (resolve_switch(expr, switches[0], sign) for sign in (1, -1))
    return tuple(dict.fromkeys(_list_branch_formulas(above, symbols) + _list_branch_formulas(below, symbols)))
