"""`chernoff` and `maximal`: tail bounds from the moment generating function."""

from typing import Any, NamedTuple

import sympy as sp
from sympy import Expr, S

from symm._algebra.case_analysis import collect_assumptions, split_cases
from symm._algebra.facts import AssumptionRequired, Facts, SignUndecided
from symm._algebra.kink_splitting import BreakpointUnsolved, Piece
from symm._algebra.simplify import simplify_if_shorter
from symm._asymptotics.extrema import compute_endpoint_limit, find_symbol_range, iter_stationary_points
from symm._core.branch import to_branch_form
from symm._core.context import run_in_context
from symm._core.traversal import create_internal_symbol, get_free_symbols, has_any_symbol, substitute_symbols
from symm._distributions.model import Model
from symm._integration.engine import ExpectationEngine
from symm._integration.interval import DivergentIntegral
from symm._integration.model_validation import validate_model
from symm._notation.reader import Reader
from symm._problem.model_input import read_model
from symm._report.blocks import Block, Paragraph
from symm._report.formulas import build_formula
from symm._report.models import describe_model
from symm.errors import ModelError
from symm.rates._cases import Quantities, solve_asymptotic_cases
from symm.rates._input import read_expressions
from symm.rates._powers import combine_like_terms
from symm.rates._results import RateResult

TILT = create_internal_symbol("tilt")  # the argument t of the moment generating function


class _TailProblem(NamedTuple):
    """A random variable under a model, and the values of the non-random arguments by parameter name."""

    model: Model
    variable: Expr
    arguments: dict[str, Expr]
    facts: Facts


class _TailBound(NamedTuple):
    """The infimum `bound` of E exp(t(X − a)) over t ≥ 0, and the `argument` t that attains it."""

    argument: Expr
    bound: Expr


@run_in_context
def chernoff(model: Any, a: Any = "a", *, of: Any = None, assume: Any = ()) -> RateResult:
    """Bound P(X ≥ a) by the infimum of E exp(t(X − a)) over t ≥ 0.

    Parameters
    ----------
    model : str, sympy.stats variable or frozen scipy.stats law
        The law of one observation.
    a : str, number or sympy.Expr, default "a"
        The level.
    of : str or sympy.Expr, optional
        X, as a function of the model's variables. The default is the last variable.
    assume : str, condition or sequence of these, optional
        Inequalities on the constants.

    Returns
    -------
    RateResult
        The `bound`, and the `argument` t that attains it.

    Raises
    ------
    ModelError
        If the law is unspecified, the moment generating function is infinite, or the optimal t has no closed form.

    Examples
    --------
    >>> import symm
    >>> symm.rates.chernoff("Normal(0, 1)").bound
    exp(-a**2/2)
    """
    reader = Reader()
    problem = _read_tail_problem(model, of, {"a": a}, assume, reader)
    level = problem.arguments["a"]

    def compute_quantities(facts: Facts) -> Quantities:
        return _bound_upper_tail(to_branch_form(problem.variable), level, problem.model, facts)._asdict()

    quantities, facts = solve_asymptotic_cases(compute_quantities, problem.facts)
    parts = [
        "With ",
        *describe_model(problem.model.statements),
        ", Markov's inequality bounds the probability $p$ of ",
        sp.Ge(problem.variable, level, evaluate=False),
        " by an exponential moment. It is least at the exponent",
    ]
    blocks: list[Block] = [
        Paragraph("Chernoff bound", parts),
        build_formula("$t$", quantities["argument"]),
        build_formula("$p$", quantities["bound"], sign="≤"),
    ]
    return RateResult(quantities, facts, blocks, reader.user_symbols)


@run_in_context
def maximal(model: Any, a: Any = "a", n: Any = "n", *, of: Any = None, assume: Any = ()) -> RateResult:
    """Bound P(max |Xᵢ| ≥ a) over n observations by the sum of the Chernoff bounds of both tails.

    Parameters
    ----------
    model : str, sympy.stats variable or frozen scipy.stats law
        The law of one observation.
    a : str, number or sympy.Expr, default "a"
        The level.
    n : str, int or sympy.Expr, default "n"
        The number of observations.
    of : str or sympy.Expr, optional
        X, as a function of the model's variables. The default is the last variable.
    assume : str, condition or sequence of these, optional
        Inequalities on the constants.

    Returns
    -------
    RateResult
        The `bound`.

    Raises
    ------
    ModelError
        If `chernoff` raises it for either tail.

    Examples
    --------
    >>> import symm
    >>> symm.rates.maximal("Normal(0, 1)", "sqrt(6*log(n))").bound
    2/n**2
    """
    reader = Reader()
    problem = _read_tail_problem(model, of, {"a": a, "n": n}, assume, reader)
    level = problem.arguments["a"]
    sample_size = problem.arguments["n"]

    def compute_quantities(facts: Facts) -> Quantities:
        variable = to_branch_form(problem.variable)
        tails = [_bound_upper_tail(sign * variable, level, problem.model, facts) for sign in (1, -1)]
        return {"bound": combine_like_terms(sp.Add(*(sample_size * tail.bound for tail in tails)), facts)}

    quantities, facts = solve_asymptotic_cases(compute_quantities, problem.facts)
    parts = [
        "With ",
        *describe_model(problem.model.statements),
        ", the probability $p$ that ",
        sp.Ge(sp.Abs(problem.variable, evaluate=False), level, evaluate=False),
        " for one of ",
        sample_size,
        " observations is at most the sum of their Chernoff bounds.",
    ]
    blocks: list[Block] = [Paragraph("Maximal bound", parts), build_formula("$p$", quantities["bound"], sign="≤")]
    return RateResult(quantities, facts, blocks, reader.user_symbols)


def _read_tail_problem(
    model_source: Any, variable_source: Any, argument_sources: dict[str, Any], assume: Any, reader: Reader
) -> _TailProblem:
    """Parse the arguments of a tail bound, and check that only the variable is random."""
    model = read_model(model_source, reader)
    values, facts = read_expressions(list(argument_sources.values()), assume, reader)
    arguments = dict(zip(argument_sources, values, strict=True))
    variable = model.names[-1] if variable_source is None else reader.read_scalar(variable_source, "`of`")
    if model.unspecified_laws:
        raise ModelError(f"A tail bound requires a named law, but `model` is {model_source!r}.")
    if not has_any_symbol(variable, model.names):
        raise ModelError(f"`of` must depend on the model's variables {list(model.names)}, but it is {variable}.")
    for name, value in arguments.items():
        if has_any_symbol(value, model.names):
            raise ModelError(f"`{name}` must not depend on the model's variables, but it is {value}.")
    return _TailProblem(model, variable, arguments, validate_model(model, facts.facts))


def _bound_upper_tail(variable: Expr, level: Expr, model: Model, facts: Facts) -> _TailBound:
    """Return the Chernoff bound on P(`variable` ≥ `level`). Raise `ModelError` if it has no closed form."""
    try:
        return _minimize_exponential_moment(variable, level, model, facts)
    except DivergentIntegral:
        raise ModelError(
            "The moment generating function is infinite: the tail under `model` is heavier than any exponential."
        ) from None
    except SignUndecided as signal:
        if TILT not in get_free_symbols(signal.expr):
            raise
        raise ModelError(
            "The moment generating function splits into cases by its argument. Give the constants numeric values."
        ) from None
    except BreakpointUnsolved:
        raise ModelError(
            f"The optimal exponent at the level {level} has no closed form. Give `a` and the constants numeric values."
        ) from None


def _minimize_exponential_moment(variable: Expr, level: Expr, model: Model, facts: Facts) -> _TailBound:
    """Minimise E exp(t(`variable` − `level`)) over the t ≥ 0 at which it is finite."""

    def compute_mgf(tilt_facts: Facts) -> Expr:
        return ExpectationEngine(model, tilt_facts).compute_mean(sp.exp(TILT * variable))

    tilt_conditions, mgf = collect_assumptions(compute_mgf, facts.with_facts(TILT), [TILT])
    mean = ExpectationEngine(model, facts).compute_mean(variable)
    if not facts.require_positive(level - mean, "the level is above the mean"):
        return _TailBound(S.Zero, S.One)

    domain_facts = facts.with_facts(TILT, *tilt_conditions)
    log_moment = sp.log(simplify_if_shorter(mgf, domain_facts)) - TILT * level
    lower, upper, _ = find_symbol_range(TILT, domain_facts)
    objective = Piece(lower, upper, log_moment)
    tree = split_cases(lambda case_facts: list(iter_stationary_points(objective, TILT, case_facts)), facts)
    region, stationary_points = max(tree, key=lambda leaf: len(leaf.value))
    if region:
        raise AssumptionRequired(region[0], "the level is inside the support")

    moment = mgf * sp.exp(-TILT * level)
    if not stationary_points:  # `log_moment` is convex, so it decreases on the entire interval
        infimum = compute_endpoint_limit(Piece(lower, upper, moment), TILT, 1, facts)
        return _TailBound(upper, combine_like_terms(infimum, facts))
    minimizer = stationary_points[-1]
    minimum = substitute_symbols(moment, {TILT: minimizer})
    return _TailBound(combine_like_terms(minimizer, facts), combine_like_terms(minimum, facts))
