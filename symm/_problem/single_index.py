"""Linear forms in the parameters: the residuals of a criterion, and its decomposition as a function of one index."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S

from symm._algebra.facts import Facts, SignUndecided
from symm._algebra.kink_splitting import BreakpointUnsolved, Piece, split_at_kinks
from symm._algebra.polynomials import match_linear
from symm._core.branch import Branch, find_switches, select_branches
from symm._core.traversal import (
    Symbols,
    count_operations,
    create_internal_symbol,
    get_free_symbols,
    has_any_symbol,
    list_subexpressions,
    rebuild_node,
    replace_nodes,
    substitute_symbols,
)

INDEX = create_internal_symbol("index")
MAX_INDEX_CANDIDATE_COUNT = 6
MAX_NESTED_SWITCH_COUNT = 3  # a loss with more is flattened


class SingleIndex(NamedTuple):
    """An expression as the function `outer` of `INDEX` = offset + Σ weight·θ."""

    outer: Expr
    offset: Expr
    weights: tuple[Expr, ...]


@lru_cache(maxsize=8192)
def extract_linear_gradient(expr: Expr, params: Symbols) -> tuple[Expr, ...] | None:
    """Return the gradient of `expr` if it involves `params` and is linear in them, or None."""
    if not has_any_symbol(expr, params):
        return None
    gradient = []
    for param in params:
        linear = match_linear(expr, param) if param in get_free_symbols(expr) else (expr, S.Zero)
        if not linear or has_any_symbol(linear[1], params):
            return None
        gradient.append(linear[1])
    return tuple(gradient)


def _drop_constant_terms(expr: Expr, symbols: Symbols) -> Expr:
    """Return the sum of the terms of `expr` that involve one of `symbols`."""
    return sp.Add(*(term for term in sp.Add.make_args(expr) if has_any_symbol(term, symbols)))


def find_residuals(psi: Sequence[Expr], params: Symbols, variables: Symbols) -> list[Expr]:
    """Return the sums in `psi` that are linear in `params` with an offset in `variables`, the simplest first."""
    residuals = []
    for node in (node for expr in psi for node in list_subexpressions(expr) if node.is_Add):
        used_params = tuple(param for param in params if param in get_free_symbols(node))
        if used_params and extract_linear_gradient(node, used_params):
            residual = _drop_constant_terms(node, (*params, *variables))
            offset = substitute_symbols(residual, dict.fromkeys(used_params, S.Zero))
            if has_any_symbol(offset, variables) and -residual not in residuals:
                residuals.append(residual)
    return sorted(dict.fromkeys(residuals), key=count_operations)


@lru_cache(maxsize=512)
def match_single_index(expr: Expr, params: Symbols, variables: Symbols) -> SingleIndex | None:
    """Return `expr` as a function of one linear form in `params`, or None if there is no such form.

    The best form leaves the fewest observed `variables` in the outer function. A residual leaves none.
    """
    matches = []
    for form in _list_index_candidates(expr, params, variables):
        index = _substitute_index(expr, form, params, variables)
        if has_any_symbol(index.outer, params):
            continue
        if not has_any_symbol(index.outer, variables):
            return index
        # A weight may be 0, so it must not become a divisor.
        if _find_divisors(index.outer, variables) <= _find_divisors(expr, variables):
            matches.append(index)
    return min(matches, key=lambda index: len(get_free_symbols(index.outer).intersection(variables)), default=None)


def _list_index_candidates(expr: Expr, params: Symbols, variables: Symbols) -> list[Expr]:
    """Return the linear forms in `expr` that involve all `params`. Those with `variables` come first."""
    forms = []
    for node in list_subexpressions(expr):
        if isinstance(node, Expr) and has_any_symbol(node, params):
            gradient = extract_linear_gradient(node, params)
            if gradient and 0 not in gradient:
                forms.append(_drop_constant_terms(node, (*params, *variables)))
    candidates = sorted(dict.fromkeys(forms), key=lambda form: not has_any_symbol(form, variables))
    return candidates[:MAX_INDEX_CANDIDATE_COUNT]


def _substitute_index(expr: Expr, form: Expr, params: Symbols, variables: Symbols) -> SingleIndex:
    """Rewrite `expr` with `INDEX` = `form`, solved for the parameter that has the simplest weight."""
    weights = extract_linear_gradient(form, params) or ()
    param, weight = min(
        zip(params, weights, strict=True), key=lambda pair: (has_any_symbol(pair[1], variables), sp.count_ops(pair[1]))
    )
    solution = (INDEX - substitute_symbols(form, {param: S.Zero})) / weight
    outer = substitute_symbols(replace_nodes(expr, {form: INDEX, -form: -INDEX}), {param: solution})
    offset = substitute_symbols(form, dict.fromkeys(params, S.Zero))
    return SingleIndex(_expand_linear_parts(outer, (INDEX, *params)), offset, weights)


@lru_cache(maxsize=4096)
def _expand_linear_parts(expr: Expr, symbols: Symbols) -> Expr:
    """Return `expr` with each subexpression that is linear in `symbols` expanded, so that its terms can cancel."""
    if not has_any_symbol(expr, symbols) or not expr.args:
        return expr
    if extract_linear_gradient(expr, symbols):
        terms = sp.Add.make_args(sp.expand_mul(expr))
        return sp.Add(*(sp.expand_mul(term) if has_any_symbol(term, symbols) else term for term in terms))
    if expr.is_Add and (linear_terms := [term for term in expr.args if extract_linear_gradient(term, symbols)]):
        other_terms = (_expand_linear_parts(term, symbols) for term in expr.args if term not in linear_terms)
        return _expand_linear_parts(sp.Add(*linear_terms), symbols) + sp.Add(*other_terms)
    return rebuild_node(expr, (_expand_linear_parts(arg, symbols) for arg in expr.args))


def _find_divisors(expr: Expr, variables: Symbols) -> set[sp.Symbol]:
    """Return the `variables` that have a negative exponent in `expr`."""
    powers = (node for node in list_subexpressions(expr) if node.is_Pow)
    return {power.base for power in powers if power.exp.is_negative and power.base in variables}


def split_outer_function(outer: Expr, facts: Facts) -> list[Piece]:
    """Return the smooth pieces of the function `outer` of `INDEX` on the real line."""
    pieces = split_at_kinks(Piece(-sp.oo, sp.oo, outer), INDEX, facts)
    return [piece._replace(expr=select_branches(piece.expr, facts.prove_sign)) for piece in pieces]


def flatten_nested_switches(loss: Expr, params: Symbols) -> Expr:
    """Return `loss` with one switch for each kink, if it has many nested switches, as a long maximum does.

    Each level of nesting slows the later steps of a derivation.
    """
    nested_switches = [switch for switch in find_switches(loss, params) if find_switches(switch, params)]
    if len(nested_switches) <= MAX_NESTED_SWITCH_COUNT:
        return loss
    index = match_single_index(loss, params, tuple(get_free_symbols(loss) - set(params)))
    if not index or get_free_symbols(index.outer) != {INDEX}:
        return loss
    try:
        *pieces, last_piece = split_outer_function(index.outer, Facts())
    except SignUndecided, BreakpointUnsolved:
        return loss
    outer = last_piece.expr
    for piece in reversed(pieces):
        outer = Branch(INDEX - piece.upper, outer, piece.expr)
    form = index.offset + sum(weight * param for weight, param in zip(index.weights, params, strict=True))
    return substitute_symbols(outer, {INDEX: form})
