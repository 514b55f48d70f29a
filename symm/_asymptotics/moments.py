"""J, the matrix of the second moments of ψ at θ₀."""

from collections.abc import Sequence

from sympy import Expr, S

from symm._core.matrices import Rows
from symm._integration.engine import ExpectationEngine
from symm._integration.interval import DivergentIntegral
from symm.errors import IrregularError


def compute_second_moments(scores: Sequence[Expr], engine: ExpectationEngine, needs_value: bool = True) -> Rows:
    """Return the mean of each product of two `scores`. Unless `needs_value`, only check that they are finite."""
    rows: Rows = [[S.Zero] * len(scores) for _ in scores]
    try:
        for i in range(len(scores)):
            for j in range(i + 1):
                rows[i][j] = rows[j][i] = engine.compute_mean(scores[i] * scores[j], needs_value)
    except DivergentIntegral as divergence:
        position = "in the tails" if divergence.endpoint.is_infinite else "near a pole"
        raise IrregularError(
            "infinite-variance",
            f"J = Eψ² is infinite: ψ is too large {position} for this law. The estimator converges more slowly "
            "than 1/√n, typically to a stable law. A loss with a bounded ψ avoids this.",
        ) from None
    return rows
