"""Conversion between SymPy relations and facts."""

from typing import Any

import sympy as sp
from sympy import S
from sympy.core.relational import Relational

from symm._algebra.facts import Fact
from symm._algebra.signs import NONNEGATIVE, NONZERO, POSITIVE
from symm._core.branch import to_branch_form
from symm.errors import ModelError

_OPERATORS_BY_SIGNS = frozendict({POSITIVE: ">", NONNEGATIVE: ">=", NONZERO: "!="})
_SIGNS_BY_OPERATOR = frozendict({operator: signs for signs, operator in _OPERATORS_BY_SIGNS.items()})


def extract_facts(condition: Any) -> list[Fact]:
    """Return the facts that `condition`, an inequality or a conjunction of inequalities, states."""
    if condition is S.true:
        return []
    if condition is S.false:
        return [Fact(S.NegativeOne)]
    if isinstance(condition, sp.And):
        return [fact for operand in condition.args for fact in extract_facts(operand)]
    if not isinstance(condition, Relational) or condition.rel_op == "==":
        raise ModelError(
            f"Cannot assume {condition}. An assumption is an inequality, such as 'k > 0' or '0 < tau < 1'; "
            "to fix a constant, write its value or use `at`."
        )
    if {condition.lhs, condition.rhs} & {S.Infinity, S.NegativeInfinity}:
        return []
    signs = _SIGNS_BY_OPERATOR[condition.rel_op.replace("<", ">")]
    if signs != NONZERO and isinstance(condition.lts, sp.Abs) and not condition.gts.has(sp.Abs):
        bound, argument = to_branch_form(condition.gts), to_branch_form(condition.lts.args[0])
        return [Fact(bound - argument, signs), Fact(bound + argument, signs)]
    difference = to_branch_form(condition.lhs - condition.rhs)
    return [Fact(-difference if condition.rel_op in ("<", "<=") else difference, signs)]


def to_relation(fact: Fact) -> Any:
    """Return `fact` as a SymPy relation, with each term on the side where it has no minus sign."""
    left = sp.Add(*(term for term in sp.Add.make_args(fact.expr) if not term.could_extract_minus_sign()))
    right = left - fact.expr
    operator = _OPERATORS_BY_SIGNS[fact.signs]
    if left.is_number and not right.is_number:
        left, right = right, left
        operator = operator.replace(">", "<")
    if right.is_number and (coefficient := left.as_coeff_Mul(rational=True)[0]) > 0:
        left, right = left / coefficient, right / coefficient
    return Relational(left, right, operator, evaluate=False)
