"""The information equality V = J of a likelihood."""

from symm._asymptotics.result import Asymptotics
from symm._problem.criteria import Likelihood


def check_information_equality(asymptotics: Asymptotics) -> bool | None:
    """Return whether V = J in every case, or None if the criterion is not a likelihood."""
    is_declared = isinstance(asymptotics.original_problem.criterion, Likelihood)
    if not is_declared and all(case.identification.route != "likelihood" for case in asymptotics.cases):
        return None
    is_equal = all(
        case.facts.is_identically_zero((v - j).xreplace(asymptotics.unknowns))
        for case in asymptotics.cases
        for v_row, j_row in zip(case.V, case.J, strict=True)
        for v, j in zip(v_row, j_row, strict=True)
    )
    # A typed loss that matches the model's likelihood but has V ≠ J is a multiple of that likelihood.
    return is_equal if is_equal or is_declared else None
