"""Documents, and the base class of the results that print as one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import sympy as sp

from symm._report.blocks import Block
from symm._report.renderers.latex import LatexRenderer, wrap_latex_document
from symm._report.renderers.markdown import MarkdownRenderer
from symm._report.renderers.text import TextRenderer


@dataclass
class Document:
    """A short text with formulas, independent of the output format."""

    blocks: list[Block]
    leading_symbols: Sequence[sp.Symbol] = ()  # terms in these symbols come first in a sum

    def render_text(self) -> str:
        return TextRenderer(self.blocks, self.leading_symbols).render_blocks()

    def render_latex(self, names: Mapping[str, str] | None = None) -> str:
        return LatexRenderer(self.blocks, self.leading_symbols, names or {}).render_blocks()

    def render_markdown(self, names: Mapping[str, str] | None = None) -> str:
        return MarkdownRenderer(self.blocks, self.leading_symbols, names or {}).render_blocks()


class Printable:
    """A result that prints as text, is typeset in a notebook, and exports to LaTeX and Markdown."""

    def _build_document(self) -> Document:
        """Return the content to print. Every subclass overrides this method."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return self._build_document().render_text()

    def latex(self, *, names: Mapping[str, str] | None = None, document: bool = False) -> str:
        r"""Typeset the result as LaTeX.

        Parameters
        ----------
        names : mapping, optional
            The name to print for each symbol that is renamed. A name that starts with a backslash is used as LaTeX.
        document : bool, default False
            Whether to return a complete file instead of a fragment.

        Returns
        -------
        str
            LaTeX that needs only amsmath and amssymb. Long formulas are broken to fit an `article`.

        Examples
        --------
        >>> import symm
        >>> print(symm.check("sigma^2/2", "sigma^2/2").latex(names={"sigma": "s"}))
        \begingroup\sloppy
        \smallskip\noindent\textbf{Correct.} It was proved equal to the truth. The claim was read as
        \begin{equation*}
        \frac{s^{2}}{2}
        \end{equation*}
        \par\endgroup
        """
        fragment = self._build_document().render_latex(names)
        return wrap_latex_document(fragment) if document else fragment

    def markdown(self, *, names: Mapping[str, str] | None = None) -> str:
        r"""Typeset the result as Markdown, for notebooks and Quarto.

        Parameters
        ----------
        names : mapping, optional
            The name to print for each symbol that is renamed. A name that starts with a backslash is used as LaTeX.

        Returns
        -------
        str
            Markdown with LaTeX between dollar signs.

        Examples
        --------
        >>> import symm
        >>> print(symm.check("sigma^2/2", "sigma^2/2").markdown())
        **Correct.** It was proved equal to the truth. The claim was read as
        <BLANKLINE>
        $$
        \frac{\sigma^{2}}{2}
        $$
        """
        return self._build_document().render_markdown(names)

    def _repr_markdown_(self) -> str:
        return self.markdown()
