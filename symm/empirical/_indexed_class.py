"""A class of sets or functions that is indexed by parameters."""

from dataclasses import dataclass, replace
from typing import Any, Self

import sympy as sp
from sympy import Expr

from symm._algebra.facts import Facts
from symm._asymptotics.vc_classes import DimensionBound, bound_vc_dimension, to_sign_formula
from symm._core.arguments import to_list
from symm._core.branch import to_branch_form
from symm._core.traversal import get_free_symbols, has_any_symbol, sort_symbols
from symm._notation.functions import is_condition, to_quantity
from symm._notation.reader import Reader
from symm.errors import ModelError


@dataclass(frozen=True)
class IndexedClass:
    """The sets or functions that `member` defines as `params` range over the values that `facts` admit."""

    member: Any  # a condition for a class of sets, an expression for a class of functions
    params: list[sp.Symbol]
    variables: list[sp.Symbol]  # all other symbols of `member`
    facts: Facts

    @property
    def is_set_class(self) -> bool:
        return is_condition(self.member)

    @property
    def function(self) -> Expr:
        """The member in branch form. For a class of sets it is the indicator."""
        return to_branch_form(to_quantity(self.member))

    def check_variables(self) -> None:
        """Raise `ModelError` unless the class has variables, and their range is independent of the parameters."""
        if not self.variables:
            raise ModelError(f"The class {self.member} has no variable: all its symbols are in `params`.")
        for fact in self.facts.facts:
            if has_any_symbol(fact.expr, self.params) and has_any_symbol(fact.expr, self.variables):
                raise ModelError(f"`assume` must not relate parameters to variables, but it constrains {fact.expr}.")

    def to_set_class(self) -> Self:
        """Return the subgraphs of a class of functions, with the height as the last variable, or else this class."""
        if self.is_set_class:
            return self
        height = next(symbol for symbol in sp.symbols("t y s t_level") if symbol not in get_free_symbols(self.member))
        return replace(self, member=sp.Ge(self.member, height, evaluate=False), variables=[*self.variables, height])

    def bound_dimension(self) -> DimensionBound | None:
        """Return an upper bound on the VC dimension, or None if the class cannot be proved to be VC."""
        sets = self.to_set_class()
        return bound_vc_dimension(to_sign_formula(sets.member, sets.params), sets.params, sets.variables, sets.facts)


def read_indexed_class(member_source: Any, param_sources: Any, assume: Any, reader: Reader) -> IndexedClass:
    """Parse a class. Raise `ModelError` unless its parameters are real symbols of the member."""
    reader.declare_symbols(member_source, to_list(param_sources), to_list(assume))
    params = reader.read_names(param_sources)
    member = _read_member(member_source, reader)
    symbols = get_free_symbols(member)
    if not params:
        raise ModelError("`params` is empty. Name the parameters of the class.")
    if unused_params := [param for param in params if param not in symbols]:
        raise ModelError(f"The class {member} does not depend on the parameter {unused_params[0]}.")
    facts = reader.read_facts(assume)
    if integer_params := [param for param in params if param in facts.integers]:
        raise ModelError(f"The parameter {integer_params[0]} ranges over an interval, so it cannot be an integer.")
    return IndexedClass(member, params, sort_symbols(symbols - set(params)), facts)


def _read_member(source: Any, reader: Reader) -> Any:
    """Parse a condition or a scalar expression. An indicator is converted to its condition."""
    member = reader.read_value(source)
    if isinstance(member, tuple):
        member = sp.And(*member)
    if _is_indicator(member):
        member = member.args[0].cond
    return member if is_condition(member) else reader.read_scalar(member, "A member of the class")


def _is_indicator(expr: Any) -> bool:
    if not isinstance(expr, sp.Piecewise):
        return False
    return [value for value, _ in expr.args] == [1, 0] and expr.args[1].cond is sp.true
