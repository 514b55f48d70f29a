"""The outcome of a check."""

from dataclasses import dataclass, field
from typing import Any, Literal, override

import sympy as sp

from symm._report.blocks import Block, Formula, Paragraph, Part
from symm._report.document import Document, Printable

type Status = Literal["correct", "incorrect", "undecided"]

_STATUSES_FROM_WORST: tuple[Status, ...] = ("incorrect", "undecided", "correct")


@dataclass(frozen=True, repr=False)
class Verdict(Printable):
    """The outcome of `check`, or of the method `check` of a result. It is truthy only if the claim is correct.

    Attributes
    ----------
    status : {"correct", "incorrect", "undecided"}
        "undecided" means that the claim was neither confirmed nor refuted.
    reading : sympy.Expr, sympy.Matrix or None
        The claim as it was parsed.
    proved : bool
        Whether the claim was proved by algebra, and not only confirmed at sampled points.
    rounded : bool
        Whether the claim holds only to the digits of its decimals.
    point : dict
        For an incorrect claim, values of the symbols at which it differs from the truth.
    remarks, hints : tuple
        The printed explanation and diagnosis, as strings and formulas. `hint` is the diagnosis as one string.
    parts : dict of str to Verdict
        The verdict on each quantity, if several were checked.
    residual : sympy.Expr or None
        For a candidate solution of a variational problem, the residual of the condition that fails.
    constants : dict
        For a candidate solution of a variational problem, the values that its free constants must have.

    Examples
    --------
    >>> import symm
    >>> verdict = symm.check("pi*s^2", "pi*s^2/2")
    >>> bool(verdict), verdict.status
    (False, 'incorrect')
    >>> verdict.hint
    'It is off by a constant factor: it is 2 times the truth.'
    """

    status: Status
    reading: Any = None
    proved: bool = False
    rounded: bool = False
    point: dict[Any, Any] = field(default_factory=dict)
    remarks: tuple[Part, ...] = ()
    hints: tuple[Part, ...] = ()
    parts: dict[str, Verdict] = field(default_factory=dict)
    residual: Any = None
    constants: dict[Any, Any] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return self.status == "correct"

    @property
    def hint(self) -> str:
        """The probable mistake in an incorrect claim, or an empty string if none was recognised."""
        hints = [Document([Paragraph("", self.hints)]).render_text(), *(part.hint for part in self.parts.values())]
        return " ".join(word for hint in hints for word in hint.split())

    @staticmethod
    def combine_parts(parts: dict[str, Verdict]) -> Verdict:
        """Return one verdict with the worst status among `parts`, which maps each quantity to its verdict."""
        verdicts = list(parts.values())
        if len(verdicts) == 1:
            return verdicts[0]
        status = min((verdict.status for verdict in verdicts), key=_STATUSES_FROM_WORST.index)
        return Verdict(
            status,
            proved=all(verdict.proved for verdict in verdicts),
            rounded=status == "correct" and any(verdict.rounded for verdict in verdicts),
            parts=parts,
        )

    def _build_blocks(self, title: str) -> list[Block]:
        explanation = list(self.remarks)
        if self.hints:
            explanation += [" ", *self.hints]
        if isinstance(self.reading, sp.Basic | sp.MatrixBase):
            explanation.append(" The claim was read as")
            formulas = [Formula("", self.reading)]
        else:
            formulas = [Formula(constant, value) for constant, value in self.constants.items()]
        if self.residual is not None:
            formulas.append(Formula("", self.residual))
        return [Paragraph(title, explanation), *formulas]

    @override
    def _build_document(self) -> Document:
        if not self.parts:
            return Document(self._build_blocks(self.status.capitalize()))
        return Document(
            [block for name, part in self.parts.items() for block in part._build_blocks(f"{name}: {part.status}")]
        )
