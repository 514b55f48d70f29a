"""The derivation for a criterion with an estimating function ψ: θ₀, then V, J and the sandwich, in each case."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from sympy import Expr

from symm._algebra.case_analysis import split_regular_cases
from symm._algebra.elimination import drop_nonzero_factors
from symm._algebra.facts import Facts, substitute_facts
from symm._algebra.field import ExpressionTooLargeError
from symm._algebra.poles import find_removable_poles
from symm._algebra.simplify import simplify_expression
from symm._asymptotics.cases import Case, attach_numeric_theta0, simplify_with_equations
from symm._asymptotics.curvature import check_curvature, diagnose_singular_jacobian
from symm._asymptotics.hoeffding import compute_projection, diagnose_degeneracy
from symm._asymptotics.jacobian import check_atoms, compute_mean_jacobian
from symm._asymptotics.moments import compute_second_moments
from symm._asymptotics.sandwich import SingularMatrixError, build_unsimplified_variance, create_sandwich
from symm._core.branch import select_branches
from symm._core.case_tree import CaseTree, Leaf, Region
from symm._core.matrices import Rows
from symm._core.traversal import count_operations, has_any_symbol, has_integral_or_sum, substitute_symbols
from symm._identification.result import Identification
from symm._identification.solver import Theta0Solver
from symm._integration.engine import ExpectationEngine
from symm._integration.interval import DivergentIntegral, IntegrationMethod
from symm._integration.sympy_fallback import integrate_with_sympy
from symm._problem.discontinuities import find_jumps
from symm._problem.problem import Problem
from symm.errors import IrregularError

# At an implicit θ₀, a polynomial of high degree has a closed form of pages, which says less than its integral.
MAX_EQUATION_OPERATION_COUNT = 400


def solve_m_estimator(problem: Problem) -> CaseTree[Case]:
    """Return the regular cases of `problem`, or raise `IrregularError` if it has none."""
    identified = split_regular_cases(partial(_identify_theta0, problem), problem.facts)
    return identified.refine_leaves(lambda region, solver: solver.solve_cases(region)).require_leaves()


def _identify_theta0(problem: Problem, facts: Facts) -> _CaseSolver:
    variables = problem.model.names
    domain_facts = facts.with_facts(*problem.parameter_space)
    problem.criterion.check_continuity(variables, domain_facts)
    has_jumps = [bool(find_jumps(psi, variables, problem.params, domain_facts)) for psi in problem.psi]
    solver = Theta0Solver(problem, facts)
    try:
        return _CaseSolver(problem, solver, solver.find_theta0(), has_jumps)
    except DivergentIntegral:
        raise IrregularError(
            "infinite-variance",
            "ψ has no expectation under this law, so neither θ₀ nor J exists, and the estimator need not converge. "
            "A loss with a bounded ψ avoids this.",
        ) from None


@dataclass(frozen=True)
class _CaseSolver:
    """Computes V, J and the variance for one formula of θ₀."""

    problem: Problem
    theta0_solver: Theta0Solver
    identification: Identification
    has_jumps: Sequence[bool]  # for each coordinate of ψ

    def solve_cases(self, region: Region) -> CaseTree[Case]:
        """Return the cases into which V and J split `region`, where the formula of θ₀ holds."""
        identification = self.identification
        bounds = substitute_facts(self.problem.parameter_space, identification.values)
        facts = self.problem.facts.with_facts(
            *region, *(bound for bound in bounds if has_any_symbol(bound.expr, identification.unknowns))
        )
        tree = split_regular_cases(self._solve_case, attach_numeric_theta0(facts, identification))
        return CaseTree(tuple(Leaf(subregion, case) for subregion, case in tree if case), tree.exclusions)

    def _solve_case(self, facts: Facts) -> Case | None:
        """Return the case where `facts` hold, or None if the equations of an implicit θ₀ have no solution there."""
        problem, identification = self.problem, self.identification
        theta0 = identification.values
        equations = [select_branches(equation, facts.decide_sign) for equation in identification.equations]
        if self._is_unsolvable(equations, facts):
            return None
        scores = [substitute_symbols(psi, theta0) for psi in problem.psi]
        is_short = sum(map(count_operations, equations)) < MAX_EQUATION_OPERATION_COUNT
        use_rules = is_short or len(identification.unknowns) < len(theta0)
        if not use_rules:
            equations = [ExpectationEngine(problem.model, facts, use_rules=False).compute_mean(s) for s in scores]

        check_atoms(problem, theta0, ExpectationEngine(problem.model, facts))
        if problem.criterion.copies:
            scores = self._project_scores(scores, facts)
        V, J, methods = self._integrate_moments(scores, facts, use_rules)
        V, J = (_simplify_rows(matrix, equations, facts) for matrix in (V, J))
        variance, nonzero_factors = self._compute_variance(V, J, facts)
        if all(facts.is_identically_zero(J[i][i]) for i in range(len(J))):
            raise diagnose_degeneracy(problem, theta0, facts)
        nonzero_factors += _list_removable_poles(variance, facts)
        return Case(
            facts=facts.with_reference_point(None),
            identification=identification._replace(equations=tuple(simplify_expression(e, facts) for e in equations)),
            scores=tuple(scores),
            V=V,
            J=J,
            variance=variance,
            has_jumps=any(self.has_jumps),
            methods=methods,
            nonzero_factors=tuple(dict.fromkeys(nonzero_factors)),
        )

    def _is_unsolvable(self, equations: Sequence[Expr], facts: Facts) -> bool:
        """Return whether `facts` have selected, in `equations`, a branch that cannot be zero."""
        unknowns = self.identification.unknowns
        if not unknowns or facts.reference_point or tuple(equations) == self.identification.equations:
            return False
        return any(drop_nonzero_factors(equation, unknowns, facts) == 1 for equation in equations)

    def _project_scores(self, scores: Sequence[Expr], facts: Facts) -> list[Expr]:
        """Return the linear terms of the Hoeffding decompositions of `scores`, which must have second moments."""
        compute_second_moments(scores, ExpectationEngine(self.problem.model, facts), needs_value=False)
        return [self.problem.criterion.degree * compute_projection(self.problem, score, facts) for score in scores]

    def _integrate_moments(self, scores: Sequence[Expr], facts: Facts, use_rules: bool) -> _Moments:
        problem = self.problem
        moment_engine = ExpectationEngine(problem.observation, facts, use_rules=use_rules)
        J = compute_second_moments(scores, moment_engine)
        jacobian_engine = ExpectationEngine(problem.model, facts, use_rules=use_rules)
        V = compute_mean_jacobian(
            problem,
            problem.psi,
            self.identification.values,
            jacobian_engine,
            self.has_jumps,
            is_symmetric=problem.criterion.has_symmetric_jacobian,
        )
        methods = {"V": frozenset(jacobian_engine.methods), "J": frozenset(moment_engine.methods)}
        entries = [entry for row in (*V, *J) for entry in row]
        if not self.identification.unknowns and (closed_forms := integrate_with_sympy(entries, facts)):
            V, J = ([[entry.xreplace(closed_forms) for entry in row] for row in matrix] for matrix in (V, J))
            methods = {name: used_methods | {"sympy"} for name, used_methods in methods.items()}
        return _Moments(V, J, methods)

    def _compute_variance(self, V: Rows, J: Rows, facts: Facts) -> tuple[Rows, list[Expr]]:
        """Return V⁻¹JV⁻ᵀ, and the expressions that must be nonzero for V to be regular."""
        try:
            sandwich = create_sandwich(V, J, self.identification, facts)
            nonzero_factors = check_curvature(sandwich.compute_pivots(), self.problem, self.identification, facts)
            return sandwich.compute_variance(), nonzero_factors
        except SingularMatrixError:
            raise diagnose_singular_jacobian(self.theta0_solver, self.identification) from None
        except ExpressionTooLargeError:
            return build_unsimplified_variance(V, J), []


class _Moments(NamedTuple):
    """V and J before simplification, and the methods that computed each."""

    V: Rows
    J: Rows
    methods: dict[str, frozenset[IntegrationMethod]]


def _simplify_rows(rows: Rows, equations: Sequence[Expr], facts: Facts) -> Rows:
    return [[simplify_with_equations(entry, equations, facts) for entry in row] for row in rows]


def _list_removable_poles(variance: Rows, facts: Facts) -> list[Expr]:
    closed_forms = (entry for row in variance for entry in row if not has_integral_or_sum(entry))
    return [pole for entry in closed_forms for pole in find_removable_poles(entry, facts)]
