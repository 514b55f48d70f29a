"""Large numbers that SymPy must not expand."""

from typing import Any, Self

import sympy as sp
from sympy import Expr
from sympy.printing.precedence import PRECEDENCE


class OpaqueNumber(sp.AtomicExpr):
    """A large positive number that acts as a symbol, so that SymPy does not compute its factorial or its powers."""

    is_number = is_positive = is_commutative = is_comparable = True
    __slots__ = ("number",)

    def __new__(cls, number: Expr) -> Self:
        instance = super().__new__(cls)
        instance.number = number
        return instance

    def __getnewargs__(self) -> tuple[Expr]:
        return (self.number,)

    def _hashable_content(self) -> tuple[Expr]:
        return (self.number,)

    def _eval_is_integer(self) -> bool:
        return bool(self.number.is_integer)

    def _eval_evalf(self, prec: int) -> Expr:
        return self.number._eval_evalf(prec)

    def _format_number(self, printer: Any) -> str:
        return str(printer.parenthesize(self.number, PRECEDENCE["Mul"]))

    _sympystr = _numpycode = _pythoncode = _mpmathcode = _lambdacode = _latex = _format_number


def unwrap_opaque_numbers(expr: Any) -> Any:
    """Replace each `OpaqueNumber` in `expr` with its number, except where SymPy would then expand it."""
    if not expr.has(OpaqueNumber):
        return expr
    protected_nodes = expr.atoms(sp.gamma, sp.loggamma, sp.polygamma, sp.Integral, sp.Sum)
    protected_nodes |= {power for power in expr.atoms(sp.Pow) if power.exp.has(OpaqueNumber)}
    numbers = {node: node.number for node in expr.atoms(OpaqueNumber)}
    return expr.xreplace({node: node for node in protected_nodes} | numbers)  # `xreplace` does not enter a match
