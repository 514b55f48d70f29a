"""The solution of a linear Euler–Lagrange equation with constant coefficients, through its Green's function."""

from collections.abc import Sequence
from functools import cached_property

import sympy as sp
from sympy import Expr, S
from sympy.core.function import AppliedUndef

from symm._algebra.facts import Facts
from symm._algebra.kink_splitting import Piece, split_at_kinks
from symm._algebra.simplify import simplify_hyperbolic, simplify_if_shorter
from symm._core.branch import find_switches
from symm._core.traversal import (
    count_operations,
    create_internal_symbol,
    find_nodes,
    has_any_symbol,
    has_integral_or_sum,
    substitute_symbols,
)
from symm._integration.engine import integrate_definite
from symm._integration.quadrature import Quadrature
from symm._integration.terms import separate_variables
from symm._problem.single_index import extract_linear_gradient
from symm._regularization.functional import Functional
from symm._regularization.fundamental_system import build_fundamental_system
from symm._regularization.jets import JETS, find_highest_order, list_derivatives
from symm._regularization.placeholders import Placeholders
from symm._regularization.trigonometric import factor_trigonometric
from symm.errors import IrregularError, ModelError

_SOURCE_POINT = create_internal_symbol("source")  # the u of the Green's function G(x, u)


def solve_euler_lagrange(functional: Functional, facts: Facts) -> Expr:
    """Return the stationary function of `functional`. `facts` may add signs of constants to the functional's own."""
    coefficients = _extract_constant_coefficients(functional)
    _check_boundary_conditions(functional, equation_order=len(coefficients) - 1)
    return _BoundaryValueProblem(functional, coefficients, facts).find_solution()


def _extract_constant_coefficients(functional: Functional) -> tuple[Expr, ...]:
    """Return the coefficient of each jet in the Euler–Lagrange equation, or raise `ModelError` unless constant."""
    equation = functional.euler_lagrange
    coefficients = extract_linear_gradient(equation, JETS[: find_highest_order(equation) + 1])
    consequence = "so symm cannot solve it. `.verify` checks a candidate."
    if not coefficients:
        raise ModelError(f"The Euler–Lagrange equation is not linear in {functional.f}, {consequence}")
    # In an Euler–Lagrange equation, an odd order occurs only as the derivative of a variable coefficient.
    if any(has_any_symbol(coefficient, [functional.x]) for coefficient in coefficients) or any(coefficients[1::2]):
        raise ModelError(f"The Euler–Lagrange equation has coefficients that vary with {functional.x}, {consequence}")
    return coefficients


def _check_boundary_conditions(functional: Functional, equation_order: int) -> None:
    """Raise `ModelError` unless the momenta are continuous and there are `equation_order` linear conditions."""
    if any(find_switches(momentum, [functional.x]) for momentum in functional.momenta):
        raise ModelError(
            f"symm cannot solve this: the data jump in a term with a derivative of {functional.f}. "
            "`.verify` checks a candidate."
        )
    conditions = functional.boundary_conditions
    if len(conditions) != equation_order or not all(extract_linear_gradient(c.expr, JETS) for c in conditions):
        raise ModelError(
            f"The {len(conditions)} boundary conditions are not linear, "
            f"or do not match the order {equation_order} of the Euler–Lagrange equation."
        )


class _BoundaryValueProblem:
    """The equation Σ coefficients[k]·f⁽ᵏ⁾ = source, with the boundary conditions of `functional`."""

    def __init__(self, functional: Functional, coefficients: tuple[Expr, ...], facts: Facts) -> None:
        self.x = functional.x
        self.lower = functional.lower
        self.upper = functional.upper
        self.conditions = functional.boundary_conditions
        self.coefficients = coefficients
        self.order = len(coefficients) - 1
        self.source = _extract_right_side(functional.euler_lagrange)
        self.facts = facts
        self.interior_facts = facts.with_facts(self.x - self.lower, self.upper - self.x)
        self.basis = build_fundamental_system(coefficients, self.x - self.lower, facts)

    def find_solution(self) -> Expr:
        """Return the solution in closed form if there is one, and else as integrals of the Green's function."""
        if self.order == 0:
            return simplify_if_shorter(self.source / self.coefficients[0], self.facts)
        boundary_values = [_extract_right_side(condition.expr) for condition in self.conditions]
        source = self.source.subs(self.x, _SOURCE_POINT)
        is_explicit = not find_nodes(source, AppliedUndef)
        if is_explicit and (particular := self._find_particular_solution(source)) is not None:
            pairs = zip(boundary_values, self._apply_boundary_operators(particular), strict=True)
            return particular + self._solve_homogeneous([required - attained for required, attained in pairs])
        pieces = [piece._replace(expr=piece.expr * source) for piece in self._build_greens_function()]
        if is_explicit and not has_integral_or_sum(integral := sp.Add(*map(self._integrate_piece, pieces))):
            return self._to_piecewise(integral + self._solve_homogeneous(boundary_values))
        return sp.Add(*map(_to_quadrature, pieces)) + self._solve_homogeneous(boundary_values)

    def _apply_operator(self, function: Expr) -> Expr:
        """Return the left side of the equation for f = `function`."""
        return _sum_products(self.coefficients, list_derivatives(function, self.x, self.order))

    def _apply_boundary_operators(self, function: Expr) -> list[Expr]:
        """Return the linear part of each boundary condition for f = `function`."""
        derivatives = list_derivatives(function, self.x, self.order)
        values = []
        for condition in self.conditions:
            coefficients = extract_linear_gradient(condition.expr, JETS) or ()
            values.append(_sum_products(coefficients, derivatives).subs(self.x, condition.endpoint))
        return values

    @cached_property
    def _inverse_boundary_matrix(self) -> sp.Matrix:
        """The map from the values of the boundary conditions to the coordinates in `basis`."""
        return _invert_matrix([self._apply_boundary_operators(function) for function in self.basis], self.facts).T

    def _solve_homogeneous(self, boundary_values: Sequence[Expr]) -> Expr:
        """Return the solution for the source 0 whose boundary conditions have `boundary_values`."""
        coordinates = self._inverse_boundary_matrix * sp.Matrix(boundary_values)
        return _sum_products([factor_trigonometric(coordinate) for coordinate in coordinates], self.basis)

    @cached_property
    def _impulse_response(self) -> Expr:
        """The term that a unit source at u adds to the solution for x > u."""
        wronskian = [
            [derivative.subs(self.x, self.lower) for derivative in list_derivatives(function, self.x, self.order - 1)]
            for function in self.basis
        ]
        last_row = _invert_matrix(wronskian, self.facts)[-1, :]
        coordinates = [factor_trigonometric(entry / self.coefficients[-1]) for entry in last_row]
        return _sum_products(coordinates, self.basis).subs(self.x, self.x - _SOURCE_POINT + self.lower)

    def _build_greens_function(self) -> list[Piece]:
        """Return G(x, u) as a function of u, below x and above x. The pieces follow from G(x, u) = G(u, x)."""
        pairs = zip(self.conditions, self._apply_boundary_operators(self._impulse_response), strict=True)
        corrections = [-value if condition.endpoint == self.upper else S.Zero for condition, value in pairs]
        homogeneous = self._solve_homogeneous(corrections)
        above = min(homogeneous, factor_trigonometric(homogeneous), key=count_operations)
        below = above.xreplace({self.x: _SOURCE_POINT, _SOURCE_POINT: self.x})
        return [Piece(self.lower, self.x, below), Piece(self.x, self.upper, above)]

    def _integrate_piece(self, piece: Piece) -> Expr:
        return integrate_definite(piece.expr, _SOURCE_POINT, piece.lower, piece.upper, self.interior_facts, [self.x])

    def _find_particular_solution(self, source: Expr) -> Expr | None:
        """Return a smooth closed form that solves the equation without its boundary conditions, or None."""
        if find_switches(source, [_SOURCE_POINT]):
            return None
        solution = self._integrate_piece(Piece(self.lower, self.x, self._impulse_response * source))
        if has_integral_or_sum(solution) or find_switches(solution):
            return None
        return simplify_if_shorter(self._remove_homogeneous_terms(solution), self.interior_facts)

    def _remove_homogeneous_terms(self, solution: Expr) -> Expr:
        """Return `solution` without the terms that `_solve_homogeneous` supplies, if it still solves the equation."""
        facts = self.interior_facts
        terms = (
            simplify_if_shorter(coefficient, facts) * term
            for term, coefficient in separate_variables(solution, [self.x], [], facts).items()
            if not facts.normalizer.is_zero(self._apply_operator(term))
        )
        reduced = sp.Add(*terms)
        return reduced if facts.normalizer.is_zero(self._apply_operator(reduced) - self.source) else solution

    def _to_piecewise(self, expr: Expr) -> Expr:
        """Return `expr`, in branch form, as a `Piecewise` with one simplified formula for each interval of x."""
        *pieces, last_piece = split_at_kinks(Piece(self.lower, self.upper, expr), self.x, self.facts)
        cases = [(simplify_hyperbolic(piece.expr, self.facts), self.x <= piece.upper) for piece in pieces]
        return sp.Piecewise(*cases, (simplify_hyperbolic(last_piece.expr, self.facts), True))


def _extract_right_side(linear_expr: Expr) -> Expr:
    """Return b, where `linear_expr` = 0 is the equation Σ aₖ·jetₖ = b."""
    return -substitute_symbols(linear_expr, dict.fromkeys(JETS, S.Zero))


def _to_quadrature(piece: Piece) -> Expr:
    """Return the unevaluated integral of `piece` over the source point, with its constant factors outside."""
    coefficient, integrand = piece.expr.as_independent(_SOURCE_POINT, as_Add=False)
    return coefficient * Quadrature(integrand, (_SOURCE_POINT, piece.lower, piece.upper))


def _invert_matrix(rows: list[list[Expr]], facts: Facts) -> sp.Matrix:
    """Return the inverse of the matrix with `rows`, or raise `IrregularError` if it is singular."""
    function_types = (sp.cosh, sp.sinh, sp.cos, sp.sin)
    placeholders = Placeholders(node for row in rows for entry in row for node in find_nodes(entry, function_types))
    matrix = placeholders.replace_nodes(sp.Matrix(rows))
    determinant = factor_trigonometric(placeholders.restore_nodes(matrix.det(method="berkowitz")))
    if facts.is_identically_zero(determinant):
        raise IrregularError(
            "no-unique-minimum",
            "The homogeneous problem has a solution other than 0, so there is no stationary function, or many. "
            "Fix a value in `boundary`.",
        )
    return placeholders.restore_nodes(matrix.adjugate()) / determinant


def _sum_products(coefficients: Sequence[Expr], terms: Sequence[Expr]) -> Expr:
    """Return the sum of the pairwise products, up to the length of the shorter sequence."""
    return sp.Add(*(coefficient * term for coefficient, term in zip(coefficients, terms, strict=False)))
