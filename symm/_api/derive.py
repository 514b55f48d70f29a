"""`derive`, and the criteria that it takes besides a loss."""

from typing import Any

import sympy as sp

from symm._api.derivation import Derivation, DerivationRequest
from symm._api.validation import validate_nonnegative
from symm._asymptotics.derivation import derive_asymptotics
from symm._core.arguments import to_list
from symm._core.context import enter_context
from symm._problem.criterion_input import EquationsInput, LikelihoodInput, to_criterion_input
from symm._problem.problem_input import read_problem
from symm.errors import ModelError


def derive(criterion: Any, model: Any = None, params: Any = None, *, assume: Any = (), effort: float = 2) -> Derivation:
    """Derive the limit law of an estimator under a model.

    Parameters
    ----------
    criterion : str, sympy.Expr or criterion
        A loss, or the result of `equations`, `likelihood`, `u_statistic` or `l_statistic`.
    model : str, sympy.stats variable or frozen scipy.stats law, optional
        The law of one observation, such as ``"x ~ Normal(mu, sigma)"``. For a likelihood it defaults to the family.
    params : str or sequence, optional
        The parameters. The default is ``theta``, or all symbols of a likelihood's family.
    assume : str, condition or sequence of these, optional
        Inequalities on the constants or the parameters.
    effort : float, default 2
        The seconds that SymPy may spend on integrals for which symm has no rule.

    Returns
    -------
    Derivation
        θ₀, ψ, V, J, the influence function and the asymptotic variance.

    Raises
    ------
    NotationError
        If a text cannot be parsed, or is ambiguous.
    ModelError
        If the arguments do not define a problem, or exceed a size limit.
    IrregularError
        If the √n theory does not apply.

    Examples
    --------
    >>> import symm
    >>> symm.derive("abs(x - theta)", "x ~ Normal(mu, sigma)").variance
    pi*sigma**2/2
    """
    request = DerivationRequest(
        to_criterion_input(criterion),
        tuple(to_list(params)),
        tuple(to_list(assume)),
        validate_nonnegative(effort, "effort"),
    )
    with enter_context(request.effort):
        problem = read_problem(request.criterion, model, request.params, request.assume)
        return Derivation(request, derive_asymptotics(problem))


def equations(psi: Any) -> EquationsInput:
    """Define an estimator by estimating equations Eψ = 0.

    Parameters
    ----------
    psi : str, sympy.Expr, sympy.Matrix or sequence
        The estimating functions, one for each parameter.

    Returns
    -------
    criterion
        An argument for `derive` and `fit`.

    Raises
    ------
    ModelError
        If `psi` is empty.

    Examples
    --------
    >>> import symm
    >>> moments = symm.equations(["x - m", "(x - m)^2 - v"])
    >>> list(symm.derive(moments, "Normal(mu, sigma)", ["m", "v"]).theta0)
    [mu, sigma**2]
    """
    formulas = tuple(psi if isinstance(psi, sp.MatrixBase) else to_list(psi))
    if not formulas:
        raise ModelError("`psi` is empty. Give at least one estimating equation.")
    return EquationsInput(formulas)


def likelihood(family: Any) -> LikelihoodInput:
    """Define the maximum-likelihood estimator of a family.

    Parameters
    ----------
    family : str or sympy.stats variable
        A model whose symbols are the parameters, such as ``"x ~ Gamma(a, t)"``. `derive` or `fit` parses it, and
        reports any error.

    Returns
    -------
    criterion
        The negative log-likelihood, as an argument for `derive` and `fit`.

    Examples
    --------
    >>> import symm
    >>> symm.derive(symm.likelihood("x ~ Poisson(lam)")).fisher_information
    1/lam
    """
    return LikelihoodInput(family)
