"""`fit`, and its result."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import NormalDist
from typing import Any, override

import numpy as np
import sympy as sp

from symm._api.fit_input import read_fit_task, read_start, read_targets, to_constant_items
from symm._asymptotics.result import Asymptotics
from symm._core.arguments import to_list
from symm._core.branch import to_branch_form
from symm._estimation.codegen.program import format_module
from symm._estimation.covariance.delta_method import linearize_targets, propagate_covariance
from symm._estimation.fitting import FitSolution, solve_task
from symm._estimation.tables.columns import list_column_names, to_table
from symm._estimation.tables.sample_input import read_sample
from symm._estimation.tasks import FitTask, create_derived_task
from symm._numerics.numpy_eval import Array
from symm._problem.criterion_input import to_criterion_input
from symm._problem.problem import get_user_parameter
from symm._report.blocks import Paragraph, Part, Table
from symm._report.document import Document, Printable
from symm.errors import IrregularError, ModelError

_MAX_DENSE_ROW_COUNT = 20  # a longer table of penalised estimates omits the zeros
_MIN_DIGIT_COUNT = 6
_MAX_DIGIT_COUNT = 15


def fit(
    loss: Any,
    data: Any,
    params: Any = None,
    *,
    at: Mapping[Any, Any] | None = None,
    assume: Any = (),
    penalty: Any = None,
    weights: Any = None,
    start: Any = None,
) -> Fit:
    """Minimise the mean loss over the data, plus any penalty, or solve estimating equations.

    Parameters
    ----------
    loss : str, sympy.Expr or criterion
        A loss, or the result of `equations`, `likelihood`, `u_statistic` or `l_statistic`.
    data : array_like, mapping or data frame
        The columns by name, or one array for the variable ``x``. The ``x`` of ``dot(x, beta)`` is an n × p array.
    params : str or sequence, optional
        The parameters. The default is ``theta``, or all symbols of a likelihood's family that are not columns.
    at : mapping, optional
        The value of each constant in `loss` and `penalty`.
    assume : str, condition or sequence of these, optional
        Inequalities on the parameters, the constants or the columns.
    penalty : str or sympy.Expr, optional
        A sum of terms in one coefficient each, such as ``"0.1*abs(beta)"``, or a count: ``"norm(beta, 0) <= 3"``.
    weights : str or array_like, optional
        A non-negative weight for each row, or the name of their column.
    start : array_like or mapping, optional
        A start value for each parameter. By default, start values are computed from the data.

    Returns
    -------
    Fit
        The estimate, with its standard errors.

    Raises
    ------
    NotationError
        If a text cannot be parsed, or is ambiguous.
    ModelError
        If the arguments do not define an estimator, or exceed a size limit.
    DataError
        If a column is missing, or a row is not finite or is outside the domain of the criterion.
    IrregularError
        If the loss is discontinuous, or the data do not identify the parameters.
    ConvergenceError
        If there is no solution, or the solver does not reach it.

    Examples
    --------
    >>> import symm
    >>> symm.fit("abs(x - theta)", [1, 2, 3, 4, 100]).estimate
    array([3.])
    >>> symm.fit("(y - a - b*x)^2", {"x": [0, 1, 2, 3], "y": [1, 2, 6, 7]}, "a, b").estimate
    array([0.7, 2.2])
    """
    table = to_table(data)
    task = read_fit_task(
        to_criterion_input(loss),
        tuple(to_list(params)),
        to_constant_items(at),
        tuple(to_list(assume)),
        list_column_names(table),
        penalty,
    )
    return _fit_table(task, table, weights, start)


def fit_derived_estimator(asymptotics: Asymptotics, data: Any, weights: Any = None, start: Any = None) -> Fit:
    """Fit the criterion of `asymptotics` to `data`, and apply its target if it has one."""
    problem = asymptotics.original_problem
    user_params = {param: get_user_parameter(param) for param in problem.params}
    criterion = problem.criterion.substitute_symbols(user_params)
    variables = tuple(symbol for symbol in criterion.symbols if symbol in problem.observation.names)
    table = to_table(data)
    if len(variables) == 1 and table is not data:  # a bare array is the only variable, whatever its name
        table = {variables[0].name: data}
    result = _fit_table(create_derived_task(criterion, variables, list_column_names(table)), table, weights, start)
    targets = [target.xreplace(user_params) for target in asymptotics.target]
    return result.transform(targets) if targets else result


def _fit_table(task: FitTask, table: Any, weights: Any, start: Any) -> Fit:
    sample = read_sample(table, task.variables, task.vector_pairs.values(), task.domain, weights)
    solution = solve_task(task, sample, None if start is None else read_start(start, task, sample))
    return Fit(solution.params, solution.theta[0], solution)


@dataclass(frozen=True, repr=False, eq=False)
class Fit(Printable):
    """An estimate from data, as `fit` returns it. The standard errors are the sandwich's, without correction (HC0).

    Attributes
    ----------
    params : tuple of sympy.Expr
        The parameters, with a symbol for each coordinate of a vector; after `transform`, the functions of them.
    estimate : numpy.ndarray
        The estimates. This and all other arrays are in the order of `params`.

    Examples
    --------
    >>> import symm
    >>> mean = symm.fit("(x - theta)^2", [1, 1, 5, 5])
    >>> mean.params, mean.estimate, mean.stderr
    ((theta,), array([3.]), array([1.]))
    """

    params: tuple[Any, ...]
    estimate: Array
    _solution: FitSolution
    _jacobian: Array | None = None  # of `params` in the fitted parameters, after `transform`

    @property
    def n(self) -> int:
        """The number of rows, without those of weight 0."""
        return self._solution.sample.shape[1]

    @property
    def gap(self) -> float | None:
        """A bound on the distance of `objective` from its minimum: None without a penalty, and nan if not convex."""
        return self._solution.gap

    @cached_property
    def objective(self) -> float:
        """The mean loss plus the penalty, or nan if the criterion is not a loss."""
        return self._solution.compute_objective()

    @cached_property
    def covariance(self) -> Array:
        """The covariance matrix of `estimate`. It raises with a penalty, on a bound, or if V is singular."""
        covariance = self._solution.compute_covariance()
        return covariance if self._jacobian is None else propagate_covariance(self._jacobian, covariance)

    @property
    def stderr(self) -> Array:
        """The standard errors: the square roots of the diagonal of `covariance`."""
        return np.sqrt(self.covariance.diagonal())

    @cached_property
    def influence(self) -> Array:
        """The influence function −V⁻¹ψ at the estimate, as rows × parameters."""
        influence = self._solution.compute_influence()
        return (influence if self._jacobian is None else self._jacobian @ influence).T

    @cached_property
    def weights(self) -> Array:
        """The robustness weights ρ′(r)/r of a loss of a residual r, scaled to 1 at r = 0 if they are finite there."""
        return self._solution.compute_robustness_weights()

    def confint(self, level: float = 0.95) -> Array:
        """Return Wald confidence intervals.

        Parameters
        ----------
        level : float, default 0.95
            The confidence level of each interval.

        Returns
        -------
        numpy.ndarray
            The lower and the upper limit, with a row for each parameter.

        Raises
        ------
        ModelError
            If `level` is not between 0 and 1, or the fit has a penalty.
        IrregularError
            If the estimate is on a bound, or V is singular.

        Examples
        --------
        >>> import symm
        >>> symm.fit("(x - theta)^2", [1, 1, 5, 5]).confint().round(2)
        array([[1.04, 4.96]])
        """
        if not 0 < level < 1:
            raise ModelError(f"`level` must be a probability such as 0.95, not {level}.")
        critical_value = NormalDist().inv_cdf((1 + level) / 2)
        return self.estimate[:, None] + critical_value * np.outer(self.stderr, [-1, 1])

    def transform(self, expr: Any) -> Fit:
        """Estimate functions of the parameters, with standard errors by the delta method.

        Parameters
        ----------
        expr : str, sympy.Expr or sequence of these
            The functions, in the symbols `params`.

        Returns
        -------
        Fit
            A fit whose `params` are the functions.

        Raises
        ------
        ModelError
            If `expr` has a symbol that is not a parameter, or this fit is already transformed.
        IrregularError
            If the gradient of a function is 0 or not finite at the estimate.

        Examples
        --------
        >>> import symm
        >>> square = symm.fit("(x - theta)^2", [1, 1, 5, 5]).transform("theta^2")
        >>> square.estimate, square.stderr
        (array([9.]), array([6.]))
        """
        if self._jacobian is not None:
            raise ModelError("This fit is already transformed. Transform the original, with the functions composed.")
        targets = read_targets(to_list(expr), self.params)
        values, jacobian = linearize_targets(list(map(to_branch_form, targets)), self.params, self.estimate)
        if not (np.isfinite(values).all() and np.isfinite(jacobian).all() and jacobian.any(1).all()):
            raise IrregularError(
                "degenerate",
                "The target has no gradient at the estimate, or it is 0, so the delta method does not apply.",
            )
        return replace(self, params=tuple(targets), estimate=values, _jacobian=jacobian)

    def source(self) -> str:
        """Return the generated functions that the solver evaluates.

        Returns
        -------
        str
            The source of a module that needs only NumPy and SciPy.

        Examples
        --------
        >>> import symm
        >>> print(symm.fit("(x - theta)^2", [1, 1, 5, 5]).source())  # doctest: +ELLIPSIS
        import numpy as np
        ...
        def loss(index):
            _0 = index * index
            return _0,
        ...
        """
        return format_module(self._solution.estimator.programs)

    def summary(self) -> str:
        """Return the text that the fit prints.

        Returns
        -------
        str
            The estimates, with their standard errors and 95% intervals or the reason why there are none.

        Examples
        --------
        >>> import symm
        >>> "Std. error" in symm.fit("(x - theta)^2", [1, 1, 5, 5]).summary()
        True
        """
        return repr(self)

    @override
    def _build_document(self) -> Document:
        header = ["", "Estimate"]
        columns = [self.estimate]
        try:
            columns += [self.stderr, *self.confint().T]
            header += ["Std. error", "Lower 95%", "Upper 95%"]
            remark = " The standard errors are the sandwich's."
        except (IrregularError, ModelError) as error:
            remark = f" {error.args[-1]}"
        rows = [[param, *_round_row(*values)] for param, *values in zip(self.params, *columns, strict=True)]
        if self.gap is not None and len(rows) > _MAX_DENSE_ROW_COUNT:
            rows = [row for row, estimate in zip(rows, self.estimate, strict=True) if estimate != 0]
            remark += " The other coefficients are 0."
        paragraph = Paragraph("Fit", [f"There are {self.n} rows.", *self._describe_objective(), remark])
        return Document([paragraph, Table([header, *rows])])

    def _describe_objective(self) -> list[Part]:
        if not self._solution.task.has_loss:
            return []
        if self.gap is None:
            return [" The mean loss is ", self.objective, "."]
        parts = [" The mean loss with the penalty is ", self.objective]
        if np.isnan(self.gap):
            return [*parts, ". It was not shown to be convex, so this may be only a local minimum."]
        return [*parts, ", with an optimality gap of ", float(f"{self.gap:.1g}"), "."]


def _round_row(estimate: float, stderr: float | None = None, *limits: float) -> list[sp.Float]:
    """Round a row of the table. The estimate and its `limits` get more digits if `stderr` is relatively small."""
    if stderr is None:
        return [_round_to_digits(estimate, _MIN_DIGIT_COUNT)]
    ratio = abs(estimate / stderr) if stderr else 1
    digit_count = int(np.clip(np.log10(ratio + 1) + 3, _MIN_DIGIT_COUNT, _MAX_DIGIT_COUNT))
    rounded_limits = [_round_to_digits(limit, digit_count) for limit in limits]
    return [_round_to_digits(estimate, digit_count), _round_to_digits(stderr, _MIN_DIGIT_COUNT), *rounded_limits]


def _round_to_digits(value: float, digit_count: int) -> sp.Float:
    return sp.Float(f"{value:.{digit_count}g}", digit_count)
