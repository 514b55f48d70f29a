"""Hoeffding's decomposition of a U-statistic."""

import itertools
from collections import Counter
from collections.abc import Sequence

import sympy as sp
from sympy import Expr

from symm._algebra.elimination import Substitution
from symm._algebra.facts import Facts
from symm._core.traversal import substitute_symbols
from symm._distributions.model import create_copy_symbol
from symm._integration.engine import ExpectationEngine
from symm._problem.problem import Problem
from symm.errors import IrregularError

_DEGENERATE_RATES = frozendict({2: "n", 3: "n^(3/2)", 4: "n^2"})  # by the order of the first nonzero projection


def permute_copies(expr: Expr, variables: Sequence[sp.Symbol], degree: int) -> list[Expr]:
    """Return `expr` under each permutation of the `degree` copies of `variables`."""
    permuted_exprs = []
    for permutation in itertools.permutations(range(1, degree + 1)):
        copies = {
            create_copy_symbol(variable, old_number): create_copy_symbol(variable, new_number)
            for variable in variables
            for old_number, new_number in enumerate(permutation, 1)
        }
        permuted_exprs.append(substitute_symbols(expr, copies))
    return permuted_exprs


def compute_projection(problem: Problem, expr: Expr, facts: Facts, order: int = 1) -> Expr:
    """Return the mean of the symmetrised `expr` given its first `order` copies.

    The result is in the observed variables if `order` is 1, and otherwise in their copies.
    """
    degree, variables = problem.criterion.degree, problem.observation.names
    fixed_copies = problem.observation.create_copies(range(1, order + 1))
    integrated_copies = problem.observation.create_copies(range(order + 1, degree + 1))
    engine = ExpectationEngine(
        integrated_copies, facts.with_facts(*fixed_copies.find_support(facts)), fixed_copies.names
    )
    counts = Counter(permute_copies(expr, variables, degree))
    terms = (count * (engine.compute_mean(term) if order < degree else term) for term, count in counts.items())
    projection = sp.Add(*terms) / counts.total()
    if order > 1:
        return projection
    return substitute_symbols(projection, {create_copy_symbol(variable, 1): variable for variable in variables})


def compute_zeta(problem: Problem, centered_kernel: Expr, facts: Facts, order: int) -> Expr:
    """Return the variance of the projection of `centered_kernel`, whose mean is 0, on `order` copies."""
    model = problem.observation.create_copies(range(1, order + 1)) if order > 1 else problem.observation
    return ExpectationEngine(model, facts).compute_mean(compute_projection(problem, centered_kernel, facts, order) ** 2)


def compute_exact_variance(zetas: Sequence[Expr], n: Expr) -> Expr:
    """Return the variance of a U-statistic of `n` observations whose projections have the variances `zetas`."""
    m = len(zetas)
    # Two sets of m observations share c of them with a hypergeometric probability.
    terms = (sp.binomial(m, c) * _expand_binomial(n - m, m - c) * zeta for c, zeta in enumerate(zetas, 1))
    return sp.Add(*terms) / _expand_binomial(n, m)


def _expand_binomial(n: Expr, k: int) -> Expr:
    return sp.Mul(*(n - i for i in range(k))) / sp.factorial(k)


def diagnose_degeneracy(problem: Problem, theta0: Substitution, facts: Facts) -> IrregularError:
    """Return the refusal for J = 0, with the rate and the limit if a higher projection of ψ is not zero."""
    scores = [substitute_symbols(psi, theta0) for psi in problem.psi]
    for order in range(2, problem.criterion.degree + 1):
        if all(facts.is_identically_zero(compute_zeta(problem, score, facts, order)) for score in scores):
            continue
        law = "a weighted sum of centred χ² variables" if order == 2 else f"a Gaussian chaos of the order {order}"
        return IrregularError(
            "degenerate",
            f"The first Hoeffding projection that does not vanish is number {order}, so the rate is not √n but "
            f"{_DEGENERATE_RATES[order]}, and the limit is {law}. For a U-statistic, `exact_variance` still answers.",
        )
    return IrregularError("degenerate", "ψ vanishes at θ₀ for almost all data, so J = 0 and there is no √n term.")
