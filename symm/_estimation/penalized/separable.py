"""Separation of the user's penalty into one function for each parameter."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import sympy as sp
from sympy import Expr, S
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational

from symm._core.branch import find_switches, to_branch_form
from symm._core.traversal import find_nodes, get_free_symbols, has_any_symbol, sort_symbols
from symm._estimation.penalized.proximal_operator import COEFFICIENT, Penalty, compile_proximal_operator
from symm._notation.functions import build_indicator, dot
from symm._problem.criteria import Criterion, Loss
from symm._problem.parameter_space import extract_box_bounds
from symm.errors import ModelError


class SeparablePenalty(NamedTuple):
    """A penalty as one function of `COEFFICIENT` for each parameter. For a vector it applies to each coordinate."""

    terms: tuple[Expr, ...]
    max_nonzero_count: int | None = None  # if the penalty is a bound on the number of nonzero coefficients


def _supports_penalty(criterion: Criterion) -> bool:
    return isinstance(criterion, Loss) and criterion.is_rowwise


def find_embedded_penalty(criterion: Criterion) -> Expr:
    """Return the terms of a loss that have a kink and only one parameter. At such a kink, ψ need not have a root."""
    if not _supports_penalty(criterion):
        return S.Zero
    terms = sp.Add.make_args(criterion.expressions[0])
    param_terms = (
        term for term in terms if len(get_free_symbols(term)) == 1 and has_any_symbol(term, criterion.params)
    )
    return sp.Add(*(term for term in param_terms if find_switches(to_branch_form(term))))


def separate_penalty(penalty: Any, criterion: Criterion) -> SeparablePenalty:
    """Return the parsed `penalty`, an expression or a bound on a count, as a sum over the parameters of `criterion`."""
    if not _supports_penalty(criterion):
        raise ModelError("`penalty` requires a loss of one observation.")
    params = criterion.params
    expr, max_nonzero_count = _split_upper_bound(penalty)
    if not isinstance(expr, Expr) or expr.is_Matrix:
        raise ModelError(
            "`penalty` must be one expression, such as lam*abs(beta), or a count, as in norm(beta, 0) <= 3, "
            f"not {penalty}."
        )
    if unknown_symbols := sort_symbols(get_free_symbols(expr) - set(params)):
        raise ModelError(
            f"The penalty has {unknown_symbols[0]}, which is not one of the parameters {', '.join(map(str, params))}. "
            f"If it is a constant, write at={{'{unknown_symbols[0]}': ...}}."
        )
    terms = _collect_terms(expr, params)
    if max_nonzero_count is not None and (max_nonzero_count < 0 or not _is_nonzero_count(terms)):
        raise ModelError("Only a count can be bounded, as in norm(beta, 0) <= 3. Otherwise add it with a weight lam.")
    return SeparablePenalty(terms, max_nonzero_count)


def _split_upper_bound(penalty: Any) -> tuple[Any, int | None]:
    """Return the bounded side of an inequality with its largest integer value, or else `penalty` and None."""
    if not (isinstance(penalty, Relational) and penalty.rel_op in ("<", "<=", ">", ">=") and penalty.gts.is_Number):
        return penalty, None
    is_strict = penalty.rel_op in ("<", ">")
    return penalty.lts, int(sp.ceiling(penalty.gts) - 1 if is_strict else sp.floor(penalty.gts))


def _is_nonzero_count(terms: tuple[Expr, ...]) -> bool:
    operators = (compile_proximal_operator(t, -np.inf, np.inf) for t in terms if has_any_symbol(t, [COEFFICIENT]))
    return all(operator.nonzero_cost == 1 for operator in operators)


def _collect_terms(expr: Expr, params: tuple[sp.Symbol, ...]) -> tuple[Expr, ...]:
    """Return the function of `COEFFICIENT` for each of `params`. A constant term goes to the first."""
    sums = dict.fromkeys(params, S.Zero)
    for term in map(_to_coordinate_term, _list_terms(expr, params)):
        symbols = get_free_symbols(term)
        if len(symbols) > 1 or find_nodes(term, (AppliedUndef, dot)):
            raise ModelError(f"A penalty must be a sum of terms in one coefficient each, and {term} is not one.")
        param = next(iter(symbols), params[0])
        sums[param] += to_branch_form(term.xreplace({param: COEFFICIENT}))
    return tuple(sums.values())


def _list_terms(expr: Expr, params: tuple[sp.Symbol, ...]) -> list[Expr]:
    """Return the terms of `expr`, with constant factors distributed over sums."""
    constant, cofactor = expr.as_independent(*params, as_Add=False)
    if not cofactor.is_Add:
        return [expr]
    return [constant * term for summand in cofactor.args for term in _list_terms(summand, params)]


def _to_coordinate_term(term: Expr) -> Expr:
    """Return the summand if `term` is a multiple of one sum over the coordinates of a vector, and otherwise `term`."""
    factors = sp.Mul.make_args(term)
    summands = [_to_summand(factor) for factor in factors]
    sum_count = sum(summand != factor for summand, factor in zip(summands, factors, strict=True))
    return term if sum_count > 1 else sp.Mul(*summands)


def _to_summand(factor: Expr) -> Expr:
    """Return the summand of norm(b, p)^p, norm(b, 0), sum(…) or dot(b, b), and any other `factor` unchanged."""
    base, exponent = factor.as_base_exp()
    function_name = base.name if isinstance(base, AppliedUndef) else None
    if function_name == "norm":
        vector = base.args[0]
        order = base.args[1] if len(base.args) > 1 else S(2)
        if order == 0 and exponent == 1:
            return build_indicator(sp.Ne(vector, 0))
        return sp.Abs(vector) ** order if exponent == order else factor
    is_squared_norm = isinstance(base, dot) and base.args[0] == base.args[1]
    return sp.Mul(*base.args) if exponent == 1 and (function_name == "sum" or is_squared_norm) else factor


def compile_penalty(
    penalty: SeparablePenalty, criterion: Criterion, variables: tuple[sp.Symbol, ...], lengths: Mapping[sp.Symbol, int]
) -> Penalty:
    """Return `penalty` with the bounds that the user has stated, for vectors of these `lengths`."""
    stated_facts = [fact for fact in criterion.find_parameter_space(variables) if fact in criterion.assumptions]
    lower, upper, _ = extract_box_bounds(stated_facts, criterion.params)
    operators = list(map(compile_proximal_operator, penalty.terms, lower, upper, strict=True))
    distinct_operators = list(dict.fromkeys(operators))
    operator_indices = [distinct_operators.index(operator) for operator in operators]
    coordinate_counts = [lengths.get(param, 1) for param in criterion.params]
    return Penalty(distinct_operators, np.repeat(operator_indices, coordinate_counts))
