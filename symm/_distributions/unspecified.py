"""A law such as F, of which only some properties are stated."""

import itertools
from collections.abc import Collection
from typing import Any, NamedTuple

import sympy as sp
from sympy import Expr, S
from sympy.core.function import AppliedUndef

from symm._algebra.facts import Fact, Facts
from symm._algebra.signs import NONNEGATIVE
from symm._core.traversal import find_nodes
from symm._notation.statements import LawCall


class UnspecifiedLaw(NamedTuple):
    """A continuous law with an undefined cdf and density. Each moment that is not stated is a symbol."""

    law: LawCall
    suffix: str = ""  # of the names of the moments

    @property
    def cdf(self) -> Any:
        return sp.Function(self.law.name)

    @property
    def density(self) -> Any:
        return sp.Function(self.law.name.lower())

    def get_stated_value(self, *keywords: str) -> Expr | None:
        """Return the value of the first of `keywords` that the law has, or None."""
        return next((value for keyword in keywords for key, value in self.law.keywords if key == keyword), None)

    @property
    def is_symmetric(self) -> bool:
        return self.get_stated_value("symmetric") is not None

    @property
    def stated_median(self) -> Expr | None:
        return self.get_stated_value("symmetric", "median")

    def _create_moment_symbol(self, name: str) -> sp.Symbol:
        return sp.Symbol(name + self.suffix)

    @property
    def mean(self) -> Expr:
        stated_mean = self.get_stated_value("mean", "symmetric")
        return self._create_moment_symbol("mu") if stated_mean is None else stated_mean

    def get_central_moment(self, order: int) -> Expr:
        """Return E(x − mean)^`order`."""
        if order == 0:
            return S.One
        if order == 1 or (order % 2 and self.is_symmetric):
            return S.Zero
        if order == 2:
            return self.get_stated_value("var") or self._create_moment_symbol("sigma") ** 2
        return self._create_moment_symbol(f"mu{order}")

    @property
    def dispersion(self) -> Expr:
        """The standard deviation if it is a symbol, or else the variance. It is assumed to be positive."""
        variance = self.get_central_moment(2)
        return variance.base if variance.is_Pow and variance.exp == 2 and variance.base.is_Symbol else variance

    def list_bounds(self, expr: Expr, facts: Facts) -> list[Fact]:
        """Return the inequalities that the cdf and density values in `expr` satisfy under any law."""
        calls = find_nodes(expr, AppliedUndef)
        cdf_values = [(call.args[0], call) for call in calls if call.func == self.cdf]
        if self.stated_median is not None:
            cdf_values.append((self.stated_median, S.Half))
        nonnegative_exprs = [call for call in calls if call.func == self.density]
        nonnegative_exprs += [bound for _, level in cdf_values for bound in (level, 1 - level)]
        nonnegative_exprs += [
            level - other_level
            for (point, level), (other_point, other_level) in itertools.permutations(cdf_values, 2)
            if facts.prove_sign(point - other_point) == 1
        ]
        bounds = [Fact(bound, NONNEGATIVE) for bound in nonnegative_exprs if not bound.is_number]
        return bounds + [Fact(node) for node in find_nodes(expr, sp.Integral) if self._is_density_power_integral(node)]

    def _is_density_power_integral(self, integral: sp.Integral) -> bool:
        """Return whether `integral` is that of a power of the density over the real line."""
        base, _ = integral.function.as_base_exp()
        return base.func == self.density and integral.limits[0][1:] == (-sp.oo, sp.oo)

    def simplify_expression(self, expr: Expr, facts: Facts) -> Expr:
        """Return `expr` with the stated median and symmetry applied to each value of the cdf and the density."""
        calls = [call for call in find_nodes(expr, AppliedUndef) if call.func in (self.cdf, self.density)]
        return expr.xreplace({call: self._simplify_call(call, facts) for call in calls}) if calls else expr

    def _simplify_call(self, call: Expr, facts: Facts) -> Expr:
        point = call.args[0]
        is_cdf = call.func == self.cdf
        if point in (S.Infinity, S.NegativeInfinity):
            return S.One if is_cdf and point is S.Infinity else S.Zero
        median = self.stated_median
        offset = facts.normalizer.to_expanded_form(point - (median or 0))
        if is_cdf and median is not None and offset == 0:
            return S.Half
        if self.is_symmetric and _should_reflect(offset, facts):
            reflected_call = call.func(facts.normalizer.to_expanded_form(median - offset))
            return 1 - reflected_call if is_cdf else reflected_call
        return call.func(facts.normalizer.to_expanded_form(point))


def _should_reflect(offset: Expr, facts: Facts) -> bool:
    """Return whether `offset` is negative or, if its sign is undecided, is written with a leading minus."""
    sign = facts.prove_sign(offset)
    return sign < 0 if sign else offset.could_extract_minus_sign()


def create_unspecified_law(law: LawCall, reserved_names: Collection[str], is_only_law: bool) -> UnspecifiedLaw:
    """Name the moments of `law` mu, sigma, mu3, …, with its letter as a suffix if they could clash.

    They could if one is in `reserved_names`, or if the model has another unspecified law.
    """
    unsuffixed_law = UnspecifiedLaw(law)
    moment_names = {"mu3", "mu4"}
    if unsuffixed_law.get_stated_value("mean", "symmetric") is None:
        moment_names.add("mu")
    if unsuffixed_law.get_stated_value("var") is None:
        moment_names.add("sigma")
    if is_only_law and moment_names.isdisjoint(reserved_names):
        return unsuffixed_law
    return UnspecifiedLaw(law, suffix=f"_{law.name}")
