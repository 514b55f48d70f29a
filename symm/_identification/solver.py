"""The entry point of the layer: θ₀ in closed form, or else by its equations."""

from collections.abc import Collection

import sympy as sp
from sympy import Expr

from symm._algebra.elimination import Substitution
from symm._algebra.facts import Facts
from symm._algebra.regions import to_display_condition
from symm._core.traversal import substitute_symbols
from symm._identification.result import Identification
from symm._identification.solution import Solution
from symm._identification.strategies import create_strategy
from symm._identification.uniqueness import Uniqueness
from symm._numerics.implicit_root import ImplicitRoot
from symm._problem.problem import Problem, get_user_parameter
from symm.errors import IrregularError, ModelError, SymmError


class Theta0Solver:
    """Finds θ₀ for `problem` in the region of the constants where `facts` hold."""

    def __init__(self, problem: Problem, facts: Facts) -> None:
        self.problem = problem
        self.facts = facts
        self._strategy = create_strategy(problem, facts)
        self._prover = self._strategy.prover

    def find_theta0(self) -> Identification:
        """Return the first explicit solution that is θ₀, or else the implicit one with the fewest unknowns.

        Raise `IrregularError` if there is no unique minimiser or root in the interior of the parameter space.
        """
        implicit_solutions = []
        boundary_error = None
        for solution in self._strategy.iter_solutions():
            if solution.unknowns:
                implicit_solutions.append(solution)
            elif error := self._find_boundary_error(solution.values):
                boundary_error = error
            elif uniqueness := self._prover.check_explicit_solution(solution):
                return Identification(solution.values, solution.route, uniqueness, equations=solution.equations)
        if implicit_solutions:
            solution = min(implicit_solutions, key=lambda solution: len(solution.unknowns))
            self._check_equation_count(solution)
            if uniqueness := self._prover.check_implicit_solution():
                return self._build_implicit_theta0(solution, uniqueness)
        raise self._diagnose_failure(boundary_error)

    def is_flat_at(self, theta0: Substitution) -> bool:
        """Return whether Eψ is numerically zero along a line through the explicit `theta0`."""
        mean = self._prover.searches.get_search().mean
        return mean.is_flat_at(mean.to_offset(theta0))

    def _find_boundary_error(self, values: Substitution) -> IrregularError | None:
        """Return the refusal for `values` that are not in the interior of the parameter space."""
        for bound in self.problem.parameter_space:
            margin = substitute_symbols(bound.expr, values)
            if -1 in bound.signs:  # the bound is `margin != 0`
                sign = 0 if self.facts.is_identically_zero(margin) else 1
            else:
                sign = self.facts.decide_sign(margin)
            if sign <= 0:
                assignments = ", ".join(f"{param} = {value}" for param, value in values.items())
                position = "on the boundary of" if sign == 0 else "outside"
                return IrregularError(
                    "boundary",
                    f"The solution {assignments} lies {position} the parameter space, where "
                    f"{to_display_condition(bound)}. The estimator stays on the boundary with positive probability, "
                    "and its limit is not normal.",
                )
        return None

    def _check_equation_count(self, solution: Solution) -> None:
        if len(solution.equations) < len(solution.unknowns):
            raise IrregularError(
                "no-unique-minimum",
                f"The parameters {', '.join(map(str, self.problem.params))} are not identified: Eψ = 0 has a "
                "continuum of solutions. Drop or fix one of them.",
            )

    def _diagnose_failure(self, boundary_error: IrregularError | None) -> SymmError:
        """Return the reason why no solution is θ₀. `boundary_error` is that of the last inadmissible solution."""
        if boundary_error and self._prover.structural_proof:
            return boundary_error
        result = self._prover.searches.get_search().result
        if result.solution is not None:
            return ModelError("symm finds θ₀ numerically, but cannot set up its equation. Give the constants values.")
        if boundary_error and result.reason == "boundary":
            return boundary_error
        return result.create_error()

    def _build_implicit_theta0(self, solution: Solution, uniqueness: Uniqueness) -> Identification:
        """Give each unknown of `solution` a symbol of its own, and a number if every constant has a value."""
        problem = self.problem
        reserved_names = {symbol.name for symbol in (*problem.constants, *problem.params, *problem.model.names)}
        symbols = {param: _create_limit_symbol(param, reserved_names) for param in solution.unknowns}
        unknowns = tuple(symbols.values())
        equations = tuple(substitute_symbols(equation, symbols) for equation in solution.equations)
        numeric_values: tuple[Expr, ...] = ()
        if not problem.constants and not problem.model.unspecified_laws:
            approximation = self._prover.searches.get_search().require_solution()
            start = tuple(value for param, value in approximation.items() if param in symbols)
            numeric_values = tuple(ImplicitRoot(equations, unknowns, start, index) for index in range(len(unknowns)))
        values = {param: substitute_symbols(value, symbols) for param, value in solution.values.items()}
        return Identification(values, "implicit", uniqueness, unknowns, equations, numeric_values)


def _create_limit_symbol(param: sp.Symbol, reserved_names: Collection[str]) -> sp.Symbol:
    """Return a symbol such as `theta0` for the limit of `param`, whose name is not in `reserved_names`."""
    stem = get_user_parameter(param).name
    names = [f"{stem}_star", f"{stem}_star0"]
    if not stem[-1].isdigit():  # `b10` would not read as the limit of `b1`
        names.insert(0, f"{stem}0")
    return sp.Symbol(next(name for name in names if name not in reserved_names))
