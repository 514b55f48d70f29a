"""`tune`, `crossover` and `plot_efficiency`: an efficiency as a function of one constant."""

from collections.abc import Set
from typing import Any

import sympy as sp
from sympy import Expr, S

from symm._api.derivation import Derivation
from symm._api.derive import derive
from symm._api.efficiency import check_derivation, compute_component_efficiency
from symm._asymptotics.efficiency_curve import EfficiencyCurve, ExplicitCurve, ImplicitCurve, find_curve_roots
from symm._core.branch import to_branch_form
from symm._core.context import run_in_context
from symm._core.traversal import get_free_symbols, sort_symbols
from symm._notation.names import normalize_name
from symm._notation.reader import Reader
from symm._problem.parameter_space import extract_box_bounds
from symm._report.plots import format_plot_label, plot_curves
from symm.errors import ModelError


@run_in_context
def tune(
    d: Derivation,
    constant: Any,
    *,
    efficiency: Any,
    reference: Any,
    component: Any = None,
    standardize: bool = False,
    between: Any = None,
) -> float:
    """Find the value of a constant at which an estimator has a given efficiency.

    Parameters
    ----------
    d : Derivation
        The estimator, with `constant` as the only constant on which its efficiency depends.
    constant : str or sympy.Symbol
        The constant to tune.
    efficiency : float or str
        The required efficiency relative to `reference`, such as 0.95 or ``"95%"``.
    reference : Derivation or criterion
        The estimator to compare with. A criterion is derived under the model of `d`.
    component, standardize
        As for `symm.efficiency`.
    between : tuple of two floats, optional
        The interval to search. The default is the range that the assumptions admit.

    Returns
    -------
    float
        The value of `constant`.

    Raises
    ------
    ModelError
        If no value or several values give `efficiency`, or the efficiency is not a numeric function of `constant`.

    Examples
    --------
    >>> import symm
    >>> huber = symm.derive(symm.losses.huber("k"), "Normal(0, 1)")
    >>> round(symm.tune(huber, "k", efficiency=0.95, reference=symm.losses.squared()), 3)
    1.345
    """
    check_derivation(d, "d")
    level = Reader().read_scalar(efficiency, "`efficiency`")
    if not (level.is_number and level.is_positive):
        raise ModelError(f"`efficiency` must be a positive number such as 0.95, not {efficiency!r}.")
    if not isinstance(reference, Derivation):
        reference = derive(reference, d._asymptotics.original_problem.observation)
    curve = _build_curve(d, reference, constant, between, component=component, standardize=standardize)
    roots, efficiencies = find_curve_roots(curve, level)
    if len(roots) > 1:
        root_list = " and ".join(f"{root:.6g}" for root in roots)
        raise ModelError(
            f"The efficiency is {efficiency} at {curve.symbol} = {root_list}. Select one with between=(low, high)."
        )
    if not roots:
        message = f"No value of {curve.symbol} gives the efficiency {efficiency}."
        if len(efficiencies):
            message += f" It ranges from {efficiencies.min():.4g} to {efficiencies.max():.4g}."
        raise ModelError(message)
    return roots[0]


@run_in_context
def crossover(
    a: Derivation,
    b: Derivation,
    constant: Any,
    *,
    component: Any = None,
    standardize: bool = False,
    between: Any = None,
) -> list[float]:
    """Find the values of a constant at which two estimators are equally efficient.

    Parameters
    ----------
    a, b : Derivation
        The two estimators.
    constant : str or sympy.Symbol
        The only constant on which their relative efficiency depends.
    component, standardize
        As for `symm.efficiency`.
    between : tuple of two floats, optional
        The interval to search. The default is the range that the assumptions admit.

    Returns
    -------
    list of float
        The values of `constant`, in increasing order.

    Raises
    ------
    ModelError
        If the efficiency is not a numeric function of `constant`, or is 1 for all its values.

    Examples
    --------
    >>> import symm
    >>> mean = symm.derive("(x - theta)^2", "StudentT(nu)")
    >>> median = symm.derive("abs(x - theta)", "StudentT(nu)")
    >>> [round(nu, 2) for nu in symm.crossover(median, mean, "nu")]
    [4.68]
    """
    curve = _build_curve(a, b, constant, between, component=component, standardize=standardize)
    return find_curve_roots(curve, S.One).roots


@run_in_context
def plot_efficiency(
    a: Derivation,
    b: Derivation,
    constant: Any,
    between: Any = None,
    *,
    names: tuple[str, str] = ("a", "b"),
    **options: Any,
) -> Any:
    """Plot the efficiency of `a` relative to `b` against a constant.

    Parameters
    ----------
    a, b : Derivation
        The two estimators.
    constant : str or sympy.Symbol
        The only constant on which their relative efficiency depends.
    between : tuple of two floats, optional
        The interval to plot. The default is the range that the assumptions admit, or 10 units of it if it is unbounded.
    names : tuple of two str, default ("a", "b")
        The names of the estimators in the axis label.
    **options
        `component` and `standardize`, as for `symm.efficiency`.

    Returns
    -------
    matplotlib.figure.Figure
        The plot.

    Raises
    ------
    ModelError
        If the efficiency is not a numeric function of `constant`.

    Examples
    --------
    >>> import symm
    >>> huber = symm.derive(symm.losses.huber("k"), "Normal(0, 1)")
    >>> mean = symm.derive(symm.losses.squared(), "Normal(0, 1)")
    >>> figure = symm.plot_efficiency(huber, mean, "k", (0, 3), names=("Huber", "the mean"))
    >>> figure.axes[0].get_ylabel()
    'efficiency of Huber relative to the mean'
    """
    curve = _build_curve(a, b, constant, between, **options)
    grid = curve.build_plot_grid()
    y_label = f"efficiency of {names[0]} relative to {names[1]}"
    return plot_curves(grid, {"": curve.evaluate_grid(grid)}, format_plot_label(curve.symbol), y_label)


def _build_curve(a: Derivation, b: Derivation, constant: Any, between: Any, **options: Any) -> EfficiencyCurve:
    """Return `efficiency(a, b, **options)` as a function of `constant`, restricted to the interval `between`."""
    check_derivation(a, "a")
    check_derivation(b, "b")
    estimators = (a._asymptotics, b._asymptotics)
    constants = {normalize_name(s.name): s for estimator in estimators for s in estimator.original_problem.constants}
    symbol = constants.get(normalize_name(str(constant)))
    if symbol is None:
        raise ModelError(
            f"`{constant}` is not a constant of either derivation. They have {', '.join(constants) or 'none'}."
        )

    is_implicit = any(estimator.symbolic_unknowns for estimator in estimators)
    expr = None if is_implicit else to_branch_form(compute_component_efficiency(a, b, **options))
    _check_single_constant(set(constants.values()) if expr is None else get_free_symbols(expr), symbol)
    if any(estimator.problem.observation.unspecified_laws for estimator in estimators):
        raise ModelError("The efficiency has no numeric value under an unspecified law. Name a law with .under(...).")

    facts = (fact for estimator in estimators for fact in estimator.facts.facts)
    conditions = tuple(fact for fact in facts if get_free_symbols(fact.expr) == {symbol})
    (lower,), (upper,), _ = extract_box_bounds(conditions, [symbol])
    if between is not None:
        lower = max(lower, float(between[0]))
        upper = min(upper, float(between[1]))
    if expr is not None:
        return ExplicitCurve(symbol, lower, upper, expr, conditions)

    def derive_efficiency(value: float) -> Expr:
        a_at_value = _substitute_constant(a, symbol, value)
        b_at_value = _substitute_constant(b, symbol, value)
        return to_branch_form(compute_component_efficiency(a_at_value, b_at_value, **options))

    return ImplicitCurve(symbol, lower, upper, derive_efficiency)


def _check_single_constant(symbols: Set[sp.Symbol], constant: sp.Symbol) -> None:
    if other_symbols := sort_symbols(symbols - {constant}):
        raise ModelError(
            f"The efficiency depends on {other_symbols[0]} as well as on {constant}. Give it a value with .at(...)."
        )


def _substitute_constant(derivation: Derivation, symbol: sp.Symbol, value: float) -> Derivation:
    has_symbol = symbol in derivation._asymptotics.original_problem.constants
    return derivation.at({symbol: value}) if has_symbol else derivation
