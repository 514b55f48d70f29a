"""The sign patterns of a set of linear forms, by enumerating the faces of their hyperplane arrangement.

A pattern is a bit mask in which bit i is set if form i is positive.
"""

import math
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cache
from typing import Any

from symm.errors import ModelError

MAX_STEP_COUNT = 5 * 10**6
DECIMAL_PRECISION = 100  # digits of irrational coefficients
MAX_CANCELLED_DIGIT_COUNT = 70  # a difference that loses more digits is treated as zero

type Form = Sequence[Any]  # the coefficients of a linear form: all `int` or all `Decimal`

_DECIMAL_ZERO = Decimal(0)


def check_step_count(step_count: int) -> None:
    """Raise `ModelError` if `step_count` exceeds `MAX_STEP_COUNT`."""
    if step_count > MAX_STEP_COUNT:
        raise ModelError(
            f"The count requires about {Decimal(step_count):.0e} steps; the limit is {MAX_STEP_COUNT:.0e}. "
            "Pass fewer `points`."
        )


def enumerate_sign_patterns(forms: Sequence[Form]) -> set[int]:
    """Return the patterns that `forms` have at some point of the space.

    Every face of the arrangement is adjacent to a ray. Near that ray, only the forms that vanish on it can change
    sign, and they are an arrangement of lower rank.
    """
    hyperplanes = _group_by_hyperplane(forms)
    if not hyperplanes:
        return {0}
    normals = list(hyperplanes)
    half_space_masks = list(hyperplanes.values())
    step_count = 0

    @cache
    def enumerate_subarrangement(indices: tuple[int, ...], rank: int) -> set[int]:
        nonlocal step_count
        line_count = math.comb(len(indices), rank - 1) if len(indices) > rank else 1
        step_count += line_count * (len(indices) + 2**rank)
        check_step_count(step_count)
        patterns = {0}
        if len(indices) == rank:  # the normals are independent, so every combination of signs occurs
            for index in indices:
                patterns |= {pattern | mask for pattern in patterns for mask in half_space_masks[index]}
            return patterns
        for positive_mask, negative_mask in set(_iter_rays(_drop_dependent_columns([normals[i] for i in indices]))):
            nonzero_mask = positive_mask | negative_mask
            vanishing_indices = tuple(index for bit, index in enumerate(indices) if not nonzero_mask >> bit & 1)
            local_patterns = enumerate_subarrangement(vanishing_indices, rank - 1)
            for ray_negative_mask in (negative_mask, positive_mask):  # the ray and its opposite
                ray_pattern = sum(
                    half_space_masks[index][ray_negative_mask >> bit & 1]
                    for bit, index in enumerate(indices)
                    if nonzero_mask >> bit & 1
                )
                patterns.update([ray_pattern | pattern for pattern in local_patterns])
        return patterns

    return enumerate_subarrangement(tuple(range(len(normals))), len(_drop_dependent_columns(normals)[0]))


def _group_by_hyperplane(forms: Sequence[Form]) -> dict[Form, list[int]]:
    """Map each normal to the masks of the forms that are positive on its positive and on its negative half-space."""
    hyperplanes: dict[Form, list[int]] = {}
    for index, form in enumerate(forms):
        if not any(form):
            continue
        divisor = math.gcd(*form) if isinstance(form[0], int) else 1
        normal = tuple(c // divisor for c in form) if divisor > 1 else tuple(form)
        opposite_normal = tuple(-c for c in normal)
        masks = hyperplanes.setdefault(max(normal, opposite_normal), [0, 0])
        masks[1 if normal < opposite_normal else 0] |= 1 << index
    return hyperplanes


def _iter_rays(forms: Sequence[Form], start_index: int = 0) -> Iterator[tuple[int, int]]:
    """Yield the masks of the positive and of the negative forms on one ray of each line where hyperplanes meet."""
    dimension = len(forms[0])
    if dimension == 1:
        positive_mask = sum(1 << index for index, (c,) in enumerate(forms) if c > 0)
        negative_mask = sum(1 << index for index, (c,) in enumerate(forms) if c < 0)
        yield positive_mask, negative_mask
        return
    for index in range(start_index, len(forms) + 2 - dimension):
        if any(forms[index]):
            yield from _iter_rays(_restrict_to_hyperplane(forms, forms[index]), index + 1)


def _drop_dependent_columns(forms: Sequence[Form]) -> list[Form]:
    """Return `forms` with only a maximal set of linearly independent columns."""
    remaining_columns = list(range(len(forms[0])))
    independent_columns = []
    reduced_forms = forms
    while pivot_form := next((form for form in reduced_forms if any(form)), None):
        independent_columns.append(remaining_columns.pop(_find_pivot_column(pivot_form)))
        reduced_forms = _restrict_to_hyperplane(reduced_forms, pivot_form)
    return [[form[column] for column in independent_columns] for form in forms]


def _restrict_to_hyperplane(forms: Sequence[Form], normal: Form) -> Sequence[Form]:
    """Return positive multiples of `forms` on the hyperplane `normal` = 0, with one coordinate eliminated."""
    pivot_column = _find_pivot_column(normal)
    if normal[pivot_column] < 0:
        normal = [-c for c in normal]
    pivot = normal[pivot_column]
    other_entries = [(column, c) for column, c in enumerate(normal) if column != pivot_column]
    restricted_forms = [
        [pivot * form[column] - c * form[pivot_column] for column, c in other_entries] for form in forms
    ]
    if isinstance(pivot, Decimal):
        tolerance = pivot * Decimal(10) ** -MAX_CANCELLED_DIGIT_COUNT
        for restricted_form, form in zip(restricted_forms, forms, strict=True):
            for index, (column, _) in enumerate(other_entries):
                if abs(restricted_form[index]) <= tolerance * abs(form[column]):
                    restricted_form[index] = _DECIMAL_ZERO
    return restricted_forms


def _find_pivot_column(form: Form) -> int:
    return next(column for column, c in enumerate(form) if c)
