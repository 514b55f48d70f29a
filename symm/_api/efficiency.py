"""`efficiency`: the asymptotic relative efficiency of two estimators."""

from typing import Any

import sympy as sp
from sympy import Expr

from symm._api.derivation import Derivation
from symm._asymptotics.efficiency import Marginal, compute_efficiency, extract_marginal
from symm._core.context import run_in_context
from symm._core.matrices import list_entries
from symm._notation.names import normalize_name
from symm._problem.problem import get_user_parameter
from symm.errors import ModelError


@run_in_context
def efficiency(a: Derivation, b: Derivation, *, component: Any = None, standardize: bool = False) -> Expr:
    """Return the efficiency of `a` relative to `b`, which is ``b.variance / a.variance``.

    Parameters
    ----------
    a, b : Derivation
        The two estimators.
    component : str, sympy.Symbol, int or tuple of two of these, optional
        The name or index of the parameter to compare, if there are several. A tuple selects one in `a` and one in `b`.
    standardize : bool, default False
        Whether to divide each variance by its squared limit, as is usual for estimators of scale.

    Returns
    -------
    sympy.Expr
        The efficiency. It exceeds 1 if `a` has the smaller variance.

    Raises
    ------
    ModelError
        If the limits differ and `standardize` is False, a limit is 0 and `standardize` is True, or `component` selects
        no parameter.

    Examples
    --------
    >>> import symm
    >>> mean = symm.derive("(x - theta)^2", "Normal(0, 1)")
    >>> median = symm.derive("abs(x - theta)", "Normal(0, 1)")
    >>> symm.efficiency(median, mean)
    2/pi
    """
    check_derivation(a, "a")
    check_derivation(b, "b")
    user_symbols = b._asymptotics.problem.user_symbols | a._asymptotics.problem.user_symbols
    return compute_component_efficiency(a, b, component, standardize).xreplace(user_symbols)


def check_derivation(value: Any, name: str) -> None:
    """Raise `ModelError` for the argument `name` unless `value` is a `Derivation`."""
    if not isinstance(value, Derivation):
        raise ModelError(f"`{name}` must be a result of `derive`, not {type(value).__name__}.")


def compute_component_efficiency(
    a: Derivation, b: Derivation, component: Any = None, standardize: bool = False
) -> Expr:
    """Return the value of `efficiency` in internal symbols."""
    component_a, component_b = component if isinstance(component, tuple) else (component, component)
    return compute_efficiency(select_marginal(a, component_a), select_marginal(b, component_b), standardize)


def select_marginal(derivation: Derivation, component: Any) -> Marginal:
    """Return the marginal with the name or index `component`. A scalar estimator ignores `component`."""
    asymptotics = derivation._asymptotics
    component_count = len(list_entries(asymptotics.theta0))
    if component_count == 1:
        return extract_marginal(asymptotics, 0)
    if isinstance(component, int) and -component_count <= component < component_count:
        return extract_marginal(asymptotics, component)
    # The components of a transformed estimator have no names.
    names = (
        [] if asymptotics.target else [normalize_name(get_user_parameter(p).name) for p in asymptotics.problem.params]
    )
    if isinstance(component, str | sp.Symbol) and (name := normalize_name(str(component))) in names:
        return extract_marginal(asymptotics, names.index(name))
    raise ModelError(
        f"The estimator has several components, so `component` must be one of {[*names, *range(component_count)]}, "
        f"not {component!r}."
    )
