import sympy as sp

from symm._algebra.facts import Fact
from symm._algebra.regions import merge_regions, remove_implied_facts, to_piecewise
from symm._core.case_tree import CaseTree, Leaf

x, k, t = sp.symbols("x k t")


def test_merges_regions_that_differ_in_one_sign():
    assert merge_regions([[k, t, x], [k, t, -x], [k, -t], [-k, x]]) == [[k], [-k, x]]


def test_removes_implied_facts(facts):
    assert remove_implied_facts([Fact(x - 1), Fact(x - 2), Fact(k + 1)], facts) == [Fact(x - 2)]


def test_joins_leaves_into_a_piecewise(facts):
    tree = CaseTree((Leaf((k - 2,), k), Leaf((2 - k, k - 1), t)))
    assert to_piecewise(tree, facts) == sp.Piecewise((k, k >= 2), (t, True))
    partial_function = to_piecewise(tree, facts, is_exhaustive=False)
    assert [partial_function.subs(k, value) for value in (3, 1.5, 0.5)] == [3, t, sp.nan]
