"""`from_entropy`: the rate of convergence from the entropy integral of a class."""

from contextlib import suppress
from typing import Any

import sympy as sp
from sympy import Expr, S

from symm._algebra.facts import AssumptionRequired, Fact, Facts, SignUndecided
from symm._algebra.signs import NONNEGATIVE
from symm._algebra.simplify import simplify_if_shorter
from symm._core.branch import to_branch_form
from symm._core.context import run_in_context
from symm._core.traversal import create_internal_symbol, get_free_symbols, sort_symbols, substitute_symbols
from symm._integration.engine import integrate_definite
from symm._integration.interval import DivergentIntegral
from symm._integration.tails import LOG_SCALE, TAIL_VARIABLE, GrowthOrderUnknown, is_integrable
from symm._notation.reader import Reader
from symm._report.blocks import Block, Paragraph, Part
from symm._report.formulas import build_formula
from symm.errors import ModelError
from symm.rates._cases import Quantities, solve_asymptotic_cases
from symm.rates._input import read_expressions
from symm.rates._orders import AT_ZERO, compute_growth_sign, delta, find_leading_term, n
from symm.rates._powers import collect_powers, combine_like_terms
from symm.rates._radius_equation import (
    RADIUS_DEPENDENT_NAMES,
    build_value_blocks,
    compute_radius_quantities,
    solve_exact_radius,
    solve_radius_order,
)
from symm.rates._results import RateResult

u = sp.Symbol("u")  # the covering radius, which is the argument of the entropy
v = create_internal_symbol("v")  # the variable of integration

# In an entropy without `u`, one of these is probably the covering radius and must not be read as a constant.
_COMMON_RADIUS_NAMES = frozenset({"eps", "epsilon", "delta", "r", "t", "v", "x"})


@run_in_context
def from_entropy(H: Any, *, assume: Any = (), margin: Any = None, c: Any = 1) -> RateResult:
    """Find the least δ with √n δ² ≥ c max(∫₀^δ √H(u) du, δ).

    Parameters
    ----------
    H : str or sympy.Expr
        The entropy, as a function of the radius ``u``. A local entropy may also depend on ``delta``.
    assume : str, condition or sequence of these, optional
        Inequalities on the constants.
    margin : str, number or sympy.Expr, optional
        A margin exponent κ ≥ 1. With it, `H` is the entropy with bracketing of a class of sets, and the result
        describes the excess risk δₙ^(2κ) instead of δₙ².
    c : str, number or sympy.Expr, default 1
        The positive constant in the inequality.

    Returns
    -------
    RateResult
        The `integral` (None if it has no closed form), the `radius` δₙ, and the `value`, `rate`, `exponent` and
        `log_exponent` of δₙ². If δₙ has no closed form, `exact` is False, and `radius` and `value` hold up to
        constants.

    Raises
    ------
    ModelError
        If `H` is not an entropy in ``u``, its integral diverges, or `margin` or `c` is out of range.

    Examples
    --------
    >>> import symm
    >>> symm.rates.from_entropy("u^(-1/s)").exponent
    2*s/(2*s + 1)
    """
    reader = Reader()
    has_margin = margin is not None
    (user_entropy, kappa, constant), user_facts = read_expressions([H, margin if has_margin else 1, c], assume, reader)
    _check_radius_name(user_entropy)
    facts = Facts(fact for fact in user_facts.facts if u not in get_free_symbols(fact.expr))
    facts = facts.with_facts(Fact(kappa - 1, NONNEGATIVE))
    if not facts.with_facts(constant).is_consistent:
        raise ModelError(f"`margin` must be at least 1 and `c` must be positive, but margin={margin} and c={c}.")
    # The measure of a set is the squared norm of its indicator.
    entropy = to_branch_form(user_entropy.xreplace({u: u**2}) if has_margin else user_entropy)
    signal = sp.sqrt(n) * delta ** (2 * kappa) / constant
    is_exact = True

    def compute_quantities(case_facts: Facts) -> Quantities:
        nonlocal is_exact
        _check_entropy(entropy, case_facts)
        integral_orders = [_compute_integral_order(term, case_facts) for term in _split_terms(entropy)]
        radius_order = solve_radius_order(signal, [*integral_orders, delta], case_facts)
        integral = _integrate_entropy(entropy, case_facts)
        exact_radius = None if integral is None else _solve_entropy_radius(signal, integral, case_facts)
        if exact_radius is None:
            is_exact = False
        return {"integral": integral, **compute_radius_quantities(exact_radius, radius_order, 2 * kappa, case_facts)}

    quantities, facts = solve_asymptotic_cases(compute_quantities, facts.with_facts(delta, n))
    blocks = _build_problem_blocks(user_entropy, quantities["integral"], constant, has_margin)
    blocks += build_value_blocks("$ε$" if has_margin else "$δₙ²$", quantities, is_exact)
    return RateResult(quantities, facts, blocks, reader.user_symbols, () if is_exact else RADIUS_DEPENDENT_NAMES)


def _check_radius_name(entropy: Expr) -> None:
    """Raise `ModelError` if the radius in `entropy` appears to have a name other than `u`."""
    symbols = sort_symbols(get_free_symbols(entropy))
    radius_symbols = [symbol for symbol in symbols if symbol.name in _COMMON_RADIUS_NAMES]
    if radius_symbols and u not in symbols:
        raise ModelError(f"Write `H` as a function of the radius `u`, not of `{radius_symbols[0]}`.")


def _check_entropy(entropy: Expr, facts: Facts) -> None:
    """Raise `ModelError` unless `entropy` is positive, does not decay as u → 0, and has an integrable square root."""
    leading_terms = [
        find_leading_term(entropy, facts, u, AT_ZERO),
        find_leading_term(_evaluate_at_delta(entropy, facts), facts, delta, AT_ZERO),
    ]
    coefficients = [term.coefficient for term in leading_terms if term.coefficient != 0]
    is_positive = all(facts.require_positive(coefficient, "the entropy is positive") for coefficient in coefficients)
    if not is_positive or entropy == 0 or compute_growth_sign(entropy, facts, u, AT_ZERO) < 0:
        raise ModelError("`H` is not an entropy: an entropy is positive, and does not fall as u → 0.")
    if not is_integrable(sp.sqrt(entropy), u, S.Zero, 1, facts, "the entropy integral converges"):
        raise ModelError("The entropy integral diverges at u = 0, so it gives no rate: `H` grows too fast as u → 0.")


def _evaluate_at_delta(entropy: Expr, facts: Facts) -> Expr:
    return facts.normalizer.to_normal_form(substitute_symbols(entropy, {u: delta}))


def _split_terms(entropy: Expr) -> list[Expr]:
    """Return the terms of `entropy` separately if it depends on n, because any of them may then determine the rate."""
    if n not in get_free_symbols(entropy):
        return [entropy]
    return list(sp.Add.make_args(sp.expand_mul(entropy, deep=False)))


def _compute_integral_order(entropy: Expr, facts: Facts) -> Expr:
    """Return the order of ∫₀^δ √`entropy` du as δ → 0, by Karamata's theorem.

    For a power of u the constant factor is exact, because a condition on the constants may depend on it.
    """
    leading_term = find_leading_term(sp.sqrt(entropy), facts, u, AT_ZERO)
    integral_exponent = facts.normalizer.to_normal_form(1 - leading_term.exponents.get(LOG_SCALE, S.Zero))
    if leading_term.exponents.keys() == {LOG_SCALE}:
        scale = leading_term.scale.xreplace({TAIL_VARIABLE: 1 / delta})
        return collect_powers(delta * leading_term.coefficient * scale / integral_exponent, facts)
    endpoint_value = _evaluate_at_delta(entropy, facts)
    if endpoint_value == 0:  # as for the local entropy log(δ/u)
        endpoint_value = substitute_symbols(entropy, {u: delta / 2})
    order = delta * sp.sqrt(endpoint_value)
    return order * sp.log(1 / delta) if integral_exponent == 0 else order


def _integrate_entropy(entropy: Expr, facts: Facts) -> Expr | None:
    """Return ∫₀^δ √`entropy` du, or None if it has no closed form. Substitute u = δv if δ then factors out."""
    integrand_facts = facts.with_facts(v)
    rescaled_entropy = collect_powers(substitute_symbols(entropy, {u: delta * v}), integrand_facts)
    coefficient, v_factor = rescaled_entropy.as_independent(v, as_Add=False)
    with suppress(ModelError, DivergentIntegral, GrowthOrderUnknown, AssumptionRequired):
        v_factor = simplify_if_shorter(v_factor, integrand_facts)
        if delta not in get_free_symbols(v_factor):
            unit_integral = integrate_definite(sp.sqrt(v_factor), v, S.Zero, S.One, facts)
            return combine_like_terms(delta * sp.sqrt(coefficient) * unit_integral, facts)
        with suppress(SignUndecided):
            integrand = sp.sqrt(substitute_symbols(entropy, {u: v}))
            integral = integrate_definite(integrand, v, S.Zero, delta, facts.with_facts(1 - delta))
            return simplify_if_shorter(integral, facts)
    return None


def _solve_entropy_radius(signal: Expr, integral: Expr, facts: Facts) -> Expr | None:
    """Return the δ with `signal` = max(`integral`, δ) for large n, or None if it has no closed form."""
    integral_radius = solve_exact_radius(signal, integral, facts)
    if integral_radius is None:
        return None
    parametric_radius = solve_exact_radius(signal, delta, facts)
    ratio = integral_radius / parametric_radius
    growth_sign = compute_growth_sign(ratio, facts)
    if growth_sign == 0:
        return parametric_radius * to_branch_form(sp.Max(combine_like_terms(ratio, facts), 1, evaluate=False))
    return integral_radius if growth_sign > 0 else parametric_radius


def _build_problem_blocks(entropy: Expr, integral: Expr | None, constant: Expr, has_margin: bool) -> list[Block]:
    signal_label = "$√n δ^(2κ)$" if has_margin else "$√n δ²$"
    entropy_label = "$H(u²)$" if has_margin else "$H(u)$"
    parts: list[Part] = [f"$δₙ$ is the least $δ$ for which {signal_label} is at least "]
    if constant != 1:
        parts += [constant, " times "]
    parts.append(f"$max(J(δ), δ)$. $J(δ)$ is the integral of the root of {entropy_label} from 0 to $δ$.")
    blocks: list[Block] = [Paragraph("Entropy", parts), build_formula("$H(u)$", entropy)]
    if integral is not None:
        blocks.append(build_formula("$J(δ)$", integral))
    if has_margin:
        blocks.append(Paragraph("", ["The excess risk is $ε = δₙ^(2κ)$."]))
    return blocks
