"""The quantities that one Newton step needs."""

from typing import Any, NamedTuple

from symm._numerics.numpy_eval import Array


class LocalModel(NamedTuple):
    """Means over the rows at one point for each replicate."""

    value: Any  # the mean loss, or None if it was not requested
    gradient: Array  # the mean of ψ
    hessian: Array  # the mean of ∂ψ/∂θ, which is symmetric only for a loss
    noise: Array  # the root mean square of each coordinate of ψ

    def select_replicates(self, selector: Array) -> LocalModel:
        """Return the model of the replicates that `selector` indexes or masks."""
        return LocalModel._make(None if field is None else field[selector] for field in self)
