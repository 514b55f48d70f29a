"""Regression on a vector with an unspecified law, reduced to the location problem of its residual."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, override

import sympy as sp
from sympy import Expr, S
from sympy.logic.boolalg import Boolean

from symm._algebra.facts import Facts
from symm._asymptotics.m_estimators import solve_m_estimator
from symm._asymptotics.result import Asymptotics
from symm._core.traversal import find_nodes, has_any_symbol
from symm._distributions.model import Model
from symm._notation.functions import dot
from symm._problem.criteria import Loss
from symm._problem.problem import Problem
from symm._problem.vectors import find_declared_dimensions
from symm.errors import IrregularError, ModelError

_TRUE_PREDICTOR = sp.Symbol("x·")  # an arbitrary value of dot(x, β₀)

_UNSUPPORTED_MESSAGE = (
    "In an unspecified dimension symm derives a loss of the residual y - dot(x, beta), under y = dot(x, beta0) + e "
    "with an independent e. For other models give x a named law, as in 'x ~ Normal(0, 1, dim=3)'."
)


class _Vectors(NamedTuple):
    """The vectors x, β and β₀ of a linear regression."""

    covariate: sp.Symbol
    slopes: sp.Symbol
    true_slopes: sp.Symbol


def derive_vector_regression(problem: Problem, lengths: Mapping[sp.Symbol, Expr]) -> VectorRegression:
    """Derive the asymptotics of a loss of y − dot(x, β), where y is dot(x, β₀) plus an independent error.

    `lengths` holds the length of each vector. Raise `ModelError` if `problem` has another form.
    """
    vectors = _find_vectors(problem, lengths)
    residual_problem = _reduce_problem(problem, vectors, S.Zero)
    _check_invariance(residual_problem, _reduce_problem(problem, vectors, _TRUE_PREDICTOR), vectors, problem.facts)
    has_intercept = len(problem.params) > 1
    if not has_intercept:
        residual_problem = replace(residual_problem, is_centered=True)
    case_tree = solve_m_estimator(residual_problem)
    if not has_intercept and any(case.identification.values[vectors.slopes] != 0 for case in case_tree.values):
        raise IrregularError(
            "no-unique-minimum",
            "Eψ(e) is not 0 under this law of the errors, so without an intercept θ₀ depends on the law of "
            f"{vectors.covariate}. Add an intercept, or centre the errors.",
        )
    return VectorRegression(
        residual_problem,
        case_tree,
        vector_problem=problem,
        covariate=vectors.covariate,
        slopes=vectors.slopes,
        true_slopes=vectors.true_slopes,
        dimension=lengths[vectors.covariate],
    )


def _find_vectors(problem: Problem, lengths: Mapping[sp.Symbol, Expr]) -> _Vectors:
    covariates = list(find_declared_dimensions(problem.observation))
    params = [param for param in problem.params if param in lengths]
    constants = [constant for constant in problem.observation.constants if constant in lengths]
    match problem.criterion, covariates, params, constants:
        case Loss(), [covariate], [slopes], [true_slopes] if len(problem.params) <= 2:
            return _Vectors(covariate, slopes, true_slopes)
    raise ModelError(_UNSUPPORTED_MESSAGE)


def _reduce_problem(problem: Problem, vectors: _Vectors, true_predictor: Expr) -> Problem:
    """Return the problem in one scalar parameter that results from dot(x, β₀) = `true_predictor`.

    The parameter is the intercept. Without one, it is β, which then stands for dot(x, β − β₀).
    """
    x, beta, beta0 = vectors
    param = next((param for param in problem.params if param != beta), beta)
    predictor = true_predictor + beta if param == beta else true_predictor
    products = {
        dot(x, beta0): true_predictor,
        dot(beta0, x): true_predictor,
        dot(x, beta): predictor,
        dot(beta, x): predictor,
    }
    criterion = problem.criterion.substitute_symbols(products)
    statements = tuple(statement for statement in problem.observation.statements if statement.name != x)
    return replace(
        problem,
        criterion=criterion.with_parametrization(criterion.expressions, (param,)),
        observation=Model(statements, problem.observation.reserved_names).substitute_symbols(products),
        theta0_hint=(),
    )


def _check_invariance(residual_problem: Problem, shifted_problem: Problem, vectors: _Vectors, facts: Facts) -> None:
    """Raise `ModelError` unless the loss has the same law in both problems, and no vector remains in it."""
    for chain, shifted_chain in zip(residual_problem.model.chains, shifted_problem.model.chains, strict=True):
        loss = residual_problem.criterion.branch_forms[0].xreplace(chain.observed)
        shifted_loss = shifted_problem.criterion.branch_forms[0].xreplace(shifted_chain.observed)
        if (
            chain.variables != shifted_chain.variables
            or has_any_symbol(shifted_loss, [vectors.covariate, vectors.true_slopes])
            or find_nodes(shifted_loss, dot)
            or not facts.normalizer.is_zero(loss - shifted_loss)
        ):
            raise ModelError(_UNSUPPORTED_MESSAGE)


@dataclass(frozen=True, kw_only=True)
class VectorRegression(Asymptotics):
    """The asymptotics of the residual's location, with each quantity multiplied by its matrix.

    `problem` and `case_tree` are those of the residual. The design vector z is x, with a 1 for any intercept.
    """

    vector_problem: Problem
    covariate: sp.Symbol  # x
    slopes: sp.Symbol  # β
    true_slopes: sp.Symbol  # β₀
    dimension: Expr

    @cached_property
    def residual_asymptotics(self) -> Asymptotics:
        """The asymptotics of the residual's location."""
        return Asymptotics(
            self.problem, self.case_tree, fixed_moments=self.fixed_moments, sign_evidence=self.sign_evidence
        )

    @property
    @override
    def original_problem(self) -> Problem:
        return self.vector_problem

    @cached_property
    @override
    def theta0(self) -> Any:
        return self._stack_vector(self.residual_asymptotics.theta0, self.true_slopes)

    @cached_property
    @override
    def psi(self) -> Any:
        return sp.MatMul(self._restore_residual(self.residual_asymptotics.psi, self.slopes), self._design_vector)

    @cached_property
    @override
    def V(self) -> Any:
        return _scale_matrix(self.residual_asymptotics.V, self._design_moments)

    @cached_property
    @override
    def J(self) -> Any:
        return _scale_matrix(self.residual_asymptotics.J, self._design_moments)

    @cached_property
    @override
    def influence(self) -> Any:
        residual_influence = self._restore_residual(self.residual_asymptotics.influence, self.true_slopes)
        return sp.MatMul(residual_influence, sp.Inverse(self._design_moments), self._design_vector)

    @cached_property
    @override
    def variance(self) -> Any:
        return _scale_matrix(self.residual_asymptotics.variance, sp.Inverse(self._design_moments))

    @property
    @override
    def closed_form(self) -> bool:
        return self.residual_asymptotics.closed_form

    @cached_property
    @override
    def assumptions(self) -> tuple[Boolean, ...]:
        return (*self.residual_asymptotics.assumptions, sp.Ne(sp.Determinant(self._design_moments), 0, evaluate=False))

    @property
    def _has_intercept(self) -> bool:
        return len(self.vector_problem.params) > 1

    @property
    def _design_vector(self) -> sp.MatrixExpr:
        return self._stack_vector(S.One, self.covariate)

    @property
    def _design_moments(self) -> sp.MatrixExpr:
        """E zzᵀ."""
        second_moments = sp.MatrixSymbol("Sigma", self.dimension, self.dimension)
        if not self._has_intercept:
            return second_moments
        mean = sp.MatrixSymbol(f"m_{self.covariate.name}", self.dimension, 1)
        intercept_row = self._order_blocks(sp.ImmutableMatrix([[1]]), mean.T)
        return sp.BlockMatrix(self._order_blocks(intercept_row, self._order_blocks(mean, second_moments)))

    def _order_blocks[T](self, intercept_block: T, slope_block: T) -> list[T]:
        """Return both blocks in the order of the parameters."""
        is_slope_first = self.vector_problem.params[0] == self.slopes
        return [slope_block, intercept_block] if is_slope_first else [intercept_block, slope_block]

    def _stack_vector(self, intercept_entry: Expr, vector: sp.Symbol) -> sp.MatrixExpr:
        """Return `vector` as a column, together with `intercept_entry` if there is an intercept."""
        column = sp.MatrixSymbol(vector.name, self.dimension, 1)
        if not self._has_intercept:
            return column
        return sp.BlockMatrix(self._order_blocks([sp.ImmutableMatrix([[intercept_entry]])], [column]))

    def _restore_residual(self, expr: Expr, slopes: sp.Symbol) -> Expr:
        """Return `expr`, a quantity of the residual's problem, with y − dot(x, `slopes`) for its response."""
        *_, response = (name for name in self.problem.observation.names if name in self.problem.criterion.symbols)
        return expr.xreplace({self.slopes: S.Zero}).xreplace({response: response - dot(self.covariate, slopes)})


def _scale_matrix(factor: Expr, matrix: sp.MatrixExpr) -> sp.MatrixExpr:
    return matrix if factor == 1 else sp.MatMul(*sp.Mul.make_args(factor), matrix)
