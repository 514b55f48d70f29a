"""Formatted fragments of a formula, with the metrics that parenthesisation and line breaking require."""

from collections.abc import Sequence
from enum import IntEnum, auto
from typing import NamedTuple


class Precedence(IntEnum):
    """The outermost operation of a fragment, from the loosest binding to the tightest."""

    CONDITIONAL = auto()
    SUM = auto()
    PRODUCT = auto()
    POWER = auto()
    ATOM = auto()


class Box(NamedTuple):
    """A formatted fragment. Only LaTeX fragments have a width and a height."""

    text: str
    width: float = 0  # an estimate in points, for a font of 10 pt
    precedence: Precedence = Precedence.ATOM
    is_tall: bool = False  # higher than a line of text, so that delimiters must be scaled


def concatenate_boxes(boxes: Sequence[Box], precedence: Precedence) -> Box:
    """Return `boxes` in a row, as one box of the given `precedence`."""
    return Box(
        "".join(box.text for box in boxes),
        sum(box.width for box in boxes),
        precedence,
        any(box.is_tall for box in boxes),
    )


def join_boxes(boxes: Sequence[Box], separator: Box, precedence: Precedence = Precedence.SUM) -> Box:
    """Return `boxes` in a row, with `separator` between neighbours."""
    return concatenate_boxes([item for box in boxes for item in (separator, box)][1:], precedence)
