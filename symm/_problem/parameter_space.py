"""The set of admissible parameters."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np
import sympy as sp
from sympy import Expr

from symm._algebra.facts import Fact, Facts
from symm._algebra.polynomials import match_linear
from symm._core.traversal import find_nodes, get_free_symbols, has_any_symbol
from symm._numerics.numpy_eval import Array, evaluate_constant


def infer_parameter_space(
    exprs: Sequence[Expr], params: Sequence[sp.Symbol], variables: Collection[sp.Symbol], assumptions: Sequence[Fact]
) -> list[Fact]:
    """Return the `assumptions` on `params`, followed by the further bounds within which `exprs` are real."""
    space = [fact for fact in assumptions if has_any_symbol(fact.expr, params)]
    for factor in sorted(_iter_positive_factors(exprs, params, variables), key=sp.count_ops):
        if Facts(assumptions).with_facts(*space).prove_sign(factor) != 1 and not factor.is_Pow:
            coefficient, unscaled = factor.as_coeff_Mul()
            space.append(Fact(unscaled if coefficient > 0 else factor))
    return space


def _iter_positive_factors(
    exprs: Sequence[Expr], params: Sequence[sp.Symbol], variables: Collection[sp.Symbol]
) -> Iterator[Expr]:
    """Yield the factor in `params` of each argument of a logarithm or a fractional power, if it separates."""
    for node in (node for expr in exprs for node in find_nodes(expr, (sp.log, sp.loggamma, sp.Pow))):
        argument = node.args[0]
        if (node.is_Pow and node.exp.is_Integer) or not has_any_symbol(argument, params):
            continue
        factor = sp.Mul(*(f for f in sp.Mul.make_args(argument) if not has_any_symbol(f, variables)))
        data_factor = argument / factor
        if has_any_symbol(factor, params) and not has_any_symbol(data_factor, params) and not data_factor.is_Add:
            yield 1 / factor if factor.is_Pow and factor.exp == -1 else factor


def extract_box_bounds(space: Sequence[Fact], params: Sequence[sp.Symbol]) -> tuple[Array, Array, list[Expr]]:
    """Return the lower and upper bound of each parameter, and the other expressions that must be positive."""
    lower, upper = np.full(len(params), -np.inf), np.full(len(params), np.inf)
    other_constraints = []
    for fact in (fact for fact in space if -1 not in fact.signs):
        param, *other_symbols = get_free_symbols(fact.expr)
        if other_symbols or not (linear := match_linear(fact.expr, param)):
            other_constraints.append(fact.expr)
            continue
        intercept, slope = linear
        bound, index = float(evaluate_constant(-intercept / slope)), params.index(param)
        if evaluate_constant(slope) > 0:
            lower[index] = max(lower[index], bound)
        else:
            upper[index] = min(upper[index], bound)
    return lower, upper, other_constraints
