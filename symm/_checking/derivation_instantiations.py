"""Examples in which an unspecified law and an implicit θ₀ are what the problem of a derivation says they are."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import sympy as sp
from sympy import Expr
from sympy.core.function import AppliedUndef

from symm._algebra.facts import Facts
from symm._asymptotics.result import Asymptotics
from symm._checking.comparison_points import round_to_rational
from symm._checking.instantiation import (
    FUNCTION_ARGUMENT,
    INSTANTIATION_COUNT,
    Instantiation,
    iter_generic_instantiations,
)
from symm._checking.mixtures import MIXTURE_VARIANT_COUNT, build_law_functions, build_mixture
from symm._core.traversal import sort_symbols
from symm._distributions.model import Model
from symm._distributions.unspecified import UnspecifiedLaw
from symm._identification.solver import Theta0Solver
from symm._integration.engine import ExpectationEngine
from symm._integration.interval import DivergentIntegral
from symm._notation.statements import LawCall, Statement
from symm._problem.problem import Problem
from symm.errors import SymmError

_MAX_MOMENT_ORDER = 8
_CANDIDATE_POINT_COUNT = 12  # values of the constants at which to solve for θ₀, shared among the instantiations
_CONSTANT_DIGIT_COUNT = 3
_THETA0_DIGIT_COUNT = 40


def iter_derivation_instantiations(asymptotics: Asymptotics, exprs: Sequence[Expr]) -> Iterator[Instantiation]:
    """Yield instantiations for `exprs`, or none if the law is specified and θ₀ is explicit or a number."""
    has_symbolic_theta0 = bool(asymptotics.symbolic_unknowns)
    if not has_symbolic_theta0 and not asymptotics.problem.observation.unspecified_laws:
        return
    generic_functions = next(iter_generic_instantiations(exprs)).functions
    for variant in range(INSTANTIATION_COUNT):
        instantiation, example_laws = _instantiate_laws(asymptotics, generic_functions, variant)
        if not has_symbolic_theta0:
            yield instantiation
            continue
        symbol_values = _solve_for_unknowns(asymptotics, _substitute_laws(asymptotics.problem, example_laws), variant)
        if symbol_values is not None:
            yield _fix_symbols(instantiation, symbol_values)


def _instantiate_laws(
    asymptotics: Asymptotics, generic_functions: Mapping[str, Expr], variant: int
) -> tuple[Instantiation, dict[str, LawCall]]:
    """Return an instantiation with a mixture for each unspecified law, and these mixtures by the law's name."""
    laws = asymptotics.problem.observation.unspecified_laws
    assumes_centered_errors = any(case.identification.route == "assumed" for case in asymptotics.cases)
    functions = dict(generic_functions)
    moments: dict[sp.Symbol, Expr] = {}
    example_laws = {}
    for index, (name, law) in enumerate(laws.items()):
        is_centered = assumes_centered_errors and index == len(laws) - 1  # the last law is that of the errors
        constraints = law._replace(law=law.law._replace(keywords=(("symmetric", sp.S.Zero),))) if is_centered else law
        components = build_mixture((variant + index) % MIXTURE_VARIANT_COUNT, constraints)
        functions |= build_law_functions(name, components, FUNCTION_ARGUMENT)
        terms = tuple((weight, LawCall("Normal", (mean, sd))) for weight, mean, sd in components)
        example_laws[name] = LawCall("Mixture", terms)
        moments |= _compute_moments(law, example_laws[name], asymptotics.facts)
    description = "a mixture of two normal laws for each unspecified one" if laws else ""
    return Instantiation(functions, moments, description), example_laws


def _compute_moments(law: UnspecifiedLaw, example_law: LawCall, facts: Facts) -> dict[sp.Symbol, Expr]:
    """Return the value under `example_law` of each symbol for a moment that `law` does not state."""
    x = sp.Symbol("x·")
    engine = ExpectationEngine(Model((Statement(x, example_law),)), facts)
    mean = engine.compute_mean(x)
    moments = {}
    if law.get_stated_value("mean", "symmetric") is None:
        moments[law.mean] = mean
    if law.get_stated_value("var") is None:
        moments[law.dispersion] = sp.sqrt(engine.compute_mean((x - mean) ** 2))
    for order in range(3, _MAX_MOMENT_ORDER + 1):
        if (moment := law.get_central_moment(order)).is_Symbol:
            moments[moment] = engine.compute_mean((x - mean) ** order)
    return moments


def _substitute_laws(problem: Problem, example_laws: Mapping[str, LawCall]) -> Problem:
    """Return `problem` under `example_laws`, without the assumptions on unspecified functions."""
    statements = tuple(
        Statement(variable, example_laws.get(value.name, value) if isinstance(value, LawCall) else value)
        for variable, value in problem.observation.statements
    )
    constant_facts = tuple(fact for fact in problem.constant_facts if not fact.expr.has(AppliedUndef))
    return replace(problem, observation=Model(statements), constant_facts=constant_facts)


def _solve_for_unknowns(asymptotics: Asymptotics, problem: Problem, variant: int) -> dict[sp.Symbol, Expr] | None:
    """Return values for the constants of `problem`, and for the implicit coordinates of θ₀ at these constants.

    Return None if θ₀ is found at none of the candidate points.
    """
    symbolic_theta0 = asymptotics.cases[0].identification.values
    points = asymptotics.facts.sample_points(problem.constants, _CANDIDATE_POINT_COUNT)
    for point in points[variant::INSTANTIATION_COUNT]:
        constant_values = {
            constant: round_to_rational(point[constant], _CONSTANT_DIGIT_COUNT)
            for constant in sort_symbols(problem.constants)
        }
        try:
            numeric_problem = problem.substitute_symbols(constant_values)
            identification = Theta0Solver(numeric_problem, numeric_problem.facts).find_theta0()
        except SymmError, DivergentIntegral:
            continue
        roots = {
            unknown: sp.Rational(value.evalf(_THETA0_DIGIT_COUNT))
            for unknown, value in zip(identification.unknowns, identification.numeric_values, strict=True)
        }
        return constant_values | {
            symbolic_theta0[param]: identification.values[param].xreplace(roots)
            for param in problem.params
            if symbolic_theta0[param] in asymptotics.unknowns
        }
    return None


def _fix_symbols(instantiation: Instantiation, symbol_values: dict[sp.Symbol, Expr]) -> Instantiation:
    """Return `instantiation` with `symbol_values` substituted and added."""
    if not symbol_values:
        return instantiation
    functions = {name: function.xreplace(symbol_values) for name, function in instantiation.functions.items()}
    moments = {symbol: value.xreplace(symbol_values) for symbol, value in instantiation.symbol_values.items()}
    clauses = filter(None, [instantiation.description, "the constants fixed and the limit solved for"])
    return Instantiation(functions, moments | symbol_values, ", and ".join(clauses))
