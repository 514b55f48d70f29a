"""Mixtures of two normal laws, which serve as examples of an unspecified law."""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import mpmath
import numpy as np
import sympy as sp
from sympy import Expr, S

from symm._distributions.unspecified import UnspecifiedLaw
from symm._numerics.special_functions import Phi, Phiinv, SpecialFunction, phi

MIXTURE_VARIANT_COUNT = 3


class NormalComponent(NamedTuple):
    weight: Expr
    mean: Expr
    sd: Expr


class MixtureQuantile(SpecialFunction):
    """`MixtureQuantile(p, weight, mean, sd, weight, mean, sd, …)` is the p-quantile of a mixture of normal laws."""

    @staticmethod
    def evaluate_mpmath(mp: Any, level: Any, *parameters: Any) -> Any:
        """Return the quantile in the mpmath context `mp`, by bisection between the quantiles of the components."""
        if not 0 < level < 1:
            return mp.nan
        components = list(itertools.batched(parameters, 3, strict=True))
        quantiles = [mean + sd * Phiinv.evaluate_mpmath(mp, level) for _, mean, sd in components]
        lower, upper = min(quantiles), max(quantiles)
        for _ in range(mp.prec + 10):
            midpoint = (lower + upper) / 2
            if sum(weight * mp.ncdf(midpoint, mean, sd) for weight, mean, sd in components) < level:
                lower = midpoint
            else:
                upper = midpoint
        rounding_error = mp.ldexp(sum(map(abs, quantiles)), 4 - mp.prec)
        return mp.chop(lower, rounding_error)

    @classmethod
    def evaluate_numpy(cls, *args: Any) -> Any:
        """Return the quantiles for the arrays `args`, in double precision."""
        return np.vectorize(lambda *scalars: float(cls.evaluate_mpmath(mpmath.fp, *scalars)))(*args)


def build_mixture(variant: int, law: UnspecifiedLaw | None = None) -> list[NormalComponent]:
    """Return a mixture with the mean, median, symmetry and variance that `law` states. `variant` sets its shape."""
    mean = law.get_stated_value("mean", "symmetric") if law else None
    median = law.get_stated_value("median", "symmetric") if law else None
    variance = law.get_stated_value("var") if law else None
    components = _build_centered_mixture(variant, has_mean=mean is not None, has_median=median is not None)
    center = next(value for value in (median, mean, sp.Rational(1, 3)) if value is not None)
    scale = sp.sqrt(variance / _compute_variance(components)) if variance else S.One
    return [NormalComponent(c.weight, center + scale * c.mean, scale * c.sd) for c in components]


def _build_centered_mixture(variant: int, has_mean: bool, has_median: bool) -> list[NormalComponent]:
    """Return a mixture whose median is 0 if `has_median`, and otherwise whose mean is 0.

    It is symmetric only if both are required, so that a claim cannot rely on a symmetry that was not stated.
    """
    weight = sp.Rational(2 + variant, 7)
    offset = sp.Rational(3 + 2 * variant, 4)
    sd = sp.Rational(3 + variant, 2)
    if has_mean and has_median:
        return [NormalComponent(weight, S.Zero, sd), NormalComponent(1 - weight, S.Zero, S.One)]
    if has_median:
        return [NormalComponent(S.Half, offset * sd, sd), NormalComponent(S.Half, -offset, S.One)]
    return [NormalComponent(weight, (1 - weight) * offset, sd), NormalComponent(1 - weight, -weight * offset, S.One)]


def _compute_variance(components: Sequence[NormalComponent]) -> Expr:
    first_moment = sum(weight * mean for weight, mean, _ in components)
    second_moment = sum(weight * (mean**2 + sd**2) for weight, mean, sd in components)
    return second_moment - first_moment**2


def build_law_functions(law_name: str, components: Sequence[NormalComponent], x: sp.Symbol) -> dict[str, Expr]:
    """Return the mixture's distribution function, density and quantile function at `x`, named as in F, f and Finv."""
    return {
        law_name: sp.Add(*(weight * Phi((x - mean) / sd) for weight, mean, sd in components)),
        law_name.lower(): sp.Add(*(weight * phi((x - mean) / sd) / sd for weight, mean, sd in components)),
        f"{law_name}inv": MixtureQuantile(x, *itertools.chain.from_iterable(components)),
    }
