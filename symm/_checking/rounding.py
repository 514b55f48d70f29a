"""The test of whether a claim is correct apart from the rounding of its decimals."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import sympy as sp

from symm._checking.evaluation import Evaluation, is_finite_real
from symm._core.traversal import get_free_symbols
from symm._notation.cursor import RoundedDecimal
from symm._numerics.mpmath_eval import Number, evaluate_precisely, get_mp_context

_MAX_SUBSET_COUNT = 32
_WORKING_DIGIT_COUNT = 40
_CLAIM_DIGIT_COUNT = 25
_ITERATION_COUNT = 6
_DIFFERENCE_STEP = "1e-8"
_RELATIVE_DAMPING = "1e-20"
_MAX_RELATIVE_ERROR = 1e-11

# A shift is a distance from a typed decimal, in units of half its last digit.
_MAX_SHIFT = 1 + 1e-15
_MAX_INTERMEDIATE_SHIFT = 3


def is_correct_up_to_rounding(evaluations: Sequence[Evaluation], decimals: Mapping[sp.Symbol, RoundedDecimal]) -> bool:
    """Return whether one set of numbers that round to `decimals` makes the claim true in all `evaluations`.

    Some decimals may be exact, so subsets of them are varied, the largest first.
    """
    symbols = [symbol for symbol in decimals if symbol in get_free_symbols(evaluations[0].formulas.claim)]
    subsets = (subset for size in range(len(symbols), 0, -1) for subset in itertools.combinations(symbols, size))
    with get_mp_context().workdps(_WORKING_DIGIT_COUNT):
        return any(
            _DecimalFit(decimals, subset).has_solution(evaluations)
            for subset in itertools.islice(subsets, _MAX_SUBSET_COUNT)
        )


@dataclass(frozen=True)
class _DecimalFit:
    """A least-squares fit of the claim to the truth, in the shifts of the decimals of `free_symbols`.

    Vectors and matrices are mpmath's.
    """

    decimals: Mapping[sp.Symbol, RoundedDecimal]
    free_symbols: Sequence[sp.Symbol]

    def has_solution(self, evaluations: Sequence[Evaluation]) -> bool:
        """Return whether shifts of at most 1 remove the error in all `evaluations`."""
        mp = get_mp_context()
        mismatches = [evaluation for evaluation in evaluations if not evaluation.is_match]
        shifts = self._find_shifts(mismatches[: 2 * len(self.free_symbols) + 3])
        if shifts is None or mp.norm(shifts, mp.inf) > _MAX_SHIFT:
            return False
        return all(abs(error) < _MAX_RELATIVE_ERROR for error in self._compute_errors(shifts, evaluations))

    def _find_shifts(self, evaluations: Sequence[Evaluation]) -> Any:
        """Return the shifts that Gauss–Newton iteration reaches, or None if it fails or diverges.

        The damping selects the smallest shifts if the claim has more decimals than it needs.
        """
        mp = get_mp_context()
        identity = mp.eye(len(self.free_symbols))
        step = mp.mpf(_DIFFERENCE_STEP)
        shifts = mp.zeros(identity.rows, 1)
        for _ in range(_ITERATION_COUNT):
            errors = self._compute_errors(shifts, evaluations)
            jacobian = mp.zeros(errors.rows, identity.rows)
            for index in range(identity.rows):
                shifted_errors = self._compute_errors(shifts + step * identity[:, index], evaluations)
                jacobian[:, index] = (shifted_errors - errors) / step
            gram_matrix = jacobian.T * jacobian
            if not all(map(is_finite_real, gram_matrix)) or not (norm := mp.mnorm(gram_matrix, 1)):
                return None
            shifts -= mp.lu_solve(gram_matrix + norm * mp.mpf(_RELATIVE_DAMPING) * identity, jacobian.T * errors)
            if mp.norm(shifts, mp.inf) > _MAX_INTERMEDIATE_SHIFT:
                return None
        return shifts

    def _compute_errors(self, shifts: Any, evaluations: Sequence[Evaluation]) -> Any:
        """Return the relative error of the claim in each of `evaluations`, with its decimals moved by `shifts`."""
        decimal_values = {symbol: decimal.value for symbol, decimal in self.decimals.items()}
        for symbol, shift in zip(self.free_symbols, shifts, strict=True):
            decimal = self.decimals[symbol]
            decimal_values[symbol] = _to_mpf(decimal.value) + shift * _to_mpf(decimal.half_step)
        errors = []
        for evaluation in evaluations:
            point = evaluation.point | decimal_values
            claim_value = evaluate_precisely(evaluation.formulas.claim, point, _CLAIM_DIGIT_COUNT)
            errors.append(evaluation.compute_relative_error(claim_value))
        return get_mp_context().matrix(errors)


def _to_mpf(number: sp.Rational) -> Number:
    return get_mp_context().mpf(number.p) / number.q
