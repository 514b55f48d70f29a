"""`critical_radius`: the rate of least squares from a bound on the local Gaussian complexity."""

from typing import Any

import sympy as sp
from sympy import S

from symm._algebra.facts import Facts
from symm._core.branch import to_branch_form
from symm._core.context import run_in_context
from symm._core.traversal import get_free_symbols
from symm._notation.reader import Reader
from symm._report.blocks import Block, Paragraph
from symm._report.formulas import build_formula
from symm.errors import ModelError
from symm.rates._cases import Quantities, solve_asymptotic_cases
from symm.rates._input import read_expressions
from symm.rates._orders import delta, n
from symm.rates._radius_equation import (
    RADIUS_DEPENDENT_NAMES,
    build_value_blocks,
    compute_radius_quantities,
    solve_exact_radius,
    solve_radius_order,
)
from symm.rates._results import RateResult


@run_in_context
def critical_radius(complexity: Any, sigma: Any = "sigma", *, assume: Any = ()) -> RateResult:
    """Find the least δ with G(δ)/δ ≤ δ/(2σ).

    Parameters
    ----------
    complexity : str or sympy.Expr
        The bound G on the local Gaussian complexity, as a function of ``delta`` and ``n``.
    sigma : str, number or sympy.Expr, default "sigma"
        The standard deviation σ of the noise.
    assume : str, condition or sequence of these, optional
        Inequalities on the constants.

    Returns
    -------
    RateResult
        The `radius` δₙ, and the `value`, `rate`, `exponent` and `log_exponent` of δₙ². If δₙ has no closed form,
        `exact` is False, and `radius` and `value` hold up to constants.

    Raises
    ------
    ModelError
        If `complexity` does not depend on both ``delta`` and ``n``, or the inequality has no least solution.

    Examples
    --------
    >>> import symm
    >>> symm.rates.critical_radius("delta*sqrt(T/n)").value
    4*T*sigma**2/n
    """
    reader = Reader()
    (G, noise_scale), facts = read_expressions([complexity, sigma], assume, reader)
    if not {delta, n} <= get_free_symbols(G):
        raise ModelError(f"`complexity` must depend on `delta` and `n`, as 'delta*sqrt(T/n)' does, but it is {G}.")
    is_exact = True

    def compute_quantities(case_facts: Facts) -> Quantities:
        nonlocal is_exact
        scaled_complexity = case_facts.resolve_branches(2 * noise_scale * to_branch_form(G))
        exact_radius = solve_exact_radius(delta**2, scaled_complexity, case_facts)
        if exact_radius is not None:
            return compute_radius_quantities(exact_radius, exact_radius, S(2), case_facts)
        is_exact = False
        terms = sp.Add.make_args(sp.expand_mul(scaled_complexity, deep=False))
        return compute_radius_quantities(None, solve_radius_order(delta**2, terms, case_facts), S(2), case_facts)

    quantities, facts = solve_asymptotic_cases(compute_quantities, facts)
    blocks: list[Block] = [
        Paragraph("Critical radius", ["$δₙ$ is the least $δ$ with $G(δ)/δ ≤ δ/(2σ)$, where"]),
        build_formula("$G(δ)$", G),
        *build_value_blocks("$δₙ²$", quantities, is_exact),
    ]
    return RateResult(quantities, facts, blocks, reader.user_symbols, () if is_exact else RADIUS_DEPENDENT_NAMES)
