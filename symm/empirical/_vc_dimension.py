"""`vc_dimension`: an upper bound from a theorem, and a lower bound from a shattered set."""

from dataclasses import dataclass
from typing import Any, override

import sympy as sp
from sympy import Expr

from symm._core.context import run_in_context
from symm._notation.reader import Reader
from symm._report.blocks import Block, Paragraph, Table
from symm._report.document import Document, Printable
from symm.empirical._indexed_class import read_indexed_class
from symm.empirical._shattering import find_shattered_points

MAX_WITNESS_SIZE = 8


@run_in_context
def vc_dimension(member: Any, params: Any, *, assume: Any = ()) -> Dimension:
    """Bound the VC dimension of a class of sets, or of the subgraphs of a class of functions.

    Parameters
    ----------
    member : str, condition or sympy.Expr
        A set or function of the class. Every symbol that is not in `params` is a coordinate.
    params : str or sequence
        The parameters that index the class.
    assume : str, condition or sequence of these, optional
        The range of the parameters and of the coordinates.

    Returns
    -------
    Dimension
        Both bounds, with the argument for the upper one and a shattered set for the lower one.

    Raises
    ------
    ModelError
        If `member` has no coordinate or lacks a parameter, or `assume` relates a parameter to a coordinate.

    Examples
    --------
    >>> import symm
    >>> half_planes = symm.empirical.vc_dimension("a*x + b*y > c", ["a", "b", "c"])
    >>> half_planes.dimension, half_planes.index
    (3, 4)
    """
    indexed_class = read_indexed_class(member, params, assume, Reader())
    indexed_class.check_variables()
    upper, argument = indexed_class.bound_dimension() or (None, None)
    points = find_shattered_points(indexed_class, min(upper or MAX_WITNESS_SIZE, MAX_WITNESS_SIZE))
    witness = {x.name: [point[x] for point in points] for x in indexed_class.to_set_class().variables}
    return Dimension(len(points), upper, argument, witness)


@dataclass(frozen=True, repr=False)
class Dimension(Printable):
    """Bounds on the size of the largest set that a class shatters.

    Attributes
    ----------
    lower : int
        The number of points in `witness`.
    upper : int or None
        An upper bound, or None if none was computed.
    argument : str or None
        The reason why the class is VC, or None if that was not proved.
    witness : dict
        The coordinates of a shattered set, by variable name.
    """

    lower: int
    upper: int | None
    argument: str | None
    witness: dict[str, list[Expr]]

    @property
    def is_vc(self) -> bool | None:
        """True if the class was proved to be VC, and otherwise None."""
        return True if self.argument else None

    @property
    def dimension(self) -> int | None:
        """The size of the largest shattered set, or None if the bounds differ."""
        return self.lower if self.lower == self.upper else None

    @property
    def index(self) -> int | None:
        """The smallest size at which no set is shattered, which van de Geer calls the dimension."""
        return None if self.dimension is None else self.dimension + 1

    def _format_bounds(self, offset: int) -> str:
        lower = self.lower + offset
        if self.upper is None:
            return f"at least {lower}"
        upper = self.upper + offset
        return str(lower) if lower == upper else f"between {lower} and {upper}"

    @override
    def _build_document(self) -> Document:
        bounds_text = (
            f"The size of the largest shattered set is {self._format_bounds(offset=0)}. The smallest $n$ that is not "
            f"shattered, which is van de Geer's dimension, is {self._format_bounds(offset=1)}."
        )
        argument_text = f"From above: {self.argument}." if self.argument else "The class was not shown to be VC."
        blocks: list[Block] = [Paragraph("VC dimension", [bounds_text]), Paragraph("", [argument_text])]
        if self.lower:
            header = ["", *map(str, range(1, self.lower + 1))]
            rows = [[sp.Symbol(name), *map(float, coordinates)] for name, coordinates in self.witness.items()]
            blocks += [Paragraph("", ["These points are shattered:"]), Table([header, *rows])]
        return Document(blocks)
