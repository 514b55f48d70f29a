"""`parse`, which shows how a text is read."""

from typing import Any

from symm._notation.names import Scope
from symm._notation.reader import Reader


def parse(text: str) -> Any:
    r"""Convert a formula in symm's notation to SymPy, without executing it.

    Parameters
    ----------
    text : str
        A formula, condition or matrix, in any mixture of Python, Unicode and LaTeX. The letters f, g, h and y, and
        their capitals, may be called as unspecified functions.

    Returns
    -------
    sympy.Expr, sympy.ImmutableMatrix, condition or tuple of conditions
        The value, with exact numbers and with symbols that have no SymPy assumptions.

    Raises
    ------
    NotationError
        If `text` cannot be parsed, is ambiguous, or exceeds a size limit.

    Examples
    --------
    >>> import symm
    >>> symm.parse("2k|x| - k²")
    -k**2 + 2*k*Abs(x)
    >>> symm.parse(r"\frac{\pi \sigma^2}{2}")
    pi*sigma**2/2
    """
    return Reader(Scope(allows_undeclared_functions=True)).read_value(text)
