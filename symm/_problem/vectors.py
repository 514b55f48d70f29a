"""Vector variables and parameters, and their expansion into coordinates."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import lru_cache, partial

import sympy as sp
from sympy import Expr

from symm._core.traversal import find_nodes, get_free_symbols
from symm._distributions.laws import list_law_expressions, map_law_expressions
from symm._distributions.model import Model
from symm._notation.functions import dot
from symm._notation.statements import LawCall, Statement
from symm._problem.criteria import Criterion, EstimatingEquations
from symm._problem.problem import Problem
from symm.errors import ModelError

MAX_DERIVED_DIMENSION = 20

type Lengths = Mapping[sp.Symbol, int]


def find_declared_dimensions(model: Model) -> dict[sp.Symbol, Expr]:
    """Return the `dim=` argument of each law that has one, by variable."""
    keywords = {name: dict(law.keywords) for name, law in model.statements if isinstance(law, LawCall)}
    return {name: values["dim"] for name, values in keywords.items() if "dim" in values}


def find_vector_pairs(criterion: Criterion) -> dict[sp.Symbol, sp.Symbol]:
    """Return the data vector that each parameter vector multiplies."""
    products = (product for expr in criterion.expressions for product in find_nodes(expr, dot))
    pairs = (pair for product in products for pair in (product.args, product.args[::-1]))
    return {left: right for left, right in pairs if left in criterion.params and right not in criterion.params}


def infer_vector_lengths(problem: Problem) -> dict[sp.Symbol, Expr]:
    """Return the length of each vector, propagated from the declared dimensions through the dot products."""
    lengths = find_declared_dimensions(problem.observation)
    model_exprs = (
        expr for statement in problem.observation.statements for expr in list_law_expressions(statement.value)
    )
    products = [node for expr in (*problem.criterion.expressions, *model_exprs) for node in find_nodes(expr, dot)]
    for product in products * len(products):
        if not all(arg.is_Symbol for arg in product.args):
            raise ModelError(f"The arguments of {product} must be names of vectors.")
        lengths |= {left: lengths[right] for left in product.args for right in product.args if right in lengths}
    for product in products:
        if product.args[0] not in lengths:
            raise ModelError(
                f"{product} needs a vector. Give a law a dimension, as in 'x ~ G(dim=d)' or 'x ~ Normal(0, 1, dim=3)'."
            )
    return lengths


@lru_cache(maxsize=32)
def create_coordinates(vector: sp.Symbol, length: int) -> tuple[sp.Symbol, ...]:
    """Return the symbols `vector_1`, `vector_2`, …."""
    return tuple(sp.Symbol(f"{vector.name}_{index + 1}") for index in range(length))


def expand_symbols(symbols: Iterable[sp.Symbol], lengths: Lengths) -> tuple[sp.Symbol, ...]:
    """Return `symbols` with each vector replaced by its coordinates."""
    return tuple([*(create_coordinates(s, lengths[s]) if s in lengths else (s,)) for s in symbols])


def _expand_dot_products(expr: Expr, lengths: Lengths) -> Expr:
    def expand_product(product: Expr) -> Expr:
        left, right = (create_coordinates(vector, lengths[vector]) for vector in product.args)
        return sp.Add(*(a * b for a, b in zip(left, right, strict=True)))

    return expr.xreplace({product: expand_product(product) for product in find_nodes(expr, dot)})


def _expand_vector_equation(equation: Expr, lengths: Lengths) -> list[Expr]:
    """Return one equation for each coordinate of the vectors that stand outside a dot product."""
    vectors = [s for s in get_free_symbols(equation) if s in lengths]
    indices = range(lengths[vectors[0]] if vectors else 1)
    return [equation.xreplace({s: create_coordinates(s, lengths[s])[index] for s in vectors}) for index in indices]


def expand_criterion_vectors(criterion: Criterion, lengths: Lengths) -> Criterion:
    """Return the criterion in scalar coordinates."""
    exprs = [_expand_dot_products(expr, lengths) for expr in criterion.expressions]
    if isinstance(criterion, EstimatingEquations):
        exprs = [*_expand_vector_equation(equation, lengths) for equation in exprs]
    if vectors := [s for expr in exprs for s in get_free_symbols(expr) if s in lengths]:
        raise ModelError(f"{vectors[0]} is a vector, so it may appear only inside dot(...).")
    return criterion.with_parametrization(tuple(exprs), expand_symbols(criterion.params, lengths))


def expand_problem_vectors(problem: Problem, symbolic_lengths: Mapping[sp.Symbol, Expr]) -> Problem:
    """Return the problem in scalar coordinates. The coordinates of a vector variable are independent."""
    if not all(length.is_Integer and 0 < length <= MAX_DERIVED_DIMENSION for length in symbolic_lengths.values()):
        raise ModelError(
            f"For a named law, `dim` must be an integer from 1 to {MAX_DERIVED_DIMENSION}. "
            "For a symbolic dimension, write 'x ~ G(dim=d)'."
        )
    lengths = {vector: int(length) for vector, length in symbolic_lengths.items()}
    expand_products = partial(_expand_dot_products, lengths=lengths)
    statements = []
    for name, value in problem.observation.statements:
        if isinstance(value, LawCall):
            keywords = tuple((keyword, argument) for keyword, argument in value.keywords if keyword != "dim")
            scalar_value = map_law_expressions(value, expand_products)._replace(keywords=keywords)
        else:
            scalar_value = expand_products(value)
        statements += [Statement(coordinate, scalar_value) for coordinate in expand_symbols([name], lengths)]
    return replace(
        problem,
        criterion=expand_criterion_vectors(problem.criterion, lengths),
        observation=Model(tuple(statements)),
        theta0_hint=expand_symbols(problem.theta0_hint, lengths),
    )
