"""The parameter conventions and standard forms of the named families."""

import pytest
import sympy as sp
from scipy import stats
from support import evaluate_scalar

import symm
from symm._distributions.families import FAMILIES, STANDARD_VARIABLE


@pytest.mark.parametrize(
    ("model", "reference"),
    [
        ("Gaussian(loc=1, var=4)", stats.norm(1, 2)),
        ("Laplace(1, rate=2)", stats.laplace(1, 0.5)),
        ("Laplace(1, sd=2)", stats.laplace(1, 2**0.5)),
        ("Laplace(1, var=8)", stats.laplace(1, 2)),
        ("Logistic(1, 2)", stats.logistic(1, 2)),
        ("Cauchy(1, gamma=2)", stats.cauchy(1, 2)),
        ("t(df=3, loc=1, scale=2)", stats.t(3, 1, 2)),
        ("Gumbel(2, 1)", stats.gumbel_r(1, 2)),
        ("U(min=-1, max=3)", stats.uniform(-1, 4)),
        ("Exp(lambda=2)", stats.expon(scale=0.5)),
        ("Exponential(mean=2)", stats.expon(scale=2)),
        ("Gamma(3, rate=2)", stats.gamma(3, scale=0.5)),
        ("chi_squared(4)", stats.chi2(4)),
        ("LogNormal(0, 2)", stats.lognorm(2)),
        ("Weibull(2, 3)", stats.weibull_min(3, scale=2)),
        ("Pareto(2, 3)", stats.pareto(3, scale=2)),
        ("Rayleigh(2)", stats.rayleigh(scale=2)),
        ("Pois(mean=2)", stats.poisson(2)),
        ("Binomial(size=5, prob=1/4)", stats.binom(5, 0.25)),
        ("Geometric(1/4)", stats.geom(0.25)),
        ("NB(3, 1/4)", stats.nbinom(3, 0.25)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_parameter_convention_matches_scipy(model, reference):
    assert evaluate_scalar(symm.expectation("ind(x < 5/2)", model, effort=0)) == pytest.approx(reference.cdf(2.5))


@pytest.mark.parametrize("family", FAMILIES.values(), ids=FAMILIES)
def test_family_entry_is_consistent(family):
    keyword_targets = {*family.synonyms.values(), *(parameter for parameter, _ in family.conversions.values())}
    assert keyword_targets <= set(family.parameters)
    assert len(set(family.keywords)) == len(family.keywords)
    parameters = sp.symbols(family.parameters)
    form = family.build_form(*parameters)
    assert sp.Tuple(form.value, form.density).free_symbols == {STANDARD_VARIABLE, *parameters}
