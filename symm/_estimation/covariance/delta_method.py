"""Functions of the estimates, and their covariance by the delta method."""

from collections.abc import Sequence

import numpy as np
import sympy as sp
from sympy import Expr

from symm._algebra.calculus import compute_derivative
from symm._numerics.numpy_eval import Array, evaluate_array


def linearize_targets(targets: Sequence[Expr], params: Sequence[sp.Symbol], theta: Array) -> tuple[Array, Array]:
    """Return the values of `targets`, which are in branch form, and their Jacobian (targets × parameters) at `theta`.

    If `theta` has a leading axis of replicates, so have both results.
    """
    point = dict(zip(params, theta.T, strict=True))
    exprs = [[target, *(compute_derivative(target, param) for param in params)] for target in targets]
    table = np.array(
        [[np.broadcast_to(evaluate_array(expr, point), theta.shape[:-1]) for expr in row] for row in exprs]
    )
    table = np.moveaxis(table, (0, 1), (-2, -1))
    return table[..., 0], table[..., 1:]


def propagate_covariance(jacobian: Array, covariance: Array) -> Array:
    """Return the covariance of targets with this `jacobian`, from the `covariance` of the parameters."""
    return jacobian @ covariance @ jacobian.mT
