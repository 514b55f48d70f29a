"""A numeric search for the global minimiser of the risk, or for all roots of Eψ, at given constants."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import ClassVar, NamedTuple, override

import numpy as np
import sympy as sp

from symm._algebra.elimination import Substitution
from symm._core.branch import find_switches
from symm._core.traversal import has_any_symbol
from symm._identification.grid_scan import GridScan
from symm._identification.newton import NewtonMethod, NewtonMinimizer, NewtonRootFinder
from symm._identification.numeric_mean import NumericMean
from symm._numerics.numpy_eval import Array
from symm.errors import IrregularError, Reason

ATOM_AT_KINK_MESSAGE = (
    "The law has an atom at a kink of the criterion, at {}, so Eψ has no derivative there. "
    "An estimator that the atom holds equals θ₀ with probability tending to 1; otherwise its limit is not normal."
)
_KINK_MESSAGE = (
    "V does not exist: the risk is least at its kink, at {}. "
    "Like a lasso estimate, the estimator equals θ₀ with positive probability, and its limit is not normal."
)
_BOUNDARY_MESSAGE = "The risk is least on the boundary of the parameter space, where the limit is not normal."

# Distances, relative to the scale of the parameters
_AGREEMENT_TOLERANCE = 2e-3  # between a symbolic and a numeric solution
_DUPLICATE_TOLERANCE = 1e-4  # between two numeric solutions
_BOUNDARY_TOLERANCE = 1e-4

_TIE_TOLERANCE = 1e-5  # of a difference in risk, relative to the variation of the risk on the path
_PLATEAU_TOLERANCE = 1e-9  # of that variation, relative to the change in risk over one scale
_MAX_DETOUR_AXIS_COUNT = 3
_PATH_NODE_COUNT = 64
_KINK_DECIMAL_COUNT = 9  # in a message, so that a kink at 0 does not show as a tiny number


class SearchResult(NamedTuple):
    """The offset of the unique minimiser or root, or else the reason why there is none."""

    solution: Array | None
    reason: Reason = "no-unique-minimum"
    message: str = ""

    def create_error(self) -> IrregularError:
        return IrregularError(self.reason, self.message)


class GlobalSearch(ABC):
    """Scans a grid in one parameter, and runs Newton's method from several starts in more."""

    newton_class: ClassVar[type[NewtonMethod]]
    no_solution_message: ClassVar[str]
    tie_message: ClassVar[str]

    def __init__(self, mean: NumericMean) -> None:
        self.mean = mean

    @cached_property
    def result(self) -> SearchResult:
        with np.errstate(all="ignore"):
            return self._scan_grid() if len(self.mean.params) == 1 else self._run_newton()

    def require_solution(self) -> Substitution:
        """Return the numeric solution as exact values of the parameters, or raise the reason why there is none."""
        if self.result.solution is None:
            raise self.result.create_error()
        offsets = zip(self.mean.params, self.result.solution, strict=True)
        return {param: self.mean.origin[param] + sp.Rational(offset) for param, offset in offsets}

    def is_solved_by(self, values: Substitution) -> bool:
        """Return whether the search has a unique solution, which agrees with the symbolic `values`."""
        if self.result.solution is None:
            return False
        offset = self.mean.to_offset(values)
        tolerance = _AGREEMENT_TOLERANCE * (np.abs(offset) + self.mean.scale)
        return bool((np.abs(self.result.solution - offset) <= tolerance).all())

    def _scan_grid(self) -> SearchResult:
        scan = GridScan(self.mean)
        if not len(scan.grid):
            return self._report_no_solution()
        indices = scan.drop_rounding_errors(self._find_sign_changes(scan))
        if not len(indices):
            return self._report_no_solution(self._find_lowest_endpoint(scan))
        crossings = scan.refine_sign_changes(indices)
        if not len(crossings.offsets):
            return self._report_no_solution()
        result = self._select_solution(crossings.offsets[:, None], lambda _: self.mean.scale)
        if result.solution is None:
            return result
        if self._has_lower_endpoint(scan, indices, result.solution):
            return self._report_no_solution(self._find_lowest_endpoint(scan))
        is_jump = crossings.is_jump[np.argmin(np.abs(crossings.offsets - result.solution[0]))]
        return self._diagnose_jump(result.solution) if is_jump else result

    def _diagnose_jump(self, offset: Array) -> SearchResult:
        """Return the refusal for a solution `offset` at which Eψ jumps, or the solution if the jump has no cause."""
        problem = self.mean.problem
        position = self.mean.format_offset(np.round(offset, _KINK_DECIMAL_COUNT) + 0)  # adding 0 turns -0.0 into 0.0
        switches = find_switches(problem.psi[0], problem.params)
        if any(not has_any_symbol(switch, problem.model.names) for switch in switches):
            return SearchResult(None, "singular-curvature", _KINK_MESSAGE.format(position))
        if problem.model.has_atoms:
            return SearchResult(None, "atom-at-kink", ATOM_AT_KINK_MESSAGE.format(position))
        return SearchResult(offset)

    def _run_newton(self) -> SearchResult:
        newton = self.newton_class(self.mean)
        offsets, is_converged, _ = newton.run_starts()
        if is_converged.any():
            return self._select_solution(offsets[is_converged], newton.compute_local_scale)
        if not len(offsets):
            return self._report_no_solution()
        margins = self.mean.compute_margin(offsets, self.mean.formulas.domain)
        return self._report_no_solution(offsets[np.argmin(margins)])

    def _select_solution(self, offsets: Iterable[Array], compute_scale: Callable[[Array], Array]) -> SearchResult:
        """Return the best of the local solutions `offsets`, or a refusal if two distinct ones tie."""
        distinct_offsets: list[Array] = []
        for offset in offsets:
            tolerance = _DUPLICATE_TOLERANCE * compute_scale(offset)
            if all((np.abs(offset - other) > tolerance).any() for other in distinct_offsets):
                distinct_offsets.append(offset)
        best, tied = self._rank_solutions(distinct_offsets)
        if tied is None:
            return SearchResult(best)
        message = self.tie_message.format(self.mean.format_offset(best), self.mean.format_offset(tied))
        return SearchResult(None, message=f"{message} Restrict the parameters in `assume`.")

    def _report_no_solution(self, last_offset: Array | None = None) -> SearchResult:
        """Return the refusal for a search that ended without a solution, at `last_offset` if that is known."""
        if last_offset is not None:
            margin = self.mean.compute_margin(last_offset, self.mean.formulas.domain)
            if margin < _BOUNDARY_TOLERANCE * self.mean.scale.min():
                return SearchResult(None, "boundary", _BOUNDARY_MESSAGE)
        return SearchResult(None, message=self.no_solution_message)

    @abstractmethod
    def _rank_solutions(self, offsets: Sequence[Array]) -> tuple[Array, Array | None]:
        """Return the best of the distinct `offsets`, and another that is as good if there is one."""

    @abstractmethod
    def _find_sign_changes(self, scan: GridScan) -> Array:
        """Return the sign changes of `scan` that may be solutions."""

    @abstractmethod
    def _find_lowest_endpoint(self, scan: GridScan) -> Array | None:
        """Return the best end of the grid towards which the criterion improves, if there is one."""

    @abstractmethod
    def _has_lower_endpoint(self, scan: GridScan, indices: Array, solution: Array) -> bool:
        """Return whether an end of the grid is better than `solution`, the best of the sign changes `indices`."""


class RootSearch(GlobalSearch):
    """The search for estimating equations. All roots are equally good, and an end of the grid is no solution."""

    newton_class = NewtonRootFinder
    no_solution_message = "The equations have no solution."
    tie_message = "The equations hold both at {} and at {}."

    @override
    def _rank_solutions(self, offsets: Sequence[Array]) -> tuple[Array, Array | None]:
        return offsets[0], offsets[-1] if len(offsets) > 1 else None

    @override
    def _find_sign_changes(self, scan: GridScan) -> Array:
        return scan.find_sign_changes()

    @override
    def _find_lowest_endpoint(self, scan: GridScan) -> None:
        return None

    @override
    def _has_lower_endpoint(self, scan: GridScan, indices: Array, solution: Array) -> bool:
        return False


class _RiskChange(NamedTuple):
    """The change in risk along a path, and the total variation, to which its error is proportional."""

    difference: float
    variation: float


class MinimumSearch(GlobalSearch):
    """The search for a loss. It compares local minima by integrating Eψ, the gradient of the risk, between them."""

    newton_class = NewtonMinimizer
    no_solution_message = "The risk has no minimum: it keeps falling, or is flat."
    tie_message = "The risk is least both at {} and at {}."

    @override
    def _rank_solutions(self, offsets: Sequence[Array]) -> tuple[Array, Array | None]:
        best, tied = offsets[0], None
        for offset in offsets[1:]:
            difference, variation = self._compute_risk_change(best, offset)
            if abs(difference) <= _TIE_TOLERANCE * variation or self._is_plateau(best, variation):
                tied = offset
            elif difference < 0:
                best, tied = offset, None
        return best, tied

    @override
    def _find_sign_changes(self, scan: GridScan) -> Array:
        indices = scan.find_sign_changes()
        return indices[scan.values[indices] < 0]

    @override
    def _find_lowest_endpoint(self, scan: GridScan) -> Array | None:
        ends = _list_descending_ends(scan)
        return scan.grid[[min(ends, key=lambda end: scan.antiderivative[end])]] if ends else None

    @override
    def _has_lower_endpoint(self, scan: GridScan, indices: Array, solution: Array) -> bool:
        risks = scan.antiderivative
        return any(
            self._compute_risk_change(solution, scan.grid[[end]]).difference < 0 and risks[end] < risks[indices].min()
            for end in _list_descending_ends(scan)
        )

    def _is_plateau(self, offset: Array, variation: float) -> bool:
        """Return whether `variation` is negligible beside the change in risk over one scale from `offset`."""
        scale = self.mean.scale
        changes = np.abs(self.mean.evaluate_at(offset + np.diag(scale)) @ scale)
        return bool(variation < _PLATEAU_TOLERANCE * np.nanmax([0.0, *changes]))

    def _compute_risk_change(self, start: Array, end: Array) -> _RiskChange:
        """Integrate from `start` to `end` on the path of least variation among a few: a high ridge costs digits."""
        changes = [self._integrate_segment(start, end)]
        for axis in range(min(len(start) - 1, _MAX_DETOUR_AXIS_COUNT)):
            is_axis = np.arange(len(start)) == axis
            for corner in (np.where(is_axis, start, end), np.where(is_axis, end, start)):
                if np.isfinite(self.mean.evaluate_at(corner)).all():
                    total = np.add(self._integrate_segment(start, corner), self._integrate_segment(corner, end))
                    changes.append(_RiskChange(*total))
        return min(changes, key=lambda change: change.variation)

    def _integrate_segment(self, start: Array, end: Array) -> _RiskChange:
        nodes, weights = np.polynomial.legendre.leggauss(_PATH_NODE_COUNT)
        slopes = np.nan_to_num(self.mean.evaluate_at(start + np.outer((nodes + 1) / 2, end - start)) @ (end - start))
        return _RiskChange(float(weights @ slopes / 2), float(weights @ np.abs(slopes) / 2))


def _list_descending_ends(scan: GridScan) -> list[int]:
    """Return the index of each end of the grid towards which the risk decreases."""
    return [end for end, outward_sign in ((0, -1), (-1, 1)) if outward_sign * scan.values[end] < 0]
