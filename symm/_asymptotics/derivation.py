"""The entry points of the layer: from a problem to its asymptotics."""

from collections.abc import Mapping
from dataclasses import replace

import sympy as sp
from sympy import Expr

from symm._asymptotics.l_statistics import derive_l_statistic
from symm._asymptotics.m_estimators import solve_m_estimator
from symm._asymptotics.result import Asymptotics
from symm._asymptotics.vector_regression import derive_vector_regression
from symm._core.context import get_context
from symm._notation.statements import UNSPECIFIED_LAW_NAMES, LawCall
from symm._problem.criteria import LStatistic
from symm._problem.problem import Problem
from symm._problem.size_limits import check_criterion_size
from symm._problem.vectors import expand_problem_vectors, infer_vector_lengths


def derive_asymptotics(problem: Problem) -> Asymptotics:
    """Derive θ₀, V, J and the variance in each case of the constants, with the evidence in the current context."""
    check_criterion_size(problem.criterion)
    asymptotics = _derive_by_kind(problem)
    return replace(asymptotics, sign_evidence=tuple(get_context().evidence))


def _derive_by_kind(problem: Problem) -> Asymptotics:
    lengths = infer_vector_lengths(problem)
    laws = [law for name, law in problem.observation.statements if name in lengths and isinstance(law, LawCall)]
    if any(law.name in UNSPECIFIED_LAW_NAMES for law in laws):
        return derive_vector_regression(problem, lengths)
    if lengths:
        problem = expand_problem_vectors(problem, lengths)
    if isinstance(problem.criterion, LStatistic):
        return derive_l_statistic(problem, problem.criterion)
    return Asymptotics(problem, solve_m_estimator(problem))


def derive_at_constants(
    asymptotics: Asymptotics, values: Mapping[sp.Symbol, Expr], user_symbols: Mapping[sp.Symbol, sp.Symbol]
) -> Asymptotics:
    """Derive again with `values` for constants. `user_symbols` are the user's SymPy symbols in those values."""
    moments = {symbol: value for symbol, value in values.items() if symbol in asymptotics.law_moments}
    problem = asymptotics.original_problem.substitute_symbols({s: v for s, v in values.items() if s not in moments})
    problem = replace(problem, user_symbols={**user_symbols, **problem.user_symbols})
    has_explicit_theta0 = len(asymptotics.cases) == 1 and not asymptotics.unknowns
    if has_explicit_theta0 and not problem.theta0_hint and asymptotics.original_problem is asymptotics.problem:
        theta0 = asymptotics.cases[0].identification.values
        problem = problem.with_hint(theta0[param].xreplace(values) for param in problem.params)
    result = replace(derive_asymptotics(problem), fixed_moments=asymptotics.fixed_moments | moments)
    return result.apply_delta_method([g.xreplace(values) for g in asymptotics.target]) if asymptotics.target else result
