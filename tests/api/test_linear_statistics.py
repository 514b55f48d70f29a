"""U-statistics and L-statistics, against textbook variances, brute force and simulation."""

import numpy as np
import pytest
import sympy as sp
from scipy import stats
from support import assert_same_formula, measure_overfull_width, requires_latex

import symm
from symm import derive

NORMAL = "Normal(0, 1)"
VARIANCE_KERNEL = "(x1 - x2)^2/2"
GINI_KERNEL = "abs(x1 - x2)"
KENDALL_KERNEL = "sign((x1 - x2)*(y1 - y2))"
HODGES_LEHMANN = "abs((x1 + x2)/2 - theta)"


@pytest.mark.parametrize(
    ("kernel", "model", "zeta1", "zeta2", "variance_at_10"),
    [
        (VARIANCE_KERNEL, "F", "(mu4 - sigma^4)/4", "(mu4 + sigma^4)/2", "(mu4 - 7*sigma^4/9)/10"),
        ("x^2 - x*y", NORMAL, "1/2", "2", "2/9"),
        (VARIANCE_KERNEL, "Uniform(0, 1)", "1/720", "7/720", "23/32400"),
        (VARIANCE_KERNEL, "Exponential(1)", "2", "5", "37/45"),
        (GINI_KERNEL, NORMAL, "1/3 + (2*sqrt(3) - 4)/pi", "2 - 4/pi", "(44/3 + (64*sqrt(3) - 136)/pi)/90"),
        (GINI_KERNEL, "Uniform(0, 1)", "1/180", "1/18", "13/4050"),
        (GINI_KERNEL, "Exponential(1)", "1/3", "1", "19/135"),
        ("ind(x1 + x2 > 0)", "F(symmetric=0)", "1/12", "1/4", "19/540"),
        (KENDALL_KERNEL, "x ~ F; y ~ G", "1/9", "1", "5/81"),
        ("x1*x2", NORMAL, "0", "1", "1/45"),
    ],
)
def test_u_statistic_has_textbook_variances(kernel, model, zeta1, zeta2, variance_at_10):
    statistic = symm.u_statistic(kernel)
    actual = sp.Matrix([*statistic.zeta(model), statistic.exact_variance(model, 10)])
    assert_same_formula(actual, [zeta1, zeta2, variance_at_10])


@pytest.mark.parametrize(("given", "expected"), [(1, "(x^2 + 1)/2"), (2, "(x1 - x2)^2/2")])
def test_projection_symmetrizes_the_kernel(given, expected):
    assert_same_formula(symm.u_statistic("x1^2 - x1*x2").projection(NORMAL, given), expected)


def test_derive_rejects_a_degenerate_kernel_and_names_its_rate():
    with pytest.raises(symm.IrregularError, match="not √n but n,") as exception_info:
        derive(symm.u_statistic("x1*x2"), NORMAL)
    assert exception_info.value.reason == "degenerate"


def test_fits_match_brute_force():
    x, y = np.random.default_rng(0).standard_t(3, (2, 60)).round(1)
    i, j = np.triu_indices(60, 1)
    for result, expected in [
        (symm.u_statistic(VARIANCE_KERNEL).fit(x), x.var(ddof=1)),
        (symm.u_statistic(GINI_KERNEL).fit(x), abs(x[i] - x[j]).mean()),
        (symm.u_statistic("ind(x1 + x2 > 0)").fit(x), (x[i] + x[j] > 0).mean()),
        (symm.u_statistic(KENDALL_KERNEL).fit({"x": x, "y": y}), np.sign((x[i] - x[j]) * (y[i] - y[j])).mean()),
        (symm.u_statistic("x1^3 - 3*x1^2*x2 + 2*x1*x2*x3").fit(x), stats.kstat(x, 3)),
        (symm.fit(HODGES_LEHMANN, x), np.median((x[i] + x[j]) / 2)),
        (symm.trimmed_mean(0.1).fit(x), stats.trim_mean(x, 0.1)),
        (symm.winsorized_mean(0.1).fit(x), stats.mstats.winsorize(x, 0.1).mean()),
        (symm.winsorized_mean(0).fit(x), x.mean()),
    ]:
        assert result.estimate[0] == pytest.approx(expected, abs=1e-11)


@pytest.mark.parametrize(
    ("criterion", "model"),
    [
        pytest.param(HODGES_LEHMANN, "Laplace(0, 1)", id="hodges-lehmann"),
        pytest.param(symm.equations(["ind(abs(x1 - x2) <= theta) - 1/4"]), NORMAL, id="qn"),
        pytest.param(symm.u_statistic(GINI_KERNEL), "Exponential(1)", id="gini"),
        pytest.param(symm.trimmed_mean(0.1), "Exponential(1)", id="trimmed"),
        pytest.param(symm.winsorized_mean(0.2), NORMAL, id="winsorized"),
        pytest.param(symm.l_statistic("6*u*(1 - u)"), "Logistic(0, 1)", id="weights"),
        pytest.param(symm.l_statistic(quantiles={0.25: -1, 0.75: 1}), NORMAL, id="iqr"),
    ],
)
def test_derivation_agrees_with_simulation(criterion, model):
    simulation = derive(criterion, model).simulate(400, 400, seed=1)
    assert simulation.agrees
    assert simulation.remainder < 0.45


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: symm.u_statistic(GINI_KERNEL).projection(NORMAL, 3), "`given` must be an integer from 1 to 2, not 3"),
        (lambda: symm.u_statistic(GINI_KERNEL).exact_variance(NORMAL, 1), "at least 2, not 1"),
        (lambda: symm.u_statistic(GINI_KERNEL).exact_variance("Binomial(n, 1/2)"), "n is a constant of the model"),
        (lambda: derive("(x - theta)^2", NORMAL).zeta, "require a criterion from `u_statistic`"),
        (lambda: symm.trimmed_mean(0.5), "less than 1/2, not 0.5"),
        (lambda: symm.winsorized_mean(-1), "less than 1/2, not -1"),
    ],
)
def test_statistics_reject_invalid_arguments(call, message):
    with pytest.raises(symm.ModelError, match=message):
        call()


@requires_latex
def test_report_of_a_loss_in_copies_fits_the_page(tmp_path):
    assert measure_overfull_width(derive(HODGES_LEHMANN, NORMAL).latex(document=True), tmp_path) <= 20
