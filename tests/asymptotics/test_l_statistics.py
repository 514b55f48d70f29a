import pytest
from scipy import stats
from support import assert_same_formula, evaluate_scalar

from symm import IrregularError, ModelError, derive, l_statistic, trimmed_mean

MEDIAN = l_statistic(quantiles={0.5: 1})


@pytest.mark.parametrize(("model", "law"), [("Normal(1, 2)", stats.norm(1, 2)), ("Gamma(3, 1)", stats.gamma(3))])
def test_matches_winsorized_variance_for_trimmed_mean(model, law):
    lower, upper = law.ppf([0.25, 0.75])
    first, second = (law.expect(lambda x, n=n: x**n, lb=lower, ub=upper) + (lower**n + upper**n) / 4 for n in (1, 2))
    result = derive(trimmed_mean(0.25), model)
    assert evaluate_scalar(result.theta0) == pytest.approx(law.expect(lb=lower, ub=upper, conditional=True))
    assert evaluate_scalar(result.variance) == pytest.approx((second - first**2) / 0.5**2)


def test_derives_smooth_weight():
    # The weight 2u gives the mean of max(x₁, x₂), whose projection is x + exp(−x).
    result = derive(l_statistic("2*u"), "Exponential(1)")
    assert_same_formula(result.influence, "2*(x + exp(-x) - 3/2)", "x > 0")


def test_keeps_linearized_psi_under_transform():
    result = derive(MEDIAN, "Uniform(0, 1)")
    for psi in (result.psi, result.transform("log(theta)").psi):
        assert_same_formula(psi, "ind(x > 1/2) - theta")


@pytest.mark.parametrize(
    ("statistic", "model", "error_class", "pattern"),
    [
        (trimmed_mean(0.1), "Poisson(1)", ModelError, "under a continuous law"),
        (l_statistic("1"), "Cauchy(0, 1)", IrregularError, "infinite-variance: .* Trim the tails"),
        (MEDIAN, "Mixture((1/2, Uniform(-2, 0)), (1/2, Uniform(0, 1/2)))", IrregularError, "density is 0, or jumps"),
    ],
)
def test_refuses_irregular_law(statistic, model, error_class, pattern):
    with pytest.raises(error_class, match=pattern):
        derive(statistic, model)
