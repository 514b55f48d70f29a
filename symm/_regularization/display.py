"""The expressions and equations of a variational problem in the form that users see."""

import sympy as sp
from sympy import Expr

from symm._algebra.display_form import name_bound_variables, to_display_form
from symm._algebra.facts import Facts
from symm._regularization.functional import Functional
from symm._regularization.jets import JETS

_INTEGRATION_VARIABLE_NAMES = ("u", "v", "w", "t", "s")


def to_display_expression(expr: Expr, facts: Facts) -> Expr:
    """Return `expr` in display form, with a letter for each variable of integration."""
    return name_bound_variables(to_display_form(expr, facts), _INTEGRATION_VARIABLE_NAMES)


def to_display_equation(functional: Functional, expr: Expr, point: Expr | None = None) -> sp.Eq:
    """Return the equation `expr` = 0 with the terms in f on the left. The jets are taken at `point`, or else at x."""
    data_terms, jet_terms = expr.as_independent(*JETS, as_Add=True)
    left = to_display_form(functional.to_function_form(jet_terms, point), functional.facts)
    right = to_display_form(-data_terms, functional.facts)
    return sp.Eq(left, right, evaluate=False)
