"""The checks, attributes and reports of the results in `symm.rates`."""

import pytest
import sympy as sp
from support import measure_overfull_width, requires_latex

import symm
from symm import rates


@pytest.fixture(scope="module")
def series_result():
    return rates.balance("c/T^(2*alpha) + sigma^2*T/n", "T")


@pytest.mark.parametrize(
    ("name", "claim", "expected_status"),
    [
        ("rate", "7*(σ²/n)^(2α/(2α + 1))", "correct"),
        ("rate", "n^(-2α/(2α + 1))", "correct"),
        ("rate", "(σ² T/n)^(2α/(2α + 1))", "incorrect"),
        ("rate", "(σ/n)^(2α/(2α + 1))", "incorrect"),
        ("rate", "(log(n)/n)^(2α/(2α + 1))", "incorrect"),
        ("rate", "1/n", "incorrect"),
        ("value", "(σ²/n)^(2α/(2α + 1))", "incorrect"),
    ],
)
def test_check_allows_a_constant_factor_only_in_a_rate(series_result, name, claim, expected_status):
    assert series_result.check(**{name: claim}).status == expected_status


def test_check_accepts_several_exact_claims():
    result = rates.balance("lam^2*I^2 + c/(n*lam)", "lam")
    assert result.check(argument="(c/(2 n I^2))^(1/3)", value="3(c I/(2n))^(2/3)")


@pytest.mark.parametrize("claims", [{}, {"radius": "1/n"}])
def test_check_rejects_missing_or_unknown_names(series_result, claims):
    with pytest.raises(symm.ModelError, match="takes claims for some of .'argument', 'value'"):
        series_result.check(**claims)


def test_result_exposes_only_its_quantities(series_result):
    assert "exponent" in dir(series_result)
    with pytest.raises(AttributeError, match="radius"):
        _ = series_result.radius


def test_result_uses_the_symbols_of_the_caller():
    h, n = sp.symbols("h n", positive=True)
    assert rates.balance(h + 1 / (n * h), h).value == 2 / sp.sqrt(n)


@requires_latex
def test_reports_fit_the_page(series_result, tmp_path):
    for result in (
        series_result,
        rates.from_entropy("u^(-rho)", margin="kappa"),
        rates.maximal("Poisson(lam)"),
        rates.soft_threshold_bound(),
        rates.selection_bound(),
        rates.classification("y ~ Bernoulli(1/2); x ~ Normal(0, 1 + y)"),
    ):
        assert measure_overfull_width(result.latex(document=True), tmp_path) <= 20
