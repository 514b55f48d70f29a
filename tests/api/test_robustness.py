"""Robustness measures and bias, against textbook formulas."""

import pytest
import sympy as sp
from scipy import special
from support import assert_same_formula, evaluate_entries, measure_overfull_width, requires_latex

import symm
from symm import derive, losses

NORMAL = "Normal(0, 1)"


def test_huber_has_bounded_monotone_influence():
    robustness = derive(losses.huber(), NORMAL).robustness
    assert_same_formula(robustness.gross_error_sensitivity, "k/(2*Phi(k) - 1)", "k > 0")
    assert_same_formula(robustness.local_shift_sensitivity, "1/(2*Phi(k) - 1)", "k > 0")
    assert robustness.breakdown_point == sp.S.Half
    assert robustness.rejection_point == sp.oo


def test_biweight_has_a_finite_rejection_point():
    robustness = derive(losses.tukey(4), NORMAL).robustness
    assert robustness.rejection_point == 4
    assert robustness.breakdown_point is None


@pytest.mark.parametrize(
    ("criterion", "assume", "expected"),
    [
        (losses.quantile(0.2), (), sp.Rational(1, 5)),
        (losses.squared(), (), 0),
        (symm.equations("ind(abs(x) <= theta) - 1/2"), "theta > 0", sp.S.Half),
    ],
)
def test_breakdown_point_matches_textbook_value(criterion, assume, expected):
    assert derive(criterion, NORMAL, assume=assume).robustness.breakdown_point == expected


def test_regression_has_unbounded_influence():
    model = "x ~ G(dim=d); e ~ Normal(0, 1); y = dot(x, beta0) + e"
    robustness = derive("abs(y - dot(x, beta))", model, "beta").robustness
    assert robustness.gross_error_sensitivity == sp.oo
    assert robustness.breakdown_point is None


@pytest.mark.parametrize(("eps", "expected"), [(0, "pi/2"), (0.1, "pi/2/(9/10)^2")])
def test_worst_case_variance_of_the_median_matches_huber(eps, expected):
    assert_same_formula(derive(losses.absolute(), NORMAL).robustness.worst_case_variance(eps), expected)


@pytest.mark.parametrize("eps", [-0.1, 1])
def test_worst_case_variance_rejects_an_invalid_fraction(eps):
    with pytest.raises(symm.ModelError, match="`eps` must be at least 0 and less than 1"):
        derive(losses.absolute(), NORMAL).robustness.worst_case_variance(eps)


@requires_latex
def test_report_fits_the_page(tmp_path):
    assert measure_overfull_width(derive(losses.huber(), NORMAL).robustness.latex(document=True), tmp_path) <= 20


def test_bias_matches_cox_and_snell():
    a, t = 3, 2
    trigamma, tetragamma = special.polygamma([1, 2], a)
    denominator = 2 * (a * trigamma - 1) ** 2
    expected = [(a * (trigamma - a * tetragamma) - 2) / denominator, t * (a * tetragamma + trigamma) / denominator]
    assert evaluate_entries(derive(symm.likelihood("x ~ Gamma(a, t)")).bias, a=a, t=t) == pytest.approx(expected)
    assert_same_formula(derive(symm.likelihood("x ~ Exponential(lam)")).bias, "lam")
    assert_same_formula(derive(symm.likelihood("x ~ Normal(mu, s)")).bias[1], "-3*s/4")
