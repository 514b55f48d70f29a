"""For each row, the mean of a symmetric kernel over the subsets of rows that contain it."""

import itertools
import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, override

import numpy as np
import sympy as sp
from sympy import Expr
from sympy.utilities.iterables import multiset_partitions

from symm._algebra.calculus import compute_derivative
from symm._algebra.facts import Facts
from symm._algebra.kink_splitting import find_breakpoints
from symm._algebra.polynomials import match_linear
from symm._core.branch import find_switches, list_branch_formulas
from symm._core.traversal import create_internal_symbol, get_free_symbols, has_any_symbol, substitute_symbols
from symm._distributions.model import create_copy_symbol
from symm._estimation.codegen.program import Program
from symm._numerics.numpy_eval import MIN_DIVISOR, Array
from symm.errors import DataError

MAX_SUBSET_COUNT = 2 * 10**9
MAX_PIECE_DEGREE = 4  # of a piecewise polynomial that running sums evaluate
SUBSET_BATCH_SIZE = 50_000

type Copies = Sequence[Sequence[sp.Symbol]]  # for each copy of an observation, the symbols of its variables


def create_copies(variables: Sequence[sp.Symbol], degree: int) -> Copies:
    """Return the symbols of `degree` independent copies of `variables`."""
    return [[create_copy_symbol(variable, number) for variable in variables] for number in range(1, degree + 1)]


def iter_subset_batches(row_count: int, degree: int, batch_size: int = SUBSET_BATCH_SIZE) -> Iterator[Array]:
    """Yield all subsets of `degree` row indices, in arrays of `degree` × about `batch_size`."""
    batch: list[Array] = []
    for prefix in itertools.combinations(range(row_count - 1), degree - 1):
        last_indices = np.arange(prefix[-1] + 1 if prefix else 0, row_count)
        repeated_prefix = np.broadcast_to(np.array(prefix, int)[:, None], (degree - 1, len(last_indices)))
        batch.append(np.vstack([repeated_prefix, last_indices]))
        if len(batch) * row_count > 2 * batch_size:
            yield np.hstack(batch)
            batch = []
    if batch:
        yield np.hstack(batch)


def sum_by_row(subsets: Array, values: Array, row_count: int) -> Array:
    """Return, for each row, the sum of the `values` of the `subsets` that contain it."""
    return np.sum([np.bincount(rows, np.broadcast_to(values, rows.shape), row_count) for rows in subsets], 0)


class CompiledKernel(ABC):
    """A symmetric function of `copies`, which may also depend on `params`."""

    is_subquadratic = True  # whether the cost of `compute_row_means` is at most n log n

    def __init__(self, expr: Expr, copies: Copies, params: Sequence[sp.Symbol]) -> None:
        self.degree = len(copies)
        self.program = Program("kernel", [*params, *itertools.chain(*copies)], [expr])

    @abstractmethod
    def compute_row_means(self, columns: Sequence[Array], *theta: float) -> Array:
        """Return, for each row of `columns`, the kernel's mean at `theta` over the subsets that contain the row."""


def compile_kernel(expr: Expr, copies: Copies, params: Sequence[sp.Symbol]) -> CompiledKernel:
    """Return the fastest implementation of the symmetric kernel `expr`."""
    symbols = list(itertools.chain(*copies))
    if expr.is_polynomial(*symbols) and not find_switches(expr, symbols):
        return PolynomialKernel(expr, copies, params)
    if len(copies) == len(symbols) == 2 and _has_linear_switches(expr, symbols[1]):
        coefficients = _list_taylor_coefficients(expr, symbols[1])
        breakpoints = [root.value for root in find_breakpoints(expr, symbols[1], Facts())]
        if coefficients is not None and breakpoints and not any(map(_has_symbolic_divisor, breakpoints)):
            return PiecewisePolynomialKernel(expr, copies, params, coefficients, breakpoints)
    return EnumeratedKernel(expr, copies, params)


def _has_linear_switches(expr: Expr, symbol: sp.Symbol) -> bool:
    formulas = (
        formula for switch in find_switches(expr, [symbol]) for formula in list_branch_formulas(switch, [symbol])
    )
    return all(match_linear(formula, symbol) for formula in formulas if has_any_symbol(formula, [symbol]))


def _list_taylor_coefficients(expr: Expr, symbol: sp.Symbol) -> list[Expr] | None:
    """Return the nonzero derivatives of `expr`, each over the factorial of its order, or None if there are too many."""
    coefficients = [expr]
    for order in range(1, MAX_PIECE_DEGREE + 2):
        coefficients.append(compute_derivative(coefficients[-1], symbol) / order)
    return [coefficient for coefficient in coefficients if coefficient != 0] if coefficients[-1] == 0 else None


def _has_symbolic_divisor(expr: Expr) -> bool:
    return any(power.exp.is_negative and get_free_symbols(power) for power in expr.atoms(sp.Pow))


class EnumeratedKernel(CompiledKernel):
    """Any kernel, evaluated on every subset."""

    is_subquadratic = False

    @override
    def compute_row_means(self, columns: Sequence[Array], *theta: float) -> Array:
        n = len(columns[0])
        subset_count = math.comb(n, self.degree)
        if subset_count > MAX_SUBSET_COUNT:
            raise DataError(f"This kernel needs all {subset_count:,} sets of rows; the limit is {MAX_SUBSET_COUNT:,}.")
        sums = np.zeros(n)
        for subsets in iter_subset_batches(n, self.degree, max(SUBSET_BATCH_SIZE, 10 * n)):
            values = self.program.run(*theta, *(column[rows] for rows in subsets for column in columns))[0]
            sums += sum_by_row(subsets, values, n)
        return sums / math.comb(n - 1, self.degree - 1)


class PolynomialKernel(CompiledKernel):
    """A polynomial kernel, evaluated from the power sums of the centred columns."""

    def __init__(self, expr: Expr, copies: Copies, params: Sequence[sp.Symbol]) -> None:
        super().__init__(expr, copies, params)
        centers = [create_internal_symbol("center", index) for index in range(len(copies[0]))]
        shifts = {symbol: symbol + center for copy in copies for symbol, center in zip(copy, centers, strict=True)}
        monomials, coefficients = zip(*sp.Poly(substitute_symbols(expr, shifts), *shifts).terms(), strict=True)
        self._exponents = [np.reshape(monomial, (self.degree, -1)) for monomial in monomials]  # copies × variables
        self._coefficient_program = Program("coefficients", [*params, *centers], coefficients)
        self._partitions = list(multiset_partitions(list(range(1, self.degree)))) if self.degree > 1 else [[]]

    @override
    def compute_row_means(self, columns: Sequence[Array], *theta: float) -> Array:
        # A sum over distinct rows is an alternating sum over the partitions of the copies into groups of equal rows.
        n = len(columns[0])
        centers = [column.mean() for column in columns]
        centered = np.stack([column - center for column, center in zip(columns, centers, strict=True)], 1)
        coefficients = self._coefficient_program.run(*theta, *centers)
        sums = np.zeros(n)
        for exponents, coefficient in zip(self._exponents, coefficients, strict=True):
            for partition in self._partitions:
                term = coefficient * (centered ** exponents[0]).prod(1)
                for group in partition:
                    powers = (centered ** exponents[group].sum(0)).prod(1)
                    term = term * (powers.sum() - powers) * (-1) ** (len(group) - 1) * math.factorial(len(group) - 1)
                sums += term
        return sums / math.perm(n - 1, self.degree - 1)


class PiecewisePolynomialKernel(CompiledKernel):
    """A kernel h(x₁, x₂) that is a polynomial in x₂ between breakpoints, evaluated by sorting and running sums."""

    def __init__(
        self,
        expr: Expr,
        copies: Copies,
        params: Sequence[sp.Symbol],
        taylor_coefficients: Sequence[Expr],
        breakpoints: Sequence[Expr],
    ) -> None:
        super().__init__(expr, copies, params)
        first, second = itertools.chain(*copies)
        self._taylor_program = Program("taylor_coefficients", [*params, first, second], taylor_coefficients)
        self._breakpoint_program = Program("breakpoints", [*params, first], breakpoints)
        self._coefficient_count = len(taylor_coefficients)

    @override
    def compute_row_means(self, columns: Sequence[Array], *theta: float) -> Array:
        order = np.argsort(columns[0], kind="stable")
        means = np.empty(len(order))
        means[order] = self._sum_sorted_pairs(columns[0][order], theta) / (len(order) - 1)
        return means

    def _compute_edges(self, x: Array, theta: Sequence[float]) -> Array:
        """Return the sorted breakpoints in x₂ for each x₁ in `x`, between two edges that enclose all of `x`."""
        margin = np.ptp(x) + np.abs(x).max() * 1e-9 + MIN_DIVISOR
        lower, upper = x[0] - margin, x[-1] + margin
        _, *edges = np.broadcast_arrays(x, lower, *self._breakpoint_program.run(*theta, x), upper)
        return np.sort(np.clip(edges, lower, upper), 0)

    def _sum_sorted_pairs(self, x: Array, theta: Sequence[float]) -> Array:
        """Return Σⱼ h(xᵢ, xⱼ) over j ≠ i for each entry xᵢ of the sorted `x`."""
        edges = self._compute_edges(x, theta)
        left_ranks = np.searchsorted(x, edges, "left")
        right_ranks = np.searchsorted(x, edges, "right")
        center = x[len(x) // 2]
        running_sums = [np.r_[0, np.cumsum((x - center) ** k)] for k in range(self._coefficient_count)]
        sums = -self.program.run(*theta, x, x)[0] + 0 * x
        for i in range(1, len(edges)):
            is_nonempty = edges[i] > edges[i - 1]
            tie_counts = (right_ranks[i] - left_ranks[i]) * is_nonempty
            if tie_counts.any():
                sums += tie_counts * self.program.run(*theta, x, edges[i])[0]
            midpoint = (edges[i] + edges[i - 1]) / 2
            power_sums = [running_sum[left_ranks[i]] - running_sum[right_ranks[i - 1]] for running_sum in running_sums]
            for k, coefficient in enumerate(self._taylor_program.run(*theta, x, midpoint)):
                sums += is_nonempty * coefficient * _shift_power_sum(power_sums, k, center - midpoint)
        return sums


def _shift_power_sum(power_sums: Sequence[Array], k: int, shift: Array) -> Any:
    """Return Σ (u + shift)ᵏ from the `power_sums` Σ uʲ, by the binomial theorem."""
    return sum(math.comb(k, j) * shift ** (k - j) * power_sums[j] for j in range(k + 1))
