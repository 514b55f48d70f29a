"""Enumeration of the subsets that a class of sets cuts out of given points.

A subset is a bit mask in which bit i is set if it contains point i.
"""

import decimal
import itertools
import math
import operator
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import sympy as sp
from sympy import Expr, S
from sympy.utilities.iterables import connected_components

from symm._algebra.elimination import Substitution
from symm._algebra.facts import Fact, Facts
from symm._algebra.roots import find_roots
from symm._asymptotics.vc_classes import Positive, to_sign_formula
from symm._core.traversal import get_free_symbols, has_any_symbol, sort_symbols, substitute_symbols
from symm._numerics.mpmath_eval import evaluate_precisely, evaluate_sign, get_mp_context
from symm._problem.single_index import extract_linear_gradient
from symm.empirical._arrangements import DECIMAL_PRECISION, Form, check_step_count, enumerate_sign_patterns
from symm.empirical._indexed_class import IndexedClass
from symm.errors import DataError, ModelError

ROOT_COMPARISON_DIGIT_COUNT = 40

# Costs in the unit of `check_step_count`
STEPS_PER_COMPARISON = 3
STEPS_PER_SIGN_EVALUATION = 300

_BITWISE_OPERATORS = frozendict({sp.And: operator.and_, sp.Or: operator.or_})


def enumerate_subsets(set_class: IndexedClass, points: list[Substitution]) -> set[int]:
    """Return the intersections of the members of `set_class` with `points`."""
    params = set_class.params
    constraints = [fact for fact in set_class.facts.facts if get_free_symbols(fact.expr) <= set(params)]
    with decimal.localcontext(prec=DECIMAL_PRECISION):
        return _SubsetEnumerator(params, points, constraints).enumerate_formula(
            to_sign_formula(set_class.member, params)
        )


@dataclass(frozen=True)
class _SubsetEnumerator:
    """The subsets of `points` on which a formula holds, as `params` range over the values that `constraints` admit."""

    params: list[sp.Symbol]
    points: list[Substitution]
    constraints: list[Fact]

    @property
    def full_mask(self) -> int:
        return 2 ** len(self.points) - 1

    def enumerate_formula(self, formula: Any) -> set[int]:
        """Return the subsets for `formula`, a Boolean combination of `Positive` comparisons."""
        full_mask = self.full_mask
        if isinstance(formula, sp.Not):
            return {full_mask ^ subset for subset in self.enumerate_formula(formula.args[0])}
        if isinstance(formula, sp.And | sp.Or) and len(groups := self._group_independent(formula.args)) > 1:
            subsets, *other_groups = (self.enumerate_formula(formula.func(*group)) for group in groups)
            combine = _BITWISE_OPERATORS[formula.func]
            for other_subsets in other_groups:
                check_step_count(len(subsets) * len(other_subsets))
                subsets = set(itertools.starmap(combine, itertools.product(subsets, other_subsets)))
            return subsets
        return {_evaluate_formula(formula, masks, full_mask) for masks in self._iter_comparison_masks(formula)}

    def _group_independent(self, exprs: Sequence[Any]) -> list[list[Any]]:
        """Partition `exprs` into groups that share no parameter, either directly or through a constraint."""
        nodes = [*exprs, *(fact.expr for fact in self.constraints)]
        edges = [(i, param) for i, node in enumerate(nodes) for param in self.params if param in get_free_symbols(node)]
        components = connected_components(([*range(len(nodes)), *self.params], edges))
        groups = [[exprs[i] for i in component if isinstance(i, int) and i < len(exprs)] for component in components]
        return [group for group in groups if group]

    def _iter_comparison_masks(self, formula: Any) -> Iterator[dict[Any, int]]:
        """Yield each attainable mapping from the comparisons in `formula` to the subsets on which they hold."""
        groups = self._group_independent(list(formula.atoms(Positive)))
        group_masks = [self._enumerate_group([comparison.args[0] for comparison in group]) for group in groups]
        check_step_count(math.prod(map(len, group_masks)) * (1 + STEPS_PER_COMPARISON * formula.count(Positive)))
        comparisons = list(itertools.chain(*groups))
        for combination in itertools.product(*group_masks):
            yield dict(zip(comparisons, itertools.chain(*combination), strict=True))

    def _enumerate_group(self, exprs: list[Expr]) -> set[tuple[int, ...]]:
        """Return each attainable tuple of the subsets on which the dependent `exprs` are positive."""
        expr_tuple = sp.Tuple(*exprs)
        groups = self._group_independent([expr_tuple, *(fact.expr for fact in self.constraints)])
        (group,) = (group for group in groups if expr_tuple in group)
        constraints = [fact for fact in self.constraints if fact.expr in group]
        params = tuple(sort_symbols(get_free_symbols(sp.Tuple(*group)) & set(self.params)))

        point_forms = [substitute_symbols(expr, point) for expr in exprs for point in self.points]
        constraint_forms = [form for fact in constraints for form in _build_constraint_forms(fact)]
        forms = point_forms + constraint_forms
        if any(form.has(S.NaN, S.ComplexInfinity, S.ImaginaryUnit) for form in forms):
            raise DataError("`condition` is undefined at one of the `points`.")
        if all(_is_linear(expr, params) for expr in (*exprs, *constraint_forms)):
            patterns = _enumerate_affine_patterns(forms, params)
        else:
            patterns = _enumerate_univariate_patterns(forms, params)

        point_count = len(self.points)
        full_mask = self.full_mask
        return {
            tuple(pattern >> (index * point_count) & full_mask for index in range(len(exprs)))
            for pattern in patterns
            if _satisfies_constraints(pattern >> len(point_forms), constraints)
        }


def _is_linear(expr: Expr, params: tuple[sp.Symbol, ...]) -> bool:
    return bool(extract_linear_gradient(expr, params)) or not has_any_symbol(expr, params)


def _build_constraint_forms(fact: Fact) -> list[Expr]:
    """Return the expression of `fact` and its negative. A sign that `fact` does not distinguish from 0 gives 0."""
    return [S.Zero if (sign in fact.signs) == (0 in fact.signs) else sign * fact.expr for sign in (1, -1)]


def _satisfies_constraints(pattern: int, constraints: Sequence[Fact]) -> bool:
    """Return whether `constraints` hold. `pattern` has two bits for each, from `_build_constraint_forms`."""
    for fact in constraints:
        sign = (pattern & 1) - (pattern >> 1 & 1)
        if sign not in fact.signs:
            return False
        pattern >>= 2
    return True


def _evaluate_formula(formula: Any, comparison_masks: Mapping[Any, int], full_mask: int) -> int:
    """Return the subset on which `formula` holds, given the subset for each of its comparisons."""
    if combine := _BITWISE_OPERATORS.get(type(formula)):
        return reduce(combine, [_evaluate_formula(operand, comparison_masks, full_mask) for operand in formula.args])
    if type(formula) is sp.Not:
        return full_mask ^ _evaluate_formula(formula.args[0], comparison_masks, full_mask)
    if formula.args:
        return comparison_masks[formula]
    return full_mask if formula else 0


def _enumerate_affine_patterns(forms: list[Expr], params: tuple[sp.Symbol, ...]) -> set[int]:
    """Return the sign patterns of `forms`, which are affine in `params`."""
    origin = dict.fromkeys(params, S.Zero)
    zero_gradient = [S.Zero] * len(params)
    rows = [
        [*(extract_linear_gradient(form, params) or zero_gradient), substitute_symbols(form, origin)] for form in forms
    ]
    if all(row[-1] == 0 for row in rows):
        return enumerate_sign_patterns(_to_numeric_forms(rows))
    # Homogenise: the constant term is the coefficient of an extra parameter, whose own form must be positive.
    patterns = enumerate_sign_patterns(_to_numeric_forms([*rows, [*zero_gradient, S.One]]))
    return {pattern for pattern in patterns if pattern >> len(forms)}


def _to_numeric_forms(rows: list[list[Expr]]) -> list[Form]:
    """Return `rows` scaled to integers if all their entries are rational, and otherwise as decimals."""
    if all(entry.is_Rational for row in rows for entry in row):
        return [_scale_to_integers(row) for row in rows]
    return [[_to_decimal(entry) for entry in row] for row in rows]


def _scale_to_integers(row: list[Expr]) -> list[int]:
    common_denominator = math.lcm(*(entry.q for entry in row))
    return [int(entry * common_denominator) for entry in row]


def _to_decimal(number: Expr) -> decimal.Decimal:
    value = evaluate_precisely(number, digits=DECIMAL_PRECISION)
    return decimal.Decimal(get_mp_context().nstr(value, DECIMAL_PRECISION))


def _enumerate_univariate_patterns(forms: list[Expr], params: tuple[sp.Symbol, ...]) -> set[int]:
    """Return the sign patterns of non-linear `forms` in one parameter, at their roots and between them."""
    root_lists = (
        [find_roots(form, params[0], Facts(), include_poles=True) for form in forms] if len(params) == 1 else None
    )
    if root_lists is None or None in root_lists:
        raise ModelError(
            f"An exact count requires comparisons that are linear in the parameters {list(params)}. Give each "
            "coefficient its own parameter, as in 'x^2 + y^2 + a*x + b*y + c <= 0' for discs."
        )
    check_step_count(STEPS_PER_SIGN_EVALUATION * len(forms) ** 2)
    roots = sorted(
        {root.value for root_list in root_lists for root in root_list or ()},
        key=lambda root: evaluate_precisely(root, digits=ROOT_COMPARISON_DIGIT_COUNT),
    )
    endpoints = [roots[0] - 1, *roots, roots[-1] + 1] if roots else [S.Zero]
    midpoints = [(lower + upper) / 2 for lower, upper in itertools.pairwise(endpoints)]
    patterns = set()
    for value in endpoints + midpoints:
        signs = [evaluate_sign(form, {params[0]: value}) for form in forms]
        if None not in signs:
            patterns.add(sum(1 << index for index, sign in enumerate(signs) if sign == 1))
    return patterns
