"""`bridge_covariance`: the covariance of the P-Brownian bridge, which is the limit of the empirical process."""

from functools import partial
from typing import Any

import sympy as sp
from sympy import Expr

from symm._algebra.display_form import name_bound_variables
from symm._algebra.facts import Facts
from symm._core.arguments import to_list
from symm._core.branch import to_branch_form
from symm._core.context import run_in_context
from symm._distributions.model import Model
from symm._integration.engine import ExpectationEngine
from symm._integration.expectation import evaluate_by_cases
from symm._notation.reader import Reader
from symm._problem.integrand_input import read_integrand_setting
from symm._problem.model_input import read_model


@run_in_context
def bridge_covariance(functions: Any, model: Any, *, assume: Any = ()) -> sp.ImmutableMatrix:
    """Return the covariance matrix of the P-Brownian bridge at given functions.

    Parameters
    ----------
    functions : str, condition, sympy.Expr or sequence of these
        Functions of the model's variables. A condition denotes its indicator.
    model : str, sympy.stats variable or frozen scipy.stats law
        The law P of one observation.
    assume : str, condition or sequence of these, optional
        Inequalities on the constants.

    Returns
    -------
    sympy.ImmutableMatrix
        P(gh) − Pg Ph for each pair g, h of `functions`.

    Raises
    ------
    IrregularError
        If a function is not square integrable.

    Examples
    --------
    >>> import symm
    >>> symm.empirical.bridge_covariance(["x <= s", "x <= t"], "x ~ F", assume="s < t")[0, 1]
    (1 - F(t))*F(s)
    """
    reader = Reader()
    sources = to_list(functions)
    reader.declare_symbols(sources, to_list(assume))
    law = read_model(model, reader)
    exprs = [to_branch_form(reader.read_scalar(source, "A function")) for source in sources]
    law, facts = read_integrand_setting(law, sp.Tuple(*exprs), assume, reader)
    covariance = sp.zeros(len(exprs))
    for i, g in enumerate(exprs):
        for j, h in enumerate(exprs[: i + 1]):
            covariance[i, j] = covariance[j, i] = evaluate_by_cases(partial(_compute_covariance, g, h, law), facts)
    return name_bound_variables(covariance.as_immutable()).xreplace(reader.user_symbols)


def _compute_covariance(g: Expr, h: Expr, model: Model, facts: Facts) -> Expr:
    engine = ExpectationEngine(model, facts)
    return engine.compute_mean(g * h) - engine.compute_mean(g) * engine.compute_mean(h)
