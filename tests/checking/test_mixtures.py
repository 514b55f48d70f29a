import numpy as np
import pytest
import sympy as sp
from scipy import stats

from symm._checking.mixtures import MIXTURE_VARIANT_COUNT, MixtureQuantile, build_mixture
from symm._distributions.unspecified import UnspecifiedLaw
from symm._notation.statements import LawCall


def build_reference_mixture(variant, **stated_values):
    keywords = tuple((keyword, sp.S(value)) for keyword, value in stated_values.items())
    components = np.array(build_mixture(variant, UnspecifiedLaw(LawCall("F", (), keywords), "")), float)
    return stats.Mixture([stats.Normal(mu=mean, sigma=sd) for _, mean, sd in components], weights=components[:, 0])


@pytest.mark.parametrize("variant", range(MIXTURE_VARIANT_COUNT))
def test_mixture_has_stated_values(variant):
    law = build_reference_mixture(variant, mean=2, var=5)
    assert (law.mean(), law.variance()) == pytest.approx((2, 5))
    assert law.cdf(2) != pytest.approx(0.5)
    law = build_reference_mixture(variant, median=2)
    assert law.cdf(2) == pytest.approx(0.5)
    assert law.mean() != pytest.approx(2)
    law = build_reference_mixture(variant, symmetric=2)
    assert law.cdf(1) == pytest.approx(law.ccdf(3))


def test_quantile_inverts_distribution_function():
    quantile = float(MixtureQuantile(*map(sp.Rational, ["0.9", "0.25", "-1", "2", "0.75", "3", "1"])))
    assert 0.25 * stats.norm.cdf(quantile, -1, 2) + 0.75 * stats.norm.cdf(quantile, 3, 1) == pytest.approx(0.9)
