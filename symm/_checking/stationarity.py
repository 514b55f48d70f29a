"""Verification that a candidate function is stationary for a functional."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S
from sympy.core.function import UndefinedFunction

from symm._algebra.display_form import to_display_form
from symm._algebra.elimination import solve_by_elimination
from symm._algebra.facts import Facts
from symm._algebra.kink_splitting import Piece, split_at_kinks
from symm._algebra.normal_form import is_undefined
from symm._checking.comparison import ComparisonSettings, compare_scalars
from symm._checking.verdict import Verdict
from symm._core.branch import select_branches, to_branch_form
from symm._core.traversal import get_free_symbols, has_any_symbol, sort_symbols, substitute_symbols
from symm._integration.terms import separate_variables
from symm._regularization.display import to_display_equation, to_display_expression
from symm._regularization.functional import Functional
from symm._regularization.jets import JETS, find_highest_order, list_derivatives
from symm._regularization.running_integrals import IntegralNormalizer, combine_integrals, to_ordinary_integrals
from symm._report.blocks import Part, join_with_commas

NOT_CONVEX_REMARK = "The integrand was not shown to be convex, so a stationary function need not be a minimiser."


class _Residual(NamedTuple):
    """An expression that is 0 under `facts` if the condition with `description` holds."""

    description: tuple[Part, ...]
    expr: Expr
    facts: Facts


class _SmoothPiece(NamedTuple):
    """The candidate on an interval in which neither it nor the data have a breakpoint."""

    upper: Expr
    facts: Facts  # these restrict x to the interval
    jet_values: dict[sp.Symbol, Expr]
    euler_lagrange: Expr
    continuous_values: list[Expr]  # the jets below the functional's order, and then the momenta


def verify_stationary_function(
    functional: Functional, candidate: Expr, antiderivatives: Mapping[str, UndefinedFunction], facts: Facts
) -> Verdict:
    """Return whether `candidate` is stationary, after solving for its constants that `functional` does not have.

    `antiderivatives` maps a name that `candidate` may call, such as Y, to the function that it integrates, such as y.
    """
    x = functional.x
    unknowns = sort_symbols(get_free_symbols(candidate) - {x, *functional.constants})
    interior_facts = facts.with_facts(x - functional.lower, functional.upper - x)
    normalizer = IntegralNormalizer(functional.lower, x, antiderivatives, interior_facts)
    residuals = list(_iter_residuals(functional, normalizer.normalize_expression(to_branch_form(candidate)), facts))
    solved_values = _solve_for_constants(unknowns, residuals, x, facts)

    outcomes = []
    for unsolved_residual in residuals:
        residual = unsolved_residual._replace(expr=substitute_symbols(unsolved_residual.expr, solved_values))
        if is_undefined(residual.expr):
            return Verdict("incorrect", remarks=(*residual.description, " fails: the candidate is singular there."))
        outcomes.append((residual, _compare_with_zero(residual)))
    if failures := [(residual, verdict) for residual, verdict in outcomes if not verdict]:
        return _report_failure(failures, facts)

    is_proved = all(verdict.proved for _, verdict in outcomes)
    remarks = _describe_success(functional, is_proved, [symbol for symbol in unknowns if symbol not in solved_values])
    constants = {symbol: _simplify_for_display(value, facts) for symbol, value in solved_values.items()}
    if constants:
        remarks.append(" It needs")
    return Verdict("correct", proved=is_proved, remarks=tuple(remarks), constants=constants)


def _iter_residuals(functional: Functional, candidate: Expr, facts: Facts) -> Iterator[_Residual]:
    """Yield the residuals of the Euler–Lagrange equation, of continuity, and of the boundary conditions."""
    x = functional.x
    pieces = list(_iter_smooth_pieces(functional, candidate, facts))
    for piece in pieces:
        yield _Residual(("The Euler–Lagrange equation",), piece.euler_lagrange, piece.facts)

    continuous_exprs = (*JETS[: functional.order], *functional.momenta)
    for left, right in itertools.pairwise(pieces):
        for expr, before, after in zip(continuous_exprs, left.continuous_values, right.continuous_values, strict=True):
            label = to_display_form(functional.to_function_form(expr), facts)
            jump = (after - before).subs(x, left.upper)
            yield _Residual(("The continuity of ", label, " at ", left.upper), jump, facts)

    for endpoint, expr, _ in functional.boundary_conditions:
        piece = pieces[-1] if endpoint == functional.upper else pieces[0]
        jet_values = {jet: piece.jet_values[jet].subs(x, endpoint) for jet in JETS[: find_highest_order(expr) + 1]}
        description = ("The boundary condition ", to_display_equation(functional, expr, endpoint))
        yield _Residual(description, substitute_symbols(expr, jet_values), facts)


def _iter_smooth_pieces(functional: Functional, candidate: Expr, facts: Facts) -> Iterator[_SmoothPiece]:
    """Split the interval at the breakpoints of `candidate` and of the data, and substitute `candidate` on each part."""
    x = functional.x
    exprs = sp.Tuple(candidate, functional.euler_lagrange, *functional.momenta)
    for piece in split_at_kinks(Piece(functional.lower, functional.upper, exprs), x, facts):
        piece_facts = facts.with_facts(x - piece.lower, piece.upper - x)
        function, euler_lagrange, *momenta = select_branches(piece.expr, piece_facts.prove_sign)
        derivatives = list_derivatives(function, x, 2 * functional.order)
        jet_values = dict(zip(JETS, derivatives, strict=False))
        momentum_values = [substitute_symbols(momentum, jet_values) for momentum in momenta]
        yield _SmoothPiece(
            upper=piece.upper,
            facts=piece_facts,
            jet_values=jet_values,
            euler_lagrange=substitute_symbols(euler_lagrange, jet_values),
            continuous_values=[*derivatives[: functional.order], *momentum_values],
        )


def _solve_for_constants(
    unknowns: Sequence[sp.Symbol], residuals: Sequence[_Residual], x: sp.Symbol, facts: Facts
) -> dict[sp.Symbol, Expr]:
    """Return values of `unknowns` at which `residuals` vanish, skipping each that contradicts the earlier ones."""
    equations: list[Expr] = []
    values: dict[sp.Symbol, Expr] = {}
    for residual in residuals:
        if not has_any_symbol(residual.expr, unknowns):
            continue
        if x in get_free_symbols(residual.expr):
            extended_equations = [*equations, *separate_variables(residual.expr, [x], [], facts).values()]
        else:
            extended_equations = [*equations, residual.expr]
        solutions = solve_by_elimination(extended_equations, unknowns, facts)
        if complete_solutions := [solution for solution in solutions if not solution.remaining_equations]:
            equations = extended_equations
            values = complete_solutions[0].values
    return values


def _compare_with_zero(residual: _Residual) -> Verdict:
    if residual.facts.normalizer.is_zero(residual.expr):
        return Verdict("correct", proved=True)
    settings = ComparisonSettings(residual.facts, kink_symbols=[])
    return compare_scalars(to_ordinary_integrals(residual.expr), S.Zero, settings)[0]


def _report_failure(failures: Sequence[tuple[_Residual, Verdict]], facts: Facts) -> Verdict:
    """Return the verdict on the first of `failures` that is incorrect, or else on the first, which is undecided."""
    residual, verdict = min(failures, key=lambda failure: failure[1].status != "incorrect")
    outcome = "fails" if verdict.status == "incorrect" else "could not be decided"
    other_count = len(failures) - 1
    summary = f"Of the others, {other_count} did not hold." if other_count else "The other conditions hold."
    remarks = (*residual.description, f" {outcome}. {summary} Its residual is")
    return replace(verdict, remarks=remarks, residual=_simplify_for_display(residual.expr, facts))


def _describe_success(functional: Functional, is_proved: bool, free_constants: Sequence[sp.Symbol]) -> list[Part]:
    evidence = "This was proved." if is_proved else "This was confirmed numerically."
    minimality = "So it is a minimiser, as the integrand is convex." if functional.is_convex else NOT_CONVEX_REMARK
    remarks: list[Part] = [f"The equation and the boundary conditions hold. {evidence} {minimality}"]
    if free_constants:
        remarks += [" Any value will do for ", *join_with_commas(free_constants), "."]
    return remarks


def _simplify_for_display(expr: Expr, facts: Facts) -> Expr:
    return to_display_expression(combine_integrals(expr, facts), facts)
