"""`variational`: the calculus of variations in one variable."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, override

import sympy as sp
from sympy import Expr
from sympy.core.function import AppliedUndef

from symm._algebra.case_analysis import assume_positive_constants
from symm._algebra.facts import Fact, Facts
from symm._algebra.poles import find_removable_poles
from symm._algebra.regions import to_display_condition
from symm._algebra.signs import NONZERO
from symm._api.variational_input import create_reader, read_candidate, read_functional
from symm._checking.stationarity import NOT_CONVEX_REMARK, verify_stationary_function
from symm._checking.verdict import Verdict
from symm._core.context import run_in_context
from symm._core.traversal import find_nodes
from symm._regularization.display import to_display_equation, to_display_expression
from symm._regularization.functional import Functional
from symm._regularization.greens_function import solve_euler_lagrange
from symm._report.blocks import Block, Formula, Paragraph, join_with_commas
from symm._report.document import Document, Printable
from symm.errors import ModelError, SymmError

_VARIATION_NAMES = ("h", "g", "eta", "xi")  # in order of preference
_CONVEX_REMARK = "The integrand is convex in the function and its derivatives, so a stationary function is a minimiser."


@run_in_context
def variational(
    integrand: Any, unknown: Any = "f", over: Any = ("x", 0, 1), *, assume: Any = (), boundary: Any = ()
) -> Variational:
    """Derive the conditions for a function to minimise the integral of `integrand`.

    Parameters
    ----------
    integrand : str or sympy.Expr
        A formula in the variable, the unknown function and its derivatives up to the order 4. It may call other
        functions, such as ``y(x)``. In text, ``f`` and ``f'`` stand for ``f(x)`` and ``f'(x)``.
    unknown : str or sympy.Function, default "f"
        The function over which the integral is minimised.
    over : tuple, default ("x", 0, 1)
        The variable, and the lower and upper endpoint of a finite interval.
    assume : str, condition or sequence of these, optional
        Inequalities on the constants. A constant whose sign matters and is not stated is assumed positive.
    boundary : str, sequence or mapping, optional
        Fixed values at the endpoints, as in ``"f(0) = 0"`` or ``{"f'(1)": 2}``. All other values are free.

    Returns
    -------
    Variational
        The first variation, the Euler–Lagrange equation, the boundary conditions and convexity.

    Raises
    ------
    NotationError
        If a text cannot be parsed, or is ambiguous.
    ModelError
        If the arguments do not define a functional, or `integrand` has a kink in the function or a derivative.

    Examples
    --------
    >>> import symm
    >>> symm.variational("(x - f(x))^2 + lam^2*f'(x)^2").euler_lagrange
    Eq(-lam**2*Derivative(f(x), (x, 2)) + f(x), x)
    """
    reader = create_reader()
    functional = read_functional(reader, integrand, unknown, over, assume, boundary)
    return Variational(_assume_convexity(_require_differentiability(functional)), reader.user_symbols)


@run_in_context
def _run_with_positive_constants[T](compute: Callable[[Facts], T], functional: Functional) -> tuple[Facts, T]:
    """Assume that each constant is positive if `compute` needs its sign. Return the facts and the result."""
    return assume_positive_constants(compute, functional.facts, functional.constants)


def _require_differentiability(functional: Functional) -> Functional:
    """Return `functional` with the assumptions under which it has no kink, or raise `ModelError` if it has one."""
    extended_facts, _ = _run_with_positive_constants(
        lambda facts: functional.replace_facts(facts).check_differentiability(), functional
    )
    return functional.replace_facts(extended_facts)


def _assume_convexity(functional: Functional) -> Functional:
    """Return `functional` with the assumptions under which it is convex, if there are any."""
    extended_facts, conditions = _run_with_positive_constants(
        lambda facts: functional.replace_facts(facts).convexity_conditions, functional
    )
    return functional.replace_facts(extended_facts.with_facts(*(conditions or ())))


@dataclass(frozen=True, repr=False, eq=False)
class Variational(Printable):
    """The conditions for a stationary function, as `variational` returns them.

    Attributes
    ----------
    first_variation : sympy.Integral
        The derivative of the functional in the direction of a function h.
    euler_lagrange : sympy.Eq
        The equation that a stationary function satisfies inside the interval.
    boundary_conditions : tuple of sympy.Eq
        The fixed and the natural conditions at the endpoints.
    convex : bool
        Whether the integrand was proved convex.
    assumptions : tuple
        The conditions on the constants under which these results hold.
    """

    _functional: Functional
    _user_symbols: dict[sp.Symbol, sp.Symbol]

    @cached_property
    def first_variation(self) -> Expr:
        """The derivative of the functional in the direction h."""
        functional = self._functional
        used_names = {functional.f.name, *(call.name for call in functional.integrand.atoms(AppliedUndef))}
        variation = sp.Function(next(name for name in _VARIATION_NAMES if name not in used_names))(functional.x)
        terms = (
            functional.to_function_form(sp.factor_terms(partial_derivative)) * variation.diff(functional.x, order)
            for order, partial_derivative in enumerate(functional.partial_derivatives)
        )
        return self._to_user_form(sp.Integral(sp.Add(*terms), (functional.x, functional.lower, functional.upper)))

    @cached_property
    def euler_lagrange(self) -> sp.Eq:
        """The Euler–Lagrange equation, with the terms in the unknown function on the left."""
        return to_display_equation(self._functional, self._functional.euler_lagrange).xreplace(self._user_symbols)

    @cached_property
    def boundary_conditions(self) -> tuple[sp.Eq, ...]:
        """The conditions at the lower and then the upper endpoint: natural ones, where `boundary` fixes no value."""
        return tuple(
            to_display_equation(self._functional, condition.expr, condition.endpoint).xreplace(self._user_symbols)
            for condition in self._functional.boundary_conditions
        )

    @property
    def convex(self) -> bool:
        """Whether the integrand was proved convex, which makes a stationary function a minimiser."""
        return self._functional.is_convex

    @property
    def assumptions(self) -> tuple[Any, ...]:
        """The conditions on the constants: those in `assume`, and those that the derivation added."""
        return tuple(map(to_display_condition, self._functional.facts.facts))

    def solve(self) -> Expr:
        """Solve a linear Euler–Lagrange equation with constant coefficients.

        Returns
        -------
        sympy.Expr
            The stationary function. It has integrals of the Green's function if there is no closed form.

        Raises
        ------
        ModelError
            If the equation is not linear, its coefficients vary, or its characteristic roots have no closed form.
        IrregularError
            If there is no stationary function, or more than one.

        Examples
        --------
        >>> import symm
        >>> symm.variational("(cos(pi*x) - f)^2 + lam^2*f'^2").solve()
        cos(pi*x)/(pi**2*lam**2 + 1)
        """
        _, solution = self._facts_and_solution
        return self._to_user_form(solution)

    @run_in_context
    def verify(self, candidate: Any, **constants: Any) -> Verdict:
        """Check whether `candidate` satisfies the Euler–Lagrange equation and the boundary conditions.

        Parameters
        ----------
        candidate : str or sympy.Expr
            A formula in the variable. It may call the integrand's functions, and ``Y`` for the integral of ``y`` from
            the lower endpoint.
        **constants : str, number or sympy.Expr
            Values of constants in `candidate`. A constant that has no value and is not the problem's is solved for.

        Returns
        -------
        Verdict
            Its `constants` are the solved values, and its `residual` is that of a condition that fails.

        Raises
        ------
        NotationError
            If a text cannot be parsed, or is ambiguous.
        ModelError
            If `candidate` calls an undefined function that the integrand does not have.

        Examples
        --------
        >>> import symm
        >>> problem = symm.variational("(cos(pi*x) - f)^2 + lam^2*f'^2")
        >>> problem.verify("A*cos(pi*x)").constants
        {A: 1/(pi**2*lam**2 + 1)}
        """
        functional = self._functional
        functions = {call.name: call.func for call in find_nodes(functional.integrand, AppliedUndef)}
        antiderivatives = {name.upper(): functions[name] for name in functions if name.upper() not in functions}
        expr = read_candidate(candidate, constants, functional, functions)
        if invalid_names := {call.name for call in expr.atoms(AppliedUndef)} - {*functions, *antiderivatives}:
            raise ModelError(f"`candidate` calls {min(invalid_names)}, which is not a given function of the integrand.")
        _, verdict = _run_with_positive_constants(
            lambda facts: verify_stationary_function(functional, expr, antiderivatives, facts), functional
        )
        return verdict

    @cached_property
    def _facts_and_solution(self) -> tuple[Facts, Expr]:
        return _run_with_positive_constants(partial(solve_euler_lagrange, self._functional), self._functional)

    def _to_user_form(self, expr: Expr) -> Expr:
        return to_display_expression(expr, self._functional.facts).xreplace(self._user_symbols)

    @override
    def _build_document(self) -> Document:
        return Document([*self._iter_problem_blocks(), *self._iter_condition_blocks(), *self._build_solution_blocks()])

    def _iter_problem_blocks(self) -> Iterator[Block]:
        functional = self._functional
        integrand = self._to_user_form(functional.to_function_form(functional.integrand))
        yield Paragraph("Functional", ["Minimise over ", functional.f(functional.x)])
        yield Formula("$J$", sp.Integral(integrand, (functional.x, functional.lower, functional.upper)))
        if self.assumptions:
            yield Paragraph("Assumptions", [*join_with_commas(self.assumptions), "."])

    def _iter_condition_blocks(self) -> Iterator[Block]:
        yield Paragraph("First variation", [])
        yield Formula("$δJ$", self.first_variation)
        yield Paragraph("Euler–Lagrange equation", ["Integrating by parts gives"])
        yield Formula(*self.euler_lagrange.args)
        pairs = list(zip(self.boundary_conditions, self._functional.boundary_conditions, strict=True))
        for title, is_natural in (("Fixed ends", False), ("Natural boundary conditions", True)):
            if equations := [equation for equation, condition in pairs if condition.is_natural == is_natural]:
                yield Paragraph(title, [*join_with_commas(equations), "."])
        yield Paragraph("Convexity", [_CONVEX_REMARK if self.convex else NOT_CONVEX_REMARK])

    def _build_solution_blocks(self) -> list[Block]:
        """Return the solution and the further conditions under which it holds, or nothing if `solve` raises."""
        functional = self._functional
        try:
            facts, solution = self._facts_and_solution
            added_facts = facts.facts[len(functional.facts.facts) :]
            pole_facts = [Fact(expr, NONZERO) for expr in find_removable_poles(solution, facts)]
            conditions = [to_display_condition(fact) for fact in (*added_facts, *pole_facts)]
            formula = Formula(functional.f(functional.x), self.solve())
        except SymmError:
            return []
        return [Paragraph("Solution", ["For ", *join_with_commas(conditions), ","] if conditions else []), formula]
