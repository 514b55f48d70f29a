"""Estimators whose criterion is a mean over subsets of rows."""

import itertools
import math
from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple, override

import numpy as np
import sympy as sp
from sympy import Expr

from symm._algebra.case_analysis import is_zero_almost_everywhere
from symm._algebra.facts import Facts
from symm._asymptotics.hoeffding import permute_copies
from symm._estimation.codegen.program import Program
from symm._estimation.covariance.u_process import (
    UProcessCovariance,
    compute_enumerated_projection,
    compute_linear_projection,
    compute_monotone_projection,
)
from symm._estimation.estimators.base import Estimates, Estimator
from symm._estimation.objectives.kernel_means import CompiledKernel, compile_kernel, create_copies, iter_subset_batches
from symm._estimation.solvers.monotone_root import bracket_root
from symm._estimation.solvers.solution import Status
from symm._estimation.tables.sample import Sample
from symm._numerics.numpy_eval import Array
from symm._problem.criteria import Criterion
from symm._problem.parameter_space import extract_box_bounds
from symm.errors import DataError

MAX_STORED_SUBSET_COUNT = 10**7


class UProcess:
    """A criterion in copies of `variables`, with its symmetrised kernels. `loss` is None for estimating equations."""

    def __init__(self, criterion: Criterion, variables: tuple[sp.Symbol, ...], loss: Expr | None) -> None:
        self.criterion = criterion
        self.variables = variables
        self.degree = criterion.degree
        self._loss = loss
        self._copies = create_copies(variables, self.degree)
        self.copy_symbols = tuple(itertools.chain(*self._copies))
        self.psi_kernel = self.compile_symmetrized(criterion.psi[0])

    def compile_symmetrized(self, expr: Expr) -> CompiledKernel:
        """Return the kernel that is the mean of `expr` over all orders of the copies."""
        permutations = permute_copies(expr, self.variables, self.degree)
        return compile_kernel(sp.Add(*permutations) / len(permutations), self._copies, self.criterion.params)

    @cached_property
    def has_symmetric_loss(self) -> bool:
        """Whether one order of the copies suffices. Only a loss is tested: two orders of a ψ may differ at ties."""
        if self._loss is None:
            return False
        permutations = permute_copies(self._loss, self.variables, self.degree)
        return all(is_zero_almost_everywhere(permutation - self._loss, Facts()) for permutation in permutations)

    @cached_property
    def loss_kernel(self) -> CompiledKernel | None:
        """The symmetrised loss, if there is one."""
        if self._loss is None:
            return None
        if self.has_symmetric_loss:
            return compile_kernel(self._loss, self._copies, self.criterion.params)
        return self.compile_symmetrized(self._loss)


class _ReplicateEstimate(NamedTuple):
    theta: Any  # one entry for each parameter
    status: int
    compute_projection: Callable[[], Array]


class UProcessEstimator(Estimator):
    """Solves the replicates one at a time."""

    def __init__(self, process: UProcess) -> None:
        self._process = process

    @abstractmethod
    def _solve_replicate(self, columns: Sequence[Array], is_single_fit: bool) -> _ReplicateEstimate:
        """Solve for the `columns` of one replicate. Unless `is_single_fit`, full precision is not required."""

    @property
    @override
    def programs(self) -> list[Program]:
        return [self._process.psi_kernel.program]

    def _get_replicate_columns(self, sample: Sample, index: int) -> list[Array]:
        return [column[index] for column in sample.get_columns(self._process.variables)]

    @override
    def compute_estimates(self, sample: Sample, start: Array | None = None) -> Estimates:
        replicate_count, n = sample.shape
        degree = self._process.degree
        if sample.weights is not None:
            raise DataError(f"A criterion in {degree} copies takes no weights. Omit `weights`.")
        if n < degree:
            raise DataError(f"A criterion in {degree} copies needs as many rows, but the data have {n}.")
        estimates = (
            self._solve_replicate(self._get_replicate_columns(sample, index), replicate_count == 1)
            for index in range(replicate_count)
        )
        theta, status, projection_functions = zip(*estimates, strict=True)
        return Estimates(np.array(theta), np.array(status), UProcessCovariance(degree, projection_functions))

    @override
    def compute_losses(self, sample: Sample, theta: Array) -> Array:
        kernel = self._process.loss_kernel
        if kernel is None:
            return super().compute_losses(sample, theta)
        return kernel.compute_row_means(self._get_replicate_columns(sample, 0), *theta[0])[None]

    @override
    def compute_mean_loss(self, sample: Sample, theta: Array) -> float:
        # A subset may have rows from several blocks, so the sample cannot be partitioned.
        return float(self.compute_losses(sample, theta).mean())


class LinearUProcessEstimator(UProcessEstimator):
    """For a ψ that is linear in the one parameter, such as that of a U-statistic."""

    def __init__(self, process: UProcess) -> None:
        super().__init__(process)
        slope = process.criterion.psi[0].diff(process.criterion.params[0])
        self._slope = np.float64(slope) if slope.is_number else process.compile_symmetrized(slope)

    @override
    def _solve_replicate(self, columns: Sequence[Array], is_single_fit: bool) -> _ReplicateEstimate:
        intercepts = self._process.psi_kernel.compute_row_means(columns, 0.0)
        slopes = self._slope if isinstance(self._slope, np.float64) else self._slope.compute_row_means(columns, 0.0)
        theta = -intercepts.mean() / slopes.mean()
        status = Status.SOLVED if np.isfinite(theta) else Status.NOT_CONVERGED
        return _ReplicateEstimate([theta], status, partial(compute_linear_projection, intercepts, slopes, theta))


class MonotoneUProcessEstimator(UProcessEstimator):
    """For a ψ that is monotone in the one parameter and cheap to average, such as that of Hodges and Lehmann."""

    def __init__(self, process: UProcess) -> None:
        super().__init__(process)
        criterion = process.criterion
        lower, upper, _ = extract_box_bounds(criterion.find_parameter_space(process.copy_symbols), criterion.params)
        self._bounds = lower[0], upper[0]

    @override
    def _solve_replicate(self, columns: Sequence[Array], is_single_fit: bool) -> _ReplicateEstimate:
        equation = bracket_root(self._process.psi_kernel, columns, *self._bounds)
        if equation is None:
            return _ReplicateEstimate([np.nan], Status.NO_MINIMUM, partial(np.full, (1, len(columns[0])), np.nan))
        theta = equation.find_central_root() if is_single_fit else equation.find_approximate_root()
        return _ReplicateEstimate(
            [theta], Status.SOLVED, partial(compute_monotone_projection, equation, columns, theta)
        )


class EnumeratedUProcessEstimator(UProcessEstimator):
    """For any criterion. `subset_estimator` treats the copies as variables, and fits one row for each subset."""

    def __init__(self, process: UProcess, subset_estimator: Estimator) -> None:
        super().__init__(process)
        self._subset_estimator = subset_estimator
        identity = tuple(range(process.degree))
        self._orders = [identity] if process.has_symmetric_loss else list(itertools.permutations(identity))

    @override
    def _solve_replicate(self, columns: Sequence[Array], is_single_fit: bool) -> _ReplicateEstimate:
        process, n = self._process, len(columns[0])
        subset_count = math.comb(n, process.degree) * len(self._orders)
        if subset_count > MAX_STORED_SUBSET_COUNT:
            raise DataError(
                f"This criterion needs all {subset_count:,} sets of rows at once; "
                f"the limit is {MAX_STORED_SUBSET_COUNT:,}."
            )
        batches = iter_subset_batches(n, process.degree)
        subsets = np.hstack([batch[list(order)] for batch in batches for order in self._orders])
        subset_columns = {
            copy.symbol: columns[process.variables.index(copy.variable)][subsets[copy.number - 1]][None]
            for copy in process.criterion.copies
        }
        theta, status, covariance_estimator = self._subset_estimator.compute_estimates(Sample(subset_columns))
        compute_projection = partial(compute_enumerated_projection, covariance_estimator, subsets, n)
        return _ReplicateEstimate(theta[0], status[0], compute_projection)
