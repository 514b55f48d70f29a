"""Detection of a loss in which the parameters enter through one linear index."""

from collections.abc import Mapping
from typing import NamedTuple

import sympy as sp
from sympy import Expr

from symm._core.traversal import find_nodes, has_any_symbol, substitute_symbols
from symm._notation.functions import dot
from symm._problem.criteria import Loss
from symm._problem.single_index import INDEX, SingleIndex, match_single_index
from symm._problem.vectors import find_vector_pairs


class IndexForm(NamedTuple):
    """A loss as outer(offset + Σ weight·θ) + constant_terms, where a vector θ is in a dot product with its variable."""

    outer: Expr
    offset: Expr
    weights: tuple[Expr, ...]  # one scalar for each parameter
    vectors: tuple[sp.Symbol | None, ...]  # the variable of each parameter that is a vector
    constant_terms: Expr  # free of the parameters


def find_index_form(criterion: Loss, variables: tuple[sp.Symbol, ...]) -> IndexForm | None:
    """Return the loss as a function of one index, or None if it has no such form."""
    vector_pairs = find_vector_pairs(criterion)
    constant_terms = _sum_constant_terms(criterion)
    loss = criterion.loss - constant_terms
    # For the matching, each dot(x, β) is a product of two scalars that stand for all their coordinates.
    scalar_loss = loss.xreplace({product: sp.Mul(*product.args) for product in find_nodes(loss, dot)})
    index = match_single_index(scalar_loss, criterion.params, variables)
    if index is None:
        return None
    weights = tuple(w / vector_pairs.get(p, 1) for p, w in zip(criterion.params, index.weights, strict=True))
    if has_any_symbol(sp.Tuple(index.outer, index.offset, *weights), vector_pairs.values()):
        return None
    index = _normalize_sign(SingleIndex(index.outer, index.offset, weights), criterion.params, vector_pairs)
    return IndexForm(*index, tuple(map(vector_pairs.get, criterion.params)), constant_terms)


def _sum_constant_terms(criterion: Loss) -> Expr:
    terms = sp.Add.make_args(criterion.loss)
    return sp.Add(*(term for term in terms if not has_any_symbol(term, criterion.params) and not find_nodes(term, dot)))


def _normalize_sign(
    index: SingleIndex, params: tuple[sp.Symbol, ...], vector_pairs: Mapping[sp.Symbol, sp.Symbol]
) -> SingleIndex:
    """Choose the sign of `index` so that its largest array is the user's own, and not a negated copy."""
    vector_weights = (weight for param, weight in zip(params, index.weights, strict=True) if param in vector_pairs)
    if not next(vector_weights, index.offset).could_extract_minus_sign():
        return index
    outer = substitute_symbols(index.outer, {INDEX: -INDEX})
    return SingleIndex(outer, -index.offset, tuple(-weight for weight in index.weights))
