"""The exceptions with which symm refuses a request."""

from typing import Literal

type Reason = Literal[
    "infinite-variance",
    "no-unique-minimum",
    "singular-curvature",
    "discontinuous-loss",
    "support-depends-on-parameter",
    "boundary",
    "atom-at-kink",
    "degenerate",
]


class SymmError(Exception):
    """The base class of all refusals. The message names the cause and, if there is one, the remedy."""


class NotationError(SymmError):
    """Raised for text that cannot be parsed, or that is ambiguous."""


class ModelError(SymmError):
    """Raised for a law, loss, parameter or assumption that does not define a problem, or exceeds a size limit."""


class DataError(SymmError):
    """Raised for data that cannot be fitted."""


class ConvergenceError(SymmError):
    """Raised when a numeric method does not converge."""


class IrregularError(SymmError):
    """Raised for a problem to which the √n theory does not apply.

    Attributes
    ----------
    reason : str
        The kind of irregularity, such as "infinite-variance".
    message : str
        The quantity at fault, and the limit to expect if that is known.

    Examples
    --------
    >>> import symm
    >>> try:
    ...     symm.derive("(x - theta)^2", "Cauchy(0, 1)")
    ... except symm.IrregularError as error:
    ...     print(error.reason)
    infinite-variance
    """

    def __init__(self, reason: Reason, message: str) -> None:
        super().__init__(reason, message)
        self.reason = reason
        self.message = message

    def __str__(self) -> str:
        return f"{self.reason}: {self.message}"
