"""The blocks that a document consists of.

A `str` is symm's own prose, which marks its mathematics with $…$ and writes it in Unicode. Anything that comes from a
user is a SymPy object or `Verbatim`, and is escaped.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

type Part = Any  # prose, `Verbatim`, a float or a SymPy object


class Verbatim(NamedTuple):
    """Text in which no character is markup."""

    text: str


class Paragraph(NamedTuple):
    """Running text, after a `title` that may be empty."""

    title: str
    parts: Sequence[Part]


class Formula(NamedTuple):
    """A displayed relation. If `left` is empty, only `value` is shown."""

    left: Part
    value: Any
    approximation: Any = None  # the numeric value, which follows after ≈
    sign: str = "="


class Table(NamedTuple):
    """A table whose first row is the header."""

    rows: Sequence[Sequence[Part]]


type Block = Paragraph | Formula | Table


def list_parts(block: Block) -> Sequence[Part]:
    """Return all the content of `block`."""
    match block:
        case Paragraph():
            return block.parts
        case Formula():
            return [block.left, block.value, block.approximation]
        case Table():
            return [cell for row in block.rows for cell in row]


def join_phrases(phrases: Iterable[Iterable[Part]], separator: str) -> list[Part]:
    """Return the parts of all `phrases`, with `separator` between consecutive phrases."""
    return [part for phrase in phrases for part in (separator, *phrase)][1:]


def join_with_commas(items: Iterable[Part]) -> list[Part]:
    return join_phrases(([item] for item in items), ", ")


def remove_math_delimiters(prose: str) -> str:
    return prose.replace("$", "")
