"""The record of why a decision holds."""

from dataclasses import dataclass
from enum import Enum, auto

from sympy import Expr


class EvidenceKind(Enum):
    """The kind of support for a decision, from the strongest to the weakest."""

    PROVED = auto()
    VERIFIED = auto()  # numerically, with a value for every constant
    SAMPLED = auto()  # at some values of the symbolic constants; this is not a proof
    ASSUMED = auto()


@dataclass(frozen=True)
class Evidence:
    """The kind of support for one decision, and the argument for it in words."""

    kind: EvidenceKind
    argument: str
    positive_expr: Expr | None = None  # if set, the decision holds where this expression is positive

    @property
    def is_numeric(self) -> bool:
        return self.kind in (EvidenceKind.VERIFIED, EvidenceKind.SAMPLED)
