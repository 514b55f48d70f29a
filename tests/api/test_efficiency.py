"""`efficiency`, and the published constants of classical robust estimators."""

import pytest
import sympy as sp
from scipy import optimize
from support import assert_same_formula, evaluate_scalar, load_cases, parametrize_cases

import symm
from symm import derive, efficiency, losses

NORMAL = "Normal(0, 1)"
CONTAMINATED_NORMAL = "Mixture((1 - eps, Normal(0, 1)), (eps, Normal(0, 3)))"
MEAN = losses.squared()
MEDIAN = losses.absolute()
HODGES_LEHMANN = "abs((x1 + x2)/2 - theta)"

# The estimating functions of estimators of scale
STANDARD_DEVIATION = "x^2 - theta^2"
MEAN_DEVIATION = "abs(x) - theta"
MAD = "ind(abs(x) <= theta) - 1/2"
QN = "ind(abs(x1 - x2) <= theta) - 1/4"


def derive_scale(psi, model=NORMAL):
    return derive(symm.equations([psi]), model, assume="theta > 0")


def derive_regression(loss):
    return derive(loss, "x ~ G(dim=d); e ~ Normal(0, 1); y = dot(x, beta0) + e", "beta")


def tune_constant(criterion, level, constant="k"):
    return symm.tune(derive(criterion, NORMAL, assume=f"{constant} > 0"), constant, efficiency=level, reference=MEAN)


def compare_with_mean(criterion, model=NORMAL):
    return efficiency(derive(criterion, model), derive(MEAN, model))


def compare_with_standard_deviation(derivation, model=NORMAL):
    return efficiency(derivation, derive_scale(STANDARD_DEVIATION, model), standardize=True)


def compute_mean_deviation_efficiency(eps):
    derivation = derive_scale(MEAN_DEVIATION, CONTAMINATED_NORMAL)
    return compare_with_standard_deviation(derivation, CONTAMINATED_NORMAL).subs("eps", eps)


def find_mean_deviation_crossovers():
    a, b = (derive_scale(psi, CONTAMINATED_NORMAL) for psi in (MEAN_DEVIATION, STANDARD_DEVIATION))
    return symm.crossover(a, b, "eps", standardize=True)


def solve_biweight_breakdown_constant():
    """Return the constant at which the biweight S-estimator has the breakdown point 1/2."""
    mean_loss = symm.expectation("1 - (1 - (x/c)^2)^3*ind(abs(x) < c)", NORMAL, assume="c > 0")
    return optimize.brentq(lambda c: evaluate_scalar(mean_loss, c=c) - 0.5, 1, 2, xtol=1e-14)


CONSTANT_FUNCTIONS = {
    "huber-95": lambda: tune_constant(losses.huber(), 0.95),
    "huber-90": lambda: tune_constant(losses.huber(), 0.9),
    "biweight-95": lambda: tune_constant(losses.tukey(), 0.95),
    "biweight-90": lambda: tune_constant(losses.tukey(), "90%"),
    "biweight-85": lambda: tune_constant(losses.tukey(), 0.85),
    "cauchy-95": lambda: tune_constant(losses.cauchy(), 0.95),
    "andrews-95": lambda: tune_constant("1 - cos((x - theta)/k) if abs(x - theta) < pi*k else 2", 0.95),
    "talwar-95": lambda: tune_constant("min((x - theta)^2, k^2)", 0.95),
    "hampel-95": lambda: tune_constant(losses.hampel("3*c/2", "7*c/2", "8*c"), 0.95, "c"),
    "s-biweight-c": solve_biweight_breakdown_constant,
    "s-biweight-eff": lambda: compare_with_mean(losses.tukey(solve_biweight_breakdown_constant())),
    "huber64-clean": lambda: derive(losses.huber(1.5), NORMAL).variance,
    "median-normal": lambda: compare_with_mean(MEDIAN),
    "median-t3": lambda: compare_with_mean(MEDIAN, "StudentT(3)"),
    "median-t5": lambda: compare_with_mean(MEDIAN, "StudentT(5)"),
    "meandev-normal": lambda: compare_with_standard_deviation(derive_scale(MEAN_DEVIATION)),
    "meandev-05": lambda: compute_mean_deviation_efficiency(sp.Rational(1, 20)),
    "meandev-crossover": lambda: find_mean_deviation_crossovers()[0],
    "mad-eff": lambda: compare_with_standard_deviation(derive_scale(MAD)),
    "mad-ges": lambda: derive_scale(MAD).transform("theta/Phiinv(3/4)").robustness.gross_error_sensitivity,
    "qn-constant": lambda: 1 / derive_scale(QN).theta0,
    "qn-eff": lambda: compare_with_standard_deviation(derive_scale(QN)),
    "gini-eff": lambda: compare_with_standard_deviation(derive(symm.u_statistic("abs(x1 - x2)"), NORMAL)),
    "hl-normal": lambda: compare_with_mean(HODGES_LEHMANN),
    "trim10-var": lambda: derive(symm.trimmed_mean(0.1), NORMAL).variance,
    "trim10-ges": lambda: derive(symm.trimmed_mean(0.1), NORMAL).robustness.gross_error_sensitivity,
    "median-ges": lambda: derive(MEDIAN, NORMAL).robustness.gross_error_sensitivity,
    "huber-laplace": lambda: compare_with_mean(losses.huber(1.5), "Laplace(0, 1)"),
}


@parametrize_cases(load_cases("constants"))
def test_classical_constant_matches_reference(case):
    assert float(sp.N(CONSTANT_FUNCTIONS[case["id"]]())) == pytest.approx(float(case["value"]), rel=1e-10)


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        ("Laplace(0, 1)", "3/2"),
        ("Logistic(0, 1)", "pi^2/9"),
        ("Uniform(0, 1)", "1"),
        ("Density(3*(1 - x^2)/4, -1, 1)", "108/125"),
        ("F(symmetric=0)", "12*sigma^2*Integral(f(z)^2, (z, -oo, oo))^2"),
    ],
)
def test_hodges_lehmann_has_textbook_efficiency(model, expected):
    assert_same_formula(compare_with_mean(HODGES_LEHMANN, model), expected)


@pytest.mark.parametrize("component", ["m", sp.Symbol("m"), 0, -2, ("m", None)])
def test_component_selects_a_parameter(component):
    mle = derive(symm.likelihood("x ~ Normal(m, s)"))
    assert efficiency(mle, derive(MEDIAN, "Normal(m, s)"), component=component) == sp.pi / 2


def test_design_matrix_cancels_in_a_symbolic_dimension():
    least_squares = derive_regression("(y - dot(x, beta))^2")
    assert efficiency(derive_regression("abs(y - dot(x, beta))"), least_squares) == 2 / sp.pi


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: compare_with_mean(MEDIAN, "Exponential(1)"), r"different things, log\(2\) and 1"),
        (lambda: compare_with_mean(MEDIAN, "F"), "defined only by its equation"),
        (lambda: compare_with_mean(symm.likelihood("x ~ Normal(m, s)")), r"one of \['m', 's', 0, 1\], not None"),
        (lambda: compare_with_standard_deviation(derive(MEAN, NORMAL)), "a limit is 0"),
        (lambda: efficiency(derive(MEAN, NORMAL), "x"), "`b` must be a result of `derive`, not str"),
        (lambda: efficiency(derive_regression("(y - dot(x, beta))^2"), derive(MEAN, NORMAL)), "same covariates"),
        (lambda: efficiency(*(derive(MEAN, "Normal(m, 1)", assume=c) for c in ("m > 1", "m < 0"))), "contradict"),
    ],
)
def test_efficiency_rejects_incomparable_estimators(call, message):
    with pytest.raises(symm.ModelError, match=message):
        call()
