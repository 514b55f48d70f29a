"""SymPy's general integrator, as the fallback for the integrals that no rule matches."""

import pickle
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from io import BytesIO

import sympy as sp
from sympy import Expr
from sympy.core.function import AppliedUndef

from symm._algebra.facts import Facts
from symm._algebra.normal_form import is_undefined
from symm._core.branch import Branch, select_branches, to_branch_form
from symm._core.context import get_context, yield_to_other_threads
from symm._core.traversal import count_operations, find_nodes, get_free_symbols, sort_symbols
from symm._integration import sympy_worker
from symm._integration.quadrature import Quadrature, Series
from symm._numerics.mpmath_eval import evaluate_precisely
from symm._numerics.special_functions import SpecialFunction, phi
from symm.errors import SymmError

OPERATION_COUNT_LIMIT = 200  # a longer closed form is less useful than the integral
VERIFICATION_POINT_COUNT = 4
VERIFICATION_DIGITS = 12
VERIFICATION_TOLERANCE = 1e-11

_UNSUPPORTED_NODES = (
    sp.Integral,
    sp.Sum,
    sp.meijerg,
    sp.exp_polar,
    sp.polar_lift,
    sp.periodic_argument,
    sp.arg,
    sp.I,
    sp.RootSum,
)
_SYMPY_CLASSES = frozendict({Quadrature: sp.Integral, Series: sp.Sum})
_ASSUMPTIONS_BY_SIGN = frozendict({1: "positive", -1: "negative"})


def integrate_with_sympy(exprs: Sequence[Expr], facts: Facts) -> dict[Expr, Expr]:
    """Return verified closed forms for the integrals and sums in `exprs`, within the context's remaining effort."""
    context = get_context()
    nodes = list(dict.fromkeys(node for expr in exprs for node in find_nodes(expr, (Quadrature, Series))))
    if not nodes or context.remaining_effort <= 0 or any(map(_is_intractable, nodes)):
        return {}
    worker_symbols = _create_worker_symbols(nodes, facts)
    original_symbols = {worker_symbol: symbol for symbol, worker_symbol in worker_symbols.items()}
    integrals = [_to_sympy_classes(node).xreplace(worker_symbols) for node in nodes]

    start_time = time.monotonic()
    results = _run_worker(integrals, context.remaining_effort)
    context.remaining_effort -= time.monotonic() - start_time

    closed_forms = {}
    for node, result in zip(nodes, results, strict=False):
        with suppress(SymmError):
            closed_form = select_branches(to_branch_form(result.xreplace(original_symbols)), facts.prove_sign)
            if _is_usable(closed_form) and _verify_result(closed_form, node, facts):
                closed_forms[node] = closed_form
    return closed_forms


def _is_intractable(node: Expr) -> bool:
    """Return whether `node` has a branch, an unspecified law, or a Gaussian over a sum of exponentials."""
    denominators = (power.base for power in find_nodes(node, sp.Pow) if power.exp.is_negative)
    is_logistic = node.has(sp.tanh, sp.cosh) or any(base.has(sp.exp) for base in denominators)
    return bool(find_nodes(node, (Branch, AppliedUndef))) or (is_logistic and node.has(phi))


def _create_worker_symbols(nodes: Sequence[Expr], facts: Facts) -> dict[sp.Symbol, sp.Symbol]:
    """Map each symbol of `nodes` to one that has its proved sign as a SymPy assumption."""
    worker_symbols = {}
    for index, symbol in enumerate(sort_symbols(sp.Tuple(*nodes).atoms(sp.Symbol))):
        assumption = _ASSUMPTIONS_BY_SIGN.get(facts.prove_sign(symbol) or 0, "real")
        worker_symbols[symbol] = sp.Symbol(f"s{index}", **{assumption: True})
    return worker_symbols


def _to_sympy_classes(expr: Expr) -> Expr:
    """Return `expr` in SymPy's own classes, so that the worker can unpickle it without importing symm."""
    if not expr.args:
        return expr
    constructor = expr.to_sympy_form if isinstance(expr, SpecialFunction) else _SYMPY_CLASSES.get(type(expr), expr.func)
    return constructor(*map(_to_sympy_classes, expr.args))


def _run_worker(integrals: Sequence[Expr], timeout: float) -> list[Expr]:
    """Return SymPy's unverified results for as many of `integrals` as it solves in `timeout` seconds."""
    command = [sys.executable, "-P", sympy_worker.__file__]
    request = pickle.dumps(list(integrals))
    try:
        with yield_to_other_threads():
            output = subprocess.run(command, input=request, capture_output=True, timeout=timeout).stdout
    except subprocess.TimeoutExpired as error:
        output = error.stdout or b""
    stream = BytesIO(output)
    results = []
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            results.append(pickle.load(stream))
    return results


def _is_usable(closed_form: Expr) -> bool:
    if closed_form.has(*_UNSUPPORTED_NODES) or is_undefined(closed_form):
        return False
    return count_operations(closed_form) < OPERATION_COUNT_LIMIT


def _verify_result(closed_form: Expr, node: Expr, facts: Facts) -> bool:
    """Return whether `closed_form` agrees with the adaptive quadrature of `node` at all sampled points."""
    symbols = get_free_symbols(node)
    points = facts.sample_points(symbols, VERIFICATION_POINT_COUNT if symbols else 1)

    def is_close_at(point: dict[sp.Symbol, float]) -> bool:
        expected, actual = (evaluate_precisely(expr, point, VERIFICATION_DIGITS) for expr in (node, closed_form))
        return bool(abs(expected - actual) <= VERIFICATION_TOLERANCE * abs(expected))

    return bool(points) and all(map(is_close_at, points))
