"""The integration rules, in the order in which they are tried.

A rule is a function `(term: Term, domain: Domain) -> Expr | None`. It returns the integral of `term` over `domain`,
or None if `term` has another form. If it raises `NoMatchingRule`, as a recursive call may, the next rule is tried.
"""

from symm._integration.domain import Rule
from symm._integration.rules import (
    algebraic,
    by_parts,
    exponential,
    gaussian,
    logarithmic,
    logistic,
    substitution,
    trigonometric,
)

RULES: list[Rule] = [
    # Kernels with known moments
    exponential.integrate_exponential,
    gaussian.integrate_gaussian,
    exponential.integrate_gamma,
    algebraic.integrate_quadratic_power,
    algebraic.integrate_beta,
    gaussian.integrate_gaussian_over_quadratic,
    logistic.integrate_logistic,
    exponential.integrate_bessel,
    # Reductions to simpler terms
    trigonometric.integrate_trigonometric,
    gaussian.integrate_normal_cdf_product,
    logarithmic.integrate_logarithm,
    algebraic.integrate_by_partial_fractions,
    substitution.integrate_by_log_substitution,
    by_parts.integrate_by_parts,
    substitution.integrate_by_exp_substitution,
    substitution.integrate_by_power_substitution,
]
