"""`joint`: the limit law of several estimators on one sample."""

from dataclasses import dataclass
from typing import override

import sympy as sp

from symm._api.derivation import Derivation
from symm._asymptotics.joint import derive_joint_asymptotics
from symm._core.context import run_in_context
from symm._report.blocks import Block, Paragraph
from symm._report.document import Document, Printable
from symm._report.formulas import build_formula
from symm.errors import ModelError


@run_in_context
def joint(*derivations: Derivation) -> Joint:
    """Derive the joint normal limit of several estimators that are computed from the same sample.

    Parameters
    ----------
    *derivations : Derivation
        Two or more results of `derive` under the same model.

    Returns
    -------
    Joint
        The stacked limit. The symbol of an implicit θ₀ has the number of its derivation as a suffix.

    Raises
    ------
    ModelError
        If there are fewer than two derivations, their models differ, or one has a symbolic dimension.

    Examples
    --------
    >>> import symm
    >>> mean = symm.derive("(x - theta)^2", "Normal(0, 1)")
    >>> median = symm.derive("abs(x - theta)", "Normal(0, 1)")
    >>> symm.joint(mean, median).variance.tolist()
    [[1, 1], [1, pi/2]]
    """
    if len(derivations) < 2 or not all(isinstance(derivation, Derivation) for derivation in derivations):
        type_names = ", ".join(type(derivation).__name__ for derivation in derivations)
        raise ModelError(f"`derivations` must be two or more results of `derive`, not ({type_names}).")
    estimators = [derivation._asymptotics for derivation in derivations]
    user_symbols: dict[sp.Symbol, sp.Symbol] = {}
    for asymptotics in estimators:
        user_symbols |= asymptotics.problem.user_symbols
    matrices = derive_joint_asymptotics(estimators)._asdict()
    return Joint(**{name: sp.ImmutableMatrix(matrix).xreplace(user_symbols) for name, matrix in matrices.items()})


@dataclass(frozen=True, repr=False)
class Joint(Printable):
    """The joint limit law of several estimators, with their components stacked in order.

    Attributes
    ----------
    theta0 : sympy.ImmutableMatrix
        The column of limits.
    influence : sympy.ImmutableMatrix
        The column of influence functions.
    variance : sympy.ImmutableMatrix
        The asymptotic covariance matrix.
    correlation : sympy.ImmutableMatrix
        The asymptotic correlation matrix.
    """

    theta0: sp.ImmutableMatrix
    influence: sp.ImmutableMatrix
    variance: sp.ImmutableMatrix
    correlation: sp.ImmutableMatrix

    @override
    def _build_document(self) -> Document:
        blocks: list[Block] = [
            Paragraph("Joint limit", ["Together, $√n(θ̂ₙ − θ₀) ⇝ N(0, Ω)$ with"]),
            build_formula("$θ₀$", self.theta0),
            build_formula("$Ω$", self.variance),
        ]
        return Document(blocks)
