"""`Derivation`, the result of `derive`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, override

import numpy as np
import sympy as sp
from sympy import Expr
from sympy.core.function import AppliedUndef

from symm._api.array_function import ArrayFunction
from symm._api.derivation_input import (
    create_reader,
    read_constant_values,
    read_derivation_claim,
    read_target,
)
from symm._api.fit import Fit, fit_derived_estimator
from symm._api.linear_statistics import compute_u_statistic_variance, compute_zetas
from symm._api.validation import find_symbol
from symm._asymptotics.bias import compute_bias
from symm._asymptotics.conditions import Condition, check_conditions
from symm._asymptotics.derivation import derive_asymptotics, derive_at_constants
from symm._asymptotics.information import check_information_equality
from symm._asymptotics.result import QUANTITIES, Asymptotics
from symm._core.context import enter_context, run_in_context
from symm._problem.criterion_input import CriterionInput
from symm._problem.problem import Problem
from symm._problem.problem_input import read_problem
from symm._report.derivation import Step, build_derivation_document, list_steps
from symm._report.document import Document, Printable
from symm._report.printers.latex import LatexPrinter
from symm._report.renderers.latex import wrap_latex_document
from symm.errors import ModelError
lazy from symm._api.robustness import Robustness
lazy from symm._api.simulate import simulate_asymptotics
lazy from symm._checking.derivation_claims import check_derivation_claim
lazy from symm._checking.verdict import Verdict
lazy from symm._estimation.simulation.replicates import plan_simulation
lazy from symm._estimation.simulation.sampling import draw_sample
lazy from symm._report.plots import plot_derivation

_PLOT_SAMPLE_SIZE = 20_000


@dataclass(frozen=True)
class DerivationRequest:
    """The arguments of `derive` apart from the model, and the values that `at` has given since."""

    criterion: CriterionInput
    params: tuple[Any, ...]
    assume: tuple[Any, ...]
    effort: float
    constant_values: Mapping[sp.Symbol, Expr] = field(default_factory=dict)


@dataclass(frozen=True, repr=False, eq=False)
class Derivation(Printable):
    """The limit law of √n(θ̂ − θ₀), as `derive` returns it.

    The quantities are SymPy objects in the user's own symbols: scalars for one parameter, and matrices for several.

    Examples
    --------
    >>> import symm
    >>> median = symm.derive("abs(x - theta)", "Laplace(mu, b)")
    >>> median.theta0, median.V, median.J, median.variance
    (mu, 1/b, 1, b**2)
    """

    _request: DerivationRequest
    _asymptotics: Asymptotics

    @run_in_context
    def _get_user_quantity(self, name: str) -> Any:
        return self._asymptotics.to_user_symbols(getattr(self._asymptotics, name))

    @property
    def theta0(self) -> Any:
        """The minimiser of the risk, or the root of Eψ."""
        return self._get_user_quantity("theta0")

    @property
    def psi(self) -> Any:
        """The gradient of the loss, or the estimating function, in the symbols `params`."""
        return self._get_user_quantity("psi")

    @property
    def V(self) -> Any:
        """∂Eψ/∂θᵀ at θ₀, with a density term for each jump of ψ."""
        return self._get_user_quantity("V")

    @property
    def J(self) -> Any:
        """Eψψᵀ at θ₀."""
        return self._get_user_quantity("J")

    @property
    def influence(self) -> Any:
        """The influence function −V⁻¹ψ at θ₀."""
        return self._get_user_quantity("influence")

    @property
    def variance(self) -> Any:
        """V⁻¹JV⁻ᵀ, the variance of √n(θ̂ − θ₀) in the limit."""
        return self._get_user_quantity("variance")

    @property
    def params(self) -> tuple[sp.Symbol, ...]:
        """The parameters, in the order of the rows of each matrix."""
        return tuple(map(self._asymptotics.to_user_symbols, self._asymptotics.original_problem.params))

    @property
    @run_in_context
    def closed_form(self) -> bool:
        """Whether θ₀ and the variance are explicit, with no integral or series."""
        return self._asymptotics.closed_form

    @property
    @run_in_context
    def assumptions(self) -> tuple[Any, ...]:
        """The stated and the required conditions, including those that the user's own symbols imply."""
        user_symbols = self._asymptotics.problem.user_symbols
        return tuple(
            condition.func(*(side.xreplace(user_symbols) for side in condition.args), evaluate=False)
            for condition in self._asymptotics.assumptions
        )

    @property
    @run_in_context
    def equations(self) -> tuple[Any, ...]:
        """The equations that define θ₀ if it has no closed form."""
        asymptotics = self._asymptotics
        left_sides = asymptotics.equations if asymptotics.unknowns else ()
        return tuple(sp.Eq(side.xreplace(asymptotics.problem.user_symbols), 0, evaluate=False) for side in left_sides)

    @cached_property
    @run_in_context
    def conditions(self) -> tuple[Condition, ...]:
        """The regularity conditions. The `status` of each is "holds", "fails" or "assumed"."""
        return check_conditions(self._asymptotics)

    @property
    @run_in_context
    def steps(self) -> tuple[Step, ...]:
        """Each quantity, with the method that gave it."""
        return tuple(
            step._replace(value=self._asymptotics.to_user_symbols(step.value), reason=step.reason.replace("$", ""))
            for step in list_steps(self._asymptotics)
        )

    @cached_property
    @run_in_context
    def information_equality(self) -> bool | None:
        """Whether V = J, for a likelihood. None for another criterion."""
        return check_information_equality(self._asymptotics)

    @property
    def fisher_information(self) -> Any:
        """The information of one observation. Raises `ModelError` unless `information_equality` is true."""
        if not self.information_equality:
            raise ModelError("There is no Fisher information: this is not a likelihood with V = J. Use .V and .J.")
        return self.J

    @cached_property
    def robustness(self) -> Robustness:
        """Hampel's sensitivity measures and the breakdown point."""
        return Robustness(self._asymptotics)

    @property
    @run_in_context
    def bias(self) -> Any:
        """The coefficient of 1/n in the bias. Raises `ModelError` if ψ has a jump."""
        return self._asymptotics.to_user_symbols(compute_bias(self._asymptotics))

    @property
    def zeta(self) -> tuple[Expr, ...]:
        """The variances ζ₁, …, ζₘ of the projections of a U-statistic's kernel."""
        return tuple(map(self._asymptotics.to_user_symbols, compute_zetas(self._get_untransformed_problem())))

    def exact_variance(self, n: Any = "n") -> Expr:
        """Return the finite-sample variance of a U-statistic.

        Parameters
        ----------
        n : int, str or sympy.Expr, default "n"
            The sample size.

        Returns
        -------
        sympy.Expr
            The variance of the statistic itself, not scaled by n.

        Raises
        ------
        ModelError
            If the estimator is not a U-statistic, or `n` is less than the degree of the kernel.

        Examples
        --------
        >>> import symm
        >>> symm.derive(symm.u_statistic("(x1 - x2)^2/2"), "Normal(0, 1)").exact_variance()
        2/(n - 1)
        """
        return self._asymptotics.to_user_symbols(compute_u_statistic_variance(self._get_untransformed_problem(), n))

    def _get_untransformed_problem(self) -> Problem:
        if self._asymptotics.target:
            raise ModelError("A function of a U-statistic has no exact variance. Request it before `transform`.")
        return self._asymptotics.problem

    def at(self, values: Mapping[Any, Any] | None = None, /, **named: Any) -> Derivation:
        """Derive again at given values of constants, and check the conditions there.

        Parameters
        ----------
        values : mapping, optional
            Values by name or symbol. A value is a number, a formula, or a sequence for a vector.
        **named
            Values by keyword.

        Returns
        -------
        Derivation

        Raises
        ------
        ModelError
            If a name is not a constant, or a value is not finite and real, or contradicts an assumption.
        IrregularError
            If the √n theory does not apply at these values.

        Examples
        --------
        >>> import symm
        >>> symm.derive("(x - theta)^2", "StudentT(nu)").at(nu=4).variance
        2
        """
        asymptotics, request = self._asymptotics, self._request
        # An integral that SymPy did not solve for symbolic constants is not sent to it again.
        with enter_context(request.effort if asymptotics.uses_sympy_integrator else 0):
            reader = create_reader(asymptotics)
            new_values = read_constant_values({**(values or {}), **named}, asymptotics, reader)
            if not new_values:
                return self
            previous_values = {symbol: value.xreplace(new_values) for symbol, value in request.constant_values.items()}
            return Derivation(
                replace(request, constant_values=previous_values | new_values),
                derive_at_constants(asymptotics, new_values, reader.user_symbols),
            )

    def under(self, model: Any) -> Derivation:
        """Derive the same estimator under another model.

        Parameters
        ----------
        model : str, sympy.stats variable or frozen scipy.stats law
            As in `derive`. The criterion's constants keep the values that `at` gave them.

        Returns
        -------
        Derivation

        Raises
        ------
        SymmError
            As `derive` does.

        Examples
        --------
        >>> import symm
        >>> symm.derive("abs(x - theta)", "x ~ F").under("Cauchy(0, 1)").variance
        pi**2/4
        """
        request, previous = self._request, self._asymptotics
        with enter_context(request.effort):
            previous_model = previous.original_problem.observation
            problem = read_problem(request.criterion, model, request.params, request.assume, previous_model)
            values = {s: value for s, value in request.constant_values.items() if s in problem.criterion.symbols}
            asymptotics = derive_asymptotics(problem.substitute_symbols(values))
            if previous.target:
                new_params = dict(zip(previous.problem.params, asymptotics.problem.params, strict=False))
                asymptotics = asymptotics.apply_delta_method([g.xreplace(new_params) for g in previous.target])
        return Derivation(replace(request, constant_values=values), asymptotics)

    @run_in_context
    def transform(self, expr: Any) -> Derivation:
        """Apply the delta method.

        Parameters
        ----------
        expr : str, sympy.Expr or sequence
            One function of the parameters, or several.

        Returns
        -------
        Derivation
            The limit law of `expr` at the estimate.

        Raises
        ------
        ModelError
            If `expr` involves the data or no parameter, or the dimension is symbolic.
        IrregularError
            If the gradient of `expr` at θ₀ is zero or does not exist.

        Examples
        --------
        >>> import symm
        >>> symm.derive("(x - theta)^2", "Poisson(lam)").transform("sqrt(theta)").variance
        1/4
        """
        return Derivation(self._request, self._asymptotics.apply_delta_method(read_target(expr, self._asymptotics)))

    @run_in_context
    def lambdify(self, name: str = "variance") -> Callable[..., Any]:
        """Return one quantity as a NumPy function.

        Parameters
        ----------
        name : {"variance", "theta0", "psi", "V", "J", "influence"}
            The quantity.

        Returns
        -------
        callable
            It takes an array for each symbol by keyword, and gives nan where an assumption fails.

        Raises
        ------
        ModelError
            If `name` is not a quantity, or the quantity involves an unspecified law.

        Examples
        --------
        >>> import symm
        >>> symm.derive("(x - theta)^2", "StudentT(nu)").lambdify()(nu=[1, 3, 10])
        array([ nan, 3.  , 1.25])
        """
        asymptotics = self._asymptotics
        _validate_quantity_name(name)
        if asymptotics.problem.observation.unspecified_laws and getattr(asymptotics, name).atoms(
            AppliedUndef, sp.MatrixSymbol
        ):
            raise ModelError(f"The law is unspecified, so {name} has no numeric value. Name a law with .under(...).")
        return ArrayFunction(asymptotics, name, create_reader(asymptotics).scope.variables, self.at)

    @override
    @run_in_context
    def _build_document(self) -> Document:
        return build_derivation_document(self._asymptotics, self.conditions, self.information_equality)

    @override
    @run_in_context
    def latex(
        self, quantity: str | None = None, *, names: Mapping[str, str] | None = None, document: bool = False
    ) -> str:
        r"""Typeset the derivation, or one quantity.

        Parameters
        ----------
        quantity : {"theta0", "psi", "V", "J", "influence", "variance"}, optional
            If given, only the exact formula of this quantity is returned.
        names : mapping, optional
            New names for symbols.
        document : bool, default False
            Whether to return a complete file instead of a fragment.

        Returns
        -------
        str
            LaTeX that needs only amsmath and amssymb.

        Raises
        ------
        ModelError
            If `quantity` is not a quantity, or a key of `names` is not a symbol of the problem.

        Examples
        --------
        >>> import symm
        >>> print(symm.derive("abs(x - theta)", "Normal(mu, sigma)").latex("variance", names={"sigma": "s"}))
        \frac{\pi s^{2}}{2}
        """
        symbols = create_reader(self._asymptotics).scope.variables
        new_names = {find_symbol(str(old), symbols).name: str(new) for old, new in (names or {}).items()}
        if quantity is None:
            return super().latex(names=new_names, document=document)
        _validate_quantity_name(quantity)
        problem = self._asymptotics.original_problem
        printer = LatexPrinter([*reversed(problem.observation.names), *problem.params], new_names)
        formula = printer(getattr(self._asymptotics, quantity))
        return wrap_latex_document(rf"\[ {formula} \]") if document else formula

    @run_in_context
    def check(self, **claims: Any) -> Verdict:
        """Check typed answers under the assumptions of the problem.

        Parameters
        ----------
        **claims : str or sympy.Expr
            A formula for any of `theta0`, `psi`, `V`, `J`, `influence` and `variance`.

        Returns
        -------
        Verdict
            It is truthy only if all claims are correct.

        Raises
        ------
        NotationError
            If a claim cannot be parsed, or is ambiguous.
        ModelError
            If there is no claim, or a keyword is not a quantity.

        Examples
        --------
        >>> import symm
        >>> symm.derive("abs(x - theta)", "Normal(mu, sigma)").check(theta0="mu", variance="πσ²/2").status
        'correct'
        """
        if not claims:
            raise ModelError("Give a claim to check, as in check(variance='πσ²/2').")
        for name in claims:
            _validate_quantity_name(name)
        asymptotics = self._asymptotics
        verdicts = {
            name: check_derivation_claim(asymptotics, name, *read_derivation_claim(source, name, asymptotics))
            for name, source in claims.items()
        }
        return Verdict.combine_parts(verdicts)

    def fit(self, data: Any, **options: Any) -> Fit:
        """Compute the estimator on data.

        Parameters
        ----------
        data : array_like, mapping or data frame
            As in `symm.fit`.
        **options
            `weights` and `start`, as in `symm.fit`.

        Returns
        -------
        Fit

        Raises
        ------
        SymmError
            If a constant of the criterion has no value, or as `symm.fit` does.

        Examples
        --------
        >>> import symm
        >>> symm.derive("abs(x - theta)", "x ~ F").fit([1, 2, 3, 4, 100]).estimate
        array([3.])
        """
        return fit_derived_estimator(self._asymptotics, data, **options)

    def simulate(
        self, n: int | Sequence[int] = 1000, reps: int = 2000, seed: int | None = None, n_jobs: int = 1
    ) -> Any:
        """Fit samples from the model, and compare the estimates with the derived limit.

        Parameters
        ----------
        n : int or sequence of int, default 1000
            The sample size, or several.
        reps : int, default 2000
            The number of replicates for each sample size.
        seed : int, optional
            A seed gives the same numbers for every `n_jobs`.
        n_jobs : int, default 1
            The number of processes, or -1 for all cores.

        Returns
        -------
        Simulation or sequence of Simulation
            One for each sample size if `n` is a sequence.

        Raises
        ------
        ModelError
            If a constant has no value, the law is unspecified, or an argument is out of range.

        Examples
        --------
        >>> import symm
        >>> symm.derive("(x - theta)^2", "Normal(0, 1)").simulate(n=50, reps=1000, seed=0).agrees
        True
        """
        return simulate_asymptotics(self._asymptotics, n, reps, seed, n_jobs)

    def plot(self) -> Any:
        """Plot the loss, ψ and the influence function over the density.

        Returns
        -------
        matplotlib.figure.Figure

        Raises
        ------
        ModelError
            If a constant has no value, the law is unspecified, or the criterion has several variables.

        Examples
        --------
        >>> import symm
        >>> symm.derive("abs(x - theta)", "Normal(0, 1)").plot().axes[2].get_title()
        'Influence function'
        """
        plan = plan_simulation(self._asymptotics, "A plot")
        variables = self._asymptotics.problem.criterion.symbols
        if len(variables) > 1:
            raise ModelError(
                f"A plot needs a criterion in one variable, not {', '.join(map(str, variables))}. "
                "Plot a simulation instead."
            )
        sample = draw_sample(plan.model, np.random.default_rng(0), (1, _PLOT_SAMPLE_SIZE))
        return plot_derivation(self._asymptotics, sample[variables[0]][0], variables[0])


def _validate_quantity_name(name: str) -> None:
    if name not in QUANTITIES:
        raise ModelError(f"There is no quantity {name!r}. Choose from {', '.join(QUANTITIES)}.")
