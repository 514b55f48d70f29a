"""Arbitrary-precision evaluation, in an mpmath context that is private to the thread.

A function class defines its numerics with a static method `precise(mp, *args)`. A node that is not a function of the
values of its arguments, such as an integral, defines `evaluate_mpmath_node(node_values, mp)`.
"""

import math
import threading
from collections.abc import Callable, Mapping
from typing import Any

import mpmath
import sympy as sp
from sympy import Expr
from sympy.core.function import AppliedUndef

from symm._core.branch import Branch, to_branch_form
from symm._core.traversal import list_subexpressions
from symm._numerics.rounding_error import bound_rounding_error
from symm.errors import ConvergenceError

type Number = Any  # an mpf or mpc of the thread's context
type Point = Mapping[Any, Any]

GUARD_BITS = 24
MIN_SIGNIFICANT_BITS = 8  # a value with no more correct bits than this is treated as rounding error
MAX_CANCELLATION_BITS = 1200  # for a closed form, which is cheap to evaluate
MAX_EXPONENT_BITS = 200  # above this, even the binary exponent of an exponential is too slow to compute
ZERO_MAGNITUDE = -1e9  # a finite substitute for the binary logarithm of 0

_THREAD_STATE = threading.local()


class NoNumericValueError(ConvergenceError):
    """Raised when an expression has a symbol or function without a numeric value."""


def get_mp_context() -> Any:
    """Return the mpmath context of the current thread."""
    if not hasattr(_THREAD_STATE, "mp"):
        _THREAD_STATE.mp = mpmath.MPContext()
    return _THREAD_STATE.mp


def _evaluate_exp(mp: Any, u: Number) -> Number:
    if mp.mag(u) > MAX_EXPONENT_BITS and not mp.im(u):
        return mp.inf if mp.re(u) > 0 else mp.zero
    return mp.exp(u)


_MPMATH_FUNCTION_NAMES = frozendict(ceiling="ceil", Ei="ei", Si="si", Ci="ci", conjugate="conj")
_FUNCTION_ADAPTERS: Mapping[str, Callable[..., Number]] = frozendict(
    exp=_evaluate_exp,
    polygamma=lambda mp, n, x: mp.psi(int(n), x),
    uppergamma=lambda mp, a, x: mp.gammainc(a, x),
    lowergamma=lambda mp, a, x: mp.gammainc(a, 0, x),
    LambertW=lambda mp, x, k=0: mp.lambertw(x, int(k)),
    erfcinv=lambda mp, x: mp.erfinv(1 - x),
    Mod=lambda mp, a, b: a % b,
)
_MPMATH_CONSTANT_NAMES = frozendict(
    {
        sp.pi: "pi",
        sp.E: "e",
        sp.EulerGamma: "euler",
        sp.Catalan: "catalan",
        sp.GoldenRatio: "phi",
        sp.I: "j",
        sp.oo: "inf",
        -sp.oo: "ninf",
        sp.nan: "nan",
        sp.zoo: "nan",
    }
)


def evaluate_node(expr: Expr, node_values: dict[Any, Number], mp: Any) -> Number:
    """Return the value of `expr` at the precision of `mp`, or nan at a pole.

    `node_values` holds the values of the symbols, and caches those of the evaluated nodes.
    """
    value = node_values.get(expr)
    if value is None:
        try:
            value = _compute_node_value(expr, node_values, mp)
        except ZeroDivisionError, ValueError, OverflowError, mpmath.libmp.NoConvergence:
            value = mp.nan
        node_values[expr] = value
    return value


def _compute_node_value(expr: Expr, node_values: dict[Any, Number], mp: Any) -> Number:
    if expr.is_Rational:
        return mp.mpf(expr.p) / expr.q if expr.q != 1 else mp.mpf(expr.p)
    if expr.is_Mul or expr.is_Add:
        total = evaluate_node(expr.args[0], node_values, mp)
        for arg in expr.args[1:]:
            operand = evaluate_node(arg, node_values, mp)
            total = total * operand if expr.is_Mul else total + operand
        return total
    if expr.is_Pow:
        base = evaluate_node(expr.base, node_values, mp)
        if expr.exp.is_Integer:
            return base**expr.exp.p
        exponent = evaluate_node(expr.exp, node_values, mp)
        return base**exponent if mp.mag(exponent) < MAX_EXPONENT_BITS else _evaluate_exp(mp, exponent * mp.log(base))
    if isinstance(expr, Branch):
        switch = evaluate_node(expr.args[0], node_values, mp)
        if mp.isnan(switch):
            return switch
        return evaluate_node(expr.args[1 if mp.re(switch) > 0 else 2], node_values, mp)
    if hasattr(expr, "evaluate_mpmath_node"):
        return expr.evaluate_mpmath_node(node_values, mp)
    if hasattr(expr, "number"):  # an `OpaqueNumber`
        return evaluate_node(expr.number, node_values, mp)
    if expr in _MPMATH_CONSTANT_NAMES:
        return +getattr(mp, _MPMATH_CONSTANT_NAMES[expr])  # the unary plus rounds to the current precision
    if expr.is_Float:
        return mp.make_mpf(expr._mpf_)
    if isinstance(expr, sp.hyper):
        upper, lower = ([evaluate_node(param, node_values, mp) for param in row] for row in (expr.ap, expr.bq))
        return mp.hyper(upper, lower, evaluate_node(expr.argument, node_values, mp))
    if (branch_form := to_branch_form(expr)) != expr:
        return evaluate_node(branch_form, node_values, mp)
    if not isinstance(expr, sp.Function) or isinstance(expr, AppliedUndef):
        raise NoNumericValueError(f"{expr} has no numeric value.")
    return apply_function(expr.func, mp, *(evaluate_node(arg, node_values, mp) for arg in expr.args))


def apply_function(function: Any, mp: Any, *args: Number) -> Number:
    """Return the value of the SymPy function class `function` at the numbers `args`."""
    if any(map(mp.isnan, args)):
        return mp.nan
    if hasattr(function, "evaluate_mpmath"):
        return function.evaluate_mpmath(mp, *args)
    name = function.__name__
    if name in _FUNCTION_ADAPTERS:
        return _FUNCTION_ADAPTERS[name](mp, *args)
    implementation = getattr(mp, _MPMATH_FUNCTION_NAMES.get(name, name), None)
    if implementation is None:
        raise NoNumericValueError(f"symm cannot evaluate the function {name}.")
    return implementation(*args)


def evaluate_precisely(
    expr: Expr, point: Point | None = None, digits: int = 15, cancellation_bits: int = 160
) -> Number:
    """Return `expr` at `point` to `digits` digits, or 0 if it is below the rounding error at every precision tried.

    If `expr` needs quadrature or a solver, `cancellation_bits` limits the precision that is added for cancellation.
    """
    mp = get_mp_context()
    target_bits = int(digits * 3.33) + 4
    is_expensive = any(hasattr(node, "evaluate_mpmath_node") for node in list_subexpressions(expr))
    max_precision = 2 * target_bits + (cancellation_bits if is_expensive else MAX_CANCELLATION_BITS)
    precision = target_bits + GUARD_BITS
    while True:
        with mp.workprec(precision):
            node_values = {symbol: _to_mpmath_number(number, mp) for symbol, number in (point or {}).items()}
            value = evaluate_node(expr, node_values, mp)
            is_finite = mp.isfinite(value)
            missing_bits = math.inf
            if is_finite:
                magnitude = float(mp.mag(value)) if value else ZERO_MAGNITUDE
                missing_bits = bound_rounding_error(expr, node_values, mp) - magnitude + target_bits
            if missing_bits <= 0:
                return mp.re(value) if abs(mp.im(value)) <= mp.ldexp(abs(value), -target_bits) else value
        is_significant = missing_bits < target_bits - MIN_SIGNIFICANT_BITS
        if precision >= max_precision:
            return value if is_significant or not is_finite else mp.zero
        # Only a value with significant bits shows how much precision is missing.
        precision = precision + int(missing_bits) + GUARD_BITS if is_significant else 3 * precision
        precision = min(precision, max_precision)


def _to_mpmath_number(number: Any, mp: Any) -> Number:
    return evaluate_node(number, {}, mp) if isinstance(number, Expr) else mp.convert(number)


def evaluate_real(expr: Expr, point: Point | None = None) -> float:
    """Return `expr` at `point` as a float, or nan if it is not real."""
    value = evaluate_precisely(expr, point)
    return math.nan if value.imag else float(value.real)


def evaluate_sign(expr: Expr, point: Point | None = None) -> int | None:
    """Return the sign of `expr` at `point`, or None if it is not real."""
    mp = get_mp_context()
    value = evaluate_precisely(expr, point, digits=3)
    return None if value.imag or mp.isnan(value) else int(mp.sign(value.real))


def to_sympy_float(expr: Expr, precision: int) -> Expr | None:
    """Return `expr` as a SymPy number of `precision` bits, or None if it has no value, as `_eval_evalf` requires."""
    try:
        value = evaluate_precisely(expr, digits=int(precision / 3.32) + 1)
    except NoNumericValueError:
        return None
    return Expr._from_mpmath(value, precision)
