"""Temporary symbols for subexpressions."""

from collections.abc import Iterable
from typing import Any

import sympy as sp
from sympy import Expr


class Placeholders:
    """A new symbol for each of `nodes`, so that algebraic routines treat the nodes as independent variables."""

    def __init__(self, nodes: Iterable[Expr]) -> None:
        self.symbols_by_node = {node: sp.Dummy() for node in nodes}
        self.symbols = tuple(self.symbols_by_node.values())

    def replace_nodes(self, expr: Any) -> Any:
        """Return the expression or matrix `expr` with each node replaced by its symbol."""
        return expr.xreplace(self.symbols_by_node)

    def restore_nodes(self, expr: Any) -> Any:
        """Return the expression or matrix `expr` with each symbol replaced by its node."""
        return expr.xreplace({symbol: node for node, symbol in self.symbols_by_node.items()})
