"""SymPy nodes for integrals and sums without a closed form, which evaluate to any precision."""

import math
from abc import abstractmethod
from functools import lru_cache, partial
from typing import Any, ClassVar, NamedTuple, override

import sympy as sp
from sympy import Expr, S

from symm._core.branch import Branch, find_switches, to_branch_form
from symm._core.traversal import get_free_symbols, list_subexpressions, rebuild_node, sort_symbols
from symm._integration.adaptive_quadrature import (
    Breakpoint,
    Estimate,
    integrate_double_exponential,
    integrate_trapezoid,
    sum_euler_maclaurin,
    sum_values,
)
from symm._integration.fixed_quadrature import (
    Point,
    compute_partition,
    estimate_integral,
    estimate_sum,
    find_sign_changes,
    find_split_points,
    find_summation_range,
    find_unsolved_switches,
)
from symm._numerics.mpmath_eval import Number, evaluate_node, to_sympy_float
from symm._numerics.numpy_eval import QUADRATURE_STEP, Array
from symm._numerics.special_functions import phi

MAX_CANCELED_BITS = 8  # if cancellation loses more, the node is evaluated again at a higher precision
MIN_SIGNIFICANT_BITS = 12  # a value with fewer is rounding error, and is returned as 0
INNER_QUADRATURE_STEP = 1 / 8  # for nested integrals, when they only serve to locate a root or the mass
ROOT_BRACKET_WIDTH = 1e-11  # relative to the floating-point estimate of the root

type Bindings = tuple[tuple[sp.Symbol, Number], ...]  # a hashable value for each free symbol


class Operands(NamedTuple):
    """The operands of a one-dimensional integral or sum."""

    expr: Expr
    z: sp.Symbol
    lower: Expr
    upper: Expr


class NumericNode:
    """A mixin for `sympy.Integral` and `sympy.Sum` that implements the protocols of symm's numeric evaluators."""

    guard_bits: ClassVar[int] = MAX_CANCELED_BITS
    function: Expr
    limits: Any
    func: Any

    @property
    def operands(self) -> Operands:
        """The operands of the outermost integral or sum, in branch form."""
        *inner_limits, (z, lower, upper) = self.limits
        if inner_limits:
            expr = self.func(self.function, *inner_limits)
        else:
            expr = _extract_common_factors(to_branch_form(self.function))
        return Operands(expr, z, to_branch_form(lower), to_branch_form(upper))

    @staticmethod
    @abstractmethod
    def apply_fixed_rule(operands: Operands, point: Point) -> tuple[Array, Array]:
        """Return the floating-point value for `operands` at `point`, and that for the absolute value of `expr`."""

    @staticmethod
    @abstractmethod
    def apply_adaptive_rule(integrand: _BoundIntegrand) -> Estimate:
        """Return the value for `integrand` at the precision of its context."""

    def evaluate_numpy_node(self, point: Point) -> Array:
        """Return the floating-point value at `point`."""
        value, _ = self.apply_fixed_rule(self.operands, point)
        return value

    def evaluate_mpmath_node(self, values: dict[Any, Number], mp: Any) -> Number:
        """Return the value at the precision of the context `mp`, with `values` for the free symbols."""
        bindings = tuple((symbol, evaluate_node(symbol, values, mp)) for symbol in sort_symbols(get_free_symbols(self)))
        value, magnitude = _estimate_node(self, bindings, mp, mp.prec)
        canceled_bits = mp.mag(magnitude) - mp.mag(value) if value and mp.isfinite(magnitude) else 0
        if canceled_bits > mp.prec - MIN_SIGNIFICANT_BITS:
            return mp.zero
        # The error of a nested node is relative to the magnitude of the outer one, so its cancellation is harmless.
        is_nested = values.get(QUADRATURE_STEP)
        if canceled_bits <= MAX_CANCELED_BITS or is_nested:
            return value
        with mp.extraprec(canceled_bits):
            return _estimate_node(self, bindings, mp, mp.prec).value

    def _eval_evalf(self, prec: int) -> Expr | None:
        return None if get_free_symbols(self) else to_sympy_float(self, prec)


class Quadrature(NumericNode, sp.Integral):
    """A definite integral that is split at its kinks and around its mass before it is evaluated."""

    @staticmethod
    @override
    def apply_fixed_rule(operands: Operands, point: Point) -> tuple[Array, Array]:
        return estimate_integral(*operands, point)

    @staticmethod
    @override
    def apply_adaptive_rule(integrand: _BoundIntegrand) -> Estimate:
        expr, z, lower, upper = integrand.operands
        a, b = integrand.limits
        mp = integrand.mp
        if a > b:
            return _estimate_node(Quadrature(-expr, (z, upper, lower)), integrand.bindings, mp, mp.prec)
        if not a < b:  # the limits are equal, or one is nan
            return Estimate(a - b, mp.zero)
        has_normal_weight = mp.isinf(a) and mp.isinf(b) and phi(z) in sp.Mul.make_args(expr)
        if has_normal_weight and not find_switches(expr, [z]) and (estimate := integrate_trapezoid(integrand, mp)):
            return estimate
        return integrate_double_exponential(integrand, integrand.find_breakpoints(), mp)


class Series(NumericNode, sp.Sum):
    """A sum that is evaluated over the range where its terms are significant."""

    @staticmethod
    @override
    def apply_fixed_rule(operands: Operands, point: Point) -> tuple[Array, Array]:
        return estimate_sum(*operands, point)

    @staticmethod
    @override
    def apply_adaptive_rule(integrand: _BoundIntegrand) -> Estimate:
        expr, z, _, _ = integrand.operands
        a, b = integrand.limits
        mp = integrand.mp
        indices = find_summation_range(expr, z, float(a), float(b), integrand.float_point, mp.prec)
        if indices is None:
            return sum_euler_maclaurin(integrand, a, b, mp)
        return sum_values([integrand(mp.mpf(index)) for index in indices], mp)


class _BoundIntegrand:
    """The integrand or summand of a node as a callable of z, with its constant subexpressions evaluated once."""

    def __init__(self, operands: Operands, bindings: Bindings, mp: Any) -> None:
        self.operands = operands
        self.bindings = bindings
        self.mp = mp
        self.float_point = {symbol: float(mp.re(value)) for symbol, value in bindings}
        self.float_point[QUADRATURE_STEP] = INNER_QUADRATURE_STEP

        self._precision = mp.prec
        self._constant_values: dict[Any, Number] = dict(bindings)
        constants = self._constant_values.keys() - {operands.z}
        for node in list_subexpressions(operands.expr):
            if isinstance(node, Expr) and get_free_symbols(node) <= constants:
                evaluate_node(node, self._constant_values, mp)
        self.limits = [evaluate_node(limit, self._constant_values, mp) for limit in (operands.lower, operands.upper)]
        # At a higher precision the constants are evaluated again, except those that need a solver or a quadrature.
        self._reusable_values = dict(bindings) | {
            node: value for node, value in self._constant_values.items() if hasattr(node, "evaluate_mpmath_node")
        }

    def __call__(self, x: Number) -> Number:
        values = self._constant_values if self.mp.prec <= self._precision else self._reusable_values
        # The `QUADRATURE_STEP` entry tells an inner node that it is nested.
        return evaluate_node(self.operands.expr, values | {self.operands.z: x, QUADRATURE_STEP: True}, self.mp)

    def find_breakpoints(self) -> list[Breakpoint]:
        """Return the limits and the split points between them, in increasing order. At least one is finite."""
        expr, z, lower, upper = self.operands
        mp = self.mp
        candidates: dict[Number, Breakpoint] = {
            self._evaluate_at(point): partial(self._evaluate_at, point) for point in find_split_points(expr, z)
        }
        for switch in find_unsolved_switches(expr, z):
            candidates |= {root: partial(mp.mpf, root) for root in self._find_roots(switch)}
        a, b = self._evaluate_at(lower), self._evaluate_at(upper)
        interior = [candidates[x] for x in sorted(x for x in candidates if not mp.im(x) and a < x < b)]
        if not interior and mp.isinf(a) and mp.isinf(b):
            interior = [partial(self._evaluate_at, S.Zero)]
        return [partial(self._evaluate_at, lower), *interior, partial(self._evaluate_at, upper)]

    def _find_roots(self, switch: Expr) -> list[Number]:
        """Return the roots of `switch`, located in floating point and refined to the current precision."""
        partition = compute_partition(*self.operands, self.float_point)
        evaluate_switch = partial(self._evaluate_at, switch)
        roots = []
        for estimate in filter(math.isfinite, find_sign_changes(switch, self.operands.z, partition, self.float_point)):
            width = ROOT_BRACKET_WIDTH * (1 + abs(estimate))
            bracket = (estimate - width, estimate + width)
            roots.append(self.mp.findroot(evaluate_switch, bracket, solver="anderson", verify=False))
        return roots

    def _evaluate_at(self, expr: Expr, x: Number = None) -> Number:
        """Return `expr` at z = `x`, at the current precision."""
        return evaluate_node(expr, self._reusable_values | {self.operands.z: x}, self.mp)


@lru_cache(maxsize=1024)
def _estimate_node(node: NumericNode, bindings: Bindings, mp: Any, precision: int) -> Estimate:
    """Evaluate `node` at the current precision of `mp`. `precision` is part of the cache key."""
    return node.apply_adaptive_rule(_BoundIntegrand(node.operands, bindings, mp))


@lru_cache(maxsize=1024)
def _extract_common_factors(expr: Expr) -> Expr:
    """Move the factors that all nonzero branches of `expr` share out of the branches.

    SymPy's constructors distribute a density over the branches, where `find_split_points` cannot locate its peak.
    """
    if not isinstance(expr, Branch):
        return expr
    switch, *branches = expr.args
    factor_lists = [sp.Mul.make_args(_extract_common_factors(branch)) for branch in branches]
    nonzero_lists = [factors for factors in factor_lists if factors != (0,)]
    common_factors = {f for factors in nonzero_lists for f in factors if all(f in other for other in nonzero_lists)}
    above, below = (sp.Mul(*(f for f in factors if f not in common_factors)) for factors in factor_lists)
    return sp.Mul(*common_factors) * Branch(switch, above, below)


_NODE_CLASSES = frozendict({sp.Integral: Quadrature, sp.Sum: Series})


def to_quadrature_nodes(expr: Expr) -> Expr:
    """Return `expr` with each `sympy.Integral` as a `Quadrature`, and each `sympy.Sum` as a `Series`."""
    if not any(type(node) in _NODE_CLASSES for node in list_subexpressions(expr)):
        return expr
    args = map(to_quadrature_nodes, expr.args)
    return _NODE_CLASSES[type(expr)](*args) if type(expr) in _NODE_CLASSES else rebuild_node(expr, args)
