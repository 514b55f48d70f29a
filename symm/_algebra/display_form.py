"""Conversion from branch form to conventional notation: moduli, signs, extrema and piecewise definitions."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any

import sympy as sp
from sympy import Expr, S

from symm._algebra.facts import Fact, Facts, SignUndecided
from symm._algebra.kink_splitting import BreakpointUnsolved, Piece, split_at_kinks
from symm._algebra.normal_form import remove_minus_sign
from symm._algebra.polynomials import match_linear
from symm._algebra.relations import to_relation
from symm._algebra.signs import NONNEGATIVE
from symm._algebra.simplify import simplify_if_shorter
from symm._core.branch import Branch, find_switches, select_branches
from symm._core.traversal import (
    count_operations,
    create_internal_symbol,
    find_nodes,
    get_free_symbols,
    has_any_symbol,
    rebuild_node,
    sort_symbols,
    substitute_symbols,
)
from symm._numerics.opaque_number import unwrap_opaque_numbers

_RESIDUAL = create_internal_symbol("u")
BOUND_VARIABLE_NAMES = ("z", "u", "v", "w", "t", "s", "r")
_FALLBACK_VARIABLE_NAMES = tuple(f"z{index}" for index in range(1, 40))


def to_display_form(expr: Expr, facts: Facts) -> Expr:
    """Return an expression without `Branch` nodes that equals `expr` everywhere."""
    if not find_nodes(expr, Branch):
        return expr
    args = [to_display_form(arg, facts) for arg in expr.args]
    if not isinstance(expr, Branch):
        return rebuild_node(expr, args)
    switch, above, below = args
    if (above, below) in ((switch, -switch), (-switch, switch)):
        modulus = sp.Abs(remove_minus_sign(switch), evaluate=False)
        return modulus if above == switch else -modulus
    if sp.expand_mul(above - below) in (sp.expand_mul(switch), sp.expand_mul(-switch)):
        extremum = sp.Max if sp.expand_mul(above - below - switch) == 0 else sp.Min
        return extremum(above, below, evaluate=False)
    if _is_multiple_of_sign(expr):
        return above * sp.sign(switch)
    if above == 0:
        return build_piecewise([(below, to_relation(Fact(-switch, NONNEGATIVE))), (above, S.true)])
    return build_piecewise([(above, to_relation(Fact(switch))), (below, S.true)])


def _is_multiple_of_sign(branch: Branch) -> bool:
    switch, above, below = branch.args
    return isinstance(below, Branch) and below.args == (-switch, -above, S.Zero)


def build_piecewise(cases: Sequence[tuple[Expr, Any]]) -> Expr:
    """Return an unevaluated `Piecewise` of the pairs (value, condition), with a piecewise default flattened."""
    if len({value for value, _ in cases}) == 1:
        return cases[0][0]
    last_value, last_condition = cases[-1]
    if isinstance(last_value, sp.Piecewise) and last_condition is S.true:
        cases = [*cases[:-1], *last_value.args]
    return sp.Piecewise(*cases, evaluate=False)


def to_residual_display_form(
    expr: Expr, variables: Sequence[sp.Symbol], params: Collection[sp.Symbol], facts: Facts
) -> Expr:
    """Return `expr` as a piecewise function of its residual, if it has one. It may differ from `expr` at the kinks."""
    expr = select_branches(expr, facts.prove_sign)
    switches = find_switches(expr, [*variables, *params])
    if not switches:
        return to_display_form(simplify_if_shorter(expr, facts), facts)
    if all(has_any_symbol(switch, params) for switch in switches) and (
        match := _find_residual(switches[0], variables, params)
    ):
        x, residual = match
        with suppress(SignUndecided, BreakpointUnsolved):
            return split_by_residual(expr, x, residual, facts)
    return to_display_form(expr, facts)


def _find_residual(
    switch: Expr, variables: Sequence[sp.Symbol], params: Collection[sp.Symbol]
) -> tuple[sp.Symbol, Expr] | None:
    """Return one of `variables` and a residual with slope 1 in it, from the innermost suitable sum in `switch`."""
    symbols = [*variables, *params]
    sums = find_nodes(switch, sp.Add)
    total = next((node for node in sums if has_any_symbol(node, variables) and has_any_symbol(node, params)), switch)
    residual = sp.Add(*(term for term in sp.Add.make_args(total) if has_any_symbol(term, symbols)))
    for x in reversed(sort_symbols(get_free_symbols(residual).intersection(variables))):
        if (linear := match_linear(residual, x)) and not has_any_symbol(slope := linear[1], symbols):
            return x, sp.expand_mul(residual / slope)
    return None


def split_by_residual(expr: Expr, x: sp.Symbol, residual: Expr, facts: Facts) -> Expr:
    """Return `expr` as a `Piecewise` on intervals of `residual`, which has slope 1 in `x`, or of its modulus."""
    function = facts.normalizer.normalize_atoms(substitute_symbols(expr, {x: _RESIDUAL + x - residual}))
    pieces = [
        piece._replace(expr=simplify_if_shorter(select_branches(piece.expr, facts.prove_sign), facts))
        for piece in split_at_kinks(Piece(-sp.oo, sp.oo, function), _RESIDUAL, facts)
    ]
    if any(find_switches(piece.expr) for piece in pieces):
        raise BreakpointUnsolved
    if parity := _find_parity(pieces, facts):
        return _build_symmetric_piecewise(pieces, parity, residual, facts)
    formulas = [_substitute_residual(piece.expr, residual) for piece in pieces]
    formulas = [min(formula, simplify_if_shorter(formula, facts), key=count_operations) for formula in formulas]
    conditions = [to_relation(Fact(piece.upper - residual)) for piece in pieces[:-1]]
    conditions = [relation.reversed if x in relation.rhs.free_symbols else relation for relation in conditions]
    return build_piecewise(list(zip(formulas, [*conditions, S.true], strict=True)))


def _find_parity(pieces: Sequence[Piece], facts: Facts) -> int | None:
    """Return −1 if several `pieces` form an odd function of the residual, 1 for an even one, and otherwise None."""
    pairs = list(zip(pieces, reversed(pieces), strict=True))
    if len(pieces) == 1 or any(piece.lower != -mirror.upper for piece, mirror in pairs):
        return None
    for parity in (-1, 1):
        if all(
            facts.normalizer.is_zero(piece.expr - parity * substitute_symbols(mirror.expr, {_RESIDUAL: -_RESIDUAL}))
            for piece, mirror in pairs
        ):
            return parity
    return None


def _build_symmetric_piecewise(pieces: Sequence[Piece], parity: int, residual: Expr, facts: Facts) -> Expr:
    """Return `pieces` of that `parity` as a `Piecewise` on intervals of the modulus of `residual`."""
    modulus = sp.Abs(residual, evaluate=False)
    multiplier = sp.sign(residual) if parity < 0 else S.One
    cases = []
    for index in range(len(pieces) // 2, len(pieces)):
        piece, mirror = pieces[index], pieces[-1 - index]
        if facts.normalizer.is_zero(piece.expr - mirror.expr):
            formula = _substitute_residual(piece.expr, residual)
        else:
            formula = substitute_symbols(piece.expr, {_RESIDUAL: modulus}) * multiplier
        cases.append((formula, S.true if piece.upper is S.Infinity else sp.Le(modulus, piece.upper, evaluate=False)))
    return build_piecewise(cases)


def _substitute_residual(expr: Expr, residual: Expr) -> Expr:
    """Substitute `residual` into `expr`. A multiple stays factored, as in −2(x − θ), which SymPy would distribute."""
    coefficient, factor = expr.as_coeff_Mul()
    if factor == _RESIDUAL and abs(coefficient) != 1:
        return sp.Mul(coefficient, residual, evaluate=False)
    return substitute_symbols(expr, {_RESIDUAL: residual})


def name_bound_variables(expr: Any, names: Sequence[str] = BOUND_VARIABLE_NAMES) -> Any:
    """Return `expr` with an unused one of `names` for each internal variable of integration or summation."""
    expr = unwrap_opaque_numbers(expr)
    variables = {symbol for node in expr.atoms(sp.Integral, sp.Sum) for symbol in node.variables if symbol.is_Dummy}
    used_names = {symbol.name for symbol in expr.atoms(sp.Symbol)}
    new_symbols = (sp.Symbol(name) for name in (*names, *_FALLBACK_VARIABLE_NAMES) if name not in used_names)
    return expr.xreplace(dict(zip(sort_symbols(variables), new_symbols, strict=False)))
