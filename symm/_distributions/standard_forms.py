"""The standard form of a named, custom or unspecified law."""

import sympy as sp
from sympy import Expr, S

from symm._algebra.kink_splitting import find_quadrature_points
from symm._core.branch import to_branch_form
from symm._core.traversal import substitute_symbols
from symm._distributions.families import FAMILIES, STANDARD_VARIABLE
from symm._distributions.family_types import StandardForm
from symm._distributions.laws import CUSTOM_LAW_NAMES
from symm._distributions.unspecified import UnspecifiedLaw
from symm._notation.statements import UNSPECIFIED_LAW_NAMES, LawCall


def build_standard_form(variable: sp.Symbol, law: LawCall) -> StandardForm:
    """Return the standard form of the normalised `law` of `variable`, which is not a mixture."""
    if law.name in UNSPECIFIED_LAW_NAMES:
        return _build_unspecified_form(UnspecifiedLaw(law))
    if law.name in CUSTOM_LAW_NAMES:
        return _build_custom_form(variable, law)
    return FAMILIES[law.name].build_form(*map(to_branch_form, law.args))


def _build_unspecified_form(law: UnspecifiedLaw) -> StandardForm:
    center = law.get_stated_value("symmetric", "median", "mean") or S.Zero
    return StandardForm(STANDARD_VARIABLE, law.density(STANDARD_VARIABLE), center=center, is_symmetric=law.is_symmetric)


def _build_custom_form(variable: sp.Symbol, law: LawCall) -> StandardForm:
    formula, lower, upper = map(to_branch_form, law.args)
    density = substitute_symbols(formula, {variable: STANDARD_VARIABLE})
    is_discrete = law.name == "Mass"
    is_bounded = lower is not S.NegativeInfinity and upper is not S.Infinity
    return StandardForm(
        STANDARD_VARIABLE,
        density,
        lower=lower,
        upper=upper,
        center=(lower + upper) / 2 if is_bounded else _estimate_unbounded_center(density, lower, upper),
        spread=(upper - lower) / 4 if is_bounded else S.One,
        positive_exprs=(upper - lower,) if is_bounded and not is_discrete else (),
        is_symmetric=True,  # a hint, which is verified before use
        is_discrete=is_discrete,
    )


def _estimate_unbounded_center(density: Expr, lower: Expr, upper: Expr) -> Expr:
    """Return a point near the mass of `density`: the finite end of its support, or else a quadrature point."""
    for end in (lower, upper):
        if end not in (S.Infinity, S.NegativeInfinity):
            return end
    points = [*find_quadrature_points(density, STANDARD_VARIABLE), S.Zero]
    is_evenly_spaced = len(points) >= 3 and points[0] + points[2] == 2 * points[1]
    return points[1] if is_evenly_spaced else points[0]
