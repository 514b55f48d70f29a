"""Jet coordinates: one symbol for each of f, f′, f″, …, so that an integrand is an ordinary function of them."""

from typing import NamedTuple

import sympy as sp
from sympy import Expr, S
from sympy.core.function import AppliedUndef, UndefinedFunction

from symm._algebra.calculus import compute_derivative
from symm._core.traversal import create_internal_symbol, find_nodes, get_free_symbols
from symm.errors import ModelError

MAX_DERIVATIVE_ORDER = 4  # in an integrand; the Euler–Lagrange equation has up to twice this order
JETS = tuple(create_internal_symbol("jet", order) for order in range(2 * MAX_DERIVATIVE_ORDER + 2))

# The nodes by which SymPy represents an undefined function or one of its derivatives at a point.
UNDEFINED_CALL_TYPES = (AppliedUndef, sp.Derivative, sp.Subs)


class DerivativeCall(NamedTuple):
    """The derivative of some `order` at `point`. The order 0 is the function itself."""

    point: Expr
    order: int


def find_highest_order(expr: Expr) -> int:
    """Return the order of the highest jet in `expr`, or 0 if it has none."""
    return max((order for order, jet in enumerate(JETS) if jet in get_free_symbols(expr)), default=0)


def list_derivatives(function: Expr, x: sp.Symbol, max_order: int) -> list[Expr]:
    """Return the values of the jets for f = `function`: its derivatives in `x` from the order 0 to `max_order`."""
    derivatives = [function]
    for _ in range(max_order):
        derivatives.append(compute_derivative(derivatives[-1], x))
    return derivatives


def match_derivative_call(node: Expr, f: UndefinedFunction) -> DerivativeCall | None:
    """Return the point and order if `node` is a derivative of `f`. The point is nan if `f` has several arguments."""
    if isinstance(node, sp.Subs):
        if (inner_call := match_derivative_call(node.expr, f)) is None:
            return None
        substitution = dict(zip(node.variables, node.point, strict=True))
        return inner_call._replace(point=inner_call.point.xreplace(substitution))
    order = 0
    if isinstance(node, sp.Derivative):
        order = int(node.derivative_count)
        node = node.expr
    if node.func != f:
        return None
    return DerivativeCall(node.args[0] if len(node.args) == 1 else S.NaN, order)


def to_jet_form(integrand: Expr, f: UndefinedFunction, x: sp.Symbol) -> Expr:
    """Return `integrand` with a jet in place of `f(x)` and of each of its derivatives."""
    integrand = integrand.replace(lambda node: isinstance(node, sp.Derivative), lambda node: node.doit())
    nodes = find_nodes(integrand, UNDEFINED_CALL_TYPES)
    calls = {node: call for node in nodes if (call := match_derivative_call(node, f))}
    has_nested_call = any(node.has(f) for node in find_nodes(integrand, (sp.Integral, sp.Sum)))
    has_unsupported_call = any(call.point != x or call.order > MAX_DERIVATIVE_ORDER for call in calls.values())
    if not calls or has_nested_call or has_unsupported_call:
        raise ModelError(
            f"`integrand` must be a function of {f}({x}) and its derivatives at {x}, up to the order "
            f"{MAX_DERIVATIVE_ORDER}, without the integral sign, not {integrand}. "
            "Name another function or variable with `unknown` and `over`."
        )
    return integrand.xreplace({node: JETS[call.order] for node, call in calls.items()})
