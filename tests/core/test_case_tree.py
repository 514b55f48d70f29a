"""`CaseTree` operations."""

import pytest
import sympy as sp

from symm._core.case_tree import CaseTree, Leaf
from symm.errors import IrregularError

a, b = sp.symbols("a b")
BY_SIGN_OF_A = CaseTree((Leaf((a,), sp.S(1)), Leaf((-a,), sp.S(2))))


def exclude_negative_b(region, value):
    return CaseTree((Leaf((b,), 10 * value),), (Leaf((-b,), IrregularError("boundary", str(region))),))


def test_refine_leaves_concatenates_regions():
    tree = BY_SIGN_OF_A.refine_leaves(exclude_negative_b)
    assert list(tree) == [((a, b), 10), ((-a, b), 20)]
    assert [region for region, _ in tree.exclusions] == [(a, -b), (-a, -b)]
    assert list(tree.remove_conditions([b])) == [((a,), 10), ((-a,), 20)]


@pytest.mark.parametrize(("a_value", "b_value", "expected"), [(1, 1, 10), (-1, 1, 20), (1, -1, sp.nan)])
def test_to_branch_selects_leaf_and_is_nan_in_exclusions(a_value, b_value, expected):
    branch = BY_SIGN_OF_A.refine_leaves(exclude_negative_b).to_branch()
    assert branch.subs({a: a_value, b: b_value}) == expected


def test_group_regions_merges_equal_values():
    assert BY_SIGN_OF_A.group_regions() == {1: [(a,)], 2: [(-a,)]}
    assert BY_SIGN_OF_A.group_regions(lambda first, second: True) == {1: [(a,), (-a,)]}


def test_require_leaves_raises_newest_exclusion():
    tree = BY_SIGN_OF_A.refine_leaves(exclude_negative_b)
    empty_tree = tree.refine_leaves(lambda region, value: CaseTree((), (Leaf((), IrregularError("degenerate", "")),)))
    with pytest.raises(IrregularError, match="degenerate"):
        empty_tree.require_leaves()
