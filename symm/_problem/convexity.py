"""Proofs of convexity, monotonicity and unimodality from the form of a criterion.

Each predicate returns True only with a proof. `variables` are the observed variables.
"""

from collections.abc import Sequence
from functools import partial

import sympy as sp
from sympy import Expr, S

from symm._algebra.calculus import compute_derivative
from symm._algebra.case_analysis import TooManyCasesError, split_cases
from symm._algebra.facts import Facts, SignUndecided
from symm._algebra.kink_splitting import BreakpointUnsolved, Piece, find_singular_arguments, split_at_kinks
from symm._algebra.polynomials import extract_coefficients
from symm._core.branch import find_switches
from symm._core.traversal import get_free_symbols, has_any_symbol, substitute_symbols
from symm._distributions.model import Chain, Model
from symm._integration.limits import compute_one_sided_limit
from symm._problem.single_index import (
    INDEX,
    SingleIndex,
    extract_linear_gradient,
    match_single_index,
    split_outer_function,
)


def is_convex(loss: Expr, params: tuple[sp.Symbol, ...], variables: tuple[sp.Symbol, ...], facts: Facts) -> bool:
    """Return whether the continuous `loss` is convex in `params` for all data. `facts` bound parameters and data."""
    used_params = tuple(param for param in params if param in get_free_symbols(loss))
    if not used_params or extract_linear_gradient(loss, used_params):
        return True
    index = match_single_index(loss, used_params, variables)
    if index and is_convex_outer(index.outer, variables, _add_index_bounds(facts, index, used_params[0])):
        return True
    if not loss.is_Add or find_switches(loss):
        return False
    return all(is_convex(term, params, variables, facts) for term in loss.args)


def is_convex_outer(outer: Expr, variables: tuple[sp.Symbol, ...], facts: Facts) -> bool:
    """Return whether the continuous function `outer` is convex in `INDEX` for all data."""
    slope = compute_derivative(outer, INDEX)
    return _is_increasing_for_all_data(slope, variables, facts) and not find_singular_arguments(outer, [INDEX], facts)


def is_monotone(psi: Expr, param: sp.Symbol, variables: tuple[sp.Symbol, ...], facts: Facts) -> bool:
    """Return whether `psi` is monotone in `param`, in one direction for all data."""
    index = match_single_index(psi, (param,), variables)
    if not index or not facts.prove_sign(index.weights[0]):
        return False
    facts = _add_index_bounds(facts, index, param)
    try:
        has_direction = any(_is_increasing_for_all_data(sign * index.outer, variables, facts) for sign in (1, -1))
        return has_direction and not find_singular_arguments(index.outer, [INDEX], facts)
    except SignUndecided:
        return False


def is_affine(psi: Sequence[Expr], params: tuple[sp.Symbol, ...]) -> bool:
    """Return whether each entry of `psi` is affine in `params`, as the gradient of a quadratic loss is."""
    return all(extract_linear_gradient(expr, params) or not has_any_symbol(expr, params) for expr in psi)


def _add_index_bounds(facts: Facts, index: SingleIndex, param: sp.Symbol) -> Facts:
    """Return `facts`, extended to `INDEX` if the `index` is `param` itself."""
    if index.offset != 0 or index.weights != (1,):
        return facts
    return facts.with_facts(*(f._replace(expr=substitute_symbols(f.expr, {param: INDEX})) for f in facts.facts))


def _is_increasing_for_all_data(function: Expr, variables: tuple[sp.Symbol, ...], facts: Facts) -> bool:
    try:
        return all(split_cases(partial(is_increasing, function, variables), facts, variables).values)
    except BreakpointUnsolved, TooManyCasesError:
        return False


def is_increasing(function: Expr, variables: tuple[sp.Symbol, ...], facts: Facts) -> bool:
    """Return whether `function` of `INDEX` is non-decreasing on each piece and at each breakpoint."""
    previous_piece = None
    for piece in split_outer_function(function, facts):
        if _may_be_negative(compute_derivative(piece.expr, INDEX), piece, variables, facts):
            return False
        if previous_piece is not None:
            right = compute_one_sided_limit(piece.expr, INDEX, piece.lower, 1, facts)
            left = compute_one_sided_limit(previous_piece.expr, INDEX, piece.lower, -1, facts)
            if _may_be_negative(facts.normalizer.to_normal_form(right - left), piece, variables, facts):
                return False
        previous_piece = piece
    return True


def _may_be_negative(expr: Expr, piece: Piece, variables: tuple[sp.Symbol, ...], facts: Facts) -> bool:
    """Return whether `expr` may be negative on `piece`. If only constants decide that, raise `SignUndecided`."""
    if has_any_symbol(expr, (INDEX, *variables)) or expr.has(sp.oo, -sp.oo, sp.nan, sp.zoo):
        return _may_have_sign(expr, -1, piece, facts)
    return facts.decide_sign(expr) < 0


def _may_have_sign(expr: Expr, sign: int, piece: Piece, facts: Facts) -> bool:
    return expr != 0 and sign in facts.with_facts(INDEX - piece.lower, piece.upper - INDEX).infer_signs(expr)


def satisfies_anderson_lemma(loss: Expr, param: sp.Symbol, center: Expr, model: Model, facts: Facts) -> bool:
    """Return whether Anderson's lemma shows that `param` = `center` minimises the risk under `model`.

    It does if `loss` is even in the residual and grows with its size, and the residual at `center` has an even density
    that decreases away from 0.
    """
    index = match_single_index(loss, (param,), model.names)
    if not index or has_any_symbol(index.outer, model.names) or has_any_symbol(index.weights[0], model.names):
        return False
    residual = index.offset + index.weights[0] * center
    try:
        is_unimodal = all(_has_even_unimodal_density(residual, chain, facts) for chain in model.chains)
        return is_unimodal and _is_even_and_monotone(index.outer, 1, facts)
    except BreakpointUnsolved, SignUndecided:
        return False


def _has_even_unimodal_density(residual: Expr, chain: Chain, facts: Facts) -> bool:
    """Return whether `residual` is a multiple of the only variable of `chain`, whose density is even and unimodal."""
    variable, *other_variables = chain.variables
    is_centered_on_line = (variable.lower, variable.upper, variable.center) == (-sp.oo, sp.oo, 0)
    if other_variables or not is_centered_on_line or variable.is_discrete or variable.unspecified_law:
        return False
    standard_residual = facts.normalizer.to_expanded_form(substitute_symbols(residual, chain.observed))
    coefficients = extract_coefficients(standard_residual, variable.z, 1)
    if not coefficients or coefficients[0] != 0:
        return False
    return _is_even_and_monotone(substitute_symbols(variable.density, {variable.z: INDEX}), -1, facts)


def _is_even_and_monotone(function: Expr, direction: int, facts: Facts) -> bool:
    """Return whether `function` of `INDEX` is even, with a slope of the sign `direction` or 0 for `INDEX` > 0."""
    reflection = substitute_symbols(function, {INDEX: -INDEX})
    pieces = split_at_kinks(Piece(S.Zero, sp.oo, function), INDEX, facts)
    reflected_pieces = split_at_kinks(Piece(S.Zero, sp.oo, reflection), INDEX, facts)
    return len(pieces) == len(reflected_pieces) and all(
        piece.upper == reflected_piece.upper
        and facts.normalizer.is_zero(piece.expr - reflected_piece.expr)
        and not _may_have_sign(compute_derivative(piece.expr, INDEX), -direction, piece, facts)
        for piece, reflected_piece in zip(pieces, reflected_pieces, strict=True)
    )
