"""`check`, which compares a typed claim with a formula."""

from typing import Any

import sympy as sp
from sympy import Expr

from symm._algebra.facts import Facts
from symm._algebra.relations import extract_facts
from symm._checking.claims import check_claim
from symm._checking.comparison import ComparisonSettings
from symm._checking.verdict import Verdict
from symm._core.arguments import to_list
from symm._core.context import run_in_context
from symm._notation.functions import to_quantity
from symm._notation.names import Scope
from symm._notation.reader import Reader
from symm._problem.claim_input import read_claim
from symm.errors import ModelError


@run_in_context
def check(claim: Any, truth: Any, *, assume: Any = ()) -> Verdict:
    """Check whether a claim equals the truth wherever the assumptions hold.

    Parameters
    ----------
    claim : str, sympy.Expr or sympy.Matrix
        The formula to check. In a text, a decimal of two or more significant digits may have been rounded.
    truth : str, sympy.Expr or sympy.Matrix
        The correct formula.
    assume : str, condition or sequence of these, optional
        Inequalities on the symbols. An equation such as ``"k == 1"`` fixes the value of a symbol.

    Returns
    -------
    Verdict
        It is truthy only if the claim is correct. Otherwise it has a counterexample and a hint, if any were found.

    Raises
    ------
    NotationError
        If a text cannot be parsed, or is ambiguous.
    ModelError
        If the assumptions contradict each other.

    Examples
    --------
    >>> import symm
    >>> symm.check("πσ²/2", "pi*sigma**2/2").status
    'correct'
    >>> symm.check("sqrt(s^2)", "s").status
    'incorrect'
    >>> symm.check("sqrt(s^2)", "s", assume="s > 0").status
    'correct'
    """
    reader = Reader(Scope(allows_undeclared_functions=True))
    reader.declare_symbols(truth, claim, to_list(assume))
    truth_formula = to_quantity(reader.read_value(truth))
    facts, fixed_values = _read_assumptions(assume, reader)
    claim_formula, decimals = read_claim(claim, reader)
    settings = ComparisonSettings(facts, decimals=decimals)
    return check_claim(claim_formula.xreplace(fixed_values), truth_formula.xreplace(fixed_values), settings)


def _read_assumptions(assume: Any, reader: Reader) -> tuple[Facts, dict[sp.Symbol, Expr]]:
    """Return the facts in `assume` and in the user's own symbols, and the values that equations in `assume` fix."""
    conditions = reader.read_conditions(assume)
    fixed_values = {c.lhs: c.rhs for c in conditions if isinstance(c, sp.Eq) and c.lhs.is_Symbol}
    constraints = [
        condition.xreplace(fixed_values)
        for condition in (*conditions, *reader.list_symbol_assumptions())
        if not (isinstance(condition, sp.Eq) and condition.lhs in fixed_values)
    ]
    integers = [symbol for symbol, user_symbol in reader.user_symbols.items() if user_symbol.is_integer]
    facts = Facts([fact for constraint in constraints for fact in extract_facts(constraint)], integers)
    if not facts.is_consistent:
        raise ModelError(f"The assumptions contradict each other, with assume={assume!r}. Drop or correct one.")
    return facts, fixed_values
