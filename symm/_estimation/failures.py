"""The error that explains why a fit has failed."""

from collections.abc import Sequence

import numpy as np
import sympy as sp

from symm._estimation.estimators.base import Estimator
from symm._estimation.solvers.solution import Status
from symm._estimation.tables.sample import Sample
from symm._estimation.tables.sample_input import create_row_error
from symm._numerics.numpy_eval import Array
from symm.errors import ConvergenceError, IrregularError, SymmError

MAX_LISTED_PARAMETER_COUNT = 6
PERTURBATION_FACTOR = 1.001


def diagnose_failure(
    status: int, theta: Array, params: Sequence[sp.Symbol], estimator: Estimator, sample: Sample
) -> SymmError:
    """Return the error for a solver that has stopped at `theta` (1 × parameters) with the nonzero `status`."""
    row_index = _find_invalid_row(estimator, sample, theta)
    if row_index is not None:
        variables = [variable for variable, column in sample.columns.items() if column.ndim == 2]
        return create_row_error(sample.columns, variables, row_index, "is not a finite real number there")
    if status == Status.UNIDENTIFIED:
        return IrregularError(
            "no-unique-minimum",
            "The parameters are not identified by these data: some combination of them leaves the criterion unchanged. "
            "Look for collinear or constant columns, or too few rows.",
        )
    listed_values = zip(params[:MAX_LISTED_PARAMETER_COUNT], theta[0], strict=False)
    last_iterate = ", ".join(f"{param} = {value:.4g}" for param, value in listed_values)
    if status == Status.NO_MINIMUM:
        return ConvergenceError(
            f"There is no minimiser or root: the criterion keeps improving as the parameters diverge ({last_iterate}). "
            "In a classification this is separation. Add a penalty, or bound the parameters in `assume`."
        )
    return ConvergenceError(
        f"The fit did not converge; it stopped at {last_iterate}. There may be no solution. Try a `start`, "
        "or bounds in `assume`."
    )


def _find_invalid_row(estimator: Estimator, sample: Sample, theta: Array) -> int | None:
    """Return the first row whose loss is not finite near `theta`, unless that holds for all rows or none."""
    # The solver may have stopped on a pole of a valid row, which a perturbation avoids.
    is_valid = np.isfinite(estimator.compute_losses(sample, theta)[0])
    is_valid |= np.isfinite(estimator.compute_losses(sample, theta * PERTURBATION_FACTOR)[0])
    return int(is_valid.argmin()) if is_valid.any() and not is_valid.all() else None
