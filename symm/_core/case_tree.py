"""A result for each region of the constants."""

import operator
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from sympy import Expr, S

from symm._core.branch import Branch
from symm.errors import IrregularError

type Region = tuple[Expr, ...]  # the set where all these expressions are positive


class Leaf[T](NamedTuple):
    region: Region
    value: T


@dataclass(frozen=True)
class CaseTree[T]:
    """A decision tree on signs, stored as its leaves. The region of a leaf is its path from the root.

    Iteration yields the leaves that have a value. `exclusions` are those where the problem is irregular.
    """

    leaves: tuple[Leaf[T], ...]
    exclusions: tuple[Leaf[IrregularError], ...] = ()

    def __iter__(self) -> Iterator[Leaf[T]]:
        return iter(self.leaves)

    def __len__(self) -> int:
        return len(self.leaves)

    @property
    def values(self) -> list[T]:
        return [leaf.value for leaf in self.leaves]

    def require_leaves(self) -> Self:
        """Return this tree, or raise the first exclusion if no region has a value."""
        if not self.leaves:
            raise self.exclusions[0].value
        return self

    def map_leaves[U](self, compute_value: Callable[[Region, T], U]) -> CaseTree[U]:
        """Replace each value with `compute_value(region, value)`."""
        return CaseTree(tuple(Leaf(leaf.region, compute_value(*leaf)) for leaf in self), self.exclusions)

    def map_values[U](self, compute_value: Callable[[T], U]) -> CaseTree[U]:
        """Replace each value with `compute_value(value)`."""
        return self.map_leaves(lambda _, value: compute_value(value))

    def refine_leaves[U](self, build_subtree: Callable[[Region, T], CaseTree[U]]) -> CaseTree[U]:
        """Replace each leaf with `build_subtree(region, value)`. The subtrees' exclusions precede the earlier ones."""
        leaves: list[Leaf[U]] = []
        exclusions: list[Leaf[IrregularError]] = []
        for region, value in self:
            subtree = build_subtree(region, value)
            leaves += [Leaf(region + leaf.region, leaf.value) for leaf in subtree.leaves]
            exclusions += [Leaf(region + leaf.region, leaf.value) for leaf in subtree.exclusions]
        return CaseTree(tuple(leaves), (*exclusions, *self.exclusions))

    def remove_conditions(self, conditions: Collection[Expr]) -> CaseTree[T]:
        """Remove `conditions`, which the caller states separately, from the region of each leaf."""
        leaves = (Leaf(tuple(expr for expr in region if expr not in conditions), value) for region, value in self)
        return CaseTree(tuple(leaves), self.exclusions)

    def group_regions(self, is_equal: Callable[[T, T], bool] = operator.eq) -> dict[T, list[Region]]:
        """Return the regions of each distinct value. The first of several equal values is the key."""
        groups: dict[T, list[Region]] = {}
        for region, value in self:
            key = next((earlier for earlier in groups if is_equal(earlier, value)), value)
            groups.setdefault(key, []).append(region)
        return groups

    def to_branch(self: CaseTree[Expr]) -> Expr:
        """Return one expression of nested `Branch` nodes. It is nan in a region without a value."""
        return _join_leaves(self.leaves)


def _join_leaves(leaves: Sequence[Leaf[Expr]]) -> Expr:
    if not leaves:
        return S.NaN
    if not leaves[0].region:
        return leaves[0].value
    switch = leaves[0].region[0]
    above = [Leaf(region[1:], value) for region, value in leaves if region[0] == switch]
    below = [Leaf(region[1:], value) for region, value in leaves if region[0] != switch]
    return Branch(switch, _join_leaves(above), _join_leaves(below))
