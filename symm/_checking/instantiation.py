"""Concrete functions in place of unspecified ones, so that a formula can be evaluated."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import sympy as sp
from sympy import Expr
from sympy.core.function import AppliedUndef

from symm._checking.mixtures import MIXTURE_VARIANT_COUNT, build_law_functions, build_mixture
from symm._core.branch import to_branch_form
from symm._core.traversal import create_internal_symbol, rebuild_node, substitute_symbols
from symm._integration.quadrature import to_quadrature_nodes
from symm._notation.statements import UNSPECIFIED_LAW_NAMES

FUNCTION_ARGUMENT = create_internal_symbol("v")
INSTANTIATION_COUNT = 2  # for a formula with an unspecified function


class Instantiation(NamedTuple):
    """One example of each unspecified function, and the values of the symbols that the examples determine."""

    functions: dict[str, Expr]  # by name, as expressions in `FUNCTION_ARGUMENT`
    symbol_values: dict[sp.Symbol, Expr]
    description: str = ""  # is printed with a counterexample

    def instantiate_formula(self, expr: Expr) -> Expr:
        """Return `expr` with the examples and values substituted, in the form for numeric evaluation."""
        return to_quadrature_nodes(to_branch_form(self._substitute_functions(expr).xreplace(self.symbol_values)))

    def _substitute_functions(self, expr: Any) -> Any:
        if not expr.has(AppliedUndef):
            return expr
        args = [self._substitute_functions(arg) for arg in expr.args]
        if isinstance(expr, AppliedUndef):
            # The example of a function of several variables depends on each of them.
            value = substitute_symbols(self.functions[expr.name], {FUNCTION_ARGUMENT: args[0]})
            return value * sp.Mul(*(1 + arg**2 / 3 for arg in args[1:]))
        node = rebuild_node(expr, args)
        return node.doit(deep=False) if isinstance(expr, sp.Derivative | sp.Subs) else node


def iter_generic_instantiations(exprs: Sequence[Expr]) -> Iterator[Instantiation]:
    """Yield examples of the unspecified functions in `exprs`, or one empty instantiation if there are none.

    F, G and H are distribution functions with the densities f, g and h. Any other function is arbitrary.
    """
    names = sorted({call.name for expr in exprs for call in expr.atoms(AppliedUndef)})
    if not names:
        yield Instantiation({}, {})
        return
    x = FUNCTION_ARGUMENT
    for variant in range(INSTANTIATION_COUNT):
        functions: dict[str, Expr] = {}
        for index, name in enumerate(names):
            law_name = name.removesuffix("inv").upper()
            if law_name in UNSPECIFIED_LAW_NAMES:
                law_offset = 2 * UNSPECIFIED_LAW_NAMES.index(law_name) % MIXTURE_VARIANT_COUNT
                functions |= build_law_functions(law_name, build_mixture(variant + law_offset), x)
            else:
                functions[name] = sp.exp(x / (2 + index + variant)) + sp.cos((1 + variant) * x + index) / 2
        yield Instantiation(functions, {}, "a smooth example of each unspecified function")
