"""U-statistics and L-statistics, as criteria for `derive` and `fit`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import sympy as sp
from sympy import Expr, S

from symm._algebra.display_form import name_bound_variables
from symm._algebra.facts import Facts
from symm._api.fit import Fit, fit
from symm._asymptotics.hoeffding import compute_exact_variance, compute_projection, compute_zeta
from symm._core.context import run_in_context
from symm._core.traversal import substitute_symbols
from symm._distributions.model import create_copy_symbol
from symm._integration.engine import ExpectationEngine
from symm._integration.expectation import evaluate_by_cases
from symm._notation.reader import Reader
from symm._problem.criteria import Kernel
from symm._problem.criterion_input import KernelInput, LStatisticInput
from symm._problem.problem import Problem
from symm._problem.problem_input import read_problem
from symm.errors import ModelError


class _FitMixin:
    """Adds the method `fit` to a criterion."""

    def fit(self, data: Any, **options: Any) -> Fit:
        """Compute the statistic from data.

        Parameters
        ----------
        data : array_like, mapping or data frame
            The observations.
        **options
            Further arguments of `symm.fit`.

        Returns
        -------
        Fit
            The estimate and its standard error.

        Raises
        ------
        DataError
            If `data` lacks a variable, or has a value that is not a finite number.

        Examples
        --------
        >>> import symm
        >>> symm.u_statistic("(x1 - x2)^2/2").fit([1, 3, 8]).estimate
        array([13.])
        """
        return fit(self, data, **options)


@dataclass(frozen=True)
class UStatistic(_FitMixin, KernelInput):
    """The mean of a kernel over all tuples of distinct observations.

    Attributes
    ----------
    kernel : str or sympy.Expr
        The kernel, as passed to `u_statistic`.
    """

    def zeta(self, model: Any, *, assume: Any = ()) -> tuple[Expr, ...]:
        """Return the variances ζ₁, …, ζₘ of the kernel's conditional means given 1, …, m observations.

        Parameters
        ----------
        model, assume
            As for `derive`.

        Returns
        -------
        tuple of sympy.Expr
            One variance for each argument of the kernel.

        Raises
        ------
        IrregularError
            If the kernel is not square integrable.

        Examples
        --------
        >>> import symm
        >>> symm.u_statistic("abs(x1 - x2)").zeta("Exponential(1)")
        (1/3, 1)
        """
        return compute_zetas(read_problem(self, model, None, assume))

    def exact_variance(self, model: Any, n: Any = "n", *, assume: Any = ()) -> Expr:
        """Return the finite-sample variance of the statistic.

        Parameters
        ----------
        model, assume
            As for `derive`.
        n : int, str or sympy.Expr, default "n"
            The sample size.

        Returns
        -------
        sympy.Expr
            The variance. It is also available for a degenerate kernel.

        Raises
        ------
        ModelError
            If `n` is less than the degree of the kernel, or is a constant of the model.
        IrregularError
            If the kernel is not square integrable.

        Examples
        --------
        >>> import symm
        >>> symm.u_statistic("x1*x2").exact_variance("Normal(0, 1)", 10)
        1/45
        """
        return compute_u_statistic_variance(read_problem(self, model, None, assume), n)

    def projection(self, model: Any, given: int = 1, *, assume: Any = ()) -> Expr:
        """Return the conditional mean of the symmetrised kernel, given its first arguments.

        Parameters
        ----------
        model, assume
            As for `derive`.
        given : int, default 1
            The number of observations to condition on. With all of them, the result is the symmetrised kernel.

        Returns
        -------
        sympy.Expr
            A function of ``x`` for one observation, and of ``x1``, ``x2``, … for several.

        Raises
        ------
        ModelError
            If `given` is not between 1 and the degree of the kernel.

        Examples
        --------
        >>> import symm
        >>> symm.u_statistic("x1*x2").projection("Normal(mu, 1)")
        mu*x
        """
        problem = read_problem(self, model, None, assume)
        degree = problem.criterion.degree
        if given not in range(1, degree + 1):
            raise ModelError(f"`given` must be an integer from 1 to {degree}, not {given!r}.")
        copy_names = {
            create_copy_symbol(variable, number): sp.Symbol(f"{variable}{number}")
            for variable in problem.observation.names
            for number in range(1, given + 1)
        }

        def compute_case(facts: Facts) -> Expr:
            return compute_projection(problem, _extract_kernel(problem), facts, given).xreplace(copy_names)

        return _evaluate_in_user_symbols(compute_case, problem)


def u_statistic(kernel: Any) -> UStatistic:
    """Define the U-statistic of a kernel.

    Parameters
    ----------
    kernel : str or sympy.Expr
        A function of the independent copies ``x1``, ``x2``, … of an observation. It need not be symmetric. It is
        parsed, and any error is reported, when the statistic is used.

    Returns
    -------
    UStatistic
        A criterion for `derive` and `fit`, with methods for its Hoeffding decomposition.

    Examples
    --------
    >>> import symm
    >>> symm.u_statistic("(x1 - x2)^2/2").exact_variance("Normal(0, 1)")
    2/(n - 1)
    """
    return UStatistic(kernel)


def compute_zetas(problem: Problem) -> tuple[Expr, ...]:
    """Return ζ₁, …, ζₘ for the kernel of `problem`, in the user's symbols."""
    orders = range(1, problem.criterion.degree + 1)
    return tuple(_evaluate_in_user_symbols(partial(_compute_kernel_zeta, problem, order), problem) for order in orders)


def compute_u_statistic_variance(problem: Problem, n: Any) -> Expr:
    """Return the variance of the U-statistic of `problem` at the unparsed sample size `n`, in the user's symbols."""
    reader = Reader()
    degree = problem.criterion.degree
    sample_size = reader.read_scalar(n, "The sample size")
    if sample_size.is_number and not (sample_size.is_Integer and sample_size >= degree):
        raise ModelError(f"The sample size `n` must be an integer of at least {degree}, not {n}.")
    if sample_size.free_symbols & set(problem.constants):
        raise ModelError(f"The sample size {sample_size} is a constant of the model. Rename it, as in n='m'.")

    def compute_case(facts: Facts) -> Expr:
        zetas = [_compute_kernel_zeta(problem, order, facts) for order in range(1, degree + 1)]
        return compute_exact_variance(zetas, sample_size)

    return _evaluate_in_user_symbols(compute_case, problem).xreplace(reader.user_symbols)


def _extract_kernel(problem: Problem) -> Expr:
    """Return the kernel in branch form. Raise `ModelError` if the criterion of `problem` is not a U-statistic."""
    if not isinstance(problem.criterion, Kernel):
        raise ModelError("`zeta` and `exact_variance` require a criterion from `u_statistic`.")
    return substitute_symbols(problem.psi[0], {problem.params[0]: S.Zero})


def _compute_kernel_zeta(problem: Problem, order: int, facts: Facts) -> Expr:
    kernel = _extract_kernel(problem)
    return compute_zeta(problem, kernel - ExpectationEngine(problem.model, facts).compute_mean(kernel), facts, order)


@run_in_context
def _evaluate_in_user_symbols(compute_case: Callable[[Facts], Expr], problem: Problem) -> Expr:
    """Join the values of `compute_case` over the cases of the constants of `problem`."""
    return name_bound_variables(evaluate_by_cases(compute_case, problem.facts)).xreplace(problem.user_symbols)


@dataclass(frozen=True)
class LStatistic(_FitMixin, LStatisticInput):
    """A weighted mean of the quantiles of the sample.

    Attributes
    ----------
    weight : str, number or sympy.Expr
        The density of the weights, as a function of the level ``u``.
    point_masses : tuple
        The pairs (level, mass) of single quantiles.
    conditions : tuple
        Inequalities on the constants in the weights.
    """


def l_statistic(weight: Any = 0, quantiles: Mapping[Any, Any] | None = None) -> LStatistic:
    """Define the L-statistic ∫₀¹ weight(u) F⁻¹(u) du, plus a weighted sum of single quantiles.

    Parameters
    ----------
    weight : str, number or sympy.Expr, default 0
        The weight, as a function of the level ``u``. It is parsed, and any error is reported, when the statistic is
        used.
    quantiles : mapping, optional
        The mass of each single quantile, by its level.

    Returns
    -------
    LStatistic
        A criterion for `derive` and `fit`.

    Examples
    --------
    >>> import symm
    >>> interquartile_range = symm.l_statistic(quantiles={0.25: -1, 0.75: 1})
    >>> symm.derive(interquartile_range, "Uniform(0, 1)").variance
    1/4
    """
    return LStatistic(weight, tuple((quantiles or {}).items()))


def trimmed_mean(fraction: Any) -> LStatistic:
    """Define the mean of the observations that remain after a fraction is removed from each tail.

    Parameters
    ----------
    fraction : str, number or sympy.Expr
        The fraction at each tail, with 0 ≤ fraction < 1/2.

    Returns
    -------
    LStatistic
        A criterion for `derive` and `fit`.

    Raises
    ------
    ModelError
        If `fraction` is a number outside its range.

    Examples
    --------
    >>> import symm
    >>> symm.trimmed_mean(0.2).fit([1, 2, 3, 7, 100]).estimate
    array([4.])
    """
    a = _read_tail_fraction(fraction)
    return LStatistic(_build_central_indicator(a) / (1 - 2 * a), (), _build_fraction_conditions(a))


def winsorized_mean(fraction: Any) -> LStatistic:
    """Define the mean of the observations after a fraction at each tail is clipped to its quantile.

    Parameters
    ----------
    fraction : str, number or sympy.Expr
        The fraction at each tail, with 0 ≤ fraction < 1/2.

    Returns
    -------
    LStatistic
        A criterion for `derive` and `fit`.

    Raises
    ------
    ModelError
        If `fraction` is a number outside its range.

    Examples
    --------
    >>> import symm
    >>> symm.winsorized_mean(0.2).fit([1, 2, 3, 7, 100]).estimate
    array([4.2])
    """
    a = _read_tail_fraction(fraction)
    point_masses = () if a == 0 else ((a, a), (1 - a, a))
    return LStatistic(_build_central_indicator(a), point_masses, _build_fraction_conditions(a))


def _read_tail_fraction(source: Any) -> Expr:
    """Return the validated fraction. An exact SymPy expression is not parsed, so that it keeps the user's symbols."""
    is_exact_expr = isinstance(source, Expr) and not source.has(sp.Float)
    fraction = source if is_exact_expr else Reader().read_scalar(source, "`fraction`")
    if fraction.is_number and not 0 <= fraction < S.Half:
        raise ModelError(f"`fraction` applies to each tail, so it must be at least 0 and less than 1/2, not {source}.")
    return fraction


def _build_central_indicator(fraction: Expr) -> Expr:
    """Return the indicator of `fraction` < u < 1 − `fraction`."""
    if fraction == 0:
        return S.One
    u = sp.Symbol("u")
    return sp.Piecewise((1, (u > fraction) & (u < 1 - fraction)), (0, True))


def _build_fraction_conditions(fraction: Expr) -> tuple[Any, ...]:
    return (fraction > 0, fraction < S.Half) if fraction.free_symbols else ()
