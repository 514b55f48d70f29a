"""`compare`, against textbook variances and efficiencies."""

import pytest
import sympy as sp

import symm
from symm import losses

NORMAL = "Normal(0, 1)"
CRITERIA = {"mean": losses.squared(), "median": losses.absolute()}


def test_table_has_values_infinities_and_reasons():
    table = symm.compare(CRITERIA, [NORMAL, "Cauchy(0, 1)", "Poisson(2)"])
    assert table["median", NORMAL] == sp.pi / 2
    assert table[0, 1] == sp.oo
    assert table[1, 1] == sp.pi**2 / 4
    assert table.reasons == {("median", "Poisson(2)"): "atom-at-kink"}
    assert "1.571" in repr(table.rounded(3))
    assert "∞" in repr(table)


@pytest.mark.parametrize("reference", ["mean", 0, losses.squared()])
def test_reference_gives_relative_efficiencies(reference):
    table = symm.compare(CRITERIA, [NORMAL, "Cauchy(0, 1)", "Exponential(1)"], reference=reference)
    assert table.values.tolist() == [[1, sp.nan, 1], [2 / sp.pi, sp.oo, sp.nan]]
    assert table.reasons == {
        ("mean", "Cauchy(0, 1)"): "infinite-variance",
        ("median", "Exponential(1)"): "other target",
    }


def test_standardize_divides_by_the_squared_limit():
    table = symm.compare([losses.squared()], ["Gamma(4, 3)", NORMAL], standardize=True)
    assert table[0, 0] == sp.Rational(1, 4)
    assert list(table.reasons.values()) == ["limit 0"]


def test_caption_reports_different_limits():
    assert "Under Exponential(1) the" in repr(symm.compare(CRITERIA, "Exponential(1)"))


@pytest.mark.parametrize(
    ("criteria", "models", "reference", "message"),
    [
        ([], NORMAL, None, "`criteria` is empty"),
        (CRITERIA, [], None, "`models` is empty"),
        (CRITERIA, NORMAL, "mode", r"\(mean, median\), not 'mode'"),
    ],
)
def test_compare_rejects_invalid_input(criteria, models, reference, message):
    with pytest.raises(symm.ModelError, match=message):
        symm.compare(criteria, models, reference=reference)
