import numpy as np
import pytest
import sympy as sp
from scipy import integrate, optimize, stats
from support import assert_same_formula, evaluate_scalar

from symm import IrregularError, derive, losses

MEDIAN = "abs(x - theta)"
LAWS = {"Normal(1, 2)": stats.norm(1, 2), "Laplace(0, 1)": stats.laplace(), "Gamma(3, 1)": stats.gamma(3)}
SUPPORT_RADIUS = 60  # each of LAWS has a negligible mass beyond it


def evaluate_under_law(formula, law):
    """Return the value of `formula` with the density and the distribution function of `law` for f and F."""
    for integral in formula.atoms(sp.Integral):
        ((u, lower, upper),) = integral.limits
        integrand = sp.lambdify(u, integral.function / sp.Function("f")(u))
        lower, upper = np.clip([float(lower), float(upper)], -SUPPORT_RADIUS, SUPPORT_RADIUS)
        formula = formula.xreplace({integral: law.expect(integrand, lb=lower, ub=upper, limit=500)})
    return sp.lambdify([], formula, {"f": law.pdf, "F": law.cdf})()


@pytest.mark.parametrize(
    ("loss", "model", "expected", "assume"),
    [
        (MEDIAN, "F", "1/(4*f(theta0)^2)", ()),
        (MEDIAN, "F(median=0)", "1/(4*f(0)^2)", ()),
        (losses.quantile(), "F", "tau*(1 - tau)/f(theta0)^2", ["tau > 0", "tau < 1"]),
        (losses.squared(), "F(mean=0, var=s^2)", "s^2", ()),
    ],
)
def test_derives_variance_under_unspecified_law(loss, model, expected, assume):
    assert_same_formula(derive(loss, model, assume=assume).variance, expected, assume)


@pytest.mark.parametrize("law", [stats.norm(0, 2), stats.logistic()], ids=["normal", "logistic"])
@pytest.mark.parametrize("k", [0.5, 2])
def test_derives_huber_variance_under_symmetric_law(law, k):
    variance = derive(losses.huber(), "F(symmetric=0)", assume="k > 0").variance
    second_moment = integrate.quad(lambda u: u**2 * law.pdf(u), -k, k)[0] + 2 * k**2 * law.sf(k)
    expected = second_moment / (2 * law.cdf(k) - 1) ** 2
    assert evaluate_under_law(variance.subs("k", k), law) == pytest.approx(expected, rel=1e-7)


@pytest.mark.parametrize("model", LAWS)
@pytest.mark.parametrize("loss", [MEDIAN, losses.quantile(0.3), losses.huber(1.5), losses.expectile(0.3)], ids=str)
def test_specializes_general_formula_to_named_law(loss, model):
    general, specific = derive(loss, "F"), derive(loss, model)
    formula = general.variance.subs("theta0", evaluate_scalar(specific.theta0))
    assert evaluate_scalar(specific.variance) == pytest.approx(evaluate_under_law(formula, LAWS[model]), rel=1e-6)
    assert evaluate_scalar(general.under(model).variance) == evaluate_scalar(specific.variance)


def test_derives_sandwich_at_implicit_theta0():
    law = stats.expon()
    theta0 = optimize.brentq(lambda theta: law.expect(lambda x: (x - theta) ** 3), 1, 2)
    expected = law.expect(lambda x: (x - theta0) ** 6) / (3 * law.expect(lambda x: (x - theta0) ** 2)) ** 2
    assert evaluate_scalar(derive("(x - theta)^4", "Exponential(1)").variance) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("loss", "model", "pattern"),
    [
        ("(x - theta)^2", "Cauchy(0, 1)", "ψ has no expectation"),
        ("(x - theta)^2", "StudentT(2)", "too large in the tails"),
        ("abs(x - theta)^(1/2)", "Normal(0, 1)", "too large near a pole"),
    ],
)
def test_refuses_infinite_variance(loss, model, pattern):
    with pytest.raises(IrregularError, match=f"infinite-variance: .*{pattern}"):
        derive(loss, model)
