"""Integrals and sums of callables, at the current precision of an mpmath context `mp`."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

from symm._integration.fixed_quadrature import MAX_SUMMAND_COUNT
from symm._numerics.mpmath_eval import Number
from symm.errors import ConvergenceError

EULER_MACLAURIN_OFFSETS = (200, 300)
EULER_MACLAURIN_GUARD_BITS = 20

# Halving the step nearly doubles the correct bits, so two estimates need to agree to only a fraction of the precision.
TRAPEZOID_PRECISION_FRACTION = 0.62
DOUBLE_EXPONENTIAL_PRECISION_FRACTION = 0.7
MAX_TRAPEZOID_LEVEL = 5
MAX_DOUBLE_EXPONENTIAL_LEVEL = 10

# The first double-exponential grid has the nodes t = n/2. These are limits on |n|.
MAX_CENTRAL_INDEX = 4
MIN_TAIL_INDEX = 7
MAX_TAIL_INDEX = 31
MAX_EXTRA_PRECISION_FACTOR = 50

type Function = Callable[[Number], Number]
type Breakpoint = Callable[[], Number]  # evaluated again when a singularity requires a higher precision


class Estimate(NamedTuple):
    value: Number  # the integral or sum of f
    magnitude: Number  # that of |f|, which is the scale of the rounding error


def sum_values(values: Sequence[Number], mp: Any) -> Estimate:
    return Estimate(mp.fsum(values), mp.fsum(values, absolute=True))


def sum_euler_maclaurin(f: Function, lower: Number, upper: Number, mp: Any) -> Estimate:
    """Sum a slowly decaying `f` by the Euler–Maclaurin formula from two starting points, which must agree."""
    if mp.isfinite(lower):
        first, second = (
            mp.fsum(f(lower + i) for i in range(offset)) + mp.sumem(f, [lower + offset, upper])
            for offset in EULER_MACLAURIN_OFFSETS
        )
        if mp.almosteq(first, second, rel_eps=mp.ldexp(1, EULER_MACLAURIN_GUARD_BITS - mp.prec)):
            return Estimate(second, abs(second))
    raise ConvergenceError(f"A sum needs more than {MAX_SUMMAND_COUNT} terms.")


def integrate_trapezoid(f: Function, mp: Any) -> Estimate | None:
    """Integrate a smooth `f` with a standard normal factor over the real line. Return None if `f` is too steep."""
    radius = int(math.sqrt(1.4 * mp.prec)) + 4  # φ(radius) is below 2^-prec
    values = [f(mp.mpf(i)) for i in range(-radius, radius + 1)]
    total, magnitude = sum_values(values, mp)
    if not magnitude or not mp.isfinite(magnitude) or abs(values[0]) + abs(values[-1]) > mp.eps * magnitude:
        return None
    for level in range(1, MAX_TRAPEZOID_LEVEL + 1):
        step = mp.one / 2**level
        midpoint_sum = sum_values([f(i * step) for i in _list_midpoint_indices(radius, radius, level)], mp)
        previous_total = total
        total = total / 2 + step * midpoint_sum.value
        magnitude = magnitude / 2 + step * midpoint_sum.magnitude
        tolerance = mp.ldexp(magnitude, -int(TRAPEZOID_PRECISION_FRACTION * mp.prec))
        if level > 1 and abs(total - previous_total) <= tolerance:
            return Estimate(total, magnitude)
    return None


def integrate_double_exponential(f: Function, breakpoints: Sequence[Breakpoint], mp: Any) -> Estimate:
    """Integrate `f` between the increasing `breakpoints`, of which the first and the last may be infinite."""
    transform = _DoubleExponentialTransform(f, breakpoints, mp)
    integrands = [partial(transform.evaluate_integrand, index) for index in range(len(breakpoints) - 1)]
    central_values = [[g(n / 2) for n in range(-MAX_CENTRAL_INDEX, MAX_CENTRAL_INDEX + 1)] for g in integrands]
    magnitude = mp.fsum((value for values in central_values for value in values), absolute=True) / 2
    total = mp.zero
    for g, values in zip(integrands, central_values, strict=True):
        integral, magnitude = _integrate_subinterval(g, values, magnitude, mp)
        total += integral
    return Estimate(total, magnitude)


class _DoubleExponentialTransform:
    """Maps each subinterval to the real line of t, where the integrand decays double-exponentially."""

    def __init__(self, f: Function, breakpoints: Sequence[Breakpoint], mp: Any) -> None:
        self.f = f
        self.breakpoints = breakpoints
        self.mp = mp
        self.points = [evaluate_breakpoint() for evaluate_breakpoint in breakpoints]
        finite_points = [point for point in self.points if mp.isfinite(point)]
        self.tail_scale = max((finite_points[-1] - finite_points[0]) / 8, mp.one)

    def evaluate_integrand(self, index: int, t: float) -> Number:
        """Return f(x(`t`))·x′(`t`) on the subinterval `index`."""
        mp = self.mp
        odds, log_odds_slope = _compute_odds(mp, mp.prec, t)
        lower, upper = self.points[index], self.points[index + 1]
        if mp.isinf(lower) or mp.isinf(upper):
            is_from_lower = not mp.isinf(lower)
            distance = self.tail_scale * mp.sqrt(odds)
            weight = distance * log_odds_slope / 2
        else:
            is_from_lower = t < 0
            distance = (upper - lower) * min(odds, mp.one) / (1 + odds)
            weight = distance * log_odds_slope * max(odds, mp.one) / (1 + odds)
        value = self._evaluate_near(index, distance) if is_from_lower else self._evaluate_near(index + 1, -distance)
        is_tail_overflow = not mp.isfinite(value) and abs(t) >= MAX_CENTRAL_INDEX / 2
        return mp.zero if is_tail_overflow else value * weight

    def _evaluate_near(self, index: int, offset: Number) -> Number:
        """Return f at `offset` from the breakpoint `index`, at a higher precision if rounding would lose `offset`."""
        mp = self.mp
        point = self.points[index]
        lost_bits = mp.mag(point) - mp.mag(offset) if point else 0
        if lost_bits < mp.prec // 2:
            return self.f(point + offset)
        with mp.extraprec(min(lost_bits, MAX_EXTRA_PRECISION_FACTOR * mp.prec)):
            return self.f(self.breakpoints[index]() + offset)


@lru_cache(maxsize=65536)
def _compute_odds(mp: Any, precision: int, t: float) -> tuple[Number, Number]:
    """Return exp(π sinh `t`) and the derivative of its logarithm. `precision` is part of the cache key."""
    return mp.exp(mp.pi * mp.sinh(t)), mp.pi * mp.cosh(t)


def _integrate_subinterval(g: Function, central_values: list[Number], magnitude: Number, mp: Any) -> Estimate:
    """Integrate `g` over t, and halve the step until the error is negligible relative to the updated `magnitude`."""
    left_values, right_values = (_evaluate_tail(g, direction, magnitude, mp) for direction in (-1, 1))
    left_radius, right_radius = (MAX_CENTRAL_INDEX + len(values) - 1 for values in (left_values, right_values))
    total = mp.fsum(central_values + left_values + right_values) / 2
    for level in range(1, MAX_DOUBLE_EXPONENTIAL_LEVEL + 1):
        indices = _list_midpoint_indices(left_radius, right_radius, level)
        midpoint_sum = sum_values([g(i / 2 ** (level + 1)) for i in indices], mp)
        previous_total = total
        total = total / 2 + midpoint_sum.value / 2 ** (level + 1)
        magnitude = max(magnitude, midpoint_sum.magnitude / 2**level)
        tolerance = mp.ldexp(magnitude, -int(DOUBLE_EXPONENTIAL_PRECISION_FRACTION * mp.prec))
        if not abs(total - previous_total) > tolerance:  # nan also ends the loop
            return Estimate(total, magnitude)
    raise ConvergenceError(
        f"An integral did not converge after {MAX_DOUBLE_EXPONENTIAL_LEVEL} step halvings: "
        "its integrand oscillates or is discontinuous."
    )


def _evaluate_tail(g: Function, direction: int, magnitude: Number, mp: Any) -> list[Number]:
    """Return `g` at the first grid's outer nodes in `direction`, until two consecutive values are negligible."""
    values = []
    for n in range(MAX_CENTRAL_INDEX + 1, MAX_TAIL_INDEX + 1):
        values.append(g(direction * n / 2))
        is_negligible = n >= MIN_TAIL_INDEX and abs(values[-1]) + abs(values[-2]) <= mp.eps * magnitude
        if is_negligible or not mp.isfinite(magnitude):
            return values
    raise ConvergenceError("An integral converges too slowly to be evaluated.")


def _list_midpoint_indices(left_radius: int, right_radius: int, level: int) -> range:
    """Return the indices of the nodes that `level` adds to a grid from −`left_radius` to `right_radius`."""
    return range(1 - left_radius * 2**level, right_radius * 2**level, 2)
