"""Proofs that a class of sets is a Vapnik–Chervonenkis class, and upper bounds on its dimension."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from symm._algebra.calculus import compute_derivative
from symm._algebra.facts import Facts
from symm._algebra.field import ExpressionTooLargeError
from symm._core.branch import Branch, select_branches, to_branch_form
from symm._core.traversal import find_nodes, has_any_symbol, list_subexpressions
from symm._integration.terms import separate_variables

type Symbols = Sequence[sp.Symbol]

EXP_LOG_CLASS_DESCRIPTION = "the class is built piecewise from polynomials, exp and log"

# The operations that are definable in an o-minimal structure, in which every class of sets is VC
_O_MINIMAL_OPERATIONS = (
    sp.Add,
    sp.Mul,
    sp.Pow,
    Branch,
    sp.exp,
    sp.log,
    sp.sinh,
    sp.cosh,
    sp.tanh,
    sp.atan,
    sp.asinh,
    sp.atanh,
)

_LINEAR_ARGUMENT = (
    "the class is VC, as each set is where a function from an affine space of the dimension {} is positive"
)
_MONOTONE_ARGUMENT = "the class is VC, as each point changes sides at most once along the parameter"
_NESTED_ARGUMENT = (
    "the class is VC, as its sets are intersections or unions from {} nested families, each of which can single out "
    "only one point of a shattered set"
)
_SAUER_ARGUMENT = (
    "the class is VC, as its sets are made from {} comparisons, each with at most Sauer's number of patterns, and the "
    "product of these falls below $2ⁿ$"
)


class Positive(sp.Function, Boolean):
    """The condition that an expression, whose branches are free of the parameters, is positive."""


class DimensionBound(NamedTuple):
    """An upper bound on a VC dimension, and its proof in words."""

    dimension: int | None  # None if the dimension is only known to be finite
    argument: str


def is_vc_class(exprs: Sequence[Expr], params: Symbols, variables: Symbols) -> bool:
    """Return whether `exprs` combine `params` with `variables` only by o-minimal operations.

    Any function of the parameters alone, or of the variables alone, counts as a further coordinate.
    """
    return all(
        isinstance(node, _O_MINIMAL_OPERATIONS)
        for expr in exprs
        for node in list_subexpressions(expr)
        if has_any_symbol(node, params) and has_any_symbol(node, variables)
    )


def to_sign_formula(condition: Boolean, params: Symbols) -> Boolean:
    """Rewrite `condition` with only `And`, `Or`, `Not` and `Positive`."""
    if isinstance(condition, sp.And | sp.Or | sp.Not):
        return condition.func(*(to_sign_formula(arg, params) for arg in condition.args))
    if not isinstance(condition, Relational):
        return condition if condition in (S.true, S.false) else to_sign_formula(condition.to_nnf(), params)
    difference = to_branch_form(condition.lhs) - to_branch_form(condition.rhs)
    match condition.rel_op:
        case ">" | "<=":
            strict_formula = _build_positive_formula(difference, params)
        case "<" | ">=":
            strict_formula = _build_positive_formula(-difference, params)
        case _:
            strict_formula = sp.Or(*(_build_positive_formula(sign * difference, params) for sign in (1, -1)))
    return sp.Not(strict_formula) if condition.rel_op in ("<=", ">=", "==") else strict_formula


def _build_positive_formula(expr: Expr, params: Symbols) -> Boolean:
    """Return `expr` > 0 as a formula in `Positive`, with a disjunction for each branch that involves `params`."""
    switch = next((branch.args[0] for branch in find_nodes(expr, Branch) if has_any_symbol(branch, params)), None)
    if switch is None:
        return expr > 0 if expr.is_Number else Positive(expr)
    above, below = (_build_positive_formula(select_branches(expr, {switch: sign}.get), params) for sign in (1, -1))
    return sp.Or(sp.And(Positive(switch), above), sp.And(sp.Not(Positive(switch)), below))


def bound_vc_dimension(formula: Boolean, params: Symbols, variables: Symbols, facts: Facts) -> DimensionBound | None:
    """Return a bound for the sets that a result of `to_sign_formula` defines, or None if they are not shown VC."""
    all_exprs = [atom.args[0] for atom in formula.atoms(Positive)]
    exprs = [expr for expr in all_exprs if has_any_symbol(expr, params)]
    bounds = [bound for expr in exprs if (bound := _bound_single_comparison(expr, params, variables, facts))]
    if len(bounds) < len(exprs):
        if is_vc_class(all_exprs, params, variables):
            return DimensionBound(None, f"{EXP_LOG_CLASS_DESCRIPTION}, so it is VC")
        return None
    if len(bounds) == 1:
        return bounds[0]
    is_flat = isinstance(formula, sp.And | sp.Or) and all(len(arg.atoms(Positive)) == 1 for arg in formula.args)
    if is_flat and all(_is_nested(expr, params, variables) for expr in exprs):
        return DimensionBound(len(exprs), _NESTED_ARGUMENT.format(len(exprs)))
    dimension = _combine_dimensions([bound.dimension or 0 for bound in bounds])
    return DimensionBound(dimension, _SAUER_ARGUMENT.format(len(exprs)))


def _combine_dimensions(dimensions: Sequence[int]) -> int:
    """Return a bound for any Boolean combination of classes with `dimensions`, by Sauer's lemma."""

    def count_patterns(n: int) -> int:
        return math.prod(sum(math.comb(n, k) for k in range(dimension + 1)) for dimension in dimensions)

    return next(n for n in itertools.count(1) if count_patterns(n) < 2**n) - 1


def _bound_single_comparison(expr: Expr, params: Symbols, variables: Symbols, facts: Facts) -> DimensionBound | None:
    """Return a bound for the sets {`expr` > 0}, if `expr` is monotone in one parameter or lies in an affine space."""
    used_params = [param for param in params if has_any_symbol(expr, [param])]
    if len(used_params) == 1 and _is_monotone(expr, used_params[0], variables, facts):
        return DimensionBound(1, _MONOTONE_ARGUMENT)
    try:
        dimension = _compute_affine_dimension(expr, used_params, variables, facts)
    except ExpressionTooLargeError:
        return None
    return None if dimension is None else DimensionBound(dimension, _LINEAR_ARGUMENT.format(dimension))


def _is_monotone(expr: Expr, param: sp.Symbol, variables: Symbols, facts: Facts) -> bool:
    """Return whether, at each value of `variables`, `expr` is continuous and monotone in `param`."""
    _, powers = facts.normalizer.find_factors(compute_derivative(expr, param))
    bases = (power.base for power in find_nodes(expr, sp.Pow))
    factors = (*bases, *(factor for factor, _ in powers))
    has_constant_signs = all(facts.prove_sign(factor) for factor in factors if has_any_symbol(factor, [param]))
    return has_constant_signs and is_vc_class([expr], [param], variables)


def _compute_affine_dimension(expr: Expr, params: Symbols, variables: Symbols, facts: Facts) -> int | None:
    """Return Dudley's bound, in which each function of `params` is a free coefficient, or None if none separates."""
    basis = [
        coefficient
        for param_factor, coefficient in separate_variables(expr, params, variables, facts).items()
        if param_factor != 1 or has_any_symbol(coefficient, params)
    ]
    if any(has_any_symbol(function, params) for function in basis):
        return None
    monomials = {monomial for function in basis for monomial in separate_variables(function, variables, [], facts)}
    return min(len(basis), len(monomials))


def _is_nested(expr: Expr, params: Symbols, variables: Symbols) -> bool:
    """Return whether `expr` > 0 compares a function of `variables` with a threshold that depends on `params`."""
    return not any(has_any_symbol(compute_derivative(expr, param), variables) for param in params)
