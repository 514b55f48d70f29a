"""A number that is defined by equations and evaluates to any precision."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any, Self

import sympy as sp
from sympy import Expr

from symm._numerics.mpmath_eval import Number, evaluate_node, evaluate_precisely, get_mp_context, to_sympy_float
from symm.errors import ConvergenceError

type Vector = Any  # an mpmath column matrix

PRECISION_STEP = 64  # precisions are rounded up to a multiple of this, so that nearby ones share a cached solution
GUARD_BITS = 16
MAX_ITERATION_COUNT = 40
JACOBIAN_REUSE_THRESHOLD = 2.0**-24  # the Jacobian is kept after a relative step of at most this size


class ImplicitRoot(sp.AtomicExpr):
    """The coordinate `index` of the solution of `equations` in `unknowns` that is near `start`."""

    is_number = is_real = is_commutative = is_comparable = True
    guard_bits = GUARD_BITS
    __slots__ = ("equations", "unknowns", "start", "index")

    def __new__(
        cls, equations: tuple[Expr, ...], unknowns: tuple[sp.Symbol, ...], start: tuple[Expr, ...], index: int
    ) -> Self:
        instance = super().__new__(cls)
        instance.equations = equations
        instance.unknowns = unknowns
        instance.start = start
        instance.index = index
        return instance

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.equations, self.unknowns, self.start, self.index

    def _hashable_content(self) -> tuple[Any, ...]:
        return sp.Tuple(*self.equations), sp.Tuple(*self.unknowns), sp.Tuple(*self.start), self.index

    def evaluate_mpmath_node(self, node_values: dict[Any, Number], mp: Any) -> Number:
        solution = _solve_equations(self.equations, self.unknowns, self.start, _round_up_precision(mp.prec))
        return mp.convert(solution[self.index])

    def _eval_evalf(self, prec: int) -> Expr | None:
        return to_sympy_float(self, prec)

    def _format_decimal(self, printer: Any = None) -> str:
        return str(self.evalf(17))

    _sympystr = _numpycode = _pythoncode = _mpmathcode = _lambdacode = _latex = _format_decimal


def _round_up_precision(precision: int) -> int:
    return math.ceil(precision / PRECISION_STEP) * PRECISION_STEP


@lru_cache(maxsize=256)
def _solve_equations(
    equations: tuple[Expr, ...], unknowns: tuple[sp.Symbol, ...], start: tuple[Expr, ...], precision: int
) -> list[Number]:
    """Return the solution to `precision` bits, by Newton's method from the solution at half that precision."""
    mp = get_mp_context()
    needs_quadrature = any(equation.has(sp.Integral, sp.Sum) for equation in equations)

    def compute_residual(x: Vector) -> Vector:
        point = dict(zip(unknowns, x, strict=True))
        if needs_quadrature:
            return mp.matrix([evaluate_node(equation, dict(point), mp) for equation in equations])
        return mp.matrix([evaluate_precisely(equation, point, mp.dps) for equation in equations])

    with mp.workprec(precision + GUARD_BITS):
        if precision > PRECISION_STEP:
            initial_values = _solve_equations(equations, unknowns, start, _round_up_precision(precision // 2))
            tolerance = mp.ldexp(1, -precision * 4 // 5)  # the error after a step is far smaller than the step
        else:
            initial_values = [evaluate_node(coordinate, {}, mp) for coordinate in start]
            tolerance = mp.ldexp(1, 4 - precision)
        solution = _run_newton(compute_residual, mp.matrix(initial_values), precision, tolerance, mp)
    if solution is None:
        raise ConvergenceError(
            f"The equation for θ₀ could not be solved to a precision of {precision} bits: "
            f"Newton's method did not converge from {', '.join(map(str, start))}."
        )
    return list(solution)


def _run_newton(
    compute_residual: Callable[[Vector], Vector], x: Vector, precision: int, tolerance: Number, mp: Any
) -> Vector | None:
    """Iterate from `x` until the relative step is at most `tolerance`. Return None if that does not happen."""
    jacobian = None
    for _ in range(MAX_ITERATION_COUNT):
        residual = compute_residual(x)
        scales = [abs(coordinate) or mp.one for coordinate in x]
        if jacobian is None:
            jacobian = mp.matrix(len(x))
            for j, scale in enumerate(scales):
                h = mp.ldexp(scale, -precision * 3 // 4)
                jacobian[:, j] = (compute_residual(x + h * mp.eye(len(x))[:, j]) - residual) / h
        try:
            step = mp.lu_solve(jacobian, residual)
        except ZeroDivisionError:
            return None
        x = _apply_step(compute_residual, x, step, mp)
        relative_step = max(abs(delta) / scale for delta, scale in zip(step, scales, strict=True))
        if relative_step <= tolerance:
            return x
        if relative_step > JACOBIAN_REUSE_THRESHOLD:
            jacobian = None
    return None


def _apply_step(compute_residual: Callable[[Vector], Vector], x: Vector, step: Vector, mp: Any) -> Vector:
    """Return `x - step`. If that leaves the real domain, step on a logarithmic scale, which preserves the signs."""
    next_x = x - step
    may_change_sign = any(abs(delta) > abs(coordinate) > 0 for delta, coordinate in zip(step, x, strict=True))
    if may_change_sign and not all(mp.isfinite(entry) and not mp.im(entry) for entry in compute_residual(next_x)):
        return mp.matrix([coordinate * mp.exp(-delta / coordinate) for delta, coordinate in zip(step, x, strict=True)])
    return next_x
