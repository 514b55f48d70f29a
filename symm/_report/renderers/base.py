"""The interface of a renderer."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

from symm._report.blocks import Block, Formula, Paragraph, Part, Table


class Renderer(ABC):
    """A converter of the `blocks` of one document to one output format."""

    _block_separator: ClassVar[str]

    def __init__(self, blocks: Sequence[Block]) -> None:
        self._blocks = blocks

    def render_blocks(self) -> str:
        """Return the whole document. A block that renders as nothing takes no line."""
        return self._block_separator.join(text for block in self._blocks if (text := self._render_block(block)))

    def _render_block(self, block: Block) -> str:
        match block:
            case Paragraph():
                return self._render_paragraph(block)
            case Formula():
                return self._render_formula(block)
            case Table():
                return self._render_table([[self._render_part(cell) for cell in row] for row in block.rows])

    @abstractmethod
    def _render_part(self, part: Part) -> str:
        """Return `part` as it appears in running text or in a cell."""

    @abstractmethod
    def _render_paragraph(self, paragraph: Paragraph) -> str:
        """Return the title of `paragraph`, followed by its text."""

    @abstractmethod
    def _render_formula(self, formula: Formula) -> str:
        """Return `formula` on lines of its own."""

    @abstractmethod
    def _render_table(self, rows: list[list[str]]) -> str:
        """Return a table of the rendered cells in `rows`. Only the first column is aligned left."""
