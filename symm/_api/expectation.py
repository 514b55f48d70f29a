"""`expectation`, the public entry point of the integration layer."""

from typing import Any

import sympy as sp
from sympy import Expr

from symm._algebra.display_form import name_bound_variables
from symm._api.validation import validate_nonnegative
from symm._core.arguments import to_list
from symm._core.branch import to_branch_form
from symm._core.context import enter_context, run_in_context
from symm._core.traversal import has_any_symbol
from symm._distributions.model import Model
from symm._integration.expectation import compute_expectation
from symm._integration.quadrature import to_quadrature_nodes
from symm._notation.names import normalize_name
from symm._notation.reader import Reader
from symm._notation.statements import Statement
from symm._problem.integrand_input import read_integrand_setting
from symm._problem.model_input import read_model

MAX_COPY_COUNT = 9


@run_in_context
def expectation(expr: Any, model: Any, *, assume: Any = (), effort: float = 2) -> Any:
    """Compute the expectation of an expression under a model.

    Parameters
    ----------
    expr : str, sympy.Expr or sympy.Matrix
        A function of the observed variables. A condition counts as its indicator. ``x1`` to ``x9`` are independent
        observations of ``x``, unless ``x`` itself occurs.
    model : str, sympy.stats variable or frozen scipy.stats law
        The law of one observation, such as ``"x ~ Normal(mu, sigma)"``.
    assume : str, condition or sequence of these, optional
        Inequalities on the constants.
    effort : float, default 2
        The seconds that SymPy may spend on integrals for which symm has no rule, for each entry of a matrix.

    Returns
    -------
    sympy.Expr or sympy.Matrix
        A closed form that quadrature has confirmed, or else an unevaluated integral or sum. If the expectation exists
        only for some values of the constants, the result is a `Piecewise` that is nan for the others.

    Raises
    ------
    NotationError
        If a text cannot be parsed, or is ambiguous.
    ModelError
        If `model` is not a probability law, contradicts `assume`, or has values at which `expr` is not real.
    IrregularError
        If the expectation does not exist for any values of the constants.

    Examples
    --------
    >>> import symm
    >>> symm.expectation("abs(x - mu)", "x ~ Laplace(mu, b)")
    b
    >>> symm.expectation("max(x1, x2)", "x ~ Uniform(0, 1)")
    2/3
    """
    reader = Reader()
    reader.declare_symbols(expr, to_list(assume))
    parsed_model = read_model(model, reader)
    integrand = reader.read_value(expr)
    if not isinstance(integrand, sp.MatrixBase):
        integrand = reader.read_scalar(expr, "The integrand")
    joint_model, facts = read_integrand_setting(_build_joint_model(parsed_model, integrand), integrand, assume, reader)

    def compute_entry(entry: Expr) -> Expr:
        with enter_context(validate_nonnegative(effort, "effort")):
            mean = compute_expectation(to_quadrature_nodes(to_branch_form(entry)), joint_model, facts)
        return name_bound_variables(mean).xreplace(reader.user_symbols)

    return integrand.applyfunc(compute_entry) if isinstance(integrand, sp.MatrixBase) else compute_entry(integrand)


def _build_joint_model(model: Model, integrand: Expr | sp.MatrixBase) -> Model:
    """Return the model of the independent copies x1, x2, … that `integrand` uses, or `model` if it uses none."""
    if has_any_symbol(integrand, model.names):
        return model  # next to x itself, x1 is a constant, as in ind(x < x1)
    symbols = {normalize_name(symbol.name): symbol for symbol in integrand.free_symbols - set(model.constants)}
    statements: list[Statement] = []
    for number in range(1, MAX_COPY_COUNT + 1):
        copies = {x: symbols.get(normalize_name(f"{x}{number}"), sp.Symbol(f"{x}{number}")) for x in model.names}
        if any(copy in symbols.values() for copy in copies.values()):
            statements += model.substitute_symbols(copies).statements
    return Model(tuple(statements)) if statements else model
