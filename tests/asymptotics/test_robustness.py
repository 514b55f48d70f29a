import pytest
import sympy as sp
from support import assert_same_formula

from symm import derive, equations, l_statistic, losses, trimmed_mean, u_statistic

NORMAL = "Normal(0, 1)"


def test_derives_measures_of_huber_estimator():
    robustness = derive(losses.huber("k"), NORMAL).robustness
    assert_same_formula(robustness.gross_error_sensitivity, "k/(2*Phi(k) - 1)", "k > 0")
    assert_same_formula(robustness.local_shift_sensitivity, "1/(2*Phi(k) - 1)", "k > 0")
    assert robustness.rejection_point == sp.oo


def test_derives_worst_case_variance_of_median():
    robustness = derive("abs(x - theta)", NORMAL).robustness
    assert_same_formula(robustness.worst_case_variance("eps"), "pi/(2*(1 - eps)^2)")


def test_derives_rejection_point_of_redescending_estimator():
    robustness = derive(losses.tukey(4), "Normal(1, 1)").robustness
    assert robustness.rejection_point == 4
    assert robustness.worst_case_variance(0.1) is None


def test_shows_unbounded_influence_along_line():
    robustness = derive("abs(y - b*x)", "x ~ Normal(0, 1); e ~ Normal(0, 1); y = x + e", "b").robustness
    assert robustness.gross_error_sensitivity == sp.oo
    assert robustness.rejection_point is None


@pytest.mark.parametrize(
    ("criterion", "assume", "expected"),
    [
        (losses.squared(), (), 0),
        (losses.quantile(0.2), (), sp.Rational(1, 5)),
        (equations("ind(abs(x) < theta) - 3/4"), "theta > 0", sp.Rational(1, 4)),
        (trimmed_mean(0.1), (), sp.Rational(1, 10)),
        (l_statistic(quantiles={0.25: -1, 0.75: 1}), (), sp.Rational(1, 4)),
        (losses.welsch(1), (), None),
        (u_statistic("x1^2"), (), None),
    ],
)
def test_derives_breakdown_point(criterion, assume, expected):
    assert derive(criterion, NORMAL, assume=assume).robustness.breakdown_point == expected
