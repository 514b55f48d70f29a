"""The joint normal limit of several estimators on one sample."""

from collections.abc import Sequence
from typing import NamedTuple

import sympy as sp

from symm._algebra.facts import Facts, substitute_facts
from symm._algebra.simplify import simplify_if_shorter
from symm._asymptotics.result import Asymptotics
from symm._asymptotics.vector_regression import VectorRegression
from symm._core.branch import to_branch_form
from symm._integration.expectation import compute_expectation
from symm.errors import ModelError


class JointAsymptotics(NamedTuple):
    """The quantities of the stacked estimator, in internal symbols."""

    theta0: sp.Matrix
    influence: sp.Matrix
    variance: sp.Matrix
    correlation: sp.Matrix


def derive_joint_asymptotics(estimators: Sequence[Asymptotics]) -> JointAsymptotics:
    """Stack `estimators`. The covariances between them are those of their influence functions."""
    _check_common_model(estimators)
    first = estimators[0]
    facts = first.facts
    theta0_blocks, influence_blocks, variance_blocks = [], [], []
    for number, asymptotics in enumerate(estimators, 1):
        # Different estimators use the same symbols for an implicit θ₀, so each gets its number as a suffix.
        unknowns = asymptotics.unknowns | {u: sp.Symbol(f"{u}_{number}") for u in asymptotics.symbolic_unknowns}
        facts = facts.with_facts(*substitute_facts(asymptotics.facts.facts, unknowns))
        theta0_blocks.append(sp.Matrix([asymptotics.theta0]).xreplace(unknowns))
        influence_blocks.append(sp.Matrix([asymptotics.influence]).xreplace(unknowns))
        variance_blocks.append(sp.Matrix([asymptotics.variance]).xreplace(unknowns))

    influence = sp.Matrix.vstack(*influence_blocks)
    variance = sp.diag(*variance_blocks)
    block_indices = [index for index, block in enumerate(theta0_blocks) for _ in block]
    for i, block_index in enumerate(block_indices):
        for j in range(block_indices.index(block_index)):  # the components of the preceding estimators
            product = to_branch_form(influence[i]) * to_branch_form(influence[j])
            covariance = compute_expectation(product, first.problem.observation, facts)
            variance[i, j] = variance[j, i] = first.finalize_symbols(covariance)
    return JointAsymptotics(sp.Matrix.vstack(*theta0_blocks), influence, variance, _to_correlation(variance, facts))


def _check_common_model(estimators: Sequence[Asymptotics]) -> None:
    """Raise `ModelError` unless all `estimators` have the same model, in a numeric dimension."""
    first = estimators[0]
    for number, asymptotics in enumerate(estimators, 1):
        if isinstance(asymptotics, VectorRegression):
            raise ModelError(
                f"Derivation {number} has a symbolic dimension, but a joint limit requires a numeric one. "
                "Change its model with .under(...)."
            )
        has_same_law = asymptotics.problem.observation.statements == first.problem.observation.statements
        if not has_same_law or asymptotics.fixed_moments != first.fixed_moments:
            raise ModelError(
                f"Derivations 1 and {number} have different models, but a joint limit requires one model. "
                "Change it with .under(...)."
            )


def _to_correlation(variance: sp.Matrix, facts: Facts) -> sp.Matrix:
    return sp.Matrix(
        *variance.shape,
        lambda i, j: simplify_if_shorter(variance[i, j] / sp.sqrt(variance[i, i] * variance[j, j]), facts),
    )
